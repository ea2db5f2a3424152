//! One session for each device, kept warm between reads.

use std::collections::{BTreeMap, HashMap};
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
/// A call comes back to a device several times, so background work waits until it has been left alone for this long.
const QUIET: Duration = Duration::from_secs(2);
/// A device that people never leave alone is still read in the background, a command each time that this has passed.
const MOST_GIVING_WAY: Duration = Duration::from_secs(30);

pub struct Pool {
    devices: Mutex<HashMap<String, Arc<DeviceQueue>>>,
    busy: Arc<Semaphore>,
    /// The slots that have a warm session, by when it was last used.
    warm: Mutex<BTreeMap<LastUse, SharedSlot>>,
    most: usize,
    queue: FairQueue,
}

type SharedSlot = Arc<tokio::sync::Mutex<Slot>>;
/// With the slot's address, which tells equal times apart.
type LastUse = (Instant, usize);

#[derive(Default)]
struct DeviceQueue {
    slot: SharedSlot,
    /// Each call that waits for the device holds a clone.
    waiting: Arc<()>,
}

#[derive(Default)]
struct Slot {
    resting: Option<(Session, LastUse)>,
    /// It asked for an enable secret that we don't have.
    skip_enable: bool,
    failed: Option<(Instant, Fault)>,
    /// When a call last let go of it. Background work does not count.
    left: Option<Instant>,
}

/// The sole use of one device.
pub struct Lease<'a> {
    pool: &'a Pool,
    slot: OwnedMutexGuard<Slot>,
    asked: Instant,
    /// Only for background work.
    gives_way_at: Option<Arc<DeviceQueue>>,
    room: Option<OwnedSemaphorePermit>,
    _place: Option<QueuePlace>,
}

impl Pool {
    pub fn start(limits: &Limits) -> Arc<Self> {
        let most = limits.device_sessions.min(connections_that_fit());
        let pool = Arc::new(Self {
            devices: Mutex::default(),
            busy: Arc::new(Semaphore::new(most)),
            warm: Mutex::default(),
            most,
            queue: FairQueue::sharing(most),
        });
        tokio::spawn(close_idle(Arc::downgrade(&pool), limits.idle));
        pool
    }

    /// None if others keep the device busy for too long.
    pub async fn lease(&self, device: &Device, person: Option<&str>) -> Option<Lease<'_>> {
        let (asked, patience) = (Instant::now(), LEAST_PATIENCE.max(device.command_timeout() * TURNS));
        let queue = self.queue_of(device);
        let _waiting = queue.waiting.clone();
        let place = match person {
            Some(person) => Some(self.queue.enter(person, &device.name, patience).await?),
            None => None,
        };
        let slot = tokio::time::timeout(patience, queue.slot.clone().lock_owned()).await.ok()?;
        let turn =
            OptionFuture::from(place.as_ref().map(|place| place.own_queue.connection_wait.lock())).await;
        let room = self.busy.clone().acquire_owned().await.ok();
        drop(turn);
        Some(Lease { pool: self, slot, asked, gives_way_at: None, room, _place: place })
    }

    /// Waits until no call is using the device.
    pub async fn lease_in_background(&self, device: &Device) -> Lease<'_> {
        self.lease_when_quiet(self.queue_of(device)).await
    }

    async fn lease_when_quiet(&self, queue: Arc<DeviceQueue>) -> Lease<'_> {
        let asked = Instant::now();
        loop {
            let slot = queue.slot.clone().lock_owned().await;
            let is_quiet = !queue.is_awaited() && slot.left.is_none_or(|time| time.elapsed() >= QUIET);
            if is_quiet || asked.elapsed() >= MOST_GIVING_WAY {
                let room = self.busy.clone().acquire_owned().await.ok();
                return Lease { pool: self, slot, asked, gives_way_at: Some(queue), room, _place: None };
            }
            drop(slot);
            tokio::time::sleep(QUIET / 8).await;
        }
    }

    fn queue_of(&self, device: &Device) -> Arc<DeviceQueue> {
        self.devices.lock().entry(device.name.clone()).or_default().clone()
    }

    /// How many sessions are at work, and how many are kept warm.
    pub fn sessions(&self) -> [usize; 2] {
        [self.most - self.busy.available_permits(), self.warm.lock().len()]
    }

    /// Closes warm sessions, the longest unused first, while `is_too_many` says so of their number and the oldest's last use.
    fn close_oldest(&self, is_too_many: impl Fn(usize, Instant) -> bool) {
        let (mut warm, mut leased) = (self.warm.lock(), Vec::new());
        while let Some(oldest) = warm.first_key_value().map(|((used, _), _)| *used)
            && is_too_many(warm.len(), oldest)
            && let Some((last_use, shared)) = warm.pop_first()
        {
            match shared.clone().try_lock_owned() {
                Ok(mut slot) => slot.resting = None,
                Err(_) => leased.push((last_use, shared)),
            }
        }
        // Their sessions are about to be taken out, unless those calls are cancelled first.
        warm.extend(leased);
    }
}

impl DeviceQueue {
    fn is_awaited(&self) -> bool {
        Arc::strong_count(&self.waiting) > 1
    }
}

impl Lease<'_> {
    /// Takes the warm session out, so that it is gone unless it is handed back.
    pub fn take_warm(&mut self) -> Option<Session> {
        let (mut session, last_use) = self.slot.resting.take()?;
        self.pool.warm.lock().remove(&last_use);
        session.wake().then_some(session)
    }

    /// Whether this is background work, and a call is waiting for its device.
    pub fn is_in_the_way(&self) -> bool {
        self.gives_way_at.as_ref().is_some_and(|queue| queue.is_awaited())
    }

    /// Lets go of the device, and takes it again once calls have done with it.
    pub async fn give_way(&mut self) {
        if let Some(queue) = self.gives_way_at.clone() {
            // An empty slot stands in meanwhile.
            (self.slot, self.room) = (SharedSlot::default().lock_owned().await, None);
            *self = self.pool.lease_when_quiet(queue).await;
        }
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

    /// Where the pool is full, the session that has been unused for longest makes room. Background work keeps a
    /// session warm only for calls, so that it holds no device's line for good and pushes out nobody's.
    pub fn hand_back(&mut self, session: Session) {
        let used = match self.gives_way_at.is_some() && !self.is_in_the_way() {
            true => self.slot.left.filter(|_| session.is_warm()),
            false => Some(Instant::now()),
        };
        let Some(used) = used else { return };
        let shared = OwnedMutexGuard::mutex(&self.slot).clone();
        let last_use = (used, Arc::as_ptr(&shared).addr());
        self.pool.close_oldest(|count, _| count >= self.pool.most);
        self.pool.warm.lock().insert(last_use, shared);
        if let Some((_, replaced)) = self.slot.resting.replace((session, last_use)) {
            self.pool.warm.lock().remove(&replaced);
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.gives_way_at.is_none() {
            self.slot.left = Some(Instant::now());
        }
    }
}

async fn close_idle(pool: Weak<Pool>, idle: Duration) {
    let mut ticks = tokio::time::interval((idle / 4).max(Duration::from_millis(250)));
    loop {
        ticks.tick().await;
        let Some(pool) = pool.upgrade() else { return };
        pool.close_oldest(|_, last_use| last_use.elapsed() >= idle);
    }
}

/// Raises the soft limit on open files, and halves what is left between busy and warm connections.
fn connections_that_fit() -> usize {
    let limit = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: Some(limit.maximum.unwrap_or(10_240)), ..limit });
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    usize::try_from(files.saturating_sub(SPARE_FILES) / 2).unwrap_or(usize::MAX).max(1)
}
