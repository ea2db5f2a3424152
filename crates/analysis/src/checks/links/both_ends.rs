//! What the checks share that compare the two ends of a link.

use std::fmt;

use netsextant_model::state::{Address, LinkState, Port};
use netsextant_platforms::state::Topic;

use crate::checks::{Network, NextStep, Severity, Symptom};
use crate::wiring::Link;
use crate::{DeviceState, End};

/// A link that is up, between two devices that were read.
pub struct BothEnds<'a> {
    pub link: &'a Link,
    pub devices: [&'a DeviceState; 2],
    pub ports: [&'a Port; 2],
}

pub fn links_up<'a>(network: &'a Network) -> impl Iterator<Item = BothEnds<'a>> {
    network.wiring.links.iter().filter_map(|link| {
        let [near, far] = &link.ends;
        let devices = [network.fleet.get(&near.device)?, network.fleet.get(&far.device)?];
        let ports = [devices[0].port(&near.interface)?, devices[1].port(&far.interface)?];
        ports.iter().all(|port| port.state == LinkState::Up).then_some(BothEnds { link, devices, ports })
    })
}

impl<'a> BothEnds<'a> {
    pub fn addresses(&self) -> [Vec<&'a Address>; 2] {
        [0, 1].map(|side| self.devices[side].addresses_on(&self.link.ends[side].interface).collect())
    }

    /// A symptom, if both ends tell a value of `setting` and the two differ.
    pub fn mismatch<T: PartialEq>(
        &self,
        network: &Network,
        severity: Severity,
        setting: &'static str,
        values: [Option<T>; 2],
    ) -> Option<Symptom<Mismatch<T>>> {
        let [Some(one), Some(other)] = values else { return None };
        let near = &self.link.ends[0];
        (one != other).then(|| Symptom {
            place: network.place_of(near),
            severity,
            evidence: Mismatch { ends: self.link.ends.clone(), setting, values: [one, other] },
            next: NextStep::about(self.devices[0], Topic::Interface(&near.interface)),
        })
    }
}

pub struct Mismatch<T> {
    ends: [End; 2],
    setting: &'static str,
    values: [T; 2],
}

impl<T: fmt::Display> fmt::Display for Mismatch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ends: [near, far], setting, values: [one, other] } = self;
        write!(f, "{near} has {setting} {one}, and {far} has {other}")
    }
}
