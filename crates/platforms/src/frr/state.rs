//! What FRR knows comes from vtysh. Counters, ARP and bridges are the kernel's, and need a shell.

use netsextant_model::state::{Scope, Table};

use super::daemons::DAEMONS;
use super::json;
use crate::linux::{json as kernel, state as host};
use crate::state::{Quirks, Source, Sources, Tables, Topic, sought, text};

const INTERFACES: &str = "show interface vrf all json";

const SOURCES: &[(Table, Sources)] = &[
    (Table::Facts, |_| vec![Source::cli("show version", text::facts), host::host_facts().optional()]),
    (Table::Interfaces, |_| {
        vec![
            Source::cli(INTERFACES, json::interfaces).or_read(host::links(), kernel::interfaces),
            Source::of(host::links(), kernel::interfaces).optional(),
        ]
    }),
    (Table::Addresses, |_| {
        vec![Source::cli(INTERFACES, json::addresses).or_read(host::addresses(), kernel::addresses)]
    }),
    (Table::Lags, host::lags),
    (Table::Vlans, host::vlans),
    (Table::Bgp, |_| vec![Source::cli("show bgp vrf all neighbors json", json::bgp)]),
    (Table::Ospf, ospf),
    (Table::Isis, |_| {
        vec![
            Source::cli("show isis vrf all neighbor", text::isis),
            Source::cli("show isis vrf all interface detail", text::isis_interfaces).of_igp_interfaces(),
        ]
    }),
    (Table::Bfd, |_| vec![Source::cli("show bfd peers json", json::bfd)]),
    (Table::Arp, host::arp),
    (Table::Mac, host::mac),
];

pub const TABLES: Tables = Tables {
    sources: SOURCES,
    quirks: Quirks::NONE,
    daemons: Some(DAEMONS),
    every_vrf_routes: true,
    overlay: || vec![Source::cli("show evpn vni json", json::vnis)],
    vrfs: None,
    route_count: |scope| Source::cli(show_route(scope) + " summary json", json::route_count),
    routes: |scope, wanted| {
        Source::cli(format!("{}{} json", show_route(scope), sought(wanted)), json::routes).within(scope)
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
            Topic::Bfd { vrf, .. } => format!("show bfd vrf {vrf} peers"),
        })
    },
};

fn show_route(scope: &Scope) -> String {
    format!("show {} route vrf {}", scope.pick("ip", "ipv6"), scope.vrf)
}

fn ospf(_: &[Scope]) -> Vec<Source> {
    vec![
        Source::twice("show ip ospf vrf all neighbor", "json", json::ospf, text::ospf),
        Source::cli("show ip ospf vrf all interface", text::ospf_interfaces).of_igp_interfaces(),
        // In JSON, these are one object for each VRF, with nothing to join them.
        Source::cli("show ipv6 ospf6 vrf all neighbor", text::ospf3).optional(),
        Source::cli("show ipv6 ospf6 vrf all interface", text::ospf3_interfaces).of_igp_interfaces(),
    ]
}
