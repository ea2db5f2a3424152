//! A rule's line that fits nothing, where its author may well have meant one of the device's. Such a rule must not pass.

use std::collections::BTreeSet;

use netsextant_model::interface::Interface;
use wildmatch::WildMatch;

use super::block::{Block, quoted};
use super::configuration::LineJudge;
use crate::lines::Line;
use crate::matcher::{Fit, Matcher, NOT_IN_EFFECT};

const CAPITALS: &str = "capitals count";

impl LineJudge<'_, '_> {
    /// For a line of `absent`, `within` or `each` that fits nothing in `block`.
    pub(super) fn doubt_near_miss(&mut self, block: &Block, line: &Line, is_a_heading: bool) {
        if self.is_built_in || self.judgement.doubt.is_some() {
            return;
        }
        let words = line.text.to_ascii_lowercase();
        let parts: Vec<&str> = words.split([' ', '*']).filter(|part| !part.is_empty()).collect();
        let longest = parts.iter().max_by_key(|part| part.len());
        let has_them = |text: &str| longest.into_iter().chain(&parts).all(|part| text.contains(part));
        let is_a_pattern = matches!(line.matcher, Matcher::Pattern(_));
        // One search of the whole text spares most rules a look at each line.
        if !is_a_pattern && block.is_whole() && !has_them(self.configuration.in_lower_case()) {
            return;
        }
        let advice_for = |own: &str| match &line.matcher {
            Matcher::Pattern(pattern) => pattern.fits_in_any_case(own).then_some(CAPITALS),
            Matcher::Words(_) => {
                let own = own.to_ascii_lowercase();
                has_them(&own).then(|| difference(&words, &own)).flatten()
            }
        };
        let (outline, statements) = (&self.configuration.outline, &self.configuration.outline.statements);
        let headings = BTreeSet::from_iter(block.headings_towards(&line.matcher));
        let is_only_of_capitals = is_a_pattern && headings.is_empty();
        let places =
            if is_only_of_capitals { block.statements_for(&line.matcher) } else { block.all_statements() };
        for &place in places.iter() {
            let (statement, own) = (&statements[place], block.line(place));
            let is_under_its_start = outline.with_ancestors(place).skip(1).any(|it| headings.contains(&it));
            let is_in_effect = || !NOT_IN_EFFECT.contains(&own.split(' ').next().unwrap_or_default());
            let with_headings =
                || (is_under_its_start && is_in_effect()).then(|| block.line_with_headings(place));
            let advice = advice_for(own).or_else(|| advice_for(&with_headings()?));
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
}

/// What keeps a rule's words from fitting a line that is like them. Both are in lower case.
fn difference(words: &str, line: &str) -> Option<&'static str> {
    let (wanted, own) = (format!(" {words} "), format!(" {line} "));
    let is_at = |start: &str| match words.contains('*') {
        true => WildMatch::new(&format!("{start}{wanted}*")).matches(&own),
        false if start.is_empty() => own.starts_with(&wanted),
        false => own.contains(&wanted),
    };
    let is_a_kind_of_interface = || {
        let number = line.strip_prefix(words)?.split(' ').next()?;
        let kind = words.rsplit(' ').next().filter(|kind| !kind.contains(|c: char| c.is_ascii_digit()))?;
        Interface::parse(&format!("{kind}{number}")).map(|it| it.is_of_a_known_type())
    };
    let advice = if is_at("") {
        let has_a_glob = words.split(' ').any(|word| word != "*" && word.contains('*'));
        Some(if has_a_glob {
            "capitals count, and only a `*` by itself fits several words"
        } else {
            CAPITALS
        })
    } else if is_at("*") {
        Some("start the rule with `*` for any place in a line, or with `^` for its start alone")
    } else if is_a_kind_of_interface() == Some(true) {
        Some("end the word with `*` for any number")
    } else {
        None
    };
    let has = |text: &str, word: &str| text.split(' ').any(|it| it == word);
    advice.filter(|_| !NOT_IN_EFFECT.iter().any(|word| has(line, word) && !has(words, word)))
}
