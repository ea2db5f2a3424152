//! Routes. BGP takes every shortest way over the sessions that are up.

use std::collections::{HashMap, VecDeque};
use std::net::Ipv4Addr;

use crate::model::Port;
use crate::route::{BgpPath, Route, Source, Way};
use crate::{Device, Network};

impl Device {
    pub(super) fn sessions(&self) -> impl Iterator<Item = &Port> {
        self.ports.iter().filter(|port| port.session(true, false))
    }

    pub(crate) fn connected(&self) -> Vec<Route> {
        let up = self.interfaces().into_iter().filter(|it| it.is_up);
        up.filter_map(|it| {
            it.address.map(|(address, length)| Route::new(address, length, Source::Connected(it.name)))
        })
        .collect()
    }

    pub(super) fn routes(&self) -> Vec<Route> {
        let mut all = [self.connected(), self.other_routes.clone()].concat();
        all.sort_by_key(|route| (route.network, route.length));
        all.dedup_by_key(|route| (route.network, route.length));
        all
    }

    pub(crate) fn route_to(&self, address: Ipv4Addr) -> Option<Route> {
        self.routes().into_iter().filter(|route| route.covers(address)).max_by_key(|route| route.length)
    }

    /// The whole table, or the longest match for an address or prefix. None if `sought` is neither.
    pub(super) fn routes_for(&self, sought: &str) -> Option<Vec<Route>> {
        match sought.split_whitespace().next() {
            None => Some(self.routes()),
            Some(word) => Some(self.route_to(word.split('/').next()?.parse().ok()?).into_iter().collect()),
        }
    }
}

impl Network {
    /// Gives each device the routes to all others' subnets.
    pub fn converge(&mut self) {
        for device in &mut self.devices {
            device.other_routes.retain(|route| !matches!(route.source, Source::Bgp(_)));
            device.bgp_table.clear();
        }
        let places: HashMap<String, usize> =
            self.devices.iter().zip(0..).map(|(device, place)| (device.name.clone(), place)).collect();
        for origin in 0..self.devices.len() {
            let (mut distances, mut queue) = (HashMap::from([(origin, 0)]), VecDeque::from([origin]));
            while let Some(place) = queue.pop_front() {
                for peer in self.devices[place].sessions().map(|port| places[&port.peer]) {
                    if !distances.contains_key(&peer) {
                        distances.insert(peer, distances[&place] + 1);
                        queue.push_back(peer);
                    }
                }
            }
            // The end with the even address speaks for a link.
            let own = &self.devices[origin];
            let speaks_for = |route: &Route| {
                !(route.length == 32 && own.withholds_loopback)
                    && (route.length != 31 || own.ports.iter().any(|port| port.address == route.network))
            };
            let subnets: Vec<Route> = own.connected().into_iter().filter(speaks_for).collect();
            for (&place, &distance) in distances.iter().filter(|(place, _)| **place != origin) {
                let device = &mut self.devices[place];
                let nearer = device.sessions().filter(|port| distances[&places[&port.peer]] < distance);
                let source = Source::Bgp(nearer.map(|port| (port.peer_address, port.name.clone())).collect());
                device
                    .other_routes
                    .extend(subnets.iter().map(|subnet| Route { source: source.clone(), ..subnet.clone() }));
            }
            self.advertise(&subnets, &distances, &places);
        }
        self.converge_overlay();
        let hops: Vec<Vec<_>> = self.devices.iter().map(|device| self.ways_from(device, &places)).collect();
        self.devices.iter_mut().zip(hops).for_each(|(device, ways)| device.ways = ways.into_iter().collect());
    }

    /// Fills the BGP tables with one origin's subnets. Each device offers its peers the first of its shortest paths.
    fn advertise(
        &mut self,
        subnets: &[Route],
        distances: &HashMap<usize, u32>,
        places: &HashMap<String, usize>,
    ) {
        let mut nearest_first: Vec<usize> = distances.keys().copied().collect();
        nearest_first.sort_by_key(|place| distances[place]);
        let mut offers: HashMap<usize, Vec<u32>> = HashMap::new();
        for &place in &nearest_first {
            let device = &self.devices[place];
            let mut peers = device.sessions().map(|port| places[&port.peer]);
            let best =
                peers.find(|peer| distances[peer] < distances[&place]).map(|peer| offers[&peer].clone());
            offers.insert(place, [vec![device.asn], best.unwrap_or_default()].concat());
        }
        for place in nearest_first {
            let device = &mut self.devices[place];
            let offered =
                device.sessions().map(|port| (Some(port.peer_address), offers[&places[&port.peer]].clone()));
            let mut paths: Vec<_> = offered.filter(|(_, as_path)| !as_path.contains(&device.asn)).collect();
            paths.extend((distances[&place] == 0).then_some((None, Vec::new())));
            for subnet in subnets {
                let path = |(peer, as_path)| BgpPath { prefix: subnet.prefix(), peer, as_path };
                device.bgp_table.extend(paths.iter().cloned().map(path));
            }
        }
    }

    /// For each address in the network, the first way to it, as far as that goes.
    fn ways_from(&self, start: &Device, places: &HashMap<String, usize>) -> Vec<(Ipv4Addr, Way)> {
        let addresses_of = |device: &Device| {
            let own =
                device.interfaces().into_iter().filter(|it| it.is_up).filter_map(|it| Some(it.address?.0));
            own.chain(device.hosts().into_iter().map(|(host, _)| host)).collect::<Vec<_>>()
        };
        let way_to = |address: Ipv4Addr| {
            let (mut device, mut hops, mut mtus) = (start, Vec::new(), Vec::new());
            let mtus_of = |port: &Port| {
                let far = self.devices[places[&port.peer]].ports.iter().find(|it| it.name == port.peer_port);
                (port.mtu, far.map_or(port.mtu, |it| it.mtu))
            };
            loop {
                match device.route_to(address).map(|route| route.source) {
                    Some(Source::Connected(_)) => {
                        mtus.extend(device.ports.iter().find(|it| it.peer_address == address).map(mtus_of));
                        break hops.push(address);
                    }
                    Some(Source::Bgp(next)) => {
                        let Some(port) = device.ports.iter().find(|port| port.name == next[0].1) else {
                            break;
                        };
                        mtus.push(mtus_of(port));
                        device = &self.devices[places[&port.peer]];
                        let is_last = device
                            .interfaces()
                            .iter()
                            .any(|it| it.address.is_some_and(|(own, _)| own == address));
                        hops.extend((!is_last).then_some(port.peer_address));
                    }
                    _ => break,
                }
            }
            (address, Way { hops, mtus })
        };
        self.devices.iter().flat_map(addresses_of).map(way_to).collect()
    }
}
