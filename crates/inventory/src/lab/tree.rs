//! A lab file as a value that can be changed, and written again with its order and unknown keys.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::error::ConfigError;
use crate::yaml::{self, Duplicates, Node, Value};

/// Aliases let a small file unfold without end.
const MOST_NODES: usize = 2_000_000;
const MOST_DEPTH: usize = 100;

#[derive(Clone, Debug, Default)]
pub enum Tree {
    #[default]
    Null,
    /// A plain one is written again as it was typed, so `0123` and `yes` keep their text and their type.
    Scalar {
        text: String,
        is_plain: bool,
    },
    Tagged {
        tag: String,
        text: String,
    },
    List(Vec<Tree>),
    Map(IndexMap<String, Tree>),
}

/// Quotes make no difference.
impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Scalar { text: a, .. }, Self::Scalar { text: b, .. }) => a == b,
            (Self::Tagged { tag, text }, Self::Tagged { tag: other_tag, text: other }) => {
                (tag, text) == (other_tag, other)
            }
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => false,
        }
    }
}

impl From<&str> for Tree {
    fn from(text: &str) -> Self {
        Self::Scalar { text: text.to_owned(), is_plain: false }
    }
}

impl<const N: usize> From<[(&str, Tree); N]> for Tree {
    fn from(entries: [(&str, Tree); N]) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }
}

impl Tree {
    pub fn parse(text: &str, file: &Path) -> Result<Self, ConfigError> {
        let mut room = MOST_NODES;
        let tree = Self::of(&yaml::parse(text, file, Duplicates::LastWins)?, 0, &mut room);
        tree.ok_or_else(|| {
            ConfigError::new(file, format!("it holds over {MOST_NODES} values, or is over {MOST_DEPTH} deep"))
        })
    }

    fn of(node: &Node, depth: usize, room: &mut usize) -> Option<Self> {
        *room = room.checked_sub(1).filter(|_| depth <= MOST_DEPTH)?;
        Some(match &node.value {
            Value::Null => Self::Null,
            Value::Text(text) => Self::Scalar { text: text.to_string(), is_plain: node.is_plain },
            Value::Tagged { tag, text } => Self::Tagged { tag: tag.to_string(), text: text.to_string() },
            Value::List(items) => {
                Self::List(items.iter().map(|item| Self::of(item, depth + 1, room)).collect::<Option<_>>()?)
            }
            Value::Map(map) => {
                let entries =
                    map.iter().map(|(key, node)| Some((key.to_string(), Self::of(node, depth + 1, room)?)));
                Self::Map(entries.collect::<Option<_>>()?)
            }
        })
    }

    pub fn number(number: u16) -> Self {
        Self::Scalar { text: number.to_string(), is_plain: true }
    }

    /// Null if there is none.
    pub fn get(&self, key: &str) -> &Self {
        if let Self::Map(map) = self { map.get(key).unwrap_or(&Self::Null) } else { &Self::Null }
    }

    pub fn has(&self, key: &str) -> bool {
        matches!(self, Self::Map(map) if map.contains_key(key))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Scalar { text, .. } = self { Some(text) } else { None }
    }

    /// The key's text, unless that is empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key).as_text().filter(|text| !text.is_empty())
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let map = if let Self::Map(map) = self { Some(map) } else { None };
        map.into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The mapping at `path`, made where there is nothing. None if something else is in the way.
    pub fn map_at(&mut self, path: &[&str]) -> Option<&mut IndexMap<String, Self>> {
        if matches!(self, Self::Null) {
            *self = Self::Map(IndexMap::new());
        }
        let Self::Map(map) = self else { return None };
        match path.split_first() {
            Some((key, rest)) => map.entry((*key).to_owned()).or_default().map_at(rest),
            None => Some(map),
        }
    }

    /// With YAML 1.1's types.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Scalar { text, is_plain: true } => typed(text).unwrap_or_else(|| text.as_str().into()),
            Self::Scalar { text, .. } | Self::Tagged { text, .. } => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(map) => map.iter().map(|(key, value)| (key.clone(), value.to_json())).collect(),
        }
    }
}

/// A number that would not be written the same again, such as `0123` or `17.10`, stays text.
fn typed(text: &str) -> Option<Json> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true.into()),
        "false" | "no" | "off" => Some(false.into()),
        _ => text
            .parse::<serde_json::Number>()
            .ok()
            .filter(|number| number.to_string() == text)
            .map(Json::Number),
    }
}
