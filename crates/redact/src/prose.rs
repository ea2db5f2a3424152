//! Secrets in sentences, where what follows `password` is as often the next word of the sentence.

use std::ops::Range;

use super::keywords::{is_keyword, is_type};
use super::labels::is_status;
use super::vocabulary::is_english;
use super::words::Word;

const PUNCTUATION: [char; 9] = ['.', ',', '!', '?', ':', ';', '(', ')', '`'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// Headings and log messages, in which a plain word is never a secret.
    Device,
    /// Descriptions, banners and notes.
    Person,
}

pub fn find(words: &[Word], author: Author) -> Vec<Range<usize>> {
    let after_keyword = |at: usize| {
        let value = match &words[at + 1..] {
            [kind, value, ..] if is_type(kind) => return Some(value.range.clone()),
            [verb, value, ..] if verb.is("is") => value,
            [value, ..] => value,
            [] => return None,
        };
        let is_last = words.last().is_some_and(|last| last.range == value.range);
        // `secret` and `psk` are also adjectives: `top secret project`, `psk guests only`.
        let may_be_a_word = author == Author::Person
            && (words[at].is_one_of("password passwd passphrase") || is_last)
            && !(at > 0 && words[at - 1].is("top"));
        (looks_secret(value) || (may_be_a_word && is_unusual_word(value))).then(|| value.range.clone())
    };
    (0..words.len()).filter(|&at| is_keyword(&words[at])).filter_map(after_keyword).collect()
}

/// The secrets of statements that a sentence quotes: `Set standby 7 authentication KEY on both routers`.
/// `starts` are the places where those statements would have them.
pub fn find_in_quoted_statements(words: &[Word], starts: Vec<usize>) -> Vec<Range<usize>> {
    let secret = |at: usize| {
        let at = if words[at].is_one_of("is to of") && at + 1 < words.len() { at + 1 } else { at };
        let may_be_a_word = !words[at - 1].is_one_of("key authentication");
        let is_secret = looks_secret(&words[at]) || (may_be_a_word && is_unusual_word(&words[at]));
        is_secret.then(|| words[at].range.clone())
    };
    starts.into_iter().filter_map(secret).collect()
}

/// Whether a line is a sentence, though it starts in lower case as a statement does.
pub fn is_sentence(words: &[Word]) -> bool {
    const GRAMMAR: &str =
        "the an is are was be must should never not and or with your its each every of that";
    words.iter().any(|word| word.is_one_of(GRAMMAR))
}

fn looks_secret(word: &Word) -> bool {
    let text = word.text.trim_matches(PUNCTUATION);
    let is_plain_word = !word.quoted
        && text.chars().skip(1).all(|c| c.is_lowercase() || c == '-' || c == '\'')
        || text.chars().all(char::is_uppercase);
    let is_count = word.is_number() && word.text.len() < 4;
    !is_plain_word && !is_count && !is_status(word.text)
}

/// A plain word that would not go on with the sentence.
fn is_unusual_word(word: &Word) -> bool {
    const ENDINGS: [&str; 6] = ["ed", "ing", "ion", "ions", "ly", "ments"];
    let text = word.text.trim_matches(PUNCTUATION).to_ascii_lowercase();
    text.len() >= 5
        && !is_english(&text)
        && !is_status(&text)
        && !ENDINGS.iter().any(|ending| text.ends_with(ending))
}
