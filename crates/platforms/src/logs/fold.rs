//! Making a log short enough to use: the echoes of reads are left out, and a message that repeats is shown once.

use std::collections::HashMap;

use super::Entry;
use crate::state::words::pattern;

/// The newest of the entries that say the same.
pub struct Repeated<'a, 'l> {
    pub entry: &'l Entry<'a>,
    pub count: usize,
    /// The time of the oldest.
    pub first_time: Option<&'l str>,
}

#[derive(Default)]
pub struct Folded<'a, 'l> {
    /// Newest first.
    pub entries: Vec<Repeated<'a, 'l>>,
    /// How many echoes of commands that only read were left out.
    pub reads: usize,
    /// How many entries are shown as part of another.
    pub repeats: usize,
}

/// A command that the device logged as it was typed.
pub(super) struct Echo<'a> {
    pub command: &'a str,
    pub is_in_config_mode: bool,
}

/// `entries` are oldest first. If all are echoes of reads, then those were asked for, and they are kept.
pub fn fold<'a, 'l>(entries: &[&'l Entry<'a>]) -> Folded<'a, 'l> {
    let is_a_read = |entry: &Entry| entry.echo().is_some_and(|it| it.is_a_read());
    let keeps_reads = entries.iter().all(|entry| is_a_read(entry));
    let mut folded = Folded::default();
    let mut places: HashMap<&str, usize> = HashMap::new();
    for entry in entries.iter().rev() {
        if is_a_read(entry) && !keeps_reads {
            folded.reads += 1;
            continue;
        }
        let next_place = folded.entries.len();
        let place = match entry.echo().filter(|it| !it.is_a_read()) {
            // A configuration command means something only in its place, so it is folded only into its neighbour. Each of
            // FRR's daemons logs its own copy.
            Some(echo) => {
                let last = folded.entries.last().and_then(|it| it.entry.echo());
                next_place - usize::from(last.is_some_and(|it| it.command == echo.command))
            }
            None => *places.entry(entry.message()).or_insert(next_place),
        };
        match folded.entries.get_mut(place) {
            Some(newer) => {
                (newer.count, newer.first_time) = (newer.count + 1, entry.time());
                folded.repeats += 1;
            }
            None => folded.entries.push(Repeated { entry, count: 1, first_time: entry.time() }),
        }
    }
    folded
}

impl<'a> Entry<'a> {
    /// FRR's `log commands`, Junos's auditing and EOS's accounting. The first mark counts, since a command may quote one.
    pub(super) fn echo(&self) -> Option<Echo<'a>> {
        let marks = pattern!(
            r"\bvty\[\d+\]@[^\s(#>]*(\([^)]*\))?[#>] |UI_CMDLINE_READ_LINE: User '[^']*', command '|%ACCOUNTING-\d-CMD: .*? cmd="
        );
        let mark = marks.captures(self.text).filter(|_| !self.text.contains('\n'))?;
        Some(Echo {
            command: self.text[mark.get(0)?.end()..].trim(),
            is_in_config_mode: mark.get(1).is_some(),
        })
    }
}

impl Echo<'_> {
    pub(super) fn is_a_read(&self) -> bool {
        let command = self.command.strip_prefix("do ").unwrap_or(self.command);
        match command.split([' ', '\'']).next().unwrap_or_default() {
            "show" => !["save", "redirect", "tee", "append"]
                .iter()
                .any(|pipe| command.contains(&format!("| {pipe}"))),
            _ if matches!(command, "enable" | "enable <cr>" | "exit" | "quit") => !self.is_in_config_mode,
            _ => ["terminal length", "terminal width", "set cli screen-"]
                .iter()
                .any(|it| command.starts_with(it)),
        }
    }
}
