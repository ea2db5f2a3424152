//! One host's variables, and the part of Jinja that inventories use to refer to them:
//! `{{ name }}`, `{{ a.b }}`, `{{ lookup('env', 'X') }}` and `| default(...)`.
//! Anything more is reported, never guessed at.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use netsextant_model::pattern::built_in;
use regex::Regex;

use super::vault::Vault;
use crate::spec::Field;
use crate::yaml::{Map, Node, Value};
use crate::{Environment, file};

/// Ends loops, and references that double at each step.
const MOST_STEPS: usize = 200;

const STRING: &str = r#"(?:'[^']*'|"[^"]*")"#;
static LOOKUP: LazyLock<Regex> = LazyLock::new(|| {
    built_in(&format!(
        r#"^lookup\(\s*['"](?:ansible\.builtin\.)?env['"]\s*,\s*({STRING}|[\w.]+)\s*(?:,\s*default\s*=\s*({STRING}|[\w.]+)\s*)?\)$"#
    ))
});
static DEFAULT: LazyLock<Regex> =
    LazyLock::new(|| built_in(r"^(.+)\|\s*(?:default|d)\(\s*(.+?)\s*(,\s*[Tt]rue\s*)?\)$"));
static CONVERSION: LazyLock<Regex> = LazyLock::new(|| built_in(r"^(.+)\|\s*(string|int|trim|mandatory)$"));
static LITERAL: LazyLock<Regex> = LazyLock::new(|| built_in(&format!("^(?:{STRING}|[0-9]+)$")));
static PATH: LazyLock<Regex> =
    LazyLock::new(|| built_in(r#"^[A-Za-z_]\w*(?:\.\w+|\[(?:'[\w-]+'|"[\w-]+"|[0-9]+)\])*$"#));

pub struct Variables<'a> {
    pub host: &'a str,
    pub directory: &'a Path,
    /// Of the project, where Ansible would be run.
    pub root: Option<&'a Path>,
    /// In rising order of precedence.
    pub layers: Vec<&'a Map>,
    /// Why one of the host's files could not be opened. It may define anything.
    pub locked_file: Option<&'a String>,
    pub has_templates: bool,
    pub vault: &'a Vault,
    pub environment: Environment<'a>,
}

/// Each cause continues a sentence whose subject is a variable.
enum Unresolved {
    Undefined(String),
    /// An environment variable that is not set. To Ansible it is empty, not undefined.
    Unset(String),
    Failed(String),
}

impl<'a> Variables<'a> {
    /// Parses the first of `names` that is set.
    pub fn field<T>(&self, names: &[&str], parse: impl Fn(&str) -> Result<T, String>) -> Field<T> {
        let (name, node) =
            names.iter().find_map(|name| Some((name, self.node(name).filter(|node| !node.is_null())?)))?;
        let parsed = match self.text(node, &Cell::new(0)) {
            Ok(text) => parse(&text),
            Err(Unresolved::Undefined(cause) | Unresolved::Unset(cause) | Unresolved::Failed(cause)) => {
                Err(format!("{name} {cause}"))
            }
        };
        Some(parsed.map_err(|cause| node.place.problem(cause)))
    }

    /// A relative path starts where Ansible would be run, unless the file lies beside the inventory.
    pub fn path(&self, written: &str) -> PathBuf {
        let beside = file::resolve(written, self.directory, self.environment);
        self.root
            .filter(|_| !beside.exists())
            .map_or(beside, |root| file::resolve(written, root, self.environment))
    }

    pub fn node(&self, name: &str) -> Option<&'a Node> {
        self.layers.iter().rev().find_map(|layer| layer.get(name))
    }

    fn text(&self, node: &Node, steps: &Cell<usize>) -> Result<String, Unresolved> {
        match &node.value {
            Value::Text(text) if self.has_templates => self.render(text, steps),
            Value::Text(text) => Ok(text.to_string()),
            Value::Tagged { tag, text } if tag.starts_with("vault") => {
                self.vault.open(text).map_err(Unresolved::Failed)
            }
            Value::Tagged { tag, text } if &**tag == "unsafe" => Ok(text.to_string()),
            Value::Tagged { .. } => {
                Err(Unresolved::Failed("starts with `!`; put the value in quotes".into()))
            }
            Value::Null => Ok(String::new()),
            Value::List(_) | Value::Map(_) => Err(Unresolved::Failed("is not a single value".into())),
        }
    }

    fn render(&self, mut template: &str, steps: &Cell<usize>) -> Result<String, Unresolved> {
        if template.contains("{%") && template.contains("%}") {
            return Err(too_clever());
        }
        let mut text = String::new();
        while let Some((before, rest)) = template.split_once("{{") {
            let (expression, after) = rest.split_once("}}").ok_or_else(too_clever)?;
            text.push_str(before);
            text.push_str(&self.evaluate(expression.trim_matches('-'), steps)?);
            template = after;
        }
        Ok(text + template)
    }

    fn evaluate(&self, expression: &str, steps: &Cell<usize>) -> Result<String, Unresolved> {
        let expression = expression.trim();
        if steps.replace(steps.get() + 1) > MOST_STEPS {
            return Err(Unresolved::Failed("refers to itself, or through too many other variables".into()));
        }
        if PATH.is_match(expression) {
            self.reference(expression, steps)
        } else if LITERAL.is_match(expression) {
            let quoted = expression.starts_with(['\'', '"']);
            Ok(if quoted { &expression[1..expression.len() - 1] } else { expression }.to_owned())
        } else if let Some(found) = LOOKUP.captures(expression) {
            let name = self.evaluate(&found[1], steps)?;
            match ((self.environment)(&name), found.get(2)) {
                (Some(value), _) => Ok(value),
                (None, Some(default)) => self.evaluate(default.as_str(), steps),
                (None, None) => {
                    Err(Unresolved::Unset(format!("needs the environment variable {name}, which is not set")))
                }
            }
        } else if let Some(found) = CONVERSION.captures(expression) {
            let value = self.evaluate(&found[1], steps)?;
            Ok(if &found[2] == "trim" { value.trim().to_owned() } else { value })
        } else if let Some(found) = DEFAULT.captures(expression) {
            let replaces_empty = found.get(3).is_some();
            match self.evaluate(&found[1], steps) {
                Err(Unresolved::Undefined(_)) => self.evaluate(&found[2], steps),
                Err(Unresolved::Unset(_)) if replaces_empty => self.evaluate(&found[2], steps),
                Ok(value) if replaces_empty && value.is_empty() => self.evaluate(&found[2], steps),
                other => other,
            }
        } else {
            Err(too_clever())
        }
    }

    fn reference(&self, path: &str, steps: &Cell<usize>) -> Result<String, Unresolved> {
        match path {
            "inventory_hostname" => return Ok(self.host.to_owned()),
            "inventory_hostname_short" => {
                return Ok(self.host.split('.').next().unwrap_or_default().to_owned());
            }
            "inventory_dir" => return Ok(self.directory.display().to_string()),
            "playbook_dir" if let Some(root) = self.root => return Ok(root.display().to_string()),
            _ => {}
        }
        let mut keys = path.split(['.', '[', ']', '\'', '"']).filter(|key| !key.is_empty());
        let mut node = keys.next().and_then(|name| self.node(name));
        for key in keys {
            node = match node.map(|node| &node.value) {
                Some(Value::Map(map)) => map.get(key),
                Some(Value::List(items)) => key.parse().ok().and_then(|index: usize| items.get(index)),
                Some(_) => return Err(too_clever()),
                None => None,
            };
        }
        match (node, self.locked_file) {
            (Some(node), _) => self.text(node, steps),
            (None, Some(locked)) => Err(Unresolved::Failed(format!("refers to `{path}`, but {locked}"))),
            (None, None) => Err(Unresolved::Undefined(format!("refers to `{path}`, which is not defined"))),
        }
    }
}

fn too_clever() -> Unresolved {
    Unresolved::Failed(
        "uses a template other than a variable or an `env` lookup; set the value in netsextant.yaml".into(),
    )
}
