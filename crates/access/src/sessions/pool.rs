//! One session for each device, kept warm between reads.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures::future::OptionFuture;
use netsextant_model::Device;
use netsextant_model::settings::Limits;
use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};

use super::fair_queue::{FairQueue, QueuePlace};
use super::login::NotReady;
use super::{Dialer, Fault, Session, Unrecognised};

/// Left for the store, the audit log, MCP clients and child processes.
const SPARE_FILES: u64 = 128;
/// How many command timeouts a call waits behind others, so that no queue grows at a device that stalls.
const TURNS: u32 = 4;
const LEAST_PATIENCE: Duration = Duration::from_secs(120);

pub struct Pool {
    slots: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Slot>>>>,
    busy: Arc<Semaphore>,
    warm: Arc<Semaphore>,
    most: usize,
    queue: FairQueue,
}

#[derive(Default)]
struct Slot {
    resting: Option<Resting>,
    /// It asked for an enable secret that we don't have.
    skip_enable: bool,
    failed: Option<(Instant, Fault)>,
}

struct Resting {
    session: Session,
    since: Instant,
    _room: OwnedSemaphorePermit,
}

/// The sole use of one device.
pub struct Lease<'a> {
    pool: &'a Pool,
    slot: OwnedMutexGuard<Slot>,
    asked: Instant,
    _room: Option<OwnedSemaphorePermit>,
    _place: Option<QueuePlace>,
}

impl Pool {
    pub fn start(limits: &Limits) -> Arc<Self> {
        let most = limits.device_sessions.min(connections_that_fit());
        let room = || Arc::new(Semaphore::new(most));
        let pool = Arc::new(Self {
            slots: Mutex::default(),
            busy: room(),
            warm: room(),
            most,
            queue: FairQueue::sharing(most),
        });
        tokio::spawn(close_idle(Arc::downgrade(&pool), limits.idle));
        pool
    }

    /// None if others keep the device busy for too long.
    pub async fn lease(&self, device: &Device, person: Option<&str>) -> Option<Lease<'_>> {
        let (asked, patience) = (Instant::now(), LEAST_PATIENCE.max(device.command_timeout() * TURNS));
        let place = match person {
            Some(person) => Some(self.queue.enter(person, &device.name, patience).await?),
            None => None,
        };
        let slot = self.slots.lock().entry(device.name.clone()).or_default().clone();
        let slot = tokio::time::timeout(patience, slot.lock_owned()).await.ok()?;
        let turn =
            OptionFuture::from(place.as_ref().map(|place| place.own_queue.connection_wait.lock())).await;
        let _room = self.busy.clone().acquire_owned().await.ok();
        drop(turn);
        Some(Lease { pool: self, slot, asked, _room, _place: place })
    }

    /// How many sessions are at work, and how many are kept warm.
    pub fn sessions(&self) -> [usize; 2] {
        [&self.busy, &self.warm].map(|room| self.most - room.available_permits())
    }
}

impl Lease<'_> {
    /// Takes the warm session out, so that it is gone unless it is handed back.
    pub fn take_warm(&mut self) -> Option<Session> {
        let mut session = self.slot.resting.take()?.session;
        session.wake().then_some(session)
    }

    /// What the caller ahead of us in the queue met, so that a dead device is waited for only once.
    pub fn fault_while_waiting(&self) -> Option<Fault> {
        self.slot.failed.as_ref().filter(|(at, _)| *at >= self.asked).map(|(_, fault)| fault.clone())
    }

    pub async fn open(&mut self, dialer: &Dialer, device: &Device) -> Result<Session, Fault> {
        loop {
            match Box::pin(Session::open(dialer, device, !self.slot.skip_enable)).await {
                Ok(session) => return Ok(session),
                Err(NotReady::WantsEnableSecret) => self.slot.skip_enable = true,
                Err(NotReady::Failed(fault)) => return Err(self.failed(fault)),
            }
        }
    }

    pub async fn open_unrecognised(
        &mut self,
        dialer: &Dialer,
        device: &Device,
    ) -> Result<Unrecognised, Fault> {
        Box::pin(Unrecognised::open(dialer, device)).await.map_err(|fault| self.failed(fault))
    }

    /// Makes a session of the line, now that `device` has its platform. None if that needs a new login.
    pub async fn adopt(
        &mut self,
        line: Unrecognised,
        dialer: &Dialer,
        device: &Device,
    ) -> Result<Option<Session>, Fault> {
        match Box::pin(line.into_session(dialer, device, !self.slot.skip_enable)).await {
            Ok(session) => Ok(session),
            Err(NotReady::WantsEnableSecret) => {
                self.slot.skip_enable = true;
                Ok(None)
            }
            Err(NotReady::Failed(fault)) => Err(self.failed(fault)),
        }
    }

    fn failed(&mut self, fault: Fault) -> Fault {
        self.slot.failed = Some((Instant::now(), fault.clone()));
        fault
    }

    pub fn hand_back(&mut self, session: Session) {
        let room = self.pool.warm.clone().try_acquire_owned().ok();
        self.slot.resting = room.map(|room| Resting { session, since: Instant::now(), _room: room });
    }
}

async fn close_idle(pool: Weak<Pool>, idle: Duration) {
    let mut ticks = tokio::time::interval((idle / 4).max(Duration::from_millis(250)));
    loop {
        ticks.tick().await;
        let Some(pool) = pool.upgrade() else { return };
        for mut slot in pool.slots.lock().values().filter_map(|slot| slot.try_lock().ok()) {
            slot.resting.take_if(|resting| resting.since.elapsed() >= idle);
        }
    }
}

/// Raises the soft limit on open files, and halves what is left between busy and warm connections.
fn connections_that_fit() -> usize {
    let limit = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: Some(limit.maximum.unwrap_or(10_240)), ..limit });
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    usize::try_from(files.saturating_sub(SPARE_FILES) / 2).unwrap_or(usize::MAX).max(1)
}
