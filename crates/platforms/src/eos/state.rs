use netsextant_model::state::{FamilyCount, Scope, Table};

use super::json;
use super::text::{bgp_sessions, vrfs};
use crate::Read;
use crate::state::{Parsed, Parser, Part, Probe, Tables, Topic, sought, text};

const JSON: &str = "| json";

pub const TABLES: Tables = Tables {
    parts,
    overlay: || {
        let vpnv4 = Part::twice(
            "show bgp vpn-ipv4 summary",
            JSON,
            |reply, parsed| of_family("VPNv4", json::bgp, reply, parsed),
            |reply, parsed| of_family("VPNv4", text::bgp_summary, reply, parsed),
        );
        let vpnv6 = Part::twice(
            "show bgp vpn-ipv6 summary",
            JSON,
            |reply, parsed| of_family("VPNv6", json::bgp, reply, parsed),
            |reply, parsed| of_family("VPNv6", text::bgp_summary, reply, parsed),
        );
        vec![vpnv4, vpnv6]
    },
    vrfs: Some(|| Part::twice("show vrf", JSON, json::vrfs, vrfs).optional()),
    route_count: |scope| Part::cli(show_route(scope) + " summary", text::route_count),
    routes: |scope, wanted| {
        Part::twice(&(show_route(scope) + &sought(wanted)), JSON, json::routes, text::routes).within(scope)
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
        })
    },
};

fn show_route(scope: &Scope) -> String {
    format!("show {} route vrf {}", scope.pick("ip", "ipv6"), scope.vrf)
}

/// A summary of one family does not name it.
fn of_family(family: &str, summary: Parser, reply: &str, parsed: &mut Parsed) -> Option<()> {
    summary(reply, parsed)?;
    for peer in parsed.state.bgp.clone() {
        parsed.count_family(&peer, family, peer.prefixes);
    }
    Some(())
}

fn parts(table: Table, scopes: &[Scope]) -> Vec<Part> {
    let has_v6 = scopes.iter().any(|scope| scope.is_v6);
    let summary = |command| Part::twice(command, JSON, json::bgp, text::bgp_summary);
    let sessions = |command| Part::twice(command, JSON, json::bgp_sessions, bgp_sessions);
    let (mut parts, for_v6) = match table {
        Table::Facts => (
            vec![
                Part::twice("show version", JSON, json::facts, text::facts),
                Part::cli("show hostname | json", json::hostname).optional(),
            ],
            vec![],
        ),
        Table::Interfaces => {
            (vec![Part::twice("show interfaces", JSON, json::interfaces, text::interfaces)], vec![])
        }
        Table::Addresses => (
            vec![
                Part::twice("show ip interface", JSON, json::addresses, text::addresses),
                Part::twice("show ipv6 interface", JSON, json::addresses, text::addresses).optional(),
            ],
            vec![],
        ),
        Table::Neighbors => (vec![Part::cli("show lldp neighbors | json", json::neighbors)], vec![]),
        Table::Lags => (
            vec![
                Part::twice("show port-channel dense", JSON, json::lags, text::lags)
                    .or("show port-channel summary", text::lags),
            ],
            vec![],
        ),
        Table::Vlans => (vec![Part::twice("show vlan", JSON, json::vlans, text::vlans)], vec![]),
        Table::Bgp => (
            vec![
                summary("show ip bgp summary vrf all"),
                Part::twice(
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
            ],
            vec![summary("show ipv6 bgp summary vrf all")],
        ),
        Table::Ospf => (
            vec![
                Part::twice("show ip ospf neighbor vrf all", JSON, json::ospf, text::ospf),
                Part::cli("show ip ospf interface vrf all", text::ospf_interfaces).of_igp_interfaces(),
            ],
            // One pair for `ipv6 router ospf`, and one for `router ospfv3`.
            vec![
                Part::cli("show ipv6 ospf neighbor vrf all | json", json::ospf).optional(),
                Part::cli("show ipv6 ospf interface vrf all", text::ospf3_interfaces).of_igp_interfaces(),
                Part::cli("show ospfv3 neighbor vrf all | json", json::ospf).optional(),
                Part::cli("show ospfv3 interface vrf all", text::ospf3_interfaces).of_igp_interfaces(),
            ],
        ),
        Table::Isis => (
            vec![
                Part::twice("show isis neighbors vrf all", JSON, json::isis, text::isis),
                Part::cli("show isis interface vrf all", text::isis_interfaces).of_igp_interfaces(),
            ],
            vec![],
        ),
        Table::Arp => (
            vec![Part::twice("show arp vrf all", JSON, json::arp, text::arp)],
            vec![Part::twice("show ipv6 neighbors vrf all", JSON, json::arp, text::arp)],
        ),
        Table::Mac => (vec![Part::twice("show mac address-table", JSON, json::mac, text::mac)], vec![]),
        Table::Routes => (Vec::new(), vec![]),
    };
    parts.extend(for_v6.into_iter().filter(|_| has_v6));
    parts
}
