//! MC-LAG, from Junos's text.

use netsextant_model::state::{Consistency, LinkState, MlagKind, MlagLink, MlagPart};

use crate::state::Parsed;
use crate::state::text::{blocks, is_understood};
use crate::state::words::{found, ip, pattern, some};

/// `show iccp`.
pub fn peerings(output: &str, parsed: &mut Parsed) -> Option<()> {
    let peers = blocks(output, pattern!(r"Redundancy Group Information for peer (\S+)"));
    for (peer, block) in &peers {
        let connection = found(pattern!(r"TCP Connection *: *(.*)"), block)?;
        let backup = found(pattern!(r"Backup liveness peer status *: *(Up|Down)"), block);
        parsed.rows.mlag.push(MlagLink {
            kind: MlagKind::McLag,
            part: MlagPart::Peering,
            state: LinkState::of(true, connection == "Established"),
            peers: vec![ip(peer)?],
            keepalive: backup.map(|status| LinkState::of(true, status == "Up")),
            reason: (connection != "Established").then(|| format!("ICCP is {connection}")),
            ..MlagLink::default()
        });
    }
    is_understood(!peers.is_empty() || output.contains("Client Application"), output)
}

/// `show interfaces mc-ae extensive`. The first states in a block are the bundle's, and the later ones its units'.
pub fn members(output: &str, parsed: &mut Parsed) -> Option<()> {
    let bundles = blocks(output, pattern!(r"Member Link *: *(\S+)"));
    for (name, block) in &bundles {
        let state = |word: &str| matches!(word, "up" | "down").then(|| LinkState::of(true, word == "up"));
        let error = found(pattern!(r"Configuration Error Status *: *(.*)"), block);
        parsed.rows.mlag.push(MlagLink {
            kind: MlagKind::McLag,
            id: found(pattern!(r"MCAE ID *: *(\d+)"), block).and_then(some),
            interface: some(name),
            state: state(found(pattern!(r"Local State *: *(\w+)"), block)?)?,
            peer_state: found(pattern!(r"Peer State *: *(\w+)"), block).and_then(state),
            role: found(pattern!(r"Local Status *: *(\w+)"), block).and_then(some),
            consistency: error.map(|words| Consistency::of(words == "No Error")),
            reason: error.filter(|words| *words != "No Error").and_then(some),
            ..MlagLink::default()
        });
    }
    is_understood(!bundles.is_empty(), output)
}
