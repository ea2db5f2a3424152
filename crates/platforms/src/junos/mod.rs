//! Juniper Junos: its CLI, and what is asked and answered over NETCONF.

mod columns;
pub mod command;
mod dialect;
mod history;
mod layout;
pub(crate) mod lines;
mod questions;
mod reads;
mod reply;
mod state;
pub mod steps;
mod text;
mod xml;

pub use self::history::{History, HistoryStatus};
pub use self::layout::{Caveats, Layout};
pub use self::lines::fit_for_masking;
pub use self::questions::{Flows, Part, Question, SaIndex};
pub use self::reply::Reply;
use crate::Profile;

pub(crate) static PROFILE: Profile =
    Profile { dialect: Some(dialect::DIALECT), reads: reads::READS, tables: state::TABLES };

/// Starts NETCONF on a device that has no such subsystem.
pub const NETCONF_COMMAND: &str = "xml-mode netconf need-trailer";
