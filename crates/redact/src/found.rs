//! Where a secret stands in a text.

use std::ops::Range;

#[derive(Debug)]
pub struct Found {
    pub range: Range<usize>,
    /// The value, where the text holds it escaped. Its fingerprint must not depend on the format.
    pub decoded: Option<String>,
    /// A JSON number: its mask is a string.
    pub needs_quotes: bool,
    /// The value may be the caller's guess, so it must get no fingerprint.
    pub may_be_guess: bool,
}

impl From<Range<usize>> for Found {
    fn from(range: Range<usize>) -> Self {
        Self { range, decoded: None, needs_quotes: false, may_be_guess: false }
    }
}

pub fn shift(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}
