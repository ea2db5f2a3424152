use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use netsextant_analysis::snapshots::{self, DeviceSnapshot, Snapshot};
use netsextant_analysis::{Conclusion, counted};
use netsextant_inventory::Host;
use netsextant_model::Error;
use netsextant_model::coverage::{Coverage, Gap, Note};
use netsextant_model::names::{self, did_you_mean, excerpt};
use netsextant_model::snapshot::{Label, Late};
use netsextant_model::state::{Table, rough_time};
use netsextant_model::time::past_time;
use netsextant_store::now;
use serde_json::json;

use super::Job;
use super::state_query::StateQuery;
use crate::answer::Document;
use crate::operations::state_query::Gathered;
use crate::{Call, Engine, Reply};

const MOST_NAME_CHARS: usize = 64;

impl Engine {
    pub fn delete_snapshot(&self, name: &str, call: &Call) -> Result<(), Error> {
        self.job(call, "delete_snapshot", Some(name))?;
        if self.snapshots.delete(name.trim())? {
            Ok(())
        } else {
            Err(unknown(name.trim(), &self.snapshots.list()?))
        }
    }
}

fn everything(hosts: Vec<Arc<Host>>) -> StateQuery {
    let mut query = StateQuery::of(hosts, &Table::of_the_present());
    query.wanted.has_config = true;
    query.wanted.counts_large_tables = true;
    query.wanted.tolerates_denied = true;
    query
}

fn snapshot_of(gathered: Gathered, label: Label) -> Snapshot {
    let Gathered { fleet, snapshots, late, .. } = gathered;
    let devices = fleet.all().map(|device| device.name.clone()).collect();
    let late: BTreeSet<String> = late.into_iter().filter(|name| snapshots.contains_key(name)).collect();
    let late = (!late.is_empty()).then(|| Late { devices: late, until: now() });
    Snapshot::taken(Label { coverage: fleet.coverage, devices, late, ..label }, snapshots)
}

fn unknown(name: &str, known: &[Label]) -> Error {
    let hint = did_you_mean(name, known.iter().map(|it| it.name.as_str()));
    Error::Argument(format!(
        "no snapshot is called `{}`{hint} (list_snapshots shows those taken with this configuration file)",
        excerpt(name, 80)
    ))
}

fn late_names(late: &Late) -> String {
    names::list_at_most(&late.devices.iter().map(String::as_str).collect::<Vec<_>>(), 10)
}

fn age(label: &Label) -> String {
    rough_time((now() - label.taken).max(0).unsigned_abs())
}

impl Job<'_> {
    /// As if only the devices that the caller may see had been asked. None if it holds none of them.
    fn label_in_view(&self, label: Label) -> Option<Label> {
        if self.view.is_whole() {
            return Some(label);
        }
        let names_others = self.inventory.select(&label.target).is_err();
        label.within(|device| self.view.covers(device), names_others)
    }

    /// Oldest first.
    fn labels(&self) -> Result<Vec<Label>, Error> {
        Ok(self.engine.snapshots.list()?.into_iter().filter_map(|label| self.label_in_view(label)).collect())
    }

    /// A snapshot's name comes first, since one may be called `2h`. With what limits its meaning.
    async fn open_snapshot(&self, argument: &str, name: &str) -> Result<(Snapshot, Vec<Note>), Error> {
        if let Some((label, mut states)) =
            self.engine.snapshots.open::<BTreeMap<String, DeviceSnapshot>>(name)?
            && let Some(label) = self.label_in_view(label)
        {
            states.retain(|device, _| self.view.covers(device));
            return Ok((Snapshot::taken(label, states), Vec::new()));
        }
        match past_time(argument, name, self.now()) {
            Ok(time) => self.snapshot_at(time).await,
            Err(error) if past_time(argument, name, Timestamp::MAX).is_ok() => Err(error),
            Err(_) => Err(unknown(name, &self.labels()?)),
        }
    }

    fn label(&self, name: &str, target: &str) -> Label {
        let taken = self.now().as_second();
        let who = self.call.caller.who.clone();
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
        let (label, maker) = (self.label(name, &target), netsextant_store::random_id(8)?);
        let save = move |gathered| {
            let (Snapshot { label, states, .. }, mut conclusion) =
                (snapshot_of(gathered, label.clone()), Conclusion::default());
            snapshots.save(&label, &states, &maker)?;
            let (name, count) = (&label.name, states.len());
            conclusion.say(format!(
                "Snapshot `{name}` holds {}. Later, ask compare_snapshot before={name}",
                counted(count, "device")
            ));
            if !label.coverage.pending.is_empty() {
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
        self.conclude_from(everything(hosts), move |gathered| std::future::ready(save(gathered))).await
    }

    pub(super) fn list_snapshots(&self) -> Result<Reply, Error> {
        let (labels, mut conclusion) = (self.labels()?, Conclusion::default());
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
        let (mut before, mut notes) = self.open_snapshot("before", before.trim()).await?;
        let title = format!("From `{}` ({} ago)", before.label.name, age(&before.label));
        if let Some(after) = after {
            let (mut after, later_notes) = self.open_snapshot("after", after.trim()).await?;
            keep_to_devices_of(&mut before, &after);
            keep_to_devices_of(&mut after, &before);
            let of_side = |side: &Snapshot, notes: Vec<Note>| {
                let held = notes.into_iter().filter(|it| side.states.contains_key(&it.device));
                held.map(|it| Note { note: format!("at {}, {}", side.label.name, it.note), ..it })
                    .collect::<Vec<_>>()
            };
            notes = [of_side(&before, notes), of_side(&after, later_notes)].concat();
            let title = format!("{title} to `{}` ({} ago)", after.label.name, age(&after.label));
            return Ok(self.present_stored(
                Conclusion { notes, ..snapshots::between(&before, &after, &title) },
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
        let compare = move |gathered| Conclusion {
            notes: notes.clone(),
            ..snapshots::between(&before, &snapshot_of(gathered, label.clone()), &title)
        };
        self.conclude_from(everything(hosts), move |gathered| {
            std::future::ready(Ok(tokio::task::block_in_place(|| compare(gathered))))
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
        let document = Document { summary, ..Document::concluding(conclusion, &coverage, &[]) };
        Reply { has_findings, ..self.present(&document, rows).0 }
    }
}

/// The history has every device, and is compared with a snapshot only on those that the snapshot was taken of.
fn keep_to_devices_of(side: &mut Snapshot, other: &Snapshot) {
    if side.is_from_history && !other.is_from_history {
        let is_taken: BTreeSet<&str> = snapshots::devices(other, other).into_iter().collect();
        side.states.retain(|device, _| is_taken.contains(device.as_str()));
        side.label.coverage.failed.retain(|gap| is_taken.contains(gap.device.as_str()));
    }
}

fn in_both(before: &Snapshot, after: &Snapshot) -> Coverage {
    let mut coverage = Coverage::default();
    for device in snapshots::devices(before, after) {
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
