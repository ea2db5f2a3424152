//! A standard, as it was read from its file.

use jiff::civil::Date;
use netsextant_analysis::checks::Severity;
use netsextant_inventory::{Host, Place, Template};
use netsextant_model::Platform;
use netsextant_model::state::Table;
use netsextant_model::target::includes;
use netsextant_platforms::{ConfigSource, profile};
use regex::Regex;
use wildmatch::WildMatch;

use crate::lines::RuleLine;
use crate::version::Allowed;

pub struct Standard {
    pub name: String,
    pub rules: Vec<Rule>,
}

pub struct Rule {
    pub id: String,
    pub severity: Severity,
    pub reason: String,
    /// A device must be in each.
    pub(crate) targets: Vec<Target>,
    /// Each that is for a device's platform must hold.
    pub(crate) checks: Vec<Check>,
    pub exceptions: Vec<Exception>,
}

#[derive(Clone)]
pub(crate) struct Target {
    pub text: String,
    pub place: Place,
}

#[derive(Clone)]
pub struct Exception {
    pub(crate) target: Target,
    pub reason: String,
    /// Its last day.
    pub until: Date,
}

pub(crate) struct Check {
    /// None for all.
    pub platforms: Option<Vec<Platform>>,
    /// The guide or policy that asks for it.
    pub source: Option<String>,
    pub condition: Condition,
    /// Typed in place of the lines that would be worked out.
    pub fix: Vec<RuleLine>,
    /// What a person should do. With it, no lines are worked out.
    pub advice: Option<String>,
}

pub(crate) enum Condition {
    Lines(Box<LineCondition>),
    Version(Vec<Allowed>),
    Table(TableCondition),
}

#[derive(Default)]
pub(crate) struct LineCondition {
    /// The blocks that are judged, each by itself. With none, it is the whole configuration.
    pub within: Vec<RuleLine>,
    /// Within those, the lines that start alike are judged together, and apart from the others.
    pub each: Vec<RuleLine>,
    pub when: Vec<RuleLine>,
    pub unless: Vec<RuleLine>,
    /// Lines that are passed over.
    pub except: Vec<RuleLine>,
    pub present: Vec<RuleLine>,
    pub absent: Vec<RuleLine>,
    /// The lines that `exactly` is about. With none, it is all of the block.
    pub section: Vec<RuleLine>,
    pub exactly: Option<Vec<RuleLine>>,
    /// Words for a line of `present`, where the line itself would tell a reader little.
    pub lacking: Option<String>,
    /// Why a block that gets this far can't be judged.
    pub unknown: Option<String>,
    pub is_built_in: bool,
}

pub(crate) struct TableCondition {
    pub table: Table,
    /// Which rows are judged.
    pub selection: Vec<ColumnTest>,
    pub every: Vec<ColumnTest>,
    pub count: Option<Bounds>,
}

pub(crate) struct ColumnTest {
    pub column: &'static str,
    /// One of them must hold.
    pub values: Vec<ValueTest>,
    pub is_negated: bool,
    pub written: String,
}

pub(crate) enum ValueTest {
    Flag(bool),
    Number(Bounds),
    Pattern(Regex),
    /// One of the words that its column can have.
    Word(&'static str),
    Glob(WildMatch),
    Exact(String),
    /// Becomes a number or an exact text, once a device's values are in it.
    Template(Template),
}

/// Each must hold.
pub(crate) struct Bounds {
    pub all: Vec<(Comparison, f64)>,
    pub written: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    Less,
    AtMost,
    Equal,
    AtLeast,
    More,
}

impl Comparison {
    /// Each operator with the text that follows it, as in `>= 2 <10`. A bare word is compared for equality.
    pub fn split(text: &str) -> Option<Vec<(Self, &str)>> {
        let operators = [
            (">=", Self::AtLeast),
            ("<=", Self::AtMost),
            (">", Self::More),
            ("<", Self::Less),
            ("=", Self::Equal),
        ];
        let (mut all, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let found =
                operators.iter().find_map(|(sign, it)| Some((*it, rest.strip_prefix(sign)?.trim_start())));
            let (comparison, after) = found.unwrap_or((Self::Equal, rest));
            let (word, further) = after.split_at(after.find([' ', ',']).unwrap_or(after.len()));
            all.push((comparison, Some(word).filter(|it| !it.is_empty() && !it.contains(['<', '>', '=']))?));
            rest = further.trim_start_matches([' ', ',']);
        }
        // Two bare words could never both hold.
        let is_a_list = all.len() > 1 && all.iter().any(|(it, _)| *it == Self::Equal);
        (!all.is_empty() && !is_a_list).then_some(all)
    }

    pub fn allows(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::AtLeast => order.is_ge(),
            Self::More => order.is_gt(),
        }
    }
}

impl Bounds {
    pub fn parse(text: &str) -> Option<Self> {
        let number = |(comparison, word): (Comparison, &str)| {
            Some((comparison, word.parse().ok().filter(|it: &f64| it.is_finite())?))
        };
        let all = Comparison::split(text)?.into_iter().map(number).collect::<Option<_>>()?;
        Some(Self { all, written: text.trim().into() })
    }

    pub fn allow(&self, number: f64) -> bool {
        self.all.iter().all(|(comparison, bound)| comparison.allows(number.total_cmp(bound)))
    }
}

impl TableCondition {
    /// "`bgp` with state established".
    pub fn rows_in_words(&self) -> String {
        let tests: Vec<String> =
            self.selection.iter().map(|it| format!("{} {}", it.column, it.written)).collect();
        let with = if tests.is_empty() { String::new() } else { format!(" with {}", tests.join(" and ")) };
        format!("`{}`{with}", self.table.name())
    }
}

impl Target {
    pub fn includes(&self, host: &Host, platform: Option<Platform>) -> bool {
        includes(&self.text, &host.name, &host.groups, platform)
    }
}

impl Rule {
    pub(crate) fn checks_for(&self, host: &Host, platform: Platform) -> impl Iterator<Item = &Check> {
        let is_targeted = self.targets.iter().all(|target| target.includes(host, Some(platform)));
        self.checks.iter().filter(move |check| is_targeted && check.is_for(platform))
    }

    /// What it cites for a platform.
    pub fn source(&self, platform: Platform) -> Option<&str> {
        self.checks.iter().filter(|check| check.is_for(platform)).find_map(|check| check.source.as_deref())
    }
}

impl Check {
    fn is_for(&self, platform: Platform) -> bool {
        let has_a_config = || profile(platform).config(ConfigSource::Running).is_some();
        match &self.platforms {
            Some(platforms) if !platforms.contains(&platform) => false,
            _ => self.table().is_some() || has_a_config(),
        }
    }

    /// Why it applied to no device, though some are of its platform and target.
    pub fn why_idle(&self) -> String {
        match &self.condition {
            Condition::Table(condition) => format!("no device has a row in {}", condition.rows_in_words()),
            Condition::Lines(lines) => {
                let keys = [
                    ("within", &lines.within),
                    ("each", &lines.each),
                    ("when", &lines.when),
                    ("unless", &lines.unless),
                ];
                let used =
                    keys.iter().filter(|(_, lines)| !lines.is_empty()).map(|(key, _)| format!("`{key}`"));
                format!("nothing on any device is picked by its {}", Vec::from_iter(used).join(", "))
            }
            Condition::Version(_) => String::new(),
        }
    }

    /// None for a check of the configuration.
    pub fn table(&self) -> Option<Table> {
        match &self.condition {
            Condition::Lines(_) => None,
            Condition::Version(_) => Some(Table::Facts),
            Condition::Table(condition) => Some(condition.table),
        }
    }
}
