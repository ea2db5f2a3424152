//! XML as compact text. What is no row of the table is still shown, so a reply of a shape that we
//! don't know is never an empty table.

use std::borrow::Cow;

use netsextant_model::xml::Element;

use super::Reply;
use super::reply::{is_error, may_be_an_error};

pub(super) type Rows = Vec<Vec<String>>;

/// The one child of an element that has been turned into lines of the table. No XML name is like it.
const LINES: &str = "<lines>";
/// What may stand around a root of data.
const ENVELOPES: [&str; 4] = ["", "rpc-reply", "multi-routing-engine-results", "multi-routing-engine-item"];

pub struct Layout {
    /// The names that the reply's root may have. With none, any will do.
    pub(super) roots: &'static [&'static str],
    pub(super) table: Option<Table>,
}

pub(super) struct Table {
    pub header: &'static str,
    /// The element that gives rows.
    pub element: &'static str,
    pub rows: fn(&Element) -> Rows,
}

pub(super) static OUTLINE: Layout = Layout { roots: &[], table: None };

/// What limits the meaning of a rendered reply.
#[derive(Debug, Default)]
pub struct Caveats {
    /// Beside a text, these mean that it is only a part.
    pub errors: Vec<String>,
    pub notes: Vec<String>,
}

impl Layout {
    /// The text is empty only if there are errors.
    pub fn render(&self, xml: &str) -> (String, Caveats) {
        let reply = match Reply::parse_with(xml, |element, around| self.turn_into_lines(element, around)) {
            Ok(reply) => reply,
            Err(malformed) => {
                return (String::new(), Caveats { errors: vec![malformed.to_string()], notes: Vec::new() });
            }
        };
        let notes = reply.warnings.iter().map(|warning| format!("it warned: {warning}")).collect();
        let (mut page, mut caveats) = (Page::default(), Caveats { errors: reply.errors.clone(), notes });
        for (node, root) in reply.data() {
            let from = node.map(|node| format!("{node}: ")).unwrap_or_default();
            if root.name == "output" && !self.roots.is_empty() {
                caveats.errors.push(format!("{from}{}", squeezed(root.text())));
                continue;
            }
            let is_known = self.roots.is_empty() || self.roots.contains(&root.name);
            if !is_known {
                caveats.notes.push(format!(
                    "its reply is a `{}`, which was not expected; it is shown as it came",
                    root.name
                ));
            }
            node.iter().for_each(|node| page.line(0, &format!("{node}:")));
            let (depth, before) = (usize::from(node.is_some()), page.text.len());
            page.has_header = false;
            if root.children.is_empty() && !root.text().is_empty() {
                page.line(depth, &leaf(root));
            }
            page.contents(root, self.table.as_ref().filter(|_| is_known), depth);
            if page.text.len() == before {
                page.line(depth, "(none)");
            }
        }
        caveats.errors.extend(reply.silent_nodes().iter().map(|node| format!("{node} gave no data")));
        if page.text.is_empty() && caveats.errors.is_empty() {
            let said = squeezed(reply.body.text());
            caveats.errors.push(if said.is_empty() {
                "its reply is empty, which may mean none or a failure".into()
            } else {
                said
            });
        }
        page.text.pop();
        (page.text, caveats)
    }

    /// Done to each row's element as it is read, since the tree of a whole routing table is many times its text.
    fn turn_into_lines(&self, element: &mut Element, around: &[Element]) {
        let Some(table) = self.table.as_ref().filter(|it| it.element == element.name) else { return };
        let root = around.iter().find(|it| !ENVELOPES.contains(&it.name));
        let is_a_row = root.is_some_and(|root| self.roots.contains(&root.name))
            && around.iter().all(|it| it.name != table.element && !may_be_an_error(it));
        if is_a_row && !element.children.is_empty() && !element.descendants().any(may_be_an_error) {
            let lines = table.lines(element);
            if !lines.is_empty() {
                element.children = vec![Element::leaf(LINES, lines)];
            }
        }
    }
}

impl Table {
    fn lines(&self, element: &Element) -> String {
        let mut text = String::with_capacity(self.header.len());
        for row in (self.rows)(element) {
            for (place, cell) in row.iter().enumerate() {
                if place > 0 {
                    text += " | ";
                }
                match cell.as_str() {
                    "" => text.push('-'),
                    _ if is_squeezed(cell) => text += cell,
                    _ => text += &squeezed(cell),
                }
            }
            text.push('\n');
        }
        text
    }
}

#[derive(Default)]
struct Page {
    text: String,
    has_header: bool,
}

impl Page {
    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend(std::iter::repeat_n(' ', depth));
        self.text.push_str(line);
        self.text.push('\n');
    }

    fn contents(&mut self, parent: &Element, table: Option<&Table>, depth: usize) {
        for run in parent.children.chunk_by(|a, b| a.children.is_empty() && b.children.is_empty()) {
            let element = &run[0];
            if element.children.is_empty() {
                let facts: Vec<String> = run.iter().map(leaf).filter(|fact| !fact.is_empty()).collect();
                if !facts.is_empty() {
                    self.line(depth, &facts.join("; "));
                }
            } else if is_error(element).is_some() {
            } else if let Some(table) = table {
                let lines = match element.child(LINES) {
                    Some(lines) => Cow::Borrowed(lines.untrimmed_text()),
                    None if element.name == table.element => table.lines(element).into(),
                    None => "".into(),
                };
                if !lines.is_empty() {
                    self.rows(table, &lines, depth + 1);
                } else if element.all(table.element).next().is_some()
                    || is_flat(element) && element.name != table.element
                {
                    self.contents(element, Some(table), depth);
                } else {
                    self.nested(element, depth);
                }
            } else {
                self.nested(element, depth);
            }
        }
    }

    fn nested(&mut self, element: &Element, depth: usize) {
        if is_flat(element) {
            let facts: Vec<String> =
                element.children.iter().map(leaf).filter(|fact| !fact.is_empty()).collect();
            self.line(depth, format!("{}: {}", element.name, facts.join("; ")).trim_end());
        } else {
            self.line(depth, &format!("{}:", element.name));
            self.contents(element, None, depth + 1);
        }
    }

    fn rows(&mut self, table: &Table, lines: &str, depth: usize) {
        if !std::mem::replace(&mut self.has_header, true) {
            self.line(depth, table.header);
        }
        lines.lines().for_each(|line| self.line(depth, line));
    }
}

fn is_flat(element: &Element) -> bool {
    element.children.iter().all(|child| child.children.is_empty())
}

/// `name=value`, the name alone for a flag, and nothing for an empty container.
pub(super) fn leaf(element: &Element) -> String {
    match (element.untrimmed_text(), element.text()) {
        ("", _) => element.name.into(),
        (_, "") => String::new(),
        (_, text) => format!("{}={}", element.name, squeezed(text)),
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_squeezed(text: &str) -> bool {
    text.as_bytes()
        .split(|it| *it == b' ')
        .all(|word| !word.is_empty() && word.iter().all(u8::is_ascii_graphic))
}
