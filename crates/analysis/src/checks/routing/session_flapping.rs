use std::fmt;

use netsextant_model::state::Table;

use crate::checks::{Check, Network, NextStep, Severity, Symptom, past};
use crate::sessions::{SESSION_TABLES, SESSIONS};

pub struct SessionFlapping;

impl Check for SessionFlapping {
    const ID: &str = "session-flapping";
    const TITLE: &str = "session flapping";
    const ABOUT: &str = "A session of BGP, OSPF, IS-IS, EIGRP, BFD or LDP that the history has seen go down `flaps` \
        times or more within `recent_minutes`. It can see at most one between two readings, so it is of most use \
        with `history.every`.";
    const SUBJECT: Option<&str> = None;
    const NEEDS: &[Table] = &[];
    const ALSO_READS: &[Table] = &SESSION_TABLES;
    const NEEDS_HISTORY: bool = true;

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let (thresholds, mut symptoms) = (&network.thresholds, Vec::new());
        for device in network.fleet.all() {
            for kind in &SESSIONS {
                let all = past::downs(device, kind, thresholds).into_iter();
                for (name, (row, downs)) in all.filter(|(_, (_, downs))| *downs >= thresholds.flaps) {
                    let session = format!("{} {} {name}", device.name, kind.title);
                    symptoms.push(Symptom {
                        place: past::place_of_session(network, device, kind, row),
                        severity: Severity::Warning,
                        evidence: Evidence { session, downs, minutes: thresholds.recent_minutes },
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
    downs: u64,
    minutes: u64,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { session, downs, minutes } = self;
        write!(f, "{session} has gone down at least {downs} times in the last {minutes} minutes")
    }
}
