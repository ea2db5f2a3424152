//! A session for a change through the CLI, at a terminal or over eAPI. It takes only [`ConfigCommand`]s.

use std::time::Duration;

use netsextant_model::device::Transport;
use netsextant_model::{Device, Secret};
use netsextant_platforms::change::{Channel, ConfigCommand, Lands, When};
use netsextant_platforms::cli::{Echo, Exchange, Prompt, Screen, Stop};
use serde_json::Value;

use super::eapi::EapiSession;
use super::login::{CliSession, NotReady};
use super::terminal_session::{TerminalSession, needs_ssh, plain_text};
use super::wire::{self, Bounds, Broken};
use super::{Dialer, Fault};

pub enum ConfigChannel {
    /// With the prompt that it started at.
    Terminal(Box<TerminalSession>, Option<Prompt>),
    Eapi(Box<EapiSession>),
}

/// What came of one command.
pub enum CommandReply {
    Reply(String),
    /// With the reply came a prompt that the command does not allow.
    Astray(String),
    /// eAPI's own word that it failed.
    Refused(String),
}

impl ConfigChannel {
    pub async fn open(dialer: &Dialer, device: &Device, program: Option<&str>) -> Result<Self, Fault> {
        if device.transport == Transport::Eapi {
            return Ok(Self::Eapi(Box::new(
                EapiSession::open(dialer, device, dialer.route(device).await?).await?,
            )));
        }
        match TerminalSession::open(dialer, device, true, program).await {
            Ok(line) if !line.is_unprivileged() => {
                let first_prompt = line.cli.as_ref().map(|cli| cli.prompt.clone());
                Ok(Self::Terminal(Box::new(line), first_prompt))
            }
            Ok(_) | Err(NotReady::WantsEnableSecret) => Err(Fault::unprivileged()),
            Err(NotReady::Failed(fault)) => Err(fault),
        }
    }

    pub fn credentials(&self) -> &[Secret] {
        match self {
            Self::Terminal(line, _) => &line.credentials,
            Self::Eapi(api) => &api.credentials,
        }
    }

    /// Takes the next commands that go together. A mode lasts one eAPI request, so there that is all of them.
    pub fn next<'a>(&self, commands: &mut impl Iterator<Item = &'a ConfigCommand>) -> Vec<&'a ConfigCommand> {
        match self {
            Self::Terminal(line, _) => {
                let is_due = |command: &&ConfigCommand| {
                    line.cli.as_ref().is_some_and(|cli| command.when.holds_at(&cli.prompt))
                };
                commands.find(is_due).into_iter().collect()
            }
            Self::Eapi(_) => commands.filter(|command| command.when == When::Always).collect(),
        }
    }

    /// `commands` come from [`Self::next`]. Each reply comes with its command's place among them.
    pub async fn send(
        &mut self,
        dialer: &Dialer,
        device: &Device,
        commands: &[&ConfigCommand],
        time: Duration,
        most_bytes: usize,
    ) -> Result<Vec<(usize, CommandReply)>, Fault> {
        let api = match (self, commands) {
            (Self::Eapi(api), _) => api,
            (Self::Terminal(line, first_prompt), [command]) => {
                let answer =
                    on_a_line(line, first_prompt.as_ref(), device, command, time, most_bytes).await?;
                return Ok(vec![(0, answer)]);
            }
            (Self::Terminal(..), _) => return Ok(Vec::new()),
        };
        let as_json = matches!(commands, [command] if command.line.is_none() && command.text.ends_with(JSON));
        let commands: Vec<&str> = commands
            .iter()
            .map(|command| command.text.trim_end_matches(if as_json { JSON } else { "" }))
            .collect();
        let text = |entry: &Value| match as_json {
            true => entry.to_string(),
            false => plain_text(entry["output"].as_str().unwrap_or_default().as_bytes()),
        };
        Ok(match api.run_once(dialer, device, &commands, as_json, time, most_bytes).await? {
            Ok(entries) => entries.iter().map(text).map(CommandReply::Reply).enumerate().collect(),
            Err(rejection) => {
                let place = rejection.place().unwrap_or(0).saturating_sub(1).min(commands.len() - 1);
                let reasons = Some(rejection.reasons.join("; ")).filter(|it| !it.is_empty());
                vec![(place, CommandReply::Refused(reasons.unwrap_or(rejection.message)))]
            }
        })
    }
}

const JSON: &str = " | json";
/// A rollback can ask once for each line of a change.
const MOST_ANSWERS: usize = 2000;

async fn on_a_line(
    line: &mut TerminalSession,
    first_prompt: Option<&Prompt>,
    device: &Device,
    command: &ConfigCommand,
    time: Duration,
    most_bytes: usize,
) -> Result<CommandReply, Fault> {
    let broken = |broken: Broken| broken.into_fault(device, time, most_bytes);
    if let Channel::Shell(input) = command.channel {
        let execute =
            line.connection.as_ref().ok_or_else(needs_ssh)?.execute(&command.text, input, most_bytes);
        let executed = tokio::time::timeout(time, execute).await.map_err(|_| broken(Broken::TimedOut))?;
        return Ok(CommandReply::Reply(plain_text(
            &executed.map_err(|it| broken(Broken::Transport(it)))?.output,
        )));
    }
    let is_standing = line.still_stands();
    let cli = line.cli.as_mut().filter(|_| is_standing);
    let cli = cli.ok_or_else(|| broken(Broken::Transport(netsextant_transport::Error::Closed)))?;
    let bounds = Bounds { time, first_byte: None, bytes: most_bytes };
    let (mut stop, mut output) =
        type_line(cli, &command.text, command.lands, bounds).await.map_err(broken)?;
    for _ in 0..MOST_ANSWERS {
        let Some((expected, answer)) = command.answer else { break };
        if !matches!(&stop, Stop::Asked(question) if question.contains(expected)) {
            break;
        }
        (stop, output) = type_line(cli, answer, command.lands, bounds).await.map_err(broken)?;
    }
    let by_hand = "make that change by hand";
    match stop {
        Stop::Prompt(mut prompt) => {
            // Only a line of the change can lead into such a mode. Elsewhere, brackets may be the host name's.
            if let Some(first_prompt) = first_prompt.filter(|_| command.lands != Lands::Outside) {
                prompt = prompt.since(first_prompt);
            }
            let is_met = command.lands.is_met_by(&prompt);
            cli.prompt = prompt;
            Ok(if is_met { CommandReply::Reply(output) } else { CommandReply::Astray(output) })
        }
        Stop::Asked(question) => {
            Err(Fault::new(format!("it answered `{}` with a question", command.name), by_hand)
                .saying(question))
        }
        _ => Err(Fault::new(format!("it did not come back to its prompt after `{}`", command.name), by_hand)),
    }
}

async fn type_line(
    cli: &mut CliSession,
    text: &str,
    lands: Lands,
    bounds: Bounds,
) -> Result<(Stop, String), Broken> {
    // A bare Enter, which answers a question, has no echo to wait for.
    let echo = if text.is_empty() { Echo::No } else { cli.echo };
    let exchange = match lands {
        Lands::Unmoved => Exchange::command(cli.dialect, text, echo, &cli.prompt),
        // A line may give the device another name.
        _ => Exchange::set_up(cli.dialect, text, echo),
    };
    let (mut exchange, mut screen) = (exchange.minding_questions(), Screen::default());
    let stop =
        wire::converse(&mut cli.terminal, &format!("{text}\n"), &mut exchange, &mut screen, bounds).await?;
    Ok((stop, exchange.reply(&screen).output))
}
