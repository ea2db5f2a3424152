//! A secret that a rule found in one place, in the places where no rule knows it.
//!
//! An ordinary value is not sought. Masking `cisco` or `1` everywhere would wreck the reply, and the
//! gaps would spell the secret out; left alone, nothing says that the word is also a secret.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::Range;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::echoes::Echoes;
use super::found::Found;
use super::vocabulary::is_common_word;

const FEWEST_BYTES: usize = 6;
/// A shorter number is too likely to be a counter, a VNI or an AS number as well.
const FEWEST_DIGITS: usize = 8;
/// What is longer is a key or a hash, which its own shape or statement gives away.
const MOST_BYTES: usize = 256;
/// A plain word that stands in more places than this is part of the device's own vocabulary.
const MOST_PLACES_OF_A_WORD: usize = 8;
/// What follows one of these is a name that the caller knows anyway.
const BEFORE_PUBLIC_NAMES: [&str; 8] =
    ["hostname", "host-name", "switchname", "domain-name", "interface", "vrf", "username", "user"];

pub struct Search<'a> {
    pub text: &'a str,
    pub echoes: &'a Echoes,
    /// A reply may repeat the words of its command, which are the caller's.
    pub command: &'a str,
}

impl Search<'_> {
    /// The further places of the values of `sources`, outside `masked`, which is in order.
    pub fn find<'f>(&self, sources: impl Iterator<Item = &'f Found>, masked: &[Found]) -> Vec<Found> {
        let text = self.text;
        // Each spelling, with the value that its fingerprint is made from.
        let mut spellings: BTreeMap<&str, &str> = BTreeMap::new();
        for source in sources {
            let raw = &text[source.range.clone()];
            let value = source.decoded.as_deref().unwrap_or(raw);
            if is_worth_seeking(value) && !self.is_in_command(value) {
                spellings.extend([(raw, value), (value, value)]);
            }
        }
        if spellings.is_empty() {
            return Vec::new();
        }
        // Building fails only past two thousand million states.
        let Ok(matcher) =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(spellings.keys())
        else {
            return Vec::new();
        };
        let mut places: Vec<Vec<Range<usize>>> = vec![Vec::new(); spellings.len()];
        let starts = [0].into_iter().chain(masked.iter().map(|it| it.range.end));
        let ends = masked.iter().map(|it| it.range.start).chain([text.len()]);
        for gap in starts.zip(ends).map(|(start, end)| start..end) {
            for hit in matcher.find_iter(Input::new(text).range(gap.clone())) {
                let (before, after) = (&text[gap.start..hit.start()], &text[hit.end()..gap.end]);
                if stands_alone(before, &text[hit.range()], after) && !self.echoes.hold(hit.start()) {
                    places[hit.pattern().as_usize()].push(hit.range());
                }
            }
        }
        let of_secrets =
            spellings.values().zip(places).filter(|(value, places)| !self.is_public(value, places));
        let repeats = of_secrets.flat_map(|(value, places)| {
            places.into_iter().map(|range| Found { decoded: Some((*value).to_owned()), ..range.into() })
        });
        repeats.collect()
    }

    /// Only whole words count, or a command could try many guesses at a part.
    fn is_in_command(&self, value: &str) -> bool {
        let command = self.command;
        let is_whole = |(at, _)| stands_alone(&command[..at], value, &command[at + value.len()..]);
        command.match_indices(value).any(is_whole)
    }

    /// Whether the reply itself shows that the value is also a keyword or a well-known name.
    fn is_public(&self, value: &str, places: &[Range<usize>]) -> bool {
        let is_plain_word = value.bytes().skip(1).all(|b| b.is_ascii_lowercase() || b == b'-');
        let is_name = |place: &Range<usize>| {
            let Some(before) = self.text[..place.start].strip_suffix(' ') else { return false };
            let near = &before[before.ceil_char_boundary(before.len().saturating_sub(40))..];
            let word = near.rsplit(char::is_whitespace).next().unwrap_or_default();
            // In a log, the host's name follows the time.
            let is_time = word.matches(':').count() >= 2 && word.ends_with(|c: char| c.is_ascii_digit());
            let is_whole = !self.text[place.end..].starts_with(['-', '_']);
            let is_domain = ["domain name", "domain list", "dns domain"].iter().any(|it| near.ends_with(it));
            is_whole && (is_time || is_domain || BEFORE_PUBLIC_NAMES.contains(&word))
        };
        (is_plain_word && places.len() > MOST_PLACES_OF_A_WORD) || places.iter().any(is_name)
    }
}

fn is_worth_seeking(value: &str) -> bool {
    let fewest = if is_number(value) { FEWEST_DIGITS } else { FEWEST_BYTES };
    let first = value.bytes().next();
    (fewest..=MOST_BYTES).contains(&value.len())
        && value.bytes().any(|b| b.is_ascii_alphanumeric() && Some(b) != first)
        && !is_common_word(value)
        && value.parse::<IpAddr>().is_err()
}

fn is_number(value: &str) -> bool {
    value.bytes().all(|b| b.is_ascii_digit())
}

/// Whether `value` is no part of a longer word, nor a JSON number, where a mask would break the document.
fn stands_alone(before: &str, value: &str, after: &str) -> bool {
    let is_in_word = |c: char| c.is_ascii_alphanumeric();
    let follows_escape = ["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape));
    let is_json_number = || {
        let before = before.trim_end();
        is_number(value)
            && (before.ends_with("\":") || before.ends_with(['[', ',', '.', '-']) || after.starts_with('.'))
    };
    (follows_escape || !before.ends_with(is_in_word)) && !after.starts_with(is_in_word) && !is_json_number()
}
