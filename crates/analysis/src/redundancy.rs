//! Devices that stand in for one another: the switches of an MLAG, and the routers of a gateway.

use std::collections::HashMap;
use std::net::IpAddr;

use indexmap::IndexMap;
use netsextant_model::interface::InterfaceKind;
use netsextant_model::state::{Address, MlagKind, MlagLink, MlagPart, VirtualAddress, is_link_local};

use crate::{DeviceState, Fleet};

pub type Member<'a> = (&'a DeviceState, &'a MlagLink);

pub fn peering_of(device: &DeviceState) -> Option<&MlagLink> {
    device.state.mlag.seen().iter().find(|it| it.part == MlagPart::Peering)
}

/// Whether the port is the peer link of the device's MLAG pair.
pub fn is_peer_link(device: &DeviceState, port: &str) -> bool {
    peering_of(device).and_then(|it| it.interface.as_ref()).is_some_and(|name| device.is_same(name, port))
}

/// The other switch of a pair. Domain ids and peer addresses are often the same on every pair, so each sign is used
/// only if it leaves one device.
pub fn mlag_peer<'a>(fleet: &'a Fleet, device: &DeviceState) -> Option<&'a DeviceState> {
    let own = peering_of(device)?;
    let others = fleet.all().filter(|it| it.name != device.name);
    let alike: Vec<Member> =
        others.filter_map(|it| Some((it, peering_of(it)?))).filter(|(_, it)| it.kind == own.kind).collect();
    let only = |passes: &dyn Fn(&Member) -> bool| {
        let mut passing = alike.iter().filter(|it| passes(it));
        passing.next().filter(|_| passing.next().is_none()).map(|(peer, _)| *peer)
    };
    let ports = own.interface.as_deref().map(|name| device.members_of(name)).unwrap_or_default();
    let on_the_peer_link = device
        .state
        .neighbors
        .seen()
        .iter()
        .filter(|it| ports.iter().any(|port| device.is_same(port, &it.interface)));
    if let Some(heard) = on_the_peer_link.map(|it| fleet.resolve(&it.neighbor)).next() {
        return only(&|(peer, _)| heard == Some(&peer.name));
    }
    let holds = |device: &DeviceState, peers: &[IpAddr]| {
        peers.iter().all(|address| fleet.holders(*address).any(|(it, _)| it.name == device.name))
    };
    let may_be_it = |(peer, theirs): &Member| {
        let macs = own.system_mac.zip(theirs.system_mac);
        theirs.domain == own.domain
            && holds(peer, &own.peers)
            && holds(device, &theirs.peers)
            && macs.is_none_or(|(own, theirs)| own == theirs)
    };
    only(&may_be_it)
}

/// The multi-chassis port-channel that a port is, or that a subinterface runs over.
pub fn member_on<'a>(device: &'a DeviceState, port: &str) -> Option<&'a MlagLink> {
    let port = port.split('.').next()?;
    let mut members = device.state.mlag.seen().iter().filter(|it| it.part == MlagPart::Member);
    members.find(|it| it.interface.as_ref().is_some_and(|name| device.is_same(name, port)))
}

/// The other switches' halves of a multi-chassis port-channel.
pub fn other_halves<'a>(fleet: &'a Fleet, (device, link): Member) -> Vec<Member<'a>> {
    let rows = |far: &'a DeviceState| far.state.mlag.seen().iter().map(move |it| (far, it));
    let is_alike = |(_, it): &Member| it.kind == link.kind && it.part == link.part && it.id == link.id;
    if link.kind == MlagKind::EthernetSegment {
        let others = fleet.all().filter(|it| it.name != device.name).flat_map(rows);
        return others.filter(is_alike).filter(|(_, it)| it.domain == link.domain).collect();
    }
    mlag_peer(fleet, device).into_iter().flat_map(rows).filter(is_alike).collect()
}

/// The routers that have a virtual address.
pub fn routers_of(fleet: &Fleet, address: IpAddr) -> Vec<(&DeviceState, &VirtualAddress)> {
    let rows = fleet.all().flat_map(|device| device.state.fhrp.seen().iter().map(move |it| (device, it)));
    rows.filter(|(_, it)| it.address == Some(address)).collect()
}

/// Whether the devices that have one address share it as an anycast gateway. On some systems nothing marks one, and
/// it is known by being on a VLAN's interface of each VTEP.
pub fn is_anycast_gateway(holders: &[(&DeviceState, &Address)]) -> bool {
    let is_a_gateway = |(device, it): &(&DeviceState, &Address)| {
        let is_switched =
            matches!(device.kind_of(&it.interface), InterfaceKind::Vlan | InterfaceKind::Bridge);
        it.shared || (is_switched && device.is_a_vtep())
    };
    holders.len() > 1 && holders.iter().all(is_a_gateway)
}

/// The routers of one subnet that have one virtual address of HSRP or VRRP.
pub struct Gateway<'a> {
    pub address: IpAddr,
    pub routers: Vec<(&'a DeviceState, &'a VirtualAddress)>,
    /// More than one where the routers' own addresses repeat, which shows that the subnet is used in several places.
    pub sites: usize,
}

impl Gateway<'_> {
    pub fn active(&self) -> impl Iterator<Item = &DeviceState> {
        self.routers.iter().filter(|(_, it)| it.is_forwarding()).map(|(device, _)| *device)
    }
}

/// A link-local address, such as fe80::1, may be on every VLAN, so a gateway is known by its subnet too.
pub fn gateways(fleet: &Fleet) -> Vec<Gateway<'_>> {
    let mut found = IndexMap::<_, (Vec<_>, HashMap<IpAddr, usize>)>::new();
    for device in fleet.all() {
        for row in device.state.fhrp.seen().iter().filter(|it| it.group.is_some()) {
            let Some(address) = row.address else { continue };
            let own: Vec<&Address> =
                device.addresses_on(&row.interface).filter(|it| it.address.addr() != address).collect();
            let of_the_family = own.iter().find(|it| it.address.addr().is_ipv6() == address.is_ipv6());
            let own = own
                .iter()
                .find(|it| it.address.contains(&address))
                .or(of_the_family)
                .or(own.first())
                .map(|it| it.address);
            let link = is_link_local(address)
                .then(|| own.map_or(row.interface.clone(), |it| it.trunc().to_string()));
            let (routers, repeats) = found.entry((address, &row.vrf, link)).or_default();
            routers.push((device, row));
            *repeats.entry(own.map_or(address, |it| it.addr())).or_default() += 1;
        }
    }
    let gateway = |((address, ..), (routers, repeats)): ((IpAddr, _, _), (_, HashMap<_, usize>))| Gateway {
        address,
        routers,
        sites: repeats.into_values().max().unwrap_or(1),
    };
    found.into_iter().map(gateway).collect()
}
