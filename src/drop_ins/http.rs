//! A drop-in that serves HTTP where its environment says.

use netsextant_mcp::{HttpServer, Server};

use super::setting;
use crate::exit::Stopped;
use crate::terminal::remark;

pub struct Listening {
    pub host_variable: &'static str,
    pub port_variable: &'static str,
    pub usual_port: u16,
}

pub async fn serve(server: Server, listening: &Listening) -> Result<(), Stopped> {
    let Listening { host_variable, port_variable, usual_port } = *listening;
    let port = setting(port_variable).map_or(Ok(usual_port), |port| port.parse());
    let port = port.map_err(|_| Stopped::Usage(format!("{port_variable} must be a number up to 65535.")))?;
    let (listening, advice) = match setting(host_variable) {
        Some(host) => (
            HttpServer::bind_openly(&host, port).await?,
            "warning: there is no authentication, so whoever can reach this address can use every tool"
                .into(),
        ),
        None => (
            HttpServer::bind(&port.to_string()).await?,
            format!(
                "only this machine can connect; {host_variable}=0.0.0.0 admits others, with no authentication"
            ),
        ),
    };
    remark(format_args!("netsextant: serving MCP at {}\nnetsextant: {advice}", listening.url()));
    Ok(listening.serve(server).await?)
}
