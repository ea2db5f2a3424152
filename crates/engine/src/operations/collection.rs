//! Putting one question to many devices, and gathering what they say into one answer.

use std::collections::HashSet;
use std::sync::Arc;

use netsextant_core::Masked;
use netsextant_core::coverage::{Coverage, Gap};
use netsextant_core::names::natural_order;
use netsextant_core::state::State;
use netsextant_inventory::{Host, Inventory};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::Job;
use crate::analysis::Fleet;
use crate::answer::{Document, Section};
use crate::fan_out::{FanOut, Window};
use crate::gate::{AuditedCall, Failure};
use crate::results::{MOST_TEXT_BYTES, Results, SAVE_EVERY};
use crate::{Note, Reply};

/// What one device said.
#[derive(Default)]
pub struct DeviceAnswer {
    /// Each with the number of its section.
    pub outputs: Vec<(usize, Masked)>,
    pub failures: Vec<Failure>,
    pub notes: Vec<String>,
    pub rows: Vec<Value>,
    pub state: Option<State>,
    pub has_findings: bool,
}

impl DeviceAnswer {
    pub fn of(text: Masked) -> Self {
        Self { outputs: vec![(0, text)], ..Self::default() }
    }
}

pub struct Collection {
    fan_out: FanOut<Result<DeviceAnswer, Failure>>,
    pub document: Document,
    pending: HashSet<String>,
    rows: Vec<(Arc<Host>, Vec<Value>)>,
    states: Vec<(Arc<Host>, Arc<State>)>,
    has_findings: bool,
    /// Bytes of text that may still be taken in. None where the answer need not fit behind a handle.
    room: Option<usize>,
}

impl Job<'_> {
    pub(super) async fn ask_each<Work>(
        &self,
        hosts: Vec<Arc<Host>>,
        sections: Vec<Section>,
        ask: impl Fn(AuditedCall, Arc<Host>) -> Work + Send + 'static,
    ) -> Reply
    where
        Work: Future<Output = Result<DeviceAnswer, Failure>> + Send + 'static,
    {
        let mut collection = self.begin_collection(hosts, sections, self.deadline, ask).await;
        let rows = std::mem::take(&mut collection.rows).into_iter().flat_map(|(_, rows)| rows).collect();
        let ((reply, handle), has_findings) =
            (self.present(&collection.document, rows), collection.has_findings);
        if let Some(handle) = handle.filter(|_| collection.is_waiting()) {
            tokio::spawn(collection.carry_on(self.results(), handle));
        }
        Reply { has_findings, ..reply }
    }

    /// The survey as it stands when all have answered, or at `deadline`.
    pub(super) async fn begin_collection<Work>(
        &self,
        hosts: Vec<Arc<Host>>,
        sections: Vec<Section>,
        deadline: Option<Instant>,
        ask: impl Fn(AuditedCall, Arc<Host>) -> Work + Send + 'static,
    ) -> Collection
    where
        Work: Future<Output = Result<DeviceAnswer, Failure>> + Send + 'static,
    {
        let (audited, total) = (self.audited.clone(), hosts.len());
        let coverage = Coverage { total, missing: self.missing.clone(), ..Coverage::default() };
        let mut collection = Collection {
            document: Document { coverage, summary: None, notes: Vec::new(), sections },
            pending: hosts.iter().map(|host| host.name.clone()).collect(),
            rows: Vec::new(),
            states: Vec::new(),
            has_findings: false,
            room: deadline.map(|_| MOST_TEXT_BYTES),
            fan_out: FanOut::start(hosts, Window::Started(self.engine.limits.concurrency), move |host| {
                ask(audited.clone(), host)
            }),
        };
        (self.call.progress)(0, total);
        collection.gather(deadline, |pending| (self.call.progress)(total - pending, total)).await;
        collection
    }
}

impl Collection {
    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    /// None while no device has given its state.
    pub fn fleet(&self, inventory: &Inventory) -> Option<Fleet> {
        (!self.states.is_empty()).then(|| Fleet::new(&self.states, inventory, self.document.coverage.clone()))
    }

    /// Takes in answers until the last, or until `deadline`, and leaves the document in order.
    pub async fn gather(&mut self, deadline: Option<Instant>, on_answer: impl Fn(usize)) {
        let mut is_over = false;
        while !self.pending.is_empty()
            && !is_over
            && deadline.is_none_or(|deadline| Instant::now() < deadline)
        {
            let next = match deadline {
                Some(deadline) => timeout_at(deadline, self.fan_out.next()).await,
                None => Ok(self.fan_out.next().await),
            };
            match next {
                Ok(Some((host, answer))) => {
                    self.add(
                        host,
                        answer.unwrap_or_else(|failure| DeviceAnswer {
                            failures: vec![failure],
                            ..DeviceAnswer::default()
                        }),
                    );
                    on_answer(self.pending.len());
                }
                Ok(None) => is_over = true,
                Err(_) => {}
            }
        }
        self.document.coverage.pending = self.pending.iter().cloned().collect();
        if is_over {
            self.pending.clear();
            self.document.give_up_on_pending("netsextant failed while reading it, which is a bug");
        }
        let Document { coverage, notes, .. } = &mut self.document;
        coverage.pending.sort_by(|a, b| natural_order(a, b));
        coverage.failed.sort_by(|a, b| natural_order(&a.device, &b.device));
        notes.sort_by(|a, b| natural_order(&a.device, &b.device));
        self.rows.sort_by(|a, b| natural_order(&a.0.name, &b.0.name));
    }

    /// Text that another device has given takes no room.
    fn make_room(&mut self, answer: DeviceAnswer) -> DeviceAnswer {
        let Some(room) = &mut self.room else { return answer };
        let is_new = |(section, text): &&(usize, Masked)| {
            !matches!(self.document.sections.get(*section),
                Some(Section::Outputs { devices_by_text, .. }) if devices_by_text.contains_key(text))
        };
        let bytes: usize = answer.outputs.iter().filter(is_new).map(|(_, text)| text.as_str().len()).sum();
        if bytes > *room && *room < MOST_TEXT_BYTES {
            let cause =
                format!("its output was dropped, as the answer would pass {} MiB", MOST_TEXT_BYTES >> 20);
            return DeviceAnswer {
                failures: vec![Failure::new(cause, "use `match`, or ask fewer devices")],
                ..DeviceAnswer::default()
            };
        }
        *room = room.saturating_sub(bytes);
        answer
    }

    fn add(&mut self, host: Arc<Host>, answer: DeviceAnswer) {
        let answer = self.make_room(answer);
        let Document { coverage, notes, sections, .. } = &mut self.document;
        let device = || host.name.clone();
        match (answer.failures.is_empty(), answer.outputs.is_empty() && answer.state.is_none()) {
            (true, _) => coverage.answered += 1,
            (false, false) => coverage.answered_in_part += 1,
            (false, true) => {}
        }
        let gap = |failure: Failure| Gap {
            device: device(),
            cause: failure.cause,
            next_step: Some(failure.next_step).filter(|step| !step.is_empty()),
        };
        coverage.failed.extend(answer.failures.into_iter().map(gap));
        notes.extend(answer.notes.into_iter().map(|note| Note { device: device(), note }));
        for (section, text) in answer.outputs {
            if let Some(Section::Outputs { devices_by_text, .. }) = sections.get_mut(section) {
                devices_by_text.entry(text).or_default().push(device());
            }
        }
        self.pending.remove(&host.name);
        self.has_findings |= answer.has_findings;
        self.states.extend(answer.state.map(|state| (host.clone(), Arc::new(state))));
        self.rows.push((host, answer.rows));
    }

    async fn carry_on(mut self, results: Results, handle: String) {
        while !self.pending.is_empty() {
            self.gather(Some(Instant::now() + SAVE_EVERY), |_| {}).await;
            if self.is_waiting() {
                // A store that is busy now may not be at the next turn.
                _ = results.update(&handle, &self.document);
            }
        }
        results.finish(&handle, &self.document).await;
    }
}
