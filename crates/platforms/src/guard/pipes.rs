//! The pipes of a command: formats go to the device, filters stay with us, the rest is refused.

use netsextant_core::Platform;
use netsextant_core::filter::{self, Case, Filter};
use netsextant_core::names::excerpt;

use super::{Refusal, abbreviates};
use crate::profile;
use crate::profile::Pipes;

const FILTERS: [&str; 8] = ["include", "exclude", "except", "begin", "section", "match", "count", "last"];
/// After a `|` with no space around it, these are taken for pipes, not for words of a pattern.
const WRITING_PIPES: [&str; 9] =
    ["redirect", "append", "tee", "save", "file", "utility", "email", "request", "vsh"];

/// The command before its first pipe, and each pipe after it.
pub fn split(command: &str, pipes: Pipes) -> Result<(&str, Vec<String>), Refusal> {
    let (head, mut rest) = command.split_once('|').map_or((command, None), |(head, rest)| (head, Some(rest)));
    if head.matches('"').count() % 2 == 1 {
        return Err(Refusal::OpenQuote);
    }
    let mut stages = Vec::new();
    while let Some(text) = rest {
        let mut quoted = false;
        let end = text.char_indices().find(|&(at, character)| {
            quoted ^= character == '"';
            character == '|'
                && !quoted
                && (pipes == Pipes::Junos || ends_pattern(&text[..at], &text[at + 1..]))
        });
        stages.push(text[..end.map_or(text.len(), |(at, _)| at)].trim().to_owned());
        rest = end.map(|(at, _)| &text[at + 1..]);
    }
    Ok((head, stages))
}

fn ends_pattern(before: &str, after: &str) -> bool {
    let next = after.split_once(' ').map(|(word, _)| word).filter(|word| word.len() >= 3);
    !before.trim().contains(' ')
        || before.ends_with([' ', '"'])
        || after.starts_with(' ')
        || next.is_some_and(|word| WRITING_PIPES.iter().any(|pipe| abbreviates(word, pipe)))
}

/// The formats to send, and the filters to apply.
pub fn interpret(
    stages: impl Iterator<Item = String>,
    platform: Platform,
) -> Result<(Vec<&'static str>, Vec<Filter>), Refusal> {
    let pipes = profile(platform).reads.pipes;
    let (mut formats, mut filters, mut mismatch) = (Vec::new(), Vec::new(), None);
    for stage in stages {
        let (name, argument) =
            stage.split_once(' ').map_or((&*stage, ""), |(name, rest)| (name, rest.trim()));
        // On Junos `| s` is `save`.
        let known = FILTERS
            .into_iter()
            .find(|known| abbreviates(name, known))
            .filter(|_| pipes != Pipes::Junos || name != "s");
        if let Some(known) = known {
            filters.push(filter(known, argument, pipes)?);
        } else if let Some(format) = format(&stage, platform) {
            formats.push(format);
        } else if Platform::ALL.into_iter().any(|other| format(&stage, other).is_some()) {
            mismatch = Some(Refusal::NoSuchFormat(platform, stage));
        } else if !(name.len() >= 3 && abbreviates(name, "no-more") && argument.is_empty()) {
            return Err(Refusal::Pipe(excerpt(name, 40)));
        }
    }
    mismatch.map_or(Ok((formats, filters)), Err)
}

fn format(stage: &str, platform: Platform) -> Option<&'static str> {
    let typed: Vec<&str> = stage.split_whitespace().collect();
    let spells = |full: &str| {
        full.split(' ').count() == typed.len()
            && typed.iter().zip(full.split(' ')).all(|(word, full)| abbreviates(word, full))
    };
    profile(platform).reads.formats.iter().find(|(full, _)| spells(full)).map(|&(_, sent)| sent)
}

fn filter(name: &'static str, argument: &str, pipes: Pipes) -> Result<Filter, Refusal> {
    let pattern = || {
        let source = argument.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(argument);
        match pipes {
            _ if source.is_empty() => Err(Refusal::PipeArgument(name, "a pattern")),
            Pipes::Junos => Ok(filter::pattern(source, Case::Ignored)?),
            Pipes::Cisco => Ok(filter::pattern(source, Case::Exact)?),
            Pipes::CiscoWithUnderscore => Ok(filter::pattern(&expand_underscores(source), Case::Exact)?),
        }
    };
    Ok(match name {
        "include" | "match" => Filter::Include(pattern()?),
        "exclude" | "except" => Filter::Exclude(pattern()?),
        "begin" => Filter::Begin(pattern()?),
        "section" => Filter::Section(pattern()?),
        "count" => Filter::Count((!argument.is_empty()).then(pattern).transpose()?),
        _ if argument.is_empty() => Filter::Last(10),
        _ => Filter::Last(argument.parse().map_err(|_| Refusal::PipeArgument(name, "a number of lines"))?),
    })
}

fn expand_underscores(source: &str) -> String {
    let (mut expanded, mut in_class, mut escaped) = (String::new(), false, false);
    for character in source.chars() {
        match character {
            '_' if !in_class && !escaped => expanded.push_str("(?:^|$|[ ,{}()_])"),
            _ => expanded.push(character),
        }
        in_class = if escaped { in_class } else { character == '[' || (in_class && character != ']') };
        escaped = !escaped && character == '\\';
    }
    expanded
}
