//! Where a packet from an address first meets a device.

use std::net::IpAddr;

use ipnet::IpNet;
use netsextant_model::names;
use netsextant_model::state::{Address, LinkState, Table, Vrf, is_link_local};

use super::tunnel::Underlay;
use super::walk::{Node, Path};
use super::{Lookup, Tracer};
use crate::leads::{Lead, Open};
use crate::{DeviceState, End};

/// The devices at which a path starts. There are several where a host is attached to several.
#[derive(Default)]
pub struct Entry {
    pub nodes: Vec<Node>,
    /// For a host that is no device: its subnet, and the interface that each of `nodes` has in it.
    pub subnet: Option<(IpNet, Vec<String>)>,
    /// From the host's own leaf, where that is not its gateway.
    pub approach: Vec<Underlay>,
    /// Other devices at which it could have started.
    pub others: Vec<String>,
    /// The packet is a host's, so the first devices pass it on and do not send it.
    pub is_of_a_host: bool,
}

impl Entry {
    pub fn at(nodes: Vec<Node>) -> Self {
        Self { nodes, ..Self::default() }
    }

    pub fn names(&self) -> String {
        let leaves = self.approach.iter().map(|it| it.from.as_str());
        let mut devices: Vec<&str> = leaves.collect();
        if devices.is_empty() {
            devices.extend(self.nodes.iter().map(|it| it.device.as_str()));
        }
        devices.dedup();
        names::listed(&devices, "and")
    }
}

type Candidate = (String, Address);

impl<L: Lookup> Tracer<L> {
    /// The device that has the address, or else its gateway.
    pub(super) async fn entry(&mut self, address: IpAddr, vrf: Option<&Vrf>) -> Result<Entry, String> {
        let fits = |(_, it): &(&DeviceState, &Address)| {
            it.state != LinkState::Shut && vrf.is_none_or(|vrf| vrf.as_str() == it.vrf)
        };
        let owned = |(device, it): (&DeviceState, &Address)| (device.name.clone(), it.clone());
        let mut candidates: Vec<Candidate> = self.fleet.holders(address).filter(fits).map(owned).collect();
        let is_a_host = candidates.is_empty();
        if is_a_host {
            [Lead::Subnet(address), Lead::AddressInArp(address)]
                .into_iter()
                .for_each(|it| self.fleet.leads.add(it));
            let routers = self.fleet.all().filter(|device| device.profile.is_router);
            let all =
                routers.flat_map(|device| device.state.addresses.seen().iter().map(move |it| (device, it)));
            candidates =
                all.filter(|(_, it)| it.address.contains(&address)).filter(fits).map(owned).collect();
        }
        candidates.sort_by_key(|(_, it)| {
            (it.state != LinkState::Up, std::cmp::Reverse(it.address.prefix_len()), it.shared)
        });
        let Some((_, first)) = candidates.first().cloned() else {
            return Err(format!("no device that was read has {address}, or an interface in its subnet"));
        };
        if first.state != LinkState::Up {
            self.fleet.leads.leave_open(Open::Detail);
        }
        if let Some((_, other)) = candidates.iter().find(|(_, it)| it.vrf != first.vrf) {
            return Err(format!("{address} is in the VRFs {} and {}; give `vrf`", first.vrf, other.vrf));
        }
        let vrf = Vrf::parse(&first.vrf)
            .ok_or_else(|| format!("the name of {address}'s VRF is not safe in a command"))?;
        let mut seen = std::collections::HashSet::new();
        candidates.retain(|(device, _)| seen.insert(device.clone()));
        let (mut entry, mut chosen) = (Entry { is_of_a_host: is_a_host, ..Entry::default() }, Vec::new());
        if is_a_host {
            let gateways: Vec<End> = candidates
                .iter()
                .map(|(device, it)| End { device: device.clone(), interface: it.interface.clone() })
                .collect();
            (chosen, entry.approach) = self.gateways_of_host(address, &gateways).await;
        }
        if chosen.is_empty() && is_a_host && candidates.len() > 1 {
            chosen = self.active_gateways(&candidates).await;
        }
        if chosen.is_empty() {
            entry.others = candidates.drain(1..).map(|(device, _)| device).collect();
        } else {
            candidates.retain(|(device, _)| chosen.contains(device));
        }
        entry.nodes =
            candidates.iter().map(|(device, _)| Node { device: device.clone(), vrf: vrf.clone() }).collect();
        entry.subnet = is_a_host
            .then(|| (first.address.trunc(), candidates.into_iter().map(|(_, it)| it.interface).collect()));
        self.confirm_gateways(&entry).await;
        Ok(entry)
    }

    /// Those that answer for a group of HSRP or VRRP in the subnet, which is what its hosts send to.
    async fn active_gateways(&mut self, candidates: &[Candidate]) -> Vec<String> {
        let names: Vec<String> = candidates.iter().map(|(device, _)| device.clone()).collect();
        let read = self.read_each(&names, &[Table::Fhrp]).await;
        let is_active = |(name, own): &&Candidate| {
            let mut groups = read.iter().filter(|it| it.name == *name).flat_map(|it| it.state.fhrp.seen());
            groups.any(|it| {
                it.group.is_some() && it.is_forwarding() && it.vrf == own.vrf && it.interface == own.interface
            })
        };
        candidates.iter().filter(is_active).map(|(device, _)| device.clone()).collect()
    }

    /// A device sends from the interface by which the packet leaves. Where that has no address, as on an unnumbered
    /// link or into a tunnel, it borrows one, which is known only if the VRF has a single likely one.
    pub(super) fn source_of(&self, path: &Path) -> Option<IpAddr> {
        let (node, step) = path.steps.first()?;
        let device = self.fleet.get(&node.device)?;
        let is_usable = |it: &&Address| {
            it.address.addr().is_ipv6() == path.destination.is_ipv6() && !is_link_local(it.address.addr())
        };
        let in_vrf = || {
            device.state.addresses.seen().iter().filter(is_usable).filter(|it| it.vrf == node.vrf.as_str())
        };
        let egress = step.legs.iter().filter_map(|leg| leg.hop.interface.as_deref());
        if let Some(own) =
            egress.flat_map(|name| in_vrf().filter(move |it| device.is_same(&it.interface, name))).next()
        {
            return Some(own.address.addr());
        }
        let is_a_loopback = |it: &&Address| {
            device.kind_of(&it.interface) == netsextant_model::interface::InterfaceKind::Loopback
        };
        let is_unique = |it: &&Address| {
            self.fleet
                .holders(it.address.addr())
                .all(|(holder, theirs)| holder.name == device.name || theirs.vrf != it.vrf)
        };
        let own: Vec<&Address> = in_vrf()
            .filter(|it| it.state == LinkState::Up && !step.legs.is_empty())
            .filter(is_unique)
            .collect();
        let borrowed =
            own.iter().copied().find(is_a_loopback).or(own.first().copied().filter(|_| own.len() == 1));
        borrowed.map(|it| it.address.addr())
    }
}
