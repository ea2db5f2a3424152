//! Choosing the few devices that a question needs. The history only says whom to ask: a device counts for what it
//! answers now, and where the answer would rest on one that was left out, more are asked, and at last all.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;
use netsextant_analysis::Fleet;
use netsextant_analysis::leads::{Lead, Open, Wants};
use netsextant_inventory::Host;
use netsextant_model::coverage::Coverage;
use netsextant_model::state::Table;
use netsextant_store::history::Key;
use tokio::time::Instant;

use crate::collection::Waiting;
use crate::{Collector, StateCollection, Wanted};

/// Devices of which nothing is remembered are simply asked, if they are this few. Neighbours are followed outward
/// until this many have been asked.
const FEW_DEVICES: usize = 50;
/// In a larger network, a detail is not worth a login to every device.
const MOST_DEVICES_FOR_A_DETAIL: usize = 200;
/// How long a device that is asked only on the chance is waited for after the last of the others has answered: as
/// long again as that took, within these bounds.
const PATIENCE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];

pub struct Narrowing {
    collector: Collector,
    wanted: Wanted,
    pub collection: StateCollection,
    asked: HashSet<String>,
    /// Those of `asked` that something has led to, which are waited for in full.
    needed: IndexSet<String>,
    /// Those of `needed` that the question or a live reply names, and not just the history.
    named: HashSet<String>,
    /// Those that did not answer when they were last asked.
    unreachable: HashSet<String>,
    /// Those whose neighbours have been asked.
    surrounded: HashSet<String>,
    /// When devices were last asked on the chance, and how long the rest of them are waited for.
    waiting: (Instant, Option<Instant>),
    answered: usize,
}

impl Narrowing {
    /// In a small network every device is asked at once, but one that is slow is waited for only if it matters.
    pub async fn start(
        collector: Collector,
        wanted: Wanted,
        missing: Option<String>,
        ask_all_up_to: usize,
    ) -> Self {
        let (history, inventory) = (collector.history.clone(), collector.inventory.clone());
        history.flush().await;
        let mut narrowing = Self {
            collection: collector.start(Vec::new(), wanted.clone(), missing),
            unreachable: history
                .find([Key::Unreachable])
                .into_values()
                .flatten()
                .map(|it| it.device)
                .collect(),
            collector,
            wanted,
            asked: HashSet::new(),
            needed: IndexSet::new(),
            named: HashSet::new(),
            surrounded: HashSet::new(),
            waiting: (Instant::now(), None),
            answered: 0,
        };
        let mut chances = inventory.hosts().to_vec();
        if chances.len() > ask_all_up_to {
            let remembered = history.devices_with(Table::Addresses);
            chances.retain(|host| {
                !remembered.contains(&host.name) && !narrowing.unreachable.contains(&host.name)
            });
            if chances.len() > FEW_DEVICES || ask_all_up_to == 0 {
                chances.clear();
            }
        }
        narrowing.ask(chances);
        narrowing
    }

    /// Says whether any is new.
    fn ask(&mut self, mut hosts: Vec<Arc<Host>>) -> bool {
        hosts.retain(|host| self.asked.insert(host.name.clone()));
        let (mut collector, is_any_new) = (self.collector.clone(), !hosts.is_empty());
        if hosts.len() > MOST_DEVICES_FOR_A_DETAIL {
            collector.audited = collector.audited.forgetting_replies();
        }
        if is_any_new {
            self.collection.join(collector.start(hosts, self.wanted.clone(), None));
            self.waiting = (Instant::now(), None);
        }
        is_any_new
    }

    /// Has these asked and waited for. Says whether that adds to what has been gathered.
    pub fn need(&mut self, devices: impl IntoIterator<Item = String>) -> bool {
        let inventory = self.collector.inventory.clone();
        let hosts = devices.into_iter().filter_map(|name| inventory.host(&name).cloned());
        let new: Vec<Arc<Host>> = hosts.filter(|host| self.needed.insert(host.name.clone())).collect();
        let pending: HashSet<&String> = self.collection.coverage().pending.iter().collect();
        let is_any_pending = new.iter().any(|host| pending.contains(&host.name));
        let waiting = self.waiting;
        let is_any_new = self.ask(new);
        self.waiting = waiting;
        is_any_new || is_any_pending
    }

    /// For the device that the question itself names.
    pub fn start_at(&mut self, device: &str) {
        self.named.insert(device.into());
    }

    pub fn needs_all(&self) -> bool {
        self.needed.len() == self.collector.inventory.hosts().len()
    }

    pub async fn gather(&mut self, deadline: Option<Instant>, progress: impl Fn(usize, usize)) {
        let Self { collection, needed, unreachable, waiting: (since, patience_ends), answered, .. } = self;
        let wait = |waiting: &Waiting| {
            if std::mem::replace(answered, waiting.answered) < waiting.answered {
                *patience_ends = Some(Instant::now() + since.elapsed().clamp(PATIENCE[0], PATIENCE[1]));
            }
            if waiting.pending.iter().any(|name| needed.contains(name)) {
                return Some(deadline);
            }
            let is_worth_it = waiting.pending.iter().any(|name| !unreachable.contains(name));
            is_worth_it.then(|| patience_ends.iter().copied().chain(deadline).min())
        };
        collection.gather_while(wait, progress).await;
    }

    /// A device that was asked on the chance and has not answered counts as left out.
    pub fn coverage(&self) -> Coverage {
        let mut coverage = self.collection.coverage().clone();
        let unanswered = coverage.pending.len();
        coverage.pending.retain(|name| self.needed.contains(name));
        coverage.total -= unanswered - coverage.pending.len();
        coverage.left_out = self.collector.inventory.hosts().len() - coverage.total;
        coverage
    }

    pub fn fleet(&self) -> Fleet {
        self.collection.fleet_covering(self.coverage())
    }

    /// Asks the devices that an analysis has shown to matter. False if its answer stands.
    pub async fn widen(&mut self, wants: Wants, deadline: Option<Instant>) -> bool {
        let name = |lead: &Lead| if let Lead::Device(name) = lead { Some(name.clone()) } else { None };
        self.named.extend(wants.leads.iter().filter_map(name));
        let (likely, others) = self.collector.devices_for(wants.leads);
        if self.need(likely) {
            return true;
        }
        let coverage = self.collection.coverage();
        // A named device that does not answer is reason enough for an open verdict. One from memory may be stale too.
        let is_explained = coverage
            .failed
            .iter()
            .any(|gap| self.named.contains(&gap.device) && !self.collection.has_read(&gap.device));
        let everyone = self.collector.inventory.hosts().to_vec();
        if wants.open == Open::Verdict {
            let (likely, more) = self.collector.devices_for(wants.last_resorts);
            if self.need([others, likely, more].concat()) {
                return true;
            }
        }
        match wants.open {
            Open::Nothing => false,
            Open::Verdict if !is_explained => {
                Box::pin(self.ask_neighbors(deadline)).await
                    || self.need(everyone.iter().map(|host| host.name.clone()))
            }
            Open::Detail | Open::Verdict => {
                let pending = self.collection.coverage().pending.iter();
                let slow: Vec<String> =
                    pending.filter(|it| !self.unreachable.contains(*it)).cloned().collect();
                (everyone.len() <= MOST_DEVICES_FOR_A_DETAIL && self.ask(everyone)) || self.need(slow)
            }
        }
    }

    /// Goes one step further out from the devices that matter, while that keeps to a few.
    async fn ask_neighbors(&mut self, deadline: Option<Instant>) -> bool {
        let inventory = self.collector.inventory.clone();
        let edge = self.needed.iter().filter(|name| self.surrounded.insert((*name).clone()));
        let hosts: Vec<Arc<Host>> = edge.filter_map(|name| inventory.host(name)).cloned().collect();
        if self.asked.len() >= FEW_DEVICES {
            return false;
        }
        let mut heard = self.collector.start(hosts, Wanted::of(&[Table::Neighbors]), None);
        heard.gather(deadline, |_, _| {}).await;
        let Some(fleet) = heard.fleet() else { return false };
        let mut new_of_each: Vec<IndexSet<String>> = Vec::new();
        for device in fleet.all() {
            let names = device.state.neighbors.seen().iter().filter_map(|it| fleet.resolve(&it.neighbor));
            new_of_each.push(names.filter(|name| !self.needed.contains(*name)).map(String::from).collect());
        }
        // A router with a few neighbours must not be crowded out by one with hundreds.
        new_of_each.sort_by_key(IndexSet::len);
        let mut chosen = IndexSet::new();
        for new in new_of_each {
            if self.asked.len() + chosen.union(&new).filter(|name| !self.asked.contains(*name)).count()
                <= FEW_DEVICES
            {
                chosen.extend(new);
            }
        }
        self.need(chosen)
    }
}
