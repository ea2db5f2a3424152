//! The links between two switches, with each port-channel in the place of its members.

use indexmap::IndexMap;
use netsextant_model::state::{LinkState, Switchport};
use netsextant_platforms::state::Topic;

use crate::checks::{Network, NextStep, Place, Severity, Symptom};
use crate::{DeviceState, End};

pub struct SwitchLink<'a> {
    pub ends: [End; 2],
    pub devices: [&'a DeviceState; 2],
    place: Place,
}

/// Those that are up.
pub fn switch_links<'a>(network: &'a Network) -> impl Iterator<Item = SwitchLink<'a>> {
    let mut links = IndexMap::new();
    for cable in network.wiring.links.iter().filter(|it| it.is_cable) {
        let bundled = cable.ends.each_ref().map(|end| {
            let device = network.fleet.get(&end.device)?;
            let port = device.port(device.lag_of(&end.interface).unwrap_or(&end.interface))?;
            (port.state == LinkState::Up).then(|| (End::of(device, &port.interface), device))
        });
        if let [Some((one, its)), Some((other, others))] = bundled {
            let place = match network.wiring.far_end(&one) == Some(&other) {
                true => network.place_of(&one),
                false => Place {
                    name: format!("{one} - {other}"),
                    devices: vec![one.device.clone(), other.device.clone()],
                },
            };
            links.entry(place.clone()).or_insert(SwitchLink {
                ends: [one, other],
                devices: [its, others],
                place,
            });
        }
    }
    links.into_values()
}

impl<'a> SwitchLink<'a> {
    pub fn ports(&self) -> Option<[&'a Switchport; 2]> {
        Some([
            self.devices[0].switchport(&self.ends[0].interface)?,
            self.devices[1].switchport(&self.ends[1].interface)?,
        ])
    }

    /// `side` is the end to look at first.
    pub fn symptom<E>(&self, side: usize, severity: Severity, evidence: E) -> Symptom<E> {
        let next = NextStep::about(self.devices[side], Topic::Switchport(&self.ends[side].interface));
        Symptom { place: self.place.clone(), severity, evidence, next }
    }
}
