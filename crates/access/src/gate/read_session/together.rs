//! Sending the reads that are known to follow along with the one that is asked for, where the device takes several
//! at once: as one eAPI request, or on several SSH channels to a shell.

use std::collections::HashMap;

use jiff::Timestamp;
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_model::time::Period;
use netsextant_platforms::Read;
use netsextant_platforms::state::Absence;
use netsextant_redact::Masked;
use netsextant_store::audit::Event;

use super::ReadSession;

#[derive(Default)]
pub struct Together {
    expected: Vec<Read>,
    /// By command, those that have come and have not been asked for yet.
    replies: HashMap<String, (Result<Masked, Failure>, Period)>,
    /// Such a read has been answered by itself, so the login works and the account may send it.
    is_proven: bool,
    has_failed: bool,
}

impl Together {
    pub fn take_reply(&mut self, read: &Read) -> Option<(Result<Masked, Failure>, Period)> {
        self.replies.remove(read.wire())
    }
}

impl ReadSession<'_> {
    /// Names the reads that are sure to follow, in place of those named before.
    pub fn expect(&mut self, reads: impl IntoIterator<Item = Read>) {
        let (deny, together) = (&self.audited.gate.deny, &mut self.together);
        together.expected.clear();
        for read in reads {
            let is_shared =
                || self.audited.replies.iter().any(|it| it.reply(&self.device.name, read.wire()).is_some());
            let is_known = together.replies.contains_key(read.wire())
                || together.expected.iter().any(|it| it.wire() == read.wire());
            if !is_known && !is_shared() && deny.check(&read).is_ok() {
                together.expected.push(read);
            }
        }
    }

    /// Starts afresh. Of the refusals that nobody has asked for, a denial is still a failure.
    pub(super) fn drop_unused_replies(&mut self) {
        self.record_refusal();
        for (command, (reply, _)) in std::mem::take(&mut *self.together).replies {
            let Err(failure) = reply else { continue };
            self.note_failure(Some(&command), &failure);
            if failure.refusal.as_deref().is_some_and(|words| Absence::of_refusal(words).is_none()) {
                self.record_refusal();
            } else {
                self.excuse_refusal();
            }
        }
    }

    pub(super) fn note_answered(&mut self, read: &Read) {
        self.together.is_proven |= self.session.as_ref().is_some_and(|it| it.most_at_once(read) > 1);
    }

    /// `read` first, and then the expected ones that can go with it. Empty if it is to go alone.
    fn companions(&mut self, read: &Read) -> Vec<Read> {
        let Together { expected, is_proven, has_failed, .. } = &mut *self.together;
        let was_expected = expected.extract_if(.., |it| it.wire() == read.wire()).count() > 0;
        // A recording keeps each reply with its own notes.
        let may = was_expected && *is_proven && !*has_failed && self.audited.capture.is_none();
        let Some(session) = self.session.as_ref().filter(|_| may) else { return Vec::new() };
        let is_alike =
            |it: &mut Read| session.most_at_once(it) > 1 && it.asks_for_json() == read.asks_for_json();
        let others: Vec<Read> =
            expected.extract_if(.., is_alike).take(session.most_at_once(read) - 1).collect();
        if others.is_empty() { others } else { [vec![read.clone()], others].concat() }
    }

    /// Fails only where the device must be left alone. After any other fault each read goes by itself, so that a
    /// slow or large one costs no other its reply.
    pub(super) async fn read_with_companions(&mut self, read: &Read) -> Result<(), Failure> {
        let reads = self.companions(read);
        let Some(mut session) = self.session.take_if(|_| !reads.is_empty()) else { return Ok(()) };
        reads.iter().try_for_each(|read| self.begin(Event::Sent, Some(read)))?;
        let (gate, start) = (&self.audited.gate, Timestamp::now());
        let outcome = session.run_together(&gate.dialer, self.device, &reads, gate.most_reply_bytes).await;
        let period = Period::since(start);
        let outputs = match outcome {
            Ok(outputs) => outputs,
            Err(fault) => {
                self.together.has_failed = true;
                self.is_lost = matches!(fault.kind, FailureKind::LoginRejected | FailureKind::EnableRejected);
                let failure = self.audited.explain(fault);
                if self.is_lost {
                    return self.conclude(Err(failure), None, "");
                }
                self.is_midway = false;
                self.record_harmless(Event::Failed, None, &failure.cause);
                return Ok(());
            }
        };
        // Only eAPI leaves commands out by design, after one that it refused.
        self.together.has_failed = read.is_through_shell() && outputs.iter().any(Option::is_none);
        let (count, mut left_out) = (reads.len(), Vec::new());
        for (read, output) in reads.into_iter().zip(outputs) {
            let Some(output) = output else {
                self.record_harmless(Event::Cancelled, Some(read.wire()), "it gave nothing among the others");
                left_out.push(read);
                continue;
            };
            let reply = self.judge(&read, output, &session);
            // A refusal is recorded when it is asked for, by a caller who knows what it means.
            if let Ok(text) = &reply {
                let summary = format!("{} bytes, as one of {count}", text.as_str().len());
                _ = self.record(Event::Answered, Some(&read), Some(&summary));
            }
            self.together.replies.insert(read.wire().into(), (reply, period));
        }
        // The first of them may be the reason, so it goes alone.
        self.together.expected.splice(..0, left_out.into_iter().skip(1));
        (self.session, self.is_midway) = (Some(session), false);
        Ok(())
    }
}
