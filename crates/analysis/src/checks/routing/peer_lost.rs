use std::fmt;

use netsextant_model::state::Table;

use crate::checks::past::{self, When};
use crate::checks::{Check, Network, NextStep, Symptom};
use crate::sessions::{SESSION_TABLES, SESSIONS};

pub struct PeerLost;

impl Check for PeerLost {
    const ID: &str = "peer-lost";
    const TITLE: &str = "peer gone";
    const ABOUT: &str = "A peer of BGP, OSPF, IS-IS, EIGRP, BFD or LDP that used to be listed, and is listed no more. \
        It takes the history, and so finds a session that was deleted, or one neighbour of several that has left a \
        LAN. It is told for `lost_hours`, as a notice after `recent_minutes`. A peer that was never seen up is left out.";
    const SUBJECT: Option<&str> = None;
    const NEEDS: &[Table] = &[];
    const ALSO_READS: &[Table] = &SESSION_TABLES;
    const NEEDS_HISTORY: bool = true;

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all().filter(|it| !it.state.details.past.is_empty()) {
            for kind in &SESSIONS {
                let name_of = kind.table.schema().name_of;
                let earlier = device.state.details.past.iter().filter(|it| it.table == kind.table);
                let were_up: Vec<String> = earlier
                    .filter_map(|it| it.row.before.as_ref().filter(|row| kind.is_up(Some(row))))
                    .map(name_of)
                    .collect();
                let losses = past::losses(device, kind.table, &network.thresholds, |row| {
                    were_up.contains(&name_of(row))
                });
                let listed: Vec<String> =
                    device.state.each_row(kind.table).map(|row| name_of(&row)).collect();
                for loss in losses.into_iter().filter(|it| !listed.contains(&name_of(it.row))) {
                    let session = format!("{} {} {}", device.name, kind.title, name_of(loss.row));
                    symptoms.push(Symptom {
                        place: past::place_of_session(network, device, kind, loss.row),
                        severity: loss.when.severity(&network.thresholds),
                        evidence: Evidence { session, when: loss.when },
                        next: NextStep::Timeline { device: device.name.clone() },
                    });
                }
            }
        }
        symptoms
    }
}

pub struct Evidence {
    session: String,
    when: When,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is no longer listed; {}", self.session, self.when)
    }
}
