//! The user's ssh configuration. `ssh -G` works it out, since only OpenSSH gets `Match` and
//! `Include` right.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use netsextant_model::Endpoint;
use netsextant_model::device::{Address, HostKeyPolicy, Username};
use netsextant_model::names::excerpt;
use tempfile::NamedTempFile;
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::algorithms;
use super::config_files::{Applying, ConfigFiles, OWN_KEYS, are_alike_for_all};
use crate::Error;

const SYSTEM_FILE: &str = "/etc/ssh/ssh_config";
const DEFAULT_KEYS: [&str; 3] = ["id_ed25519", "id_ecdsa", "id_rsa"];

/// What the configuration says of one host.
#[derive(Clone, Debug, Default)]
pub struct HostConfig {
    pub hostname: Option<Address>,
    pub port: Option<u16>,
    pub username: Option<Username>,
    pub identity_files: Vec<PathBuf>,
    pub certificate_files: Vec<PathBuf>,
    pub identities_only: bool,
    pub agent: Option<PathBuf>,
    /// Nearest to us first.
    pub proxy_jump: Vec<Endpoint>,
    pub proxy_command: Option<String>,
    /// Of a jump host: where the user's ssh may keep a connection to it open.
    pub control_path: Option<PathBuf>,
    pub known_hosts_files: Vec<PathBuf>,
    pub host_key_alias: Option<String>,
    pub host_key: Option<HostKeyPolicy>,
    /// The user has enabled an old key exchange, cipher or host key algorithm for this host.
    pub legacy_crypto: bool,
}

pub struct SshConfig {
    /// None keeps the machine's ssh configuration out altogether.
    home: Option<PathBuf>,
    agent: Option<PathBuf>,
    files: OnceLock<ConfigFiles>,
    /// What `ssh -G` printed of one host, by its arguments.
    printed: Answers<String>,
    /// What it printed of the first of some hosts that the files treat alike, without that host's own keys. None if it
    /// gave those other values than we would have.
    shared: Answers<Option<String>>,
}

#[derive(Default)]
struct Answers<T>(Mutex<HashMap<Vec<String>, Arc<OnceCell<T>>>>);

impl<T: Clone> Answers<T> {
    async fn get(
        &self,
        key: Vec<String>,
        ask: impl Future<Output = Result<T, Unasked>>,
    ) -> Result<T, Unasked> {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_try_init(|| ask).await.cloned()
    }
}

impl SshConfig {
    pub fn new(home: Option<PathBuf>, agent: Option<PathBuf>) -> Self {
        Self { home, agent, files: OnceLock::new(), printed: Answers::default(), shared: Answers::default() }
    }

    pub async fn of_device(&self, endpoint: &Endpoint) -> Result<HostConfig, Error> {
        Ok(HostConfig { control_path: None, ..self.of(endpoint, true).await? })
    }

    /// ssh is asked about this very host, since a `ControlPath` is made from its name.
    pub async fn of_jump_host(&self, endpoint: &Endpoint) -> Result<HostConfig, Error> {
        self.of(endpoint, false).await
    }

    async fn of(&self, endpoint: &Endpoint, may_share: bool) -> Result<HostConfig, Error> {
        let own_file = self.home.as_ref().map(|home| home.join(".ssh/config"));
        let system_file = self.home.as_ref().map(|_| PathBuf::from(SYSTEM_FILE));
        let files: Vec<PathBuf> =
            own_file.into_iter().chain(system_file).filter(|file| file.exists()).collect();
        let has_options = !endpoint.ssh_options.is_empty();
        if files.is_empty() && !has_options {
            return Ok(self.without_ssh());
        }
        let applying = (may_share && are_alike_for_all(&endpoint.ssh_options)).then(|| {
            self.files.get_or_init(|| ConfigFiles::of(&files)).applying_to(endpoint.address.as_str())
        });
        let ask = async {
            let shared = match applying.flatten() {
                Some(applying) => self.as_of_its_like(&files, endpoint, applying).await?,
                None => None,
            };
            match shared {
                Some(printed) => Ok(printed),
                None => self.of_this_very_host(&files, endpoint).await,
            }
        };
        let is_only_the_systems = !has_options && files == [Path::new(SYSTEM_FILE)];
        match ask.await {
            Ok(printed) => self.parse(&printed, endpoint),
            // A removed package leaves its configuration behind.
            Err(Unasked::NoProgram) if is_only_the_systems => Ok(self.without_ssh()),
            // A container often runs under an id that has no account, and ssh then refuses to start.
            Err(Unasked::Failed(cause)) if is_only_the_systems && cause.starts_with("No user exists") => {
                Ok(self.without_ssh())
            }
            Err(Unasked::NoProgram) => Err(Error::SshConfig("reading it needs OpenSSH's `ssh`".into())),
            Err(Unasked::Failed(cause)) => Err(Error::SshConfig(cause)),
        }
    }

    async fn of_this_very_host(&self, files: &[PathBuf], endpoint: &Endpoint) -> Result<String, Unasked> {
        let (address, mut arguments) = (endpoint.address.as_str(), Vec::new());
        arguments.extend(endpoint.username.iter().flat_map(|user| ["-l".into(), user.as_str().into()]));
        arguments.extend(endpoint.port.iter().flat_map(|port| ["-p".into(), port.to_string()]));
        arguments.extend(endpoint.ssh_options.iter().cloned().chain(["--".into(), address.into()]));
        let printed = self.printed.get(arguments.clone(), ask_ssh(files, &arguments)).await?;
        Ok(without_own_name(&printed, address))
    }

    async fn as_of_its_like(
        &self,
        files: &[PathBuf],
        endpoint: &Endpoint,
        Applying { likeness, own }: Applying,
    ) -> Result<Option<String>, Unasked> {
        let address = endpoint.address.as_str();
        let own: Vec<String> =
            OWN_KEYS.iter().zip(own).filter_map(|(key, value)| Some(format!("{key} {}", value?))).collect();
        let ask = async {
            let arguments = [&endpoint.ssh_options[..], &["--".into(), address.into()]].concat();
            let printed = ask_ssh(files, &arguments).await?;
            let (of_its_own, others): (Vec<&str>, Vec<&str>) =
                printed.lines().partition(|line| own.iter().any(|own| own == line));
            let others = without_own_name(&others.join("\n"), address);
            let agrees =
                of_its_own.len() == own.len() && !others.lines().any(|it| it.starts_with("hostname "));
            Ok(agrees.then_some(others))
        };
        let shared = self.shared.get([&likeness[..], &endpoint.ssh_options].concat(), ask).await?;
        Ok(shared.map(|others| without_own_name(&format!("{}\n{others}", own.join("\n")), address)))
    }

    fn without_ssh(&self) -> HostConfig {
        let in_folder = |name: &str| self.home.as_ref().map(|home| home.join(".ssh").join(name));
        let system = PathBuf::from("/etc/ssh/ssh_known_hosts");
        HostConfig {
            identity_files: DEFAULT_KEYS.into_iter().filter_map(in_folder).collect(),
            known_hosts_files: in_folder("known_hosts").into_iter().chain([system]).collect(),
            agent: self.agent.clone(),
            ..HostConfig::default()
        }
    }

    fn parse(&self, printed: &str, endpoint: &Endpoint) -> Result<HostConfig, Error> {
        let lines: Vec<(&str, &str)> = printed.lines().filter_map(|line| line.split_once(' ')).collect();
        let all =
            |key: &'static str| lines.iter().filter(move |(name, _)| *name == key).map(|&(_, value)| value);
        let one = |key| all(key).next().filter(|value| *value != "none");
        let invalid = |what: &str, cause: &str| Error::SshConfig(format!("{what} {cause}"));
        let hostname =
            one("hostname").map(Address::parse).transpose().map_err(|cause| invalid("HostName", cause))?;
        let username = match &endpoint.username {
            Some(username) => Some(username.clone()),
            None => one("user").map(Username::parse).transpose().map_err(|cause| invalid("User", cause))?,
        };
        let port = endpoint.port.or_else(|| one("port")?.parse().ok());
        let home = self.home.as_deref().unwrap_or(Path::new("~")).display().to_string();
        let expand = |text: &str, quote: fn(&str) -> String| {
            let expand_part = |part: &str| {
                part.replace("%h", one("hostname").unwrap_or(endpoint.address.as_str()))
                    .replace("%n", endpoint.address.as_str())
                    .replace("%p", &port.unwrap_or(22).to_string())
                    .replace("%d", &quote(&home))
                    .replace("%r", &quote(username.as_ref().map_or("", Username::as_str)))
            };
            text.split("%%").map(expand_part).collect::<Vec<_>>().join("%")
        };
        let path = |text: &str| match text.strip_prefix("~/") {
            Some(rest) => Path::new(&home).join(with_variables(&expand(rest, str::to_owned))),
            None => PathBuf::from(with_variables(&expand(text, str::to_owned))),
        };
        let known_hosts =
            all("userknownhostsfile").chain(all("globalknownhostsfile")).flat_map(str::split_whitespace);
        let offered = ["kexalgorithms", "ciphers", "hostkeyalgorithms", "pubkeyacceptedalgorithms"]
            .into_iter()
            .flat_map(all);
        // A line in a shared ansible.cfg must not turn the checks off for a whole network.
        let is_set_by_the_inventory =
            endpoint.ssh_options.iter().map(|it| it.to_lowercase()).any(|option| {
                option.contains("stricthostkeychecking") || option.contains("userknownhostsfile")
            });
        Ok(HostConfig {
            hostname,
            username: username.clone(),
            port,
            certificate_files: all("certificatefile").map(path).collect(),
            control_path: one("controlpath").map(PathBuf::from),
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
            host_key: match (one("stricthostkeychecking"), one("userknownhostsfile")) {
                (Some("true" | "yes"), _) => Some(HostKeyPolicy::Strict),
                // With a file that keeps keys, ssh would send no password after a change.
                (Some("false" | "no"), None | Some("/dev/null")) if !is_set_by_the_inventory => {
                    Some(HostKeyPolicy::Ignore)
                }
                _ => None,
            },
            legacy_crypto: offered.flat_map(|names| names.split(',')).any(algorithms::is_legacy),
        })
    }
}

/// Where no `HostName` applies, ssh repeats the address that it was asked about.
fn without_own_name(printed: &str, address: &str) -> String {
    let own_name = format!("hostname {address}");
    printed.lines().filter(|line| !line.eq_ignore_ascii_case(&own_name)).collect::<Vec<_>>().join("\n")
}

/// `ssh -G` leaves `${NAME}` in a key's path for later.
fn with_variables(path: &str) -> String {
    let mut parts = path.split("${");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |done, part| {
        let value = part.split_once('}').and_then(|(name, rest)| Some(std::env::var(name).ok()? + rest));
        done + &value.unwrap_or_else(|| format!("${{{part}"))
    })
}

enum Unasked {
    NoProgram,
    Failed(String),
}

async fn ask_ssh(files: &[PathBuf], arguments: &[String]) -> Result<String, Unasked> {
    let failed = |cause: io::Error| Unasked::Failed(cause.to_string());
    // Left to itself, ssh takes the home folder from the account and not from HOME. Given a file, it reads no other.
    let both;
    let file = match files {
        [] => Path::new("none"),
        [only] => only,
        _ => {
            both = including(files).map_err(failed)?;
            both.path()
        }
    };
    let mut command = Command::new("ssh");
    command.arg("-G").arg("-F").arg(file).args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let output = match command.output().await {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Err(Unasked::NoProgram),
        output => output.map_err(failed)?,
    };
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Unasked::Failed(excerpt(complaint.lines().next().unwrap_or_default(), 200)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn including(files: &[PathBuf]) -> io::Result<NamedTempFile> {
    let mut all = NamedTempFile::new()?;
    for file in files {
        writeln!(all, "Include \"{}\"", std::path::absolute(file)?.display())?;
    }
    Ok(all)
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

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTS: [&str; 8] = ["r1", "r2", "R3", "lab-r1", "lab-r2", "10.9.0.1", "10.9.0.2", "0x0a"];
    const HEADINGS: [&str; 9] = [
        "Host r1",
        "Host r2 lab-r2",
        "Host r*",
        "Host=LAB-*",
        "Host * !10.9.*",
        "Host 10.9.0.? # the core",
        "Host *.example",
        "Match all",
        "Match final all",
    ];
    /// The last five leave a host to ssh.
    const LINES: [&str; 13] = [
        "HostName 10.9.0.1",
        "HostName r1",
        "HostName %h.Example",
        "Port 2201",
        "User ops",
        "ProxyJump gate",
        "IdentityFile ~/.ssh/%h",
        "StrictHostKeyChecking yes",
        "hostname=0x0b",
        "Port 02202",
        "User \"net.ops\"",
        "UserKnownHostsFile /keys/%h",
        "Match host r2",
    ];

    fn home_with(config: &str, included: &str) -> tempfile::TempDir {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join(".ssh")).unwrap();
        std::fs::write(
            home.path().join(".ssh/config"),
            config.replace("HERE", home.path().to_str().unwrap()),
        )
        .unwrap();
        std::fs::write(home.path().join("more.conf"), included).unwrap();
        home
    }

    fn at(host: &str) -> Endpoint {
        Endpoint::at(Address::parse(host).unwrap())
    }

    #[tokio::test]
    async fn hosts_that_share_a_run_of_ssh_get_what_their_own_would_give() {
        let (mut random, mut shared) = (fastrand::Rng::with_seed(20), 0);
        for round in 0..25 {
            let mut file = |lines: &[&'static str]| -> String {
                let line = |_| {
                    if random.u8(..3) == 0 { random.choice(HEADINGS) } else { random.choice(lines.to_vec()) }
                };
                (0..10).filter_map(line).map(|line| format!("{line}\n")).collect()
            };
            let lines = &LINES[..if round % 3 == 0 { LINES.len() } else { LINES.len() - 5 }];
            let (config, included) = (file(&[lines, &["Include HERE/*.conf"]].concat()), file(lines));
            let home = home_with(&config, &included);
            let [sharing, alone] = [(); 2].map(|()| SshConfig::new(Some(home.path().into()), None));
            for host in HOSTS {
                let (ours, its_own) = (sharing.of(&at(host), true).await, alone.of(&at(host), false).await);
                assert_eq!(
                    format!("{ours:?}"),
                    format!("{its_own:?}"),
                    "{host} in\n{config}\nwith\n{included}"
                );
            }
            shared += HOSTS.len() - sharing.printed.0.lock().unwrap().len();
        }
        assert!(shared > 50, "{shared}");
    }

    #[tokio::test]
    async fn a_block_for_each_host_takes_one_run_of_ssh() {
        let block = |number| format!("Host r{number}\n HostName 10.9.0.{number}\n Port 22{number}\n");
        let home = home_with(
            &((1..100).map(block).collect::<String>() + "Host r*\n User ops\n ProxyJump gate\n"),
            "",
        );
        let config = SshConfig::new(Some(home.path().into()), None);
        for number in 1..100 {
            let host = config.of_device(&at(&format!("r{number}"))).await.unwrap();
            assert_eq!(host.hostname.unwrap().as_str(), format!("10.9.0.{number}"));
            assert_eq!((host.port, host.proxy_jump.len()), (format!("22{number}").parse().ok(), 1));
        }
        assert_eq!((config.shared.0.lock().unwrap().len(), config.printed.0.lock().unwrap().len()), (1, 0));
    }
}
