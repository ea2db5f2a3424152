//! Toolsets as thin adapters over the engine, served over stdio and Streamable HTTP.
//!
//! A [`Tool`] has one argument struct. Its MCP schema and its subcommand are both made from that, and both
//! hand their arguments to the same checks.

mod approval;
mod arguments;
mod changes;
pub mod eos;
mod handler;
mod http;
mod junos;
mod lab;
mod netbox;
mod network;
mod parameter;
mod playbooks;
mod questions;
mod reference;
mod server;
mod tool;
mod toolsets;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

pub use crate::http::{Address, Exposure, HttpServer, ROUTES, Route, Site, Spelling};
pub use crate::lab::Lab;
pub use crate::parameter::{Kind, Parameter};
pub use crate::playbooks::{Playbook, playbooks};
pub use crate::reference::tool_reference;
use crate::server::Server;
pub use crate::tool::{Tool, ToolSpec};
pub use crate::toolsets::{Toolsets, specs_of};

/// The tools that are also subcommands.
pub fn subcommands() -> impl Iterator<Item = &'static Tool> {
    [network::TOOLS, questions::TOOLS, changes::MAKING, changes::FOLLOWING, netbox::REPLACED, netbox::ADDED]
        .into_iter()
        .flatten()
}

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("{0}")]
    Setting(String),
    #[error("serving failed: {0}")]
    Failed(String),
}

/// Serves one client, until it closes standard input.
pub async fn serve_stdio(toolsets: Toolsets) -> Result<(), ServeError> {
    match Box::pin(Server::OverStdio(toolsets.into()).serve(rmcp::transport::stdio())).await {
        Ok(running) => {
            running.waiting().await.map(drop).map_err(|cause| ServeError::Failed(cause.to_string()))
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => Err(ServeError::Failed(cause.to_string())),
    }
}
