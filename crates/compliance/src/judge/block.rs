//! A block of a configuration. Where statements are `set` lines, a block is the lines that start with the same words.

use std::borrow::Cow;

use indexmap::IndexMap;
use netsextant_model::names::excerpt;
use netsextant_platforms::configuration::{Configuration, Statement};

use crate::matcher::{Fit, Matcher, NEGATION, NOT_IN_EFFECT};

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
    /// Of `set` lines: how long their common start is, with its space.
    pub start: usize,
    /// Of a block that `each` made: what it is about, such as `neighbor 10.0.0.2`. Its members are the lines that start
    /// so, and all that stands under those.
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
        let text = &self.configuration.outline.statements[member].text;
        let after_subject = self.subject.and_then(|it| text.strip_prefix(it)?.strip_prefix(' '));
        after_subject.unwrap_or(&text[self.start..])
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
            _ if self.subject.is_some() => from(statement.text.len() - self.line(member).len()),
            Some(0) => from(0).max(matcher.fit_without_number(&statement.text)),
            Some(length) => from(0).max(from(length)),
            None if is_a_whole_set_line && statement.is_inert && !matcher.mentions("groups") => (Fit::No, 0),
            None if is_a_whole_set_line => from(0).max(from(SET.len())),
            None => from(self.start),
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
        let statements = &self.configuration.outline.statements;
        let mut headings = self.headings_towards(matcher);
        headings.retain(|heading| self.fit_start(*heading, matcher) == Fit::No);
        let mut found = Vec::new();
        while let Some(heading) = headings.pop() {
            for &place in &statements[heading].children {
                let statement = &statements[place];
                let keyword = statement.text.split(' ').next().unwrap_or_default();
                if statement.is_inert || (NOT_IN_EFFECT.contains(&keyword) && !matcher.mentions(keyword)) {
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

    /// Its members that open a block, and with which a line that fits `matcher` could start.
    pub fn headings_towards(&self, matcher: &Matcher) -> Vec<usize> {
        let may_lead_there = |member: &usize| {
            !self.configuration.outline.statements[*member].children.is_empty()
                && matcher.may_start_with(self.line(*member))
        };
        self.members_for(matcher).iter().copied().filter(may_lead_there).collect()
    }

    /// A statement, after those of its headings that are within this block.
    pub fn line_with_headings(&self, place: usize) -> String {
        let outline = &self.configuration.outline;
        let within = outline.with_ancestors(place).take_while(|it| Some(*it) != self.opening);
        let mut path: Vec<&str> = within.map(|it| &*outline.statements[it].text).collect();
        path.reverse();
        path.join(" ")
    }

    /// Its members, but for some that can't fit `matcher`.
    pub fn members_for(&self, matcher: &Matcher) -> Cow<'_, [usize]> {
        self.looked_up(matcher, |it| it.parent.is_none()).unwrap_or(Cow::Borrowed(&self.members))
    }

    /// The same, of its statements at any depth.
    pub fn statements_for(&self, matcher: &Matcher) -> Cow<'_, [usize]> {
        let is_flat = self.configuration.is_flat();
        self.looked_up(matcher, |it| is_flat || !it.is_inert).unwrap_or_else(|| self.all_statements())
    }

    /// Only the whole configuration has an index.
    fn looked_up(
        &self,
        matcher: &Matcher,
        is_wanted: impl Fn(&Statement) -> bool,
    ) -> Option<Cow<'_, [usize]>> {
        let places = self.configuration.starting_with(self.is_whole().then(|| matcher.keyword())??);
        Some(
            places
                .iter()
                .copied()
                .filter(|it| is_wanted(&self.configuration.outline.statements[*it]))
                .collect(),
        )
    }

    pub fn is_whole(&self) -> bool {
        self.opening.is_none() && self.other_headings.is_empty() && self.subject.is_none()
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
        let mut by_start = IndexMap::<&str, Vec<usize>>::new();
        for &member in members {
            let whole = &self.configuration.outline.statements[member].text;
            let start = &whole[..self.fit(member, matcher).1];
            by_start.entry(start).or_default().extend((start.len() < whole.len()).then_some(member));
        }
        let block = |(start, members): (&str, Vec<usize>)| Self {
            configuration: self.configuration,
            other_headings: vec![start.into()],
            members: Cow::Owned(members),
            opening: None,
            start: start.len() + 1,
            subject: None,
        };
        by_start.into_iter().map(block).collect()
    }

    /// The block of `lines`, which start with `subject`. Further lines are typed where the first stands, or under it.
    pub fn of_subject(&self, subject: &'a str, lines: &[usize]) -> Self {
        let outline = &self.configuration.outline;
        let first = &outline.statements[lines[0]];
        let all = lines.iter().flat_map(|line| outline.with_descendants(*line));
        Self {
            configuration: self.configuration,
            other_headings: Vec::new(),
            members: all.filter(|it| outline.statements[*it].text != subject).collect(),
            opening: if first.children.is_empty() { first.parent } else { Some(lines[0]) },
            start: 0,
            subject: Some(subject),
        }
    }

    /// Whether its lines stand under several headings, as a neighbour's do with address families.
    pub fn is_scattered(&self) -> bool {
        let is_elsewhere = |member: &usize| {
            Some(*member) != self.opening
                && self.configuration.outline.statements[*member].parent != self.opening
        };
        self.subject.is_some() && self.members.iter().any(is_elsewhere)
    }

    /// What a line that is typed in it has to start with.
    pub fn prefix(&self) -> Option<&'a str> {
        let heading = self.opening.map(|it| &self.configuration.outline.statements[it].text);
        self.subject.filter(|subject| !heading.is_some_and(|it| it.starts_with(subject)))
    }

    /// The block in which a statement stands, with this one's subject if the statement starts so.
    pub fn around(&self, place: usize) -> Self {
        let statement = &self.configuration.outline.statements[place];
        match (statement.parent, self.subject) {
            (None, None) => self.clone(),
            (opening, subject) => {
                let subject = subject.filter(|it| statement.text.starts_with(it));
                Self { opening, subject, members: Cow::Borrowed(&[]), other_headings: Vec::new(), ..*self }
            }
        }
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
        Position { headings: self.headings(), subject: self.prefix().map(String::from) }
    }

    /// The whole setting, for a line that is typed in this block.
    pub fn path_of(&self, line: &str) -> Vec<String> {
        match &self.other_headings[..] {
            _ if !self.configuration.is_flat() => {
                self.headings().into_iter().chain([with_subject(self.prefix(), line)]).collect()
            }
            [start] => vec![format!("{start} {line}")],
            _ => vec![format!("{SET}{}", line.strip_prefix(SET).unwrap_or(line))],
        }
    }

    /// None for the whole configuration.
    pub fn name(&self) -> Option<String> {
        let parts: Vec<String> = self.headings().into_iter().chain(self.prefix().map(String::from)).collect();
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
