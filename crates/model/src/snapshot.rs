//! What is known of a snapshot without opening it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;

#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    /// In seconds since 1970.
    pub taken: i64,
    pub who: String,
    pub target: String,
    pub coverage: Coverage,
    /// Those whose states it holds.
    #[serde(default)]
    pub devices: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<Late>,
}

/// Devices that were still being read when the call answered. Whoever took the snapshot may have changed them by then.
#[derive(Clone, Serialize, Deserialize)]
pub struct Late {
    pub devices: BTreeSet<String>,
    /// When the last of them had been read, in seconds since 1970.
    pub until: i64,
}

impl Label {
    /// How long after the snapshot's own time this device may have been read, if it was late.
    pub fn delay_of(&self, device: &str) -> Option<u64> {
        let late = self.late.as_ref().filter(|late| late.devices.contains(device))?;
        Some(late.until.saturating_sub(self.taken).max(0).unsigned_abs())
    }

    /// As if only the devices that `covers` takes had been asked. None if it holds none of them.
    /// `names_others` says that its target holds a name which the caller may not know of.
    pub fn within(mut self, covers: impl Fn(&str) -> bool, names_others: bool) -> Option<Self> {
        self.devices.retain(|device| covers(device));
        if let Some(late) = &mut self.late {
            late.devices.retain(|device| covers(device));
        }
        self.late.take_if(|late| late.devices.is_empty());
        let coverage = &mut self.coverage;
        coverage.failed.retain(|gap| covers(&gap.device));
        coverage.pending.retain(|device| covers(device));
        let failed: BTreeSet<&String> = coverage.failed.iter().map(|gap| &gap.device).collect();
        coverage.answered_in_part = self.devices.iter().filter(|device| failed.contains(device)).count();
        coverage.answered = self.devices.len() - coverage.answered_in_part;
        let total = coverage.answered + failed.len() + coverage.pending.len();

        if total < std::mem::replace(&mut coverage.total, total) || names_others {
            self.target = self.devices.join(",");
        }
        (!self.devices.is_empty()).then_some(self)
    }
}
