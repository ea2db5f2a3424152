//! What the operator sets under `health`: when a measurement counts as a fault, and which findings are known.

use jiff::civil::Date;
use regex::Regex;

#[derive(Clone, Debug, Default)]
pub struct HealthSettings {
    pub thresholds: Thresholds,
    pub silences: Vec<Silence>,
}

/// A measurement that reaches one of these is a finding.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub cpu_percent: u64,
    pub memory_percent: u64,
    pub disk_percent: u64,
    /// Of an interface's speed, in either direction.
    pub utilisation_percent: u64,
    /// Of the packets that an interface has handled, in thousandths. Discards that are rising always count.
    pub discards_per_thousand: u64,
    /// The same for errors.
    pub errors_per_thousand: u64,
    /// How often a link or a session has gone down.
    pub flaps: u64,
    /// How long ago a restart or the last flap may be, and still be told.
    pub recent_minutes: u64,
    /// How long a neighbour or a peer is missed, from when it was first seen to be gone.
    pub lost_hours: u64,
    pub clock_offset_ms: u64,
    /// Of a BGP peer's limit on prefixes.
    pub prefix_limit_percent: u64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            cpu_percent: 90,
            memory_percent: 95,
            disk_percent: 95,
            utilisation_percent: 90,
            discards_per_thousand: 1,
            errors_per_thousand: 1,
            flaps: 3,
            recent_minutes: 60,
            lost_hours: 24,
            clock_offset_ms: 1000,
            prefix_limit_percent: 90,
        }
    }
}

impl Thresholds {
    pub fn recent_seconds(&self) -> u64 {
        self.recent_minutes.saturating_mul(60)
    }
}

/// A finding that the operator knows of.
#[derive(Clone, Debug, Default)]
pub struct Silence {
    /// A check's id, or an area.
    pub check: String,
    /// Patterns, of which one must match a device of the finding. With none, any device will do.
    pub devices: Vec<Regex>,
    /// It must match the finding's place or a line of its evidence.
    pub pattern: Option<Regex>,
    pub reason: String,
    /// The last day on which it holds.
    pub until: Option<Date>,
}
