//! What happened on some devices, and when.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use netsextant_access::runtime::{block_if_large, until};
use netsextant_analysis::timeline::sources::{self, TableChange};
use netsextant_analysis::timeline::{self, Event, Kind, Source};
use netsextant_analysis::{Conclusion, DeviceState, Fleet, InventoryNames};
use netsextant_changes::Change;
use netsextant_collect::{Collection, Collector, DeviceAnswer, DeviceClock, Wanted};
use netsextant_inventory::Host;
use netsextant_model::failure::Failure;
use netsextant_model::state::{Commit, State, Status, Table};
use netsextant_model::time::{Period, in_full, past_time};
use netsextant_model::{Error, Platform};
use netsextant_platforms::logs::{Log, Severity};
use netsextant_platforms::profile;
use netsextant_store::history::{Delta, Part, RecordedChange};
use tokio::task::block_in_place;
use tokio::time::Instant;

use super::Job;
use super::netbox::Records;
use crate::Reply;
use crate::answer::Document;

const USUAL_SINCE: &str = "1h";
/// These are long, or change by themselves. What the history has of them is still told.
const NOT_READ: [Table; 5] = [Table::Arp, Table::Mac, Table::Labels, Table::Optics, Table::Resources];
const MOST_OWN_CHANGES: u32 = 500;
/// Reading the device for a change's lines takes a moment after its timer is set.
const APPLYING_SECONDS: i64 = 2;

/// What one device says now of its past.
#[derive(Default)]
struct Account {
    state: Arc<State>,
    events: Vec<Event>,
}

/// All that the answer is made from, but for the devices that have yet to answer.
struct Timeline {
    collector: Collector,
    hosts: HashMap<String, Arc<Host>>,
    since: Timestamp,
    began: Timestamp,
    accounts: Vec<(Arc<Host>, Account)>,
    /// From our own changes and from NetBox.
    records: Vec<Event>,
    gaps: Vec<String>,
}

impl Job<'_> {
    pub(super) async fn get_timeline(&self, target: &str, since: Option<&str>) -> Result<Reply, Error> {
        let (hosts, collector) = (self.select(target)?, self.collector());
        let since = past_time("since", since.unwrap_or(USUAL_SINCE), self.now())?;
        let mut timeline = Timeline {
            collector: collector.clone(),
            hosts: hosts.iter().map(|host| (host.name.clone(), host.clone())).collect(),
            since,
            began: Timestamp::now(),
            accounts: Vec::new(),
            records: Vec::new(),
            gaps: Vec::new(),
        };
        (self.call.progress)(0, hosts.len());
        let mut collection =
            Collection::start(hosts, collector.window, move |host| ask(collector.clone(), host, since));
        collection.coverage.missing.clone_from(&self.missing);
        let deadline = self.deadline.map(|deadline| deadline - self.engine.limits.call / 5);
        self.add_own_changes(&mut timeline);
        self.add_netbox(&mut timeline, deadline).await;
        timeline.gather(&mut collection, deadline, &self.call.progress).await;

        let mut conclusion = timeline.conclude(&collection).await;
        let rows = std::mem::take(&mut conclusion.rows);
        let first = Document::concluding(conclusion, &collection.coverage, &collection.notes);
        let reply = self.present_growing(first, rows, async move {
            timeline.gather(&mut collection, None, |_, _| {}).await;
            Document::concluding(
                timeline.conclude(&collection).await,
                &collection.coverage,
                &collection.notes,
            )
        });
        Ok(reply)
    }

    fn add_own_changes(&self, timeline: &mut Timeline) {
        if self.engine.replayed.is_some() {
            return;
        }
        match self.engine.changes.ledger.within(self.view.clone()).recent(MOST_OWN_CHANGES) {
            Ok(changes) => {
                let events = changes.iter().flat_map(events_of_change);
                timeline.records.extend(events.filter(|it| timeline.hosts.contains_key(&it.device)));
            }
            Err(error) => timeline.gaps.push(format!("netsextant's own changes are missing, as {error}.")),
        }
    }

    async fn add_netbox(&self, timeline: &mut Timeline, deadline: Option<Instant>) {
        if self.engine.netbox.is_none() {
            return;
        } else if !self.view.is_whole() {
            return timeline.gaps.push("NetBox's changelog is not read under a scope.".into());
        }
        let is_of_all = timeline.hosts.len() == self.inventory.hosts().len();
        let hosts: Vec<&Host> = timeline.hosts.values().map(Arc::as_ref).collect();
        let found = until(deadline, Records::of(self).changelog(timeline.since, &hosts, is_of_all)).await;
        match found.unwrap_or_else(|| Err("it did not answer in time".into())) {
            Ok((events, gap)) => {
                timeline.records.extend(events);
                timeline.gaps.extend(gap);
            }
            Err(cause) => {
                timeline.gaps.push(format!("NetBox's changelog is missing: {}.", cause.trim_end_matches('.')))
            }
        }
    }
}

/// One for each device on which it was made live.
fn events_of_change(change: &Change) -> impl Iterator<Item = Event> {
    change.parts.iter().filter(|part| part.due > 0 && part.state != netsextant_changes::State::Refused).map(
        |part| {
            let armed = part.due - 60 * i64::from(change.minutes);
            let [start, end] =
                [armed, armed + APPLYING_SECONDS].map(|it| Timestamp::from_second(it).unwrap_or_default());
            let approval = change.approver().map(|it| format!(", {it}")).unwrap_or_default();
            let text = format!(
                "change {} was applied through netsextant for {}{approval}; it is now {}",
                change.id,
                change.caller.who,
                part.state.name()
            );
            let event =
                Event::new(&part.device, Kind::OwnChange, Period { start, end }, text, Source::OwnChanges);
            Event { lines: Some(part.description.clone()), ..event }
        },
    )
}

async fn ask(
    collector: Collector,
    host: Arc<Host>,
    since: Timestamp,
) -> Result<DeviceAnswer<Account>, Failure> {
    // The commits of most systems are in the log, which is then sent for once.
    let collector = Collector { audited: collector.audited.asking_once(), ..collector };
    let tables: Vec<Table> = Table::ALL.into_iter().filter(|table| !NOT_READ.contains(table)).collect();
    let wanted =
        Wanted { has_config: true, counts_large_tables: true, tolerates_denied: true, ..Wanted::of(&tables) };
    let DeviceAnswer { content, has_content, failures, notes } = collector.read(&host, &wanted).await?;
    let content = Account { state: content.state, events: Vec::new() };
    let mut answer = DeviceAnswer { content, has_content, failures, notes };
    if has_content {
        add_log_and_commits(&collector, &host, since, &mut answer).await?;
    }
    Ok(answer)
}

async fn add_log_and_commits(
    collector: &Collector,
    host: &Host,
    since: Timestamp,
    answer: &mut DeviceAnswer<Account>,
) -> Result<(), Failure> {
    let mut session = collector.audited.read_session(host).await?;
    let profile = profile(session.device().platform);
    let text = session.read(&profile.logs(Severity::Debug)).await;
    let Some(clock) = DeviceClock::read(&mut session).await else {
        answer.notes.push(
            "its clock could not be read, so its log and its commits could not be dated, and are left out"
                .into(),
        );
        return Ok(());
    };
    drop(session);
    let (Account { state, events }, mut undated) = (&mut answer.content, 0);
    match state.status(Table::Commits) {
        Status::Denied((), why) => answer.notes.push(format!("its commits were not read, as {why}")),
        Status::Unsupported(Some(words)) => answer.notes.push(format!("its commits were not read ({words})")),
        _ => {}
    }
    for commit in state.commits.seen() {
        match clock.when(&commit.time) {
            Some(when) => events.push(sources::of_commit(&host.name, commit, when)),
            None => undated += 1,
        }
    }
    let log = match &text {
        Ok(text) => {
            block_if_large(text.as_str().len(), || Log::parse(text.as_str())).map_err(|it| it.to_string())
        }
        Err(failure) => Err(failure.cause.clone()),
    };
    match log {
        Ok(log) => {
            let when = |time: Option<&str>| clock.when(time?);
            for entry in &log.entries {
                match when(entry.time()) {
                    Some(when) if when.end < since => {}
                    Some(when) => events.extend(sources::of_log_entry(&host.name, profile, entry, when)),
                    None => undated += usize::from(entry.is_notable() || entry.occurrence().is_some()),
                }
            }
            let first = log.entries.iter().find_map(|entry| when(entry.time())).filter(|it| it.start > since);
            answer.notes.extend(first.map(|it| format!("its log starts only at {}", to_the_minute(it.end))));
            answer.notes.extend(log.limits(Severity::Notice));
        }
        Err(cause) => answer.notes.push(format!("its log was not read: {cause}")),
    }
    if undated > 0 {
        answer.notes.push(
            "some of its log entries or commits have no date that could be used, and are left out".into(),
        );
    }
    Ok(())
}

/// So that like notes on many devices are told as one.
fn to_the_minute(time: Timestamp) -> String {
    time.strftime("%F %H:%M").to_string()
}

impl Timeline {
    async fn gather(
        &mut self,
        collection: &mut Collection<Account>,
        deadline: Option<Instant>,
        progress: impl Fn(usize, usize),
    ) {
        let take = |host: &Arc<Host>, answer: &mut DeviceAnswer<Account>| {
            self.accounts
                .extend(answer.has_content.then(|| (host.clone(), std::mem::take(&mut answer.content))));
        };
        collection.gather(deadline, take, progress).await;
    }

    async fn conclude(&self, collection: &Collection<Account>) -> Conclusion {
        let (history, mut gaps) = (&self.collector.history, self.gaps.clone());
        gaps.extend(history.flush().await.map(|cause| {
            format!("The latest readings are missing from the history, which can't be written ({cause}).")
        }));
        block_in_place(|| {
            let device = |(host, account): &(Arc<Host>, Account)| {
                Some(DeviceState::new(host.name.clone(), host.known_platform()?, account.state.clone()))
            };
            let names = self.collector.inventory.hosts().iter().map(|host| host.name.clone()).collect();
            let inventory = InventoryNames { names, is_scoped: self.collector.inventory.is_scoped() };
            let fleet = Fleet::new(
                self.accounts.iter().filter_map(device).collect(),
                inventory,
                collection.coverage.clone(),
            );
            let mut events = self.records.clone();
            events.extend(self.accounts.iter().flat_map(|(_, account)| account.events.iter().cloned()));
            events.extend(fleet.all().flat_map(sources::of_ages));
            let mut unseen = Conclusion::default();
            match self.add_history(&mut events, &mut unseen) {
                Ok(gap) => gaps.extend(gap),
                Err(error) => {
                    gaps.push(format!("Changes of state and of configuration are missing, as {error}."))
                }
            }
            Conclusion { notes: unseen.notes, ..timeline::tell(&fleet, events, self.since, &gaps) }
        })
    }

    /// Gives the sentence on what the history lacks, and notes that of each device.
    fn add_history(&self, events: &mut Vec<Event>, unseen: &mut Conclusion) -> Result<Option<String>, Error> {
        let history = &self.collector.history;
        if !history.is_kept() {
            return Ok(Some(
                "No history is kept here, so this is only what ages, logs and commits tell.".into(),
            ));
        }
        let parts: Vec<Part> = Part::all().collect();
        let (changes, cut_at) =
            history.changes_since(self.since, &parts, |device| self.hosts.contains_key(device))?;
        events.extend(changes.iter().flat_map(|change| self.events_of(change)));
        let mut uncovered = 0;
        for device in self.hosts.keys() {
            let gap = self.gap_in_history(device)?;
            uncovered += usize::from(gap.is_some());
            gap.into_iter().for_each(|gap| unseen.note(device, gap));
        }
        unseen.notes.sort_by(|a, b| netsextant_model::names::natural_order(&a.device, &b.device));
        let mut gaps = Vec::new();
        gaps.extend(cut_at.map(|time| {
            format!(
                "The history has too many changes, so those before {} are left out; name fewer devices.",
                in_full(time)
            )
        }));
        gaps.extend((uncovered > 0).then(|| {
            let devices = netsextant_analysis::counted(uncovered, "device");
            format!("On {devices} the history does not cover all of this time, so a change that left no age, log entry or commit may be missing.")
        }));
        gaps.extend(
            (!history.keeps_configs())
                .then(|| "While masking is off, no configuration is kept to compare with.".into()),
        );
        Ok(Some(gaps.join(" ")).filter(|it| !it.is_empty()))
    }

    fn gap_in_history(&self, device: &str) -> Result<Option<String>, Error> {
        let mut readings = self.collector.history.first_readings(device)?;
        readings.retain(|(part, _)| match part {
            Part::Table(table) => !NOT_READ.contains(table) && *table != Table::Commits,
            Part::Config => true,
            Part::Reachability => false,
        });
        let earlier = readings.iter().map(|(_, first)| *first).filter(|first| *first < self.began);
        let Some(latest_start) = earlier.max() else {
            return Ok(Some("it had not been read before this call".into()));
        };
        let mut gaps = Vec::new();
        gaps.extend(
            (latest_start > self.since).then(|| {
                format!("some or all of its history starts only at {}", to_the_minute(latest_start))
            }),
        );
        let new: Vec<&str> =
            readings.iter().filter(|(_, first)| *first >= self.began).map(|(part, _)| part.name()).collect();
        gaps.extend((!new.is_empty()).then(|| format!("not read before this call: {}", new.join(", "))));
        Ok(Some(gaps.join("; ")).filter(|it| !it.is_empty()))
    }

    fn events_of(&self, RecordedChange { device, period, delta }: &RecordedChange) -> Vec<Event> {
        match delta {
            // Those that the device has since dropped from its log.
            Delta::Table { table: Table::Commits, delta, .. } => {
                let dropped =
                    delta.rows.iter().filter(|it| it.after.is_none()).filter_map(|it| it.before.clone());
                let event = |row: serde_json::Map<_, _>| {
                    let commit: Commit = serde_json::from_value(row.into()).ok()?;
                    let time =
                        period.start.checked_sub(std::time::Duration::from_secs(commit.age_seconds?)).ok()?;
                    Some(sources::of_commit(device, &commit, Period::at(time).widened(30)))
                };
                dropped.filter_map(event).collect()
            }
            Delta::Table { table, elapsed, delta } => {
                let platform = self.hosts.get(device).and_then(|host| host.known_platform());
                let profile = profile(platform.unwrap_or(Platform::UNRECOGNISED));
                TableChange { device, profile, table: *table, when: *period, elapsed: *elapsed }.events(delta)
            }
            Delta::Config(delta) => {
                let event = Event::new(
                    device,
                    Kind::Config,
                    *period,
                    "its configuration changed".into(),
                    Source::History,
                );
                vec![Event { lines: Some(delta.difference.clone()), ..event }]
            }
            Delta::Reachability(fault) => vec![sources::of_reachability(device, fault.as_deref(), *period)],
        }
    }
}
