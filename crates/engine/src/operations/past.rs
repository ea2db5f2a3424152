//! Devices as the history has them at an earlier time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use netsextant_analysis::snapshots::{DeviceSnapshot, Snapshot};
use netsextant_inventory::Host;
use netsextant_model::Error;
use netsextant_model::coverage::{Coverage, Gap, Note};
use netsextant_model::snapshot::Label;
use netsextant_model::state::{State, Table, rough_time};
use netsextant_model::time::{Period, in_full};
use netsextant_store::history::{Known, Part};

use super::Job;

/// How well the history knows some devices at one time.
pub struct Past {
    /// A device of which nothing had been read by then has failed.
    pub coverage: Coverage,
    /// How near to that time each was read.
    pub notes: Vec<Note>,
    /// The devices that no later reading shows to have stayed so until that time.
    pub unconfirmed: BTreeSet<String>,
}

struct DeviceThen {
    snapshot: DeviceSnapshot,
    note: String,
    is_confirmed: bool,
}

impl Job<'_> {
    /// `take` gets each device that it has.
    pub(super) async fn past(
        &self,
        hosts: &[Arc<Host>],
        parts: &[Part],
        time: Timestamp,
        mut take: impl FnMut(&Host, DeviceSnapshot),
    ) -> Result<Past, Error> {
        let (history, collector) = (&self.engine.history, self.collector());
        if !history.is_kept() {
            let why = if self.engine.replayed.is_some() {
                "a recording has only one time"
            } else {
                "`history.keep_days` is 0, or masking is off"
            };
            return Err(Error::Argument(format!("no history is kept here, as {why}")));
        }
        history.flush().await;
        let coverage = Coverage { total: hosts.len(), missing: self.missing.clone(), ..Coverage::default() };
        let mut past = Past { coverage, notes: Vec::new(), unconfirmed: BTreeSet::new() };
        for host in hosts {
            let outcome = match collector.may_recall(&host.name) {
                true => self.device_at(&host.name, parts, time)?,
                false => Err("reading it is not allowed".into()),
            };
            match outcome {
                Ok(DeviceThen { snapshot, note, is_confirmed }) => {
                    past.unconfirmed.extend((!is_confirmed).then(|| host.name.clone()));
                    past.coverage.answered += 1;
                    past.notes.push(Note { device: host.name.clone(), note });
                    take(host, snapshot);
                }
                Err(cause) => {
                    past.coverage.failed.push(Gap { device: host.name.clone(), cause, next_step: None })
                }
            }
        }
        Ok(past)
    }

    /// The inner error says why there is nothing.
    fn device_at(
        &self,
        device: &str,
        parts: &[Part],
        time: Timestamp,
    ) -> Result<Result<DeviceThen, String>, Error> {
        let (history, mut tables, mut config, mut readings) =
            (&self.engine.history, Vec::new(), None, Vec::new());
        for part in parts {
            let known = match *part {
                Part::Table(table) => {
                    history.table_at(device, table, time)?.map(|it| it.map(|rows| tables.push((table, rows))))
                }
                _ => history.config_at(device, time)?.map(|it| it.map(|text| config = Some(text))),
            };
            readings.extend(known);
        }
        // The reading that is furthest from that time speaks for all.
        let Some(worst) = readings.iter().min_by_key(|it| it.steady.end.min(time)) else {
            let firsts =
                history.spans_of_readings(device)?.into_iter().filter(|(part, _)| parts.contains(part));
            return Ok(Err(match firsts.map(|(_, span)| span.start).min() {
                Some(first) => format!("its history starts only at {} UTC", first.strftime("%F %H:%M")),
                None => "the history has no reading of it".into(),
            }));
        };
        let state = State::of_stored(tables, [time.as_second(); 2])
            .map_err(|_| Error::State("a row of the history is damaged".into()))?;
        let has_a_config = self.inventory.host(device).and_then(|it| it.known_platform()).is_none_or(|it| {
            netsextant_platforms::profile(it).config(netsextant_platforms::ConfigSource::Running).is_some()
        });
        let lacks_config = parts.contains(&Part::Config) && has_a_config && config.is_none();
        let snapshot = DeviceSnapshot { state: Arc::new(state), config, lacks_config };
        let (mut note, mut is_confirmed) = (how_near(worst, time), worst.steady.end >= time);
        if history.was_unreachable_at(device, time)? {
            note = format!(
                "it did not answer when it was last tried before that time, so this is from earlier; {note}"
            );
            is_confirmed = false;
        }
        Ok(Ok(DeviceThen { snapshot, note, is_confirmed }))
    }

    /// The devices that the caller may see and the history has, as a snapshot that could have been taken then.
    pub(super) async fn snapshot_at(&self, time: Timestamp) -> Result<(Snapshot, Vec<Note>), Error> {
        let parts: Vec<Part> =
            Table::of_the_present().into_iter().map(Part::Table).chain([Part::Config]).collect();
        let mut states = BTreeMap::new();
        let take = |host: &Host, snapshot| _ = states.insert(host.name.clone(), snapshot);
        let Past { coverage, notes, unconfirmed } =
            self.past(self.inventory.hosts(), &parts, time, take).await?;
        if states.is_empty() {
            return Err(Error::Argument(format!(
                "the history has no reading from before {} UTC; get_timeline also tells what ages, logs and commits show",
                in_full(time)
            )));
        }
        let label = Label {
            name: format!("{} UTC", in_full(time)),
            taken: time.as_second(),
            who: String::new(),
            target: String::new(),
            coverage,
            devices: states.keys().cloned().collect(),
            late: None,
        };
        Ok((Snapshot { label, states, is_from_history: true, unconfirmed }, notes))
    }
}

/// In round words, so that like notes on many devices are told as one.
fn how_near<T>(known: &Known<T>, time: Timestamp) -> String {
    let minutes = |start, end| match (Period { start, end }).seconds() {
        ..60 => "under a minute".into(),
        seconds => rough_time(seconds / 60 * 60).replace("m0s", "m"),
    };
    let Period { start: first, end: last } = known.steady;
    match known.changed_by {
        _ if last >= time => {
            let apart =
                Period { start: first, end: last }.seconds() / known.readings.saturating_sub(1).max(1);
            let apart = if apart < 60 {
                "under a minute".into()
            } else {
                format!("about {}", rough_time((apart + 30) / 60 * 60).replace("m0s", "m"))
            };
            format!(
                "the same in the readings before and after that time, which were {apart} apart on average"
            )
        }
        Some(changed) => format!(
            "as read {} before that time; the next reading, {} after it, differed, so it may have been otherwise then",
            minutes(last, time),
            minutes(time, changed)
        ),
        None => format!("as read {} before that time, and not read since", minutes(last, time)),
    }
}
