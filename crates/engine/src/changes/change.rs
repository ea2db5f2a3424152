//! One change, as it is stored.

use netsextant_core::Masked;
use netsextant_core::settings::Approval;
use netsextant_platforms::junos::{Lines, SaIndex};
use serde::{Deserialize, Serialize};

use super::{Changes, Previewed};
use crate::now;
use crate::{Caller, Error};

const USUAL_MINUTES: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Previewed,
    Approved,
    Arming,
    /// It is live, and the device's timer runs.
    Armed,
    Confirming,
    Reverting,
    Confirmed,
    Reverted,
    /// It never became live.
    Refused,
    Expired,
    Unknown,
}

impl State {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Nothing has been sent, and something still may be.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Previewed | Self::Approved)
    }

    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Arming | Self::Armed | Self::Confirming | Self::Reverting)
    }
}

/// Times are in seconds since 1970.
#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    pub id: String,
    pub scope: String,
    pub device: String,
    /// The user, address and port, with those of any jump host.
    pub destination: String,
    pub action: Action,
    /// What an approver is shown.
    pub description: Masked,
    pub warnings: Vec<String>,
    /// Who last asked for it.
    pub caller: Caller,
    pub created: i64,
    pub expires: i64,
    pub mode: Approval,
    /// How long the device waits to be confirmed.
    pub minutes: u8,
    /// Ties a client's answer to the question that was put.
    pub challenge: Option<String>,
    pub approved: Option<Approved>,
    pub state: State,
    /// Why it is in that state.
    pub reason: String,
    /// The earliest that the device's timer can run out.
    pub due: i64,
    /// The device has shown it as pending, so the lack of that mark now means confirmed.
    pub was_marked: bool,
    pub is_cancelled: bool,
    /// For an unknown outcome: reading back would tell no more.
    pub is_given_up: bool,
    /// A `write_` call has answered with how it ended.
    pub is_told: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Configure {
        /// Not masked, and so kept only while they may be sent.
        lines: Option<Lines>,
        difference: Masked,
        /// The newest commit, and a keyed hash of the configuration, at the preview.
        base_commit: String,
        base_digest: String,
    },
    ClearSa {
        index: SaIndex,
        gateway: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Approved {
    pub by: String,
    pub how: Approval,
}

impl Change {
    pub fn new(changes: &Changes, caller: Caller, device: &str, previewed: Previewed) -> Result<Self, Error> {
        let Previewed { destination, action, description, warnings } = previewed;
        Ok(Self {
            id: format!("p{}", crate::random_id(6)?),
            scope: changes.scope.clone(),
            device: device.into(),
            destination,
            action,
            description,
            warnings,
            caller,
            created: now(),
            expires: now().saturating_add_unsigned(changes.settings.preview_ttl.as_secs()),
            mode: changes.settings.approval,
            minutes: USUAL_MINUTES,
            challenge: None,
            approved: None,
            state: State::Previewed,
            reason: String::new(),
            due: 0,
            was_marked: false,
            is_cancelled: false,
            is_given_up: false,
            is_told: false,
        })
    }

    pub fn enter(&mut self, state: State, reason: impl Into<String>) {
        (self.state, self.reason) = (state, reason.into());
        if let Action::Configure { lines, .. } = &mut self.action
            && !state.is_waiting()
        {
            *lines = None;
        }
    }

    /// Whether the device's state is still to be found out. No other change is made there meanwhile.
    pub fn is_unsettled(&self) -> bool {
        self.state.is_under_way() || (self.state == State::Unknown && !self.is_given_up)
    }

    pub fn blocks(&self, device: &str) -> bool {
        self.device == device && self.is_unsettled()
    }

    /// It was approved and has ended, and its caller may still be waiting to hear how.
    pub fn is_news(&self) -> bool {
        let has_ended = !(self.state.is_waiting() || self.is_unsettled() || self.state == State::Expired);
        has_ended && self.approved.is_some() && !self.is_told && now() <= self.expires
    }

    /// Drops a preview, or has the worker revert. False if it is too late.
    pub fn cancel(&mut self, who: &str) -> bool {
        match self.state {
            State::Previewed | State::Approved => self.enter(State::Refused, format!("{who} cancelled it")),
            State::Arming | State::Armed | State::Reverting => self.is_cancelled = true,
            _ => return false,
        }
        true
    }
}
