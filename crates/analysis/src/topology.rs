//! The links that neighbours report, as text or as a drawing.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use netsextant_model::names::{self, excerpt};
use netsextant_model::state::{DiscoveryProtocol, Reading};
use netsextant_platforms::neighbors::{short, without_serial};
use serde_json::json;

use super::groups::Groups;
use super::{Conclusion, End, Fleet, counted};

pub const FORMATS: [&str; 3] = ["text", "mermaid", "dot"];
const UNKNOWN_PORT: &str = "?";

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Mermaid,
    Dot,
}

struct Edge {
    ends: [End; 2],
    is_outside: bool,
    is_mutual: bool,
    is_by_lldp: bool,
}

fn edges(fleet: &Fleet) -> Vec<Edge> {
    let mut edges: IndexMap<[(String, String); 2], Edge> = IndexMap::new();
    for near in fleet.all() {
        for heard in near.state.neighbors.seen() {
            let name = fleet.resolve(&heard.neighbor);
            let known = name.and_then(|name| fleet.get(name));
            let told = heard.neighbor_interface.as_deref().unwrap_or(UNKNOWN_PORT);
            let far_port =
                known.and_then(|far| fleet.port_that_hears(far, near, &heard.interface)).map(String::from);
            let is_mutual = far_port.is_some();
            let far = End {
                device: name.unwrap_or(&heard.neighbor).into(),
                interface: far_port.unwrap_or_else(|| {
                    known.map_or_else(|| told.into(), |far| far.profile.naming.interfaces.full_name(told))
                }),
            };
            let ends = [End::of(near, &heard.interface), far];
            // LLDP and CDP may give one stranger's name with and without its domain.
            let far_name = name.map_or_else(|| short(without_serial(&heard.neighbor)), String::from);
            let mut key = [(&near.name, &ends[0]), (&far_name, &ends[1])]
                .map(|(device, end)| (device.to_lowercase(), fleet.key_of(&end.device, &end.interface).1));
            key.sort();
            let edge = edges.entry(key).or_insert(Edge {
                ends,
                is_outside: name.is_none(),
                is_mutual,
                is_by_lldp: false,
            });
            edge.is_mutual |= is_mutual;
            edge.is_by_lldp |= heard.protocol == DiscoveryProtocol::Lldp;
        }
    }
    edges.into_values().collect()
}

/// Takes out the links whose ports face several of our devices, since a switch that was not heard stands between
/// them, and gives those of each such segment. CDP passes through other vendors' switches, so it does not make
/// a segment of what LLDP shows to be a cable.
fn take_shared_segments(edges: &mut Vec<Edge>) -> Vec<Vec<Edge>> {
    let mut faced = HashMap::<End, [usize; 2]>::new();
    for edge in edges.iter().filter(|it| !it.is_outside) {
        for end in edge.ends.iter().filter(|end| end.interface != UNKNOWN_PORT) {
            let [all, by_lldp] = faced.entry(end.clone()).or_default();
            (*all, *by_lldp) = (*all + 1, *by_lldp + usize::from(edge.is_by_lldp));
        }
    }
    let is_shared = |edge: &mut Edge| {
        let count = |end: &End| faced.get(end).map_or(0, |counts| counts[usize::from(edge.is_by_lldp)]);
        !edge.is_outside && edge.ends.iter().any(|end| count(end) > 1)
    };
    let (shared, mut groups): (Vec<Edge>, _) = (edges.extract_if(.., is_shared).collect(), Groups::new());
    shared.iter().for_each(|Edge { ends: [near, far], .. }| groups.join(near.clone(), far.clone()));
    let mut segments = IndexMap::<usize, Vec<Edge>>::new();
    shared
        .into_iter()
        .for_each(|edge| segments.entry(groups.group_of(edge.ends[0].clone())).or_default().push(edge));
    segments.into_values().collect()
}

fn draw_segment(
    number: usize,
    segment: &[Edge],
    node: impl Fn(&End) -> usize,
    format: Format,
    conclusion: &mut Conclusion,
) {
    let ports: IndexSet<&End> = segment.iter().flat_map(|edge| &edge.ends).collect();
    match format {
        Format::Text => {
            let ports: Vec<String> = ports.iter().map(ToString::to_string).collect();
            return conclusion
                .say(format!("one shared segment, with no cable between them: {}", ports.join(", ")));
        }
        Format::Mermaid => conclusion.say(format!("  s{number}((\"shared segment\"))")),
        Format::Dot => conclusion.say(format!("  s{number} [label=\"shared segment\", style=dashed];")),
    }
    for end in ports {
        conclusion.say(match format {
            Format::Mermaid => format!("  n{} -.-|\"{}\"| s{number}", node(end), for_mermaid(&end.interface)),
            _ => format!(
                "  n{} -- s{number} [taillabel=\"{}\", style=dashed];",
                node(end),
                for_dot(&end.interface)
            ),
        });
    }
}

pub fn draw(fleet: &Fleet, format: Format) -> Conclusion {
    let (mut edges, mut conclusion) = (edges(fleet), Conclusion::default());
    let segments = take_shared_segments(&mut edges);
    let heard = || {
        edges.iter().map(|it| (it, None)).chain(
            segments.iter().zip(1..).flat_map(|(all, number)| all.iter().map(move |it| (it, Some(number)))),
        )
    };
    for device in fleet.all() {
        if matches!(device.state.neighbors, Reading::NotConfigured(_) | Reading::Unsupported(_)) {
            conclusion.note(&device.name, "it runs neither LLDP nor CDP, so its links may be missing");
        }
    }
    let linked: IndexSet<&str> =
        heard().flat_map(|(edge, _)| &edge.ends).map(|end| end.device.as_str()).collect();
    let nodes: IndexSet<&str> =
        fleet.all().map(|it| it.name.as_str()).chain(linked.iter().copied()).collect();
    let is_unread = |name: &str| fleet.get(name).is_none_or(|it| it.state.neighbors.has_gaps());
    let node = |end: &End| nodes.get_index_of(end.device.as_str()).unwrap_or_default();
    match format {
        Format::Text => conclusion.say(format!(
            "{} heard by LLDP or CDP. One that is down is not heard.{}",
            counted(edges.len(), "link"),
            if fleet.coverage.is_complete() { "" } else { " What was not read, above, may have more." }
        )),
        Format::Mermaid => conclusion.say("graph LR"),
        Format::Dot => conclusion.say("graph network {"),
    }
    for (number, name) in nodes.iter().enumerate() {
        match format {
            Format::Text => {}
            Format::Mermaid => conclusion.say(format!("  n{number}[\"{}\"]", for_mermaid(name))),
            Format::Dot => conclusion.say(format!("  n{number} [label=\"{}\"];", for_dot(name))),
        }
    }
    for Edge { ends: [near, far], is_outside, is_mutual, .. } in &edges {
        let (from, to) = (node(near), node(far));
        conclusion.say(match format {
            Format::Text if *is_outside => format!("{near} - {far} (not in the inventory)"),
            Format::Text if !is_mutual && is_unread(&far.device) => {
                format!("{near} - {far} (the neighbours of {} were not read)", far.device)
            }
            Format::Text if !is_mutual => format!("{near} - {far} (heard only by {})", near.device),
            Format::Text => format!("{near} - {far}"),
            Format::Mermaid => format!(
                "  n{from} ---|\"{} - {}\"| n{to}",
                for_mermaid(&near.interface),
                for_mermaid(&far.interface)
            ),
            Format::Dot => format!(
                "  n{from} -- n{to} [taillabel=\"{}\", headlabel=\"{}\"];",
                for_dot(&near.interface),
                for_dot(&far.interface)
            ),
        });
    }
    for (segment, number) in segments.iter().zip(1..) {
        draw_segment(number, segment, node, format, &mut conclusion);
    }
    for (Edge { ends: [near, far], is_outside, is_mutual, .. }, segment) in heard() {
        conclusion.rows.push(json!({
            "device": near.device, "interface": near.interface, "neighbor": far.device, "neighbor_interface": far.interface,
            "in_inventory": !is_outside, "heard_by_both": is_mutual,
            "neighbor_was_read": !is_unread(&far.device), "shared_segment": segment,
        }));
    }
    let (unread, alone): (Vec<&str>, Vec<&str>) =
        nodes.difference(&linked).copied().partition(|name| is_unread(name));
    match format {
        Format::Text => {
            for (title, devices) in [("no link heard", alone), ("links unknown", unread)] {
                if !devices.is_empty() {
                    conclusion.say(format!("{title}: {}", names::list(&devices)));
                }
            }
        }
        Format::Dot => conclusion.say("}"),
        Format::Mermaid => {}
    }
    conclusion
}

/// A neighbour chooses its own name, so all but the plainest characters become entities.
fn for_mermaid(text: &str) -> String {
    let escaped = |c: char| {
        if c.is_alphanumeric() || "-./ ".contains(c) { c.to_string() } else { format!("#{};", u32::from(c)) }
    };
    excerpt(text, 80).chars().map(escaped).collect()
}

fn for_dot(text: &str) -> String {
    excerpt(text, 80).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
