//! A check of configuration lines: which blocks and lines it is about.

use netsextant_platforms::configuration::Configuration;

use super::block::{Block, quoted};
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
    pub(super) fn fitting(&mut self, block: &Block, candidates: &[usize], matcher: &Matcher) -> Vec<usize> {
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
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The same, of the block's own lines.
    pub(super) fn fitting_members(&mut self, block: &Block, matcher: &Matcher) -> Vec<usize> {
        self.fitting(block, &block.members_for(matcher), matcher)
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
                let mut members = self.fitting_members(outer, &line.matcher);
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
            let members = self.fitting_members(block, &line.matcher);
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
}
