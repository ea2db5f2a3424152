//! Secrets in IOS's Embedded Event Manager: what an applet types at a password prompt, and variables.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use netsextant_model::pattern::built_in;
use regex::Regex;

use super::fields::is_secret_field;

/// An action that types a line and may wait for a prompt, or the start of another applet.
static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r#"(?m)cli command +(?:"(?<typed>.*?)"|(?<word>[^ \r\n]+))(?: +pattern +(?<prompt>.+?))? *\r?$|event manager applet "#,
    )
});
static ASKS_FOR_SECRET: LazyLock<Regex> =
    LazyLock::new(|| built_in(r"(?i-u)ass(?:w|code|phrase)|word|ecret|pass\b"));
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r#"(?m)(?:event manager environment|action [^ \n]+ set) +(?<name>[^ \r\n]+) +(?:"(?<quoted>.*)"|(?<value>[^ \r\n].*?)) *\r?$"#,
    )
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    static HINT: LazyLock<Regex> = LazyLock::new(|| built_in("cli command |event manager |action "));
    if !HINT.is_match(text) {
        return Vec::new();
    }
    let (mut found, mut typed_variables) = (Vec::new(), Vec::new());
    let mut is_asked = false;
    for action in ACTION.captures_iter(text) {
        if let Some(answer) = action.name("typed").or(action.name("word")).filter(|_| is_asked) {
            match variable(answer.as_str()) {
                Some(name) => typed_variables.push((name, answer.range())),
                None => found.push(answer.range()),
            }
        }
        is_asked = action.name("prompt").is_some_and(|prompt| ASKS_FOR_SECRET.is_match(prompt.as_str()));
    }
    let typed_names: HashSet<&str> = typed_variables.iter().map(|(name, _)| *name).collect();
    let mut defined = HashSet::new();
    for assignment in ASSIGNMENT.captures_iter(text) {
        let name = assignment.name("name").map_or("", |name| name.as_str());
        defined.insert(name);
        if typed_names.contains(name) || names_a_secret(name) {
            found.extend(assignment.name("quoted").or(assignment.name("value")).map(|value| value.range()));
        }
    }
    // With no such variable in sight, `$ecret1` may be the password itself.
    let undefined =
        typed_variables.into_iter().filter(|(name, _)| !defined.contains(name) && !name.starts_with('_'));
    found.extend(undefined.map(|(_, answer)| answer));
    found
}

fn variable(typed: &str) -> Option<&str> {
    let name = typed.strip_prefix('$')?;
    name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_').then_some(name)
}

/// For a variable, such as `_ftp_pass` or `SNMP_COMMUNITY`.
pub fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let last_word = name.trim_end_matches(|c: char| c.is_ascii_digit()).rsplit(['_', '-', '.']).next();
    is_secret_field([name.as_str()])
        || matches!(
            last_word,
            Some("pw" | "pwd" | "pass" | "password" | "key" | "token" | "community" | "enable")
        )
}
