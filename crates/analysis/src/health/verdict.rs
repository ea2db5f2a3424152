//! The sentence that sums up a health check. It names only what was read, and says what was not.

use indexmap::IndexMap;
use netsextant_model::names::{self, listed};
use netsextant_model::state::{Purpose, Status};

use super::notes::hears_an_unread_device;
use crate::checks::{BlindSpot, CHECKS, Registered};
use crate::{DeviceState, Fleet, counted};

const MOST_NAMES: usize = 10;

/// Why a subject was not checked on a device.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gap {
    /// The coverage has the cause.
    Unread,
    /// As far as can be told, the device lacks the feature.
    NoCommand,
    Blind(BlindSpot),
    StoppedDaemon,
}

impl Gap {
    pub(super) fn cause(self) -> Option<&'static str> {
        match self {
            Self::Unread => None,
            Self::NoCommand => Some("no command shows it"),
            Self::Blind(BlindSpot::NotInReply) => Some("not in the reply"),
            Self::Blind(BlindSpot::NoIgpInterfaces) => {
                Some("no command shows the interfaces that hear nobody")
            }
            Self::Blind(BlindSpot::NoRouteTargets) => Some("not shown for every VNI"),
            Self::StoppedDaemon => {
                Some("a daemon is not running, and whether it should be could not be read")
            }
        }
    }
}

/// What the checks look at, each with the checks that do.
fn subjects() -> IndexMap<&'static str, Vec<&'static Registered>> {
    let mut subjects = IndexMap::<_, Vec<_>>::new();
    for check in CHECKS {
        if let Some(subject) = check.subject {
            subjects.entry(subject).or_default().push(check);
        }
    }
    subjects
}

pub(super) fn gap_in(checks: &[&Registered], device: &DeviceState) -> Option<Gap> {
    let state = &device.state;
    let tables =
        || checks.iter().flat_map(|check| check.needs).filter(|it| !device.profile.tables.lacks.contains(it));
    let mut daemons =
        state.details.stopped_daemons.iter().filter(|it| tables().any(|table| *table == it.table));
    if tables().any(|table| state.status(*table).has_gaps()) {
        Some(Gap::Unread)
    } else if tables().any(|table| matches!(state.status(*table), Status::Unsupported(_))) {
        Some(Gap::NoCommand)
    } else if daemons.any(|it| it.purpose == Purpose::Unknown) {
        Some(Gap::StoppedDaemon)
    } else {
        checks.iter().find_map(|check| (check.blind_spot)(state)).map(Gap::Blind)
    }
}

pub struct Verdict {
    pub text: String,
    /// Each device that has something which was not checked, though it answered, and what that is.
    pub doubts: Vec<(String, String)>,
}

pub fn of(fleet: &Fleet, findings: usize) -> Verdict {
    let subjects = subjects();
    let is_checked = |checks: &[&Registered]| {
        let may_have_it = |device: &DeviceState| {
            let mut tables = checks.iter().flat_map(|check| check.needs);
            tables.any(|it| !device.profile.tables.lacks.contains(it))
        };
        fleet.all().any(|device| may_have_it(device) && gap_in(checks, device).is_none())
    };
    let checked: Vec<&str> =
        subjects.iter().filter(|(_, checks)| is_checked(checks)).map(|(name, _)| *name).collect();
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
        for (subject, checks) in &subjects {
            if let Some(gap) = gap_in(checks, device) {
                subjects_by_gap.entry(gap).or_default().push(subject);
            }
        }
        for (gap, subjects) in subjects_by_gap {
            let (Some(cause), subjects) = (gap.cause(), listed(&subjects, "and")) else { continue };
            if !matches!(gap, Gap::NoCommand | Gap::Blind(BlindSpot::NoRouteTargets)) {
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
