//! `netsextant.yaml`.

mod device;
mod keys;
mod settings;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use netsextant_core::settings::Settings;

use self::device::Role;
use self::keys::Keys;
use crate::error::ConfigError;
use crate::spec::Spec;
use crate::yaml::{self, Duplicates, Node};
use crate::{Environment, file};

const TOP_LEVEL: Keys = Keys {
    known: &["sources", "defaults", "devices", "jump_hosts", "redact", "deny_commands", "toolsets", "limits"],
    reserved: &["netbox", "changes", "http"],
};
const SOURCES: Keys = Keys { known: &["ansible", "containerlab"], reserved: &["junos", "lab", "netbox"] };

#[derive(Default)]
pub struct Config {
    pub sources: Vec<Source>,
    pub defaults: Spec,
    pub devices: IndexMap<String, Spec>,
    pub jump_hosts: IndexMap<String, Spec>,
    pub settings: Settings,
}

pub enum Source {
    Ansible(PathBuf),
    Containerlab(PathBuf),
}

pub fn read(path: &Path, environment: Environment) -> Result<Config, ConfigError> {
    let root = yaml::parse(&file::read_text(path)?, path, Duplicates::Refused)?;
    let reader = device::Reader { directory: file::directory_of(path), environment };
    let named = |node: &Node, key: &str, role: Role| -> Result<IndexMap<String, Spec>, ConfigError> {
        let entries = node.entries(&format!("`{key}`"))?;
        entries.map(|(name, body)| Ok((keys::name(name, body)?, reader.spec(body, role)?))).collect()
    };
    let mut config = Config::default();
    for (key, node) in TOP_LEVEL.entries(&root, "the configuration")? {
        match key {
            "sources" => {
                for item in node.items() {
                    for (kind, path) in SOURCES.entries(item, "a source, such as `- ansible: hosts.yml`,")? {
                        let path = file::resolve(keys::text(kind, path)?, reader.directory, environment);
                        let source = if kind == "ansible" { Source::Ansible } else { Source::Containerlab };
                        config.sources.push(source(path));
                    }
                }
            }
            "defaults" => config.defaults = reader.spec(node, Role::Device)?,
            "devices" => config.devices = named(node, key, Role::Device)?,
            "jump_hosts" => config.jump_hosts = named(node, key, Role::JumpHost)?,
            "redact" => settings::redact(node, &mut config.settings)?,
            "deny_commands" => config.settings.deny_commands = settings::denied(node)?,
            "toolsets" => settings::check_toolsets(node)?,
            _ => config.settings.limits = settings::limits(node)?,
        }
    }
    Ok(config)
}
