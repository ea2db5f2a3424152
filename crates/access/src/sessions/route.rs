//! The way to a host: its description, completed from the user's ssh configuration.

use std::path::PathBuf;
use std::sync::Arc;

use netsextant_model::Endpoint;
use netsextant_model::device::{Address, DeviceLogin, HostKeyPolicy, Transport, Username};
use netsextant_model::secret::Password;
use netsextant_transport::Error;
use netsextant_transport::ssh::{HostCheck, HostConfig, Identities, KnownHosts, SshConfig};

pub const NETCONF_PORT: u16 = 830;
const MOST_HOPS: usize = 8;

pub struct Route {
    pub endpoint: Endpoint,
    pub address: Address,
    pub port: u16,
    pub username: Option<Username>,
    pub config: HostConfig,
    pub via: Option<Box<Jump>>,
}

pub struct Jump {
    /// None for a hop that only the ssh configuration knows, by its address.
    pub name: Option<String>,
    pub route: Route,
}

impl Route {
    pub async fn to(endpoint: &Endpoint, transport: Transport, ssh: &SshConfig) -> Result<Self, Error> {
        Self::through(endpoint, transport, ssh, &[], 0).await
    }

    /// `earlier` are the hops that a `ProxyJump` list puts before this one.
    async fn through(
        endpoint: &Endpoint,
        transport: Transport,
        ssh: &SshConfig,
        earlier: &[Endpoint],
        hops: usize,
    ) -> Result<Self, Error> {
        if hops > MOST_HOPS {
            return Err(Error::SshConfig("its jump hosts form a loop".into()));
        }
        let (config, default_port) = match transport {
            Transport::Ssh if hops > 0 => (ssh.of_jump_host(endpoint).await?, 22),
            Transport::Ssh => (ssh.of_device(endpoint).await?, 22),
            // A port in the ssh configuration is the CLI's.
            Transport::Netconf => (HostConfig { port: None, ..ssh.of_device(endpoint).await? }, NETCONF_PORT),
            Transport::Telnet => (HostConfig::default(), 23),
            Transport::Eapi => (HostConfig::default(), 443),
        };
        let own_hops = config.proxy_jump.split_last().filter(|(last, _)| last.address != endpoint.address);
        let previous = match (&endpoint.jump_host, earlier.split_last().or(own_hops)) {
            (Some(jump), _) => Some((Some(jump.name.clone()), &jump.endpoint, &[][..])),
            (None, Some((last, before))) => Some((None, last, before)),
            (None, None) => None,
        };
        let mut via = None;
        if let Some((name, hop, before)) = previous {
            let route = Box::pin(Self::through(hop, Transport::Ssh, ssh, before, hops + 1)).await?;
            via = Some(Box::new(Jump { name, route }));
        }
        let local_user =
            || Username::parse(&std::env::var("USER").ok()?).ok().filter(|_| transport.is_over_ssh());
        Ok(Self {
            address: config.hostname.clone().unwrap_or_else(|| endpoint.address.clone()),
            port: endpoint.port.or(config.port).unwrap_or(default_port),
            username: endpoint.username.clone().or_else(|| config.username.clone()).or_else(local_user),
            endpoint: endpoint.clone(),
            config,
            via,
        })
    }

    /// This route and those of its jump hosts, furthest first.
    pub fn hops(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |route| route.via.as_ref().map(|jump| &jump.route))
    }

    /// For the operator's eyes: `ops@host:22 via ops@gate:22`.
    pub fn describe(&self) -> String {
        let hop = |route: &Self| {
            let user = route.username.as_ref().map(|user| format!("{}@", user.as_str())).unwrap_or_default();
            let address = route.address.as_str();
            let address = if address.contains(':') { format!("[{address}]") } else { address.to_owned() };
            format!("{user}{address}:{}", route.port)
        };
        self.hops().map(hop).collect::<Vec<_>>().join(" via ")
    }

    fn known_hosts_name(&self) -> String {
        match (&self.config.host_key_alias, self.port) {
            (Some(alias), _) => alias.clone(),
            (None, 22) => self.address.as_str().to_owned(),
            (None, port) => format!("[{}]:{port}", self.address.as_str()),
        }
    }

    pub fn host_key_policy(&self) -> HostKeyPolicy {
        self.endpoint.host_key.or(self.config.host_key).unwrap_or(HostKeyPolicy::AcceptNew)
    }

    pub fn host_check(&self, known_hosts: &Arc<KnownHosts>) -> HostCheck {
        let mut names: Vec<String> = self.hops().map(Self::known_hosts_name).collect();
        names.reverse();
        HostCheck {
            known_hosts: known_hosts.clone(),
            policy: self.host_key_policy(),
            user_files: self.config.known_hosts_files.clone(),
            name: self.known_hosts_name(),
            host: self.config.host_key_alias.as_deref().unwrap_or(self.address.as_str()).into(),
            learned_name: names.join(">"),
        }
    }

    /// Whether the inventory names a key, and does not leave that to the ssh configuration.
    pub fn names_a_key(&self) -> bool {
        // A shared inventory may name a colleague's file, and ssh then goes on with the user's own keys.
        let has_own_key = || self.config.identity_files.iter().any(|file| file.exists());
        let is_meant = |file: &PathBuf| file.exists() || !has_own_key();
        self.endpoint.key_file.as_ref().is_some_and(is_meant) || self.endpoint.key_text.is_some()
    }

    pub fn identities(&self) -> Identities {
        let (endpoint, are_named) = (&self.endpoint, self.names_a_key());
        // paramiko, libssh and ncclient unlock a key with the password, so inventories keep a passphrase there.
        let password = endpoint.password.as_ref().and_then(Password::known).filter(|_| are_named);
        Identities {
            files: match (&endpoint.key_text, &endpoint.key_file) {
                (Some(_), _) => Vec::new(),
                (None, Some(file)) if are_named => vec![file.clone()],
                (None, _) => self.config.identity_files.clone(),
            },
            text: endpoint.key_text.clone(),
            passphrases: endpoint.key_passphrase.iter().chain(password).cloned().collect(),
            certificate_files: self.config.certificate_files.clone(),
            are_named,
            agent: self.config.agent.clone(),
            files_only: are_named || self.config.identities_only,
        }
    }

    /// The login for the prompts of a device that a console server has put us through to.
    pub fn second_login(&self) -> DeviceLogin {
        self.endpoint.behind_console.clone().unwrap_or_else(|| DeviceLogin {
            username: self.username.as_ref().map(Username::without_console_line),
            password: self.endpoint.password.clone(),
        })
    }
}
