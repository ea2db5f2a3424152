//! A call, and what its caller gets back.

use std::borrow::Cow;

use netsextant_access::recording::Provenance;
use netsextant_changes::ApprovalQuestion;
use netsextant_compliance::Assessment;
use netsextant_model::caller::Caller;
use netsextant_model::coverage::{Coverage, Note};
use serde_json::Value;
use tokio::time::Instant;

use crate::answer::Packed;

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
    /// Of a health check or a timeline: the sentences that sum up the rows, and say what was not checked or seen.
    /// A health check has none if no device answered.
    pub verdict: Option<String>,
    /// Only for a program.
    pub rows: Vec<Value>,
    /// The same, where there may be millions. Each line is one row's JSON.
    pub packed_rows: Vec<Packed>,
    /// A check found something.
    pub has_findings: bool,
    /// All results of an audit.
    pub assessment: Option<Assessment>,
    /// A change waits for this to be put to a person. The text is for where that can't be done.
    pub question: Option<ApprovalQuestion>,
    /// Of the recording that answered, if one did.
    pub replayed: Option<Provenance>,
}

impl Reply {
    /// All rows, made as they are needed.
    pub fn each_row(&self) -> impl Iterator<Item = Cow<'_, Value>> + Clone {
        let unpack =
            |part: &Packed| part.text().lines().flat_map(serde_json::from_str).collect::<Vec<Value>>();
        self.rows.iter().map(Cow::Borrowed).chain(self.packed_rows.iter().flat_map(unpack).map(Cow::Owned))
    }

    /// The picture, where a program asked for one.
    pub fn svg(&self) -> Option<&str> {
        self.rows.first()?["svg"].as_str()
    }

    /// Whether there is nothing but failure to tell.
    pub fn is_failure(&self) -> bool {
        let coverage = &self.coverage;
        coverage.answered + coverage.answered_in_part + coverage.pending.len() == 0 && coverage.total > 0
    }
}
