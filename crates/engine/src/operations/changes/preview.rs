//! A preview runs as a task of its own: a device's check can outlast the call, or its cancellation.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use netsextant_access::AuditedCall;
use netsextant_analysis::losses::Expected;
use netsextant_changes::{self, Change, ChangeIntent, Changes, Outcome, Proposal, State, unknown};
use netsextant_inventory::{Host, View};
use netsextant_model::Error;
use netsextant_model::caller::Caller;
use netsextant_model::coverage::{Coverage, Gap};
use netsextant_model::failure::Failure;
use netsextant_model::settings::Approval;
use netsextant_platforms::change::Lines;
use netsextant_platforms::profile;
use netsextant_store::audit::Event;

use super::super::Job;
use super::Detail;
use crate::Reply;

const MOST_DEVICES: usize = 32;
const MOST_EXPECTED: usize = 200;
/// Of one person. Each look at the ledger reads them all.
const MOST_WAITING: usize = 200;
/// How long a preview waits behind another, or behind an apply.
const WAIT_FOR_DEVICE: Duration = Duration::from_secs(30);
/// How long one that no call was waiting for is kept for a repeated call.
const UNCLAIMED: Duration = Duration::from_secs(60);

impl Job<'_> {
    pub(super) fn proposal(
        &self,
        host: &Host,
        commands: &[String],
        add_to: Option<&str>,
        expect_loss: &[String],
    ) -> Result<Proposal, Error> {
        let refuse = |cause: String| Error::Argument(format!("{cause}. No device was contacted."));
        let Some(support) = host.platform.and_then(|platform| profile(platform).change.as_ref()) else {
            let failure = self.audited.changeable(host, None).err().map(|failure| failure.to_string());
            return Err(refuse(format!("{}: {}", host.name, failure.unwrap_or_default())));
        };
        let intent = ChangeIntent::Configure(Lines::check(support.method, commands).map_err(refuse)?);
        let earlier = add_to.map(|id| self.ledger().get(id)).transpose()?;
        let mut expected = Vec::new();
        if let Some(earlier) = &earlier {
            let id = &earlier.id;
            match earlier.state() {
                State::Expired => return Err(unknown(id)),
                state if !state.is_waiting() || earlier.parts[0].edit().is_none() => {
                    return Err(refuse(format!(
                        "`add_to` takes a preview of lines that has not been applied: {}",
                        earlier.headline()
                    )));
                }
                _ if earlier.parts.iter().any(|part| part.device == host.name) => {
                    return Err(refuse(format!(
                        "{} is in {id} already; give all of a device's lines in one preview",
                        host.name
                    )));
                }
                _ if earlier.parts.len() >= MOST_DEVICES => {
                    return Err(refuse(format!("a change spans at most {MOST_DEVICES} devices")));
                }
                _ => expected.clone_from(&earlier.expected),
            }
        }
        for entry in expect_loss.iter().flat_map(|item| item.lines()).filter(|entry| !entry.trim().is_empty())
        {
            let entry = Expected::parse(entry).map_err(refuse)?;
            self.host(&entry.device).map_err(|error| refuse(format!("in `expect_loss`, {error}")))?;
            if !expected.contains(&entry) {
                expected.push(entry);
            }
            if expected.len() > MOST_EXPECTED {
                return Err(refuse(format!("`expect_loss` takes at most {MOST_EXPECTED} entries")));
            }
        }
        let token = self.call.caller.token().map(String::from);
        Ok(Proposal { device: host.name.clone(), intent, add_to: earlier.map(|it| it.id), expected, token })
    }

    /// The error is the whole reply: a failure, or that the device is still working.
    pub(super) async fn preview(&self, host: &Arc<Host>, key: Proposal) -> Result<Change, Box<Reply>> {
        self.engine.recover_changes().await;
        let changes = &self.engine.changes;
        let outcome = {
            let mut previews = changes.previews.lock();
            previews.entry(key.clone()).or_insert_with(|| self.start_preview(host, key.clone())).clone()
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

    fn start_preview(&self, host: &Arc<Host>, key: Proposal) -> Outcome<Change> {
        let changes = self.engine.changes.clone();
        let work = make(
            changes.clone(),
            self.audited.clone(),
            self.call.caller.clone(),
            self.view.clone(),
            host.clone(),
            key.clone(),
        );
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
        let Some(part) = change.parts.last() else { return Reply::default() };
        let warnings: String =
            part.warnings.iter().map(|warning| format!("\nit warned: {warning}")).collect();
        let tried = match part.edit().and_then(|edit| edit.difference.as_ref()) {
            Some(_) => "took the lines and made this diff",
            None => "has been sent none of the lines, so it has not checked them",
        };
        let earlier: Vec<&str> =
            change.parts[..change.parts.len() - 1].iter().map(|it| it.device.as_str()).collect();
        let spans = if earlier.is_empty() {
            String::new()
        } else {
            format!(" This id also spans {}.", earlier.join(", "))
        };
        let summary = format!(
            "preview_id: {}\n{} {tried}. Nothing is changed yet.{spans} write_apply_previewed_config takes this id for \
             {} min{approval}.{warnings}\n{}",
            change.id,
            part.device,
            change.minutes_left(),
            change.terms()
        );
        self.tell(change, summary, Detail::Preview, true)
    }
}

fn forget(changes: &Changes, key: &Proposal, outcome: &Outcome<Change>) {
    let mut previews = changes.previews.lock();
    if previews.get(key).is_some_and(|kept| kept.ptr_eq(outcome)) {
        previews.remove(key);
    }
}

async fn make(
    changes: Arc<Changes>,
    audited: AuditedCall,
    caller: Caller,
    view: View,
    host: Arc<Host>,
    proposal: Proposal,
) -> Result<Change, Failure> {
    let Proposal { intent, add_to, expected, .. } = proposal;
    let device = audited
        .changeable(&host, if let ChangeIntent::Configure(lines) = &intent { Some(lines) } else { None })?;
    let is_blocked = || {
        let open = changes.ledger.open().map_err(Failure::of_state)?;
        if open.iter().filter(|it| it.state().is_waiting() && it.caller.who == caller.who).count()
            >= MOST_WAITING
        {
            let cause = format!("{MOST_WAITING} previews of yours are waiting, which is the limit");
            return Err(Failure::new(cause, "drop some with cancel_change"));
        }
        match open.iter().find(|other| other.blocks(&device.name)) {
            Some(other) => Err(Failure::new(
                other.as_obstacle(&view),
                "no other change is made there until that one has ended",
            )),
            None => Ok(()),
        }
    };
    is_blocked()?;
    let lock = changes.locks.lock(&device.name, WAIT_FOR_DEVICE).await.map_err(Failure::of_state)?;
    let _lock =
        lock.ok_or_else(|| Failure::new("another preview or change is running there", "try again"))?;
    is_blocked()?;
    let part = netsextant_changes::preview(&audited, &changes, device, intent).await?;
    let earlier =
        add_to.map(|id| changes.ledger.within(view).get(&id)).transpose().map_err(Failure::of_state)?;
    if let Some(earlier) = earlier.as_ref().filter(|earlier| !earlier.state().is_waiting()) {
        return Err(Failure::new(earlier.headline(), "preview its devices again"));
    }
    let mut parts: Vec<_> = earlier.iter().flat_map(|earlier| earlier.parts.clone()).chain([part]).collect();
    parts.iter_mut().for_each(|part| part.enter(State::Previewed, ""));
    let id = format!("p{}", netsextant_store::random_id(6).map_err(Failure::of_state)?);
    let mut change = Change { expected, ..Change::new(id, &changes.scope, &changes.settings, caller, parts) };
    // A refusal to approve it, and its age, go with it.
    if let Some(earlier) = earlier {
        (change.mode, change.expires) = (change.mode.max(earlier.mode), change.expires.min(earlier.expires));
        change.extends = earlier.extends.iter().chain([&earlier.id]).cloned().collect();
        earlier.authors.iter().for_each(|author| change.add_author(author));
    }
    changes.ledger.add(&change).map_err(Failure::of_state)?;
    _ = audited.record(Event::Change, Some(&device.name), None, Some(&change.headline()));
    Ok(change)
}
