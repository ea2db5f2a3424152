//! One device's entry in a result.

use netsextant_access::Batched;
use netsextant_inventory::Host;
use netsextant_inventory::eos::Issue;
use netsextant_model::device::Transport;
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_redact::Masked;
use serde_json::{Value, json};

use super::catalog::CatalogHost;
use super::ping;
use super::request::{DeviceTool, EosError, PING_NAMES};

const FACTS: [(&str, &str); 5] = [
    ("model", "modelName"),
    ("serial_number", "serialNumber"),
    ("eos_version", "version"),
    ("uptime", "uptime"),
    ("system_mac", "systemMacAddress"),
];

pub fn is_over_eapi(host: &Host) -> bool {
    host.device.as_ref().is_ok_and(|device| device.transport == Transport::Eapi)
}

pub struct Entry {
    pub json: Value,
    pub has_failed: bool,
}

pub fn entry(
    tool: &DeviceTool,
    name: &str,
    host: &CatalogHost,
    is_over_eapi: bool,
    commands: &[String],
    outcome: Option<Result<Batched, Failure>>,
) -> Entry {
    let payload = match (outcome, &host.connection_issue) {
        (Some(Ok(batched)), _) => payload(tool, name, commands, batched),
        (Some(Err(failure)), _) => Err(coded(Some(tool), &failure, is_over_eapi)),
        (None, issue) => Err(not_asked(issue.as_ref(), tool.names().1)),
    };
    Entry::of(name, host, payload)
}

/// For one host and one destination.
pub fn ping_entry(
    name: &str,
    host: &CatalogHost,
    is_over_eapi: bool,
    count: usize,
    outcome: Option<&Result<Masked, Failure>>,
) -> Entry {
    let finding = match outcome {
        Some(Ok(output)) => ping::finding(output.as_str(), count),
        Some(Err(failure)) => Err(coded(None, failure, is_over_eapi)),
        None => Err(not_asked(host.connection_issue.as_ref(), PING_NAMES.1)),
    };
    Entry::of(name, host, finding.map(|finding| json!({"finding": finding})))
}

fn not_asked(issue: Option<&Issue>, catch_all: &'static str) -> EosError {
    match issue {
        Some(issue) => EosError::new(issue.code, &issue.message),
        None => EosError::new(catch_all, "it could not be asked; check its name in the inventory"),
    }
}

impl Entry {
    fn of(name: &str, host: &CatalogHost, payload: Result<Value, EosError>) -> Self {
        let has_failed = payload.is_err();
        let status = if has_failed { "failed" } else { "success" };
        let mut entry =
            json!({"inventory_hostname": name, "resolved_endpoint": host.endpoint, "status": status});
        if let Value::Object(keys) = payload.unwrap_or_else(|error| error.to_json()) {
            keys.into_iter().for_each(|(key, value)| entry[key] = value);
        }
        Self { json: entry, has_failed }
    }
}

fn payload(tool: &DeviceTool, name: &str, commands: &[String], batched: Batched) -> Result<Value, EosError> {
    let first = batched.entries.first().unwrap_or(&Value::Null);
    let (mut payload, lists_commands, include_raw) = match *tool {
        DeviceTool::Probe { include_raw } => (json!({}), include_raw, include_raw),
        DeviceTool::Facts { include_raw } => {
            (json!({"facts": facts(name, &batched.entries)?}), include_raw, include_raw)
        }
        DeviceTool::Show { include_raw, .. } => {
            (json!({"actual_output_format": format_of(&batched)}), true, include_raw)
        }
        DeviceTool::Logging { .. } => {
            (json!({"command": commands.first(), "log_text": first["output"]}), false, false)
        }
        DeviceTool::RunningConfig { .. } => (json!({"config_text": first["output"]}), false, false),
    };
    if lists_commands {
        let result = |(command, entry): (&String, &Value)| {
            let output = if batched.is_json { entry } else { &entry["output"] };
            let mut result =
                json!({"command": command, "output_format": format_of(&batched), "output": output});
            if include_raw {
                result["raw_entry"] = entry.clone();
            }
            result
        };
        payload["command_results"] = commands.iter().zip(&batched.entries).map(result).collect();
    }
    if !batched.notes.is_empty() {
        payload["notes"] = batched.notes.into();
    }
    Ok(payload)
}

fn format_of(batched: &Batched) -> &'static str {
    if batched.is_json { "json" } else { "text" }
}

fn facts(name: &str, entries: &[Value]) -> Result<Value, EosError> {
    let version = entries.first().filter(|version| version.is_object());
    let version = version
        .ok_or_else(|| EosError::new("facts_payload_invalid", "its `show version` is not a JSON object"))?;
    let hostname = entries.iter().rev().map(|entry| &entry["hostname"]).find(|name| name.is_string());
    let mut facts = json!({"inventory_hostname": name});
    let given = FACTS.iter().map(|(ours, theirs)| (*ours, &version[theirs]));
    for (key, value) in hostname.map(|name| ("device_hostname", name)).into_iter().chain(given) {
        if !value.is_null() {
            facts[key] = value.clone();
        }
    }
    Ok(facts)
}

/// `tool` is None for `eos_ping`.
fn coded(tool: Option<&DeviceTool>, failure: &Failure, is_over_eapi: bool) -> EosError {
    let (_, catch_all) = tool.map_or(PING_NAMES, DeviceTool::names);
    let code = match (failure.kind, tool) {
        (FailureKind::NoJsonForm, Some(DeviceTool::Show { .. })) => "json_output_unavailable",
        (FailureKind::TooLarge, _) => "response_size_exceeded",
        (
            FailureKind::Other
            | FailureKind::NotAudited
            | FailureKind::NotInRecording
            | FailureKind::NeedsShell
            | FailureKind::Barred,
            _,
        ) => catch_all,
        _ if !is_over_eapi => catch_all,
        (FailureKind::Unreachable | FailureKind::CertificateUntrusted, _) => "eapi_transport_error",
        (FailureKind::TimedOut, _) => "eapi_request_timeout",
        (FailureKind::CutShort, _) => "eapi_request_aborted",
        (FailureKind::LoginRejected | FailureKind::HttpStatus, _) => "eapi_http_error",
        (FailureKind::NotJson, _) => "eapi_response_invalid_json",
        (FailureKind::CommandFailed | FailureKind::NoJsonForm | FailureKind::EnableRejected, _) => {
            "eapi_json_rpc_error"
        }
        (FailureKind::NotAResult, _) => "eapi_payload_invalid",
        (FailureKind::NoText, Some(DeviceTool::Logging { .. })) => "logging_payload_invalid",
        (FailureKind::NoText, Some(DeviceTool::RunningConfig { .. })) => "running_config_payload_invalid",
        (FailureKind::NoText, _) => "eapi_text_output_invalid",
    };
    let advice = match failure.kind {
        FailureKind::CertificateUntrusted => {
            "; the operator can name its CA's file or, for a switch's own certificate, turn this host's check off \
             (`mcp_validate_certs: false` in its inventory, or `tls_fingerprint` in netsextant.yaml)"
        }
        FailureKind::NoJsonForm => "; ask with output_format text or auto",
        _ => "",
    };
    EosError::new(code, format!("{}{advice}", failure.cause))
}
