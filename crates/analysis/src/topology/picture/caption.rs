//! The words around a picture, which is passed around alone: what was read, what has failed, and the path's verdict.

use indexmap::IndexMap;
use netsextant_model::names::{self, excerpt};
use netsextant_model::state::Reading;

use super::PictureOptions;
use super::diagram::{Diagram, tone_of};
use super::text::{Font, Text, Tone};
use crate::paths::{Course, Delivery};
use crate::topology::graph::{Presence, Source, State, Topology};
use crate::{DeviceState, Fleet, counted};

const MOST_FAULTS: usize = 12;
const MOST_CAUSES: usize = 6;
const MOST_NAMES: usize = 6;
const MOST_PATH_DETAILS: usize = 5;
const MOST_SENTENCE_CHARS: usize = 600;

pub struct Caption {
    /// What has failed, in one sentence.
    pub verdict: Text,
    pub counts: Text,
    /// Which devices answered, and what else limits the picture's meaning.
    pub coverage: Vec<Text>,
    /// Its verdict, and then how each direction ends.
    pub path: Vec<Text>,
    pub unread: Vec<Text>,
    pub faults: Vec<Text>,
    pub devices: usize,
    pub links: usize,
    pub failed_links: usize,
    pub folded: usize,
}

fn sentence(words: &str, font: Font, tone: Tone) -> Text {
    Text::new(&excerpt(words, MOST_SENTENCE_CHARS), usize::MAX, font, tone)
}

impl Caption {
    pub fn of(fleet: &Fleet, topology: &Topology, diagram: &Diagram, options: &PictureOptions) -> Self {
        let devices = topology.nodes.iter().filter(|it| it.presence != Presence::Segment).count();
        let links = topology.links.iter().filter(|it| it.source != Source::Path).count();
        let folds = diagram.shapes.iter().filter(|it| it.count > 1 && it.presence != Presence::Segment);
        let folded = folds.map(|it| it.count).sum();
        let mut counts = format!("{} and {}.", counted(devices, "device"), counted(links, "link"));
        if folded > 0 {
            counts += &format!(" {folded} devices share boxes.");
        }
        let all_faults = topology.link_faults();
        let mut faults: Vec<Text> = all_faults
            .iter()
            .take(MOST_FAULTS)
            .map(|it| sentence(&it.words, Font::Body, tone_of(it.state)))
            .collect();
        if all_faults.len() > MOST_FAULTS {
            let more =
                format!("and {} more, which get_topology lists as text", all_faults.len() - MOST_FAULTS);
            faults.push(sentence(&more, Font::Body, Tone::Plain));
        }
        if topology.idle_ports > 0 {
            let ports = counted(topology.idle_ports, "port");
            faults.push(sentence(
                &format!("not drawn: {ports} down with no sure sign of use, which check_health lists"),
                Font::Body,
                Tone::Muted,
            ));
        }
        Self {
            verdict: verdict(fleet, topology),
            counts: sentence(&counts, Font::Body, Tone::Muted),
            coverage: coverage(fleet, options),
            path: options.path.as_ref().map(path).unwrap_or_default(),
            unread: unread(topology),
            faults,
            devices,
            links,
            failed_links: all_faults.iter().filter(|it| it.state.has_failed()).count(),
            folded,
        }
    }

    pub fn summary(&self) -> Vec<String> {
        let first = format!("{} {}", self.counts.words, self.verdict.words);
        [first].into_iter().chain(self.path.iter().chain(&self.faults).map(|it| it.words.clone())).collect()
    }
}

fn verdict(fleet: &Fleet, topology: &Topology) -> Text {
    let mut parts = Vec::new();
    for state in [State::Down, State::PartlyDown, State::Silent, State::Shut, State::Unknown] {
        let count = topology.links.iter().filter(|it| it.state == state && it.source != Source::Path).count();
        let words = if state == State::Unknown { "of unknown state" } else { state.name() };
        let tone = tone_of(state).max(Tone::Warning);
        parts.extend((count > 0).then(|| (format!("{} {words}", counted(count, "link")), tone)));
    }
    let ports: usize = topology.nodes.iter().map(|it| it.down_ports.len()).sum();
    parts.extend((ports > 0).then(|| (format!("{} down", counted(ports, "port")), Tone::Failure)));
    let count = |is_so: fn(Presence) -> bool| topology.nodes.iter().filter(|it| is_so(it.presence)).count();
    let unreachable = count(|it| it == Presence::Unreachable);
    let unread = count(Presence::is_a_fault) - unreachable;
    parts.extend(
        (unreachable > 0).then(|| (format!("{} unreachable", counted(unreachable, "device")), Tone::Failure)),
    );
    parts.extend(
        (unread > 0).then(|| (format!("{} not fully read", counted(unread, "device")), Tone::Warning)),
    );
    let Some(tone) = parts.iter().map(|(_, tone)| *tone).max() else {
        let words = match fleet.all().next() {
            Some(_) => "No failed link was found on the devices that answered.",
            None => "No device was read.",
        };
        return sentence(words, Font::Strong, Tone::Plain);
    };
    let parts: Vec<&str> = parts.iter().map(|(words, _)| words.as_str()).collect();
    sentence(&format!("{}.", parts.join(", ")), Font::Strong, tone)
}

fn coverage(fleet: &Fleet, options: &PictureOptions) -> Vec<Text> {
    let coverage = &fleet.coverage;
    let mut words = format!("{} of {} answered", coverage.answered, coverage.total);
    if coverage.answered_in_part > 0 {
        words += &format!(", {} in part", coverage.answered_in_part);
    }
    let not_asked = fleet.inventory.names.len().saturating_sub(coverage.total);
    if not_asked > 0 {
        words += &format!(
            "; {not_asked} more in the inventory {} not in the target",
            if not_asked == 1 { "is" } else { "are" }
        );
    }
    words += &coverage
        .missing
        .as_ref()
        .map(|missing| format!("; there may be more: {missing}"))
        .unwrap_or_default();
    let mut lines = vec![format!("{}.", words.trim_end_matches('.'))];
    let lacks_lldp =
        |it: &&DeviceState| matches!(it.state.neighbors, Reading::NotConfigured(_) | Reading::Unsupported(_));
    let silent: Vec<&str> = fleet.all().filter(lacks_lldp).map(|it| it.name.as_str()).collect();
    if !silent.is_empty() {
        lines.push(format!(
            "Links may be missing where neither LLDP nor CDP runs: {}.",
            names::list_at_most(&silent, MOST_NAMES)
        ));
    }
    lines.iter().chain(&options.remarks).map(|it| sentence(it, Font::Body, Tone::Muted)).collect()
}

/// The devices that were not read whole, by why.
fn unread(topology: &Topology) -> Vec<Text> {
    let mut by_cause = IndexMap::<_, Vec<&str>>::new();
    for node in topology.nodes.iter().filter(|it| it.presence.is_a_fault()) {
        by_cause.entry((node.presence, &node.cause)).or_default().push(&node.name);
    }
    by_cause.sort_by_cached_key(|(presence, _), devices| (*presence, std::cmp::Reverse(devices.len())));
    let mut lines = Vec::new();
    for ((presence, cause), devices) in by_cause.iter().take(MOST_CAUSES) {
        let cause = cause
            .as_ref()
            .filter(|it| *it != presence.name())
            .map(|it| format!(" ({it})"))
            .unwrap_or_default();
        let tone = if *presence == Presence::Unreachable { Tone::Failure } else { Tone::Warning };
        lines.push(sentence(
            &format!("{}: {}{cause}", presence.name(), names::list_at_most(devices, MOST_NAMES)),
            Font::Body,
            tone,
        ));
    }
    let more: usize = by_cause.values().skip(MOST_CAUSES).map(Vec::len).sum();
    lines.extend((more > 0).then(|| {
        sentence(&format!("and {} not fully read", counted(more, "more device")), Font::Body, Tone::Warning)
    }));
    lines
}

fn path(course: &Course) -> Vec<Text> {
    let (verdict, tone) = match course.delivery {
        Delivery::Delivered => {
            (format!("The path {} is delivered, there and back.", course.name), Tone::Path)
        }
        Delivery::Unproven(_) => {
            (format!("It is not certain that the path {} is delivered.", course.name), Tone::Warning)
        }
        Delivery::Failed(_) => (format!("The path {} fails.", course.name), Tone::Failure),
    };
    let mut lines = vec![sentence(&verdict, Font::Strong, tone)];
    for way in &course.ways {
        lines.push(sentence(&way.headline, Font::Body, Tone::Plain));
        lines.extend(
            way.details
                .iter()
                .take(MOST_PATH_DETAILS)
                .map(|it| sentence(&format!("- {it}"), Font::Body, Tone::Muted)),
        );
        if way.details.len() > MOST_PATH_DETAILS {
            let more =
                format!("- and {} more, which trace_path lists", way.details.len() - MOST_PATH_DETAILS);
            lines.push(sentence(&more, Font::Body, Tone::Muted));
        }
    }
    lines.extend(course.remarks.iter().map(|it| sentence(it, Font::Body, Tone::Muted)));
    lines
}
