//! Opening streams and SSH connections, through jump hosts where the route has them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use futures::future::BoxFuture;
use netsextant_core::{Device, Secret};
use netsextant_transport::ssh::{Connection, Handshake, HostCheck, KnownHosts, SshConfig};
use netsextant_transport::{self as transport, Error, Stream, Tap, Tls};

use super::breaker::{Breaker, Purpose};
use super::fault::within;
use super::passwords::Passwords;
use super::route::{Jump, Route};
use super::{Fault, Places, lock};

/// Gives each new session of a device its tap.
pub type Transcripts = Arc<dyn Fn(&str) -> Result<Tap, String> + Send + Sync>;

pub struct Dialer {
    pub(super) places: Places,
    pub(super) transcripts: Option<Transcripts>,
    ssh_config: SshConfig,
    known_hosts: Arc<KnownHosts>,
    pub(super) tls: Tls,
    pub(super) passwords: Passwords,
    pub(super) breaker: Breaker,
    jumps: Mutex<HashMap<String, Arc<tokio::sync::Mutex<SharedJump>>>>,
}

/// One connection serves every device behind a jump host, and closes with the last of them.
#[derive(Default)]
struct SharedJump {
    connection: Weak<Connection>,
    failed: Option<(Instant, Fault)>,
}

impl Dialer {
    pub fn new(places: Places, transcripts: Option<Transcripts>) -> Self {
        Self {
            ssh_config: SshConfig::new(places.home.clone(), places.ssh_agent.clone()),
            known_hosts: Arc::new(KnownHosts::new(places.learned_keys.clone())),
            places,
            transcripts,
            tls: Tls::default(),
            passwords: Passwords::default(),
            breaker: Breaker::default(),
            jumps: Mutex::default(),
        }
    }

    pub async fn route(&self, device: &Device) -> Result<Route, Fault> {
        let route = Route::to(&device.endpoint, device.transport, &self.ssh_config);
        within(device.connect_timeout(), "reading the ssh configuration", &device.name, route).await
    }

    pub fn host_check(&self, route: &Route) -> HostCheck {
        route.host_check(&self.known_hosts)
    }

    pub(super) async fn stream(&self, route: &Route, device: &Device) -> Result<Stream, Fault> {
        let (limit, name) = (device.connect_timeout(), &device.name);
        if let Some(jump) = &route.via {
            let connection = self.jump(jump, device).await?;
            within(
                limit,
                "connecting from the jump host",
                name,
                connection.tunnel(&route.address, route.port),
            )
            .await
        } else if let Some(line) = &route.config.proxy_command {
            transport::proxy_command(line).map_err(|error| Fault::of_transport(&error, name))
        } else {
            let connect =
                async { transport::tcp(transport::resolve(&route.address, route.port).await?).await };
            within(limit, "connecting", name, connect).await
        }
    }

    /// Boxed, since a jump host may stand behind another.
    fn jump<'a>(
        &'a self,
        jump: &'a Jump,
        device: &'a Device,
    ) -> BoxFuture<'a, Result<Arc<Connection>, Fault>> {
        Box::pin(async move {
            let asked = Instant::now();
            let key = format!("{:?} {}", jump.name, jump.route.describe());
            let shared = lock(&self.jumps).entry(key).or_default().clone();
            let mut shared = shared.lock().await;
            if let Some(connection) = shared.connection.upgrade().filter(|connection| !connection.is_closed())
            {
                return Ok(connection);
            } else if let Some((_, fault)) = shared.failed.as_ref().filter(|(at, _)| *at >= asked) {
                return Err(fault.clone());
            }
            let name =
                jump.name.as_ref().map_or("its ProxyJump host".into(), |name| format!("jump host {name}"));
            match self.ssh(&jump.route, device, &name, &mut Vec::new()).await {
                Ok(connection) => {
                    let connection = Arc::new(connection);
                    shared.connection = Arc::downgrade(&connection);
                    Ok(connection)
                }
                Err(fault) => {
                    let fault = Fault { cause: format!("{name}: {}", fault.cause), ..fault };
                    shared.failed = Some((Instant::now(), fault.clone()));
                    Err(fault)
                }
            }
        })
    }

    /// Logs in to the end of `route` with that host's own credentials, and no other's. `host` is
    /// what messages call it. A password that is sent is added to `sent`.
    pub(super) async fn ssh(
        &self,
        route: &Route,
        device: &Device,
        host: &str,
        sent: &mut Vec<Secret>,
    ) -> Result<Connection, Fault> {
        let (limit, name) = (device.connect_timeout(), &device.name);
        let Some(username) = &route.username else {
            return Err(Fault::new("it has no user name", "have the operator set `username`"));
        };
        let stream = self.stream(route, device).await?;
        let legacy = route.endpoint.legacy_crypto || route.config.legacy_crypto;
        let start = Handshake::start(stream, self.host_check(route), legacy, username);
        let key_owner = if host == name { name.clone() } else { format!("--jump-hosts {name}") };
        let mut handshake = within(limit, "waiting for SSH to start", &key_owner, start).await?;

        let mut offered_keys = false;
        if let Some(identities) = route.identities().filter(|_| handshake.takes_keys()) {
            offered_keys = within(limit, "logging in", name, handshake.try_keys(&identities)).await?;
        }
        match &route.endpoint.password {
            _ if handshake.is_logged_in() => {}
            Some(password) => {
                let secret = self.passwords.get(password).await?;
                let turn = self.breaker.admit(Purpose::Login, username.as_str(), &secret, host).await?;
                sent.push(secret.clone());
                let outcome = tokio::time::timeout(limit, handshake.try_password(&secret)).await;
                let outcome =
                    outcome.map_err(|_| Fault::timed_out(limit, "waiting for its AAA to answer"))?;
                match outcome {
                    Ok(()) => turn.accepted(),
                    Err(Error::LoginRejected) => {
                        turn.rejected();
                        self.passwords.forget(password);
                    }
                    Err(_) => {}
                }
                outcome.map_err(|error| Fault::of_transport(&error, name))?;
            }
            None if offered_keys => {}
            None => {
                let step = "have the operator set `password_env`, `password_command` or `key_file`";
                return Err(Fault::new("there is no password for it, and no key that it takes", step));
            }
        }
        handshake.finish().map_err(|error| Fault::of_transport(&error, name))
    }
}
