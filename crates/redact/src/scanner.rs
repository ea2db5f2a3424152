//! Walks a text, and hands each part to the rules for its form.

use std::collections::HashSet;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use netsextant_model::outline::indent;
use regex::Regex;

use super::context::Context;
use super::escaped::Unescaped;
use super::found::{Found, shift};
use super::lines::Lines;
use super::{MASK_START, applets, json, labels, xml};
use crate::OsRules;

/// Text within JSON within XML is as deep as devices go.
const MOST_NESTING: usize = 4;
/// A time stamp or a warning may come before a JSON or XML document.
const MOST_LINES_BEFORE_DOCUMENT: usize = 8;
/// Each look for a document's end may read all the rest of the text.
const MOST_FALSE_STARTS: usize = 32;

pub struct Scanner<'a> {
    pub rules: &'a OsRules,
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

    fn text(&self, text: &str, context: Context, depth: usize) -> Vec<Found> {
        let nested = |inner: &Unescaped, context| {
            let found = self.text(inner.text(), context, depth + 1);
            found.into_iter().map(|secret| inner.locate(secret)).collect()
        };
        let mut found = Vec::new();
        let mut lines = Lines::new(self.rules, text, context);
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
                json::scan(&nested, text, start, context, &mut found)
                    .or_else(|| xml::scan(&nested, text, &mut closings, start, context, &mut found))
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
            found.extend(lines.scan(at..line_end).into_iter().map(Found::from));
            at += line.len() + 1;
        }
        found.extend(lines.finish().into_iter().map(Found::from));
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
        found.extend(applets::find(slice).into_iter().map(|range| Found::from(shift(range, part.start))));
        if slice.contains(['$', '@', '-']) {
            found.extend(
                labels::groups(&labels::SHAPES, slice).map(|range| Found::from(shift(range, part.start))),
            );
        }
    }
}

/// Junos's `display inheritance` repeats a value, however short, in a comment: `## 'VALUE' was inherited from ...`.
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
