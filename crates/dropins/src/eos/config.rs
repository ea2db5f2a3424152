//! eos-mcp-server's configuration file.

use std::path::{Path, PathBuf};

use netsextant_inventory::keys::{self, Keys};
use netsextant_inventory::yaml::{self, Duplicates, Node};
use netsextant_inventory::{ConfigError, file, read_redact, spec};
use netsextant_model::names::excerpt;
use netsextant_model::settings::Settings;

use super::diagnostics::Diagnostics;

const KEYS: Keys<&str> = Keys(&[
    "version",
    "inventory",
    "actor",
    "caFile",
    "logFile",
    "overallOperationTimeoutMs",
    "readTimeoutMs",
    "deviceConcurrency",
    "readFanOut",
    "diagnostics",
    "maxReadTargets",
    "maxShowCommandsPerRequest",
    "maxLoggingMessagesPerRequest",
    "maxResponseSizeBytes",
    "eapiVersion",
    "secretEnvPrefixes",
    "defaultConnection",
    "redact",
]);

#[derive(Clone)]
pub struct EosConfig {
    pub inventory: Option<PathBuf>,
    pub actor: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub log_file: Option<PathBuf>,
    pub overall_timeout_ms: Option<usize>,
    pub read_timeout_ms: usize,
    pub device_concurrency: Option<usize>,
    pub read_fan_out: Option<usize>,
    pub diagnostics: Diagnostics,
    pub most_targets: usize,
    pub most_commands: usize,
    pub most_log_messages: usize,
    pub most_response_bytes: usize,
    pub uses_first_schemas: bool,
    pub settings: Settings,
    /// What the file holds to no effect.
    pub notes: Vec<String>,
    pub secret_env_prefixes: Vec<String>,
    pub user: Option<String>,
    pub port: Option<u16>,
    pub validate_certs: Option<bool>,
    pub password_env: Option<String>,
}

impl Default for EosConfig {
    fn default() -> Self {
        Self {
            inventory: None,
            actor: None,
            ca_file: None,
            log_file: None,
            overall_timeout_ms: None,
            read_timeout_ms: 10_000,
            device_concurrency: None,
            read_fan_out: None,
            diagnostics: Diagnostics::default(),
            most_targets: 50,
            most_commands: 5,
            most_log_messages: 1000,
            most_response_bytes: 1 << 20,
            uses_first_schemas: false,
            settings: Settings::default(),
            notes: Vec::new(),
            secret_env_prefixes: vec!["EOS_MCP_".into()],
            user: None,
            port: None,
            validate_certs: None,
            password_env: None,
        }
    }
}

impl EosConfig {
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        let root = yaml::parse(&file::read_text(path)?, path, Duplicates::Refused)?;
        let mut config = Self::default();
        for (key, node) in
            KEYS.entries(&root, "the configuration")?.into_iter().filter(|(_, node)| !node.is_null())
        {
            config.set(key, node, file::directory_of(path))?;
        }
        Ok(config)
    }

    /// Before its release 0.9, the original called this `deviceConcurrency`.
    pub fn hosts_at_once(&self) -> usize {
        self.read_fan_out.or(self.device_concurrency).unwrap_or(10)
    }

    fn set(&mut self, key: &str, node: &Node, directory: &Path) -> Result<(), ConfigError> {
        let path = || Ok::<_, ConfigError>(Some(directory.join(word(key, node)?)));
        let number = || keys::number(key, node, 1..=u32::MAX as usize);
        match key {
            "version" => keys::choice(key, node, &[("1", ())])?,
            "inventory" => self.inventory = path()?,
            "caFile" => self.ca_file = path()?,
            "logFile" => self.log_file = path()?,
            "actor" => self.actor = Some(word(key, node)?),
            "overallOperationTimeoutMs" => self.overall_timeout_ms = Some(number()?),
            "readTimeoutMs" => self.read_timeout_ms = number()?,
            "deviceConcurrency" => self.device_concurrency = Some(number()?),
            "readFanOut" => self.read_fan_out = Some(number()?),
            "diagnostics" => self.diagnostics = Diagnostics::read(node)?,
            "maxReadTargets" => self.most_targets = number()?,
            "maxShowCommandsPerRequest" => self.most_commands = number()?,
            "maxLoggingMessagesPerRequest" => self.most_log_messages = keys::number(key, node, 1..=9999)?,
            "maxResponseSizeBytes" => self.most_response_bytes = number()?,
            "eapiVersion" => {
                self.uses_first_schemas = keys::choice(key, node, &[("latest", false), ("1", true)])?
            }
            "secretEnvPrefixes" => {
                self.secret_env_prefixes =
                    node.items().iter().map(|item| word(key, item)).collect::<Result<_, _>>()?;
                if self.secret_env_prefixes.is_empty() {
                    return Err(node
                        .place
                        .error("`secretEnvPrefixes` is empty, which would allow no variable"));
                }
            }
            "redact" => read_redact(node, &mut self.settings)?,
            _ => {
                for (key, node) in node.entries("`defaultConnection`")?.filter(|(_, node)| !node.is_null()) {
                    self.set_default(key, node)?;
                }
            }
        }
        Ok(())
    }

    fn set_default(&mut self, key: &str, node: &Node) -> Result<(), ConfigError> {
        match key {
            "ansibleUser" => self.user = Some(word(key, node)?),
            "mcpPasswordEnv" => self.password_env = Some(word(key, node)?),
            "mcpValidateCerts" => self.validate_certs = Some(keys::boolean(key, node)?),
            "ansibleHttpapiPort" => {
                self.port =
                    Some(spec::port(keys::text(key, node)?).map_err(|cause| node.place.error(cause))?);
            }
            _ => self.notes.push(
                node.place.error(format!("`{}` is no key, and is ignored", excerpt(key, 60))).to_string(),
            ),
        }
        Ok(())
    }
}

fn word(key: &str, node: &Node) -> Result<String, ConfigError> {
    let text = keys::text(key, node)?.trim();
    if text.is_empty() { Err(node.place.error(format!("`{key}` is empty"))) } else { Ok(text.to_owned()) }
}
