//! What each device of the inventory says of itself, its neighbours and its addresses, for a lab's discovery.

use netsextant_analysis::Fleet;
use netsextant_collect::{Collector, Wanted, Window};
use netsextant_model::Error;
use netsextant_model::state::Table;

use crate::{Call, Engine};

impl Engine {
    /// The fleet has every device whose platform is known, and its coverage says what could not be read. No session
    /// is kept.
    pub async fn observe(&self, at_once: usize, call: &Call) -> Result<Fleet, Error> {
        let job = self.job(call, "discover_topology", None)?;
        let tables = [Table::Facts, Table::Interfaces, Table::Addresses, Table::Neighbors];
        let collector = Collector { window: Window::AtWork(at_once), ..job.collector() };
        let mut collection = collector.start(
            job.select_or_all(None)?,
            Wanted { ends_session: true, ..Wanted::of(&tables) },
            None,
        );
        collection.gather(None, &call.progress).await;
        Ok(collection.fleet_with_unread())
    }
}
