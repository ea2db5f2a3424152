//! `skills`: the playbooks as files, for assistants that load skills by themselves.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::places;
use netsextant_cli::terminal::say;
use netsextant_mcp::{Playbook, playbooks};
use sha2::{Digest, Sha256};

/// Beside each SKILL.md: the hash of what was written, which tells an old playbook from an edited one.
const RECEIPT: &str = ".netsextant";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the playbooks where Claude Code and Codex find them; run it again after an upgrade
    Install {
        /// Only for this assistant
        #[arg(long = "for", value_name = "ASSISTANT")]
        assistant: Option<Assistant>,
        /// Into this folder instead, such as a project's .claude/skills
        #[arg(long, value_name = "DIR", conflicts_with = "assistant")]
        dir: Option<PathBuf>,
        /// Also replace a skill of the same name that was edited, or is not netsextant's
        #[arg(long)]
        force: bool,
    },
    /// List the playbooks
    List,
    /// Print one
    Show {
        /// As `skills list` shows it
        name: String,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Assistant {
    Claude,
    Codex,
}

impl Assistant {
    fn folder(self) -> Result<PathBuf, Stopped> {
        let home = std::env::home_dir().filter(|home| home.is_absolute());
        let own = match self {
            Self::Claude => {
                places::from_environment("CLAUDE_CONFIG_DIR").or(home.map(|home| home.join(".claude")))
            }
            Self::Codex => home.map(|home| home.join(".agents")),
        };
        own.map(|own| own.join("skills"))
            .ok_or_else(|| Stopped::Usage("there is no home folder; set HOME or --dir".into()))
    }
}

pub fn run(command: Command) -> Result<Outcome, Stopped> {
    match command {
        Command::List => {
            playbooks().try_for_each(|it| say(format_args!("{}: {}", it.name, it.description)))?
        }
        Command::Show { name } => say(Playbook::named(&name).map_err(Stopped::Usage)?.file.trim_end())?,
        Command::Install { dir: Some(folder), force, .. } => return install(&[folder], force),
        Command::Install { assistant, force, .. } => {
            let assistants =
                assistant.map_or_else(|| vec![Assistant::Claude, Assistant::Codex], |one| vec![one]);
            return install(
                &assistants.into_iter().map(Assistant::folder).collect::<Result<Vec<_>, _>>()?,
                force,
            );
        }
    }
    Ok(Outcome::Done)
}

fn install(folders: &[PathBuf], force: bool) -> Result<Outcome, Stopped> {
    let mut outcome = Outcome::Done;
    for folder in folders {
        let mut count = 0;
        for playbook in playbooks() {
            let own = folder.join(playbook.name);
            let unwritable = |cause| Stopped::Usage(format!("{} can't be written: {cause}", own.display()));
            if write(&playbook, &own, force).map_err(unwritable)? {
                count += 1;
            } else {
                say(format_args!(
                    "kept {}: it was edited, or is not netsextant's; --force replaces it",
                    own.display()
                ))?;
                outcome = Outcome::NotWell;
            }
        }
        say(format_args!("{count} playbooks are in {}", folder.display()))?;
    }
    Ok(outcome)
}

/// False if another's file stands there, and stays.
fn write(playbook: &Playbook, folder: &Path, force: bool) -> io::Result<bool> {
    let (file, receipt) = (folder.join("SKILL.md"), folder.join(RECEIPT));
    let hash = |bytes: &[u8]| Sha256::digest(bytes).to_vec();
    let is_ours = match fs::read(&file) {
        Ok(standing) => {
            standing == playbook.file.as_bytes() || fs::read(&receipt).is_ok_and(|it| it == hash(&standing))
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => true,
        Err(cause) => return Err(cause),
    };
    if is_ours || force {
        fs::create_dir_all(folder)?;
        fs::write(file, playbook.file)?;
        fs::write(receipt, hash(playbook.file.as_bytes()))?;
    }
    Ok(is_ours || force)
}
