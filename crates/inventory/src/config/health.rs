//! The `health` keys.

use netsextant_model::health::{HealthSettings, Silence, Thresholds};
use netsextant_model::pattern::{Case, pattern};

use super::layout::{HEALTH, SILENCE, THRESHOLDS};
use super::{keys, settings};
use crate::error::ConfigError;
use crate::yaml::Node;

pub fn read(node: &Node) -> Result<HealthSettings, ConfigError> {
    let mut health = HealthSettings::default();
    for (key, node) in HEALTH.entries(node, "`health`")? {
        match key {
            "thresholds" => health.thresholds = thresholds(node)?,
            _ => health.silences = node.items().iter().map(silence).collect::<Result<_, _>>()?,
        }
    }
    Ok(health)
}

fn thresholds(node: &Node) -> Result<Thresholds, ConfigError> {
    let mut all = Thresholds::default();
    for (key, node) in THRESHOLDS.entries(node, "`thresholds`")? {
        let threshold = match key {
            "cpu_percent" => &mut all.cpu_percent,
            "memory_percent" => &mut all.memory_percent,
            "disk_percent" => &mut all.disk_percent,
            "utilisation_percent" => &mut all.utilisation_percent,
            "discards_per_thousand" => &mut all.discards_per_thousand,
            "errors_per_thousand" => &mut all.errors_per_thousand,
            "flaps" => &mut all.flaps,
            "recent_minutes" => &mut all.recent_minutes,
            "lost_hours" => &mut all.lost_hours,
            "clock_offset_ms" => &mut all.clock_offset_ms,
            _ => &mut all.prefix_limit_percent,
        };
        *threshold = THRESHOLDS.number(key, node)? as u64;
    }
    Ok(all)
}

fn silence(entry: &Node) -> Result<Silence, ConfigError> {
    let mut silence = Silence::default();
    for (key, node) in SILENCE.entries(entry, "an entry of `silence`")? {
        match key {
            "check" => silence.check = keys::text(key, node)?.trim().to_ascii_lowercase(),
            "reason" => silence.reason = keys::text(key, node)?.trim().into(),
            "match" => {
                keys::text(key, node)?;
                silence.pattern = settings::patterns(key, node, Case::Ignored)?.pop();
            }
            "until" => {
                let wrong = |_| node.place.error("`until` must be a date, such as 2027-03-31");
                silence.until = Some(keys::text(key, node)?.trim().parse().map_err(wrong)?);
            }
            // With no name it would hold for every device.
            _ if node.items().is_empty() => return Err(node.place.error("`device` names no device")),
            _ => silence.devices = node.items().iter().map(glob).collect::<Result<_, _>>()?,
        }
    }
    if silence.check.is_empty() || silence.reason.is_empty() {
        return Err(entry.place.error("an entry of `silence` needs `check` and `reason`"));
    }
    Ok(silence)
}

fn glob(node: &Node) -> Result<regex::Regex, ConfigError> {
    let names = keys::text("device", node)?.split(',').map(|it| regex::escape(it.trim()));
    let source = names.collect::<Vec<_>>().join("|").replace(r"\*", ".*").replace(r"\?", ".");
    pattern(&format!("^(?:{source})$"), Case::Ignored).map_err(|error| node.place.error(error.cause))
}
