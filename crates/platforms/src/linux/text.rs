//! What `grep` prints of /proc and /sys.

use netsextant_model::state::Port;

use crate::state::Parsed;
use crate::state::words::{found, pattern, some};

/// Lines of `FILE:TEXT`. Only root may read the serial.
pub fn facts(output: &str, parsed: &mut Parsed) -> Option<()> {
    let field = |pattern| found(pattern, output).and_then(some);
    let facts = parsed.facts();
    facts.hostname = Some(field(pattern!("/hostname:(.*)"))?);
    facts.version = field(pattern!("/osrelease:(.*)"));
    facts.model = field(pattern!("/product_name:(.*)"));
    facts.serials.extend(field(pattern!("/product_serial:(.*)")));
    facts.uptime_seconds = field(pattern!(r"/uptime:(\d+)")).and_then(|seconds| seconds.parse().ok());
    Some(())
}

pub fn speeds(output: &str, parsed: &mut Parsed) -> Option<()> {
    for line in pattern!(r"/net/([^/]+)/speed:(\d+)").captures_iter(output) {
        let (interface, speed_mbps) = (line[1].into(), line[2].parse().ok());
        parsed.rows.interfaces.push(Port { interface, speed_mbps, ..Default::default() });
    }
    Some(())
}
