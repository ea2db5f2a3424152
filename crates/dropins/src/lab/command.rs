//! `netsextant lab` and its subcommands.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Subcommand};
use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::terminal::{self, say};
use netsextant_cli::{host_keys, places, process};
use netsextant_engine::{Audience, Engine, EngineOptions};
use netsextant_inventory::Network;
use netsextant_inventory::lab::{AccessInfo, Root};
use netsextant_lab::terminals::{Terminals, pane};
use netsextant_lab::{init, shell};
use netsextant_mcp::Toolsets;
use netsextant_sim::DEMO_FIRST_PORT;

use super::backend::Lab;
use super::tools;
use crate::startup::{self, RESULT_TOKENS};

#[derive(Args)]
pub struct Arguments {
    /// The folder that holds lab/ and logs/ [default: $NETSEXTANT_LAB_ROOT]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the lab's seven tools on standard input and output
    Serve,
    /// The operator's shell; it also reads commands from a pipe
    Cli,
    /// Write a starter lab, leaving any file that exists; with --demo, one for `netsextant demo --keep`
    Init {
        /// With --demo: the --port that the demo is given, if any
        #[arg(long, value_parser = clap::value_parser!(u16).range(1..65_000))]
        port: Option<u16>,
    },
    /// Forget the learned host keys of devices in the selected access-info
    ForgetHostKey {
        /// A device, a glob or `all`
        target: String,
        /// Those of their jump hosts instead
        #[arg(long)]
        jump_hosts: bool,
    },
    /// What tmux runs in a terminal's pane
    #[command(hide = true)]
    Pane { session: String },
}

impl Arguments {
    pub fn serves(&self) -> bool {
        matches!(self.command, Command::Serve)
    }

    pub fn is_interactive(&self) -> bool {
        matches!(self.command, Command::Cli) && std::io::stdin().is_terminal()
    }
}

pub async fn run(Arguments { root, command }: Arguments, is_demo: bool) -> Result<Outcome, Stopped> {
    let root = || {
        let needed = "name the lab's folder with --root DIR, or NETSEXTANT_LAB_ROOT";
        let folder = root
            .or_else(|| places::from_environment("NETSEXTANT_LAB_ROOT"))
            .ok_or_else(|| Stopped::Usage(needed.into()))?;
        Ok::<_, Stopped>(Root(std::path::absolute(folder)?))
    };
    match command {
        Command::Pane { session } => Ok(Box::pin(pane::run(session)).await.map(|()| Outcome::Done)?),
        Command::Init { port: Some(_) } if !is_demo => Err(Stopped::Usage("--port goes with --demo".into())),
        Command::Init { port } => start_a_lab(&root()?, is_demo.then(|| port.unwrap_or(DEMO_FIRST_PORT))),
        _ if is_demo => {
            Err(Stopped::Usage("--demo goes with `lab init`, which writes the demo's lab".into()))
        }
        Command::Serve => serve(existing(root()?)?).await,
        Command::Cli => cli(existing(root()?)?).await,
        Command::ForgetHostKey { target, jump_hosts } => {
            let root = existing(root()?)?;
            let network = Network { inventory: AccessInfo::active(&root)?.inventory(), ..Network::default() };
            let engine = Engine::start(network, startup::engine_options(root.0)?)?;
            host_keys::forget_in(&engine, &target, jump_hosts).await
        }
    }
}

fn existing(root: Root) -> Result<Root, Stopped> {
    if root.lab().is_dir() {
        return Ok(root);
    }
    let advice = "--root names the folder above that, and `netsextant lab init` writes a starter lab";
    Err(Stopped::Usage(format!("there is no folder {}; {advice}", root.lab().display())))
}

async fn serve(root: Root) -> Result<Outcome, Stopped> {
    let mut network = Network::default();
    network.settings.limits.result_tokens = RESULT_TOKENS;
    let engine = Arc::new(Engine::start(network, startup::engine_options(root.0.clone())?)?);
    let lab = Lab { terminals: Terminals::of_lab(engine.clone(), root.clone()), root: Some(root) };
    let toolsets = Toolsets::drop_in(
        engine,
        &process::who(),
        "network-lab-mcp",
        tools::INSTRUCTIONS,
        tools::served(lab),
    );
    netsextant_mcp::serve_stdio(toolsets).await?;
    Ok(Outcome::Done)
}

async fn cli(root: Root) -> Result<Outcome, Stopped> {
    let folder = root.0.clone();
    let make_engine = move |network, transcripts| {
        let start =
            |usual| Ok(Engine::start(network, EngineOptions { transcripts: Some(transcripts), ..usual })?);
        startup::engine_options(folder.clone()).and_then(start).map_err(|error: Stopped| error.to_string())
    };
    let version = [
        ("Version", env!("CARGO_PKG_VERSION")),
        ("Release date", env!("NETSEXTANT_COMMIT_DATE")),
        ("Git commit", env!("NETSEXTANT_COMMIT")),
        ("Author", "The netsextant authors"),
        ("License", env!("CARGO_PKG_LICENSE")),
        ("Runtime", &format!("netsextant, native on {} {}", std::env::consts::OS, std::env::consts::ARCH)),
    ];
    let engine_options = shell::ShellOptions {
        root,
        make_engine: Box::new(make_engine),
        make_call: || terminal::call(Audience::Person),
        version: version.map(|(label, value)| (label, value.to_owned())).into(),
    };
    let is_well =
        tokio::task::spawn_blocking(|| shell::run(engine_options)).await.map_err(std::io::Error::other)??;
    Ok(if is_well { Outcome::Done } else { Outcome::NotWell })
}

fn start_a_lab(root: &Root, demo_port: Option<u16>) -> Result<Outcome, Stopped> {
    let network = netsextant_sim::Network::demo();
    let demo = demo_port
        .map(|port| init::Demo { access_info: network.access_info(port), topology: network.topology() });
    for (path, is_new) in init::write(root, demo).map_err(Stopped::Usage)? {
        say(format_args!("{} {}", if is_new { "wrote" } else { "kept " }, path.display()))?;
    }
    let folder = root.0.to_string_lossy();
    let command = format!("netsextant lab --root {}", shlex::try_quote(&folder).unwrap_or_default());
    say("\nNext:")?;
    if let Some(port) = demo_port {
        let flag = if port == DEMO_FIRST_PORT { String::new() } else { format!(" --port {port}") };
        say(format_args!("  netsextant demo --keep{flag}    # in a terminal of its own"))?;
    }
    let first_steps =
        if demo_port.is_some() { "configure, discover topology, commit" } else { "help workflow" };
    say(format_args!(
        "  {command} cli    # then: {first_steps}\n  claude mcp add network-lab -- {command} serve"
    ))?;
    Ok(Outcome::Done)
}
