//! A call's arguments, checked against its tool. What a model plainly meant is taken; an argument
//! that would be ignored is refused, since the answer would then be to another question.

use std::collections::HashMap;

use netsextant_model::names::{did_you_mean, excerpt};
use serde_json::{Map, Value};

use crate::tool::{Action, Kind, Parameter, Tool};

#[derive(Default)]
pub struct Arguments {
    texts: HashMap<&'static str, String>,
    lists: HashMap<&'static str, Vec<String>>,
    flags: HashMap<&'static str, bool>,
    counts: HashMap<&'static str, usize>,
}

impl Arguments {
    pub fn check(tool: &Tool, mut given: Map<String, Value>) -> Result<Self, String> {
        let names = || tool.parameters.iter().map(|parameter| parameter.name);
        if let Some(unknown) = given.keys().find(|key| !names().any(|name| name == *key)) {
            let (hint, all) = (did_you_mean(unknown, names()), names().collect::<Vec<_>>().join(", "));
            let all = if all.is_empty() { "none" } else { &all };
            return Err(format!(
                "{} has no argument `{}`{hint} (it takes {all})",
                tool.name,
                excerpt(unknown, 40)
            ));
        }
        let (mut arguments, judges_empty) = (Self::default(), matches!(tool.action, Action::Eos(_)));
        for parameter in tool.parameters {
            // Some clients fill in every optional argument, with null or an empty string.
            match given
                .remove(parameter.name)
                .filter(|value| !value.is_null() && (value != "" || judges_empty))
            {
                Some(value) => arguments.add(parameter, value)?,
                None if parameter.is_required => {
                    return Err(format!("{} needs `{}`", tool.name, parameter.name));
                }
                None => {}
            }
        }
        Ok(arguments)
    }

    fn add(&mut self, parameter: &Parameter, value: Value) -> Result<(), String> {
        let name = parameter.name;
        let is_not = |what: &str| format!("`{name}` must be {what}");
        match parameter.kind {
            Kind::Text | Kind::OneOf(_) => {
                _ = self.texts.insert(name, text(value).ok_or_else(|| is_not("a string"))?)
            }
            Kind::TextList => {
                let list = match value {
                    Value::String(one) => Some(serde_json::from_str(&one).unwrap_or_else(|_| vec![one])),
                    other => serde_json::from_value(other).ok(),
                };
                self.lists.insert(name, list.ok_or_else(|| is_not("a list of strings"))?);
            }
            Kind::Integer | Kind::Number => {
                _ = self.texts.insert(name, number(value.clone()).unwrap_or_else(|| value.to_string()))
            }
            Kind::Flag => {
                let flag = value.as_bool().or_else(|| value.as_str()?.parse().ok());
                self.flags.insert(name, flag.ok_or_else(|| is_not("true or false"))?);
            }
            Kind::Count => {
                let count = number(value).and_then(|digits| digits.parse().ok());
                self.counts.insert(name, count.ok_or_else(|| is_not("a whole number, 0 or more"))?);
            }
        }
        Ok(())
    }

    pub fn text(&mut self, name: &str) -> String {
        self.optional_text(name).unwrap_or_default()
    }

    pub fn optional_text(&mut self, name: &str) -> Option<String> {
        self.texts.remove(name)
    }

    pub fn list(&mut self, name: &str) -> Vec<String> {
        self.optional_list(name).unwrap_or_default()
    }

    pub fn optional_list(&mut self, name: &str) -> Option<Vec<String>> {
        self.lists.remove(name)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.flags.remove(name).unwrap_or(false)
    }

    pub fn count(&mut self, name: &str) -> Option<usize> {
        self.counts.remove(name)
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
