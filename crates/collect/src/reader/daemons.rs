//! Whether the routing daemons that are not running are meant to.

use netsextant_model::state::{Purpose, StoppedDaemon};

use super::Reader;

impl Reader<'_> {
    /// `words` are what the device said in place of a table.
    pub(super) fn note_stopped_daemon(&mut self, words: &str) {
        if let Some(daemon) =
            self.profile.tables.daemons.as_ref().and_then(|daemons| (daemons.stopped)(words))
            && self.stopped_daemons.iter().all(|known| known.name != daemon.name)
        {
            self.stopped_daemons.push(daemon);
        }
    }

    /// Where no sign can be read, the purpose stays unknown.
    pub(super) async fn judge_stopped_daemons(&mut self) {
        let mut purposes = vec![Purpose::Unknown; self.stopped_daemons.len()];
        for sign in self.profile.tables.daemons.as_ref().map_or(&[][..], |daemons| daemons.signs) {
            if purposes.contains(&Purpose::Unknown)
                && !self.session.is_lost()
                && let Ok(reply) = self.session.read(&(sign.read)()).await
            {
                for (daemon, purpose) in self.stopped_daemons.iter().zip(&mut purposes) {
                    if *purpose == Purpose::Unknown {
                        *purpose = (sign.purpose)(daemon, reply.as_str());
                    }
                }
            }
        }
        for (daemon, purpose) in self.stopped_daemons.iter().zip(purposes) {
            self.rows.details.stopped_daemons.push(StoppedDaemon {
                name: daemon.name.into(),
                table: daemon.table,
                purpose,
            });
        }
    }
}
