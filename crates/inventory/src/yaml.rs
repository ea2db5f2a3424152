//! YAML as a tree that remembers lines and keeps each scalar as it was typed: `0123`, `1e5` and
//! `yes` are all passwords that people have.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use granit_parser::{Event, Parser, ScalarStyle, ScanError, StructureStyle};
use indexmap::IndexMap;
use regex::Regex;

use crate::error::{ConfigError, Place};
use crate::pasted;

/// Aliases are shared, but `<<` copies: this bounds what a small file can grow to.
const MOST_MERGED_ENTRIES: usize = 5_000_000;
/// Keys and values. Each takes some 100 bytes of memory for as few as 2 in the file, so the file's size is no bound.
const MOST_NODES: usize = 5_000_000;
/// A key may become a device or a group, which takes far more. No mapping needs many more keys than there are devices.
const MOST_KEYS: usize = 250_000;
const MOST_ANCHORS: usize = 500_000;
/// Freeing a value recurses, and aliases can nest it far deeper than its text is.
const MOST_DEPTH: usize = 500;

#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub value: Value,
    /// A scalar with no quotes, to which YAML would give a type.
    pub is_plain: bool,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Text(Arc<str>),
    /// A scalar with a tag of its own, such as Ansible's `!vault`.
    Tagged {
        tag: Arc<str>,
        text: Arc<str>,
    },
    List(Arc<Vec<Node>>),
    Map(Arc<Map>),
}

/// A value's place is its key's line.
pub type Map = IndexMap<Arc<str>, Node>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duplicates {
    Refused,
    /// As in Ansible.
    LastWins,
}

impl Node {
    pub fn new(place: Place, value: Value) -> Self {
        Self { place, value, is_plain: false }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The text, unless YAML 1.2 would read it as a number or a boolean.
    pub fn as_string(&self) -> Option<&str> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            let number =
                r"^(?:[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|0o[0-7]+|0x[0-9a-fA-F]+)$";
            netsextant_model::pattern::built_in(number)
        });
        self.as_text().filter(|text| !(self.is_plain && NUMBER.is_match(text)) && self.as_boolean().is_none())
    }

    /// As in YAML 1.2, where `yes` is a string.
    pub fn as_boolean(&self) -> Option<bool> {
        match self.as_text().filter(|_| self.is_plain)? {
            "true" | "True" | "TRUE" => Some(true),
            "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    pub fn is_vaulted(&self) -> bool {
        matches!(&self.value, Value::Tagged { tag, .. } if tag.starts_with("vault"))
    }

    pub fn has_same_value(&self, other: &Self) -> bool {
        // Aliases can make a small value unfold without end; past this many steps, two are taken to differ.
        let (mut pairs, mut steps) = (vec![(self, other)], 0..1_000_000);
        while let Some((one, other)) = pairs.pop() {
            match (&one.value, &other.value) {
                _ if steps.next().is_none() => return false,
                (Value::List(a), Value::List(b)) if a.len() == b.len() => {
                    pairs.extend(a.iter().zip(b.iter()))
                }
                (Value::Map(a), Value::Map(b))
                    if a.len() == b.len() && a.keys().all(|key| b.contains_key(key)) =>
                {
                    pairs.extend(a.iter().map(|(key, node)| (node, &b[key])));
                }
                (Value::Text(a), Value::Text(b)) if a == b && one.as_string() == other.as_string() => {}
                (Value::Text(_), _)
                    if one.as_boolean().is_some() && one.as_boolean() == other.as_boolean() => {}
                (Value::Tagged { text: a, .. }, Value::Tagged { text: b, .. }) if a == b => {}
                (Value::Null, Value::Null) => {}
                _ => return false,
            }
        }
        true
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        if let Value::Map(map) = &self.value { map.get(key).filter(|node| !node.is_null()) } else { None }
    }

    /// Like [`Self::get`], but also a key that has no value.
    pub fn entry(&self, key: &str) -> Option<&Node> {
        if let Value::Map(map) = &self.value { map.get(key) } else { None }
    }

    /// For a value that only one host needs: the error says why that host can't be used.
    pub fn parsed<T>(&self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, String> {
        let text = self.as_text().ok_or_else(|| "a value must be plain text; put it in quotes".to_owned());
        text.and_then(parse).map_err(|cause| self.place.problem(cause))
    }

    /// The entries of a mapping; an empty value has none.
    pub fn entries(
        &self,
        what: &str,
    ) -> Result<impl Iterator<Item = (&Arc<str>, &Node)> + use<'_>, ConfigError> {
        let map = match &self.value {
            Value::Map(map) => Some(map.iter()),
            Value::Null => None,
            _ => return Err(self.place.error(format!("{what} must be a mapping of `key: value` lines"))),
        };
        Ok(map.into_iter().flatten())
    }

    /// The items of a list; a lone value is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }
}

pub fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

pub fn parse(text: &str, file: &Path, duplicates: Duplicates) -> Result<Node, ConfigError> {
    let file: Arc<Path> = file.into();
    let mut suspects =
        text.lines().zip(1..).filter(|(line, _)| pasted::has_no_break_space_in_its_layout(line)).peekable();
    let mut builder =
        Builder { duplicates, open: Vec::new(), anchors: HashMap::new(), nodes: 0, merged: 0, root: None };
    let built = Parser::new_from_str(text).try_for_each(|event| {
        let (event, span) = event.map_err(|error| invalid(&error, &file))?;
        // Within a block or quotes, a line is only text.
        if let Event::Scalar { value, style, .. } = &event
            && !matches!(style, ScalarStyle::Plain { .. })
        {
            let mut rest = &**value;
            while let Some((_, after)) =
                suspects.peek().and_then(|(line, _)| rest.split_once(line.trim_ascii()))
            {
                rest = after;
                suspects.next();
            }
        }
        builder.accept(event, Place { file: file.clone(), line: span.start.line() })
    });
    if let Some((_, line)) = suspects.next() {
        let cause =
            "this line is laid out with a no-break space, as pasted text often is; type a plain space";
        return Err(Place { file, line }.error(cause));
    }
    built.map(|()| builder.root.unwrap_or(Node::new(Place { file, line: 1 }, Value::Null)))
}

fn invalid(error: &ScanError, file: &Arc<Path>) -> ConfigError {
    // The parser names the character that it stopped at, which may be a password's.
    let cause = error.info();
    let cause = if cause.contains("unexpected character") {
        "a value can't start with this character; put the value in quotes"
    } else if cause.contains("block scalar, did not find expected comment") {
        "`>` and `|` open a block of text on the next lines; put a value that starts with one in quotes"
    } else if cause.contains("unknown anchor") {
        "this names no anchor; put a value that starts with `*` in quotes"
    } else {
        &cause
    };
    let place = Place { file: file.clone(), line: error.marker().line() };
    place.error(format!("invalid YAML at column {}: {cause}", error.marker().col() + 1))
}

/// Most formats ignore a key that they don't know, so its setting would be lost without a word.
fn slip_in(key: &str, is_alone_in_braces: bool) -> Option<String> {
    let is_word = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic()) && !text.contains([' ', '[', '.', ':'])
    };
    if is_alone_in_braces
        && key.split_once(':').is_some_and(|(name, rest)| is_word(name) && !rest.contains(':'))
    {
        return Some("a `:` needs a space after it; if it is part of the key, put the key in quotes".into());
    }
    pasted::trace_in(key)
        .filter(|_| is_word(&key.replace(|c: char| !c.is_ascii(), "")))
        .map(|trace| format!("this key holds {trace}, as pasted text often does; type it anew"))
}

struct Builder {
    duplicates: Duplicates,
    open: Vec<Collection>,
    /// Each with its depth.
    anchors: HashMap<usize, (Node, usize)>,
    nodes: usize,
    merged: usize,
    root: Option<Node>,
}

/// A list, or a mapping as alternating keys and values.
struct Collection {
    place: Place,
    anchor: usize,
    is_map: bool,
    is_in_braces: bool,
    nodes: Vec<Node>,
    /// Of its deepest node.
    depth: usize,
}

impl Builder {
    fn accept(&mut self, event: Event, place: Place) -> Result<(), ConfigError> {
        let (node, anchor, depth) = match event {
            Event::Scalar { value: text, style, anchor_id, tag, .. } => {
                let is_key = self.open.last().is_some_and(|open| open.is_map && open.nodes.len() % 2 == 0);
                let is_plain = matches!(style, ScalarStyle::Plain { .. }) && tag.is_none();
                let is_null = is_plain && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                let value = match tag {
                    // Oxidized's maps have patterns as keys, which show by their slashes.
                    Some(tag) if is_key && tag.suffix() == "ruby/regexp" => Value::Text(text.into()),
                    Some(tag) if tag.is_custom() => {
                        Value::Tagged { tag: tag.suffix().into(), text: text.into() }
                    }
                    None if is_null && !is_key => Value::Null,
                    _ => Value::Text(text.into()),
                };
                (Node { place, value, is_plain }, anchor_id, 0)
            }
            Event::Alias { anchor_id, .. } => {
                let (node, depth) =
                    self.anchors.get(&anchor_id).ok_or_else(|| place.error("this alias holds itself"))?;
                (Node { place, ..node.clone() }, 0, *depth)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                let is_in_braces = matches!(event, Event::MappingStart { style: StructureStyle::Flow, .. });
                self.open.push(Collection {
                    place,
                    anchor: anchor_id,
                    is_map,
                    is_in_braces,
                    nodes: Vec::new(),
                    depth: 0,
                });
                return Ok(());
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Collection { place, anchor, is_map, is_in_braces, mut nodes, depth }) =
                    self.open.pop()
                else {
                    return Ok(());
                };
                let value = if is_map {
                    Value::Map(Arc::new(self.map(nodes, is_in_braces)?))
                } else {
                    nodes.shrink_to_fit();
                    Value::List(Arc::new(nodes))
                };
                (Node::new(place, value), anchor, depth + 1)
            }
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), depth));
        }
        self.nodes += 1;
        self.check_limits(&node.place, depth)?;
        match self.open.last_mut() {
            Some(open) => {
                open.depth = open.depth.max(depth);
                // Doubling a very long list would take room for nodes that the limit rules out.
                if open.nodes.len() == open.nodes.capacity() && open.nodes.len() > MOST_NODES / 2 {
                    open.nodes.reserve_exact(MOST_NODES - open.nodes.len());
                }
                open.nodes.push(node);
            }
            None if node.is_null() => {}
            None if self.root.is_some() => {
                return Err(node.place.error("a second YAML document starts here"));
            }
            None => self.root = Some(node),
        }
        Ok(())
    }

    fn check_limits(&self, place: &Place, depth: usize) -> Result<(), ConfigError> {
        let keys = self.open.last().filter(|open| open.is_map).map_or(0, |open| open.nodes.len() / 2 + 1);
        let excess = if self.nodes > MOST_NODES {
            format!("holds more than {MOST_NODES} keys and values")
        } else if keys > MOST_KEYS {
            format!("holds a mapping of more than {MOST_KEYS} keys")
        } else if self.anchors.len() > MOST_ANCHORS {
            format!("holds more than {MOST_ANCHORS} anchors")
        } else if depth > MOST_DEPTH {
            format!("nests values more than {MOST_DEPTH} deep")
        } else {
            return Ok(());
        };
        Err(place.error(format!("the file {excess}, which is the limit")))
    }

    fn map(&mut self, nodes: Vec<Node>, is_in_braces: bool) -> Result<Map, ConfigError> {
        let (mut inherited, mut own) = (Map::new(), Map::with_capacity(nodes.len() / 2));
        let mut nodes = nodes.into_iter();
        while let (Some(key), Some(value)) = (nodes.next(), nodes.next()) {
            let Value::Text(name) = key.value else {
                return Err(key
                    .place
                    .error("a key must be plain text; put a value that starts with `{{` in quotes"));
            };
            if let Some(cause) = slip_in(&name, is_in_braces && value.is_null()).filter(|_| key.is_plain) {
                return Err(key.place.error(cause));
            }
            if &*name == "<<" {
                for source in value.items() {
                    for (name, node) in source.entries("what `<<` merges")? {
                        inherited.entry(name.clone()).or_insert_with(|| node.clone());
                        self.merged += 1;
                    }
                    if self.merged > MOST_MERGED_ENTRIES {
                        return Err(key
                            .place
                            .error(format!("`<<` merges more than {MOST_MERGED_ENTRIES} entries")));
                    }
                }
            } else if let Some(first) = own.insert(name, Node { place: key.place.clone(), ..value })
                && self.duplicates == Duplicates::Refused
            {
                return Err(key.place.error(format!("this key already stands on line {}", first.place.line)));
            }
        }
        if inherited.is_empty() {
            return Ok(own);
        }
        inherited.extend(own);
        Ok(inherited)
    }
}
