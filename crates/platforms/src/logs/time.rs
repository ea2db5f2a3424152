//! Times as devices write them. A log entry's age is measured against the device's own clock, which
//! may be wrong and in any zone.

use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use regex::{Captures, Regex};

use super::civil;
use crate::regex;

const MONTHS: &str = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec";
const TIME: &str = r"(?<h>[0-9]{1,2}):(?<m>[0-9]{2}):(?<s>[0-9]{2})(?:\.[0-9]+)?";
const ZONE: &str = r"(?<zone>[A-Za-z][A-Za-z0-9+-]{0,6})";
/// A time further along a line belongs to the message.
const MOST_PREFIX_BYTES: usize = 60;

pub(super) struct Stamp<'a> {
    pub text: &'a str,
    year: Option<i16>,
    /// Month, day, hour, minute and second.
    fields: [i8; 5],
    zone: Option<&'a str>,
    /// From UTC.
    offset: Option<SignedDuration>,
}

impl<'a> Stamp<'a> {
    pub fn find(line: &'a str) -> Option<Self> {
        static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            let date = format!(
                "(?:(?<y>(?:19|20)[0-9]{{2}}) )?(?<mo>{MONTHS}) +(?<d>[0-9]{{1,2}})(?: (?<y2>[0-9]{{4}}))?"
            );
            [
                regex(&format!("{date} {TIME}(?: (?<zone>[A-Z]{{2,5}}) ?:)?")),
                regex(&format!(
                    "(?<y>[0-9]{{4}})[-/](?<mo>[0-9]{{2}})[-/](?<d>[0-9]{{2}})[T ]{TIME}(?:(?<zone>Z)|(?<oh>[+-][0-9]{{2}}):?(?<om>[0-9]{{2}}))?"
                )),
            ]
        });
        let start = |found: &Captures| found.get_match().start();
        let found = FORMS.iter().filter_map(|form| form.captures(line)).min_by_key(start)?;
        (start(&found) <= MOST_PREFIX_BYTES && !line[..start(&found)].contains('%'))
            .then(|| Self::of(&found))
            .flatten()
    }

    fn of(found: &Captures<'a>) -> Option<Self> {
        let text = |name: &str| found.name(name).map(|part| part.as_str());
        let number = |name: &str| text(name)?.parse().ok();
        let month = number("mo").or_else(|| {
            MONTHS.split('|').zip(1..).find(|(name, _)| text("mo") == Some(name)).map(|(_, n)| n)
        })?;
        let offset = number("oh").zip(number("om")).map(|(hours, minutes): (i8, i8)| {
            let sign = if text("oh").is_some_and(|hours| hours.starts_with('-')) { -1 } else { 1 };
            SignedDuration::from_mins(i64::from(hours) * 60 + sign * i64::from(minutes))
        });
        Some(Self {
            offset,
            text: found.get_match().as_str().trim_end_matches([':', ' ']),
            year: text("y").or(text("y2")).and_then(|year| year.parse().ok()),
            fields: [month, number("d")?, number("h")?, number("m")?, number("s")?],
            zone: text("zone").or(offset.filter(SignedDuration::is_zero).map(|_| "Z")),
        })
    }
}

pub struct Clock {
    now: DateTime,
    zone: Option<String>,
}

impl Clock {
    pub fn parse(text: &str) -> Option<Self> {
        static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let day = format!("[A-Z][a-z]{{2}} (?<mo>{MONTHS}) +(?<d>[0-9]{{1,2}})");
            [
                // IOS, IOS XR and NX-OS; EOS; Junos and `date`.
                regex(&format!("{TIME} {ZONE} {day} (?<y>[0-9]{{4}})")),
                regex(&format!("{day} {TIME} (?:{ZONE} )?(?<y>[0-9]{{4}})")),
                regex(&format!(
                    "(?m)^(?:Current time: )?(?<y>[0-9]{{4}})-(?<mo>[0-9]{{2}})-(?<d>[0-9]{{2}}) {TIME}(?: {ZONE})?"
                )),
            ]
        });
        let stamp = Stamp::of(&FORMS.iter().find_map(|form| form.captures(text))?)?;
        Some(Self { now: civil(stamp.year?, stamp.fields)?, zone: stamp.zone.map(String::from) })
    }

    /// A stamp without a year is taken for the latest such day that is not in the future.
    pub(super) fn age_of(&self, stamp: &Stamp) -> Option<SignedDuration> {
        // A clock in another zone gives only that zone's name, and is taken to share the stamp's offset.
        let offset = stamp.offset.filter(|_| self.zone.as_deref().is_some_and(is_utc)).unwrap_or_default();
        let age_in = |year| civil(year, stamp.fields).map(|then| self.now.duration_since(then) + offset);
        match stamp.year {
            Some(year) => age_in(year),
            None => {
                (-1..=4).filter_map(|back| age_in(self.now.year() - back)).find(|age| age.as_hours() > -24)
            }
        }
    }

    pub(super) fn may_differ_from(&self, stamp: &Stamp, logs_may_be_utc: bool) -> bool {
        match (self.zone.as_deref(), stamp.zone) {
            (Some(own), Some(other)) => own != other && !(is_utc(own) && is_utc(other)),
            (Some(own), None) => logs_may_be_utc && !is_utc(own),
            (None, _) => false,
        }
    }
}

fn is_utc(zone: &str) -> bool {
    matches!(zone, "UTC" | "GMT" | "Z")
}
