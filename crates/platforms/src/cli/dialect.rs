//! How one OS's CLI behaves.

use std::sync::LazyLock;

use regex::Regex;

use super::Mode;

pub struct Dialect {
    /// What kind of prompt a line could be. Only the device's answer to Enter makes it one.
    pub(crate) prompt: fn(&str) -> Option<Mode>,
    /// Starts the CLI, where a login may land in a shell.
    pub from_shell: Option<&'static str>,
    /// It has an unprivileged mode, which `enable` leaves.
    pub has_enable: bool,
    /// Where a session never reaches a daemon that started after it, as with vtysh: how its reply then ends.
    pub says_daemon_is_missing: Option<&'static str>,
    /// Sent after login. An account that may not send them still gets a session.
    pub set_up: &'static [&'static str],
    /// What it may print ahead of each reply, by a setting of the line or the session.
    pub(crate) timestamp: Option<&'static LazyLock<Regex>>,
    /// How a line starts when the device refuses a command.
    pub(crate) errors: &'static [&'static str],
}

impl Dialect {
    /// The device's own words, if `output` is a refusal. Logs and descriptions may hold the same
    /// words, so only the start of a line near the top counts.
    pub fn error<'a>(&self, output: &'a str) -> Option<&'a str> {
        let mut top = output.lines().map(str::trim).filter(|line| !line.is_empty()).take(4);
        top.find(|line| {
            let line = line.trim_start_matches(['%', ' ']);
            let ambiguous = line.starts_with('\'') && line.ends_with("' is ambiguous.");
            ambiguous || self.errors.iter().any(|marker| line.starts_with(marker))
        })
    }
}
