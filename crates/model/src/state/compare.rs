//! Two readings of one table, row by row.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::{Columns, cell, columns_of, rough_time};
use super::reading::Reading;
use super::row::Row;
use super::scope::{DEFAULT_VRF, INTERNET_SIZED};

const FEWEST_AGED_ROWS_TOLD: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Which row: `peer 10.0.0.2`.
    pub key: String,
    pub change: String,
}

/// Rows that came or went are told only if both sides know the whole table.
pub(super) fn compare<R: Row>(
    before: &Reading<Vec<R>>,
    after: &Reading<Vec<R>>,
    elapsed: u64,
) -> Vec<Difference> {
    let (old, new) = (by_key(before.seen()), by_key(after.seen()));
    let is_whole = before.is_complete() && after.is_complete();
    let mut differences = Vec::new();
    if is_whole && R::AGES_OUT && old.len().abs_diff(new.len()) >= FEWEST_AGED_ROWS_TOLD.max(old.len() / 2) {
        differences.push(Difference {
            key: String::new(),
            change: format!("{} -> {} entries", old.len(), new.len()),
        });
    }
    for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let change = match (old.get(key), new.get(key)) {
            (Some(old), Some(new)) => changed(old, new, elapsed),
            _ if !is_whole => None,
            (old, new) => came_or_went::<R>(old.map(|(_, row)| row), new.map(|(_, row)| row)),
        };
        differences.extend(change.map(|change| Difference { key: key.clone(), change }));
    }
    differences
}

/// Each row under its name, with its other columns.
fn by_key<R: Row>(rows: &[R]) -> BTreeMap<String, (&R, Columns)> {
    let mut named = BTreeMap::new();
    for row in rows {
        let columns = columns_of(row);
        named.entry(name_of::<R>(&columns)).or_insert((row, without_key::<R>(columns)));
    }
    named
}

pub(super) fn name_of<R: Row>(row: &Columns) -> String {
    let words = R::KEY_COLUMNS.iter().filter_map(|(column, lead)| {
        let value = cell(row.get(*column)?);
        let goes_without_saying = value.is_empty() || (*column, &*value) == ("vrf", DEFAULT_VRF);
        (!goes_without_saying).then(|| format!("{lead}{value}"))
    });
    words.collect::<Vec<_>>().join(" ")
}

fn without_key<R: Row>(mut row: Columns) -> Columns {
    row.retain(|column, _| R::KEY_COLUMNS.iter().all(|(key, _)| key != column));
    row
}

pub(super) fn change_of<R: Row>(
    old: Option<&Columns>,
    new: Option<&Columns>,
    elapsed: u64,
) -> Option<String> {
    let Some((old, new)) = old.zip(new) else { return came_or_went::<R>(old, new) };
    let [was, is] = [old, new].map(|row| R::deserialize(row).ok());
    changed(&(&was?, without_key::<R>(old.clone())), &(&is?, without_key::<R>(new.clone())), elapsed)
}

/// For a row that is on one side only.
fn came_or_went<R: Row>(old: Option<&Columns>, new: Option<&Columns>) -> Option<String> {
    match old {
        _ if R::AGES_OUT => None,
        Some(old) => Some(format!("gone{}", summary::<R>(old, "was "))),
        None => Some(format!("new{}", summary::<R>(new?, ""))),
    }
}

fn changed<R: Row>((old, was): &(&R, Columns), (new, is): &(&R, Columns), elapsed: u64) -> Option<String> {
    let shown = |value| Some(cell(value)).filter(|text| !text.is_empty()).unwrap_or_else(|| "none".into());
    let mut changes = Vec::new();
    for (column, was) in was.iter().filter(|(column, _)| !R::VOLATILE.contains(&column.as_str())) {
        if let Some(is) = is.get(column).filter(|is| *is != was) {
            changes.push(format!("{column} {} -> {}", shown(was), shown(is)));
        }
    }
    changes.extend(old.volatile_changes(new, elapsed));
    if changes.is_empty() {
        return None;
    }
    changes.extend(new.reason().map(|reason| format!("reason: {}", cell(&reason.into()))));
    Some(changes.join("; "))
}

fn summary<R: Row>(row: &Columns, lead: &str) -> String {
    let cells = R::SUMMARY_COLUMNS.iter().filter_map(|column| row.get(*column)).map(cell);
    let text = cells.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ");
    if text.is_empty() { text } else { format!(" ({lead}{text})") }
}

pub(super) fn is_churn(old: u64, new: u64) -> bool {
    old == new || (old >= INTERNET_SIZED && old.abs_diff(new) <= old / 100)
}

/// The words for a session whose age shows that it has started again.
pub(super) fn reset(was: Option<u64>, is: Option<u64>, elapsed: u64) -> Option<String> {
    is.filter(|_| was_reset(was, is, elapsed)).map(|age| format!("was reset {} ago", rough_time(age)))
}

/// From a session's ages at two readings.
pub fn was_reset(was: Option<u64>, is: Option<u64>, elapsed: u64) -> bool {
    was.zip(is).is_some_and(|(was, is)| was != is && has_restarted((was, is), elapsed, 3))
}

/// Whether a time has grown by less than what has passed. Devices round it down, the more the longer it is.
pub(super) fn has_restarted((was, is): (u64, u64), elapsed: u64, least_unit: u64) -> bool {
    let rounding = if is < 86_400 { least_unit } else { 8 * 86_400 };
    is < was || is.saturating_add(rounding + elapsed / 100) < was.saturating_add(elapsed)
}
