//! Reading tables from many devices, and drawing one conclusion from them all.

use std::sync::Arc;

use netsextant_core::Platform;
use netsextant_core::state::{INTERNET_SIZED, Table};
use netsextant_inventory::Host;
use netsextant_platforms::ConfigSource;
use tokio::time::Instant;

use super::collection::{Collection, DeviceAnswer};
use super::{Job, config};
use crate::analysis::{Conclusion, Fleet};
use crate::answer::{Document, Section};
use crate::gate::{AuditedCall, Failure};
use crate::results::SAVE_EVERY;
use crate::state_reader::{Reader, Wanted};
use crate::{Error, Reply};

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

impl Job<'_> {
    /// Devices that are late are left out of a first conclusion, which a second then replaces under its handle.
    pub(super) async fn conclude_from<Work>(
        &self,
        state_query: StateQuery,
        conclude: impl Fn(Fleet, Option<Instant>) -> Work + Send + Sync + 'static,
    ) -> Result<Reply, Error>
    where
        Work: Future<Output = Result<Conclusion, Error>> + Send + 'static,
    {
        let mut collection = self.gather(state_query).await;
        let deadline = self.deadline.map(|deadline| deadline - self.engine.limits.call / 20);
        let mut conclusion = match collection.fleet(&self.inventory) {
            Some(fleet) => conclude(fleet, deadline).await?,
            None => Conclusion::default(),
        };
        let (rows, has_findings) = (std::mem::take(&mut conclusion.rows), conclusion.has_findings);
        let first = conclusion.into_document(&collection.document);
        let (reply, handle) = self.present(&first, rows);
        if let Some(handle) = handle.filter(|_| collection.is_waiting()) {
            let (results, inventory) = (self.results(), self.inventory.clone());
            let finish = async move {
                let late = collection.document.coverage.pending.clone();
                collection.gather(None, |_| {}).await;
                let mut conclusion = Conclusion::default();
                if let Some(mut fleet) = collection.fleet(&inventory) {
                    fleet.late = late;
                    match conclude(fleet, None).await {
                        Ok(reached) => conclusion = reached,
                        Err(error) => conclusion.say(error.to_string()),
                    }
                }
                conclusion.into_document(&collection.document)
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

    pub(super) async fn gather(&self, StateQuery { hosts, wanted, reserve }: StateQuery) -> Collection {
        let wanted = Arc::new(wanted);
        let deadline = self.deadline.map(|deadline| deadline - self.engine.limits.call.mul_f32(reserve));
        self.begin_collection(hosts, Vec::new(), deadline, move |audited, host| {
            read(audited, host, wanted.clone())
        })
        .await
    }
}

async fn read(audited: AuditedCall, host: Arc<Host>, wanted: Arc<Wanted>) -> Result<DeviceAnswer, Failure> {
    let mut reader = Reader::new(audited.read_session(&host).await?);
    reader.read(&wanted).await;
    let has_read = reader.has_read_any_of(&wanted.tables);
    let (mut state, mut failures, mut notes) = reader.finish();
    for (table, count) in &state.large_tables {
        let words =
            format!("its table `{table}` has {count} routes, and at most {INTERNET_SIZED} are listed");
        match wanted.has_config {
            true => notes.push(format!("{words}, so only their number is compared")),
            false => failures.push(Failure::new(words, "ask for one route with `prefix`")),
        }
    }
    if wanted.has_config && has_read && host.known_platform() != Some(Platform::Linux) {
        match config::read(&audited, &host, ConfigSource::Running, None).await {
            Ok((text, caveats)) => {
                state.config = Some(text);
                notes.extend(caveats);
            }
            Err(failure) => {
                state.lacks_config = true;
                failures.push(Failure { cause: format!("configuration: {}", failure.cause), ..failure });
            }
        }
    }
    Ok(DeviceAnswer { state: has_read.then_some(state), failures, notes, ..DeviceAnswer::default() })
}

impl Conclusion {
    /// `gathered` has the coverage and the devices' own notes.
    pub(super) fn into_document(self, gathered: &Document) -> Document {
        let mut sections = Vec::new();
        sections.extend((!self.items.is_empty()).then_some(Section::Lines(self.items)));
        sections.extend(self.table.map(|(header, rows)| Section::Table { header, rows }));
        let notes = gathered.notes.iter().cloned().chain(self.notes).collect();
        Document { coverage: gathered.coverage.clone(), summary: gathered.summary.clone(), notes, sections }
    }
}
