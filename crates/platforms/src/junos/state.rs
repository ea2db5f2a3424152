use std::collections::BTreeSet;

use netsextant_model::state::{Scope, Table, Vrf};

use super::{text as own_text, xml};
use crate::Read;
use crate::state::{Parser, Probe, Quirks, Source, Sources, Tables, Topic, has_v6, sought, text};

const XML: &str = "| display xml";

const SOURCES: &[(Table, Sources)] = &[
    (Table::Facts, |_| {
        vec![
            Source::twice("show version", XML, xml::software, text::facts),
            in_xml("show system uptime", xml::uptime).optional(),
            in_xml("show chassis hardware", xml::chassis).optional(),
        ]
    }),
    (Table::Interfaces, |_| {
        vec![Source::twice("show interfaces statistics", XML, xml::interfaces, own_text::interfaces)]
    }),
    (Table::Addresses, |_| {
        vec![in_xml("show interfaces", xml::addresses), in_xml("show route instance detail", xml::instances)]
    }),
    (Table::Neighbors, |_| vec![in_xml("show lldp neighbors", xml::neighbors)]),
    (Table::Lags, |_| {
        vec![in_xml("show interfaces terse", xml::lags), in_xml("show lacp interfaces", xml::lacp).optional()]
    }),
    (Table::Vlans, |_| vec![in_xml("show vlans", xml::vlans)]),
    (Table::Bgp, |_| {
        vec![in_xml("show bgp neighbor", xml::bgp).or("show bgp summary", own_text::bgp_summary)]
    }),
    (Table::Ospf, ospf),
    (Table::Isis, isis),
    (Table::Bfd, |_| vec![in_xml("show bfd session detail", xml::bfd)]),
    (Table::Arp, arp),
    (Table::Mac, |_| vec![Source::twice("show ethernet-switching table", XML, xml::mac, text::mac)]),
];

pub const TABLES: Tables = Tables {
    sources: SOURCES,
    quirks: Quirks { vital_process: Some("routing subsystem"), ..Quirks::NONE },
    daemons: None,
    every_vrf_routes: false,
    overlay: Vec::new,
    vrfs: Some(|| Source::cli(format!("show route summary {XML}"), xml::vrfs).optional()),
    route_count: |scope| {
        Source::twice(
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
        Source::cli(command, xml::routes).within(scope)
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
            Topic::Bfd { peer, .. } => format!("show bfd session address {peer} extensive"),
        })
    },
};

pub(super) fn table_name(scope: &Scope) -> String {
    let instance = |vrf: &Vrf| if vrf.is_default() { String::new() } else { format!("{vrf}.") };
    instance(&scope.vrf) + scope.pick("inet.0", "inet6.0")
}

fn in_xml(command: &str, parser: Parser) -> Source {
    Source::cli(format!("{command} {XML}"), parser)
}

fn ospf(scopes: &[Scope]) -> Vec<Source> {
    let mut sources = ospf_version("ospf", text::ospf, scopes);
    if has_v6(scopes) {
        sources.extend(ospf_version("ospf3", text::ospf3, scopes));
    }
    sources
}

fn arp(scopes: &[Scope]) -> Vec<Source> {
    let mut sources = vec![Source::twice("show arp no-resolve", XML, xml::arp, text::arp)];
    if has_v6(scopes) {
        sources.push(Source::twice("show ipv6 neighbors", XML, xml::arp, text::arp));
    }
    sources
}

/// Unless an instance is named, most commands of a routing protocol show the default one alone.
fn instances(scopes: &[Scope]) -> BTreeSet<Scope> {
    let of_ipv4 = |scope: &Scope| Scope { is_v6: false, ..scope.clone() };
    scopes.iter().map(of_ipv4).chain([Scope::default()]).collect()
}

fn in_instance(command: &str, scope: &Scope, parser: Parser) -> Source {
    Source::cli(format!("{command}{} {XML}", scope.vrf.clause("instance")), parser).within(scope)
}

fn ospf_version(protocol: &str, text: Parser, scopes: &[Scope]) -> Vec<Source> {
    let neighbors = Source::twice(&format!("show {protocol} neighbor instance all"), XML, xml::ospf, text);
    let mut sources = vec![if protocol == "ospf" { neighbors } else { neighbors.optional() }];
    for scope in instances(scopes) {
        let command = format!("show {protocol} interface detail");
        sources.push(in_instance(&command, &scope, xml::ospf_interfaces).of_igp_interfaces());
    }
    sources
}

fn isis(scopes: &[Scope]) -> Vec<Source> {
    let mut sources = vec![
        Source::twice("show isis adjacency", XML, xml::isis, text::isis),
        in_instance("show isis interface", &Scope::default(), xml::isis_interfaces).of_igp_interfaces(),
    ];
    for scope in instances(scopes).iter().filter(|scope| !scope.vrf.is_default()) {
        sources.push(in_instance("show isis adjacency", scope, xml::isis).optional());
        sources.push(in_instance("show isis interface", scope, xml::isis_interfaces).of_igp_interfaces());
    }
    sources
}
