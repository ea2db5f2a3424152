//! Recorded cables, against what each port hears.

use indexmap::IndexMap;
use netsextant_model::interface::is_same;
use netsextant_model::state::{LinkState, Neighbor};

use super::{Audit, Documented};
use crate::{DeviceState, End, Fleet};

impl<'a> Audit<'a> {
    pub(super) fn cables(&mut self, device: &'a DeviceState, documented: &'a Documented) {
        let heard = sole_neighbors(self.fleet, device);
        let name_of = |name: &str| self.fleet.resolve(name).unwrap_or(name).to_owned();
        let live_end = |port: &str| {
            let (_, it) = heard.iter().find(|(own, _)| device.is_same(own, port))?;
            Some(End {
                device: name_of(&it.neighbor),
                interface: it.neighbor_interface.clone().unwrap_or_default(),
            })
        };
        let mut found = Vec::new();
        for (port, far_ends) in &documented.cables {
            let recorded =
                End { device: name_of(&far_ends[0].device), interface: far_ends[0].interface.clone() };
            let is_it = |live: &End, far: &End| {
                let names_a_port = netsextant_model::interface::Interface::parse(&live.interface).is_some();
                let short = |name: &str| name.split(['.', '(']).next().unwrap_or_default().to_lowercase();
                (name_of(&far.device) == live.device
                    || short(&far.device) == short(&live.device)
                    || self.fleet.is_called(&live.device, &far.device))
                    && (!names_a_port || is_same(&far.interface, &live.interface))
            };
            let live = live_end(port);
            // A far end that hears someone else has its own to tell.
            let state = device.port(port).map(|it| it.state);
            let same_story = Some(recorded.clone()).filter(|_| live.is_none() && state.is_some());
            let words = match (live, state) {
                (Some(live), _) if far_ends.iter().any(|far| is_it(&live, far)) => continue,
                (Some(live), _) => format!("hears {live}"),
                (None, Some(LinkState::Down)) => "is down".into(),
                (None, Some(LinkState::Shut)) => "is shut down".into(),
                (None, None) if device.state.interfaces.is_complete() => "does not exist".into(),
                (None, _) => {
                    self.unconfirmed.push(port);
                    continue;
                }
            };

            found.push((
                End::of(device, port),
                same_story,
                format!("{words}; NetBox has a cable to {recorded}"),
            ));
        }
        for (port, it) in &heard {
            let cabled = documented.cables.iter().map(|(name, _)| name).chain(&documented.otherwise_cabled);
            // Phones and access points come and go, and a logical interface has no cable.
            if let Some(live) = live_end(port).filter(|_| self.fleet.resolve(&it.neighbor).is_some())
                && !cabled.into_iter().any(|name| {
                    device.is_same(name, port)
                        || port.split('.').next().is_some_and(|it| device.is_same(name, it))
                })
            {
                found.push((
                    End::of(device, port),
                    Some(live.clone()),
                    format!("hears {live}; NetBox has no cable there"),
                ));
            }
        }
        for (end, far, words) in
            found.into_iter().filter(|(end, ..)| !self.told.contains(end)).collect::<Vec<_>>()
        {
            let far = far.and_then(|far| Some(End::of(self.fleet.get(&far.device)?, &far.interface)));
            self.told.extend(far);
            self.differences.push(("cable", &device.name, format!("{end} {words}")));
        }
    }
}

/// The ports that hear just one neighbour, by however many protocols.
fn sole_neighbors<'a>(fleet: &Fleet, device: &'a DeviceState) -> Vec<(&'a str, &'a Neighbor)> {
    let mut by_port: IndexMap<&str, Vec<&Neighbor>> = IndexMap::new();
    device.state.neighbors.seen().iter().for_each(|it| by_port.entry(&it.interface).or_default().push(it));
    let name =
        |it: &Neighbor| fleet.resolve(&it.neighbor).map_or_else(|| it.neighbor.to_lowercase(), String::from);
    let sole = by_port.into_iter().filter(|(_, heard)| heard.iter().all(|it| name(it) == name(heard[0])));
    sole.map(|(port, heard)| (port, heard[0])).collect()
}
