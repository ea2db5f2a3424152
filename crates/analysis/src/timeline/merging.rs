//! One event for one thing that happened, however many sources tell of it, and one for all the flaps of a link.

use std::collections::HashSet;

use indexmap::IndexMap;
use netsextant_model::state::Table;
use netsextant_model::time::{Period, in_full};

use super::{Event, Kind, Source, Turn};

/// Two sources may date one event this far apart: a link's protocol follows its carrier, and a session its link.
const SLACK_SECONDS: u64 = 3;
/// Fewer downs than this are told one by one.
const FEWEST_FLAPS: u64 = 2;
/// Where a device logs a commit only as its user leaves configuration mode, the lines may have acted this much earlier.
pub const SESSION_SECONDS: u64 = 120;
/// Of the other log entries of one device, the newest so many are told.
const MOST_LOG_MESSAGES: usize = 20;

pub fn merge(mut events: Vec<Event>) -> Vec<Event> {
    events.sort_by_key(|event| event.when.end);
    let mut by_device = IndexMap::<String, IndexMap<(Kind, String), Vec<Event>>>::new();
    for event in events {
        let subject =
            (event.kind, if event.kind == Kind::Restart { String::new() } else { event.subject.clone() });
        by_device.entry(event.device.clone()).or_default().entry(subject).or_default().push(event);
    }
    let mut merged = Vec::new();
    for subjects in by_device.into_values() {
        let mut own = Vec::new();
        for ((kind, subject), mut events) in subjects {
            match kind {
                // One that is read now may be in the history too.
                Kind::Commit => own.extend(events.into_iter().min_by_key(|it| it.when.seconds())),
                Kind::Restart => own.extend(without_doubles(events)),
                Kind::Log => own.extend(as_repeats(events)),
                Kind::Table(_) | Kind::Reachability => {
                    let turns = events.extract_if(.., |it| it.turn.is_some()).collect();
                    own.extend(by_row(turns).into_iter().flat_map(|it| count_flaps(without_doubles(it))));
                    let is_restless = events.len() > FEWEST_FLAPS as usize && !subject.is_empty();
                    if is_restless { own.extend(as_repeats(events)) } else { own.extend(events) }
                }
                Kind::OwnChange | Kind::Config | Kind::Daemon | Kind::NetBox => own.extend(events),
            }
        }
        merged.extend(shorten_log(name_authors(own)));
    }
    merged
}

/// A log's entries go with the subject's only row, or else stand apart.
fn by_row(events: Vec<Event>) -> Vec<Vec<Event>> {
    if events.iter().filter_map(|it| it.row.as_ref()).collect::<HashSet<_>>().len() < 2 {
        return vec![events];
    }
    let mut rows = IndexMap::<_, Vec<Event>>::new();
    events.into_iter().for_each(|event| rows.entry(event.row.clone()).or_default().push(event));
    rows.into_values().collect()
}

/// A log has each turn, an age only the last, and the history one for each two readings. So each adds only what those
/// before it have missed.
fn without_doubles(mut events: Vec<Event>) -> Vec<Event> {
    events.sort_by_key(|it| {
        (std::cmp::Reverse(it.sources.first().copied()), matches!(it.turn, Some(Turn::Bounced(_))))
    });
    let mut kept: Vec<Event> = Vec::new();
    for event in events {
        let is_near = |other: &Event| other.when.overlaps(event.when.widened(SLACK_SECONDS));
        let twin = match event.turn {
            // Only the entry just before, since a link may well go down again within seconds.
            _ if event.sources.contains(&Source::Log) => {
                // A link's carrier and its protocol are one thing, where a peer's two sessions are not.
                let is_one = |it: &Event| it.kind == Kind::Table(Table::Interfaces) || it.text == event.text;
                kept.last_mut().filter(|it| it.turn == event.turn && is_near(it) && is_one(it))
            }
            Some(Turn::Bounced(downs)) => {
                let seen: u64 = kept.iter().filter(|it| is_near(it)).map(downs_of).sum();
                if downs > seen {
                    kept.push(Event { turn: Some(Turn::Bounced(downs - seen)), ..event });
                }
                continue;
            }
            _ => kept
                .iter_mut()
                .rfind(|it| it.turn == event.turn && is_near(it) && it.sources.is_disjoint(&event.sources)),
        };
        match twin {
            Some(twin) => {
                twin.when = twin.when.within(event.when).unwrap_or(twin.when);
                if event.sources.contains(&Source::History) {
                    let logged = twin.sources.contains(&Source::Log).then(|| format!("; {}", twin.text));
                    twin.text = event.text + &logged.unwrap_or_default();
                }
                twin.sources.extend(event.sources);
            }
            None => kept.push(event),
        }
    }
    kept.sort_by_key(|it| it.when.end);
    kept
}

fn downs_of(event: &Event) -> u64 {
    match event.turn {
        Some(Turn::Down) => 1,
        Some(Turn::Bounced(downs)) => downs,
        Some(Turn::Up) | None => 0,
    }
}

fn count_flaps(events: Vec<Event>) -> Vec<Event> {
    // Two downs with no up between them are of two sessions.
    let turns = events.chunk_by(|a, b| a.turn == Some(Turn::Down) && b.turn == a.turn);
    let downs: u64 = turns.map(|run| downs_of(&run[0])).sum();
    let first = events.iter().position(|it| downs_of(it) > 0);
    let Some(first) = first.filter(|first| downs >= FEWEST_FLAPS && events.len() > first + 1) else {
        return events;
    };
    let (mut events, mut flaps) = (events, Vec::new());
    flaps.extend(events.drain(first..));
    let last =
        flaps.iter().rev().find(|it| !matches!(it.turn, Some(Turn::Bounced(_)))).and_then(|it| it.turn);
    let end = flaps.iter().map(|it| it.when.end).max().unwrap_or_default();
    let state = match last {
        Some(Turn::Up) => ", and was then up",
        Some(Turn::Down) if flaps.last().is_some_and(|it| it.turn == last) => ", and was then down",
        _ => "",
    };
    if let Some(mut event) = folded(flaps) {
        event.text +=
            &format!(". It flapped: it went down at least {downs} times by {}{state}", in_full(end));
        events.push(event);
    }
    events
}

/// The first, with the times and sources of all.
fn folded(events: Vec<Event>) -> Option<Event> {
    let mut events = events.into_iter();
    let mut first = events.next()?;
    for later in events {
        first.repeats.push(later.when);
        first.sources.extend(later.sources);
    }
    Some(first)
}

fn as_repeats(events: Vec<Event>) -> Option<Event> {
    let last = events.last().map(|it| (it.text.clone(), it.when.end))?;
    let mut event = folded(events)?;
    if !event.repeats.is_empty() {
        let words = if last.0 == event.text { String::new() } else { format!(": {}", last.0) };
        event.text +=
            &format!(" ({} times in all, the last by {}{words})", event.repeats.len() + 1, in_full(last.1));
    }
    Some(event)
}

/// A difference between two readings of a configuration belongs to the commits between them.
fn name_authors(mut events: Vec<Event>) -> Vec<Event> {
    let differences: Vec<Event> = events.extract_if(.., |it| it.kind == Kind::Config).collect();
    let periods: Vec<Period> = differences.iter().map(|it| it.when).collect();
    for mut difference in differences {
        let between = |kind: Kind| -> Vec<usize> {
            let is_between = |it: &Event| it.kind == kind && it.acting(it.when).overlaps(difference.when);
            (0..events.len()).filter(|place| is_between(&events[*place])).collect()
        };
        let commits = Some(between(Kind::Commit))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| between(Kind::OwnChange));
        let times = commits.iter().map(|place| events[*place].when).reduce(Period::joined);
        let is_of_a_daemon =
            |it: &Event| it.kind == Kind::Daemon && it.when.widened(SLACK_SECONDS).overlaps(difference.when);
        // A session that seems to have changed nothing may have been open, and at work, since before the reading.
        let next = events.iter().filter(|it| it.is_logged_late && it.when.start > difference.when.end);
        let is_next_unexplained = next.min_by_key(|it| it.when).is_some_and(|next| {
            let acting = next.acting(next.when);
            periods.iter().all(|period| !period.overlaps(acting))
        });
        match commits[..] {
            _ if events.iter().any(is_of_a_daemon) => {
                difference.text =
                    "its running configuration differs, since it has only the lines of daemons that run"
                        .into();
            }
            [_, ..] if difference.may_lack_commits => {
                difference.text += " over the changes above, and perhaps others that its log no longer has";
            }
            [_, ..] if is_next_unexplained => {
                difference.text += " over the changes above, or in the session that ended next";
            }
            [only] if events[only].kind == Kind::Commit && events[only].lines.is_none() => {
                events[only].lines = difference.lines;
                events[only].sources.insert(Source::History);
                continue;
            }
            [] => difference.text += "; no commit that was read tells by whom",
            _ => difference.text += " over the changes above",
        }
        // It is told after the last of them.
        difference.when = times.map_or(difference.when, |all| Period::at(all.end));
        events.push(difference);
    }
    events
}

fn shorten_log(mut events: Vec<Event>) -> Vec<Event> {
    let mut messages: Vec<Event> = events.extract_if(.., |it| it.kind == Kind::Log).collect();
    messages.sort_by_key(|it| it.times().last());
    let older: Vec<Event> = messages.drain(..messages.len().saturating_sub(MOST_LOG_MESSAGES)).collect();
    if let Some(first) = older.iter().min_by_key(|it| it.when) {
        let text = format!("{} (with {} other messages, which get_logs shows)", first.text, older.len() - 1);
        events.push(Event { text: if older.len() > 1 { text } else { first.text.clone() }, ..first.clone() });
    }
    events.extend(messages);
    events
}
