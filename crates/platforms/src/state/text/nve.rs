//! VXLAN and EVPN's Ethernet segments, as IOS XE, IOS XR and NX-OS print them.

use std::net::IpAddr;

use netsextant_model::state::{LinkState, MlagKind, MlagLink, Vni, VniKind};

use super::{Layout, blocks, is_understood};
use crate::state::Parsed;
use crate::state::words::{found, ip, is_number, pattern, some};

const LEGEND: &str = r"^\s*(Codes: |\S+ - )";

/// `show nve vni`. A VNI that floods to a list of VTEPs gets that list from another command.
pub fn nve_vnis(text: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout { header: pattern!(r"^Interface +VNI"), noise: pattern!(LEGEND), least_words: 0 };
    layout.read(text, parsed, |line, _, parsed| {
        let row = pattern!(r"^nve\d+ +(\d+) +(\S+) +(\S.*?) +(?:[CD]P +)?L([23])(?:[CD]P)?\b(.*)")
            .captures(line)?;
        let kind = if &row[4] == "3" { VniKind::L3 } else { VniKind::L2 };
        // NX-OS gives the VLAN or the VRF in brackets, and IOS XE a column to each.
        let bracketed = found(pattern!(r"\[([^\]]*)\]"), &row[5]).filter(|it| !matches!(*it, "UC" | "--"));
        let columns: Vec<&str> = row[5].split_whitespace().collect();
        let (vlan, vrf) = match (&columns[..], kind) {
            ([vlan, "CLI", vrf], _) => (Some(*vlan), Some(*vrf).filter(|it| *it != "N/A")),
            (_, VniKind::L2) => (bracketed, None),
            (_, VniKind::L3) => (None, bracketed),
        };
        let is_up = &row[3] == "Up";
        parsed.rows.vxlan.push(Vni {
            kind,
            state: Some(LinkState::of(true, is_up)),
            vlan: vlan.filter(|it| is_number(it)).map(String::from),
            vrf: vrf.and_then(some),
            remote_vteps: Some(Vec::new()),
            floods_by_multicast: ip(&row[2]).is_some_and(|group| group.is_multicast()),
            reason: some(&row[3]).filter(|state| !is_up && state != "Down"),
            ..Vni::about(row[1].parse().ok()?)
        });
        Some(())
    })
}

/// IOS XE's `show nve peers`, and NX-OS's `show nve vni ingress-replication`, where a VNI's further VTEPs each
/// have a line of their own.
pub fn nve_peers(text: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout { header: pattern!(r"^Interface +VNI"), noise: pattern!(LEGEND), least_words: 0 };
    let mut vni = None;
    layout.read(text, parsed, |line, words, parsed| {
        match words {
            [name, number, ..] if name.starts_with("nve") => vni = Some(number.parse().ok()?),
            _ => _ = ip(words.first()?)?,
        }
        let peer = words.iter().find_map(|word| ip(word)).filter(|_| !line.contains(" DOWN "));
        parsed.rows.vxlan.push(Vni { remote_vteps: Some(peer.into_iter().collect()), ..Vni::about(vni?) });
        Some(())
    })
}

/// `show nve interface`. The two switches of a vPC pair share the secondary address.
pub fn nve_interface(text: &str, parsed: &mut Parsed) -> Option<()> {
    let address = |pattern| found(pattern, text).and_then(ip).filter(|it: &IpAddr| !it.is_unspecified());
    let local_vtep = address(pattern!(r"secondary: ?([\da-fA-F.:]+)"))
        .or_else(|| address(pattern!(r"primary: ?([\da-fA-F.:]+)")));
    parsed.rows.vxlan.push(Vni { local_vtep, ..Vni::default() });
    is_understood(text.contains("Interface: nve"), text)
}

/// IOS XE's `show l2vpn evpn ethernet-segment detail`, and NX-OS's `show nve ethernet-segment`.
pub fn ethernet_segments(text: &str, parsed: &mut Parsed) -> Option<()> {
    let segments = blocks(text, pattern!(r"(?m)^(?:EVPN Ethernet Segment ID|ESI): +([\da-fA-F.]+)"));
    for (esi, block) in &segments {
        let port_state = found(pattern!(r"(?m)^ +(?:Port-channel state|State): +(\S+)"), block)?;
        let vteps = found(pattern!(r"(?:Forwarder List|DF List): +(.*)"), block).unwrap_or_default();
        parsed.rows.mlag.push(MlagLink {
            kind: MlagKind::EthernetSegment,
            domain: some(esi),
            interface: found(pattern!(r"(?:Parent i|I)nterface: +(\S+)"), block).and_then(some),
            state: LinkState::of(true, matches!(port_state, "U" | "Ready")),
            peers: vteps.split_whitespace().filter_map(ip).collect(),
            ..MlagLink::default()
        });
    }
    is_understood(!segments.is_empty(), text)
}
