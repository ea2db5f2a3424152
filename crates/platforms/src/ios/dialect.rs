use crate::Dialect;
use crate::cli::prompt;

pub const DIALECT: Dialect = Dialect {
    prompt: prompt::cisco_like,
    from_shell: None,
    binds_to_daemons: false,
    set_up: &["terminal length 0", "terminal width 511"],
    errors: &[
        "Invalid input",
        "Incomplete command",
        "Ambiguous command",
        "Unknown command",
        "Unrecognized command",
        "Type \"show ?\"",
        "Command authorization failed",
        "Authorization failed",
        "Authorization denied",
        "Error opening",
        "startup-config is not present",
    ],
};
