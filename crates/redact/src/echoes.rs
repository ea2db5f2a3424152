//! The parts of a reply that may be the caller's own words. Devices log the commands that they are sent,
//! so a caller can plant a guess at a secret in a log and read it back. Nothing about how such a part is
//! masked may depend on a real secret: it gets no fingerprint, and no repeats are sought in it.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

/// What a caller can have sent, beside a command that starts with one of a platform's read verbs.
const PROBES: [&str; 2] = ["ping", "traceroute"];
/// How EOS's accounting and Junos's auditing introduce a line, which may be a preview's.
const RECORDS: [&str; 2] = ["cmd=", JUNOS_TAG];
const JUNOS_TAG: &str = "UI_";
/// More than the read guard lets through. A JSON reply may be all one line.
const MOST_COMMAND_BYTES: usize = 600;

/// Finds where the caller's words may start: at a record's mark, or at a verb.
pub struct Starts(AhoCorasick);

impl Starts {
    pub fn new(read_verbs: &[&str]) -> Self {
        let verbs = read_verbs.iter().chain(&PROBES).map(|verb| format!("{verb} "));
        let words = RECORDS.map(String::from).into_iter().chain(verbs);
        let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words);
        Self(built.expect("the built-in words are valid"))
    }
}

/// In order, and not overlapping.
#[derive(Default)]
pub struct Echoes(Vec<Range<usize>>);

impl Echoes {
    pub fn of(text: &str, starts: &Starts) -> Self {
        let (mut parts, mut line_end) = (Vec::<Range<usize>>::new(), 0);
        for hit in starts.0.find_iter(text) {
            let is_verb = hit.pattern().as_usize() >= RECORDS.len();
            let before = text[..hit.start()].trim_end_matches(' ').chars().next_back();
            if is_verb && before.is_some_and(|it| !"\n:'\"`[]#>=".contains(it)) {
                continue;
            }
            if text[hit.range()] == *JUNOS_TAG && !is_junos_tag(text, hit.start()) {
                continue;
            }
            if line_end <= hit.start() {
                line_end = text[hit.start()..].find('\n').map_or(text.len(), |end| hit.start() + end);
            }
            let end =
                if is_verb { hit.start() + command_length(&text[hit.start()..line_end]) } else { line_end };
            match parts.last_mut() {
                Some(last) if hit.start() < last.end => last.end = last.end.max(end),
                _ => parts.push(hit.start()..end),
            }
        }
        Self(parts)
    }

    pub fn hold(&self, position: usize) -> bool {
        let next = self.0.partition_point(|part| part.end <= position);
        self.0.get(next).is_some_and(|part| part.contains(&position))
    }
}

/// `UI_CMDLINE_READ_LINE` and its like, and not a name such as `GUI_access`.
fn is_junos_tag(text: &str, start: usize) -> bool {
    let starts_a_word = !text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    starts_a_word && text[start + JUNOS_TAG.len()..].starts_with(|c: char| c.is_ascii_uppercase())
}

/// A command holds no backslash, so `\n` is the end of its line within a JSON string.
fn command_length(line: &str) -> usize {
    let longest = &line[..line.floor_char_boundary(MOST_COMMAND_BYTES)];
    longest.find("\\n").unwrap_or(longest.len())
}
