//! Putting one question to many devices, and gathering the text that they say into one answer.

use std::sync::Arc;

use netsextant_access::AuditedCall;
use netsextant_collect::{Collection, DeviceAnswer, Window};
use netsextant_inventory::Host;
use netsextant_model::coverage::Coverage;
use netsextant_model::failure::Failure;
use netsextant_model::names::natural_order;
use netsextant_redact::Masked;
use netsextant_store::{MOST_TEXT_BYTES, Results, SAVE_EVERY};
use serde_json::Value;
use tokio::time::Instant;

use super::Job;
use crate::Reply;
use crate::answer::{Document, Section};

/// What one device said.
#[derive(Default)]
pub struct TextAnswer {
    /// Each with the number of its section.
    pub outputs: Vec<(usize, Masked)>,
    pub failures: Vec<Failure>,
    pub notes: Vec<String>,
    pub rows: Vec<Value>,
    pub has_findings: bool,
}

impl TextAnswer {
    pub fn of(text: Masked) -> Self {
        Self { outputs: vec![(0, text)], ..Self::default() }
    }

    fn into_device_answer(mut self) -> DeviceAnswer<Self> {
        let (failures, notes) = (std::mem::take(&mut self.failures), std::mem::take(&mut self.notes));
        DeviceAnswer { has_content: !self.outputs.is_empty(), content: self, failures, notes }
    }
}

/// The answer so far.
struct Draft {
    document: Document,
    rows: Vec<(Arc<Host>, Vec<Value>)>,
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
        Work: Future<Output = Result<TextAnswer, Failure>> + Send + 'static,
    {
        (self.call.progress)(0, hosts.len());
        let (audited, window) = (self.audited.clone(), Window::Started(self.engine.limits.concurrency));
        let mut collection = Collection::start(hosts, window, move |host| {
            let answer = ask(audited.clone(), host);
            async move { answer.await.map(TextAnswer::into_device_answer) }
        });
        collection.coverage.missing.clone_from(&self.missing);
        let document = Document { coverage: Coverage::default(), summary: None, notes: Vec::new(), sections };
        let room = self.deadline.map(|_| MOST_TEXT_BYTES);
        let mut draft = Draft { document, rows: Vec::new(), has_findings: false, room };
        draft.gather(&mut collection, self.deadline, &self.call.progress).await;

        draft.rows.sort_by(|a, b| natural_order(&a.0.name, &b.0.name));
        let rows = draft.rows.drain(..).flat_map(|(_, rows)| rows).collect();
        let ((reply, handle), has_findings) = (self.present(&draft.document, rows), draft.has_findings);
        if let Some(handle) = handle.filter(|_| collection.is_waiting()) {
            tokio::spawn(draft.carry_on(collection, self.results(), handle));
        }
        Reply { has_findings, ..reply }
    }
}

impl Draft {
    async fn gather(
        &mut self,
        collection: &mut Collection<TextAnswer>,
        deadline: Option<Instant>,
        progress: impl Fn(usize, usize),
    ) {
        collection.gather(deadline, |host, answer| self.add(host, answer), progress).await;
        self.document.coverage.clone_from(&collection.coverage);
        self.document.notes.clone_from(&collection.notes);
    }

    fn add(&mut self, host: &Arc<Host>, answer: &mut DeviceAnswer<TextAnswer>) {
        let TextAnswer { outputs, rows, has_findings, .. } = std::mem::take(&mut answer.content);
        if !self.take_room_for(&outputs) {
            let cause =
                format!("its output was dropped, as the answer would pass {} MiB", MOST_TEXT_BYTES >> 20);
            *answer = DeviceAnswer::failed(Failure::new(cause, "use `match`, or ask fewer devices"));
            return;
        }
        for (section, text) in outputs {
            if let Some(Section::Outputs { devices_by_text, .. }) = self.document.sections.get_mut(section) {
                devices_by_text.entry(text).or_default().push(host.name.clone());
            }
        }
        self.has_findings |= has_findings;
        self.rows.push((host.clone(), rows));
    }

    /// Says whether they fit. Text that another device has given takes no room, and the first always fits.
    fn take_room_for(&mut self, outputs: &[(usize, Masked)]) -> bool {
        let Some(room) = &mut self.room else { return true };
        let is_new = |(section, text): &&(usize, Masked)| match self.document.sections.get(*section) {
            Some(Section::Outputs { devices_by_text, .. }) => !devices_by_text.contains_key(text),
            _ => true,
        };
        let bytes: usize = outputs.iter().filter(is_new).map(|(_, text)| text.as_str().len()).sum();
        let fits = bytes <= *room || *room == MOST_TEXT_BYTES;
        if fits {
            *room = room.saturating_sub(bytes);
        }
        fits
    }

    async fn carry_on(mut self, mut collection: Collection<TextAnswer>, results: Results, handle: String) {
        while collection.is_waiting() {
            self.gather(&mut collection, Some(Instant::now() + SAVE_EVERY), |_, _| {}).await;
            if collection.is_waiting() {
                // A store that is busy now may not be at the next turn.
                _ = results.update(&handle, &self.document);
            }
        }
        results.finish(&handle, &self.document).await;
    }
}
