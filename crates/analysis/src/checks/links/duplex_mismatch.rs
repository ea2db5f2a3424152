use netsextant_model::state::Table;

use super::both_ends::{Mismatch, links_up};
use crate::checks::{Check, Network, Severity, Symptom};

pub struct DuplexMismatch;

impl Check for DuplexMismatch {
    const ID: &str = "duplex-mismatch";
    const TITLE: &str = "duplex mismatch";
    const ABOUT: &str = "One end of a cable runs at half duplex and the other at full. The link stays up, \
        and loses packets under load.";
    const SUBJECT: Option<&str> = Some("links");
    const NEEDS: &[Table] = &[Table::Interfaces];

    type Evidence = Mismatch<String>;

    fn run(network: &Network) -> Vec<Symptom<Mismatch<String>>> {
        let cables = links_up(network).filter(|ends| ends.link.is_cable);
        cables
            .filter_map(|ends| {
                ends.mismatch(network, Severity::Warning, "duplex", ends.ports.map(|it| it.duplex.clone()))
            })
            .collect()
    }
}
