use std::fmt;

use netsextant_model::state::{LinkState, Table, Vni};

use super::vteps::{Vteps, next_step, place_of};
use crate::checks::{Check, Network, Severity, Symptom};

pub struct VniDown;

impl Check for VniDown {
    const ID: &str = "vni-down";
    const TITLE: &str = "VNI down";
    const ABOUT: &str = "A VNI that is configured on a leaf and is not up, so that its VLAN or VRF is cut off \
        from the other leaves. One that is shut is a warning, and only if another leaf has it up.";
    const SUBJECT: Option<&str> = Some("VXLAN");
    const NEEDS: &[Table] = &[Table::Vxlan];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for leaves in Vteps::of(network).by_vni.values() {
            for (device, vni) in leaves.iter().filter(|(_, it)| !it.is_up()) {
                let is_shut = vni.state == Some(LinkState::Shut);
                if !is_shut || leaves.iter().any(|(_, it)| it.is_up()) {
                    symptoms.push(Symptom {
                        place: place_of(device),
                        severity: if is_shut { Severity::Warning } else { Severity::Critical },
                        evidence: Evidence { device: device.name.clone(), vni: (*vni).clone() },
                        next: next_step(device),
                    });
                }
            }
        }
        symptoms
    }
}

pub struct Evidence {
    device: String,
    vni: Vni,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.vni.state == Some(LinkState::Shut) { "shut down" } else { "down" };
        write!(f, "{}: VNI {}{} is {state}", self.device, self.vni.vni, self.vni.purpose())?;
        self.vni.reason.iter().try_for_each(|reason| write!(f, ": {reason}"))
    }
}
