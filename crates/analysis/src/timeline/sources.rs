//! Events, from each of the things that tell of them.

use std::time::Duration;

use netsextant_model::names::excerpt;
use netsextant_model::state::{Columns, Commit, RowChange, Status, Table, TableDelta, cell};
use netsextant_model::time::Period;
use netsextant_platforms::Profile;
use netsextant_platforms::logs::{Entry, Subject};

use super::{Event, Kind, Source, Turn};
use crate::sessions::SessionTable;
use crate::{DeviceState, counted};

const MOST_LOG_CHARS: usize = 240;
/// More changes than this in one table of many like rows are told as counts.
const MOST_ROWS_TOLD: usize = 3;

/// Where and when a table was seen to differ.
pub struct TableChange<'a> {
    pub device: &'a str,
    pub profile: &'static Profile,
    pub table: Table,
    pub when: Period,
    /// The seconds from the end of one reading to the start of the next.
    pub elapsed: u64,
}

fn subject(profile: &Profile, table: Table, name: &str) -> String {
    if table == Table::Interfaces {
        profile.naming.interfaces.identity(name)
    } else {
        name.to_ascii_lowercase()
    }
}

/// When something that is `age` seconds old at a reading began. Devices round an age down, the more the older it is.
fn began(read: Period, age: u64) -> Option<Period> {
    let rounding = match age {
        ..86_400 => 1,
        86_400..604_800 => 3600,
        _ => 86_400,
    };
    let before = |time: jiff::Timestamp, seconds| time.checked_sub(Duration::from_secs(seconds)).ok();
    Some(Period { start: before(read.start, age.saturating_add(rounding))?, end: before(read.end, age)? })
}

impl TableChange<'_> {
    pub fn events(&self, delta: &TableDelta) -> Vec<Event> {
        let [were_counted, are_counted] = &delta.large_tables;
        let mut events: Vec<Event> = self.sizes(delta).chain(self.daemon(delta)).collect();
        let is_whole = delta.is_whole() && were_counted.keys().eq(are_counted.keys());
        let rows = delta.rows.iter().filter(|it| is_whole || (it.before.is_some() && it.after.is_some()));
        let told: Vec<(&RowChange, Event)> = rows.filter_map(|row| Some((row, self.of_row(row)?))).collect();
        if told.len() <= MOST_ROWS_TOLD
            || SessionTable::of(self.table).is_some()
            || self.table == Table::Counters
        {
            events.extend(told.into_iter().map(|(_, event)| event));
            return events;
        }
        let mut parts = Vec::new();
        for (word, sides) in [("gone", [true, false]), ("new", [false, true]), ("changed", [true, true])] {
            let rows = told.iter().filter(|(row, _)| [row.before.is_some(), row.after.is_some()] == sides);
            let names: Vec<String> = rows.filter_map(|(row, _)| self.name(row)).collect();
            let more = if names.len() > MOST_ROWS_TOLD { ", …" } else { "" };
            let shown = names[..names.len().min(MOST_ROWS_TOLD)].join(", ");
            parts.extend((!names.is_empty()).then(|| format!("{} {word} ({shown}{more})", names.len())));
        }
        events.push(
            self.event(Kind::Table(self.table), format!("{}: {}", self.table.name(), parts.join("; "))),
        );
        events
    }

    fn daemon(&self, delta: &TableDelta) -> Option<Event> {
        let daemons = self.profile.tables.daemons.as_ref()?;
        let stopped = delta.statuses().map(|status| match status {
            Status::NotConfigured(Some(words)) => {
                (daemons.stopped)(&words).filter(|it| it.table == self.table)
            }
            _ => None,
        });
        let text = match stopped {
            [None, Some(daemon)] => format!("{} stopped running", daemon.name),
            [Some(daemon), None] => format!("{} started", daemon.name),
            _ => return None,
        };
        Some(self.event(Kind::Daemon, text))
    }

    /// Of the routing tables that were too large to list.
    fn sizes(&self, delta: &TableDelta) -> impl Iterator<Item = Event> {
        let [before, after] = &delta.large_tables;
        let names: std::collections::BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        names.into_iter().filter_map(move |name| {
            let (was, is) = (before.get(name), after.get(name));
            let is_churn = was.zip(is).is_some_and(|(was, is)| was.abs_diff(*is) <= was / 100);
            let [was, is] = [was, is].map(|size| size.map_or("a few".into(), u64::to_string));
            (!is_churn)
                .then(|| self.event(Kind::Table(self.table), format!("routes of {name}: {was} -> {is}")))
        })
    }

    fn event(&self, kind: Kind, text: String) -> Event {
        Event::new(self.device, kind, self.when, text, Source::History)
    }

    fn name(&self, row: &RowChange) -> Option<String> {
        Some((self.table.schema().name_of)(row.after.as_ref().or(row.before.as_ref())?))
    }

    fn of_row(&self, row: &RowChange) -> Option<Event> {
        let (before, after, name) = (row.before.as_ref(), row.after.as_ref(), self.name(row)?);
        let number = |row: Option<&Columns>, column| row?.get(column)?.as_u64();
        let differs = |column| before.and_then(|it| it.get(column)) != after.and_then(|it| it.get(column));
        if self.table == Table::Counters {
            let downs = number(after, "flaps")?.checked_sub(number(before, "flaps")?).filter(|it| *it > 0)?;
            let text =
                format!("interfaces {name}: went down {}, by its counter", counted(downs as usize, "time"));
            let subject = subject(self.profile, Table::Interfaces, &name);
            return Some(Event {
                subject,
                turn: Some(Turn::Bounced(downs)),
                ..self.event(Kind::Table(Table::Interfaces), text)
            });
        }
        let is_down =
            |row: Option<&Columns>| row.is_none_or(|it| it.get("state").is_some_and(|state| state == "down"));
        let is_told_elsewhere = match self.table {
            Table::Addresses => before.is_some() && after.is_some() && !differs("vrf"),
            Table::BgpFamilies => !differs("state") || is_down(before) || is_down(after),
            Table::Commits => true,
            _ => false,
        };
        let words =
            (self.table.schema().change_of)(before, after, self.elapsed).filter(|_| !is_told_elsewhere)?;
        let mut event = self.event(Kind::Table(self.table), String::new());
        // These words give an age as of the later reading, and the event has a time of its own.
        let (mut parts, mut age) = (Vec::new(), None);
        for part in words.split("; ") {
            match part {
                _ if part.starts_with("was reset ") => parts.push("was reset"),
                _ if part.starts_with("restarted ") => {
                    (event.kind, age) = (Kind::Restart, number(after, "uptime_seconds"));
                    parts.push("restarted");
                }
                _ => parts.push(part),
            }
        }
        event.text = format!("{}: {}", format!("{} {name}", self.table.name()).trim_end(), parts.join("; "));
        event.subject = name;
        if let Some(kind) = SessionTable::of(self.table) {
            let peer = kind.peer(after.or(before)?);
            // An interface that hears nobody is only the other side of a neighbour that came or went.
            (!peer.is_empty()).then_some(())?;
            event.turn = match (kind.is_up(before), kind.is_up(after)) {
                (true, false) => Some(Turn::Down),
                (false, true) => Some(Turn::Up),
                _ => kind.was_reset(row, self.elapsed).then_some(Turn::Bounced(1)),
            };
            event.row = (self.table != Table::Interfaces).then(|| event.subject.clone());
            event.subject = subject(self.profile, self.table, &peer);
            // A session that tries again and again is seen in each of its states by turns.
            let is_shut = |row: Option<&Columns>| {
                row.is_some_and(|it| it.get("state").is_some_and(|state| state == "shut"))
            };
            let stays_down = before.is_some() && after.is_some() && !kind.is_up(before) && !kind.is_up(after);
            if stays_down
                && self.table != Table::Interfaces
                && is_shut(before) == is_shut(after)
                && !differs("remote_as")
            {
                return None;
            }
            age = number(after, "for_seconds")
                .filter(|_| matches!(event.turn, Some(Turn::Up | Turn::Bounced(_))));
        }
        // The later reading lies within the end of the period.
        let later = Period {
            start: self.when.start.checked_add(Duration::from_secs(self.elapsed)).ok()?,
            ..self.when
        };
        let by_age = age
            .and_then(|age| began(later, age))
            .map(|it| if event.kind == Kind::Restart { it.widened(60) } else { it });
        event.when = by_age.and_then(|it| it.within(self.when)).unwrap_or(self.when);
        Some(event)
    }
}

/// What a device's tables tell by themselves: how long it has been up, and each link and session as it is.
pub fn of_ages(device: &DeviceState) -> Vec<Event> {
    let (state, mut events) = (&device.state, Vec::new());
    let when = |table, age: Option<u64>| began(*state.details.read_at.get(&table)?, age?);
    let event = |kind, when, text| Event::new(&device.name, kind, when, text, Source::Age);
    if let Some(started) = when(Table::Facts, state.facts().and_then(|it| it.uptime_seconds)) {
        // Most systems tell their uptime in whole minutes.
        let start = started.widened(60).start;
        events.push(event(Kind::Restart, Period { start, ..started }, "restarted".into()));
    }
    for counters in state.counters.seen() {
        let port = device.port(&counters.interface).filter(|it| device.parent_of(&it.interface).is_none());
        if let Some((port, changed)) = port.zip(when(Table::Counters, counters.last_change_seconds)) {
            let turn =
                if port.state == netsextant_model::state::LinkState::Up { Turn::Up } else { Turn::Down };
            let text =
                format!("interfaces {}: {} since then", port.interface, cell(&serde_json::json!(port.state)));
            let subject = subject(device.profile, Table::Interfaces, &port.interface);
            events.push(Event {
                subject,
                turn: Some(turn),
                ..event(Kind::Table(Table::Interfaces), changed, text)
            });
        }
    }
    for kind in &crate::sessions::SESSIONS {
        for row in state.each_row(kind.table) {
            let Some(changed) = when(kind.table, row.get("for_seconds").and_then(|it| it.as_u64())) else {
                continue;
            };
            let (turn, word) = if kind.is_up(Some(&row)) { (Turn::Up, "up") } else { (Turn::Down, "down") };
            let name = (kind.table.schema().name_of)(&row);
            let text = format!("{} {name}: {word} since then", kind.table.name());
            let subject = subject(device.profile, kind.table, &kind.peer(&row));
            events.push(Event {
                subject,
                row: Some(name),
                turn: Some(turn),
                ..event(Kind::Table(kind.table), changed, text)
            });
        }
    }
    events
}

/// None for an entry that is not notable, or that the table `commits` has.
pub fn of_log_entry(device: &str, profile: &Profile, entry: &Entry, when: Period) -> Option<Event> {
    let message = entry.message().lines().next()?.trim_start_matches([':', ' ']);
    let message = message.strip_prefix(device).and_then(|rest| rest.strip_prefix(' ')).unwrap_or(message);
    let text = format!("logged: {}", excerpt(message, MOST_LOG_CHARS));
    let Some(occurrence) = entry.occurrence() else {
        let subject = message.into();
        let is_told = entry.is_notable() && !entry.is_of_a_commit();
        return is_told.then(|| Event { subject, ..Event::new(device, Kind::Log, when, text, Source::Log) });
    };
    let table = match occurrence.subject {
        Subject::Link => Table::Interfaces,
        Subject::Bgp => Table::Bgp,
        Subject::Ospf => Table::Ospf,
        Subject::Isis => Table::Isis,
        Subject::Eigrp => Table::Eigrp,
        Subject::Bfd => Table::Bfd,
        Subject::Ldp => Table::Ldp,
    };
    Some(Event {
        subject: subject(profile, table, occurrence.name),
        turn: Some(if occurrence.is_up { Turn::Up } else { Turn::Down }),
        ..Event::new(device, Kind::Table(table), when, text, Source::Log)
    })
}

pub fn of_commit(device: &str, commit: &Commit, when: Period) -> Event {
    let part = |lead: &str, text: &Option<String>| {
        text.as_ref().map(|it| format!("{lead}{}", excerpt(it, 400))).unwrap_or_default()
    };
    let author = Some(part("by ", &commit.user)).filter(|it| !it.is_empty());
    let text = format!(
        "configured {}{}{}{}",
        author.unwrap_or_else(|| "by an unnamed user".into()),
        part(" via ", &commit.via),
        part(", as ", &commit.id),
        part(": ", &commit.comment)
    );
    let subject = format!("{} {:?} {:?} {:?}", commit.time, commit.user, commit.via, commit.id);
    Event { subject, ..Event::new(device, Kind::Commit, when, text, Source::Commits) }
}

/// `fault` is why it stopped answering, or None where it answers again.
pub fn of_reachability(device: &str, fault: Option<&str>, when: Period) -> Event {
    let (turn, text) = match fault {
        Some(fault) => (Turn::Down, format!("stopped answering: {fault}")),
        None => (Turn::Up, "answers again".into()),
    };
    Event { turn: Some(turn), ..Event::new(device, Kind::Reachability, when, text, Source::History) }
}
