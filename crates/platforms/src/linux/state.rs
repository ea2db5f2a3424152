use netsextant_core::state::{Scope, Table};

use super::json;
use crate::Read;
use crate::state::words::{found, pattern, some};
use crate::state::{Parsed, Part, Probe, Tables, sought, text};

pub const TABLES: Tables = Tables {
    parts,
    route_count: |scope| {
        Part::of(
            shell(&format!("{} | grep -c '^[^[:space:]]'; true", show_route(scope, ""))),
            text::route_count,
        )
    },
    // `route get` would give one of several next hops, and fail on a discard.
    routes: |scope, wanted| {
        let matching = if wanted.is_some() { " match" } else { "" };
        Part::of(shell(&format!("{}{matching}{}", show_route(scope, " -json"), sought(wanted))), json::routes)
            .within(scope)
    },
    kernel_routes: None,
    ping,
    traceroute,
    more_about: |_| None,
};

/// `ip` is in sbin, which a user's PATH may lack.
pub fn shell(script: &str) -> Read {
    Read::shell(format!("PATH=$PATH:/usr/sbin:/sbin; {script}"))
}

fn show_route(scope: &Scope, form: &str) -> String {
    format!("ip {}{form} route show{}", scope.pick("-4", "-6"), scope.vrf.clause("vrf"))
}

pub fn ping(probe: &Probe) -> Read {
    let Probe { destination, vrf, .. } = probe;
    let options = vrf.clause("-I") + &probe.source("-I") + &probe.payload("-s") + &probe.whole("-M do");
    shell(&format!("LC_ALL=C ping -n -c {} -i 0.2 -W 1{options} {destination} 2>&1; true", Probe::COUNT))
}

pub fn traceroute(probe: &Probe) -> Read {
    let Probe { destination, vrf, .. } = probe;
    let options = vrf.clause("-i") + &probe.source("-s");
    shell(&format!(
        "LC_ALL=C traceroute -n -q 1 -w 1 -m {}{options} {destination} 2>&1; true",
        Probe::MOST_HOPS
    ))
}

pub fn host_facts() -> Part {
    let files = "/proc/sys/kernel/hostname /proc/sys/kernel/osrelease /proc/uptime /sys/class/dmi/id/product_name \
                 /sys/class/dmi/id/product_serial";
    Part::of(shell(&format!("grep -s . {files}; true")), facts)
}

pub fn links() -> Read {
    shell("ip -json -details -statistics link")
}

pub fn addresses() -> Read {
    shell("ip -json -details address")
}

pub fn arp() -> Part {
    Part::of(shell("ip -json neighbor"), json::arp)
}

fn parts(table: Table, _: &[Scope]) -> Vec<Part> {
    match table {
        Table::Facts => vec![host_facts()],
        Table::Interfaces => vec![
            Part::of(links(), json::interfaces),
            Part::of(shell("grep -s '^[0-9]' /sys/class/net/*/speed; true"), speeds).optional(),
        ],
        Table::Addresses => vec![Part::of(addresses(), json::addresses)],
        Table::Arp => vec![arp()],
        _ => Vec::new(),
    }
}

/// Lines of `FILE:TEXT`. Only root may read the serial.
fn facts(output: &str, parsed: &mut Parsed) -> Option<()> {
    let field = |pattern| found(pattern, output).and_then(some);
    let facts = &mut parsed.state.facts;
    facts.hostname = Some(field(pattern!("/hostname:(.*)"))?);
    facts.version = field(pattern!("/osrelease:(.*)"));
    facts.model = field(pattern!("/product_name:(.*)"));
    facts.serials.extend(field(pattern!("/product_serial:(.*)")));
    facts.uptime_seconds = field(pattern!(r"/uptime:(\d+)")).and_then(|seconds| seconds.parse().ok());
    Some(())
}

fn speeds(output: &str, parsed: &mut Parsed) -> Option<()> {
    for line in pattern!(r"/net/([^/]+)/speed:(\d+)").captures_iter(output) {
        let (interface, speed_mbps) = (line[1].into(), line[2].parse().ok());
        parsed.state.interfaces.push(netsextant_core::state::Port {
            interface,
            speed_mbps,
            ..Default::default()
        });
    }
    Some(())
}
