//! What concerns several tables at once.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{Facts, Route, Rows, State, Table};
use crate::names::natural_order;
use crate::state::compare::{Difference, compare, is_churn};
use crate::state::reading::{Reading, StoredStatus};

/// A state as a snapshot stores it. A table that a release did not have yet was not asked for.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StoredState {
    status: BTreeMap<Table, StoredStatus>,
    read_during: [i64; 2],
    #[serde(flatten)]
    rows: Rows,
}

impl From<StoredState> for State {
    fn from(StoredState { status, read_during, rows }: StoredState) -> Self {
        Self::new(
            rows,
            status.into_iter().map(|(table, status)| (table, status.into())).collect(),
            read_during,
        )
    }
}

impl State {
    /// None where they were not read.
    pub fn facts(&self) -> Option<&Facts> {
        self.facts.seen().first()
    }

    /// How many routes a routing table has, whether they were listed or only counted. `name` is `VRF FAMILY`.
    pub fn size_of_table(&self, name: &str) -> u64 {
        let listed = || self.routes.seen().iter().filter(|route| route.table_name() == name).count() as u64;
        self.details.large_tables.get(name).copied().unwrap_or_else(listed)
    }

    /// What differs in one table of a later state of the same device, without what moves by itself.
    pub fn compare(&self, later: &Self, table: Table) -> Vec<Difference> {
        let elapsed = (later.read_during[0] - self.read_during[1]).try_into().unwrap_or(0);
        let only_counted: BTreeSet<&String> =
            self.details.large_tables.keys().chain(later.details.large_tables.keys()).collect();
        let mut differences = if table == Table::Routes && !only_counted.is_empty() {
            self.compare_counted_routes(later, &only_counted)
        } else {
            self.compare_rows(later, table, elapsed)
        };
        differences.sort_by(|a, b| natural_order(&a.key, &b.key));
        differences
    }

    /// A routing table that either side only counted is compared by its size.
    fn compare_counted_routes(&self, later: &Self, only_counted: &BTreeSet<&String>) -> Vec<Difference> {
        let [old, new] = [self, later].map(|state| {
            let is_listed = |route: &&Route| !only_counted.contains(&route.table_name());
            Reading::new(
                state.routes.status(),
                state.routes.seen().iter().filter(is_listed).cloned().collect(),
            )
        });
        let mut differences = compare(&old, &new, 0);
        for &name in only_counted.iter().filter(|_| old.is_complete() && new.is_complete()) {
            let [was, is] = [self, later].map(|state| state.size_of_table(name));
            if !is_churn(was, is) {
                differences.push(Difference { key: name.clone(), change: format!("{was} -> {is} routes") });
            }
        }
        differences
    }
}

#[cfg(test)]
mod tests {
    use super::super::{BgpPeer, BgpState};
    use super::*;
    use crate::state::DEFAULT_VRF;

    fn with_peers(peers: &[(&str, u64, u64)]) -> State {
        let row = |&(peer, prefixes, age): &(&str, u64, u64)| BgpPeer {
            vrf: DEFAULT_VRF.into(),
            peer: peer.into(),
            state: BgpState::Established,
            prefixes: Some(prefixes),
            for_seconds: Some(age),
            ..BgpPeer::default()
        };
        State { bgp: Reading::Complete(peers.iter().map(row).collect()), ..State::default() }
    }

    fn told(before: &State, after: &State, table: Table) -> Vec<String> {
        before.compare(after, table).iter().map(|it| format!("{}: {}", it.key, it.change)).collect()
    }

    #[test]
    fn churn_is_left_out_and_a_loss_is_not() {
        let before = with_peers(&[("a", 812, 9), ("b", 950_000, 9), ("c", 5, 900), ("d", 1, 9)]);
        let whole = with_peers(&[("a", 0, 99), ("b", 950_412, 99), ("c", 5, 20)]);
        let partial =
            State { bgp: Reading::Partial(whole.bgp.seen().to_vec(), Vec::new()), ..State::default() };
        assert_eq!(
            told(&before, &partial, Table::Bgp),
            ["peer a: 812 -> 0 prefixes", "peer c: was reset 20s ago"]
        );
        assert_eq!(told(&before, &whole, Table::Bgp)[2], "peer d: gone (was established)");
    }

    #[test]
    fn a_session_that_is_older_than_it_was_may_still_have_been_reset() {
        let before = with_peers(&[("a", 1, 12), ("b", 1, 12)]);
        let after = State { read_during: [50, 51], ..with_peers(&[("a", 1, 47), ("b", 1, 61)]) };
        assert_eq!(told(&before, &after, Table::Bgp), ["peer a: was reset 47s ago"]);
    }

    #[test]
    fn a_full_table_that_shrinks_is_one_line() {
        let route = Route { vrf: DEFAULT_VRF.into(), ..Route::default() };
        let mut before = State { routes: Reading::Complete(Vec::new()), ..State::default() };
        before.details.large_tables.insert(route.table_name(), 950_000);
        let after = State { routes: Reading::Complete(vec![route]), ..State::default() };
        assert_eq!(told(&before, &after, Table::Routes), ["default IPv4: 950000 -> 1 routes"]);
    }

    #[test]
    fn a_stored_state_opens_with_the_same_rows_and_statuses() {
        let state =
            State { vlans: Reading::NotConfigured(Some("off".into())), ..with_peers(&[("a", 1, 12)]) };
        let opened: State = serde_json::from_value(serde_json::to_value(&state).unwrap()).unwrap();
        assert_eq!((opened.bgp, opened.vlans, opened.arp), (state.bgp, state.vlans, Reading::NotAsked));
    }
}
