//! The tries of one password, as all processes see them. It has no I/O and no clock.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

const TRIES: usize = 3;
const SECOND: Millis = 1000;
/// How long rejections count against the password, from the last of them.
const PAUSE: Millis = 300 * SECOND;
/// How long a device's rejection stands, and how long a try that got no answer counts.
pub const MINUTE: Millis = 60 * SECOND;
/// How long a device that accepted the password is still tried when others have used up its tries.
/// A change's rollback must not depend on what other devices say.
const ACCEPTANCE_KEPT: Millis = 120 * MINUTE;
const MOST_DEVICES: usize = 10_000;

/// Since 1970.
pub type Millis = i64;
/// A keyed digest.
pub type Id = u64;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Count {
    tries: Vec<OpenTry>,
    strikes: usize,
    struck_at: Millis,
    /// The latest devices, oldest first, each with its time.
    accepted_by: Vec<(Id, Millis)>,
    rejected_by: Vec<(Id, Millis)>,
    pub changed_at: Millis,
}

/// A try with no verdict. It is in flight until it is due, and unanswered after that.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct OpenTry {
    pub id: Id,
    pub due: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRoom {
    /// A verdict may make room.
    InFlight,
    RejectedHere,
    Rejected,
    Unanswered,
}

impl Count {
    pub fn expire(&mut self, now: Millis) {
        // The clock was set back, and these times would hold the password for that long.
        if self.changed_at > now + MINUTE {
            *self = Self::default();
        }
        self.tries.retain(|it| now - MINUTE < it.due);
        if now - PAUSE >= self.struck_at {
            self.strikes = 0;
        }
    }

    pub fn begin(&mut self, device: Id, open: OpenTry, now: Millis) -> Result<(), NoRoom> {
        if self.was_just_rejected_by(device, now) {
            return Err(NoRoom::RejectedHere);
        }
        if self.is_full() {
            if self.tries.iter().any(|it| now < it.due) {
                return Err(NoRoom::InFlight);
            } else if !self.is_accepted_by(device, now) {
                return Err(if self.strikes >= TRIES { NoRoom::Rejected } else { NoRoom::Unanswered });
            }
        }
        self.tries.push(open);
        Ok(())
    }

    /// How many of the tries are in use or used up.
    pub fn taken(&self) -> usize {
        self.strikes + self.tries.len()
    }

    pub fn is_full(&self) -> bool {
        self.taken() >= TRIES
    }

    /// Whether an acceptance would give a try back.
    pub fn has_lost_tries(&self, now: Millis) -> bool {
        self.strikes > 0 || self.tries.iter().any(|it| it.due <= now)
    }

    pub fn was_just_rejected_by(&self, device: Id, now: Millis) -> bool {
        time_of(&self.rejected_by, device).is_some_and(|at| now - MINUTE < at)
    }

    pub fn is_accepted_by(&self, device: Id, now: Millis) -> bool {
        time_of(&self.accepted_by, device).is_some_and(|at| now - ACCEPTANCE_KEPT < at)
    }

    pub fn was_ever_accepted_by(&self, device: Id) -> bool {
        time_of(&self.accepted_by, device).is_some()
    }

    /// A device that has rejected it before, while others accept it, has another account.
    pub fn has_other_account(&self, device: Id) -> bool {
        time_of(&self.rejected_by, device).is_some() && !self.accepted_by.is_empty()
    }

    pub fn end(&mut self, id: Id) {
        self.tries.retain(|it| it.id != id);
    }

    pub fn leave_unanswered(&mut self, id: Id, now: Millis) {
        self.tries.iter_mut().filter(|it| it.id == id).for_each(|it| it.due = now);
    }

    /// False if no try had been lost.
    pub fn give_back_a_try(&mut self, now: Millis) -> bool {
        if self.strikes > 0 {
            self.strikes -= 1;
            return true;
        }
        let unanswered = self.tries.iter().position(|it| it.due <= now);
        unanswered.map(|place| self.tries.remove(place)).is_some()
    }

    pub fn note_acceptances(&mut self, devices: &HashSet<Id>, now: Millis) {
        self.rejected_by.retain(|(other, _)| !devices.contains(other));
        note(&mut self.accepted_by, devices, now);
    }

    pub fn note_rejection(&mut self, device: Id, now: Millis) {
        note(&mut self.rejected_by, &[device].into(), now);
    }

    pub fn forget_acceptances(&mut self) {
        self.accepted_by.clear();
    }

    pub fn strike(&mut self, now: Millis) {
        self.strikes += 1;
        self.struck_at = now;
    }
}

fn time_of(devices: &[(Id, Millis)], device: Id) -> Option<Millis> {
    devices.iter().find(|(other, _)| *other == device).map(|(_, at)| *at)
}

fn note(devices: &mut Vec<(Id, Millis)>, latest: &HashSet<Id>, now: Millis) {
    devices.retain(|(other, _)| !latest.contains(other));
    devices.extend(latest.iter().map(|device| (*device, now)));
    devices.drain(..devices.len().saturating_sub(MOST_DEVICES));
}
