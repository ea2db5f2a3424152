//! From an address to the port that its host is plugged into.

mod last_seen;
mod left_out;
mod owners;
mod plain;

use std::collections::{BTreeSet, HashSet};
use std::net::IpAddr;

use indexmap::IndexMap;
use netsextant_model::interface::InterfaceKind;
use netsextant_model::mac::Mac;
use netsextant_model::names;
use netsextant_model::state::{ArpEntry, LinkState, MacEntry, MacKind, Table};
use serde_json::json;

pub use self::last_seen::port_at_the_edge;
use self::owners::Owners;
pub use self::plain::{FIRST_TABLES, is_plain};
use super::leads::Open;
use super::redundancy::{is_peer_link, member_on, other_halves};
use super::{Conclusion, DeviceState, End, Fleet, counted};

pub const TABLES: [Table; 10] = [
    Table::Facts,
    Table::Interfaces,
    Table::Addresses,
    Table::Neighbors,
    Table::Lags,
    Table::Vxlan,
    Table::Mlag,
    Table::Fhrp,
    Table::Arp,
    Table::Mac,
];

#[derive(Clone, Copy)]
pub enum Sought {
    Ip(IpAddr),
    Mac(Mac),
}

struct Sighting<'a> {
    device: &'a DeviceState,
    entry: &'a MacEntry,
    /// What that port hears.
    neighbors: Vec<String>,
    leads_inward: bool,
    macs_on_port: usize,
    may_lead_to_one_left_out: bool,
}

/// Also gives the edge ports that it found.
pub fn locate(fleet: &Fleet, sought: Sought) -> (Conclusion, Vec<End>) {
    let mut conclusion = Conclusion::default();
    let is_sought = |it: &ArpEntry| match sought {
        Sought::Ip(address) => it.address == address,
        Sought::Mac(mac) => it.mac == Some(mac),
    };
    let arp: Vec<(&DeviceState, &ArpEntry)> = fleet
        .all()
        .flat_map(|device| {
            device.state.arp.seen().iter().filter(|it| is_sought(it)).map(move |it| (device, it))
        })
        .collect();
    let owners = match sought {
        Sought::Ip(address) => owners::of_address(fleet, address, &mut conclusion),
        Sought::Mac(mac) => owners::of_mac(fleet, mac, &mut conclusion),
    };
    let macs: BTreeSet<Mac> = arp.iter().filter_map(|(_, it)| it.mac).chain(owners.macs.clone()).collect();
    if macs.len() > 1 && !owners.is_shared {
        conclusion.say(format!(
            "It has {} MACs: a duplicate, a move, or the same address in several VRFs.",
            macs.len()
        ));
    }
    let mut edges = Vec::new();
    for mac in &macs {
        let resolved: Vec<_> = arp.iter().copied().filter(|(_, it)| it.mac == Some(*mac)).collect();
        edges.extend(follow(fleet, *mac, &resolved, &owners, &mut conclusion));
    }
    if let (Sought::Ip(address), true) = (sought, macs.is_empty() && owners.devices.is_empty()) {
        explain_absence(fleet, address, &arp, &mut conclusion);
    }
    left_out::look_further(fleet, sought, &arp, &macs, !edges.is_empty() || !owners.devices.is_empty());
    if fleet.coverage.left_out > 0 && edges.is_empty() && owners.devices.is_empty() {
        conclusion.say("It may be on a device that was left out; with target=all, every one is asked.");
    }
    if !fleet.coverage.is_complete() {
        conclusion.say("It may also be in a table that was not read, above.");
    }
    (conclusion, edges)
}

fn follow(
    fleet: &Fleet,
    mac: Mac,
    arp: &[(&DeviceState, &ArpEntry)],
    owners: &Owners,
    conclusion: &mut Conclusion,
) -> Vec<End> {
    let is_owner = |name: &str| owners.has(name);
    let learned = |device| sightings(fleet, device, mac, &is_owner);
    let (inward, mut edges): (Vec<Sighting>, Vec<Sighting>) =
        fleet.all().flat_map(learned).partition(|it| it.leads_inward);
    edges.sort_by_key(|it| it.macs_on_port);
    let places = places(fleet, &edges);
    let mut found: Vec<End> = places.iter().flatten().map(|(end, _)| end.clone()).collect();
    for place in &places {
        tell_place(mac, place, places.len() == 1, &is_owner, conclusion);
    }
    if places.len() > 1 {
        conclusion.say("Those with the fewest MACs come first. Several are right for a host with several links, or just after a move.");
    }
    if edges.is_empty() {
        found = on_routed_ports(fleet, mac, arp, conclusion);
    }
    if found.is_empty() && owners.devices.is_empty() {
        conclusion.say(match (inward.is_empty(), arp.first()) {
            (false, _) => format!("{mac} is only on ports that lead to other switches; its own switch was not read, or has aged it out"),
            (true, Some((device, it))) => format!("{mac} is in no MAC table that was read; to renew it, use ping device={} destination={}", device.name, it.address),
            (true, None) => format!("{mac} is in no MAC or ARP table that was read"),
        });
    }
    let mut by_address: IndexMap<(IpAddr, &str), Vec<String>> = IndexMap::new();
    for (device, it) in arp {
        by_address.entry((it.address, &it.vrf)).or_default().push(format!(
            "{} {}",
            device.name,
            it.interface.as_deref().unwrap_or_default()
        ));
        conclusion.rows.push(json!({"role": "arp", "device": device.name, "interface": it.interface, "vrf": it.vrf, "address": it.address, "mac": mac}));
    }
    for ((address, vrf), places) in by_address {
        let places: Vec<&str> = places.iter().map(String::as_str).collect();
        conclusion
            .say(format!("ARP: {address} is {mac} in vrf {vrf}, on {}", names::list_at_most(&places, 6)));
    }
    let trail: Vec<String> =
        inward.iter().map(|it| End::of(it.device, &it.entry.interface).to_string()).collect();
    if !trail.is_empty() {
        conclusion.say(format!(
            "also learned between switches, on {}",
            names::list_at_most(&trail.iter().map(String::as_str).collect::<Vec<_>>(), 10)
        ));
    }
    found
}

/// The ports that are one place, each with its sighting if the MAC was learned there.
type Place<'a, 'b> = Vec<(End, Option<&'b Sighting<'a>>)>;

/// The halves of an MLAG or an Ethernet segment are one place.
fn places<'a, 'b>(fleet: &'a Fleet, edges: &'b [Sighting<'a>]) -> Vec<Place<'a, 'b>> {
    let (mut places, mut taken) = (Vec::new(), HashSet::new());
    for (number, edge) in edges.iter().enumerate() {
        if !taken.insert(number) {
            continue;
        }
        let mut place = vec![(End::of(edge.device, &edge.entry.interface), Some(edge))];
        let link = member_on(edge.device, &edge.entry.interface);
        for (device, half) in link.map(|link| other_halves(fleet, (edge.device, link))).unwrap_or_default() {
            let is_there = |it: &Sighting| {
                it.device.name == device.name && member_on(device, &it.entry.interface) == Some(half)
            };
            match (0..edges.len()).find(|other| !taken.contains(other) && is_there(&edges[*other])) {
                Some(other) => {
                    taken.insert(other);
                    place.push((End::of(device, &edges[other].entry.interface), Some(&edges[other])));
                }
                None => place.extend(
                    half.interface
                        .as_ref()
                        .filter(|_| half.state == LinkState::Up)
                        .map(|name| (End::of(device, name), None)),
                ),
            }
        }
        places.push(place);
    }
    places
}

fn tell_place(
    mac: Mac,
    place: &Place,
    is_the_only: bool,
    is_owner: &impl Fn(&str) -> bool,
    conclusion: &mut Conclusion,
) {
    let sightings = || place.iter().filter_map(|(_, it)| *it);
    let Some(Sighting { device, entry, macs_on_port, .. }) = sightings().next() else { return };
    let may_hide_members = device.state.lags.has_gaps() && !plain::is_one_port(device, &entry.interface);
    let may_be_an_uplink = device.state.neighbors.has_gaps() || may_hide_members;
    let may_lead_further = sightings().any(|it| it.may_lead_to_one_left_out);
    let verb = if is_the_only && !may_be_an_uplink && !may_lead_further { "is" } else { "may be" };
    let ports = place.iter().map(|(end, sighting)| match sighting.and_then(|it| it.entry.vlan.as_ref()) {
        Some(vlan) => {
            format!("{end}, {} {vlan}", if vlan.starts_with(char::is_numeric) { "VLAN" } else { "in" })
        }
        None => end.to_string(),
    });
    let bundle = member_on(device, &entry.interface).map(|link| link.title());
    let as_one =
        bundle.as_ref().filter(|_| place.len() > 1).map(|title| format!(", which are one place: {title}"));
    conclusion.say(format!(
        "{mac} {verb} on {}{}",
        ports.collect::<Vec<_>>().join(" and "),
        as_one.unwrap_or_default()
    ));
    let members = device.members_of(&entry.interface);
    let description = device.port(&entry.interface).and_then(|port| port.description.as_ref());
    let details = [
        (members != [entry.interface.as_str()]).then(|| format!("members {}", members.join(", "))),
        bundle
            .as_ref()
            .filter(|_| place.len() == 1)
            .map(|title| format!("in {title}, whose other half is down or was not read")),
        description.map(|it| format!("described as `{}`", names::excerpt(it, 80))),
        Some(format!("{} on the port", counted(*macs_on_port, "MAC"))),
        (entry.kind == MacKind::Static).then(|| "the entry is static".into()),
    ];
    conclusion.say_under(details.into_iter().flatten().collect::<Vec<_>>().join("; "));
    if may_be_an_uplink {
        conclusion
            .say_under("what the port leads to could not be read, so it may be a link to another switch");
    }
    if may_lead_further {
        conclusion.say_under("the port hears no neighbour, so it may lead to a switch that was left out; with target=all, every one is asked");
    }
    for neighbor in
        sightings().flat_map(|it| &it.neighbors).filter(|name| !is_owner(name)).collect::<BTreeSet<_>>()
    {
        conclusion.say_under(format!("the port hears {neighbor}, whose MAC table was not read; if that is a switch, the host is behind it"));
    }
    for (end, sighting) in place {
        conclusion.rows.push(json!({
            "role": "edge", "device": end.device, "interface": end.interface, "vlan": sighting.map(|it| &it.entry.vlan), "mac": mac,
            "macs_on_port": sighting.map_or(0, |it| it.macs_on_port), "neighbors": sighting.map_or(&[][..], |it| &it.neighbors), "mlag": bundle,
        }));
    }
}

fn sightings<'a>(
    fleet: &'a Fleet,
    device: &'a DeviceState,
    mac: Mac,
    is_owner: &impl Fn(&str) -> bool,
) -> Vec<Sighting<'a>> {
    let is_a_switch = |it: &DeviceState| {
        !is_owner(&it.name) && it.state.mac.seen().iter().any(|entry| entry.kind != MacKind::Own)
    };
    let sighting = |entry: &'a MacEntry| {
        let members = device.members_of(&entry.interface);
        let heard = device
            .state
            .neighbors
            .seen()
            .iter()
            .filter(|it| members.iter().any(|member| device.is_same(member, &it.interface)));
        let neighbors: BTreeSet<&str> =
            heard.map(|it| fleet.follow(&it.neighbor).unwrap_or(&it.neighbor)).collect();
        let on_port: HashSet<Mac> = device
            .state
            .mac
            .seen()
            .iter()
            .filter(|it| it.interface == entry.interface && it.kind != MacKind::Own)
            .map(|it| it.mac)
            .collect();
        // Without LLDP, a switch shows by its own MACs.
        let is_behind = |other: &DeviceState| {
            other.name != device.name
                && other.state.mac.seen().iter().any(|it| it.mac == mac && it.kind != MacKind::Own)
                && other
                    .state
                    .interfaces
                    .seen()
                    .iter()
                    .any(|port| port.mac.is_some_and(|own| on_port.contains(&own)))
        };
        let leads_inward = device.leads_into_fabric(&entry.interface)
            || is_peer_link(device, &entry.interface)
            || neighbors.iter().any(|name| fleet.get(name).is_some_and(is_a_switch))
            || (neighbors.is_empty() && fleet.all().any(is_behind));
        let is_unexplained = !leads_inward && neighbors.is_empty() && on_port.len() > 1;
        left_out::look_behind(fleet, device, &entry.interface, is_unexplained.then_some(&on_port));
        Sighting {
            device,
            entry,
            neighbors: neighbors.into_iter().map(String::from).collect(),
            leads_inward,
            macs_on_port: on_port.len(),
            may_lead_to_one_left_out: is_unexplained && fleet.coverage.left_out > 0,
        }
    };
    device
        .state
        .mac
        .seen()
        .iter()
        .filter(|it| it.mac == mac && it.kind != MacKind::Own)
        .map(sighting)
        .collect()
}

/// A host on a router's own port is in no MAC table.
fn on_routed_ports(
    fleet: &Fleet,
    mac: Mac,
    arp: &[(&DeviceState, &ArpEntry)],
    conclusion: &mut Conclusion,
) -> Vec<End> {
    let mut found = Vec::new();
    for (device, entry) in arp.iter().filter(|(device, _)| device.profile.is_router) {
        let is_switched = |name: &str| {
            matches!(
                device.kind_of(name),
                InterfaceKind::Vlan | InterfaceKind::Bridge | InterfaceKind::HostBridge
            )
        };
        let Some(interface) = entry.interface.as_deref().filter(|name| !is_switched(name)) else {
            continue;
        };
        let end = End::of(device, interface);
        if found.contains(&end) || device.port(interface).is_some_and(|port| port.mac == Some(mac)) {
            continue;
        }
        let heard = device.state.neighbors.seen().iter().find(|it| device.is_same(&it.interface, interface));
        let neighbor = heard.map(|it| fleet.follow(&it.neighbor).unwrap_or(&it.neighbor));
        if neighbor.is_none() {
            // A switch that does not speak LLDP may stand between.
            fleet.leads.leave_open(Open::Detail);
        }
        conclusion.say(format!(
            "{mac} is on or behind {end}, a routed port{}",
            neighbor.map(|it| format!(" that hears {it}")).unwrap_or_default()
        ));
        conclusion
            .rows
            .push(json!({"role": "routed", "device": end.device, "interface": end.interface, "mac": mac}));
        found.push(end);
    }
    found
}

fn explain_absence(
    fleet: &Fleet,
    address: IpAddr,
    unresolved: &[(&DeviceState, &ArpEntry)],
    conclusion: &mut Conclusion,
) {
    conclusion.say(format!("{address} has no MAC in any ARP or neighbour table that was read."));
    let gateways =
        fleet.all().flat_map(|device| device.state.addresses.seen().iter().map(move |it| (device, it)));
    let mut gateways: Vec<_> = gateways.filter(|(_, it)| it.address.contains(&address)).collect();
    gateways.sort_by_key(|(device, _)| !device.profile.is_router);
    gateways.truncate(4);
    for (device, it) in &gateways {
        let has_asked = unresolved.iter().any(|(asker, _)| asker.name == device.name);
        let verdict = if has_asked {
            "asked for it and got no answer"
        } else if !device.state.arp.is_complete() {
            "its ARP table could not be read whole"
        } else {
            "has no entry: the host is off, or has been silent"
        };
        conclusion.say(format!(
            "{} {} is in its subnet ({}, vrf {}), and {verdict}",
            device.name,
            it.interface,
            it.address.trunc(),
            it.vrf
        ));
    }
    conclusion.say(match gateways.first() {
        Some((device, it)) => format!(
            "next: ping device={} destination={address} vrf={}, then locate again",
            device.name, it.vrf
        ),
        None => "No device that was read has an interface in its subnet. next: trace_path towards it".into(),
    });
}
