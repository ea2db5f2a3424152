use std::fmt;

use netsextant_model::state::{LinkState, MlagLink, Table};
use netsextant_platforms::state::Topic;

use crate::checks::{Check, Network, NextStep, Place, Severity, Symptom};
use crate::redundancy::{mlag_peer, peering_of};
use crate::{DeviceState, End};

pub struct MlagPeer;

impl Check for MlagPeer {
    const ID: &str = "mlag-peer";
    const TITLE: &str = "MLAG peering not up";
    const ABOUT: &str = "The two switches of an MLAG, vPC or MC-LAG pair have lost each other, so one has shut its \
        ports or both act alone. A lost keepalive beside a working peering is a warning. A peering that is shut by \
        its configuration is not reported.";
    const SUBJECT: Option<&str> = Some("MLAG");
    const NEEDS: &[Table] = &[Table::Mlag];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for (device, peering) in network.fleet.all().filter_map(|it| Some((it, peering_of(it)?))) {
            let severity = match (peering.state, peering.keepalive) {
                (LinkState::Down, _) => Severity::Critical,
                (LinkState::Up, Some(LinkState::Down)) => Severity::Warning,
                _ => continue,
            };
            let link = peering
                .interface
                .as_ref()
                .and_then(|name| device.port(name))
                .filter(|it| it.state == LinkState::Down);
            symptoms.push(Symptom {
                place: link.map_or_else(
                    || place_of_pair(network, device),
                    |port| network.place_of(&End::of(device, &port.interface)),
                ),
                severity,
                evidence: Evidence { device: device.name.clone(), peering: peering.clone() },
                next: NextStep::about(device, Topic::Feature(Table::Mlag)),
            });
        }
        symptoms
    }
}

pub(super) fn place_of_pair(network: &Network, device: &DeviceState) -> Place {
    place_of_switches([device].into_iter().chain(mlag_peer(network.fleet, device)))
}

pub(super) fn place_of_switches<'a>(switches: impl Iterator<Item = &'a DeviceState>) -> Place {
    let mut devices: Vec<String> = switches.map(|it| it.name.clone()).collect();
    devices.sort();
    Place { name: devices.join(" - "), devices }
}

pub struct Evidence {
    device: String,
    peering: MlagLink,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what =
            if self.peering.state == LinkState::Up { "is up, and its keepalive is lost" } else { "is down" };
        write!(f, "{}: its {} {what}", self.device, self.peering.title())?;
        self.peering.reason.iter().try_for_each(|reason| write!(f, " ({reason})"))
    }
}
