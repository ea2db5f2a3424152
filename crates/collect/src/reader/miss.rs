//! Why a command gave no rows.

use netsextant_model::Platform;
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_model::state::Table;
use netsextant_platforms::state::{Parsed, says_it_is_off};

const READ_IT_RAW: &str = "read it with run_show";
/// How a CLI or a shell says that it has no such command.
const NO_SUCH_COMMAND: [&str; 10] = [
    "invalid input",
    "invalid command",
    "incomplete command",
    "syntax error",
    "unknown command",
    "unrecognized command",
    "not supported",
    "unavailable command",
    "not valid on",
    ": not found",
];

pub enum Miss {
    NotConfigured(String),
    NotSupported(String),
    Failed(Failure),
}

impl Miss {
    pub fn not_understood(command: &str, first_line: &str) -> Self {
        let command = command.rsplit("/sbin; ").next().unwrap_or(command);
        Self::Failed(Failure::new(format!("not understood: `{command}` said `{first_line}`"), READ_IT_RAW))
    }

    pub fn of_refusal(table: Table, is_optional: bool, failure: Failure) -> Self {
        let lower = failure.cause.to_ascii_lowercase().replace("command not found", "not found");
        let is_unknown = NO_SUCH_COMMAND.iter().any(|words| lower.contains(words));
        if let Some(words) = says_it_is_off(&failure.cause) {
            Self::NotConfigured(words)
        } else if lower.contains("lldpd.socket: no such file") {
            Self::NotConfigured("lldpd is not running".into())
        } else if !is_unknown || (is_on_every_device(table) && !is_optional) {
            Self::Failed(failure)
        } else {
            Self::NotSupported(failure.cause)
        }
    }

    /// Once every form of a command has been tried. NX-OS has a protocol's commands only while its feature is on.
    pub fn in_the_end(self, platform: Platform, table: Table) -> Self {
        let is_a_protocol = matches!(table, Table::Bgp | Table::Ospf | Table::Isis | Table::Neighbors);
        match self {
            Self::NotSupported(_) if platform == Platform::Nxos && is_a_protocol => {
                Self::NotConfigured("the feature is not enabled".into())
            }
            // No device is without these tables by choice, and Junos has all its protocols in one daemon.
            Self::NotConfigured(words)
                if words.contains("not running")
                    && (is_on_every_device(table) || words.contains("routing subsystem")) =>
            {
                Self::Failed(Failure::new(words, "find out why with get_logs: it may have crashed"))
            }
            other => other,
        }
    }
}

fn is_on_every_device(table: Table) -> bool {
    matches!(table, Table::Facts | Table::Interfaces | Table::Addresses | Table::Arp | Table::Routes)
}

/// Whether the device itself answered, so that another command may do better.
pub fn is_a_refusal(failure: &Failure) -> bool {
    matches!(failure.kind, FailureKind::CommandFailed | FailureKind::NoJsonForm)
}

pub fn of_skipped(parsed: &Parsed) -> Option<Failure> {
    let (count, first) = (parsed.skipped.len(), parsed.skipped.first()?);
    let lines = if count == 1 { "1 line was".into() } else { format!("{count} lines were") };
    Some(Failure::new(format!("{lines} not understood, such as `{first}`"), READ_IT_RAW))
}
