//! The INI form of an inventory.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use netsextant_model::names::excerpt;
use netsextant_model::pattern::built_in;
use regex::Regex;

use super::graph::Graph;
use crate::error::{ConfigError, Place};
use crate::yaml::{Map, Node, Value};

/// Each may become a group or a variable, which takes some 200 bytes of memory.
const MOST_WORDS: usize = 2_500_000;

static HEADING: LazyLock<Regex> = LazyLock::new(|| built_in(r"^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$"));
static GROUP_NAME: LazyLock<Regex> = LazyLock::new(|| built_in(r"^([^:\]\s]+)\s*(?:#.*)?$"));
/// Ansible reads a value as a Python literal if it is one, so quotes and a comment after it go.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    built_in(r#"^(?:(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')\s*(?:#.*)?|([1-9][0-9]*|True|False)\s+#.*)$"#)
});
static GLUED: LazyLock<Regex> = LazyLock::new(|| built_in(r"\u{a0}\w+="));
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| built_in(r#"\\([\\'"])"#));

#[derive(Clone, Copy)]
enum Section {
    Hosts,
    Vars,
    Children,
}

pub fn read(text: &str, path: &Path, graph: &mut Graph) -> Result<(), ConfigError> {
    let file: Arc<Path> = path.into();
    if text.split_whitespace().nth(MOST_WORDS).is_some() {
        return Err(ConfigError::new(
            path,
            format!("holds more than {MOST_WORDS} words, which is the limit"),
        ));
    }
    let lines = || {
        let numbered = text
            .lines()
            .enumerate()
            .map(|(at, line)| (Place { file: file.clone(), line: at + 1 }, line.trim()));
        numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', ';']))
    };
    // A group may be named before it is declared.
    for heading in lines().filter_map(|(_, line)| HEADING.captures(line)) {
        if heading.get(2).is_none_or(|kind| kind.as_str() != "vars") {
            graph.group(&heading[1]);
        }
    }
    let declared = |graph: &mut Graph, name: &str, place: &Place| match graph.has_group(name) {
        true => Ok(graph.group(name)),
        false => Err(place.error(format!("no section declares the group `{}`", excerpt(name, 60)))),
    };
    let (mut group, mut section) = (graph.group("ungrouped"), Section::Hosts);
    for (place, line) in lines() {
        if let Some(heading) = HEADING.captures(line) {
            section = match heading.get(2).map(|kind| kind.as_str()) {
                None | Some("hosts") => Section::Hosts,
                Some("vars") => Section::Vars,
                Some("children") => Section::Children,
                Some(_) => return Err(place.error("a section is [group], [group:vars] or [group:children]")),
            };
            group = declared(graph, &heading[1], &place)?;
            continue;
        }
        if line.starts_with('[') && (line.ends_with(']') || !line.contains(']')) {
            return Err(place.error("a section heading is a name in brackets, with no spaces"));
        }
        match section {
            Section::Hosts => host_line(line, group, graph, &place)?,
            Section::Vars => {
                let (name, text) =
                    line.split_once('=').ok_or_else(|| place.error("expected `name=value`"))?;
                graph.set_variable(group, name.trim(), value(text.trim(), &place))?;
            }
            Section::Children => {
                let name = GROUP_NAME.captures(line).ok_or_else(|| place.error("expected a group's name"))?;
                let child = declared(graph, &name[1], &place)?;
                graph.add_child(group, child, &place)?;
            }
        }
    }
    Ok(())
}

fn host_line(line: &str, group: usize, graph: &mut Graph, place: &Place) -> Result<(), ConfigError> {
    if GLUED.is_match(line) {
        return Err(place.error("a no-break space stands before a variable; type a plain space"));
    }
    let words = shlex::split(line).ok_or_else(|| place.error("a quote is not closed"))?;
    let Some((pattern, assignments)) = words.split_first() else { return Ok(()) };
    if pattern.contains('=') {
        return Err(place.error("a variable stands where a host should; does the heading lack `:vars`?"));
    }
    if pattern == "---" || (pattern.ends_with(':') && !pattern.ends_with("::")) {
        return Err(place.error("this looks like YAML; give the file the ending .yml"));
    }
    let mut vars = Map::new();
    for assignment in assignments {
        let missing =
            || place.error("expected `name=value` after the host; put a value with spaces in quotes");
        let (name, text) = assignment.split_once('=').ok_or_else(missing)?;
        vars.insert(name.into(), value(text, place));
    }
    graph.add_hosts(pattern, group, &vars, place)
}

fn value(text: &str, place: &Place) -> Node {
    let literal = LITERAL.captures(text).and_then(|found| found.iter().skip(1).flatten().next());
    let value = match literal {
        Some(literal) => Value::Text(ESCAPE.replace_all(literal.as_str(), "$1").into()),
        None if text == "None" => Value::Null,
        None => Value::Text(text.into()),
    };
    Node::new(place.clone(), value)
}
