//! What has lately been done, as far as one caller may know of it.

use std::collections::HashMap;

use netsextant_model::Error;
use netsextant_model::caller::Caller;
use netsextant_store::audit::{Event, Record};
use serde::Serialize;

use crate::Engine;

const MOST_RECORDS: usize = 200;
const MOST_BYTES_SEARCHED: u64 = 2 << 20;

#[derive(Serialize)]
pub struct Activity {
    #[serde(flatten)]
    record: Record,
    /// How many more like it, of the same call, it stands for.
    earlier: usize,
}

impl Engine {
    /// Newest first, and folded, so that one call to many devices does not push out the rest. Under a
    /// scope, a record that names no device is shown only to its own token.
    pub fn activity(&self, caller: &Caller) -> Result<Vec<Activity>, Error> {
        let (view, mut folded) = (self.view(caller), HashMap::<_, usize>::new());
        let keep = |mut record: Record| {
            let is_own = record.token.as_deref() == caller.token();
            let is_seen =
                record.device.as_deref().map_or(view.is_whole() || is_own, |device| view.covers(device));
            if !is_seen || matches!(record.event, Event::Connecting | Event::Answered) {
                return None;
            } else if matches!(record.event, Event::Sent | Event::Failed | Event::Cancelled) {
                let key = (record.call.clone(), record.event.name());
                if *folded.entry(key).and_modify(|count| *count += 1).or_default() > 0 {
                    return None;
                }
            }
            // A change's state is recorded with its other devices, and with the neighbours that were checked.
            if record.event == Event::Change && record.command.is_none() && !view.is_whole() {
                record.detail = None;
            }
            Some(record)
        };
        let records = tokio::task::block_in_place(|| {
            self.gate.audit_log().newest(MOST_BYTES_SEARCHED, MOST_RECORDS, keep)
        })
        .map_err(|cause| Error::State(format!("the audit log can't be read: {cause}")))?;
        let unfold = |record: Record| {
            let earlier = folded.get(&(record.call.clone(), record.event.name())).copied().unwrap_or(0);
            Activity { record, earlier }
        };
        Ok(records.into_iter().map(unfold).collect())
    }
}
