//! A path as lines and rows.

use indexmap::IndexSet;
use netsextant_model::names;
use netsextant_model::state::Table;
use serde_json::{Value, json};

use super::Tracer;
use super::walk::{Ending, Leg, Outcome, Path, Step};
use crate::paths::Lookup;

impl Outcome {
    fn name(self) -> &'static str {
        match self {
            Self::Delivered => "delivered",
            Self::ReachesSubnet => "reaches its subnet",
            Self::NextHopSilent => "next hop does not answer",
            Self::NoRoute => "no route",
            Self::Discard => "discard",
            Self::Loop => "loop",
            Self::InterfaceDown => "interface down",
            Self::Leaves => "leaves the inventory",
            Self::Tunnel => "tunnel",
            Self::Unknown => "unknown",
        }
    }
}

impl<L: Lookup> Tracer<L> {
    pub(super) fn report(&mut self, direction: &str, from: &str, path: &Path) {
        let conclusion = &mut self.conclusion;
        let endings: Vec<&Ending> = path.steps.values().flat_map(Step::endings).collect();
        let outcomes: IndexSet<&str> = endings.iter().map(|it| it.outcome.name()).collect();
        let verdict = match outcomes.into_iter().collect::<Vec<_>>()[..] {
            [only] => only.to_owned(),
            ref several => format!("its equal-cost paths end differently: {}", several.join(", ")),
        };
        conclusion.say(format!("{direction}: {from} to {}: {verdict}", path.destination));
        conclusion.has_findings |= endings
            .iter()
            .any(|it| !matches!(it.outcome, Outcome::Delivered | Outcome::Leaves | Outcome::Tunnel));
        for (node, step) in &path.steps {
            if let Some(route) = &step.route {
                let through = route.through.map(|far| format!(" through {far}")).unwrap_or_default();
                let legs: Vec<String> = step.legs.iter().map(describe).collect();
                let (depth, device, vrf) = (step.depth, &node.device, node.vrf.clause("vrf"));
                conclusion.say_under(format!(
                    "{depth} {device}{vrf}: {} {}{through} -> {}",
                    route.prefix,
                    route.protocol,
                    legs.join(" | ")
                ));
            }
            conclusion.rows.push(json!({
                "direction": direction, "destination": path.destination, "hop": step.depth, "device": node.device, "vrf": node.vrf.as_str(),
                "prefix": step.route.as_ref().map(|it| it.prefix), "protocol": step.route.as_ref().map(|it| &it.protocol),
                "next_hops": step.legs.iter().map(row).collect::<Vec<_>>(),
                "endings": step.endings().map(|it| json!({"outcome": it.outcome.name(), "detail": it.words})).collect::<Vec<_>>(),
            }));
        }
        let lines: IndexSet<String> =
            endings.iter().map(|it| format!("{}: {}", it.outcome.name(), it.words)).collect();
        lines.iter().for_each(|line| conclusion.say_under(line));
        let lacks_arp = |device: &&str| {
            self.tables.get(&((*device).to_owned(), Table::Arp)).is_some_and(|it| it.arp.has_gaps())
        };
        let unchecked: Vec<&str> = path.devices().into_iter().filter(lacks_arp).collect();
        if !unchecked.is_empty() {
            conclusion.has_findings = true;
            conclusion.say_under(format!(
                "not checked: whether the next hops of {} answer, as ARP could not be read there",
                names::list(&unchecked)
            ));
        }
    }
}

fn devices(leg: &Leg) -> Vec<&str> {
    leg.next.iter().flatten().map(|node| node.device.as_str()).collect()
}

fn describe(leg: &Leg) -> String {
    match devices(leg)[..] {
        [] => leg.hop.to_string(),
        ref some => format!("{} ({})", leg.hop, some.join(", ")),
    }
}

fn row(leg: &Leg) -> Value {
    json!({"action": leg.hop.action, "interface": leg.hop.interface, "address": leg.hop.address, "devices": devices(leg)})
}
