//! From an approved change to a confirmed one.

use std::time::Duration;

use futures::future::join_all;
use netsextant_access::CommitPermit;
use netsextant_inventory::View;
use netsextant_model::Error;
use netsextant_model::failure::FailureKind;
use tokio::time::{sleep, timeout};

use super::{AbortReason, ChangeDriver, ChangeStore, DeviceRun, Machine, PostCheck};
use crate::comparison::Comparison;
use crate::{CommitStatus, State};

/// Left on each timer when confirming, beside as long as arming took.
const MARGIN_SECONDS: i64 = 10;
/// A commit may restart the device's SSH server.
const FRESH_TRIES: usize = 3;
const PAUSE: Duration = Duration::from_secs(2);
const TICKS_PER_SECOND: u32 = 2;
const CANCELLED: &str = "it was cancelled";
const TOO_LATE: &str = "too little time was left to confirm it safely; give it more `confirm_minutes`";

fn halt_if(condition: bool, why: &str) -> Result<(), AbortReason> {
    if condition { Err(why.into()) } else { Ok(()) }
}

impl<D: ChangeStore, H: ChangeDriver> Machine<'_, D, H> {
    pub async fn apply(mut self, permit: &CommitPermit, mut post_check: impl PostCheck) -> Result<(), Error> {
        let outcome = match self.try_out(permit, &mut post_check).await {
            Ok(checked) => self.confirm(permit, checked).await,
            Err(halt) => Err(halt),
        };
        if let Err(abort_reason) = outcome {
            self.settle(Some(abort_reason)).await?;
        }
        self.save(Some(permit)).await
    }

    /// Leaves it live on every device, and says what the check compared, if there is one.
    async fn try_out(
        &mut self,
        permit: &CommitPermit,
        post_check: &mut impl PostCheck,
    ) -> Result<Option<Comparison>, AbortReason> {
        let (settle, minutes) = (self.change.settle_seconds, self.change.minutes);
        // A device that is changed alone, with no reading first, is vetted as it is staged.
        let vets = settle.is_some() || self.runs.len() > 1;
        join_all(self.runs.iter_mut().map(|run| run.vet(vets)))
            .await
            .into_iter()
            .collect::<Result<(), _>>()?;
        if let Some(settle) = settle {
            let reading = post_check.record().await?;
            let needed = i64::from(self.change.rounds()) * (i64::from(settle) + reading) + MARGIN_SECONDS;
            let why = format!(
                "the check would take {needed} s, more than its timer; give it more `confirm_minutes`"
            );
            halt_if(needed > 60 * i64::from(minutes), &why)?;
        }
        let mut checked = None;
        for round in [0..1, 1..self.runs.len()].into_iter().filter(|round| !round.is_empty()) {
            let arming = self.runs[round.clone()].iter_mut().map(|run| run.arm(permit, minutes));
            join_all(arming).await.into_iter().collect::<Result<(), _>>()?;
            if let Some(settle) = settle {
                let time = Duration::from_secs(self.time_left().try_into().unwrap_or(0));
                let check = async {
                    self.pause(settle).await?;
                    post_check.compare(round.end == self.runs.len()).await
                };
                let late = |_| AbortReason::from("the check could not be finished within the timer");
                checked = Some(timeout(time, check).await.map_err(late)??);
            }
        }
        // The way in may have gone with a route, or with another device's change.
        if vets {
            join_all(self.runs.iter_mut().map(DeviceRun::reach))
                .await
                .into_iter()
                .collect::<Result<(), _>>()?;
        }
        Ok(checked)
    }

    async fn pause(&self, seconds: u32) -> Result<(), AbortReason> {
        for _ in 0..seconds * TICKS_PER_SECOND {
            halt_if(self.store.update(|change| change.is_cancelled)?, CANCELLED)?;
            sleep(Duration::from_secs(1) / TICKS_PER_SECOND).await;
        }
        Ok(())
    }

    /// Until confirming must have begun. The rest wait for the canary's confirmation.
    fn time_left(&self) -> i64 {
        let armed = self.runs.iter().filter(|run| run.part.state == State::Armed);
        let wait = |run: &DeviceRun<D, H>| if run.place == 0 { 0 } else { self.runs[0].slowness };
        armed.map(|run| run.time_left() - wait(run)).min().unwrap_or(0)
    }

    /// Once the canary is confirmed, so are all that can be: it is their whole that was checked.
    async fn confirm(
        &mut self,
        permit: &CommitPermit,
        comparison: Option<Comparison>,
    ) -> Result<(), AbortReason> {
        halt_if(self.time_left() < 0, TOO_LATE)?;
        let checked = match &comparison {
            Some(comparison) => comparison.sentence(&View::of_everything()),
            None => "a new session got in after the commit".into(),
        };
        self.store.update(|change| (change.checked, change.comparison) = (Some(checked), comparison))?;
        let Some((canary, rest)) = self.runs.split_first_mut() else { return Ok(()) };
        canary.confirm(permit).await?;
        join_all(rest.iter_mut().map(|run| run.confirm(permit))).await.into_iter().collect()
    }
}

impl<D: ChangeStore, H: ChangeDriver> DeviceRun<'_, D, H> {
    fn time_left(&self) -> i64 {
        self.part.due - self.store.now() - MARGIN_SECONDS - self.slowness
    }

    async fn vet(&mut self, asks_the_device: bool) -> Result<(), AbortReason> {
        let outcome = match &mut self.driver {
            Ok(driver) if asks_the_device => driver.vet().await,
            Ok(_) => Ok(()),
            Err(failure) => Err(failure.clone()),
        };
        outcome.map_err(|failure| self.abort_reason(failure))
    }

    async fn arm(&mut self, permit: &CommitPermit, minutes: u8) -> Result<(), AbortReason> {
        let Ok(driver) = &mut self.driver else { return self.vet(false).await };
        if let Err(failure) = driver.stage(&mut self.part).await {
            return Err(self.abort_reason(failure));
        }
        let (sent, place) = (self.store.now(), self.place);
        let due = sent + 60 * i64::from(minutes);
        let is_cancelled = self.store.update(|change| {
            change.parts[place].due = if change.is_cancelled { 0 } else { due };
            change.is_cancelled
        })?;
        halt_if(is_cancelled, CANCELLED)?;
        self.part.due = due;
        let (armed, may_go_on) = (driver.arm(permit, &mut self.part).await, driver.outlives_a_lost_reply());
        self.slowness = self.store.now() - sent;
        match armed {
            Ok(()) => {}
            Err(unsent) if unsent.kind == FailureKind::NotAudited && may_go_on => {
                self.part.due = 0;
                return Err(self.abort_reason(unsent));
            }
            // It is never sent again: the device tells what it did.
            Err(lost) if lost.kind != FailureKind::CommandFailed && may_go_on => {}
            // It may have got part of the way.
            Err(failure) => return Err(self.abort_reason(failure)),
        }
        self.enter(State::Armed, "")?;
        self.reach().await
    }

    /// Halts unless a new session finds it pending.
    async fn reach(&mut self) -> Result<(), AbortReason> {
        let Ok(driver) = &mut self.driver else { return self.vet(false).await };
        let mut tries = 1..FRESH_TRIES;
        let outcome = loop {
            match driver.reach(&mut self.part).await {
                Err(failure) if failure.kind != FailureKind::LoginRejected && tries.next().is_some() => {
                    sleep(PAUSE).await
                }
                outcome => break outcome,
            }
        };
        let why = match outcome {
            Ok(CommitStatus::Pending) => return Ok(self.persist()?),
            Ok(_) if self.part.seen.was_pending => {
                "it was no longer pending when it was to be confirmed".into()
            }
            Ok(_) => "no reply came to its commit, or the device did not show it as pending".into(),
            Err(failure) => format!("a new session after the commit failed: {}", failure.cause),
        };
        Err(self.abort_reason(why))
    }

    async fn confirm(&mut self, permit: &CommitPermit) -> Result<(), AbortReason> {
        if self.time_left() < 0 {
            return Err(self.abort_reason(TOO_LATE));
        }
        let place = self.place;
        let is_cancelled = self.store.update(|change| {
            if !change.is_cancelled {
                (change.parts[place].state, change.parts[place].is_confirming) = (State::Confirming, true);
            }
            change.is_cancelled
        })?;
        halt_if(is_cancelled, CANCELLED)?;
        (self.part.state, self.part.is_confirming) = (State::Confirming, true);
        let Ok(driver) = &mut self.driver else { return self.vet(false).await };
        let (outcome, why) = match driver.confirm(permit, &mut self.part).await {
            Ok(CommitStatus::Pending) => (None, "the device did not take the confirmation".into()),
            Ok(status) => (Some(status), "it was not confirmed in time".into()),
            // Only the reply may have been lost, and the other devices are waiting to know.
            Err(failure) => {
                (driver.undo(&mut self.part).await.ok(), format!("confirming it failed: {}", failure.cause))
            }
        };
        match outcome {
            Some(CommitStatus::Confirmed) => {
                self.conclude(CommitStatus::Confirmed);
                // It is confirmed on the device either way, and so must the others be. Saving, or a later
                // worker, stores it.
                _ = self.persist();
                Ok(())
            }
            _ => Err(self.abort_reason(why)),
        }
    }
}
