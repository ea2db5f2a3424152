//! From a stream to a logged-in connection.

use std::sync::Arc;
use std::time::Duration;

use netsextant_model::Secret;
use netsextant_model::device::Username;
use russh::client::{
    self, AuthResult, GexParams, Handle, KeyboardInteractiveAuthResponse as Challenge, Prompt,
};
use russh::keys::PublicKeyOrCertificate;
use russh::{MethodKind, MethodSet};
use tokio_util::sync::DropGuard;

use super::{Connection, HostCheck, algorithms};
use crate::{Error, Stream};

/// A server may send rounds that ask nothing.
const MOST_ROUNDS: usize = 8;
/// A hidden prompt with one of these wants something that is not the password.
const NOT_THE_PASSWORD: [&str; 7] = ["code", "token", "otp", "one-time", "factor", "new password", "duo"];

pub(super) struct HostVerifier(HostCheck);

impl client::Handler for HostVerifier {
    type Error = Error;

    async fn check_server_key(&mut self, presented: &PublicKeyOrCertificate) -> Result<bool, Error> {
        let PublicKeyOrCertificate::PublicKey { key, .. } = presented else { return Ok(false) };
        let bytes = key.to_bytes().map_err(|error| Error::Protocol(error.to_string()))?;
        self.0.verify(algorithms::key_type(&key.algorithm()), &bytes).map(|()| true)
    }
}

/// A connection whose host is verified, and which is not yet logged in.
pub struct Handshake {
    pub(super) handle: Handle<HostVerifier>,
    pub(super) username: String,
    pub(super) legacy: bool,
    /// What the server will take next; `None` once it has let us in.
    wanted: Option<MethodSet>,
    closer: DropGuard,
}

impl Handshake {
    pub async fn start(
        mut stream: Stream,
        check: HostCheck,
        legacy: bool,
        username: &Username,
    ) -> Result<Self, Error> {
        let mut config = client::Config::default();
        config.preferred = algorithms::preferred(legacy, &check.known_types()?);
        config.gex = GexParams::new(2048, 2048, 8192)?;
        // A jump host carries a channel for each device behind it.
        config.max_channels = usize::MAX;
        config.keepalive_interval = Some(Duration::from_secs(60));
        let closer = stream.cut_on_drop();
        let mut handle = client::connect_stream(Arc::new(config), stream, HostVerifier(check)).await?;
        let outcome = handle.authenticate_none(username.as_str()).await?;
        let mut handshake = Self { handle, username: username.as_str().into(), legacy, wanted: None, closer };
        handshake.note(outcome);
        if handshake.handle.is_closed() { Err(Error::Closed) } else { Ok(handshake) }
    }

    pub fn is_logged_in(&self) -> bool {
        self.wanted.is_none()
    }

    pub fn takes_keys(&self) -> bool {
        self.wants(MethodKind::PublicKey)
    }

    fn wants(&self, method: MethodKind) -> bool {
        self.wanted.as_ref().is_some_and(|methods| methods.contains(&method))
    }

    pub(super) fn note(&mut self, outcome: AuthResult) {
        self.wanted = match outcome {
            AuthResult::Success => None,
            AuthResult::Failure { remaining_methods, .. } => Some(remaining_methods),
        };
    }

    /// Sends the password once, by one method: a second would count twice towards a lock-out.
    /// After [`Error::Closed`] it has not been sent.
    pub async fn try_password(&mut self, password: &Secret) -> Result<(), Error> {
        if self.handle.is_closed() {
            return Err(Error::Closed);
        }
        let takes_password = self.wants(MethodKind::Password);
        if self.wants(MethodKind::KeyboardInteractive) && self.answer_challenges(password).await? {
            return Ok(());
        }
        if !takes_password {
            let methods: Vec<&str> =
                self.wanted.iter().flat_map(|all| all.iter()).map(<&str>::from).collect();
            return Err(Error::PasswordNotOffered(methods.join(", ")));
        }
        match self.handle.authenticate_password(&self.username, password.expose()).await {
            Ok(AuthResult::Success) => self.wanted = None,
            Ok(AuthResult::Failure { partial_success: true, .. }) => return Err(Error::FurtherChallenge),
            // Some devices hang up in place of saying no.
            Ok(AuthResult::Failure { .. }) | Err(_) => return Err(Error::LoginRejected),
        }
        Ok(())
    }

    /// False if the server gave up before it asked for a password.
    async fn answer_challenges(&mut self, password: &Secret) -> Result<bool, Error> {
        let mut challenge = self.handle.authenticate_keyboard_interactive_start(&self.username, None).await?;
        let mut password_sent = false;
        for _ in 0..MOST_ROUNDS {
            let prompts = match challenge {
                Challenge::Success => {
                    self.wanted = None;
                    return Ok(true);
                }
                Challenge::Failure { partial_success: true, .. } => return Err(Error::FurtherChallenge),
                Challenge::Failure { .. } if password_sent => return Err(Error::LoginRejected),
                Challenge::Failure { .. } => return Ok(false),
                Challenge::InfoRequest { prompts, .. } => prompts,
            };
            let mut answers = Vec::new();
            for Prompt { prompt, echo } in prompts {
                let prompt = prompt.to_lowercase();
                // sshd may put the user's and the host's name first, in parentheses.
                let question = prompt
                    .rsplit([')', '\n'])
                    .find(|part| part.contains(char::is_alphabetic))
                    .unwrap_or(&prompt);
                let names_password = question.contains("password")
                    && !question.contains("new")
                    && !question.contains("one-time");
                answers.push(if echo && (question.contains("user") || question.contains("login")) {
                    self.username.clone()
                } else if !names_password
                    && (echo || NOT_THE_PASSWORD.iter().any(|word| question.contains(word)))
                {
                    return Err(Error::FurtherChallenge);
                } else if std::mem::replace(&mut password_sent, true) {
                    return Err(Error::LoginRejected);
                } else {
                    password.expose().to_owned()
                });
            }
            challenge = match self.handle.authenticate_keyboard_interactive_respond(answers).await {
                Err(_) if password_sent => return Err(Error::LoginRejected),
                next => next?,
            };
        }
        Err(Error::FurtherChallenge)
    }

    pub fn finish(self) -> Result<Connection, Error> {
        if self.is_logged_in() {
            Ok(Connection::new(self.handle, self.closer))
        } else {
            Err(Error::LoginRejected)
        }
    }
}
