//! Which standards there are, and which of them a call means. Files are read at each call, so an edit counts at once.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use netsextant_inventory::{ConfigError, file};
use netsextant_model::names::{did_you_mean, excerpt};

use crate::standard::Standard;
use crate::{baseline, reading};

const MAJORITY: &str = "majority";

/// The operator's standards, each under its file's name without the ending.
pub struct Catalogue(IndexMap<String, PathBuf>);

/// Whether the caller is at the operator's shell, and so may read the operator's files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    NamesOnly,
    NamesOrFiles,
}

/// What a call is judged by.
#[derive(Default)]
pub struct Choice {
    pub standards: Vec<Standard>,
    /// Devices are also compared with their groups.
    pub compares: bool,
    /// That was asked for, so a departure counts as a finding.
    pub insists_on_majority: bool,
}

impl Catalogue {
    /// `paths` are files, and folders of them.
    pub fn of(paths: &[PathBuf]) -> Result<Self, ConfigError> {
        let mut files = IndexMap::new();
        for path in
            paths.iter().map(|path| files_at(path)).collect::<Result<Vec<_>, _>>()?.into_iter().flatten()
        {
            let name = name_of(&path);
            if [baseline::NAME, MAJORITY].contains(&&*name) {
                return Err(ConfigError::new(
                    &path,
                    format!("`{name}` is built in; give the file another name"),
                ));
            } else if let Some(other) = files.insert(name, path.clone()).filter(|other| *other != path) {
                return Err(ConfigError::new(&path, format!("{} has the same name", other.display())));
            }
        }
        Ok(Self(files))
    }

    /// With no `names`: the operator's standards, or if there is none, the baseline and the majority.
    pub fn choose(&self, names: Option<&str>, naming: Naming) -> Result<Choice, String> {
        let mut names: IndexSet<&str> =
            names.unwrap_or_default().split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
        if names.is_empty() && self.0.is_empty() {
            return Ok(Choice {
                standards: vec![baseline::standard()],
                compares: true,
                insists_on_majority: false,
            });
        } else if names.is_empty() {
            names.extend(self.0.keys().map(String::as_str));
        }
        let (mut choice, mut read) = (Choice::default(), IndexSet::new());
        for name in names {
            let files = match self.0.get(name) {
                Some(path) => vec![path.clone()],
                None if name == baseline::NAME => {
                    choice.standards.push(baseline::standard());
                    continue;
                }
                None if name == MAJORITY => {
                    (choice.compares, choice.insists_on_majority) = (true, true);
                    continue;
                }
                None if naming == Naming::NamesOrFiles
                    && (name.contains('/') || is_yaml(name.as_ref()) || Path::new(name).exists()) =>
                {
                    files_at(name.as_ref()).map_err(|error| error.to_string())?
                }
                None => return Err(self.unknown(name)),
            };
            for path in
                files.into_iter().filter(|path| read.insert(path.canonicalize().unwrap_or(path.clone())))
            {
                let standard =
                    file::read_text(&path).and_then(|text| reading::standard(&name_of(&path), &text, &path));
                choice.standards.push(standard.map_err(|error| error.to_string())?);
            }
        }
        Ok(choice)
    }

    fn unknown(&self, name: &str) -> String {
        let known: Vec<&str> = self.0.keys().map(String::as_str).chain([baseline::NAME, MAJORITY]).collect();
        let hint = did_you_mean(name, known.iter().copied());
        format!("no standard is called `{}`; there are {}{hint}", excerpt(name, 80), known.join(", "))
    }
}

fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("yaml") || it.eq_ignore_ascii_case("yml"))
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>, ConfigError> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let (mut files, mut folders, mut seen) = (Vec::new(), VecDeque::from([path.to_owned()]), HashSet::new());
    while let Some(folder) = folders.pop_front() {
        // A link may lead back to a folder above it.
        if !seen.insert(folder.canonicalize().unwrap_or(folder.clone())) {
            continue;
        }
        for (_, entry) in file::entries(&folder)? {
            if entry.is_dir() {
                folders.push_back(entry);
            } else if is_yaml(&entry) {
                files.push(entry);
            }
        }
    }
    if files.is_empty() {
        return Err(ConfigError::new(
            path,
            "this folder holds no standard, which is a file that ends in .yaml or .yml",
        ));
    }
    Ok(files)
}

fn name_of(path: &Path) -> String {
    excerpt(&path.file_stem().unwrap_or_default().to_string_lossy(), 80)
}
