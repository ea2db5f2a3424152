//! The keys that hold for the whole network.

use std::time::Duration;

use netsextant_model::pattern::Case;
use netsextant_model::settings::{Approval, ChangeSettings, Limits, Settings, Toolset};
use regex::Regex;

use super::keys;
use super::layout::{CHANGES, LIMITS, REDACT};
use crate::error::ConfigError;
use crate::yaml::Node;
use crate::{pasted, spec};

pub fn read_redact(node: &Node, settings: &mut Settings) -> Result<(), ConfigError> {
    for (key, node) in REDACT.entries(node, "`redact`")? {
        match key {
            "enabled" => settings.redact = keys::boolean(key, node)?,
            _ => settings.redact_patterns = patterns(key, node, Case::Exact)?,
        }
    }
    Ok(())
}

pub fn denied(node: &Node) -> Result<Vec<Regex>, ConfigError> {
    patterns("deny_commands", node, Case::Ignored)
}

pub fn patterns(key: &str, node: &Node, case: Case) -> Result<Vec<Regex>, ConfigError> {
    // A pattern that never matches would leave a command allowed, or a secret shown.
    if node.is_plain
        && node.as_text().is_some_and(|it| it.starts_with(['-', '–', '—', '•']) || it.contains(", "))
    {
        return Err(node.place.error(format!("`{key}` must be a list, such as `['one', 'another']`")));
    }
    let compile = |item: &Node| {
        let text = keys::text(key, item)?;
        if text.contains(|it: char| it.is_control() && it != '\n' && it != '\t') {
            return Err(item
                .place
                .error("YAML took a `\\` here for its own; put the pattern in single quotes"));
        }
        if let Some(trace) = pasted::trace_in(item.as_text().unwrap_or_default()) {
            return Err(item
                .place
                .error(format!("this pattern holds {trace}; type it anew, or as `\\x{{...}}`")));
        }
        // A pattern that masks a secret may spell it, so only the cause is shown.
        netsextant_model::pattern::pattern(text, case).map_err(|error| {
            item.place.error(format!("this is not a usable regular expression: {}", error.cause))
        })
    };
    node.items().iter().map(compile).collect()
}

pub fn toolsets(node: &Node) -> Result<Vec<Toolset>, ConfigError> {
    if node.items().is_empty() {
        return Err(node.place.error("`toolsets` is empty, which would leave no tool"));
    }
    node.items().iter().map(|item| keys::choice("toolsets", item, &Toolset::CHOICES)).collect()
}

pub fn limits(node: &Node) -> Result<Limits, ConfigError> {
    let mut limits = Limits::default();
    for (key, node) in LIMITS.entries(node, "`limits`")? {
        let number = LIMITS.number(key, node)?;
        match key {
            "concurrency" => limits.concurrency = number,
            "ask_all_up_to" => limits.ask_all_up_to = number,
            "device_sessions" => limits.device_sessions = number,
            "device_idle_seconds" => limits.idle = Duration::from_secs(number as u64),
            "call_seconds" => limits.call = Duration::from_secs(number as u64),
            "reply_mib" => limits.reply_bytes = number << 20,
            "request_kib" => limits.request_bytes = number << 10,
            "requests_per_minute" => limits.requests_per_minute = number,
            "calls_per_person" => limits.calls_per_person = number,
            "http_connections" => limits.http_connections = number,
            "audit_mib" => limits.audit_bytes = (number as u64) << 20,
            "snapshots_mib" => limits.snapshot_bytes = (number as u64) << 20,
            _ => limits.result_tokens = number,
        }
    }
    Ok(limits)
}

pub fn changes(node: &Node) -> Result<ChangeSettings, ConfigError> {
    let mut changes = ChangeSettings::default();
    for (key, node) in CHANGES.entries(node, "`changes`")? {
        match key {
            "approval" => changes.approval = keys::choice(key, node, &Approval::CHOICES)?,
            "save" => changes.save = keys::boolean(key, node)?,
            "settle_seconds" => {
                changes.settle_seconds = Some(CHANGES.number(key, node)? as u32);
            }
            "preview_ttl" => {
                changes.preview_ttl = Duration::from_secs(CHANGES.number(key, node)? as u64);
            }
            _ => {
                let platform = |item: &Node| {
                    spec::platform(keys::text(key, item)?).map_err(|cause| item.place.error(cause))
                };
                changes.unverified_platforms = node.items().iter().map(platform).collect::<Result<_, _>>()?;
            }
        }
    }
    Ok(changes)
}
