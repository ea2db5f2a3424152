//! `group_vars/` and `host_vars/`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::graph::Graph;
use super::vault::{self, Vault};
use crate::error::{ConfigError, Place};
use crate::file;
use crate::yaml::{self, Duplicates, Map};

/// In the order that Ansible tries them; it reads only the first that exists.
const ENDINGS: [&str; 4] = ["", ".yml", ".yaml", ".json"];
/// Ends a loop of symbolic links.
const MOST_DEPTH: usize = 16;

/// A file's variables, or why its vault could not be opened.
pub type VarsFile = Result<Map, String>;

#[derive(Default)]
pub struct VarsFiles {
    groups: HashMap<String, Vec<VarsFile>>,
    hosts: HashMap<String, Vec<VarsFile>>,
}

impl VarsFiles {
    pub fn read(directory: &Path, graph: &Graph, vault: &Vault) -> Result<Self, ConfigError> {
        Ok(Self {
            groups: read_folder(&directory.join("group_vars"), &|name| graph.has_group(name), vault)?,
            hosts: read_folder(&directory.join("host_vars"), &|name| graph.has_host(name), vault)?,
        })
    }

    pub fn of_group(&self, name: &str) -> &[VarsFile] {
        self.groups.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn of_host(&self, name: &str) -> &[VarsFile] {
        self.hosts.get(name).map_or(&[], Vec::as_slice)
    }
}

/// Goes by what the folder holds, so that no name from the inventory becomes a path.
fn read_folder(
    folder: &Path,
    is_known: &dyn Fn(&str) -> bool,
    vault: &Vault,
) -> Result<HashMap<String, Vec<VarsFile>>, ConfigError> {
    let mut all = HashMap::new();
    let entries = if folder.is_dir() { entries(folder)? } else { Vec::new() };
    for ending in ENDINGS {
        for (file_name, path) in &entries {
            let Some(name) = file_name.strip_suffix(ending).filter(|name| is_known(name)) else { continue };
            if !all.contains_key(name) {
                let paths = if path.is_dir() { files_in(path, &is_vars_file)? } else { vec![path.clone()] };
                let files = paths.iter().map(|path| read_file(path, vault)).collect::<Result<_, _>>()?;
                all.insert(name.to_owned(), files);
            }
        }
    }
    Ok(all)
}

fn is_vars_file(name: &str) -> bool {
    !name.ends_with('~') && ENDINGS.contains(&name.rfind('.').map_or("", |dot| &name[dot..]))
}

fn read_file(path: &Path, vault: &Vault) -> Result<VarsFile, ConfigError> {
    let mut text = file::read_text(path)?;
    if vault::is_encrypted(&text) {
        match vault.open(&text) {
            Ok(plain) => text = plain,
            Err(cause) => {
                return Ok(Err(Place { file: path.into(), line: 1 }.problem(format!("a file {cause}"))));
            }
        }
    }
    let root = yaml::parse(&text, path, Duplicates::LastWins)?;
    let entries = root.entries("a file of variables")?;
    Ok(Ok(entries.map(|(name, node)| (name.clone(), node.clone())).collect()))
}

/// The wanted files in and below `folder`, in order of their names.
pub fn files_in(folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<PathBuf>, ConfigError> {
    let mut files = Vec::new();
    let mut pending = vec![(folder.to_owned(), 0)];
    while let Some((path, depth)) = pending.pop() {
        if !path.is_dir() {
            files.push(path);
        } else if depth == MOST_DEPTH {
            return Err(ConfigError::new(&path, format!("folders are nested more than {MOST_DEPTH} deep")));
        } else {
            let wanted = entries(&path)?.into_iter().filter(|(name, _)| is_wanted(name));
            pending.extend(wanted.rev().map(|(_, path)| (path, depth + 1)));
        }
    }
    Ok(files)
}

fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>, ConfigError> {
    let listed = std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let listed = listed.map_err(|cause| ConfigError::new(folder, format!("can't be read: {cause}")))?;
    let mut entries: Vec<_> =
        listed.iter().map(|entry| (entry.file_name().display().to_string(), entry.path())).collect();
    entries.retain(|(name, _)| !name.starts_with('.'));
    entries.sort();
    Ok(entries)
}
