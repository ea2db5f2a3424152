//! Keeps one wrong password from locking an account that a whole fleet shares.
//!
//! A password starts with room for three tries at once. Each device that accepts it adds one, and
//! each that rejects it takes one away, so a few devices with other accounts stop nobody.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use netsextant_core::{Secret, names};
use sha2::{Digest, Sha256};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::fault::{CHECK_LOGIN, Trouble};
use super::{Fault, lock};

const FIRST_TRIES: usize = 3;
const PAUSE: Duration = Duration::from_secs(300);
/// How long a device's rejection stands, and how long an acceptance vouches for the password.
const MEMORY: Duration = Duration::from_secs(60);
/// A device that leaves a try unanswered holds up the others no longer than this.
const TURN: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Login,
    Enable,
}

#[derive(Default)]
pub struct Breaker(Mutex<HashMap<[u8; 32], Arc<Credential>>>);

#[derive(Default)]
struct Credential {
    record: Mutex<Record>,
    changed: Notify,
}

#[derive(Default)]
struct Record {
    accepted: usize,
    ever_accepted: bool,
    /// The devices whose rejections count against the password.
    strikes: Vec<String>,
    rejected_at: HashMap<String, Instant>,
    last_verdict: Option<Instant>,
    paused_until: Option<Instant>,
    /// When each try in flight began.
    trying: Vec<Instant>,
}

/// Leave to send the password to one device, once.
pub struct Try {
    credential: Arc<Credential>,
    device: String,
    began: Instant,
}

impl Breaker {
    pub async fn admit(
        &self,
        purpose: Purpose,
        user: &str,
        password: &Secret,
        device: &str,
    ) -> Result<Try, Fault> {
        let key = Sha256::new().chain_update([purpose as u8]).chain_update(user).chain_update([0]);
        let key = key.chain_update(password.expose()).finalize().into();
        let credential = lock(&self.0).entry(key).or_default().clone();
        let held_back = |fault: Fault| {
            fault.of_kind(if purpose == Purpose::Login {
                Trouble::LoginRejected
            } else {
                Trouble::EnableRejected
            })
        };
        loop {
            let changed = credential.changed.notified();
            let now = Instant::now();
            let Some(free_at) = lock(&credential.record).enter(purpose, device, now).map_err(held_back)?
            else {
                return Ok(Try { credential: credential.clone(), device: device.to_owned(), began: now });
            };
            _ = tokio::time::timeout_at(free_at, changed).await;
        }
    }
}

impl Record {
    /// Starts a try, or says when there will be room for one at the latest.
    fn enter(&mut self, purpose: Purpose, device: &str, now: Instant) -> Result<Option<Instant>, Fault> {
        self.age(now);
        let (what, step) = match purpose {
            Purpose::Login => ("login", CHECK_LOGIN),
            Purpose::Enable => ("enable secret", "have the operator check `enable_password`"),
        };
        if self.rejected_at.get(device).is_some_and(|at| now < *at + MEMORY) {
            return Err(Fault::new(
                format!("{what} rejected less than a minute ago, so not tried again"),
                step,
            ));
        }
        if self.paused_until.is_some() {
            let devices: Vec<&str> = self.strikes.iter().map(String::as_str).collect();
            let cause = format!(
                "not tried, to keep the account from being locked: {} rejected the same {what}",
                names::list_at_most(&devices, 3)
            );
            return Err(Fault::new(
                cause,
                format!("{step}; it is left unused for 5 minutes, or until a restart"),
            ));
        }
        if self.trying.len() + self.strikes.len() >= FIRST_TRIES + self.accepted {
            return Ok(Some(self.trying.first().map_or(now, |began| *began) + TURN));
        }
        self.trying.push(now);
        Ok(None)
    }

    fn age(&mut self, now: Instant) {
        self.trying.retain(|began| now < *began + TURN);
        let quiet = self.last_verdict.map_or(Duration::ZERO, |at| now - at);
        if self.paused_until.map_or(quiet >= PAUSE, |until| now >= until) {
            (self.paused_until, self.accepted) = (None, 0);
            self.strikes.clear();
        } else if quiet >= MEMORY && self.paused_until.is_none() {
            let outweighed = std::mem::take(&mut self.accepted).min(self.strikes.len());
            self.strikes.drain(..outweighed);
        }
    }
}

impl Try {
    pub fn accepted(self) {
        let mut record = lock(&self.credential.record);
        record.accepted += 1;
        record.ever_accepted = true;
        record.last_verdict = Some(Instant::now());
        record.rejected_at.remove(&self.device);
        if record.strikes.len() < FIRST_TRIES + record.accepted {
            record.paused_until = None;
        }
    }

    pub fn rejected(self) {
        let now = Instant::now();
        let mut record = lock(&self.credential.record);
        let is_known_odd_one =
            record.rejected_at.insert(self.device.clone(), now).is_some() && record.ever_accepted;
        if !is_known_odd_one {
            record.strikes.push(self.device.clone());
            record.last_verdict = Some(now);
        }
        if record.strikes.len() >= FIRST_TRIES + record.accepted {
            record.paused_until = Some(now + PAUSE);
        }
    }
}

impl Drop for Try {
    fn drop(&mut self) {
        let mut record = lock(&self.credential.record);
        if let Some(place) = record.trying.iter().position(|began| *began == self.began) {
            record.trying.remove(place);
        }
        self.credential.changed.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn log_in(breaker: &Breaker, device: &str, accepts: bool) -> Result<(), String> {
        let turn = breaker
            .admit(Purpose::Login, "ops", &Secret::new("pw"), device)
            .await
            .map_err(|fault| fault.cause)?;
        tokio::time::sleep(Duration::from_millis(100)).await;
        if accepts {
            turn.accepted()
        } else {
            turn.rejected()
        }
        Ok(())
    }

    async fn tried(breaker: &Breaker, accepts: impl Fn(usize) -> bool) -> usize {
        let names: Vec<String> = (0..300).map(|number| format!("r{number}")).collect();
        let logins = names.iter().enumerate().map(|(number, name)| log_in(breaker, name, accepts(number)));
        futures::future::join_all(logins).await.iter().filter(|outcome| outcome.is_ok()).count()
    }

    #[tokio::test(start_paused = true)]
    async fn a_wrong_password_is_sent_three_times_then_rested() {
        let breaker = Breaker::default();
        assert_eq!(tried(&breaker, |_| false).await, 3);
        assert_eq!(tried(&breaker, |_| false).await, 0);
        tokio::time::sleep(PAUSE).await;
        assert_eq!(tried(&breaker, |_| true).await, 300);
    }

    #[tokio::test(start_paused = true)]
    async fn devices_with_other_accounts_stop_nobody() {
        let breaker = Breaker::default();
        assert_eq!(tried(&breaker, |number| number % 10 != 0).await, 300);
        assert!(log_in(&breaker, "r0", false).await.unwrap_err().contains("less than a minute ago"));
        tokio::time::sleep(MEMORY).await;
        for number in (0..300).step_by(10) {
            log_in(&breaker, &format!("r{number}"), false).await.unwrap();
        }
        log_in(&breaker, "r1", true).await.unwrap();
    }

    #[tokio::test(start_paused = true)]
    async fn old_acceptances_do_not_vouch_for_a_changed_password() {
        let breaker = Breaker::default();
        assert_eq!(tried(&breaker, |_| true).await, 300);
        tokio::time::sleep(MEMORY).await;
        assert_eq!(tried(&breaker, |_| false).await, 3);
    }
}
