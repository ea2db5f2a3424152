//! The results of all devices, gathered by rule, with the devices that deviate alike taken together.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use netsextant_inventory::{Host, Inventory};
use netsextant_model::coverage::Coverage;
use netsextant_model::names::list_at_most;

use crate::audit::{Audit, DeviceResults, Outcome, RuleResult, Violation};
use crate::judge::Deviation;
use crate::majority::{self, Comparison};
use crate::standard::{Exception, Rule};
use crate::targets::Targets;

/// With more ways than this to deviate from one rule, those that differ only in the devices' own values are one.
const MOST_DISTINCT: usize = 5;
const MOST_PLACES: usize = 6;

pub struct Assessment {
    pub(crate) audit: Arc<Audit>,
    /// Every device that was asked, in order.
    pub(crate) devices: Vec<(Arc<Host>, Arc<DeviceResults>)>,
    pub coverage: Coverage,
    pub comparison: Option<Comparison>,
    /// The devices that the caller may see.
    inventory: Arc<Inventory>,
}

/// One rule, over all devices.
pub struct RuleSummary<'a> {
    pub standard: &'a str,
    pub rule: &'a Rule,
    pub passed: usize,
    /// The largest group is first.
    pub deviating: Vec<Deviating<'a>>,
    /// By cause, for devices that answered.
    pub unknown: IndexMap<&'a str, Vec<&'a str>>,
    pub unread: usize,
    pub excepted: Vec<(&'a Exception, Vec<&'a str>)>,
    /// What the rule cites for the platforms that deviate.
    pub sources: IndexSet<&'a str>,
}

/// Devices that deviate from a rule in the same way.
pub struct Deviating<'a> {
    pub devices: Vec<&'a str>,
    /// Each is a clause about a device.
    pub deviations: Vec<String>,
    /// With `target`, the arguments of `preview_rollout`.
    pub commands: Vec<String>,
    pub target: String,
    /// What those commands leave undone.
    pub by_hand: Vec<String>,
}

/// How a result counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Passed,
    Excepted,
    Unknown,
    Violated,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["passed", "excepted", "unknown", "violated"][self as usize]
    }
}

impl RuleSummary<'_> {
    pub fn violating(&self) -> usize {
        self.deviating.iter().map(|group| group.devices.len()).sum()
    }

    pub fn unknowns(&self) -> usize {
        self.unread + self.unknown.values().map(Vec::len).sum::<usize>()
    }

    pub fn exceptions(&self) -> usize {
        self.excepted.iter().map(|(_, devices)| devices.len()).sum()
    }

    pub fn applies(&self) -> bool {
        self.passed + self.violating() + self.unknowns() + self.exceptions() > 0
    }
}

impl Assessment {
    /// Those of `hosts` that are not among the `judged` gave nothing, or nothing yet.
    pub fn new(
        audit: Arc<Audit>,
        hosts: &[Arc<Host>],
        judged: &HashMap<String, Arc<DeviceResults>>,
        coverage: Coverage,
        inventory: Arc<Inventory>,
    ) -> Self {
        let with_results = |host: &Arc<Host>| {
            (host.clone(), judged.get(&host.name).cloned().unwrap_or_else(|| Arc::new(audit.unread(host))))
        };
        let devices: Vec<_> = hosts.iter().map(with_results).collect();
        let configurations: Vec<_> =
            devices.iter().filter_map(|(host, it)| Some((&**host, it.configuration.as_ref()?))).collect();
        let comparison = audit.choice.compares.then(|| majority::compare(&configurations));
        let comparison = comparison.filter(|it| it.compared > 0 || audit.choice.insists_on_majority);
        Self { audit, devices, coverage, comparison, inventory }
    }

    pub(crate) fn rules(&self) -> Vec<(&str, &Rule)> {
        self.audit.rules().map(|(standard, rule)| (standard.name.as_str(), rule)).collect()
    }

    pub(crate) fn status(&self, rule: &Rule, result: &RuleResult) -> Status {
        match result.outcome {
            Outcome::Passed => Status::Passed,
            _ if result.exception.is_some_and(|it| self.audit.is_in_force(&rule.exceptions[it])) => {
                Status::Excepted
            }
            Outcome::Violated(_) => Status::Violated,
            Outcome::Unread | Outcome::Unknown(_) => Status::Unknown,
        }
    }

    /// For a rule that applied to no device.
    pub fn why_idle(&self, rule: &Rule) -> String {
        let mut checks =
            self.devices.iter().filter_map(|(host, _)| rule.checks_for(host, host.known_platform()?).next());
        checks.next().map_or("no device is of its platform and target".into(), |check| check.why_idle())
    }

    /// Each device's worst result. It has none if no rule applies to it.
    pub(crate) fn statuses(&self) -> Vec<(&str, Option<Status>)> {
        let rules = self.rules();
        let worst =
            |device: &DeviceResults| device.results.iter().map(|it| self.status(rules[it.rule].1, it)).max();
        self.devices.iter().map(|(host, device)| (host.name.as_str(), worst(device))).collect()
    }

    /// Whether a rule is violated or could not be judged, or nothing was judged at all.
    pub fn has_findings(&self) -> bool {
        let worst = self.statuses().into_iter().filter_map(|(_, status)| status).max();
        let fails_a_rule =
            !self.audit.choice.standards.is_empty() && worst.is_none_or(|it| it >= Status::Unknown);
        let majority = self.comparison.as_ref().filter(|_| self.audit.choice.insists_on_majority);
        fails_a_rule || majority.is_some_and(|it| !it.departures.is_empty() || it.compared == 0)
    }

    /// Every rule: first the violated, worst first, and then the others in their files' order.
    pub fn by_rule(&self) -> Vec<RuleSummary<'_>> {
        let rules = self.rules();
        let mut results = vec![Vec::new(); rules.len()];
        for (host, device) in &self.devices {
            device.results.iter().for_each(|result| results[result.rule].push((&**host, result)));
        }
        let targets = Targets::of(&self.inventory);
        let summary =
            |((standard, rule), results): (_, Vec<_>)| self.summary(standard, rule, &results, &targets);
        let mut all: Vec<RuleSummary> = rules.into_iter().zip(results).map(summary).collect();
        all.sort_by_key(|it| Reverse((!it.deviating.is_empty()).then_some(it.rule.severity)));
        all
    }

    fn summary<'a>(
        &self,
        standard: &'a str,
        rule: &'a Rule,
        results: &[(&'a Host, &'a RuleResult)],
        targets: &Targets,
    ) -> RuleSummary<'a> {
        let (deviating, unknown, excepted, sources) = Default::default();
        let mut summary =
            RuleSummary { standard, rule, passed: 0, deviating, unknown, unread: 0, excepted, sources };
        let (mut excepted, mut violations) =
            (IndexMap::<usize, Vec<&str>>::new(), IndexMap::<_, Vec<&str>>::new());
        for &(host, result) in results {
            match (&result.outcome, result.exception) {
                (_, Some(exception)) if self.status(rule, result) == Status::Excepted => {
                    excepted.entry(exception).or_default().push(&host.name);
                }
                (Outcome::Passed, _) => summary.passed += 1,
                (Outcome::Unread, _) => summary.unread += 1,
                (Outcome::Unknown(cause), _) => summary.unknown.entry(cause).or_default().push(&host.name),
                (Outcome::Violated(violation), ended) => {
                    violations.entry((&**violation, ended)).or_default().push(&host.name);
                    summary.sources.extend(host.known_platform().and_then(|it| rule.source(it)));
                }
            }
        }
        summary.excepted =
            excepted.into_iter().map(|(place, devices)| (&rule.exceptions[place], devices)).collect();
        let mut groups = IndexMap::<_, Vec<_>>::new();
        let is_varied = violations.len() > MOST_DISTINCT;
        for ((violation, ended), devices) in violations {
            let form = if is_varied { violation.for_any_device() } else { violation.clone() };
            groups.entry((form, ended)).or_default().push((violation, devices));
        }
        for ((form, ended), alike) in groups {
            let violation = if let [(only, _)] = &alike[..] { *only } else { &form };
            let mut devices: Vec<&str> = alike.iter().flat_map(|(_, devices)| devices).copied().collect();
            devices.sort_by(|a, b| netsextant_model::names::natural_order(a, b));
            let mut deviations = violation.clauses(MOST_PLACES);
            deviations.extend(
                ended.map(|it| format!("had an exception, which ended on {}", rule.exceptions[it].until)),
            );
            let (commands, by_hand) = (violation.remedy.lines.clone(), violation.remedy.by_hand.clone());
            let target = if commands.is_empty() { String::new() } else { targets.naming(&devices) };
            summary.deviating.push(Deviating { devices, deviations, commands, target, by_hand });
        }
        summary.deviating.sort_by_key(|group| Reverse(group.devices.len()));
        summary
    }
}

impl Violation {
    /// With `{{ name }}` for each of the device's own values, which `preview_rollout` fills in again.
    fn for_any_device(&self) -> Self {
        let with_names = |text: &String| {
            let fitting =
                self.substitutions.iter().filter(|(own, _)| text.trim_end_matches('`').ends_with(own));
            match fitting
                .max_by_key(|(own, _)| own.len())
                .and_then(|(own, names)| Some((text.rsplit_once(own)?, names)))
            {
                Some(((before, after), names)) => format!("{before}{names}{after}"),
                None => text.clone(),
            }
        };
        let mut form = Self { substitutions: Vec::new(), ..self.clone() };
        form.remedy.lines = self.remedy.lines.iter().map(with_names).collect();
        form.deviations =
            self.deviations.iter().map(|it| Deviation::new(with_names(&it.what), it.place.clone())).collect();
        form
    }

    /// The same deviation in several places is one clause.
    pub(crate) fn clauses(&self, most_places: usize) -> Vec<String> {
        let mut places = IndexMap::<_, IndexSet<&str>>::new();
        for Deviation { what, place, instead } in &self.deviations {
            places.entry((what, instead, place.is_some())).or_default().extend(place.as_deref());
        }
        let clause = |((what, instead, _), places): ((&String, &Option<String>, bool), IndexSet<&str>)| {
            let mut clause = what.clone();
            if let Some(first) = places.first() {
                let preposition = if first.starts_with('`') { "under" } else { "for" };
                clause += &format!(" {preposition} {}", list_at_most(&Vec::from_iter(places), most_places));
            }
            clause + &instead.as_ref().map(|it| format!(", and has {it}")).unwrap_or_default()
        };
        let doubt = self.doubt.iter().map(|doubt| format!("may deviate further: {doubt}"));
        places.into_iter().map(clause).chain(doubt).collect()
    }
}
