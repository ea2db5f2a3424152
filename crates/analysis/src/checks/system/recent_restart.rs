use std::fmt;

use netsextant_model::state::{State, Table, rough_time};

use crate::checks::{BlindSpot, Check, Network, NextStep, Place, Severity, Symptom};

const RECENT_SECONDS: u64 = 3600;

pub struct RecentRestart;

impl Check for RecentRestart {
    const ID: &str = "recent-restart";
    const TITLE: &str = "recent restart";
    const ABOUT: &str = "A device that started less than an hour ago. A crash or a power cut explains much \
        that is seen elsewhere.";
    const SUBJECT: Option<&str> = Some("uptime");
    const NEEDS: &[Table] = &[Table::Facts];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            let Some(uptime) = uptime(&device.state).filter(|it| *it < RECENT_SECONDS) else { continue };
            symptoms.push(Symptom {
                place: Place::of_device(device),
                severity: Severity::Warning,
                evidence: Evidence { device: device.name.clone(), uptime },
                next: NextStep::Logs { device: device.name.clone(), since: Some("2h") },
            });
        }
        symptoms
    }

    fn blind_spot(state: &State) -> Option<BlindSpot> {
        uptime(state).is_none().then_some(BlindSpot::NotInReply)
    }
}

fn uptime(state: &State) -> Option<u64> {
    state.facts()?.uptime_seconds
}

pub struct Evidence {
    device: String,
    uptime: u64,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} has been up for {}", self.device, rough_time(self.uptime))
    }
}
