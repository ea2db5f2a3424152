//! Whether FRR's stopped daemons are meant to run.

use netsextant_model::state::{Purpose, StoppedDaemon};
use netsextant_platforms::state::daemons::{read_files, read_watchfrr};

use super::Reader;

impl Reader<'_> {
    /// Where neither the files nor watchfrr can be read, the purpose stays unknown.
    pub(super) async fn judge_stopped_daemons(&mut self) {
        let stopped = std::mem::take(&mut self.stopped_daemons);
        let mut purposes = vec![Purpose::Unknown; stopped.len()];
        if !stopped.is_empty()
            && !self.session.is_lost()
            && let Ok(reply) = self.session.read(&read_files()).await
        {
            purposes = stopped.iter().map(|daemon| daemon.purpose_in_files(reply.as_str())).collect();
        }
        if purposes.contains(&Purpose::Unknown)
            && !self.session.is_lost()
            && let Ok(reply) = self.session.read(&read_watchfrr()).await
        {
            for (daemon, purpose) in stopped.iter().zip(&mut purposes) {
                if *purpose == Purpose::Unknown {
                    *purpose = daemon.purpose_in_watchfrr(reply.as_str());
                }
            }
        }
        for (daemon, purpose) in stopped.into_iter().zip(purposes) {
            self.state.stopped_daemons.push(StoppedDaemon {
                name: daemon.name,
                table: daemon.table,
                purpose,
            });
        }
    }
}
