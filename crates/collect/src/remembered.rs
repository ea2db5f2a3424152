//! What the history knows of the devices that a call may see.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use netsextant_analysis::DeviceState;
use netsextant_analysis::leads::Lead;
use netsextant_inventory::Host;
use netsextant_model::Platform;
use netsextant_model::state::{State, Table};
use netsextant_store::history::Key;

use crate::Collector;

/// A lead to more devices than this, as an anycast gateway's address is, is followed only as a last resort.
const MOST_DEVICES_OF_A_LEAD: usize = 8;
/// A MAC is on two switches of an MLAG, and may just have left a third. An ARP entry is on a pair of gateways.
const MOST_SIGHTINGS: usize = 3;

impl Collector {
    /// What may no longer be read is not shown from memory either.
    pub fn may_recall(&self, device: &str) -> bool {
        let may_read = |host: &Host| host.device.as_ref().map_or(!host.is_barred, |it| it.allow.read);
        self.inventory.host(device).is_some_and(|host| may_read(host))
    }

    /// Those of `tables` that had been read by `time`, as they then were. None if the first had not.
    pub fn remembered(&self, device: &str, tables: &[Table], time: Timestamp) -> Option<DeviceState> {
        let platform = self.inventory.host(device)?.known_platform().unwrap_or(Platform::UNRECOGNISED);
        let at = |table: &Table| Some((*table, self.history.table_at(device, *table, time).ok()??.content));
        let (first, others) = tables.split_first()?;
        let stored = [at(first)?].into_iter().chain(others.iter().filter_map(at)).collect();
        Some(DeviceState::new(device.into(), platform, State::of_stored(stored, [0; 2]).ok()?.into()))
    }

    /// The likeliest devices for these leads, and then the others that they may mean.
    pub fn devices_for(&self, leads: impl IntoIterator<Item = Lead>) -> (Vec<String>, Vec<String>) {
        let (mut likely, mut others, mut keys, mut addresses) =
            (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
        for lead in leads {
            match lead {
                Lead::Device(name) => likely.push(name),
                Lead::Advertised(name) => keys.push(Key::of_host_name(&name)),
                Lead::Holder(address) => {
                    keys.push(Key::Address(address));
                    addresses.insert(address);
                }
                Lead::Subnet(address) => keys.extend(Key::subnets_around(address)),
                Lead::Owner(mac) => keys.push(Key::OwnMac(mac)),
                Lead::Edge(mac) => keys.push(Key::Learned(mac)),
                Lead::AddressInArp(address) => keys.push(Key::AddressInArp(address)),
                Lead::MacInArp(mac) => keys.push(Key::MacInArp(mac)),
            }
        }
        let mut found: HashMap<Key, Vec<String>> = HashMap::new();
        for (key, hits) in self.history.find(keys) {
            let devices =
                hits.into_iter().map(|hit| hit.device).filter(|name| self.inventory.host(name).is_some());
            found.insert(key, devices.collect());
        }
        // The inventory knows one address of each device.
        for host in self.inventory.hosts().iter().filter(|_| !addresses.is_empty()) {
            let address = host.device.as_ref().ok().and_then(|it| it.endpoint.address.as_str().parse().ok());
            if let Some(address) = address.filter(|it| addresses.contains(it)) {
                found.entry(Key::Address(address)).or_default().push(host.name.clone());
            }
        }
        for (key, mut devices) in found {
            let taken = match key {
                Key::Learned(_) | Key::AddressInArp(_) | Key::MacInArp(_) => {
                    devices.len().min(MOST_SIGHTINGS)
                }
                _ if devices.len() <= MOST_DEVICES_OF_A_LEAD => devices.len(),
                _ => 0,
            };
            others.extend(devices.split_off(taken));
            likely.extend(devices);
        }
        (likely, others)
    }
}
