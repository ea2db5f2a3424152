//! Regular expressions, from outside and from our own source.

use regex::{Regex, RegexBuilder};

use crate::names::excerpt;

const MOST_PATTERN_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Exact,
    Ignored,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{pattern}` is not a usable regular expression: {cause}")]
pub struct PatternError {
    pattern: String,
    pub cause: String,
}

/// Compiles a pattern from outside. Matching takes time linear in the text, whatever the pattern.
pub fn pattern(source: &str, case: Case) -> Result<Regex, PatternError> {
    let error = |cause: String| PatternError { pattern: excerpt(source, 80), cause };
    if source.len() > MOST_PATTERN_BYTES {
        return Err(error(format!("it is longer than {MOST_PATTERN_BYTES} bytes")));
    }
    RegexBuilder::new(source).case_insensitive(case == Case::Ignored).multi_line(true).build().map_err(
        |cause| {
            let cause = cause.to_string();
            error(cause.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned())
        },
    )
}

/// For a pattern in our own source.
pub fn built_in(source: &str) -> Regex {
    Regex::new(source).expect("a built-in pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_pattern_says_why_in_one_line() {
        let error = pattern("(up", Case::Exact).unwrap_err().to_string();
        assert_eq!(error, "`(up` is not a usable regular expression: unclosed group");
    }
}
