//! Gives a dialogue its socket and its clock.

use std::time::Duration;

use futures::FutureExt;
use netsextant_model::Device;
use netsextant_platforms::cli::{Dialogue, Screen, Silence, Step, Stop};
use netsextant_transport::{Error, Terminal};
use tokio::time::timeout;

use super::Fault;

const BRIEF_SILENCE: Duration = Duration::from_millis(200);
const LONG_SILENCE: Duration = Duration::from_millis(1500);
/// An idle session gets log messages at most; one that has more waiting is not idle.
const MOST_IDLE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub time: Duration,
    /// For a session that was kept warm, and which a firewall may have dropped without a word.
    pub first_byte: Option<Duration>,
    pub bytes: usize,
}

pub enum Broken {
    TimedOut,
    Transport(Error),
}

impl Broken {
    pub fn into_fault(self, device: &Device, time: Duration, most_bytes: usize) -> Fault {
        match self {
            Self::TimedOut => Fault::slow_reply(time),
            Self::Transport(Error::TooLarge) => Fault::too_large(most_bytes),
            Self::Transport(error) => Fault::of_transport(&error, &device.name),
        }
    }
}

/// Types `keys`, then follows the dialogue to its stop.
pub async fn converse(
    terminal: &mut Terminal,
    keys: &str,
    dialogue: &mut (dyn Dialogue + Send),
    screen: &mut Screen,
    bounds: Bounds,
) -> Result<Stop, Broken> {
    let conversation = async {
        if !keys.is_empty() {
            terminal.write(keys).await?;
        }
        if let Some(limit) = bounds.first_byte {
            screen.push(&timeout(limit, terminal.read()).await.map_err(|_| Error::Closed)??);
        }
        let mut silence = Silence::None;
        loop {
            match dialogue.step(screen, silence) {
                Step::Stop(stop) => return Ok(stop),
                Step::Press(key) => {
                    terminal.write(key).await?;
                    silence = Silence::None;
                }
                Step::Wait => {}
            }
            let (patience, deeper) = match silence {
                Silence::None => (BRIEF_SILENCE, Silence::Brief),
                Silence::Brief => (LONG_SILENCE - BRIEF_SILENCE, Silence::Long),
                Silence::Long => (bounds.time, Silence::Long),
            };
            silence = match timeout(patience, terminal.read()).await {
                Ok(bytes) => {
                    screen.push(&bytes?);
                    Silence::None
                }
                Err(_) => deeper,
            };
            if screen.received() > bounds.bytes {
                return Err(Error::TooLarge);
            }
            // A device that never stops talking is always ready to be read.
            tokio::task::consume_budget().await;
        }
    };
    timeout(bounds.time, conversation).await.map_err(|_| Broken::TimedOut)?.map_err(Broken::Transport)
}

/// Throws away what arrived while nobody was asking, and says whether the session still stands.
pub fn drain(terminal: &mut Terminal) -> bool {
    take_arrived(terminal, |_| {})
}

/// Gives `take` what has arrived, without waiting, and says whether the session still stands.
pub fn take_arrived(terminal: &mut Terminal, mut take: impl FnMut(&[u8])) -> bool {
    let mut bytes = 0;
    while let Some(arrived) = tokio::task::unconstrained(terminal.read()).now_or_never() {
        let Ok(arrived) = arrived else { return false };
        take(&arrived);
        bytes += arrived.len();
        if bytes >= MOST_IDLE_BYTES {
            return false;
        }
    }
    true
}
