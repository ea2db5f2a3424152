//! The kinds of inventory that are files, and how `init` tells them apart. Nothing here runs a program.

use std::path::{Path, PathBuf};

use crate::yaml::{self, Duplicates};
use crate::{ansible, csv, file, nornir, oxidized};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ansible,
    Containerlab,
    Csv,
    Eos,
    Junos,
    Lab,
    Nornir,
    Oxidized,
}

impl Format {
    /// By their keys under `sources`.
    pub const CHOICES: [(&str, Self); 8] = [
        ("ansible", Self::Ansible),
        ("containerlab", Self::Containerlab),
        ("csv", Self::Csv),
        ("eos", Self::Eos),
        ("junos", Self::Junos),
        ("lab", Self::Lab),
        ("nornir", Self::Nornir),
        ("oxidized", Self::Oxidized),
    ];

    pub fn named(key: &str) -> Option<Self> {
        Self::CHOICES.into_iter().find(|(name, _)| *name == key).map(|(_, format)| format)
    }

    pub fn key(self) -> &'static str {
        Self::CHOICES[self as usize].0
    }

    /// Of a file that is said to be an inventory. Ansible's have no name of their own, so they are what is left.
    pub fn of_file(path: &Path) -> Self {
        let name = file::name_of(path).to_lowercase();
        let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let root = file::read_text(path).and_then(|text| yaml::parse(&text, path, Duplicates::LastWins)).ok();
        let has = |keys: &[&str]| {
            root.as_ref().is_some_and(|root| keys.iter().try_fold(root, |node, key| node.get(key)).is_some())
        };
        let is_junos =
            root.iter().flat_map(|root| root.entries("")).flatten().any(|(_, it)| it.get("ip").is_some());
        if ends(&[".csv", ".tsv", ".xlsx", ".xls", ".ods"]) {
            Self::Csv
        } else if ends(&[".db"]) || has(&["source", "csv"]) {
            Self::Oxidized
        } else if ends(&[".clab.yml", ".clab.yaml"]) || has(&["topology", "nodes"]) {
            Self::Containerlab
        } else if ends(&[".json"]) && is_junos {
            Self::Junos
        } else if root.as_ref().is_some_and(nornir::is_its_file) {
            Self::Nornir
        } else {
            Self::Ansible
        }
    }

    /// The inventories that a folder holds under their usual names.
    pub fn find_in(folder: &Path) -> Vec<(Self, PathBuf)> {
        let mut found = Vec::new();
        let nornir = nornir::file_in(folder).filter(|path| Self::of_file(path) == Self::Nornir);
        if nornir.is_none() || folder.join("ansible.cfg").is_file() {
            found.extend(ansible::found_in(folder).into_iter().map(|path| (Self::Ansible, path)));
        }
        found.extend(nornir.map(|path| (Self::Nornir, path)));
        found.extend(
            oxidized::file_in(folder)
                .filter(|it| Self::of_file(it) == Self::Oxidized)
                .map(|it| (Self::Oxidized, it)),
        );
        found.extend(folder.join("lab/access-info").is_dir().then(|| (Self::Lab, folder.to_owned())));
        for (name, path) in file::entries(folder).unwrap_or_default() {
            if name.ends_with(".clab.yml") || name.ends_with(".clab.yaml") {
                found.push((Self::Containerlab, path));
            } else if name.to_lowercase().ends_with(".csv") && csv::lists_addresses(&path) {
                found.push((Self::Csv, path));
            } else if name == "devices.json" && Self::of_file(&path) == Self::Junos {
                found.push((Self::Junos, path));
            }
        }
        found
    }
}
