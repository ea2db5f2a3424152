//! Lines that must be there, and how those that are missing would be added.

use netsextant_platforms::configuration::{Statement, number_length};

use super::Deviation;
use super::block::{Block, quoted, with_subject};
use super::configuration::LineJudge;
use crate::lines::{Line, RuleLine};
use crate::matcher::{Fit, Matcher};

pub(super) fn lacks(line: &Line, children: &[RuleLine]) -> String {
    format!("lacks {}{}", if children.is_empty() { "" } else { "the block " }, quoted(&line.text))
}

impl<'a> LineJudge<'a, '_> {
    pub(super) fn require(&mut self, block: &Block<'a>, lines: &[RuleLine]) -> Result<(), String> {
        let mut previous = None;
        for wanted in lines {
            for line in wanted.filled_in(self.values)?.iter() {
                let (found, possible) = self.stating(block, &line.matcher);
                match (possible, found.is_empty()) {
                    (Some(place), true) => self.doubt_about(place),
                    (None, true) => self.report_missing(block, line, &wanted.children, previous)?,
                    _ if wanted.children.is_empty() => self.doubt_one_or_each(block, line, &found),
                    _ => {
                        for inner in block.opened_by(&found, &line.matcher) {
                            self.require(&inner, &wanted.children)?;
                        }
                    }
                }
                previous = found.first().copied().filter(|_| wanted.children.is_empty()).or(previous);
            }
        }
        Ok(())
    }

    /// The statements that are the line which a rule states, and one that may be.
    fn stating(&self, block: &Block, matcher: &Matcher) -> (Vec<usize>, Option<usize>) {
        let members = block.members_for(matcher);
        let own = members.iter().map(|&place| (place, block.fit_stated(place, matcher)));
        let further_in = block.fitting_with_headings(matcher).into_iter().filter(|(.., is_whole)| *is_whole);
        let (mut found, mut possible) = (Vec::new(), None);
        for (place, fit) in own.chain(further_in.map(|(place, fit, _)| (place, fit))) {
            match fit {
                Fit::No => {}
                _ if self.is_excepted(block, place) => {}
                Fit::Maybe => possible = Some(place),
                Fit::Yes => found.push(place),
            }
        }
        (found, possible)
    }

    /// `previous` is the statement that an earlier line of the same list was found as.
    fn report_missing(
        &mut self,
        block: &Block<'a>,
        line: &Line,
        children: &[RuleLine],
        previous: Option<usize>,
    ) -> Result<(), String> {
        let heading = self.heading_in(block, line);
        if let Some((heading, rest)) = &heading
            && self.has_the_like_under(*heading, rest)
        {
            return self.report_missing(&block.under(*heading), rest, children, None);
        }
        let mut deviation = Deviation::new(lacks(line, children), block.name());
        let whole_line = with_subject(block.prefix(), &line.text);
        if let Some((rival, must_go)) = self.configuration.rival_of(&whole_line, &block.members) {
            deviation.instead = Some(quoted(block.line(rival)));
            self.judgement.edits.remove.extend(must_go.then_some((rival, usize::MAX)));
        } else if let Some(elsewhere) = self.deeper_in(block, line) {
            deviation.instead = Some(format!("it only under {elsewhere}"));
            self.judgement.object("the rule may lack the line's heading");
        } else if let Some(&longer) = self.fitting_members(block, &line.matcher).first() {
            deviation.instead = Some(quoted(&block.line_with_headings(longer)));
            self.judgement.object("the rule may give only the start of a line; a last `*` fits any rest");
        } else if block.is_scattered() {
            self.judgement
                .object("its lines stand in several blocks, and only a `fix` can say where this one goes");
        } else if let Some(heading) =
            heading.map(|it| it.0).or(previous.filter(|it| self.has_the_like_under(*it, line)))
        {
            let heading = quoted(block.line(heading));
            self.judgement.object(format!("the rule may mean the line to be indented under {heading}"));
        }
        self.judgement.deviations.push(deviation);
        self.add(block, line, children)
    }

    /// The heading of the device's with which a rule's line starts, and the rest of that line.
    fn heading_in(&self, block: &Block, line: &Line) -> Option<(usize, Line)> {
        let statements = &self.configuration.outline.statements;
        let mut headings = block.members.iter().filter(|it| !statements[**it].children.is_empty());
        headings.find_map(|&heading| Some((heading, line.after(block.line(heading))?)))
    }

    fn has_the_like_under(&self, heading: usize, line: &Line) -> bool {
        let statements = &self.configuration.outline.statements;
        let starts_alike = |it: &usize| statements[*it].text.split(' ').next() == line.text.split(' ').next();
        statements[heading].children.iter().any(starts_alike)
    }

    /// A rule that leaves out a line's heading would otherwise seem to be wrong about the device.
    fn deeper_in(&self, block: &Block, line: &Line) -> Option<String> {
        let outline = &self.configuration.outline;
        let is_it = |it: &&Statement| !it.is_inert && it.text == line.text;
        let parent = block.is_whole().then(|| outline.statements.iter().find(is_it))??.parent?;
        Some(quoted(&outline.path(parent).join(" > ")))
    }

    /// Adds a line to the edits, with all that stands under it.
    pub(super) fn add(
        &mut self,
        block: &Block<'a>,
        line: &Line,
        children: &[RuleLine],
    ) -> Result<(), String> {
        self.judgement.substitutions.extend(line.with_names.clone().map(|names| (line.text.clone(), names)));
        let text = line.matcher.literal().unwrap_or_else(|| {
            let cause = if line.matcher.holds_a_mask() {
                "a line holds a secret, which a person has to type"
            } else {
                "the rule gives a pattern, and no `fix`"
            };
            self.judgement.object(cause);
            line.text.clone()
        });
        if block.headings().first().unwrap_or(&text).starts_with("banner ") {
            self.judgement.object("a banner has to be typed by a person");
        }
        // With a number on one side only, the device would refuse the entry or put it elsewhere.
        let first =
            block.members.first().and_then(|&it| self.configuration.outline.statements[it].number_length);
        if first.is_some_and(|length| (length == 0) != (number_length(&text) == 0)) {
            self.judgement.object("only one of the rule and the device numbers the list's entries");
        }
        if children.is_empty() {
            self.judgement.edits.add.push(block.path_of(&text));
        }
        let inner = block.new_block(&text);
        for child in children {
            for line in child.filled_in(self.values)?.iter() {
                self.add(&inner, line, &child.children)?;
            }
        }
        Ok(())
    }
}
