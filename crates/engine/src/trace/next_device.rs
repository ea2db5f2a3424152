//! Which device is at the other end of a next hop.

use std::net::IpAddr;

use netsextant_core::Platform;
use netsextant_core::interface::is_same;
use netsextant_core::names;
use netsextant_core::state::{Address, LinkState, NextHop, Route, Table, Vrf, is_link_local};

use super::Tracer;
use super::walk::{Ending, Node, Outcome};
use crate::analysis::End;

const TUNNELS: [&str; 9] = ["tun", "st0", "gr-", "ip-", "gre", "wg", "vti", "nve", "vxlan"];

type Holder = (String, Address);

impl Tracer {
    pub(super) async fn next_devices(
        &mut self,
        node: &Node,
        route: &Route,
        hop: &NextHop,
        destination: IpAddr,
    ) -> Result<Vec<Node>, Ending> {
        let egress =
            End { device: node.device.clone(), interface: hop.interface.clone().unwrap_or_default() };
        let known = self.fleet.get(&node.device).into_iter().flat_map(|device| &device.state.addresses);
        let own: Vec<&Address> = known.filter(|it| is_same(&it.interface, &egress.interface)).collect();
        if own.first().is_some_and(|it| it.state != LinkState::Up) {
            return Err(Outcome::InterfaceDown.because(format!("{egress} is down")));
        }
        let is_on_link =
            route.protocol == "connected" || own.iter().any(|it| it.address.contains(&destination));
        // A route to an interface alone means whoever is at the other end of it.
        let other_end = || {
            let link = own
                .iter()
                .find(|it| (1..=2).contains(&(it.address.max_prefix_len() - it.address.prefix_len())))?;
            link.address.hosts().find(|host| *host != link.address.addr())
        };
        let address = hop.address.or(is_on_link.then_some(destination)).or_else(other_end);
        let holders = self.holders(node, &egress, address).await;
        if let Some((device, it)) = holders.first().filter(|(_, it)| it.state != LinkState::Up) {
            return Err(Outcome::InterfaceDown.because(format!(
                "{device} {}, which has {}, is down",
                it.interface,
                it.address.addr()
            )));
        }
        let nodes: Vec<Node> = holders
            .iter()
            .filter_map(|(device, it)| Some(Node { device: device.clone(), vrf: Vrf::parse(&it.vrf)? }))
            .collect();
        if let ([_, _, ..], Some(address)) = (&nodes[..], address) {
            self.conclusion.note(
                &node.device,
                format!("several devices have its next hop {address}, so each was followed"),
            );
        }
        match address {
            _ if !nodes.is_empty() => Ok(nodes),
            Some(address) if address == destination => Err(self.last_hop(&egress, destination).await),
            _ => Err(self.way_out(&egress, address)),
        }
    }

    async fn holders(&mut self, node: &Node, egress: &End, address: Option<IpAddr>) -> Vec<Holder> {
        let all = address.into_iter().flat_map(|address| self.fleet.holders(address));
        let others = all.filter(|(device, it)| device.name != node.device || it.vrf != node.vrf.as_str());
        let mut holders: Vec<Holder> = others.map(|(device, it)| (device.name.clone(), it.clone())).collect();
        prefer(&mut holders, |(_, it)| it.state == LinkState::Up);
        // One that was typed by hand, such as fe80::1, may be on any link.
        let is_reused = |address: IpAddr| match address {
            IpAddr::V6(address) => address.is_unicast_link_local() && address.segments()[4..6] == [0, 0],
            address => is_link_local(address),
        };
        let is_unsure = address.is_none_or(is_reused);
        if holders.len() > 1 || is_unsure {
            let heard = self.heard_on(egress).await;
            let is_heard = |(device, it): &Holder| {
                heard.iter().any(|end| end.device == *device && is_same(&end.interface, &it.interface))
            };
            if is_unsure {
                let far = heard
                    .iter()
                    .filter(|_| heard.len() == 1)
                    .filter_map(|end| Some((end, self.fleet.get(&end.device)?)));
                let there = far.flat_map(|(end, far)| {
                    far.state.addresses.iter().map(move |it| (end.device.clone(), it.clone()))
                });
                return there.filter(is_heard).take(1).collect();
            }
            prefer(&mut holders, is_heard);
            prefer(&mut holders, |(_, it)| it.vrf == node.vrf.as_str());
        }
        holders.dedup_by(|a, b| a.0 == b.0);
        holders
    }

    async fn heard_on(&mut self, egress: &End) -> Vec<End> {
        let state = self.table(&egress.device, Table::Neighbors).await;
        let heard = state.neighbors.iter().filter(|it| is_same(&it.interface, &egress.interface));
        let end = |it: &netsextant_core::state::Neighbor| {
            Some(End {
                device: self.fleet.resolve(&it.neighbor)?.into(),
                interface: it.neighbor_interface.clone()?,
            })
        };
        let mut ends: Vec<End> = heard.filter_map(end).collect();
        ends.dedup_by(|a, b| a.device == b.device);
        ends
    }

    async fn last_hop(&mut self, egress: &End, destination: IpAddr) -> Ending {
        let state = self.table(&egress.device, Table::Arp).await;
        let is_here = |name: &String| is_same(name, &egress.interface);
        let entry = state
            .arp
            .iter()
            .find(|it| it.address == destination && it.interface.as_ref().is_none_or(is_here));
        let (outcome, arp) = match entry.map(|it| it.mac) {
            Some(Some(mac)) => (Outcome::Delivered, format!("where ARP has {mac}")),
            Some(None) => (Outcome::Unanswered, "where it does not answer ARP".into()),
            None if state.knows_all_of(Table::Arp) => {
                (Outcome::Unanswered, "with no ARP entry: the host is off, or has been silent".into())
            }
            None => (Outcome::Unanswered, "whose ARP table could not be read".into()),
        };
        outcome.because(format!("{destination} is on the subnet of {egress}, {arp}"))
    }

    fn way_out(&self, egress: &End, address: Option<IpAddr>) -> Ending {
        if TUNNELS.iter().any(|kind| egress.interface.to_ascii_lowercase().starts_with(kind)) {
            return Outcome::Tunnel
                .because(format!("{egress} is a tunnel whose other end is no device that was read"));
        }
        let Some(address) = address else {
            return Outcome::Leaves.because(format!("{egress} leads to no device that was read"));
        };
        let routers = self.fleet.all().filter(|it| {
            it.name != egress.device && it.platform != Platform::Linux && !is_link_local(address)
        });
        let beside = routers.filter(|it| it.state.addresses.iter().any(|own| own.address.contains(&address)));
        let hint = match beside.map(|it| it.name.as_str()).collect::<Vec<_>>()[..] {
            [] => String::new(),
            ref some => format!("; it may be a virtual address of {}", names::list_at_most(some, 4)),
        };
        Outcome::Leaves
            .because(format!("{egress} sends it to {address}, which no device that was read has{hint}"))
    }
}

/// Keeps those that pass, if any does.
fn prefer(holders: &mut Vec<Holder>, passes: impl Fn(&Holder) -> bool) {
    if holders.iter().any(&passes) {
        holders.retain(passes);
    }
}
