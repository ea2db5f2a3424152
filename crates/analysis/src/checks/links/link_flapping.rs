use std::collections::HashMap;
use std::fmt;

use netsextant_model::health::Thresholds;
use netsextant_model::interface::InterfaceKind;
use netsextant_model::state::{Counters, LinkState, Table, rough_time};

use super::counted::{OnPort, ports, symptom};
use super::is_in_use;
use crate::DeviceState;
use crate::checks::{Check, Network, NextStep, Severity, Symptom, past};

const DAY: u64 = 86_400;
/// The most by which a device's local time may be behind UTC.
const WIDEST_ZONE_SECONDS: u64 = 12 * 3600;

pub struct LinkFlapping;

impl Check for LinkFlapping {
    const ID: &str = "link-flapping";
    const TITLE: &str = "link flapping";
    const ABOUT: &str = "A port in use that has gone down `flaps` times or more, the last of them within \
        `recent_minutes`. Devices keep only a count and the last time, so the others may be older. Linux keeps no \
        time, so the age of the port's neighbour entries stands in for it. IOS keeps none either, and is reported \
        only if its resets reach `flaps` a day, or its counters were cleared recently. Where the history \
        has earlier readings, they tell how many were recent. Ports that only lead to users are left out.";
    const SUBJECT: Option<&str> = Some("counters");
    const NEEDS: &[Table] = &[Table::Interfaces, Table::Counters];

    type Evidence = OnPort<Evidence>;

    fn run(network: &Network) -> Vec<Symptom<Self::Evidence>> {
        let mut symptoms = Vec::new();
        let mut in_history = HashMap::new();
        for (device, port, row) in ports(network) {
            let of_device = in_history
                .entry(&device.name)
                .or_insert_with(|| past::link_downs(device, &network.thresholds));
            let seen = of_device.get(&port.interface).copied().unwrap_or(0);
            let is_enough = |flaps: &u64| *flaps >= network.thresholds.flaps.max(1);
            let Some(flaps) = Some(seen).filter(is_enough).or(row.flaps.filter(is_enough)) else { continue };
            let takes_a_cable = matches!(
                device.kind_of(&port.interface),
                InterfaceKind::Physical | InterfaceKind::Serial | InterfaceKind::Management
            );
            // A subinterface flaps with its port.
            if !takes_a_cable || port.state == LinkState::Shut || device.parent_of(&port.interface).is_some()
            {
                continue;
            }
            let lately = is_enough(&seen).then(|| When::Within(network.thresholds.recent_seconds()));
            let Some(when) = lately.or_else(|| when(device, row, flaps, &network.thresholds)) else {
                continue;
            };
            if is_in_use(network, device, port) {
                let severity = if let When::Untold(_) = when { Severity::Notice } else { Severity::Warning };
                let found = symptom(network, device, port, severity, Evidence { flaps, when });
                symptoms.push(Symptom { next: NextStep::logs(device), ..found });
            }
        }
        symptoms
    }
}

/// What is known of the time of the flaps.
enum When {
    Ago(u64),
    /// By a clock whose zone is not known.
    At(String),
    /// The age of the oldest neighbour entry.
    NeighborsSince(u64),
    /// Since the counters began, this long ago.
    Within(u64),
    /// The same, where that is long ago, if it is known at all.
    Untold(Option<u64>),
}

/// None if nothing suggests that they are recent.
fn when(device: &DeviceState, row: &Counters, flaps: u64, thresholds: &Thresholds) -> Option<When> {
    let (basis, recent) = (&row.basis, thresholds.recent_seconds());
    if let Some(age) = row.last_change_seconds {
        return (age < recent).then_some(When::Ago(age));
    }
    if let Some((changed, words)) = &basis.changed_at {
        let age = u64::try_from(device.state.read_during[1].saturating_sub(*changed)).unwrap_or(0);
        return (age < recent.saturating_add(WIDEST_ZONE_SECONDS)).then(|| When::At(words.clone()));
    }
    let counted_for = basis.cleared_seconds.or_else(|| device.state.facts()?.uptime_seconds);
    if let Some(steady) = basis.steady_seconds {
        // Entries are also young on a busy host, so by themselves they don't make a rare event a recent one.
        let is_frequent = counted_for.is_none_or(|time| time / flaps <= 30 * DAY);
        return match steady {
            _ if steady >= recent || !(is_frequent || basis.dates_link_up) => None,
            0 if !basis.dates_link_up => Some(When::Untold(counted_for)),
            _ => Some(When::NeighborsSince(steady)),
        };
    }
    if let Some(cleared) = basis.cleared_seconds.filter(|it| *it < recent) {
        return Some(When::Within(cleared));
    }
    // A few resets are part of starting up.
    let days = counted_for?.div_ceil(DAY).saturating_add(1);
    (flaps / days >= thresholds.flaps).then_some(When::Untold(counted_for))
}

pub struct Evidence {
    flaps: u64,
    when: When,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "has gone down {} times", self.flaps)?;
        match &self.when {
            When::Ago(age) => write!(f, " in all, and last changed {} ago", rough_time(*age)),
            When::At(time) => write!(f, " in all, and last changed at {time} by its own clock"),
            When::NeighborsSince(age) => write!(
                f,
                " in all; Linux does not tell when, but a flap clears its neighbour entries, and the oldest is {} old",
                rough_time(*age)
            ),
            When::Within(time) => write!(f, " in the last {}", rough_time(*time)),
            When::Untold(Some(time)) => write!(f, " in {}; it does not tell when", rough_time(*time)),
            When::Untold(None) => write!(f, "; it does not tell when"),
        }
    }
}
