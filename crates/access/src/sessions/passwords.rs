//! Passwords that a command prints. Each command runs once, however many devices wait for it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use netsextant_model::Secret;
use netsextant_model::secret::Password;
use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::Fault;

/// Long enough for a person to unlock a password manager.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const MOST_BYTES: u64 = 64 * 1024;
const FAILURE_KEPT: Duration = Duration::from_secs(5);

type Fetched = Arc<tokio::sync::Mutex<Option<(Instant, Result<Secret, Fault>)>>>;

#[derive(Default)]
pub struct Passwords(Mutex<HashMap<(String, PathBuf), Fetched>>);

impl Passwords {
    pub async fn get(&self, password: &Password) -> Result<Secret, Fault> {
        let (line, directory) = match password {
            Password::Known(secret) => return Ok(secret.clone()),
            Password::Command { line, directory } => (line, directory),
        };
        let slot = self.0.lock().entry((line.expose().to_owned(), directory.clone())).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some((_, outcome)) =
            slot.as_ref().filter(|(at, outcome)| outcome.is_ok() || at.elapsed() < FAILURE_KEPT)
        {
            return outcome.clone();
        }
        let outcome = tokio::time::timeout(TIME_LIMIT, run(line, directory)).await;
        let outcome = outcome.unwrap_or_else(|_| Err(format!("took over {} s", TIME_LIMIT.as_secs())));
        let outcome = outcome.map_err(|cause| {
            Fault::new(
                format!("its `password_command` {cause}"),
                "have the operator run that command by hand",
            )
        });
        *slot = Some((Instant::now(), outcome.clone()));
        outcome
    }

    /// After a rejection: the password may have been changed since it was printed.
    pub fn forget(&self, password: &Password) {
        if let Password::Command { line, directory } = password {
            self.0.lock().remove(&(line.expose().to_owned(), directory.clone()));
        }
    }
}

/// Neither the command nor what it says on standard error is ever shown: both may hold a secret.
async fn run(line: &Secret, directory: &Path) -> Result<Secret, String> {
    let mut command = Command::new("sh");
    command.arg("-c").arg(line.expose()).current_dir(directory).kill_on_drop(true);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(|cause| format!("did not start: {cause}"))?;
    let mut printed = String::new();
    if let Some(stdout) = child.stdout.take() {
        stdout.take(MOST_BYTES).read_to_string(&mut printed).await.map_err(|_| "printed no text")?;
    }
    match (child.wait().await, printed.trim_start_matches('\u{feff}').lines().next()) {
        (Ok(status), Some(password)) if status.success() && !password.is_empty() => Ok(Secret::new(password)),
        (Ok(status), _) if status.success() => Err("printed nothing".into()),
        (Ok(status), _) => Err(format!("failed ({status})")),
        (Err(cause), _) => Err(format!("failed: {cause}")),
    }
}
