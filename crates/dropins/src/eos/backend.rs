//! Answers the `eos_` tools.

use std::sync::Arc;
use std::time::Duration;

use netsextant_engine::{Call, Engine, EosCall};
use netsextant_inventory::{Host, Inventory};
use netsextant_mcp::{Backend, EmptyText};
use netsextant_model::Error;
use netsextant_model::names::excerpt;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Value, json};

use super::catalog::Catalog;
use super::config::EosConfig;
use super::describe::{self, Instance};
use super::diagnostics::Diagnostics;
use super::input::{self, Plan};
use super::ping::{self, PingPlan};
use super::request::{DeviceTool, EosError, EosRequest, PING_NAMES, PingRequest};
use super::results;

#[derive(PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum TargetType {
    Host,
    Group,
}

pub struct Eos {
    config: EosConfig,
    /// None where the engine's own inventory is served.
    catalog: Option<Catalog>,
    instance: Instance,
}

impl Backend for Eos {
    type Request = EosRequest;
    const EMPTY_TEXT: EmptyText = EmptyText::Kept;

    async fn answer(
        &self,
        engine: &Engine,
        call: &Call,
        request: EosRequest,
    ) -> Result<CallToolResult, String> {
        let text = |text: String| vec![ContentBlock::text(text)];
        let (mut result, structured) = match self.ask(engine, call, request).await {
            Ok(value) => (CallToolResult::success(text(format!("{value:#}"))), value),
            Err(error) => (CallToolResult::error(text(error.to_string())), error.to_json()),
        };
        result.structured_content = Some(structured);
        Ok(result)
    }
}

impl Eos {
    pub(super) fn new(config: EosConfig, catalog: Option<Catalog>) -> Self {
        Self { config, catalog, instance: Instance::starting_now() }
    }

    /// Within `netsextant serve`, where a call must answer before its client gives up.
    pub fn of_network(limit: Duration) -> Self {
        let limit = limit.as_millis().try_into().unwrap_or(usize::MAX);
        let diagnostics = Diagnostics { overall_operation_timeout_ms: limit, ..Diagnostics::default() };
        Self::new(EosConfig { overall_timeout_ms: Some(limit), diagnostics, ..EosConfig::default() }, None)
    }

    pub(super) fn server_info(&self) -> Value {
        describe::server(&self.instance, &self.config, self.catalog.as_ref())
    }

    pub(super) async fn ask(
        &self,
        engine: &Engine,
        call: &Call,
        request: EosRequest,
    ) -> Result<Value, EosError> {
        let (inventory, made) = (engine.view(&call.caller).inventory, std::sync::OnceLock::new());
        let catalog = self.catalog.as_ref().unwrap_or_else(|| made.get_or_init(|| Catalog::of(&inventory)));
        let mut result = match request {
            EosRequest::ServerInfo => describe::server(&self.instance, &self.config, Some(catalog)),
            EosRequest::ListInventory { include_ineligible } => {
                describe::inventory(catalog, include_ineligible)
            }
            EosRequest::OfDevices { target, tool } => {
                let (name, catch_all) = tool.names();
                let call =
                    engine.eos(call, name, Some(&target)).map_err(|error| EosError::new(catch_all, error))?;
                let outcome = self.ask_devices(&call, catalog, &inventory, target.trim(), &tool).await;
                outcome.inspect_err(|error| call.refused(error.code))?
            }
            EosRequest::Ping { target, request } => {
                let (name, catch_all) = PING_NAMES;
                let call =
                    engine.eos(call, name, Some(&target)).map_err(|error| EosError::new(catch_all, error))?;
                let outcome = self.ping(&call, catalog, &inventory, target.trim(), &request).await;
                outcome.inspect_err(|error| call.refused(error.code))?
            }
        };
        inventory.missing().into_iter().for_each(|missing| result["inventory_warning"] = missing.into());
        Ok(result)
    }

    async fn ask_devices(
        &self,
        call: &EosCall<'_>,
        catalog: &Catalog,
        inventory: &Inventory,
        target: &str,
        tool: &DeviceTool,
    ) -> Result<Value, EosError> {
        let Plan { question, added_keys } = input::plan(tool, &self.config)?;
        let (target_type, names) = self.resolve(catalog, target)?;
        if target_type == TargetType::Group && matches!(tool, DeviceTool::RunningConfig { section: None }) {
            return Err(EosError::new(
                "running_config_section_required",
                "A group's configurations need a `section`",
            ));
        }
        let commands = question.commands.clone();
        let asking = call.ask(ready_hosts(catalog, inventory, &names), question);
        let outcomes = within(self.config.overall_timeout_ms, asking).await?;
        let mut outcomes = outcomes.map_err(|error| match error {
            Error::Refused { .. } if matches!(tool, DeviceTool::Show { .. }) => {
                EosError::new("show_command_invalid", error)
            }
            Error::Refused { .. } => EosError::new("policy_denied", error),
            Error::Pattern(_) | Error::Argument(_) => EosError::new("eos_input_invalid", error),
            _ => EosError::new(tool.names().1, error),
        })?;
        let entry = |name: &&str| {
            let over_eapi = inventory.host(name).is_some_and(|host| results::is_over_eapi(host));
            results::entry(tool, name, &catalog.hosts[*name], over_eapi, &commands, outcomes.remove(*name))
        };
        self.envelope(target, target_type, &names, added_keys, names.iter().map(entry).collect())
    }

    async fn ping(
        &self,
        call: &EosCall<'_>,
        catalog: &Catalog,
        inventory: &Inventory,
        target: &str,
        request: &PingRequest,
    ) -> Result<Value, EosError> {
        let limits = &self.config.diagnostics;
        let PingPlan { reads, count, echo } = ping::plan(request, limits)?;
        let (target_type, names) = self.resolve(catalog, target)?;
        let denied: Vec<&str> = names.iter().copied().filter(|name| !catalog.hosts[*name].may_ping).collect();
        if !denied.is_empty() {
            let message = format!(
                "The inventory lacks `mcp_diagnostics_allowed: true` for: {}",
                excerpt(&denied.join(", "), 4000)
            );
            return Err(EosError::new("diagnostic_policy_denied", message));
        } else if names.len() * reads.len() * count > limits.max_probes_per_request {
            let message = format!(
                "Hosts times destinations times `count` is over the limit of {}",
                limits.max_probes_per_request
            );
            return Err(EosError::new("diagnostic_probe_limit_exceeded", message));
        }
        let pinging =
            call.ping(ready_hosts(catalog, inventory, &names), reads, limits.max_concurrent_diagnostics);
        let outcomes = within(Some(limits.overall_operation_timeout_ms), pinging).await?;
        let outcomes = outcomes.map_err(|error| EosError::new(PING_NAMES.1, error))?;
        let mut entries = Vec::new();
        for name in &names {
            let over_eapi = inventory.host(name).is_some_and(|host| results::is_over_eapi(host));
            for (place, destination) in request.destinations.iter().enumerate() {
                let outcome = outcomes.get(*name).and_then(|all| all.get(place));
                let mut entry = results::ping_entry(name, &catalog.hosts[*name], over_eapi, count, outcome);
                entry.json["destination"] = destination.as_str().into();
                if let Some(Ok(output)) = outcome.filter(|_| request.include_raw) {
                    entry.json["raw_output"] = output.as_str().into();
                }
                entries.push(entry);
            }
        }
        self.envelope(target, target_type, &names, vec![("request", echo)], entries)
    }

    fn envelope(
        &self,
        target: &str,
        target_type: TargetType,
        names: &[&str],
        added_keys: Vec<(&str, Value)>,
        entries: Vec<results::Entry>,
    ) -> Result<Value, EosError> {
        let failed = entries.iter().filter(|entry| entry.has_failed).count();
        let mut result = json!({"target": target, "target_type": target_type, "resolved_devices": names});
        added_keys.into_iter().for_each(|(key, value)| result[key] = value);
        result["summary"] = json!({"total_count": entries.len(), "success_count": entries.len() - failed, "failed_count": failed});
        result["results"] = entries.into_iter().map(|entry| entry.json).collect();
        match (result.to_string().len(), self.config.most_response_bytes) {
            (bytes, limit) if bytes > limit => Err(EosError::new(
                "response_size_exceeded",
                format!(
                    "The result is {bytes} bytes, over the limit of {limit}; ask fewer devices, or for less"
                ),
            )),
            _ => Ok(result),
        }
    }

    /// The target's type and its hosts, sorted. One host that may not be read denies them all.
    fn resolve<'a>(
        &self,
        catalog: &'a Catalog,
        target: &str,
    ) -> Result<(TargetType, Vec<&'a str>), EosError> {
        let (target_type, mut names): (_, Vec<&str>) =
            match (catalog.hosts.get_key_value(target), catalog.groups.get(target)) {
                (Some((name, _)), _) => (TargetType::Host, vec![name]),
                (None, Some(group)) => (TargetType::Group, group.hosts.iter().map(String::as_str).collect()),
                (None, None) => {
                    return Err(EosError::new(
                        "target_not_found",
                        format!("Unknown inventory target {}", excerpt(target, 100)),
                    ));
                }
            };
        names.sort_unstable();
        let denied: Vec<&str> =
            names.iter().copied().filter(|name| !catalog.hosts[*name].is_readable).collect();
        if names.is_empty() {
            Err(EosError::new("no_eligible_targets", format!("The group {target} has no hosts")))
        } else if !denied.is_empty() {
            let denied = excerpt(&denied.join(", "), 4000);
            let message = format!(
                "Policy denied: target {target} includes host(s) not permitted for read operations: {denied}"
            );
            Err(EosError::new("policy_denied", message))
        } else if names.len() > self.config.most_targets {
            let message = format!(
                "The target has {} hosts, over the limit of {}",
                names.len(),
                self.config.most_targets
            );
            Err(EosError::new("read_target_limit_exceeded", message))
        } else {
            Ok((target_type, names))
        }
    }
}

/// Without those that lack a login.
fn ready_hosts(catalog: &Catalog, inventory: &Inventory, names: &[&str]) -> Vec<Arc<Host>> {
    let ready = names.iter().filter(|name| catalog.hosts[**name].connection_issue.is_none());
    ready.filter_map(|name| inventory.host(name).cloned()).collect()
}

async fn within<T>(limit_ms: Option<usize>, work: impl Future<Output = T>) -> Result<T, EosError> {
    let Some(limit) = limit_ms else { return Ok(work.await) };
    let late = |_| {
        EosError::new("operation_timeout", format!("The operation took over {limit} ms; ask fewer devices"))
    };
    tokio::time::timeout(Duration::from_millis(limit as u64), work).await.map_err(late)
}
