//! ansible.cfg, and the environment variables that stand above it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use configparser::ini::Ini;
use netsextant_model::pattern::built_in;
use regex::{Captures, Regex};

use crate::error::ConfigError;
use crate::{Environment, file};

pub const FILE_NAME: &str = "ansible.cfg";

/// A setting's section, its key there, and its environment variable.
#[derive(Clone, Copy)]
pub struct Setting(&'static str, &'static str, &'static str);

pub const INVENTORY: Setting = Setting("defaults", "inventory", "");
pub const PLAYBOOK_DIR: Setting = Setting("defaults", "playbook_dir", "ANSIBLE_PLAYBOOK_DIR");
pub const REMOTE_USER: Setting = Setting("defaults", "remote_user", "ANSIBLE_REMOTE_USER");
pub const REMOTE_PORT: Setting = Setting("defaults", "remote_port", "ANSIBLE_REMOTE_PORT");
pub const PRIVATE_KEY_FILE: Setting = Setting("defaults", "private_key_file", "ANSIBLE_PRIVATE_KEY_FILE");
pub const VAULT_PASSWORD_FILE: Setting =
    Setting("defaults", "vault_password_file", "ANSIBLE_VAULT_PASSWORD_FILE");
pub const VAULT_IDENTITIES: Setting =
    Setting("defaults", "vault_identity_list", "ANSIBLE_VAULT_IDENTITY_LIST");
pub const VARS_PLUGINS: Setting = Setting("defaults", "vars_plugins_enabled", "ANSIBLE_VARS_ENABLED");
pub const GLOBAL_VARS: Setting = Setting("vars_global_vars", "paths", "ARISTA_AVD_GLOBAL_VARS_PATHS");
pub const SSH_ARGS: Setting = Setting("ssh_connection", "ssh_args", "ANSIBLE_SSH_ARGS");
pub const SSH_COMMON_ARGS: Setting = Setting("ssh_connection", "ssh_common_args", "ANSIBLE_SSH_COMMON_ARGS");
pub const SSH_EXTRA_ARGS: Setting = Setting("ssh_connection", "ssh_extra_args", "ANSIBLE_SSH_EXTRA_ARGS");
pub const LIBSSH_PROXY: Setting =
    Setting("libssh_connection", "proxy_command", "ANSIBLE_LIBSSH_PROXY_COMMAND");
pub const PARAMIKO_PROXY: Setting =
    Setting("paramiko_connection", "proxy_command", "ANSIBLE_PARAMIKO_PROXY_COMMAND");
pub const NETCONF_PROXY: Setting =
    Setting("paramiko_connection", "proxy_command", "ANSIBLE_NETCONF_PROXY_COMMAND");

pub struct Settings<'a> {
    ini: Ini,
    /// None where there is no file.
    pub file: Option<PathBuf>,
    environment: Environment<'a>,
}

impl<'a> Settings<'a> {
    pub fn none() -> Self {
        Self { ini: Ini::new(), file: None, environment: &|_| None }
    }

    pub fn read(file: Option<PathBuf>, environment: Environment<'a>) -> Result<Self, ConfigError> {
        let mut ini = Ini::new();
        if let Some(file) = &file {
            // To Python, a comment takes a whole line, or starts with a `;` after a space.
            static COMMENT: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?m)^[ \t]*[#;].*|[ \t];.*"));
            ini.set_comment_symbols(&[]);
            ini.set_inline_comment_symbols(Some(&[]));
            ini.set_multiline(true);
            let text = file::read_text(file)?;
            ini.read(COMMENT.replace_all(&text, "").into_owned())
                .map_err(|cause| ConfigError::new(file, cause))?;
        }
        Ok(Self { ini, file, environment })
    }

    fn variable(&self, Setting(.., variable): Setting) -> Option<String> {
        Some(variable)
            .filter(|name| !name.is_empty())
            .and_then(self.environment)
            .filter(|value| !value.is_empty())
    }

    pub fn text(&self, setting @ Setting(section, key, _): Setting) -> Option<String> {
        let in_file = || Some(unquoted(self.ini.get(section, key)?.trim()).to_owned());
        self.variable(setting).or_else(in_file).filter(|value| !value.is_empty())
    }

    pub fn list(&self, setting: Setting) -> Vec<String> {
        let text = self.text(setting).unwrap_or_default();
        text.split(',').map(|item| unquoted(item.trim()).to_owned()).filter(|item| !item.is_empty()).collect()
    }

    pub fn path(&self, setting: Setting) -> Option<PathBuf> {
        Some(self.resolve(setting, &self.text(setting)?))
    }

    /// A path that `setting` holds. One in the file starts at the file's folder.
    pub fn resolve(&self, setting: Setting, written: &str) -> PathBuf {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| built_in(r"\$\{?(\w+)\}?"));
        let value = |found: &Captures| (self.environment)(&found[1]).unwrap_or_else(|| found[0].to_owned());
        let file = self.file.as_deref().filter(|_| self.variable(setting).is_none());
        let written = VARIABLE.replace_all(written, value).replace("{{CWD}}", ".");
        file::resolve(&written, file.map_or(Path::new("."), file::directory_of), self.environment)
    }

    /// What to call `setting` in a message.
    pub fn name(&self, setting @ Setting(_, key, variable): Setting) -> String {
        if self.variable(setting).is_some() { variable.into() } else { format!("`{key}` in {FILE_NAME}") }
    }
}

fn unquoted(text: &str) -> &str {
    let within = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or_else(|| within('\'')).unwrap_or(text)
}
