//! `netsextant junos`, and the environment variables that it reads.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::{process, terminal};
use netsextant_engine::{Engine, EngineOptions};
use netsextant_inventory::Network;
use netsextant_mcp::{ServedTool, Toolsets};
use netsextant_model::settings::{Approval, ChangeSettings, Toolset};
use netsextant_platforms::known;
use tokio_util::sync::CancellationToken;

use super::tools;
use crate::http::{self, DropIn, Listening};
use crate::startup::{self, RESULT_TOKENS, setting};

const LISTENING: Listening = Listening {
    drop_in: DropIn::Junos,
    host_variable: "MCP_HOST",
    port_variable: "MCP_PORT",
    usual_port: 8003,
};
const USUAL_FILE: &str = "/app/config/devices.json";

pub async fn run(stdio: bool, stopping: &CancellationToken) -> Result<Outcome, Stopped> {
    if !stdio {
        return http::serve(toolsets, &LISTENING, stopping).await;
    }
    let toolsets = toolsets()?;
    toolsets.engine().recover_changes().await;
    netsextant_mcp::serve_stdio(toolsets).await?;
    Ok(Outcome::Done)
}

fn toolsets() -> Result<Toolsets, Stopped> {
    let file = PathBuf::from(setting("JUNOS_DEVICES_FILE").unwrap_or_else(|| USUAL_FILE.into()));
    if !file.exists() {
        return Err(Stopped::Usage(format!(
            "there is no {}; JUNOS_DEVICES_FILE names the devices file",
            file.display()
        )));
    }
    let engine = Arc::new(engine(&file)?);
    for host in engine.inventory().hosts() {
        if let Err(reason) = &host.device {
            terminal::remark(format_args!("netsextant: {} is unusable: {reason}", host.name));
        }
    }
    let served = tools::replaced().map(ServedTool::by_engine);
    Ok(Toolsets::drop_in(engine, &process::who(), "junos", tools::INSTRUCTIONS, served))
}

pub fn engine(file: &Path) -> Result<Engine, Stopped> {
    // Not through its links: a mounted file's target moves at each update, and previews belong to this path.
    let file = std::path::absolute(file)?;
    let mut network = Network {
        inventory: netsextant_inventory::junos::inventory(&file, &process::environment)?,
        ..Network::default()
    };
    network.settings.limits.result_tokens = RESULT_TOKENS;
    network.settings.toolsets = vec![Toolset::Junos];
    network.settings.changes = changes().map_err(Stopped::Usage)?;
    let worker = [process::WORKER_COMMAND.into(), "--junos".into(), file.clone().into()].into();
    Ok(Engine::start(network, EngineOptions { worker, ..startup::engine_options(file)? })?)
}

fn changes() -> Result<ChangeSettings, String> {
    let mut changes = ChangeSettings {
        approval: Approval::Client,
        settle_seconds: None,
        unverified_platforms: vec![known::JUNOS],
        ..ChangeSettings::default()
    };
    if let Some(text) = setting("JUNOSGW_PREVIEW_TTL") {
        let seconds = text.parse().ok().filter(|seconds| ChangeSettings::TTL_SECONDS.contains(seconds));
        let seconds =
            seconds.ok_or("JUNOSGW_PREVIEW_TTL must be a whole number of seconds, up to a week.")?;
        changes.preview_ttl = Duration::from_secs(seconds as u64);
    }
    if let Some(text) = setting("NETSEXTANT_SETTLE_SECONDS") {
        let seconds = text.parse().ok().filter(|seconds| ChangeSettings::SETTLE_SECONDS.contains(seconds));
        let seconds =
            seconds.ok_or("NETSEXTANT_SETTLE_SECONDS must be a whole number of seconds, up to 1200.")?;
        changes.settle_seconds = Some(seconds as u32);
    }
    if let Some(text) = setting("NETSEXTANT_APPROVAL") {
        let choice = Approval::CHOICES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&text));
        changes.approval = choice.ok_or("NETSEXTANT_APPROVAL must be client, ask or operator.")?.1;
    }
    Ok(changes)
}
