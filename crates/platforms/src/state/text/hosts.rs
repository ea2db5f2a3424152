//! ARP, neighbour discovery and MAC tables.

use netsextant_model::interface::is_same;
use netsextant_model::state::{ArpEntry, MacEntry, MacKind};

use super::Layout;
use crate::state::Parsed;
use crate::state::words::{self, ip, is_number, is_port, pattern};

pub fn arp(text: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(r"Address .*(Hardware Addr|MAC Address|Link-layer|Interface)"),
        noise: pattern!(r"^\s*(Total |VRF: |\[Mcast|\d+/\S+/CPU\d+$|IP(v6)? .*Table for|Flags:|\S{1,2} - )"),
        least_words: 3,
    };
    layout.read(text, parsed, |_, words, parsed| {
        let (place, address) =
            words.iter().take(2).enumerate().find_map(|(at, word)| Some((at, ip(word)?)))?;
        let mac = words.iter().find_map(|word| words::mac(word));
        let is_unresolved =
            |word: &&str| pattern!(r"(?i)^(incomplete|incmp|none|reach|stale)$").is_match(word);
        (mac.is_some() || words.iter().any(is_unresolved)).then_some(())?;
        let rest = words[place + 1..].iter().map(|word| word.trim_end_matches(','));
        let interface = rest.filter(|word| *word != "icmpv6").find(|word| is_port(word)).map(String::from);
        let vrf = if parsed.scope.vrf.is_default() { String::new() } else { parsed.vrf() };
        parsed.rows.arp.push(ArpEntry { vrf, address, mac: mac.filter(|it| !it.is_zero()), interface });
        Some(())
    })
}

pub fn mac(text: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(
            r"(?i)(vlan(/BD)? .*mac|Destination Address .*vlan|name +address +flags|Mac Address +Type +Learned from)"
        ),
        noise: pattern!(
            r"(?i)^\s*(Total |(multicast|unicast)? ?(mac address table|entries)|No entries|MAC flags|Routing instance|Ethernet.switching table|To Resynchronize|l2vpn resync)"
        ),
        least_words: 0,
    };
    layout.read(text, parsed, |line, words, parsed| {
        let ports = |words: &[&str]| -> Vec<String> {
            let names =
                words.iter().flat_map(|word| word.split(',')).filter_map(|word| word.split('(').next());
            names.filter(|name| is_port(name)).map(String::from).collect()
        };
        let table = &mut parsed.rows.mac;
        let Some((place, mac)) =
            words.iter().enumerate().find_map(|(at, word)| Some((at, words::mac(word)?)))
        else {
            // More ports of the entry above.
            let last = table.last().filter(|_| line.starts_with("        ") && words.len() == 1)?.clone();
            let more = Some(ports(words)).filter(|more| !more.is_empty())?;
            table.extend(more.into_iter().map(|interface| MacEntry { interface, ..last.clone() }));
            return Some(());
        };
        let after = &words[place + 1..];
        // IOS XR names no VLAN, and for a host across EVPN or a pseudowire, no port.
        if place == 0 && pattern!(r"^(BD$|\([\d.]+,)").is_match(after.get(1).unwrap_or(&"")) {
            table.push(MacEntry { vlan: None, mac, interface: "remote".into(), kind: MacKind::Dynamic });
            return Some(());
        }
        let is_in_a_bridge_domain = place == 0 && after.get(1).is_some_and(|word| is_port(word));
        let after = if is_in_a_bridge_domain { &after[..2] } else { after };
        let vlan = words[..place].last().or_else(|| after.iter().find(|word| is_number(word)));
        // A Catalyst 4500 puts a routed port's name where the VLAN would be.
        let is_the_port = |word: &str| after.last().is_some_and(|port| is_port(port) && is_same(word, port));
        let is_no_vlan = |word: &str| pattern!(r"^(-+|All|N/A|[*G])$").is_match(word) || is_the_port(word);
        let vlan = vlan.filter(|word| !is_no_vlan(word)).map(|it| it.to_string());
        let is_own =
            after.last().is_some_and(|it| pattern!(r"^(CPU|Router|Switch|sup-eth.*|Vl\d+)$").is_match(it));
        let kind = match after.first()? {
            _ if is_own => MacKind::Own,
            word if pattern!(r"^(?i:dynamic|learn\w*)$|^[DL][A-Z,]*$").is_match(word) => MacKind::Dynamic,
            _ => MacKind::Static,
        };
        let mut interfaces = ports(after);
        if interfaces.is_empty() && after.len() > 1 {
            interfaces.extend(after.last().filter(|word| **word != "-").map(|word| word.to_string()));
        }
        table.extend(interfaces.into_iter().map(|interface| MacEntry {
            vlan: vlan.clone(),
            mac,
            interface,
            kind,
        }));
        Some(())
    })
}
