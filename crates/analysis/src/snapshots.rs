//! What changed between two snapshots. What either side lacks is unknown, never unchanged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use netsextant_model::names::{self, natural_order};
use netsextant_model::snapshot::Label;
use netsextant_model::state::{Difference, State, Status, Table, rough_time};
use netsextant_platforms::profiles;
use netsextant_redact::Masked;
use netsextant_redact::config_diff::compare_configs;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Conclusion, counted};

pub struct Snapshot {
    pub label: Label,
    pub states: BTreeMap<String, DeviceSnapshot>,
    /// It was put together from the history, which has only the tables that happened to be read.
    pub is_from_history: bool,
    /// Of those from the history, the devices that may have changed between their last reading and its time.
    pub unconfirmed: BTreeSet<String>,
}

impl Snapshot {
    pub fn taken(label: Label, states: BTreeMap<String, DeviceSnapshot>) -> Self {
        Self { label, states, is_from_history: false, unconfirmed: BTreeSet::new() }
    }

    /// Each release asks for all of its tables, so one that no device was asked for did not exist yet.
    fn holds(&self, table: Table) -> bool {
        self.is_from_history
            || self.states.is_empty()
            || self.states.values().any(|it| it.state.status(table) != Status::NotAsked)
    }
}

/// What a snapshot stores of one device.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DeviceSnapshot {
    #[serde(flatten)]
    pub state: Arc<State>,
    #[serde(default)]
    pub config: Option<Masked>,
    /// It has a configuration, which could not be read.
    #[serde(default)]
    pub lacks_config: bool,
}

/// All that either was meant to hold.
pub fn devices<'a>(before: &'a Snapshot, after: &'a Snapshot) -> Vec<&'a str> {
    let of = |it: &'a Snapshot| {
        let coverage = &it.label.coverage;
        it.states.keys().chain(coverage.failed.iter().map(|gap| &gap.device)).chain(&coverage.pending)
    };
    let mut all = Vec::from_iter(of(before).chain(of(after)).map(String::as_str).collect::<BTreeSet<_>>());
    all.sort_by(|a, b| natural_order(a, b));
    all
}

pub fn between(before: &Snapshot, after: &Snapshot, title: &str) -> Conclusion {
    let mut differences: BTreeMap<Table, Vec<(&str, Difference)>> = BTreeMap::new();
    let (mut configs, mut unchanged, mut changed) = (Vec::new(), Vec::new(), 0);
    let mut unknown: IndexMap<String, Vec<&str>> = IndexMap::new();
    let (mut only_counted, mut newer_on_some) = (Vec::new(), BTreeMap::<Table, Vec<&str>>::new());
    let mut denied_on = IndexMap::<Vec<Table>, Vec<&str>>::new();
    let can_be_on_both =
        |table: &Table| table.schema().has_history || !(before.is_from_history || after.is_from_history);
    let (tables, newer_tables): (Vec<Table>, Vec<Table>) = Table::of_the_present()
        .into_iter()
        .filter(can_be_on_both)
        .partition(|table| before.holds(*table) && after.holds(*table));
    for device in devices(before, after) {
        let (Some(old), Some(new)) = (before.states.get(device), after.states.get(device)) else {
            let side = if before.states.contains_key(device) { after } else { before };
            unknown.entry(format!("missing from `{}`", side.label.name)).or_default().push(device);
            continue;
        };
        // The older release may also have lacked a table on just this device's platform.
        let was_lacked = |table: &Table| {
            let statuses = [old, new].map(|it| it.state.status(*table));
            !newer_tables.is_empty()
                && statuses.contains(&Status::Unsupported(None))
                && statuses.iter().any(Status::is_complete)
        };
        let (lacked, tables): (Vec<Table>, Vec<Table>) = tables.iter().partition(|it| was_lacked(it));
        for table in
            lacked.into_iter().filter(|it| [old, new].iter().any(|side| !side.state.columns(*it).is_empty()))
        {
            newer_on_some.entry(table).or_default().push(device);
        }
        let is_denied =
            |table: &Table| [old, new].iter().all(|it| it.state.status(*table).denial().is_some());
        let (denied, tables): (Vec<Table>, Vec<Table>) = tables.into_iter().partition(is_denied);
        if !denied.is_empty() {
            denied_on.entry(denied).or_default().push(device);
        }
        let of_table = |table| old.state.compare(&new.state, table).into_iter().map(move |it| (table, it));
        let found: Vec<(Table, Difference)> = tables.iter().copied().flat_map(of_table).collect();
        let config =
            old.config.as_ref().zip(new.config.as_ref()).and_then(|(old, new)| compare_configs(old, new));
        let (gaps, has_changed) = (gaps(old, new, &tables), !found.is_empty() || config.is_some());
        changed += usize::from(has_changed);
        let mut doubts: Vec<String> =
            [before, after].into_iter().filter_map(|side| lateness(side, device)).collect();
        // On the earlier side, an older reading only makes the comparison span more time.
        let later = if after.label.taken >= before.label.taken { after } else { before };
        if later.unconfirmed.contains(device) {
            doubts.push(format!(
                "last read before `{}`, so a change until then may not show",
                later.label.name
            ));
        }
        doubts.extend((!gaps.is_empty()).then(|| format!("not whole on both sides: {}", gaps.join(", "))));
        if doubts.is_empty() && !has_changed {
            unchanged.push(device);
        }
        doubts.into_iter().for_each(|doubt| unknown.entry(doubt).or_default().push(device));
        if !old.state.details.large_tables.is_empty() || !new.state.details.large_tables.is_empty() {
            only_counted.push(device);
        }
        found.into_iter().for_each(|(table, it)| differences.entry(table).or_default().push((device, it)));
        configs.extend(config.map(|lines| (device, lines)));
    }
    let count = differences.values().map(Vec::len).sum::<usize>() + configs.len();
    let mut conclusion =
        Conclusion { has_findings: count > 0 || !unknown.is_empty(), ..Conclusion::default() };
    let mut verdict = match count {
        0 if !unknown.is_empty() => format!("{title}: no difference in what both sides hold."),
        0 => format!("{title}: no difference."),
        _ => format!("{title}: {} on {}.", counted(count, "difference"), counted(changed, "device")),
    };
    if !only_counted.is_empty() {
        let devices = names::list_at_most(&only_counted, 10);
        verdict += &format!(" The large routing tables of {devices} were compared by their size alone.");
    }
    if !newer_tables.is_empty() {
        let on_some = newer_on_some
            .iter()
            .map(|(table, devices)| format!("{} on {}", table.name(), names::list_at_most(devices, 10)));
        let names: Vec<String> = newer_tables.iter().map(|it| it.name().into()).chain(on_some).collect();
        verdict += &format!(
            " Not compared, as a snapshot is from a release that lacked them: {}.",
            names.join(", ")
        );
    }
    for (tables, devices) in denied_on {
        let tables: Vec<&str> = tables.into_iter().map(Table::name).collect();
        let (tables, devices) = (tables.join(", "), names::list_at_most(&devices, 10));
        verdict += &format!(" Not compared, as the account may not read them: {tables} on {devices}.");
    }
    conclusion.say(verdict);
    for (why, devices) in unknown {
        conclusion.say(format!("unknown: {} ({why})", names::list(&devices)));
        conclusion.rows.extend(devices.iter().map(|device| json!({"device": device, "table": null, "key": null, "change": format!("unknown: {why}")})));
    }
    if count > 0 && !unchanged.is_empty() {
        conclusion.say(format!("unchanged: {}", names::list(&unchanged)));
    }
    configs.iter().for_each(|(device, lines)| tell_config(device, lines, &mut conclusion));
    let differences =
        differences.into_iter().flat_map(|(table, all)| all.into_iter().map(move |it| (table, it)));
    for (table, (device, Difference { key, change })) in differences {
        conclusion.say(format!("{}: {change}", format!("{device} {} {key}", table.name()).trim_end()));
        conclusion.rows.push(json!({"device": device, "table": table.name(), "key": key, "change": change}));
    }
    conclusion
}

fn lateness(side: &Snapshot, device: &str) -> Option<String> {
    let (delay, name) = (rough_time(side.label.delay_of(device)?), &side.label.name);
    Some(format!("read up to {delay} after `{name}` was taken, so a change made in that time may not show"))
}

fn gaps(old: &DeviceSnapshot, new: &DeviceSnapshot, tables: &[Table]) -> Vec<&'static str> {
    let lacks_the_feature = |state: &State, table| matches!(state.status(table), Status::Unsupported(_));
    let is_known = |table: &Table| {
        [old, new].iter().all(|it| it.state.status(*table).is_complete())
            || [old, new].iter().all(|it| lacks_the_feature(&it.state, *table))
    };
    // A snapshot does not say which platform a device had.
    let hides_some = |device: &DeviceSnapshot| {
        device.config.as_ref().is_some_and(|it| profiles().any(|profile| profile.hides_parts_of(it.as_str())))
    };
    let config = [old, new].into_iter().any(|it| it.lacks_config || hides_some(it)).then_some("config");
    tables.iter().copied().filter(|table| !is_known(table)).map(Table::name).chain(config).collect()
}

fn tell_config(device: &str, lines: &Masked, conclusion: &mut Conclusion) {
    conclusion.say(format!("{device} config:"));
    lines.as_str().lines().for_each(|line| conclusion.say_under(line));
    conclusion.rows.push(json!({"device": device, "table": "config", "key": "", "change": lines}));
}
