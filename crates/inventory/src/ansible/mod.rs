//! An Ansible inventory as a source: a YAML or INI file, or a folder of them, with the
//! `group_vars` and `host_vars` beside it.

mod connection;
mod graph;
mod ini;
mod pattern;
mod template;
mod vars_files;
mod vault;
mod yaml_inventory;

use std::path::{Path, PathBuf};

use self::graph::Graph;
use self::template::Variables;
use self::vars_files::VarsFiles;
use self::vault::Vault;
use crate::error::ConfigError;
use crate::spec::Source;
use crate::yaml::{self, Duplicates};
use crate::{Environment, file};

/// What Ansible passes over in an inventory folder.
const IGNORED_ENDINGS: &str = "~ .pyc .pyo .swp .bak .rpm .md .txt .rst .orig .cfg .retry";
const IGNORED_NAMES: [&str; 3] = ["group_vars", "host_vars", "vars_plugins"];

pub struct Ansible<'a> {
    name: String,
    directory: PathBuf,
    graph: Graph,
    files: VarsFiles,
    vault: Vault<'a>,
    environment: Environment<'a>,
}

/// One host as Ansible sees it.
pub struct AnsibleHost<'a> {
    pub name: &'a str,
    /// Ancestors too, in rising order of precedence, without `all`.
    pub groups: Vec<&'a str>,
    variables: Variables<'a>,
}

impl AnsibleHost<'_> {
    /// A variable's value, decrypted and with its references resolved; or why that failed.
    pub fn variable(&self, name: &str) -> Option<Result<String, String>> {
        self.variables.field(&[name], |text| Ok(text.to_owned()))
    }
}

pub fn read<'a>(path: &Path, environment: Environment<'a>) -> Result<Ansible<'a>, ConfigError> {
    let vault = Vault::new(environment);
    let mut graph = Graph::new();
    let (directory, files) = match path.is_dir() {
        true => (path, vars_files::files_in(path, &is_inventory_file)?),
        false => (file::directory_of(path), vec![path.to_owned()]),
    };
    for file in files {
        read_file(&file, &mut graph, &vault)?;
    }
    graph.finish().map_err(|cause| ConfigError::new(path, cause))?;
    let files = VarsFiles::read(directory, &graph, &vault)?;
    let name = path.file_name().unwrap_or_default().display().to_string();
    Ok(Ansible { name, directory: directory.to_owned(), graph, files, vault, environment })
}

fn is_inventory_file(name: &str) -> bool {
    !IGNORED_NAMES.contains(&name) && !IGNORED_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
}

fn read_file(path: &Path, graph: &mut Graph, vault: &Vault) -> Result<(), ConfigError> {
    let mut text = file::read_text(path)?;
    if vault::is_encrypted(&text) {
        text = vault.open(&text).map_err(|cause| ConfigError::new(path, format!("the file {cause}")))?;
    }
    if text.starts_with("#!") {
        return Err(ConfigError::new(
            path,
            format!("is an inventory script; {}", yaml_inventory::EXPORT_ADVICE),
        ));
    }
    let is_yaml = match path.extension().and_then(|extension| extension.to_str()) {
        Some("yml" | "yaml" | "json") => true,
        Some("ini") => false,
        _ => {
            let mut lines =
                text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
            lines.next().is_some_and(|line| {
                let first = line.split_whitespace().next().unwrap_or_default();
                first == "---" || first.starts_with('{') || (first.ends_with(':') && !first.starts_with(';'))
            })
        }
    };
    if is_yaml {
        yaml_inventory::read(&yaml::parse(&text, path, Duplicates::LastWins)?, graph)
    } else {
        ini::read(&text, path, graph)
    }
}

impl Ansible<'_> {
    pub fn hosts(&self) -> impl Iterator<Item = AnsibleHost<'_>> {
        self.graph.hosts().map(|host| {
            let groups = self.graph.groups_of(host);
            // Ansible's precedence, lowest first.
            let inventory_groups = groups.iter().map(|group| &group.vars);
            let group_files = || groups.iter().flat_map(|group| self.files.of_group(&group.name));
            let host_files = || self.files.of_host(&host.name);
            let layers = inventory_groups
                .chain(group_files().filter_map(|file| file.as_ref().ok()))
                .chain([&host.vars])
                .chain(host_files().iter().filter_map(|file| file.as_ref().ok()));
            let variables = Variables {
                host: &host.name,
                directory: &self.directory,
                layers: layers.collect(),
                locked_file: group_files().chain(host_files()).find_map(|file| file.as_ref().err()),
                vault: &self.vault,
                environment: self.environment,
            };
            let groups =
                groups.iter().map(|group| group.name.as_str()).filter(|name| *name != "all").collect();
            AnsibleHost { name: &host.name, groups, variables }
        })
    }

    pub(crate) fn into_source(self) -> Source {
        let hosts = self.hosts().map(|host| connection::host(&host)).collect();
        Source { hosts, groups: self.graph.group_names().map(String::from).collect(), name: self.name }
    }
}
