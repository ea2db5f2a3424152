use crate::profile::{Hazard, Pipes, Reads};
use crate::{Read, neighbors};

pub const RUNNING_CONFIG: &str = "show configuration | display set";

pub const READS: Reads = Reads {
    verbs: &["show"],
    pipes: Pipes::Junos,
    formats: &[
        ("display set", "| display set"),
        ("display set relative", "| display set relative"),
        ("display set explicit", "| display set explicit"),
        ("display json", "| display json"),
        ("display xml", "| display xml"),
        ("display inheritance", "| display inheritance"),
        ("display inheritance no-comments", "| display inheritance no-comments"),
        ("json", "| display json"),
        ("xml", "| display xml"),
    ],
    refused: &[
        ("log *", Hazard::Files),
        ("system core-dumps *", Hazard::Files),
        ("security log file", Hazard::Files),
    ],
    running_config: Some(RUNNING_CONFIG),
    startup_config: None,
    hidden_config_mark: Some("ACCESS-DENIED"),
    config_caveats: |_| Vec::new(),
    clock: || Read::cli("show system uptime"),
    logs: |_| Read::cli("show log messages"),
    logs_may_be_utc: false,
    neighbors: &[neighbors::Source { detail: None, is_silent_when_empty: true, ..neighbors::Source::LLDP }],
};
