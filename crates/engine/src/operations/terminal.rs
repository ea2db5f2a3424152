//! The gate's part in a raw terminal: policy, the audit log, the login and masking. What is typed
//! there passes no guard, and only its length is recorded.

use netsextant_core::grant::Role;
use netsextant_core::{Device, Masked, Secret};

use crate::access::{Handover, LoginOutcome};
use crate::audit::Event;
use crate::gate::AuditedCall;
use crate::{Call, Engine, Error};

/// A call of a `terminal_` tool that is on record.
pub struct TerminalCall<'a> {
    engine: &'a Engine,
    audited: AuditedCall,
    device: &'a str,
}

impl Engine {
    pub fn terminal<'a>(
        &'a self,
        call: &Call,
        tool: &'static str,
        device: &'a str,
    ) -> Result<TerminalCall<'a>, Error> {
        call.caller.demand(Role::Terminal).map_err(Error::Argument)?;
        Ok(TerminalCall { engine: self, audited: self.gate.admit(&call.caller, tool, Some(device))?, device })
    }
}

impl TerminalCall<'_> {
    /// `pane` starts the terminal's process, gives it the login, and returns its verdict.
    pub async fn log_in(
        &self,
        device: &Device,
        pane: impl AsyncFnOnce(Handover) -> Result<LoginOutcome, String>,
    ) -> Result<(), String> {
        if !device.allow.terminal {
            return Err(format!("{} has no `terminal` in its `allow`", device.name));
        }
        self.record(Event::Connecting, None)?;
        self.engine.gate.dialer.hand_over(device, pane).await?.map_err(|fault| {
            let secrets: Vec<Secret> = device.known_secrets().cloned().collect();
            format!("{}: {}", device.name, self.audited.explain_without(fault, &secrets))
        })
    }

    /// Nothing may be sent if this fails.
    pub fn sending(&self, bytes: usize) -> Result<(), String> {
        self.record(Event::Sent, Some(&format!("{bytes} bytes")))
    }

    pub fn conclude<T>(&self, outcome: Result<T, String>) -> Result<T, String> {
        _ = self.record(
            if outcome.is_ok() { Event::Answered } else { Event::Failed },
            outcome.as_ref().err().map(String::as_str),
        );
        outcome
    }

    /// Without fingerprints: a terminal echoes what is typed, so a guess could be checked against one.
    pub fn mask(&self, screen: String, credentials: &[Secret]) -> Masked {
        self.audited.mask(screen, credentials)
    }

    fn record(&self, event: Event, detail: Option<&str>) -> Result<(), String> {
        self.audited.record(event, Some(self.device), None, detail).map_err(|error| error.to_string())
    }
}
