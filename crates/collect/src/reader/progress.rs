//! How far the reading of one table has come.

use netsextant_model::failure::Failure;
use netsextant_model::state::{Status, Table};

pub struct Progress {
    pub table: Table,
    /// Some command's reply was understood.
    pub was_read: bool,
    pub gaps: Vec<Failure>,
    /// What the device said in place of the table.
    pub absence: Option<Status>,
}

impl Progress {
    pub fn of(table: Table) -> Self {
        Self { table, was_read: false, gaps: Vec::new(), absence: None }
    }

    pub fn into_status(mut self) -> Status {
        match (self.was_read, self.gaps.is_empty()) {
            (true, true) => Status::Complete(()),
            (true, false) => Status::Partial((), self.gaps),
            (false, true) => self.absence.unwrap_or(Status::Unsupported(None)),
            (false, false) => Status::Failed(self.gaps.swap_remove(0)),
        }
    }
}
