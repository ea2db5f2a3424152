//! How to log in, as `init` and `discover` are told it, and as netsextant.yaml says it.

use std::fmt::Write;
use std::path::PathBuf;

use netsextant_cli::exit::Stopped;
use netsextant_model::Secret;

use crate::config_text::scalar;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "How to log in")]
pub struct LoginFlags {
    /// The user name [default: from your ssh configuration]
    #[arg(long, value_name = "NAME")]
    pub username: Option<String>,
    /// The environment variable that holds the password
    #[arg(long, value_name = "VARIABLE", group = "password")]
    pub password_env: Option<String>,
    /// A shell command that prints the password
    #[arg(long, value_name = "COMMAND", group = "password")]
    pub password_command: Option<String>,
    /// A private key [default, with no password: your ssh agent and usual keys]
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// The environment variable that holds the password for `enable`
    #[arg(long, value_name = "VARIABLE")]
    pub enable_password_env: Option<String>,
    /// [default: ssh]
    #[arg(long, value_parser = ["ssh", "telnet"])]
    pub transport: Option<String>,
    /// [default: the transport's usual port]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    pub port: Option<u16>,
    /// An SSH host to go through, which takes your agent or your usual keys
    #[arg(long, value_name = "[USER@]HOST[:PORT]")]
    pub jump_host: Option<String>,
    /// Also allow old ciphers and key exchanges
    #[arg(long)]
    pub legacy_crypto: bool,
    /// One that was typed. No flag holds it, since other accounts can see a program's arguments.
    #[arg(skip)]
    pub password: Option<Secret>,
}

impl LoginFlags {
    pub fn has_password(&self) -> bool {
        self.password.is_some() || self.password_env.is_some() || self.password_command.is_some()
    }

    pub fn has_credential(&self) -> bool {
        self.has_password() || self.key_file.is_some()
    }

    /// `defaults` and `jump_hosts`. Empty if no flag was given.
    pub fn to_yaml(&self) -> Result<String, Stopped> {
        // Paths in the file start at its folder, and these were typed in another.
        let key_file = self.key_file.as_ref().map(std::path::absolute).transpose()?;
        let keys = [
            ("username", self.username.clone()),
            ("password", self.password.as_ref().map(|it| it.expose().to_owned())),
            ("password_env", self.password_env.clone()),
            ("password_command", self.password_command.clone()),
            ("key_file", key_file.map(|it| it.display().to_string())),
            ("enable_password_env", self.enable_password_env.clone()),
            ("transport", self.transport.clone()),
            ("port", self.port.map(|it| it.to_string())),
            ("jump_host", self.jump_host.as_ref().map(|_| "gate".to_owned())),
            ("legacy_crypto", self.legacy_crypto.then(|| "true".to_owned())),
        ];
        let lines: String = keys
            .iter()
            .filter_map(|(key, value)| Some(format!("  {key}: {}\n", scalar(value.as_ref()?))))
            .collect();
        let mut text = if lines.is_empty() { lines } else { format!("defaults:\n{lines}") };
        if let Some(jump_host) = &self.jump_host {
            let (user, rest) =
                jump_host.rsplit_once('@').map_or((None, &**jump_host), |(user, rest)| (Some(user), rest));
            let (host, port) = host_and_port(rest);
            let given = [("address", Some(host)), ("port", port), ("username", user)];
            let keys: Vec<String> = given
                .iter()
                .filter_map(|(key, value)| Some(format!("{key}: {}", scalar((*value)?))))
                .collect();
            _ = write!(text, "jump_hosts:\n  gate: {{{}}}\n", keys.join(", "));
        }
        Ok(text)
    }
}

/// `host`, `host:22`, `2001:db8::1` or `[2001:db8::1]:22`.
pub fn host_and_port(text: &str) -> (&str, Option<&str>) {
    let split = text.rsplit_once(':').filter(|(host, _)| host.ends_with(']') || !host.contains(':'));
    split.map_or((text, None), |(host, port)| (host, Some(port)))
}
