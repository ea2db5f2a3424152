//! Ending a change that will not be confirmed: revert it, or wait for the device to, and read back.

use std::time::Duration;

use netsextant_platforms::junos::{Standing, steps};

use super::Worker;
use crate::access::Trouble;
use crate::changes::{Action, State, junos};
use crate::gate::{Editor, Failure};
use crate::{Error, now};

/// The device's own revert can run late, and its network must then settle.
const GRACE_SECONDS: i64 = 180;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

impl<'a> Worker<'a> {
    /// It has no warrant, so it can't confirm.
    pub(super) async fn recover(&mut self) -> Result<(), Error> {
        let why = "its worker stopped before the end";
        match (&self.change.action, self.change.state) {
            (Action::ClearSa { .. }, _) => {
                self.give_up(format!("{why}; get_ipsec_sas shows whether its SPIs are new"))
            }
            // The time is stored before the commit is sent.
            _ if self.change.due == 0 => self.enter(State::Refused, format!("{why}; preview again")),
            (_, State::Reverting | State::Unknown) => {
                let why = self.change.reason.split(NOT_READ_BACK).next().unwrap_or_default().to_owned();
                self.settle(None, false, why).await
            }
            _ => self.settle(None, false, why.into()).await,
        }
    }

    /// `first` is a session to try before any new one.
    pub(super) async fn settle(
        &mut self,
        mut first: Option<Editor<'a>>,
        holds_lock: bool,
        why: String,
    ) -> Result<(), Error> {
        if self.change.state != State::Unknown {
            self.enter(State::Reverting, why.clone())?;
        }
        let (mut pause, mut locked) = (FIRST_PAUSE, first.take_if(|_| holds_lock));
        loop {
            let was_new = first.is_none() && locked.is_none();
            let editor = match locked.take() {
                Some(editor) => Ok(editor),
                None => self.locked_session(first.take()).await,
            };
            let failure = match editor {
                Ok(editor) => match self.undo(editor).await? {
                    Ok(standing) if !junos::is_live(&standing) => return self.conclude(&standing, &why),
                    Ok(_) => Failure::new("the device still shows it as live", ""),
                    Err(failure) => failure,
                },
                Err(failure) => match self.without_lock(&failure).await? {
                    Some(standing) => return self.conclude(&standing, &why),
                    None => failure,
                },
            };
            if !was_new {
                continue;
            } else if now() > self.change.due + GRACE_SECONDS {
                return self.enter(State::Unknown, format!("{why}{NOT_READ_BACK}{}", failure.cause));
            }
            // More logins before the timer has run out would only lock the account.
            let until_due = Duration::from_secs((self.change.due - now()).try_into().unwrap_or(0));
            tokio::time::sleep(if failure.trouble == Trouble::LoginRejected {
                pause.max(until_due)
            } else {
                pause
            })
            .await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// While we hold the lock, no commit of a lost session is still on its way.
    pub(super) async fn locked_session(&self, open: Option<Editor<'a>>) -> Result<Editor<'a>, Failure> {
        let mut editor = match open {
            Some(editor) => editor,
            None => self.pass.edit(self.device).await?,
        };
        editor.take(steps::lock()).await.map(|()| editor)
    }

    /// Where someone else has the lock, the history may still show how the change ended.
    async fn without_lock(&mut self, failure: &Failure) -> Result<Option<Standing>, Error> {
        if failure.trouble != Trouble::CommandFailed {
            return Ok(None);
        }
        let Ok(mut editor) = self.pass.edit(self.device).await else { return Ok(None) };
        Ok(self.look(&mut editor).await?.ok().filter(|it| !junos::is_live(it) && *it != Standing::Absent))
    }

    async fn undo(&mut self, mut editor: Editor<'_>) -> Result<Result<Standing, Failure>, Error> {
        let outcome = match self.look(&mut editor).await? {
            // Long after its timer, an unmarked commit is one that somebody confirmed.
            Ok(Standing::Unmarked) if now() > self.change.due + GRACE_SECONDS => Ok(Standing::Confirmed),
            Ok(standing) if junos::is_live(&standing) => junos::revert(&mut editor, &self.change).await,
            outcome => outcome,
        };
        _ = editor.take(steps::unlock()).await;
        Ok(outcome)
    }

    /// Reads the history, and remembers if that marks the change as pending.
    pub(super) async fn look(&mut self, editor: &mut Editor<'_>) -> Result<Result<Standing, Failure>, Error> {
        let standing = junos::standing(editor, &self.change).await;
        if matches!(standing, Ok(Standing::Pending)) {
            self.update(|change| {
                change.was_marked = true;
                if change.state == State::Arming {
                    change.enter(State::Armed, "");
                }
            })?;
        }
        Ok(standing)
    }

    pub(super) fn conclude(&mut self, standing: &Standing, why: &str) -> Result<(), Error> {
        let was_confirming = self.change.state == State::Confirming;
        match standing {
            Standing::Confirmed if was_confirming => self.enter(State::Confirmed, "a new session got in after the commit"),
            Standing::Confirmed => self.enter(
                State::Confirmed,
                "a commit check stopped its timer, ours or someone else's, so it stays; undoing it takes a new change",
            ),
            Standing::Reverted => self.enter(State::Reverted, why),
            Standing::TimedOut => self.enter(State::Reverted, format!("{why}; the device's own timer undid it")),
            Standing::Absent => self.enter(State::Refused, format!("{why}; its commit is not in the device's history")),
            Standing::Overtaken { by } => self.give_up(format!(
                "it was committed, and then {} committed on top of it, which stopped its timer; get_config shows whether it is still there",
                netsextant_core::names::excerpt(by, 40)
            )),
            Standing::Forgotten | Standing::Pending | Standing::Unmarked => {
                self.give_up("the device's history no longer shows it; get_config shows whether it is there".into())
            }
        }
    }
}

const NOT_READ_BACK: &str = "; it could not be read back: ";
