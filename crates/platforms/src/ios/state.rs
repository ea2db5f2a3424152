use ipnet::IpNet;
use netsextant_model::state::{Scope, Table};

use super::text::vrfs;
use crate::Read;
use crate::state::{Probe, Quirks, Source, Sources, Tables, Topic, has_v6, sought, text};

const SOURCES: &[(Table, Sources)] = &[
    (Table::Facts, |_| vec![Source::cli("show version", text::facts)]),
    (Table::Interfaces, |_| vec![Source::cli("show interfaces", text::interfaces)]),
    (Table::Addresses, |_| {
        vec![
            Source::cli("show ip interface", text::addresses),
            Source::cli("show ipv6 interface", text::addresses).optional(),
        ]
    }),
    (Table::Lags, |_| vec![Source::cli("show etherchannel summary", text::lags)]),
    (Table::Vlans, |_| {
        vec![Source::cli("show vlan brief", text::vlans).or("show vlan-switch brief", text::vlans)]
    }),
    (Table::Bgp, bgp),
    (Table::Ospf, ospf),
    (Table::Isis, |_| {
        vec![
            Source::cli("show isis neighbors", text::isis),
            Source::cli("show clns interface", text::isis_interfaces).of_igp_interfaces(),
        ]
    }),
    (Table::Bfd, |_| vec![Source::cli("show bfd neighbors details", text::bfd_details)]),
    (Table::Arp, arp),
    (Table::Mac, |_| {
        vec![Source::cli("show mac address-table", text::mac).or("show mac-address-table", text::mac)]
    }),
];

pub const TABLES: Tables = Tables {
    sources: SOURCES,
    quirks: Quirks::NONE,
    daemons: None,
    every_vrf_routes: false,
    overlay: Vec::new,
    vrfs: Some(|| Source::cli("show vrf", vrfs).or_on_older(Source::cli("show ip vrf", vrfs)).optional()),
    route_count: |scope| {
        Source::cli(format!("{} summary", show_route(scope)), text::route_count).within(scope)
    },
    routes: |scope, wanted| {
        let sought = match wanted {
            Some(IpNet::V4(net)) if net.prefix_len() < 32 => format!(" {} {}", net.network(), net.netmask()),
            _ => sought(wanted),
        };
        Source::cli(show_route(scope) + &sought, text::routes).within(scope)
    },
    kernel_routes: None,
    ping: |probe| {
        let Probe { destination, vrf, .. } = probe;
        let (vrf, count) = (vrf.clause("vrf"), Probe::COUNT);
        let options = probe.source("source") + &probe.packet("size") + &probe.whole("df-bit");
        Read::probe(format!("ping{vrf} {destination} repeat {count} timeout 1{options}"))
    },
    traceroute: |probe| {
        let Probe { destination, vrf, .. } = probe;
        let bounds = format!(" numeric timeout 1 probe 1 ttl 1 {}", Probe::MOST_HOPS);
        // For IPv6 it takes no bounds.
        let bounds = if destination.is_ipv6() { "" } else { &bounds };
        Read::probe(format!(
            "traceroute{} {destination}{}{bounds}",
            vrf.clause("vrf"),
            probe.source("source")
        ))
    },
    more_about: |topic| {
        Some(match topic {
            Topic::Interface(name) => format!("show interfaces {name}"),
            Topic::Lag(_) => "show etherchannel summary".into(),
            Topic::Peer { vrf: "default", peer } => format!("show bgp all neighbors {peer}"),
            Topic::Peer { vrf, peer } => format!("show bgp vrf {vrf} all neighbors {peer}"),
            Topic::Ospf(name) => format!("show ip ospf interface {name}"),
            Topic::Ospf3(name) => format!("show ipv6 ospf interface {name}"),
            Topic::Isis(name) => format!("show clns interface {name}"),
            Topic::Bfd { .. } => "show bfd neighbors details".into(),
        })
    },
};

fn show_route(scope: &Scope) -> String {
    format!("show {} route{}", scope.pick("ip", "ipv6"), scope.vrf.clause("vrf"))
}

fn bgp(scopes: &[Scope]) -> Vec<Source> {
    let has_only_ipv4 = scopes.iter().all(|scope| *scope == Scope::default());
    let summary = if has_only_ipv4 { text::bgp_summary } else { text::bgp_ipv4_summary };
    vec![Source::cli("show bgp all neighbors", text::bgp_neighbors).or("show ip bgp summary", summary)]
}

fn ospf(scopes: &[Scope]) -> Vec<Source> {
    let mut sources = vec![
        Source::cli("show ip ospf neighbor", text::ospf),
        Source::cli("show ip ospf interface", text::ospf_interfaces).of_igp_interfaces(),
    ];
    if has_v6(scopes) {
        // The older commands show only the IPv6 family.
        let neighbors = Source::cli("show ospfv3 neighbor", text::ospf3);
        sources.push(neighbors.or_on_older(Source::cli("show ipv6 ospf neighbor", text::ospf3)).optional());
        let interfaces = Source::cli("show ospfv3 interface", text::ospf3_interfaces);
        let older = Source::cli("show ipv6 ospf interface", text::ospf3_interfaces);
        sources.push(interfaces.or_on_older(older).of_igp_interfaces());
    }
    if scopes.iter().any(|scope| scope.is_v6 && !scope.vrf.is_default()) {
        sources.push(Source::cli("show ospfv3 vrf * neighbor", text::ospf3).optional());
        sources.push(Source::cli("show ospfv3 vrf * interface", text::ospf3_interfaces).of_igp_interfaces());
    }
    sources
}

fn arp(scopes: &[Scope]) -> Vec<Source> {
    let source = |scope: &Scope| {
        let command = scope.pick("show ip arp", "show ipv6 neighbors");
        Source::cli(command.to_owned() + &scope.vrf.clause("vrf"), text::arp).within(scope)
    };
    scopes.iter().map(source).collect()
}
