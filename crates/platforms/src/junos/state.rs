use std::collections::BTreeSet;

use netsextant_model::state::{Scope, Table, Vrf};

use super::{text as own_text, xml};
use crate::Read;
use crate::state::{Parser, Part, Probe, Tables, Topic, sought, text};

const XML: &str = "| display xml";

pub const TABLES: Tables = Tables {
    parts,
    overlay: Vec::new,
    vrfs: Some(|| Part::cli(format!("show route summary {XML}"), xml::vrfs).optional()),
    route_count: |scope| {
        Part::twice(
            &format!("show route summary table {}", table_name(scope)),
            XML,
            xml::route_count,
            text::route_count,
        )
        .within(scope)
    },
    routes: |scope, wanted| {
        // Only the detail marks a backup, and for a whole table it is too long.
        let (best, detail) = if wanted.is_some() { (" best", " detail") } else { ("", "") };
        let command = format!(
            "show route{}{best} table {} active-path{detail} {XML}",
            sought(wanted),
            table_name(scope)
        );
        Part::cli(command, xml::routes).within(scope)
    },
    kernel_routes: None,
    ping: |probe| {
        let Probe { destination, vrf, .. } = probe;
        let (vrf, count) = (vrf.clause("routing-instance"), Probe::COUNT);
        let options = probe.source("source") + &probe.payload("size") + &probe.whole("do-not-fragment");
        Read::probe(format!("ping {destination} count {count} wait 1 no-resolve{options}{vrf}"))
    },
    traceroute: |probe| {
        let (source, vrf, most) =
            (probe.source("source"), probe.vrf.clause("routing-instance"), Probe::MOST_HOPS);
        Read::probe(format!("traceroute {} no-resolve wait 2 ttl {most}{source}{vrf}", probe.destination))
    },
    more_about: |topic| {
        Some(match topic {
            Topic::Interface(name) => format!("show interfaces {name} extensive"),
            Topic::Lag(name) => format!("show lacp interfaces {name}"),
            Topic::Peer { peer, .. } => format!("show bgp neighbor {peer}"),
            Topic::Ospf(name) => format!("show ospf interface {name} extensive"),
            Topic::Ospf3(name) => format!("show ospf3 interface {name} extensive"),
            Topic::Isis(name) => format!("show isis interface {name} detail"),
        })
    },
};

pub(super) fn table_name(scope: &Scope) -> String {
    let instance = |vrf: &Vrf| if vrf.is_default() { String::new() } else { format!("{vrf}.") };
    instance(&scope.vrf) + scope.pick("inet.0", "inet6.0")
}

fn parts(table: Table, scopes: &[Scope]) -> Vec<Part> {
    let has_v6 = scopes.iter().any(|scope| scope.is_v6);
    let only = |command: &str, parser| Part::cli(format!("{command} {XML}"), parser);
    let (mut parts, for_v6) = match table {
        Table::Facts => (
            vec![
                Part::twice("show version", XML, xml::software, text::facts),
                only("show system uptime", xml::uptime).optional(),
                only("show chassis hardware", xml::chassis).optional(),
            ],
            vec![],
        ),
        Table::Interfaces => (
            vec![Part::twice("show interfaces statistics", XML, xml::interfaces, own_text::interfaces)],
            vec![],
        ),
        Table::Addresses => (
            vec![only("show interfaces", xml::addresses), only("show route instance detail", xml::instances)],
            vec![],
        ),
        Table::Neighbors => (vec![only("show lldp neighbors", xml::neighbors)], vec![]),
        Table::Lags => (
            vec![
                only("show interfaces terse", xml::lags),
                only("show lacp interfaces", xml::lacp).optional(),
            ],
            vec![],
        ),
        Table::Vlans => (vec![only("show vlans", xml::vlans)], vec![]),
        Table::Bgp => {
            (vec![only("show bgp neighbor", xml::bgp).or("show bgp summary", own_text::bgp_summary)], vec![])
        }
        Table::Ospf => (ospf("ospf", text::ospf, scopes), ospf("ospf3", text::ospf3, scopes)),
        Table::Isis => (isis(scopes), vec![]),
        Table::Arp => (
            vec![Part::twice("show arp no-resolve", XML, xml::arp, text::arp)],
            vec![Part::twice("show ipv6 neighbors", XML, xml::arp, text::arp)],
        ),
        Table::Mac => (vec![Part::twice("show ethernet-switching table", XML, xml::mac, text::mac)], vec![]),
        Table::Routes => (vec![], vec![]),
    };
    parts.extend(for_v6.into_iter().filter(|_| has_v6));
    parts
}

/// Unless an instance is named, most commands of a routing protocol show the default one alone.
fn instances(scopes: &[Scope]) -> BTreeSet<Scope> {
    let of_ipv4 = |scope: &Scope| Scope { is_v6: false, ..scope.clone() };
    scopes.iter().map(of_ipv4).chain([Scope::default()]).collect()
}

fn in_instance(command: &str, scope: &Scope, parser: Parser) -> Part {
    Part::cli(format!("{command}{} {XML}", scope.vrf.clause("instance")), parser).within(scope)
}

fn ospf(protocol: &str, text: Parser, scopes: &[Scope]) -> Vec<Part> {
    let neighbors = Part::twice(&format!("show {protocol} neighbor instance all"), XML, xml::ospf, text);
    let mut parts = vec![if protocol == "ospf" { neighbors } else { neighbors.optional() }];
    for scope in instances(scopes) {
        let command = format!("show {protocol} interface detail");
        parts.push(in_instance(&command, &scope, xml::ospf_interfaces).of_igp_interfaces());
    }
    parts
}

fn isis(scopes: &[Scope]) -> Vec<Part> {
    let mut parts = vec![
        Part::twice("show isis adjacency", XML, xml::isis, text::isis),
        in_instance("show isis interface", &Scope::default(), xml::isis_interfaces).of_igp_interfaces(),
    ];
    for scope in instances(scopes).iter().filter(|scope| !scope.vrf.is_default()) {
        parts.push(in_instance("show isis adjacency", scope, xml::isis).optional());
        parts.push(in_instance("show isis interface", scope, xml::isis_interfaces).of_igp_interfaces());
    }
    parts
}
