//! The sentence that sums up a health check. It names only what was read, and says what was not.

use indexmap::IndexMap;
use netsextant_model::names;
use netsextant_model::state::{Purpose, State, Status, Table};

use super::hears_an_unread_device;
use crate::{Fleet, counted};

const MOST_NAMES: usize = 10;

/// Something that the check looks at.
struct Subject {
    name: &'static str,
    table: Table,
    /// Whether the table holds what the check needs.
    is_told: fn(&State) -> bool,
}

const SUBJECTS: [Subject; 8] = [
    Subject { name: "links", table: Table::Interfaces, is_told: |_| true },
    Subject {
        name: "error counters",
        table: Table::Interfaces,
        is_told: |state| state.interfaces.iter().any(|port| port.in_errors.or(port.out_errors).is_some()),
    },
    Subject { name: "port-channels", table: Table::Lags, is_told: |_| true },
    Subject { name: "addresses", table: Table::Addresses, is_told: |_| true },
    Subject { name: "BGP", table: Table::Bgp, is_told: |_| true },
    Subject { name: "OSPF", table: Table::Ospf, is_told: |_| true },
    Subject { name: "IS-IS", table: Table::Isis, is_told: |_| true },
    Subject { name: "uptime", table: Table::Facts, is_told: |state| state.facts.uptime_seconds.is_some() },
];

/// Why a subject was not checked on a device.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gap {
    /// The coverage has the cause.
    Unread,
    /// As far as can be told, the device lacks the feature.
    NoCommand,
    NotTold,
    NoIgpInterfaces,
    StoppedDaemon,
}

impl Gap {
    fn cause(self) -> Option<&'static str> {
        match self {
            Self::Unread => None,
            Self::NoCommand => Some("no command shows it"),
            Self::NotTold => Some("not in the reply"),
            Self::NoIgpInterfaces => Some("no command shows the interfaces that hear nobody"),
            Self::StoppedDaemon => {
                Some("a daemon is not running, and whether it should be could not be read")
            }
        }
    }
}

impl Subject {
    fn gap_in(&self, state: &State) -> Option<Gap> {
        let mut daemons = state.stopped_daemons.iter().filter(|it| it.table == self.table);
        if state.is_unread(self.table) {
            Some(Gap::Unread)
        } else if matches!(state.status.get(&self.table), Some(Status::NotSupported(_))) {
            Some(Gap::NoCommand)
        } else if daemons.any(|it| it.purpose == Purpose::Unknown) {
            Some(Gap::StoppedDaemon)
        } else if state.lacks_igp_interfaces.contains(&self.table) {
            Some(Gap::NoIgpInterfaces)
        } else {
            (!(self.is_told)(state)).then_some(Gap::NotTold)
        }
    }
}

pub struct Verdict {
    pub text: String,
    /// Each device that has something which was not checked, though it answered, and what that is.
    pub doubts: Vec<(String, String)>,
}

pub fn of(fleet: &Fleet, findings: usize) -> Verdict {
    let is_checked = |subject: &&Subject| fleet.all().any(|device| subject.gap_in(&device.state).is_none());
    let checked: Vec<&str> = SUBJECTS.iter().filter(is_checked).map(|subject| subject.name).collect();
    let mut text = match (findings, &checked[..]) {
        (0, []) => "Nothing could be checked.".into(),
        (0, _) => format!("No finding in {}.", listed(&checked, "or")),
        (count, _) => format!("{}, worst first.", counted(count, "finding")),
    };
    if !fleet.coverage.is_complete() {
        text += " What was not read, above, was not checked.";
    }
    let (mut devices_by_gap, mut doubts) = (IndexMap::<(String, &str), Vec<&str>>::new(), Vec::new());
    for device in fleet.all() {
        let mut subjects_by_gap: IndexMap<Gap, Vec<&str>> = IndexMap::new();
        for subject in &SUBJECTS {
            if let Some(gap) = subject.gap_in(&device.state) {
                subjects_by_gap.entry(gap).or_default().push(subject.name);
            }
        }
        for (gap, subjects) in subjects_by_gap {
            let (Some(cause), subjects) = (gap.cause(), listed(&subjects, "and")) else { continue };
            if gap != Gap::NoCommand {
                doubts.push((device.name.clone(), format!("not checked: {subjects} ({cause})")));
            }
            devices_by_gap.entry((subjects, cause)).or_default().push(&device.name);
        }
    }
    let gaps = devices_by_gap.iter().map(|((subjects, cause), devices)| {
        format!("{subjects} on {} ({cause})", names::list_at_most(devices, MOST_NAMES))
    });
    if !devices_by_gap.is_empty() {
        text += &format!(" Not checked: {}.", gaps.collect::<Vec<_>>().join("; "));
    }
    if fleet.all().any(|device| hears_an_unread_device(fleet, device)) {
        text += " Links to devices that were not read were checked at one end only.";
    }
    Verdict { text, doubts }
}

/// `a, b or c`.
fn listed(words: &[&str], conjunction: &str) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        _ => words.concat(),
    }
}
