//! The text whose form is EOS's own, for releases that have no JSON form of these commands.

use netsextant_model::state::{BgpPeer, BgpState};

use crate::state::words::{asn, bgp_state, found, pattern};
use crate::state::{Parsed, text};

/// See [`super::json::bgp_sessions`].
pub fn bgp_sessions(output: &str, parsed: &mut Parsed) -> Option<()> {
    let all = text::blocks(output, pattern!(r"(?m)^BGP neighbor is ([^\s,]+)"));
    for &(peer, block) in all.iter().filter(|(peer, _)| super::json::is_numbered(peer)) {
        let is_shut = block.contains("Administratively shut down");
        let state = found(pattern!(r"BGP state is (\w+)"), block)?;
        parsed.rows.bgp.push(BgpPeer {
            vrf: found(pattern!(r"remote router ID \S+, VRF (\S+)"), block)?.into(),
            peer: peer.into(),
            remote_as: found(pattern!(r"remote AS ([\d.]+)"), block).and_then(asn),
            local_as: found(pattern!(r"Local AS is ([\d.]+)"), block).and_then(asn),
            state: if is_shut { BgpState::Shut } else { bgp_state(state).0 },
            ..BgpPeer::default()
        });
    }
    (!all.is_empty() || output.trim().is_empty()).then_some(())
}

/// Gives each VRF's IPv4 table. Whether it routes IPv6 may stand on a line of its own.
pub fn vrfs(output: &str, parsed: &mut Parsed) -> Option<()> {
    let rows = pattern!(r"(?mi)^ {0,4}(\S+) +(?:(?:<not set>|[\d.]+:\d+) +)?ipv4").captures_iter(output);
    for row in rows {
        parsed.rows.details.routing_tables.push((row[1].to_owned(), false));
        parsed.rows.details.may_route_ipv6.push(row[1].to_owned());
    }
    pattern!(r"(?i)\bVRF .*Protocols").is_match(output).then_some(())
}
