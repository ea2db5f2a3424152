//! A session on a terminal line, over SSH or Telnet.

use std::time::Duration;

use netsextant_core::device::Transport;
use netsextant_core::{Device, Secret};
use netsextant_platforms::cli::{Echo, Exchange, Mode, Screen, Stop};
use netsextant_platforms::{Read, profile};
use netsextant_transport::ssh::Connection;
use netsextant_transport::{Error, Size, Tap, telnet};

use super::fault::within;
use super::login::{Cli, Login, NotReady};
use super::netconf::Channel;
use super::session::{Interrupted, Output, Status};
use super::wire::{self, Bounds, Broken};
use super::{Dialer, Fault};

/// A live device echoes a line well within this.
const ECHO_LIMIT: Duration = Duration::from_secs(5);

pub struct Line {
    /// None over Telnet.
    pub(super) connection: Option<Connection>,
    /// None on a host that has only a shell.
    pub(super) cli: Option<Cli>,
    /// Opened by the first read that needs it.
    netconf: Option<Channel>,
    pub credentials: Vec<Secret>,
    tap: Option<Tap>,
}

impl Line {
    /// `program` starts the CLI in place of the login's shell.
    pub async fn open(
        dialer: &Dialer,
        device: &Device,
        try_enable: bool,
        program: Option<&str>,
    ) -> Result<Self, NotReady> {
        let route = dialer.route(device).await?;
        let mut credentials = Vec::new();
        let connection = match device.transport {
            Transport::Ssh => Some(dialer.ssh(&route, device, &device.name, &mut credentials).await?),
            _ => None,
        };
        let tap = dialer.transcripts.as_ref().map(|open| open(&device.name)).transpose();
        let tap = tap.map_err(|cause| Fault::new(cause, "have the operator check the logs folder"))?;
        let cli = match (&profile(device.platform).dialect, &connection) {
            (None, Some(_)) => None,
            (None, None) => return Err(needs_ssh().into()),
            (Some(dialect), Some(connection)) => {
                let opening = connection.terminal(Size::default(), program);
                let mut terminal =
                    within(device.connect_timeout(), "opening a terminal", &device.name, opening).await?;
                terminal.tap = tap.clone();
                let mut login = Login::new(dialer, device, dialect, terminal, &mut credentials);
                let prompt = login.greet("").await.map_err(|fault| match program {
                    Some(_) if fault.said.is_some() => Fault {
                        cause: "its CLI could not be started from a shell".into(),
                        next_step:
                            "have the operator use an account with a shell, in the groups frr and frrvty"
                                .into(),
                        ..fault
                    },
                    _ => fault,
                })?;
                Some(login.prepare(prompt, try_enable).await?)
            }
            (Some(dialect), None) => {
                let mut terminal = telnet::terminal(dialer.stream(&route, device).await?, Size::default());
                terminal.tap = tap.clone();
                let mut login = Login::new(dialer, device, dialect, terminal, &mut credentials);
                let prompt = login.answer_prompts(&route).await?;
                Some(login.prepare(prompt, try_enable).await?)
            }
        };
        Ok(Self { connection, cli, netconf: None, credentials, tap })
    }

    pub fn hostname(&self) -> Option<&str> {
        Some(self.cli.as_ref()?.prompt.hostname())
    }

    pub fn is_unprivileged(&self) -> bool {
        self.cli.as_ref().is_some_and(|cli| cli.prompt.mode == Mode::Unprivileged)
    }

    pub fn still_stands(&mut self) -> bool {
        !self.connection.as_ref().is_some_and(Connection::is_closed)
            && self.cli.as_mut().is_none_or(|cli| wire::drain(&mut cli.terminal))
    }

    pub async fn run(
        &mut self,
        device: &Device,
        read: &Read,
        most_bytes: usize,
        was_resting: bool,
    ) -> Result<Output, Interrupted> {
        if read.rpc().is_some() {
            let channel = match (&mut self.netconf, &self.connection) {
                (Some(channel), _) => channel,
                (unopened, Some(connection)) => {
                    let opened = Channel::open(connection, device).await;
                    unopened.insert(opened.map_err(|fault| Interrupted { fault, was_stale: was_resting })?)
                }
                (None, None) => {
                    let step = "have the operator set `transport: netconf`";
                    return Err(Fault::new("this needs NETCONF, which runs over SSH", step).into());
                }
            };
            return channel.run(device, read, most_bytes, was_resting).await;
        }
        let time = device.command_timeout();
        let interrupted = |broken: Broken, was_heard: bool| Interrupted {
            was_stale: was_resting && !was_heard && matches!(broken, Broken::Transport(Error::Closed)),
            fault: broken.into_fault(device, time, most_bytes),
        };
        match (&mut self.cli, &self.connection) {
            (Some(cli), _) if !read.is_through_shell() => {
                let first_byte = (was_resting && cli.echo == Echo::Yes).then_some(ECHO_LIMIT.min(time / 2));
                let bounds = Bounds { time, first_byte, bytes: most_bytes };
                let mut exchange = Exchange::command(cli.dialect, read.wire(), cli.echo, &cli.prompt);
                let (keys, mut screen) = (format!("{}\n", read.wire()), Screen::default());
                match wire::converse(&mut cli.terminal, &keys, &mut exchange, &mut screen, bounds).await {
                    Ok(Stop::Prompt(prompt))
                        if matches!(prompt.mode, Mode::Privileged | Mode::Unprivileged) =>
                    {
                        let text = exchange.reply(&screen).output;
                        cli.prompt = prompt;
                        Ok(Output { text, status: Status::Printed })
                    }
                    Ok(_) => {
                        let fault = Fault::new("it came back to another prompt than its own", "try again");
                        Err(Interrupted { fault, was_stale: was_resting })
                    }
                    Err(Broken::TimedOut) if read.is_probe() && exchange.was_heard() => {
                        Ok(Output { text: exchange.reply(&screen).output, status: Status::CutOff })
                    }
                    Err(broken) => Err(interrupted(broken, exchange.was_heard())),
                }
            }
            (_, Some(connection)) => {
                let executed =
                    tokio::time::timeout(time, connection.execute(read.wire(), "", most_bytes)).await;
                let executed =
                    executed.map_err(|_| Broken::TimedOut).and_then(|done| done.map_err(Broken::Transport));
                let executed = executed.map_err(|broken| interrupted(broken, false))?;
                let transcript = || [format!("\n$ {}\n", read.wire()).as_bytes(), &executed.output].concat();
                self.tap.iter().for_each(|tap| tap(&transcript()));
                let status = if executed.succeeded { Status::Printed } else { Status::ShellFailed };
                Ok(Output { text: plain_text(&executed.output), status })
            }
            (_, None) => Err(needs_ssh().into()),
        }
    }
}

pub fn needs_ssh() -> Fault {
    Fault::new("this needs a shell, which is reached only over SSH", "have the operator set `transport: ssh`")
}

pub fn plain_text(bytes: &[u8]) -> String {
    let mut screen = Screen::default();
    screen.push(bytes);
    screen.into_text()
}
