use netsextant_model::state::{Scope, Table};

use super::text::{bgp_instances, bundles, vrfs};
use crate::Read;
use crate::state::{Part, Probe, Tables, Topic, sought, text};

pub const TABLES: Tables = Tables {
    parts,
    overlay: Vec::new,
    vrfs: Some(|| Part::cli("show vrf all detail", vrfs).optional()),
    route_count: |scope| Part::cli(format!("{} summary", show_route(scope)), text::route_count),
    routes: |scope, wanted| Part::cli(show_route(scope) + &sought(wanted), text::routes).within(scope),
    kernel_routes: None,
    ping: |probe| {
        let Probe { destination, vrf, .. } = probe;
        let (vrf, count) = (vrf.clause("vrf"), Probe::COUNT);
        let options = probe.source("source") + &probe.packet("size") + &probe.whole("donotfrag");
        Read::probe(format!("ping{vrf} {destination} count {count} timeout 1{options}"))
    },
    traceroute: |probe| {
        let Probe { destination, vrf, .. } = probe;
        let (vrf, source, most) = (vrf.clause("vrf"), probe.source("source"), Probe::MOST_HOPS);
        Read::probe(format!("traceroute{vrf} {destination}{source} numeric timeout 1 probe 1 maxttl {most}"))
    },
    more_about: |topic| {
        Some(match topic {
            Topic::Interface(name) => format!("show interfaces {name}"),
            Topic::Lag(name) => format!("show bundle {name}"),
            Topic::Peer { vrf: "default", peer } => format!("show bgp neighbors {peer}"),
            Topic::Peer { vrf, peer } => format!("show bgp vrf {vrf} neighbors {peer}"),
            Topic::Ospf(name) => format!("show ospf interface {name}"),
            Topic::Ospf3(name) => format!("show ospfv3 interface {name}"),
            Topic::Isis(name) => format!("show isis interface {name}"),
        })
    },
};

fn show_route(scope: &Scope) -> String {
    format!("show route{} {}", scope.vrf.clause("vrf"), scope.pick("ipv4", "ipv6"))
}

/// A release that lacks `instance all` has only one instance.
fn bgp_summary(families: &str) -> Part {
    Part::cli(format!("show bgp instance all {families} summary"), bgp_instances)
        .or_on_older(Part::cli(format!("show bgp {families} summary"), text::bgp_summary))
}

/// `vrf all` leaves the default VRF out of most commands.
fn parts(table: Table, scopes: &[Scope]) -> Vec<Part> {
    let has_v6 = scopes.iter().any(|scope| scope.is_v6);
    let has_vrfs = |is_v6| scopes.iter().any(|scope| !scope.vrf.is_default() && scope.is_v6 == is_v6);
    let wanted = match table {
        Table::Facts => vec![
            (true, Part::cli("show version", text::facts)),
            (true, Part::cli("show inventory", text::inventory).optional()),
        ],
        Table::Interfaces => vec![(true, Part::cli("show interfaces", text::interfaces_with_headers))],
        Table::Addresses => vec![
            (true, Part::cli("show ipv4 vrf all interface", text::addresses)),
            (true, Part::cli("show ipv6 vrf all interface", text::addresses).optional()),
        ],
        Table::Lags => vec![(true, Part::cli("show bundle", bundles))],
        Table::Bgp => vec![
            (true, bgp_summary("all all").or("show bgp summary", text::bgp_ipv4_summary)),
            (has_vrfs(false), bgp_summary("vrf all ipv4 unicast")),
            (has_vrfs(true), bgp_summary("vrf all ipv6 unicast")),
        ],
        Table::Ospf => vec![
            (true, Part::cli("show ospf neighbor", text::ospf)),
            (true, Part::cli("show ospf interface", text::ospf_interfaces).of_igp_interfaces()),
            (has_vrfs(false), Part::cli("show ospf vrf all neighbor", text::ospf)),
            (
                has_vrfs(false),
                Part::cli("show ospf vrf all interface", text::ospf_interfaces).of_igp_interfaces(),
            ),
            (has_v6, Part::cli("show ospfv3 neighbor", text::ospf3).optional()),
            (has_v6, Part::cli("show ospfv3 interface", text::ospf3_interfaces).of_igp_interfaces()),
            (has_vrfs(true), Part::cli("show ospfv3 vrf all neighbor", text::ospf3).optional()),
            (
                has_vrfs(true),
                Part::cli("show ospfv3 vrf all interface", text::ospf3_interfaces).of_igp_interfaces(),
            ),
        ],
        Table::Isis => vec![
            (true, Part::cli("show isis neighbors", text::isis)),
            (true, Part::cli("show isis interface", text::isis_interfaces).of_igp_interfaces()),
        ],
        Table::Arp => {
            let part = |scope: &Scope| {
                let command = scope.pick("show arp", "show ipv6 neighbors");
                (true, Part::cli(command.to_owned() + &scope.vrf.clause("vrf"), text::arp).within(scope))
            };
            scopes.iter().map(part).collect()
        }
        Table::Vlans | Table::Mac | Table::Neighbors | Table::Routes => Vec::new(),
    };
    wanted.into_iter().filter_map(|(applies, part)| applies.then_some(part)).collect()
}
