//! A device that is ready to be dialled.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::platform::Platform;
use crate::secret::{Password, Secret};
use crate::trust::Trust;

#[derive(Clone, Debug)]
pub struct Device {
    pub name: String,
    /// Where the inventory names none, this is [`Platform::UNRECOGNISED`], and reads use [`Self::recognised`].
    pub platform: Platform,
    pub transport: Transport,
    pub endpoint: Endpoint,
    /// For a transport that runs over TLS.
    pub trust: Trust,
    pub enable_password: Option<Secret>,
    pub timeout: Option<Duration>,
    pub allow: Allow,
    /// Where NetBox is one of its sources. Names repeat there, and ours may be spelt otherwise.
    pub netbox_id: Option<u64>,
    /// What a login found. See [`Self::recognised`].
    pub recognised: OnceLock<Arc<Device>>,
}

impl Device {
    /// This device with the platform that a login has shown, where the inventory names none.
    pub fn recognised(&self) -> Option<&Arc<Self>> {
        self.recognised.get()
    }

    pub fn recognise_as(&self, platform: Platform) -> &Arc<Self> {
        let recognised = Self { platform, ..self.clone() };
        self.recognised.get_or_init(|| Arc::new(recognised))
    }

    /// How long each step of connecting and logging in may take.
    pub fn connect_timeout(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(10))
    }

    /// How long one command may take. A large configuration is slow to build.
    pub fn command_timeout(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(30))
    }

    /// The credentials on the way to this device that are known without running a command.
    pub fn known_secrets(&self) -> impl Iterator<Item = &Secret> {
        std::iter::successors(Some(&self.endpoint), |endpoint| {
            endpoint.jump_host.as_ref().map(|jump| &jump.endpoint)
        })
        .flat_map(|endpoint| {
            let behind = endpoint.behind_console.iter().flat_map(|login| &login.password);
            endpoint.password.iter().chain(behind).filter_map(Password::known).chain(&endpoint.key_passphrase)
        })
        .chain(&self.enable_password)
    }
}

/// Where and as whom to log in. What is unset falls back to the user's ssh configuration.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub address: Address,
    pub port: Option<u16>,
    pub username: Option<Username>,
    pub password: Option<Password>,
    pub key_file: Option<PathBuf>,
    /// A private key that the inventory holds itself.
    pub key_text: Option<Secret>,
    pub key_passphrase: Option<Secret>,
    /// Where the login above is a console server's: the login of the device on its line.
    pub behind_console: Option<DeviceLogin>,
    pub host_key: Option<HostKeyPolicy>,
    pub legacy_crypto: bool,
    pub jump_host: Option<Arc<JumpHost>>,
    /// Options in OpenSSH's syntax, as Ansible's `ansible_ssh_common_args` holds them.
    pub ssh_options: Vec<String>,
}

impl Endpoint {
    pub fn at(address: Address) -> Self {
        Self {
            address,
            port: None,
            username: None,
            password: None,
            key_file: None,
            key_text: None,
            key_passphrase: None,
            behind_console: None,
            host_key: None,
            legacy_crypto: false,
            jump_host: None,
            ssh_options: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct DeviceLogin {
    pub username: Option<Username>,
    pub password: Option<Password>,
}

#[derive(Clone, Debug)]
pub struct JumpHost {
    pub name: String,
    pub endpoint: Endpoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Ssh,
    Telnet,
    Eapi,
    Netconf,
}

impl Transport {
    pub const CHOICES: [(&str, Self); 4] =
        [("ssh", Self::Ssh), ("telnet", Self::Telnet), ("eapi", Self::Eapi), ("netconf", Self::Netconf)];

    pub fn is_over_ssh(self) -> bool {
        matches!(self, Self::Ssh | Self::Netconf)
    }
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::CHOICES[*self as usize].0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostKeyPolicy {
    AcceptNew,
    Strict,
    Ignore,
}

impl HostKeyPolicy {
    pub const CHOICES: [(&str, Self); 3] =
        [("accept-new", Self::AcceptNew), ("strict", Self::Strict), ("ignore", Self::Ignore)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allow {
    pub read: bool,
    pub change: bool,
    pub terminal: bool,
}

type Grant = fn(&mut Allow);

impl Allow {
    pub const CHOICES: [(&str, Grant); 3] = [
        ("read", |allow| allow.read = true),
        ("change", |allow| allow.change = true),
        ("terminal", |allow| allow.terminal = true),
    ];
    pub const NOTHING: Self = Self { read: false, change: false, terminal: false };
    pub const READ: Self = Self { read: true, ..Self::NOTHING };

    /// What both grant.
    pub fn and(self, other: Self) -> Self {
        Self {
            read: self.read && other.read,
            change: self.change && other.change,
            terminal: self.terminal && other.terminal,
        }
    }

    pub fn names(self) -> Vec<&'static str> {
        [(self.read, "read"), (self.change, "change"), (self.terminal, "terminal")]
            .into_iter()
            .filter_map(|(granted, name)| granted.then_some(name))
            .collect()
    }
}

/// A host name or IP address that is safe as a program's argument and in a known_hosts line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address(String);

impl Address {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        let text = text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(text);
        // The resolver would take 10.0.0.010 for 10.0.0.8, and 10.1.2 for 10.1.0.2.
        let is_dotted_numbers =
            text.contains('.') && text.bytes().all(|it| it == b'.' || it.is_ascii_digit());
        if text.is_empty() {
            Err("is empty")
        } else if text.starts_with('-') {
            Err("starts with `-`")
        } else if text.contains('/') {
            Err("holds a `/`; give the host alone, with no prefix length or scheme")
        } else if text.matches(':').count() == 1 {
            Err("holds a port; give that as `port`")
        } else if is_dotted_numbers && text.parse::<std::net::Ipv4Addr>().is_err() {
            Err("is not an IPv4 address: four numbers up to 255, with no leading zero")
        } else if text.len() > 253 || !text.chars().all(|c| c.is_ascii_alphanumeric() || "._-:%".contains(c))
        {
            Err("is not a host name or an IP address")
        } else {
            Ok(Self(text.to_owned()))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A login name that is safe as a program's argument and at a login prompt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Username(String);

impl Username {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        if text.is_empty() {
            Err("is empty")
        } else if text.starts_with('-') {
            Err("starts with `-`")
        } else if text.chars().any(char::is_control) {
            Err("holds a control character")
        } else {
            Ok(Self(text.to_owned()))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Console servers take the line as a part of the name, as in `ops:port07`.
    pub fn without_console_line(&self) -> Self {
        let name = self.0.split(':').next().filter(|name| !name.is_empty());
        Self(name.unwrap_or(&self.0).to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_that_could_be_options_or_commands_are_refused() {
        for bad in ["-oProxyCommand=x", "a b", "a;b", "$(x)", "10.0.0.1/24", "r1:22", "", "a,b", "*"] {
            assert!(Address::parse(bad).is_err(), "{bad}");
        }
        assert_eq!(Address::parse(" [2001:db8::1] ").unwrap().as_str(), "2001:db8::1");
    }

    #[test]
    fn user_names_that_could_be_options_or_second_lines_are_refused() {
        assert!(Username::parse("-l").is_err());
        assert!(Username::parse("amy\nenable").is_err());
        assert_eq!(Username::parse("CORP\\amy").unwrap().as_str(), "CORP\\amy");
    }
}
