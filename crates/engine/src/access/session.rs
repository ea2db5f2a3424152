//! A logged-in session. It takes only a [`Read`], and is given back only when it is at its prompt.

use std::time::Duration;

use netsextant_core::device::Transport;
use netsextant_core::{Device, Secret};
use netsextant_platforms::cli::{Echo, Exchange, Mode, Screen, Stop};
use netsextant_platforms::{Read, profile};
use netsextant_transport::ssh::Connection;
use netsextant_transport::{Error, telnet};

use super::fault::within;
use super::login::{Cli, Login, NotReady};
use super::wire::{self, Bounds, Broken};
use super::{Dialer, Fault};

/// A live device echoes a line well within this.
const ECHO_LIMIT: Duration = Duration::from_secs(5);

pub struct Session {
    /// None over Telnet.
    connection: Option<Connection>,
    /// None on a host that has only a shell.
    cli: Option<Cli>,
    credentials: Vec<Secret>,
    is_warm: bool,
    /// It has carried a command since it last rested.
    was_tried: bool,
}

pub struct Output {
    pub text: String,
    /// A shell command's exit status said that it failed.
    pub failed: bool,
}

pub struct Interrupted {
    pub fault: Fault,
    /// The session had gone bad while it was idle, so a new one may well work.
    pub was_stale: bool,
}

impl Session {
    pub(super) async fn open(dialer: &Dialer, device: &Device, try_enable: bool) -> Result<Self, NotReady> {
        let route = dialer.route(device).await?;
        let mut credentials = Vec::new();
        let connection = match device.transport {
            Transport::Ssh => Some(dialer.ssh(&route, device, &device.name, &mut credentials).await?),
            Transport::Telnet => None,
        };
        let cli = match (&profile(device.platform).dialect, &connection) {
            (None, Some(_)) => None,
            (None, None) => return Err(needs_ssh().into()),
            (Some(dialect), Some(connection)) => {
                let opening = connection.terminal();
                let terminal =
                    within(device.connect_timeout(), "opening a terminal", &device.name, opening).await?;
                let mut login = Login::new(dialer, device, dialect, terminal, &mut credentials);
                let prompt = login.greet("").await?;
                Some(login.prepare(prompt, try_enable).await?)
            }
            (Some(dialect), None) => {
                let terminal = telnet::terminal(dialer.stream(&route, device).await?);
                let mut login = Login::new(dialer, device, dialect, terminal, &mut credentials);
                let prompt = login.answer_prompts(&route).await?;
                Some(login.prepare(prompt, try_enable).await?)
            }
        };
        Ok(Self { connection, cli, credentials, is_warm: false, was_tried: false })
    }

    /// The passwords that opened it.
    pub fn credentials(&self) -> &[Secret] {
        &self.credentials
    }

    /// Whether it was opened for an earlier call.
    pub fn is_warm(&self) -> bool {
        self.is_warm
    }

    pub fn is_unprivileged(&self) -> bool {
        self.cli.as_ref().is_some_and(|cli| cli.prompt.mode == Mode::Unprivileged)
    }

    /// Takes it from its rest, and says whether it still stands.
    pub(super) fn wake(&mut self) -> bool {
        (self.is_warm, self.was_tried) = (true, false);
        !self.connection.as_ref().is_some_and(Connection::is_closed)
            && self.cli.as_mut().is_none_or(|cli| wire::drain(&mut cli.terminal))
    }

    /// A session that fails, or whose future is dropped, is closed: nobody knows what state it is in.
    pub async fn run(
        mut self,
        device: &Device,
        read: &Read,
        most_bytes: usize,
    ) -> Result<(Self, Output), Interrupted> {
        let time = device.command_timeout();
        let was_warm = self.is_warm && !std::mem::replace(&mut self.was_tried, true);
        let interrupted = |broken: Broken, was_heard: bool| Interrupted {
            was_stale: was_warm && !was_heard && matches!(broken, Broken::Transport(Error::Closed)),
            fault: fault_of(broken, device, most_bytes),
        };
        let output = match (&mut self.cli, &self.connection) {
            (Some(cli), _) if !read.is_through_shell() => {
                let first_byte = (was_warm && cli.echo == Echo::Yes).then_some(ECHO_LIMIT.min(time / 2));
                let bounds = Bounds { time, first_byte, bytes: most_bytes };
                let mut exchange = Exchange::command(cli.dialect, read.wire(), cli.echo, &cli.prompt);
                let (keys, mut screen) = (format!("{}\n", read.wire()), Screen::default());
                match wire::converse(&mut cli.terminal, &keys, &mut exchange, &mut screen, bounds).await {
                    Ok(Stop::Prompt(prompt))
                        if matches!(prompt.mode, Mode::Privileged | Mode::Unprivileged) =>
                    {
                        let text = exchange.reply(&screen).output;
                        cli.prompt = prompt;
                        Output { text, failed: false }
                    }
                    Ok(_) => {
                        let fault = Fault::new("it came back to another prompt than its own", "try again");
                        return Err(Interrupted { fault, was_stale: was_warm });
                    }
                    Err(broken) => return Err(interrupted(broken, exchange.was_heard())),
                }
            }
            (_, Some(connection)) => {
                let executed = tokio::time::timeout(time, connection.execute(read.wire(), most_bytes)).await;
                let executed =
                    executed.map_err(|_| Broken::TimedOut).and_then(|done| done.map_err(Broken::Transport));
                let executed = executed.map_err(|broken| interrupted(broken, false))?;
                let mut screen = Screen::default();
                screen.push(&executed.output);
                Output { text: screen.into_text(), failed: !executed.succeeded }
            }
            (_, None) => return Err(Interrupted { fault: needs_ssh(), was_stale: false }),
        };
        Ok((self, output))
    }
}

/// What had arrived is not shown: a part of a table passes too easily for the whole.
fn fault_of(broken: Broken, device: &Device, most_bytes: usize) -> Fault {
    match broken {
        Broken::TimedOut => Fault {
            next_step: "ask for less, or have the operator raise its `timeout`".into(),
            ..Fault::timed_out(device.command_timeout(), "waiting for the reply to end")
        },
        Broken::Transport(error @ Error::TooLarge) => Fault {
            cause: format!("the reply is larger than the limit of {} MiB", most_bytes >> 20),
            ..Fault::of_transport(&error, &device.name)
        },
        Broken::Transport(error) => Fault::of_transport(&error, &device.name),
    }
}

fn needs_ssh() -> Fault {
    Fault::new("this needs a shell, which is reached only over SSH", "have the operator set `transport: ssh`")
}
