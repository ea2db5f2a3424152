//! A hop within a subnet that VXLAN stretches: the leaves that its two ends are attached to, and the way between them.

use std::net::IpAddr;

use indexmap::IndexSet;
use netsextant_model::interface::InterfaceKind;
use netsextant_model::mac::Mac;
use netsextant_model::state::{LinkState, MacKind, Switchport, Table, Vni, VniKind};

use super::reading::Doubt;
use super::tunnel::Underlay;
use super::walk::{Ending, Outcome};
use super::{Lookup, Tracer};
use crate::device::number_of;
use crate::leads::Lead;
use crate::redundancy::is_peer_link;
use crate::{DeviceState, End};

/// What tells which of a leaf's ports a host is on, and which VNI that port is in.
const SWITCHING: [Table; 8] = [
    Table::Interfaces,
    Table::Neighbors,
    Table::Lags,
    Table::Vlans,
    Table::Switchports,
    Table::Vxlan,
    Table::Mlag,
    Table::Mac,
];

/// Where an interface or a host meets a VTEP.
#[derive(Clone)]
pub struct Attachment {
    pub leaf: String,
    vlan: Option<String>,
    /// None if the leaf does not stretch that VLAN.
    vni: Option<Vni>,
    is_suspended: bool,
}

/// One end of the hop: interfaces of devices that were read, or a host.
pub struct Station {
    pub address: IpAddr,
    pub ports: Vec<End>,
    pub mac: Option<Mac>,
}

#[derive(Default)]
pub struct Crossing {
    pub underlays: Vec<Underlay>,
    /// No branch gets through.
    pub is_cut: bool,
    /// The receiver is a host that ARP remembers, and that no VTEP has on a port of its own.
    pub has_lost_host: bool,
}

impl Attachment {
    fn on(leaf: &DeviceState, vlan: Option<String>) -> Self {
        let mut bridged = leaf.state.vxlan.seen().iter().filter(|it| it.kind == VniKind::L2);
        let vni = bridged.find(|it| it.vlan.is_some() && it.vlan == vlan).cloned();
        let mut vlans = leaf.state.vlans.seen().iter();
        let is_suspended = vlans.any(|it| it.is_suspended() && vlan == Some(it.vlan.to_string()));
        Self { leaf: leaf.name.clone(), vlan, vni, is_suspended }
    }

    fn vtep(&self) -> Option<IpAddr> {
        self.vni.as_ref()?.local_vtep
    }

    fn vlan_name(&self) -> String {
        match &self.vlan {
            Some(vlan) if vlan.starts_with(char::is_numeric) => format!("VLAN {vlan}"),
            Some(bridge) => bridge.clone(),
            None => "no VLAN".into(),
        }
    }
}

impl<L: Lookup> Tracer<L> {
    async fn is_a_vtep(&mut self, device: &str) -> bool {
        let Some(read) = self.read(device, &[Table::Vxlan]).await else { return false };
        if read.is_a_vtep() && !read.state.vxlan.is_complete() {
            self.doubt(Doubt::Vnis, device);
        }
        !read.state.vxlan.seen().is_empty()
    }

    /// For a VLAN's interface on a VTEP, that VTEP. For a port, the VTEPs that LLDP shows it to be plugged into.
    pub(super) async fn attachments(&mut self, end: &End) -> Vec<Attachment> {
        let Some(device) = self.fleet.get(&end.device) else { return Vec::new() };
        if may_be_an_svi(device, &end.interface)
            && self.is_a_vtep(&end.device).await
            && let Some(leaf) = self.read(&end.device, &[Table::Vxlan]).await
        {
            let vni = leaf.vni_of_svi(&end.interface).filter(|it| it.kind == VniKind::L2);
            if vni.is_some() || leaf.kind_of(&end.interface) == InterfaceKind::Vlan {
                let vlan = vni.and_then(|it| it.vlan.clone()).or_else(|| number_of(&end.interface));
                return vec![Attachment::on(&leaf, vlan)];
            }
        }
        let mut found = Vec::new();
        for far in self.heard_beneath(end).await {
            if self.is_a_vtep(&far.device).await
                && let Some(leaf) = self.read(&far.device, &SWITCHING).await
            {
                let name = leaf.lag_of(&far.interface).unwrap_or(&far.interface);
                let is_up = |name: &str| leaf.port(name).is_none_or(|it| it.state == LinkState::Up);
                let Some(port) = leaf.switchport(name).filter(|_| is_up(name) && is_up(&far.interface))
                else {
                    continue;
                };
                let tag =
                    end.interface.rsplit_once('.').and_then(|(_, tag)| tag.parse().ok()).filter(|it| *it > 0);
                let vlan = match tag {
                    // A subinterface's number need not be its tag, so one that the port lacks proves nothing.
                    Some(tag) if !port.allows(tag) => continue,
                    Some(tag) => Some(tag),
                    None => port.untagged_vlan(),
                };
                found.push(Attachment::on(&leaf, vlan.map(|it| it.to_string()).or(port.bridge.clone())));
            }
        }
        found
    }

    /// The VTEPs among `devices` that have a MAC on a port of their own.
    async fn attachments_by_mac(&mut self, mac: Mac, devices: &[String]) -> Vec<Attachment> {
        let read = self.read_each(devices, &[Table::Vxlan]).await;
        let vteps: Vec<String> =
            read.iter().filter(|it| !it.state.vxlan.seen().is_empty()).map(|it| it.name.clone()).collect();
        let mut found = Vec::new();
        for leaf in self.read_each(&vteps, &SWITCHING).await {
            let is_its_own = |port: &str| !leaf.leads_into_fabric(port) && !is_peer_link(&leaf, port);
            let entries = leaf.state.mac.seen().iter().filter(|it| it.mac == mac && it.kind != MacKind::Own);
            found.extend(
                entries
                    .filter(|it| is_its_own(&it.interface))
                    .map(|it| Attachment::on(&leaf, it.vlan.clone())),
            );
        }
        found
    }

    /// Looks on the leaves that are known first, then on their remote VTEPs and on the subnet's routers.
    async fn find(&mut self, station: &Station, known: &[Attachment], routers: &[String]) -> Vec<Attachment> {
        let mut mac = station.mac;
        if let (None, [port]) = (mac, &station.ports[..]) {
            mac = self
                .read(&port.device, &[Table::Interfaces])
                .await
                .and_then(|it| it.port(&port.interface)?.mac);
        }
        let mac = match mac {
            Some(mac) => mac,
            None => match self.mac_in_arp(station.address, routers).await {
                Some(mac) => mac,
                None => return Vec::new(),
            },
        };
        let near: Vec<String> = known.iter().map(|it| it.leaf.clone()).collect();
        let mut found = self.attachments_by_mac(mac, &near).await;
        if found.is_empty() {
            let vteps = known.iter().filter_map(|it| it.vni.as_ref()).flat_map(Vni::remote_vteps);
            self.fleet.leads.add(Lead::Edge(mac));
            vteps.clone().for_each(|vtep| self.fleet.leads.add_last_resort(Lead::Holder(*vtep)));
            let remote =
                vteps.flat_map(|vtep| self.fleet.holders_at_hand(*vtep)).map(|(it, _)| it.name.clone());
            let pool: IndexSet<String> = remote.chain(routers.iter().cloned()).collect();
            found = self.attachments_by_mac(mac, &Vec::from_iter(pool)).await;
        }
        // One MAC may be in several VLANs, as a router's is.
        let numbers: Vec<u32> = known.iter().filter_map(|it| Some(it.vni.as_ref()?.vni)).collect();
        let is_in_ours = |it: &Attachment| it.vni.as_ref().is_some_and(|vni| numbers.contains(&vni.vni));
        if found.iter().any(is_in_ours) {
            found.retain(is_in_ours);
        }
        found
    }

    async fn mac_in_arp(&mut self, address: IpAddr, routers: &[String]) -> Option<Mac> {
        let read = self.read_each(routers, &[Table::Arp]).await;
        let macs: IndexSet<Mac> = read
            .iter()
            .flat_map(|it| it.state.arp.seen())
            .filter(|it| it.address == address)
            .filter_map(|it| it.mac)
            .collect();
        // The address may be in several VRFs.
        macs.first().copied().filter(|_| macs.len() == 1)
    }

    /// For a host in a stretched subnet: the gateways that it uses, and the way to them if they are on other leaves.
    pub(super) async fn gateways_of_host(
        &mut self,
        address: IpAddr,
        gateways: &[End],
    ) -> (Vec<String>, Vec<Underlay>) {
        let routers: Vec<String> = gateways.iter().map(|it| it.device.clone()).collect();
        let is_switched =
            |end: &&End| self.fleet.get(&end.device).is_some_and(|it| may_be_an_svi(it, &end.interface));
        let switched: Vec<End> = gateways.iter().filter(is_switched).cloned().collect();
        self.read_each(&Vec::from_iter(switched.iter().map(|it| it.device.clone())), &[Table::Vxlan]).await;
        let mut own = Vec::new();
        for end in &switched {
            own.extend(
                self.attachments(end)
                    .await
                    .into_iter()
                    .filter(|it| it.leaf == end.device && it.vni.is_some()),
            );
        }
        if own.is_empty() {
            return Default::default();
        }
        let leaves = self.find(&Station { address, ports: Vec::new(), mac: None }, &own, &routers).await;
        let local: Vec<String> =
            routers.into_iter().filter(|name| leaves.iter().any(|it| it.leaf == *name)).collect();
        if leaves.is_empty() && own.len() > 1 {
            self.doubt(Doubt::Attachment, &address.to_string());
        }
        if !local.is_empty() || leaves.is_empty() {
            return (local, Vec::new());
        }
        let approach = self.between(&leaves, &own).await.underlays;
        (approach.iter().flat_map(|it| it.exits.clone()).collect(), approach)
    }

    /// Of the devices that share a gateway's address, those that the sender is attached to, if any is.
    pub(super) async fn attached_among(&mut self, sender: &Station, devices: &[String]) -> Vec<String> {
        let mut leaves = Vec::new();
        for port in &sender.ports {
            leaves.extend(self.attachments(port).await);
        }
        if leaves.is_empty() {
            leaves = self.find(sender, &[], devices).await;
        }
        devices.iter().filter(|name| leaves.iter().any(|it| it.leaf == **name)).cloned().collect()
    }

    /// Nothing where neither end is seen to be on a VTEP. `routers` are those of the subnet.
    pub(super) async fn cross(
        &mut self,
        sender: &Station,
        receiver: &Station,
        routers: &[String],
    ) -> Crossing {
        let mut sides = [Vec::new(), Vec::new()];
        for (side, station) in sides.iter_mut().zip([sender, receiver]) {
            for port in &station.ports {
                side.extend(self.attachments(port).await);
            }
        }
        let [mut near, mut far] = sides;
        if near.iter().chain(&far).all(|it| it.vni.is_none()) && (near.is_empty() || far.is_empty()) {
            return Crossing::default();
        }
        for (station, is_near) in [(sender, true), (receiver, false)] {
            let (side, other) = if is_near { (&mut near, &far) } else { (&mut far, &near) };
            if side.is_empty() {
                *side = self.find(station, other, routers).await;
            }
            if side.is_empty() {
                // A host that has no MAC anywhere is told of as silent.
                if station.mac.is_some() || !station.ports.is_empty() {
                    self.doubt(Doubt::Attachment, &station.address.to_string());
                }
                let has_lost_host = station.ports.is_empty() && station.mac.is_some();
                return Crossing { has_lost_host, ..Crossing::default() };
            }
        }
        self.between(&near, &far).await
    }

    async fn between(&mut self, near: &[Attachment], far: &[Attachment]) -> Crossing {
        let mut crossing = Crossing { is_cut: true, ..Crossing::default() };
        for from in near {
            let is_beside = |it: &Attachment| {
                it.vlan == from.vlan
                    && !it.is_suspended
                    && (it.leaf == from.leaf || it.vtep().is_some() && it.vtep() == from.vtep())
            };
            let may_share_a_trunk = !far.iter().any(is_beside) && self.may_share_a_trunk(from, far).await;
            // A VLAN that no end stretches is ordinary switching, which is not evaluated.
            let is_stretched = far.iter().chain([from]).any(|it| it.vni.is_some());
            if far.iter().any(is_beside) || (may_share_a_trunk && !is_stretched) {
                crossing.is_cut = false;
                continue;
            }
            let (reachable, unreachable): (Vec<_>, Vec<_>) =
                far.iter().map(|to| self.vtep_for(from, to)).partition(Result::is_ok);
            let title = |rest: String| format!("bridged from {}{rest}", from.leaf);
            if reachable.is_empty() {
                let hedged = |ending: Ending| match may_share_a_trunk {
                    true => Outcome::Unknown
                        .because(format!("{}; a trunk may carry it, which was not followed", ending.words)),
                    false => ending,
                };
                let endings = unreachable.into_iter().filter_map(Result::err).map(hedged).collect();
                crossing.underlays.push(Underlay {
                    title: title(String::new()),
                    from: from.leaf.clone(),
                    endings,
                    ..Underlay::default()
                });
            }
            for (vni, vtep) in reachable.into_iter().flatten().collect::<IndexSet<_>>() {
                let underlay =
                    self.underlay(title(format!(" in VXLAN {vni} to {vtep}")), &from.leaf, vtep).await;
                crossing.is_cut &= underlay.exits.is_empty();
                crossing.underlays.push(underlay);
            }
        }
        crossing
    }

    /// A VLAN that one of two leaves does not stretch may still pass between them, on a cable or through other switches.
    async fn may_share_a_trunk(&mut self, from: &Attachment, far: &[Attachment]) -> bool {
        for to in far.iter().filter(|to| to.leaf != from.leaf && (from.vni.is_none() || to.vni.is_none())) {
            let unstretched = if from.vni.is_none() { from } else { to };
            let vlan = unstretched.vlan.as_ref().and_then(|it| it.parse().ok());
            let Some(leaf) = self.read(&unstretched.leaf, &SWITCHING).await else { return true };
            let carries_it = |port: &Switchport| {
                let leads_to_a_switch = leaf.members_of(&port.interface).iter().any(|member| {
                    let mut heard =
                        leaf.state.neighbors.seen().iter().filter(|it| leaf.is_same(&it.interface, member));
                    heard.any(|it| {
                        self.fleet
                            .resolve(&it.neighbor)
                            .and_then(|name| self.fleet.get(name))
                            .is_none_or(|it| it.profile.is_router)
                    })
                });
                vlan.is_some_and(|vlan| port.allows(vlan))
                    && leaf.port(&port.interface).is_none_or(|it| it.state == LinkState::Up)
                    && (port.allowed_vlans.is_some() || leads_to_a_switch)
            };
            if leaf.state.switchports.complete().is_none_or(|ports| ports.iter().any(carries_it)) {
                return true;
            }
        }
        false
    }

    /// The VNI and the address by which one leaf reaches another.
    fn vtep_for(&self, from: &Attachment, to: &Attachment) -> Result<(u32, IpAddr), Ending> {
        let cut = |words: String| Outcome::NotCarried.because(words);
        if let Some(end) = [from, to].into_iter().find(|it| it.is_suspended) {
            return Err(cut(format!("{} is suspended on {}", end.vlan_name(), end.leaf)));
        } else if from.leaf == to.leaf {
            return Err(cut(format!(
                "on {}, one end is in {} and the other in {}",
                from.leaf,
                from.vlan_name(),
                to.vlan_name()
            )));
        }
        let working = |it: &'_ Attachment| match it.vni.clone() {
            None => Err(cut(format!("{} has no VNI for {}", it.leaf, it.vlan_name()))),
            Some(vni) if !vni.is_up() => Err(cut(format!("VNI {} is down on {}", vni.vni, it.leaf))),
            Some(vni) => Ok(vni),
        };
        let (own, theirs) = (working(from)?, working(to)?);
        let is_theirs = |vtep: &&IpAddr| {
            Some(**vtep) == theirs.local_vtep
                || self.fleet.holders_at_hand(**vtep).any(|(it, _)| it.name == to.leaf)
        };
        if let Some(vtep) = own.remote_vteps().iter().find(is_theirs) {
            // With EVPN, each leaf may give one segment its own number.
            return Ok((theirs.vni, *vtep));
        }
        if own.vni != theirs.vni {
            return Err(cut(format!(
                "{} has it in VNI {}, and {} in VNI {}",
                from.leaf, own.vni, to.leaf, theirs.vni
            )));
        }
        // A gateway between sites stands in for the VTEPs behind it.
        let is_unknown = |vtep: &IpAddr| self.fleet.holders(*vtep).next().is_none();
        let missing = format!("{} does not have {} among the VTEPs of VNI {}", from.leaf, to.leaf, own.vni);
        match (&own.remote_vteps, theirs.local_vtep) {
            (Some(listed), _) if listed.iter().any(is_unknown) => {
                Err(Outcome::Unknown.because(format!("{missing}, and has one that was not read")))
            }
            (Some(_), _) => Err(cut(missing)),
            (None, Some(vtep)) => Ok((own.vni, vtep)),
            (None, None) => {
                Err(Outcome::Tunnel.because(format!("the address of {}'s VTEP could not be read", to.leaf)))
            }
        }
    }
}

fn may_be_an_svi(device: &DeviceState, interface: &str) -> bool {
    device.profile.is_router && (device.has_free_names() || device.kind_of(interface) == InterfaceKind::Vlan)
}
