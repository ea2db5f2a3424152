use std::sync::LazyLock;

use regex::Regex;

use crate::regex;

/// Syslog's levels, the most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Emergency,
    Alert,
    Critical,
    Error,
    Warning,
    Notice,
    Info,
    Debug,
}

impl Severity {
    const ALL: [Self; 8] = [
        Self::Emergency,
        Self::Alert,
        Self::Critical,
        Self::Error,
        Self::Warning,
        Self::Notice,
        Self::Info,
        Self::Debug,
    ];
    pub const NAMES: [&str; 8] =
        ["emergency", "alert", "critical", "error", "warning", "notice", "info", "debug"];
    const CISCO_NAMES: [&str; 8] = [
        "emergencies",
        "alerts",
        "critical",
        "errors",
        "warnings",
        "notifications",
        "informational",
        "debugging",
    ];

    pub fn number(self) -> usize {
        self as usize
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self.number()]
    }

    /// Takes a number, syslog's name, Cisco's name, or the start of one.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        Self::ALL.into_iter().find(|level| {
            let names = [level.name(), Self::CISCO_NAMES[level.number()]];
            text == level.number().to_string()
                || (text.len() >= 3 && names.iter().any(|name| name.starts_with(&text)))
        })
    }

    /// From `%LINK-3-UPDOWN`, RFC 5424's `<28>1`, or FRR's `log record-priority`.
    pub(super) fn of_line(line: &str) -> Option<Self> {
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"%[A-Za-z0-9_]+(?:-[A-Za-z0-9_]+)*?-([0-7])(?:-[A-Za-z0-9_]+|:)|^<([0-9]{1,3})>|^[0-9/]{10} [0-9:.]+ ([a-z]+): ",
            )
        });
        let found = MARK.captures(line)?;
        match found.get(2) {
            Some(priority) => priority.as_str().parse::<usize>().ok().map(|priority| Self::ALL[priority % 8]),
            None => Self::parse(found.get(1).or(found.get(3))?.as_str()),
        }
    }
}
