//! Changing a device through its CLI. Each OS that can do so behind a timer has a [`Procedure`].
//! Junos, which is changed over NETCONF, has `junos::steps` instead.

mod lines;
mod order;
mod words;

use netsextant_core::Platform;

pub use self::lines::Lines;
pub use self::order::{Channel, Guarded, Lands, Objection, Order, When};
pub(crate) use self::order::{accepts_unless_marked, says};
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

type Orders = fn(&Ticket) -> Vec<Order>;

/// Each list of orders starts and ends outside configuration mode, unless it says otherwise.
pub struct Procedure {
    /// They fail, saying how to mend it, where the device lacks what a rollback needs.
    pub prerequisites: fn(&Lines) -> Vec<Order>,
    pub timer: fn() -> Order,
    /// None for a reply that is not understood.
    pub read_timer: fn(&str, &Ticket) -> Option<Timer>,
    pub configuration: fn() -> Order,
    /// Of the configuration: a text that is equal for two that mean the same.
    pub gist: fn(&str) -> String,
    /// None where each line is live as it is typed.
    pub candidate: Option<Candidate>,
    /// Starts the timer, and makes the lines live.
    pub arm: fn(&Ticket, &Lines) -> Guarded,
    pub confirm: fn(&Ticket) -> Guarded,
    pub revert: Orders,
    /// None where what is committed is what boots.
    pub save: Option<fn() -> Guarded>,
    /// Only the session that armed a change can confirm or revert it, and it stays in configuration mode.
    pub is_bound_to_session: bool,
    /// Starts the CLI in place of a login shell, so that no line can reach one.
    pub program: Option<&'static str>,
    pub(crate) forbidden: &'static [Forbidden],
}

impl Procedure {
    /// Leaves configuration mode, if the session is in it.
    pub fn leave() -> [Order; 1] {
        [Order::end()]
    }
}

pub struct Candidate {
    /// The last reply holds the diff. They may end in configuration mode.
    pub load: fn(&Ticket, &Lines) -> Vec<Order>,
    pub difference: fn(&str) -> String,
    /// Asks why a commit failed.
    pub explain: Option<fn() -> Order>,
    /// It may start in configuration mode.
    pub discard: Orders,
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

/// The gist of a configuration whose order matters.
pub(crate) fn statements(configuration: &str) -> String {
    netsextant_core::state::statements(configuration).join("\n")
}
