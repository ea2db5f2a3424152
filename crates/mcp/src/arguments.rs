//! From a call's JSON to its tool's argument struct. What a model plainly meant is taken; an argument
//! that would be ignored is refused, since the answer would then be to another question.

use netsextant_model::names::{did_you_mean, excerpt};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::parameter::{Kind, Parameter, parameters_of};

/// Makes a request `R` from the argument struct `A`.
pub struct FromArguments<A, R>(pub fn(A) -> R);

/// A [`FromArguments`] with its struct's type erased, so that tools fit in one list.
pub trait BuildRequest<R>: Sync {
    fn parameters(&self) -> Vec<Parameter>;
    fn build(&self, checked: Map<String, Value>) -> serde_json::Result<R>;
}

impl<A: DeserializeOwned + JsonSchema, R> BuildRequest<R> for FromArguments<A, R> {
    fn parameters(&self) -> Vec<Parameter> {
        parameters_of(A::json_schema)
    }

    fn build(&self, checked: Map<String, Value>) -> serde_json::Result<R> {
        A::deserialize(checked).map(self.0)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

/// What an argument of `""` means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EmptyText {
    /// Some clients fill in every optional argument, with null or an empty string.
    Absent,
    /// The tool gets it, and refuses it with an error of its own.
    Kept,
}

/// The arguments, each in the one form that its field deserializes from.
pub(crate) fn check(
    tool: &str,
    parameters: &[Parameter],
    mut given: Map<String, Value>,
    empty_text: EmptyText,
) -> Result<Map<String, Value>, String> {
    let names = || parameters.iter().map(|parameter| parameter.name.as_str());
    if let Some(unknown) = given.keys().find(|key| !names().any(|name| name == *key)) {
        let (hint, all) = (did_you_mean(unknown, names()), names().collect::<Vec<_>>().join(", "));
        let all = if all.is_empty() { "none" } else { &all };
        return Err(format!("{tool} has no argument `{}`{hint} (it takes {all})", excerpt(unknown, 40)));
    }
    let is_given = |value: &Value| !value.is_null() && (value != "" || empty_text == EmptyText::Kept);
    let mut checked = Map::new();
    for Parameter { name, kind, is_required, .. } in parameters {
        match given.remove(name).filter(is_given) {
            Some(value) => {
                let value = coerce(value, kind).map_err(|expected| format!("`{name}` must be {expected}"))?;
                checked.insert(name.clone(), value);
            }
            None if *is_required => return Err(format!("{tool} needs `{name}`")),
            None => {}
        }
    }
    Ok(checked)
}

/// The error says what was expected.
fn coerce(value: Value, kind: &Kind) -> Result<Value, &'static str> {
    match kind {
        Kind::Text | Kind::OneOf(_) => text(value).map(Value::from).ok_or("a string"),
        Kind::TextList => {
            let list: Option<Vec<String>> = match value {
                Value::String(one) => Some(serde_json::from_str(&one).unwrap_or_else(|_| vec![one])),
                other => serde_json::from_value(other).ok(),
            };
            list.map(Value::from).ok_or("a list of strings")
        }
        Kind::Integer | Kind::Number => Ok(number(value.clone()).unwrap_or_else(|| value.to_string()).into()),
        Kind::Flag => {
            let flag = value.as_bool().or_else(|| value.as_str()?.parse().ok());
            flag.map(Value::from).ok_or("true or false")
        }
        Kind::Count => {
            let count: Option<usize> = number(value).and_then(|digits| digits.parse().ok());
            count.map(Value::from).ok_or("a whole number, 0 or more")
        }
    }
}

fn text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Some clients write every number as a float.
fn number(value: Value) -> Option<String> {
    text(value).map(|digits| digits.trim().strip_suffix(".0").unwrap_or(digits.trim()).to_owned())
}
