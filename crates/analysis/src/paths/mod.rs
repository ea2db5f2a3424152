//! Following a packet through live routing tables, there and back.

mod bridging;
mod holders;
mod lsp;
mod next_device;
mod reading;
mod report;
mod start;
mod tunnel;
mod walk;

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use netsextant_model::failure::Failure;
use netsextant_model::state::{Route, Table, Vrf};

use self::reading::Doubt;
use self::start::Entry;
use self::walk::{Node, Path};
use crate::{Conclusion, DeviceState, Fleet};

#[derive(Clone)]
pub enum Start {
    Device(String),
    Address(IpAddr),
}

#[derive(Clone)]
pub struct Question {
    pub start: Start,
    pub destination: IpAddr,
    pub vrf: Option<Vrf>,
}

/// How a path asks the devices that it crosses.
pub trait Lookup: Send + Sync {
    /// The route that the device would use, with what limits its meaning.
    fn route(
        &self,
        device: &str,
        vrf: &Vrf,
        address: IpAddr,
    ) -> impl Future<Output = Result<(Option<Route>, Vec<String>), Failure>> + Send;

    /// None if the device could not be asked.
    fn tables(&self, device: &str, tables: &[Table]) -> impl Future<Output = Option<DeviceState>> + Send;
}

pub struct Tracer<L> {
    lookup: L,
    /// Every device's addresses. All else is read as the path needs it.
    fleet: Fleet,
    routes: HashMap<(Node, IpAddr), Result<Option<Route>, String>>,
    readings: HashMap<String, Vec<Arc<DeviceState>>>,
    /// The readings that a device did not answer.
    failed: HashSet<(String, Vec<Table>)>,
    /// Of the direction that is being walked.
    doubts: IndexMap<Doubt, IndexSet<String>>,
    /// How many tunnels the present hop is within.
    open_tunnels: usize,
    conclusion: Conclusion,
}

impl<L: Lookup> Tracer<L> {
    pub fn new(lookup: L, fleet: Fleet) -> Self {
        let (routes, readings, failed, doubts, conclusion) = Default::default();
        Self { lookup, fleet, routes, readings, failed, doubts, open_tunnels: 0, conclusion }
    }

    pub async fn trace(mut self, question: &Question) -> Conclusion {
        let Question { start, destination, vrf } = question;
        let entry = match start {
            Start::Device(device) => {
                Ok(Entry::at(vec![Node { device: device.clone(), vrf: vrf.clone().unwrap_or_default() }]))
            }
            Start::Address(address) => self.entry(*address, vrf.as_ref()).await,
        };
        let entry = match entry {
            Ok(entry) => entry,
            Err(cause) => {
                self.conclusion.say(format!("Not traced: {cause}"));
                return Conclusion { has_findings: true, ..self.conclusion };
            }
        };
        if let Start::Address(address) = start {
            self.note_other_starts(*address, &entry);
        }
        let first = entry.names();
        let there = self.walk(entry, *destination).await;
        let source = match start {
            Start::Address(address) => Some(*address),
            Start::Device(_) => self.source_of(&there),
        };
        self.report(
            "there",
            &source.map_or_else(|| first.clone(), |source| format!("{source} at {first}")),
            &there,
        );
        match source {
            Some(source) => self.trace_back(&there, source, vrf.as_ref()).await,
            None => self
                .conclusion
                .say("back: not traced, as the source address is not known; give it as `start`"),
        }
        self.conclusion.say(
            "From routing, label and ARP tables: ACLs, firewall rules, NAT, policy routing and switching outside VXLAN are not evaluated.",
        );
        self.conclusion
    }

    async fn trace_back(&mut self, there: &Path, source: IpAddr, vrf: Option<&Vrf>) {
        let entry = match self.entry_of_reply(there, vrf).await {
            Ok(entry) => entry,
            Err(cause) => return self.conclusion.say(format!("back: not traced, as {cause}")),
        };
        self.note_other_starts(there.destination, &entry);
        let from = format!("{} at {}", there.destination, entry.names());
        let back = self.walk(entry, source).await;
        self.report("back", &from, &back);
        // Between two leaves that only bridge, each way shows just the leaf where it starts.
        let is_routed = [there, &back].iter().any(|it| it.devices().len() > 1);
        if there.is_delivered() && back.is_delivered() && is_routed && there.devices() != back.devices() {
            self.conclusion.say("The way back crosses other devices than the way there.");
        }
    }

    /// Where the way there fails, the destination may still be found by its address.
    async fn entry_of_reply(&mut self, there: &Path, vrf: Option<&Vrf>) -> Result<Entry, String> {
        let destination = there.destination;
        let arrivals: Vec<Node> = there.arrivals().map(|(node, _)| node.clone()).collect();
        let Some(first) = arrivals.first() else {
            let entry = self.entry(destination, vrf).await?;
            return match entry.others.first().filter(|_| entry.subnet.is_none()) {
                Some(other) => Err(format!("both {} and {other} have {destination}", entry.names())),
                None => Ok(entry),
            };
        };
        // A host answers by its own leaf or its active gateway, which need not be the router that reached it.
        let is_a_host = there.arrivals().all(|(_, step)| step.ending.is_none());
        if is_a_host
            && let Ok(entry) = self.entry(destination, Some(&first.vrf)).await
            && entry.others.is_empty()
            && entry.subnet.is_some()
        {
            return Ok(entry);
        }
        Ok(Entry::at(arrivals))
    }

    fn note_other_starts(&mut self, address: IpAddr, entry: &Entry) {
        for other in &entry.others {
            let note = format!(
                "the path from {address} could also start here; it was traced from {}",
                entry.names()
            );
            self.conclusion.note(other, note);
        }
    }
}
