//! The links that neighbours report, as text or as a drawing.

use indexmap::{IndexMap, IndexSet};
use netsextant_model::names::{self, excerpt};
use netsextant_model::state::Reading;
use netsextant_platforms::neighbors::{short, without_serial};
use serde_json::json;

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
            edges.entry(key).or_insert(Edge { ends, is_outside: name.is_none(), is_mutual }).is_mutual |=
                is_mutual;
        }
    }
    edges.into_values().collect()
}

pub fn draw(fleet: &Fleet, format: Format) -> Conclusion {
    let (edges, mut conclusion) = (edges(fleet), Conclusion::default());
    for device in fleet.all() {
        if matches!(device.state.neighbors, Reading::NotConfigured(_) | Reading::Unsupported(_)) {
            conclusion.note(&device.name, "it runs neither LLDP nor CDP, so its links may be missing");
        }
    }
    let linked: IndexSet<&str> =
        edges.iter().flat_map(|edge| &edge.ends).map(|end| end.device.as_str()).collect();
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
    for Edge { ends: [near, far], is_outside, is_mutual } in &edges {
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
        conclusion.rows.push(json!({
            "device": near.device, "interface": near.interface, "neighbor": far.device, "neighbor_interface": far.interface,
            "in_inventory": !is_outside, "heard_by_both": is_mutual,
            "neighbor_was_read": !is_unread(&far.device),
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
