//! `record`.

use std::path::PathBuf;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::terminal;
use netsextant_engine::{Audience, RecordRequest};

use crate::network_choice::NetworkChoice;
use crate::startup;

#[derive(clap::Args)]
pub struct Arguments {
    /// The devices to record: names, groups, platforms or globs, joined by commas; or `all`
    #[arg(long)]
    target: String,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    /// A command to save beside the tables, logs and configurations. Repeat the flag for each
    #[arg(long)]
    commands: Vec<String>,
}

pub async fn run(choice: &NetworkChoice, arguments: Arguments) -> Result<Outcome, Stopped> {
    let Arguments { target, to: folder, commands } = arguments;
    let running = startup::Origin::of(choice).await?.always_masking().start_with_sources().await?;
    let request = RecordRequest { target, folder, commands };
    let reply = running.engine.record(request, &terminal::call(Audience::Person)).await?;
    terminal::say(&reply.text)?;
    Ok(if reply.coverage.is_complete() { Outcome::Done } else { Outcome::NotWell })
}
