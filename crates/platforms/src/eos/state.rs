use netsextant_model::state::{FamilyCount, Scope, Table};

use super::json;
use super::text::{bgp_sessions, vrfs};
use crate::Read;
use crate::state::{Parsed, Parser, Probe, Quirks, Source, Sources, Tables, Topic, has_v6, sought, text};

const JSON: &str = "| json";

const SOURCES: &[(Table, Sources)] = &[
    (Table::Facts, |_| {
        vec![
            Source::twice("show version", JSON, json::facts, text::facts),
            Source::cli("show hostname | json", json::hostname).optional(),
        ]
    }),
    (Table::Interfaces, |_| vec![Source::twice("show interfaces", JSON, json::interfaces, text::interfaces)]),
    (Table::Addresses, |_| {
        vec![
            Source::twice("show ip interface", JSON, json::addresses, text::addresses),
            Source::twice("show ipv6 interface", JSON, json::addresses, text::addresses).optional(),
        ]
    }),
    (Table::Neighbors, |_| vec![Source::cli("show lldp neighbors | json", json::neighbors)]),
    (Table::Lags, |_| {
        vec![
            Source::twice("show port-channel dense", JSON, json::lags, text::lags)
                .or("show port-channel summary", text::lags),
        ]
    }),
    (Table::Vlans, |_| vec![Source::twice("show vlan", JSON, json::vlans, text::vlans)]),
    (Table::Bgp, bgp),
    (Table::Ospf, ospf),
    (Table::Isis, |_| {
        vec![
            Source::twice("show isis neighbors vrf all", JSON, json::isis, text::isis),
            Source::cli("show isis interface vrf all", text::isis_interfaces).of_igp_interfaces(),
        ]
    }),
    (Table::Bfd, |_| vec![Source::cli("show bfd peers | json", json::bfd)]),
    (Table::Arp, arp),
    (Table::Mac, |_| vec![Source::twice("show mac address-table", JSON, json::mac, text::mac)]),
];

pub const TABLES: Tables = Tables {
    sources: SOURCES,
    quirks: Quirks::NONE,
    daemons: None,
    every_vrf_routes: true,
    overlay: || {
        let vpnv4 = Source::twice(
            "show bgp vpn-ipv4 summary",
            JSON,
            |reply, parsed| of_family("VPNv4", json::bgp, reply, parsed),
            |reply, parsed| of_family("VPNv4", text::bgp_summary, reply, parsed),
        );
        let vpnv6 = Source::twice(
            "show bgp vpn-ipv6 summary",
            JSON,
            |reply, parsed| of_family("VPNv6", json::bgp, reply, parsed),
            |reply, parsed| of_family("VPNv6", text::bgp_summary, reply, parsed),
        );
        vec![vpnv4, vpnv6]
    },
    vrfs: Some(|| Source::twice("show vrf", JSON, json::vrfs, vrfs).optional()),
    route_count: |scope| Source::cli(show_route(scope) + " summary", text::route_count),
    routes: |scope, wanted| {
        Source::twice(&(show_route(scope) + &sought(wanted)), JSON, json::routes, text::routes).within(scope)
    },
    kernel_routes: None,
    ping: |probe| {
        let Probe { destination, vrf, .. } = probe;
        let (vrf, six, count) = (vrf.clause("vrf"), probe.if_v6(" ipv6"), Probe::COUNT);
        let options = probe.source("source") + &probe.packet("size") + &probe.whole("df-bit");
        Read::probe(format!("ping{vrf}{six} {destination} repeat {count} timeout 1{options}"))
    },
    traceroute: |probe| {
        let (vrf, six, source) = (probe.vrf.clause("vrf"), probe.if_v6(" ipv6"), probe.source("source"));
        Read::probe(format!("traceroute{vrf}{six} {}{source}", probe.destination))
    },
    more_about: |topic| {
        Some(match topic {
            Topic::Interface(name) => format!("show interfaces {name}"),
            Topic::Lag(_) => "show port-channel detailed".into(),
            Topic::Peer { vrf, peer } => format!("show bgp neighbors {peer} vrf {vrf}"),
            Topic::Ospf(name) => format!("show ip ospf interface {name}"),
            Topic::Ospf3(name) => format!("show ipv6 ospf interface {name}"),
            Topic::Isis(name) => format!("show isis interface {name}"),
            Topic::Bfd { .. } => "show bfd peers detail".into(),
        })
    },
};

fn show_route(scope: &Scope) -> String {
    format!("show {} route vrf {}", scope.pick("ip", "ipv6"), scope.vrf)
}

/// A summary of one family does not name it.
fn of_family(family: &str, summary: Parser, reply: &str, parsed: &mut Parsed) -> Option<()> {
    summary(reply, parsed)?;
    for peer in parsed.rows.bgp.clone() {
        parsed.count_family(&peer, family, peer.prefixes);
    }
    Some(())
}

fn bgp(scopes: &[Scope]) -> Vec<Source> {
    let summary = |command| Source::twice(command, JSON, json::bgp, text::bgp_summary);
    let sessions = |command| Source::twice(command, JSON, json::bgp_sessions, bgp_sessions);
    let mut sources = vec![
        summary("show ip bgp summary vrf all"),
        Source::twice(
            "show bgp evpn summary",
            JSON,
            |reply, parsed| of_family(FamilyCount::EVPN, json::bgp, reply, parsed),
            |reply, parsed| of_family(FamilyCount::EVPN, text::bgp_summary, reply, parsed),
        )
        .optional(),
        // The older command leaves out peers with IPv6 addresses.
        sessions("show bgp neighbors vrf all")
            .or_on_older(sessions("show ip bgp neighbors vrf all"))
            .optional(),
    ];
    if has_v6(scopes) {
        sources.push(summary("show ipv6 bgp summary vrf all"));
    }
    sources
}

fn ospf(scopes: &[Scope]) -> Vec<Source> {
    let mut sources = vec![
        Source::twice("show ip ospf neighbor vrf all", JSON, json::ospf, text::ospf),
        Source::cli("show ip ospf interface vrf all", text::ospf_interfaces).of_igp_interfaces(),
    ];
    if has_v6(scopes) {
        // One pair for `ipv6 router ospf`, and one for `router ospfv3`.
        sources.extend([
            Source::cli("show ipv6 ospf neighbor vrf all | json", json::ospf).optional(),
            Source::cli("show ipv6 ospf interface vrf all", text::ospf3_interfaces).of_igp_interfaces(),
            Source::cli("show ospfv3 neighbor vrf all | json", json::ospf).optional(),
            Source::cli("show ospfv3 interface vrf all", text::ospf3_interfaces).of_igp_interfaces(),
        ]);
    }
    sources
}

fn arp(scopes: &[Scope]) -> Vec<Source> {
    let mut sources = vec![Source::twice("show arp vrf all", JSON, json::arp, text::arp)];
    if has_v6(scopes) {
        sources.push(Source::twice("show ipv6 neighbors vrf all", JSON, json::arp, text::arp));
    }
    sources
}
