//! Makes one link of a port-channel's members.

use indexmap::IndexMap;
use netsextant_model::state::LinkState;

use super::graph::{Bundle, Link, Source, State};
use super::links::{Finder, combine, state_of, unbundled_state};
use crate::DeviceState;

/// A node, and its port-channel if one is known.
type Side = (usize, Option<String>);
/// A device that was read, and one of its port-channels.
type Lag<'a> = (&'a DeviceState, &'a str);

pub fn bundle(finder: &mut Finder) {
    let mut bundles: IndexMap<[Side; 2], Vec<Link>> = IndexMap::new();
    for mut link in std::mem::take(&mut finder.topology.links) {
        let mut sides = [0, 1].map(|end| (link.nodes[end], lag_at(finder, &link, end)));
        if sides.iter().all(|(_, lag)| lag.is_none()) {
            finder.topology.links.push(link);
            continue;
        }
        if sides[0] > sides[1] {
            sides.reverse();
            link.nodes.reverse();
            link.ports.reverse();
        }
        bundles.entry(sides).or_default().push(link);
    }
    // A member whose far port is not known belongs with the others between the same two devices.
    let is_half = |sides: &[Side; 2]| sides.iter().any(|(_, lag)| lag.is_none());
    let (halves, mut bundles): (IndexMap<_, _>, IndexMap<_, _>) =
        bundles.into_iter().partition(|(sides, _)| is_half(sides));
    for (half, members) in halves {
        let fits = |whole: &&[Side; 2]| {
            (0..2).all(|end| whole[end] == half[end] || (whole[end].0, None) == half[end])
        };
        let is_open = members.iter().all(|it| it.ports.contains(&None));
        let whole = is_open.then(|| bundles.keys().find(fits).cloned()).flatten();
        bundles.entry(whole.unwrap_or(half)).or_default().extend(members);
    }
    for (sides, members) in bundles {
        let link = join(finder, sides, members);
        finder.topology.links.push(link);
    }
}

fn device_at<'a>(finder: &Finder<'a>, node: usize) -> Option<&'a DeviceState> {
    finder.fleet.get(&finder.topology.nodes[node].name)
}

/// The port-channel that a link's end is, or is a member of.
fn lag_at(finder: &Finder, link: &Link, end: usize) -> Option<String> {
    let (device, port) = (device_at(finder, link.nodes[end])?, link.ports[end].as_deref()?);
    let own =
        || device.state.lags.seen().iter().find(|it| device.is_same(&it.lag, port)).map(|it| it.lag.as_str());
    device.lag_of(port).or_else(own).map(String::from)
}

/// `links` join two members, or else the two port-channels themselves.
fn join(finder: &mut Finder, sides: [Side; 2], links: Vec<Link>) -> Link {
    let lags: [Option<Lag>; 2] =
        sides.each_ref().map(|(node, lag)| device_at(finder, *node).zip(lag.as_deref()));
    let is_of_the_lag = |link: &&Link| {
        let mut ends = lags.iter().zip(&link.ports).filter_map(|(lag, port)| lag.zip(port.as_deref()));
        ends.any(|((device, lag), port)| device.is_same(lag, port))
    };
    let (whole, members): (Vec<&Link>, Vec<&Link>) = links.iter().partition(is_of_the_lag);
    let spare = spare_members(finder, lags, !whole.is_empty());
    let mut states: Vec<State> = members.iter().map(|it| it.state).collect();
    for place in 0..spare[0].len().max(spare[1].len()) {
        let ends = [0, 1].map(|end| state_of(lags[end]?.0, spare[end].get(place)?));
        states.push(combine(ends, Source::Heard));
    }
    let mut remarks = Vec::new();
    for end in 0..2 {
        let Some((device, lag)) = lags[end] else { continue };
        spare[end].iter().chain([&lag]).for_each(|port| finder.claim(&device.name, port));
        let ports =
            members.iter().filter_map(|it| it.ports[end].as_deref()).chain(spare[end].iter().copied());
        remarks.extend(faulty_members(device, &ports.collect::<Vec<_>>()));
    }
    let own = lags.map(|lag| lag.and_then(|(device, lag)| state_of(device, lag)));
    let has_lost_one = states.iter().any(|it| matches!(it, State::Down | State::Shut));
    // A member whose far end was not read works, if it keeps its port-channel up.
    let survives = has_lost_one && own.contains(&Some(State::Up));
    let works = |it: &&State| matches!(it, State::Up | State::Silent) || (survives && **it == State::Unknown);
    let up = states.iter().filter(works).count();
    let state =
        if own.contains(&Some(State::Shut)) || (has_lost_one && states.iter().all(|it| *it == State::Shut)) {
            State::Shut
        } else if own.contains(&Some(State::Down)) || (has_lost_one && up == 0) {
            State::Down
        } else if has_lost_one {
            State::PartlyDown
        } else {
            states.iter().copied().chain(whole.iter().map(|it| it.state)).max().unwrap_or(State::Unknown)
        };
    let only_port =
        |end: usize| links.first().filter(|_| links.len() == 1).and_then(|it| it.ports[end].clone());
    Link {
        nodes: sides.each_ref().map(|(node, _)| *node),
        ports: [0, 1].map(|end| sides[end].1.clone().or_else(|| only_port(end))),
        state,
        source: links.iter().map(|it| it.source).min().unwrap_or(Source::Heard),
        bundle: Some(Bundle { up, members: states.len() }).filter(|it| it.members > 0),
        is_management: false,
        remarks,
    }
}

/// At each end, the members that no link has claimed and that belong to this one. The worst come first, so that the two
/// ends of a failed member have the same place.
///
/// With MLAG a member may lead to another device, so both ends must be known to have as many to spare, unless the
/// port-channels themselves are known to face each other.
fn spare_members<'a>(
    finder: &Finder,
    lags: [Option<Lag<'a>>; 2],
    face_each_other: bool,
) -> [Vec<&'a str>; 2] {
    let spare = lags.map(|lag| {
        let (device, lag) = lag?;
        let mut members = device.members_of(lag);
        members.retain(|it| *it != lag && !finder.is_claimed(&device.name, it));
        members.sort_by_key(|it| std::cmp::Reverse(state_of(device, it)));
        Some(members)
    });
    let counts = || spare.iter().flatten().map(Vec::len);
    let agree = matches!(&spare, [Some(near), Some(far)] if near.len() == far.len());
    let count = counts().min().filter(|_| face_each_other || agree).unwrap_or(0);
    spare.map(|members| members.into_iter().flatten().take(count).collect())
}

/// `leaf1 Ethernet2 is suspended`. Where all members are simply down, the link's own state says so.
fn faulty_members(device: &DeviceState, members: &[&str]) -> Vec<String> {
    if members.iter().all(|it| device.port(it).is_some_and(|port| port.state == LinkState::Down)) {
        return Vec::new();
    }
    let remark = |member: &&str| {
        let state = state_of(device, member).filter(|it| it.is_a_fault())?;
        let unbundled = unbundled_state(device, member).filter(|_| state == State::Down);
        Some(format!(
            "{} {member} is {}",
            device.name,
            unbundled.map_or(state.name().into(), ToString::to_string)
        ))
    };
    members.iter().filter_map(remark).collect()
}
