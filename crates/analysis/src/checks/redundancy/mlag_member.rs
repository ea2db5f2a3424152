use std::fmt;

use netsextant_model::state::{LinkState, MlagPart, Table};
use netsextant_platforms::state::Topic;

use crate::End;
use crate::checks::{Check, Network, NextStep, Severity, Symptom};
use crate::redundancy::other_halves;

pub struct MlagMember;

impl Check for MlagMember {
    const ID: &str = "mlag-member";
    const TITLE: &str = "MLAG up on one switch only";
    const ABOUT: &str = "A port-channel of an MLAG or an Ethernet segment is up on one switch and down on another, so \
        its host has lost its redundancy. A half that is shut or on standby is not reported.";
    const SUBJECT: Option<&str> = Some("MLAG");
    const NEEDS: &[Table] = &[Table::Mlag];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            for link in device.state.mlag.seen().iter().filter(|it| it.part == MlagPart::Member) {
                let Some(interface) = &link.interface else { continue };
                let halves = other_halves(network.fleet, (device, link));
                let members = device.members_of(interface);
                let is_shut =
                    |name: &str| device.port(name).is_some_and(|port| port.state == LinkState::Shut);
                let is_meant = is_shut(interface)
                    || members.iter().all(|it| is_shut(it))
                    || link.role.as_deref() == Some("standby");
                let is_up_there = link.peer_state == Some(LinkState::Up)
                    || halves.iter().any(|(_, it)| it.state == LinkState::Up);
                // The switch on which it is down tells of it, if that was read.
                let is_down_here = link.state == LinkState::Down && is_up_there && !is_meant;
                let is_down_there = link.state == LinkState::Up
                    && link.peer_state == Some(LinkState::Down)
                    && halves.is_empty();
                if is_down_here || is_down_there {
                    let port = if is_down_here && members.len() == 1 { members[0] } else { interface };
                    symptoms.push(Symptom {
                        place: network.place_of(&End::of(device, port)),
                        severity: Severity::Warning,
                        evidence: Evidence {
                            at: End::of(device, interface),
                            title: link.title(),
                            is_down_here,
                        },
                        next: NextStep::about(device, Topic::Lag(interface)),
                    });
                }
            }
        }
        symptoms
    }
}

pub struct Evidence {
    at: End,
    title: String,
    is_down_here: bool,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (here, there) = if self.is_down_here { ("down", "up") } else { ("up", "down") };
        write!(f, "{} is {here} on {}, and {there} on the other switch", self.title, self.at)
    }
}
