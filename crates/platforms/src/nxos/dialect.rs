use crate::Dialect;
use crate::cli::prompt;

pub const DIALECT: Dialect = Dialect {
    prompt: prompt::cisco_like,
    from_shell: None,
    has_enable: true,
    says_daemon_is_missing: None,
    set_up: &["terminal length 0", "terminal width 511"],
    timestamp: None,
    errors: &[
        "Invalid input",
        "Incomplete command",
        "Ambiguous command",
        "Invalid command",
        "Invalid parameter",
        "Invalid number",
        "Invalid range",
        "Invalid interface format",
        "Invalid ip address",
        "Syntax error while parsing",
        "Permission denied",
        "Error: AAA authorization failed",
        "No startup configuration",
    ],
};
