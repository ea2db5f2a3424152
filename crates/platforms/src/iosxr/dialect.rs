use crate::Dialect;
use crate::cli::prompt;

pub const DIALECT: Dialect = Dialect {
    prompt: prompt::cisco_like,
    from_shell: None,
    binds_to_daemons: false,
    set_up: &["terminal length 0", "terminal width 511", "terminal exec prompt no-timestamp"],
    errors: &[
        "Invalid input",
        "Incomplete command",
        "Ambiguous command",
        "Error:",
        "Error opening",
        "This command is not authorized",
        "Command authorization failed",
    ],
};
