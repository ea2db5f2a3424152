//! Lines that must not be there.

use super::Deviation;
use super::block::{Block, quoted};
use super::configuration::LineJudge;
use crate::lines::RuleLine;
use crate::matcher::{Fit, Matcher};

impl<'a> LineJudge<'a, '_> {
    /// Each line that has none under it is forbidden. The first of a rule's lines may stand at any depth.
    pub(super) fn forbid(
        &mut self,
        block: &Block<'a>,
        lines: &[RuleLine],
        at_any_depth: bool,
    ) -> Result<(), String> {
        for unwanted in lines {
            for line in unwanted.filled_in(self.values)?.iter() {
                let found = if at_any_depth {
                    self.fitting(block, &block.statements_for(&line.matcher), &line.matcher)
                } else {
                    self.fitting_members(block, &line.matcher)
                };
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
        let own_block = block.around(place);
        self.judgement
            .deviations
            .push(Deviation::new(format!("has {}", quoted(block.line(place))), own_block.name()));
        self.judgement.blocks.insert(own_block.position());
        if statement.is_inert {
            self.judgement.object("a banner or a group has to be edited by a person");
        }
    }
}
