//! What FRR knows comes from vtysh. Counters, ARP and bridges are the kernel's, and need a shell.

use netsextant_model::state::{Scope, Table};

use super::json;
use crate::linux::{json as kernel, state as host};
use crate::state::{Part, Tables, Topic, sought, text};

pub const TABLES: Tables = Tables {
    parts,
    overlay: || vec![Part::cli("show evpn vni json", json::vnis)],
    vrfs: None,
    route_count: |scope| Part::cli(show_route(scope) + " summary json", json::route_count),
    routes: |scope, wanted| {
        Part::cli(format!("{}{} json", show_route(scope), sought(wanted)), json::routes).within(scope)
    },
    kernel_routes: Some(host::TABLES.routes),
    ping: host::ping,
    traceroute: host::traceroute,
    more_about: |topic| {
        Some(match topic {
            Topic::Interface(name) | Topic::Lag(name) => format!("show interface {name}"),
            Topic::Peer { vrf, peer } => format!("show bgp vrf {vrf} neighbors {peer}"),
            Topic::Ospf(name) => format!("show ip ospf interface {name}"),
            Topic::Ospf3(name) => format!("show ipv6 ospf6 interface {name}"),
            Topic::Isis(name) => format!("show isis interface {name}"),
        })
    },
};

fn show_route(scope: &Scope) -> String {
    format!("show {} route vrf {}", scope.pick("ip", "ipv6"), scope.vrf)
}

fn parts(table: Table, scopes: &[Scope]) -> Vec<Part> {
    const INTERFACES: &str = "show interface vrf all json";
    match table {
        Table::Facts => vec![Part::cli("show version", text::facts), host::host_facts().optional()],
        Table::Interfaces => vec![
            Part::cli(INTERFACES, json::interfaces).or_read(host::links(), kernel::interfaces),
            Part::of(host::links(), kernel::interfaces).optional(),
        ],
        Table::Addresses => {
            vec![Part::cli(INTERFACES, json::addresses).or_read(host::addresses(), kernel::addresses)]
        }
        Table::Bgp => vec![Part::cli("show bgp vrf all neighbors json", json::bgp)],
        Table::Ospf => vec![
            Part::twice("show ip ospf vrf all neighbor", "json", json::ospf, text::ospf),
            Part::cli("show ip ospf vrf all interface", text::ospf_interfaces).of_igp_interfaces(),
            // In JSON, these are one object for each VRF, with nothing to join them.
            Part::cli("show ipv6 ospf6 vrf all neighbor", text::ospf3).optional(),
            Part::cli("show ipv6 ospf6 vrf all interface", text::ospf3_interfaces).of_igp_interfaces(),
        ],
        Table::Isis => vec![
            Part::cli("show isis vrf all neighbor", text::isis),
            Part::cli("show isis vrf all interface detail", text::isis_interfaces).of_igp_interfaces(),
        ],
        Table::Lags | Table::Vlans | Table::Arp | Table::Mac => host::parts(table, scopes),
        Table::Neighbors | Table::Routes => Vec::new(),
    }
}
