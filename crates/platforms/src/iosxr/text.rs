//! The text whose form is IOS XR's own.

use std::collections::HashSet;

use netsextant_model::state::{BgpPeer, BgpState, Lag, LinkState, MemberState, MlagKind, MlagLink, Vlan};

use crate::state::words::{found, ip, pattern, some};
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

/// `show l2vpn bridge-domain`. A bridge domain has no number, so it is a VLAN 0 with a name.
pub fn bridge_domains(output: &str, parsed: &mut Parsed) -> Option<()> {
    let domains = text::blocks(output, pattern!(r"(?m)^Bridge group: [^,]+, bridge-domain: ([^,]+),"));
    for (name, block) in &domains {
        let circuits = pattern!(r"(?m)^\s+([A-Za-z]\S*\d), state: ").captures_iter(block);
        let group = found(pattern!(r"Bridge group: ([^,]+)"), block)?;
        parsed.rows.vlans.push(Vlan {
            vlan: 0,
            name: Some(format!("{group}:{name}")),
            state: found(pattern!(r", state: ([^,]+)"), block).and_then(some),
            interfaces: circuits.map(|it| it[1].to_owned()).collect(),
        });
    }
    text::is_understood(!domains.is_empty() || output.contains("Legend: pp"), output)
}

/// `show evpn ethernet-segment`. A segment's further next hops each have a line of their own.
pub fn ethernet_segments(output: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = text::Layout {
        header: pattern!(r"^Ethernet Segment Id +Interface"),
        noise: pattern!(r"^N/A "),
        least_words: 0,
    };
    layout.read(output, parsed, |_, words, parsed| {
        match words {
            [esi, interface, next_hop] if pattern!(r"^(\w{4}\.){4}\w{4}$").is_match(esi) => {
                parsed.rows.mlag.push(MlagLink {
                    kind: MlagKind::EthernetSegment,
                    domain: some(esi),
                    interface: some(interface),
                    state: LinkState::of(true, ip(next_hop).is_some()),
                    peers: ip(next_hop).into_iter().collect(),
                    ..MlagLink::default()
                });
            }
            [next_hop] => parsed.rows.mlag.last_mut()?.peers.push(ip(next_hop)?),
            _ => return None,
        }
        Some(())
    })
}

/// `show nve vni`. No command that we send lists the VTEPs of each.
pub fn nve_vnis(output: &str, parsed: &mut Parsed) -> Option<()> {
    text::nve_vnis(output, parsed)?;
    parsed.rows.vxlan.iter_mut().for_each(|it| it.remote_vteps = None);
    Some(())
}
