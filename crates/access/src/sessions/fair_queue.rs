//! Fairness between people. Each has one place in any queue, and half of the connections at most, so
//! a small question waits for one turn of another's large one, and not for all of it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};

pub struct FairQueue {
    by_person: Mutex<HashMap<String, Weak<PersonQueue>>>,
    share: usize,
}

/// Lives while its person has work on devices.
pub struct PersonQueue {
    devices: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    share: Arc<Semaphore>,
    /// Held while waiting for a free connection.
    pub connection_wait: tokio::sync::Mutex<()>,
}

/// A person's one place in the queue for a device.
pub struct QueuePlace {
    pub own_queue: Arc<PersonQueue>,
    _device: OwnedMutexGuard<()>,
    _share: Option<OwnedSemaphorePermit>,
}

impl FairQueue {
    pub fn sharing(connections: usize) -> Self {
        Self { by_person: Mutex::default(), share: connections.div_ceil(2) }
    }

    /// None if the person's earlier calls hold the place for longer than `patience`.
    pub async fn enter(
        &self,
        person: &str,
        device: &str,
        patience: std::time::Duration,
    ) -> Option<QueuePlace> {
        let own_queue = self.of(person);
        let own = own_queue.devices.lock().entry(device.to_owned()).or_default().clone();
        let _device = tokio::time::timeout(patience, own.lock_owned()).await.ok()?;
        Some(QueuePlace { _share: own_queue.share.clone().acquire_owned().await.ok(), own_queue, _device })
    }

    fn of(&self, person: &str) -> Arc<PersonQueue> {
        let mut queue = self.by_person.lock();
        queue.get(person).and_then(Weak::upgrade).unwrap_or_else(|| {
            let share = Arc::new(Semaphore::new(self.share));
            let own_queue = Arc::new(PersonQueue {
                devices: Mutex::default(),
                share,
                connection_wait: Default::default(),
            });
            queue.retain(|_, own_queue| own_queue.strong_count() > 0);
            queue.insert(person.to_owned(), Arc::downgrade(&own_queue));
            own_queue
        })
    }
}
