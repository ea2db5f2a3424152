//! Limits how many requests or calls each caller has in progress, so that one caller can't starve the others.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::Semaphore;

pub struct CallerLimit {
    pub per_caller: usize,
    in_use: Mutex<HashMap<String, Weak<Semaphore>>>,
}

impl CallerLimit {
    pub fn new(per_caller: usize) -> Self {
        Self { per_caller, in_use: Mutex::default() }
    }

    pub fn semaphore(&self, caller: &str) -> Arc<Semaphore> {
        let mut in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.get(caller).and_then(Weak::upgrade).unwrap_or_else(|| {
            let semaphore = Arc::new(Semaphore::new(self.per_caller));
            in_use.retain(|_, semaphore| semaphore.strong_count() > 0);
            in_use.insert(caller.to_owned(), Arc::downgrade(&semaphore));
            semaphore
        })
    }
}
