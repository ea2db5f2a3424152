//! A change in words. Only the operator's view names an address.

use netsextant_core::settings::Approval;
use serde_json::{Value, json};

use super::{Action, ApprovalQuestion, Change, State};
use crate::now;

/// More than this would not be read in a client's dialog, or would be cut there.
const MOST_QUESTION_BYTES: usize = 16_000;

impl Change {
    pub fn headline(&self) -> String {
        let reason = if self.reason.is_empty() { String::new() } else { format!(": {}", self.reason) };
        format!("change {} on {} is {}{reason}", self.id, self.device, self.state.name())
    }

    pub fn approver(&self) -> Option<String> {
        self.approved.as_ref().map(|it| format!("approved by {} ({})", it.by, it.how.name()))
    }

    /// The headline, and what it means for the device.
    pub fn report(&self) -> String {
        let is_configuration = matches!(self.action, Action::Configure { .. });
        let timer = match self.due - now() {
            ..=0 => "The device's own timer is due to have undone it".into(),
            left => format!("Unless it is confirmed, the device undoes it in about {left} s"),
        };
        let meaning = match self.state {
            State::Previewed if self.mode == Approval::Client => "Nothing has been changed.".into(),
            State::Previewed => format!(
                "Nothing has been changed: it needs approval. The operator runs `netsextant approve {}` in a terminal, \
                 within {} min; then repeat the `write_` call.",
                self.id,
                self.minutes_left()
            ),
            State::Approved => "Nothing has been changed yet; repeat the `write_` call.".into(),
            State::Arming => "The work goes on; repeat the call for the outcome.".into(),
            State::Armed | State::Confirming | State::Reverting => {
                format!("It may be live. {timer}. The work goes on; repeat the call for the outcome.")
            }
            State::Confirmed if is_configuration => {
                "It is live and permanent, as read back from the device.".into()
            }
            State::Reverted => "The configuration is as it was before, as read back from the device.".into(),
            State::Refused | State::Expired => "Nothing was changed.".into(),
            State::Unknown if !self.is_given_up => format!(
                "It may be live. {timer}. No other change is made there until it is read back: repeat the call to try \
                 again, or have the operator look at the device and run `netsextant reject {}`.",
                self.id
            ),
            State::Confirmed | State::Unknown => return self.headline(),
        };
        format!("{}\n{meaning}", self.headline())
    }

    pub fn minutes_left(&self) -> i64 {
        (self.expires - now() + 30).max(0) / 60
    }

    /// All that an approval covers, but for the address.
    pub fn for_approver(&self) -> String {
        let warnings: String =
            self.warnings.iter().map(|warning| format!("\nThe device warned: {warning}")).collect();
        let timer = match self.action {
            Action::Configure { .. } => format!(
                "\n\nIt is confirmed if a new session gets in after the commit. If not, it is undone, within {} min.",
                self.minutes
            ),
            Action::ClearSa { .. } => String::new(),
        };
        let text = format!("Change {} on {}\n\n{}{warnings}{timer}", self.id, self.device, self.description);
        text.replace(|c: char| c.is_control() && c != '\n', " ")
    }

    pub fn question(&self) -> Option<ApprovalQuestion> {
        let challenge = self
            .challenge
            .as_ref()
            .filter(|_| self.state == State::Previewed && self.mode == Approval::Ask)?;
        let text = Some(self.for_approver()).filter(|text| text.len() <= MOST_QUESTION_BYTES)?;
        Some(ApprovalQuestion { text, token: format!("{} {challenge}", self.id) })
    }

    pub fn row(&self) -> Value {
        json!({
            "preview_id": self.id,
            "device": self.device,
            "state": self.state,
            "reason": self.reason,
            "created": self.created_at(),
            "confirm_minutes": self.minutes,
            "approved_by": self.approved.as_ref().map(|it| &it.by),
            "description": self.description,
            "warnings": self.warnings,
        })
    }

    pub fn created_at(&self) -> String {
        jiff::Timestamp::from_second(self.created).map(|time| time.to_string()).unwrap_or_default()
    }
}
