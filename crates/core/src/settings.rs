//! What the operator sets for a whole network, as opposed to one device.

use std::time::Duration;

use regex::Regex;

#[derive(Clone, Debug)]
pub struct Settings {
    pub redact: bool,
    pub redact_patterns: Vec<Regex>,
    pub deny_commands: Vec<Regex>,
    pub limits: Limits,
    pub toolsets: Vec<Toolset>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolset {
    Network,
    Eos,
    Lab,
    NetBox,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            redact: true,
            redact_patterns: Vec::new(),
            deny_commands: Vec::new(),
            limits: Limits::default(),
            toolsets: vec![Toolset::Network],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Devices that are started at once. One that is slow stops counting.
    pub concurrency: usize,
    /// Devices being worked on at once, slow ones included; as many again may be kept warm.
    pub connections: usize,
    pub idle: Duration,
    /// How long an MCP call waits before it answers with what it has.
    pub call: Duration,
    pub reply_bytes: usize,
    pub result_tokens: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            concurrency: 64,
            connections: 1024,
            idle: Duration::from_secs(120),
            call: Duration::from_secs(40),
            reply_bytes: 64 << 20,
            result_tokens: 6000,
        }
    }
}
