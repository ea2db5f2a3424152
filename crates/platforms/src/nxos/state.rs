use netsextant_model::state::{Scope, Table};

use super::json;
use super::text::{routes, vrfs};
use crate::Read;
use crate::state::{Part, Probe, Tables, Topic, sought, text};

const JSON: &str = "| json";

pub const TABLES: Tables = Tables {
    parts,
    overlay: Vec::new,
    vrfs: Some(|| Part::cli("show vrf", vrfs).optional()),
    route_count: |scope| Part::cli(show_route(scope, " summary"), text::route_count),
    routes: |scope, wanted| {
        Part::twice(&show_route(scope, &sought(wanted)), JSON, json::routes, routes).within(scope)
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
        })
    },
};

fn show_route(scope: &Scope, rest: &str) -> String {
    format!("show {} route{rest} vrf {}", scope.pick("ip", "ipv6"), scope.vrf)
}

fn parts(table: Table, scopes: &[Scope]) -> Vec<Part> {
    let has_v6 = scopes.iter().any(|scope| scope.is_v6);
    let (mut parts, for_v6) = match table {
        Table::Facts => (
            vec![
                Part::twice("show version", JSON, json::facts, text::facts),
                Part::cli("show inventory", text::inventory).optional(),
            ],
            None,
        ),
        Table::Interfaces => {
            (vec![Part::twice("show interface", JSON, json::interfaces, text::interfaces)], None)
        }
        // In JSON, several releases pair these interfaces with their VRFs only by position.
        Table::Addresses => (
            vec![
                Part::cli("show ip interface vrf all", text::addresses),
                Part::cli("show ipv6 interface vrf all", text::addresses).optional(),
            ],
            None,
        ),
        Table::Lags => (vec![Part::twice("show port-channel summary", JSON, json::lags, text::lags)], None),
        Table::Vlans => (vec![Part::twice("show vlan brief", JSON, json::vlans, text::vlans)], None),
        Table::Bgp => {
            (vec![Part::twice("show bgp all summary vrf all", JSON, json::bgp, text::bgp_summary)], None)
        }
        Table::Ospf => (
            vec![
                Part::twice("show ip ospf neighbors vrf all", JSON, json::ospf, text::ospf),
                Part::cli("show ip ospf interface vrf all", text::ospf_interfaces).of_igp_interfaces(),
            ],
            Some(Part::cli("show ospfv3 neighbors vrf all", text::ospf3).optional()),
        ),
        Table::Isis => (
            vec![
                Part::cli("show isis adjacency vrf all", text::isis),
                Part::cli("show isis interface vrf all", text::isis_interfaces).of_igp_interfaces(),
            ],
            None,
        ),
        Table::Arp => (
            vec![Part::twice("show ip arp vrf all", JSON, json::arp, text::arp)],
            Some(Part::cli("show ipv6 neighbor vrf all", text::arp)),
        ),
        Table::Mac => (vec![Part::twice("show mac address-table", JSON, json::mac, text::mac)], None),
        Table::Neighbors | Table::Routes => (Vec::new(), None),
    };
    parts.extend(for_v6.filter(|_| has_v6));
    if table == Table::Ospf && has_v6 {
        parts.push(Part::cli("show ospfv3 interface vrf all", text::ospf3_interfaces).of_igp_interfaces());
    }
    parts
}
