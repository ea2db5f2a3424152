//! The operator's shell, in the manner of IOS XR: modes, abbreviations, a candidate and a commit.

mod candidate;
mod configure;
mod console;
mod editor;
mod grammar;
mod help;
mod layout;
mod logging;
mod monitor;
mod parse;
mod show;

use netsextant_engine::Call;
use netsextant_inventory::lab::{Kind, Root, Tree};
use netsextant_model::names::excerpt;

use self::candidate::Candidate;
use self::console::Console;
pub use self::console::run;
use self::grammar::{Command, Mode, Section, Slot};
use self::parse::Mistake;
pub use crate::discovery::MakeEngine;
use crate::logs::Logs;

/// What the shell takes from the program around it.
pub struct ShellOptions {
    pub root: Root,
    pub make_engine: Box<MakeEngine>,
    /// Each has a progress bar of its own.
    pub make_call: fn() -> Call,
    /// The rows of `show version`.
    pub version: Vec<(&'static str, String)>,
}

struct Shell {
    options: ShellOptions,
    logs: Logs,
    mode: Mode,
    /// None in EXEC mode.
    candidate: Option<Candidate>,
    has_quit: bool,
}

/// Lines to print, or lines to print after `% `.
type Outcome = Result<Vec<String>, String>;

impl Shell {
    fn new(options: ShellOptions) -> Self {
        Self {
            logs: Logs::under(&options.root.logs()),
            options,
            mode: Mode::Exec,
            candidate: None,
            has_quit: false,
        }
    }

    fn root(&self) -> &Root {
        &self.options.root
    }

    fn prompt(&self) -> String {
        let open = self.candidate.as_ref().and_then(|candidate| candidate.definition.as_ref());
        let tag = match &self.mode {
            Mode::Exec => return "network-lab# ".into(),
            Mode::Config => "config".into(),
            Mode::Running => "config-running".into(),
            Mode::Definition(kind) => {
                format!("config-{}-{}", kind.word(), open.map_or("", |open| &open.name))
            }
            Mode::Entry(Section::TopologyDevice, name) => format!("config-device-{name}"),
            Mode::Entry(section, name) => format!("config-access-{}-{name}", section.word()),
        };
        format!("network-lab({})# ", excerpt(&tag, 120))
    }

    fn is_dirty(&self) -> bool {
        self.candidate.as_ref().is_some_and(Candidate::is_dirty)
    }

    /// Runs one line, and says whether it worked. `is_on_screen` if it stands just above, after its prompt.
    fn obey(&mut self, line: &str, console: &mut Console, is_on_screen: bool, is_pasted: bool) -> bool {
        let outcome = match line.trim() {
            "" => Ok(Vec::new()),
            "!" if matches!(
                self.mode,
                Mode::Definition(Kind::AccessInfo)
                    | Mode::Entry(Section::AccessDevice | Section::JumpHost, _)
            ) =>
            {
                self.go_up()
            }
            "!" => Ok(Vec::new()),
            _ => match parse::parse(&self.mode, line, &|slot, values| self.names(slot, values)) {
                Ok((Command::DeleteLogs { .. } | Command::Monitor, _)) if is_pasted => {
                    Err("This command can't be pasted; type it.".into())
                }
                Ok((command, values)) => self.perform(command, &values, console),
                Err(mistake) => Err(self.explain(mistake, line, console, is_on_screen)),
            },
        };
        match &outcome {
            Ok(lines) => lines.iter().for_each(|line| console.say(line)),
            Err(text) => text.lines().for_each(|line| console.say(&format!("% {line}"))),
        }
        outcome.is_ok()
    }

    /// Prints the caret, if there is one, and returns the message.
    fn explain(&self, mistake: Mistake, line: &str, console: &mut Console, is_on_screen: bool) -> String {
        let offset = match &mistake {
            Mistake::Unknown(token) => return format!("Unknown command: \"{token}\""),
            Mistake::Ambiguous(token) => return format!("Ambiguous command: \"{token}\""),
            Mistake::Incomplete => return "Incomplete command.".into(),
            Mistake::Invalid(offset, _) => *offset,
        };
        if !is_on_screen {
            let (open, secret) = line.split_at(parse::password_at(line).unwrap_or(line.len()));
            console.say(&format!(
                "{}{}{}",
                self.prompt(),
                excerpt(open, 1000),
                "*".repeat(secret.chars().count())
            ));
        }
        let column = self.prompt().chars().count() + line[..offset].chars().count();
        console.say(&format!("{}^", " ".repeat(column.min(2000))));
        let reason = if let Mistake::Invalid(_, Some(reason)) = mistake {
            format!("\n{reason}")
        } else {
            String::new()
        };
        format!("Invalid input detected at '^' marker.{reason}")
    }

    fn perform(&mut self, command: Command, values: &[String], console: &mut Console) -> Outcome {
        let value = values.first().map_or("", String::as_str);
        match command {
            Command::Configure => self.configure(),
            Command::Quit => {
                self.has_quit = true;
                Ok(Vec::new())
            }
            Command::Help(topic) => Ok(vec![help::text(topic, self.root())]),
            Command::ShowVersion => Ok(self
                .options
                .version
                .iter()
                .map(|(label, value)| format!("{:14}{value}", format!("{label}:")))
                .collect()),
            Command::ShowCommitted => self.show_committed(),
            Command::ShowActive(kind) => self.show_active(kind, values.first()),
            Command::ShowPending => Ok(self.show_pending()),
            Command::ShowLogs => logging::show(&self.logs, values),
            Command::ShowLogSummary => Ok(logging::summary(&self.logs)),
            Command::DeleteLogs { with_folders } => {
                logging::delete(&self.logs, values, with_folders, console)
            }
            Command::Monitor if !self.names(Slot::MonitoredDevice, &[]).iter().any(|name| name == value) => {
                Err(format!(
                    "Device '{}' is not in the active topology, and has no session.",
                    excerpt(value, 60)
                ))
            }
            Command::Monitor => monitor::watch(value).map(|()| Vec::new()),
            Command::EnterRunning => self.go_to(Mode::Running),
            Command::Discover { is_partial } => self.discover(is_partial, console),
            Command::Open(kind) => self.open(kind, value, console),
            Command::Delete(kind) => self.delete(kind, value),
            Command::Select(kind) => self.select(kind, value),
            Command::Deselect(kind) => self.deselect(kind, value),
            Command::Describe => self.change(&[], |map| _ = map.insert("description".into(), value.into())),
            Command::Edit => self.edit(),
            Command::Enter(section) => self.enter(section, value),
            Command::Remove(section) => self.remove(section, value),
            Command::Set(field) => self.set(field, Some(value)),
            Command::Unset(field) => self.set(field, None),
            Command::Commit => self.commit(),
            Command::Clear => self.clear(),
            Command::Root => self.go_to(Mode::Config),
            Command::Exit => self.go_up(),
            Command::End => self.end(),
        }
    }

    fn open_tree(&self) -> &Tree {
        self.candidate
            .as_ref()
            .and_then(|candidate| candidate.definition.as_ref())
            .map_or(&Tree::Null, |open| &open.draft.tree)
    }

    /// What exists for a slot. It is never a value that was typed freely.
    fn names(&self, slot: Slot, values: &[String]) -> Vec<String> {
        let keys = |tree: &Tree| tree.entries().map(|(name, _)| name.to_owned()).collect::<Vec<_>>();
        let names = match (slot, &self.candidate) {
            (Slot::Definition { kind, may_be_new }, Some(candidate)) => {
                let mut names = candidate.names(self.root(), kind);
                let deleted = candidate
                    .definition
                    .iter()
                    .filter(|open| may_be_new && open.is_deleted && open.kind == kind);
                names.extend(deleted.map(|open| open.name.clone()));
                names
            }
            (Slot::Entry { section, .. }, _) => keys(self.open_tree().get(section.key())),
            (Slot::Field("jump_host", _), _) => keys(self.open_tree().get("jump_hosts")),
            (Slot::SelectedReference, candidate) => {
                let committed = || self.root().settings().map(|stored| stored.tree).unwrap_or_default();
                let settings =
                    candidate.as_ref().map_or_else(committed, |candidate| candidate.settings.tree.clone());
                Kind::Reference.selected(&settings).into_iter().map(String::from).collect()
            }
            (Slot::LogDevice, _) => self.logs.devices(),
            (Slot::LogFile, _) => self.logs.of(values).into_iter().map(|log| log.file).collect(),
            (Slot::MonitoredDevice, _) => {
                let mut names = self
                    .root()
                    .active(Kind::Topology)
                    .map(|(_, tree)| keys(tree.get("devices")))
                    .unwrap_or_default();
                let discovered =
                    self.logs.devices().into_iter().filter(|name| monitor::live_log(name).is_some());
                for name in crate::terminals::devices_with_sessions().into_iter().chain(discovered) {
                    if !names.contains(&name) {
                        names.push(name);
                    }
                }
                names
            }
            _ => Vec::new(),
        };
        names.into_iter().filter(|name| !name.contains(char::is_control)).collect()
    }
}
