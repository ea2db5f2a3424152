//! The operator's `deny_commands`.

use regex::Regex;

use super::Refusal;
use crate::Read;
use crate::keywords::spellings;

pub struct DenyList(Vec<Regex>);

impl DenyList {
    pub fn new(patterns: Vec<Regex>) -> Self {
        Self(patterns)
    }

    pub fn check(&self, read: &Read) -> Result<(), Refusal> {
        self.check_text(read.wire())
    }

    pub fn check_text(&self, command: &str) -> Result<(), Refusal> {
        let denies = |pattern: &Regex| match spellings(command, pattern.as_str()) {
            Some(spellings) => spellings.iter().any(|spelling| pattern.is_match(spelling)),
            None => true,
        };
        if self.0.iter().any(denies) { Err(Refusal::Denied) } else { Ok(()) }
    }
}
