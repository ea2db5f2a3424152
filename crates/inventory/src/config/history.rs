//! The `history` keys.

use std::time::Duration;

use netsextant_model::settings::HistorySettings;
use netsextant_model::time::length_of_time;

use super::keys;
use super::layout::HISTORY;
use crate::error::ConfigError;
use crate::yaml::Node;

const DAY: Duration = Duration::from_hours(24);

pub fn read(whole: &Node) -> Result<HistorySettings, ConfigError> {
    let mut history = HistorySettings::default();
    for (key, node) in HISTORY.entries(whole, "`history`")? {
        match key {
            "every" => {
                let every = length_of_time(keys::text(key, node)?)
                    .filter(|it| (Duration::from_secs(1)..=DAY).contains(it));
                let wrong = || node.place.error("`every` must be from 1s to 1d, with its unit, such as 5m");
                history.every = Some(every.ok_or_else(wrong)?);
            }
            "target" => history.target = keys::text(key, node)?.trim().into(),
            "keep_days" => history.keep_days = HISTORY.number(key, node)? as u32,
            _ => history.most_bytes = (HISTORY.number(key, node)? as u64) << 20,
        }
    }
    if history.every.is_some() && history.keep_days == 0 {
        return Err(whole.place.error("with `keep_days: 0` nothing is remembered, so leave out `every`"));
    }
    Ok(history)
}
