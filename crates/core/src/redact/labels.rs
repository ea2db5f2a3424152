//! Secrets in what devices print for people: labelled values, tables, and tokens that give
//! themselves away by their shape.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::context::Context;
use super::statements::{is_keyword, is_type};
use super::words::Word;

fn compile(sources: &[&str]) -> Vec<Regex> {
    sources.iter().map(|source| crate::filter::built_in(source)).collect()
}

/// Each pattern's groups are secret, wherever they stand.
pub static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compile(&[
        r#"(\$[A-Za-z0-9-]{1,16}\$[^ \t\r\n"';:<@\\]+)"#,
        r#"://[^ \t\r\n/:@"]*:([^ \t\r\n"/]+)@"#,
        r#"://[^ \t\r\n/:@"]+:([^ \t\r\n"/0-9][^ \t\r\n"@]*)@"#,
        r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----\r?\n?(.+?)(?:\r?\n?-----END |\z)",
    ])
});

const LABEL: &str = r"(?:pass(?:word|wd|phrase)|secret|psk|token|(?:pre-?[ _]?shared|shared|private|api|secret|md5|encryption|auth(?:entication)?|server)[ _-]?key|key[ _-]?string|community[ _-]?(?:name|string|index|securityname))";

/// Each pattern's groups are secret, on one line.
static LABELLED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compile(&[
        &format!(
            r#"(?i-u){LABEL}"?(?u:=([^\s"'&][^\s&]*)|\s*[:=]\s*(?:"(.+)"|'(.+)'|(\S.*?)),?\s*$|\s*[:=]\s*"((?:[^"\\]|\\.)+)")"#
        ),
        &format!(r"(?i-u)<[a-z:-]*{LABEL}>(?u:([^<]+))</"),
        r#" -- text (?:[0-9] )?(?:"(.*)"|(.+))"#,
        r#"Authentication (?:text|MD5)(?:, (?:key-)?string)? "(.*)""#,
        r"(?:user|groupname): *([^ \t]+)[ \t]+security model: *(?:snmp)?v[12]",
        r"unauthorized SNMP community .*\((.+)\)",
        r"not allowed for community ([^ \t]+)",
        r#"(?:set|delete|other): \[(?:groups [^ ]+ )?snmp (?:community|trap-group) "?([^ \]"]+)"#,
        r#"command '(?:set|delete) community "?([^ "]+)"? (?:authorization|clients|view)"#,
        r"auth=key,([^ \t]+)",
    ])
});

static SNMP_COMMUNITY: LazyLock<Vec<Regex>> = LazyLock::new(|| compile(&[r"[Cc]ommunity *: *([^ \t]+)"]));

pub fn groups<'a>(patterns: &'a [Regex], text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    patterns.iter().filter(|pattern| pattern.is_match(text)).flat_map(move |pattern| {
        pattern.captures_iter(text).flat_map(|captures| {
            let whole_match = usize::from(captures.len() > 1);
            captures.iter().skip(whole_match).flatten().map(|group| group.range()).collect::<Vec<_>>()
        })
    })
}

pub fn find(line: &str, context: Context) -> Vec<Range<usize>> {
    let community: &[Regex] = if context.has(Context::SNMP) { &SNMP_COMMUNITY } else { &[] };
    let found = groups(&LABELLED, line).chain(groups(community, line));
    found.filter(|range| !is_status(&line[range.clone()])).collect()
}

/// Whether a value only says if there is a secret.
pub fn is_status(value: &str) -> bool {
    const STATUSES: &str = "enabled|disabled|none|yes|no|true|false|null|n/a|set|not set|unset|configured|\
        not configured|(not displayed)|<removed>|<hidden>|(none)|/* SECRET-DATA */|{|[";
    let value = value.trim().trim_matches('"');
    let is_requirement = value.starts_with("not required,") || value.starts_with("required,");
    is_requirement
        || value.bytes().all(|b| b == b'*')
        || STATUSES.split('|').any(|status| status.eq_ignore_ascii_case(value))
}

/// In a sentence, what follows `password` is a secret only if it does not read as a word.
pub fn find_in_prose(words: &[Word]) -> Vec<Range<usize>> {
    let is_plain_word = |word: &Word| {
        let text = word.text.trim_matches(['.', ',', '!', '?', ':', ';', '(', ')']);
        !word.quoted && text.chars().skip(1).all(|c| c.is_lowercase() || c == '-' || c == '\'')
            || text.chars().all(char::is_uppercase)
    };
    let after_keyword = |at: usize| {
        let value = match &words[at + 1..] {
            [kind, value, ..] if is_type(kind) => return Some(value.range.clone()),
            [verb, value, ..] if verb.is("is") => value,
            [value, ..] => value,
            [] => return None,
        };
        let is_count = value.is_number() && value.text.len() < 4;
        (!is_plain_word(value) && !is_count && !is_status(value.text)).then(|| value.range.clone())
    };
    (0..words.len()).filter(|&at| is_keyword(&words[at])).filter_map(after_keyword).collect()
}

/// A table with a column of secrets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    /// NX-OS `show snmp community`.
    Communities,
    /// NX-OS `show snmp host`.
    TrapReceivers,
    /// NX-OS `show ntp authentication-keys`.
    NtpKeys,
    /// IOS `show crypto isakmp key`; the number is where the column starts.
    PresharedKeys(usize),
}

impl Table {
    pub fn headed_by(line: &str) -> Option<Self> {
        if line.starts_with("Community ") && line.contains("Group / Access") {
            Some(Self::Communities)
        } else if line.starts_with("Host ") && line.contains("SecName") {
            Some(Self::TrapReceivers)
        } else if line.trim_start().starts_with("Auth Key") && line.contains(" String") {
            Some(Self::NtpKeys)
        } else {
            line.find("Preshared Key").filter(|_| line.contains("Hostname/Address")).map(Self::PresharedKeys)
        }
    }

    pub fn ends_at(self, line: &str) -> bool {
        self == Self::Communities && (line.contains("SNMP USERS") || line.starts_with("User "))
    }

    pub fn find(self, line: &str, words: &[Word]) -> Option<Range<usize>> {
        let (first, last) = (words.first()?, words.last()?);
        if first.text.bytes().all(|b| b == b'-' || b == b'_') {
            return None;
        }
        match self {
            Self::Communities => Some(first.range.clone()),
            Self::NtpKeys => {
                words.get(1).filter(|_| first.is_number()).map(|key| key.range.start..last.range.end)
            }
            Self::TrapReceivers => {
                words.iter().any(|word| word.is_one_of("v1 v2c")).then(|| last.range.clone())
            }
            Self::PresharedKeys(column) => {
                let start = words.iter().find(|word| word.range.start + 2 >= column).unwrap_or(last);
                (words.len() > 1).then(|| start.range.start..line.trim_end().len())
            }
        }
    }
}
