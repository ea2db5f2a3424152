//! Reading tables from many devices, and drawing one conclusion from them all.

use std::collections::BTreeMap;
use std::sync::Arc;

use netsextant_analysis::snapshots::DeviceSnapshot;
use netsextant_analysis::{Conclusion, Fleet};
use netsextant_collect::{Collector, StateCollection, Wanted, Window};
use netsextant_inventory::Host;
use netsextant_model::Error;
use netsextant_model::state::Table;
use netsextant_store::SAVE_EVERY;
use tokio::time::Instant;

use super::Job;
use crate::Reply;
use crate::answer::Document;

pub struct StateQuery {
    pub hosts: Vec<Arc<Host>>,
    pub wanted: Wanted,
    /// The part of a model's time that is kept for the conclusion.
    pub reserve: f32,
}

impl StateQuery {
    pub fn of(hosts: Vec<Arc<Host>>, tables: &[Table]) -> Self {
        Self { hosts, wanted: Wanted::of(tables), reserve: 0.05 }
    }
}

/// What a conclusion is drawn from.
pub struct Gathered {
    pub fleet: Fleet,
    /// The same devices with their configurations, if those were wanted.
    pub snapshots: BTreeMap<String, DeviceSnapshot>,
    /// The devices that were still being read when the call gave its first answer.
    pub late: Vec<String>,
    /// When the conclusion must be reached.
    pub deadline: Option<Instant>,
}

impl Gathered {
    fn of(collection: &StateCollection, late: Vec<String>, deadline: Option<Instant>) -> Option<Self> {
        Some(Self { fleet: collection.fleet()?, snapshots: collection.snapshots(), late, deadline })
    }
}

impl Job<'_> {
    pub(super) fn collector(&self) -> Collector {
        let window = Window::Started(self.engine.limits.concurrency);
        Collector { audited: self.audited.clone(), inventory: self.inventory.clone(), window }
    }

    /// The tables as they stand when all devices have answered, or when the time for reading is up.
    pub(super) async fn gather(&self, StateQuery { hosts, wanted, reserve }: StateQuery) -> StateCollection {
        let deadline = self.deadline.map(|deadline| deadline - self.engine.limits.call.mul_f32(reserve));
        (self.call.progress)(0, hosts.len());
        let mut collection = self.collector().start(hosts, wanted, self.missing.clone());
        collection.gather(deadline, &self.call.progress).await;
        collection
    }

    /// Devices that are late are left out of a first conclusion, which a second then replaces under its handle.
    pub(super) async fn conclude_from<Work>(
        &self,
        query: StateQuery,
        conclude: impl Fn(Gathered) -> Work + Send + Sync + 'static,
    ) -> Result<Reply, Error>
    where
        Work: Future<Output = Result<Conclusion, Error>> + Send + 'static,
    {
        let mut collection = self.gather(query).await;
        let deadline = self.deadline.map(|deadline| deadline - self.engine.limits.call / 20);
        let mut conclusion = match Gathered::of(&collection, Vec::new(), deadline) {
            Some(gathered) => conclude(gathered).await?,
            None => Conclusion::default(),
        };
        let (rows, has_findings) = (std::mem::take(&mut conclusion.rows), conclusion.has_findings);
        let first = Document::concluding(conclusion, collection.coverage(), collection.notes());
        let (reply, handle) = self.present(&first, rows);
        if let Some(handle) = handle.filter(|_| collection.is_waiting()) {
            let results = self.results();
            let finish = async move {
                let late = collection.coverage().pending.clone();
                collection.gather(None, |_, _| {}).await;
                let mut conclusion = Conclusion::default();
                if let Some(gathered) = Gathered::of(&collection, late, None) {
                    match conclude(gathered).await {
                        Ok(reached) => conclusion = reached,
                        Err(error) => conclusion.say(error.to_string()),
                    }
                }
                Document::concluding(conclusion, collection.coverage(), collection.notes())
            };
            tokio::spawn(async move {
                let mut finish = std::pin::pin!(finish);
                loop {
                    match tokio::time::timeout(SAVE_EVERY, &mut finish).await {
                        Ok(last) => return results.finish(&handle, &last).await,
                        Err(_) => _ = results.update(&handle, &first),
                    }
                }
            });
        }
        Ok(Reply { has_findings, ..reply })
    }
}
