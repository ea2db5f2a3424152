//! The `show` commands for what is committed and what is pending.

use netsextant_inventory::lab::{Kind, Stored};
use netsextant_model::names::excerpt;

use super::grammar::Mode;
use super::layout::{self, Focus};
use super::{Outcome, Shell};
use crate::message;

impl Shell {
    fn focus(&self) -> Focus<'_> {
        if let Mode::Entry(section, name) = &self.mode { Some((*section, name)) } else { None }
    }

    pub(super) fn show_committed(&self) -> Outcome {
        let open = self.candidate.as_ref().and_then(|candidate| candidate.definition.as_ref());
        match open.filter(|_| matches!(self.mode, Mode::Definition(_) | Mode::Entry(..))) {
            Some(open) => {
                let stored = self
                    .root()
                    .path(open.kind, &open.name)
                    .and_then(|path| Stored::read(&path))
                    .map_err(message)?;
                Ok(stored
                    .map(|stored| layout::whole(open.kind, &open.name, &stored.tree, self.focus()))
                    .unwrap_or_default())
            }
            None => Ok(layout::selection(&self.root().settings().map_err(message)?.tree)),
        }
    }

    pub(super) fn show_active(&self, kind: Kind, only: Option<&String>) -> Outcome {
        let settings = self.root().settings().map_err(message)?.tree;
        let mut names = kind.selected(&settings);
        names.retain(|name| only.is_none_or(|only| only == name));
        if names.is_empty() {
            let unselected = only.map(|name| format!("reference '{}' is not active.", excerpt(name, 60)));
            return Err(unselected.unwrap_or_else(|| format!("No {} is selected.", kind.word())));
        }
        let show = |name: &&str| {
            Ok(layout::whole(kind, name, &self.root().definition(kind, name).map_err(message)?, None))
        };
        Ok(names.iter().map(show).collect::<Result<Vec<_>, String>>()?.join(&"!".to_owned()))
    }

    pub(super) fn show_pending(&self) -> Vec<String> {
        let Some(candidate) = &self.candidate else { return Vec::new() };
        let mut lines = Vec::new();
        if let (Some(original), Mode::Config | Mode::Running) = (&candidate.settings.original, &self.mode) {
            lines.extend(layout::selection_changes(&original.tree, &candidate.settings.tree));
        }
        match candidate.dirty_definition().filter(|_| self.mode != Mode::Running) {
            Some(open) if open.is_deleted => lines.push(format!("no {} {}", open.kind.word(), open.name)),
            Some(open) => {
                let old = open.draft.original.as_ref().map(|original| &original.tree);
                lines.extend(layout::changes(open.kind, &open.name, old, &open.draft.tree, self.focus()));
            }
            None => {}
        }
        lines
    }
}
