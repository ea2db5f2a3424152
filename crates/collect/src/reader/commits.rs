//! The changes of the configuration, with their ages by the device's own clock.

use super::{Progress, Reader};
use crate::DeviceClock;

impl Reader<'_> {
    pub(super) async fn commits(&mut self, progress: &mut Progress) {
        self.sources(progress).await;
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
