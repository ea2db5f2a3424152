//! The binary: arguments, wiring and terminal output.

mod arguments;
mod audit;
mod demo;
mod doctor;
mod exit;
mod host_keys;
mod places;
mod serve;
mod terminal;
mod tools;
mod wiring;

use std::process::ExitCode;

use tokio::signal::unix::{SignalKind, signal};

use crate::arguments::{Action, Command, NetworkChoice};
use crate::exit::{Outcome, Stopped};

fn main() -> ExitCode {
    let (choice, action) = arguments::parse();
    let outcome = tokio::runtime::Runtime::new().map_err(Stopped::from).and_then(|runtime| {
        let outcome = runtime.block_on(until_signal(&choice, action));
        // A read of standard input can't be cancelled, so it is not waited for.
        runtime.shutdown_background();
        outcome
    });
    exit::code(outcome)
}

/// A signal drops the work in hand, which closes sessions and removes the demo's files.
async fn until_signal(choice: &NetworkChoice, action: Action) -> Result<Outcome, Stopped> {
    let runs_until_stopped = matches!(action, Action::Other(Command::Serve { .. } | Command::Watch { .. }));
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        outcome = run(choice, action) => return outcome,
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    Ok(if runs_until_stopped { Outcome::Done } else { Outcome::Interrupted })
}

async fn run(choice: &NetworkChoice, action: Action) -> Result<Outcome, Stopped> {
    match action {
        Action::Tool(invocation) => tools::run(choice, invocation).await,
        Action::Other(Command::Demo) => demo::run().await,
        Action::Other(Command::Serve { http }) => serve::run(choice, http.as_deref()).await,
        Action::Other(Command::Doctor { target }) => doctor::run(choice, target.as_deref()).await,
        Action::Other(Command::Watch { view }) => audit::watch(choice, &view).await,
        Action::Other(Command::Audit { view, last }) => audit::show(choice, &view, last),
        Action::Other(Command::ForgetHostKey { target, jump_hosts }) => {
            host_keys::forget(choice, &target, jump_hosts).await
        }
    }
}
