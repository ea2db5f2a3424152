//! Rows as plain columns, to show and to compare.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::next_hop::NextHop;
use crate::names::excerpt;

const MOST_CELL_CHARS: usize = 2000;

pub type Columns = Map<String, Value>;

pub(super) fn columns_of(row: &impl Serialize) -> Columns {
    if let Ok(Value::Object(columns)) = serde_json::to_value(row) { columns } else { Columns::new() }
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
