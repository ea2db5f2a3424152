//! A call, and what its caller gets back.

use netsextant_access::recording::Provenance;
use netsextant_changes::ApprovalQuestion;
use netsextant_model::caller::Caller;
use netsextant_model::coverage::{Coverage, Note};
use tokio::time::Instant;

pub struct Call {
    pub caller: Caller,
    pub audience: Audience,
    /// A model's time counts from here.
    pub began: Instant,
    /// Told how many devices are done, and of how many.
    pub progress: Box<dyn Fn(usize, usize) + Send + Sync>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Gets a bounded text within the call limit, and a handle to the rest.
    Model,
    /// Waits for every device and gets the whole text.
    Person,
    /// Waits for every device and gets rows.
    Program,
}

#[derive(Default)]
pub struct Reply {
    /// Empty for a program.
    pub text: String,
    pub coverage: Coverage,
    pub notes: Vec<Note>,
    /// Only for a program.
    pub rows: Vec<serde_json::Value>,
    /// A check found something.
    pub has_findings: bool,
    /// A change waits for this to be put to a person. The text is for where that can't be done.
    pub question: Option<ApprovalQuestion>,
    /// Of the recording that answered, if one did.
    pub replayed: Option<Provenance>,
}

impl Reply {
    /// Whether there is nothing but failure to tell.
    pub fn is_failure(&self) -> bool {
        let coverage = &self.coverage;
        coverage.answered + coverage.answered_in_part + coverage.pending.len() == 0 && coverage.total > 0
    }
}
