//! Display filters. They take masked text only: a filter that saw a secret could spell it out.

use std::sync::LazyLock;

use netsextant_model::names::excerpt;
use netsextant_model::outline;
use netsextant_model::pattern::built_in;
use regex::Regex;

use crate::{MASK_START, Masked};

#[derive(Clone, Debug)]
pub enum Filter {
    Include(Regex),
    Exclude(Regex),
    Begin(Regex),
    /// Matching lines, with what stands under them and what they stand under.
    Section(Regex),
    /// All but the matching lines and what stands under them.
    WithoutSection(Regex),
    /// Matching lines, with what they stand under.
    InContext(Regex),
    Count(Option<Regex>),
    Last(usize),
}

impl Filter {
    pub fn apply(&self, text: &Masked) -> Masked {
        let lines: Vec<&str> = text.as_str().lines().collect();
        let matches = |pattern: &Regex| lines.iter().map(|line| pattern.is_match(line)).collect::<Vec<_>>();
        let chosen = match self {
            Self::Include(pattern) => matches(pattern),
            Self::Exclude(pattern) => matches(pattern).into_iter().map(|hit| !hit).collect(),
            Self::Begin(pattern) => {
                let first = lines.iter().position(|line| pattern.is_match(line)).unwrap_or(lines.len());
                (0..lines.len()).map(|index| index >= first).collect()
            }
            Self::Section(pattern) | Self::InContext(pattern) => {
                let (mut chosen, parents) = (matches(pattern), outline::parents(&lines));
                if matches!(self, Self::Section(_)) {
                    outline::add_descendants(&mut chosen, &parents);
                }
                outline::add_ancestors(&mut chosen, &parents);
                chosen
            }
            Self::WithoutSection(pattern) => {
                let mut dropped = matches(pattern);
                outline::add_descendants(&mut dropped, &outline::parents(&lines));
                dropped.into_iter().map(|hit| !hit).collect()
            }
            Self::Count(pattern) => {
                let count =
                    lines.iter().filter(|line| pattern.as_ref().is_none_or(|p| p.is_match(line))).count();
                return Masked::derived(format!("Count: {count} lines"));
            }
            Self::Last(count) => (0..lines.len()).map(|index| lines.len() - index <= *count).collect(),
        };
        let kept: Vec<&str> =
            lines.iter().zip(chosen).filter_map(|(line, keep)| keep.then_some(*line)).collect();
        Masked::derived(kept.join("\n"))
    }

    fn seeks_a_secret(&self) -> bool {
        static GUESS: LazyLock<Regex> = LazyLock::new(|| {
            let guess =
                r"(?i)(community|password|secret|key|key-string)( |\\s|_|\.\*)[^\w|]*\w|\b(public|private)\b";
            built_in(guess)
        });
        match self {
            Self::Include(pattern)
            | Self::Exclude(pattern)
            | Self::Begin(pattern)
            | Self::Section(pattern)
            | Self::WithoutSection(pattern)
            | Self::InContext(pattern)
            | Self::Count(Some(pattern)) => GUESS.is_match(pattern.as_str()),
            Self::Count(None) | Self::Last(_) => false,
        }
    }
}

/// `text` through each filter, and what a reader of only the result would wrongly conclude.
pub fn narrow(text: Masked, filters: &[Filter]) -> (Masked, Vec<String>) {
    let Some((first, others)) = filters.split_first() else { return (text, Vec::new()) };
    let narrowed = others.iter().fold(first.apply(&text), |text, filter| filter.apply(&text));
    let mut notes = Vec::new();
    // `% BGP not active` through `| include Idle` would read as "every session is up".
    let said: Vec<&str> =
        text.as_str().lines().map(str::trim).filter(|line| !line.is_empty()).take(3).collect();
    if said.is_empty() {
        notes.push("there was no output to filter".into());
    } else if said.len() < 3 && !said.iter().any(|line| narrowed.as_str().contains(line)) {
        notes.push(format!("before the filter, all that it said was: {}", excerpt(&said.join(" "), 200)));
    }
    if filters.iter().any(Filter::seeks_a_secret) && text.as_str().contains(MASK_START) {
        notes.push(
            "secrets are masked before the search, so no pattern finds a password or community by its value"
                .into(),
        );
    }
    (narrowed, notes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use netsextant_model::pattern::{Case, pattern};

    const CONFIG: &str =
        "hostname r1\n!\nrouter bgp 1\n vrf A\n  neighbor a\n !\n vrf B\n  neighbor b\n!\nend";

    fn apply(filter: fn(Regex) -> Filter, source: &str) -> String {
        let filter = filter(pattern(source, Case::Exact).unwrap());
        filter.apply(&Masked::derived(CONFIG.into())).as_str().to_owned()
    }

    #[test]
    fn line_filters_keep_what_a_device_would() {
        assert_eq!(apply(Filter::Include, "^host|^end"), "hostname r1\nend");
        assert_eq!(apply(Filter::Exclude, "^[ !]"), "hostname r1\nrouter bgp 1\nend");
        assert_eq!(apply(Filter::Begin, "neighbor b"), "  neighbor b\n!\nend");
        assert_eq!(apply(Filter::Begin, "absent"), "");
        assert_eq!(apply(|p| Filter::Count(Some(p)), "vrf"), "Count: 2 lines");
        assert_eq!(apply(|_| Filter::Last(2), ""), "!\nend");
    }

    #[test]
    fn sections_keep_their_place_in_the_hierarchy() {
        assert_eq!(apply(Filter::Section, "vrf B"), "router bgp 1\n vrf B\n  neighbor b");
        assert_eq!(apply(Filter::Section, "^router").lines().count(), 6);
        assert_eq!(apply(Filter::InContext, "vrf A"), "router bgp 1\n vrf A");
    }
}
