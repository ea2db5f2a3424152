//! The gate for a change: its policy, a session of its own, and an audit record ahead of each step.

use netsextant_core::redact::Origin;
use netsextant_core::{Device, Masked, Platform};
use netsextant_inventory::Host;
use netsextant_platforms::junos::steps::{Guarded, Step};
use netsextant_platforms::junos::{Lines, Reply};

use super::{Failure, Pass};
use crate::access::{Netconf, Trouble};
use crate::audit::Event;
use crate::changes::Warrant;
use crate::off_the_loop;

/// A commit may take this many times as long as a command.
const SLOW: u32 = 6;
const MOST_QUOTED: usize = 5;

/// A session that was never pooled. Dropping it frees its lock and discards its edits.
pub struct Editor<'a> {
    pass: &'a Pass,
    device: &'a Device,
    /// None once it has broken.
    session: Option<Netconf>,
    /// Masked.
    pub warnings: Vec<String>,
}

impl Pass {
    /// The device, if policy lets it be changed with these lines.
    pub fn changeable<'a>(&self, host: &'a Host, lines: Option<&Lines>) -> Result<&'a Device, Failure> {
        let device = self.readable(host)?;
        let operator = "only the operator can lift that";
        let is_denied = |line: &str| self.gate.deny.check_text(line).is_err();
        let failure = if !device.allow.change {
            Failure::new("changing it is not allowed", "only the operator can add `change` to its `allow`")
        } else if device.platform != Platform::Junos {
            Failure::new(format!("this version can't change {}", device.platform), "make the change by hand")
        } else if !device.transport.is_over_ssh() {
            Failure::new(
                "a change needs NETCONF, which runs over SSH",
                "have the operator set `transport: netconf`",
            )
        } else if !self.gate.unverified_platforms.contains(&device.platform) {
            Failure::new(
                "changes to junos have been tested on a simulator and on recordings, not on a device",
                "the operator accepts that with `changes: {unverified_platforms: [junos]}`",
            )
        } else if let Some(place) = lines.and_then(|lines| lines.iter().position(is_denied)) {
            Failure::new(format!("the operator's `deny_commands` forbids line {}", place + 1), operator)
        } else {
            return Ok(device);
        };
        _ = self.record(Event::Refused, Some(&host.name), None, Some(&failure.cause));
        Err(failure)
    }

    /// For the operator's eyes, and to tell whether a name still means the same device.
    pub async fn destination(&self, device: &Device) -> Result<String, Failure> {
        Ok(self.gate.dialer.route(device).await.map_err(|fault| self.explain(fault))?.describe())
    }

    /// A new connection, each time.
    pub async fn edit<'a>(&'a self, device: &'a Device) -> Result<Editor<'a>, Failure> {
        self.record(Event::Connecting, Some(&device.name), None, None).map_err(Failure::of_state)?;
        let session = Box::pin(Netconf::open(&self.gate.dialer, device)).await.map_err(|fault| {
            let failure = self.explain(fault);
            _ = self.record(Event::Failed, Some(&device.name), None, Some(&failure.cause));
            failure
        })?;
        Ok(Editor { pass: self, device, session: Some(session), warnings: Vec::new() })
    }
}

impl Editor<'_> {
    /// A failure whose trouble is [`Trouble::CommandFailed`] is the device's own refusal. After a
    /// broken session, nobody knows whether the step was taken.
    pub async fn take<T>(&mut self, step: Step<T>) -> Result<T, Failure> {
        let (pass, name) = (self.pass, Some(self.device.name.as_str()));
        let mut session =
            self.session.take().ok_or_else(|| Failure::new("the session had ended", "try again"))?;
        pass.record(Event::Sent, name, Some(&step.name), None).map_err(Failure::of_state)?;
        if step.commits {
            pass.trail.sync().map_err(Failure::of_state)?;
        }
        let time = self.device.command_timeout() * if step.is_slow { SLOW } else { 1 };
        let outcome =
            match session.channel.call(self.device, &step.request, time, pass.gate.most_reply_bytes).await {
                Ok(reply) => {
                    self.session = Some(session);
                    off_the_loop(reply.len(), || self.judge(&step, &reply))
                }
                Err((fault, _)) => Err(pass.explain(fault)),
            };
        let failure = outcome.as_ref().err().map(|failure| failure.cause.as_str());
        _ = pass.record(
            if failure.is_some() { Event::Failed } else { Event::Answered },
            name,
            Some(&step.name),
            failure,
        );
        outcome
    }

    pub async fn take_guarded(&mut self, _: &Warrant, step: Guarded) -> Result<(), Failure> {
        self.take(step.0).await
    }

    fn judge<T>(&mut self, step: &Step<T>, reply: &str) -> Result<T, Failure> {
        let reply = Reply::parse(reply).map_err(|cause| Failure::new(cause.to_string(), "try again"))?;
        let quoted = |words: &[String]| -> Vec<String> {
            let quote = |words: &String| self.mask(words.clone()).cut(300).to_string();
            let more = words.len().checked_sub(MOST_QUOTED).filter(|&more| more > 0);
            words
                .iter()
                .take(MOST_QUOTED)
                .map(quote)
                .chain(more.map(|more| format!("and {more} more")))
                .collect()
        };
        let (errors, warnings) = (quoted(&reply.errors), quoted(&reply.warnings));
        let said = match (step.outcome)(&reply) {
            _ if !errors.is_empty() => errors.join("; "),
            Some(outcome) => {
                self.warnings.extend(warnings);
                return Ok(outcome);
            }
            None => ["no sign of success".into()].into_iter().chain(warnings).collect::<Vec<_>>().join("; "),
        };
        Err(Failure::of(Trouble::CommandFailed, format!("`{}` failed: {said}", step.name), ""))
    }

    /// Even where masking is off, since this is stored and shown to approvers. It has no fingerprints,
    /// or a preview could test guesses at a secret against one.
    pub fn mask(&self, text: String) -> Masked {
        let credentials = self.session.as_ref().map_or(&[][..], |session| &session.credentials);
        off_the_loop(text.len(), || {
            self.pass.gate.always_masking.mask(text, Origin { credentials, ..Origin::default() })
        })
    }

    /// A keyed hash, which tells nothing of a secret in the text.
    pub fn digest(&self, text: &str) -> String {
        self.pass.gate.always_masking.digest(text)
    }
}
