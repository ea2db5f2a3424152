//! Following a packet through live routing tables, there and back.

mod next_device;
mod report;
mod walk;

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use netsextant_model::failure::Failure;
use netsextant_model::state::{Address, LinkState, Route, State, Table, Vrf, is_link_local};
use netsextant_platforms::Profile;

use self::walk::{Node, Path};
use crate::{Conclusion, DeviceState, Fleet};

#[derive(Clone)]
pub enum Start {
    Device(String),
    Address(IpAddr),
}

#[derive(Clone)]
pub struct Question {
    pub start: Start,
    pub destination: IpAddr,
    pub vrf: Option<Vrf>,
}

/// How a path asks the devices that it crosses.
pub trait Lookup: Send + Sync {
    /// The route that the device would use, with what limits its meaning.
    fn route(
        &self,
        device: &str,
        vrf: &Vrf,
        address: IpAddr,
    ) -> impl Future<Output = Result<(Option<Route>, Vec<String>), Failure>> + Send;

    /// None if the device could not be asked.
    fn table(&self, device: &str, table: Table) -> impl Future<Output = Option<DeviceState>> + Send;
}

pub struct Tracer<L> {
    lookup: L,
    /// Every device's addresses. All else is read as the path needs it.
    fleet: Fleet,
    routes: HashMap<(Node, IpAddr), Result<Option<Route>, String>>,
    tables: HashMap<(String, Table), Arc<State>>,
    /// Of the devices in `tables`.
    profiles: HashMap<String, &'static Profile>,
    conclusion: Conclusion,
}

impl<L: Lookup> Tracer<L> {
    pub fn new(lookup: L, fleet: Fleet) -> Self {
        Self {
            lookup,
            fleet,
            routes: HashMap::new(),
            tables: HashMap::new(),
            profiles: HashMap::new(),
            conclusion: Conclusion::default(),
        }
    }

    pub async fn trace(mut self, question: &Question) -> Conclusion {
        let Question { start, destination, vrf } = question;
        let first = match start {
            Start::Device(device) => {
                Ok(Node { device: device.clone(), vrf: vrf.clone().unwrap_or_default() })
            }
            Start::Address(address) => self.entry(*address, vrf.as_ref()),
        };
        let first = match first {
            Ok(first) => first,
            Err(cause) => {
                self.conclusion.say(format!("Not traced: {cause}"));
                return Conclusion { has_findings: true, ..self.conclusion };
            }
        };
        let there = self.walk(first.clone(), *destination).await;
        let source = match start {
            Start::Address(address) => Some(*address),
            Start::Device(_) => self.source_of(&there),
        };
        let from =
            source.map_or_else(|| first.device.clone(), |source| format!("{source} at {}", first.device));
        self.report("there", &from, &there);
        // Where the way there fails, the destination may still be found by its address.
        let arrival = there.arrival().cloned();
        let last = match arrival.clone().filter(|_| there.is_delivered()) {
            Some(node) => Ok(node),
            None => self.entry(*destination, vrf.as_ref()).or_else(|cause| arrival.ok_or(cause)),
        };
        match (source, last) {
            (Some(source), Ok(last)) => {
                let back = self.walk(last.clone(), source).await;
                self.report("back", &format!("{destination} at {}", last.device), &back);
                if there.is_delivered() && back.is_delivered() && there.devices() != back.devices() {
                    self.conclusion.say("The way back crosses other devices than the way there.");
                }
            }
            (None, _) => self
                .conclusion
                .say("back: not traced, as the source address is not known; give it as `start`"),
            (_, Err(cause)) => self.conclusion.say(format!("back: not traced, as {cause}")),
        }
        self.conclusion.say(
            "From routing and ARP tables: ACLs, firewall rules, NAT, policy routing and switching are not evaluated.",
        );
        self.conclusion
    }

    /// Where a packet from `address` first meets a device: the one that has it, or else its gateway.
    fn entry(&mut self, address: IpAddr, vrf: Option<&Vrf>) -> Result<Node, String> {
        let fits = |(_, it): &(&DeviceState, &Address)| {
            it.state != LinkState::Shut && vrf.is_none_or(|vrf| vrf.as_str() == it.vrf)
        };
        let mut candidates: Vec<(&DeviceState, &Address)> =
            self.fleet.holders(address).filter(fits).collect();
        if candidates.is_empty() {
            let routers = self.fleet.all().filter(|device| device.profile.is_router);
            let all =
                routers.flat_map(|device| device.state.addresses.seen().iter().map(move |it| (device, it)));
            candidates = all.filter(|(_, it)| it.address.contains(&address)).filter(fits).collect();
        }
        candidates
            .sort_by_key(|(_, it)| (it.state != LinkState::Up, std::cmp::Reverse(it.address.prefix_len())));
        let Some((device, first)) = candidates.first() else {
            return Err(format!("no device that was read has {address}, or an interface in its subnet"));
        };
        if let Some((_, other)) = candidates.iter().find(|(_, it)| it.vrf != first.vrf) {
            return Err(format!("{address} is in the VRFs {} and {}; give `vrf`", first.vrf, other.vrf));
        }
        for (other, _) in candidates.iter().filter(|(other, _)| other.name != device.name) {
            self.conclusion.note(
                &other.name,
                format!("the path from {address} could also start here; it was traced from {}", device.name),
            );
        }
        let vrf = Vrf::parse(&first.vrf)
            .ok_or_else(|| format!("the name of {address}'s VRF is not safe in a command"))?;
        Ok(Node { device: device.name.clone(), vrf })
    }

    /// A device sends from the interface by which the packet leaves.
    fn source_of(&self, path: &Path) -> Option<IpAddr> {
        let (node, step) = path.steps.first()?;
        let device = self.fleet.get(&node.device)?;
        let is_of_family = |it: &&Address| it.address.addr().is_ipv6() == path.destination.is_ipv6();
        let egress = step.legs.iter().filter_map(|leg| leg.hop.interface.as_deref());
        let address = egress.flat_map(|name| device.addresses_on(name)).find(is_of_family);
        address.map(|it| it.address.addr()).filter(|it| !is_link_local(*it))
    }

    async fn route(&mut self, node: &Node, address: IpAddr) -> Result<Option<Route>, String> {
        let key = (node.clone(), address);
        if !self.routes.contains_key(&key) {
            let outcome = match self.lookup.route(&node.device, &node.vrf, address).await {
                Ok((route, notes)) => {
                    notes.iter().for_each(|note| self.conclusion.note(&node.device, note));
                    Ok(route)
                }
                Err(failure) => Err(failure.to_string()),
            };
            self.routes.insert(key.clone(), outcome);
        }
        self.routes[&key].clone()
    }

    /// Reads the addresses of a device that the path needs, if the first round had no time for it.
    async fn catch_up_on(&mut self, device: &str) {
        let is_pending = self.fleet.coverage.pending.iter().any(|name| name == device);
        let key = (device.to_owned(), Table::Addresses);
        if is_pending && self.fleet.get(device).is_none() && !self.tables.contains_key(&key) {
            let read = self.lookup.table(device, Table::Addresses).await;
            self.tables.insert(key, read.as_ref().map(|it| it.state.clone()).unwrap_or_default());
            if let Some(read) = read.filter(|it| !it.state.addresses.seen().is_empty()) {
                self.fleet.add(read);
            }
        }
    }

    /// The devices of the inventory that may have addresses which are not known.
    fn unread_devices(&self) -> Vec<&str> {
        let is_unread = |name: &&str| self.fleet.get(name).is_none_or(|it| it.state.addresses.has_gaps());
        self.fleet.inventory.names.iter().map(String::as_str).filter(is_unread).collect()
    }

    /// Its status says whether it could be read.
    async fn table(&mut self, device: &str, table: Table) -> Arc<State> {
        let key = (device.to_owned(), table);
        if !self.tables.contains_key(&key) {
            let read = self.lookup.table(device, table).await;
            self.profiles.extend(read.as_ref().map(|it| (it.name.clone(), it.profile)));
            self.tables.insert(key.clone(), read.map(|it| it.state).unwrap_or_default());
        }
        self.tables[&key].clone()
    }
}
