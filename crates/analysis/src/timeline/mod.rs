//! What happened when, from all that tells of it: the history, ages in the tables, logs and commits.
//!
//! `sources` makes events of each. `merging` joins those that tell of one thing and counts flaps, `grouping` puts
//! related ones together with the likeliest cause first, and `report` writes them down.

mod grouping;
mod merging;
mod report;
pub mod sources;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use jiff::Timestamp;
use netsextant_model::state::Table;
use netsextant_model::time::Period;
use netsextant_redact::Masked;

use crate::{Conclusion, Fleet};

#[derive(Clone)]
pub struct Event {
    /// Empty for a record in NetBox that is of no one device.
    pub device: String,
    pub kind: Kind,
    /// Equal for the events of one kind that are about one thing, such as an interface.
    pub subject: String,
    /// It happened somewhere within this.
    pub when: Period,
    pub text: String,
    pub sources: BTreeSet<Source>,
    /// For a link, a session or a device that came up or went down.
    pub turn: Option<Turn>,
    /// The lines of a configuration.
    pub lines: Option<Masked>,
    /// The later times at which it happened again.
    pub repeats: Vec<Period>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A change that netsextant made.
    OwnChange,
    Commit,
    Config,
    Restart,
    Reachability,
    Table(Table),
    Log,
    NetBox,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Up,
    Down,
    /// It went down so many times between two readings, whatever it is now.
    Bounced(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    History,
    Age,
    Log,
    Commits,
    OwnChanges,
    NetBox,
}

impl Event {
    pub fn new(device: &str, kind: Kind, when: Period, text: String, source: Source) -> Self {
        let (device, sources) = (device.into(), [source].into());
        Self {
            device,
            kind,
            subject: String::new(),
            when,
            text,
            sources,
            turn: None,
            lines: None,
            repeats: Vec::new(),
        }
    }

    fn times(&self) -> impl Iterator<Item = Period> {
        [self.when].into_iter().chain(self.repeats.iter().copied())
    }
}

impl Kind {
    /// Where their times can't tell two events apart, the one that can cause the other comes first.
    fn rank(self) -> u8 {
        match self {
            Self::OwnChange => 0,
            Self::Commit | Self::Config => 1,
            Self::Restart | Self::Reachability => 2,
            Self::Table(Table::Facts | Table::Hardware | Table::Optics) => 3,
            Self::Table(Table::Interfaces | Table::Counters) => 4,
            Self::Table(Table::Bfd) => 6,
            Self::Table(Table::Ospf | Table::Isis | Table::Eigrp) => 7,
            Self::Table(Table::Bgp | Table::BgpFamilies | Table::Ldp) => 8,
            Self::Table(
                Table::Routes | Table::Labels | Table::Vxlan | Table::Arp | Table::Mac | Table::Ntp,
            ) => 9,
            Self::Table(_) => 5,
            Self::Log => 10,
            Self::NetBox => 11,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::OwnChange => "change",
            Self::Commit => "commit",
            Self::Config => "config",
            Self::Restart => "restart",
            Self::Reachability => "reachability",
            Self::Table(table) => table.name(),
            Self::Log => "log",
            Self::NetBox => "netbox",
        }
    }
}

/// The events that may have happened since `since`. `fleet` tells which devices are neighbours, and `gaps` are the
/// sentences on what could not be seen at all.
pub fn tell(fleet: &Fleet, mut events: Vec<Event>, since: Timestamp, gaps: &[String]) -> Conclusion {
    events.retain(|event| event.when.end >= since);
    let groups = grouping::groups(fleet, merging::merge(events));
    report::of(&groups, since, gaps)
}
