//! A device's eAPI. Each request carries the login, so a closed connection is simply opened again.

use std::time::Duration;

use netsextant_model::device::Username;
use netsextant_model::failure::FailureKind;
use netsextant_model::secret::Password;
use netsextant_model::{Device, Secret};
use netsextant_platforms::Read;
use netsextant_transport::Error;
use netsextant_transport::eapi::{Connection, Enable, Rejection, Response, RunCmds, Version};
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::breaker::{Account, Recipient, Try};
use super::fault::within;
use super::liveness::{pause_before_redial, silence_limit};
use super::route::Route;
use super::{Dialer, Fault};
use crate::runtime::block_if_large;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Text,
    /// Text only if a command has no JSON form.
    Auto,
}

/// Reads that go in one request.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub reads: &'a [Read],
    pub format: Format,
    pub is_privileged: bool,
    pub may_abbreviate: bool,
    pub version: Version,
    pub most_bytes: usize,
}

pub struct Results {
    pub is_json: bool,
    /// One for each read.
    pub entries: Vec<Value>,
}

pub struct EapiSession {
    route: Route,
    username: Username,
    password: Password,
    connection: Option<Connection>,
    has_answered: bool,
    /// Its connection has been idle since the last request.
    pub has_rested: bool,
    /// It refused `enable`, and there is no secret to give it.
    pub is_unprivileged: bool,
    knows_auto_complete: bool,
    /// The password that was last sent.
    pub credentials: Vec<Secret>,
}

struct Tries<'a> {
    secret: Secret,
    login: Try<'a>,
    enable: Option<Try<'a>>,
}

impl EapiSession {
    pub(super) async fn open(dialer: &Dialer, device: &Device, route: Route) -> Result<Self, Fault> {
        let lacks = |key| Fault::new(format!("eAPI needs a {key}"), format!("have the operator set `{key}`"));
        let username = route.username.clone().ok_or_else(|| lacks("username"))?;
        let password = route.endpoint.password.clone().ok_or_else(|| lacks("password"))?;
        let connection = Some(connect(dialer, device, &route).await?);
        Ok(Self {
            route,
            username,
            password,
            connection,
            has_answered: false,
            has_rested: false,
            is_unprivileged: false,
            knows_auto_complete: true,
            credentials: Vec::new(),
        })
    }

    pub(super) async fn run(
        &mut self,
        dialer: &Dialer,
        device: &Device,
        batch: Batch<'_>,
    ) -> Result<Result<Results, Rejection>, Fault> {
        let commands: Vec<&str> = batch.reads.iter().map(Read::without_json).collect();
        let mut as_json = batch.format != Format::Text;
        let own_limit = batch.reads.iter().find_map(Read::time_limit);
        // On a new connection it is never sent twice.
        self.connection.take_if(|_| own_limit.is_some() && self.has_answered);
        let time = own_limit.unwrap_or(device.command_timeout());
        loop {
            let enable = match &device.enable_password {
                _ if !batch.is_privileged || self.is_unprivileged => Enable::No,
                Some(secret) => Enable::With(secret),
                None => Enable::Plain,
            };
            let auto_complete = batch.may_abbreviate && self.knows_auto_complete;
            let call =
                RunCmds { commands: &commands, enable, as_json, version: batch.version, auto_complete };
            match self.read(dialer, device, call, time, batch.most_bytes).await? {
                Ok(entries) => return Ok(Ok(Results { is_json: as_json, entries })),
                Err(it) if it.is_of_a_parameter() && auto_complete => self.knows_auto_complete = false,
                Err(it) if it.is_of_enable => self.is_unprivileged = true,
                Err(it) if it.has_no_json_form() && as_json && batch.format == Format::Auto => {
                    as_json = false
                }
                Err(rejection) => return Ok(Err(rejection)),
            }
        }
    }

    /// For a change. It goes on a connection that is known to be new, so it is never sent twice.
    pub(super) async fn run_once(
        &mut self,
        dialer: &Dialer,
        device: &Device,
        commands: &[&str],
        as_json: bool,
        time: Duration,
        most_bytes: usize,
    ) -> Result<Result<Vec<Value>, Rejection>, Fault> {
        let enable = device.enable_password.as_ref().map_or(Enable::Plain, Enable::With);
        loop {
            self.connection.take_if(|_| self.has_answered);
            let auto_complete = self.knows_auto_complete;
            let call = RunCmds { commands, enable, as_json, version: Version::Latest, auto_complete };
            let tries = self.admit(dialer, device, call, time).await?;
            match self.call(dialer, device, tries, call, time, most_bytes).await? {
                // It ran none of the commands.
                Err(it) if it.is_of_a_parameter() && auto_complete => self.knows_auto_complete = false,
                Err(it) if it.is_of_enable => return Err(Fault::unprivileged()),
                outcome => return Ok(outcome),
            }
        }
    }

    /// Leave to send the password, and the enable secret if `call` holds one.
    async fn admit<'d>(
        &self,
        dialer: &'d Dialer,
        device: &Device,
        call: RunCmds<'_>,
        time: Duration,
    ) -> Result<Tries<'d>, Fault> {
        let secret = dialer.passwords.get(&self.password).await?;
        let to = Recipient { name: &device.name, endpoint: &device.endpoint, time };
        let login = dialer.breaker.admit(Account::User(self.username.as_str()), &secret, to).await?;
        let enable = match call.enable {
            Enable::With(secret) => Some(dialer.breaker.admit(Account::Enable, secret, to).await?),
            _ => None,
        };
        Ok(Tries { secret, login, enable })
    }

    /// eAPI's verdict on a password comes only when the commands have ended. So the last try goes on
    /// a request with none, and slow commands neither hold up other logins nor use up the tries.
    async fn read(
        &mut self,
        dialer: &Dialer,
        device: &Device,
        call: RunCmds<'_>,
        time: Duration,
        most_bytes: usize,
    ) -> Result<Result<Vec<Value>, Rejection>, Fault> {
        let mut tries = self.admit(dialer, device, call, time).await?;
        if tries.login.is_the_last() || tries.enable.as_ref().is_some_and(Try::is_the_last) {
            let login_alone = RunCmds { commands: &[], auto_complete: false, ..call };
            _ = self.call(dialer, device, tries, login_alone, time, most_bytes).await?;
            tries = self.admit(dialer, device, call, time).await?;
        }
        self.call(dialer, device, tries, call, time, most_bytes).await
    }

    /// One request, with the breaker told what came of its password and its enable secret.
    async fn call(
        &mut self,
        dialer: &Dialer,
        device: &Device,
        tries: Tries<'_>,
        call: RunCmds<'_>,
        time: Duration,
        most_bytes: usize,
    ) -> Result<Result<Vec<Value>, Rejection>, Fault> {
        let Tries { secret, mut login, mut enable } = tries;
        self.credentials = vec![secret.clone()];
        login.sending();
        enable.iter_mut().for_each(Try::sending);
        let body = match self.post(dialer, device, &secret, &call, time, most_bytes).await {
            Ok(body) => body,
            Err(fault) if fault.kind == FailureKind::TimedOut => return Err(fault),
            Err(fault) => {
                enable.into_iter().for_each(Try::not_judged);
                if fault.kind == FailureKind::LoginRejected {
                    login.rejected();
                    dialer.passwords.forget(&self.password);
                } else {
                    login.not_judged();
                }
                return Err(fault);
            }
        };
        login.accepted();
        let outcome = block_if_large(body.len(), || call.interpret(&body));
        match (enable, &outcome) {
            (Some(turn), Ok(Err(rejection))) if rejection.is_of_enable => {
                turn.rejected();
                return Err(Fault::enable_rejected());
            }
            (Some(turn), Ok(Ok(_))) => turn.accepted(),
            (turn, _) => turn.into_iter().for_each(Try::not_judged),
        }
        outcome.map_err(|error| Fault::of_transport(&error, &device.name))
    }

    async fn post(
        &mut self,
        dialer: &Dialer,
        device: &Device,
        secret: &Secret,
        call: &RunCmds<'_>,
        time: Duration,
        most_bytes: usize,
    ) -> Result<Vec<u8>, Fault> {
        let request =
            Request { dialer, device, route: &self.route, username: &self.username, secret, call, time };
        let patience = if std::mem::take(&mut self.has_rested) { silence_limit(time) } else { Duration::MAX };
        let Answering { connection, response, deadline } =
            match self.connection.take().filter(|it| !it.is_closed()) {
                Some(kept) if self.has_answered => request.send_or_repeat(kept, patience).await?,
                unused => request.send(unused).await?,
            };
        let body =
            timeout_at(deadline, response.body(most_bytes)).await.map_err(|_| Fault::slow_reply(time))?;
        let body = body.map_err(|error| match error {
            Error::TooLarge => Fault::too_large(most_bytes),
            error => Fault::of_transport(&error, &device.name),
        })?;
        (self.connection, self.has_answered) = (Some(connection), true);
        Ok(body)
    }
}

struct Request<'a> {
    dialer: &'a Dialer,
    device: &'a Device,
    route: &'a Route,
    username: &'a Username,
    secret: &'a Secret,
    call: &'a RunCmds<'a>,
    time: Duration,
}

/// A reply that has begun.
struct Answering {
    connection: Connection,
    response: Response,
    deadline: Instant,
}

impl Request<'_> {
    async fn send(&self, connection: Option<Connection>) -> Result<Answering, Fault> {
        let mut connection = match connection {
            Some(connection) => connection,
            None => Box::pin(connect(self.dialer, self.device, self.route)).await?,
        };
        let deadline = Instant::now() + self.time;
        let response = timeout_at(deadline, connection.post(self.username, self.secret, self.call)).await;
        let response = response.map_err(|_| Fault::slow_reply(self.time))?;
        let response = response.map_err(|error| Fault::of_transport(&error, &self.device.name))?;
        Ok(Answering { connection, response, deadline })
    }

    /// For a read, which is safe to repeat on a new connection. eAPI says nothing until a command has
    /// ended, so a dropped connection looks like a slow command, and the first reply of the two counts.
    async fn send_or_repeat(&self, kept: Connection, patience: Duration) -> Result<Answering, Fault> {
        let mut first = std::pin::pin!(self.send(Some(kept)));
        match timeout(patience, &mut first).await {
            Ok(Err(fault)) if fault.is_hang_up => self.send(None).await,
            Ok(outcome) => outcome,
            Err(_) => tokio::select! {
                Ok(answering) = first => Ok(answering),
                outcome = self.send(None) => outcome,
            },
        }
    }
}

async fn connect(dialer: &Dialer, device: &Device, route: &Route) -> Result<Connection, Fault> {
    match try_to_connect(dialer, device, route).await {
        Err(fault) if fault.is_hang_up => pause_before_redial().await,
        outcome => return outcome,
    }
    try_to_connect(dialer, device, route).await
}

async fn try_to_connect(dialer: &Dialer, device: &Device, route: &Route) -> Result<Connection, Fault> {
    let stream = dialer.stream(route, device).await?;
    let start = async {
        let secured =
            dialer.tls.start(stream, &route.address, &device.trust, route.endpoint.legacy_crypto).await?;
        Connection::over(secured, &route.address, route.port).await
    };
    within(device.connect_timeout(), "waiting for TLS to start", &device.name, start).await
}
