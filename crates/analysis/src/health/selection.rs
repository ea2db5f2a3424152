//! Which checks a call runs.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use netsextant_model::names::{did_you_mean, excerpt};
use netsextant_model::state::Table;

use crate::Wiring;
use crate::checks::{CHECKS, Registered};

/// In the registry's order.
pub struct Selection(pub(super) Vec<&'static Registered>);

impl Selection {
    /// From ids and areas, joined by commas. With none, it has every check.
    pub fn of(names: Option<&str>) -> Result<Self, String> {
        let names = names.unwrap_or_default().to_ascii_lowercase().replace('_', "-");
        let names: Vec<&str> = names.split([',', ' ']).filter(|it| !it.is_empty()).collect();
        if let Some(unknown) = names.iter().find(|name| !CHECKS.iter().any(|check| check.is_called(name))) {
            let areas: BTreeSet<&str> = CHECKS.iter().map(|check| check.area).collect();
            let known: IndexSet<&str> = CHECKS.iter().flat_map(|check| [check.id, check.area]).collect();
            return Err(format!(
                "`{}` is no check's id and no area{}; the areas are {}",
                excerpt(unknown, 60),
                did_you_mean(unknown, known),
                Vec::from_iter(areas).join(", ")
            ));
        }
        let is_chosen =
            |check: &&Registered| names.is_empty() || names.iter().any(|name| check.is_called(name));
        Ok(Self(CHECKS.iter().filter(is_chosen).collect()))
    }

    /// What must be read of each device.
    pub fn tables(&self) -> Vec<Table> {
        let needed =
            self.0.iter().flat_map(|check| check.needs.iter().chain(check.also_reads)).chain(&Wiring::TABLES);
        needed.copied().collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn read_config(&self) -> bool {
        self.0.iter().any(|check| check.reads_config)
    }

    /// Whether a verdict would name a check that sees nothing without an earlier reading.
    pub fn names_a_check_of_the_past(&self) -> bool {
        !self.is_whole() && self.0.iter().any(|check| check.needs_history)
    }

    pub fn is_whole(&self) -> bool {
        self.0.len() == CHECKS.len()
    }
}
