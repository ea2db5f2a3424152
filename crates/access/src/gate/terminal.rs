//! The login of a raw terminal.

use netsextant_model::{Device, Secret};
use netsextant_store::audit::Event;

use super::AuditedCall;
use crate::sessions::{Handover, LoginOutcome};

impl AuditedCall {
    /// Gives the device's login to `pane`, if the device allows terminals.
    pub async fn hand_over(
        &self,
        device: &Device,
        pane: impl AsyncFnOnce(Handover) -> Result<LoginOutcome, String>,
    ) -> Result<(), String> {
        if !device.allow.terminal {
            return Err(format!("{} has no `terminal` in its `allow`", device.name));
        }
        self.record(Event::Connecting, Some(&device.name), None, None).map_err(|error| error.to_string())?;
        self.gate.dialer.hand_over(device, pane).await?.map_err(|fault| {
            let secrets: Vec<Secret> = device.known_secrets().cloned().collect();
            format!("{}: {}", device.name, self.explain_without(fault, &secrets))
        })
    }
}
