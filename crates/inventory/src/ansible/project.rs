//! Where things are in an Ansible project: its ansible.cfg, its inventories and its playbooks.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use netsextant_model::pattern::built_in;
use regex::Regex;

use super::settings::{self, FILE_NAME, Settings};
use crate::error::ConfigError;
use crate::{Environment, file};

/// `inventories/prod/site/hosts.yml` is three folders below its project.
const MOST_LEVELS: usize = 3;
const USUAL_STEMS: [&str; 3] = ["inventory", "inventories", "hosts"];
/// The two files of the sample layout in Ansible's manual.
const BY_ENVIRONMENT: [&str; 2] = ["production", "staging"];
const USUAL_ENDINGS: [&str; 4] = ["", ".yml", ".yaml", ".ini"];

pub struct Project<'a> {
    pub settings: Settings<'a>,
    /// Files or folders, as they would be given to `ansible -i`.
    pub inventories: Vec<PathBuf>,
    /// Where Ansible would be run. None for an inventory that belongs to no project.
    pub root: Option<PathBuf>,
}

impl<'a> Project<'a> {
    /// `path` is a project's folder, its ansible.cfg, or an inventory.
    pub fn at(path: &Path, environment: Environment<'a>) -> Result<Self, ConfigError> {
        let names_settings = path.extension().is_some_and(|it| it == "cfg") && starts_with_defaults(path);
        let folder = if path.is_dir() { path } else { file::directory_of(path) };
        let names_root = names_settings || (path.is_dir() && is_root(path));
        let root = if names_root { Some(folder.to_owned()) } else { root_above(folder, environment) };
        let in_root = root.as_deref().and_then(|root| file::first_in(root, &[FILE_NAME]));
        let named = environment("ANSIBLE_CONFIG").map(PathBuf::from).filter(|it| it.is_file());
        let in_home =
            environment("HOME").and_then(|home| file::first_in(Path::new(&home), &[".ansible.cfg"]));
        let of_system = || file::first_in(Path::new("/etc/ansible"), &[FILE_NAME]);
        let is_the_projects = names_settings || in_root.is_some();
        let settings_file =
            names_settings.then(|| path.to_owned()).or(in_root).or(named).or(in_home).or_else(of_system);
        let settings = Settings::read(settings_file, environment)?;

        let listed = settings.list(settings::INVENTORY);
        let inventories = if names_root && is_the_projects && !listed.is_empty() {
            listed.iter().map(|it| settings.resolve(settings::INVENTORY, it)).collect()
        } else if names_settings || (path.is_dir() && holds_more_than_inventories(path)) {
            vec![usual_inventory(folder)?]
        } else {
            vec![path.to_owned()]
        };
        Ok(Self { settings, inventories, root })
    }

    /// Where `group_vars` and `host_vars` may lie beside playbooks.
    pub fn playbook_folders(&self) -> Vec<PathBuf> {
        let in_root = self.root.iter().flat_map(|root| [root.clone(), root.join("playbooks")]);
        self.settings.path(settings::PLAYBOOK_DIR).map_or_else(|| in_root.collect(), |named| vec![named])
    }
}

/// The project that a folder is, or the inventories that it holds under usual names.
pub fn found_in(folder: &Path) -> Vec<PathBuf> {
    let usual = usual_inventories(folder);
    let is_project =
        folder.join(FILE_NAME).is_file() || (usual.len() == 1 && holds_more_than_inventories(folder));
    // Named as a source, any other folder would have all its files read as inventories.
    if is_project { vec![folder.to_owned()] } else { usual }
}

fn starts_with_defaults(path: &Path) -> bool {
    path.ends_with(FILE_NAME)
        || file::read_text(path).is_ok_and(|text| text.lines().any(|line| line.trim() == "[defaults]"))
}

fn is_root(folder: &Path) -> bool {
    folder.join(FILE_NAME).is_file() || has_playbooks(folder)
}

/// Like Ansible, it trusts no folder that everyone can write: an ansible.cfg can name a program to run.
fn root_above(folder: &Path, environment: Environment) -> Option<PathBuf> {
    let (start, home) = (folder.canonicalize().ok()?, environment("HOME").map(PathBuf::from));
    for folder in start.ancestors().take(MOST_LEVELS + 1) {
        if folder.metadata().ok()?.permissions().mode() & 0o002 != 0 {
            return None;
        } else if is_root(folder) {
            return Some(folder.to_owned());
        } else if folder.join(".git").exists() || home.as_deref() == Some(folder) {
            return None;
        }
    }
    None
}

fn has_playbooks(folder: &Path) -> bool {
    static PLAY: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?m)^(- |  )(hosts|[a-z.]*import_playbook):"));
    static LIST: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?m)^- "));
    let is_playbook = |(name, path): &(String, PathBuf)| {
        (name.ends_with(".yml") || name.ends_with(".yaml"))
            && file::read_text(path).is_ok_and(|text| LIST.is_match(&text) && PLAY.is_match(&text))
    };
    folder.join("playbooks").is_dir()
        || folder.join("roles").is_dir()
        || file::entries(folder).unwrap_or_default().iter().any(is_playbook)
}

/// Read whole, such a folder would have its playbooks or its notes taken for hosts.
fn holds_more_than_inventories(folder: &Path) -> bool {
    let is_usual = |path: &PathBuf| path.is_dir() && !path.ends_with("hosts");
    has_playbooks(folder) || usual_inventories(folder).iter().any(is_usual)
}

fn usual_inventories(folder: &Path) -> Vec<PathBuf> {
    let names = USUAL_STEMS.iter().flat_map(|stem| USUAL_ENDINGS.map(|ending| format!("{stem}{ending}")));
    let by_environment = BY_ENVIRONMENT.iter().map(|name| folder.join(name)).filter(|path| path.is_file());
    names.map(|name| folder.join(name)).filter(|path| path.exists()).chain(by_environment).collect()
}

/// Several are production and staging, say, and only the operator knows which is meant.
fn usual_inventory(root: &Path) -> Result<PathBuf, ConfigError> {
    let mut found = Vec::new();
    for path in usual_inventories(root) {
        let inner = if path.ends_with("inventories") { file::entries(&path)? } else { Vec::new() };
        let inner: Vec<PathBuf> =
            inner.into_iter().filter(|(name, _)| super::is_inventory_file(name)).map(|(_, it)| it).collect();
        found.extend(if inner.len() > 1 { inner } else { vec![path] });
    }
    let names: Vec<String> =
        found.iter().map(|it| it.strip_prefix(root).unwrap_or(it).display().to_string()).collect();
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(ConfigError::new(
            root,
            "this Ansible project has no inventory under a usual name; name its inventory instead",
        )),
        _ => Err(ConfigError::new(
            root,
            format!("this Ansible project has several inventories; name one of {}", names.join(", ")),
        )),
    }
}
