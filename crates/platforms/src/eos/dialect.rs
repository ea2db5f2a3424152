use crate::Dialect;
use crate::cli::prompt;

pub const DIALECT: Dialect = Dialect {
    prompt: prompt::cisco_like,
    from_shell: None,
    has_enable: true,
    says_daemon_is_missing: None,
    set_up: &["terminal length 0", "terminal width 32767"],
    timestamp: None,
    errors: &[
        "Invalid input",
        "Incomplete command",
        "Ambiguous command",
        "Error:",
        "Error opening",
        "Error displaying",
        "Unavailable command",
        "Authorization denied",
        "This is an unconverted command",
        "Not supported",
        "No startup-config",
    ],
};
