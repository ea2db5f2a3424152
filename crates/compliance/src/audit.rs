//! All the rules of a call, on one device.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;
use jiff::civil::Date;
use netsextant_inventory::{Host, Inventory};
use netsextant_model::Platform;
use netsextant_model::state::{State, Table};
use netsextant_model::target::TargetError;
use netsextant_platforms::configuration::Configuration;
use netsextant_platforms::{ConfigSource, Profile, all_platforms, profile};

use crate::catalogue::Choice;
use crate::judge::{
    Deviation, JudgedDevice, Judgement, Remedy, judge_lines, judge_table, judge_version, lines_that_mend,
};
use crate::lines::Values;
use crate::standard::{Check, Condition, Rule, Standard, Target};

pub struct Audit {
    pub(crate) choice: Choice,
    today: Date,
    /// Of exceptions that were dropped.
    pub(crate) notes: Vec<String>,
    /// For each rule, whether it has lines for no platform in particular, and devices of several.
    spans_platforms: Vec<bool>,
}

/// What has to be read of a device.
#[derive(Default)]
pub struct Needs {
    pub configuration: bool,
    pub tables: Vec<Table>,
}

/// What was read of a device.
#[derive(Default)]
pub struct Evidence {
    pub configuration: Option<Configuration>,
    /// Statements may be missing from the configuration.
    pub is_partial: bool,
    pub state: Arc<State>,
}

/// Only the rules that apply to the device have a result.
#[derive(Default)]
pub struct DeviceResults {
    pub(crate) results: Vec<RuleResult>,
    /// Kept where devices are compared with one another.
    pub(crate) configuration: Option<Configuration>,
}

pub(crate) struct RuleResult {
    /// Its place among the rules of all the standards.
    pub rule: usize,
    pub outcome: Outcome,
    /// The place among the rule's exceptions of the one for this device, if it did not pass. It may have ended.
    pub exception: Option<usize>,
}

pub(crate) enum Outcome {
    Passed,
    Violated(Box<Violation>),
    /// The coverage says why.
    Unread,
    Unknown(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Violation {
    pub deviations: Vec<Deviation>,
    /// Why there may be more.
    pub doubt: Option<String>,
    pub remedy: Remedy,
    /// Each line that took the device's values, and the same with their names.
    pub substitutions: Vec<(String, String)>,
}

impl Audit {
    /// `inventory` is the whole one, whatever the caller may see. A name that it lacks is a slip, unless it is
    /// known to lack devices.
    /// `is_scoped` keeps the inventory's names out of what is said.
    pub fn new(
        mut choice: Choice,
        inventory: &Inventory,
        is_scoped: bool,
        today: Date,
    ) -> Result<Self, String> {
        let (lacks_devices, mut causes) = (inventory.missing().is_some(), HashMap::new());
        let mut objection = |target: &Target, may_lack_it: bool| {
            let cause = causes.entry((target.text.clone(), may_lack_it)).or_insert_with(|| {
                match inventory.select(&target.text) {
                    Err(TargetError::Unknown { .. }) if may_lack_it => None,
                    Ok(_) | Err(TargetError::NoDevice(_)) => None,
                    Err(_) if is_scoped => {
                        Some("its `target` names something that the inventory lacks".to_owned())
                    }
                    Err(error) => Some(error.to_string()),
                }
            });
            cause.as_ref().map(|cause| target.place.error(cause).to_string())
        };
        let mut notes = IndexSet::new();
        for rule in choice.standards.iter_mut().flat_map(|standard| &mut standard.rules) {
            if let Some(error) = rule.targets.iter().find_map(|it| objection(it, lacks_devices)) {
                return Err(error);
            }
            // A device that has gone must not stop the audit, and a slip after `!` must not except more.
            rule.exceptions.retain(|exception| {
                match objection(&exception.target, lacks_devices && !exception.target.text.contains('!')) {
                    Some(cause) => {
                        notes.insert(format!("an exception was not applied: {cause}"));
                        false
                    }
                    None => true,
                }
            });
        }
        let rules = choice.standards.iter().flat_map(|standard| &standard.rules);
        let spans_platforms = rules.map(|rule| spans_platforms(rule, inventory)).collect();
        Ok(Self { choice, today, notes: notes.into_iter().collect(), spans_platforms })
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = (&Standard, &Rule)> {
        self.choice
            .standards
            .iter()
            .flat_map(|standard| standard.rules.iter().map(move |rule| (standard, rule)))
    }

    pub(crate) fn is_in_force(&self, exception: &crate::Exception) -> bool {
        self.today <= exception.until
    }

    pub fn needs(&self, host: &Host, platform: Platform) -> Needs {
        let configuration = self.choice.compares && profile(platform).config(ConfigSource::Running).is_some();
        let mut needs = Needs { configuration, tables: Vec::new() };
        for check in self.rules().flat_map(|(_, rule)| rule.checks_for(host, platform)) {
            match check.table() {
                None => needs.configuration = true,
                Some(table) if !needs.tables.contains(&table) => needs.tables.push(table),
                Some(_) => {}
            }
        }
        needs
    }

    pub fn judge(&self, host: &Host, platform: Platform, evidence: Evidence) -> DeviceResults {
        let (mut results, mut values) = (Vec::new(), Values::of(host));
        for (place, (_, rule)) in self.rules().enumerate() {
            let device = JudgedDevice {
                host,
                profile: profile(platform),
                configuration: evidence.configuration.as_ref(),
                rule_spans_platforms: self.spans_platforms[place],
            };
            if let Some(outcome) =
                outcome_of(rule.checks_for(host, platform), &device, &evidence, &mut values)
            {
                let has_passed = matches!(outcome, Outcome::Passed);
                let exception = if has_passed { None } else { exception_for(rule, host, platform) };
                results.push(RuleResult { rule: place, outcome, exception });
            }
        }
        let configuration = evidence.configuration.filter(|_| self.choice.compares && !evidence.is_partial);
        DeviceResults { results, configuration }
    }

    /// For a device that gave nothing: each rule that may apply to it is unknown.
    pub(crate) fn unread(&self, host: &Host) -> DeviceResults {
        let platforms: Vec<Platform> =
            host.known_platform().map_or_else(|| all_platforms().collect(), |it| vec![it]);
        let may_apply = |rule: &Rule| platforms.iter().any(|&it| rule.checks_for(host, it).next().is_some());
        let applying = self.rules().enumerate().filter(|(_, (_, rule))| may_apply(rule));
        let results =
            applying.map(|(rule, _)| RuleResult { rule, outcome: Outcome::Unread, exception: None });
        DeviceResults { results: results.collect(), configuration: None }
    }
}

fn spans_platforms(rule: &Rule, inventory: &Inventory) -> bool {
    let is_for_any = |check: &Check| check.platforms.is_none() && check.table().is_none();
    let platform_of =
        |host: &Arc<Host>| host.known_platform().filter(|it| rule.checks_for(host, *it).any(is_for_any));
    let mut platforms = inventory.hosts().iter().filter_map(platform_of);
    rule.checks.iter().any(is_for_any)
        && platforms.next().is_some_and(|first| platforms.any(|it| it != first))
}

/// Of several, the one that lasts longest.
fn exception_for(rule: &Rule, host: &Host, platform: Platform) -> Option<usize> {
    let own = rule.exceptions.iter().enumerate().filter(|(_, it)| it.target.includes(host, Some(platform)));
    own.max_by_key(|(_, it)| it.until).map(|(place, _)| place)
}

/// None where no check applies.
fn outcome_of<'a>(
    checks: impl Iterator<Item = &'a Check>,
    device: &JudgedDevice,
    evidence: &Evidence,
    values: &mut Values,
) -> Option<Outcome> {
    let (mut applies, mut doubt, mut failed) = (false, None, Vec::new());
    for check in checks {
        let mut judgement = judge(check, device.profile, evidence, values);
        applies |= judgement.applies;
        doubt = doubt.or(judgement.doubt.take());
        if !judgement.deviations.is_empty() {
            failed.push((check, judgement));
        }
    }
    if failed.is_empty() {
        return applies.then(|| doubt.map_or(Outcome::Passed, Outcome::Unknown));
    }
    let remedy = lines_that_mend(&mut failed, device, values);
    let mut violation = Violation { deviations: Vec::new(), doubt, remedy, substitutions: Vec::new() };
    for (_, judgement) in failed {
        violation.deviations.extend(judgement.deviations);
        violation.substitutions.extend(judgement.substitutions);
    }
    Some(Outcome::Violated(Box::new(violation)))
}

fn judge(check: &Check, profile: &Profile, evidence: &Evidence, values: &mut Values) -> Judgement {
    match (&check.condition, &evidence.configuration) {
        (Condition::Lines(_), None) => Judgement::unknown("its configuration was not read"),
        // What is hidden may be the line that is required, or the one that would make the rule not apply.
        (Condition::Lines(_), _) if evidence.is_partial => {
            Judgement::unknown("only a part of its configuration was shown")
        }
        (Condition::Lines(condition), Some(configuration)) => judge_lines(condition, configuration, values),
        (Condition::Version(allowed), _) => judge_version(allowed, &evidence.state),
        (Condition::Table(condition), _) => judge_table(condition, profile, &evidence.state, values),
    }
}
