//! The commands of the configuration modes.

use indexmap::IndexMap;
use netsextant_inventory::lab::{AccessInfo, Kind, Tree, rules};
use netsextant_model::names::{did_you_mean, excerpt};

use super::candidate::{Candidate, Definition};
use super::console::Console;
use super::grammar::{Mode, Section};
use super::{Outcome, Shell, editor};
use crate::{discovery, message};

const DONE: Outcome = Ok(Vec::new());
pub const PENDING: &str =
    "There are uncommitted changes; use `commit` to save them, or `clear` to drop them.";
const MISSHAPEN: &str = "The file has something other than a mapping here; mend it in an editor.";

impl Shell {
    pub(super) fn configure(&mut self) -> Outcome {
        self.candidate = Some(Candidate::start(self.root())?);
        self.go_to(Mode::Config)
    }

    pub(super) fn go_to(&mut self, mode: Mode) -> Outcome {
        self.mode = mode;
        DONE
    }

    pub(super) fn go_up(&mut self) -> Outcome {
        match &self.mode {
            Mode::Exec | Mode::Config => self.end(),
            Mode::Running | Mode::Definition(_) => self.go_to(Mode::Config),
            Mode::Entry(section, _) => self.go_to(Mode::Definition(section.kind())),
        }
    }

    pub(super) fn end(&mut self) -> Outcome {
        if self.is_dirty() {
            return Err(PENDING.into());
        }
        self.candidate = None;
        self.go_to(Mode::Exec)
    }

    fn candidate(&mut self) -> Result<&mut Candidate, String> {
        self.candidate.as_mut().ok_or_else(|| "This needs configuration mode.".into())
    }

    /// The definition as the candidate has it, or from its file if no other is dirty.
    fn definition(&self, kind: Kind, name: &str) -> Result<Option<Definition>, String> {
        match self.candidate.as_ref().and_then(Candidate::dirty_definition) {
            Some(open) if open.is(kind, name) => Ok(None),
            Some(open) => Err(format!(
                "{} '{}' has uncommitted changes; `commit` or `clear` them first.",
                open.kind.word(),
                open.name
            )),
            None => Definition::open(self.root(), kind, name).map(Some),
        }
    }

    /// Makes `read` the open definition, or keeps the one that is open.
    fn adopt(&mut self, read: Option<Definition>) -> Result<&mut Definition, String> {
        let open = &mut self.candidate()?.definition;
        *open = read.or(open.take());
        open.as_mut().ok_or_else(|| "No definition is open.".into())
    }

    /// A new topology whose name differs from another's only in case is most likely a slip.
    fn is_wanted(&self, read: Option<&Definition>, console: &mut Console) -> bool {
        let Some(new) = read.filter(|it| it.kind == Kind::Topology && it.draft.original.is_none()) else {
            return true;
        };
        let Some(other) =
            self.root().names(new.kind).into_iter().find(|name| name.eq_ignore_ascii_case(&new.name))
        else {
            return true;
        };
        let answer = console.ask(&format!(
            "Topology '{other}' exists, and differs only in case. Create '{}'? [yes/no]: ",
            new.name
        ));
        answer.is_some_and(|answer| matches!(&*answer, "y" | "yes"))
    }

    pub(super) fn open(&mut self, kind: Kind, name: &str, console: &mut Console) -> Outcome {
        let read = self.definition(kind, name)?;
        if !self.is_wanted(read.as_ref(), console) {
            return Err("The topology was not created.".into());
        }
        self.adopt(read)?.is_deleted = false;
        self.go_to(Mode::Definition(kind))
    }

    pub(super) fn delete(&mut self, kind: Kind, name: &str) -> Outcome {
        let read = self.definition(kind, name)?;
        if read.as_ref().is_some_and(|it| it.draft.original.is_none()) {
            return Err(self.no_such(kind, name));
        }
        let open = self.adopt(read)?;
        match open.draft.original.clone() {
            Some(original) => (open.draft.tree, open.is_deleted) = (original.tree, true),
            None => self.candidate()?.definition = None,
        }
        DONE
    }

    fn no_such(&self, kind: Kind, name: &str) -> String {
        let hint = did_you_mean(name, self.root().names(kind).iter().map(String::as_str));
        format!("{} '{}' does not exist{hint}", kind.word(), excerpt(name, 60))
    }

    pub(super) fn select(&mut self, kind: Kind, name: &str) -> Outcome {
        if !self
            .candidate
            .iter()
            .flat_map(|candidate| candidate.names(self.root(), kind))
            .any(|known| known == name)
        {
            return Err(self.no_such(kind, name));
        }
        let settings = &mut self.candidate()?.settings.tree;
        let mut references = settings.get(kind.settings_key()).items().to_vec();
        if references.contains(&name.into()) {
            return Err(format!("reference '{name}' is already selected."));
        }
        references.push(name.into());
        let value = if kind == Kind::Reference { Tree::List(references) } else { name.into() };
        settings.map_at(&[]).ok_or(MISSHAPEN)?.insert(kind.settings_key().into(), value);
        DONE
    }

    pub(super) fn deselect(&mut self, kind: Kind, name: &str) -> Outcome {
        let settings = self.candidate()?.settings.tree.map_at(&[]).ok_or(MISSHAPEN)?;
        match settings.get_mut(kind.settings_key()) {
            Some(Tree::List(references)) if references.contains(&name.into()) => {
                references.retain(|it| it.as_text() != Some(name))
            }
            _ if kind == Kind::Reference => {
                return Err(format!("reference '{}' is not selected.", excerpt(name, 60)));
            }
            _ => _ = settings.shift_remove(kind.settings_key()),
        }
        DONE
    }

    pub(super) fn change(
        &mut self,
        path: &[&str],
        change: impl FnOnce(&mut IndexMap<String, Tree>),
    ) -> Outcome {
        change(self.adopt(None)?.draft.tree.map_at(path).ok_or(MISSHAPEN)?);
        DONE
    }

    pub(super) fn enter(&mut self, section: Section, name: &str) -> Outcome {
        if !self.open_tree().get(section.key()).has(name) {
            if section == Section::TopologyDevice {
                rules::device_name(name)?;
            }
            self.change(&[section.key(), name], |_| {})?;
        }
        self.go_to(Mode::Entry(section, name.to_owned()))
    }

    pub(super) fn remove(&mut self, section: Section, name: &str) -> Outcome {
        if !self.open_tree().get(section.key()).has(name) {
            return Err(format!("{} '{}' does not exist.", section.word(), excerpt(name, 60)));
        }
        self.change(&[section.key()], |entries| _ = entries.shift_remove(name))?;
        // Adding the first jump host and removing it again is no change.
        let draft = &mut self.adopt(None)?.draft;
        let was_absent = draft.original.as_ref().is_some_and(|original| !original.tree.has(section.key()));
        if was_absent && draft.tree.get(section.key()).entries().next().is_none() {
            return self.change(&[], |top| _ = top.shift_remove(section.key()));
        }
        DONE
    }

    pub(super) fn set(&mut self, field: &str, typed: Option<&str>) -> Outcome {
        let Mode::Entry(section, name) = self.mode.clone() else { return DONE };
        let value = typed.map(|text| rules::value(field, text)).transpose()?;
        if value.is_none() && !self.open_tree().get(section.key()).get(&name).has(field) {
            return DONE;
        }
        self.change(&[section.key(), &name], |entry| match value {
            Some(value) if entry.get(field) == Some(&value) => {}
            Some(value) => _ = entry.insert(field.into(), value),
            None => _ = entry.shift_remove(field),
        })
    }

    pub(super) fn edit(&mut self) -> Outcome {
        let open = self.adopt(None)?;
        open.draft.tree = editor::edit(open.kind, &open.draft.tree)
            .map_err(|cause| format!("{cause}\nThe candidate is unchanged."))?;
        DONE
    }

    pub(super) fn commit(&mut self) -> Outcome {
        if !self.is_dirty() {
            return Ok(vec!["No changes to commit.".into()]);
        }
        let root = self.root().clone();
        self.candidate()?.commit(&root)?;
        Ok(vec!["Commit complete.".into()])
    }

    /// Reads the files again, so that it is also the way on after a conflict.
    pub(super) fn clear(&mut self) -> Outcome {
        let root = self.root().clone();
        let candidate = self.candidate()?;
        let again =
            candidate.definition.take().and_then(|open| Definition::open(&root, open.kind, &open.name).ok());
        match Candidate::start(&root) {
            Ok(fresh) => *candidate = fresh,
            Err(_) => {
                candidate.settings.tree =
                    candidate.settings.original.iter().map(|it| it.tree.clone()).next().unwrap_or_default()
            }
        }
        candidate.definition = again.filter(|open| open.draft.original.is_some());
        let is_open = candidate.definition.is_some();
        match &self.mode {
            Mode::Definition(_) | Mode::Entry(..) if !is_open => self.go_to(Mode::Config),
            Mode::Entry(section, name) if !self.open_tree().get(section.key()).has(name) => self.go_up(),
            _ => DONE,
        }
    }

    pub(super) fn discover(&mut self, is_partial: bool, console: &mut Console) -> Outcome {
        let access = AccessInfo::active(self.root()).map_err(message)?;
        let read = self.definition(Kind::Topology, &access.name)?;
        if !self.is_wanted(read.as_ref(), console) {
            return Err("The topology was not created.".into());
        }
        let call = (self.options.make_call)();
        let mut found = tokio::runtime::Handle::current().block_on(async {
            tokio::select! {
                found = discovery::run(self.root(), &access, is_partial, &self.options.make_engine, &call) => found,
                _ = tokio::signal::ctrl_c() => Err("Discovery was interrupted, and the candidate is unchanged.".into()),
            }
        })?;
        drop(call);
        let merged = found
            .merged_into(read.as_ref().map_or(self.open_tree(), |it| &it.draft.tree))
            .ok_or(MISSHAPEN)?;
        found.warnings.extend(found.contradicted(&merged));
        let open = self.adopt(read)?;
        (open.draft.tree, open.is_deleted) = (merged, false);
        self.mode = Mode::Definition(Kind::Topology);
        Ok(found.summary())
    }
}
