//! Devices and links, each with its state and with how that is known.

use std::collections::HashMap;

use netsextant_model::failure::FailureKind;
use netsextant_model::health::Thresholds;
use netsextant_model::names::{self, excerpt};
use netsextant_model::state::rough_time;

use super::heard::Heard;
use super::{TABLES, links};
use crate::checks::Network;
use crate::{DeviceState, Fleet};

pub struct Topology {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// How many more ports are down that may be in use, though nothing shows it for sure.
    pub idle_ports: usize,
    /// The nodes that are no shared segments, by name.
    places: HashMap<String, usize>,
}

pub struct Node {
    pub name: String,
    pub presence: Presence,
    /// Why it was not read whole.
    pub cause: Option<String>,
    /// Its model, or else its platform.
    pub model: Option<String>,
    pub is_a_host: bool,
    /// Ports that are in use and have failed, and whose far ends are not known.
    pub down_ports: Vec<DownPort>,
}

pub struct DownPort {
    pub interface: String,
    /// `down`, or a port-channel member's state.
    pub state: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Presence {
    Unreachable,
    LoginRejected,
    /// For another reason.
    NotRead,
    StillWorking,
    InPart,
    Answered,
    /// It is in the inventory, and not in the target.
    NotAsked,
    Outside,
    /// It is outside the inventory, or hidden by the token's scope.
    OutsideScope,
    /// It is no device, but whatever joins several ports.
    Segment,
}

pub struct Link {
    pub nodes: [usize; 2],
    /// For a port-channel, its own names.
    pub ports: [Option<String>; 2],
    pub state: State,
    pub source: Source,
    pub bundle: Option<Bundle>,
    pub is_management: bool,
    /// What its state does not tell, such as which end is shut down.
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Bundle {
    pub up: usize,
    pub members: usize,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum State {
    Up,
    Unknown,
    Shut,
    /// Its ports are not down, and they no longer hear each other.
    Silent,
    /// A port-channel that has lost some of its members.
    PartlyDown,
    Down,
}

/// How it is known which ports a link joins, from the surest way to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Heard,
    /// It was heard this many seconds ago.
    History(u64),
    Subnet,
    Description,
    /// A traced path goes from one device to the other, and no link between them is known.
    Path,
}

/// Something that is not up, or was not read.
pub struct Fault {
    pub device: String,
    pub words: String,
    pub state: State,
}

impl Topology {
    pub fn of(fleet: &Fleet, heard: &Heard, thresholds: Thresholds) -> Self {
        let mut topology =
            Self { nodes: Vec::new(), links: Vec::new(), idle_ports: 0, places: HashMap::new() };
        let coverage = &fleet.coverage;
        for device in fleet.all() {
            let node = topology.add_device(fleet, &device.name);
            topology.nodes[node] = Node::of(device);
        }
        for gap in &coverage.failed {
            let node = topology.add_device(fleet, &gap.device);
            let node = &mut topology.nodes[node];
            node.cause.get_or_insert_with(|| gap.cause.clone());
            node.presence = match (node.presence, coverage.failure_kinds.get(&gap.device)) {
                (Presence::Answered | Presence::InPart, _) => Presence::InPart,
                (_, Some(FailureKind::Unreachable | FailureKind::TimedOut)) => Presence::Unreachable,
                (_, Some(FailureKind::LoginRejected | FailureKind::EnableRejected)) => {
                    Presence::LoginRejected
                }
                _ => Presence::NotRead,
            };
        }
        for name in &coverage.pending {
            let node = topology.add_device(fleet, name);
            topology.nodes[node].presence = Presence::StillWorking;
        }
        links::find(&Network::of(fleet, thresholds), heard, &mut topology);
        topology
    }

    pub fn place_of(&self, device: &str) -> Option<usize> {
        self.places.get(device).copied()
    }

    pub fn device(&self, name: &str) -> Option<&Node> {
        Some(&self.nodes[self.place_of(name)?])
    }

    /// Gives its place. One that is new was not asked.
    pub fn add_device(&mut self, fleet: &Fleet, name: &str) -> usize {
        *self.places.entry(name.into()).or_insert_with(|| {
            let presence = match fleet.resolve(name) {
                Some(_) => Presence::NotAsked,
                None if fleet.inventory.is_scoped => Presence::OutsideScope,
                None => Presence::Outside,
            };
            self.nodes.push(Node::new(name, presence));
            self.nodes.len() - 1
        })
    }

    pub fn add_segment(&mut self, name: &str) -> usize {
        self.nodes.push(Node::new(name, Presence::Segment));
        self.nodes.len() - 1
    }

    /// The links and ports that are not up, the worst first.
    pub fn link_faults(&self) -> Vec<Fault> {
        let of_link = |link: &Link| Fault {
            device: self.nodes[link.nodes[0]].name.clone(),
            words: self.describe(link),
            state: link.state,
        };
        let mut faults: Vec<Fault> =
            self.links.iter().filter(|it| it.state.is_a_fault()).map(of_link).collect();
        for node in &self.nodes {
            faults.extend(node.down_ports.iter().map(|DownPort { interface, state }| Fault {
                device: node.name.clone(),
                words: format!("{state}: {} {interface} (its far end is not known)", node.name),
                state: State::Down,
            }));
        }
        faults.sort_by_key(|fault| std::cmp::Reverse(fault.state));
        faults
    }

    /// `down: spine1 Ethernet1/3 - leaf2 Ethernet1 (known by its subnet)`.
    pub fn describe(&self, link: &Link) -> String {
        let [near, far] = [0, 1].map(|end| {
            let name = excerpt(&self.nodes[link.nodes[end]].name, 253);
            link.ports[end].as_ref().map_or(name.clone(), |port| format!("{name} {}", excerpt(port, 80)))
        });
        let members = link
            .bundle
            .filter(|_| link.state != State::Unknown)
            .map(|it| format!("{} of {} members up", it.up, it.members));
        let remarks: Vec<String> =
            members.into_iter().chain(link.remarks.clone()).chain(link.source.words()).collect();
        let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
        format!("{}: {near} - {far}{remarks}", link.state.name())
    }
}

impl Node {
    fn new(name: &str, presence: Presence) -> Self {
        Self {
            name: name.into(),
            presence,
            cause: None,
            model: None,
            is_a_host: false,
            down_ports: Vec::new(),
        }
    }

    fn of(device: &DeviceState) -> Self {
        let unread: Vec<&str> =
            TABLES.iter().filter(|it| device.state.status(**it).has_gaps()).map(|it| it.name()).collect();
        let has_answered = TABLES.iter().any(|it| device.state.status(*it).was_answered());
        let presence = match (unread.is_empty(), has_answered) {
            (true, _) => Presence::Answered,
            (false, true) => Presence::InPart,
            (false, false) => Presence::NotRead,
        };
        let model = device.state.facts().and_then(|facts| facts.model.clone());
        Self {
            cause: (presence == Presence::InPart)
                .then(|| format!("not read whole: {}", names::listed(&unread, "and"))),
            model: model.or_else(|| Some(device.profile.platform.name().into())),
            is_a_host: !device.profile.is_router,
            ..Self::new(&device.name, presence)
        }
    }

    /// `Ethernet3 down`, or `2 ports down`.
    pub fn down_ports_in_brief(&self) -> Option<String> {
        match &self.down_ports[..] {
            [] => None,
            [only] => Some(format!("{} {}", only.interface, only.state)),
            several => Some(format!("{} ports down", several.len())),
        }
    }
}

impl Presence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreachable => "unreachable",
            Self::LoginRejected => "login rejected",
            Self::NotRead => "not read",
            Self::StillWorking => "still being read",
            Self::InPart => "answered in part",
            Self::Answered => "answered",
            Self::NotAsked => "not in the target",
            Self::Outside => "not in the inventory",
            Self::OutsideScope => "not in this token's scope",
            Self::Segment => "no cable is known",
        }
    }

    /// Whether it was asked, and did not answer in full.
    pub fn is_a_fault(self) -> bool {
        self < Self::Answered
    }

    pub fn is_of_the_inventory(self) -> bool {
        self <= Self::NotAsked
    }
}

impl Link {
    /// `down`, or `1 of 2 up`.
    pub fn state_in_brief(&self) -> String {
        match self.bundle.filter(|_| self.state == State::PartlyDown) {
            Some(Bundle { up, members }) => format!("{up} of {members} up"),
            None => self.state.name().into(),
        }
    }
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Unknown => "state unknown",
            Self::Shut => "shut down",
            Self::Silent => "no longer heard",
            Self::PartlyDown => "partly down",
            Self::Down => "down",
        }
    }

    /// Whether it is known not to be as it should, or once was.
    pub fn is_a_fault(self) -> bool {
        self >= Self::Shut
    }

    /// The same, where no operator meant it.
    pub fn has_failed(self) -> bool {
        self > Self::Shut
    }
}

impl Source {
    fn words(self) -> Option<String> {
        match self {
            Self::Heard => None,
            Self::History(age) => Some(format!("last heard {} ago", rough_time(age))),
            Self::Subnet => Some("known by its subnet".into()),
            Self::Description => Some("known by its description".into()),
            Self::Path => Some("the path goes this way, and no link is known".into()),
        }
    }
}
