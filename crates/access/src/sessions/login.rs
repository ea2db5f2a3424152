//! From an open terminal to a CLI that is ready for reads: login prompts, shell, enable, set-up.

use std::sync::Arc;
use std::time::Duration;

use netsextant_model::device::Transport;
use netsextant_model::failure::FailureKind;
use netsextant_model::login_prompts::{asks_for_old_password, expiry_notice};
use netsextant_model::{Device, Secret};
use netsextant_platforms::cli::{
    Dialogue, Echo, Exchange, Greeting, LoginPrompts, Mode, Prompt, Screen, Stop,
};
use netsextant_platforms::{Dialect, profile};
use netsextant_transport::{Error, Terminal};
use parking_lot::Mutex;
use tracing::info;

use super::breaker::{Account, Recipient, Try};
use super::route::Route;
use super::wire::{self, Bounds, Broken};
use super::{Dialer, Fault};

const MOST_GREETING_BYTES: usize = 1 << 20;
/// A person's terminal is handed over when its first screen has paused, or at the latest after the other time.
const SCREEN_PAUSE: Duration = Duration::from_millis(150);
const FIRST_SCREEN: Duration = Duration::from_secs(3);

pub struct CliSession {
    pub terminal: Terminal,
    pub dialect: &'static Dialect,
    pub prompt: Prompt,
    pub echo: Echo,
}

pub enum NotReady {
    /// It asked for an enable secret and there is none. Any answer would count as a wrong one.
    WantsEnableSecret,
    Failed(Fault),
}

impl From<Fault> for NotReady {
    fn from(fault: Fault) -> Self {
        Self::Failed(fault)
    }
}

pub struct Login<'a> {
    pub(super) dialer: &'a Dialer,
    pub(super) device: &'a Device,
    pub(super) dialect: &'static Dialect,
    terminal: Terminal,
    pub(super) screen: Screen,
    echo: Echo,
    /// The passwords typed so far, which a device may repeat.
    sent: &'a mut Vec<Secret>,
    was_password_echoed: bool,
    /// The device asked for a login of its own, behind a console server's.
    pub(super) is_on_a_console: bool,
}

impl<'a> Login<'a> {
    pub fn new(
        dialer: &'a Dialer,
        device: &'a Device,
        dialect: &'static Dialect,
        terminal: Terminal,
        sent: &'a mut Vec<Secret>,
    ) -> Self {
        Self {
            dialer,
            device,
            dialect,
            terminal,
            screen: Screen::default(),
            echo: Echo::Unknown,
            sent,
            was_password_echoed: false,
            is_on_a_console: false,
        }
    }

    /// Waits for the prompt of a device that has let us in.
    pub async fn greet(&mut self, keys: &str) -> Result<Prompt, Fault> {
        let stop = self.converse(keys, &mut Greeting::new(self.dialect, LoginPrompts::None)).await;
        self.expect_prompt(stop)
    }

    /// Logs in and enables, but sets nothing up: the terminal is left as a person would find it.
    pub async fn for_a_person(mut self, route: &Route) -> Result<Terminal, Fault> {
        let wants_enable =
            self.device.enable_password.is_some() && profile(self.device.platform).has_enable();
        let prompt = match self.device.transport {
            Transport::Telnet => match self.answer_prompts(route).await {
                // A console may have nothing to say, and whoever opened it can read its screen.
                Err(fault) if fault.kind == FailureKind::TimedOut && self.sent.is_empty() => None,
                prompt => Some(prompt?),
            },
            _ if wants_enable || route.endpoint.behind_console.is_some() => {
                Some(self.greet_over_ssh(route).await?)
            }
            _ => self.await_first_screen().await.map(|()| None)?,
        };
        if wants_enable && prompt.is_some_and(|prompt| prompt.mode == Mode::Unprivileged) {
            self.was_password_echoed = false;
            match self.enable().await {
                _ if self.was_password_echoed => {
                    return Err(Fault::new(
                        "it echoed the enable secret",
                        "have the operator check what asks for it",
                    ));
                }
                Ok(prompt) if prompt.mode != Mode::Unprivileged => {}
                Err(NotReady::Failed(fault)) => return Err(fault),
                _ => {
                    return Err(Fault::new(
                        "it refused `enable`",
                        "have the operator check its enable secret",
                    ));
                }
            }
        }
        Ok(self.terminal)
    }

    async fn await_first_screen(&mut self) -> Result<(), Fault> {
        let deadline = tokio::time::Instant::now() + FIRST_SCREEN;
        let mut patience = deadline;
        while let Ok(arrived) = tokio::time::timeout_at(patience, self.terminal.read()).await {
            let bytes = arrived.map_err(|error| {
                Fault::of_transport(&error, &self.device.name)
                    .saying(self.without_passwords(self.screen.last_words()))
            })?;
            self.screen.push(&bytes);
            let now = tokio::time::Instant::now();
            let may_be_a_prompt = self.screen.last_words().ends_with(['#', '>', '$', '%', ':']);
            patience = if may_be_a_prompt { deadline.min(now + SCREEN_PAUSE) } else { deadline };
            if now >= deadline {
                break;
            }
        }
        Ok(())
    }

    pub async fn prepare(mut self, mut prompt: Prompt, try_enable: bool) -> Result<CliSession, NotReady> {
        if prompt.mode == Mode::Shell {
            prompt = self.leave_shell().await?;
        }
        let may_enable = try_enable && profile(self.device.platform).has_enable();
        if prompt.mode == Mode::Unprivileged && may_enable {
            prompt = self.enable().await?;
        }
        for line in self.dialect.set_up {
            self.refuse_configuration_mode(&prompt)?;
            let (stop, output) = self.exchange(line).await;
            prompt = self.expect_prompt(stop)?;
            // Root's shell prompt can be the very same as the CLI's.
            if output.contains("not found") && self.dialect.from_shell.is_some() {
                self.leave_shell().await?;
                let (stop, _) = self.exchange(line).await;
                prompt = self.expect_prompt(stop)?;
            }
        }
        self.refuse_configuration_mode(&prompt)?;
        Ok(self.at(prompt))
    }

    pub fn at(self, prompt: Prompt) -> CliSession {
        CliSession { terminal: self.terminal, dialect: self.dialect, prompt, echo: self.echo }
    }

    async fn leave_shell(&mut self) -> Result<Prompt, Fault> {
        let program = self.dialect.from_shell.unwrap_or_default();
        let (stop, output) = self.exchange(program).await;
        let prompt = self.expect_prompt(stop)?;
        if prompt.mode == Mode::Shell || output.contains("not found") || output.contains("failed to connect")
        {
            let cause = format!("the login lands in a shell, where `{program}` did not start");
            let step = format!(
                "have the operator check that the account may run `{program}`, or set its `platform` (`linux` for a plain host)"
            );
            return Err(Fault::new(cause, step).saying(self.without_passwords(output)));
        }
        Ok(prompt)
    }

    async fn enable(&mut self) -> Result<Prompt, NotReady> {
        let (stop, _) = self.exchange("enable").await;
        if !matches!(stop, Ok(Stop::AskedForPassword)) {
            return Ok(self.expect_prompt(stop)?);
        }
        let secret = self.device.enable_password.as_ref().ok_or(NotReady::WantsEnableSecret)?;
        let mut turn = self.admit(Account::Enable, secret).await?;
        match self.type_password(secret, &mut turn, &mut Exchange::password(self.dialect)).await? {
            Ok(Stop::Prompt(prompt)) if prompt.mode != Mode::Unprivileged => {
                turn.accepted();
                Ok(prompt)
            }
            Ok(Stop::Prompt(_) | Stop::AskedForPassword) | Err(Broken::Transport(Error::Closed)) => {
                turn.rejected();
                Err(Fault::enable_rejected().into())
            }
            other => Ok(self.expect_prompt(other)?),
        }
    }

    fn refuse_configuration_mode(&self, prompt: &Prompt) -> Result<(), Fault> {
        if prompt.mode != Mode::Configuration {
            return Ok(());
        }
        let step =
            "have the operator check its `platform`, and that nobody left this console line in that mode";
        Err(Fault::new("the session opened in configuration mode, so nothing was sent", step))
    }

    /// Leave to type a password. The device may have stopped asking while we waited for that, and would
    /// then echo the password as a user name, or run it as a command.
    pub(super) async fn admit(&mut self, account: Account<'_>, secret: &Secret) -> Result<Try<'a>, Fault> {
        let device = self.device;
        let to = Recipient { name: &device.name, endpoint: &device.endpoint, time: device.connect_timeout() };
        let question = self.screen.tail();
        let turn = self.dialer.breaker.admit(account, secret, to).await?;
        if !wire::take_arrived(&mut self.terminal, |bytes| self.screen.push(bytes)) {
            return Err(Fault::of_transport(&Error::Closed, &device.name));
        } else if self.screen.tail() != question {
            let fault = Fault::new("it stopped asking for the password, so none was sent", "try again");
            return Err(fault.saying(self.without_passwords(self.screen.last_words())));
        }
        Ok(turn)
    }

    /// The tap gets the reply only once an echo of the password has been taken out of it.
    pub(super) async fn type_password(
        &mut self,
        secret: &Secret,
        turn: &mut Try<'_>,
        dialogue: &mut (dyn Dialogue + Send),
    ) -> Result<Result<Stop, Broken>, Fault> {
        // What follows a line break would be run as a command.
        if secret.expose().contains(char::is_control) {
            let cause = "its password holds a line break or a control character, which can't be typed";
            return Err(Fault::new(cause, "have the operator check the password's value"));
        }
        self.sent.push(secret.clone());
        turn.sending();
        let held = Arc::new(Mutex::new(Vec::new()));
        let hold = held.clone();
        let tap = self.terminal.tap.replace(Arc::new(move |bytes| hold.lock().extend_from_slice(bytes)));
        self.dialer.conversation.sent(&self.device.name, "[secret]");
        let stop = self.press(&format!("{}\n", secret.expose()), dialogue).await;
        self.log_screen(&stop, || self.without_passwords(self.screen.text()));
        let reply = String::from_utf8_lossy(&held.lock()).into_owned();
        let echo =
            reply.trim_start().strip_prefix(secret.expose()).filter(|rest| rest.starts_with(['\r', '\n']));
        self.was_password_echoed = echo.is_some();
        tap.iter().for_each(|tap| tap(echo.unwrap_or(&reply).as_bytes()));
        self.terminal.tap = tap;
        Ok(stop)
    }

    async fn exchange(&mut self, line: &str) -> (Result<Stop, Broken>, String) {
        let mut exchange = Exchange::set_up(self.dialect, line, self.echo);
        let stop = self.converse(&format!("{line}\n"), &mut exchange).await;
        let reply = exchange.reply(&self.screen);
        self.echo = reply.echo;
        (stop, reply.output)
    }

    pub(super) async fn converse(
        &mut self,
        keys: &str,
        dialogue: &mut (dyn Dialogue + Send),
    ) -> Result<Stop, Broken> {
        if !keys.is_empty() {
            self.dialer.conversation.sent(&self.device.name, keys);
        }
        let stop = self.press(keys, dialogue).await;
        self.log_screen(&stop, || self.screen.text());
        stop
    }

    fn log_screen(&self, stop: &Result<Stop, Broken>, text: impl FnOnce() -> String) {
        let (name, platform) = (&self.device.name, self.device.platform);
        self.dialer.conversation.received(name, "", self.sent, text);
        match stop {
            Ok(Stop::Prompt(prompt)) => info!("{name}: at a prompt, in the mode {:?}", prompt.mode),
            Ok(Stop::AskedForUsername) => info!("{name}: it asks for a user name"),
            Ok(Stop::AskedForPassword) => info!("{name}: it asks for a password"),
            Ok(Stop::Asked(_)) => info!("{name}: it asks a question that has no known answer"),
            Ok(Stop::Lost) | Err(Broken::TimedOut) => {
                info!("{name}: its last line is not a prompt of the platform `{platform}`")
            }
            Err(Broken::Transport(error)) => info!("{name}: {error}"),
        }
    }

    /// Logs nothing, since `keys` may be a password.
    async fn press(&mut self, keys: &str, dialogue: &mut (dyn Dialogue + Send)) -> Result<Stop, Broken> {
        self.screen = Screen::default();
        let bounds =
            Bounds { time: self.device.connect_timeout(), first_byte: None, bytes: MOST_GREETING_BYTES };
        wire::converse(&mut self.terminal, keys, dialogue, &mut self.screen, bounds).await
    }

    pub(super) fn expect_prompt(&self, stop: Result<Stop, Broken>) -> Result<Prompt, Fault> {
        let step = "have the operator check its `platform`, and log in by hand to see what it wants";
        let fault = match stop {
            Err(_) if self.screen.last_words().contains("SSH-2.0-") => Fault::new(
                "the port speaks SSH, not Telnet",
                "have the operator check its `port` and `transport`",
            ),
            Ok(Stop::Prompt(prompt)) => return Ok(prompt),
            _ if let Some(expired) = self.expiry() => return Err(expired),
            Ok(Stop::AskedForPassword | Stop::AskedForUsername) => {
                Fault::new("it asked for another login", step)
            }
            Ok(Stop::Lost | Stop::Asked(_)) | Err(Broken::Transport(Error::TooLarge)) => {
                Fault::new("it never came to a prompt", step)
            }
            Err(Broken::TimedOut) => Fault {
                next_step: step.into(),
                ..Fault::timed_out(self.device.connect_timeout(), "waiting for a prompt")
            },
            Err(Broken::Transport(error)) => Fault::of_transport(&error, &self.device.name),
        };
        Err(fault.saying(self.without_passwords(self.screen.last_words())))
    }

    /// Only for a login that has come to no prompt: one that goes on may just have warned.
    pub(super) fn expiry(&self) -> Option<Fault> {
        let (said, question) = (self.without_passwords(self.screen.last_words()), self.screen.tail());
        let starts_a_change = !self.sent.is_empty() && asks_for_old_password(&question);
        expiry_notice(&said).or(starts_a_change.then_some(question.as_str())).map(Fault::expired)
    }

    /// Here even a password that is a plain word is taken out: the device may just have echoed it.
    fn without_passwords(&self, words: String) -> String {
        let sent = self.sent.iter().map(Secret::expose).filter(|secret| !secret.is_empty());
        sent.fold(words, |words, secret| words.replace(secret, "[secret]"))
    }
}
