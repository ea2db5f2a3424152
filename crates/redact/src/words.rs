//! A line of configuration as words. A quoted string is one word.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// Without its quotes, and without the `;` that ends a Junos statement.
    pub text: &'a str,
    pub range: Range<usize>,
    pub quoted: bool,
    /// On some OS it stands before a secret.
    pub is_os_keyword: bool,
}

impl Word<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        !self.quoted && self.text.eq_ignore_ascii_case(keyword)
    }

    /// Whether it is among `keywords`, which are separated by spaces.
    pub fn is_one_of(&self, keywords: &str) -> bool {
        keywords.split(' ').any(|keyword| self.is(keyword))
    }

    pub fn is_number(&self) -> bool {
        !self.quoted && !self.text.is_empty() && self.text.bytes().all(|b| b.is_ascii_digit())
    }
}

pub fn split(line: &str) -> Vec<Word<'_>> {
    let line = line.trim_end();
    let line = line.strip_suffix("## SECRET-DATA").unwrap_or(line).trim_end();
    let line = line.strip_suffix(';').or_else(|| line.strip_suffix(" {")).unwrap_or(line);
    let bytes = line.as_bytes();
    let mut words = Vec::new();
    let mut quotes_close = true;
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at].is_ascii_whitespace() {
            at += 1;
            continue;
        }
        if bytes[at] == b'"' && quotes_close {
            if let Some(end) = closing_quote(bytes, at + 1) {
                words.push(Word {
                    text: &line[at + 1..end],
                    range: at + 1..end,
                    quoted: true,
                    is_os_keyword: false,
                });
                at = end + 1;
                continue;
            }
            quotes_close = false;
        }
        let end =
            bytes[at..].iter().position(u8::is_ascii_whitespace).map_or(bytes.len(), |length| at + length);
        words.push(Word { text: &line[at..end], range: at..end, quoted: false, is_os_keyword: false });
        at = end;
    }
    words
}

/// Cisco does not escape a quote within a string, so only one that ends a word closes it.
fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    while at < bytes.len() {
        match bytes[at] {
            b'\\' if at + 2 < bytes.len() => at += 1,
            b'"' if bytes
                .get(at + 1)
                .is_none_or(|next| next.is_ascii_whitespace() || b";,".contains(next)) =>
            {
                return Some(at);
            }
            _ => {}
        }
        at += 1;
    }
    None
}
