//! A running device, and its record of what clients did to it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

use crate::netconf::Database;
use crate::{Device, USERNAME};

#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub connections: usize,
    pub passwords: Vec<String>,
    pub enable_secrets: Vec<String>,
    /// Every line typed at a prompt, but for empty ones, and every NETCONF request.
    pub commands: Vec<String>,
    /// The `params` of each eAPI request.
    pub requests: Vec<serde_json::Value>,
    pub open_sessions: usize,
    pub most_open_sessions: usize,
}

pub(crate) struct Served {
    pub device: Device,
    pub cleared: Notify,
    seen: Mutex<Seen>,
    database: Mutex<Database>,
}

impl Served {
    pub fn new(device: Device) -> Self {
        Self {
            database: Mutex::new(Database::new(&device)),
            device,
            cleared: Notify::new(),
            seen: Mutex::default(),
        }
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Only Junos uses it.
    pub fn database(&self) -> MutexGuard<'_, Database> {
        let mut database = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        database.catch_up();
        database
    }

    /// Until a test clears `is_holding`.
    pub async fn hold(&self) {
        self.database().is_holding = true;
        while self.database().is_holding {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    }

    pub fn admits(&self, username: &str, password: &str) -> bool {
        self.seen().passwords.push(password.into());
        username == USERNAME && password == self.device.password
    }

    /// Counts a session as open while it runs.
    pub async fn occupy_line(&self, session: impl Future) {
        {
            let mut seen = self.seen();
            seen.open_sessions += 1;
            seen.most_open_sessions = seen.most_open_sessions.max(seen.open_sessions);
        }
        tokio::select! {
            // A cleared line takes no more keys.
            biased;
            () = self.cleared.notified() => {}
            _ = session => {}
        }
        self.seen().open_sessions -= 1;
    }
}
