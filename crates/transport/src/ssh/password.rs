//! Logging in with a password, plainly or in answer to the server's own prompts.

use std::sync::PoisonError;

use netsextant_model::Secret;
use netsextant_model::login_prompts::{asks_for_old_password, asks_for_second_factor, expiry_notice};
use russh::MethodKind;
use russh::client::{AuthResult, KeyboardInteractiveAuthResponse as Challenge, Prompt};

use super::Handshake;
use crate::Error;

/// A server may send rounds that ask nothing.
const MOST_ROUNDS: usize = 8;

impl Handshake {
    /// Sends the password once, by one method: a second would count twice towards a lock-out.
    /// After [`Error::Closed`] it has not been sent. A server that took it may still want a key.
    pub async fn try_password(&mut self, password: &Secret) -> Result<(), Error> {
        if self.handle.is_closed() {
            return Err(Error::Closed);
        }
        self.take_banner();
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
            Ok(outcome @ (AuthResult::Success | AuthResult::Failure { partial_success: true, .. })) => {
                self.note(outcome);
                Ok(())
            }
            // Some devices hang up in place of saying no.
            Ok(AuthResult::Failure { .. }) | Err(_) => Err(self.rejection("")),
        }
    }

    /// False if the server gave up before it asked for a password.
    async fn answer_challenges(&mut self, password: &Secret) -> Result<bool, Error> {
        let mut challenge = self.handle.authenticate_keyboard_interactive_start(&self.username, None).await?;
        // None until the password has been sent.
        let mut said_since: Option<String> = None;
        for _ in 0..MOST_ROUNDS {
            let (instructions, prompts) = match (challenge, &said_since) {
                (Challenge::Success, _) => {
                    self.note(AuthResult::Success);
                    return Ok(true);
                }
                (Challenge::Failure { partial_success: true, remaining_methods }, _) => {
                    self.note(AuthResult::Failure { partial_success: true, remaining_methods });
                    return Ok(true);
                }
                (Challenge::Failure { .. }, Some(said)) => return Err(self.rejection(said)),
                (Challenge::Failure { .. }, None) => return Ok(false),
                (Challenge::InfoRequest { instructions, prompts, .. }, _) => (instructions, prompts),
            };
            said_since.iter_mut().for_each(|said| *said += &format!("\n{instructions}"));
            let mut answers = Vec::new();
            for prompt in &prompts {
                answers.push(self.answer(prompt, password, &mut said_since)?);
            }
            challenge =
                match (self.handle.authenticate_keyboard_interactive_respond(answers).await, &said_since) {
                    (Err(_), Some(said)) => return Err(self.rejection(said)),
                    (next, _) => next?,
                };
        }
        Err(Error::FurtherChallenge { said: String::new() })
    }

    fn answer(
        &self,
        Prompt { prompt, echo }: &Prompt,
        password: &Secret,
        said_since: &mut Option<String>,
    ) -> Result<String, Error> {
        let question = question_in(prompt);
        let said = format!("{}\n{}", said_since.as_deref().unwrap_or_default(), prompt.trim_end());
        let starts_a_change = said_since.is_some() && asks_for_old_password(question);
        if let Some(notice) = expiry_notice(&said).or(starts_a_change.then_some(question)) {
            return Err(Error::PasswordExpired { said: notice.into() });
        }
        let names = |word| question.to_lowercase().contains(word);
        let is_second = self.is_halfway || said_since.is_some();
        if *echo && (names("user") || names("login")) && !names("password") {
            Ok(self.username.clone())
        } else if (*echo && !names("password")) || asks_for_second_factor(question, is_second) {
            Err(Error::FurtherChallenge { said: question.into() })
        } else if let Some(said) = said_since {
            Err(self.rejection(said))
        } else {
            *said_since = Some(String::new());
            Ok(password.expose().to_owned())
        }
    }

    fn rejection(&self, said: &str) -> Error {
        match expiry_notice(&format!("{}\n{said}", self.take_banner())) {
            Some(notice) => Error::PasswordExpired { said: notice.into() },
            None => Error::LoginRejected,
        }
    }

    fn take_banner(&self) -> String {
        std::mem::take(&mut self.banner.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Its last line, without the user's and the host's name that sshd may put first in parentheses.
fn question_in(prompt: &str) -> &str {
    let line = prompt.lines().rfind(|line| line.contains(char::is_alphabetic)).unwrap_or(prompt).trim();
    let after_names = line.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    after_names.filter(|(names, _)| names.contains('@')).map_or(line, |(_, question)| question.trim())
}
