//! The changes of a configuration, where a device records them only in its log.

use netsextant_model::names::excerpt;
use netsextant_model::state::Commit;

use super::{Entry, Log, Severity, Unreadable};
use crate::Profile;
use crate::state::words::pattern;
use crate::state::{Parsed, Source};

const MOST_COMMENT_CHARS: usize = 400;
/// FRR logs commands and not sessions, so those that follow each other this closely are taken for one change.
const MOST_PAUSE_SECONDS: i64 = 60;

pub(crate) fn source(profile: &Profile) -> Source {
    Source::of(profile.logs(Severity::Debug), from_log)
}

fn from_log(text: &str, parsed: &mut Parsed) -> Option<()> {
    let log = match Log::parse(text) {
        Ok(log) => log,
        Err(Unreadable::BufferDisabled) => {
            parsed.left_out = Some("it records changes in its log, and keeps no log buffer".into());
            return Some(());
        }
        Err(Unreadable::NotUnderstood) => return None,
    };
    if let Some(level) = log.buffer_level.filter(|level| *level < Severity::Notice) {
        parsed.left_out =
            Some(format!("its log keeps nothing less severe than {}, so it has no changes", level.name()));
    }
    let mut commits: Vec<Commit> = log.entries.iter().filter_map(Entry::commit).collect();
    commits.extend(typed_on_frr(&log));
    parsed.rows.commits.extend(commits.into_iter().rev());
    Some(())
}

impl Entry<'_> {
    /// IOS, NX-OS and EOS log the end of a configuration session, whether or not it changed anything.
    fn commit(&self) -> Option<Commit> {
        let configured = pattern!(
            r"^[^%]*%(?:SYS-5-CONFIG_[IP]|VSHD-5-VSHD_SYSLOG_CONFIG_I): Configured (?:programmatically by process .+? )?from (?<source>\S+) (?:by|as) (?<user>.*?)(?: +on (?<line>.+?))?(?: \(message repeated.*)?$"
        );
        let committed = pattern!(
            r"^[^%]*%SYS-5-CONFIG_SESSION_COMMIT_SUCCESS: User (?<user>\S+) committed configuration session (?<id>\S+) successfully(?: on (?<line>.+))?"
        );
        let first_line = self.text.lines().next()?;
        let found = configured.captures(first_line).or_else(|| committed.captures(first_line))?;
        let text = |name| found.name(name).map(|it| it.as_str().to_owned()).filter(|it| !it.is_empty());
        // Where nobody has logged in, the line stands in the user's place: `by console`, `by vty0 (10.0.0.9)`.
        let is_a_line = |name: &str| pattern!(r"^(console$|vty\d)").is_match(name);
        let (user, line) = match (text("user"), text("line")) {
            (Some(name), None) if is_a_line(&name) => (None, Some(name)),
            both => both,
        };
        let time = self.time().unwrap_or_default().into();
        Some(Commit { time, user, via: line.or(text("source")), id: text("id"), ..Commit::default() })
    }

    /// Whether the table `commits` has it.
    pub fn is_of_a_commit(&self) -> bool {
        let of_other_systems = pattern!(r"^[^%]*(%MGBL-(CONFIG-6-DB_COMMIT|SYS-5-CONFIG_I)|UI_COMMIT)");
        self.commit().is_some() || of_other_systems.is_match(self.text)
    }
}

/// With `log commands`, each of FRR's daemons logs what it was given in configuration mode, but not by whom.
fn typed_on_frr(log: &Log) -> Vec<Commit> {
    let mut sessions: Vec<(&Entry, &Entry, Vec<&str>)> = Vec::new();
    for entry in &log.entries {
        let Some(command) =
            entry.echo().filter(|it| it.is_in_config_mode && !it.is_a_read()).map(|it| it.command)
        else {
            continue;
        };
        if matches!(command, "end" | "exit" | "quit" | "") || command.starts_with("XFRR_") {
            continue;
        }
        match sessions.last_mut().filter(|(_, last, _)| entry.follows_within(last, MOST_PAUSE_SECONDS)) {
            Some((_, last, commands)) => {
                *last = entry;
                commands.extend((commands.last() != Some(&command)).then_some(command));
            }
            None => sessions.push((entry, entry, vec![command])),
        }
    }
    let commit = |(first, _, commands): (&Entry, _, Vec<&str>)| Commit {
        time: first.time().unwrap_or_default().into(),
        comment: Some(excerpt(&commands.join("; "), MOST_COMMENT_CHARS)),
        ..Commit::default()
    };
    sessions.into_iter().map(commit).collect()
}
