//! One check: of configuration lines, of the version, or of a table.

use netsextant_inventory::yaml::Node;
use netsextant_inventory::{ConfigError, keys};

use super::{MOST_CHECKS, Reader, platforms, sentence, table};
use crate::lines::RuleLine;
use crate::matcher::{Fit, Purpose};
use crate::standard::{Check, Condition, LineCondition};
use crate::version::Allowed;

const OF_LINES: [&str; 11] = [
    "present", "absent", "exactly", "unknown", "section", "within", "each", "when", "unless", "except",
    "lacking",
];
const OF_A_TABLE: [&str; 4] = ["table", "where", "every", "count"];
pub const CHECK_KEYS: [&str; 20] = [
    "platform", "source", "present", "absent", "exactly", "unknown", "section", "within", "each", "when",
    "unless", "except", "lacking", "version", "table", "where", "every", "count", "fix", "advice",
];

impl Reader<'_> {
    pub(super) fn check(&mut self, node: &Node) -> Result<Check, ConfigError> {
        self.checks += 1;
        if self.checks > MOST_CHECKS {
            return Err(node.place.error(format!("a standard has at most {MOST_CHECKS} checks")));
        }
        let has_one_of = |keys: &[&str]| keys.iter().any(|key| node.entry(key).is_some());
        let condition = match (has_one_of(&OF_LINES), node.entry("version"), has_one_of(&OF_A_TABLE)) {
            (true, None, false) => Condition::Lines(Box::new(self.line_condition(node)?)),
            (false, Some(versions), false) => Condition::Version(allowed_versions(versions)?),
            (false, None, true) => Condition::Table(table::condition(node)?),
            (false, None, false) => return Err(tests_nothing(node)),
            _ => {
                let cause =
                    "one check is of lines, of `version` or of a `table`; list several under `checks`";
                return Err(node.place.error(cause));
            }
        };
        let fix = self.lines_under(node, "fix", Purpose::States)?;
        if let Some(node) = node.entry("fix").filter(|_| !can_be_typed(&fix)) {
            return Err(node
                .place
                .error("`fix` takes the very lines to type, with no pattern, lone `*` or secret"));
        }
        let (source, advice) = (sentence(node, "source")?, sentence(node, "advice")?);
        Ok(Check { platforms: platforms(node)?, source, condition, fix, advice })
    }

    fn line_condition(&mut self, node: &Node) -> Result<LineCondition, ConfigError> {
        let condition = LineCondition {
            within: self.lines_under(node, "within", Purpose::Selects)?,
            each: self.lines_under(node, "each", Purpose::Selects)?,
            when: self.lines_under(node, "when", Purpose::Selects)?,
            unless: self.lines_under(node, "unless", Purpose::Selects)?,
            except: self.lines_under(node, "except", Purpose::Selects)?,
            present: self.lines_under(node, "present", Purpose::States)?,
            absent: self.lines_under(node, "absent", Purpose::Selects)?,
            section: self.lines_under(node, "section", Purpose::Selects)?,
            exactly: node
                .entry("exactly")
                .map(|_| self.lines_under(node, "exactly", Purpose::States))
                .transpose()?,
            lacking: sentence(node, "lacking")?,
            unknown: sentence(node, "unknown")?,
            is_built_in: self.is_trusted,
        };
        for (key, lines) in
            [("except", &condition.except), ("section", &condition.section), ("each", &condition.each)]
        {
            if let Some(node) = node.entry(key).filter(|_| lines.iter().any(|it| !it.children.is_empty())) {
                return Err(node
                    .place
                    .error(format!("`{key}` takes single lines; name their block with `within`")));
            }
        }
        let names_a_subject =
            |line: &RuleLine| line.sample().matcher.literal().is_none() || line.fixed().is_none();
        if let Some(each) = node.entry("each").filter(|_| !condition.each.iter().all(names_a_subject)) {
            return Err(each.place.error("`each` needs a `*` for what differs, as in `neighbor *`"));
        }
        match (&condition.exactly, node.entry("section")) {
            (Some(_), _) if !condition.each.is_empty() => Err(node.place.error("`each` goes with `present` or `absent`, and not with `exactly`")),
            (None, Some(section)) => Err(section.place.error("`section` needs `exactly`, the lines that it must have")),
            (None, None) if !OF_LINES[..4].iter().any(|key| node.entry(key).is_some()) => Err(tests_nothing(node)),
            (Some(_), None) if condition.within.is_empty() => {
                Err(node.place.error("`exactly` needs `section` or `within`, to say which lines it is about"))
            }
            (Some(lines), Some(section)) if lines.iter().any(|line| is_outside(line, &condition.section)) => {
                Err(section.place.error("a line of `exactly` does not start as `section` says, so no device could have it there; give a block with its heading"))
            }
            _ => Ok(condition),
        }
    }
}

fn tests_nothing(node: &Node) -> ConfigError {
    node.place.error("this tests nothing; give it `present`, `absent`, `exactly`, `version` or `table`")
}

fn can_be_typed(lines: &[RuleLine]) -> bool {
    lines.iter().all(|line| line.sample().matcher.literal().is_some() && can_be_typed(&line.children))
}

/// Only what is certain before any device's values are known.
fn is_outside(line: &RuleLine, section: &[RuleLine]) -> bool {
    let Some(text) = line.fixed().and_then(|it| it.matcher.literal()) else { return false };
    let forms = [text.strip_prefix("set ").unwrap_or(&text).to_owned(), format!("set {text}"), text.clone()];
    section.iter().all(|selector| {
        selector.fixed().is_some_and(|it| forms.iter().all(|form| it.matcher.fit_start(form).0 == Fit::No))
    })
}

fn allowed_versions(node: &Node) -> Result<Vec<Allowed>, ConfigError> {
    let wrong = |node: &Node| {
        node.place.error(
            "`version` is a list such as `[4.30.5M, 4.31.*, '>= 4.32.2 < 4.33']`, with `>` and `<` in quotes",
        )
    };
    let allowed = |item: &Node| Allowed::parse(keys::text("version", item)?).ok_or_else(|| wrong(item));
    match node.items() {
        [] => Err(wrong(node)),
        items => items.iter().map(allowed).collect(),
    }
}
