//! A preview runs as a task of its own: a device's check can outlast the call, or its cancellation.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use futures::FutureExt;
use netsextant_core::coverage::{Coverage, Gap};
use netsextant_core::settings::Approval;
use netsextant_inventory::Host;

use super::super::Job;
use crate::audit::Event;
use crate::changes::{self, Change, Changes, Outcome, Wish};
use crate::gate::{Failure, Pass};
use crate::{Caller, Reply};

/// How long a preview waits behind another, or behind an apply.
const WAIT_FOR_DEVICE: Duration = Duration::from_secs(30);
/// How long one that no call was waiting for is kept for a repeated call.
const UNCLAIMED: Duration = Duration::from_secs(60);

impl Job<'_> {
    /// The error is the whole reply: a failure, or that the device is still working.
    pub(super) async fn preview(&self, host: &Arc<Host>, wish: Wish) -> Result<Change, Box<Reply>> {
        self.engine.recover_changes().await;
        let (changes, key) = (&self.engine.changes, (host.name.clone(), wish.clone()));
        let outcome = {
            let mut previews = changes.previews.lock().unwrap_or_else(PoisonError::into_inner);
            previews.entry(key.clone()).or_insert_with(|| self.start_preview(host, wish)).clone()
        };
        let mut coverage = Coverage { total: 1, ..Coverage::default() };
        let mut text = "Nothing was changed.";
        match self.in_time(outcome.clone()).await.inspect(|_| forget(changes, &key, &outcome)) {
            Some(Ok(change)) => return Ok(change),
            Some(Err(Failure { cause, next_step, .. })) => {
                let next_step = Some(next_step).filter(|step| !step.is_empty());
                coverage.failed.push(Gap { device: host.name.clone(), cause, next_step });
            }
            None => {
                coverage.pending.push(host.name.clone());
                text = "Repeat the call, with the same arguments, for the outcome.";
            }
        }
        Err(Box::new(Reply { text: format!("{}\n{text}", coverage.opening()), coverage, ..Reply::default() }))
    }

    fn start_preview(&self, host: &Arc<Host>, wish: Wish) -> Outcome<Change> {
        let (changes, key) = (self.engine.changes.clone(), (host.name.clone(), wish.clone()));
        let work = make(changes.clone(), self.pass.clone(), self.call.caller.clone(), host.clone(), wish);
        let crashed = |_| Err(Failure::new("netsextant failed, which is a bug", "try again"));
        let outcome = tokio::spawn(work).map(move |joined| joined.unwrap_or_else(crashed)).boxed().shared();
        let unclaimed = outcome.clone();
        tokio::spawn(async move {
            _ = unclaimed.clone().await;
            let forgetting = tokio::time::sleep(UNCLAIMED).map(|()| forget(&changes, &key, &unclaimed));
            // Any look at the ledger wipes the lines of what has expired.
            let expiry = tokio::time::sleep(changes.settings.preview_ttl + Duration::from_secs(2));
            tokio::join!(forgetting, expiry.map(|()| _ = changes.ledger.open()));
        });
        outcome
    }

    pub(super) fn show_preview(&self, change: &Change) -> Reply {
        let approval = match change.mode {
            Approval::Client => "",
            Approval::Ask => "; a person will be asked to approve it",
            Approval::Operator => "; the operator must approve it",
        };
        let warnings: String =
            change.warnings.iter().map(|warning| format!("\nit warned: {warning}")).collect();
        let summary = format!(
            "preview_id: {}\n{} passed its commit check, and nothing is changed yet. write_apply_previewed_config takes \
             this id for {} min{approval}.{warnings}",
            change.id,
            change.device,
            change.minutes_left()
        );
        // The caller has its own lines, so the diff is enough.
        let mut shown = change.clone();
        if let changes::Action::Configure { difference, .. } = &change.action {
            shown.description = difference.clone();
        }
        self.tell(&shown, summary, true, true)
    }
}

fn forget(changes: &Changes, key: &(String, Wish), outcome: &Outcome<Change>) {
    let mut previews = changes.previews.lock().unwrap_or_else(PoisonError::into_inner);
    if previews.get(key).is_some_and(|kept| kept.ptr_eq(outcome)) {
        previews.remove(key);
    }
}

async fn make(
    changes: Arc<Changes>,
    pass: Pass,
    caller: Caller,
    host: Arc<Host>,
    wish: Wish,
) -> Result<Change, Failure> {
    let device =
        pass.changeable(&host, if let Wish::Configure(lines) = &wish { Some(lines) } else { None })?;
    let is_blocked = || {
        let open = changes.ledger.open().map_err(Failure::of_state)?;
        match open.iter().find(|other| other.blocks(&device.name)) {
            Some(other) => {
                Err(Failure::new(other.headline(), "no other change is made there until that one has ended"))
            }
            None => Ok(()),
        }
    };
    is_blocked()?;
    let lock = changes.launcher.lock(&device.name, WAIT_FOR_DEVICE).await.map_err(Failure::of_state)?;
    let _lock =
        lock.ok_or_else(|| Failure::new("another preview or change is running there", "try again"))?;
    is_blocked()?;
    let previewed = changes::preview(&pass, &changes.ledger, device, wish).await?;
    let change = Change::new(&changes, caller, &device.name, previewed).map_err(Failure::of_state)?;
    changes.ledger.add(&change).map_err(Failure::of_state)?;
    _ = pass.record(Event::Change, Some(&device.name), None, Some(&change.headline()));
    Ok(change)
}
