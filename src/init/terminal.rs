//! Putting a question to the person at the terminal.

use std::io::{self, IsTerminal, Write};

use netsextant_cli::exit::Stopped;
use netsextant_cli::terminal::remark;
use netsextant_model::Secret;
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};

pub fn is_attended() -> bool {
    io::stdin().is_terminal()
}

/// Without its line end. The read is on a thread of its own, so that Ctrl-C still ends the program.
pub async fn line() -> Result<String, Stopped> {
    let line = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await.map_err(io::Error::other)?;
    let line = line.ok_or_else(|| Stopped::Usage("the input ended, so nothing was written".into()))??;
    Ok(line.trim_start_matches('\u{feff}').to_owned())
}

/// Asks until `parse` takes the answer.
pub async fn ask<T>(question: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<T, Stopped> {
    loop {
        write!(io::stderr(), "{question}: ")?;
        match parse(line().await?.trim()) {
            Ok(answer) => return Ok(answer),
            Err(cause) => remark(cause),
        }
    }
}

/// The place of the choice. Enter takes the first.
pub async fn choose(question: &str, choices: &[String]) -> Result<usize, Stopped> {
    remark(question);
    (1..).zip(choices).for_each(|(number, choice)| remark(format_args!("  {number}. {choice}")));
    let parse = |typed: &str| match typed.parse::<usize>() {
        _ if typed.is_empty() => Ok(0),
        Ok(number) if (1..=choices.len()).contains(&number) => Ok(number - 1),
        _ => Err(format!("type a number from 1 to {}", choices.len())),
    };
    ask("Choice [1]", parse).await
}

pub async fn ask_password() -> Result<Secret, Stopped> {
    let _hidden = HiddenInput::start()?;
    loop {
        write!(io::stderr(), "Password: ")?;
        let typed = line().await?;
        if !typed.is_empty() {
            return Ok(Secret::new(typed));
        }
    }
}

/// Dropping it turns the echo back on, also after Ctrl-C.
struct HiddenInput(Termios);

impl HiddenInput {
    fn start() -> io::Result<Self> {
        let before = tcgetattr(io::stdin())?;
        let mut hidden = before.clone();
        hidden.local_modes = (hidden.local_modes - LocalModes::ECHO) | LocalModes::ECHONL;
        tcsetattr(io::stdin(), OptionalActions::Now, &hidden)?;
        Ok(Self(before))
    }
}

impl Drop for HiddenInput {
    fn drop(&mut self) {
        _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}
