//! Running ahead of a path. The tracer asks one thing after another, so this follows the routes alone, both ways, and
//! has each device that it comes to read what the tracer will want. The call keeps those replies, and the tracer then
//! waits for nothing but the slowest device. A wrong guess here costs a few commands.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use futures::future::{BoxFuture, join_all};
use indexmap::IndexSet;
use jiff::Timestamp;
use netsextant_analysis::leads::Lead;
use netsextant_analysis::paths::{Lookup, Question, Start};
use netsextant_analysis::{DeviceState, Fleet};
use netsextant_model::state::{Action, NextHop, Route, RouteProtocol, Table, Vrf};
use netsextant_store::history::Key;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::LiveLookup;

/// As many as the tracer follows.
const MOST_VISITS: usize = 100;
/// Of those that the history expects a path to cross.
const MOST_EXPECTED: usize = 12;

/// Its reading ends when it is dropped.
pub struct ReadAhead {
    shared: Arc<Shared>,
    reading: Mutex<JoinSet<()>>,
}

struct Shared {
    lookup: LiveLookup,
    /// It has no device, and tells which one a neighbour's name means.
    names: Fleet,
    question: Question,
    /// None until it is known whether there is one.
    source: watch::Sender<Option<Option<IpAddr>>>,
    visited: Mutex<IndexSet<Visit>>,
    /// The devices that have been set to read their tables.
    warmed: Mutex<HashSet<String>>,
}

/// A device's route to an address.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Visit {
    device: String,
    vrf: Vrf,
    address: IpAddr,
}

impl ReadAhead {
    pub fn new(lookup: LiveLookup, names: Fleet, question: Question) -> Self {
        let source = watch::Sender::new(match question.start {
            Start::Address(address) => Some(Some(address)),
            Start::Device(_) => None,
        });
        let (visited, warmed) = Default::default();
        Self {
            shared: Arc::new(Shared { lookup, names, question, source, visited, warmed }),
            reading: Mutex::default(),
        }
    }

    /// Ends when the live routes have been followed. The tables are read on.
    pub async fn follow(&self) {
        let Shared { question, source, .. } = &*self.shared;
        let first = self.shared.first_visits();
        let last = self.shared.first_visits_back();
        // The two ends have the most to read, so they don't wait for the search of a large history.
        for end in first.iter().chain(&last) {
            self.warm(&Visit { address: question.destination, ..end.clone() });
        }
        for visit in self.shared.expected(&first, &last) {
            self.warm(&visit);
        }
        let find_source = async {
            if let (Start::Device(_), Some(visit)) = (&question.start, first.first()) {
                source.send_replace(Some(self.shared.source_of(visit).await));
            }
        };
        futures::join!(join_all(first.iter().map(|visit| self.visit(visit.clone()))), find_source);
    }

    /// The devices that the live routes have led to.
    pub fn crossed(&self) -> IndexSet<String> {
        self.shared.visited.lock().iter().map(|it| it.device.clone()).collect()
    }

    /// Notes where this path has led, so that its devices can all be read at once the next time.
    pub fn remember(&self) {
        let crossed = self.crossed();
        let devices = crossed.iter().map(String::as_str).take(MOST_EXPECTED);
        self.shared.lookup.collector.history.record_path(&self.shared.path_name(), devices);
    }

    /// Goes on from this device, and where the way there ends, along the way back.
    fn visit(&self, visit: Visit) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            let shared = &self.shared;
            let is_new = {
                let mut visited = shared.visited.lock();
                visited.len() < MOST_VISITS && visited.insert(visit.clone())
            };
            if !is_new {
                return;
            }
            let Ok((route, _)) = shared.lookup.route(&visit.device, &visit.vrf, visit.address).await else {
                return;
            };
            let mut next = shared.next_visits(&visit, route.as_ref()).await;
            self.warm(&visit);
            if route.is_some_and(|it| is_the_last(&it)) && visit.address == shared.question.destination {
                next.extend(shared.source().await.map(|address| Visit { address, ..visit }));
            }
            join_all(next.into_iter().map(|visit| self.visit(visit))).await;
        })
    }

    fn warm(&self, visit: &Visit) {
        if self.shared.warmed.lock().insert(visit.device.clone()) {
            let (shared, visit) = (self.shared.clone(), visit.clone());
            self.reading.lock().spawn(async move { shared.read_tables(visit).await });
        }
    }
}

fn is_the_last(route: &Route) -> bool {
    matches!(route.protocol, RouteProtocol::Connected | RouteProtocol::Local)
}

impl Shared {
    fn path_name(&self) -> String {
        let Question { start, destination, vrf, .. } = &self.question;
        let start = match start {
            Start::Device(name) => name.clone(),
            Start::Address(address) => address.to_string(),
        };
        format!("{start} {destination} {}", vrf.clone().unwrap_or_default())
    }

    async fn source(&self) -> Option<IpAddr> {
        self.source.subscribe().wait_for(Option::is_some).await.ok().and_then(|source| source.flatten())
    }

    /// The address of the interface that a device sends by.
    async fn source_of(&self, visit: &Visit) -> Option<IpAddr> {
        let (route, _) = self.lookup.route(&visit.device, &visit.vrf, visit.address).await.ok()?;
        let egress = route?.next_hops.into_iter().find_map(|hop| hop.interface)?;
        let device = self.lookup.tables(&visit.device, &[Table::Addresses]).await?;
        let mut own = device.addresses_on(&egress).map(|it| it.address.addr());
        own.find(|own| own.is_ipv6() == visit.address.is_ipv6())
    }

    /// In the order in which the tracer needs them.
    async fn read_tables(&self, Visit { device, vrf, address }: Visit) {
        let Ok((route, _)) = self.lookup.route(&device, &vrf, address).await else { return };
        let mut routes = Vec::from_iter(route);
        if let Some(source) = self.source().await.filter(|source| *source != address) {
            routes.extend(self.lookup.route(&device, &vrf, source).await.ok().and_then(|(route, _)| route));
        }
        let Some(read) = self.lookup.tables(&device, &[Table::Neighbors, Table::Arp]).await else { return };
        self.lookup.tables(&device, &[Table::Filters]).await;
        let has_hosts = |route: &Route| {
            is_the_last(route) && route.prefix.max_prefix_len() - route.prefix.prefix_len() > 2
        };
        if routes.iter().any(has_hosts) {
            self.lookup.tables(&device, &[Table::Fhrp]).await;
        } else if read.state.neighbors.seen().is_empty() {
            self.lookup.tables(&device, &[Table::Interfaces]).await;
        }
        // Any interface that may be a VLAN's may lead into an overlay.
        if routes.iter().any(has_hosts) || read.has_free_names() {
            self.lookup.tables(&device, &[Table::Vxlan]).await;
        }
    }

    /// As it was last read.
    fn remembered(&self, device: &str, table: Table) -> Option<DeviceState> {
        self.lookup.collector.remembered(device, &[table], Timestamp::MAX)
    }

    /// The devices that had `address`, or else an interface in its subnet, each with the VRF that it was in.
    fn remembered_at(&self, address: IpAddr, lead: Lead) -> Vec<(String, Vrf)> {
        let is_exact = matches!(lead, Lead::Holder(_));
        let with_vrf = |name: String| {
            let device =
                self.remembered(&name, Table::Addresses).filter(|it| is_exact || it.profile.is_router)?;
            let mut own = device.state.addresses.seen().iter().filter(|it| it.address.contains(&address));
            let vrf =
                own.find(|it| !is_exact || it.address.addr() == address).map(|it| Vrf::parse(&it.vrf))??;
            Some((name, vrf))
        };
        self.lookup.collector.devices_for([lead]).0.into_iter().filter_map(with_vrf).collect()
    }

    fn first_visits(&self) -> Vec<Visit> {
        let Question { start, destination, vrf, .. } = &self.question;
        let mut first = match start {
            Start::Device(device) => vec![(device.clone(), vrf.clone().unwrap_or_default())],
            Start::Address(address) => Some(self.remembered_at(*address, Lead::Holder(*address)))
                .filter(|holders| !holders.is_empty())
                .unwrap_or_else(|| self.remembered_at(*address, Lead::Subnet(*address))),
        };
        first.retain(|(_, own)| vrf.as_ref().is_none_or(|vrf| vrf == own));
        first.into_iter().map(|(device, vrf)| Visit { device, vrf, address: *destination }).collect()
    }

    fn first_visits_back(&self) -> Vec<Visit> {
        let Question { start: Start::Address(source), destination, .. } = &self.question else {
            return Vec::new();
        };
        let gateways = self.remembered_at(*destination, Lead::Subnet(*destination)).into_iter();
        gateways.map(|(device, vrf)| Visit { device, vrf, address: *source }).collect()
    }

    /// Where the remembered routes lead from each end, and the devices that this path crossed before. A core's table
    /// may be too large to remember, and then the two ends still meet there.
    fn expected(&self, first: &[Visit], last: &[Visit]) -> IndexSet<Visit> {
        let Question { destination, vrf, .. } = &self.question;
        let mut visits = self.along_remembered_routes(first);
        let back = self.along_remembered_routes(last).into_iter();
        visits.extend(back.map(|it| Visit { address: *destination, ..it }));
        let earlier =
            self.lookup.collector.history.find([Key::Path(self.path_name())]).into_values().flatten();
        visits.extend(earlier.map(|hit| Visit {
            device: hit.device,
            vrf: vrf.clone().unwrap_or_default(),
            address: *destination,
        }));
        visits.truncate(MOST_EXPECTED);
        visits
    }

    fn along_remembered_routes(&self, first: &[Visit]) -> IndexSet<Visit> {
        let mut visits: IndexSet<Visit> = first.iter().cloned().collect();
        let mut place = 0;
        while let Some(visit) = visits.get_index(place).filter(|_| visits.len() < MOST_EXPECTED).cloned() {
            place += 1;
            let Some(device) = self.remembered(&visit.device, Table::Routes) else { continue };
            let route = Route::best(device.state.routes.seen(), visit.vrf.as_str(), visit.address.into());
            for hop in route.into_iter().flat_map(|it| &it.next_hops) {
                let mut next =
                    hop.address.map(|it| self.remembered_at(it, Lead::Holder(it))).unwrap_or_default();
                if next.is_empty() {
                    let heard = self
                        .remembered(&visit.device, Table::Neighbors)
                        .and_then(|it| self.heard_on(&it, hop));
                    next.extend(heard.map(|name| (name, visit.vrf.clone())));
                }
                visits.extend(next.into_iter().map(|(device, vrf)| Visit {
                    device,
                    vrf,
                    address: visit.address,
                }));
            }
        }
        visits
    }

    fn heard_on(&self, device: &DeviceState, hop: &NextHop) -> Option<String> {
        let egress = hop.interface.as_ref()?;
        let heard = device.state.neighbors.seen().iter().filter(|it| device.is_same(&it.interface, egress));
        let names: IndexSet<&str> = heard.filter_map(|it| self.names.resolve(&it.neighbor)).collect();
        names.first().filter(|_| names.len() == 1).map(|name| (*name).to_owned())
    }

    async fn next_visits(&self, visit: &Visit, route: Option<&Route>) -> Vec<Visit> {
        let mut next = Vec::new();
        let onward = |(device, vrf)| Visit { device, vrf, address: visit.address };
        for hop in route.into_iter().flat_map(|it| &it.next_hops) {
            let far_end = hop.tunnel.as_ref().and_then(|it| it.far_end);
            // A tunnel's far end, or a next hop with no interface, is reached by a route of its own.
            if let Some(far) = far_end.or(hop.address.filter(|_| hop.interface.is_none())) {
                let vrf = hop.vrf.as_deref().and_then(Vrf::parse).or(far_end.map(|_| Vrf::default()));
                next.push(Visit {
                    device: visit.device.clone(),
                    vrf: vrf.unwrap_or(visit.vrf.clone()),
                    address: far,
                });
                let holders = self.remembered_at(far, Lead::Holder(far)).into_iter();
                next.extend(holders.map(|(name, vrf)| {
                    onward((name, if far_end.is_some() { visit.vrf.clone() } else { vrf }))
                }));
            } else if let Some(address) = hop.address.filter(|_| hop.action == Action::Forward) {
                let mut holders = self.remembered_at(address, Lead::Holder(address));
                holders.retain(|(name, vrf)| (name, vrf) != (&visit.device, &visit.vrf));
                if holders.len() != 1 {
                    holders = Vec::from_iter(self.across(visit, hop, address).await);
                }
                next.extend(holders.into_iter().map(onward));
            } else if route.is_some_and(is_the_last) && visit.address == self.question.destination {
                let ends = self.remembered_at(visit.address, Lead::Holder(visit.address));
                next.extend(ends.into_iter().map(onward));
            }
        }
        next
    }

    /// The neighbour that LLDP or CDP shows on a hop's interface, if that is a router of the hop and not a switch on the way.
    async fn across(&self, visit: &Visit, hop: &NextHop, address: IpAddr) -> Option<(String, Vrf)> {
        let name = self.heard_on(&self.lookup.tables(&visit.device, &[Table::Neighbors]).await?, hop)?;
        let far = self.lookup.tables(&name, &[Table::Addresses]).await?;
        let own = far.state.addresses.seen().iter().find(|it| it.address.addr() == address)?;
        Some((name, Vrf::parse(&own.vrf)?))
    }
}
