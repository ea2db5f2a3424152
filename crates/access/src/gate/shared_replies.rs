//! The replies that one call has had, for its later sessions with the same devices.

use std::collections::HashMap;

use netsextant_model::failure::Failure;
use netsextant_model::time::Period;
use netsextant_redact::Masked;
use parking_lot::Mutex;

/// With when it was given.
type Reply = (Result<Masked, Failure>, Period);

#[derive(Default)]
pub struct SharedReplies {
    /// By device and command.
    replies: Mutex<HashMap<[String; 2], Reply>>,
    /// The devices that are out of reach.
    losses: Mutex<HashMap<String, Failure>>,
}

impl SharedReplies {
    pub fn reply(&self, device: &str, command: &str) -> Option<Reply> {
        self.replies.lock().get(&[device, command].map(String::from)).cloned()
    }

    pub fn keep(&self, device: &str, command: &str, reply: Result<Masked, Failure>, period: Period) {
        self.replies.lock().insert([device, command].map(String::from), (reply, period));
    }

    pub fn loss(&self, device: &str) -> Option<Failure> {
        self.losses.lock().get(device).cloned()
    }

    pub fn keep_loss(&self, device: &str, failure: &Failure) {
        self.losses.lock().insert(device.into(), failure.clone());
    }
}
