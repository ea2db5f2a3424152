//! A rule's line that fits nothing, where its author may well have meant one of the device's. Such a rule must not pass.

use std::collections::HashSet;

use indexmap::IndexMap;
use netsextant_model::interface::Interface;
use wildmatch::WildMatch;

use super::block::{Block, quoted};
use super::configuration::LineJudge;
use crate::lines::Line;
use crate::matcher::{Fit, Matcher, NEGATION};

/// What follows one of these in a line is not in effect.
const NOT_IN_EFFECT: [&str; 3] = [NEGATION, "description", "remark"];
const CAPITALS: &str = "capitals count";

impl LineJudge<'_, '_> {
    /// For a line of `absent` or `within` that fits nothing in `block`.
    pub(super) fn doubt_near_miss(&mut self, block: &Block, line: &Line, is_a_heading: bool) {
        if self.is_built_in || self.judgement.doubt.is_some() {
            return;
        }
        let words = line.text.to_ascii_lowercase();
        let longest_part = words.split('*').max_by_key(|part| part.len()).unwrap_or_default().trim();
        let is_a_pattern = matches!(line.matcher, Matcher::Pattern(_));
        // One search of the whole text spares most rules a look at each line.
        if !is_a_pattern
            && block.name().is_none()
            && !self.configuration.in_lower_case().contains(longest_part)
        {
            return;
        }
        let statements = &self.configuration.outline.statements;
        for &place in block.all_statements().iter() {
            let (statement, own) = (&statements[place], block.line(place));
            let advice = match &line.matcher {
                Matcher::Pattern(pattern) => pattern.fits_in_any_case(own).then_some(CAPITALS),
                Matcher::Words(_) => {
                    let own = own.to_ascii_lowercase();
                    own.contains(longest_part).then(|| difference(&words, &own)).flatten()
                }
            };
            let Some(advice) = advice else { continue };
            let opens_nothing = statement.children.is_empty() && statement.parent.is_some();
            if statement.is_inert || (is_a_heading && opens_nothing) || self.is_excepted(block, place) {
                continue;
            }
            let advice = match block.fit_start(place, &line.matcher) {
                Fit::No => advice,
                _ => "`within` takes a deeper block under its heading",
            };
            let (line, own) = (quoted(&line.text), quoted(own));
            return self.judgement.doubt(format!("nothing fits {line}, but it has {own}; {advice}"));
        }
    }

    /// For `neighbor * password *` in `present`, where some neighbours have such a line and others don't.
    pub(super) fn doubt_one_or_each(&mut self, block: &Block, line: &Line, found: &[usize]) {
        let Some(subject) = line.matcher.up_to_its_star().filter(|_| !self.is_built_in) else { return };
        let outline = &self.configuration.outline;
        let fitting: HashSet<usize> = found.iter().flat_map(|it| outline.with_ancestors(*it)).collect();
        let mut has_it = IndexMap::<&str, bool>::new();
        for &member in block.members.iter() {
            if block.fit_start(member, &subject) == Fit::Yes && !self.is_excepted(block, member) {
                *has_it.entry(block.start_of(member, &subject)).or_default() |= fitting.contains(&member);
            }
        }
        if let Some((without, _)) = has_it.iter().find(|(_, has_it)| !**has_it) {
            let (line, without) = (quoted(&line.text), quoted(without));
            self.judgement.doubt(format!(
                "{line} fits some, but not {without}; to require it of all, use `each`, and if one is enough, a regular expression"
            ));
        }
    }
}

/// What keeps a rule's words from fitting a line that is like them. Both are in lower case.
fn difference(words: &str, line: &str) -> Option<&'static str> {
    let has = |text: &str, word: &str| text.split(' ').any(|it| it == word);
    if NOT_IN_EFFECT.iter().any(|word| has(line, word) && !has(words, word)) {
        return None;
    }
    let fits = |pattern: String| WildMatch::new(&pattern).matches(&format!("{line} "));
    let is_a_kind_of_interface = || {
        let number = line.strip_prefix(words)?.split(' ').next()?;
        let kind = words.rsplit(' ').next().filter(|kind| !kind.contains(|c: char| c.is_ascii_digit()))?;
        Interface::parse(&format!("{kind}{number}")).map(|it| it.is_of_a_known_type())
    };
    if fits(format!("{words} *")) {
        let has_a_glob = words.split(' ').any(|word| word != "*" && word.contains('*'));
        Some(if has_a_glob {
            "capitals count, and only a `*` by itself fits several words"
        } else {
            CAPITALS
        })
    } else if fits(format!("* {words} *")) {
        Some("start the rule with `*` for any place in a line, or with `^` for its start alone")
    } else if is_a_kind_of_interface() == Some(true) {
        Some("end the word with `*` for any number")
    } else {
        None
    }
}
