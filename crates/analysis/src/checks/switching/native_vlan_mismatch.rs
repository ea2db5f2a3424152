use std::fmt;

use netsextant_model::state::{PortMode, Switchport, Table};

use super::switch_links::switch_links;
use crate::End;
use crate::checks::{Check, Network, Severity, Symptom};

pub struct NativeVlanMismatch;

impl Check for NativeVlanMismatch {
    const ID: &str = "native-vlan-mismatch";
    const TITLE: &str = "native VLAN mismatch";
    const ABOUT: &str = "The two ends of a trunk leave different VLANs untagged, so one VLAN's frames are lost or \
        end up in another. An access port that faces a trunk is compared by its VLAN. Two access ports are \
        not compared, and neither are native VLANs that their own trunks don't allow.";
    const SUBJECT: Option<&str> = Some("trunks");
    const NEEDS: &[Table] = &[Table::Switchports];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for link in switch_links(network) {
            let Some(ports @ [one, other]) =
                link.ports().filter(|ports| ports.iter().any(|it| it.mode == PortMode::Trunk))
            else {
                continue;
            };
            let carried = |port: &Switchport| port.untagged_vlan().filter(|vlan| port.allows(*vlan));
            // VLAN 1 is untagged by default on some systems, and is mostly not in use.
            let is_tagged_there = |vlan: u16, far: &Switchport| vlan != 1 && far.allows(vlan);
            let differ = match (carried(one), carried(other)) {
                (Some(its), Some(others)) => its != others,
                (Some(vlan), None) => is_tagged_there(vlan, other),
                (None, Some(vlan)) => is_tagged_there(vlan, one),
                (None, None) => false,
            };
            if differ {
                symptoms.push(link.symptom(
                    0,
                    Severity::Warning,
                    Evidence { ends: link.ends.clone(), ports: ports.map(Clone::clone) },
                ));
            }
        }
        symptoms
    }
}

pub struct Evidence {
    ends: [End; 2],
    ports: [Switchport; 2],
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [one, other] = self.ports.each_ref().map(|port| match (port.access_vlan, port.native_vlan) {
            (Some(vlan), _) => format!("is an access port in VLAN {vlan}"),
            (None, Some(vlan)) => format!("has native VLAN {vlan}"),
            (None, None) => "has no native VLAN".into(),
        });
        write!(f, "{} {one}, and {} {other}", self.ends[0], self.ends[1])
    }
}
