//! A block of a configuration. Where statements are `set` lines, a block is the lines that start with the same words.

use std::borrow::Cow;

use indexmap::IndexMap;
use netsextant_model::names::excerpt;
use netsextant_platforms::configuration::Configuration;

use crate::matcher::{Fit, Matcher, NEGATION};

const SET: &str = "set ";
const MOST_LINE_CHARS: usize = 200;

#[derive(Clone)]
pub struct Block<'a> {
    configuration: &'a Configuration,
    /// Its own statements, without those that stand under them.
    pub members: Cow<'a, [usize]>,
    /// The statement that opens it.
    opening: Option<usize>,
    /// Further headings, which are no statements: the common start of `set` lines, or blocks that the device lacks.
    other_headings: Vec<String>,
    /// Of lines that start alike: how long their common start is, with its space.
    pub start: usize,
    /// That start, where they are no `set` lines, such as `neighbor 10.0.0.2`.
    pub subject: Option<&'a str>,
}

/// Where the lines of a block are typed.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub headings: Vec<String>,
    /// What each line starts with.
    pub subject: Option<String>,
}

pub fn quoted(line: &str) -> String {
    format!("`{}`", excerpt(line, MOST_LINE_CHARS))
}

impl<'a> Block<'a> {
    pub fn whole(configuration: &'a Configuration) -> Self {
        let members = Cow::Borrowed(&configuration.outline.top_level[..]);
        Self { configuration, other_headings: Vec::new(), members, opening: None, start: 0, subject: None }
    }

    pub fn line(&self, member: usize) -> &'a str {
        &self.configuration.outline.statements[member].text[self.start..]
    }

    /// With how much of the statement's whole text is covered. A rule may leave out a line's `set`, and either side may
    /// leave out the sequence number of a list's entry.
    pub fn fit(&self, member: usize, matcher: &Matcher) -> (Fit, usize) {
        let statement = &self.configuration.outline.statements[member];
        let from = |offset: usize| {
            let (fit, length) = matcher.fit_start(&statement.text[offset..]);
            (fit, offset + length)
        };
        let is_a_whole_set_line = self.start == 0 && self.configuration.is_flat();
        match statement.number_length {
            _ if self.start > 0 && statement.parent == self.opening => from(self.start),
            Some(0) => from(0).max(matcher.fit_without_number(&statement.text)),
            Some(length) => from(0).max(from(length)),
            None if is_a_whole_set_line && statement.is_inert && !matcher.mentions("groups") => (Fit::No, 0),
            None if is_a_whole_set_line => from(0).max(from(SET.len())),
            None => from(0),
        }
    }

    pub fn fit_start(&self, member: usize, matcher: &Matcher) -> Fit {
        self.fit(member, matcher).0
    }

    pub fn fit_whole(&self, member: usize, matcher: &Matcher) -> Fit {
        let (fit, length) = self.fit(member, matcher);
        let is_whole =
            || matcher.is_open_ended() || length == self.configuration.outline.statements[member].text.len();
        if fit != Fit::No && is_whole() { fit } else { Fit::No }
    }

    /// Whether a member is the line that a rule states. A `set` line also sets each start of itself.
    pub fn fit_stated(&self, member: usize, matcher: &Matcher) -> Fit {
        if self.configuration.is_flat() {
            self.fit_start(member, matcher)
        } else {
            self.fit_whole(member, matcher)
        }
    }

    /// The statements further in that fit when written on one line with their headings, as IOS XR takes
    /// `ntp server 10.0.0.1` and shows it as two. With each comes whether all of that line is covered.
    pub fn fitting_with_headings(&self, matcher: &Matcher) -> Vec<(usize, Fit, bool)> {
        let (statements, first_word) = (&self.configuration.outline.statements, matcher.first_word());
        let may_lead_there = |member: &usize| {
            !statements[*member].children.is_empty()
                && self.line(*member).starts_with(first_word)
                && self.fit_start(*member, matcher) == Fit::No
        };
        if first_word.is_empty() {
            return Vec::new();
        }
        let mut headings: Vec<usize> = self.members.iter().copied().filter(may_lead_there).collect();
        let mut found = Vec::new();
        while let Some(heading) = headings.pop() {
            for &place in &statements[heading].children {
                let statement = &statements[place];
                let is_negated = statement.text.split(' ').next() == Some(NEGATION);
                if statement.is_inert || (is_negated && !matcher.mentions(NEGATION)) {
                    continue;
                }
                let line = self.line_with_headings(place);
                match matcher.fit_start(&line) {
                    (Fit::No, _) => headings.push(place),
                    (fit, length) => {
                        found.push((place, fit, length == line.len() || matcher.is_open_ended()))
                    }
                }
            }
        }
        found.sort_unstable();
        found
    }

    /// A statement, after those of its headings that are within this block.
    pub fn line_with_headings(&self, place: usize) -> String {
        let outline = &self.configuration.outline;
        let within = outline.with_ancestors(place).take_while(|it| Some(*it) != self.opening);
        let mut path: Vec<&str> = within.map(|it| &*outline.statements[it].text).collect();
        path.reverse();
        path.join(" ")
    }

    /// Its statements at any depth. What is inert is found only under its own heading.
    pub fn all_statements(&self) -> Cow<'_, [usize]> {
        let outline = &self.configuration.outline;
        match self.opening {
            _ if self.configuration.is_flat() || self.subject.is_some() => Cow::Borrowed(&self.members),
            Some(opening) => Cow::Owned(outline.with_descendants(opening).split_off(1)),
            None => Cow::Borrowed(&outline.in_effect),
        }
    }

    /// The blocks that those of `members` open, each of which fits `matcher`.
    pub fn opened_by(&self, members: &[usize], matcher: &Matcher) -> Vec<Self> {
        if !self.configuration.is_flat() {
            return members.iter().map(|&member| self.under(member)).collect();
        }
        self.by_common_start(members, matcher)
    }

    /// The same, where lines with nothing under them that start alike also count as a block.
    pub fn one_for_each(&self, members: &[usize], matcher: &Matcher) -> Vec<Self> {
        let statements = &self.configuration.outline.statements;
        let (lines, headings): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|it| statements[**it].children.is_empty());
        let opened = headings.into_iter().map(|heading| self.under(heading));
        opened.chain(self.by_common_start(&lines, matcher)).collect()
    }

    /// The start of a member's line that `matcher` covers.
    pub fn start_of(&self, member: usize, matcher: &Matcher) -> &'a str {
        &self.configuration.outline.statements[member].text[..self.fit(member, matcher).1]
    }

    fn by_common_start(&self, members: &[usize], matcher: &Matcher) -> Vec<Self> {
        let (is_flat, mut by_start) = (self.configuration.is_flat(), IndexMap::<_, Vec<usize>>::new());
        for &member in members {
            let statement = &self.configuration.outline.statements[member];
            let start =
                Some(self.start_of(member, matcher)).filter(|it| !it.is_empty()).unwrap_or(&statement.text);
            let own = by_start.entry((statement.parent, start)).or_default();
            own.extend((start.len() < statement.text.len()).then_some(member));
        }
        let block = |((opening, start), members): ((_, &'a str), Vec<usize>)| Self {
            configuration: self.configuration,
            other_headings: Vec::from_iter(is_flat.then(|| start.into())),
            members: Cow::Owned(members),
            opening,
            start: start.len() + 1,
            subject: (!is_flat).then_some(start),
        };
        by_start.into_iter().map(block).collect()
    }

    pub fn under(&self, member: usize) -> Self {
        Self {
            configuration: self.configuration,
            other_headings: Vec::new(),
            members: Cow::Borrowed(&self.configuration.outline.statements[member].children),
            opening: Some(member),
            start: 0,
            subject: None,
        }
    }

    /// A block that it lacks.
    pub fn new_block(&self, heading: &str) -> Self {
        let (other_headings, members) = (self.path_of(heading), Cow::Borrowed(&[][..]));
        Self { other_headings, members, opening: None, subject: None, ..*self }
    }

    /// The lines that it stands under. Of `set` lines, it is their common start.
    pub fn headings(&self) -> Vec<String> {
        self.opening.map_or_else(|| self.other_headings.clone(), |it| self.configuration.outline.path(it))
    }

    pub fn position(&self) -> Position {
        Position { headings: self.headings(), subject: self.subject.map(String::from) }
    }

    /// The whole setting, for a line that is typed in this block.
    pub fn path_of(&self, line: &str) -> Vec<String> {
        match &self.other_headings[..] {
            _ if !self.configuration.is_flat() => {
                self.headings().into_iter().chain([with_subject(self.subject, line)]).collect()
            }
            [start] => vec![format!("{start} {line}")],
            _ => vec![format!("{SET}{}", line.strip_prefix(SET).unwrap_or(line))],
        }
    }

    /// None for the whole configuration.
    pub fn name(&self) -> Option<String> {
        let parts: Vec<String> = self.headings().into_iter().chain(self.subject.map(String::from)).collect();
        (!parts.is_empty()).then(|| quoted(&parts.join(" > ")))
    }
}

/// `no shutdown`, of `neighbor 10.0.0.2`, is `no neighbor 10.0.0.2 shutdown`.
pub fn with_subject(subject: Option<&str>, line: &str) -> String {
    match (subject, line.split_once(' ')) {
        (None, _) => line.into(),
        (Some(subject), Some((NEGATION, rest))) => format!("{NEGATION} {subject} {rest}"),
        (Some(subject), _) => format!("{subject} {line}"),
    }
}
