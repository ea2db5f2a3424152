//! The ping of eos-mcp-server's `eos_ping`: a chosen number of small packets, one each second.

use crate::Read;
use crate::state::Probe;

pub fn paced_ping(probe: &Probe, count: usize, reply_seconds: usize) -> Read {
    let Probe { destination, vrf, .. } = probe;
    let (vrf, source) = (vrf.clause("vrf"), probe.source("source"));
    let family = if destination.is_ipv6() { "ipv6" } else { "ip" };
    Read::composed(format!(
        "ping{vrf} {family} {destination}{source} repeat {count} timeout {reply_seconds} interval 1 size 64"
    ))
}
