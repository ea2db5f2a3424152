//! What NetBox has on record about the devices that were read, for `check_drift`.

use std::collections::{BTreeSet, HashMap};

use ipnet::IpNet;
use netsextant_access::runtime::until;
use netsextant_analysis::drift::{Documented, Documents, Pool, RecordedAddress, live_addresses};
use netsextant_analysis::{DeviceState, Fleet};
use netsextant_netbox::dcim::{AssignedAddress, Device, Interface, Range, VirtualChassis};
use netsextant_netbox::ipam::Named;
use netsextant_netbox::{Endpoint, Query};
use tokio::time::Instant;

use super::records::Records;

/// NetBox's id of each device that the inventory has from there, by its name in the inventory.
pub type SourceIds = HashMap<String, u64>;

impl Records {
    pub async fn documents(
        &self,
        fleet: &Fleet,
        ids: &SourceIds,
        deadline: Option<Instant>,
    ) -> Result<Documents, String> {
        until(deadline, self.read_documents(fleet, ids))
            .await
            .ok_or("NetBox did not answer in time; ask about fewer devices")?
    }

    async fn read_documents(&self, fleet: &Fleet, ids: &SourceIds) -> Result<Documents, String> {
        let (mut documents, mut name_of) = (Documents::default(), HashMap::new());
        for (name, members) in self.members_of_each(fleet, ids).await? {
            name_of.extend(members.iter().map(|it| (it.id, name)));
            let serials = members.iter().map(|it| self.masked(it.serial.trim())).filter(|it| !it.is_empty());
            documents
                .devices
                .insert(name.into(), Documented { serials: serials.collect(), ..Documented::default() });
        }
        let ids: Vec<String> = name_of.keys().map(u64::to_string).collect();
        let cabled = Query::of("fields", Interface::FIELDS).and("cabled", true);
        let (interfaces, assigned, within, ranges) = tokio::try_join!(
            self.each::<Interface>(Endpoint::INTERFACES, cabled, "device_id", ids.clone()),
            self.each::<AssignedAddress>(
                Endpoint::ADDRESSES,
                Query::of("fields", AssignedAddress::FIELDS),
                "device_id",
                ids
            ),
            self.each::<AssignedAddress>(
                Endpoint::ADDRESSES,
                Query::of("fields", "id,address,vrf"),
                "parent",
                live_subnets(fleet)
            ),
            self.all::<Range>(Endpoint::RANGES, Query::of("fields", Range::FIELDS)),
        )?;
        for (interface, ends) in interfaces.iter().zip(self.far_ends(&interfaces).await?) {
            let Some(device) =
                name_of.get(&interface.device.id).and_then(|name| documents.devices.get_mut(*name))
            else {
                continue;
            };
            let name = self.masked(&interface.name);
            if ends.is_empty() {
                device.otherwise_cabled.push(name);
            } else {
                device.cables.push((name, ends));
            }
        }
        let vrf_name = |vrf: Option<Named>| vrf.map(|it| self.masked(&it.name));
        for AssignedAddress { address, assigned_object, vrf, .. } in assigned {
            let Some(port) = assigned_object else { continue };
            if let Some(device) = port.device.and_then(|it| documents.devices.get_mut(*name_of.get(&it.id)?))
            {
                device.addresses.push(RecordedAddress {
                    interface: self.masked(&port.name),
                    address,
                    vrf: vrf_name(vrf),
                });
            }
        }
        for it in within {
            documents.addresses.entry(it.address.addr()).or_default().push(vrf_name(it.vrf));
        }
        let pool = |it: Range| Pool {
            addresses: it.start_address.addr()..=it.end_address.addr(),
            vrf: vrf_name(it.vrf),
        };
        documents.pools = ranges.into_iter().map(pool).collect();
        Ok(documents)
    }

    /// For each device that NetBox has just once, its record, or those of its stack's members.
    async fn members_of_each<'a>(
        &self,
        fleet: &'a Fleet,
        ids: &SourceIds,
    ) -> Result<Vec<(&'a str, Vec<Device>)>, String> {
        let (sourced, others): (Vec<_>, Vec<_>) = fleet.all().partition(|it| ids.contains_key(&it.name));
        let (by_id, by_name) = tokio::try_join!(
            self.devices_by("id", sourced.iter().map(|it| ids[&it.name])),
            self.devices_by("name__ie", names_of(&others)),
        )?;
        let by_id: HashMap<u64, Device> = by_id.into_iter().map(|it| (it.id, it)).collect();
        let mut devices = sole_matches(fleet, by_name, |it| (it.id, &it.name));
        devices.extend(
            sourced.iter().filter_map(|it| Some((it.name.as_str(), by_id.get(&ids[&it.name])?.clone()))),
        );

        let unmatched: Vec<_> =
            others.into_iter().filter(|it| !devices.contains_key(it.name.as_str())).collect();
        let (fields, names) =
            (Query::of("fields", VirtualChassis::FIELDS), Vec::from_iter(names_of(&unmatched)));
        // A token that may not see stacks finds none.
        let stacks: Vec<VirtualChassis> =
            self.each(Endpoint::VIRTUAL_CHASSIS, fields, "name__ie", names).await.unwrap_or_default();
        let stacks = sole_matches(fleet, stacks, |it| (it.id, &it.name));
        let mut stack_of: HashMap<&str, u64> = stacks.into_iter().map(|(name, it)| (name, it.id)).collect();
        stack_of
            .extend(devices.iter().filter_map(|(name, it)| Some((*name, it.virtual_chassis.as_ref()?.id))));

        let mut members: HashMap<u64, Vec<Device>> = HashMap::new();
        for member in self.devices_by("virtual_chassis_id", stack_of.values()).await? {
            // Members that are read one by one, as those of a cluster are, keep their own ports.
            let is_read_itself = devices.values().any(|it| it.id == member.id);
            if let Some(stack) = member.virtual_chassis.as_ref().filter(|_| !is_read_itself) {
                members.entry(stack.id).or_default().push(member);
            }
        }
        let records = fleet.all().map(|it| it.name.as_str()).map(|name| {
            let others = stack_of.get(name).and_then(|stack| members.remove(stack)).unwrap_or_default();
            (name, Vec::from_iter(devices.remove(name).into_iter().chain(others)))
        });
        Ok(records.filter(|(_, all)| !all.is_empty()).collect())
    }
}

/// Their names in the inventory and their own, each with and without its domain.
fn names_of(devices: &[&DeviceState]) -> BTreeSet<String> {
    let own_name = |it: &DeviceState| it.state.facts().and_then(|facts| facts.hostname.clone());
    let names = devices.iter().flat_map(|it| [Some(it.name.clone()), own_name(it)]).flatten();
    names
        .flat_map(|name| [name.split('.').next().unwrap_or_default().to_lowercase(), name.to_lowercase()])
        .collect()
}

/// For each device, the one record that has its name in the inventory, or else the one that has another name of it.
fn sole_matches<T>(
    fleet: &Fleet,
    records: Vec<T>,
    id_and_name: fn(&T) -> (u64, &String),
) -> HashMap<&str, T> {
    let mut alike: HashMap<&str, Vec<T>> = HashMap::new();
    for record in records {
        if let Some(device) = fleet.resolve(id_and_name(&record).1).and_then(|name| fleet.get(name)) {
            alike.entry(&device.name).or_default().push(record);
        }
    }
    let mut matches = HashMap::new();
    for (name, records) in alike {
        let (exact, others): (Vec<T>, Vec<T>) =
            records.into_iter().partition(|it| id_and_name(it).1.eq_ignore_ascii_case(name));
        let mut candidates = if exact.is_empty() { others } else { exact };
        candidates.dedup_by_key(|it| id_and_name(it).0);
        if candidates.len() == 1 {
            matches.extend(candidates.pop().map(|record| (name, record)));
        }
    }
    matches
}

/// Few prefixes that together hold every address that is live.
fn live_subnets(fleet: &Fleet) -> Vec<String> {
    let own = fleet.all().flat_map(|it| it.state.addresses.seen()).map(|it| it.address.trunc());
    let live = live_addresses(fleet);
    let subnets = IpNet::aggregate(&own.chain(live.iter().map(|it| IpNet::from(*it))).collect());
    let in_use = subnets.iter().filter(|net| live.range(net.network()..=net.broadcast()).next().is_some());
    in_use.map(IpNet::to_string).collect()
}
