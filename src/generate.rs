//! `generate`: files that are made from the program's own definitions.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::exit::{Outcome, Stopped};
use crate::{arguments, terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command
    Man {
        /// Into this folder, such as ~/.local/share/man/man1
        dir: PathBuf,
    },
    /// Print the JSON Schema of netsextant.yaml
    ConfigSchema,
    /// Print every MCP tool and its arguments, as Markdown
    ToolReference,
}

pub fn run(command: Command) -> Result<Outcome, Stopped> {
    match command {
        Command::Completions { shell } => {
            // The library panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut arguments::documented(), "netsextant", &mut script);
            io::stdout().write_all(&script)?;
        }
        Command::Man { dir } => std::fs::create_dir_all(&dir)
            .and_then(|()| clap_mangen::generate_to(arguments::documented(), &dir))
            .map_err(|cause| Stopped::Usage(format!("{} can't be written: {cause}", dir.display())))?,
        Command::ConfigSchema => terminal::say(format_args!("{:#}", netsextant_inventory::json_schema()))?,
        Command::ToolReference => terminal::say(netsextant_mcp::tool_reference())?,
    }
    Ok(Outcome::Done)
}
