//! Changing a device through its CLI. Each OS that can do so behind a timer has a [`Procedure`].
//! Junos, which is changed over NETCONF, has `junos::steps` instead.

mod command;
mod lines;
pub(crate) mod read_back;
pub(crate) mod settings;
mod words;

use netsextant_model::Platform;

pub use self::command::{Channel, ConfigCommand, Guarded, Lands, Objection, When};
pub(crate) use self::command::{accepts_unless_marked, says};
pub use self::lines::Lines;
pub use self::read_back::ReadBack;
pub use self::settings::Setting;
pub(crate) use self::words::{Forbidden, is_negation};
use crate::{eos, frr, ios, iosxr};

/// Which change is meant.
pub struct Ticket<'a> {
    /// Letters and digits of our own making.
    pub id: &'a str,
    pub minutes: u8,
    pub username: Option<&'a str>,
    /// Our timer may have run out, so a timer with no name may be another's.
    pub is_past_due: bool,
}

impl Ticket<'_> {
    /// Of its session, or its commit.
    pub fn name(&self) -> String {
        format!("nsx-{}", self.id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Timer {
    None,
    Ours,
    /// What stands in the way of a change.
    Other(String),
}

type Commands = fn(&Ticket) -> Vec<ConfigCommand>;

/// Each list of orders starts and ends outside configuration mode, unless it says otherwise.
pub struct Procedure {
    /// They fail, saying how to mend it, where the device lacks what a rollback needs.
    pub prerequisites: fn(&Lines) -> Vec<ConfigCommand>,
    pub timer: fn() -> ConfigCommand,
    /// None for a reply that is not understood.
    pub read_timer: fn(&str, &Ticket) -> Option<Timer>,
    pub configuration: fn() -> ConfigCommand,
    /// Of the configuration: a text that is equal for two that mean the same.
    pub gist: fn(&str) -> String,
    /// Of a running or start-up configuration, without the lines in which those two always differ.
    pub settings: fn(&str) -> Vec<Setting>,
    /// None where each line is live as it is typed.
    pub candidate: Option<Candidate>,
    /// Starts the timer, and makes the lines live. It is also given the running configuration.
    pub arm: fn(&Ticket, &Lines, &str) -> Guarded,
    pub confirm: fn(&Ticket) -> Guarded,
    pub revert: Commands,
    /// None where a rollback puts the whole configuration back, whoever has edited it.
    pub archive: Option<Archive>,
    /// None where what is committed is what boots.
    pub startup: Option<Startup>,
    /// Only the session that armed a change can confirm or revert it, and it stays in configuration mode.
    pub is_bound_to_session: bool,
    /// Starts the CLI in place of a login shell, so that no line can reach one.
    pub program: Option<&'static str>,
    pub(crate) forbidden: &'static [Forbidden],
}

impl Procedure {
    /// Leaves configuration mode, if the session is in it.
    pub fn leave() -> [ConfigCommand; 1] {
        [ConfigCommand::end()]
    }
}

/// The copies of the configuration that a timer keeps on the device, to take back only our own lines.
pub struct Archive {
    pub list: fn(&Ticket) -> ConfigCommand,
    pub read: fn(&str) -> Copies,
    /// Deletes them, once the change has been rolled back.
    pub forget: Commands,
}

/// None is masked.
#[derive(Default)]
pub struct Copies {
    pub before: Option<String>,
    pub changed: Option<String>,
    /// From just before the rollback.
    pub last: Option<String>,
}

pub struct Startup {
    pub show: fn() -> ConfigCommand,
    /// The configuration in the reply to that, if it is whole.
    pub text: fn(&str) -> Option<&str>,
    /// Copies the running configuration there.
    pub write: fn() -> ConfigCommand,
}

pub struct Candidate {
    /// Given the running configuration: the place of the first line that the device might run as a command.
    pub first_unknown: fn(&Lines, &str) -> Option<usize>,
    /// The last reply holds the diff. They may end in configuration mode.
    pub load: fn(&Ticket, &Lines) -> Vec<ConfigCommand>,
    pub difference: fn(&str) -> String,
    /// Asks why a commit failed.
    pub explain: Option<fn() -> ConfigCommand>,
    /// It may start in configuration mode.
    pub discard: Commands,
}

/// Whether a rollback timer can be armed there: by a [`procedure`], or on Junos over NETCONF.
pub fn is_changeable(platform: Platform) -> bool {
    platform == Platform::Junos || procedure(platform).is_some()
}

pub fn procedure(platform: Platform) -> Option<&'static Procedure> {
    match platform {
        Platform::Eos => Some(&eos::change::PROCEDURE),
        Platform::Ios | Platform::IosXe => Some(&ios::change::PROCEDURE),
        Platform::IosXr => Some(&iosxr::change::PROCEDURE),
        Platform::Frr => Some(&frr::change::PROCEDURE),
        Platform::Junos | Platform::Nxos | Platform::Linux => None,
    }
}

/// None for a configuration that was cut short, since a part of it could pass for the whole of another.
pub fn if_whole(configuration: &str) -> Option<&str> {
    configuration.lines().rev().take(5).any(|line| line.trim_end() == "end").then_some(configuration)
}

/// The gist of a configuration whose order matters.
pub(crate) fn statements(configuration: &str) -> String {
    netsextant_redact::config_diff::statements(configuration).join("\n")
}
