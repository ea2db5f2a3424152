//! Recorded addresses, against those of interfaces and those that answer ARP.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use netsextant_model::state::{Address, ArpEntry, DEFAULT_VRF, is_link_local};

use super::{Audit, Documented, Documents, RecordedAddress};
use crate::{DeviceState, in_vrf};

/// The names of NetBox's VRFs, in lower case, as far as the records that were read show them.
pub(super) fn recorded_vrfs(documents: &Documents) -> HashSet<String> {
    let of_devices = documents.devices.values().flat_map(|it| &it.addresses).map(|it| &it.vrf);
    let all = documents
        .addresses
        .values()
        .flatten()
        .chain(of_devices)
        .chain(documents.pools.iter().map(|it| &it.vrf));
    all.flatten().map(|name| name.to_lowercase()).collect()
}

/// None is NetBox's global table.
fn is_same_vrf(one: Option<&str>, other: Option<&str>) -> bool {
    one.map(str::to_lowercase) == other.map(str::to_lowercase)
}

fn table_name(vrf: Option<&str>) -> String {
    vrf.map_or("the global table".into(), |name| format!("vrf {name}"))
}

impl<'a> Audit<'a> {
    /// Where NetBox should have the addresses of a device's VRF.
    fn counterpart(&self, device: &'a DeviceState, vrf: &'a str) -> Option<&'a str> {
        if vrf != DEFAULT_VRF && self.vrfs.contains(&vrf.to_lowercase()) {
            return Some(vrf);
        }
        // NetBox may have a longer name for it, and a customer's router is wholly inside a VRF that it knows nothing of.
        let live = device.state.addresses.seen();
        let records = self.documents.devices.get(&device.name).map_or(&[][..], |it| &it.addresses);
        let is_of_it = |record: &&RecordedAddress| {
            live.iter().any(|it| {
                it.vrf == vrf
                    && it.address == record.address
                    && device.is_same(&record.interface, &it.interface)
            })
        };
        let mut recorded = records.iter().filter(is_of_it).map(|it| it.vrf.as_deref());
        let first = recorded.next()??;
        let is_another_of_its_own = live.iter().any(|it| it.vrf.eq_ignore_ascii_case(first));
        (recorded.all(|it| it == Some(first)) && !is_another_of_its_own).then_some(first)
    }

    fn is_recorded(&self, address: IpAddr, vrf: Option<&str>) -> bool {
        self.documents.addresses.get(&address).into_iter().flatten().any(|it| is_same_vrf(it.as_deref(), vrf))
    }

    pub(super) fn addresses(&mut self, device: &'a DeviceState, documented: &Documented) {
        let (name, live) = (&device.name, device.state.addresses.seen());
        let mut counterparts = HashMap::new();
        let mut explained = Vec::new();
        for it in live.iter().filter(|it| !is_link_local(it.address.addr())) {
            let vrf = *counterparts.entry(&it.vrf).or_insert_with(|| self.counterpart(device, &it.vrf));
            let is_in_its_vrf = |record: &RecordedAddress| is_same_vrf(record.vrf.as_deref(), vrf);
            let is_on_its_port = |record: &RecordedAddress| device.is_same(&record.interface, &it.interface);
            let alike =
                documented.addresses.iter().filter(|record| record.address.addr() == it.address.addr());
            let closest = alike
                .filter(|it| is_in_its_vrf(it) || is_on_its_port(it))
                .max_by_key(|it| (is_on_its_port(it), is_in_its_vrf(it)));
            explained.extend(closest);
            let recorded = match closest {
                Some(record) if !is_in_its_vrf(record) => {
                    format!("NetBox has {} in {}", record.address, table_name(record.vrf.as_deref()))
                }
                Some(record) if is_on_its_port(record) && record.address == it.address => continue,
                Some(record) => format!("NetBox has {} on {}", record.address, record.interface),
                None if !self.is_recorded(it.address.addr(), vrf) => {
                    self.elsewhere(it.address.addr()).unwrap_or("NetBox does not have it".into())
                }
                None if it.shared => continue,
                None => format!("NetBox has it, but not on {name}"),
            };
            let words = format!("{name} {} has {}{}; {recorded}", it.interface, it.address, in_vrf(&it.vrf));
            self.differences.push(("address", name, words));
        }
        for record in documented.addresses.iter().filter(|_| device.state.addresses.is_complete()) {
            let is_link_local_and_live = is_link_local(record.address.addr())
                && live.iter().any(|it| it.address.addr() == record.address.addr());
            if !explained.contains(&record) && !is_link_local_and_live {
                let vrf = record.vrf.as_deref().map(in_vrf).unwrap_or_default();
                let words =
                    format!("{name} lacks {}{vrf}, which NetBox has on {}", record.address, record.interface);
                self.differences.push(("address", name, words));
            }
        }
    }

    /// For an address that is not recorded in its own VRF.
    fn elsewhere(&self, address: IpAddr) -> Option<String> {
        let vrf = self.documents.addresses.get(&address)?.first()?;
        Some(format!("NetBox has it only in {}", table_name(vrf.as_deref())))
    }

    /// Whether an ARP entry is that of a device which was read, and so is compared as its address.
    fn is_of_a_device(&self, seen_by: &DeviceState, entry: &ArpEntry) -> bool {
        let may_be_it = |(holder, own): (&DeviceState, &Address)| {
            own.vrf == entry.vrf
                || (holder.name != seen_by.name
                    && [&own.vrf, &entry.vrf].iter().any(|vrf| *vrf == DEFAULT_VRF))
        };
        self.fleet.holders(entry.address).any(may_be_it)
    }

    pub(super) fn undocumented_hosts(&mut self) {
        let mut told = HashSet::new();
        for device in self.fleet.all() {
            let mut counterparts = HashMap::new();
            for it in device
                .state
                .arp
                .seen()
                .iter()
                .filter(|it| !is_link_local(it.address) && !it.address.is_multicast())
            {
                let Some(mac) = it.mac else { continue };
                let vrf = *counterparts.entry(&it.vrf).or_insert_with(|| self.counterpart(device, &it.vrf));
                let mut pools =
                    self.documents.pools.iter().filter(|pool| is_same_vrf(pool.vrf.as_deref(), vrf));
                let is_known = self.is_recorded(it.address, vrf)
                    || pools.any(|pool| pool.addresses.contains(&it.address))
                    || self.is_of_a_device(device, it);
                if !is_known && told.insert((it.address, vrf.map(str::to_lowercase))) {
                    let place = format!(
                        "{} {}{}",
                        device.name,
                        it.interface.as_deref().unwrap_or_default(),
                        in_vrf(&it.vrf)
                    );
                    let elsewhere =
                        self.elsewhere(it.address).map(|words| format!("; {words}")).unwrap_or_default();
                    self.differences.push((
                        "undocumented",
                        &device.name,
                        format!("{} ({mac}) is in ARP on {place}{elsewhere}", it.address),
                    ));
                }
            }
        }
    }
}
