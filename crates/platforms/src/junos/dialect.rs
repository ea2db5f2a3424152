use crate::Dialect;
use crate::cli::Mode;

pub const DIALECT: Dialect = Dialect {
    prompt,
    from_shell: Some("cli"),
    binds_to_daemons: false,
    set_up: &["set cli complete-on-space off", "set cli screen-length 0", "set cli screen-width 511"],
    errors: &[
        "syntax error",
        "unknown command",
        "missing mandatory argument",
        "missing argument",
        "invalid value",
        "error:",
    ],
};

/// `ops@fw1>` is the CLI, `ops@fw1#` its configuration mode; `root@fw1:~ #` and `root@:RE:0%` are shells.
fn prompt(line: &str) -> Option<Mode> {
    let is_one_word = line.starts_with(char::is_alphanumeric) && !line.contains(' ');
    match line.chars().last()? {
        '>' if is_one_word => Some(Mode::Privileged),
        '#' if is_one_word && !line.contains(':') => Some(Mode::Configuration),
        '#' | '%' | '$' if line.len() == 1 || line.contains('@') => Some(Mode::Shell),
        _ => None,
    }
}
