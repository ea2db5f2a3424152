use std::fmt;

use netsextant_model::state::{LinkState, Table, cell};

use crate::End;
use crate::checks::past::{self, When};
use crate::checks::{Check, Network, NextStep, Symptom};

pub struct NeighborLost;

impl Check for NeighborLost {
    const ID: &str = "neighbor-lost";
    const TITLE: &str = "neighbour gone";
    const ABOUT: &str = "A device of the inventory that a port used to hear by LLDP or CDP, and hears no more. It \
        takes the history, and so finds a failed link that no address or description gives away. It is told for \
        `lost_hours`, as a notice after `recent_minutes`. A port that is shut down is left out, and so is a cable that \
        was moved to another port.";
    const SUBJECT: Option<&str> = None;
    const NEEDS: &[Table] = &[];
    const NEEDS_HISTORY: bool = true;

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let (fleet, mut symptoms) = (network.fleet, Vec::new());
        for device in fleet.all() {
            for loss in past::losses(device, Table::Neighbors, &network.thresholds, |_| true) {
                let [port, advertised, far_port] = ["interface", "neighbor", "neighbor_interface"]
                    .map(|it| loss.row.get(it).map(cell).unwrap_or_default());
                let Some(neighbor) = fleet.resolve(&advertised) else { continue };
                let is_heard = device.state.neighbors.seen().iter().any(|it| {
                    let is_that_cable = device.is_same(&it.interface, &port)
                        || it.neighbor_interface.as_ref() == Some(&far_port);
                    is_that_cable && fleet.resolve(&it.neighbor) == Some(neighbor)
                });
                let is_shut = device.port(&port).is_some_and(|it| it.state == LinkState::Shut);
                if !is_heard && !is_shut {
                    let end = End::of(device, &port);
                    symptoms.push(Symptom {
                        place: network.place_of(&end),
                        severity: loss.when.severity(&network.thresholds),
                        next: NextStep::Timeline { device: device.name.clone() },
                        evidence: Evidence {
                            end,
                            neighbor: format!("{neighbor} {far_port}"),
                            when: loss.when,
                        },
                    });
                }
            }
        }
        symptoms
    }
}

pub struct Evidence {
    end: End,
    neighbor: String,
    when: When,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} no longer hears {}; {}", self.end, self.neighbor.trim_end(), self.when)
    }
}
