//! Software versions, compared number by number, so that `17.10` is later than `17.9` and `16.09.04` is `16.9.4`.

use std::cmp::Ordering;
use std::mem::discriminant;

use crate::standard::Comparison;

/// One entry of a rule's `version`.
pub struct Allowed {
    bounds: Vec<(Comparison, Vec<Part>)>,
    /// It ends in `*`.
    is_a_train: bool,
    pub written: String,
}

#[derive(PartialEq, Eq)]
enum Part {
    Number(u64),
    Letters(String),
}

fn parts(version: &str) -> Vec<Part> {
    let characters: Vec<char> = version.to_lowercase().chars().collect();
    let runs = characters
        .chunk_by(|a, b| (a.is_ascii_digit(), a.is_alphabetic()) == (b.is_ascii_digit(), b.is_alphabetic()));
    let part = |run: &[char]| {
        let text = String::from_iter(run);
        text.parse().map_or(Part::Letters(text), Part::Number)
    };
    runs.filter(|run| run[0].is_alphanumeric()).map(part).collect()
}

/// Without what release notes leave out: the build of Junos, as in 22.4R3.25, and the last F or M of EOS.
fn release_of(version: &str) -> Vec<Part> {
    let mut release = parts(version);
    let has_a_build = matches!(&release[..], [.., Part::Letters(_), Part::Number(_), Part::Number(_)]);
    let has_a_class =
        version.strip_suffix(['F', 'M']).is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit()));
    if has_a_build || has_a_class {
        release.pop();
    }
    release
}

impl Allowed {
    pub fn parse(text: &str) -> Option<Self> {
        let written = text.trim();
        let bare = written.strip_suffix('*').or(written.strip_suffix(".x")).unwrap_or(written);
        let bounds: Vec<_> =
            Comparison::split(bare)?.into_iter().map(|(it, word)| (it, parts(word))).collect();
        let is_a_version = |(_, parts): &(_, Vec<Part>)| parts.iter().any(|it| matches!(it, Part::Number(_)));
        (bounds.iter().all(is_a_version) && !bare.contains(['*', '{'])).then(|| Self {
            bounds,
            is_a_train: bare != written,
            written: written.into(),
        })
    }

    /// Whether it is the first numbers of `version` and no more, as 4.31 is of 4.31.2F.
    pub fn may_mean_the_train_of(&self, version: &str) -> bool {
        let [(Comparison::Equal, start)] = &self.bounds[..] else { return false };
        matches!(release_of(version).strip_prefix(&start[..]), Some([Part::Number(_), ..]))
    }

    /// None where the two are of forms that can't be put in order.
    pub fn allows(&self, version: &str) -> Option<bool> {
        let (whole, release) = (parts(version), release_of(version));
        let mut is_allowed = Some(true);
        for (comparison, bound) in &self.bounds {
            let bound = match &bound[..] {
                // NX-OS may show 10.2(5) for the release 10.2(5)M.
                [start @ .., Part::Letters(class)]
                    if version.ends_with(')') && ["f", "m"].contains(&&**class) =>
                {
                    start
                }
                bound => bound,
            };
            // A bound that gives a build, or an F or M, is compared with the version's own.
            let gives_as_much = bound.len() > release.len()
                && discriminant(&bound[release.len()]) == discriminant(whole.last()?);
            let version = if gives_as_much { &whole } else { &release };
            let holds = match comparison {
                Comparison::Equal if self.is_a_train => Some(version.starts_with(bound)),
                Comparison::Equal => Some(version == bound),
                _ => order(version, bound).map(|order| comparison.allows(order)),
            };
            match holds {
                Some(false) => return Some(false),
                Some(true) => {}
                None => is_allowed = None,
            }
        }
        is_allowed
    }
}

/// Only as far as the bound goes, so that `17.6.5` is within `<=17.6`.
fn order(version: &[Part], bound: &[Part]) -> Option<Ordering> {
    for (place, limit) in bound.iter().enumerate() {
        let order = match (version.get(place), limit) {
            (None, _) if place == 0 => return None,
            (None, Part::Number(limit)) => 0.cmp(limit),
            (None, Part::Letters(_)) => Ordering::Less,
            (Some(Part::Number(own)), Part::Number(limit)) => own.cmp(limit),
            // A last letter counts rebuilds, as in 17.9.4a. Other letters name trains, which have no order.
            (Some(Part::Letters(own)), Part::Letters(limit))
                if own == limit || is_a_rebuild(version, place) =>
            {
                own.cmp(limit)
            }
            _ => return None,
        };
        if order.is_ne() {
            return Some(order);
        }
    }
    Some(Ordering::Equal)
}

fn is_a_rebuild(version: &[Part], place: usize) -> bool {
    matches!(&version[place..], [Part::Letters(last)] if last.len() == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_by_their_numbers() {
        for (allowed, version, expected) in [
            ("16.9.4", "16.09.04", Some(true)),
            ("17.9.4", "17.9.4a", Some(false)),
            ("4.3*", "4.30.1F", Some(false)),
            ("4.30.*", "4.30.1F", Some(true)),
            ("4.30.x", "4.30.1F", Some(true)),
            (">= 17.9", "17.10.1", Some(true)),
            (">=17.9.4a", "17.9.4", Some(false)),
            (">=17.9.4a", "17.9.4b", Some(true)),
            ("<=17.6", "17.6.5", Some(true)),
            (">17.6", "17.6.5", Some(false)),
            (">=9.3(8), <10", "9.3(12)", Some(true)),
            (">=9.3(8) <10", "10.2(3)", Some(false)),
            (">=21.4R3-S5", "21.4R3-S10.2", Some(true)),
            (">=21.4R3-S5", "21.4R3.15", Some(false)),
            ("22.4R3", "22.4R3.25", Some(true)),
            ("22.4R3.25", "22.4R3.25", Some(true)),
            ("22.4R3.24", "22.4R3.25", Some(false)),
            ("22.4R3", "22.4R3-S2.11", Some(false)),
            ("22.4R3-S2", "22.4R3-S2.11", Some(true)),
            ("4.31.2", "4.31.2F", Some(true)),
            ("4.31.2F", "4.31.2F", Some(true)),
            (">= 10.2(5)M", "10.2(5)", Some(true)),
            ("4.31.2M", "4.31.2F", Some(false)),
            (">=15.1R7", "15.1X49-D100", None),
            (">=1", "", None),
        ] {
            assert_eq!(Allowed::parse(allowed).unwrap().allows(version), expected, "{allowed} and {version}");
        }
    }

    #[test]
    fn what_is_no_version_is_refused() {
        for text in ["", "latest", ">=", "4.*.1", "4.30 4.31", "4.30, 4.31", "=>4"] {
            assert!(Allowed::parse(text).is_none(), "{text}");
        }
    }
}
