//! The gate's part in reading a lab's files: the audit log and masking.

use netsextant_model::{Error, Secret};
use netsextant_redact::Origin;
use serde_json::Value;

use crate::{Call, Engine};

impl Engine {
    /// Records the call, and masks what it read. `credentials` are the lab's own logins.
    pub fn mask_lab_files(
        &self,
        call: &Call,
        tool: &'static str,
        content: &Value,
        credentials: &[Secret],
    ) -> Result<Value, Error> {
        let audited = self.gate.admit(&call.caller, tool, None)?;
        let masked = audited.mask_json(content, Origin::handwritten(credentials));
        masked.map_err(|failure| Error::State(failure.to_string()))
    }
}
