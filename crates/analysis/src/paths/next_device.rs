//! Which device is at the other end of a next hop.

use std::net::IpAddr;

use ipnet::IpNet;
use netsextant_model::interface::{InterfaceKind, InterfaceNames};
use netsextant_model::mac::Mac;
use netsextant_model::names;
use netsextant_model::state::{
    Address, LinkState, NextHop, Reading, Route, RouteProtocol, Table, Vrf, is_link_local,
};

use super::Tracer;
use super::walk::{Ending, Node, Outcome};
use crate::End;
use crate::paths::Lookup;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arp {
    Has(Mac),
    Unanswered,
    NoEntry,
    Unread,
}

type Holder = (String, Address);

impl<L: Lookup> Tracer<L> {
    pub(super) async fn next_devices(
        &mut self,
        node: &Node,
        route: &Route,
        hop: &NextHop,
        destination: IpAddr,
    ) -> Result<Vec<Node>, Ending> {
        let egress =
            End { device: node.device.clone(), interface: hop.interface.clone().unwrap_or_default() };
        let known = self.fleet.get(&node.device).into_iter().flat_map(|device| device.state.addresses.seen());
        let own: Vec<&Address> = known.filter(|it| self.is_at(&egress, &it.interface)).collect();
        if own.first().is_some_and(|it| it.state != LinkState::Up) {
            return Err(Outcome::InterfaceDown.because(format!("{egress} is down")));
        }
        let is_on_link = route.protocol == RouteProtocol::Connected
            || own.iter().any(|it| it.address.contains(&destination));
        // A route to an interface alone means whoever is at the other end of it.
        let other_end = || own.iter().find_map(|it| it.far_end());
        let address = hop.address.or(is_on_link.then_some(destination)).or_else(other_end);
        let subnets: Vec<IpNet> = own.iter().map(|it| it.address).collect();
        let holders = self.holders(node, &egress, &subnets, address).await;
        if let Some((device, it)) = holders.first().filter(|(_, it)| it.state != LinkState::Up) {
            return Err(Outcome::InterfaceDown.because(format!(
                "{device} {}, which has {}, is down",
                it.interface,
                it.address.addr()
            )));
        }
        let asked_for = hop.address.unwrap_or(destination);
        let arp = self.arp(&egress, asked_for).await;
        if arp == Arp::Unanswered && !(is_on_link && asked_for == destination) {
            return Err(Outcome::NextHopSilent
                .because(format!("{egress} got no answer when it last asked for {asked_for}'s MAC")));
        }
        let mut nodes = Vec::new();
        for (device, it) in &holders {
            let vrf = Vrf::parse(&it.vrf).ok_or_else(|| {
                Outcome::Unknown.because(format!(
                    "it goes on to {device} {}, whose VRF's name is not safe in a command",
                    it.interface
                ))
            })?;
            nodes.push(Node { device: device.clone(), vrf });
        }
        if let ([_, _, ..], Some(address)) = (&nodes[..], address) {
            self.conclusion.note(
                &node.device,
                format!("several devices have its next hop {address}, so each was followed"),
            );
        }
        match address {
            _ if !nodes.is_empty() && arp != Arp::Unanswered => Ok(nodes),
            Some(address) if address == destination => Err(last_hop(&egress, destination, arp)),
            _ => Err(self.way_out(&egress, address, arp).await),
        }
    }

    /// The devices that have `address` on the link of `egress`, whose own addresses are `subnets`.
    async fn holders(
        &mut self,
        node: &Node,
        egress: &End,
        subnets: &[IpNet],
        address: Option<IpAddr>,
    ) -> Vec<Holder> {
        let heard = self.heard_on(egress).await;
        if let [far] = &heard[..] {
            self.catch_up_on(&far.device).await;
        }
        let is_heard = |(device, it): &Holder| {
            heard.iter().any(|end| end.device == *device && self.is_at(end, &it.interface))
        };
        let far = heard.iter().filter(|_| heard.len() == 1).filter_map(|end| self.fleet.get(&end.device));
        let on_far =
            far.flat_map(|far| far.state.addresses.seen().iter().map(|it| (far.name.clone(), it.clone())));
        let facing: Vec<Holder> = on_far.filter(is_heard).collect();
        let Some(address) = address.filter(|it| !is_reused(*it)) else {
            return facing.into_iter().take(1).collect();
        };
        let others = self
            .fleet
            .holders(address)
            .filter(|(device, it)| device.name != node.device || it.vrf != node.vrf.as_str());
        let mut holders: Vec<Holder> = others.map(|(device, it)| (device.name.clone(), it.clone())).collect();
        // A routed port at the cable's other end leaves no room for a third device.
        let is_direct = facing.iter().any(|(_, it)| !is_link_local(it.address.addr()));
        // With none, the link is unnumbered, and a next hop on it may have any address.
        let is_a_subnet =
            |it: &&IpNet| it.addr().is_ipv6() == address.is_ipv6() && it.prefix_len() < it.max_prefix_len();
        let ours: Vec<&IpNet> = subnets.iter().filter(is_a_subnet).collect();
        let shares_our_subnet = |(_, it): &Holder| {
            ours.is_empty()
                || is_link_local(address)
                || ours.iter().any(|own| it.address.contains(&own.addr()))
        };
        holders.retain(|it| is_heard(it) || (!is_direct && shares_our_subnet(it)));
        prefer(&mut holders, |(_, it)| it.state == LinkState::Up);
        prefer(&mut holders, is_heard);
        prefer(&mut holders, |(_, it)| it.vrf == node.vrf.as_str());
        holders.dedup_by(|a, b| a.0 == b.0);
        holders
    }

    /// A device whose addresses could not be read is still known by the tables that the path has asked it for.
    fn names_on(&self, device: &str) -> Option<&'static InterfaceNames> {
        let profile =
            self.fleet.get(device).map(|it| it.profile).or_else(|| self.profiles.get(device).copied())?;
        Some(&profile.naming.interfaces)
    }

    fn is_at(&self, end: &End, interface: &str) -> bool {
        self.names_on(&end.device)
            .map_or(end.interface == interface, |names| names.is_same(&end.interface, interface))
    }

    fn is_a_tunnel(&self, end: &End) -> bool {
        self.names_on(&end.device).is_some_and(|names| {
            matches!(names.kind(&end.interface), InterfaceKind::Tunnel | InterfaceKind::Vxlan)
        })
    }

    fn lacks_macs(&self, end: &End) -> bool {
        self.names_on(&end.device).is_some_and(|names| {
            matches!(names.kind(&end.interface), InterfaceKind::Serial | InterfaceKind::Session)
        })
    }

    async fn heard_on(&mut self, egress: &End) -> Vec<End> {
        let state = self.table(&egress.device, Table::Neighbors).await;
        let heard = state.neighbors.seen().iter().filter(|it| self.is_at(egress, &it.interface));
        let end = |it: &netsextant_model::state::Neighbor| {
            Some(End {
                device: self.fleet.resolve(&it.neighbor)?.into(),
                interface: it.neighbor_interface.clone()?,
            })
        };
        let mut ends: Vec<End> = heard.filter_map(end).collect();
        ends.dedup_by(|a, b| a.device == b.device);
        ends
    }

    async fn arp(&mut self, egress: &End, address: IpAddr) -> Arp {
        let state = self.table(&egress.device, Table::Arp).await;
        let is_here = |name: &String| self.is_at(egress, name);
        let entry = state
            .arp
            .seen()
            .iter()
            .find(|it| it.address == address && it.interface.as_ref().is_none_or(is_here));
        match entry.map(|it| it.mac) {
            Some(Some(mac)) => Arp::Has(mac),
            Some(None) if !self.is_a_tunnel(egress) && !self.lacks_macs(egress) => Arp::Unanswered,
            _ if state.arp.is_complete() => Arp::NoEntry,
            _ => Arp::Unread,
        }
    }

    /// How a path ends whose next hop is on no device that was read. It leaves only if no other could have it.
    async fn way_out(&mut self, egress: &End, address: Option<IpAddr>, arp: Arp) -> Ending {
        if self.is_a_tunnel(egress) {
            return Outcome::Tunnel
                .because(format!("{egress} is a tunnel whose other end is no device that was read"));
        }
        let neighbors = self.table(&egress.device, Table::Neighbors).await;
        let heard = self.heard_on(egress).await;
        let mut words = match address {
            Some(address) => format!("{egress} sends it to {address}, which no device that was read has"),
            None => format!("{egress} leads to no device that was read"),
        };
        if address.is_some() && arp == Arp::NoEntry {
            words += "; it has no ARP entry for it, so ping it";
        }
        let (unread, beside) = (self.unread_devices(), self.routers_beside(egress, address));
        let needs_lldp = address.is_none_or(is_reused) && !self.lacks_macs(egress);
        let doubt = if !beside.is_empty() {
            format!("it may be a virtual address of {}", names::list_at_most(&beside, 4))
        } else if !unread.is_empty() {
            format!("the next device may be one that was not read: {}", names::list_at_most(&unread, 4))
        } else if let Some(far) = heard.first().filter(|_| needs_lldp) {
            format!("the port hears {far}, which may be unnumbered, so trace on from {}", far.device)
        } else if needs_lldp && !matches!(neighbors.neighbors, Reading::Complete(_)) {
            "only LLDP or CDP could tell the next device, and neither was read".into()
        } else {
            return Outcome::Leaves.because(words);
        };
        Outcome::Unknown.because(format!("{words}; {doubt}"))
    }

    /// The other routers in whose subnets a next hop lies. HSRP and VRRP addresses are in no table that is read.
    fn routers_beside(&self, egress: &End, address: Option<IpAddr>) -> Vec<&str> {
        let Some(address) = address.filter(|it| !is_link_local(*it)) else { return Vec::new() };
        let routers = self.fleet.all().filter(|it| it.name != egress.device && it.profile.is_router);
        // A subnet for two has no room for a virtual address.
        let has_room = |own: &Address| own.address.contains(&address) && own.far_end().is_none();
        routers
            .filter(|it| it.state.addresses.seen().iter().any(has_room))
            .map(|it| it.name.as_str())
            .collect()
    }
}

/// A link-local address that was typed by hand, such as fe80::1, may be on any link.
fn is_reused(address: IpAddr) -> bool {
    match address {
        IpAddr::V6(address) => address.is_unicast_link_local() && address.segments()[4..6] == [0, 0],
        address => is_link_local(address),
    }
}

fn last_hop(egress: &End, destination: IpAddr, arp: Arp) -> Ending {
    let (outcome, words) = match arp {
        Arp::Has(mac) => (Outcome::Delivered, format!("where ARP has {mac}")),
        Arp::Unanswered => (Outcome::ReachesSubnet, "and did not answer the last request for its MAC".into()),
        Arp::NoEntry => {
            (Outcome::ReachesSubnet, "with no ARP entry: the host is off, or has been silent".into())
        }
        Arp::Unread => (Outcome::ReachesSubnet, "whose ARP table could not be read".into()),
    };
    outcome.because(format!("{destination} is on the subnet of {egress}, {words}"))
}

/// Keeps those that pass, if any does.
fn prefer(holders: &mut Vec<Holder>, passes: impl Fn(&Holder) -> bool) {
    if holders.iter().any(&passes) {
        holders.retain(passes);
    }
}
