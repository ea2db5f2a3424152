//! The things that several lines are about, such as each BGP neighbour.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::block::{Block, quoted};
use super::configuration::LineJudge;
use crate::lines::{Line, RuleLine};
use crate::matcher::{Fit, Matcher};

/// Words that a `*` may stop at, and how many more it takes to name the subject, as in `ntp server vrf MGMT 10.0.0.1`.
const QUALIFIERS: [(&str, usize); 2] = [("vrf", 2), ("interface", 1)];

impl<'a> LineJudge<'a, '_> {
    /// The blocks that `each` makes.
    pub(super) fn one_for_each(
        &mut self,
        outer: &[Block<'a>],
        each: &[RuleLine],
    ) -> Result<Vec<Block<'a>>, String> {
        let (lines, mut blocks) = (self.all_filled_in(each)?, Vec::new());
        for block in outer {
            for line in &lines {
                let matcher =
                    if self.configuration.is_flat() { &line.matcher.at_any_place() } else { &line.matcher };
                let found = self.fitting(block, &block.statements_for(matcher), matcher);
                if found.is_empty() {
                    self.doubt_near_miss(block, line, false);
                }
                blocks.extend(self.by_subject(block, &found, matcher));
            }
        }
        Ok(blocks)
    }

    /// For `neighbor * password *` in `present`, where some neighbours have such a line and others don't.
    pub(super) fn doubt_one_or_each(&mut self, block: &Block<'a>, line: &Line, found: &[usize]) {
        let Some(matcher) = line.matcher.subject().filter(|_| !self.is_built_in) else { return };
        let found: HashSet<&usize> = found.iter().collect();
        let lines = self.fitting_members(block, &matcher);
        let subjects = self.by_subject(block, &lines, &matcher);
        let has_it = |subject: &&Block| subject.members.iter().any(|it| found.contains(it));
        if let Some(without) = subjects.iter().find(|it| !has_it(it)).filter(|_| subjects.len() > 1) {
            let (line, without) = (quoted(&line.text), without.name().unwrap_or_default());
            self.judgement.doubt(format!(
                "{line} fits some, but not {without}; to require it of all, use `each`, and if one is enough, a regular expression"
            ));
        }
    }

    /// Each of `lines` fits `matcher`.
    fn by_subject(&self, block: &Block<'a>, lines: &[usize], matcher: &Matcher) -> Vec<Block<'a>> {
        if self.configuration.is_flat() {
            return block.opened_by(lines, matcher);
        }
        let outline = &self.configuration.outline;
        let mut subjects = IndexMap::<_, Vec<usize>>::new();
        for &place in lines {
            // One address in two VRFs is two neighbours, and so is one group on two interfaces.
            let headings = || outline.with_ancestors(place).skip(1);
            let vrf = headings().find(|it| outline.statements[*it].text.split(' ').any(|word| word == "vrf"));
            let vrf = vrf.and_then(|it| outline.statements[it].text.split_once("vrf ")).map(|(_, name)| name);
            let key = (headings().last(), vrf, self.subject_of(block, place, matcher));
            subjects.entry(key).or_default().push(place);
        }
        subjects.into_iter().map(|((.., subject), lines)| block.of_subject(subject, &lines)).collect()
    }

    /// The start of a statement that names its subject.
    fn subject_of(&self, block: &Block, place: usize, matcher: &Matcher) -> &'a str {
        let text = self.configuration.outline.statements[place].text.as_str();
        let length = match block.fit(place, matcher) {
            (Fit::No, _) => {
                let line = block.line_with_headings(place);
                matcher.fit_start(&line).1.saturating_sub(line.len() - text.len())
            }
            (_, length) => length,
        };
        let last_word = text[..length].rsplit(' ').next();
        let more = QUALIFIERS.iter().find(|(word, _)| Some(*word) == last_word).map_or(0, |(_, more)| *more);
        text[length..].match_indices(' ').nth(more).map_or(text, |(at, _)| &text[..length + at])
    }
}
