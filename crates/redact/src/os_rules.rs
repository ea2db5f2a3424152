//! The secrets that only some OS has. Each platform's profile lists its own, and all of them apply to every
//! device, so one whose platform was misnamed leaks nothing more.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use netsextant_model::pattern::built_in;
use regex::Regex;

use super::echoes::Starts;
use super::words::Word;

/// Most lines hold none of these, and need no closer look.
const HINTS: &str = "pass pw secret key communit auth snmp psk cak pmk token spi transceiver trap model: secname inform version )# command: cmd";

/// One OS's secrets, beside the keywords and labels that most have in common.
pub struct Secrets {
    /// In a configuration statement, each of these words stands before a secret.
    pub keywords: &'static [&'static str],
    /// For a line of output or of the log: a word that the line holds, and a pattern whose groups are secret.
    pub lines: &'static [(&'static str, &'static str)],
}

/// The secrets of every OS.
pub struct OsRules {
    all: Vec<&'static Secrets>,
    hints: AhoCorasick,
    pub(crate) echo_starts: Starts,
    /// Compiled when a line first needs them.
    patterns: OnceLock<Vec<Regex>>,
}

impl OsRules {
    /// `read_verbs` start the commands that a caller can have sent, and that a device's log may repeat.
    pub fn new(all: Vec<&'static Secrets>, read_verbs: &[&str]) -> Self {
        let keywords = all.iter().flat_map(|os| os.keywords.iter().copied());
        let words = all.iter().flat_map(|os| os.lines.iter().map(|(word, _)| *word));
        let hints = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(HINTS.split(' ').chain(keywords).chain(words));
        Self {
            hints: hints.expect("the built-in hints are valid"),
            all,
            echo_starts: Starts::new(read_verbs),
            patterns: OnceLock::new(),
        }
    }

    pub(crate) fn may_hold_a_secret(&self, line: &str) -> bool {
        self.hints.is_match(line)
    }

    pub(crate) fn is_keyword(&self, word: &Word) -> bool {
        self.all.iter().flat_map(|os| os.keywords).any(|keyword| word.is(keyword))
    }

    pub(crate) fn patterns(&self) -> &[Regex] {
        self.patterns.get_or_init(|| {
            self.all.iter().flat_map(|os| os.lines).map(|(_, pattern)| built_in(pattern)).collect()
        })
    }
}
