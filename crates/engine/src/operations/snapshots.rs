use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use netsextant_core::coverage::{Coverage, Gap};
use netsextant_core::names::{self, excerpt};
use netsextant_core::state::{Table, rough_time};
use netsextant_inventory::Host;
use serde_json::json;

use super::Job;
use super::state_query::StateQuery;
use crate::analysis::{Conclusion, Fleet, changes, counted};
use crate::answer::Document;
use crate::snapshots::{Label, Late, Snapshot};
use crate::{Call, Engine, Error, Reply};

const MOST_NAME_CHARS: usize = 64;

impl Engine {
    pub fn delete_snapshot(&self, name: &str, call: &Call) -> Result<(), Error> {
        self.job(call, "delete_snapshot", Some(name))?;
        self.snapshots.delete(name.trim())
    }
}

fn everything(hosts: Vec<Arc<Host>>) -> StateQuery {
    let mut state_query = StateQuery::of(hosts, &Table::ALL);
    state_query.wanted.has_config = true;
    state_query
}

fn snapshot_of(fleet: &Fleet, label: Label) -> Snapshot {
    let states = fleet.all().map(|device| (device.name.clone(), device.state.clone())).collect();
    let devices = fleet.all().map(|device| device.name.clone()).collect();
    Snapshot { label: Label { coverage: fleet.coverage.clone(), devices, ..label }, states }
}

fn late_devices(fleet: &Fleet) -> Option<Late> {
    let devices: BTreeSet<String> =
        fleet.late.iter().filter(|name| fleet.get(name).is_some()).cloned().collect();
    (!devices.is_empty()).then(|| Late { devices, until: crate::now() })
}

fn late_names(late: &Late) -> String {
    names::list_at_most(&late.devices.iter().map(String::as_str).collect::<Vec<_>>(), 10)
}

fn age(label: &Label) -> String {
    rough_time((crate::now() - label.taken).max(0).unsigned_abs())
}

impl Job<'_> {
    fn label(&self, name: &str, target: &str) -> Label {
        let (taken, who) = (crate::now(), self.call.caller.who.clone());
        Label {
            name: name.into(),
            taken,
            who,
            target: target.into(),
            coverage: Coverage::default(),
            devices: Vec::new(),
            late: None,
        }
    }

    pub(super) async fn take_snapshot(&self, target: &str, name: &str) -> Result<Reply, Error> {
        let name = name.trim();
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_.:# ".contains(c));
        if !is_plain || name.chars().count() > MOST_NAME_CHARS {
            return Err(Error::Argument(format!(
                "`name` takes up to {MOST_NAME_CHARS} letters, digits, spaces and `- _ . : #`"
            )));
        }
        let (hosts, snapshots) = (self.select(target)?, self.engine.snapshots.clone());
        snapshots.check_room_for(name, self.call.caller.person())?;
        // To another token, this one's `all` would mean more.
        let names = || hosts.iter().map(|host| host.name.as_str()).collect::<Vec<_>>().join(",");
        let target = if self.view.is_whole() { target.to_owned() } else { names() };
        let (label, maker) = (self.label(name, &target), crate::random_id(8)?);
        let save = move |fleet: &Fleet| {
            let label = Label { late: late_devices(fleet), ..label.clone() };
            let (snapshot, mut conclusion) = (snapshot_of(fleet, label.clone()), Conclusion::default());
            snapshots.save(&snapshot, &maker)?;
            let (name, count) = (&label.name, snapshot.states.len());
            conclusion.say(format!(
                "Snapshot `{name}` holds {}. Later, ask compare_snapshot before={name}",
                counted(count, "device")
            ));
            if !fleet.coverage.pending.is_empty() {
                conclusion.say(
                    "The devices that are still working will be added as late. A change made to one before it \
                     is read can't show in a comparison, so wait for them before changing anything.",
                );
            }
            if let Some(late) = &label.late {
                conclusion.say(format!("Read late: {}", late_names(late)));
            }
            conclusion.rows.push(json!({"name": name, "devices": count}));
            Ok(conclusion)
        };
        self.conclude_from(everything(hosts), move |fleet, _| std::future::ready(save(&fleet))).await
    }

    pub(super) fn list_snapshots(&self) -> Result<Reply, Error> {
        let (labels, mut conclusion) = (self.engine.snapshots.list(&self.view)?, Conclusion::default());
        for label @ Label { name, who, target, coverage, .. } in labels.iter().rev() {
            let (time, held) = (
                Timestamp::from_second(label.taken).unwrap_or_default(),
                coverage.answered + coverage.answered_in_part,
            );
            let target = excerpt(target, 100);
            let late = label.late.as_ref().map(|late| format!(" | read late: {}", late_names(late)));
            let late = late.unwrap_or_default();
            conclusion.say(format!(
                "{name} | {time} ({} ago) | by {who} | {held} of {} devices of `{target}`{late}",
                age(label),
                coverage.total
            ));
            conclusion.rows.push(json!({"name": name, "taken": time.to_string(), "who": who, "target": target, "devices": held}));
        }
        Ok(self.present_stored(conclusion, Coverage::default(), Some(counted(labels.len(), "snapshot"))))
    }

    pub(super) async fn compare_snapshot(&self, before: &str, after: Option<&str>) -> Result<Reply, Error> {
        let before = self.engine.snapshots.open(before.trim(), &self.view)?;
        let title = format!("From `{}` ({} ago)", before.label.name, age(&before.label));
        if let Some(after) = after {
            let after = self.engine.snapshots.open(after.trim(), &self.view)?;
            let title = format!("{title} to `{}` ({} ago)", after.label.name, age(&after.label));
            return Ok(self.present_stored(
                changes::between(&before, &after, &title),
                Coverage {
                    missing: self.view.missing().filter(|_| !self.view.is_whole()),
                    ..in_both(&before, &after)
                },
                None,
            ));
        }
        let mut hosts = self.select(&before.label.target).unwrap_or_default();
        let selected: std::collections::HashSet<&String> = hosts.iter().map(|host| &host.name).collect();
        let moved = before.states.keys().filter(|name| !selected.contains(name));
        let moved: Vec<_> = moved.filter_map(|name| self.inventory.host(name)).cloned().collect();
        hosts.extend(moved);
        if hosts.is_empty() {
            return Err(Error::Argument("none of that snapshot's devices is in the inventory now".into()));
        }
        let (label, title) = (self.label("now", ""), format!("{title} to now"));
        let compare =
            move |fleet: &Fleet| changes::between(&before, &snapshot_of(fleet, label.clone()), &title);
        self.conclude_from(everything(hosts), move |fleet, _| {
            std::future::ready(Ok(tokio::task::block_in_place(|| compare(&fleet))))
        })
        .await
    }

    fn present_stored(
        &self,
        mut conclusion: Conclusion,
        coverage: Coverage,
        summary: Option<String>,
    ) -> Reply {
        let (rows, has_findings) = (std::mem::take(&mut conclusion.rows), conclusion.has_findings);
        let opening = Document { coverage, summary, notes: Vec::new(), sections: Vec::new() };
        Reply { has_findings, ..self.present(&conclusion.into_document(&opening), rows).0 }
    }
}

fn in_both(before: &Snapshot, after: &Snapshot) -> Coverage {
    let mut coverage = Coverage::default();
    for device in changes::devices(before, after) {
        coverage.total += 1;
        match [before, after].into_iter().find(|it| !it.states.contains_key(device)) {
            Some(side) => coverage.failed.push(Gap {
                device: device.into(),
                cause: format!("not in `{}`", side.label.name),
                next_step: None,
            }),
            None => coverage.answered += 1,
        }
    }
    coverage
}
