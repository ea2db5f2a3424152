//! Walks a text, and hands each part to the rules for its form.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;

use super::context::Context;
use super::escaped::Unescaped;
use super::labels::{self, Table};
use super::{MASK_START, json, statements, words, xml};
use crate::outline::indent;

/// Text within JSON within XML is as deep as devices go.
const MOST_NESTING: usize = 4;
/// A time stamp or a warning may come before a JSON or XML document.
const MOST_LINES_BEFORE_DOCUMENT: usize = 8;
/// Each look for a document's end may read all the rest of the text.
const MOST_FALSE_STARTS: usize = 32;
const PLACE: &str = "[edit ";

/// Most lines hold none of these, and need no closer look.
static HINTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let hints = "pass secret key communit auth snmp psk cak pmk token spi transceiver trap model: secname inform version ascii-text hexadecimal";
    let built = AhoCorasick::builder().ascii_case_insensitive(true).build(hints.split(' '));
    built.expect("the built-in hints are valid")
});

#[derive(Debug)]
pub struct Found {
    pub range: Range<usize>,
    /// The value, where the text holds it escaped. Its fingerprint must not depend on the format.
    pub decoded: Option<String>,
    /// A JSON number: its mask is a string.
    pub needs_quotes: bool,
}

impl From<Range<usize>> for Found {
    fn from(range: Range<usize>) -> Self {
        Self { range, decoded: None, needs_quotes: false }
    }
}

pub struct Scanner<'a> {
    pub patterns: &'a [Regex],
    pub credentials: Option<&'a AhoCorasick>,
    pub extra: &'a [&'a str],
}

impl Scanner<'_> {
    pub fn scan(&self, text: &str, context: Context) -> Vec<Found> {
        let mut found = self.text(text, context, 0);
        found
            .retain(|secret| !secret.range.is_empty() && !text[secret.range.clone()].starts_with(MASK_START));
        found
    }

    /// Scans a JSON string or XML text node, and gives ranges of the text around it.
    pub fn nested(&self, inner: &Unescaped, context: Context, depth: usize) -> Vec<Found> {
        let found = self.text(inner.text(), context, depth + 1);
        found.into_iter().map(|secret| inner.locate(secret)).collect()
    }

    fn text(&self, text: &str, context: Context, depth: usize) -> Vec<Found> {
        let mut found = Vec::new();
        let mut lines = Lines::new(context);
        let (mut at, mut lines_before_document) = (0, 0);
        // Within a document, these rules are applied to each decoded value instead.
        let mut plain_from = 0;
        let (mut embedded_until, mut false_starts) = (0, 0);
        let (mut line_end, mut closings) = (0, xml::Closings::default());
        while at < text.len() {
            // One line may hold many documents, and is searched for its end only once.
            if line_end <= at {
                line_end = text[at..].find('\n').map_or(text.len(), |end| at + end);
            }
            let line = &text[at..line_end];
            let mut document = || {
                let start = at + indent(line);
                json::scan(self, text, start, context, depth, &mut found)
                    .or_else(|| xml::scan(self, text, &mut closings, start, context, depth, &mut found))
            };
            if lines_before_document < MOST_LINES_BEFORE_DOCUMENT && depth < MOST_NESTING {
                if let Some(end) = document() {
                    self.shapes(text, plain_from..at, &mut found);
                    (at, plain_from, lines_before_document) = (end, end, 0);
                    continue;
                }
                lines_before_document += usize::from(!line.trim().is_empty());
            } else if at >= embedded_until
                && false_starts < MOST_FALSE_STARTS
                && depth < MOST_NESTING
                && line.trim_start().starts_with(['{', '<'])
            {
                // Deep within other text it may be no document at all, so its lines are scanned too.
                match document() {
                    Some(end) => embedded_until = end,
                    None => false_starts += 1,
                }
            }
            found.extend(lines.scan(line).into_iter().map(|range| Found::from(shift(range, at))));
            at += line.len() + 1;
        }
        self.shapes(text, plain_from..text.len(), &mut found);
        if let Some(credentials) = self.credentials {
            found.extend(credentials.find_iter(text).map(|hit| Found::from(hit.range())));
        }
        for credential in self.extra {
            found.extend(text.match_indices(credential).map(|(at, hit)| Found::from(at..at + hit.len())));
        }
        found.extend(labels::groups(self.patterns, text).map(Found::from));
        repeats_in_comments(text, &mut found);
        found
    }

    fn shapes(&self, text: &str, part: Range<usize>, found: &mut Vec<Found>) {
        let slice = &text[part.clone()];
        if slice.contains(['$', '@', '-']) {
            found.extend(
                labels::groups(&labels::SHAPES, slice).map(|range| Found::from(shift(range, part.start))),
            );
        }
    }
}

fn shift(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// Junos's `display inheritance` repeats a value in a comment: `## 'VALUE' was inherited from ...`.
fn repeats_in_comments(text: &str, found: &mut Vec<Found>) {
    if found.is_empty() || !text.contains("' was inherited") {
        return;
    }
    let secrets: HashSet<&str> = found.iter().map(|secret| &text[secret.range.clone()]).collect();
    for (at, opening) in text.match_indices("## '") {
        let start = at + opening.len();
        let line = text[start..].lines().next().unwrap_or_default();
        if let Some((value, _)) = line.split_once("' was inherited")
            && secrets.contains(value.trim_matches('"'))
        {
            found.push((start..start + value.len()).into());
        }
    }
}

/// What earlier lines say about the next one.
struct Lines<'t> {
    outer: Context,
    /// From a Junos difference's `[edit snmp]`.
    edit: Context,
    parents: Vec<(usize, &'t str)>,
    table: Option<Table>,
    /// What ends the banner that we are in.
    banner_end: Option<&'t str>,
}

impl<'t> Lines<'t> {
    fn new(outer: Context) -> Self {
        Self { outer, edit: Context::default(), parents: Vec::new(), table: None, banner_end: None }
    }

    fn scan(&mut self, line: &'t str) -> Vec<Range<usize>> {
        let statement = without_margin(line);
        let depth = line.len() - statement.len();
        // A place in a Junos configuration is the start of a statement: `[edit snmp community NAME]`.
        if let Some((path, _)) = statement.strip_prefix(PLACE).and_then(|rest| rest.rsplit_once(']')) {
            self.edit = Context::of_line(path);
            let found = in_line(path, self.outer, false, 0);
            let after = PLACE.len() + path.len() + 1;
            let beyond = in_line(&statement[after..], self.outer | self.edit, false, 0);
            let found = found.into_iter().map(|range| shift(range, depth + PLACE.len()));
            return found.chain(beyond.into_iter().map(|range| shift(range, depth + after))).collect();
        }
        let in_banner = self.track_banner(line);
        if line.starts_with("[edit]") {
            self.edit = Context::default();
        }
        if statement.is_empty() {
            return Vec::new();
        }
        while self.parents.last().is_some_and(|&(open, _)| open >= depth) {
            self.parents.pop();
        }
        let mut found = Vec::new();
        self.table = self.table.filter(|table| !table.ends_at(line));
        let hinted = HINTS.is_match(line);
        if let Some(table) = hinted.then(|| Table::headed_by(line)).flatten() {
            self.table = Some(table);
        } else if let Some(table) = self.table {
            found.extend(table.find(line, &words::split(line)));
        }
        if hinted {
            let parents = self.parents.iter().map(|(_, parent)| Context::of_line(parent));
            let context = parents.fold(self.outer | self.edit, |all, parent| all | parent);
            found.extend(
                in_line(statement, context, in_banner, 0).into_iter().map(|range| shift(range, depth)),
            );
        }
        if self.parents.len() < 32 {
            self.parents.push((depth, statement));
        }
        found
    }

    fn track_banner(&mut self, line: &'t str) -> bool {
        if let Some(end) = self.banner_end {
            if line.contains(end) || line.trim_end() == "!" {
                self.banner_end = None;
            }
            return true;
        }
        let Some(rest) = line.strip_prefix("banner ") else { return false };
        let text = rest.split_once(' ').map_or("", |(_, text)| text.trim());
        let end = match text.chars().next() {
            None => "EOF",
            Some('^') if text.starts_with("^C") => "^C",
            Some(delimiter) if delimiter.is_ascii_punctuation() => &text[..1],
            // FRR's `banner motd default` and `banner motd line TEXT`.
            Some(_) => return true,
        };
        self.banner_end = (text.matches(end).count() < 2).then_some(end);
        true
    }
}

/// A difference, a comment or a numbered line (`12 : `) may hold a statement.
fn without_margin(line: &str) -> &str {
    let start = line.trim_start();
    let numbered = start.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(" : ");
    let marked = numbered.or_else(|| start.strip_prefix("<-")).or_else(|| start.strip_prefix("+>"));
    marked.unwrap_or(line).trim_start_matches([' ', '\t', '+', '-', '!', '#'])
}

fn in_line(line: &str, context: Context, is_prose: bool, depth: usize) -> Vec<Range<usize>> {
    let words = words::split(line);
    let Some(first) = words.first() else { return Vec::new() };
    let is_prose = is_prose
        || context.has(Context::PROSE)
        || first.is_one_of("description description: remark")
        || (first.text.contains(char::is_numeric)
            && words.get(1).is_some_and(|state| state.is_one_of("up down")))
        || !(first.quoted || first.text.starts_with(|c: char| c.is_ascii_lowercase()));
    let mut found = if is_prose { labels::find_in_prose(&words) } else { statements::find(&words, context) };
    if found.is_empty() && line.trim_end().ends_with("## SECRET-DATA") {
        found.extend(words.last().map(|word| word.range.clone()));
    }
    found.extend(labels::find(line, context));
    if depth < 2 {
        // Scripts quote commands, and logs repeat them.
        let quoted = words.iter().enumerate().filter(|(_, word)| word.quoted && word.text.contains(' '));
        let quoted = quoted.map(|(at, word)| {
            (
                word.range.clone(),
                is_prose || at > 0 && words[at - 1].is_one_of("description message announcement"),
            )
        });
        for (range, is_prose) in quoted.chain(logged_command(line, &words).map(|range| (range, false))) {
            let inner = in_line(&line[range.clone()], context, is_prose, depth + 1);
            found.extend(inner.into_iter().map(|inner| shift(inner, range.start)));
        }
    }
    found
}

/// The part of a log line or error that is a statement: from its first word that only statements have.
fn logged_command(line: &str, words: &[words::Word]) -> Option<Range<usize>> {
    const INTRODUCTIONS: [&str; 7] =
        ["command:", "command '", "command[", "cmd=", "CMD:", "command=", "] : "];
    const OPENERS: &str =
        "snmp-server tacacs-server radius-server username isakmp message-digest-key key-string";
    let introduced =
        INTRODUCTIONS.iter().filter_map(|intro| Some((line.find(intro)? + intro.len(), intro))).min();
    if let Some((start, intro)) = introduced {
        let rest = &line[start..];
        let length = if intro.ends_with('\'') { rest.rfind('\'').unwrap_or(rest.len()) } else { rest.len() };
        return Some(start..start + length);
    }
    let opens =
        |word: &&words::Word| word.is_one_of(OPENERS) && word.text.starts_with(|c: char| c.is_lowercase());
    let is_statement = words.first()?.text.starts_with(|c: char| c.is_ascii_lowercase());
    let opener = words.iter().skip(1).find(opens).filter(|_| !is_statement)?;
    Some(opener.range.start..line.len())
}
