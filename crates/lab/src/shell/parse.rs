//! Walking the grammar along a line: to run it, to explain it, or to complete it.

use netsextant_inventory::lab::{DeviceType, rules};
use netsextant_model::device::HostKeyPolicy;
use netsextant_model::names::{excerpt, nearest};

use super::grammar::{Command, FIELDS, Mode, RULES, Rule, Section, Slot, Word};

/// The names that exist for a slot, given the values before it.
pub type Names<'a> = &'a dyn Fn(Slot, &[String]) -> Vec<String>;

#[derive(Debug, PartialEq, Eq)]
pub enum Mistake {
    Unknown(String),
    Ambiguous(String),
    Incomplete,
    /// At this offset into the line, perhaps with a reason.
    Invalid(usize, Option<String>),
}

/// Something that may come next.
#[derive(PartialEq, Eq)]
pub struct Choice {
    pub token: String,
    pub description: &'static str,
    /// The token, such as `<name>`, only stands for what is to be typed.
    is_placeholder: bool,
}

impl Choice {
    fn literal(token: impl Into<String>, description: &'static str) -> Self {
        Self { token: token.into(), description, is_placeholder: false }
    }

    fn placeholder(token: &str, description: &'static str) -> Self {
        Self { token: token.into(), description, is_placeholder: true }
    }
}

/// The rules that the words so far fit.
struct Walk {
    rules: Vec<&'static Rule>,
    depth: usize,
    values: Vec<String>,
    took_the_rest: bool,
}

fn tokens(line: &str) -> Vec<(usize, &str)> {
    line.split_whitespace().map(|token| (token.as_ptr().addr() - line.as_ptr().addr(), token)).collect()
}

/// A password as it is shown and typed: in quotes if it holds a space. In any other, a quote is a letter.
pub fn quoted(password: &str) -> String {
    if password.contains(char::is_whitespace) {
        serde_json::Value::from(password).to_string()
    } else {
        password.to_owned()
    }
}

fn unquoted(typed: &str) -> Option<String> {
    serde_json::from_str::<String>(typed.trim_end()).ok().filter(|it| it.contains(char::is_whitespace))
}

fn starts(word: &str, typed: &str) -> bool {
    word.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed))
}

pub fn parse(mode: &Mode, line: &str, names: Names) -> Result<(Command, Vec<String>), Mistake> {
    let walk = Walk::along(mode, line, names)?;
    Ok((walk.command().ok_or(Mistake::Incomplete)?, walk.values))
}

/// For `?`: after a space, what may follow; on a token, what that may be.
pub fn help(mode: &Mode, line: &str, names: Names) -> Result<Vec<Choice>, Mistake> {
    let (start, partial) = last_token(line);
    let before = Walk::along(mode, &line[..start], names)?;
    let all = before.choices(names);
    let is_whole = |choice: &Choice| {
        choice.token == partial
            || (choice.token.eq_ignore_ascii_case(partial) && before.has_key(&choice.token))
    };
    let (mut choices, walk): (Vec<Choice>, _) = match all.iter().position(is_whole) {
        _ if partial.is_empty() => (all, Some(before)),
        Some(place) => (all.into_iter().skip(place).take(1).collect(), Some(Walk::along(mode, line, names)?)),
        None => {
            let (listed, free): (Vec<Choice>, Vec<Choice>) =
                all.into_iter().partition(|choice| !choice.is_placeholder);
            let matches: Vec<Choice> =
                listed.into_iter().filter(|choice| before.offers(choice, partial)).collect();
            let walk = matches.is_empty().then(|| Walk::along(mode, line, names)).transpose()?;
            (matches.into_iter().chain(free).collect(), walk)
        }
    };
    choices.extend(walk.and_then(|walk| walk.command()).map(|_| Choice::placeholder("<cr>", "")));
    Ok(choices)
}

/// For Tab: where the last token starts, and what it may become.
pub fn completions(mode: &Mode, line: &str, names: Names) -> (usize, Vec<String>) {
    let (start, partial) = last_token(line);
    let Ok(walk) = Walk::along(mode, &line[..start], names) else { return (start, Vec::new()) };
    let choices = walk
        .choices(names)
        .into_iter()
        .filter(|choice| !choice.is_placeholder && walk.offers(choice, partial));
    (start, choices.map(|choice| choice.token).collect())
}

fn last_token(line: &str) -> (usize, &str) {
    tokens(line).pop().filter(|_| !line.ends_with(char::is_whitespace)).unwrap_or((line.len(), ""))
}

/// Where a password starts in the line, even if its keyword is mistyped or in the wrong mode.
pub fn password_at(line: &str) -> Option<usize> {
    let [(_, first), (value, _), ..] = tokens(line)[..] else { return None };
    let keywords = ["password", "enable-password"];
    (keywords.iter().any(|keyword| starts(keyword, first)) || nearest(first, keywords).is_some())
        .then_some(value)
}

/// Whether the line was meant to start a device or a jump host, even if its keyword is mistyped.
pub fn starts_an_entry(mode: &Mode, line: &str) -> bool {
    // In a device, `jump-host` is a field.
    let count = if matches!(mode, Mode::Entry(Section::AccessDevice, _)) { 1 } else { 2 };
    let (first, keywords) =
        (line.split_whitespace().next().unwrap_or("-"), &["device", "jump-host"][..count]);
    keywords.iter().any(|keyword| starts(keyword, first))
        || nearest(first, keywords.iter().copied()).is_some()
}

pub fn may_name_a_field(line: &str) -> bool {
    let word = line.split_whitespace().find(|word| !word.eq_ignore_ascii_case("no"));
    word.is_some_and(|word| FIELDS.iter().any(|(keyword, ..)| starts(keyword, word)))
}

impl Walk {
    fn along(mode: &Mode, line: &str, names: Names) -> Result<Self, Mistake> {
        let rules = RULES.iter().filter(|rule| (rule.applies)(mode)).collect();
        let mut walk = Self { rules, depth: 0, values: Vec::new(), took_the_rest: false };
        for (offset, token) in tokens(line) {
            let word = walk.word_for(offset, token, names)?;
            walk.rules.retain(|rule| rule.words.get(walk.depth) == Some(&word));
            walk.depth += 1;
            match word {
                Word::Value(Slot::RestOfLine) => {
                    walk.values.push(line[offset..].trim_end().to_owned());
                    return Ok(Self { took_the_rest: true, ..walk });
                }
                Word::Value(slot @ Slot::Field("password" | "enable_password", _))
                    if let Some(password) = unquoted(&line[offset..]) =>
                {
                    check(slot, &password).map_err(|reason| Mistake::Invalid(offset, Some(reason)))?;
                    walk.values.push(password);
                    return Ok(walk);
                }
                Word::Value(slot) => {
                    check(slot, token).map_err(|reason| Mistake::Invalid(offset, Some(reason)))?;
                    walk.values.push(token.to_owned());
                }
                Word::Key(..) => {}
            }
        }
        Ok(walk)
    }

    fn next_words(&self) -> Vec<Word> {
        let mut words = Vec::new();
        for word in self.rules.iter().filter_map(|rule| rule.words.get(self.depth)) {
            if !words.contains(word) {
                words.push(*word);
            }
        }
        words
    }

    fn word_for(&self, offset: usize, token: &str, names: Names) -> Result<Word, Mistake> {
        let next = self.next_words();
        let keys: Vec<Word> = next
            .iter()
            .copied()
            .filter(|word| matches!(word, Word::Key(key, _) if starts(key, token)))
            .collect();
        let exact = keys.iter().find(|word| matches!(word, Word::Key(key, _) if key.len() == token.len()));
        let slot = next.iter().find_map(|word| if let Word::Value(slot) = word { Some(*slot) } else { None });
        let shown = || excerpt(token, 40);
        match (exact, &keys[..], slot) {
            (Some(word), ..) | (None, [word], _) => Ok(*word),
            (None, [], Some(slot)) => Ok(Word::Value(slot)),
            (None, [], None) if self.depth == 0 => Err(Mistake::Unknown(shown())),
            (None, [], None) => Err(Mistake::Invalid(offset, None)),
            (None, _, Some(slot)) if names(slot, &self.values).iter().any(|name| name == token) => {
                Ok(Word::Value(slot))
            }
            (None, ..) => Err(Mistake::Ambiguous(shown())),
        }
    }

    fn command(&self) -> Option<Command> {
        self.rules.iter().find(|rule| rule.words.len() == self.depth).map(|rule| rule.command)
    }

    fn has_key(&self, token: &str) -> bool {
        self.next_words().iter().any(|word| {
            matches!(word, Word::Key(key, _) if *key == token)
                || matches!(word, Word::Value(Slot::Field("type", _)))
        })
    }

    /// Keywords ignore case, and names do not.
    fn offers(&self, choice: &Choice, partial: &str) -> bool {
        choice.token.starts_with(partial) || (self.has_key(&choice.token) && starts(&choice.token, partial))
    }

    fn choices(&self, names: Names) -> Vec<Choice> {
        let mut choices = Vec::new();
        for word in
            self.next_words().into_iter().chain(self.took_the_rest.then_some(Word::Value(Slot::RestOfLine)))
        {
            match word {
                Word::Key(key, description) => choices.push(Choice::literal(key, description)),
                Word::Value(slot) => {
                    let (description, placeholder) = describe(slot);
                    let listed = fixed_values(slot).unwrap_or_else(|| names(slot, &self.values));
                    let placeholder =
                        placeholder.or(listed.is_empty().then_some(("<name>", "There is none yet")));
                    choices.extend(listed.into_iter().map(|token| Choice::literal(token, description)));
                    choices.extend(
                        placeholder.map(|(token, description)| Choice::placeholder(token, description)),
                    );
                }
            }
        }
        choices
    }
}

fn fixed_values(slot: Slot) -> Option<Vec<String>> {
    let words = match slot {
        Slot::Field("type", true) => vec!["host"],
        Slot::Field("type", false) => DeviceType::all().map(DeviceType::word).collect(),
        Slot::Field("transport", true) => vec!["ssh"],
        Slot::Field("transport", false) => vec!["ssh", "telnet"],
        Slot::Field("host_key", _) => HostKeyPolicy::CHOICES.map(|(name, _)| name).into(),
        _ => return None,
    };
    Some(words.into_iter().map(String::from).collect())
}

fn check(slot: Slot, token: &str) -> Result<(), String> {
    let Slot::Field(field, _) = slot else { return Ok(()) };
    let value = rules::value(field, token)?;
    match fixed_values(slot) {
        Some(words) if !words.iter().any(|word| Some(word.as_str()) == value.as_text()) => {
            Err(format!("a jump host's {field} is {}", words.join(" or ")))
        }
        _ => Ok(()),
    }
}

/// What is said of each listed value, and what stands for one that is typed freely.
fn describe(slot: Slot) -> (&'static str, Option<(&'static str, &'static str)>) {
    let free = |token, description| ("", Some((token, description)));
    match slot {
        Slot::Definition { may_be_new, .. } => {
            ("Existing definition", may_be_new.then_some(("<name>", "Create a definition")))
        }
        Slot::Entry { may_be_new, .. } => {
            ("Existing entry", may_be_new.then_some(("<name>", "Create an entry")))
        }
        Slot::SelectedReference => ("Selected reference", None),
        Slot::Field("type", _) => ("Device type", None),
        Slot::Field("transport", _) => ("Transport", None),
        Slot::Field("host_key", _) => ("Policy", None),
        Slot::Field("jump_host", _) => ("Jump host of this access-info", None),
        Slot::Field("address", _) => free("<address>", "IP address or host name"),
        Slot::Field("port", _) => free("<1-65535>", "Port number"),
        Slot::Field("username", _) => free("<username>", "Login name"),
        Slot::Field(..) => {
            free("<password>", "In double quotes if it has a space; Ctrl-V first types a ? in it")
        }
        Slot::RestOfLine => free("<text>", "The rest of the line"),
        Slot::LogDevice => ("Device with logs", None),
        Slot::LogFile => ("Log file", None),
        Slot::MonitoredDevice => ("Device", None),
    }
}
