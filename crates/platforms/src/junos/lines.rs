//! The lines of a change, checked.

use netsextant_core::redact::MASK_START;
use serde::{Deserialize, Serialize};

const VERBS: [&str; 10] = [
    "set",
    "delete",
    "rename",
    "insert",
    "activate",
    "deactivate",
    "annotate",
    "copy",
    "protect",
    "unprotect",
];
const MOST_LINES: usize = 2000;
const MOST_BYTES: usize = 256 << 10;

/// They may hold secrets, so there is no `Debug`, and no error quotes one.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lines(Vec<String>);

impl Lines {
    /// An item may hold several lines. Blank lines and `#` comments are dropped.
    pub fn check(commands: &[String]) -> Result<Self, String> {
        if commands.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            return Err(format!("`commands` is larger than {} KiB", MOST_BYTES >> 10));
        }
        let mut lines = Vec::new();
        for (line, number) in commands.iter().flat_map(|item| item.split('\n')).zip(1..) {
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            } else if let Some(objection) = objection(line) {
                return Err(format!("line {number} {objection}"));
            }
            lines.push(line.to_owned());
        }
        match lines.len() {
            1..=MOST_LINES => Ok(Self(lines)),
            _ => Err(format!("`commands` takes 1 to {MOST_LINES} lines, such as `set system host-name fw1`")),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Not masked.
    pub fn text(&self) -> String {
        self.0.join("\n")
    }
}

fn objection(line: &str) -> Option<String> {
    if line.contains(MASK_START) {
        return Some("holds a mask, which would replace the real secret; leave that statement out".into());
    } else if line.chars().any(|c| (c.is_control() && c != '\t') || is_invisible(c)) {
        return Some("holds a control character or an invisible one".into());
    }
    let (mut is_quoted, mut is_escaped) = (false, false);
    for character in line.chars() {
        match character {
            '"' if !is_escaped => is_quoted = !is_quoted,
            _ if is_quoted => {}
            ';' | '|' | '{' | '}' => return Some(format!("holds `{character}` outside double quotes")),
            '\u{a0}' | '“' | '”' => {
                return Some("holds a no-break space or a curly quote, as pasted text often does".into());
            }
            _ => {}
        }
        is_escaped = is_quoted && !is_escaped && character == '\\';
    }
    let mut words = line.split_ascii_whitespace();
    if is_quoted {
        Some("has a quote that is not closed".into())
    } else if !words.next().is_some_and(|verb| VERBS.contains(&verb)) {
        Some(format!(
            "must start with one of: {}; give each line's whole path, and no `commit`",
            VERBS.join(", ")
        ))
    } else {
        words
            .next()
            .is_none()
            .then(|| "names no statement, so it would act on the whole configuration".into())
    }
}

/// These could make a line look other than it is to whoever approves it.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'..='\u{ffff}')
        && !('\u{ff00}'..='\u{ffef}').contains(&character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_block_is_its_lines() {
        let block = "\u{feff}# ticket 7\r\n set a description \"x; \\\"y\\\" | é\"\r\n\r\ndelete b\r\n";
        assert_eq!(
            Lines::check(&[block.into()]).unwrap().text(),
            "set a description \"x; \\\"y\\\" | é\"\ndelete b"
        );
    }

    #[test]
    fn what_is_no_single_statement_is_refused_without_being_quoted() {
        for (line, cause) in [
            ("commit", "must start with"),
            ("run request system reboot", "must start with"),
            ("se hunter2", "must start with"),
            ("set a hunter2; commit", "`;`"),
            ("set a hunter2 | save x", "`|`"),
            ("set a hunter2\rcommit", "control character"),
            ("set a \u{202e}hunter2", "invisible"),
            ("set a \"hunter2", "not closed"),
            ("set a “hunter2”", "curly"),
            ("set snmp community [secret:0a1b2c3d]", "holds a mask"),
            ("delete", "whole configuration"),
        ] {
            let error = Lines::check(&["set a b".into(), line.into()]).err().unwrap();
            assert!(
                error.starts_with("line 2 ") && error.contains(cause) && !error.contains("hunter2"),
                "{error}"
            );
        }
        assert!(Lines::check(&[]).is_err());
    }
}
