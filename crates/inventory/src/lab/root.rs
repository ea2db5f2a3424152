//! The folder that holds `lab/` and `logs/`.

use std::path::{Path, PathBuf};

use netsextant_model::names::{excerpt, natural_order};

use super::{Tree, rules};
use crate::error::ConfigError;
use crate::file;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    AccessInfo,
    Topology,
    Scenario,
    Reference,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::AccessInfo, Self::Topology, Self::Scenario, Self::Reference];

    pub fn word(self) -> &'static str {
        ["access-info", "topology", "scenario", "reference"][self as usize]
    }

    pub fn folder(self) -> &'static str {
        ["access-info", "topologies", "scenarios", "references"][self as usize]
    }

    pub fn settings_key(self) -> &'static str {
        ["active_access_info", "active_topology", "active_scenario", "active_references"][self as usize]
    }

    /// The names that `settings` select. Only references may be several.
    pub fn selected(self, settings: &Tree) -> Vec<&str> {
        let value = settings.get(self.settings_key());
        value
            .items()
            .iter()
            .chain([value])
            .filter_map(Tree::as_text)
            .filter(|name| !name.is_empty())
            .collect()
    }
}

#[derive(Clone)]
pub struct Stored {
    pub tree: Tree,
    /// To tell later whether the file has changed.
    pub text: String,
}

impl Stored {
    /// None if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, ConfigError> {
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let text = file::read_text(path)?;
        match Tree::parse(&text, path)? {
            Tree::Null => Err(ConfigError::new(path, "the file is empty")),
            tree => Ok(Some(Self { tree, text })),
        }
    }

    pub fn is_as_on_disk(stored: Option<&Self>, path: &Path) -> bool {
        match stored {
            Some(stored) => file::read_text(path).is_ok_and(|text| text == stored.text),
            None => path.symlink_metadata().is_err(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Root(pub PathBuf);

impl Root {
    pub fn lab(&self) -> PathBuf {
        self.0.join("lab")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub fn settings_path(&self) -> PathBuf {
        self.lab().join("settings.yaml")
    }

    pub fn path(&self, kind: Kind, name: &str) -> Result<PathBuf, ConfigError> {
        if name.is_empty()
            || name.len() > 200
            || name.starts_with(['.', '-'])
            || name.contains(['/', '\\'])
            || name.contains(char::is_control)
        {
            let cause =
                "is no name: it has at most 200 bytes and no slash, and starts with neither `.` nor `-`";
            return Err(ConfigError::whole(format!("{} '{}' {cause}", kind.word(), excerpt(name, 60))));
        }
        Ok(self.lab().join(kind.folder()).join(format!("{name}.yaml")))
    }

    pub fn names(&self, kind: Kind) -> Vec<String> {
        let files = std::fs::read_dir(self.lab().join(kind.folder())).into_iter().flatten().flatten();
        let stem =
            |file: std::fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".yaml")?.to_owned());
        let mut names: Vec<String> = files.filter(|file| file.path().is_file()).filter_map(stem).collect();
        names.retain(|name| self.path(kind, name).is_ok());
        names.sort_by(|a, b| natural_order(a, b));
        names
    }

    pub fn settings(&self) -> Result<Stored, ConfigError> {
        let path = self.settings_path();
        let missing = || {
            ConfigError::new(
                &path,
                "there is no such file; copy settings.example.yaml, or run `netsextant lab init`",
            )
        };
        let stored = Stored::read(&path)?.ok_or_else(missing)?;
        checked(&path, rules::settings(&stored.tree)).map(|()| stored)
    }

    pub fn principles(&self) -> Result<Tree, ConfigError> {
        let path = self.lab().join("principles.yaml");
        Ok(Stored::read(&path)?.ok_or_else(|| ConfigError::new(&path, "there is no such file"))?.tree)
    }

    /// A definition that exists and is valid.
    pub fn definition(&self, kind: Kind, name: &str) -> Result<Tree, ConfigError> {
        let path = self.path(kind, name)?;
        let missing = || ConfigError::whole(format!("{} '{name}' does not exist", kind.word()));
        let tree = Stored::read(&path)?.ok_or_else(missing)?.tree;
        checked(&path, rules::definition(kind, &tree)).map(|()| tree)
    }

    /// The committed selection of a kind that has one, with its name.
    pub fn active(&self, kind: Kind) -> Result<(String, Tree), ConfigError> {
        let settings = self.settings()?.tree;
        let unset = || {
            ConfigError::whole(format!(
                "no {} is selected ({} in settings.yaml)",
                kind.word(),
                kind.settings_key()
            ))
        };
        let name = *kind.selected(&settings).first().ok_or_else(unset)?;
        Ok((name.to_owned(), self.definition(kind, name)?))
    }
}

fn checked(path: &Path, problems: Vec<String>) -> Result<(), ConfigError> {
    match &problems[..] {
        [] => Ok(()),
        [only] => Err(ConfigError::new(path, only)),
        [first, others @ ..] => Err(ConfigError::new(path, format!("{first} (and {} more)", others.len()))),
    }
}
