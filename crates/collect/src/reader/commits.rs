//! The changes of the configuration, with their ages by the device's own clock.

use netsextant_model::failure::{Failure, FailureKind};

use super::{Progress, Reader};
use crate::DeviceClock;

impl Reader<'_> {
    pub(super) async fn commits(&mut self, progress: &mut Progress) {
        let earlier_failures = self.failures.len();
        self.sources(progress).await;
        // Many devices keep no log that the account may read, which fails only a question about commits.
        let is_refused =
            |gap: &mut Failure| matches!(gap.kind, FailureKind::CommandFailed | FailureKind::Barred);
        if let Some(refusal) = progress.gaps.pop_if(is_refused) {
            self.failures.truncate(earlier_failures);
            progress.denial = Some(refusal);
        }
        if self.rows.commits.is_empty() {
            return;
        }
        let Some(clock) = DeviceClock::read(&mut self.session).await else {
            return self.notes.push("its clock could not be read, so its commits have no ages".into());
        };
        for commit in &mut self.rows.commits {
            commit.age_seconds = clock.age_of(&commit.time);
        }
    }
}
