//! The text whose form is IOS XR's own.

use std::collections::HashSet;

use netsextant_model::state::{BgpPeer, BgpState, Lag, LinkState, MemberState};

use crate::state::words::{found, pattern, some};
use crate::state::{Parsed, text};

/// Two instances may each have a session with one address, and the table has one row for it.
/// If one of them is down, the row is that one's, so that the other can't hide it.
pub fn bgp_instances(output: &str, parsed: &mut Parsed) -> Option<()> {
    let key = |peer: &BgpPeer| (peer.vrf.clone(), peer.peer.clone());
    let is_up = |peer: &BgpPeer| peer.state == BgpState::Established;
    let mut down = HashSet::new();
    for instance in pattern!(r"(?m)^BGP instance \d+: .*").split(output) {
        let known = parsed.rows.bgp.len();
        text::bgp_summary(instance, parsed)?;
        let peers = &parsed.rows.bgp[known..];
        let up: HashSet<_> = peers.iter().filter(|it| is_up(it)).map(key).collect();
        down.extend(
            peers.iter().filter(|it| it.state != BgpState::Shut).map(key).filter(|it| !up.contains(it)),
        );
    }
    parsed.rows.bgp.retain(|it| !is_up(it) || !down.contains(&key(it)));
    Some(())
}

pub fn bundles(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, block) in text::blocks(output, pattern!(r"(?m)^(Bundle-\S+) *$")) {
        let status = found(pattern!(r"(?m)^ +Status: +(.*)"), block)?;
        let lag_state = Some(LinkState::of(!status.starts_with("Admin"), status.ends_with("Up")));
        let (lag, known) = (Lag { lag: name.into(), lag_state, ..Lag::default() }, parsed.rows.lags.len());
        for member in pattern!(r"(?m)^ +(\S+) +Local +(\S.*?) +0x").captures_iter(block) {
            let state = match &member[2] {
                "Active" => MemberState::Bundled,
                "Standby" => MemberState::Standby,
                _ => MemberState::NotBundled,
            };
            parsed.rows.lags.push(Lag { member: some(&member[1]), member_state: Some(state), ..lag.clone() });
        }
        if parsed.rows.lags.len() == known {
            parsed.rows.lags.push(lag);
        }
    }
    (!parsed.rows.lags.is_empty() || output.trim().is_empty()).then_some(())
}

/// Each VRF has a heading for both families, configured or not, so IPv6 is certain only where it imports routes.
pub fn vrfs(output: &str, parsed: &mut Parsed) -> Option<()> {
    let all = text::blocks(output, pattern!(r"(?m)^VRF (\S+); RD "));
    for (name, block) in &all {
        parsed.rows.details.routing_tables.push(((*name).into(), false));
        if pattern!(r"Address family IPV6 Unicast\s+Import VPN").is_match(block) {
            parsed.rows.details.routing_tables.push(((*name).into(), true));
        } else {
            parsed.rows.details.may_route_ipv6.push((*name).into());
        }
    }
    (!all.is_empty() || output.trim().is_empty()).then_some(())
}
