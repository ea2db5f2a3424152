//! The text of the two commands whose form is Junos's own, for where their XML fails.

use netsextant_model::state::{BgpPeer, BgpState, DEFAULT_VRF, LinkState, Port};

use super::xml::bgp::family_of;
use super::xml::instance_of;
use crate::state::Parsed;
use crate::state::text::{Layout, blocks};
use crate::state::words::{asn, bgp_state, duplex, found, ip, mac, mbps, pattern, seconds, some, value};

pub fn interfaces(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, block) in blocks(output, pattern!(r"(?m)^Physical interface: ([^\s,]+)")) {
        let own = block.split("  Logical interface").next()?;
        let state =
            LinkState::of(!own.contains(", Administratively down,"), own.contains("Physical link is Up"));
        let when_up = |pattern| found(pattern, own).filter(|_| state == LinkState::Up);
        let address = found(pattern!(r"Current address: ([^\s,]+)"), own).and_then(mac);
        let header = if address.is_some() { 14 } else { 0 };
        parsed.rows.interfaces.push(Port {
            interface: name.into(),
            state,
            mtu: value::<u32>(pattern!(r"MTU: (\d+)"), own).map(|mtu| mtu.saturating_sub(header)),
            speed_mbps: when_up(pattern!(r"Speed: (\S+)")).and_then(mbps),
            duplex: when_up(pattern!(r"Link-mode: (\S+)")).and_then(duplex),
            mac: address,
            in_errors: value(pattern!(r"Input errors: (\d+)"), own),
            out_errors: value(pattern!(r"Output errors: (\d+)"), own),
            description: found(pattern!(r"Description: (.*)"), own).and_then(some),
            ..Port::default()
        });
    }
    (!parsed.rows.interfaces.is_empty()).then_some(())
}

pub fn bgp_summary(output: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(r"^Peer +AS"),
        noise: pattern!(r"^(Threading|Groups|Default eBGP)"),
        least_words: 0,
    };
    let mut is_first_table = true;
    layout.read(output, parsed, |line, words, parsed| {
        let accepted = value::<u64>(pattern!(r"\b\d+/\d+/(\d+)/\d+"), line);
        if let Some(table) = found(pattern!(r"^ +(\S+): "), line) {
            let peer = parsed.rows.bgp.last_mut()?;
            if std::mem::take(&mut is_first_table) && family_of(table, DEFAULT_VRF).is_none() {
                peer.vrf = instance_of(table).into();
            }
            peer.prefixes = peer.prefixes.or(accepted);
            let (peer, accepted) = (peer.clone(), accepted?);
            if let Some(family) = family_of(table, &peer.vrf) {
                parsed.add_family(&peer, family, true, Some(accepted));
            }
            return Some(());
        }
        let [peer, remote_as, _, _, _, _, rest @ ..] = words else { return None };
        let (age, outcome) = rest
            .split_at(rest.iter().position(|it| it.starts_with(char::is_alphabetic) || it.contains('/'))?);
        is_first_table = true;
        parsed.rows.bgp.push(BgpPeer {
            vrf: DEFAULT_VRF.into(),
            peer: ip(peer)?.to_string(),
            remote_as: asn(remote_as),
            state: if accepted.is_some() { BgpState::Established } else { bgp_state(outcome[0]).0 },
            prefixes: accepted,
            for_seconds: seconds(&age.join(" ")),
            ..BgpPeer::default()
        });
        Some(())
    })
}
