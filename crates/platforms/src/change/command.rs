//! One thing said to a device during a change, and how its reply is judged.

use super::{Lines, ReadBack};
use crate::cli::prompt::LOG_MESSAGE;
use crate::cli::{Mode, Prompt};

type Judge = Box<dyn Fn(&str) -> Result<Vec<String>, Objection> + Send + Sync>;

/// It can be made only here, so a session sends nothing but a procedure's own words and checked lines.
#[non_exhaustive]
pub struct ConfigCommand {
    /// It may hold a secret.
    pub text: String,
    /// For messages and the audit log.
    pub name: String,
    pub channel: Channel,
    pub when: When,
    pub lands: Lands,
    /// The one question that may be answered, by words that it holds, and the answer. It may come often.
    pub answer: Option<(&'static str, &'static str)>,
    /// It may take minutes.
    pub is_slow: bool,
    /// It may change what the device does.
    pub commits: bool,
    /// Its place among the lines of a change, from 0.
    pub line: Option<usize>,
    /// For a reply that is no refusal, the warnings in it.
    pub judge: Judge,
    pub read_back: Option<Box<ReadBack>>,
}

/// Commands that make nothing live.
pub struct Harmless(pub(crate) Vec<ConfigCommand>);

/// Commands that make a change live, confirm it or save it. A session takes them only with a permit.
pub struct Guarded(pub(crate) Vec<ConfigCommand>);

/// Commands that take a change back. They need no permit, since recovery has none.
pub struct Undo(pub(crate) Vec<ConfigCommand>);

impl Harmless {
    pub fn commands(&self) -> &[ConfigCommand] {
        &self.0
    }
}

impl Guarded {
    pub fn commands(&self) -> &[ConfigCommand] {
        &self.0
    }
}

impl Undo {
    pub fn commands(&self) -> &[ConfigCommand] {
        &self.0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Cli,
    /// The text is a shell command of our own, and this goes to its standard input.
    Shell(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum When {
    Always,
    Configuring,
    InSubmode,
}

/// The prompt that must follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lands {
    /// The one that stood before, so that no output can pass for it.
    Unmoved,
    Outside,
    /// One of configuration mode that holds this text.
    Inside(&'static str),
}

pub struct Objection {
    /// In the device's words, not masked; or in ours, where there is a next step.
    pub words: String,
    pub next_step: Option<&'static str>,
}

impl When {
    pub fn holds_at(self, prompt: &Prompt) -> bool {
        match self {
            Self::Always => true,
            Self::Configuring => prompt.mode == Mode::Configuration,
            Self::InSubmode => prompt.mode == Mode::Configuration && !prompt.is_in("(config)"),
        }
    }
}

impl Lands {
    pub fn is_met_by(self, prompt: &Prompt) -> bool {
        match self {
            Self::Unmoved => true,
            Self::Outside => prompt.mode == Mode::Privileged,
            Self::Inside(text) => prompt.mode == Mode::Configuration && prompt.is_in(text),
        }
    }
}

impl ConfigCommand {
    pub(crate) fn new(text: impl Into<String>, lands: Lands) -> Self {
        let text = text.into();
        Self {
            name: text.clone(),
            text,
            channel: Channel::Cli,
            when: When::Always,
            lands,
            answer: None,
            is_slow: false,
            commits: false,
            line: None,
            judge: Box::new(accepts_unless_marked),
            read_back: None,
        }
    }

    /// Its output may hold any words, so only a refusal at the top counts.
    pub(crate) fn show(text: impl Into<String>) -> Self {
        let judge = |reply: &str| {
            let mut top = reply.lines().map(str::trim).filter(|line| !line.is_empty()).take(3);
            let is_refusal = |line: &&str| {
                (line.starts_with("% ") || line.ends_with("authorization failed."))
                    && !LOG_MESSAGE.is_match(line)
            };
            top.find(is_refusal).map_or(Ok(Vec::new()), |line| Err(Objection::quoting(line)))
        };
        Self::new(text, Lands::Unmoved).slow().judged(judge)
    }

    /// Each of the lines. An `exit` is not sent where it would leave configuration mode.
    pub(crate) fn lines(lines: &Lines, prompt_part: &'static str) -> impl Iterator<Item = Self> {
        lines.iter().enumerate().map(move |(place, line)| Self {
            name: format!("line {}", place + 1),
            line: Some(place),
            when: if line == "exit" { When::InSubmode } else { When::Always },
            ..Self::new(line, Lands::Inside(prompt_part))
        })
    }

    pub(crate) fn end() -> Self {
        Self { when: When::Configuring, ..Self::new("end", Lands::Outside) }
    }

    /// An empty answer is Enter.
    pub(crate) fn answering(self, question: &'static str, answer: &'static str) -> Self {
        Self { answer: Some((question, answer)), ..self }
    }

    pub(crate) fn slow(self) -> Self {
        Self { is_slow: true, ..self }
    }

    pub(crate) fn committing(self) -> Self {
        Self { commits: true, ..self.slow() }
    }

    pub(crate) fn judged(
        self,
        judge: impl Fn(&str) -> Result<Vec<String>, Objection> + Send + Sync + 'static,
    ) -> Self {
        Self { judge: Box::new(judge), ..self }
    }
}

impl Objection {
    pub(crate) fn quoting(words: &str) -> Self {
        Self { words: words.trim().into(), next_step: None }
    }

    pub(crate) fn ours(words: &str, next_step: &'static str) -> Self {
        Self { words: words.into(), next_step: Some(next_step) }
    }
}

/// Not every refusal starts with `%`, and not all that does is one.
pub(crate) fn accepts_unless_marked(reply: &str) -> Result<Vec<String>, Objection> {
    const HARMLESS: [&str; 9] = [
        "warning",
        "creating vlan",
        "note:",
        "portfast has been configured",
        "portfast will be configured",
        "address(es) removed due to",
        "reference bandwidth is changed",
        "default route without gateway",
        "command accepted but obsolete",
    ];
    const REFUSING: [&str; 10] = [
        "rejected",
        "invalid",
        "bad mask",
        "error",
        "cannot ",
        "can't ",
        "already running",
        "authorization failed",
        "not allowed",
        "failed to",
    ];
    let mut warnings = Vec::new();
    for line in reply.lines().map(str::trim).filter(|line| !LOG_MESSAGE.is_match(line)) {
        let holds_any = |words: &[&str]| words.iter().any(|word| line.to_ascii_lowercase().contains(word));
        // EOS warns behind a `!`.
        if holds_any(&HARMLESS) || line.starts_with("! ") {
            warnings.push(line.to_owned());
        } else if line.starts_with('%') || holds_any(&REFUSING) {
            return Err(Objection::quoting(line));
        }
    }
    Ok(warnings)
}

/// A judge for a reply that must hold these words.
pub(crate) fn says(words: &'static str) -> impl Fn(&str) -> Result<Vec<String>, Objection> {
    move |reply| match reply.trim() {
        _ if reply.contains(words) => Ok(Vec::new()),
        "" => Err(Objection::quoting("no sign of success")),
        reply => Err(Objection::quoting(reply)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_told_from_a_warning_and_from_a_log_message() {
        for refusal in [
            "        ^\n% Invalid input detected at '^' marker.",
            "Bad mask /33 for address 10.0.0.1",
            "Command rejected: Gi1/0/6 is not a switching port.",
            "BGP is already running; AS is 65000",
            "% 10.0.0.0 overlaps with Loopback0",
        ] {
            assert!(accepts_unless_marked(refusal).is_err(), "{refusal}");
        }
        for (reply, warnings) in [
            ("*Nov 17 10:00:02.123: %PM-4-ERR_DISABLE: link-flap error detected on Gi0/1", 0),
            ("Creating a port-channel interface Port-channel 1", 0),
            ("% WARNING: Policy object prefix-set A exists! Use abort to cancel.", 1),
            ("! IP routing not enabled", 1),
            ("%Portfast has been configured on GigabitEthernet0/1 but will only\n have effect when", 1),
            ("% Interface GigabitEthernet2 IPv4 disabled and address(es) removed due to enabling VRF a", 1),
            ("% OSPF: Reference bandwidth is changed.\n Please ensure reference bandwidth is consistent", 1),
        ] {
            assert_eq!(accepts_unless_marked(reply).ok().map(|it| it.len()), Some(warnings), "{reply}");
        }
    }
}
