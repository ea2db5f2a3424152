//! Keys and their plain values, with errors that never repeat a value.

use std::ops::RangeInclusive;

use netsextant_model::names::{self, excerpt, nearest};

use super::layout::{Key, Shape};
use crate::error::ConfigError;
use crate::yaml::{self, Node, Value};

/// The keys that a mapping may have.
pub struct Keys<Name: 'static = Key>(pub &'static [Name]);

impl Keys {
    /// A value within the range that its key has here.
    pub fn number(&self, key: &str, node: &Node) -> Result<usize, ConfigError> {
        match self.0.iter().find(|it| it.name == key).map(|it| &it.shape) {
            Some(Shape::Whole(range)) => number(key, node, range.clone()),
            _ => Err(node.place.error(format!("`{key}` takes no number"))),
        }
    }
}

impl<Name: AsRef<str>> Keys<Name> {
    pub fn entries<'a>(&self, node: &'a Node, what: &str) -> Result<Vec<(&'a str, &'a Node)>, ConfigError> {
        node.entries(what)?.map(|(key, value)| self.check(key, value).map(|()| (&**key, value))).collect()
    }

    fn check(&self, key: &str, value: &Node) -> Result<(), ConfigError> {
        if self.0.iter().any(|known| known.as_ref() == key) {
            return Ok(());
        }
        let known: Vec<&str> = self.0.iter().map(Name::as_ref).collect();
        let meant = match key {
            "host" | "hostname" | "ip" => "address",
            "os" | "device_type" => "platform",
            "secret" => "enable_password",
            other => other,
        };
        let nearest = nearest(meant, known.iter().copied());
        let advice = match nearest {
            Some(known) => format!("did you mean `{known}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        // In `{password:abc}` and `{password: abc,def}` a password, or a part of it, has become a key.
        let is_word = key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        Err(value.place.error(if is_word && (nearest.is_some() || !value.is_null()) {
            format!("unknown key `{}`; {advice}", excerpt(key, 60))
        } else {
            format!("unknown key (is a space missing after a colon, or are quotes missing around a value?); {advice}")
        }))
    }
}

pub fn name(name: &str, body: &Node) -> Result<String, ConfigError> {
    match names::objection(name) {
        Some(objection) => Err(body.place.error(format!("this name {objection}"))),
        None => Ok(name.to_owned()),
    }
}

pub fn text<'a>(key: &str, node: &'a Node) -> Result<&'a str, ConfigError> {
    let cause = match &node.value {
        Value::Text(text) => return Ok(text),
        Value::Null => "has no value; put a value that starts with `#` or `&` in quotes",
        Value::Tagged { .. } => "starts with `!`, which YAML reads as a tag; put the value in quotes",
        Value::List(_) | Value::Map(_) => {
            "takes one value; put a value that starts with `[` or `{` in quotes"
        }
    };
    Err(node.place.error(format!("`{key}` {cause}")))
}

pub fn boolean(key: &str, node: &Node) -> Result<bool, ConfigError> {
    yaml::boolean(text(key, node)?).ok_or_else(|| node.place.error(format!("`{key}` must be true or false")))
}

pub fn number(key: &str, node: &Node, range: RangeInclusive<usize>) -> Result<usize, ConfigError> {
    text(key, node)?.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        node.place.error(format!("`{key}` must be a whole number from {} to {}", range.start(), range.end()))
    })
}

pub fn choice<T: Copy>(key: &str, node: &Node, choices: &[(&str, T)]) -> Result<T, ConfigError> {
    let typed = text(key, node)?.trim();
    choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed)).map(|&(_, value)| value).ok_or_else(
        || {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
            node.place.error(format!("`{key}` must be one of: {}", names.join(", ")))
        },
    )
}
