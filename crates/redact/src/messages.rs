//! Log messages that a device prints into the middle of its own output.

use std::ops::Range;
use std::sync::LazyLock;

use netsextant_model::pattern::built_in;
use regex::Regex;

const MNEMONIC: &str = r"%[A-Za-z0-9_-]+-[0-7]-[A-Za-z0-9_]+ ?:";

/// A message up to its text: a time stamp and a mnemonic, or either.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"(?:[0-9]{6}: )?(?:(?:RP|LC)/[0-9A-Z/]+:)?";
    let month = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
    let time = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?";
    let date = format!(r"[*.]?(?:20[0-9]{{2}} )?{month} +[0-9]{{1,2}} (?:[0-9]{{4}} )?{time}");
    let uptime = format!("(?:{time}|[0-9]+[ywd][0-9]+[wdh]): ");
    built_in(&format!(r"{number}(?:(?:{date}[^%]*|{uptime})?{MNEMONIC}|{date}(?: [A-Z]{{1,5}})? ?: )"))
});

/// Where the header of a log message stands in `line`.
pub fn header(line: &str) -> Option<Range<usize>> {
    let header = HEADER.find(line)?;
    // An applet that waits for a message names its mnemonic, in quotes.
    let is_quoted = header.as_str().starts_with('%') && line[..header.start()].contains('"');
    (!is_quoted).then(|| header.range())
}

/// Whether the line after a message starts something new, and is not the rest of the line before it.
pub fn starts_afresh(before: &str, after: &str) -> bool {
    const STATEMENTS: &str = "aaa access-list archive banner boot class-map clock control-plane crypto enable end \
        event exit feature hostname interface ip ipv6 key line logging mpls no ntp policy-map radius radius-server \
        route-map router service set snmp snmp-server spanning-tree tacacs tacacs-server username vlan vrf";
    let first_word = after.split(' ').next().unwrap_or_default();
    let is_prompt =
        first_word.find(['(', '#', '>']).is_some_and(|end| end > 0 && before.starts_with(&after[..end]))
            || (after.trim_end() == first_word && first_word.ends_with(['#', '>']));
    after.starts_with([' ', '\t', '!', '}'])
        || is_prompt
        || before.split(' ').next() == Some(first_word)
        || STATEMENTS.split(' ').any(|statement| statement == first_word)
}
