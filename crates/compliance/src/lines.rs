//! A rule's lines, and what they become with one device's values in them.

use std::borrow::Cow;
use std::collections::HashMap;

use netsextant_inventory::{Host, Template, VariableError};
use netsextant_platforms::configuration::with_single_spaces;
use parking_lot::Mutex;

use crate::matcher::{Matcher, Purpose};

/// Of one line, whose lists multiply.
const MOST_REPEATS: usize = 1000;
const MOST_KEPT_PATTERNS: usize = 4096;

pub struct RuleLine {
    form: Form,
    pub children: Vec<RuleLine>,
}

enum Form {
    Fixed(Line),
    WithValues {
        template: Template,
        purpose: Purpose,
        /// With a stand-in for each value.
        sample: Line,
        patterns: Mutex<HashMap<String, Matcher>>,
    },
}

/// A line with no `{{ name }}` left in it.
#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub matcher: Matcher,
    /// As `preview_rollout` would take it for any device, if it had values put in.
    pub with_names: Option<String>,
}

/// One device's variables. Each is looked up once, as that is slow.
pub struct Values<'a> {
    host: &'a Host,
    known: HashMap<String, Result<Vec<Item>, String>>,
}

/// A variable's value, or one item of a list.
#[derive(Clone)]
struct Item {
    /// Such as `ntp_servers[1]`.
    name: String,
    value: String,
}

impl RuleLine {
    /// The error continues a sentence whose subject is the line.
    pub fn new(text: &str, purpose: Purpose) -> Result<Self, String> {
        let compile = |text: &str| {
            Matcher::new(text, purpose)
                .map_err(|cause| format!("is not a usable regular expression: {cause}"))
        };
        let template = Template::parse(text)?;
        let form = if template.names().next().is_none() {
            Form::Fixed(Line { text: text.into(), matcher: compile(text)?, with_names: None })
        } else {
            let text = template.render(|_| Ok("1".into()))?;
            let sample = Line { matcher: compile(&text)?, text, with_names: None };
            Form::WithValues { template, purpose, sample, patterns: Mutex::default() }
        };
        Ok(Self { form, children: Vec::new() })
    }

    pub fn fixed(&self) -> Option<&Line> {
        if let Form::Fixed(line) = &self.form { Some(line) } else { None }
    }

    pub fn sample(&self) -> &Line {
        let (Form::Fixed(line) | Form::WithValues { sample: line, .. }) = &self.form;
        line
    }

    /// One line, or one for each item where a variable is a list. The error is a clause about the device.
    pub fn filled_in(&self, values: &mut Values) -> Result<Cow<'_, [Line]>, String> {
        let (template, purpose, patterns) = match &self.form {
            Form::Fixed(line) => return Ok(Cow::Borrowed(std::slice::from_ref(line))),
            Form::WithValues { template, purpose, patterns, .. } => (template, *purpose, patterns),
        };
        let mut lines = Vec::new();
        for items in values.combinations(template)? {
            let render = |written: &dyn Fn(&Item) -> String| {
                template.render(|name| Ok(items.get(name).map(written).unwrap_or_default()))
            };
            // A value is text, whatever it holds.
            let matcher = if matches!(self.sample().matcher, Matcher::Pattern(..)) {
                kept_pattern(patterns, render(&|item| regex::escape(&item.value))?)?
            } else {
                let source = with_single_spaces(&render(&|item| item.value.replace('*', r"\*"))?);
                if source.starts_with('^') {
                    return Err("a value of its would turn a line into a pattern".into());
                }
                Matcher::new(&source, purpose)?
            };
            let text = with_single_spaces(&render(&|item| item.value.clone())?);
            let with_names = Some(render(&|item| format!("{{{{ {} }}}}", item.name))?);
            lines.push(Line { text, matcher, with_names });
        }
        Ok(Cow::Owned(lines))
    }
}

impl Line {
    /// What follows `start`, if it is a plain line that starts with those words.
    pub fn after(&self, start: &str) -> Option<Self> {
        let rest_of = |text: &str| Some(text.strip_prefix(start)?.strip_prefix(' ')?.to_owned());
        let (text, Matcher::Words(words)) = (rest_of(&self.text)?, &self.matcher) else { return None };
        let matcher = Matcher::Words(words.get(start.split(' ').count()..)?.to_vec());
        Some(Self { text, matcher, with_names: self.with_names.as_deref().and_then(rest_of) })
    }
}

/// Compiling takes far longer than matching, and many devices share a value.
fn kept_pattern(patterns: &Mutex<HashMap<String, Matcher>>, source: String) -> Result<Matcher, String> {
    if let Some(known) = patterns.lock().get(&source) {
        return Ok(known.clone());
    }
    let matcher = Matcher::new(&source, Purpose::Selects)
        .map_err(|cause| format!("with its values, a pattern can't be used: {cause}"))?;
    let mut patterns = patterns.lock();
    if patterns.len() < MOST_KEPT_PATTERNS {
        patterns.insert(source, matcher.clone());
    }
    Ok(matcher)
}

impl<'a> Values<'a> {
    pub fn of(host: &'a Host) -> Self {
        Self { host, known: HashMap::new() }
    }

    /// A template's text for each item of its lists.
    pub fn texts(&mut self, template: &Template) -> Result<Vec<String>, String> {
        let render = |items: &HashMap<&str, Item>| {
            template.render(|name| Ok(items.get(name).map(|item| item.value.clone()).unwrap_or_default()))
        };
        self.combinations(template)?.iter().map(render).collect()
    }

    fn combinations<'t>(&mut self, template: &'t Template) -> Result<Vec<HashMap<&'t str, Item>>, String> {
        let mut all = vec![HashMap::new()];
        for name in template.names() {
            if all[0].contains_key(name) {
                continue;
            }
            let host = self.host;
            let items = self.known.entry(name.into()).or_insert_with(|| items_of(host, name)).as_ref()?;
            if all.len() * items.len() > MOST_REPEATS {
                return Err(format!("its lists would repeat a line more than {MOST_REPEATS} times"));
            }
            let extended = |earlier: HashMap<&'t str, Item>| {
                items
                    .iter()
                    .map(move |item| earlier.clone().into_iter().chain([(name, item.clone())]).collect())
            };
            all = all.into_iter().flat_map(extended).collect();
        }
        Ok(all)
    }
}

/// Never empty.
fn items_of(host: &Host, name: &str) -> Result<Vec<Item>, String> {
    let explain = |error: VariableError| match error {
        VariableError::Secret => format!("`{name}` can't be used: {error}"),
        _ => error.to_string(),
    };
    let as_one_value = match host.variable(name) {
        Ok(value) => return Ok(vec![Item { name: name.into(), value }]),
        Err(error @ VariableError::Unusable(_)) => error,
        Err(error) => return Err(explain(error)),
    };
    let mut items = Vec::new();
    for place in 0..=MOST_REPEATS {
        let name = format!("{name}[{place}]");
        match host.variable(&name) {
            Ok(value) => items.push(Item { name, value }),
            Err(VariableError::Missing { .. }) if place == 0 => return Err(explain(as_one_value)),
            Err(VariableError::Missing { .. }) => break,
            Err(error) => return Err(explain(error)),
        }
    }
    Ok(items)
}
