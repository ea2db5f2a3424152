//! Streamable HTTP at `/mcp`. It has no authentication, so only a drop-in listens beyond loopback.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use netsextant_core::names::excerpt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use crate::{ServeError, Server};

/// An assistant may sit unused for a working day, and not every client recovers from a lost session.
const SESSION_IDLE: Duration = Duration::from_secs(24 * 60 * 60);

pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    serves_any_host_name: bool,
}

impl HttpServer {
    /// Takes `HOST:PORT`, or a port alone.
    pub async fn bind(given: &str) -> Result<Self, ServeError> {
        let refuse =
            |cause: &str| ServeError::Address(format!("can't listen on `{}`: {cause}", excerpt(given, 80)));
        let address =
            match (given.trim_start_matches("localhost").trim_start_matches(':').parse(), given.parse()) {
                (_, Ok(address)) => address,
                (Ok(port), _) => SocketAddr::from(([127, 0, 0, 1], port)),
                _ => return Err(refuse("give a loopback address and a port, such as 127.0.0.1:8080")),
            };
        if !address.ip().is_loopback() {
            return Err(refuse(
                "the server has no authentication, so it listens only on loopback, such as 127.0.0.1:8080",
            ));
        }
        let listener = TcpListener::bind(address).await.map_err(|cause| refuse(&cause.to_string()))?;
        let address = listener.local_addr().map_err(|cause| refuse(&cause.to_string()))?;
        Ok(Self { listener, address, serves_any_host_name: false })
    }

    /// For a drop-in whose operator has set its address, which may be reached under any name.
    pub async fn bind_openly(host: &str, port: u16) -> Result<Self, ServeError> {
        let refuse = |cause| {
            ServeError::Address(format!("can't listen on `{}`, port {port}: {cause}", excerpt(host, 80)))
        };
        let listener = TcpListener::bind((host.trim_matches(['[', ']']), port)).await.map_err(refuse)?;
        Ok(Self { address: listener.local_addr().map_err(refuse)?, listener, serves_any_host_name: true })
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    pub async fn serve(self, server: Server) -> Result<(), ServeError> {
        // Host and Origin are checked, or any web page could reach us through the user's browser.
        let mut config = StreamableHttpServerConfig::default();
        config.allowed_hosts.push(self.address.ip().to_string());
        if self.serves_any_host_name {
            config = config.disable_allowed_hosts();
        }
        let port = self.address.port();
        let origins = [self.address.to_string(), format!("localhost:{port}"), format!("127.0.0.1:{port}")];
        let origins = origins.map(|authority| format!("http://{authority}"));
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(SESSION_IDLE);
        let service = StreamableHttpService::new(
            move || Ok(server.clone()),
            Arc::new(sessions),
            config.with_allowed_origins(origins),
        );
        let listener = self.listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let router = axum::Router::new().nest_service("/mcp", service);
        axum::serve(listener, router).await.map_err(|cause| ServeError::Failed(cause.to_string()))
    }
}
