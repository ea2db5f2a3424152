//! One table as the history keeps it: its latest reading whole, and for each change only the rows that differ.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::columns::Columns;
use super::compare::is_churn;
use super::reading::{Reading, Status, StoredStatus};
use super::row::Schema;
use super::tables::{State, Table};
use crate::names::natural_order;

type Sizes = BTreeMap<String, u64>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredTable<Rows = Vec<Columns>> {
    status: StoredStatus,
    pub rows: Rows,
    /// The sizes of the routing tables that were only counted.
    #[serde(default, skip_serializing_if = "Sizes::is_empty")]
    large_tables: Sizes,
}

/// What differs between two readings of a table. Each pair is the earlier and then the later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TableDelta {
    pub rows: Vec<RowChange>,
    statuses: [StoredStatus; 2],
    pub large_tables: [Sizes; 2],
}

/// A row that came has no `before`, and one that went has no `after`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowChange {
    pub before: Option<Columns>,
    pub after: Option<Columns>,
}

pub(super) fn json_of<R: Serialize>(
    reading: &Reading<Vec<R>>,
    table: Table,
    sizes: &Sizes,
) -> Option<Vec<u8>> {
    let large_tables = if table == Table::Routes { sizes.clone() } else { Sizes::new() };
    let status = StoredStatus::of(reading.status())?;
    serde_json::to_vec(&StoredTable { status, rows: reading.seen(), large_tables }).ok()
}

/// Equal for two rows that differ at most in their gauges.
fn steady_part(row: &Columns, schema: &Schema) -> String {
    let is_steady =
        |(column, value): &(&String, &Value)| !value.is_null() && !schema.gauges.contains(&column.as_str());
    json!(row.iter().filter(is_steady).collect::<BTreeMap<_, _>>()).to_string()
}

/// The places of `rows` under a name of each. Several may have one.
fn places_by<'a>(
    rows: impl Iterator<Item = (usize, &'a Columns)>,
    name: impl Fn(&Columns) -> String,
) -> HashMap<String, VecDeque<usize>> {
    let mut places = HashMap::<_, VecDeque<_>>::new();
    rows.for_each(|(place, row)| places.entry(name(row)).or_default().push_back(place));
    places
}

impl StoredTable {
    pub fn status(&self) -> Status {
        self.status.clone().into()
    }

    /// None if `later`, which was read `elapsed` seconds afterwards, shows nothing but gauges that have moved on.
    pub fn delta_to(&self, later: &Self, table: Table, elapsed: u64) -> Option<TableDelta> {
        let schema = table.schema();
        let mut unmatched = places_by(self.rows.iter().enumerate(), |row| steady_part(row, &schema));
        let (mut rows, mut new_rows) = (Vec::new(), Vec::new());
        for row in &later.rows {
            match unmatched.get_mut(&steady_part(row, &schema)).and_then(VecDeque::pop_front) {
                Some(place) => {
                    // An age that has started again shows a reset.
                    let old = &self.rows[place];
                    if old != row && (schema.change_of)(Some(old), Some(row), elapsed).is_some() {
                        rows.push(RowChange { before: Some(old.clone()), after: Some(row.clone()) });
                    }
                }
                None => new_rows.push(row),
            }
        }
        let mut left: Vec<usize> = unmatched.into_values().flatten().collect();
        left.sort_unstable();
        let mut by_name = places_by(left.iter().map(|&place| (place, &self.rows[place])), schema.name_of);
        for row in new_rows {
            let place = by_name.get_mut(&(schema.name_of)(row)).and_then(VecDeque::pop_front);
            rows.push(RowChange { before: place.map(|it| self.rows[it].clone()), after: Some(row.clone()) });
        }
        let mut gone: Vec<usize> = by_name.into_values().flatten().collect();
        gone.sort_unstable();
        rows.extend(
            gone.into_iter().map(|place| RowChange { before: Some(self.rows[place].clone()), after: None }),
        );

        let has_same_sizes = self.large_tables.keys().eq(later.large_tables.keys())
            && self
                .large_tables
                .values()
                .zip(later.large_tables.values())
                .all(|(was, is)| is_churn(*was, *is));
        let is_same = rows.is_empty() && has_same_sizes && self.status().name() == later.status().name();
        (!is_same).then(|| TableDelta {
            rows,
            statuses: [self.status.clone(), later.status.clone()],
            large_tables: [self.large_tables.clone(), later.large_tables.clone()],
        })
    }

    /// Takes it back through `deltas`, the newest first. Its gauges are then empty, since their past is not kept.
    pub fn rewound(self, table: Table, deltas: impl IntoIterator<Item = TableDelta>) -> Self {
        let (schema, Self { mut status, rows, mut large_tables }) = (table.schema(), self);
        let mut places = places_by(rows.iter().enumerate(), |row| steady_part(row, &schema));
        let (mut rows, mut has_lost_order): (Vec<Option<Columns>>, _) =
            (rows.into_iter().map(Some).collect(), false);
        for delta in deltas {
            ([status, _], [large_tables, _]) = (delta.statuses, delta.large_tables);
            for RowChange { before, after } in delta.rows {
                let place = after.and_then(|row| places.get_mut(&steady_part(&row, &schema))?.pop_front());
                has_lost_order |= place.is_none();
                let place = place.unwrap_or_else(|| {
                    rows.push(None);
                    rows.len() - 1
                });
                before
                    .iter()
                    .for_each(|row| places.entry(steady_part(row, &schema)).or_default().push_back(place));
                rows[place] = before;
            }
        }
        let mut rows: Vec<(String, Columns)> =
            rows.into_iter().flatten().map(|it| ((schema.name_of)(&it), it)).collect();
        if has_lost_order {
            rows.sort_by(|(one, _), (other, _)| natural_order(one, other));
        }
        let without_gauges = |(_, mut row): (String, Columns)| {
            row.extend(schema.gauges.iter().map(|column| ((*column).to_owned(), Value::Null)));
            row
        };
        Self { status, rows: rows.into_iter().map(without_gauges).collect(), large_tables }
    }
}

impl TableDelta {
    pub fn statuses(&self) -> [Status; 2] {
        self.statuses.clone().map(Status::from)
    }

    /// Whether a row that is on one side only did come or go, and was not just left unread on the other.
    pub fn is_whole(&self) -> bool {
        self.statuses().iter().all(Status::is_complete)
    }
}

impl State {
    /// The tables that are not among these count as not asked for.
    pub fn of_stored(tables: Vec<(Table, StoredTable)>, read_during: [i64; 2]) -> serde_json::Result<Self> {
        let mut stored = json!({"read_during": read_during, "status": {}});
        for (table, StoredTable { status, rows, large_tables }) in tables {
            stored["status"][table.name()] = json!(status);
            stored[table.name()] = rows.into_iter().map(Value::Object).collect();
            if table == Table::Routes {
                stored["large_tables"] = json!(large_tables);
            }
        }
        serde_json::from_value(stored)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::{BgpPeer, BgpState};

    fn peers(peers: &[(u8, BgpState, u64)]) -> StoredTable {
        let row = |(number, state, age): &(u8, BgpState, u64)| BgpPeer {
            vrf: "default".into(),
            peer: format!("10.0.0.{number}"),
            state: state.clone(),
            for_seconds: Some(*age),
            ..BgpPeer::default()
        };
        let state = State { bgp: Reading::Complete(peers.iter().map(row).collect()), ..State::default() };
        serde_json::from_slice(&state.stored_table(Table::Bgp).unwrap()).unwrap()
    }

    #[test]
    fn an_age_that_grows_is_no_change_and_one_that_starts_again_is() {
        let up_for = |age| peers(&[(1, BgpState::Established, age)]);
        assert!(up_for(100).delta_to(&up_for(400), Table::Bgp, 300).is_none());
        let delta = up_for(100).delta_to(&up_for(20), Table::Bgp, 300).unwrap();
        let RowChange { before, after } = &delta.rows[0];
        let words = (Table::Bgp.schema().change_of)(before.as_ref(), after.as_ref(), 300);
        assert_eq!(words.unwrap(), "was reset 20s ago");
    }

    #[test]
    fn undoing_the_changes_gives_each_earlier_reading() {
        let mut random = fastrand::Rng::with_seed(20);
        let mut reading = || {
            let states = [BgpState::Established, BgpState::Established, BgpState::Idle];
            // A number may come twice, as two rows may have one name.
            let row = |_| (random.u8(1..6), states[random.usize(..3)].clone(), random.u64(..500));
            peers(&(0..4).map(row).collect::<Vec<_>>())
        };
        let readings: Vec<StoredTable> = (0..200).map(|_| reading()).collect();
        let deltas: Vec<_> =
            readings.windows(2).map(|pair| pair[0].delta_to(&pair[1], Table::Bgp, 9)).collect();
        let gist = |table: &StoredTable| {
            let mut rows: Vec<String> =
                table.rows.iter().map(|row| format!("{} {}", row["peer"], row["state"])).collect();
            rows.sort();
            rows
        };
        for (place, expected) in readings.iter().enumerate() {
            let undone = deltas[place..].iter().rev().flatten().cloned();
            let past = readings[199].clone().rewound(Table::Bgp, undone);
            assert_eq!(gist(&past), gist(expected), "{place}");
            assert!(past.rows.iter().all(|row| row["for_seconds"].is_null()));
        }
    }

    #[test]
    fn each_gauge_can_be_left_empty() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/state/tables");
        for table in Table::ALL {
            let source = std::fs::read_to_string(format!("{folder}/{}.rs", table.name())).unwrap();
            for gauge in table.schema().gauges {
                assert!(source.contains(&format!("pub {gauge}: Option<")), "{} {gauge}", table.name());
            }
        }
    }
}
