//! Which interface faces which. A link that is down has no neighbour, so its subnet and descriptions count too.

use std::collections::HashMap;
use std::fmt;

use indexmap::IndexMap;
use ipnet::IpNet;
use netsextant_model::interface::identity;
use netsextant_model::state::{Address, LinkState, Neighbor, Port, is_link_local};

use super::{DeviceState, Fleet};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct End {
    pub device: String,
    pub interface: String,
}

impl End {
    /// Under the name that the device's table of interfaces has for it.
    pub fn of(device: &DeviceState, interface: &str) -> Self {
        let interface = device.port(interface).map_or(interface, |port| &port.interface);
        Self { device: device.name.clone(), interface: interface.into() }
    }

    fn key(&self) -> (String, String) {
        (self.device.clone(), identity(&self.interface))
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.device, self.interface)
    }
}

pub struct Link {
    pub ends: [End; 2],
    /// The ends hear each other, so one cable joins them. Otherwise a switch may stand between.
    pub is_cable: bool,
}

#[derive(Default)]
pub struct Wiring {
    /// Between devices that were read.
    pub links: Vec<Link>,
    places: HashMap<(String, String), usize>,
}

impl Wiring {
    pub fn of(fleet: &Fleet) -> Self {
        let mut wiring = Self::default();
        wiring.add_cables(fleet);
        wiring.add_port_channels(fleet);
        wiring.add_subnets(fleet);
        wiring.add_described(fleet);
        wiring
    }

    pub fn link_at(&self, end: &End) -> Option<&Link> {
        self.places.get(&end.key()).map(|&place| &self.links[place])
    }

    pub fn far_end(&self, near: &End) -> Option<&End> {
        self.link_at(near)?.ends.iter().find(|end| end.key() != near.key())
    }

    fn add(&mut self, ends: [End; 2], is_cable: bool) {
        if ends[0].device != ends[1].device && ends.iter().all(|end| self.link_at(end).is_none()) {
            self.places.extend(ends.iter().map(|end| (end.key(), self.links.len())));
            self.links.push(Link { ends, is_cable });
        }
    }

    fn add_cables(&mut self, fleet: &Fleet) {
        for near in fleet.all() {
            for (port, heard) in sole_neighbors(fleet, near) {
                let Some(far) = fleet.resolve(&heard.neighbor).and_then(|name| fleet.get(name)) else {
                    continue;
                };
                let named = heard
                    .neighbor_interface
                    .as_deref()
                    .filter(|it| far.port(it).is_some() || far.state.interfaces.is_empty());
                if let Some(far_port) = fleet.port_that_hears(far, near, port).or(named) {
                    self.add([End::of(near, port), End::of(far, far_port)], true);
                }
            }
        }
    }

    fn add_port_channels(&mut self, fleet: &Fleet) {
        let bundle =
            |end: &End| fleet.get(&end.device).and_then(|it| Some(End::of(it, it.lag_of(&end.interface)?)));
        let pairs: Vec<[End; 2]> =
            self.links.iter().filter_map(|it| Some([bundle(&it.ends[0])?, bundle(&it.ends[1])?])).collect();
        pairs.into_iter().for_each(|ends| self.add(ends, false));
    }

    fn add_subnets(&mut self, fleet: &Fleet) {
        let mut subnets: IndexMap<IpNet, Vec<(&DeviceState, &Address)>> = IndexMap::new();
        for device in fleet.all() {
            for it in
                device.state.addresses.iter().filter(|it| !it.shared && !is_link_local(it.address.addr()))
            {
                subnets.entry(it.address.trunc()).or_default().push((device, it));
            }
        }
        for members in subnets.values_mut() {
            members.sort_by_key(|(_, it)| &it.vrf);
            let is_one_pair = members.len() == 2;
            for group in members.chunk_by(|a, b| is_one_pair || a.1.vrf == b.1.vrf) {
                if let [(one, its), (other, others)] = group
                    && its.address != others.address
                {
                    self.add([End::of(one, &its.interface), End::of(other, &others.interface)], false);
                }
            }
        }
    }

    /// Only where each of two devices has just one such port that names the other.
    fn add_described(&mut self, fleet: &Fleet) {
        let mut towards: IndexMap<(&str, &str), Vec<End>> = IndexMap::new();
        for device in fleet.all() {
            for port in device.state.interfaces.iter().filter(|port| port.state != LinkState::Up) {
                let end = End::of(device, &port.interface);
                if let Some(far) =
                    named_in_description(fleet, device, port).filter(|_| self.link_at(&end).is_none())
                {
                    towards.entry((&device.name, far)).or_default().push(end);
                }
            }
        }
        for ((near, far), ends) in &towards {
            if let ([one], Some([other])) = (&ends[..], towards.get(&(*far, *near)).map(Vec::as_slice)) {
                self.add([one.clone(), other.clone()], false);
            }
        }
    }
}

/// The ports that hear just one neighbour, by however many protocols.
pub fn sole_neighbors<'a>(fleet: &Fleet, device: &'a DeviceState) -> Vec<(&'a str, &'a Neighbor)> {
    let mut by_port: IndexMap<&str, Vec<&Neighbor>> = IndexMap::new();
    device.state.neighbors.iter().for_each(|it| by_port.entry(&it.interface).or_default().push(it));
    let name =
        |it: &Neighbor| fleet.resolve(&it.neighbor).map_or_else(|| it.neighbor.to_lowercase(), String::from);
    let sole = by_port.into_iter().filter(|(_, heard)| heard.iter().all(|it| name(it) == name(heard[0])));
    sole.map(|(port, heard)| (port, heard[0])).collect()
}

/// Another device of the inventory, as in `to spine1 Et3` or `to-spine1`.
pub fn named_in_description<'a>(fleet: &'a Fleet, device: &DeviceState, port: &Port) -> Option<&'a str> {
    let words = port.description.as_deref()?.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    let pieces =
        words.flat_map(|word| [word].into_iter().chain(word.split('_')).chain(word.strip_prefix("to-")));
    pieces.filter_map(|word| fleet.resolve(word)).find(|name| *name != device.name)
}
