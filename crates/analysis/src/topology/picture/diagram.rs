//! The boxes and lines of a picture, with their words, before they have places.

use indexmap::{IndexMap, IndexSet};
use netsextant_model::names::{self, excerpt, natural_order};
use netsextant_model::state::rough_time;

use super::marks::{Marks, NodeMark};
use super::text::{Font, Text, Tone, short_port, size_of};
use super::tiers::Tiers;
use crate::counted;
use crate::paths::Fate;
use crate::topology::graph::{Link, Node, Presence, Source, State, Topology};

const MOST_NAME_CHARS: usize = 28;
const MOST_DETAIL_CHARS: usize = 20;
const MOST_STATE_CHARS: usize = 48;
const MOST_PORT_CHARS: usize = 18;
const MOST_TOOLTIP_ITEMS: usize = 12;
const MOST_TOOLTIP_NAMES: usize = 100;
const MOST_STOPS: usize = 3;

pub struct Diagram {
    pub shapes: Vec<Shape>,
    pub lines: Vec<Line>,
}

/// The box of one device, or of several.
pub struct Shape {
    /// How many it stands for.
    pub count: usize,
    pub presence: Presence,
    /// None if it has no link.
    pub tier: Option<usize>,
    pub texts: Vec<Text>,
    pub tooltip: Vec<String>,
    pub is_on_the_path: bool,
    /// The worst way in which the path ends here.
    pub fate: Option<Fate>,
}

/// One link, or all like links between two boxes.
pub struct Line {
    pub shapes: [usize; 2],
    pub look: Look,
    pub is_structural: bool,
    /// The box that the path comes from.
    pub path_from: Option<usize>,
    /// What may stand on it, from the fullest form to the shortest. There is a list for each box, that has its port first.
    pub labels: [Vec<Vec<Text>>; 2],
    pub ports: [Option<Text>; 2],
    pub tooltip: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Look {
    pub stroke: Stroke,
    pub is_a_bundle: bool,
    pub path: Option<Direction>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stroke {
    Management,
    Up,
    /// It is up, and LLDP does not show it.
    Inferred,
    Unknown,
    /// There is only the path.
    NoLink,
    Shut,
    Silent,
    PartlyDown,
    Down,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    There,
    Back,
}

impl Diagram {
    pub fn of(topology: &Topology, tiers: &Tiers, marks: &Marks, groups: Vec<Vec<usize>>) -> Self {
        let mut shape_of = vec![0; topology.nodes.len()];
        for (shape, group) in groups.iter().enumerate() {
            group.iter().for_each(|node| shape_of[*node] = shape);
        }
        let mut within = vec![Vec::new(); groups.len()];
        let mut between = IndexMap::<_, Vec<usize>>::new();
        for (place, link) in topology.links.iter().enumerate() {
            let [one, other] = link.nodes.map(|node| shape_of[node]);
            let path =
                marks.links.get(&place).map(|it| if it.is_back { Direction::Back } else { Direction::There });
            let look = Look { stroke: Stroke::of(link), is_a_bundle: link.bundle.is_some(), path };
            match one == other {
                true => within[one].push(link),
                false => between.entry(([one.min(other), one.max(other)], look)).or_default().push(place),
            }
        }
        // What has failed is drawn last, over the rest.
        between.sort_by_cached_key(|(shapes, look), _| {
            (look.stroke.is_a_fault(), look.path.is_some(), *look, *shapes)
        });
        let shapes = groups.iter().zip(within).map(|(group, within)| {
            let nodes: Vec<&Node> = group.iter().map(|it| &topology.nodes[*it]).collect();
            Shape::of(topology, &nodes, &within, tiers.of_node[group[0]], marks.nodes.get(&group[0]))
        });
        let lines = between.into_iter().map(|((shapes, look), places)| {
            let links: Vec<&Link> = places.iter().map(|it| &topology.links[*it]).collect();
            let ports = match links[..] {
                [only] => {
                    shapes.map(|shape| only.ports[usize::from(shape_of[only.nodes[0]] != shape)].as_deref())
                }
                _ => [None; 2],
            };
            let ports = ports.map(|port| {
                port.map(|it| Text::new(&short_port(it), MOST_PORT_CHARS, Font::Small, Tone::Muted))
            });
            Line {
                shapes,
                look,
                is_structural: places.iter().any(|it| tiers.is_structural[*it]),
                path_from: marks.links.get(&places[0]).map(|mark| shape_of[mark.from]),
                labels: shapes.map(|shape| labels_of(&links, look, shape_of[links[0].nodes[0]] != shape)),
                ports,
                tooltip: at_most(links.iter().map(|it| topology.describe(it)), links.len()),
            }
        });
        Self { shapes: shapes.collect(), lines: lines.collect() }
    }
}

impl Shape {
    fn of(
        topology: &Topology,
        nodes: &[&Node],
        within: &[&Link],
        tier: Option<usize>,
        mark: Option<&NodeMark>,
    ) -> Self {
        let (first, count) = (nodes[0], nodes.len());
        let state = |words: &str, tone| Text::new(words, MOST_STATE_CHARS, Font::SmallStrong, tone);
        let detail = |words: &str| Text::new(words, MOST_STATE_CHARS, Font::Small, Tone::Muted);
        let range = size_of_range(topology, nodes);
        let mut texts = names_of(nodes, range.is_some());
        if let Some(all) = range.filter(|all| *all > count) {
            texts.push(detail(&format!("{count} of these {all}")));
        } else if count > 1 {
            texts.push(detail(&counted(
                count,
                if first.presence == Presence::Segment { "segment" } else { "device" },
            )));
        }
        texts.extend(match first.presence {
            Presence::Answered => first
                .model
                .as_ref()
                .filter(|_| count == 1)
                .map(|it| Text::new(it, MOST_DETAIL_CHARS, Font::Small, Tone::Muted)),
            Presence::Segment => None,
            Presence::Unreachable => Some(state(first.presence.name(), Tone::Failure)),
            presence if presence.is_a_fault() => Some(state(presence.name(), Tone::Warning)),
            presence => Some(detail(presence.name())),
        });
        let down_ports = nodes.iter().flat_map(|node| node.down_ports.iter().map(move |it| (node, it)));
        match down_ports.clone().collect::<Vec<_>>()[..] {
            [] => {}
            [(_, only)] => {
                texts.push(state(&format!("{} {}", short_port(&only.interface), only.state), Tone::Failure))
            }
            ref several => texts.push(state(&format!("{} ports down", several.len()), Tone::Failure)),
        }
        let mut states = IndexMap::<State, usize>::new();
        within.iter().for_each(|link| *states.entry(link.state).or_default() += 1);
        for (link_state, links) in states {
            let place = if count == 1 { "to itself" } else { "among them" };
            texts.push(match link_state {
                State::Up => detail(&format!("{} {place}", counted(links, "link"))),
                _ => state(
                    &format!("{} {place}: {}", counted(links, "link"), link_state.name()),
                    tone_of(link_state),
                ),
            });
        }
        texts.extend(mark.map(path_texts).unwrap_or_default());

        let names: Vec<&str> = nodes.iter().map(|it| it.name.as_str()).collect();
        let mut tooltip = vec![format!(
            "{}: {}",
            excerpt(&names::list_at_most(&names, MOST_TOOLTIP_NAMES), 4000),
            first.presence.name()
        )];
        let causes: IndexSet<&String> = nodes.iter().filter_map(|it| it.cause.as_ref()).collect();
        let ports =
            down_ports.map(|(node, port)| format!("{}: {} {}", port.state, node.name, port.interface));
        let links =
            within.iter().filter(|it| count == 1 || it.state.is_a_fault()).map(|it| topology.describe(it));
        let rest: Vec<String> = causes.into_iter().cloned().chain(ports).chain(links).collect();
        tooltip.extend(at_most(rest.iter().cloned(), rest.len()));
        Self {
            count,
            presence: first.presence,
            tier,
            texts,
            tooltip,
            is_on_the_path: mark.is_some_and(|it| it.is_on_the_way_there),
            fate: mark.and_then(|it| it.stops.iter().map(|(_, stop)| stop.fate).max()),
        }
    }

    /// Its width and its height.
    pub fn size(&self) -> (f64, f64) {
        let (width, height) = size_of(&self.texts);
        (box_width(width), (height + 12.0).max(44.0))
    }
}

fn box_width(text_width: f64) -> f64 {
    (text_width + 16.0).max(84.0)
}

/// Of the box of `count` devices, the first of which has this name.
pub fn rough_width(name: &str, count: usize) -> f64 {
    let width = Text::new(name, MOST_NAME_CHARS, Font::Name, Tone::Plain).width();
    box_width(if count > 1 { width + 100.0 } else { width })
}

/// How many nodes have a name from that of the first of `nodes` to that of the last, if most of those are meant.
fn size_of_range(topology: &Topology, nodes: &[&Node]) -> Option<usize> {
    let [first, .., last] = nodes else { return None };
    let is_in_range = |node: &&Node| {
        letters(&node.name).eq(letters(&first.name))
            && natural_order(&first.name, &node.name).is_le()
            && natural_order(&node.name, &last.name).is_le()
    };
    let size = topology.nodes.iter().filter(is_in_range).count();
    (first.name != last.name && nodes.iter().all(is_in_range) && size * 3 <= nodes.len() * 5).then_some(size)
}

/// `leaf1 to leaf48`, or else as many names as there is room for.
fn names_of(nodes: &[&Node], is_a_range: bool) -> Vec<Text> {
    let name = |words: &str, more| Text::new(words, MOST_NAME_CHARS + more, Font::Name, Tone::Plain);
    let is_short = |words: &str| words.chars().count() <= MOST_DETAIL_CHARS;
    let [first, .., last] = nodes else { return vec![name(&nodes[0].name, 0)] };
    let all = nodes.iter().take(MOST_DETAIL_CHARS).map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
    let rest = match is_a_range {
        true => format!("to {}", last.name),
        false if is_short(&all) => return vec![name(&all, 0)],
        false => "and others".into(),
    };
    let whole = format!("{} {rest}", first.name);
    if is_short(&whole) { vec![name(&whole, 0)] } else { vec![name(&first.name, 0), name(&rest, 3)] }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !c.is_ascii_digit())
}

fn path_texts(mark: &NodeMark) -> Vec<Text> {
    let text = |words: &str, tone| Text::new(words, MOST_STATE_CHARS, Font::SmallStrong, tone);
    let mut texts = Vec::from_iter(mark.hop.map(|hop| text(&format!("hop {hop}"), Tone::Path)));
    let mut stops: Vec<_> =
        mark.stops.iter().filter(|(is_back, stop)| !is_back || stop.fate != Fate::Delivered).collect();
    stops.sort_by_key(|(is_back, stop)| (std::cmp::Reverse(stop.fate), *is_back));
    for (is_back, stop) in stops.into_iter().take(MOST_STOPS) {
        let (subject, outcome) = (if *is_back { "reply" } else { "path" }, stop.outcome);
        let place = if stop.is_in_a_tunnel { " in tunnel" } else { "" };
        texts.push(match stop.fate {
            Fate::Delivered => text(outcome, Tone::Path),
            Fate::Uncertain => text(&format!("{subject}{place}: {outcome}"), Tone::Warning),
            Fate::Stopped => text(&format!("{subject} stops{place}: {outcome}"), Tone::Failure),
        });
    }
    texts
}

fn labels_of(links: &[&Link], look: Look, is_reversed: bool) -> Vec<Vec<Text>> {
    let (first, tone) = (links[0], tone_of(links[0].state));
    let state = |words: &str| Text::new(words, MOST_STATE_CHARS, Font::SmallStrong, tone);
    let detail = |words: &str| Text::new(words, MOST_STATE_CHARS, Font::Small, Tone::Muted);
    let port = |name: &String| Text::new(&short_port(name), MOST_PORT_CHARS, Font::Small, Tone::Plain).words;
    let several = counted(links.len(), if look.is_a_bundle { "port-channel" } else { "link" });
    let age = links
        .iter()
        .filter_map(|it| if let Source::History(age) = it.source { Some(age) } else { None })
        .max();
    let age = age.map(|age| detail(&format!("heard {} ago", rough_time(age))));
    match (look.stroke, links.len(), first.bundle) {
        (Stroke::NoLink, ..) => vec![vec![detail("no link known")]],
        (stroke, 1, bundle) if stroke.is_a_fault() => {
            let ends = if is_reversed { [1, 0] } else { [0, 1] };
            let mut ports = Vec::from(ends.map(|end| first.ports[end].as_ref().map_or("?".into(), port)));
            if bundle.is_some() {
                ports.dedup();
            }
            let brief: Vec<Text> = [state(&first.state_in_brief())].into_iter().chain(age).collect();
            let mut full = brief.clone();
            full.insert(1, Text { tone: Tone::Plain, ..detail(&ports.join(" - ")) });
            vec![full, brief]
        }
        (stroke, ..) if stroke.is_a_fault() => {
            vec![
                [state(first.state.name()), Text { tone: Tone::Plain, ..detail(&several) }]
                    .into_iter()
                    .chain(age)
                    .collect(),
            ]
        }
        (_, 1, Some(bundle)) => vec![vec![detail(&format!("{}x", bundle.members))]],
        (_, 1, None) => Vec::new(),
        _ => vec![vec![detail(&several)]],
    }
}

pub fn tone_of(state: State) -> Tone {
    match state {
        State::Down => Tone::Failure,
        State::PartlyDown | State::Silent => Tone::Warning,
        State::Up | State::Unknown | State::Shut => Tone::Plain,
    }
}

fn at_most(items: impl Iterator<Item = String>, count: usize) -> Vec<String> {
    let more = (count > MOST_TOOLTIP_ITEMS).then(|| format!("and {} more", count - MOST_TOOLTIP_ITEMS));
    items.take(MOST_TOOLTIP_ITEMS).map(|it| excerpt(&it, 1000)).chain(more).collect()
}

impl Stroke {
    fn of(link: &Link) -> Self {
        match (link.state, link.source) {
            (_, Source::Path) => Self::NoLink,
            (State::Up, _) if link.is_management => Self::Management,
            (State::Up, Source::Heard) => Self::Up,
            (State::Up, _) => Self::Inferred,
            (State::Unknown, _) => Self::Unknown,
            (State::Shut, _) => Self::Shut,
            (State::Silent, _) => Self::Silent,
            (State::PartlyDown, _) => Self::PartlyDown,
            (State::Down, _) => Self::Down,
        }
    }

    pub fn is_a_fault(self) -> bool {
        self >= Self::Shut
    }
}
