//! What a path has asked of each device, so that it asks nothing twice.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use futures::StreamExt;
use netsextant_model::state::{Route, State, Status, Table};

use super::walk::Node;
use super::{Lookup, Tracer};
use crate::DeviceState;

const DEVICES_AT_ONCE: usize = 32;

impl<L: Lookup> Tracer<L> {
    pub(super) async fn route(&mut self, node: &Node, address: IpAddr) -> Result<Option<Route>, String> {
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
    pub(super) async fn catch_up_on(&mut self, device: &str) {
        let is_pending = self.fleet.coverage.pending.iter().any(|name| name == device);
        if is_pending
            && self.fleet.get(device).is_none()
            && let Some(read) = self.read(device, &[Table::Addresses]).await
            && !read.state.addresses.seen().is_empty()
        {
            self.fleet.add(DeviceState::clone(&read));
        }
    }

    /// The devices of the inventory that may have addresses which are not known.
    pub(super) fn unread_devices(&self) -> Vec<&str> {
        let is_unread = |name: &&str| self.fleet.get(name).is_none_or(|it| it.state.addresses.has_gaps());
        let mut unread: Vec<&str> =
            self.fleet.inventory.names.iter().map(String::as_str).filter(is_unread).collect();
        // Those that were asked are the likeliest.
        let failed: HashSet<&str> = self.fleet.coverage.failed.iter().map(|gap| &*gap.device).collect();
        unread.sort_by_key(|name| !failed.contains(name));
        unread
    }

    /// Its status says whether it could be read.
    pub(super) async fn table(&mut self, device: &str, table: Table) -> Arc<State> {
        self.read(device, &[table]).await.map(|it| it.state.clone()).unwrap_or_default()
    }

    /// None if the device could not be asked.
    pub(super) async fn read(&mut self, device: &str, tables: &[Table]) -> Option<Arc<DeviceState>> {
        self.read_each(&[device.to_owned()], tables).await.pop()
    }

    /// Those that could be asked.
    pub(super) async fn read_each(&mut self, devices: &[String], tables: &[Table]) -> Vec<Arc<DeviceState>> {
        let is_new = |device: &&String| {
            self.known(device, tables).is_none()
                && !self.failed.contains(&((*device).clone(), tables.to_vec()))
        };
        let new: Vec<&String> = devices.iter().filter(is_new).collect();
        let reads: Vec<_> = new.iter().map(|device| self.lookup.tables(device, tables)).collect();
        let answers: Vec<_> = futures::stream::iter(reads).buffered(DEVICES_AT_ONCE).collect().await;
        for (device, answer) in new.into_iter().zip(answers) {
            match answer {
                Some(read) => self.readings.entry(device.clone()).or_default().push(Arc::new(read)),
                None => _ = self.failed.insert((device.clone(), tables.to_vec())),
            }
        }
        devices.iter().filter_map(|device| self.known(device, tables)).collect()
    }

    /// An earlier reading that has all of these tables.
    pub(super) fn known(&self, device: &str, tables: &[Table]) -> Option<Arc<DeviceState>> {
        let has_them =
            |it: &&Arc<DeviceState>| tables.iter().all(|table| it.state.status(*table) != Status::NotAsked);
        self.readings.get(device)?.iter().find(has_them).cloned()
    }

    /// Notes that the path was followed without something that it should have been checked against.
    pub(super) fn doubt(&mut self, doubt: Doubt, subject: &str) {
        self.doubts.entry(doubt).or_default().insert(subject.into());
    }
}

/// Each is about some devices, unless it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Doubt {
    Arp,
    Labels,
    Vnis,
    /// The packet was taken to come out of its tunnel in the VRF that has its route.
    ExitVrf,
    ActiveRouter,
    /// About hosts.
    Attachment,
}

impl Doubt {
    pub fn about(self, subjects: &str) -> String {
        match self {
            Self::Arp => {
                format!("whether the next hops of {subjects} answer, as ARP could not be read there")
            }
            Self::Labels => format!(
                "the labels on {subjects}, which could not be read or matched, so IP routes were followed there"
            ),
            Self::Vnis => format!("the VNIs of {subjects}, which could not be read"),
            Self::ExitVrf => {
                format!("which VRF the tunnel ends in on {subjects}; the one that has the route was taken")
            }
            Self::ActiveRouter => {
                format!("which of {subjects} answers for the virtual address, so each was followed")
            }
            Self::Attachment => {
                format!("the way to {subjects} within its VXLAN, as its MAC is on no VTEP's own port")
            }
        }
    }
}
