//! A labelled packet, from router to router by their label tables. Where a table can't be read, the IP route to the
//! tunnel's far end stands in for it.

use std::collections::{HashSet, VecDeque};
use std::net::IpAddr;

use ipnet::IpNet;
use netsextant_model::state::{
    Action, DEFAULT_VRF, Encapsulation, FIRST_LABEL, Label, LabelAction, NextHop, Route, Table, Tunnel, Vrf,
};

use super::next_device::Target;
use super::reading::Doubt;
use super::tunnel::{Transit, Underlay};
use super::walk::{Ending, MOST_DEVICES, Node, Outcome};
use super::{Lookup, Tracer};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    Known(u32),
    /// Whichever labels lead to the far end.
    Transport,
    /// Whichever label the far end has given its VPN.
    Service,
}

/// Top first.
type Stack = Vec<Entry>;

/// One packet's way, as far as it has been followed.
struct Lsp {
    far_end: Option<IpAddr>,
    destination: IpAddr,
    /// Where it came from.
    vrf: Vrf,
    /// Each with the devices that it has crossed.
    open: VecDeque<(Node, Stack, Vec<String>)>,
    underlay: Underlay,
    exits: Vec<Node>,
}

/// What one router does with it.
enum Decision {
    /// By what, and to where with which labels.
    Send(String, Vec<(NextHop, Result<Stack, Ending>)>),
    Route(Vrf),
    End(Ending),
}

impl Lsp {
    fn is_of_a_vpn(&self) -> bool {
        !self.vrf.is_default()
    }

    fn broken(words: String) -> Ending {
        Outcome::NotCarried.because(words)
    }
}

impl<L: Lookup> Tracer<L> {
    pub(super) async fn through_lsp(
        &mut self,
        node: &Node,
        hop: &NextHop,
        labels: Vec<u32>,
        far_end: Option<IpAddr>,
        destination: IpAddr,
    ) -> (Underlay, Vec<Node>) {
        let title = format!("MPLS{}", far_end.map(|it| format!(" to {it}")).unwrap_or_default());
        let underlay = Underlay { title, from: node.device.clone(), ..Underlay::default() };
        let mut lsp = Lsp {
            far_end,
            destination,
            vrf: node.vrf.clone(),
            open: VecDeque::new(),
            underlay,
            exits: Vec::new(),
        };
        let (core, mut stack) = (
            Node { vrf: Vrf::default(), ..node.clone() },
            Stack::from_iter(labels.into_iter().map(Entry::Known)),
        );
        if hop.interface.is_some() && !stack.is_empty() {
            let plain = NextHop { action: Action::Forward, tunnel: None, vrf: None, ..hop.clone() };
            self.send(&mut lsp, &core, "push".into(), vec![(plain, Ok(stack))], &[]).await;
        } else {
            stack.extend((stack.is_empty() && lsp.is_of_a_vpn()).then_some(Entry::Service));
            stack.insert(0, Entry::Transport);
            lsp.open.push_back((core, stack, Vec::new()));
        }
        let mut seen = HashSet::new();
        while let Some((node, stack, trail)) = lsp.open.pop_front() {
            let decision = match () {
                _ if trail.contains(&node.device) => {
                    Decision::End(Outcome::Loop.because(format!("{} -> {}", trail.join(" -> "), node.device)))
                }
                _ if !seen.insert((node.clone(), stack.clone())) => continue,
                _ if seen.len() > MOST_DEVICES => Decision::End(
                    Outcome::Unknown
                        .because(format!("{} is past the limit of {MOST_DEVICES} devices", node.device)),
                ),
                _ => self.decide(&lsp, &node, &stack).await,
            };
            match decision {
                Decision::Send(matched, legs) => self.send(&mut lsp, &node, matched, legs, &trail).await,
                Decision::End(ending) => lsp.underlay.endings.push(ending),
                Decision::Route(vrf) => {
                    let exit = Node { vrf, ..node };
                    if !lsp.exits.contains(&exit) {
                        lsp.underlay.exits.push(exit.device.clone());
                        lsp.exits.push(exit);
                    }
                }
            }
        }
        (lsp.underlay, lsp.exits)
    }

    fn is_the_far_end(&self, lsp: &Lsp, device: &str) -> Option<bool> {
        Some(self.fleet.holders(lsp.far_end?).any(|(it, _)| it.name == device))
    }

    async fn decide(&mut self, lsp: &Lsp, node: &Node, stack: &[Entry]) -> Decision {
        let (name, mut stack) = (&node.device, stack.to_vec());
        self.catch_up_on(name).await;
        let is_the_far_end = self.is_the_far_end(lsp, name);
        loop {
            let Some((&top, rest)) = stack.split_first() else { return Decision::Route(node.vrf.clone()) };
            let is_the_vpns = lsp.is_of_a_vpn() && rest.is_empty();
            if is_the_vpns && is_the_far_end == Some(false) {
                let far = lsp.far_end.map(|it| it.to_string()).unwrap_or_default();
                return Decision::End(Lsp::broken(format!(
                    "{name} gets it with only the VPN's label, as the router before has no label for {far}"
                )));
            }
            stack = match top {
                Entry::Service => {
                    return self
                        .likely_vrf(name, &lsp.vrf, lsp.destination)
                        .await
                        .map_or_else(Decision::End, Decision::Route);
                }
                Entry::Transport if is_the_far_end == Some(true) => rest.to_vec(),
                Entry::Transport => return self.towards_far_end(lsp, node, rest).await,
                Entry::Known(..FIRST_LABEL) => rest.to_vec(),
                Entry::Known(label) => {
                    let state = self.table(name, Table::Labels).await;
                    let rows: Vec<&Label> =
                        state.labels.seen().iter().filter(|it| it.label == label).collect();
                    match rows.first() {
                        // A router's own prefix has a label that need not be in its table.
                        None if is_the_far_end == Some(true) && !is_the_vpns => rest.to_vec(),
                        None if state.labels.is_complete() => {
                            return Decision::End(Lsp::broken(format!(
                                "{name} has no entry for the label {label}"
                            )));
                        }
                        None => {
                            self.doubt(Doubt::Labels, name);
                            let unknown = if is_the_vpns {
                                Some(Entry::Service)
                            } else {
                                lsp.far_end.map(|_| Entry::Transport)
                            };
                            if unknown.is_none() && !rest.is_empty() {
                                return Decision::End(Outcome::Tunnel.because(format!(
                                    "{name}'s entry for the label {label} could not be read"
                                )));
                            }
                            unknown.into_iter().chain(rest.iter().copied()).collect()
                        }
                        Some(row) if row.action == Some(LabelAction::Lookup) && !rest.is_empty() => {
                            rest.to_vec()
                        }
                        Some(row) => match self.vrf_of(name, row, is_the_vpns) {
                            Some(vrf) => {
                                return Vrf::parse(&vrf).map_or_else(
                                    || {
                                        Decision::End(Outcome::Unknown.because(format!(
                                            "the name of its VRF on {name} is not safe in a command"
                                        )))
                                    },
                                    Decision::Route,
                                );
                            }
                            None if row.action == Some(LabelAction::Lookup) => vec![Entry::Service],
                            None => {
                                return Decision::Send(
                                    format!("label {label}"),
                                    rows.iter().map(|row| switch(name, row, rest)).collect(),
                                );
                            }
                        },
                    }
                }
            };
        }
    }

    /// For a label at which the tunnel ends: the VRF that it names, or that of the customer's port which it leads to.
    fn vrf_of(&self, device: &str, row: &Label, is_the_vpns: bool) -> Option<String> {
        if row.action == Some(LabelAction::Lookup) {
            return row.vrf.clone().or((!is_the_vpns).then(|| DEFAULT_VRF.into()));
        }
        self.fleet
            .get(device)?
            .vrf_of(row.interface.as_ref()?)
            .filter(|vrf| *vrf != DEFAULT_VRF)
            .map(String::from)
    }

    /// By the route to the far end, with the label that the route or the label table has for each next hop.
    async fn towards_far_end(&mut self, lsp: &Lsp, node: &Node, rest: &[Entry]) -> Decision {
        let name = &node.device;
        let Some(far_end) = lsp.far_end else {
            return Decision::End(
                Outcome::Tunnel
                    .because(format!("{name} sends it under labels whose far end could not be read")),
            );
        };
        let mut route = match self.route(node, far_end).await {
            Ok(Some(route)) => route,
            Ok(None) => {
                return Decision::End(Outcome::NoRoute.because(format!("{name} has no route to {far_end}")));
            }
            Err(cause) => {
                return Decision::End(
                    Outcome::Unknown.because(format!("{name}'s route could not be read: {cause}")),
                );
            }
        };
        let (state, mut legs) = (self.table(name, Table::Labels).await, Vec::new());
        let rows: Vec<&Label> =
            state.labels.seen().iter().filter(|it| it.prefix == Some(IpNet::from(far_end))).collect();
        let beneath = |top: Stack| Ok([&top[..], rest].concat());
        for (hop, ending) in self.resolve(node, &mut route, far_end).await {
            let row = rows.iter().find(|it| {
                it.next_hop == hop.address || it.next_hop.is_none() && it.interface == hop.interface
            });
            let stack = match (ending, &hop.tunnel, row) {
                (Some(ending), ..) => Err(ending),
                _ if hop.action == Action::Discard => {
                    Err(Outcome::Discard.because(format!("{name} drops it, by its route {}", route.prefix)))
                }
                (_, Some(Tunnel { encapsulation: Encapsulation::Mpls { labels }, .. }), _)
                    if !labels.is_empty() =>
                {
                    beneath(labels.iter().copied().map(Entry::Known).collect())
                }
                (.., Some(row)) => switch(name, row, rest).1,
                _ if state.labels.complete().is_some_and(<[Label]>::is_empty)
                    && !self.leads_to(&hop, far_end) =>
                {
                    Err(Lsp::broken(format!("{name} has no labels, so none for {far_end}")))
                }
                _ => {
                    self.doubt(Doubt::Labels, name);
                    beneath(vec![Entry::Transport])
                }
            };
            legs.push((NextHop { action: Action::Forward, tunnel: None, ..hop }, stack));
        }
        Decision::Send(format!("{} {}", route.prefix, route.protocol), legs)
    }

    /// Whether a next hop is on the device that has `address`.
    fn leads_to(&self, hop: &NextHop, address: IpAddr) -> bool {
        let mut next = hop.address.into_iter().flat_map(|it| self.fleet.holders(it));
        next.any(|(next, _)| self.fleet.holders(address).any(|(far, _)| far.name == next.name))
    }

    async fn send(
        &mut self,
        lsp: &mut Lsp,
        node: &Node,
        matched: String,
        legs: Vec<(NextHop, Result<Stack, Ending>)>,
        trail: &[String],
    ) {
        let mut transit = Transit { device: node.device.clone(), matched, legs: Vec::new() };
        let trail = [trail, std::slice::from_ref(&node.device)].concat();
        for (hop, stack) in legs {
            let stack = match stack {
                Ok(stack) => stack,
                Err(ending) => {
                    transit.legs.push((hop.to_string(), Vec::new()));
                    lsp.underlay.endings.push(ending);
                    continue;
                }
            };
            let address = hop.address.or(lsp.far_end).unwrap_or(lsp.destination);
            let mut direct = Route { next_hops: vec![hop], ..Route::default() };
            for (hop, ending) in self.resolve(node, &mut direct, address).await {
                let mut devices = Vec::new();
                let next = match ending {
                    Some(ending) => Err(ending),
                    None => self.next_ports(node, &hop, Target::Router(lsp.far_end.unwrap_or(address))).await,
                };
                match next {
                    Err(ending) => lsp.underlay.endings.push(ending),
                    Ok(ports) => {
                        for (next, port) in ports {
                            devices.push(next.device.clone());
                            match !stack.is_empty() && self.refuses_labels(&next.device, &port).await {
                                true => lsp.underlay.endings.push(Lsp::broken(format!(
                                    "{} {port} does not accept labelled packets",
                                    next.device
                                ))),
                                false => lsp.open.push_back((next, stack.clone(), trail.clone())),
                            }
                        }
                    }
                }
                transit.legs.push((format!("{hop}{}", describe(&stack)), devices));
            }
        }
        lsp.underlay.hops.push(transit);
    }

    async fn refuses_labels(&mut self, device: &str, port: &str) -> bool {
        let read = self.read(device, &[Table::Labels]).await;
        read.is_some_and(|it| it.port(port).is_some_and(|port| port.refuses_mpls))
    }

    /// Whether a device puts a label on what it sends towards a distant next hop, as in a core without BGP.
    pub(super) async fn has_label_for(&mut self, device: &str, far_end: IpAddr) -> bool {
        let state = self.table(device, Table::Labels).await;
        state
            .labels
            .seen()
            .iter()
            .any(|it| it.prefix == Some(IpNet::from(far_end)) && it.action == Some(LabelAction::Swap))
    }
}

fn switch(device: &str, row: &Label, rest: &[Entry]) -> (NextHop, Result<Stack, Ending>) {
    let hop = NextHop { address: row.next_hop, interface: row.interface.clone(), ..NextHop::default() };
    let purpose = row.prefix.map_or(format!("the label {}", row.label), |it| it.to_string());
    let stack = match row.action {
        Some(LabelAction::Discard) => {
            Err(Outcome::Discard.because(format!("{device} drops what has the label {}", row.label)))
        }
        Some(LabelAction::Unlabelled) if !rest.is_empty() => {
            Err(Lsp::broken(format!("{device} has no outgoing label for {purpose}")))
        }
        _ if hop == NextHop::default() => {
            Err(Outcome::Tunnel.because(format!("{device} names no next hop for {purpose}")))
        }
        _ => Ok(row.out_labels.iter().copied().map(Entry::Known).chain(rest.iter().copied()).collect()),
    };
    (hop, stack)
}

/// ` [19 80]`, with `?` for a label that is not known.
fn describe(stack: &[Entry]) -> String {
    let word = |it: &Entry| if let Entry::Known(label) = it { label.to_string() } else { "?".into() };
    match stack.iter().any(|it| matches!(it, Entry::Known(_))) {
        true => format!(" [{}]", stack.iter().map(word).collect::<Vec<_>>().join(" ")),
        false => String::new(),
    }
}
