//! A tool's parameters, as read from the JSON Schema of its argument struct.
//!
//! Only a flat form is published, since each client rejects some richer one: references, unions, type arrays.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

/// One field of an argument struct. Its doc comment is the description.
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    /// False for an `Option`, and for a field with `#[serde(default)]`.
    pub is_required: bool,
    pub description: String,
}

/// The types that a field may have.
#[derive(Debug, PartialEq, Eq)]
pub enum Kind {
    /// `String`
    Text,
    /// `String` with `#[schemars(extend("enum" = NAMES))]`. The engine checks the value, and may take other
    /// spellings too.
    OneOf(Vec<String>),
    /// `Vec<String>`
    TextList,
    /// `usize`
    Count,
    /// [`IntegerText`]
    Integer,
    /// [`NumberText`]
    Number,
    /// `bool`
    Flag,
}

/// Published as an integer, but handed over as text, so that the tool can name its range when it refuses one.
#[derive(Deserialize)]
pub struct IntegerText(String);

/// As [`IntegerText`], for a number that may have a fraction.
#[derive(Deserialize)]
pub struct NumberText(String);

impl From<IntegerText> for String {
    fn from(integer: IntegerText) -> Self {
        integer.0
    }
}

impl From<NumberText> for String {
    fn from(number: NumberText) -> Self {
        number.0
    }
}

impl JsonSchema for IntegerText {
    fn schema_name() -> Cow<'static, str> {
        "IntegerText".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "integer"})
    }
}

impl JsonSchema for NumberText {
    fn schema_name() -> Cow<'static, str> {
        "NumberText".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number"})
    }
}

/// In the order of the struct's fields.
///
/// # Panics
///
/// If a field's type is no [`Kind`]. That depends on no input, and the tool reference's test meets every tool.
pub(crate) fn parameters_of(derived: fn(&mut SchemaGenerator) -> Schema) -> Vec<Parameter> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = derived(&mut settings.into_generator()).to_value();
    let required = strings(&schema["required"]);
    let parameter = |(name, field): (&String, &Value)| Parameter {
        name: name.clone(),
        kind: Kind::of(field).unwrap_or_else(|| panic!("the type of the argument `{name}` is no `Kind`")),
        is_required: required.contains(name),
        description: field["description"].as_str().unwrap_or_default().replace('\n', " "),
    };
    schema["properties"].as_object().into_iter().flatten().map(parameter).collect()
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from).collect()
}

impl Kind {
    fn of(field: &Value) -> Option<Self> {
        // An `Option` has two types, of which the second is null.
        let json_type = field["type"].as_str().or(field["type"][0].as_str())?;
        Some(match (json_type, field["format"].as_str()) {
            ("string", None) if field["enum"].is_array() => Self::OneOf(strings(&field["enum"])),
            ("string", None) => Self::Text,
            ("array", None) if field["items"]["type"] == "string" => Self::TextList,
            ("integer", Some("uint")) => Self::Count,
            ("integer", None) => Self::Integer,
            ("number", None) => Self::Number,
            ("boolean", None) => Self::Flag,
            _ => return None,
        })
    }
}

impl Parameter {
    pub(crate) fn schema(&self) -> Value {
        let mut schema = match &self.kind {
            Kind::Text => json!({"type": "string"}),
            Kind::OneOf(choices) => json!({"type": "string", "enum": choices}),
            Kind::TextList => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Count => json!({"type": "integer", "minimum": 0}),
            Kind::Integer => json!({"type": "integer"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Flag => json!({"type": "boolean"}),
        };
        schema["description"] = self.description.as_str().into();
        schema
    }
}
