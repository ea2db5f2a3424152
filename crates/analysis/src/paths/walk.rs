//! One direction: every device that some equal-cost path crosses, each asked once.

use std::collections::{BTreeSet, VecDeque};
use std::net::IpAddr;

use indexmap::IndexMap;
use netsextant_model::state::{Action, LinkState, NextHop, Route, Vrf};

use super::Tracer;
use crate::paths::Lookup;

const MOST_DEVICES: usize = 100;
const MOST_LOOKUPS_FOR_A_ROUTE: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    pub device: String,
    pub vrf: Vrf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Delivered,
    /// To a subnet where the host's MAC is not known.
    ReachesSubnet,
    NextHopSilent,
    NoRoute,
    Discard,
    Loop,
    InterfaceDown,
    Leaves,
    Tunnel,
    Unknown,
}

#[derive(Clone)]
pub struct Ending {
    pub outcome: Outcome,
    pub words: String,
}

pub struct Leg {
    pub hop: NextHop,
    pub next: Result<Vec<Node>, Ending>,
}

#[derive(Default)]
pub struct Step {
    pub depth: usize,
    pub route: Option<Route>,
    pub legs: Vec<Leg>,
    /// Where the packet goes no further than this device.
    pub ending: Option<Ending>,
}

pub struct Path {
    pub destination: IpAddr,
    pub steps: IndexMap<Node, Step>,
}

impl Outcome {
    pub fn because(self, words: String) -> Ending {
        Ending { outcome: self, words }
    }
}

impl Step {
    pub fn endings(&self) -> impl Iterator<Item = &Ending> {
        self.ending.iter().chain(self.legs.iter().filter_map(|leg| leg.next.as_ref().err()))
    }

    fn onward(&self) -> impl Iterator<Item = &Node> {
        self.legs.iter().flat_map(|leg| &leg.next).flatten()
    }
}

impl Path {
    pub fn is_delivered(&self) -> bool {
        self.steps.values().flat_map(Step::endings).all(|it| it.outcome == Outcome::Delivered)
    }

    pub fn arrival(&self) -> Option<&Node> {
        let has_arrived = |step: &Step| {
            step.endings().any(|it| matches!(it.outcome, Outcome::Delivered | Outcome::ReachesSubnet))
        };
        self.steps.iter().find(|(_, step)| has_arrived(step)).map(|(node, _)| node)
    }

    pub fn devices(&self) -> BTreeSet<&str> {
        self.steps.keys().map(|node| node.device.as_str()).collect()
    }

    /// Ends each leg that leads back to a device on the way to it.
    fn cut_loops(&mut self, trail: &mut Vec<usize>, cleared: &mut BTreeSet<usize>) {
        let Some(&here) = trail.last() else { return };
        for leg in 0..self.steps[here].legs.len() {
            let onward = self.steps[here].legs[leg].next.iter().flatten();
            for next in onward.filter_map(|node| self.steps.get_index_of(node)).collect::<Vec<_>>() {
                if let Some(start) = trail.iter().position(|place| *place == next) {
                    let names =
                        trail[start..].iter().chain([&next]).filter_map(|place| self.steps.get_index(*place));
                    let names: Vec<&str> = names.map(|(node, _)| node.device.as_str()).collect();
                    self.steps[here].legs[leg].next = Err(Outcome::Loop.because(names.join(" -> ")));
                } else if cleared.insert(next) {
                    trail.push(next);
                    self.cut_loops(trail, cleared);
                    trail.pop();
                }
            }
        }
    }
}

impl<L: Lookup> Tracer<L> {
    pub(super) async fn walk(&mut self, first: Node, destination: IpAddr) -> Path {
        let mut path = Path { destination, steps: IndexMap::new() };
        let mut queue = VecDeque::from([(first, 1, None)]);
        while let Some((node, depth, heading_for)) = queue.pop_front() {
            if path.steps.contains_key(&node) {
                continue;
            }
            let step = match path.steps.len() < MOST_DEVICES {
                true => self.step(&node, destination, heading_for).await,
                false => ended(
                    Outcome::Unknown,
                    format!("{} is past the limit of {MOST_DEVICES} devices", node.device),
                ),
            };
            let through = step.route.as_ref().and_then(|route| route.through);
            queue.extend(step.onward().map(|next| (next.clone(), depth + 1, through)));
            path.steps.insert(node, Step { depth, ..step });
        }
        path.cut_loops(&mut vec![0], &mut BTreeSet::from([0]));
        path
    }

    /// `heading_for` is the distant next hop of the device before.
    async fn step(&mut self, node: &Node, destination: IpAddr, heading_for: Option<IpAddr>) -> Step {
        let name = &node.device;
        self.catch_up_on(name).await;
        let own = self.fleet.holders(destination).find(|(device, it)| {
            device.name == *name && it.vrf == node.vrf.as_str() && it.state == LinkState::Up
        });
        if let Some((_, it)) = own {
            return ended(Outcome::Delivered, format!("{name} has it on {}", it.interface));
        }
        let mut route = match self.route(node, destination).await {
            Ok(Some(route)) => route,
            Ok(None) => {
                let is_in_transit =
                    |far: &IpAddr| self.fleet.holders(*far).all(|(device, _)| device.name != *name);
                let doubt = heading_for.filter(is_in_transit).map(|far| {
                    format!(" (if the device before sends it to {far} under an MPLS label, none is needed)")
                });
                let words = format!(
                    "{name} has no route to {destination}{}{}",
                    node.vrf.clause("in vrf"),
                    doubt.unwrap_or_default()
                );
                return ended(Outcome::NoRoute, words);
            }
            Err(cause) => {
                return ended(Outcome::Unknown, format!("{name}'s route could not be read: {cause}"));
            }
        };
        let mut legs = Vec::new();
        for (hop, ending) in self.resolve(node, &mut route, destination).await {
            let next = match (ending, hop.action) {
                (Some(ending), _) => Err(ending),
                (None, Action::Forward) => self.next_devices(node, &route, &hop, destination).await,
                (None, Action::Receive) => {
                    Err(Outcome::Delivered.because(format!("{name} takes it as its own")))
                }
                (None, Action::Discard) => Err(Outcome::Discard
                    .because(format!("{name} drops it, by its {} route {}", route.protocol, route.prefix))),
                (None, Action::Tunnel) => {
                    let far = hop.address.and_then(|address| self.fleet.holders(address).next());
                    let hint =
                        far.map(|(far, _)| format!("; trace on from {}", far.name)).unwrap_or_default();
                    Err(Outcome::Tunnel
                        .because(format!("{name} sends it under a label or in VXLAN ({hop}){hint}")))
                }
            };
            legs.push(Leg { hop, next });
        }
        Step { route: Some(route), legs, ..Step::default() }
    }

    /// Looks next hops up in their turn, until each has an interface.
    async fn resolve(
        &mut self,
        node: &Node,
        route: &mut Route,
        destination: IpAddr,
    ) -> Vec<(NextHop, Option<Ending>)> {
        let (mut resolved, mut lookups) = (Vec::<(NextHop, Option<Ending>)>::new(), 0);
        let mut open: VecDeque<NextHop> = route.next_hops.iter().cloned().collect();
        while let Some(hop) = open.pop_front() {
            if hop.action != Action::Forward || hop.interface.is_some() {
                if resolved.iter().all(|(known, _)| *known != hop) {
                    resolved.push((hop, None));
                }
                continue;
            }
            lookups += 1;
            let vrf = hop.vrf.as_deref().map_or(Some(node.vrf.clone()), Vrf::parse);
            let sought = hop.address.unwrap_or(destination);
            let found = match vrf {
                _ if lookups > MOST_LOOKUPS_FOR_A_ROUTE => {
                    Err("it is resolved through itself, or through too many others".into())
                }
                Some(vrf) => self.route(&Node { device: node.device.clone(), vrf }, sought).await,
                None => Err("the name of its VRF is not safe in a command".into()),
            };
            let ending = match found {
                Ok(Some(inner)) => {
                    let is_distant =
                        hop.address.is_some() && inner.next_hops.iter().any(|it| it.address.is_some());
                    // A VRF's next hop far away in another table is the other end of a VPN.
                    if is_distant && hop.vrf.is_some() {
                        resolved.push((NextHop { action: Action::Tunnel, ..hop }, None));
                        continue;
                    }
                    route.through = route.through.or(hop.address.filter(|_| is_distant));
                    let outer = |it: NextHop| NextHop {
                        address: it.address.or(hop.address),
                        vrf: it.vrf.or(hop.vrf.clone()),
                        ..it
                    };
                    open.extend(inner.next_hops.into_iter().map(outer));
                    continue;
                }
                Ok(None) => {
                    Outcome::NoRoute.because(format!("{} has no route to its next hop {sought}", node.device))
                }
                Err(cause) => Outcome::Unknown
                    .because(format!("{}'s next hop {sought} could not be resolved: {cause}", node.device)),
            };
            resolved.push((hop, Some(ending)));
        }
        resolved
    }
}

fn ended(outcome: Outcome, words: String) -> Step {
    Step { ending: Some(outcome.because(words)), ..Step::default() }
}
