//! A drop-in that serves HTTP where `HOST` and `PORT` say.

use netsextant_mcp::{HttpServer, Server};

use super::setting;
use crate::exit::Stopped;
use crate::terminal::remark;

pub async fn serve(server: Server, usual_port: u16) -> Result<(), Stopped> {
    let port = setting("PORT").map_or(Ok(usual_port), |port| port.parse());
    let port = port.map_err(|_| Stopped::Usage("PORT must be a number up to 65535.".into()))?;
    let (listening, advice) = match setting("HOST") {
        Some(host) => (
            HttpServer::bind_openly(&host, port).await?,
            "warning: there is no authentication, so whoever can reach this address can use every tool",
        ),
        None => (
            HttpServer::bind(&port.to_string()).await?,
            "only this machine can connect; HOST=0.0.0.0 admits others, with no authentication",
        ),
    };
    remark(format_args!("netsextant: serving MCP at {}\nnetsextant: {advice}", listening.url()));
    Ok(listening.serve(server).await?)
}
