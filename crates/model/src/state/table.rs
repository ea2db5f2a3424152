//! The tables by name, and their rows as plain columns, to show and to compare.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{NextHop, State};
use crate::names::excerpt;

const MOST_CELL_CHARS: usize = 2000;

pub type Row = Map<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Table {
    Facts,
    Interfaces,
    Addresses,
    Neighbors,
    Lags,
    Vlans,
    Bgp,
    Ospf,
    Isis,
    Arp,
    Mac,
    Routes,
}

impl Table {
    pub const ALL: [Self; 12] = [
        Self::Facts,
        Self::Interfaces,
        Self::Addresses,
        Self::Neighbors,
        Self::Lags,
        Self::Vlans,
        Self::Bgp,
        Self::Ospf,
        Self::Isis,
        Self::Arp,
        Self::Mac,
        Self::Routes,
    ];
    pub const NAMES: [&str; 12] = [
        "facts",
        "interfaces",
        "addresses",
        "neighbors",
        "lags",
        "vlans",
        "bgp",
        "ospf",
        "isis",
        "arp",
        "mac",
        "routes",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|table| table.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn has_vrfs(self) -> bool {
        matches!(self, Self::Addresses | Self::Bgp | Self::Ospf | Self::Isis | Self::Arp | Self::Routes)
    }
}

impl State {
    pub fn rows(&self, table: Table) -> Vec<Row> {
        fn plain<T: Serialize>(rows: &[T]) -> Vec<Row> {
            let object =
                |row| if let Ok(Value::Object(row)) = serde_json::to_value(row) { row } else { Row::new() };
            rows.iter().map(object).collect()
        }
        match table {
            Table::Facts if self.facts == Default::default() => Vec::new(),
            Table::Facts => plain(std::slice::from_ref(&self.facts)),
            Table::Interfaces => plain(&self.interfaces),
            Table::Addresses => plain(&self.addresses),
            Table::Neighbors => plain(&self.neighbors),
            Table::Lags => plain(&self.lags),
            Table::Vlans => plain(&self.vlans),
            Table::Bgp => plain(&self.bgp),
            Table::Ospf => plain(&self.ospf),
            Table::Isis => plain(&self.isis),
            Table::Arp => plain(&self.arp),
            Table::Mac => plain(&self.mac),
            Table::Routes => plain(&self.routes),
        }
    }
}

/// A value on one line. Empty for what is absent or false.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::Bool(true) => "yes".into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => excerpt(text, MOST_CELL_CHARS),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        Value::Object(_) => NextHop::deserialize(value)
            .map(|hop| excerpt(&hop.to_string(), MOST_CELL_CHARS))
            .unwrap_or_default(),
    }
}

/// The two largest units: `3d4h`, `12m5s`.
pub fn rough_time(seconds: u64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m{}s", seconds / 60, seconds % 60),
        3600..86_400 => format!("{}h{}m", seconds / 3600, seconds / 60 % 60),
        _ => format!("{}d{}h", seconds / 86_400, seconds / 3600 % 24),
    }
}
