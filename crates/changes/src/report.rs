//! A change in words. Only the operator's view names an address.

use netsextant_model::settings::Approval;
use netsextant_redact::Masked;
use netsextant_store::now;
use serde_json::{Value, json};

use super::{ApprovalQuestion, Change, Erased, Part, Saving, StartupRepair, State};

/// More than this would not be read in a client's dialog, or would be cut there.
const MOST_QUESTION_BYTES: usize = 16_000;

fn after_a_colon(reasons: &[&str]) -> String {
    let said: Vec<&str> = reasons.iter().copied().filter(|reason| !reason.is_empty()).collect();
    if said.is_empty() { String::new() } else { format!(": {}", said.join("; ")) }
}

impl Change {
    pub fn sole_device(&self) -> Option<&str> {
        if let [part] = &self.parts[..] { Some(&part.device) } else { None }
    }

    fn devices(&self) -> String {
        self.parts.iter().map(|part| part.device.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn cause(&self) -> &str {
        let is_ours = self.state() == State::Confirmed && self.parts.iter().all(|part| part.is_confirming);
        self.checked.as_deref().filter(|_| is_ours).unwrap_or(&self.reason)
    }

    pub fn headline(&self) -> String {
        let own = if let [part] = &self.parts[..] { part.reason.as_str() } else { "" };
        let reasons = after_a_colon(&[self.cause(), own]);
        format!("change {} on {} is {}{reasons}", self.id, self.devices(), self.state().name())
    }

    pub fn approver(&self) -> Option<String> {
        self.approved.as_ref().map(|it| match it.how {
            Approval::Client => format!("applied for {} with no approval asked (`approval: client`)", it.by),
            how => format!("approved by {} ({})", it.by, how.name()),
        })
    }

    /// None where nobody was asked.
    pub fn approved_by(&self) -> Option<&str> {
        self.approved.as_ref().filter(|it| it.how != Approval::Client).map(|it| it.by.as_str())
    }

    /// The headline, and what it means for each device.
    pub fn report(&self) -> String {
        let mut lines = vec![self.headline()];
        match (self.state(), &self.parts[..]) {
            (State::Previewed, _) if self.mode == Approval::Client => lines.push("Nothing has been changed.".into()),
            (State::Previewed, _) => lines.push(format!(
                "Nothing has been changed: it needs approval. The operator runs `netsextant approve {}` in a terminal{}, \
                 within {} min; then repeat the `write_` call.",
                self.id,
                if self.caller.grant.is_some() { ", or an approver uses this server's web page" } else { "" },
                self.minutes_left()
            )),
            (State::Approved, _) => lines.push("Nothing has been changed yet; repeat the `write_` call.".into()),
            (State::Refused | State::Expired, _) => lines.push("Nothing was changed.".into()),
            (_, [part]) => lines.push(self.meaning(part)),
            (_, parts) => lines.extend(parts.iter().map(|part| {
                let reason = after_a_colon(&[&part.reason]);
                format!("{} is {}{reason}. {}", part.device, part.state.name(), self.meaning(part))
            })),
        }
        if self.state().is_under_way() {
            lines.push("The work goes on; repeat the call for the outcome.".into());
        } else if !self.losses.is_empty() {
            lines.push("Lost while it was live:".into());
            lines.extend(self.losses.iter().map(|loss| format!("  {}: {}", loss.entry, loss.change)));
            lines.push(
                "If the user intends a loss, preview again with its words before the colon in `expect_loss`. A \
                 declared link or session covers its far end and the routes through it."
                    .into(),
            );
        }
        if !self.state().is_waiting() {
            self.parts.iter().for_each(|part| lines.extend(part.findings()));
        }
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }

    fn meaning(&self, part: &Part) -> String {
        let timer = match part.due - now() {
            ..=0 => "The device's own timer is due to have undone it".into(),
            left => format!("Unless it is confirmed, the device undoes it in about {left} s"),
        };
        match part.state {
            State::Arming if part.due == 0 => "Nothing is live yet.".into(),
            State::Arming | State::Armed | State::Confirming | State::Reverting => {
                format!("It may be live. {timer}.")
            }
            State::Confirmed if part.edit().is_some() => {
                format!("It is live, with no timer, as read back from the device. {}", part.saving_in_words())
            }
            State::Reverted => part.rollback_in_words(),
            State::Refused => "Nothing was changed there.".into(),
            State::Unknown if !part.is_given_up => format!(
                "It may be live. {timer}. No other change is made there until it is read back: repeat the call to try \
                 again, or have the operator look at the device and run `netsextant reject {}`.",
                self.id
            ),
            _ => String::new(),
        }
    }

    pub fn minutes_left(&self) -> i64 {
        (self.expires - now() + 30).max(0) / 60
    }

    /// How it will be judged.
    pub fn terms(&self) -> String {
        if self.parts.iter().any(|part| part.edit().is_none()) {
            return String::new();
        }
        let mut text = match self.settle_seconds {
            None => "It is confirmed if a new session gets in after the commit.".into(),
            Some(seconds) => format!(
                "It is confirmed if, {seconds} s after it is live, a new session gets in and no link, VLAN, session, route, \
                 label, VNI, MLAG or gateway has been lost, there or on a neighbouring device."
            ),
        };
        text += &format!(" If not, it is undone, within {} min.", self.minutes);
        if let [canary, _, ..] = &self.parts[..] {
            text +=
                &format!(" {} goes first, and is checked alone. A failure undoes it on all.", canary.device);
        }
        if self.parts.iter().filter_map(Part::edit).any(|edit| edit.needs_saving) {
            text += match self.saves {
                true => {
                    " Once confirmed, it is saved to start-up, unless that would save an edit that is not shown here."
                }
                false => " It is not saved to start-up.",
            };
        }
        if !self.expected.is_empty() {
            text += "\nThese losses are declared, and will not undo it; nor will what is lost through them:";
            text.extend(self.expected.iter().map(|expected| format!("\n  {expected}")));
        }
        text
    }

    /// All that an approval covers, but for the addresses.
    pub fn for_approver(&self) -> String {
        let mut sections = vec![format!("Change {} on {}", self.id, self.devices())];
        for part in &self.parts {
            let title = if self.parts.len() > 1 { format!("=== {}\n", part.device) } else { String::new() };
            let warnings: String =
                part.warnings.iter().map(|warning| format!("\nThe device warned: {warning}")).collect();
            sections.push(format!("{title}{}{warnings}", part.description));
        }
        sections.push(self.terms());
        sections.join("\n\n").trim_end().replace(|c: char| c.is_control() && c != '\n', " ")
    }

    pub fn question(&self) -> Option<ApprovalQuestion> {
        let challenge = self
            .challenge
            .as_ref()
            .filter(|_| self.state() == State::Previewed && self.mode == Approval::Ask)?;
        let text = Some(self.for_approver()).filter(|text| text.len() <= MOST_QUESTION_BYTES)?;
        Some(ApprovalQuestion { text, token: format!("{} {challenge}", self.id) })
    }

    /// One for each device.
    pub fn rows(&self) -> Vec<Value> {
        let row = |part: &Part| {
            json!({
                "preview_id": self.id,
                "change_state": self.state(),
                "device": part.device,
                "state": part.state,
                "reason": after_a_colon(&[self.cause(), &part.reason]).trim_start_matches(": "),
                "saved": match part.saving {
                    Some(Saving::Saved | Saving::Needless) => Some(true),
                    Some(Saving::Sent | Saving::Unsure(_)) => None,
                    _ => Some(false),
                },
                "created": self.created_at(),
                "confirm_minutes": self.minutes,
                "approved_by": self.approved_by(),
                "description": part.description,
                "difference": part.seen.difference.as_ref().or(part.edit().and_then(|edit| edit.difference.as_ref())),
                "aftermath": part.aftermath_as_json(),
                "warnings": part.warnings,
                "expect_loss": self.expected.iter().map(ToString::to_string).collect::<Vec<_>>(),
                "losses": self.losses,
            })
        };
        self.parts.iter().map(row).collect()
    }

    pub fn created_at(&self) -> String {
        jiff::Timestamp::from_second(self.created).map(|time| time.to_string()).unwrap_or_default()
    }
}

impl Part {
    fn rollback_in_words(&self) -> String {
        let seen = &self.seen;
        let mut sentences: Vec<String> = Vec::new();
        if seen.kept.is_some() {
            sentences.push(
                "Someone else edited it meanwhile, and the edit that is shown as kept is still there.".into(),
            );
        }
        if seen.erased.is_some() {
            sentences.push(
                "The rollback also erased an edit that someone else made meanwhile. Its lines are shown, so that \
                 they can be entered again."
                    .into(),
            );
        }
        if seen.was_rolled_back_unseen {
            sentences.push(
                "The device put its whole configuration back by itself, so any edit that someone made since our \
                 last look is gone too."
                    .into(),
            );
        }
        sentences.extend(seen.startup.as_ref().map(|repair| match repair {
            StartupRepair::Mended => {
                "It had been saved to start-up while it was live; start-up has been saved again without it.".into()
            }
            StartupRepair::Failed { why, .. } => format!(
                "It was saved to start-up while it was live, so a restart would bring it back. Start-up could not be \
                 mended: {why}. Have the operator look at the device, and save by hand."
            ),
            StartupRepair::Doubtful { .. } => "Start-up was written meanwhile, and differs from what is running, so a \
                restart may bring the change back. It could not be mended: have the operator look, and save by hand."
                .into(),
            StartupRepair::Unread => {
                "Start-up could not be read: if anyone saved while the change was live, it is still there.".into()
            }
        }));
        if sentences.is_empty() {
            return "The configuration is as it was before, as read back from the device.".into();
        }
        let caveats = sentences.join(" ");
        format!("The change is gone from the running configuration, as read back from the device. {caveats}")
    }

    /// What a rollback did to other people's edits and left in start-up, each with its title.
    pub fn aftermath(&self) -> Vec<(&'static str, &Masked)> {
        if self.state != State::Reverted {
            return Vec::new();
        }
        let kept = self.seen.kept.as_ref().map(|lines| ("someone else's edit, kept", lines));
        let erased = self.seen.erased.as_ref().map(|erased| match erased {
            Erased::Theirs(lines) => ("someone else's edit, erased by the rollback", lines),
            Erased::WithOurs(lines) => {
                ("erased by the rollback: this change, and someone else's edit", lines)
            }
        });
        let startup = match &self.seen.startup {
            Some(StartupRepair::Failed { difference, .. } | StartupRepair::Doubtful { difference }) => {
                Some(("what a restart would change", difference))
            }
            _ => None,
        };
        [kept, erased, startup].into_iter().flatten().collect()
    }

    pub fn aftermath_as_json(&self) -> Value {
        self.aftermath().into_iter().map(|(title, lines)| json!({"title": title, "lines": lines})).collect()
    }

    fn saving_in_words(&self) -> String {
        match &self.saving {
            Some(Saving::Saved) => "It is saved to start-up.".into(),
            Some(Saving::Needless) => "It is saved: the device boots with what is committed.".into(),
            Some(Saving::NotSaved(why)) => {
                format!("It is not saved to start-up, so a restart would undo it: {why}.")
            }
            Some(Saving::Unsure(why)) => format!("Whether it was saved to start-up is not known: {why}."),
            _ => "It is not yet saved to start-up.".into(),
        }
    }

    fn findings(&self) -> Vec<String> {
        let mut lines: Vec<String> =
            self.warnings.iter().map(|it| format!("{} warned: {it}", self.device)).collect();
        if self.seen.difference.as_ref().is_some_and(|it| it.as_str().is_empty()) {
            lines.push(format!("On {}, the lines changed nothing.", self.device));
        }
        lines
    }
}
