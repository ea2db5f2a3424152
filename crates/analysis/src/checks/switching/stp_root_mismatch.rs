use std::collections::HashMap;
use std::fmt;

use netsextant_model::mac::Mac;
use netsextant_model::state::{StpPort, StpRole, StpState, Table};
use netsextant_platforms::state::Topic;

use super::switch_links::switch_links;
use crate::End;
use crate::checks::{Check, Network, NextStep, Severity, Symptom};

pub struct StpRootMismatch;

impl Check for StpRootMismatch {
    const ID: &str = "stp-root-mismatch";
    const TITLE: &str = "spanning tree differs across a link";
    const ABOUT: &str = "Both ends of a link forward as designated ports, and their switches have different roots. \
        They don't hear each other's BPDUs, so spanning tree would not stop a loop through this link. That is \
        also so where BPDUs are filtered on purpose. MST's instances other than the common one are not compared.";
    const SUBJECT: Option<&str> = Some("spanning tree");
    const NEEDS: &[Table] = &[Table::Stp];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut by_port = HashMap::<End, Vec<&StpPort>>::new();
        for device in network.fleet.all() {
            let is_designated =
                |it: &&StpPort| it.role == Some(StpRole::Designated) && it.state == StpState::Forwarding;
            for it in device.state.stp.seen().iter().filter(is_designated).filter(|it| tree_of(it).is_some())
            {
                by_port.entry(End::of(device, &it.interface)).or_default().push(it);
            }
        }
        let mut symptoms = Vec::new();
        for link in switch_links(network) {
            let [Some(near), Some(far)] = link.ends.each_ref().map(|end| by_port.get(end)) else { continue };
            let far: HashMap<_, _> = far.iter().map(|it| (tree_of(it), it.root)).collect();
            let differing = near.iter().find_map(|it| {
                let roots = [it.root?, (*far.get(&tree_of(it))?)?];
                (roots[0] != roots[1]).then(|| Evidence {
                    ends: link.ends.clone(),
                    instance: it.instance.clone(),
                    roots,
                })
            });
            let next = NextStep::about(link.devices[0], Topic::Feature(Table::Stp));
            symptoms.extend(
                differing.map(|evidence| Symptom { next, ..link.symptom(0, Severity::Warning, evidence) }),
            );
        }
        symptoms
    }
}

/// The same for two switches' rows of one tree. A Linux bridge, whatever its name, runs the common tree.
fn tree_of(port: &StpPort) -> Option<&str> {
    match port.instance.split_once(' ') {
        Some(("vlan", _)) => Some(&port.instance),
        Some(("mst", number)) if number != "0" => None,
        _ => Some("mst 0"),
    }
}

pub struct Evidence {
    ends: [End; 2],
    instance: String,
    roots: [Mac; 2],
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ends: [near, far], instance, roots: [one, other] } = self;
        write!(f, "in {instance}, {near} is designated with the root {one}, and {far} with the root {other}")
    }
}
