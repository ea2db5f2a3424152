use netsextant_model::state::{Scope, Table};

use super::json;
use super::text::{facts, speeds};
use crate::Read;
use crate::state::{Part, Probe, Tables, sought, text};

pub const TABLES: Tables = Tables {
    parts,
    overlay: Vec::new,
    vrfs: None,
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

/// `ip` and `lldpcli` are in sbin, which a user's PATH may lack.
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

pub fn parts(table: Table, _: &[Scope]) -> Vec<Part> {
    match table {
        Table::Facts => vec![host_facts()],
        Table::Interfaces => vec![
            Part::of(links(), json::interfaces),
            Part::of(shell("grep -s '^[0-9]' /sys/class/net/*/speed; true"), speeds).optional(),
        ],
        Table::Addresses => vec![Part::of(addresses(), json::addresses)],
        Table::Lags => vec![Part::of(links(), json::lags)],
        Table::Vlans => vec![Part::of(shell("bridge -json vlan show"), json::vlans)],
        Table::Arp => vec![Part::of(shell("ip -json neighbor"), json::arp)],
        Table::Mac => vec![Part::of(shell("bridge -json fdb show"), json::mac)],
        _ => Vec::new(),
    }
}
