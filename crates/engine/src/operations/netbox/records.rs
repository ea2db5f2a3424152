//! What NetBox has on record about devices and addresses, for the tools that also read the network.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};
use ipnet::IpNet;
use netsextant_access::AuditedCall;
use netsextant_access::runtime::until;
use netsextant_analysis::drift::{Documented, Documents, live_addresses};
use netsextant_analysis::locate::Sought;
use netsextant_analysis::{Conclusion, End, Fleet};
use netsextant_model::interface::is_same;
use netsextant_model::names::excerpt;
use netsextant_netbox::dcim::{AssignedAddress, Device, Interface, Range};
use netsextant_netbox::{Client, Endpoint, Query};
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::time::Instant;

use super::Job;

/// Keeps a URL within what web servers take by default.
const VALUES_PER_REQUEST: usize = 40;
const MOST_OBJECTS: usize = 500_000;
const MOST_RECORDS_SHOWN: usize = 5;

#[derive(Clone)]
pub struct Records {
    client: Result<Arc<Client>, String>,
    audited: AuditedCall,
}

impl Records {
    pub(in crate::operations) fn of(job: &Job) -> Self {
        let lacking = || Err("NetBox is not configured; add `netbox` to the configuration".into());
        Self { client: job.engine.netbox.clone().unwrap_or_else(lacking), audited: job.audited.clone() }
    }

    pub fn client(&self) -> Result<&Client, String> {
        self.client.as_deref().map_err(Clone::clone)
    }

    fn masked(&self, text: &str) -> String {
        self.audited.mask(excerpt(text, usize::MAX), &[]).cut(300).to_string()
    }

    /// Every object, or an error: a part of the records would pass for drift.
    async fn all<T: DeserializeOwned>(&self, endpoint: Endpoint, query: Query) -> Result<Vec<T>, String> {
        let listing = self.client()?.list_all(endpoint, query, MOST_OBJECTS, None).await;
        let listing = listing.map_err(|error| self.masked(&error.to_string()))?;
        match listing.is_complete() && !listing.is_unsteady {
            true => Ok(listing.rows),
            false => {
                Err("NetBox changed while it was read, or has too many objects; ask again, for fewer devices"
                    .into())
            }
        }
    }

    async fn each<T: DeserializeOwned>(
        &self,
        endpoint: Endpoint,
        query: Query,
        filter: &str,
        values: Vec<String>,
    ) -> Result<Vec<T>, String> {
        let request = |values: &[String]| {
            self.all(endpoint.clone(), values.iter().fold(query.clone(), |query, it| query.and(filter, it)))
        };
        let requests: Vec<_> = values.chunks(VALUES_PER_REQUEST).map(request).collect();
        futures::stream::iter(requests).buffered(4).try_concat().await
    }

    pub async fn documents(&self, fleet: &Fleet, deadline: Option<Instant>) -> Result<Documents, String> {
        until(deadline, self.read_documents(fleet))
            .await
            .ok_or("NetBox did not answer in time; ask about fewer devices")?
    }

    async fn read_documents(&self, fleet: &Fleet) -> Result<Documents, String> {
        let names = fleet
            .all()
            .flat_map(|it| [Some(&it.name), it.state.facts().and_then(|facts| facts.hostname.as_ref())])
            .flatten();
        let names: BTreeSet<String> = names
            .flat_map(|name| [name, name.split('.').next().unwrap_or(name)])
            .map(str::to_lowercase)
            .collect();
        let devices: Vec<Device> = self
            .each(Endpoint::DEVICES, Query::of("fields", Device::FIELDS), "name__ie", Vec::from_iter(names))
            .await?;
        let (mut documents, mut name_of) = (Documents::default(), HashMap::new());
        let mut by_name: HashMap<Option<&str>, Vec<&Device>> = HashMap::new();
        devices.iter().for_each(|it| by_name.entry(fleet.resolve(&it.name)).or_default().push(it));
        for known in fleet.all() {
            let alike = by_name.remove(&Some(&*known.name)).unwrap_or_default();
            let exact: Vec<&Device> =
                alike.iter().copied().filter(|it| it.name.eq_ignore_ascii_case(&known.name)).collect();
            let candidates = if exact.is_empty() { alike } else { exact };
            if let Some(device) =
                candidates.first().filter(|first| candidates.iter().all(|it| it.id == first.id))
            {
                name_of.insert(device.id, &known.name);
                documents.devices.insert(
                    known.name.clone(),
                    Documented { serial: self.masked(&device.serial), ..Documented::default() },
                );
            }
        }
        let ids: Vec<String> = name_of.keys().map(u64::to_string).collect();
        let own = fleet.all().flat_map(|it| it.state.addresses.seen()).map(|it| it.address.trunc());
        let live = live_addresses(fleet);
        let subnets = IpNet::aggregate(&own.chain(live.iter().map(|it| IpNet::from(*it))).collect());
        let subnets = subnets
            .iter()
            .filter(|net| live.range(net.network()..=net.broadcast()).next().is_some())
            .map(IpNet::to_string);
        let (interfaces, assigned, within, ranges) = tokio::try_join!(
            self.each::<Interface>(
                Endpoint::INTERFACES,
                Query::of("fields", Interface::FIELDS).and("cabled", true),
                "device_id",
                ids.clone()
            ),
            self.each::<AssignedAddress>(
                Endpoint::ADDRESSES,
                Query::of("fields", AssignedAddress::FIELDS),
                "device_id",
                ids
            ),
            self.each::<AssignedAddress>(
                Endpoint::ADDRESSES,
                Query::of("fields", "id,address"),
                "parent",
                subnets.collect()
            ),
            self.all::<Range>(Endpoint::RANGES, Query::of("fields", Range::FIELDS)),
        )?;
        for interface in interfaces {
            let Some(device) =
                name_of.get(&interface.device.id).and_then(|name| documents.devices.get_mut(*name))
            else {
                continue;
            };
            let masked =
                |far: End| End { device: self.masked(&far.device), interface: self.masked(&far.interface) };
            match (self.masked(&interface.name), far_ends(&interface)) {
                (name, ends) if ends.is_empty() => device.otherwise_cabled.push(name),
                (name, ends) => device.cables.push((name, ends.into_iter().map(masked).collect())),
            }
        }
        for AssignedAddress { address, assigned_object, .. } in assigned {
            let port = assigned_object.and_then(|port| Some((name_of.get(&port.device?.id)?, port.name)));
            if let Some((device, port)) =
                port.and_then(|(name, port)| Some((documents.devices.get_mut(*name)?, port)))
            {
                device.addresses.push((self.masked(&port), address));
            }
        }
        documents.addresses = within.iter().map(|it| it.address.addr()).collect();
        documents.pools = ranges.iter().map(|it| (it.start_address.addr(), it.end_address.addr())).collect();
        Ok(documents)
    }

    /// Adds what NetBox says of a host to where it was `found`.
    pub async fn beside(
        &self,
        fleet: &Fleet,
        sought: Sought,
        found: &[End],
        deadline: Option<Instant>,
        conclusion: &mut Conclusion,
    ) {
        let lines = until(deadline, self.about(fleet, sought, found))
            .await
            .unwrap_or_else(|| Err("it did not answer in time".into()));
        let lines = match lines {
            Ok(lines) if lines.is_empty() => vec!["has no record of it".into()],
            Ok(lines) => lines,
            Err(cause) => vec![format!("could not be read: {cause}")],
        };
        for line in lines {
            conclusion.say(format!("NetBox {line}"));
            conclusion.rows.push(json!({"role": "netbox", "record": line}));
        }
    }

    async fn about(&self, fleet: &Fleet, sought: Sought, found: &[End]) -> Result<Vec<String>, String> {
        let (mut lines, fields) = (Vec::new(), Query::of("fields", Interface::FIELDS));
        let interfaces: Vec<Interface> = match sought {
            Sought::Mac(mac) => self.all(Endpoint::INTERFACES, fields.and("mac_address", mac)).await?,
            Sought::Ip(address) => {
                let query = Query::of("fields", AssignedAddress::FIELDS).and("address", address);
                let (records, mut ids) =
                    (self.all::<AssignedAddress>(Endpoint::ADDRESSES, query).await?, Vec::new());
                for it in records.iter().take(MOST_RECORDS_SHOWN) {
                    let port = it.assigned_object.as_ref();
                    ids.extend(port.filter(|port| port.device.is_some()).map(|port| port.id.to_string()));
                    let owner = port.and_then(|port| {
                        Some(format!(
                            "on {} {}",
                            port.device.as_ref().or(port.virtual_machine.as_ref())?.name,
                            port.name
                        ))
                    });
                    let details = [
                        it.vrf.as_ref().map(|vrf| format!("in vrf {}", vrf.name)),
                        owner,
                        Some(it.dns_name.clone()),
                        Some(it.description.clone()),
                    ];
                    let details = details
                        .into_iter()
                        .flatten()
                        .filter(|it| !it.is_empty())
                        .map(|it| format!(", {}", self.masked(&it)));
                    lines.push(format!("has {}{}", it.address, details.collect::<String>()));
                }
                self.each(Endpoint::INTERFACES, fields, "id", ids).await?
            }
        };
        for interface in interfaces.iter().take(MOST_RECORDS_SHOWN) {
            let own = self.masked(&format!("{} {}", interface.device.name, interface.name));
            let ends = far_ends(interface);
            let is_found = |far: &End| {
                let is_there = |end: &End| {
                    let members =
                        fleet.get(&end.device).map(|it| it.members_of(&end.interface)).unwrap_or_default();
                    fleet.resolve(&far.device) == Some(&end.device)
                        && members.iter().any(|it| is_same(it, &far.interface))
                };
                found.iter().any(is_there)
            };
            lines.push(match ends.first() {
                None => format!("has no cable from {own} to another interface"),
                Some(far) if found.is_empty() => {
                    format!("has {own} cabled to {}", self.masked(&far.to_string()))
                }
                Some(far) => {
                    let verdict = if ends.iter().any(is_found) {
                        "which agrees"
                    } else {
                        "which is not where it was found"
                    };
                    format!("has {own} cabled to {}, {verdict}", self.masked(&far.to_string()))
                }
            });
        }
        Ok(lines)
    }
}

fn far_ends(interface: &Interface) -> Vec<End> {
    let ends = interface.far_interfaces().filter_map(|far| {
        Some(End { device: far.device.as_ref()?.name.clone(), interface: far.name.clone() })
    });
    ends.collect()
}
