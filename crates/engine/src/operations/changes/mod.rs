//! The tools that preview, apply, follow and cancel a change. None sends a change itself.

mod apply;
mod preview;

use netsextant_core::coverage::{Coverage, Gap};
use netsextant_platforms::junos::{Lines, SaIndex};

use super::Job;
use crate::answer::{Document, Section};
use crate::changes::{Change, Wish};
use crate::{Error, Reply};

const MOST_LISTED: u32 = 20;

/// In the caller's own words.
pub enum ChangeRequest {
    Preview { device: String, commands: Vec<String> },
    Apply { id: String, minutes: Option<String> },
    ClearSa { device: String, index: String },
    Get { id: Option<String> },
    Cancel { id: String },
}

impl ChangeRequest {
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
        match request {
            ChangeRequest::Preview { device, commands } => {
                let lines = Lines::check(commands)
                    .map_err(|cause| Error::Argument(format!("{cause}. No device was contacted.")))?;
                let previewed = self.preview(&self.host(device)?, Wish::Configure(lines)).await;
                Ok(previewed.map_or_else(|reply| *reply, |change| self.show_preview(&change)))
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

    async fn list_changes(&self) -> Result<Reply, Error> {
        self.engine.recover_changes().await;
        let changes = self.engine.changes.ledger.recent(MOST_LISTED)?;
        let rows =
            changes.iter().map(|change| format!("{} {}", change.created_at(), change.headline())).collect();
        let header = "those that have not ended come first".into();
        let document = Document {
            coverage: Coverage::default(),
            summary: Some(format!("recent changes: {}", changes.len())),
            notes: Vec::new(),
            sections: if changes.is_empty() { Vec::new() } else { vec![Section::Table { header, rows }] },
        };
        Ok(self.present(&document, changes.iter().filter(|_| self.wants_rows()).map(Change::row).collect()).0)
    }

    /// `is_as_wished` makes it a result, not an error.
    fn tell(&self, change: &Change, summary: String, with_description: bool, is_as_wished: bool) -> Reply {
        let mut coverage = Coverage { total: 1, ..Coverage::default() };
        match is_as_wished {
            true if change.state.is_under_way() => coverage.pending.push(change.device.clone()),
            true => coverage.answered = 1,
            false => coverage.failed.push(Gap {
                device: change.device.clone(),
                cause: change.headline(),
                next_step: None,
            }),
        }
        let devices_by_text = [(change.description.clone(), vec![change.device.clone()])].into();
        let description = Section::Outputs { title: None, when_empty: String::new(), devices_by_text };
        let sections = with_description.then_some(description).into_iter().collect();
        let document =
            Document { coverage: Coverage::default(), summary: Some(summary), notes: Vec::new(), sections };
        Reply {
            coverage,
            ..self.present(&document, self.wants_rows().then(|| change.row()).into_iter().collect()).0
        }
    }
}
