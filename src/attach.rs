//! The lines that attach an assistant to this program.

use std::io;

use netsextant_cli::terminal::say;
use serde_json::{Map, Value, json};

/// `variables` are passed by name, so that no secret is copied into an assistant's own files.
pub fn print(arguments: &[&str], variables: &[String]) -> io::Result<()> {
    let program = std::env::current_exe()?.to_string_lossy().into_owned();
    let quote = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
    let words: Vec<String> = arguments.iter().map(|it| quote(it)).collect();
    let (command, words) = (quote(&program), words.join(" "));
    let passed: String = variables.iter().map(|name| format!(" -e '{name}=${{{name}}}'")).collect();
    say(format_args!("claude mcp add --scope user netsextant{passed} -- {command} {words}"))?;
    say(format_args!("gemini mcp add --scope user{passed} netsextant {command} -- {words}"))?;
    say(format_args!("codex mcp add netsextant -- {command} {words}"))?;
    if !variables.is_empty() {
        say(format_args!(
            "# and for Codex, under [mcp_servers.netsextant] in ~/.codex/config.toml: env_vars = {}",
            json!(variables)
        ))?;
    }
    let mut vs_code = json!({"name": "netsextant", "command": program, "args": arguments});
    if !variables.is_empty() {
        let by_name = variables.iter().map(|name| (name.clone(), format!("${{env:{name}}}").into()));
        vs_code["env"] = Value::Object(by_name.collect::<Map<_, _>>());
    }
    say(format_args!("code --add-mcp {}", quote(&vs_code.to_string())))?;
    if program.contains("/uv/archive-v")
        || program.contains("/pipx/.cache/")
        || program.contains("/.cache/pipx/")
    {
        say(
            "# This copy of the program lies in a cache that gets emptied. `uv tool install` or `pipx install` keeps one.",
        )?;
    }
    Ok(())
}
