//! Telling a connection that was dropped from a device that is only slow.

use std::time::Duration;

use netsextant_model::Device;
use netsextant_transport::Error;
use netsextant_transport::ssh::Connection;
use tokio::time::{sleep, timeout};

use super::Fault;
use super::session::{Interrupted, Output};

const SILENCE_LIMIT: Duration = Duration::from_secs(5);
/// A device that hangs up on a new connection is often busy with other logins for a moment.
const REDIAL_PAUSE: Duration = Duration::from_millis(300);

/// A firewall may drop an idle connection without a word. A live one shows some sign within this,
/// where the whole reply may take `time`.
pub fn silence_limit(time: Duration) -> Duration {
    SILENCE_LIMIT.min(time / 2)
}

/// None if `work` is slow and the host answers no keepalive either. Work that is quick costs none.
pub async fn unless_dropped<T>(
    connection: &Connection,
    time: Duration,
    work: impl Future<Output = T>,
) -> Option<T> {
    let limit = silence_limit(time);
    let is_dropped = async {
        sleep(limit / 5).await;
        timeout(limit - limit / 5, connection.ping()).await.is_err()
    };
    tokio::select! {
        biased;
        done = work => Some(done),
        true = is_dropped => None,
    }
}

/// A read that has no echo to wait for, on a connection that may have been idle.
pub async fn watched_read(
    connection: &Connection,
    device: &Device,
    was_resting: bool,
    read: impl Future<Output = Result<Output, Interrupted>>,
) -> Result<Output, Interrupted> {
    if !was_resting {
        return read.await;
    }
    let dropped =
        || Interrupted { fault: Fault::of_transport(&Error::Closed, &device.name), was_stale: true };
    unless_dropped(connection, device.command_timeout(), read).await.ok_or_else(dropped)?
}

/// Before the one more try of a connection that was closed before any credential was sent.
pub async fn pause_before_redial() {
    sleep(REDIAL_PAUSE).await;
}
