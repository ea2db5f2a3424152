use netsextant_model::state::{LinkState, Port, Table};

use super::{blocks, first_line, skip_complaints};
use crate::state::Parsed;
use crate::state::words::{duplex, found, mac, mbps, pattern, some, value};

/// `show interfaces`.
pub fn interfaces(text: &str, parsed: &mut Parsed) -> Option<()> {
    read(text, parsed, false)
}

/// The same, from an OS whose MTU counts the Ethernet header.
pub fn interfaces_with_headers(text: &str, parsed: &mut Parsed) -> Option<()> {
    read(text, parsed, true)
}

fn read(text: &str, parsed: &mut Parsed, counts_headers: bool) -> Option<()> {
    // Some releases of NX-OS print no line break after an SVI's description.
    let text = &*pattern!(r"(?m)^( +Description:.*?)(  MTU \d+ bytes, BW \d+ Kbit, DLY )")
        .replace_all(text, "$1\n$2");
    for (name, block) in blocks(text, pattern!(r"(?m)^([A-Za-z]\S*) is \w")) {
        let state = match pattern!(r"(?m)^admin state is down").is_match(block) {
            true => LinkState::Shut,
            false => link_state(first_line(block)),
        };
        let address = found(pattern!(r"Hardware.*address(?: is|:) +([^\s(]+)"), block).and_then(mac);
        if block.contains("Layer 2 Transport Mode") {
            parsed.rows.details.in_use.insert(Table::Vlans);
        }
        let header = match address {
            Some(_) if counts_headers && block.contains("802.1Q") => 18,
            Some(_) if counts_headers => 14,
            _ => 0,
        };
        let medium = found(pattern!(r"(?mi)^ +((?:full|half)[- ]duplex, [^,\n]*)"), block);
        let medium = medium.filter(|_| state == LinkState::Up);
        parsed.rows.interfaces.push(Port {
            interface: name.into(),
            state,
            mtu: value::<u32>(pattern!(r"(?m)^ +(?:IP |Ethernet )?MTU (\d+)"), block)
                .map(|mtu| mtu.saturating_sub(header)),
            speed_mbps: medium.and_then(mbps),
            duplex: medium.and_then(duplex),
            mac: address.filter(|it| !it.is_zero()),
            in_packets: value(pattern!(r"(?m)^ +(\d+) (?:packets input|input packets)"), block),
            out_packets: value(pattern!(r"(?m)^ +(\d+) (?:packets output|output packets)"), block),
            in_errors: value(pattern!(r"(?m)^ +(?:\d+ [a-z ]+, )*(\d+) input error"), block),
            out_errors: value(pattern!(r"(?m)^ +(?:\d+ [a-z ]+, )*(\d+) output error"), block),
            reason: found(pattern!(r"\(([^)]*)\)| is (error-disabled|standby mode)"), first_line(block))
                .and_then(some)
                .filter(|_| state == LinkState::Down),
            description: found(pattern!(r"(?m)^ +(?:Description:|Port description is) (.*)"), block)
                .and_then(some),
            ..Port::default()
        });
    }
    skip_complaints(text, parsed);
    (!parsed.rows.interfaces.is_empty()).then_some(())
}

/// From the line that opens an interface's block, in any of the commands that have such blocks.
pub(super) fn link_state(heading: &str) -> LinkState {
    let is_shut = pattern!(r"(?i)administratively down|admin-down| is (shutdown|deleted)").is_match(heading);
    let is_up = match found(pattern!(r"(?i)protocol(?: is |-)(\w+)"), heading) {
        Some(protocol) => protocol.eq_ignore_ascii_case("up"),
        None => pattern!(r"(?i) is (up|trunking)").is_match(heading),
    };
    LinkState::of(!is_shut, is_up)
}
