//! What has been changed but not committed: the settings, and at most one definition.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use netsextant_inventory::lab::{Kind, Root, Stored, Tree, rules};

use crate::message;

pub struct Candidate {
    pub settings: Draft,
    pub definition: Option<Definition>,
}

pub struct Draft {
    path: PathBuf,
    /// None for a file that does not exist yet.
    pub original: Option<Stored>,
    pub tree: Tree,
}

pub struct Definition {
    pub kind: Kind,
    pub name: String,
    pub draft: Draft,
    pub is_deleted: bool,
}

impl Draft {
    pub fn is_dirty(&self) -> bool {
        self.original.as_ref().is_none_or(|original| original.tree != self.tree)
    }

    fn conflict(&self) -> Option<String> {
        let what = if self.original.is_some() { "was changed" } else { "was created" };
        let advice = "by something else meanwhile, so nothing was written; `clear` drops your changes and reads it again";
        (!Stored::is_as_on_disk(self.original.as_ref(), &self.path))
            .then(|| format!("{} {what} {advice}.", self.path.display()))
    }

    /// Whenever the program dies, the file is the old one or the new one.
    fn write(&mut self, new_file_mode: u32) -> io::Result<()> {
        let (path, text) =
            (fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone()), self.tree.to_yaml());
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let prefix = format!(".{}.", path.file_name().unwrap_or_default().display());
        let mut file = tempfile::Builder::new()
            .prefix(&prefix)
            .permissions(fs::Permissions::from_mode(new_file_mode))
            .tempfile_in(folder)?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        if self.original.is_some() { file.persist(&path) } else { file.persist_noclobber(&path) }?;
        self.original = Some(Stored { tree: self.tree.clone(), text });
        File::open(folder)?.sync_all()
    }
}

impl Definition {
    /// The file, even if it breaks a rule: it is opened to be mended.
    pub fn open(root: &Root, kind: Kind, name: &str) -> Result<Self, String> {
        let path = root.path(kind, name).map_err(message)?;
        let original = Stored::read(&path).map_err(message)?;
        let tree = original.as_ref().map_or_else(|| blank(kind, name), |stored| stored.tree.clone());
        Ok(Self { kind, name: name.to_owned(), draft: Draft { path, original, tree }, is_deleted: false })
    }

    pub fn is_dirty(&self) -> bool {
        self.is_deleted || self.draft.is_dirty()
    }

    pub fn is(&self, kind: Kind, name: &str) -> bool {
        self.kind == kind && self.name == name
    }
}

pub fn blank(kind: Kind, name: &str) -> Tree {
    let (name, description) = (("name", name.into()), ("description", "".into()));
    let (devices, list) = (("devices", Tree::from([])), |key| (key, Tree::List(Vec::new())));
    match kind {
        Kind::AccessInfo => Tree::from([name, devices]),
        Kind::Topology => Tree::from([name, description, devices, list("links")]),
        Kind::Scenario => Tree::from([name, description, list("objectives")]),
        Kind::Reference => Tree::from([name, description, list("guidance")]),
    }
}

impl Candidate {
    pub fn start(root: &Root) -> Result<Self, String> {
        let stored = root.settings().map_err(message)?;
        Ok(Self {
            settings: Draft { path: root.settings_path(), tree: stored.tree.clone(), original: Some(stored) },
            definition: None,
        })
    }

    pub fn dirty_definition(&self) -> Option<&Definition> {
        self.definition.as_ref().filter(|definition| definition.is_dirty())
    }

    pub fn is_dirty(&self) -> bool {
        self.settings.is_dirty() || self.dirty_definition().is_some()
    }

    /// The names that there will be after a commit.
    pub fn names(&self, root: &Root, kind: Kind) -> Vec<String> {
        let mut names = root.names(kind);
        match self.definition.as_ref().filter(|open| open.kind == kind) {
            Some(open) if open.is_deleted => names.retain(|name| *name != open.name),
            Some(open) if open.draft.original.is_none() && !names.contains(&open.name) => {
                names.push(open.name.clone())
            }
            _ => {}
        }
        names
    }

    /// The error has a line for each problem.
    pub fn commit(&mut self, root: &Root) -> Result<(), String> {
        // Keeps two shells from both finding a file unchanged.
        let lock = File::open(root.lab()).map_err(message)?;
        lock.lock().map_err(message)?;
        let problems = self.problems(root);
        if !problems.is_empty() {
            return Err(problems.join("\n"));
        }
        let failed =
            |path: &Path, cause: io::Error| format!("{} could not be written: {cause}", path.display());
        // At no moment do the settings select a file that is not there.
        if let Some(open) = self.definition.as_mut().filter(|open| open.is_dirty() && !open.is_deleted) {
            let mode = if open.kind == Kind::AccessInfo { 0o600 } else { 0o666 };
            open.draft.write(mode).map_err(|cause| failed(&open.draft.path, cause))?;
        }
        if self.settings.is_dirty() {
            self.settings.write(0o666).map_err(|cause| failed(&self.settings.path, cause))?;
        }
        if let Some(open) = self.definition.as_ref().filter(|open| open.is_deleted) {
            fs::remove_file(&open.draft.path).map_err(|cause| failed(&open.draft.path, cause))?;
            self.definition = None;
        }
        Ok(())
    }

    fn problems(&self, root: &Root) -> Vec<String> {
        let (mut problems, dirty) = (Vec::new(), self.dirty_definition());
        if let Some(open) = dirty.filter(|open| !open.is_deleted) {
            let found = rules::definition(open.kind, &open.draft.tree);
            problems.extend(
                found.iter().map(|problem| format!("{} '{}': {problem}", open.kind.word(), open.name)),
            );
        }
        for kind in Kind::ALL {
            let (selected, names, word) =
                (kind.selected(&self.settings.tree), self.names(root, kind), kind.word());
            if selected.is_empty() && matches!(kind, Kind::Topology | Kind::Scenario) {
                problems.push(format!("No {word} is selected; select one under running-config."));
            }
            let absent = selected.into_iter().filter(|name| !names.iter().any(|known| known == name));
            problems.extend(absent.map(|name| {
                format!("{word} '{name}' is selected, and would not exist; change that under running-config.")
            }));
        }
        problems.extend(dirty.and_then(|open| open.draft.conflict()));
        if self.settings.is_dirty() || dirty.is_some_and(|open| open.is_deleted) {
            problems.extend(self.settings.conflict());
        }
        problems
    }
}
