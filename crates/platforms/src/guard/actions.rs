//! `show` commands that also act: they clear counters, write a file, start something, or hand their
//! words to another shell.
//!
//! Only the device knows what an abbreviation stands for, so the shortest ones are refused only where
//! such commands are found: after a word for counters, and among the commands for the hardware.

use crate::keywords::abbreviates;

/// Each with the length from which its abbreviation is refused in any command. The shorter ones also
/// start common keywords: `cl` for `cluster`, `res` for `resources`, `del` for `delta`.
const ACTIONS: [(&str, usize); 8] = [
    ("clear", 3),
    ("reset", 4),
    ("delete", 4),
    ("erase", 3),
    ("flush", 3),
    ("purge", 3),
    ("zeroize", 5),
    ("to-file", 3),
];
/// Refused only among the commands for the hardware. Elsewhere they filter: `show logging start ...`.
const HARDWARE_ACTIONS: [(&str, usize); 6] =
    [("start", 4), ("stop", 3), ("restart", 4), ("write", 3), ("save", 3), ("inject", 6)];
const HARDWARE: [&str; 6] = ["platform", "controllers", "hardware", "drops", "pfe", "asic-errors"];
const COUNTERS: [&str; 6] = ["counters", "statistics", "stats", "drops", "errors", "traffic"];
/// What follows one of these is a name that the operator chose, such as the route map `CLEAR-DSCP`.
const BEFORE_NAMES: &str = "access-lists class-map community-list filter instance name policy policy-map \
    prefix-list route-map route-policy table vrf";
/// Reads that have an action's word in them.
const READS: [&str; 3] = [
    "wireless stats client delete reasons",
    "wireless stats client delete detail",
    "wireless stats ap delete reasons",
];

/// The word that would make the command act, and what it may stand for. `words` follow `show`, in
/// lower case.
pub fn find(words: &[String]) -> Option<(&str, &'static str)> {
    let first = words.first()?;
    let is_read = |read: &&str| {
        read.split(' ').count() == words.len()
            && words.iter().zip(read.split(' ')).all(|(word, keyword)| abbreviates(word, keyword))
    };
    if READS.iter().any(is_read) {
        return None;
    }
    let is_of_hardware = is_one_of(first, &HARDWARE)
        || words.iter().skip(1).take(2).any(|word| word.len() >= 3 && abbreviates(word, "internal"))
            && abbreviates(first, "system");
    (1..words.len()).find_map(|at| {
        let (word, before) = (words[at].as_str(), &words[..at]);
        if !is_of_hardware && is_name(before) {
            return None;
        }
        // Elsewhere `st` and `tr` are more often short for `static` and `traffic-eng`.
        let shortest = |word: &str| if is_of_hardware || word.starts_with('c') { 2 } else { 4 };
        let follows_counters = before.iter().any(|it| it.len() >= shortest(it) && is_one_of(it, &COUNTERS));
        let is_last = at + 1 == words.len();
        // `show platform res` asks for resources, and has nothing yet to reset.
        let may_be_short = follows_counters || (is_of_hardware && is_last && at > 1);
        let hardware_actions = HARDWARE_ACTIONS.iter().filter(|_| is_of_hardware);
        let action = ACTIONS.iter().chain(hardware_actions).find(|(action, shortest)| {
            let is_short_for_it = may_be_short && matches!(*action, "clear" | "reset");
            abbreviates(word, action) && (word.len() >= *shortest || is_short_for_it)
        });
        let action = action.map(|(action, _)| *action).or_else(|| joined_with_clear(word));
        action.map(|action| (word, action))
    })
}

fn is_one_of(typed: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| abbreviates(typed, keyword))
}

fn is_name(before: &[String]) -> bool {
    let names =
        |word: &String| word.len() >= 3 && BEFORE_NAMES.split(' ').any(|keyword| abbreviates(word, keyword));
    // In a configuration every word is a path or a name.
    let in_configuration = |first: &String| {
        first.len() >= 3 && is_one_of(first, &["running-config", "startup-config"])
            || first.len() >= 4 && abbreviates(first, "configuration")
    };
    before.last().is_some_and(names) || before.first().is_some_and(in_configuration)
}

/// `clear_drop`, `clear-on-read`, `read-clear`. `reset-reason` and its like only report.
fn joined_with_clear(word: &str) -> Option<&'static str> {
    let parts: Vec<&str> = word.split(['-', '_']).collect();
    (parts.contains(&"clear") && !parts.contains(&"no")).then_some("clear")
}

/// A word that acts within one family of commands.
#[derive(Clone, Copy)]
struct Special {
    /// The first word after `show`.
    family: &'static str,
    /// A word that must come earlier, if the family is not enough.
    after: Option<&'static str>,
    keyword: &'static str,
    shortest: usize,
}

const SPECIALS: [Special; 5] = [
    // IOS XR runs what follows in the forwarding chip's own shell, which can also write registers.
    Special { family: "controllers", after: Some("fia"), keyword: "diagshell", shortest: 1 },
    Special { family: "controllers", after: None, keyword: "diagshell", shortest: 5 },
    // IOS XR's traces, and FRR's datastores, are written to the file that follows.
    Special { family: "", after: Some("trace"), keyword: "file", shortest: 1 },
    Special { family: "mgmt", after: Some("datastore-contents"), keyword: "file", shortest: 1 },
    // A Catalyst makes a packet and sends it through the chip. `forward last summary` reads the result.
    Special { family: "platform", after: Some("forward"), keyword: "interface", shortest: 1 },
];

/// As [`find`], for the commands that act through a word of their own.
pub fn find_special(words: &[String]) -> Option<(&str, &'static str)> {
    let first = words.first()?;
    SPECIALS.iter().filter(|it| it.family.is_empty() || abbreviates(first, it.family)).find_map(|special| {
        let start = match special.after {
            Some(after) => words.iter().skip(1).position(|word| abbreviates(word, after))? + 2,
            None => 1,
        };
        // Each takes an argument.
        let word = words[..words.len() - 1]
            .iter()
            .skip(start)
            .find(|word| word.len() >= special.shortest && abbreviates(word, special.keyword))?;
        Some((word.as_str(), special.keyword))
    })
}
