//! What a line of a Junos change may say.

use std::collections::HashSet;

use netsextant_redact::MASK_START;

use crate::change::Lines;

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
/// The masking rules know these only as written here.
const BEFORE_SECRETS: &str = "community community-name trap-group secret password passphrase key pre-shared-key \
    authentication-key privacy-key authentication-password privacy-password encrypted-password simple-password \
    plain-text-password-value hello-authentication-key default-chap-secret chap-secret local-password";

/// The text, cut wherever an abbreviated or quoted keyword could keep a secret from the masking rules.
/// A word that the device's `difference` also has is whole.
pub fn fit_for_masking(lines: &Lines, difference: &str) -> String {
    let whole: HashSet<&str> = difference.split([' ', '\n', ';', '[', ']']).collect();
    let fit = |line: &str| {
        let words: Vec<&str> = line.split_ascii_whitespace().collect();
        let is_disguised = |word: &str, keyword: &str| {
            let bare = word.trim_matches('"');
            word != keyword && !bare.is_empty() && keyword.starts_with(bare) && !whole.contains(word)
        };
        let hides = |&at: &usize| match at {
            1 => is_disguised(words[1], "snmp"),
            _ if BEFORE_SECRETS.split_whitespace().any(|keyword| keyword == words[at]) => false,
            _ => BEFORE_SECRETS.split_whitespace().any(|keyword| is_disguised(words[at], keyword)),
        };
        match (1..words.len() - 1).find(hides) {
            Some(at) => format!("{} {MASK_START}]", words[..=at].join(" ")),
            None => line.to_owned(),
        }
    };
    lines.iter().map(fit).collect::<Vec<_>>().join("\n")
}

pub(crate) fn objection(line: &str) -> Option<String> {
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

#[cfg(test)]
mod tests {
    use crate::known::JUNOS;

    use super::*;

    #[test]
    fn a_pasted_block_is_its_lines() {
        let block = "\u{feff}# ticket 7\r\n set a description \"x; \\\"y\\\" | é\"\r\n\r\ndelete b\r\n";
        assert_eq!(
            crate::testing::lines(JUNOS, &[block.into()]).unwrap().text(),
            "set a description \"x; \\\"y\\\" | é\"\ndelete b"
        );
    }

    #[test]
    fn a_line_is_cut_after_a_keyword_in_disguise() {
        let lines = "set snmp comm x\nset snmp \"community\" x\nset sn community x\nset system tacplus-server 10.1.1.1 sec x\n\
            set sec zones z\nset snmp community x\nset a authentication b";
        assert_eq!(
            fit_for_masking(
                &crate::testing::lines(JUNOS, &[lines.into()]).unwrap(),
                "[edit a authentication]"
            ),
            "set snmp comm [secret]\nset snmp \"community\" [secret]\nset sn [secret]\nset system tacplus-server 10.1.1.1 sec [secret]\n\
            set sec zones z\nset snmp community x\nset a authentication b"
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
            let error = crate::testing::lines(JUNOS, &["set a b".into(), line.into()]).err().unwrap();
            assert!(
                error.starts_with("line 2 ") && error.contains(cause) && !error.contains("hunter2"),
                "{error}"
            );
        }
        assert!(crate::testing::lines(JUNOS, &[]).is_err());
    }
}
