//! Many devices' answers to one question, with what they share said once.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use netsextant_model::outline;
use similar::{Algorithm, DiffTag};

use crate::Masked;

/// A mixed fleet has one commonest text for each platform or role.
const MOST_BASES: usize = 16;
/// Diffing may cost the square of the lines that are out of place; past this a text is shown whole.
const MOST_DISPLACED: usize = 56_000;
/// How far above a change a line is sought that says where it is.
const MOST_CONTEXT: usize = 12;

#[derive(Debug, PartialEq, Eq)]
pub struct Group<'a> {
    pub devices: Vec<&'a str>,
    pub body: Body<'a>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Body<'a> {
    Whole(&'a str),
    /// Lines marked `-` and `+`, under their parents and what else places them, against the text of `base`.
    Difference {
        base: &'a str,
        lines: String,
    },
}

/// Groups identical texts, commonest first. One that is nearly an earlier one follows it as a difference.
pub fn fold<'a>(answers: impl IntoIterator<Item = (&'a str, &'a Masked)>) -> Vec<Group<'a>> {
    let mut identical: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut places = HashMap::new();
    for (device, text) in answers {
        let place = *places.entry(text.as_str()).or_insert_with(|| {
            identical.push((text.as_str(), Vec::new()));
            identical.len() - 1
        });
        identical[place].1.push(device);
    }
    identical.sort_by_key(|(_, devices)| std::cmp::Reverse(devices.len()));

    let mut bases: Vec<Lines> = Vec::new();
    let mut families: Vec<Vec<Group>> = Vec::new();
    let last = identical.len().saturating_sub(1);
    for (place, (text, devices)) in identical.into_iter().enumerate() {
        let whole = |devices| vec![Group { devices, body: Body::Whole(text) }];
        if last == 0 {
            return whole(devices);
        }
        let lines = Lines::of(text);
        let nearest = bases.iter().enumerate().min_by_key(|(_, base)| base.unshared(&lines));
        match nearest.and_then(|(index, base)| Some((index, base.difference(&lines)?))) {
            Some((index, lines)) => {
                let base = families[index][0].devices[0];
                families[index].push(Group { devices, body: Body::Difference { base, lines } });
            }
            None => {
                families.push(whole(devices));
                if bases.len() < MOST_BASES && place < last {
                    bases.push(lines);
                }
            }
        }
    }
    families.into_iter().flatten().collect()
}

struct Lines<'a> {
    bytes: usize,
    all: Vec<&'a str>,
    distinct: HashSet<&'a str>,
    /// These two are worked out once, for a text that others are set against.
    parents: OnceCell<Vec<Option<usize>>>,
    is_unique: OnceCell<Vec<bool>>,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        Self {
            bytes: text.len(),
            all: text.lines().collect(),
            distinct: text.lines().collect(),
            parents: OnceCell::new(),
            is_unique: OnceCell::new(),
        }
    }

    fn unshared(&self, other: &Self) -> usize {
        let shared = other.distinct.iter().filter(|line| self.distinct.contains(*line)).count();
        self.distinct.len() + other.distinct.len() - 2 * shared
    }

    /// The difference to `other`, if that is under half the length of `other`, or is one line and any shorter.
    fn difference(&self, other: &Self) -> Option<String> {
        // Lines that moved, or repeat, cost as much as changed ones; count them by position.
        let displaced = self.all.iter().zip(&other.all).filter(|(a, b)| a != b).count();
        let changes = self.unshared(other).max(self.all.len().abs_diff(other.all.len()));
        if changes > other.all.len() / 2 || displaced > MOST_DISPLACED {
            return None;
        }
        let mut writer = DifferenceWriter::default();
        let old_parents = self.parents.get_or_init(|| outline::parents(&self.all));
        let is_unique = self.is_unique.get_or_init(|| unique_under_their_parents(&self.all, old_parents));
        let (new_parents, mut written) = (outline::parents(&other.all), 0);
        for op in similar::capture_diff_slices(Algorithm::Myers, &self.all, &other.all) {
            if op.tag() != DiffTag::Equal {
                // `State: up` stands in every record, and a new line says nothing of where it goes.
                let start = op.old_range().start;
                if start == 0 && op.tag() == DiffTag::Insert {
                    writer.lines.push("  (at the top)".into());
                } else if !op.old_range().any(|index| is_unique[index]) {
                    let anchor = (written..start).rfind(|&index| is_unique[index]).unwrap_or(written);
                    if start - anchor > MOST_CONTEXT {
                        return None;
                    }
                    (anchor..start).for_each(|index| writer.change(' ', &self.all, old_parents, index));
                }
                written = op.old_range().end;
                op.old_range().for_each(|index| writer.change('-', &self.all, old_parents, index));
                op.new_range().for_each(|index| writer.change('+', &other.all, &new_parents, index));
            }
        }
        let text = writer.lines.join("\n");
        let most_bytes = if changes <= 2 && displaced <= 1 { other.bytes } else { other.bytes / 2 };
        (!text.is_empty() && text.len() < most_bytes).then_some(text)
    }
}

/// The lines that differ, each under its parents, however many they are.
pub(crate) fn changed_lines(old: &[&str], new: &[&str]) -> String {
    let (mut writer, old_parents, new_parents) =
        (DifferenceWriter::default(), outline::parents(old), outline::parents(new));
    for op in similar::capture_diff_slices(Algorithm::Patience, old, new)
        .iter()
        .filter(|op| op.tag() != DiffTag::Equal)
    {
        op.old_range().for_each(|index| writer.change('-', old, &old_parents, index));
        op.new_range().for_each(|index| writer.change('+', new, &new_parents, index));
    }
    writer.lines.join("\n")
}

fn unique_under_their_parents(lines: &[&str], parents: &[Option<usize>]) -> Vec<bool> {
    let (hasher, mut paths, mut counts) = (RandomState::new(), Vec::<u64>::new(), HashMap::new());
    for (line, parent) in lines.iter().zip(parents) {
        let path = hasher.hash_one((line, parent.map(|parent| paths[parent])));
        *counts.entry(path).or_insert(0usize) += 1;
        paths.push(path);
    }
    paths.iter().map(|path| counts[path] == 1).collect()
}

#[derive(Default)]
struct DifferenceWriter<'a> {
    lines: Vec<String>,
    /// The last line written, after its ancestors.
    path: Vec<&'a str>,
}

impl<'a> DifferenceWriter<'a> {
    fn change(&mut self, sign: char, lines: &[&'a str], parents: &[Option<usize>], index: usize) {
        let ancestors = std::iter::successors(parents[index], |&parent| parents[parent]);
        let mut path: Vec<&str> = ancestors.map(|parent| lines[parent]).collect();
        path.reverse();
        let written = path.iter().zip(&self.path).take_while(|(a, b)| a == b).count();
        self.lines.extend(path[written..].iter().map(|parent| format!("  {parent}")));
        self.lines.push(format!("{sign} {}", lines[index]));
        path.push(lines[index]);
        self.path = path;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(shut: Option<usize>) -> Masked {
        let ports = (0..12).map(|port| {
            let state = if shut == Some(port) { "shutdown" } else { "no shutdown" };
            format!("interface Ethernet{port}\n {state}")
        });
        Masked::derived(ports.collect::<Vec<_>>().join("\n"))
    }

    #[test]
    fn the_commonest_text_is_shown_once_and_a_near_one_as_its_difference() {
        let (usual, odd, other) = (config(None), config(Some(7)), Masked::derived("Junos: 24.4R1".into()));
        let groups = fold([("a", &odd), ("fw", &other), ("b", &usual), ("c", &usual)]);
        let lines = "  interface Ethernet7\n-  no shutdown\n+  shutdown".to_owned();
        let expected = [
            Group { devices: vec!["b", "c"], body: Body::Whole(usual.as_str()) },
            Group { devices: vec!["a"], body: Body::Difference { base: "b", lines } },
            Group { devices: vec!["fw"], body: Body::Whole("Junos: 24.4R1") },
        ];
        assert_eq!(groups, expected);
    }

    fn difference(base: String, other: String) -> String {
        let (base, other) = (Masked::derived(base), Masked::derived(other));
        match fold([("a", &base), ("b", &other)]).remove(1).body {
            Body::Difference { lines, .. } => lines,
            Body::Whole(_) => "whole".into(),
        }
    }

    #[test]
    fn a_difference_says_which_record_changed_and_where_a_line_goes() {
        let records = |form: &str, down: usize| {
            let record = |n: usize| {
                form.replace('N', &n.to_string()).replace("STATE", if n == down { "down" } else { "up" })
            };
            (0..20).map(record).collect::<String>()
        };
        let flat = "Port: GiN\nState: STATE\n";
        assert_eq!(
            difference(records(flat, 99), records(flat, 7)),
            "  Port: Gi7\n- State: up\n+ State: down"
        );
        let json = "{\n  peer: N\n  state: STATE\n}\n";
        assert_eq!(
            difference(records(json, 99), records(json, 7)),
            "  {\n    peer: 7\n-   state: up\n+   state: down"
        );
        let rules = records(" permit host N\n", 0);
        assert_eq!(
            difference(format!("acl\n{rules} deny any"), format!("acl\n deny any\n{rules}")),
            "  acl\n+  deny any\n-  deny any"
        );
        assert_eq!(
            difference(rules.clone(), rules.replace("host 3\n", "host 3\n deny any\n")),
            "   permit host 3\n+  deny any"
        );
    }

    #[test]
    fn one_odd_line_in_a_short_text_is_pointed_out() {
        let text = |key: &str| {
            format!(
                "tacacs-server host 10.9.0.49 key {key}\nntp server a\nntp server b\nntp server c\nlogging on"
            )
        };
        let expected = "- tacacs-server host 10.9.0.49 key A\n+ tacacs-server host 10.9.0.49 key B";
        assert_eq!(difference(text("A"), text("B")), expected);
    }

    #[test]
    fn lines_in_another_order_are_not_identical() {
        let rules: Vec<String> = (0..20).map(|n| format!("permit host 10.0.0.{n}")).collect();
        let mut swapped = rules.clone();
        swapped.swap(3, 4);
        let (a, b) = (Masked::derived(rules.join("\n")), Masked::derived(swapped.join("\n")));
        assert!(
            matches!(&fold([("a", &a), ("b", &b)])[1].body, Body::Difference { lines, .. } if lines.contains('+'))
        );
    }

    #[test]
    fn an_empty_answer_is_never_a_difference() {
        let (usual, empty) = (config(None), Masked::derived(String::new()));
        assert_eq!(fold([("a", &usual), ("b", &usual), ("c", &empty)])[1].body, Body::Whole(""));
    }
}
