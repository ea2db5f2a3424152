//! The user's ssh configuration. `ssh -G` works it out, since only OpenSSH gets `Match` and
//! `Include` right.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};

use netsextant_model::Endpoint;
use netsextant_model::device::{Address, Username};
use netsextant_model::names::excerpt;
use tokio::process::Command;

use super::algorithms;
use crate::Error;

const DEFAULT_KEYS: [&str; 3] = ["id_ed25519", "id_ecdsa", "id_rsa"];

/// What the configuration says of one host.
#[derive(Clone, Debug, Default)]
pub struct HostConfig {
    pub hostname: Option<Address>,
    pub port: Option<u16>,
    pub username: Option<Username>,
    pub identity_files: Vec<PathBuf>,
    pub identities_only: bool,
    pub agent: Option<PathBuf>,
    /// Nearest to us first.
    pub proxy_jump: Vec<Endpoint>,
    pub proxy_command: Option<String>,
    pub known_hosts_files: Vec<PathBuf>,
    pub host_key_alias: Option<String>,
    pub strict_host_keys: bool,
    /// The user has enabled an old key exchange, cipher or host key algorithm for this host.
    pub legacy_crypto: bool,
}

pub struct SshConfig {
    home: Option<PathBuf>,
    agent: Option<PathBuf>,
    answers: Mutex<HashMap<Vec<String>, HostConfig>>,
}

impl SshConfig {
    pub fn new(home: Option<PathBuf>, agent: Option<PathBuf>) -> Self {
        Self { home, agent, answers: Mutex::default() }
    }

    pub async fn of(&self, endpoint: &Endpoint) -> Result<HostConfig, Error> {
        let folder = self.home.as_ref().map(|home| home.join(".ssh"));
        let file = folder.as_ref().map(|folder| folder.join("config")).filter(|file| file.exists());
        if file.is_none() && endpoint.ssh_options.is_empty() {
            let in_folder = |name: &str| folder.as_ref().map(|folder| folder.join(name));
            let system = PathBuf::from("/etc/ssh/ssh_known_hosts");
            return Ok(HostConfig {
                identity_files: DEFAULT_KEYS.into_iter().filter_map(in_folder).collect(),
                known_hosts_files: in_folder("known_hosts").into_iter().chain([system]).collect(),
                agent: self.agent.clone(),
                ..HostConfig::default()
            });
        }
        let mut arguments = Vec::new();
        arguments.extend(endpoint.username.iter().flat_map(|user| ["-l".into(), user.as_str().into()]));
        arguments.extend(endpoint.port.iter().flat_map(|port| ["-p".into(), port.to_string()]));
        arguments.extend(endpoint.ssh_options.iter().cloned());
        arguments.extend(["--".into(), endpoint.address.as_str().to_owned()]);
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = answers().get(&arguments) {
            return Ok(known.clone());
        }
        let printed = ask_ssh(file.as_deref().unwrap_or(Path::new("none")), &arguments).await?;
        let config = self.parse(&printed, endpoint)?;
        answers().insert(arguments, config.clone());
        Ok(config)
    }

    fn parse(&self, printed: &str, endpoint: &Endpoint) -> Result<HostConfig, Error> {
        let lines: Vec<(&str, &str)> = printed.lines().filter_map(|line| line.split_once(' ')).collect();
        let all =
            |key: &'static str| lines.iter().filter(move |(name, _)| *name == key).map(|&(_, value)| value);
        let one = |key| all(key).next().filter(|value| *value != "none");
        let invalid = |what: &str, cause: &str| Error::SshConfig(format!("{what} {cause}"));
        let hostname =
            one("hostname").map(Address::parse).transpose().map_err(|cause| invalid("HostName", cause))?;
        let username =
            one("user").map(Username::parse).transpose().map_err(|cause| invalid("User", cause))?;
        let home = self.home.as_deref().unwrap_or(Path::new("~")).display().to_string();
        let expand = |text: &str, quote: fn(&str) -> String| {
            let expand_part = |part: &str| {
                part.replace("%h", one("hostname").unwrap_or_default())
                    .replace("%n", endpoint.address.as_str())
                    .replace("%p", one("port").unwrap_or_default())
                    .replace("%d", &quote(&home))
                    .replace("%r", &quote(one("user").unwrap_or_default()))
            };
            text.split("%%").map(expand_part).collect::<Vec<_>>().join("%")
        };
        let path = |text: &str| match text.strip_prefix("~/") {
            Some(rest) => Path::new(&home).join(expand(rest, str::to_owned)),
            None => PathBuf::from(expand(text, str::to_owned)),
        };
        let known_hosts =
            all("userknownhostsfile").chain(all("globalknownhostsfile")).flat_map(str::split_whitespace);
        let offered = all("kexalgorithms").chain(all("ciphers")).chain(all("hostkeyalgorithms"));
        Ok(HostConfig {
            hostname,
            username,
            port: one("port").and_then(|port| port.parse().ok()),
            identity_files: all("identityfile").map(path).collect(),
            identities_only: one("identitiesonly") == Some("yes"),
            agent: match all("identityagent").next() {
                None | Some("SSH_AUTH_SOCK") => self.agent.clone(),
                Some("none") => None,
                Some(socket) => Some(
                    socket.strip_prefix('$').and_then(std::env::var_os).map_or(path(socket), PathBuf::from),
                ),
            },
            proxy_jump: one("proxyjump")
                .into_iter()
                .flat_map(|hops| hops.split(','))
                .map(hop)
                .collect::<Result<_, _>>()?,
            proxy_command: one("proxycommand")
                .map(|line| expand(line, |text| format!("'{}'", text.replace('\'', r"'\''")))),
            // ssh takes `~` here from the account, not from HOME, so the default file is added.
            known_hosts_files: known_hosts
                .chain(["~/.ssh/known_hosts"].into_iter().filter(|_| {
                    one("userknownhostsfile").is_some_and(|files| files.ends_with("/.ssh/known_hosts2"))
                }))
                .map(path)
                .collect(),
            host_key_alias: one("hostkeyalias").map(String::from),
            strict_host_keys: matches!(one("stricthostkeychecking"), Some("true" | "yes")),
            legacy_crypto: offered.flat_map(|names| names.split(',')).any(algorithms::is_legacy),
        })
    }
}

async fn ask_ssh(file: &Path, arguments: &[String]) -> Result<String, Error> {
    let mut command = Command::new("ssh");
    command.arg("-G").arg("-F").arg(file).args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let output = command.output().await;
    let output =
        output.map_err(|cause| Error::SshConfig(format!("reading it needs OpenSSH's `ssh`: {cause}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Error::SshConfig(excerpt(complaint.lines().next().unwrap_or_default(), 200)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// `[user@]host[:port]`
fn hop(text: &str) -> Result<Endpoint, Error> {
    let invalid = |cause| Error::SshConfig(format!("a part of ProxyJump {cause}"));
    let text = text.strip_prefix("ssh://").unwrap_or(text);
    let (user, rest) = text.rsplit_once('@').map_or((None, text), |(user, rest)| (Some(user), rest));
    let with_port = rest.rsplit_once(':').filter(|(host, _)| host.ends_with(']') || !host.contains(':'));
    let (host, port) = with_port.map_or((rest, None), |(host, port)| (host, port.parse().ok()));
    let username = user.map(Username::parse).transpose().map_err(invalid)?;
    Ok(Endpoint { port, username, ..Endpoint::at(Address::parse(host).map_err(invalid)?) })
}
