//! A JSON string or XML text with its escapes decoded, and the way back to where each part stood.

use std::borrow::Cow;
use std::ops::Range;

use super::context::Context;
use super::found::Found;

/// Scans a JSON string or an XML text node, and gives ranges of the text around it.
pub type ScanNested<'a> = &'a dyn Fn(&Unescaped, Context) -> Vec<Found>;

pub struct Unescaped<'a> {
    text: Cow<'a, str>,
    /// Pairs of a decoded position and the raw position, at the start and after each escape.
    anchors: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    pub fn json(document: &'a str, range: Range<usize>) -> Self {
        Self::decode(document, range, '\\', |rest| {
            Some(match rest.as_bytes().get(1)? {
                b'n' => ('\n', 2),
                b'r' => ('\r', 2),
                b't' => ('\t', 2),
                b'u' => (char::from_u32(u32::from_str_radix(rest.get(2..6)?, 16).ok()?)?, 6),
                plain @ (b'"' | b'\\' | b'/') => (char::from(*plain), 2),
                _ => return None,
            })
        })
    }

    pub fn xml(document: &'a str, range: Range<usize>) -> Self {
        Self::decode(document, range, '&', |rest| {
            let end = rest.bytes().take(10).position(|b| b == b';')?;
            let decoded = match &rest[1..end] {
                "amp" => '&',
                "lt" => '<',
                "gt" => '>',
                "quot" => '"',
                "apos" => '\'',
                number => char::from_u32(match number.strip_prefix("#x") {
                    Some(hex) => u32::from_str_radix(hex, 16).ok()?,
                    None => number.strip_prefix('#')?.parse().ok()?,
                })?,
            };
            Some((decoded, end + 1))
        })
    }

    pub fn verbatim(document: &'a str, range: Range<usize>) -> Self {
        Self { anchors: vec![(0, range.start)], text: Cow::Borrowed(&document[range]) }
    }

    fn decode(
        document: &'a str,
        range: Range<usize>,
        lead: char,
        escape: impl Fn(&str) -> Option<(char, usize)>,
    ) -> Self {
        let mut rest = &document[range.clone()];
        if !rest.contains(lead) {
            return Self::verbatim(document, range);
        }
        let (mut text, mut anchors) = (String::new(), vec![(0, range.start)]);
        while let Some(at) = rest.find(lead) {
            let (decoded, length) = escape(&rest[at..]).unwrap_or((lead, 1));
            text.push_str(&rest[..at]);
            text.push(decoded);
            rest = &rest[at + length..];
            anchors.push((text.len(), range.end - rest.len()));
        }
        text.push_str(rest);
        Self { text: Cow::Owned(text), anchors }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// All of it but the space around, as a secret.
    pub fn whole(&self) -> Found {
        let end = self.text.trim_end().len();
        self.locate((end - self.text.trim().len()..end).into())
    }

    /// Turns a range of the decoded text into one of the document.
    pub fn locate(&self, found: Found) -> Found {
        let raw = |position: usize| {
            let (decoded, raw) = self.anchors[self.anchors.partition_point(|&(at, _)| at <= position) - 1];
            raw + position - decoded
        };
        let range = raw(found.range.start)..raw(found.range.end);
        let decoded = found.decoded.or_else(|| Some(self.text[found.range].to_owned()));
        Found { decoded, ..range.into() }
    }
}
