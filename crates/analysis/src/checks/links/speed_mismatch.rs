use std::fmt;

use netsextant_model::state::Table;

use super::both_ends::{Mismatch, links_up};
use crate::checks::{Check, Network, Severity, Symptom};

pub struct SpeedMismatch;

impl Check for SpeedMismatch {
    const ID: &str = "speed-mismatch";
    const TITLE: &str = "speed mismatch";
    const ABOUT: &str = "The two ends of a cable report different speeds.";
    const SUBJECT: Option<&str> = Some("links");
    const NEEDS: &[Table] = &[Table::Interfaces];

    type Evidence = Mismatch<Speed>;

    fn run(network: &Network) -> Vec<Symptom<Mismatch<Speed>>> {
        let cables = links_up(network).filter(|ends| ends.link.is_cable);
        cables
            .filter_map(|ends| {
                ends.mismatch(
                    network,
                    Severity::Warning,
                    "speed",
                    ends.ports.map(|it| it.speed_mbps.map(Speed)),
                )
            })
            .collect()
    }
}

#[derive(PartialEq)]
pub struct Speed(u64);

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} Mb/s", self.0)
    }
}
