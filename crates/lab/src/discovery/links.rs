//! From what each device hears to links. What two sides disagree on is reported, never guessed.
//!
//! The engine's `analysis::wiring` also trusts inventory names, subnets and descriptions. That suits an
//! answer, but not links that are stored.

use indexmap::IndexMap;
use netsextant_model::interface::{Interface, is_same};
use netsextant_platforms::neighbors::{CUT_NAME_CHARS, Neighbor, short, without_serial};

use super::Reached;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct End {
    pub device: String,
    /// None where the far end names its port only by a MAC or an index, and was not asked itself.
    pub port: Option<String>,
}

#[derive(Default)]
pub struct Cabling {
    /// The end that saw it comes first.
    pub links: Vec<[End; 2]>,
    pub conflicts: Vec<String>,
    /// By the name that was advertised.
    pub unresolved: IndexMap<String, Vec<String>>,
}

/// What one port hears of the lab's devices.
struct Heard {
    near: End,
    far: Vec<End>,
}

impl End {
    fn new(device: &str, port: Option<&str>) -> Self {
        Self { device: device.to_owned(), port: port.map(|port| port.replace(' ', "")) }
    }

    fn may_be(&self, other: &Self) -> bool {
        self.device == other.device
            && self.port.as_ref().zip(other.port.as_ref()).is_none_or(|(one, other)| is_same(one, other))
    }

    fn describe(&self) -> String {
        format!("{} {}", self.device, self.port.as_deref().unwrap_or("(port unknown)"))
    }
}

impl Heard {
    fn describe(&self) -> String {
        format!(
            "{} sees {}",
            self.near.describe(),
            self.far.iter().map(End::describe).collect::<Vec<_>>().join(" and ")
        )
    }
}

impl Cabling {
    pub(super) fn of(devices: &[Reached]) -> Self {
        let mut cabling = Self::default();
        let heard = cabling.gather(devices);
        let (mut settled, mut disputed) = (vec![false; heard.len()], Vec::new());
        for (place, this) in heard.iter().enumerate() {
            let [far] = &this.far[..] else {
                cabling.conflicts.push(this.describe());
                continue;
            };
            let is_there = |other: &Heard| far.port.is_some() && other.near.may_be(far);
            let points_back = |other: &Heard| {
                other.near.device == far.device
                    && other.far.iter().any(|end| end.port.is_some() && end.may_be(&this.near))
            };
            let back = heard
                .iter()
                .position(is_there)
                .or_else(|| heard.iter().position(points_back).filter(|_| far.port.is_none()));
            match back.map(|back| (back, &heard[back])) {
                _ if settled[place] => {}
                Some((back, other))
                    if back != place && matches!(&other.far[..], [end] if end.may_be(&this.near)) =>
                {
                    settled[back] = true;
                    cabling.links.push([this.near.clone(), other.near.clone()]);
                }
                Some((_, other)) => {
                    disputed.push(&other.near);
                    cabling.conflicts.push(format!("{}, but {}", this.describe(), other.describe()));
                }
                None => cabling.links.push([this.near.clone(), far.clone()]),
            }
        }
        cabling.links.retain(|ends| !ends.iter().any(|end| disputed.contains(&end)));
        cabling.drop_shared_ends();
        cabling
    }

    fn gather(&mut self, devices: &[Reached]) -> Vec<Heard> {
        let mut by_port: IndexMap<(&str, Result<Interface, &str>), Heard> = IndexMap::new();
        for device in devices {
            for (_, neighbor) in &device.neighbors {
                let Some(peer) = resolve(&neighbor.name, devices) else {
                    self.note_unresolved(&device.name, neighbor);
                    continue;
                };
                let port = Interface::parse(&neighbor.local_port).ok_or(neighbor.local_port.as_str());
                let near = End::new(&device.name, Some(&neighbor.local_port));
                let heard = by_port.entry((&device.name, port)).or_insert(Heard { near, far: Vec::new() });
                let far = End::new(&peer.name, neighbor.remote_port());
                match heard.far.iter_mut().find(|known| known.may_be(&far)) {
                    Some(known) => known.port = known.port.take().or(far.port),
                    None => heard.far.push(far),
                }
            }
        }
        by_port.into_values().collect()
    }

    fn note_unresolved(&mut self, device: &str, neighbor: &Neighbor) {
        let first = |texts: [&String; 2]| {
            texts.into_iter().find(|text| !text.is_empty()).map_or("?", String::as_str).to_owned()
        };
        let (name, port) = (
            first([&neighbor.name, &neighbor.chassis_id]),
            first([&neighbor.port_id, &neighbor.port_description]),
        );
        let line = format!("{device} {} -> {port} ({})", neighbor.local_port, neighbor.capabilities);
        self.unresolved.entry(name).or_default().push(line);
    }

    /// Two ports that hear one silent port are on a shared segment, and where neither end of a link
    /// can name the other's port, parallel links can't be told apart.
    fn drop_shared_ends(&mut self) {
        let all = std::mem::take(&mut self.links);
        for (place, [near, far]) in all.iter().enumerate() {
            let others = || all.iter().enumerate().filter(|(other, _)| *other != place).map(|(_, link)| link);
            let is_mirrored = |[other_near, other_far]: &[End; 2]| {
                other_far.port.is_none() && other_near.device == far.device && other_far.device == near.device
            };
            let is_twin =
                |[other_near, other_far]: &[End; 2]| other_far == far && other_near.device == near.device;
            let mirrors: Vec<&[End; 2]> =
                others().filter(|link| far.port.is_none() && is_mirrored(link)).collect();
            match mirrors[..] {
                [] if far.port.is_none()
                    || !others().any(|link| link[1].port.is_some() && link[1].may_be(far)) =>
                {
                    self.links.push([near.clone(), far.clone()]);
                }
                [] => self.conflicts.push(format!(
                    "{} sees {}, and so does another port",
                    near.describe(),
                    far.describe()
                )),
                [[other, _]] if !others().any(is_twin) => {
                    if !self.links.contains(&[other.clone(), near.clone()]) {
                        self.links.push([near.clone(), other.clone()]);
                    }
                }
                _ => self.conflicts.push(format!(
                    "{} sees {}, which is one of several",
                    near.describe(),
                    far.describe()
                )),
            }
        }
    }
}

/// By the devices' own host names. Several matches at a step are no match.
fn resolve<'a>(advertised: &str, devices: &'a [Reached]) -> Option<&'a Reached> {
    let name = without_serial(advertised);
    let is_cut = name.chars().count() == CUT_NAME_CHARS && !name.contains('.');
    let steps: [&dyn Fn(&str) -> bool; 4] = [
        &|hostname| hostname == name && !is_cut,
        &|hostname| hostname.eq_ignore_ascii_case(name) && !is_cut,
        &|hostname| short(hostname) == short(name) && !is_cut,
        &|hostname| is_cut && short(hostname).starts_with(&short(name)),
    ];
    let matches = |step: &dyn Fn(&str) -> bool| {
        devices.iter().filter(|it| !name.is_empty() && step(&it.hostname)).collect::<Vec<_>>()
    };
    match steps.into_iter().map(matches).find(|found| !found.is_empty())?[..] {
        [only] => Some(only),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use netsextant_inventory::lab::DeviceType;
    use netsextant_platforms::neighbors::Protocol;

    use super::*;

    /// Each device is its host name and its rows of `LOCAL NAME REMOTE`; its own name is `d0`, `d1`...
    fn cabling(devices: &[(&str, &[&str])]) -> (Vec<String>, usize, Vec<String>) {
        let neighbor = |row: &&str| {
            let [local_port, name, port_id] =
                row.split(' ').map(String::from).collect::<Vec<_>>().try_into().unwrap();
            (Protocol::Lldp, Neighbor { local_port, name, port_id, ..Neighbor::default() })
        };
        let reached = |(number, (hostname, rows)): (usize, &(&str, &[&str]))| Reached {
            name: format!("d{number}"),
            device_type: DeviceType::parse("ios").unwrap(),
            hostname: (*hostname).into(),
            management_addresses: Vec::new(),
            neighbors: rows.iter().map(neighbor).collect(),
            addresses: Ok(Vec::new()),
        };
        let found = Cabling::of(&devices.iter().enumerate().map(reached).collect::<Vec<_>>());
        let links = found.links.iter().map(|[near, far]| format!("{} - {}", near.describe(), far.describe()));
        (links.collect(), found.conflicts.len(), found.unresolved.into_keys().collect())
    }

    #[test]
    fn one_cable_is_one_link_however_it_is_spelt_and_parallel_ones_stay_apart() {
        let a = [
            "Te0/0/0/1 B.lab.net(SAL1) Tw1",
            "Te0/0/0/1 b TwoGigabitEthernet1",
            "Te0/0/0/2 b Twe1",
            "Gi9 d1 Gi9",
        ];
        let (links, conflicts, unresolved) = cabling(&[("a", &a), ("b", &["Tw1 a TenGigE0/0/0/1"])]);
        assert_eq!(links, ["d0 Te0/0/0/1 - d1 Tw1", "d0 Te0/0/0/2 - d1 Twe1"]);
        assert_eq!((conflicts, unresolved), (0, vec!["d1".into()]));
    }

    #[test]
    fn what_the_ends_disagree_on_is_a_conflict_and_no_link() {
        let none = Vec::<String>::new;
        assert_eq!(
            cabling(&[("a", &["Gi1 b Gi1", "Gi1 c Gi1"]), ("b", &["Gi1 a Gi1"]), ("c", &[])]),
            (none(), 2, none())
        );
        assert_eq!(cabling(&[("a", &["Gi1 b Gi1"]), ("b", &["Gi1 a Gi2"])]), (none(), 1, none()));
        assert_eq!(cabling(&[("a", &["Gi1 c Gi1"]), ("b", &["Gi1 c Gi1"]), ("c", &[])]), (none(), 2, none()));
        assert_eq!(cabling(&[("a", &["Gi1 b 501", "Gi2 b 502"]), ("b", &["xe-1 a 7"])]), (none(), 3, none()));
    }

    #[test]
    fn a_port_that_is_only_an_index_is_learned_from_the_far_end() {
        for back in ["xe-1 a Gi1", "xe-1 a 7"] {
            assert_eq!(cabling(&[("a", &["Gi1 b 501"]), ("b", &[back])]).0, ["d0 Gi1 - d1 xe-1"]);
        }
    }

    #[test]
    fn a_name_resolves_only_if_one_device_has_it() {
        let rows = ["Gi1 distribution-switch- Gi1", "Gi2 access-switch-floor- Gi1", "Gi3 twin Gi1"];
        let names =
            ["distribution-switch-1", "access-switch-floor-1", "access-switch-floor-2", "twin.x", "twin.y"];
        let devices: Vec<(&str, &[&str])> =
            [("a", &rows[..])].into_iter().chain(names.map(|name| (name, &[][..]))).collect();
        assert_eq!(
            cabling(&devices),
            (vec!["d0 Gi1 - d1 Gi1".into()], 0, vec!["access-switch-floor-".into(), "twin".into()])
        );
    }
}
