//! What a line typed at a CLI may not say, however it is abbreviated.

use netsextant_model::outline::indent;
use netsextant_redact::MASK_START;

use crate::change::Procedure;
use crate::keywords::{abbreviates, spellings};

/// Under the width that sessions set, so that no line scrolls.
const MOST_LINE_BYTES: usize = 500;

/// How some lines start, with commas between them, and why they are refused. A `*` is any word, and a `$`
/// ends a whole line.
pub(crate) struct Forbidden {
    pub starts: &'static str,
    pub why: &'static str,
}

impl Forbidden {
    pub const fn leaving(starts: &'static str) -> Self {
        Self { starts, why: "netsextant enters and leaves configuration mode, commits and saves by itself" }
    }

    pub const fn running(starts: &'static str) -> Self {
        Self { starts, why: "it runs a command, and is no configuration" }
    }

    pub const fn defeating(starts: &'static str) -> Self {
        Self { starts, why: "it could defeat the rollback; make that change by hand" }
    }

    pub const fn lasting(starts: &'static str) -> Self {
        Self { starts, why: "the rollback would not undo it; make that change by hand" }
    }

    pub const fn unprompted(starts: &'static str) -> Self {
        Self {
            starts,
            why: "no prompt follows it, so the next lines can't be checked; make that change by hand",
        }
    }
}

const EVERYWHERE: [Forbidden; 4] = [
    Forbidden::leaving("end, exit, quit, logout, configure, commit, abort, rollback, write, save"),
    Forbidden::running("do, do-exec, run, show, copy, reload, clear"),
    Forbidden::defeating("alias"),
    Forbidden::unprompted("banner"),
];

/// A whole keyword that is also the start of a forbidden one.
const WHOLE: &str = "log";

pub(crate) fn is_negation(word: &str) -> bool {
    abbreviates(word, "no") || abbreviates(word, "default")
}

pub(super) fn objection(procedure: &Procedure, line: &str) -> Option<String> {
    let forbidden = procedure.forbidden;
    if line.len() > MOST_LINE_BYTES {
        return Some(format!("is longer than {MOST_LINE_BYTES} bytes"));
    } else if line.contains('?') {
        return Some("holds `?`, which a CLI takes as a call for help; make that change by hand".into());
    } else if let Some(separator) = procedure.command_separator.filter(|it| line.contains(*it)) {
        return Some(format!("holds `{separator}`, which its CLI may take as the start of another command"));
    } else if !line.is_ascii() && (!procedure.takes_unicode || line.contains('\u{a0}')) {
        return Some(
            "holds a character outside ASCII, such as the no-break space or curly quote of pasted text"
                .into(),
        );
    }
    let words: Vec<&str> = line.split_ascii_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    let negations = words.iter().take_while(|word| is_negation(word));
    if matches!(words[..], ["no", "banner", _]) {
        return None;
    }
    // The first word is tried too: `d` is short for `do` as well as for `default`.
    let tails = (0..=negations.count()).map(|at| &words[at..]);
    for tail in tails.filter(|tail| tail.first().is_some_and(|word| *word != WHOLE)) {
        for Forbidden { starts, why } in EVERYWHERE.iter().chain(forbidden) {
            let matches = |start: &&str| {
                let (start, is_whole_line) = start.strip_suffix('$').map_or((*start, false), |it| (it, true));
                let count = start.split(' ').count();
                (if is_whole_line { tail.len() == count } else { tail.len() >= count })
                    && tail
                        .iter()
                        .zip(start.split(' '))
                        .all(|(word, keyword)| keyword == "*" || abbreviates(word, keyword))
            };
            if let Some(start) = starts.split(", ").find(matches) {
                let start = start.trim_end_matches('$');
                return Some(format!(
                    "may be read as `{start}`: {why}. If another keyword is meant, write it in full"
                ));
            }
        }
    }
    None
}

/// The masking rules know these only as written here.
const NEAR_SECRETS: &str = "snmp-server community host user username password secret passphrase key key-string \
    server-key authentication-key message-digest-key pre-shared-key area-password domain-password set-key auth \
    priv authentication standby vrrp ntp tacacs-server radius-server isakmp wpa-psk";
/// Whole keywords that are also the start of one of those.
const NO_ABBREVIATIONS: [&str; 6] = ["set", "area", "domain", "server", "authentication", "radius"];
/// How lines start that hold no secret, though a name in them may look like an abbreviation.
const FREE_OF_SECRETS: [&str; 7] = [
    "route-map ",
    "ip prefix-list ",
    "ipv6 prefix-list ",
    "ip access-list ",
    "class-map ",
    "policy-map ",
    "match ",
];

pub(super) fn fit_for_masking(line: &str, mask: impl Fn(String) -> String) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let statement = words.strip_prefix(&["no"]).unwrap_or(&words);
    let is_free = FREE_OF_SECRETS.iter().any(|start| statement.join(" ").starts_with(start));
    if is_free || matches!(statement, ["key", "chain", _]) {
        return line.to_owned();
    }
    let is_whole = |keyword: &str| {
        words.windows(2).any(|pair| {
            let names_a_key = pair[0] == "authentication" && pair[1].parse::<u32>().is_ok();
            NO_ABBREVIATIONS.contains(&pair[0]) && keyword.starts_with(pair[0]) && !names_a_key
        })
    };
    let keywords: Vec<&str> = NEAR_SECRETS.split_whitespace().filter(|keyword| !is_whole(keyword)).collect();
    let masked = |text: String| -> Vec<String> { mask(text).split_whitespace().map(String::from).collect() };
    let as_typed = masked(line.to_owned());
    let is_in_sight = |at: &usize| words.get(*at).is_some_and(|word| as_typed.iter().any(|it| it == word));
    let hidden =
        |spelling| masked(spelling).iter().position(|word| word.contains(MASK_START)).filter(is_in_sight);
    let first_hidden = match spellings(line, &keywords.join(" ")) {
        Some(spellings) if spellings.len() == 1 => None,
        Some(spellings) => spellings.into_iter().filter_map(hidden).min(),
        None => Some(1),
    };
    match first_hidden {
        Some(at) => format!("{}{} {MASK_START}]", &line[..indent(line)], words[..at].join(" ")),
        None => line.to_owned(),
    }
}
