//! The read guard. A [`Read`] can be made only here, from a command that passed, or from a
//! platform's own fixed commands; and a session sends nothing else.

mod actions;
mod deny;
mod pipes;
#[cfg(test)]
mod tests;
mod words;

use netsextant_model::Platform;
use netsextant_model::pattern::PatternError;
use netsextant_model::xml::Tag;
use netsextant_redact::filter::Filter;

pub use self::deny::DenyList;
pub(crate) use self::deny::spellings;
use crate::profile;
pub use crate::profile::Hazard;

pub const MOST_COMMAND_BYTES: usize = 500;
const JSON_PIPE: &str = " | json";

#[derive(Clone, Debug)]
pub struct Read {
    wire: String,
    through_shell: bool,
    is_probe: bool,
    rpc: Option<Tag>,
    filters: Vec<Filter>,
}

impl Read {
    pub(crate) fn cli(command: &'static str) -> Self {
        Self::composed(command.to_owned())
    }

    /// `command` must hold nothing from outside the program but numbers, addresses and checked names.
    pub(crate) fn composed(command: String) -> Self {
        Self { wire: command, through_shell: false, is_probe: false, rpc: None, filters: Vec::new() }
    }

    /// The same, for a ping or a traceroute.
    pub(crate) fn probe(command: String) -> Self {
        Self { is_probe: true, ..Self::composed(command) }
    }

    /// The same, for a shell.
    pub(crate) fn shell(script: String) -> Self {
        Self { through_shell: true, ..Self::composed(script) }
    }

    /// A NETCONF request, and the command that would ask the same.
    pub(crate) fn of_rpc(request: Tag, command: String) -> Self {
        Self { rpc: Some(request), ..Self::composed(command) }
    }

    /// Whether the start of its reply is of use without the end.
    pub fn is_probe(&self) -> bool {
        self.is_probe
    }

    /// Sent in place of [`Self::wire`].
    pub fn rpc(&self) -> Option<&Tag> {
        self.rpc.as_ref()
    }

    /// What is sent to the device.
    pub fn wire(&self) -> &str {
        &self.wire
    }

    pub fn is_through_shell(&self) -> bool {
        self.through_shell
    }

    /// For an API that takes the format apart from the command.
    pub fn without_json(&self) -> &str {
        self.wire.strip_suffix(JSON_PIPE).unwrap_or(&self.wire)
    }

    pub fn with_json(self) -> Self {
        Self { wire: format!("{}{JSON_PIPE}", self.without_json()), ..self }
    }

    pub fn asks_for_json(&self) -> bool {
        self.wire.ends_with(JSON_PIPE)
    }

    pub fn is_of_running_config(&self) -> bool {
        self.wire.split(' ').nth(1).is_some_and(|word| word.len() > 1 && abbreviates(word, "running-config"))
    }

    /// What we apply to the masked reply.
    pub fn filters(&self) -> &[Filter] {
        &self.filters
    }

    pub fn then(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is longer than {MOST_COMMAND_BYTES} bytes")]
    TooLong,
    #[error("it holds a control character or a line break; give each command as an item of its own")]
    ControlCharacter,
    #[error("it holds `{0}`; to look for that in the output, use `match`")]
    Character(char),
    #[error("a quote is not closed")]
    OpenQuote,
    #[error("only `show` commands are reads")]
    NotShow,
    #[error("{0}")]
    Hazard(Hazard),
    #[error(
        "`{typed}` can stand for `{keyword}`, with which a `show` does more than read; leave it out, or write \
         in full the word that you mean"
    )]
    Action { typed: String, keyword: &'static str },
    #[error("it would have the device test a guess at a secret; ask for less and filter with `| include`")]
    SecretProbe,
    #[error(
        "`| {0}` is not a display filter (include, exclude, begin, section, match, except, count, last) or a format; \
         put a pattern that holds `|` in double quotes"
    )]
    Pipe(String),
    #[error("`| {0}` needs {1}")]
    PipeArgument(&'static str, &'static str),
    #[error("{0}")]
    Pattern(#[from] PatternError),
    #[error("the operator's `deny_commands` forbids it")]
    Denied,
    #[error("{0} has no `| {1}`")]
    NoSuchFormat(Platform, String),
    #[error("linux hosts take no free-form command")]
    NoCli,
}

impl Refusal {
    /// Whether the command is harmless, and only does not suit this platform.
    pub fn is_mismatch(&self) -> bool {
        matches!(self, Self::NoSuchFormat(..) | Self::NoCli)
    }
}

pub fn check(platform: Platform, command: &str) -> Result<Read, Refusal> {
    let profile = profile(platform);
    let command = command.trim_matches(' ');
    if profile.dialect.is_none() {
        return Err(Refusal::NoCli);
    } else if command.len() > MOST_COMMAND_BYTES {
        return Err(Refusal::TooLong);
    } else if command.chars().any(char::is_control) {
        return Err(Refusal::ControlCharacter);
    } else if let Some(character) = command.chars().find(|c| ">;?".contains(*c)) {
        return Err(Refusal::Character(character));
    }
    let (head, stages) = pipes::split(command, profile.reads.pipes)?;
    let (mut wire, own_filter) = words::check(head, &profile.reads)?;
    let (formats, filters) = pipes::interpret(own_filter.into_iter().chain(stages), platform)?;
    for format in formats {
        if !wire.ends_with(&format!(" {format}")) {
            wire = format!("{wire} {format}");
        }
    }
    Ok(Read { filters, ..Read::composed(wire) })
}

/// Whether `typed` is `keyword`, or a start of it.
pub(crate) fn abbreviates(typed: &str, keyword: &str) -> bool {
    !typed.is_empty() && keyword.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed))
}
