//! What an `eos_` tool is asked, and how it fails.

use serde_json::{Value, json};

pub enum EosRequest {
    ServerInfo,
    ListInventory { include_ineligible: bool },
    OfDevices { target: String, tool: DeviceTool },
    Ping { target: String, request: PingRequest },
}

pub struct PingRequest {
    pub destinations: Vec<String>,
    pub count: Option<String>,
    pub vrf: Option<String>,
    pub source: Option<String>,
    pub include_raw: bool,
}

/// The name of `eos_ping`, and the code of a failure that has none of its own.
pub const PING_NAMES: (&str, &str) = ("eos_ping", "diagnostic_execution_failed");

pub enum DeviceTool {
    Probe { include_raw: bool },
    Facts { include_raw: bool },
    Show { command: Option<String>, commands: Option<Vec<String>>, format: Option<String>, include_raw: bool },
    Logging { severity: Option<String>, count: Option<String> },
    RunningConfig { section: Option<String> },
}

impl DeviceTool {
    /// The tool's name, and the code of a failure that has none of its own.
    pub fn names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Probe { .. } => ("eos_probe_devices", "probe_failed"),
            Self::Facts { .. } => ("eos_get_facts", "facts_collection_failed"),
            Self::Show { .. } => ("eos_run_show", "show_command_failed"),
            Self::Logging { .. } => ("eos_show_logging", "logging_failed"),
            Self::RunningConfig { .. } => ("eos_get_running_config", "running_config_failed"),
        }
    }
}

/// The failure of a call, or of one device.
#[derive(Debug, thiserror::Error)]
#[error("{message} [{code}]")]
pub struct EosError {
    pub code: &'static str,
    message: String,
}

impl EosError {
    pub fn new(code: &'static str, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn to_json(&self) -> Value {
        json!({"error_code": self.code, "message": self.message})
    }
}
