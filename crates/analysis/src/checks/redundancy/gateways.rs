//! What the checks of HSRP and VRRP share.

use std::fmt;

use netsextant_model::state::{Table, VirtualAddress};
use netsextant_platforms::state::Topic;

use crate::checks::{NextStep, Place, Severity, Symptom};
use crate::redundancy::Gateway;
use crate::{End, in_vrf};

/// One for each router of the gateway.
pub fn symptoms(gateway: &Gateway, severity: Severity) -> impl Iterator<Item = Symptom<Evidence>> {
    let devices = gateway.routers.iter().map(|(device, _)| device.name.clone()).collect();
    let place = Place { name: format!("{}{}", gateway.address, in_vrf(&gateway.routers[0].1.vrf)), devices };
    gateway.routers.iter().map(move |(device, row)| Symptom {
        place: place.clone(),
        severity,
        evidence: Evidence { at: End::of(device, &row.interface), row: (*row).clone() },
        next: NextStep::about(device, Topic::Feature(Table::Fhrp)),
    })
}

pub struct Evidence {
    pub at: End,
    pub row: VirtualAddress,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {} in {}", self.at, self.row.state, self.row.title())?;
        self.row.priority.iter().try_for_each(|priority| write!(f, ", with priority {priority}"))
    }
}
