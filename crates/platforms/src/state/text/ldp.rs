//! LDP's sessions and hellos, as IOS, IOS XR, NX-OS and EOS print them.

use netsextant_model::state::LdpNeighbor;

use super::{blocks, first_line, is_understood, skip_complaints};
use crate::state::Parsed;
use crate::state::words::{found, ip, is_port, ldp_state, pattern, seconds};

/// `show mpls ldp neighbor`.
pub fn ldp_neighbors(text: &str, parsed: &mut Parsed) -> Option<()> {
    let all = blocks(text, pattern!(r"Peer LDP (?:Ident|Identifier|ID): ([\d.]+):\d+"));
    for (peer, block) in &all {
        let Some(state) = found(pattern!(r"State: ([\w ]+)"), block) else {
            parsed.skip(first_line(block));
            continue;
        };
        let sources = found(pattern!(r"(?is)discovery sources:(.*?)(?:Addresses bound|\z)"), block);
        let first_words =
            sources.unwrap_or_default().lines().filter_map(|line| line.split_whitespace().next());
        let interfaces = first_words
            .map(|word| word.trim_end_matches(','))
            .filter(|it| is_port(it) && !it.starts_with("IPv"));
        parsed.rows.ldp.push(LdpNeighbor {
            peer: Some(ip(peer)?),
            interfaces: interfaces.map(String::from).collect(),
            state: ldp_state(state),
            for_seconds: found(pattern!(r"Up ?time: ([^\n;]+)"), block).and_then(seconds),
            ..LdpNeighbor::default()
        });
    }
    skip_complaints(text, parsed);
    is_understood(!all.is_empty(), text)
}

/// `show mpls ldp discovery`. A peer with which no session has formed is listed only here.
pub fn ldp_discovery(text: &str, parsed: &mut Parsed) -> Option<()> {
    let mut interface = None;
    for line in text.lines() {
        if let Some(name) =
            found(pattern!(r"^\s+([A-Za-z]\S*\d) ?(?:\(\w+\) ?)?:(?: *$| +xmit| +recv)"), line)
        {
            interface = Some(name.to_owned());
            parsed.rows.ldp.push(LdpNeighbor::alone(name));
        } else if line.contains("Targeted Hello") {
            interface = None;
        } else if let Some(peer) = found(pattern!(r"^\s+LDP I[dD]: ([\d.]+):\d+"), line) {
            let reason = found(pattern!(r"; (no .*)"), line).map(String::from);
            parsed.rows.ldp.push(LdpNeighbor { reason, ..LdpNeighbor::heard(ip(peer)?, interface.clone()) });
        }
    }
    skip_complaints(text, parsed);
    is_understood(text.contains("Local LDP Ident"), text)
}
