//! A device's clock beside ours, to put the times that it writes in UTC.

use netsextant_access::ReadSession;
use netsextant_model::time::Period;
use netsextant_platforms::logs::Clock;
use netsextant_platforms::profile;

/// A time that may be this far off is one whose zone is in doubt.
const MOST_DOUBT_SECONDS: u64 = 600;

pub struct DeviceClock {
    pub clock: Clock,
    read: Period,
    logs_may_be_utc: bool,
}

impl DeviceClock {
    pub async fn read(session: &mut ReadSession<'_>) -> Option<Self> {
        let profile = profile(session.device().platform);
        let clock = Clock::parse(session.read(&profile.clock()).await.ok()?.as_str())?;
        Some(Self { clock, read: session.last_reply(), logs_may_be_utc: profile.logs_may_be_utc() })
    }

    /// For a time as the device wrote it.
    pub fn when(&self, time: &str) -> Option<Period> {
        self.clock.when(time, self.read, self.logs_may_be_utc)
    }

    /// In seconds, as the clock was read.
    pub fn age_of(&self, time: &str) -> Option<u64> {
        let when = self.when(time).filter(|it| it.seconds() < MOST_DOUBT_SECONDS)?;
        Some(Period { start: when.middle(), end: self.read.middle() }.seconds())
    }
}
