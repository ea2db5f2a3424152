//! Two states of one device, row by row, without what moves by itself.

use std::collections::{BTreeMap, BTreeSet};

use super::{BgpPeer, DEFAULT_VRF, INTERNET_SIZED, Row, State, Table, cell, rough_time};

const FEWEST_AGED_ROWS_TOLD: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub table: Table,
    /// Which row: `peer 10.0.0.2`.
    pub key: String,
    pub change: String,
}

/// What names a row, and how each of those columns is introduced.
fn key_columns(table: Table) -> &'static [(&'static str, &'static str)] {
    match table {
        Table::Facts => &[],
        Table::Interfaces => &[("interface", "")],
        Table::Addresses => &[("address", ""), ("interface", "on ")],
        Table::Neighbors => &[("neighbor", ""), ("interface", "on ")],
        Table::Lags => &[("lag", ""), ("member", "member ")],
        Table::Vlans => &[("vlan", "vlan ")],
        Table::Bgp => &[("peer", "peer "), ("vrf", "in vrf ")],
        Table::Ospf => &[("version", "v"), ("router_id", "neighbor "), ("interface", "on ")],
        Table::Isis => &[("neighbor", "neighbor "), ("level", "level "), ("interface", "on ")],
        Table::Arp => &[("address", ""), ("interface", "on ")],
        Table::Mac => &[("mac", ""), ("vlan", "in vlan ")],
        Table::Routes => &[("prefix", ""), ("vrf", "in vrf ")],
    }
}

fn by_key(state: &State, table: Table) -> BTreeMap<String, Row> {
    let mut rows = BTreeMap::new();
    for mut row in state.rows(table) {
        let words = key_columns(table).iter().filter_map(|(column, lead)| {
            let value = cell(&row.shift_remove(*column)?);
            (!value.is_empty() && (*column, &*value) != ("vrf", DEFAULT_VRF))
                .then(|| format!("{lead}{value}"))
        });
        rows.entry(words.collect::<Vec<_>>().join(" ")).or_insert(row);
    }
    rows
}

/// Rows that came or went are told only if both sides know the whole table.
pub fn compare(before: &State, after: &State, table: Table) -> Vec<Difference> {
    let (old, new) = (by_key(before, table), by_key(after, table));
    let elapsed = (after.read_during[0] - before.read_during[1]).try_into().unwrap_or(0);
    let ages_out = matches!(table, Table::Arp | Table::Mac);
    let is_whole = before.knows_all_of(table) && after.knows_all_of(table);
    let mut changes: Vec<(String, String)> = Vec::new();
    if is_whole && ages_out && old.len().abs_diff(new.len()) >= FEWEST_AGED_ROWS_TOLD.max(old.len() / 2) {
        changes.push((String::new(), format!("{} -> {} entries", old.len(), new.len())));
    }
    let mut uncounted = BTreeSet::new();
    if table == Table::Routes {
        uncounted.extend(before.large_tables.keys().chain(after.large_tables.keys()));
        for name in &uncounted {
            let [old, new] = [before, after].map(|state| state.size_of_table(name));
            changes.extend(
                (is_whole && !is_churn(old, new))
                    .then(|| ((*name).clone(), format!("{old} -> {new} routes"))),
            );
        }
    }
    let unread: BTreeSet<String> = match uncounted.is_empty() {
        true => BTreeSet::new(),
        false => [before, after]
            .into_iter()
            .flat_map(|state| {
                let routes = state.routes.iter().filter(|it| uncounted.contains(&it.table_name())).cloned();
                by_key(&State { routes: routes.collect(), ..State::default() }, table).into_keys()
            })
            .collect(),
    };
    for key in old.keys().chain(new.keys()).filter(|key| !unread.contains(*key)).collect::<BTreeSet<_>>() {
        let change = match (old.get(key), new.get(key)) {
            (Some(old), Some(new)) => changed(table, old, new, elapsed),
            _ if ages_out || !is_whole => None,
            (Some(old), None) => Some(format!("gone{}", described(old, "was "))),
            (None, new) => new.map(|new| format!("new{}", described(new, ""))),
        };
        changes.extend(change.map(|change| (key.clone(), change)));
    }
    changes.sort_by(|a, b| crate::names::natural_order(&a.0, &b.0));
    changes.into_iter().map(|(key, change)| Difference { table, key, change }).collect()
}

fn is_churn(old: u64, new: u64) -> bool {
    old == new || (old >= INTERNET_SIZED && old.abs_diff(new) <= old / 100)
}

/// Whether a time has grown by less than what has passed. Devices round it down, the more the longer it is.
fn has_restarted((was, is): (u64, u64), elapsed: u64, least_unit: u64) -> bool {
    let rounding = if is < 86_400 { least_unit } else { 8 * 86_400 };
    is < was || is.saturating_add(rounding + elapsed / 100) < was.saturating_add(elapsed)
}

fn changed(table: Table, old: &Row, new: &Row, elapsed: u64) -> Option<String> {
    let is_still_established =
        [old, new].iter().all(|row| row.get("state").is_some_and(|it| it == BgpPeer::ESTABLISHED));
    let changes = old.iter().filter_map(|(column, was)| {
        let is = new.get(column).filter(|is| *is != was)?;
        let numbers = was.as_u64().zip(is.as_u64());
        let shown =
            |value| Some(cell(value)).filter(|text| !text.is_empty()).unwrap_or_else(|| "none".into());
        match column.as_str() {
            "in_packets" | "out_packets" | "reason" => None,
            "uptime_seconds" => numbers
                .filter(|times| has_restarted(*times, elapsed, 62))
                .map(|(_, is)| format!("restarted {} ago", rough_time(is))),
            "for_seconds" => numbers
                .filter(|times| is_still_established && has_restarted(*times, elapsed, 3))
                .map(|(_, is)| format!("was reset {} ago", rough_time(is))),
            "in_errors" | "out_errors" => {
                numbers.filter(|(was, is)| is > was).map(|(was, is)| format!("{column} {was} -> {is}"))
            }
            "prefixes" => {
                let (was, is) = (was.as_u64().unwrap_or(0), is.as_u64().unwrap_or(0));
                (!is_churn(was, is)).then(|| format!("{was} -> {is} prefixes"))
            }
            // An entry is unresolved for a moment each time that it is renewed.
            "mac" if table == Table::Arp && was.is_null() => None,
            _ => Some(format!("{column} {} -> {}", shown(was), shown(is))),
        }
    });
    let mut changes: Vec<String> = changes.collect();
    if !changes.is_empty() {
        changes.extend(
            new.get("reason").map(cell).filter(|it| !it.is_empty()).map(|it| format!("reason: {it}")),
        );
    }
    (!changes.is_empty()).then(|| changes.join("; "))
}

fn described(row: &Row, lead: &str) -> String {
    let columns = ["state", "member_state", "neighbor_interface", "name", "protocol", "next_hops"];
    let cells = columns.iter().filter_map(|column| row.get(*column)).map(cell).filter(|it| !it.is_empty());
    let text = cells.collect::<Vec<_>>().join(", ");
    if text.is_empty() { text } else { format!(" ({lead}{text})") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::{Route, Status};

    fn with_peers(peers: &[(&str, u64, u64)], status: Status) -> State {
        let row = |&(peer, prefixes, age): &(&str, u64, u64)| BgpPeer {
            vrf: DEFAULT_VRF.into(),
            peer: peer.into(),
            state: BgpPeer::ESTABLISHED.into(),
            prefixes: Some(prefixes),
            for_seconds: Some(age),
            ..BgpPeer::default()
        };
        State {
            bgp: peers.iter().map(row).collect(),
            status: [(Table::Bgp, status)].into(),
            ..State::default()
        }
    }

    fn told(before: &State, after: &State, table: Table) -> Vec<String> {
        compare(before, after, table).iter().map(|it| format!("{}: {}", it.key, it.change)).collect()
    }

    #[test]
    fn churn_is_left_out_and_a_loss_is_not() {
        let before =
            with_peers(&[("a", 812, 9), ("b", 950_000, 9), ("c", 5, 900), ("d", 1, 9)], Status::Whole);
        let after = [("a", 0, 99), ("b", 950_412, 99), ("c", 5, 20)];
        let changed = ["peer a: 812 -> 0 prefixes", "peer c: was reset 20s ago"];
        assert_eq!(told(&before, &with_peers(&after, Status::Partial), Table::Bgp), changed);
        assert_eq!(
            told(&before, &with_peers(&after, Status::Whole), Table::Bgp)[2],
            "peer d: gone (was established)"
        );
    }

    #[test]
    fn a_session_that_is_older_than_it_was_may_still_have_been_reset() {
        let before = with_peers(&[("a", 1, 12), ("b", 1, 12)], Status::Whole);
        let after =
            State { read_during: [50, 51], ..with_peers(&[("a", 1, 47), ("b", 1, 61)], Status::Whole) };
        assert_eq!(told(&before, &after, Table::Bgp), ["peer a: was reset 47s ago"]);
    }

    #[test]
    fn a_full_table_that_shrinks_is_one_line() {
        let status = BTreeMap::from([(Table::Routes, Status::Whole)]);
        let route = Route { vrf: DEFAULT_VRF.into(), ..Route::default() };
        let large_tables = [(route.table_name(), 950_000)].into();
        let before = State { status: status.clone(), large_tables, ..State::default() };
        let after = State { status, routes: vec![route], ..State::default() };
        assert_eq!(told(&before, &after, Table::Routes), ["default IPv4: 950000 -> 1 routes"]);
    }
}
