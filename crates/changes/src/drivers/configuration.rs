//! Readings of a device's configuration during a change, and what differs between them.

use std::collections::HashSet;
use std::sync::LazyLock;

use netsextant_access::CliConfigSession;
use netsextant_model::pattern::built_in;
use netsextant_platforms::change::{Procedure, Setting};
use netsextant_redact::config_diff::compare_configs;
use netsextant_redact::{MASK_START, Masked};
use regex::Regex;

/// The lines of a diff that are kept.
const MOST_DIFFERENCE_LINES: usize = 4000;
const SECRET_CHANGED: &str = "  (the secret changed)";

#[derive(Clone)]
pub struct Configuration {
    /// A keyed hash, equal for two configurations that mean the same.
    pub digest: String,
    /// With fingerprints, so that a changed secret makes a difference. They are taken out of all that is shown.
    text: Masked,
    settings: Vec<Setting>,
    known: HashSet<Setting>,
}

/// A setting that was added or removed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SettingEdit {
    is_added: bool,
    setting: Setting,
}

impl Configuration {
    pub fn new(session: &CliConfigSession, procedure: &Procedure, text: &str) -> Self {
        let masked = session.mask_with_fingerprints(text.to_owned());
        let settings = (procedure.settings)(masked.as_str());
        let known = settings.iter().cloned().collect();
        Self { digest: session.digest(&(procedure.gist)(text)), text: masked, settings, known }
    }

    /// Whatever the order of the lines.
    pub fn edits_to<'a>(&'a self, later: &'a Self) -> Vec<SettingEdit> {
        let only_in = |one: &'a Self, other: &'a Self, is_added| {
            let settings = one.settings.iter().filter(|it| !other.known.contains(*it));
            settings.map(move |it| SettingEdit { is_added, setting: it.clone() })
        };
        only_in(self, later, false).chain(only_in(later, self, true)).collect()
    }

    pub fn reflects(&self, edit: &SettingEdit) -> bool {
        self.known.contains(&edit.setting) == edit.is_added
    }

    /// As a diff, in which the order of the lines counts.
    pub fn difference_to(&self, later: &Self) -> Masked {
        compare_configs(&self.text, &later.text)
            .unwrap_or_default()
            .rewritten(|text| (fit_to_show(text), ()))
            .0
    }

    /// As a diff. `edits` are between readings of this device.
    pub fn show(&self, edits: &[SettingEdit]) -> Masked {
        let (mut lines, mut open): (Vec<String>, &[String]) = (Vec::new(), &[]);
        for SettingEdit { is_added, setting } in edits {
            let Some((line, parents)) = setting.split_last() else { continue };
            let shared = parents.iter().zip(open).take_while(|(parent, open)| parent == open).count();
            lines.extend(parents[shared..].iter().map(|parent| format!("  {parent}")));
            lines.push(format!("{} {line}", if *is_added { '+' } else { '-' }));
            open = setting;
        }
        self.text.rewritten(|_| (fit_to_show(&lines.join("\n")), ())).0
    }
}

/// Takes the fingerprints out, or a caller could test guesses at a secret against one. A line that
/// then looks like the one that it replaced is marked.
fn fit_to_show(difference: &str) -> String {
    static FINGERPRINT: LazyLock<Regex> =
        LazyLock::new(|| built_in(&format!(r"{}:[0-9a-f]+\]", regex::escape(MASK_START))));
    let bare = |line: &str| FINGERPRINT.replace_all(line, format!("{MASK_START}]")).into_owned();
    let removed: HashSet<&str> = difference.lines().filter_map(|line| line.strip_prefix('-')).collect();
    let removed_bare: HashSet<String> = removed.iter().map(|line| bare(line)).collect();
    let shown = |line: &str| match line.strip_prefix('+') {
        Some(added) if !removed.contains(added) && removed_bare.contains(&bare(added)) => {
            bare(line) + SECRET_CHANGED
        }
        _ => bare(line),
    };
    let mut lines: Vec<String> = difference.lines().take(MOST_DIFFERENCE_LINES).map(shown).collect();
    let more = difference.lines().count() - lines.len();
    lines.extend((more > 0).then(|| format!("and {more} more lines")));
    lines.join("\n")
}

/// The readings that this process has of one device. One that takes over from a dead worker starts with none.
#[derive(Default)]
pub struct Readings {
    pub before: Option<Configuration>,
    /// With our lines in it, and nobody else's later edit.
    pub changed: Option<Configuration>,
    /// The latest from while the change was live.
    pub last_live: Option<Configuration>,
    /// These are the timer's own copies, and it has rolled back.
    pub is_of_a_rollback: bool,
}

impl Readings {
    /// What the change did.
    pub fn ours(&self) -> Option<Vec<SettingEdit>> {
        Some(self.before.as_ref()?.edits_to(self.changed.as_ref().or(self.last_live.as_ref())?))
    }

    /// Whether `after` has nothing left of the change. A rollback can leave or lose lines of its own accord,
    /// so what differs from before must be an edit that was seen, or a new line away from our blocks.
    pub fn is_undone_in(&self, after: &Configuration) -> bool {
        let (Some(before), Some(ours), Some(last_live)) = (&self.before, self.ours(), &self.last_live) else {
            return false;
        };
        let theirs: HashSet<SettingEdit> =
            self.changed.iter().flat_map(|it| it.edits_to(last_live)).collect();
        let our_blocks: HashSet<&String> = ours.iter().filter_map(|edit| edit.setting.first()).collect();
        let is_anothers = |edit: &SettingEdit| {
            theirs.contains(edit)
                || (edit.is_added && !edit.setting.first().is_some_and(|it| our_blocks.contains(it)))
        };
        !ours.iter().any(|edit| after.reflects(edit)) && before.edits_to(after).iter().all(is_anothers)
    }

    /// What others did while it was live, and `after` lacks.
    pub fn erased_in(&self, after: &Configuration) -> Vec<SettingEdit> {
        let Some((changed, last_live)) = self.changed.as_ref().zip(self.last_live.as_ref()) else {
            return Vec::new();
        };
        let mut theirs = changed.edits_to(last_live);
        theirs.retain(|edit| !after.reflects(edit));
        theirs
    }
}
