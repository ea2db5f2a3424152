//! A check of configuration lines.

use std::borrow::Cow;

use netsextant_platforms::configuration::{Configuration, Statement, number_length};

use super::block::{Block, quoted, with_subject};
use super::{Deviation, Judgement};
use crate::lines::{Line, RuleLine, Values};
use crate::matcher::{Fit, Matcher};
use crate::standard::LineCondition;

const OF_AN_ENTRY: &str =
    "an entry's place in its list matters, so the rule would have to give the list, with `exactly`";

/// The judging of one check. Each error is why a variable can't be used.
pub(super) struct LineJudge<'a, 'v> {
    pub configuration: &'a Configuration,
    pub values: &'a mut Values<'v>,
    /// What fits one of these is passed over.
    pub excepted: Vec<Line>,
    /// The rule is one of ours, which mean just what they say.
    pub is_built_in: bool,
    pub judgement: Judgement,
}

pub fn judge_lines(
    condition: &LineCondition,
    configuration: &Configuration,
    values: &mut Values,
) -> Judgement {
    let (is_built_in, judgement) = (condition.is_built_in, Judgement::default());
    let mut judge = LineJudge { configuration, values, excepted: Vec::new(), is_built_in, judgement };
    match judge.run(condition) {
        Ok(()) => judge.judgement,
        Err(cause) => Judgement::unknown(cause),
    }
}

pub(super) fn lacks(line: &Line, children: &[RuleLine]) -> String {
    format!("lacks {}{}", if children.is_empty() { "" } else { "the block " }, quoted(&line.text))
}

impl<'a> LineJudge<'a, '_> {
    fn run(&mut self, condition: &LineCondition) -> Result<(), String> {
        self.excepted = self.all_filled_in(&condition.except)?;
        let whole = Block::whole(self.configuration);
        let mut blocks =
            if condition.within.is_empty() { vec![whole] } else { self.blocks(&whole, &condition.within)? };
        if !condition.each.is_empty() {
            blocks = self.one_for_each(&blocks, &condition.each)?;
        }
        // A block that `when` or `unless` leaves out has nothing that is forbidden.
        self.judgement.applies |= !condition.absent.is_empty() && !blocks.is_empty();
        for block in blocks {
            if !self.is_judged(&block, condition)? {
                continue;
            }
            self.judgement.applies = true;
            if let Some(cause) = &condition.unknown {
                let place = block.name().map(|name| format!("under {name}, ")).unwrap_or_default();
                self.judgement.doubt(place + cause);
            }
            let earlier = self.judgement.deviations.len();
            self.require(&block, &condition.present)?;
            if self.judgement.deviations.len() > earlier {
                self.judgement.blocks.insert(block.position());
                if let Some(words) = &condition.lacking {
                    self.judgement.deviations.truncate(earlier);
                    self.judgement.deviations.push(Deviation::new(format!("lacks {words}"), block.name()));
                }
            }
            self.forbid(&block, &condition.absent, true)?;
            if let Some(wanted) = &condition.exactly {
                self.require_exactly(&block, &condition.section, wanted)?;
            }
        }
        let edits = &self.judgement.edits;
        if condition.exactly.is_none()
            && !edits.add.is_empty()
            && self.configuration.is_a_list_extended_by(edits)
        {
            self.judgement.object(OF_AN_ENTRY);
        }
        Ok(())
    }

    pub(super) fn all_filled_in(&mut self, lines: &[RuleLine]) -> Result<Vec<Line>, String> {
        let mut all = Vec::new();
        for line in lines {
            all.extend_from_slice(&line.filled_in(self.values)?);
        }
        Ok(all)
    }

    /// Those of `candidates` that start as `matcher` says, and are not excepted. One that may do so is left out, and makes
    /// the result unknown.
    fn fitting(&mut self, block: &Block, candidates: &[usize], matcher: &Matcher) -> Vec<usize> {
        let own = candidates.iter().map(|&place| (place, block.fit_start(place, matcher)));
        let further_in = block.fitting_with_headings(matcher).into_iter().map(|(place, fit, _)| (place, fit));
        let mut found = Vec::new();
        for (place, fit) in own.chain(further_in) {
            match fit {
                Fit::No => {}
                _ if self.is_excepted(block, place) => {}
                Fit::Maybe => self.doubt_about(place),
                Fit::Yes => found.push(place),
            }
        }
        found
    }

    pub(super) fn doubt_about(&mut self, place: usize) {
        let line = quoted(&self.configuration.outline.statements[place].text);
        self.judgement.doubt(format!("it depends on what is masked in {line}"));
    }

    /// What stands under an excepted line is excepted too.
    pub(super) fn is_excepted(&self, block: &Block, place: usize) -> bool {
        let places = || self.configuration.outline.with_ancestors(place);
        self.excepted.iter().any(|Line { matcher, .. }| {
            places().any(|it| block.fit_start(it, matcher) == Fit::Yes)
                || matcher.fit_start(&block.line_with_headings(place)).0 == Fit::Yes
        })
    }

    /// The blocks that the innermost of `headings` open.
    fn blocks(&mut self, outer: &Block<'a>, headings: &[RuleLine]) -> Result<Vec<Block<'a>>, String> {
        let mut blocks = Vec::new();
        for heading in headings {
            for line in heading.filled_in(self.values)?.iter() {
                let mut members = self.fitting(outer, &outer.members, &line.matcher);
                // A line further in is a block only if something stands under it.
                members.retain(|&it| {
                    outer.fit_start(it, &line.matcher) == Fit::Yes
                        || !self.configuration.outline.statements[it].children.is_empty()
                });
                if members.is_empty() {
                    self.doubt_near_miss(outer, line, true);
                }
                let opened = outer.opened_by(&members, &line.matcher);
                if heading.children.is_empty() {
                    blocks.extend(opened);
                    continue;
                }
                for block in opened {
                    blocks.extend(self.blocks(&block, &heading.children)?);
                }
            }
        }
        Ok(blocks)
    }

    fn one_for_each(&mut self, outer: &[Block<'a>], subjects: &[RuleLine]) -> Result<Vec<Block<'a>>, String> {
        let (subjects, mut blocks) = (self.all_filled_in(subjects)?, Vec::new());
        for block in outer {
            for subject in &subjects {
                let members = self.fitting(block, &block.all_statements(), &subject.matcher);
                if members.is_empty() {
                    self.doubt_near_miss(block, subject, false);
                }
                blocks.extend(block.one_for_each(&members, &subject.matcher));
            }
        }
        Ok(blocks)
    }

    fn is_judged(&mut self, block: &Block<'a>, condition: &LineCondition) -> Result<bool, String> {
        for line in &condition.when {
            if !self.has(block, line)? {
                return Ok(false);
            }
        }
        for line in &condition.unless {
            if self.has(block, line)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a line of the block starts so, and has all that stands under `wanted`.
    fn has(&mut self, block: &Block<'a>, wanted: &RuleLine) -> Result<bool, String> {
        for line in wanted.filled_in(self.values)?.iter() {
            let members = self.fitting(block, &block.members, &line.matcher);
            if wanted.children.is_empty() && !members.is_empty() {
                return Ok(true);
            }
            for inner in block.opened_by(&members, &line.matcher) {
                let mut has_all = true;
                for child in &wanted.children {
                    has_all &= self.has(&inner, child)?;
                }
                if has_all {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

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
        let own = block.members.iter().map(|&place| (place, block.fit_stated(place, matcher)));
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
        let mut deviation = Deviation::new(lacks(line, children), block.name());
        let whole_line = with_subject(block.subject, &line.text);
        if let Some((rival, must_go)) = self.configuration.rival_of(&whole_line, &block.members) {
            deviation.instead = Some(quoted(block.line(rival)));
            self.judgement.edits.remove.extend(must_go.then_some((rival, usize::MAX)));
        } else if let Some(elsewhere) = self.deeper_in(block, line) {
            deviation.instead = Some(format!("it only under {elsewhere}"));
            self.judgement.object("the rule may lack the line's heading");
        } else if let Some(&longer) = self.fitting(block, &block.members, &line.matcher).first() {
            deviation.instead = Some(quoted(&block.line_with_headings(longer)));
            self.judgement.object("the rule may give only the start of a line; a last `*` fits any rest");
        } else if let Some(heading) = previous.filter(|it| self.has_the_like_under(*it, line)) {
            let heading = quoted(block.line(heading));
            self.judgement.object(format!("the rule may mean the line to be indented under {heading}"));
        }
        self.judgement.deviations.push(deviation);
        self.add(block, line, children)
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
        let parent = block.name().is_none().then(|| outline.statements.iter().find(is_it))??.parent?;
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

    /// Each line that has none under it is forbidden. The first of a rule's lines may stand at any depth.
    fn forbid(&mut self, block: &Block<'a>, lines: &[RuleLine], at_any_depth: bool) -> Result<(), String> {
        if lines.is_empty() {
            return Ok(());
        }
        let candidates = if at_any_depth { block.all_statements() } else { Cow::Borrowed(&*block.members) };
        for unwanted in lines {
            for line in unwanted.filled_in(self.values)?.iter() {
                let found = self.fitting(block, &candidates, &line.matcher);
                if found.is_empty() {
                    self.doubt_near_miss(block, line, !unwanted.children.is_empty());
                }
                if unwanted.children.is_empty() {
                    found.into_iter().for_each(|place| self.report_forbidden(block, place, &line.matcher));
                    continue;
                }
                for inner in block.opened_by(&found, &line.matcher) {
                    self.forbid(&inner, &unwanted.children, false)?;
                }
            }
        }
        Ok(())
    }

    fn report_forbidden(&mut self, block: &Block, place: usize, matcher: &Matcher) {
        if self.judgement.edits.remove.insert(place, block.fit(place, matcher).1).is_some() {
            return;
        }
        self.report_extra(block, place);
        // `no username amy` is no answer to a rule against her kind of password.
        if let Some(start) =
            self.configuration.wider_removal(place).filter(|it| matcher.fit_start(it).0 != Fit::Yes)
        {
            self.judgement.object(format!(
                "{} would remove more than the rule forbids",
                quoted(&format!("no {start}"))
            ));
        }
    }

    pub(super) fn report_extra(&mut self, block: &Block, place: usize) {
        let statement = &self.configuration.outline.statements[place];
        let parent = statement.parent.filter(|_| block.subject.is_none());
        let own_block = parent.map_or_else(|| block.clone(), |parent| block.under(parent));
        self.judgement
            .deviations
            .push(Deviation::new(format!("has {}", quoted(block.line(place))), own_block.name()));
        self.judgement.blocks.insert(own_block.position());
        if statement.is_inert {
            self.judgement.object("a banner or a group has to be edited by a person");
        }
    }
}
