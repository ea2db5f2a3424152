//! A section that must have the rule's lines and no others.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::IndexMap;
use netsextant_platforms::configuration::{Edits, number_length};

use super::Deviation;
use super::block::{Block, quoted};
use super::configuration::LineJudge;
use super::present::lacks;
use crate::lines::{Line, RuleLine};
use crate::matcher::Fit;

/// A line of the rule, and what stands under it there.
type Wanted<'r> = (Line, &'r [RuleLine]);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Same,
    /// Which may mean nothing.
    Other,
    OtherInAList,
}

impl<'a> LineJudge<'a, '_> {
    pub(super) fn require_exactly(
        &mut self,
        block: &Block<'a>,
        section: &[RuleLine],
        lines: &[RuleLine],
    ) -> Result<(), String> {
        let selectors = self.all_filled_in(section)?;
        for selector in &selectors {
            if let Some(&(place, ..)) = block.fitting_with_headings(&selector.matcher).first() {
                let (section, own) =
                    (quoted(&selector.text), self.configuration.outline.path(place).join(" > "));
                return Err(format!(
                    "it shows {section} as {}; name the heading with `within`",
                    quoted(&own)
                ));
            }
        }
        // Each with how much of its line says that it is of the section.
        let mut members = IndexMap::new();
        for &place in block.members.iter() {
            let fit = selectors.iter().map(|it| block.fit(place, &it.matcher)).max();
            match fit.unwrap_or((Fit::Yes, block.start + 1)) {
                (Fit::Yes, length) => _ = members.insert(place, length),
                (Fit::Maybe, _) => self.doubt_about(place),
                (Fit::No, _) => {}
            }
        }

        // The whole section is replaced, so that each line comes to stand in its place.
        let (earlier, count) = (std::mem::take(&mut self.judgement.edits), self.judgement.deviations.len());
        let blocks = self.judgement.blocks.len();
        let order = self.compare(block, &Vec::from_iter(members.keys().copied()), lines)?;
        let edits = Edits { remove: members, ..std::mem::replace(&mut self.judgement.edits, earlier) };
        if self.judgement.deviations.len() == count {
            if order == Order::Same || (order == Order::Other && !self.configuration.is_reordered_by(&edits))
            {
                return Ok(());
            }
            let section =
                selectors.first().map(|line| format!(" of {}", quoted(&line.text))).unwrap_or_default();
            self.judgement
                .deviations
                .push(Deviation::new(format!("has the lines{section} in another order"), block.name()));
        }
        // A `fix` gives the section anew, so it is typed where the section stands.
        self.judgement.blocks.truncate(blocks);
        self.judgement.blocks.insert(block.position());
        self.judgement.edits.append(edits);
        Ok(())
    }

    /// Adds all that the section should hold to the edits, and tells how the device's order compares.
    fn compare(&mut self, block: &Block<'a>, members: &[usize], lines: &[RuleLine]) -> Result<Order, String> {
        let wanted = self.with_whole_paths(lines)?;
        let (excepted, members): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&it| self.is_excepted(block, it));
        let partners = self.pair(block, &members, &wanted);
        let mut order = self.order_of(&wanted, &partners);
        for ((line, children), partner) in wanted.iter().zip(&partners) {
            let Some(partner) = *partner else {
                self.judgement.deviations.push(Deviation::new(lacks(line, children), block.name()));
                self.add(block, line, children)?;
                continue;
            };
            let inner = block.under(partner);
            self.judgement.edits.add.push(inner.headings());
            if !inner.members.is_empty() || !children.is_empty() {
                order = order.max(self.compare(&inner, &inner.members, children)?);
            }
        }
        let paired: HashSet<usize> = partners.into_iter().flatten().collect();
        for &extra in members.iter().filter(|it| !paired.contains(it)) {
            self.report_extra(block, extra);
        }
        let outline = &self.configuration.outline;
        let kept = excepted.into_iter().flat_map(|place| outline.with_descendants(place));
        self.judgement.edits.add.extend(kept.map(|place| outline.path(place)));
        Ok(order)
    }

    fn order_of(&self, wanted: &[Wanted], partners: &[Option<usize>]) -> Order {
        // Where both sides number their entries, the numbers are the order.
        let is_placed_by_position = |((line, _), partner): (&Wanted, &Option<usize>)| {
            let number = partner.and_then(|it| self.configuration.outline.statements[it].number_length);
            number.is_some_and(|length| length == 0 || number_length(&line.text) == 0)
        };
        match partners.iter().flatten().is_sorted() {
            true => Order::Same,
            false if wanted.iter().zip(partners).any(is_placed_by_position) => Order::OtherInAList,
            false => Order::Other,
        }
    }

    fn with_whole_paths<'r>(&mut self, lines: &'r [RuleLine]) -> Result<Vec<Wanted<'r>>, String> {
        let mut wanted = Vec::new();
        for line in lines {
            if self.configuration.is_flat() && !line.children.is_empty() {
                return Err(
                    "its configuration is of `set` lines, and the rule's `exactly` has indented ones".into(),
                );
            }
            wanted.extend(line.filled_in(self.values)?.iter().map(|it| (it.clone(), &line.children[..])));
        }
        Ok(wanted)
    }

    /// For each wanted line, the member that is it. Plain lines choose first and then the longer patterns, so that a wide
    /// pattern does not take the only line that another fits.
    fn pair(&mut self, block: &Block, members: &[usize], wanted: &[Wanted]) -> Vec<Option<usize>> {
        let (mut partners, mut is_taken) = (vec![None; wanted.len()], vec![false; members.len()]);
        let mut order: Vec<usize> = (0..wanted.len()).collect();
        order.sort_by_cached_key(|&place| {
            let line = &wanted[place].0;
            line.matcher.literal().is_none().then_some(Reverse(line.text.len()))
        });
        for least in [Fit::Yes, Fit::Maybe] {
            // Starting after the last pair makes a long list that is in order quick.
            let mut next = 0;
            for &place in &order {
                if partners[place].is_some() {
                    continue;
                }
                let fits = |&at: &usize| {
                    !is_taken[at] && block.fit_whole(members[at], &wanted[place].0.matcher) >= least
                };
                if let Some(at) = (next..members.len()).chain(0..next).find(fits) {
                    (partners[place], is_taken[at], next) = (Some(members[at]), true, at + 1);
                    if least == Fit::Maybe {
                        self.doubt_about(members[at]);
                    }
                }
            }
        }
        partners
    }
}
