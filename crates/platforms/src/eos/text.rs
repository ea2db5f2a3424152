//! The text whose form is EOS's own, for releases that have no JSON form of these commands.

use netsextant_model::state::{BgpPeer, BgpState, Family, Table};

use crate::state::words::{asn, bgp_state, found, pattern, seconds, value};
use crate::state::{Parsed, text};

/// See [`super::json::bgp::sessions`].
pub fn bgp_sessions(output: &str, parsed: &mut Parsed) -> Option<()> {
    let all = text::blocks(output, pattern!(r"(?m)^BGP neighbor is ([^\s,]+)"));
    for &(address, block) in &all {
        let Some(peer) = super::json::bgp::peer_name(address) else { continue };
        let is_shut = block.contains("Administratively shut down");
        let state = found(pattern!(r"BGP state is (\w+)"), block)?;
        let row = BgpPeer {
            vrf: found(pattern!(r"remote router ID \S+, VRF (\S+)"), block)?.into(),
            peer: peer.into(),
            remote_as: found(pattern!(r"remote AS ([\d.]+)"), block).and_then(asn),
            local_as: found(pattern!(r"Local AS is ([\d.]+)"), block).and_then(asn),
            state: if is_shut { BgpState::Shut } else { bgp_state(state).0 },
            for_seconds: found(pattern!(r"BGP state is \w+, up for (\S+)"), block).and_then(seconds),
            router_id: value(pattern!(r"remote router ID ([\d.]+)"), block),
            ..BgpPeer::default()
        };
        parsed.add_router_id(Table::Bgp, &row.vrf, found(pattern!(r"local router ID ([\d.]+)"), block));
        for line in pattern!(r"(?m)^ +Multiprotocol ([^:\n]+): advertised(.*)").captures_iter(block) {
            parsed.rows.details.in_use.insert(Table::BgpFamilies);
            parsed.add_family(&row, Family::named(&line[1]), line[2].contains("received"), None);
        }
        parsed.rows.bgp.push(row);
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
