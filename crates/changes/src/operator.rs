//! The operator's side of approval. It needs only the state folder, so it serves the drop-in too.

use netsextant_access::Auditing;
use netsextant_model::Error;
use netsextant_model::caller::Caller;
use netsextant_model::grant::Role;
use netsextant_model::settings::Approval;
use netsextant_store::StateDir;
use netsextant_store::audit::{AuditLog, AuditTrail, Event};
use serde_json::{Value, json};

use super::{Change, Ledger, State};

const MOST_ENDED_LISTED: u32 = 10;

pub struct Operator {
    ledger: Ledger,
    log: AuditLog,
    caller: Caller,
}

/// A change as the operator was shown it.
pub struct Shown {
    pub text: String,
    /// Its outcome is unknown, and other changes on its device wait for that.
    pub is_blocking: bool,
    change: Change,
}

impl Shown {
    pub fn needs_approval(&self) -> bool {
        self.change.state() == State::Previewed
    }

    pub fn headline(&self) -> String {
        self.change.headline()
    }

    pub fn minutes(&self) -> u8 {
        self.change.minutes
    }
}

impl Operator {
    pub fn new(state: StateDir, caller: Caller) -> Self {
        Self { ledger: Ledger::new(state.store(), None), log: AuditLog::of(&state), caller }
    }

    /// For the changes of one ledger, if the caller may approve.
    pub fn of_ledger(ledger: Ledger, log: AuditLog, caller: Caller) -> Result<Self, Error> {
        caller.demand(Role::Approve).map_err(Error::Argument)?;
        Ok(Self { ledger, log, caller })
    }

    /// A line for each change that has not ended.
    pub fn open_changes(&self) -> Result<Vec<String>, Error> {
        let line = |change: &Change| {
            format!("{} {}, for {}", change.created_at(), change.headline(), change.caller.name())
        };
        Ok(self.ledger.open()?.iter().map(line).collect())
    }

    /// The ids of those that `author` had a hand in, and that could still be applied.
    pub fn waiting_changes_of(&self, author: &Caller) -> Result<Vec<String>, Error> {
        let theirs = self.ledger.open()?.into_iter().filter(|it| it.state().is_waiting() && it.is_by(author));
        Ok(theirs.map(|change| change.id).collect())
    }

    /// The open changes, then the last that ended, with all that an approval covers.
    pub fn board(&self) -> Result<Vec<Value>, Error> {
        let card = |change: &Change| {
            let parts = change.parts.iter().map(|part| {
                json!({
                    "device": part.device, "destination": part.destination, "state": part.state,
                    "description": part.description, "warnings": part.warnings, "difference": part.seen.difference,
                    "aftermath": part.aftermath_as_json(),
                })
            });
            let is_open = change.state().is_waiting() || change.state().is_under_way();
            json!({
                "id": change.id,
                "state": change.state(),
                "created": change.created_at(),
                "minutes_left": change.minutes_left(),
                "confirm_minutes": change.minutes,
                "authors": change.authors.iter().map(|it| json!({"who": it.who, "client": it.client})).collect::<Value>(),
                "approved_by": change.approved_by(),
                "terms": change.terms(),
                "outcome": (!change.state().is_waiting()).then(|| change.report()),
                "parts": parts.collect::<Value>(),
                "is_open": is_open || change.is_unsettled(),
                "may_approve": change.state() == State::Previewed && !self.must_abstain(change),
                "may_reject": is_open && !change.parts.iter().any(|part| part.is_confirming),
            })
        };
        Ok(self.ledger.recent(MOST_ENDED_LISTED)?.iter().map(card).collect())
    }

    fn must_abstain(&self, change: &Change) -> bool {
        change.mode == Approval::Operator && change.is_by(&self.caller)
    }

    pub fn show(&self, id: &str) -> Result<Shown, Error> {
        let change = self.ledger.get(id)?;
        let Change { caller, parts, scope, .. } = &change;
        let destinations: Vec<&str> = parts.iter().map(|part| part.destination.as_str()).collect();
        let origin = format!(
            "{} asked for it through {}. It goes to {}, as in {scope}.",
            caller.who,
            caller.client,
            destinations.join(" and ")
        );
        let text = format!("{}\n{}", change.for_approver(), netsextant_model::names::excerpt(&origin, 8000));
        Ok(Shown { text, is_blocking: is_blocking(&change), change })
    }

    /// It applies nothing: the caller repeats its call.
    pub fn approve(&self, shown: &Shown) -> Result<String, Error> {
        self.decide("approve", Auditing::Required, shown, |change| {
            let is_as_shown = change.state() == State::Previewed && change.minutes == shown.change.minutes;
            is_as_shown
                .then(|| change.approve_as_operator(&self.caller))
                .transpose()
                .map(|done| done.is_some())
        })
    }

    pub fn reject(&self, shown: &Shown) -> Result<String, Error> {
        self.decide("reject", Auditing::BestEffort, shown, |change| {
            let releases = shown.is_blocking && is_blocking(change);
            change.parts.iter_mut().for_each(|part| part.is_given_up |= releases && part.is_unsettled());
            Ok(releases || change.cancel(self.caller.person().unwrap_or("the operator")))
        })
    }

    fn decide(
        &self,
        tool: &'static str,
        auditing: Auditing,
        shown: &Shown,
        edit: impl FnOnce(&mut Change) -> Result<bool, String>,
    ) -> Result<String, Error> {
        let trail = AuditTrail::new(self.log.clone(), &self.caller, tool)?;
        let record = |event, detail| auditing.judge(trail.tell(event, shown.change.sole_device(), detail));
        record(Event::Called, shown.change.id.clone())?;
        match self.ledger.update(&shown.change.id, |change, _| edit(change))? {
            (_, Err(cause)) => record(Event::Refused, cause.clone()).and(Err(Error::Argument(cause))),
            (change, Ok(true)) => record(Event::Change, change.headline()).map(|()| change.headline()),
            (change, Ok(false)) if change.state() == State::Previewed => {
                Err(Error::Argument("its timer was changed meanwhile; look at it again".into()))
            }
            (change, Ok(false)) => Err(Error::Argument(format!("too late: {}", change.headline()))),
        }
    }
}

fn is_blocking(change: &Change) -> bool {
    change.is_unsettled() && !change.state().is_under_way()
}
