//! State tables from many devices.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use netsextant_access::AuditedCall;
use netsextant_analysis::snapshots::DeviceSnapshot;
use netsextant_analysis::{DeviceState, Fleet, InventoryNames};
use netsextant_inventory::{Host, Inventory};
use netsextant_model::coverage::{Coverage, Note};
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_model::state::INTERNET_SIZED;
use netsextant_model::time::Period;
use netsextant_platforms::{ConfigSource, profile};
use netsextant_store::history::History;
use tokio::time::Instant;

use crate::collection::Waiting;
use crate::reader::Reader;
use crate::{Collection, DeviceAnswer, Wanted, Window, config};

/// Reads tables on behalf of one call.
#[derive(Clone)]
pub struct Collector {
    pub audited: AuditedCall,
    /// The devices that the caller may see.
    pub inventory: Arc<Inventory>,
    pub window: Window,
    /// All that is read is recorded there.
    pub history: History,
}

/// The tables that have come so far.
pub struct StateCollection {
    collection: Collection<DeviceSnapshot>,
    inventory: Arc<Inventory>,
    /// The devices that gave some of the tables.
    read: Vec<(Arc<Host>, DeviceSnapshot)>,
    /// The devices that gave none of them.
    unread: Vec<(Arc<Host>, DeviceSnapshot)>,
}

impl Collector {
    /// `missing` says which devices the caller may have meant but the inventory lacks.
    pub fn start(&self, hosts: Vec<Arc<Host>>, wanted: Wanted, missing: Option<String>) -> StateCollection {
        let (collector, wanted) = (self.clone(), Arc::new(wanted));
        let mut collection = Collection::start(hosts, self.window, move |host| {
            let (collector, wanted) = (collector.clone(), wanted.clone());
            async move { collector.read(&host, &wanted).await }
        });
        collection.coverage.missing = missing;
        StateCollection {
            collection,
            inventory: self.inventory.clone(),
            read: Vec::new(),
            unread: Vec::new(),
        }
    }

    /// One device's tables.
    pub async fn read(&self, host: &Host, wanted: &Wanted) -> Result<DeviceAnswer<DeviceSnapshot>, Failure> {
        let began = Timestamp::now();
        let answer = Box::pin(self.read_tables(host, wanted)).await;
        let fault = match &answer {
            Ok(answer) if answer.has_content => None,
            Ok(answer) => answer.failures.first(),
            Err(failure) => Some(failure),
        };
        // A login that is rejected, or a command that fails, tells nothing of whether the device is there.
        if fault.is_none_or(|it| matches!(it.kind, FailureKind::Unreachable | FailureKind::TimedOut)) {
            self.history.record_reachability(&host.name, fault.map(|it| &*it.cause), Period::since(began));
        }
        answer
    }

    async fn read_tables(
        &self,
        host: &Host,
        wanted: &Wanted,
    ) -> Result<DeviceAnswer<DeviceSnapshot>, Failure> {
        let session = self.audited.read_session(host).await?;
        let profile = profile(session.device().platform);
        let has_a_config = profile.config(ConfigSource::Running).is_some();
        let mut reader = Reader::new(session, &self.history);
        let DeviceAnswer { content: state, has_content, mut failures, mut notes } =
            Box::pin(reader.read(wanted)).await;
        for (table, count) in &state.details.large_tables {
            let words =
                format!("its table `{table}` has {count} routes, and at most {INTERNET_SIZED} are listed");
            if wanted.counts_large_tables {
                notes.push(format!("{words}, so only their number is used"));
            } else {
                failures.push(Failure::new(words, "ask for one route with `prefix`"));
            }
        }
        let mut content = DeviceSnapshot { state: Arc::new(state), ..DeviceSnapshot::default() };
        if wanted.has_config && has_content && has_a_config {
            match config::read(&mut reader.session, &self.history, ConfigSource::Running, None).await {
                Ok((text, caveats)) => {
                    content.config = Some(text);
                    notes.extend(caveats);
                }
                Err(failure) => {
                    content.lacks_config = true;
                    failures.push(Failure { cause: format!("configuration: {}", failure.cause), ..failure });
                }
            }
        }
        reader.finish(wanted);
        Ok(DeviceAnswer { content, has_content, failures, notes })
    }
}

impl StateCollection {
    /// Takes in devices until the last, or until `deadline`. `progress` is told how many have come, and of how many.
    pub async fn gather(&mut self, deadline: Option<Instant>, progress: impl Fn(usize, usize)) {
        self.gather_while(|_| Some(deadline), progress).await;
    }

    /// The same, as [`Collection::gather_while`] does it.
    pub(crate) async fn gather_while(
        &mut self,
        wait: impl FnMut(&Waiting) -> Option<Option<Instant>>,
        progress: impl Fn(usize, usize),
    ) {
        let take = |host: &Arc<Host>, answer: &mut DeviceAnswer<DeviceSnapshot>| {
            let devices = if answer.has_content { &mut self.read } else { &mut self.unread };
            devices.push((host.clone(), std::mem::take(&mut answer.content)));
        };
        self.collection.gather_while(wait, take, progress).await;
    }

    /// Takes over the devices of another, which has yet to be gathered.
    pub(crate) fn join(&mut self, other: Self) {
        self.collection.join(other.collection);
    }

    pub(crate) fn has_read(&self, device: &str) -> bool {
        self.read.iter().any(|(host, _)| host.name == device)
    }

    pub fn is_waiting(&self) -> bool {
        self.collection.is_waiting()
    }

    pub fn coverage(&self) -> &Coverage {
        &self.collection.coverage
    }

    pub fn notes(&self) -> &[Note] {
        &self.collection.notes
    }

    /// The devices that gave some of the tables. None while there is no such device.
    pub fn fleet(&self) -> Option<Fleet> {
        (!self.read.is_empty()).then(|| self.fleet_covering(self.coverage().clone()))
    }

    /// The same even with no device, and with a coverage that stands in for this one's.
    pub(crate) fn fleet_covering(&self, coverage: Coverage) -> Fleet {
        self.fleet_of(self.read.iter(), coverage)
    }

    /// Also the devices that gave nothing, for a caller to whom their silence means something.
    pub fn fleet_with_unread(&self) -> Fleet {
        self.fleet_of(self.read.iter().chain(&self.unread), self.coverage().clone())
    }

    /// By device, for those that gave some of the tables.
    pub fn snapshots(&self) -> BTreeMap<String, DeviceSnapshot> {
        self.read.iter().map(|(host, device)| (host.name.clone(), device.clone())).collect()
    }

    /// Adds the devices of a later round, which has ended.
    pub fn absorb(&mut self, later: Self) {
        self.read.extend(later.read);
        self.unread.extend(later.unread);
    }

    fn fleet_of<'a>(
        &self,
        devices: impl Iterator<Item = &'a (Arc<Host>, DeviceSnapshot)>,
        coverage: Coverage,
    ) -> Fleet {
        let devices = devices.filter_map(|(host, device)| {
            Some(DeviceState::new(host.name.clone(), host.known_platform()?, device.state.clone()))
        });
        let names = self.inventory.hosts().iter().map(|host| host.name.clone()).collect();
        let inventory = InventoryNames { names, is_scoped: self.inventory.is_scoped() };
        Fleet::new(devices.collect(), inventory, coverage)
    }
}
