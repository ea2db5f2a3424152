//! The tools that preview, apply, follow and cancel a change. None sends a change itself.

mod apply;
mod preview;

use netsextant_changes::{Change, Ledger, Part, State};
use netsextant_model::Error;
use netsextant_model::coverage::{Coverage, Gap};
use netsextant_model::grant::Role;
use netsextant_platforms::junos::SaIndex;
use netsextant_redact::Masked;

use super::Job;
use crate::Reply;
use crate::answer::{Document, Section};

const MOST_LISTED: u32 = 20;

/// In the caller's own words.
pub enum ChangeRequest {
    Preview { device: String, commands: Vec<String>, add_to: Option<String>, expect_loss: Vec<String> },
    Apply { id: String, minutes: Option<String> },
    ClearSa { device: String, index: String },
    Get { id: Option<String> },
    Cancel { id: String },
}

/// What is shown under a change's summary.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    /// Of the device that was just added. The caller has its own lines, so a diff is enough.
    Preview,
    /// What the devices showed that the preview could not.
    Outcome,
    All,
}

impl ChangeRequest {
    /// They undo a change or tell how it ended, and so must work when the audit log can't be written.
    pub(super) const UNDOING_TOOLS: [&str; 2] = ["cancel_change", "get_change"];

    pub(super) fn subject(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::Preview { device, .. } => ("preview_config_change", Some(device)),
            Self::Apply { id, .. } => ("write_apply_previewed_config", Some(id)),
            Self::ClearSa { device, .. } => ("write_clear_ipsec_sa", Some(device)),
            Self::Get { id } => ("get_change", id.as_deref()),
            Self::Cancel { id } => ("cancel_change", Some(id)),
        }
    }
}

impl Job<'_> {
    pub(super) async fn change(&self, request: &ChangeRequest) -> Result<Reply, Error> {
        if !matches!(request, ChangeRequest::Get { .. }) {
            self.call.caller.demand(Role::Change).map_err(Error::Argument)?;
        }
        match request {
            ChangeRequest::Preview { device, commands, add_to, expect_loss } => {
                let host = self.host(device)?;
                let proposal = self.proposal(&host, commands, add_to.as_deref(), expect_loss)?;
                Ok(self
                    .preview(&host, proposal)
                    .await
                    .map_or_else(|reply| *reply, |change| self.show_preview(&change)))
            }
            ChangeRequest::Apply { id, minutes } => {
                let parse = |text: &str| {
                    text.trim()
                        .trim_end_matches(".0")
                        .parse()
                        .ok()
                        .filter(|minutes| (1..=60).contains(minutes))
                };
                let wrong =
                    || Error::Argument("`confirm_minutes` must be a whole number from 1 to 60".into());
                self.apply(id, minutes.as_deref().map(|text| parse(text).ok_or_else(wrong)).transpose()?)
                    .await
            }
            ChangeRequest::ClearSa { device, index } => {
                self.clear_sa(&self.host(device)?, SaIndex::parse(index).map_err(Error::Argument)?).await
            }
            ChangeRequest::Get { id: Some(id) } => self.get_change(id).await,
            ChangeRequest::Get { id: None } => self.list_changes().await,
            ChangeRequest::Cancel { id } => self.cancel(id).await,
        }
    }

    fn ledger(&self) -> Ledger {
        self.engine.changes.ledger.within(self.view.clone())
    }

    async fn list_changes(&self) -> Result<Reply, Error> {
        self.engine.recover_changes().await;
        let changes = self.ledger().recent(MOST_LISTED)?;
        let rows =
            changes.iter().map(|change| format!("{} {}", change.created_at(), change.headline())).collect();
        let header = "those that have not ended come first".into();
        let document = Document {
            coverage: Coverage::default(),
            summary: Some(format!("recent changes: {}", changes.len())),
            notes: Vec::new(),
            sections: if changes.is_empty() { Vec::new() } else { vec![Section::Table { header, rows }] },
        };
        Ok(self
            .present(&document, changes.iter().filter(|_| self.wants_rows()).flat_map(Change::rows).collect())
            .0)
    }

    /// `is_as_wished` makes it a result, not an error.
    fn tell(&self, change: &Change, summary: String, detail: Detail, is_as_wished: bool) -> Reply {
        let mut coverage = Coverage { total: change.parts.len(), ..Coverage::default() };
        for device in change.parts.iter().map(|part| part.device.clone()) {
            match is_as_wished {
                true if change.state().is_under_way() => coverage.pending.push(device),
                true => coverage.answered += 1,
                false => coverage.failed.push(Gap { device, cause: change.headline(), next_step: None }),
            }
        }
        let skipped = if detail == Detail::Preview { change.parts.len() - 1 } else { 0 };
        // Beside another device's difference, one with none shown would seem unchanged.
        let shows_all = change.parts.iter().any(|part| made(part).is_some());
        let sections =
            change.parts.iter().skip(skipped).flat_map(|part| sections(part, detail, shows_all)).collect();
        let document =
            Document { coverage: Coverage::default(), summary: Some(summary), notes: Vec::new(), sections };
        Reply {
            coverage,
            ..self.present(&document, if self.wants_rows() { change.rows() } else { Vec::new() }).0
        }
    }
}

fn made(part: &Part) -> Option<&Masked> {
    part.seen.difference.as_ref().filter(|it| !it.as_str().is_empty())
}

fn sections(part: &Part, detail: Detail, shows_all: bool) -> impl Iterator<Item = Section> {
    let mut texts: Vec<(Option<&str>, &Masked)> = Vec::new();
    match (detail, part.edit().and_then(|edit| Some((edit.difference.as_ref()?, &edit.saving_note)))) {
        (Detail::Outcome, Some((difference, _))) if shows_all => {
            texts.push((Some("the difference as previewed"), difference));
        }
        (Detail::Outcome, _) => {}
        (Detail::Preview, Some((difference, saving_note))) => {
            texts.push((None, difference));
            texts.extend(saving_note.iter().map(|note| (Some("start-up"), note)));
        }
        _ => texts.push((None, &part.description)),
    }
    let title = match part.state {
        State::Reverted => "the difference while it was live",
        State::Unknown => "the difference when it was last read",
        _ => "the difference that it made",
    };
    texts.extend(made(part).map(|it| (Some(title), it)));
    texts.extend(part.aftermath().into_iter().map(|(title, text)| (Some(title), text)));
    texts.into_iter().map(|(title, text)| Section::Outputs {
        title: title.map(String::from),
        when_empty: String::new(),
        devices_by_text: [(text.clone(), vec![part.device.clone()])].into(),
    })
}
