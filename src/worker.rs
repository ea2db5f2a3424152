//! The process that carries a change through. It prints one line, empty unless it could not start.
//! What goes wrong after that is written to standard error, which is a file in the state folder.

use std::path::PathBuf;
use std::process::Command;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::terminal::{remark, say};
use netsextant_model::names::excerpt;

use crate::network_choice::NetworkChoice;
use crate::startup;

#[derive(clap::Args)]
pub struct Arguments {
    id: String,
    #[arg(long)]
    junos: Option<PathBuf>,
    #[arg(long)]
    detached: bool,
    #[arg(long)]
    pub is_of_demo: bool,
}

pub async fn run(choice: &NetworkChoice, arguments: Arguments) -> Result<Outcome, Stopped> {
    let id = arguments.id.clone();
    let outcome = work(choice, arguments).await;
    if let Err(cause) = &outcome {
        remark(format_args!("{:.0} the worker for {id} stopped:", jiff::Timestamp::now()));
        _ = say(excerpt(&cause.to_string(), 500));
    }
    outcome.map(|()| Outcome::Done)
}

async fn work(choice: &NetworkChoice, arguments: Arguments) -> Result<(), Stopped> {
    // Clients kill their server's process group, or its children. The worker is in neither.
    if !arguments.detached {
        Command::new(netsextant_changes::own_program()?)
            .args(std::env::args_os().skip(1))
            .arg("--detached")
            .spawn()?;
        return Ok(());
    }
    rustix::process::setsid().map_err(std::io::Error::from)?;
    let engine = match &arguments.junos {
        Some(file) => netsextant_dropins::junos::engine(file)?.into(),
        None => startup::start(choice).await?.engine,
    };
    Ok(Box::pin(engine.work_on_change(&arguments.id, || _ = say(""))).await?)
}
