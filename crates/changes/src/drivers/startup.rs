//! The start-up configuration. Saving writes all that is running, so it is done only when everything
//! that it would write is accounted for.

use std::collections::HashSet;

use netsextant_access::{CliConfigSession, CommitPermit};
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_platforms::change::Startup;
use netsextant_redact::Masked;
use netsextant_redact::settings::{SettingEdit, show_edits};

use super::configuration::Configuration;
use super::steps::CliSteps;
use crate::{Part, SAVING_IS_OFF, StartupRepair};

/// An approver can't be expected to read more.
const MOST_UNSAVED_SHOWN: usize = 200;

fn other_than(mut edits: Vec<SettingEdit>, known: &[SettingEdit]) -> Vec<SettingEdit> {
    let known: HashSet<&SettingEdit> = known.iter().collect();
    edits.retain(|edit| !known.contains(edit));
    edits
}

impl CliSteps<'_> {
    async fn read_startup(
        &self,
        session: &mut CliConfigSession<'_>,
        startup: &Startup,
    ) -> Result<Configuration, String> {
        let unread = "its start-up configuration could not be read";
        let reply = session.send(startup.show()).await.map_err(|_| unread)?;
        Ok(Configuration::new(session, self.procedure, (startup.text)(&reply).ok_or(unread)?))
    }

    /// For a preview: notes how start-up stands, and says what saving would write beside the change.
    pub async fn look_at_startup(&mut self, session: &mut CliConfigSession<'_>) -> Option<Masked> {
        let startup = self.read_startup(session, self.procedure.startup.as_ref()?).await;
        self.edit.startup_digest = startup.as_ref().ok().map(|it| it.digest.clone());
        let running = self.readings.before.as_ref().filter(|_| self.saves)?;
        let text = match startup.map(|startup| startup.edits_to(running)) {
            Err(cause) => format!("It will not be saved: {cause}, so unsaved edits can't be ruled out."),
            Ok(unsaved) if unsaved.is_empty() => return None,
            Ok(unsaved) if unsaved.len() > MOST_UNSAVED_SHOWN => format!(
                "It will not be saved: the running configuration already differs from start-up in {} lines, too \
                 many to show. Have the operator look at them, and save by hand.",
                unsaved.len()
            ),
            Ok(unsaved) => {
                self.edit.shows_unsaved = true;
                format!(
                    "Saving it will also save these edits, which start-up lacks:\n{}",
                    show_edits(&unsaved)
                )
            }
        };
        Some(session.mask(text))
    }

    pub async fn save(
        &self,
        permit: &CommitPermit,
        session: &mut CliConfigSession<'_>,
    ) -> Result<(), Failure> {
        let Some(startup) = &self.procedure.startup else { return Ok(()) };
        let refusal = |cause| Failure::of(FailureKind::CommandFailed, cause, "");
        self.check_before_saving(session, startup).await.map_err(refusal)?;
        session.commit(permit, startup.save()).await
    }

    async fn check_before_saving(
        &self,
        session: &mut CliConfigSession<'_>,
        startup: &Startup,
    ) -> Result<(), String> {
        let saved = self.read_startup(session, startup).await?;
        let running = self.configuration(session).await.map_err(|failure| failure.cause)?;
        let unsaved = other_than(saved.edits_to(&running), &self.readings.ours().unwrap_or_default());
        let was_previewed =
            self.edit.shows_unsaved && self.edit.startup_digest.as_ref() == Some(&saved.digest);
        let previewed = self
            .readings
            .before
            .as_ref()
            .filter(|it| was_previewed && it.digest == self.edit.base_digest)
            .map(|it| saved.edits_to(it));
        match other_than(unsaved, &previewed.unwrap_or_default()).len() {
            0 => Ok(()),
            count => Err(format!(
                "saving would also save edits that the preview did not show ({})",
                netsextant_analysis::counted(count, "line")
            )),
        }
    }

    /// After a rollback. If someone saved while the change was live, a restart would bring it back.
    pub async fn repair_startup(
        &self,
        session: &mut CliConfigSession<'_>,
        running: &Configuration,
        part: &Part,
    ) -> Option<StartupRepair> {
        let startup = self.procedure.startup.as_ref()?;
        let Ok(saved) = self.read_startup(session, startup).await else { return Some(StartupRepair::Unread) };
        let differences = running.edits_to(&saved);
        if differences.is_empty() || self.edit.startup_digest.as_ref() == Some(&saved.digest) {
            return None;
        }
        let is_as_changed = part.seen.digest.as_ref() == Some(&saved.digest);
        let ours = match self.readings.ours() {
            _ if is_as_changed && running.digest == self.edit.base_digest => differences.clone(),
            Some(ours) if ours.iter().any(|edit| saved.reflects(edit)) => ours,
            Some(_) => return None,
            None => return Some(StartupRepair::Doubtful { difference: show_edits(&differences) }),
        };
        let unexplained =
            other_than(other_than(differences.clone(), &ours), &self.readings.erased_in(running));
        let why = if !self.saves {
            SAVING_IS_OFF.into()
        } else if !unexplained.is_empty() {
            "saving would also save someone else's edit".into()
        } else if let Err(failure) = session.undo(startup.repair()).await {
            failure.cause
        } else {
            match self.read_startup(session, startup).await {
                Ok(saved) if !ours.iter().any(|edit| saved.reflects(edit)) => {
                    return Some(StartupRepair::Mended);
                }
                Ok(_) => "saving it again did not take the change out".into(),
                Err(cause) => format!("it was saved again, but {cause}"),
            }
        };
        Some(StartupRepair::Failed { why, difference: show_edits(&differences) })
    }
}
