//! One check on one device.

mod absent;
mod block;
mod configuration;
mod exactly;
mod hazards;
mod near_miss;
mod present;
mod remedy;
mod subjects;
mod table;

use indexmap::IndexSet;
use netsextant_model::names::{excerpt, listed};
use netsextant_model::state::State;
use netsextant_platforms::configuration::Edits;

use self::block::Position;
pub use self::configuration::judge_lines;
pub use self::hazards::JudgedDevice;
pub use self::remedy::{Remedy, lines_that_mend};
pub use self::table::judge_table;
use crate::version::Allowed;

/// One way in which a device does not keep a rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Deviation {
    /// A clause about the device, such as "lacks `ntp server 10.0.0.1`".
    pub what: String,
    /// The block or the row that it is about.
    pub place: Option<String>,
    /// What the device has in place of what it should.
    pub instead: Option<String>,
}

/// What a check found.
#[derive(Default)]
pub struct Judgement {
    /// False where the device has no block or row that the check is about.
    pub applies: bool,
    pub deviations: Vec<Deviation>,
    /// Why there may be more deviations.
    pub doubt: Option<String>,
    /// What would remove the deviations.
    pub edits: Edits,
    /// Each block that lacks a line, or has one too many.
    blocks: IndexSet<Position>,
    /// Why the edits would not be enough, or would do too much.
    pub obstacle: Option<String>,
    /// Each line that took the device's values, and the same with their names.
    pub substitutions: Vec<(String, String)>,
}

impl Deviation {
    pub fn new(what: String, place: Option<String>) -> Self {
        Self { what, place, instead: None }
    }
}

impl Judgement {
    pub fn unknown(cause: impl Into<String>) -> Self {
        Self { applies: true, doubt: Some(cause.into()), ..Self::default() }
    }

    fn object(&mut self, obstacle: impl Into<String>) {
        self.obstacle.get_or_insert_with(|| obstacle.into());
    }

    fn doubt(&mut self, cause: impl Into<String>) {
        self.applies = true;
        self.doubt.get_or_insert_with(|| cause.into());
    }
}

pub fn judge_version(allowed: &[Allowed], state: &State) -> Judgement {
    let Some(version) = state.facts().and_then(|facts| facts.version.as_deref()) else {
        return Judgement::unknown("its version was not read");
    };
    let verdicts: Vec<Option<bool>> = allowed.iter().map(|it| it.allows(version)).collect();
    let version = excerpt(version, 80);
    let written: Vec<&str> = allowed.iter().map(|it| it.written.as_str()).collect();
    let written = listed(&written, "or");
    if verdicts.contains(&Some(true)) {
        Judgement { applies: true, ..Judgement::default() }
    } else if let Some(train) = allowed.iter().find(|it| it.may_mean_the_train_of(&version)) {
        let train = &train.written;
        Judgement::unknown(format!(
            "it runs {version}; if {train} stands for all of its releases, write {train}.*"
        ))
    } else if verdicts.contains(&None) {
        Judgement::unknown(format!("its version {version} can't be put in order with {written}"))
    } else {
        let deviations = vec![Deviation::new(format!("runs {version}, not {written}"), None)];
        Judgement { applies: true, deviations, ..Judgement::default() }
    }
}
