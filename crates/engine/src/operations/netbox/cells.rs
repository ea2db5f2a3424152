//! NetBox's nested JSON as the cells of a compact table.

use netsextant_model::names::excerpt;
use serde_json::Value;

/// Where no fields were asked for, a cell is cut here.
pub const BRIEF_CHARS: usize = 200;
const NOISE: [&str; 8] = [
    "url",
    "display_url",
    "display",
    "created",
    "last_updated",
    "config_context",
    "local_context_data",
    "primary_ip4",
];

pub fn cell(value: &Value, most_chars: usize) -> String {
    excerpt(&label(value), most_chars).replace('|', "\\|")
}

fn label(value: &Value) -> String {
    let object = match value {
        Value::Null => return String::new(),
        Value::String(text) => return text.clone(),
        Value::Array(items) => return items.iter().map(label).collect::<Vec<_>>().join(","),
        Value::Object(object) => object,
        other => return other.to_string(),
    };
    let first = |keys: &[&str]| keys.iter().find_map(|key| object.get(*key).filter(|value| !value.is_null()));
    if object.contains_key("label") && object.len() == 2 && object.contains_key("value") {
        label(&value["value"])
    } else if object.contains_key("object_type") && value["object"].is_object() {
        label(&value["object"])
    } else if let Some(own) =
        first(&["name", "address", "prefix", "display"]).filter(|_| object.contains_key("url"))
    {
        let owner = first(&["device", "virtual_machine"]).map(|owner| label(owner) + ":");
        let number = first(&["vid"]).map(|vid| format!(" ({vid})"));
        format!("{}{}{}", owner.unwrap_or_default(), label(own), number.unwrap_or_default())
    } else {
        let set = object.iter().filter(|(_, value)| !value.is_null());
        let pair = |(key, value): (&String, &Value)| match label(value) {
            inner if value.is_object() && inner.contains('=') => format!("{key}={{{inner}}}"),
            inner => format!("{key}={inner}"),
        };
        set.map(pair).collect::<Vec<_>>().join(" ")
    }
}

/// The value at a field such as `device_type.model`; in a list, of each item.
pub fn at(value: &Value, field: &str) -> Option<Value> {
    let (key, rest) = field.split_once('.').map_or((field, None), |(key, rest)| (key, Some(rest)));
    match (value, rest) {
        (Value::Null, _) => Some(Value::Null),
        (Value::Array(items), _) => items.iter().map(|item| at(item, field)).collect(),
        (_, Some(rest)) => at(value.get(key)?, rest),
        (_, None) => value.get(key).cloned(),
    }
}

/// The header and the lines. With no `fields`, a column that is empty is left out, and one that is
/// the same in every row is said once.
pub fn table(objects: &[Value], fields: &[&str]) -> (Vec<String>, Vec<String>) {
    let own = objects.first().and_then(Value::as_object).into_iter().flat_map(|object| object.keys());
    let is_telling =
        |name: &&str| !NOISE.contains(name) && !name.starts_with('_') && !name.ends_with("_count");
    let (names, most_chars) = match fields {
        [] => (own.map(String::as_str).filter(is_telling).collect(), BRIEF_CHARS),
        _ => (fields.to_vec(), usize::MAX),
    };
    let (mut columns, mut shared) = (Vec::new(), Vec::new());
    for name in names {
        let cells = objects.iter().map(|object| cell(&at(object, name).unwrap_or_default(), most_chars));
        let cells: Vec<String> = cells.collect();
        match cells.first().filter(|first| fields.is_empty() && cells.iter().all(|cell| cell == *first)) {
            Some(only) if only.is_empty() => {}
            Some(only) if cells.len() > 1 => shared.push(format!("{name}={only}")),
            _ => columns.push((name, cells)),
        }
    }
    let mut header: Vec<String> = Vec::new();
    header.extend((!shared.is_empty()).then(|| format!("in every row here: {}", shared.join("; "))));
    header.push(columns.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" | "));
    let line =
        |row: usize| columns.iter().map(|(_, cells)| cells[row].as_str()).collect::<Vec<_>>().join(" | ");
    (header, (0..objects.len()).map(line).collect())
}
