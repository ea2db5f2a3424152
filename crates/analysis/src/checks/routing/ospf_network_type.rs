use std::fmt;

use netsextant_model::state::{Igp, Table};
use netsextant_platforms::state::Topic;

use crate::End;
use crate::checks::{Check, Network, NextStep, Severity, Symptom};

pub struct OspfNetworkType;

impl Check for OspfNetworkType {
    const ID: &str = "ospf-network-type";
    const TITLE: &str = "OSPF network types differ";
    const ABOUT: &str = "One end of a link is point-to-point for OSPF and the other is not. The adjacency \
        comes up, and no route uses it.";
    const SUBJECT: Option<&str> = Some("OSPF");
    const NEEDS: &[Table] = &[Table::Ospf];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            let interfaces = device.state.details.igp_interfaces.iter();
            for own in interfaces.filter(|it| it.igp != Igp::Isis && it.is_point_to_point) {
                let near = End::of(device, &own.interface);
                let Some(far) = network.wiring.far_end(&near) else { continue };
                let other =
                    network.fleet.get(&far.device).and_then(|it| it.igp_interface(own.igp, &far.interface));
                if other.is_some_and(|it| !it.is_point_to_point) {
                    symptoms.push(Symptom {
                        place: network.place_of(&near),
                        severity: Severity::Warning,
                        evidence: Evidence { near, far: far.clone(), igp: own.igp },
                        next: NextStep::about(device, Topic::Ospf(&own.interface)),
                    });
                }
            }
        }
        symptoms
    }
}

pub struct Evidence {
    near: End,
    far: End,
    igp: Igp,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is point-to-point for {}, and {} is not", self.near, self.igp, self.far)
    }
}
