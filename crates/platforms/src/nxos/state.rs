use netsextant_model::state::{Scope, Table};

use super::json;
use super::text::{routes, vrfs};
use crate::Read;
use crate::state::{Probe, Quirks, Source, Sources, Tables, Topic, has_v6, sought, text};

const JSON: &str = "| json";

const SOURCES: &[(Table, Sources)] = &[
    (Table::Facts, |_| {
        vec![
            Source::twice("show version", JSON, json::facts, text::facts),
            Source::cli("show inventory", text::inventory).optional(),
        ]
    }),
    (Table::Interfaces, |_| vec![Source::twice("show interface", JSON, json::interfaces, text::interfaces)]),
    // In JSON, several releases pair these interfaces with their VRFs only by position.
    (Table::Addresses, |_| {
        vec![
            Source::cli("show ip interface vrf all", text::addresses),
            Source::cli("show ipv6 interface vrf all", text::addresses).optional(),
        ]
    }),
    (Table::Lags, |_| vec![Source::twice("show port-channel summary", JSON, json::lags, text::lags)]),
    (Table::Vlans, |_| vec![Source::twice("show vlan brief", JSON, json::vlans, text::vlans)]),
    (Table::Bgp, |_| vec![Source::twice("show bgp all summary vrf all", JSON, json::bgp, text::bgp_summary)]),
    (Table::Ospf, ospf),
    (Table::Isis, |_| {
        vec![
            Source::cli("show isis adjacency vrf all", text::isis),
            Source::cli("show isis interface vrf all", text::isis_interfaces).of_igp_interfaces(),
        ]
    }),
    (Table::Bfd, bfd),
    (Table::Arp, arp),
    (Table::Mac, |_| vec![Source::twice("show mac address-table", JSON, json::mac, text::mac)]),
];

pub const TABLES: Tables = Tables {
    sources: SOURCES,
    quirks: Quirks {
        feature_gated: &[Table::Neighbors, Table::Bgp, Table::Ospf, Table::Isis, Table::Bfd],
        ..Quirks::NONE
    },
    daemons: None,
    every_vrf_routes: true,
    overlay: Vec::new,
    vrfs: Some(|| Source::cli("show vrf", vrfs).optional()),
    route_count: |scope| Source::cli(show_route(scope, " summary"), text::route_count),
    routes: |scope, wanted| {
        Source::twice(&show_route(scope, &sought(wanted)), JSON, json::routes, routes).within(scope)
    },
    kernel_routes: None,
    ping: |probe| {
        let Probe { destination, vrf, .. } = probe;
        let (six, vrf, count) = (probe.if_v6("6"), vrf.clause("vrf"), Probe::COUNT);
        let options = probe.source("source") + &probe.payload("packet-size") + &probe.whole("df-bit");
        Read::probe(format!("ping{six} {destination} count {count} timeout 1{options}{vrf}"))
    },
    traceroute: |probe| {
        let (six, source, vrf) = (probe.if_v6("6"), probe.source("source"), probe.vrf.clause("vrf"));
        Read::probe(format!("traceroute{six} {}{source}{vrf}", probe.destination))
    },
    more_about: |topic| {
        Some(match topic {
            Topic::Interface(name) => format!("show interface {name}"),
            Topic::Lag(name) => format!("show port-channel database interface {name}"),
            Topic::Peer { vrf, peer } if peer.contains(':') => {
                format!("show bgp ipv6 unicast neighbors {peer} vrf {vrf}")
            }
            Topic::Peer { vrf, peer } => format!("show ip bgp neighbors {peer} vrf {vrf}"),
            Topic::Ospf(name) => format!("show ip ospf interface {name}"),
            Topic::Ospf3(name) => format!("show ospfv3 interface {name}"),
            Topic::Isis(name) => format!("show isis interface {name}"),
            Topic::Bfd { vrf, peer } => {
                let family = if peer.is_ipv6() { " ipv6" } else { "" };
                format!("show bfd{family} neighbors vrf {vrf} details")
            }
        })
    },
};

fn show_route(scope: &Scope, rest: &str) -> String {
    format!("show {} route{rest} vrf {}", scope.pick("ip", "ipv6"), scope.vrf)
}

fn ospf(scopes: &[Scope]) -> Vec<Source> {
    let mut sources = vec![
        Source::twice("show ip ospf neighbors vrf all", JSON, json::ospf, text::ospf),
        Source::cli("show ip ospf interface vrf all", text::ospf_interfaces).of_igp_interfaces(),
    ];
    if has_v6(scopes) {
        sources.push(Source::cli("show ospfv3 neighbors vrf all", text::ospf3).optional());
        sources
            .push(Source::cli("show ospfv3 interface vrf all", text::ospf3_interfaces).of_igp_interfaces());
    }
    sources
}

fn bfd(scopes: &[Scope]) -> Vec<Source> {
    let in_all_vrfs = Source::cli("show bfd neighbors vrf all", text::bfd_neighbors);
    let mut sources = vec![in_all_vrfs.or("show bfd neighbors", |reply, parsed| {
        parsed.left_out =
            Some("`show bfd neighbors vrf all` failed, so only the default VRF was read".into());
        text::bfd_neighbors(reply, parsed)
    })];
    sources
        .extend(has_v6(scopes).then(|| Source::cli("show bfd ipv6 neighbors vrf all", text::bfd_neighbors)));
    sources
}

fn arp(scopes: &[Scope]) -> Vec<Source> {
    let mut sources = vec![Source::twice("show ip arp vrf all", JSON, json::arp, text::arp)];
    if has_v6(scopes) {
        sources.push(Source::cli("show ipv6 neighbor vrf all", text::arp));
    }
    sources
}
