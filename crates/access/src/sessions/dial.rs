//! Opening streams and SSH connections, through jump hosts where the route has them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Instant;

use futures::future::BoxFuture;
use netsextant_model::{Device, Secret};
use netsextant_transport as transport;
use netsextant_transport::ssh::{Connection, Handshake, HostCheck, KnownHosts, SshConfig};
use netsextant_transport::{Error, Stream, Tap, Tls};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use tracing::info;

use super::breaker::{Account, Breaker, COUNT_FILE, Recipient};
use super::fault::within;
use super::liveness::{pause_before_redial, unless_dropped};
use super::passwords::Passwords;
use super::route::{Jump, Route};
use super::{ConversationLog, Fault};

/// Gives each new session of a device its tap.
pub type Transcripts = Arc<dyn Fn(&str) -> Result<Tap, String> + Send + Sync>;

/// What a login takes from the machine and from the state folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Places {
    pub learned_keys: PathBuf,
    pub state: PathBuf,
    pub fingerprint_key: [u8; 32],
    pub home: Option<PathBuf>,
    pub ssh_agent: Option<PathBuf>,
}

pub struct Dialer {
    pub(super) places: Places,
    pub(super) transcripts: Option<Transcripts>,
    pub conversation: ConversationLog,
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
    pub fn new(places: Places, transcripts: Option<Transcripts>, conversation: ConversationLog) -> Self {
        Self {
            ssh_config: SshConfig::new(places.home.clone(), places.ssh_agent.clone()),
            known_hosts: Arc::new(KnownHosts::new(places.learned_keys.clone())),
            breaker: Breaker::new(places.state.join(COUNT_FILE), places.fingerprint_key),
            places,
            transcripts,
            conversation,
            tls: Tls::default(),
            passwords: Passwords::default(),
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
        info!("{name}: dialling {}", route.describe());
        if let Some(jump) = &route.via {
            let tunnel = |connection: Arc<Connection>| {
                within(
                    limit,
                    "connecting from the jump host",
                    name,
                    connection.tunnel(&route.address, route.port),
                )
            };
            // Other devices' warm sessions may have kept a connection that a firewall has dropped.
            let shared = self.jump(jump, device, None).await?;
            match unless_dropped(&shared, limit, tunnel(shared.clone())).await {
                Some(outcome) => outcome,
                None => tunnel(self.jump(jump, device, Some(&shared)).await?).await,
            }
        } else if let Some(line) = &route.config.proxy_command {
            transport::proxy_command(line).map_err(|error| Fault::of_transport(&error, name))
        } else {
            let connect =
                async { transport::tcp(transport::resolve(&route.address, route.port).await?).await };
            within(limit, "connecting", name, connect).await
        }
    }

    /// Any connection but `dropped`. Boxed, since a jump host may stand behind another.
    fn jump<'a>(
        &'a self,
        jump: &'a Jump,
        device: &'a Device,
        dropped: Option<&'a Arc<Connection>>,
    ) -> BoxFuture<'a, Result<Arc<Connection>, Fault>> {
        Box::pin(async move {
            let asked = Instant::now();
            let key = format!("{:?} {}", jump.name, jump.route.describe());
            let shared = self.jumps.lock().entry(key).or_default().clone();
            let mut shared = shared.lock().await;
            let stands =
                |it: &Arc<Connection>| !it.is_closed() && dropped.is_none_or(|other| !Arc::ptr_eq(it, other));
            if let Some(connection) = shared.connection.upgrade().filter(stands) {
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
        match self.try_ssh(route, device, host, sent).await {
            Err(fault) if fault.is_hang_up => pause_before_redial().await,
            outcome => return outcome,
        }
        Box::pin(self.try_ssh(route, device, host, sent)).await.map_err(Fault::for_good)
    }

    /// A fault is a hang-up only if no credential had been sent.
    async fn try_ssh(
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

        info!("{name}: SSH has started, and the host key of {host} is accepted");

        let mut offered_keys = false;
        if let Some(identities) = route.identities().filter(|_| handshake.takes_keys()) {
            info!("{name}: offering keys to {host}");
            offered_keys = within(limit, "logging in", name, handshake.try_keys(&identities))
                .await
                .map_err(Fault::for_good)?;
        }
        match &route.endpoint.password {
            _ if handshake.is_logged_in() => {}
            Some(password) => {
                let secret = self.passwords.get(password).await?;
                let to = Recipient { name: host, endpoint: &route.endpoint, time: limit };
                let mut turn = self.breaker.admit(Account::User(username.as_str()), &secret, to).await?;
                info!("{name}: sending the password to {host}");
                sent.push(secret.clone());
                turn.sending();
                let outcome = tokio::time::timeout(limit, handshake.try_password(&secret)).await;
                let outcome =
                    outcome.map_err(|_| Fault::timed_out(limit, "waiting for its AAA to answer"))?;
                match outcome {
                    Ok(()) => turn.accepted(),
                    Err(Error::LoginRejected) => {
                        turn.rejected();
                        self.passwords.forget(password);
                    }
                    Err(_) => turn.not_judged(),
                }
                let outcome = outcome.map_err(|error| Fault::of_transport(&error, name));
                outcome.map_err(|fault| if offered_keys { fault.for_good() } else { fault })?;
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
