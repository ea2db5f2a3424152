//! In place of netbox-mcp.

use std::sync::Arc;
use std::time::Duration;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::process;
use netsextant_engine::Engine;
use netsextant_inventory::Network;
use netsextant_mcp::{ServedTool, Toolsets, netbox};
use netsextant_netbox::{Client, Options, Token};
use tokio_util::sync::CancellationToken;

use crate::http::{self, DropIn};
use crate::startup::{self, RESULT_TOKENS, setting};

const LISTENING: http::Listening = http::Listening {
    drop_in: DropIn::Netbox,
    host_variable: "HOST",
    port_variable: "PORT",
    usual_port: 8097,
};

pub async fn run(stdio: bool, stopping: &CancellationToken) -> Result<Outcome, Stopped> {
    if !stdio {
        return http::serve(toolsets, &LISTENING, stopping).await;
    }
    netsextant_mcp::serve_stdio(toolsets()?).await?;
    Ok(Outcome::Done)
}

fn toolsets() -> Result<Toolsets, Stopped> {
    let client = Client::new(options().map_err(Stopped::Usage)?)
        .map_err(|cause| Stopped::Usage(format!("NETBOX_URL: {cause}.")))?;
    let mut network = Network { secrets: vec![client.token().clone()], ..Network::default() };
    network.settings.limits.result_tokens = RESULT_TOKENS;
    let scope = client.url().into();
    network.netbox = Some(Ok(Arc::new(client)));
    let engine = Arc::new(Engine::start(network, startup::engine_options(scope)?)?);
    let tools = netbox::replaced().map(ServedTool::with_structured_text);
    Ok(Toolsets::drop_in(engine, &process::who(), "netbox", netbox::INSTRUCTIONS, tools))
}

fn options() -> Result<Options, String> {
    let token =
        setting("NETBOX_TOKEN").ok_or("NETBOX_TOKEN is required. Create a read-only token in NetBox.")?;
    let seconds = |text: String| text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    let timeout = setting("NETBOX_TIMEOUT")
        .map_or(Some(Options::USUAL_TIMEOUT), |text| seconds(text).map(Duration::from_secs_f64));
    Ok(Options {
        url: setting("NETBOX_URL").unwrap_or_else(|| "http://localhost:8080".into()),
        token: Token::parse(&token).map_err(|cause| format!("NETBOX_TOKEN {cause}."))?,
        token_name: "NETBOX_TOKEN".into(),
        timeout: timeout.ok_or("NETBOX_TIMEOUT must be a number of seconds, such as 20.")?,
        verify_tls: true,
        ca_file: None,
    })
}
