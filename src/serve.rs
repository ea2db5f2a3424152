use std::time::Duration;

use netsextant_core::settings::Settings;
use netsextant_lab::terminals::Terminals;
use netsextant_mcp::{HttpServer, Lab, Server};
use tokio::sync::oneshot;

use crate::arguments::NetworkChoice;
use crate::exit::{Outcome, Stopped};
use crate::{terminal, wiring};

/// Some clients give a server ten seconds to start.
const WAIT_FOR_SOURCES: Duration = Duration::from_secs(5);

pub fn warn_if_unmasked(settings: &Settings) {
    if !settings.redact {
        terminal::remark("netsextant: masking is off, so the model will see the devices' secrets");
    }
}

pub async fn run(choice: &NetworkChoice, http: Option<&str>) -> Result<Outcome, Stopped> {
    let running = wiring::start_from_files(choice).await?;
    warn_if_unmasked(&running.settings);
    let (engine, (tried, first_try)) = (running.engine.clone(), oneshot::channel());
    tokio::spawn(async move {
        engine.read_sources().await;
        _ = tried.send(());
        engine.recover_changes().await;
        engine.retry_sources().await;
    });
    _ = tokio::time::timeout(WAIT_FOR_SOURCES, first_try).await;
    if let Some(missing) = running.engine.inventory().missing() {
        terminal::remark(format_args!("netsextant: {missing} They are added when it answers."));
    }
    let logs = running.lab.as_ref().map_or_else(|| running.state.path().join("logs"), |root| root.logs());
    let lab =
        Lab { root: running.lab.clone(), terminals: Terminals::of_inventory(running.engine.clone(), &logs) };
    let server = Server::new(running.engine.clone(), &wiring::who(), &running.settings.toolsets, lab);
    match http {
        Some(address) => {
            let listening = HttpServer::bind(address).await?;
            terminal::remark(format_args!("netsextant: serving MCP at {}", listening.url()));
            listening.serve(server).await?;
        }
        None => netsextant_mcp::serve_stdio(server).await?,
    }
    Ok(Outcome::Done)
}
