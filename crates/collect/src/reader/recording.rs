//! Which of the tables that were read go into the history.

use netsextant_access::runtime::block_if_large;
use netsextant_model::state::{State, Table};
use netsextant_model::time::Period;

use super::Reader;
use crate::Wanted;

/// About how long a stored row is.
const ROW_BYTES: usize = 200;

impl Reader<'_> {
    pub(super) fn record(&self, state: &State, wanted: &Wanted, period: Period) {
        let rows: usize = Table::ALL.into_iter().map(|table| state.count(table)).sum();
        block_if_large(rows * ROW_BYTES, || {
            for table in Table::ALL.into_iter().filter(|table| is_as_always(state, *table, wanted)) {
                self.history.record_table(&self.session.device().name, state, table, period);
            }
        });
    }
}

/// A table that one question reads in a way of its own would pass for a change.
fn is_as_always(state: &State, table: Table, wanted: &Wanted) -> bool {
    match table {
        Table::Routes => wanted.vrf.is_none() && wanted.prefix.is_none(),
        // The addresses, which tell what VRFs there are, were then left out.
        _ if table.schema().has_vrfs && wanted.prefix.is_some() => false,
        // An anycast gateway's state is its interface's, where that was read.
        Table::Fhrp => {
            state.fhrp.seen().is_empty() || (state.interfaces.was_answered() && !wanted.takes_configured_fhrp)
        }
        _ => true,
    }
}
