//! MCP on standard input and output, for one client with the rights of the account that started us.

use std::sync::Arc;

use futures::future::BoxFuture;
use netsextant_model::caller::Caller;
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{RoleServer, ServiceExt};

use crate::error::ServeError;
use crate::server::{CallOutcome, Frontend, Server};
use crate::toolsets::Toolsets;

struct Stdio(Arc<Toolsets>);

impl Frontend for Stdio {
    fn toolsets(&self) -> Arc<Toolsets> {
        self.0.clone()
    }

    fn caller(&self, client: String, _: &RequestContext<RoleServer>) -> Caller {
        Caller { who: self.0.account.clone(), client, grant: None }
    }

    fn run<'a>(&'a self, _: &'static str, call: BoxFuture<'a, CallOutcome>) -> BoxFuture<'a, CallOutcome> {
        call
    }
}

/// Serves one client, until it closes standard input.
pub async fn serve_stdio(toolsets: Toolsets) -> Result<(), ServeError> {
    match Box::pin(Server::new(Stdio(toolsets.into())).serve(rmcp::transport::stdio())).await {
        Ok(running) => {
            running.waiting().await.map(drop).map_err(|cause| ServeError::Failed(cause.to_string()))
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => Err(ServeError::Failed(cause.to_string())),
    }
}
