//! A log has a command as it was typed, so the word that announces its secret may be cut short.

use std::ops::Range;

use super::context::Context;
use super::{statements, words};

/// No statement has its secret further in.
const MOST_WORDS: usize = 16;
/// Each with the fewest letters that a CLI may take for it.
const FULL_WORDS: [(&str, usize); 9] = [
    ("password", 3),
    ("secret", 3),
    ("key-string", 4),
    ("message-digest-key", 2),
    ("authentication-key", 15),
    ("area-password", 5),
    ("domain-password", 7),
    ("snmp-server", 5),
    ("community", 3),
];

/// The secrets that show once the words of `command` are written out.
pub fn find(command: &str, context: Context) -> Vec<Range<usize>> {
    let mut words = words::split(command);
    // In `show run | sec bgp`, it is a section.
    if words.iter().take(2).any(|word| word.is_one_of("sh sho show")) {
        return Vec::new();
    }
    let mut found = Vec::new();
    // One at a time, since the secret may itself look like such a word.
    for place in 0..words.len().min(MOST_WORDS) {
        let typed = words[place].text.to_ascii_lowercase();
        let is_meant = |(full, fewest): &&(&str, usize)| {
            (*fewest..full.len()).contains(&typed.len()) && full.starts_with(&typed)
        };
        if let Some((full, _)) = FULL_WORDS.iter().find(is_meant) {
            words[place].text = full;
            found.extend(statements::find(&words, context));
        }
    }
    found
}
