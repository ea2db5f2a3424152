//! The worker: it carries one change to its end, or finds out what became of one whose worker died.
//! Each state is stored before the step that it stands for is taken.

mod apply;
mod settle;

use std::time::Duration;

use netsextant_core::Device;

use super::{Action, Change, Changes, State};
use crate::audit::Event;
use crate::gate::{Failure, Pass};
use crate::{Engine, Error};

/// Others hold the lock for a moment, to see whether it is free.
const WAIT_FOR_LOCK: Duration = Duration::from_secs(1);

struct Worker<'a> {
    changes: &'a Changes,
    pass: &'a Pass,
    device: &'a Device,
    change: Change,
}

impl Engine {
    /// `started` is called once the device's lock is held, or has been found taken.
    pub async fn work_on_change(&self, id: &str, started: impl FnOnce()) -> Result<(), Error> {
        let changes = &*self.changes;
        let change = changes.ledger.get(id)?;
        let Some(_lock) = changes.launcher.lock(&change.device, WAIT_FOR_LOCK).await? else {
            started();
            return Ok(());
        };
        let pass = self.gate.admit(&change.caller, "change_worker", Some(id))?;
        let (inventory, change) = (self.inventory(), changes.ledger.get(id)?);
        let find = async {
            let gone = || Failure::new("it is no longer in the inventory", "have the operator put it back");
            let host = inventory.host(&change.device).ok_or_else(gone)?;
            let lines =
                if let Action::Configure { lines, .. } = &change.action { lines.as_ref() } else { None };
            let device = pass.changeable(host, lines)?;
            if pass.destination(device).await? != change.destination {
                return Err(Failure::new(
                    "its address, port or user is no longer the preview's",
                    "preview again",
                ));
            }
            Ok(device)
        };
        let device = match find.await {
            Ok(device) => device,
            Err(failure) => {
                changes.ledger.update(id, |change, _| match change.state {
                    State::Approved => change.enter(State::Refused, failure.to_string()),
                    _ if change.is_unsettled() => {
                        change.enter(State::Unknown, format!("it can't be read back: {}", failure.cause))
                    }
                    _ => {}
                })?;
                started();
                return Ok(());
            }
        };
        let (change, begun) = changes.ledger.update(id, |change, others| {
            let is_blocked = others.iter().any(|other| other.blocks(&change.device));
            if is_blocked { None } else { change.begin(changes.settings.approval) }
        })?;
        started();
        let mut worker = Worker { changes, pass: &pass, device, change };
        match begun {
            Some((warrant, action)) => worker.apply(&warrant, &action).await,
            None if worker.change.is_unsettled() => worker.recover().await,
            None => Ok(()),
        }
    }
}

impl Worker<'_> {
    /// Also takes in what other processes have written, such as a cancellation.
    fn update<T>(&mut self, edit: impl FnOnce(&mut Change) -> T) -> Result<T, Error> {
        let (change, outcome) = self.changes.ledger.update(&self.change.id, |change, _| edit(change))?;
        if change.state != self.change.state {
            _ = self.pass.record(Event::Change, Some(&change.device), None, Some(&change.headline()));
        }
        self.change = change;
        Ok(outcome)
    }

    fn enter(&mut self, state: State, reason: impl Into<String>) -> Result<(), Error> {
        self.update(|change| change.enter(state, reason))
    }

    fn give_up(&mut self, reason: String) -> Result<(), Error> {
        self.update(|change| {
            change.enter(State::Unknown, reason);
            change.is_given_up = true;
        })
    }
}
