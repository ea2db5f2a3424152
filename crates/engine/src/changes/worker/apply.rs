//! From an approved change to a confirmed one.

use std::time::Duration;

use netsextant_platforms::junos::{SaIndex, Standing, steps};

use super::Worker;
use crate::access::Trouble;
use crate::changes::{Action, State, Warrant, junos};
use crate::gate::{Editor, Failure};
use crate::{Error, now};

/// Left on the timer when confirming, beside as long as the first commit took.
const MARGIN_SECONDS: i64 = 10;
/// A commit may restart the device's SSH server.
const FRESH_TRIES: usize = 3;
const PAUSE: Duration = Duration::from_secs(2);

impl<'a> Worker<'a> {
    pub(super) async fn apply(&mut self, warrant: &Warrant, action: &Action) -> Result<(), Error> {
        if let Err(error) = self.record_approval() {
            return self.enter(State::Refused, error.to_string());
        }
        let mut editor = match self.pass.edit(self.device).await {
            Ok(editor) => editor,
            Err(failure) => return self.enter(State::Refused, failure.to_string()),
        };
        if let Action::ClearSa { index, gateway } = action {
            return self.clear_sa(&mut editor, warrant, *index, gateway).await;
        }
        if let Err(failure) = junos::stage(&mut editor, &self.changes.ledger, action).await {
            return self.enter(State::Refused, failure.to_string());
        }
        let (sent, minutes) = (now(), self.change.minutes);
        self.update(|change| change.due = sent + 60 * i64::from(minutes))?;
        if self.change.is_cancelled {
            return self.enter(State::Refused, "it was cancelled");
        }
        let armed = editor.take_guarded(warrant, steps::arm(&self.change.id, minutes)).await;
        let margin = MARGIN_SECONDS + (now() - sent);
        match armed {
            Ok(()) => self.enter(State::Armed, "")?,
            // It may have got part of the way, as on one node of a cluster.
            Err(refusal) if refusal.trouble == Trouble::CommandFailed => {
                return self.settle(Some(editor), true, refusal.cause).await;
            }
            Err(unsent) if unsent.trouble == Trouble::NotRecorded => {
                return self.enter(State::Refused, unsent.to_string());
            }
            // The reply was lost. The commit is never sent again: the history tells what it did.
            Err(_) => {}
        }
        _ = self.look(&mut editor).await?;
        _ = editor.take(steps::unlock()).await;
        // The first session stays open, as a way back if no new one can be had.
        match self.confirm(warrant, margin).await? {
            Ok(Standing::Absent) => self.conclude(&Standing::Absent, "no reply came to its commit"),
            Ok(standing) => self.conclude(&standing, "it was not confirmed in time"),
            Err(why) => self.settle(Some(editor), false, why).await,
        }
    }

    fn record_approval(&self) -> Result<(), Error> {
        let change = &self.change;
        let detail = format!("{}, {}", change.headline(), change.approver().unwrap_or_default());
        self.pass.record(crate::audit::Event::Change, Some(&change.device), None, Some(&detail))?;
        let mut lines = change.description.as_str().lines().filter(|line| !line.is_empty());
        lines.try_for_each(|line| {
            self.pass.record(crate::audit::Event::Change, Some(&change.device), Some(line), Some(&change.id))
        })
    }

    /// The standing in which it ended, or why it must be reverted.
    async fn confirm(&mut self, warrant: &Warrant, margin: i64) -> Result<Result<Standing, String>, Error> {
        let mut editor = match self.fresh_session().await {
            Ok(editor) => editor,
            Err(failure) => {
                return Ok(Err(format!("a new session after the commit failed: {}", failure.cause)));
            }
        };
        match self.look(&mut editor).await? {
            Ok(standing) if junos::is_live(&standing) => {}
            outcome => return Ok(outcome.map_err(|failure| failure.cause)),
        }
        let objection = self.update(|change| {
            if change.is_cancelled {
                return Some("it was cancelled");
            } else if change.due - now() < margin {
                return Some("too little time was left to confirm it safely; give it more `confirm_minutes`");
            }
            change.enter(State::Confirming, "");
            None
        })?;
        let outcome = match objection {
            Some(why) => Err(why.to_owned()),
            None => {
                let sent = editor
                    .take_guarded(warrant, steps::confirm(&self.change.id, self.change.was_marked))
                    .await;
                match (self.look(&mut editor).await?, sent) {
                    (Ok(standing), _) if !junos::is_live(&standing) => Ok(standing),
                    (_, Err(failure)) | (Err(failure), _) => {
                        Err(format!("confirming it failed: {}", failure.cause))
                    }
                    _ => Err("the device did not take the confirmation".into()),
                }
            }
        };
        _ = editor.take(steps::unlock()).await;
        Ok(outcome)
    }

    /// With the lock.
    async fn fresh_session(&self) -> Result<Editor<'a>, Failure> {
        let mut tries = 1..FRESH_TRIES;
        loop {
            match self.locked_session(None).await {
                Err(failure) if failure.trouble != Trouble::LoginRejected && tries.next().is_some() => {
                    tokio::time::sleep(PAUSE).await;
                }
                outcome => return outcome,
            }
        }
    }

    async fn clear_sa(
        &mut self,
        editor: &mut Editor<'_>,
        warrant: &Warrant,
        index: SaIndex,
        gateway: &str,
    ) -> Result<(), Error> {
        let before = match junos::find_sa(editor, index, gateway).await {
            Ok(before) => before,
            Err(failure) => return self.enter(State::Refused, failure.to_string()),
        };
        if self.update(|change| change.is_cancelled)? {
            return self.enter(State::Refused, "it was cancelled");
        }
        match junos::clear_sa(editor, warrant, index, &before).await {
            Ok(Some(seen)) => self.enter(State::Confirmed, seen),
            Ok(None) => self.give_up(
                "the device took the request, but the SA was not seen to go; get_ipsec_sas shows it".into(),
            ),
            Err(refusal) if matches!(refusal.trouble, Trouble::CommandFailed | Trouble::NotRecorded) => {
                self.enter(State::Refused, refusal.cause)
            }
            Err(lost) => self.give_up(format!(
                "no reply came ({}); get_ipsec_sas shows whether its SPIs are new",
                lost.cause
            )),
        }
    }
}
