//! The one state machine of a change, for every platform. It knows no device, store or clock: those
//! are its [`ChangeDriver`]s, its [`ChangeStore`] and its [`PostCheck`]. Each state is stored before the step that it
//! stands for is taken, and no step that makes something live is ever sent twice.

mod apply;
#[cfg(test)]
mod schedules;
mod settle;

use netsextant_access::CommitPermit;
use netsextant_analysis::losses::Loss;
use netsextant_model::Error;
use netsextant_model::failure::Failure;

pub use self::settle::GRACE_SECONDS;
use super::change::Names;
use super::comparison::Comparison;
use super::{Change, CommitStatus, Part, State};

pub trait ChangeStore {
    /// In seconds since 1970.
    fn now(&self) -> i64;

    /// One transaction on the stored change, which other processes may have cancelled.
    fn update<T>(&self, edit: impl FnOnce(&mut Change) -> T) -> Result<T, Error>;
}

/// One device's side of a change. It notes what it sees in the [`Part`], which the machine stores.
pub trait ChangeDriver {
    /// Whether a change that is pending after its reply was lost is whole, and can be confirmed.
    fn outlives_a_lost_reply(&self) -> bool;

    /// Fails unless the device is as at the preview, with nobody else at work on it.
    async fn vet(&mut self) -> Result<(), Failure>;

    /// Vets it, and readies the lines. Nothing is live.
    async fn stage(&mut self, part: &mut Part) -> Result<(), Failure>;

    /// Takes back what was readied, where that would outlast the session.
    async fn unstage(&mut self, part: &mut Part);

    async fn arm(&mut self, permit: &CommitPermit, part: &mut Part) -> Result<(), Failure>;

    /// Looks, over a new session.
    async fn reach(&mut self, part: &mut Part) -> Result<CommitStatus, Failure>;

    /// After [`Self::reach`]. It reads back.
    async fn confirm(&mut self, permit: &CommitPermit, part: &mut Part) -> Result<CommitStatus, Failure>;

    /// One try, over any session: reverts the change if it is still the pending one, and reads back.
    async fn undo(&mut self, part: &mut Part) -> Result<CommitStatus, Failure>;

    async fn save(&mut self, permit: &CommitPermit) -> Result<(), Failure>;
}

/// The check of the network.
pub trait PostCheck {
    /// Says how many seconds one reading takes.
    async fn record(&mut self) -> Result<i64, AbortReason>;

    /// Says what was compared.
    async fn compare(&mut self, is_last: bool) -> Result<Comparison, AbortReason>;
}

/// Why a change is not to be confirmed.
#[derive(Clone)]
pub struct AbortReason {
    pub why: String,
    pub names: Names,
    pub losses: Vec<Loss>,
}

impl From<String> for AbortReason {
    fn from(why: String) -> Self {
        Self { why, names: Names::Own, losses: Vec::new() }
    }
}

impl From<&str> for AbortReason {
    fn from(why: &str) -> Self {
        why.to_owned().into()
    }
}

/// A change whose state can't be stored is not one to go on with.
impl From<Error> for AbortReason {
    fn from(error: Error) -> Self {
        error.to_string().into()
    }
}

pub struct Machine<'a, D, H> {
    store: &'a D,
    change: &'a Change,
    runs: Vec<DeviceRun<'a, D, H>>,
}

/// One device of the change.
struct DeviceRun<'a, D, H> {
    store: &'a D,
    place: usize,
    part: Part,
    /// The error is why the device may no longer be dialled.
    driver: Result<H, Failure>,
    is_one_of_several: bool,
    /// Arming took this long, and confirming may too.
    slowness: i64,
}

impl<'a, D: ChangeStore, H: ChangeDriver> Machine<'a, D, H> {
    /// `drivers` has one for each of the change's parts.
    pub fn new(store: &'a D, change: &'a Change, drivers: Vec<Result<H, Failure>>) -> Self {
        let run = |(place, (part, driver)): (usize, (&Part, _))| DeviceRun {
            store,
            place,
            part: part.clone(),
            driver,
            is_one_of_several: change.parts.len() > 1,
            slowness: 0,
        };
        Self { store, change, runs: change.parts.iter().zip(drivers).enumerate().map(run).collect() }
    }
}

impl<D: ChangeStore, H: ChangeDriver> DeviceRun<'_, D, H> {
    fn persist(&self) -> Result<(), Error> {
        self.store.update(|change| self.put_into(change))
    }

    fn put_into(&self, change: &mut Change) {
        let stored = &mut change.parts[self.place];
        // The operator may have given up on it meanwhile.
        *stored = Part { is_given_up: stored.is_given_up || self.part.is_given_up, ..self.part.clone() };
    }

    fn enter(&mut self, state: State, reason: impl Into<String>) -> Result<(), Error> {
        self.part.enter(state, reason);
        self.persist()
    }

    fn abort_reason(&self, why: impl std::fmt::Display) -> AbortReason {
        if self.is_one_of_several {
            format!("{}: {why}", self.part.device).into()
        } else {
            why.to_string().into()
        }
    }
}
