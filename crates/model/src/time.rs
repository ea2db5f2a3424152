//! Lengths and points of time, as people type them and as answers show them.

use std::fmt;
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp};

use crate::Error;
use crate::names::excerpt;
use crate::state::rough_time;

/// `15m`, `2 hours ago`. None for nought or less.
pub fn length_of_time(text: &str) -> Option<Duration> {
    let span: Span = text.trim().to_ascii_lowercase().trim_end_matches(" ago").parse().ok()?;
    let length = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Duration::try_from(length).ok().filter(|it| !it.is_zero())
}

/// An age, or a date with its time. One that names no zone is in UTC, as every answer's times are.
pub fn past_time(argument: &str, text: &str, now: Timestamp) -> Result<Timestamp, Error> {
    let by_age = || Some(now.checked_sub(length_of_time(text)?).unwrap_or(Timestamp::UNIX_EPOCH));
    let in_utc = || {
        let text = text.trim().trim_end_matches("UTC").trim_end();
        // A zone's name in brackets would be passed over without a word.
        let time: jiff::civil::DateTime = text.parse().ok().filter(|_| !text.contains('['))?;
        TimeZone::UTC.to_timestamp(time).ok()
    };
    let typed = excerpt(text, 40);
    match by_age().or_else(|| text.trim().parse().ok()).or_else(in_utc) {
        Some(time) if time <= now => Ok(time.max(Timestamp::UNIX_EPOCH)),
        Some(_) => Err(Error::Argument(format!(
            "`{typed}` is in the future: it is {} UTC now, and a time without an offset is taken as UTC",
            in_full(now)
        ))),
        None => Err(Error::Argument(format!(
            "`{argument}` is an age such as 15m, 2h or 3d, or a time such as `{}` in UTC, and `{typed}` is neither",
            now.strftime("%F %H:%M")
        ))),
    }
}

/// `2027-03-31 14:05:09`, in UTC.
pub fn in_full(time: Timestamp) -> String {
    time.strftime("%F %T").to_string()
}

/// `3h12m ago`.
pub fn ago(time: Timestamp) -> String {
    format!("{} ago", rough_time(Timestamp::now().duration_since(time).as_secs().max(0).unsigned_abs()))
}

/// A stretch of time: that of a reading, or the one within which something must have happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Period {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Period {
    pub fn at(time: Timestamp) -> Self {
        Self { start: time, end: time }
    }

    pub fn since(start: Timestamp) -> Self {
        Self { start, end: Timestamp::now().max(start) }
    }

    pub fn seconds(self) -> u64 {
        self.end.duration_since(self.start).as_secs().max(0).unsigned_abs()
    }

    pub fn middle(self) -> Timestamp {
        self.start.checked_add(self.end.duration_since(self.start) / 2).unwrap_or(self.start)
    }

    /// Longer by so many seconds at each end.
    pub fn widened(self, seconds: u64) -> Self {
        let margin = Duration::from_secs(seconds);
        Self {
            start: self.start.checked_sub(margin).unwrap_or(Timestamp::MIN),
            end: self.end.checked_add(margin).unwrap_or(Timestamp::MAX),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// The part of it that lies in `other`.
    pub fn within(self, other: Self) -> Option<Self> {
        self.overlaps(other)
            .then(|| Self { start: self.start.max(other.start), end: self.end.min(other.end) })
    }

    /// The shortest that holds both.
    pub fn joined(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// `between 2027-03-31 14:05:09 and 14:10:11`, in UTC.
impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (start, end) = (in_full(self.start), in_full(self.end));
        let date = start.split_inclusive(' ').next().unwrap_or_default();
        match start == end {
            true => write!(f, "at {start}"),
            false => write!(f, "between {start} and {}", end.strip_prefix(date).unwrap_or(&end)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_taken_in_each_usual_spelling() {
        let expected: Timestamp = "2020-03-31T14:05:00Z".parse().unwrap();
        for typed in
            ["2020-03-31 14:05", "2020-03-31T14:05:00Z", " 2020-03-31 14:05:00 UTC", "2020-03-31T16:05+02:00"]
        {
            assert_eq!(past_time("at", typed, Timestamp::now()).unwrap(), expected, "{typed}");
        }
        for typed in ["2h", "2 Hours ago", "120m"] {
            assert_eq!(
                Period::since(past_time("at", typed, Timestamp::now()).unwrap()).seconds() / 60,
                120,
                "{typed}"
            );
        }
        for typed in
            ["", "5", "-2h", "14:05", "2020-03-31 14:05 CET", "2020-03-31T14:05[Asia/Tokyo]", "2999-01-01"]
        {
            assert!(past_time("at", typed, Timestamp::now()).is_err(), "{typed}");
        }
    }
}
