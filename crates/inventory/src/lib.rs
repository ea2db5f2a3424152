//! Reads `netsextant.yaml` and the sources that it names into one [`Inventory`].
//!
//! A file that can't be understood is a [`ConfigError`]. A host that can't be used is not: it is
//! listed with its reason, and the rest work. Neither kind of message quotes a secret.

pub mod ansible;
mod assemble;
mod config;
mod containerlab;
mod error;
mod file;
mod spec;
mod yaml;

use std::path::Path;
use std::sync::Arc;

use netsextant_core::settings::Settings;
use netsextant_core::target::{Roster, TargetError};
use netsextant_core::{Device, Platform};

pub use crate::error::ConfigError;

pub const MOST_DEVICES: usize = 100_000;

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug)]
pub struct Network {
    pub inventory: Inventory,
    pub settings: Settings,
}

pub fn load(path: &Path, environment: Environment) -> Result<Network, ConfigError> {
    let config = config::read(path, environment)?;
    let mut sources = Vec::new();
    for source in &config.sources {
        sources.push(match source {
            config::Source::Ansible(path) => ansible::read(path, environment)?.into_source(),
            config::Source::Containerlab(path) => containerlab::read(path, environment)?,
        });
    }
    let inventory = assemble::inventory(&config, sources).map_err(|cause| ConfigError::new(path, cause))?;
    Ok(Network { inventory, settings: config.settings })
}

#[derive(Debug)]
pub struct Host {
    pub name: String,
    pub platform: Option<Platform>,
    /// Without `all`, sorted.
    pub groups: Vec<String>,
    /// The device, or why the host can't be used.
    pub device: Result<Arc<Device>, String>,
}

#[derive(Debug)]
pub struct Inventory {
    hosts: Vec<Arc<Host>>,
    roster: Roster,
}

impl Inventory {
    /// In natural order of their names.
    pub fn hosts(&self) -> &[Arc<Host>] {
        &self.hosts
    }

    pub fn host(&self, name: &str) -> Option<&Arc<Host>> {
        self.roster.device(name).map(|index| &self.hosts[index])
    }

    pub fn select(&self, target: &str) -> Result<Vec<Arc<Host>>, TargetError> {
        Ok(self.roster.select(target)?.into_iter().map(|index| self.hosts[index].clone()).collect())
    }
}

#[cfg(test)]
mod tests;
