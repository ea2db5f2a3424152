//! The variables of Ansible's SSH plugins. Each plugin has names of its own beside the common ones.

use netsextant_model::Secret;

use super::settings::{self, Setting, Settings};
use super::template::Variables;
use crate::spec::Field;
use crate::yaml;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plugin {
    OpenSsh,
    Libssh,
    Paramiko,
    Netconf,
}

impl Plugin {
    /// In the order in which `network_cli` picks one, and in which Ansible prefers their names.
    fn candidates(connection: &str, variables: &Variables) -> &'static [Self] {
        let ssh_type = variables.field(&["ansible_network_cli_ssh_type"], |text| Ok(text.trim().to_owned()));
        match (connection, ssh_type.and_then(Result::ok).as_deref()) {
            ("libssh", _) | ("network_cli", Some("libssh")) => &[Self::Libssh],
            ("paramiko" | "paramiko_ssh", _) | ("network_cli", Some("paramiko")) => &[Self::Paramiko],
            ("network_cli", _) => &[Self::Libssh, Self::Paramiko],
            ("netconf", _) => &[Self::Netconf],
            _ => &[Self::OpenSsh],
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::OpenSsh => "ssh",
            Self::Libssh => "libssh",
            Self::Paramiko => "paramiko",
            Self::Netconf => "netconf",
        }
    }

    fn proxy_setting(self) -> Option<Setting> {
        match self {
            Self::OpenSsh => None,
            Self::Libssh => Some(settings::LIBSSH_PROXY),
            Self::Paramiko => Some(settings::PARAMIKO_PROXY),
            Self::Netconf => Some(settings::NETCONF_PROXY),
        }
    }
}

/// One host's variables, as its connection reads them.
pub struct SshVariables<'a> {
    variables: &'a Variables<'a>,
    plugins: &'static [Plugin],
}

impl<'a> SshVariables<'a> {
    pub fn new(variables: &'a Variables<'a>, connection: &str) -> Self {
        Self { variables, plugins: Plugin::candidates(connection, variables) }
    }

    /// The first that is set of `ansible_PLUGIN_NAME`, `ansible_ssh_NAME` and `ansible_NAME`.
    pub fn field<T>(&self, names: &[&str], parse: impl Fn(&str) -> Result<T, String>) -> Field<T> {
        let prefixes = self
            .plugins
            .iter()
            .map(|it| format!("ansible_{}", it.word()))
            .chain(["ansible_ssh".into(), "ansible".into()]);
        let all: Vec<String> =
            prefixes.flat_map(|prefix| names.iter().map(move |name| format!("{prefix}_{name}"))).collect();
        self.variables.field(&all.iter().map(String::as_str).collect::<Vec<_>>(), parse)
    }

    /// Older releases ignore this variable, so a path has often been put into it by mistake.
    pub fn key_text(&self) -> Field<Secret> {
        let text =
            self.field(&["private_key"], |text| Ok(text.contains("PRIVATE KEY").then(|| Secret::new(text))));
        text?.transpose()
    }

    /// As options of `ssh`, where the first that is given wins. A variable replaces the setting of its name.
    pub fn options(&self, settings: &Settings) -> Field<Vec<String>> {
        let text = |names: &[&str]| self.variables.field(names, |text| Ok(text.to_owned()));
        let mut parts = Vec::new();
        for (name, setting) in [
            ("ansible_ssh_common_args", settings::SSH_COMMON_ARGS),
            ("ansible_ssh_extra_args", settings::SSH_EXTRA_ARGS),
            ("ansible_ssh_args", settings::SSH_ARGS),
        ] {
            let words = self
                .variables
                .field(&[name], |text| shlex::split(text).ok_or(format!("{name} has an open quote")));
            let open_quote = || format!("{} has an open quote", settings.name(setting));
            parts.extend(
                words.or_else(|| Some(shlex::split(&settings.text(setting)?).ok_or_else(open_quote))),
            );
        }
        for plugin in self.plugins {
            let Some(setting) = plugin.proxy_setting() else { continue };
            let own = format!("ansible_{}_proxy_command", plugin.word());
            let command =
                text(&[&own, "ansible_paramiko_proxy_command"]).or_else(|| settings.text(setting).map(Ok));
            let command = command.filter(|it| it.as_deref() != Ok(""));
            let option = command.map(|it| it.map(|line| vec!["-o".into(), format!("ProxyCommand={line}")]));
            // The NETCONF plugin reads none of the ssh arguments.
            let place = if *plugin == Plugin::Netconf { 0 } else { parts.len() };
            parts.splice(place..place, option);
        }
        let file = text(&["ansible_libssh_config_file", "ansible_netconf_ssh_config"]);
        // `true` stands for the usual file, which is read anyway.
        let file =
            file.filter(|it| !it.as_ref().is_ok_and(|text| yaml::boolean(text).is_some() || text == "1"));
        parts.extend(
            file.map(|it| it.map(|path| vec!["-F".into(), self.variables.path(&path).display().to_string()])),
        );
        (!parts.is_empty()).then(|| parts.into_iter().collect::<Result<Vec<_>, _>>().map(|all| all.concat()))
    }
}
