//! The two tools that contact no device.

use netsextant_inventory::eos::Schema;
use serde_json::{Value, json};

use super::catalog::Catalog;
use super::config::EosConfig;
use super::input::FORMATS;

pub const SERVER_NAME: &str = "netsextant-eos";

/// One run of the server.
pub struct Instance {
    id: String,
    started_at: String,
}

impl Instance {
    pub fn starting_now() -> Self {
        Self { id: uuid::Uuid::new_v4().to_string(), started_at: format!("{:.3}", jiff::Timestamp::now()) }
    }
}

pub fn server(instance: &Instance, config: &EosConfig, catalog: Option<&Catalog>) -> Value {
    let file = catalog.and_then(|catalog| catalog.file.as_ref());
    json!({
        "server_name": SERVER_NAME,
        "server_version": env!("CARGO_PKG_VERSION"),
        "instance_id": instance.id,
        "started_at": instance.started_at,
        "runtime_mode": "read-only",
        "inventory": {
            "basename": file.and_then(|(path, _)| Some(path.file_name()?.display().to_string())),
            "schema_kind": file.map(|(_, schema)| schema.name()),
            "total_hosts": catalog.map(|catalog| catalog.hosts.len()),
            "total_groups": catalog.map(|catalog| catalog.groups.len()),
            "eos_eligible_hosts": catalog.map(Catalog::eligible_hosts),
            "read_allowed_hosts": catalog.map(Catalog::readable_hosts),
        },
        "capabilities": {
            "tool_prefix": "eos_",
            "supported_inventory_schemas": [Schema::Canonical.name(), Schema::Simplified.name()],
            "output_modes": FORMATS,
            "eapi_version": if config.uses_first_schemas { json!(1) } else { json!("latest") },
        },
        "limits": {
            "read_timeout_ms": config.read_timeout_ms,
            "overall_operation_timeout_ms": config.overall_timeout_ms,
            "device_concurrency": config.device_concurrency.unwrap_or(3),
            "read_fan_out": config.hosts_at_once(),
            "max_read_targets": config.most_targets,
            "max_show_commands_per_request": config.most_commands,
            "max_logging_messages_per_request": config.most_log_messages,
            "max_response_size_bytes": config.most_response_bytes,
            "diagnostics": config.diagnostics,
        },
        "diagnostics": {"capacity": null},
        "logging": {"actor": config.actor, "log_file_configured": config.log_file.is_some()},
        "tls": {"custom_ca_configured": config.ca_file.is_some()},
    })
}

pub fn inventory(catalog: &Catalog, include_ineligible: bool) -> Value {
    let is_eligible = |name: &&String| catalog.hosts[*name].ineligibility.is_none();
    let is_listed = |name: &&String| include_ineligible || is_eligible(name);
    let hosts = catalog.hosts.iter().filter(|(name, _)| is_listed(name)).map(|(name, host)| {
        json!({
            "inventory_hostname": name,
            "resolved_endpoint": host.endpoint,
            "eligible": host.ineligibility.is_none(),
            "read_allowed": host.is_readable,
            "diagnostics_allowed": host.may_ping,
            "ineligibility_reasons": host.ineligibility.as_slice(),
            "group_memberships": host.groups,
        })
    });
    let groups = catalog.groups.iter().map(|(name, group)| {
        let eligible = group.hosts.iter().filter(is_eligible).count();
        let mut listed: Vec<&String> = group.hosts.iter().filter(is_listed).collect();
        listed.sort();
        json!({
            "name": name,
            "actionable": eligible > 0,
            "eligible_host_count": eligible,
            "ineligible_host_count": group.hosts.len() - eligible,
            "resolved_hosts": listed,
            "children": group.children,
        })
    });
    json!({"hosts": hosts.collect::<Value>(), "groups": groups.collect::<Value>()})
}
