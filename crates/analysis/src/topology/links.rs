//! Finds the links. LLDP does not report those that are down, so the history, subnets and descriptions count too.
//! A port belongs to the first link that claims it, and the surest sources come first.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use ipnet::IpNet;
use netsextant_model::interface::InterfaceKind;
use netsextant_model::names::excerpt;
use netsextant_model::state::{Address, LinkState, MemberState, Port};

use super::bundles;
use super::graph::{DownPort, Link, Source, State, Topology};
use super::heard::{Heard, UNKNOWN_PORT};
use crate::checks::{Network, failed_ports, idle_ports, lost_neighbors};
use crate::wiring::{self, named_in_description};
use crate::{DeviceState, End, Fleet};

pub struct Finder<'a> {
    pub fleet: &'a Fleet,
    network: &'a Network<'a>,
    pub topology: &'a mut Topology,
    /// The ports that have a link, each by [`Fleet::key_of`].
    claimed: HashSet<(String, String)>,
    /// The pairs of nodes that have a link, the lower first.
    joined: HashSet<[usize; 2]>,
}

pub fn find<'a>(network: &'a Network<'a>, heard: &Heard, topology: &'a mut Topology) {
    let mut finder =
        Finder { fleet: network.fleet, network, topology, claimed: HashSet::new(), joined: HashSet::new() };
    finder.add_heard(heard);
    finder.add_remembered();
    finder.add_subnets();
    finder.add_described();
    bundles::bundle(&mut finder);
    finder.add_down_ports();
}

/// None where the port was not read. A port-channel's member that is not bundled carries nothing, and so is down.
pub fn state_of(device: &DeviceState, interface: &str) -> Option<State> {
    let is_shut = |port: Option<&Port>| port.is_some_and(|it| it.state == LinkState::Shut);
    let lag = device.lag_of(interface).and_then(|lag| device.port(lag));
    Some(match device.port(interface)?.state {
        LinkState::Shut => State::Shut,
        _ if is_shut(lag) || is_shut(device.parent_of(interface)) => State::Shut,
        LinkState::Up if unbundled_state(device, interface).is_none() => State::Up,
        _ => State::Down,
    })
}

/// The state of a port-channel's member that is neither bundled nor on standby.
pub fn unbundled_state<'a>(device: &'a DeviceState, interface: &str) -> Option<&'a MemberState> {
    let state = device.membership(interface)?.member_state.as_ref();
    state.filter(|it| !matches!(it, MemberState::Bundled | MemberState::Standby))
}

/// Of a link that is heard. One port that is up and hears the other is enough to show that it is up.
pub fn state_between(fleet: &Fleet, ends: [&End; 2]) -> State {
    combine(ends.map(|end| state_of(fleet.get(&end.device)?, &end.interface)), Source::Heard)
}

/// A link's state, from those of its two ports.
pub fn combine(states: [Option<State>; 2], source: Source) -> State {
    match (states, source) {
        // A port goes down when its far end is shut.
        _ if states.contains(&Some(State::Shut)) => State::Shut,
        _ if states.contains(&Some(State::Down)) => State::Down,
        (_, Source::History(_)) => State::Silent,
        ([Some(_), Some(_)], _) | ([Some(_), None] | [None, Some(_)], Source::Heard) => State::Up,
        _ => State::Unknown,
    }
}

fn takes_a_cable(device: &DeviceState, interface: &str) -> bool {
    matches!(device.kind_of(interface), InterfaceKind::Physical | InterfaceKind::Serial)
}

impl Finder<'_> {
    pub fn claim(&mut self, device: &str, interface: &str) {
        self.claimed.insert(self.fleet.key_of(device, interface));
    }

    pub fn is_claimed(&self, device: &str, interface: &str) -> bool {
        self.claimed.contains(&self.fleet.key_of(device, interface))
    }

    /// Whether no link has this interface, the port beneath it, its port-channel or one of its members.
    fn is_free(&self, End { device, interface }: &End) -> bool {
        let Some(known) = self.fleet.get(device) else { return !self.is_claimed(device, interface) };
        let port = known.parent_of(interface).map_or(interface, |it| &it.interface);
        let mut related = known.members_of(port);
        related.extend([interface.as_str(), port].into_iter().chain(known.lag_of(port)));
        !related.iter().any(|it| self.is_claimed(device, it))
    }

    fn add(&mut self, ends: [&End; 2], source: Source) -> &mut Link {
        let nodes = ends.map(|end| self.topology.add_device(self.fleet, &end.device));
        let ports =
            ends.map(|end| Some(end.interface.clone()).filter(|it| !it.is_empty() && it != UNKNOWN_PORT));
        self.add_between(nodes, ports, source)
    }

    fn add_between(&mut self, nodes: [usize; 2], ports: [Option<String>; 2], source: Source) -> &mut Link {
        let (mut states, mut remarks, mut is_management) = ([None; 2], Vec::new(), false);
        for end in 0..2 {
            let (name, Some(port)) = (self.topology.nodes[nodes[end]].name.clone(), &ports[end]) else {
                continue;
            };
            self.claim(&name, port);
            let Some(device) = self.fleet.get(&name) else { continue };
            states[end] = state_of(device, port);
            is_management |= device.kind_of(port) == InterfaceKind::Management;
            remarks.extend(match (states[end], device.port(port).and_then(|it| it.reason.as_ref())) {
                (Some(State::Shut), _) => Some(format!("shut at {name}")),
                (Some(State::Down), Some(reason)) => Some(format!("{name} says {}", excerpt(reason, 80))),
                _ => None,
            });
        }
        self.joined.insert([nodes[0].min(nodes[1]), nodes[0].max(nodes[1])]);
        let state = combine(states, source);
        self.topology.links.push_mut(Link {
            nodes,
            ports,
            state,
            source,
            bundle: None,
            is_management,
            remarks,
        })
    }

    fn add_segment<'e>(&mut self, name: &str, ends: impl IntoIterator<Item = &'e End>, source: Source) {
        let segment = self.topology.add_segment(name);
        for end in ends {
            let node = self.topology.add_device(self.fleet, &end.device);
            let own = self.fleet.get(&end.device).and_then(|it| state_of(it, &end.interface));
            // A segment has no port of its own to read.
            self.add_between([node, segment], [Some(end.interface.clone()), None], source).state =
                own.unwrap_or(State::Unknown);
        }
    }

    fn add_heard(&mut self, heard: &Heard) {
        heard.cables.iter().for_each(|edge| _ = self.add(edge.ends.each_ref(), Source::Heard));
        for segment in &heard.segments {
            let ends: IndexSet<&End> = segment.iter().flat_map(|edge| &edge.ends).collect();
            self.add_segment("shared segment", ends, Source::Heard);
        }
    }

    fn add_remembered(&mut self) {
        for device in self.fleet.all() {
            let mut lost = lost_neighbors(self.network, device);
            lost.sort_by_key(|it| it.when.last_seen());
            for lost in lost {
                let far = self
                    .fleet
                    .get(&lost.far.device)
                    .map_or(lost.far.clone(), |it| End::of(it, &lost.far.interface));
                if self.is_free(&lost.near) && self.is_free(&far) {
                    self.add([&lost.near, &far], Source::History(lost.when.last_seen()));
                }
            }
        }
    }

    fn add_subnets(&mut self) {
        let mut subnets = Vec::new();
        for by_vrf in wiring::subnets(self.fleet)
            .chunk_by(|one, other| one[0].1.address.trunc() == other[0].1.address.trunc())
        {
            // A host does not know which VRF its gateways have its subnet in.
            let with_routers =
                by_vrf.iter().filter(|members| members.iter().any(|(it, _)| it.profile.is_router));
            if with_routers.count() == 1 {
                subnets.push(by_vrf.concat())
            } else {
                subnets.extend_from_slice(by_vrf)
            }
        }
        // Cables come first, so that a VLAN or a tunnel is drawn only between devices that have nothing else.
        for wants_cables in [true, false] {
            subnets.iter().for_each(|members| self.add_subnet(members, wants_cables));
        }
    }

    fn add_subnet(&mut self, members: &[(&DeviceState, &Address)], wants_cables: bool) {
        // Where an address repeats, the subnet is in use in several places.
        let addresses: HashSet<IpNet> = members.iter().map(|(_, it)| it.address).collect();
        if addresses.len() < members.len() {
            return;
        }
        let ends: Vec<End> = members.iter().map(|(device, it)| End::of(device, &it.interface)).collect();
        let is_cabled = |(device, it): &(&DeviceState, &Address)| takes_a_cable(device, &it.interface);
        match &ends[..] {
            [near, far] if near.device != far.device && self.is_free(near) && self.is_free(far) => {
                let is_virtual = |(device, it): &(&DeviceState, &Address)| {
                    matches!(
                        device.kind_of(&it.interface),
                        InterfaceKind::Vlan | InterfaceKind::Bridge | InterfaceKind::Tunnel
                    )
                };
                let is_wanted = if wants_cables {
                    members.iter().all(is_cabled)
                } else {
                    let hears_nobody = members.iter().any(|(it, _)| it.state.neighbors.seen().is_empty());
                    let is_point_to_point = members[0].1.far_end().is_some();
                    members.iter().all(|it| is_cabled(it) || is_virtual(it))
                        && (hears_nobody || is_point_to_point)
                        && !self.are_joined(near, far)
                };
                if is_wanted {
                    self.add([near, far], Source::Subnet);
                }
            }
            [_, _, _, ..] if wants_cables => {
                let free = ends.iter().zip(members).filter(|(end, it)| is_cabled(it) && self.is_free(end));
                let free: Vec<&End> = free.map(|(end, _)| end).collect();
                if free.len() > 1 {
                    self.add_segment(&members[0].1.address.trunc().to_string(), free, Source::Subnet);
                }
            }
            _ => {}
        }
    }

    fn are_joined(&self, near: &End, far: &End) -> bool {
        let places = self.topology.place_of(&near.device).zip(self.topology.place_of(&far.device));
        places.is_some_and(|(one, other)| self.joined.contains(&[one.min(other), one.max(other)]))
    }

    /// A description may be stale, so a port that is shut is believed only if the far device agrees, and one that is up
    /// also if that did not answer.
    fn add_described(&mut self) {
        let fleet = self.fleet;
        let mut towards: IndexMap<(&str, &str), Vec<&Port>> = IndexMap::new();
        for device in fleet.all() {
            for port in device.state.interfaces.seen().iter().filter(|it| it.description.is_some()) {
                let is_a_port =
                    takes_a_cable(device, &port.interface) && device.parent_of(&port.interface).is_none();
                if is_a_port
                    && self.is_free(&End::of(device, &port.interface))
                    && let Some(far) = named_in_description(fleet, device, port)
                {
                    towards.entry((&device.name, far)).or_default().push(port);
                }
            }
        }
        for (&(near, far), ports) in &towards {
            let facing = towards.get(&(far, near)).map_or(&[][..], Vec::as_slice);
            ports
                .iter()
                .for_each(|port| self.add_described_port([near, far], port, facing, ports.len() == 1));
        }
    }

    /// `facing` are the ports of the far device that name the near one.
    fn add_described_port(
        &mut self,
        [near, far]: [&str; 2],
        port: &Port,
        facing: &[&Port],
        is_the_only_one: bool,
    ) {
        let end =
            |device: &str, port: &Port| End { device: device.into(), interface: port.interface.clone() };
        let is_up = port.state == LinkState::Up;
        let may_face_it = |it: &&Port| (it.state == LinkState::Up) == is_up && self.is_free(&end(far, it));
        let mut facing: Vec<&Port> = facing.iter().copied().filter(may_face_it).collect();
        // A shut port with an old description must not explain away a link that has failed.
        facing.sort_by_key(|it| it.state != port.state);
        let far_device = self.fleet.get(far);
        let is_unread =
            far_device.is_none() && self.topology.device(far).is_some_and(|it| it.presence.is_a_fault());
        let needs_agreement = port.state == LinkState::Shut || (is_up && !is_unread);
        if !self.is_free(&end(near, port)) {
            return;
        }
        let is_named = |other: &&&Port| {
            let mut words = port.description.iter().flat_map(|it| it.split([' ', ':', ',', '_', '(', ')']));
            words.any(|word| far_device.is_some_and(|it| it.is_same(word, &other.interface)))
        };
        let named = facing.iter().find(is_named);
        // One of several ports faces this one, and which is not known.
        let is_a_guess = named.is_none() && !(is_the_only_one && facing.len() == 1);
        let far_port = named.or(facing.first()).filter(|it| !is_a_guess || it.state == port.state);
        if needs_agreement && far_port.is_none() {
            return;
        }
        let far_end =
            far_port.map_or(End { device: far.into(), interface: String::new() }, |it| end(far, it));
        let link = self.add([&end(near, port), &far_end], Source::Description);
        if is_a_guess {
            link.ports[1] = None;
        }
    }

    /// What `check_health` reports as down or as not bundled, and no link has shown.
    fn add_down_ports(&mut self) {
        for device in self.fleet.all() {
            let Some(node) = self.topology.place_of(&device.name) else { continue };
            let down = failed_ports(self.network, device).into_iter().map(|it| it.interface.as_str());
            let members = device.state.lags.seen().iter().filter_map(|it| it.member.as_deref());
            let mut ports = IndexMap::new();
            for name in down.chain(members).filter(|name| state_of(device, name) == Some(State::Down)) {
                // A subinterface is down with its port, and a port-channel with its members.
                let parent = device.parent_of(name).filter(|it| it.state == LinkState::Down);
                let name = parent.map_or(name, |it| &it.interface);
                let members = device.members_of(name);
                let follows_members =
                    members != [name] && members.iter().any(|it| state_of(device, it) == Some(State::Down));
                if !self.is_claimed(&device.name, name) && !follows_members {
                    let state = unbundled_state(device, name).map_or("down".into(), ToString::to_string);
                    ports.insert(device.identity(name), DownPort { interface: name.into(), state });
                }
            }
            self.topology.nodes[node].down_ports = ports.into_values().collect();
            let idle = idle_ports(self.network, device);
            self.topology.idle_ports +=
                idle.iter().filter(|it| !self.is_claimed(&device.name, &it.interface)).count();
        }
    }
}
