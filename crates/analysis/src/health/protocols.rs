//! Routing neighbours that are not up, and what the far end shows of the cause.

use std::net::IpAddr;

use netsextant_model::interface::is_same;
use netsextant_model::state::{
    Address, BgpPeer, DEFAULT_VRF, Igp, IgpInterface, LinkState, NO_NEIGHBOR, OspfNeighbor, Status, Table,
    rough_time,
};
use netsextant_platforms::state::Topic;

use super::{Examination, Kind, Place, Severity, next_step};
use crate::{DeviceState, End};

impl<'a> Examination<'a> {
    pub(super) fn protocols(&mut self) {
        for device in self.fleet.all() {
            // Two routers that are neither DR nor BDR rightly stay at 2-way, while there is a DR.
            let has_a_dr = |row: &OspfNeighbor| {
                device.state.ospf.iter().any(|it| {
                    it.state == "full" && (&it.interface, it.version) == (&row.interface, row.version)
                })
            };
            for it in device
                .state
                .ospf
                .iter()
                .filter(|it| it.state != "full" && !(it.state == "2-way" && has_a_dr(it)))
            {
                let igp = if it.version == 2 { Igp::Ospf } else { Igp::Ospf3 };
                self.adjacency(device, igp, &it.interface, it.router_id.as_deref(), &it.state);
            }
            for own in device.state.igp_interfaces.iter().filter(|it| it.igp != Igp::Isis) {
                self.network_types(device, own);
            }
            for it in device.state.isis.iter().filter(|it| it.state != "up") {
                self.adjacency(device, Igp::Isis, &it.interface, it.neighbor.as_deref(), &it.state);
            }
            for peer in device
                .state
                .bgp
                .iter()
                .filter(|it| ![BgpPeer::ESTABLISHED, BgpPeer::SHUT].contains(&&*it.state))
            {
                self.session(device, peer);
            }
        }
    }

    /// The adjacency comes up, and no route uses it.
    fn network_types(&mut self, device: &DeviceState, own: &IgpInterface) -> Option<()> {
        let end = End::of(device, &own.interface);
        let far = self.wiring.far_end(&end)?;
        let other = igp_interface(self.fleet.get(&far.device)?, own.igp, &far.interface)?;
        (own.is_point_to_point && !other.is_point_to_point).then(|| {
            let evidence = format!("{end} is point-to-point for {}, and {far} is not", own.igp);
            let next = next_step(device, Topic::Ospf(&own.interface));
            self.report(self.place_of(&end), (Kind::OspfMismatch, Severity::Warning), evidence, next);
        })
    }

    fn adjacency(
        &mut self,
        device: &DeviceState,
        igp: Igp,
        interface: &str,
        neighbor: Option<&str>,
        state: &str,
    ) {
        let end = End::of(device, interface);
        let (kind, topic) = match igp {
            Igp::Ospf => (Kind::OspfDown, Topic::Ospf(interface)),
            Igp::Ospf3 => (Kind::OspfDown, Topic::Ospf3(interface)),
            Igp::Isis => (Kind::IsisDown, Topic::Isis(interface)),
        };
        let mut severity = Severity::Critical;
        let evidence = match igp_interface(device, igp, interface).filter(|_| state == NO_NEIGHBOR) {
            None => format!("{end}: {igp} neighbor {} is {state}", neighbor.unwrap_or("?")),
            Some(own) => {
                let on_lan = self.igp_interface_on_subnet(device, own);
                let far = self.wiring.far_end(&end).and_then(|far| Some((far, self.fleet.get(&far.device)?)));
                let speaks =
                    |(far, known): &(&End, &DeviceState)| igp_interface(known, igp, &far.interface).is_some();
                let far = far.filter(speaks).or(on_lan.as_ref().map(|(far, known)| (far, *known))).or(far);
                let others = far.and_then(|(far, known)| igp_interface(known, igp, &far.interface));
                if others.is_none() && !own.is_point_to_point {
                    let faces_a_router = far
                        .is_some_and(|(_, known)| known.state.igp_interfaces.iter().any(|it| it.igp == igp));
                    let is_for_two = device.addresses_on(interface).any(|it| it.far_end().is_some());
                    // A LAN with only hosts on it rightly has no neighbour.
                    if !faces_a_router && !is_for_two && has_any_neighbor(device, igp) {
                        return;
                    }
                    severity = Severity::Warning;
                }
                let table = if igp == Igp::Isis { Table::Isis } else { Table::Ospf };
                let cause = match (far, others) {
                    (Some((far, _)), Some(others)) => {
                        differences(own, others).map(|it| format!("; {it} on {far}"))
                    }
                    (Some((far, known)), None) if known.state.knows_all_of(table) => {
                        Some(format!("; {far} was not seen to send {igp} hellos"))
                    }
                    _ => None,
                };
                format!("{end} sends {igp} hellos and has no neighbor{}", cause.unwrap_or_default())
            }
        };
        self.report(self.place_of(&end), (kind, severity), evidence, next_step(device, topic));
    }

    /// Another device that sends the same hellos in this interface's subnet, as on a LAN of several routers.
    fn igp_interface_on_subnet(
        &self,
        device: &DeviceState,
        own: &IgpInterface,
    ) -> Option<(End, &'a DeviceState)> {
        let addresses = device.addresses_on(&own.interface);
        let mut members = addresses.flat_map(|near| {
            // The same address twice means a subnet that is used again elsewhere.
            let is_beside =
                move |(_, it): &(&DeviceState, &Address)| it.vrf == near.vrf && it.address != near.address;
            self.fleet.members_of_subnet(near.address).filter(is_beside)
        });
        let (far, address) = members.find(|(far, it)| {
            far.name != device.name && igp_interface(far, own.igp, &it.interface).is_some()
        })?;
        Some((End::of(far, &address.interface), far))
    }

    fn session(&mut self, device: &DeviceState, peer: &BgpPeer) {
        let address = peer.peer.parse::<IpAddr>().ok();
        let local = match address {
            Some(address) => {
                let on_link = device
                    .state
                    .addresses
                    .iter()
                    .find(|it| it.vrf == peer.vrf && it.address.contains(&address));
                on_link.map(|it| End::of(device, &it.interface))
            }
            None => Some(End::of(device, &peer.peer)),
        };
        let facing = local.as_ref().and_then(|end| self.wiring.far_end(end));
        let far = self.far_device(device, address, facing);
        let far_peer = far.and_then(|far| counterpart(device, peer, far, facing));
        if far_peer.is_some_and(|it| it.state == BgpPeer::SHUT) {
            return;
        }
        let vrf = if peer.vrf == DEFAULT_VRF { String::new() } else { format!(" in vrf {}", peer.vrf) };
        let name = far.map(|far| format!(" ({})", far.name)).unwrap_or_default();
        let mut evidence = format!("{}: BGP peer {}{name}{vrf} is {}", device.name, peer.peer, peer.state);
        evidence.extend(peer.for_seconds.filter(|it| *it > 0).map(|it| format!(" for {}", rough_time(it))));
        evidence.extend(peer.reason.as_ref().map(|reason| format!(", last reason `{reason}`")));
        let port = local.as_ref().and_then(|end| device.port(&end.interface));
        match (far, far_peer.and_then(|it| it.local_as).zip(peer.remote_as)) {
            (Some(far), Some((real, expected))) if real != expected => {
                evidence +=
                    &format!("; {} expects AS {expected}, but {} is AS {real}", device.name, far.name);
            }
            (Some(far), _)
                if let Some(Status::NotConfigured(words)) = far.state.status.get(&Table::Bgp)
                    && !words.is_empty() =>
            {
                evidence += &format!("; on {}, {words}", far.name);
            }
            (Some(far), _)
                if far_peer.is_none()
                    && far.state.knows_all_of(Table::Bgp)
                    && !far.state.addresses.is_empty() =>
            {
                evidence += &format!("; {} lists no peer with an address of {}", far.name, device.name);
            }
            _ => evidence.extend(
                port.filter(|it| it.state == LinkState::Shut)
                    .map(|it| format!("; {} is shut down", it.interface)),
            ),
        }
        let is_across_the_link = facing.is_some_and(|end| far.is_none_or(|far| far.name == end.device));
        let place = match local
            .filter(|_| is_across_the_link || port.is_some_and(|it| it.state != LinkState::Up))
        {
            Some(end) => self.place_of(&end),
            None => {
                let mut devices: Vec<String> =
                    [device].into_iter().chain(far).map(|it| it.name.clone()).collect();
                devices.sort();
                let outside = if far.is_none() { format!(" - {}{vrf}", peer.peer) } else { String::new() };
                Place { name: devices.join(" - ") + &outside, devices }
            }
        };
        let next = next_step(device, Topic::Peer { vrf: &peer.vrf, peer: &peer.peer });
        self.report(place, (Kind::BgpDown, Severity::Critical), evidence, next);
    }

    fn far_device(
        &self,
        near: &DeviceState,
        address: Option<IpAddr>,
        facing: Option<&End>,
    ) -> Option<&'a DeviceState> {
        let Some(address) = address else { return self.fleet.get(&facing?.device) };
        let holders: Vec<&DeviceState> =
            self.fleet.holders(address).map(|(it, _)| it).filter(|it| it.name != near.name).collect();
        let across = holders.iter().find(|it| facing.is_some_and(|end| end.device == it.name));
        across.or(holders.first().filter(|_| holders.len() == 1)).copied()
    }
}

fn igp_interface<'a>(device: &'a DeviceState, igp: Igp, interface: &str) -> Option<&'a IgpInterface> {
    device.state.igp_interfaces.iter().find(|it| it.igp == igp && is_same(&it.interface, interface))
}

/// A protocol that has no neighbour on any interface exchanges no route.
fn has_any_neighbor(device: &DeviceState, igp: Igp) -> bool {
    let has_ospf =
        |version| device.state.ospf.iter().any(|it| it.version == version && it.state != NO_NEIGHBOR);
    match igp {
        Igp::Ospf => has_ospf(2),
        Igp::Ospf3 => has_ospf(3),
        Igp::Isis => device.state.isis.iter().any(|it| it.state != NO_NEIGHBOR),
    }
}

fn differences(own: &IgpInterface, other: &IgpInterface) -> Option<String> {
    let settings = |it: &IgpInterface| {
        let time = |seconds: Option<u32>| seconds.map(|it| format!("{it} s"));
        let kind = if it.is_point_to_point { "point-to-point" } else { "broadcast" };
        [it.area.clone(), time(it.hello), time(it.dead), Some(kind.to_owned())]
    };
    let pairs = ["area", "hello interval", "dead interval", "network type"]
        .into_iter()
        .zip(settings(own))
        .zip(settings(other));
    let differing = pairs.filter_map(|((name, own), other)| {
        own.zip(other)
            .filter(|(own, other)| own != other)
            .map(|(own, other)| format!("{name} {own} here, {other}"))
    });
    differing.reduce(|all, next| format!("{all} there, and {next}"))
}

/// The far device's row for the same session.
fn counterpart<'a>(
    near: &DeviceState,
    peer: &BgpPeer,
    far: &'a DeviceState,
    facing: Option<&End>,
) -> Option<&'a BgpPeer> {
    let Ok(address) = peer.peer.parse::<IpAddr>() else {
        return far.state.bgp.iter().find(|it| facing.is_some_and(|end| is_same(&it.peer, &end.interface)));
    };
    let fit = |row: &BgpPeer| {
        let theirs = row.peer.parse::<IpAddr>().ok().filter(|it| it.is_ipv6() == address.is_ipv6())?;
        let own = near.state.addresses.iter().find(|it| it.vrf == peer.vrf && it.address.addr() == theirs)?;
        let is_direct = near.state.addresses.iter().any(|it| it.address.contains(&address));
        // Two routers may have a session on each of several links.
        (own.address.contains(&address) == is_direct).then_some(row.state != BgpPeer::ESTABLISHED)
    };
    far.state
        .bgp
        .iter()
        .filter_map(|row| Some((fit(row)?, row)))
        .max_by_key(|(is_down, _)| *is_down)
        .map(|(_, row)| row)
}
