//! From what each port hears by LLDP or CDP to cables. What two sides disagree on is reported, never guessed.

use std::collections::{HashMap, HashSet};
use std::fmt;

use indexmap::IndexMap;
use netsextant_model::interface::Interface;
use netsextant_model::state::Neighbor;

use crate::{DeviceState, Fleet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CableEnd {
    pub device: String,
    /// None where the far end names its port only by a MAC or an index, and did not tell it itself.
    pub port: Option<String>,
}

pub struct Cable {
    /// The end that heard the other comes first.
    pub ends: [CableEnd; 2],
    /// That end also hears a device that was not read, so a switch may stand between the two.
    pub hears_others: bool,
}

/// What one port hears of the devices that were read.
#[derive(Clone)]
pub struct Heard {
    near: CableEnd,
    far: Vec<CableEnd>,
    hears_others: bool,
}

/// Why what a port hears makes no cable.
pub enum Conflict {
    SeveralNeighbors(Heard),
    /// The second is what the far port hears.
    Disputed(Heard, Heard),
    /// Another port hears the same far one.
    SharedSegment([CableEnd; 2]),
    /// Neither end can name the other's port, and there are several such links.
    Parallel([CableEnd; 2]),
}

#[derive(Default)]
pub struct Cabling<'a> {
    pub cables: Vec<Cable>,
    pub conflicts: Vec<Conflict>,
    /// The neighbours that are no device that was read, each with the device that hears it.
    pub unresolved: Vec<(&'a str, &'a Neighbor)>,
}

impl<'a> Cabling<'a> {
    /// `devices` are the fleet's, in the order in which their cables are to be listed.
    pub fn of(fleet: &'a Fleet, devices: impl Iterator<Item = &'a DeviceState>) -> Self {
        let mut cabling = Self::default();
        let heard = cabling.gather(fleet, devices);
        cabling.pair(fleet, &heard);
        cabling.drop_shared_ends(fleet);
        cabling
    }

    fn gather(&mut self, fleet: &'a Fleet, devices: impl Iterator<Item = &'a DeviceState>) -> Vec<Heard> {
        let mut by_port: IndexMap<(&str, String), Heard> = IndexMap::new();
        for device in devices {
            for row in device.state.neighbors.seen() {
                let near = CableEnd { device: device.name.clone(), port: Some(row.interface.clone()) };
                let heard = by_port.entry((&device.name, device.identity(&row.interface))).or_insert(Heard {
                    near,
                    far: Vec::new(),
                    hears_others: false,
                });
                let Some(peer) = fleet.resolve(&row.neighbor).and_then(|name| fleet.get(name)) else {
                    heard.hears_others = true;
                    self.unresolved.push((&device.name, row));
                    continue;
                };
                let far = CableEnd { device: peer.name.clone(), port: named_port(peer, row) };
                match heard.far.iter_mut().find(|known| may_be(fleet, known, &far)) {
                    Some(known) => known.port = known.port.take().or(far.port),
                    None => heard.far.push(far),
                }
            }
        }
        by_port.into_values().filter(|heard| !heard.far.is_empty()).collect()
    }

    fn pair(&mut self, fleet: &Fleet, heard: &[Heard]) {
        let by_port: HashMap<_, usize> =
            heard.iter().enumerate().filter_map(|(place, it)| Some((key(fleet, &it.near)?, place))).collect();
        // By the port that is heard, and the device that hears it.
        let mut by_far_port = HashMap::new();
        for (place, it) in heard.iter().enumerate() {
            for far in it.far.iter().filter_map(|far| key(fleet, far)) {
                by_far_port.entry((far, &it.near.device)).or_insert(place);
            }
        }
        let (mut is_paired, mut disputed) = (vec![false; heard.len()], HashSet::new());
        for (place, this) in heard.iter().enumerate() {
            let [far] = &this.far[..] else {
                self.conflicts.push(Conflict::SeveralNeighbors(this.clone()));
                continue;
            };
            let back = match key(fleet, far) {
                Some(far) => by_port.get(&far),
                None => key(fleet, &this.near).and_then(|near| by_far_port.get(&(near, &far.device))),
            };
            let cable =
                |far: &CableEnd, hears_others| Cable { ends: [this.near.clone(), far.clone()], hears_others };
            match back.map(|&back| (back, &heard[back])) {
                _ if is_paired[place] => {}
                Some((back, other))
                    if back != place && matches!(&other.far[..], [end] if may_be(fleet, end, &this.near)) =>
                {
                    is_paired[back] = true;
                    self.cables.push(cable(&other.near, this.hears_others && other.hears_others));
                }
                Some((_, other)) => {
                    disputed.insert(&other.near);
                    self.conflicts.push(Conflict::Disputed(this.clone(), other.clone()));
                }
                None => self.cables.push(cable(far, this.hears_others)),
            }
        }
        self.cables.retain(|cable| !cable.ends.iter().any(|end| disputed.contains(end)));
    }

    /// Two ports that hear one silent port are on a shared segment. Where neither end of a link can name the other's
    /// port, the two are paired only if there is no second such link between the devices.
    fn drop_shared_ends(&mut self, fleet: &Fleet) {
        let mut listeners = HashMap::<_, usize>::new();
        // The ports that hear a device and can't name its port, by the two devices.
        let mut unnamed = HashMap::<[String; 2], Vec<CableEnd>>::new();
        for Cable { ends: [near, far], .. } in &self.cables {
            match key(fleet, far) {
                Some(far) => *listeners.entry(far).or_default() += 1,
                None => {
                    unnamed.entry([near.device.clone(), far.device.clone()]).or_default().push(near.clone())
                }
            }
        }
        let ports_towards = |from: &CableEnd, to: &CableEnd| {
            unnamed.get(&[from.device.clone(), to.device.clone()]).map_or(&[][..], Vec::as_slice)
        };
        let mut paired = HashSet::new();
        for cable in std::mem::take(&mut self.cables) {
            let [near, far] = &cable.ends;
            match (key(fleet, far), ports_towards(near, far), ports_towards(far, near)) {
                (Some(far), ..) if listeners[&far] > 1 => {
                    self.conflicts.push(Conflict::SharedSegment(cable.ends))
                }
                (Some(_), ..) | (None, _, []) => self.cables.push(cable),
                (None, [_], [other]) => {
                    if paired.insert(other) && !paired.contains(near) {
                        self.cables.push(Cable { ends: [near.clone(), other.clone()], ..cable });
                    }
                }
                (None, ..) => self.conflicts.push(Conflict::Parallel(cable.ends)),
            }
        }
    }
}

/// The port of `peer` that a neighbour row names. None for a MAC or an index.
fn named_port(peer: &DeviceState, row: &Neighbor) -> Option<String> {
    row.neighbor_interface
        .clone()
        .filter(|name| peer.port(name).is_some() || Interface::parse(name).is_some())
}

fn key(fleet: &Fleet, end: &CableEnd) -> Option<(String, String)> {
    Some(fleet.key_of(&end.device, end.port.as_ref()?))
}

fn may_be(fleet: &Fleet, one: &CableEnd, other: &CableEnd) -> bool {
    one.device == other.device
        && key(fleet, one).zip(key(fleet, other)).is_none_or(|(one, other)| one == other)
}

impl fmt::Display for CableEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.device, self.port.as_deref().unwrap_or("(port unknown)"))
    }
}

impl fmt::Display for Heard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let far: Vec<String> = self.far.iter().map(CableEnd::to_string).collect();
        write!(f, "{} sees {}", self.near, far.join(" and "))
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SeveralNeighbors(heard) => write!(f, "{heard}"),
            Self::Disputed(this, other) => write!(f, "{this}, but {other}"),
            Self::SharedSegment([near, far]) => write!(f, "{near} sees {far}, and so does another port"),
            Self::Parallel([near, far]) => write!(f, "{near} sees {far}, which is one of several"),
        }
    }
}
