//! Which events belong together, and in what order. Nearness in time and in the network makes a group, which suggests
//! a common cause and does not prove one.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use netsextant_model::state::Table;
use netsextant_model::time::Period;

use super::merging::SESSION_SECONDS;
use super::{Event, Kind};
use crate::{Fleet, Wiring};

/// An event that is known less exactly than this could join unrelated groups, so it only joins one.
const MOST_EXACT_SECONDS: u64 = 90;
const FOLLOWS_WITHIN_SECONDS: u64 = 60;
/// A session outlives its cause by its hold time, which for BGP is up to three minutes by default.
const SESSION_FOLLOWS_WITHIN_SECONDS: u64 = 200;

/// Each device with those that share a link or a BGP session with it, and with itself.
struct Neighborhood<'a>(HashMap<&'a str, BTreeSet<&'a str>>);

impl<'a> Neighborhood<'a> {
    fn of(fleet: &'a Fleet) -> Self {
        let mut pairs = Vec::new();
        for link in Wiring::of(fleet).links {
            pairs.extend(
                fleet
                    .get(&link.ends[0].device)
                    .zip(fleet.get(&link.ends[1].device))
                    .map(|(a, b)| (&*a.name, &*b.name)),
            );
        }
        for device in fleet.all() {
            let peers = device.state.bgp.seen().iter().filter_map(|it| it.peer.parse().ok());
            pairs.extend(
                peers.flat_map(|peer| fleet.holders(peer)).map(|(far, _)| (&*device.name, &*far.name)),
            );
            let heard = device.state.neighbors.seen().iter().filter_map(|it| fleet.resolve(&it.neighbor));
            pairs.extend(heard.map(|far| (&*device.name, far)));
        }
        let mut neighbors = HashMap::<_, BTreeSet<_>>::new();
        for (one, other) in pairs {
            neighbors.entry(one).or_default().insert(other);
            neighbors.entry(other).or_default().insert(one);
        }
        Self(neighbors)
    }

    fn around<'b>(&'b self, device: &'b str) -> impl Iterator<Item = &'b str> {
        self.0.get(device).into_iter().flatten().copied().chain([device])
    }
}

/// Each event's place, with that of another of its group. The first of a group has its own.
struct Groups(Vec<usize>);

impl Groups {
    fn first_of(&mut self, mut place: usize) -> usize {
        while self.0[place] != place {
            self.0[place] = self.0[self.0[place]];
            place = self.0[place];
        }
        place
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first_of(one), self.first_of(other));
        self.0[one.max(other)] = one.min(other);
    }
}

/// A route changes far from its cause.
fn reaches_everywhere(event: &Event) -> bool {
    matches!(
        event.kind,
        Kind::Table(Table::Routes | Table::Labels | Table::Vxlan | Table::Bgp | Table::BgpFamilies)
    ) && event.turn.is_none()
}

/// What a person does follows from nothing that came before.
fn is_a_change(event: &Event) -> bool {
    matches!(event.kind, Kind::OwnChange | Kind::Commit | Kind::Config)
}

/// A change of nothing but descriptions causes nothing.
fn is_cosmetic(event: &Event) -> bool {
    let Some(lines) = event.lines.as_ref().filter(|_| matches!(event.kind, Kind::Commit | Kind::Config))
    else {
        return false;
    };
    let mut changed = lines.as_str().lines().filter(|line| line.starts_with(['+', '-'])).peekable();
    changed.peek().is_some() && changed.all(|line| line.contains(" description "))
}

/// The oldest first, and each with its likeliest cause first.
pub fn groups(fleet: &Fleet, events: Vec<Event>) -> Vec<Vec<Event>> {
    let (neighborhood, mut groups) = (Neighborhood::of(fleet), Groups((0..events.len()).collect()));
    let related = events.iter().enumerate().filter(|(_, event)| !is_cosmetic(event));
    let times = related.flat_map(|(place, event)| event.times().map(move |when| (when, place)));
    let (exact, vague): (Vec<_>, Vec<_>) = times.partition(|(when, _)| when.seconds() <= MOST_EXACT_SECONDS);
    join_neighbors(&events, &exact, &neighborhood, &mut groups);

    let mut exact_on = HashMap::<&str, Vec<(Period, usize)>>::new();
    exact.iter().for_each(|it| exact_on.entry(&events[it.1].device).or_default().push(*it));
    let mut unplaced = Vec::new();
    for (when, place) in vague {
        let mut groups_among = |times: &mut dyn Iterator<Item = &(Period, usize)>| -> BTreeSet<usize> {
            let could_cause_it = |(time, other): &&(Period, usize)| {
                time.overlaps(when) && !matches!(events[*other].kind, Kind::Log | Kind::NetBox)
            };
            times.filter(could_cause_it).map(|(_, other)| groups.first_of(*other)).collect()
        };
        let device = events[place].device.as_str();
        let mut candidates = groups_among(&mut exact_on.get(device).into_iter().flatten());
        if candidates.is_empty() {
            candidates =
                groups_among(&mut neighborhood.around(device).filter_map(|it| exact_on.get(it)).flatten());
        }
        if candidates.is_empty() && reaches_everywhere(&events[place]) {
            candidates = groups_among(&mut exact.iter());
        }
        match candidates.first().filter(|_| candidates.len() == 1) {
            Some(only) => groups.join(place, *only),
            None => unplaced.push((when, place)),
        }
    }
    join_neighbors(&events, &unplaced, &neighborhood, &mut groups);

    let mut members = IndexMap::<usize, Vec<Event>>::new();
    for (place, event) in events.into_iter().enumerate() {
        members.entry(groups.first_of(place)).or_default().push(event);
    }
    let mut ordered: Vec<Vec<Event>> = members.into_values().map(in_order).collect();
    ordered.sort_by_key(|group| group.iter().map(|it| it.when.end).min());
    ordered
}

/// Joins each of `times` to those at the same time on its device and its neighbours, or else to the last just before it.
fn join_neighbors(
    events: &[Event],
    times: &[(Period, usize)],
    neighborhood: &Neighborhood,
    groups: &mut Groups,
) {
    let mut times: Vec<(Period, usize)> =
        times.iter().map(|&(when, place)| (events[place].acting(when), place)).collect();
    times.sort_by_key(|&(when, place)| (reaches_everywhere(&events[place]), when));
    let (local, far_reaching) =
        times.split_at(times.partition_point(|it| !reaches_everywhere(&events[it.1])));
    let mut last_on = HashMap::<&str, (Period, usize)>::new();
    for &(when, place) in local {
        let event = &events[place];
        let follows_within = match event.kind {
            _ if is_a_change(event) || when.seconds() > MOST_EXACT_SECONDS + SESSION_SECONDS => 0,
            Kind::Table(table) if event.turn.is_some() && table != Table::Interfaces => {
                SESSION_FOLLOWS_WITHIN_SECONDS
            }
            _ => FOLLOWS_WITHIN_SECONDS,
        };
        let before = neighborhood.around(&event.device).filter_map(|device| last_on.get(device));
        let (at_once, earlier): (Vec<&(Period, usize)>, Vec<_>) =
            before.partition(|(last, _)| last.overlaps(when));
        let earlier = earlier
            .into_iter()
            .filter(|(last, _)| at_once.is_empty() && last.widened(follows_within).overlaps(when));
        let latest = earlier.max_by_key(|(last, _)| last.end);
        at_once.into_iter().chain(latest).for_each(|(_, other)| groups.join(place, *other));
        let last = last_on.entry(&event.device).or_insert((when, place));
        if when.end > last.0.end {
            *last = (when, place);
        }
    }
    let mut previous: Option<(Period, usize)> = None;
    for &(when, place) in far_reaching {
        let is_near = |(time, other): &&(Period, usize)| {
            time.widened(FOLLOWS_WITHIN_SECONDS).overlaps(when)
                && !matches!(events[*other].kind, Kind::Log | Kind::NetBox)
        };
        let earlier = local[..local.partition_point(|(time, _)| time.start <= when.end)].iter().rev();
        if let Some((_, other)) = earlier.chain(&previous).find(is_near) {
            groups.join(place, *other);
        }
        previous = Some((when, place));
    }
}

/// By time where that is known, and otherwise with what can cause another before it.
fn in_order(mut events: Vec<Event>) -> Vec<Event> {
    events.sort_by(|a, b| {
        (a.kind.rank(), a.when.middle(), &a.device).cmp(&(b.kind.rank(), b.when.middle(), &b.device))
    });
    let mut ordered: Vec<Event> = Vec::new();
    for event in events {
        // A commit's own time may be late, which excuses it only before the events of a higher rank.
        let may_precede = |other: &Event| {
            let start = if other.kind.rank() < event.kind.rank() {
                other.acting(other.when).start
            } else {
                other.when.start
            };
            start <= event.when.end
        };
        let place = ordered.iter().rposition(may_precede).map_or(0, |place| place + 1);
        ordered.insert(place, event);
    }
    ordered
}
