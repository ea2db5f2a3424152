//! An assessment as an answer's text, and as its rows.

use indexmap::{IndexMap, IndexSet};
use netsextant_analysis::{Conclusion, counted};
use netsextant_model::coverage::Note;
use netsextant_model::names::{list_at_most, listed};
use serde_json::{Value, json};

use crate::assessment::{Assessment, Deviating, RuleSummary, Status};
use crate::audit::Outcome;
use crate::majority::{Comparison, Departure, LEAST_GROUP};

const MOST_NAMES: usize = 10;
const MOST_CLAUSES: usize = 8;
/// Further groups come after all rules, so that one rule does not crowd the others out of a short answer.
const GROUPS_AT_FIRST: usize = 6;

impl Assessment {
    /// It claims compliance only for the devices on which every rule that applies was judged.
    pub fn verdict(&self) -> String {
        let names: Vec<&str> = self.audit.choice.standards.iter().map(|it| it.name.as_str()).collect();
        if names.is_empty() {
            return self.comparison.as_ref().map(Comparison::verdict).unwrap_or_default();
        }
        let (rules, statuses) = (self.rules(), self.statuses());
        let (mut judged, mut violated) = (vec![false; rules.len()], vec![false; rules.len()]);
        for result in self.devices.iter().flat_map(|(_, device)| &device.results) {
            let status = self.status(rules[result.rule].1, result);
            judged[result.rule] |= status != Status::Unknown;
            violated[result.rule] |= status == Status::Violated;
        }
        let [judged, violated] = [judged, violated].map(|all| all.into_iter().filter(|it| *it).count());
        let with = |wanted: Option<Status>| -> Vec<&str> {
            statuses.iter().filter(|(_, status)| *status == wanted).map(|(name, _)| *name).collect()
        };
        let (names, unknown) = (listed(&names, "and"), with(Some(Status::Unknown)));
        let mut text = match (judged, violated) {
            (0, _) => format!("No rule of {names} could be judged."),
            (_, 0) if unknown.is_empty() && self.coverage.is_complete() => {
                format!("No violation of {names}, in {}.", counted(judged, "rule"))
            }
            (_, 0) => {
                format!("No violation of {names} in what could be judged, by {}.", counted(judged, "rule"))
            }
            _ => format!("Violated: {violated} of {} of {names}, worst first.", counted(judged, "rule")),
        };
        let mut counts = Vec::new();
        for (status, words) in [
            (Status::Violated, "in violation"),
            (Status::Passed, "compliant"),
            (Status::Excepted, "compliant but for exceptions"),
        ] {
            let count = with(Some(status)).len();
            counts.extend((count > 0).then(|| format!("{count} {words}")));
        }
        for (devices, words) in [(unknown, "unknown"), (with(None), "with no rule that applies")] {
            counts.extend(
                (!devices.is_empty())
                    .then(|| format!("{} {words} ({})", devices.len(), list_at_most(&devices, MOST_NAMES))),
            );
        }
        text += &format!(" Devices: {}.", counts.join(", "));
        text
    }

    pub fn conclusion(&self) -> Conclusion {
        let mut conclusion = Conclusion { has_findings: self.has_findings(), ..Conclusion::default() };
        conclusion.sum_up(self.verdict());
        let (summaries, mut sources) = (self.by_rule(), IndexSet::new());
        for (summary, number) in summaries.iter().filter(|it| !it.deviating.is_empty()).zip(1..) {
            let cited = summary.sources.iter().map(|it| format!(" [{}]", sources.insert_full(*it).0 + 1));
            let (rule, count) = (summary.rule, counted(summary.violating(), "device"));
            let (severity, id, cited) =
                (rule.severity.name(), self.id_of(summary), cited.collect::<String>());
            conclusion.say(format!("{number}. {severity}: {id}, on {count}: {}{cited}", rule.reason));
            summary
                .deviating
                .iter()
                .take(GROUPS_AT_FIRST)
                .for_each(|group| tell_group(group, &mut conclusion));
            if summary.deviating.len() > GROUPS_AT_FIRST {
                conclusion.say_under(format!(
                    "and {} below",
                    counted(summary.deviating.len() - GROUPS_AT_FIRST, "more way")
                ));
            }
        }
        self.tell_what_was_not_judged(&summaries, &mut conclusion);
        if let Some(comparison) = &self.comparison {
            if !self.audit.choice.standards.is_empty() {
                conclusion.say(comparison.verdict());
            }
            comparison.departures.iter().for_each(|it| tell_departure(it, &mut conclusion));
        }
        for (source, number) in sources.iter().zip(1..) {
            conclusion.say(format!("[{number}] {source}"));
        }
        for summary in &summaries {
            for group in summary.deviating.iter().skip(GROUPS_AT_FIRST) {
                conclusion.say(format!("also {}:", self.id_of(summary)));
                tell_group(group, &mut conclusion);
            }
        }
        conclusion.notes.extend(self.notes());
        conclusion
    }

    /// They are about the standards, and no device.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.audit.notes.iter().map(|note| Note { device: String::new(), note: note.clone() })
    }

    /// With its standard's name, where there are several.
    pub fn id_of(&self, summary: &RuleSummary) -> String {
        match self.audit.choice.standards.len() {
            1 => summary.rule.id.clone(),
            _ => format!("{}/{}", summary.standard, summary.rule.id),
        }
    }

    fn tell_what_was_not_judged(&self, summaries: &[RuleSummary], conclusion: &mut Conclusion) {
        let mut unknown = IndexMap::<_, Vec<String>>::new();
        for summary in summaries {
            summary
                .unknown
                .iter()
                .for_each(|doubt| unknown.entry(doubt).or_default().push(self.id_of(summary)));
        }
        let few =
            |names: &[String]| list_at_most(&Vec::from_iter(names.iter().map(String::as_str)), MOST_NAMES);
        for ((cause, devices), ids) in unknown {
            conclusion.say(format!(
                "unknown: {} on {}: {cause}",
                few(&ids),
                list_at_most(devices, MOST_NAMES)
            ));
        }
        for summary in summaries {
            for (exception, devices) in &summary.excepted {
                let (id, devices) = (self.id_of(summary), list_at_most(devices, MOST_NAMES));
                conclusion.say(format!(
                    "excepted until {}: {id} on {devices}: {}",
                    exception.until, exception.reason
                ));
            }
        }
        let mut idle = IndexMap::<String, Vec<String>>::new();
        for summary in summaries.iter().filter(|it| !it.applies()) {
            idle.entry(self.why_idle(summary.rule)).or_default().push(self.id_of(summary));
        }
        for (cause, ids) in idle {
            conclusion.say(format!("applied to none of these devices: {}, as {cause}", few(&ids)));
        }
    }

    /// Why a device that gave nothing did not.
    pub(crate) fn causes_of_silence(&self) -> std::collections::HashMap<&str, &str> {
        let failed = self.coverage.failed.iter().rev().map(|gap| (gap.device.as_str(), gap.cause.as_str()));
        failed.chain(self.coverage.pending.iter().map(|device| (device.as_str(), "still working"))).collect()
    }

    /// One for each rule on each device that it applies to, and one for each device that departs from its group.
    pub fn rows(&self) -> Vec<Value> {
        let (rules, causes, mut rows) = (self.rules(), self.causes_of_silence(), Vec::new());
        for (host, device) in &self.devices {
            for result in &device.results {
                let (standard, rule) = rules[result.rule];
                let (deviations, remedy, cause) = match &result.outcome {
                    Outcome::Passed => (Vec::new(), None, None),
                    Outcome::Violated(it) => (it.clauses(usize::MAX), Some(&it.remedy), None),
                    Outcome::Unread => (Vec::new(), None, causes.get(host.name.as_str()).copied()),
                    Outcome::Unknown(cause) => (Vec::new(), None, Some(cause.as_str())),
                };
                let exception = result.exception.map(|it| &rule.exceptions[it]);
                rows.push(json!({
                    "device": host.name, "standard": standard, "rule": rule.id, "severity": rule.severity.name(),
                    "result": self.status(rule, result).name(), "deviations": deviations,
                    "commands": remedy.map_or(&[][..], |it| &it.lines), "by_hand": remedy.map_or(&[][..], |it| &it.by_hand),
                    "unknown_because": cause, "exception": exception.map(|it| &it.reason),
                    "exception_until": exception.map(|it| it.until), "reason": rule.reason,
                    "source": host.known_platform().and_then(|it| rule.source(it)),
                }));
            }
        }
        for departure in self.comparison.iter().flat_map(|it| &it.departures) {
            rows.extend(departure.devices.iter().map(|device| {
                json!({
                    "device": device, "standard": "majority", "rule": "majority", "severity": "notice", "result": "departs",
                    "deviations": departure.clauses(), "commands": [], "by_hand": [], "unknown_because": null,
                    "exception": null, "exception_until": null, "reason": format!("It is unlike most of {}.", departure.group),
                    "source": null,
                })
            }));
        }
        rows
    }
}

fn tell_group(group: &Deviating, conclusion: &mut Conclusion) {
    tell_clauses(&list_at_most(&group.devices, MOST_NAMES), &group.deviations, conclusion);
    // Not through `say_under`, which would cut a long call, and leave one that does something else.
    if let Some(item) = conclusion.items.last_mut().filter(|_| !group.commands.is_empty()) {
        *item += &format!(
            "\n      mend: preview_rollout commands={} target={}",
            json!(group.commands),
            group.target
        );
    }
    group.by_hand.iter().for_each(|step| conclusion.say_under(format!("   by hand: {step}")));
}

fn tell_clauses(devices: &str, clauses: &[String], conclusion: &mut Conclusion) {
    if let [only] = clauses {
        return conclusion.say_under(format!("{devices}: {only}"));
    }
    conclusion.say_under(format!("{devices}:"));
    clauses.iter().take(MOST_CLAUSES).for_each(|clause| conclusion.say_under(format!("   {clause}")));
    if clauses.len() > MOST_CLAUSES {
        conclusion.say_under(format!("   and {} more", clauses.len() - MOST_CLAUSES));
    }
}

fn tell_departure(departure: &Departure, conclusion: &mut Conclusion) {
    let devices: Vec<&str> = departure.devices.iter().map(String::as_str).collect();
    conclusion.say(format!("unlike most of {}:", departure.group));
    tell_clauses(&list_at_most(&devices, MOST_NAMES), &departure.clauses(), conclusion);
}

impl Departure {
    pub fn clauses(&self) -> Vec<String> {
        let lacks = self.lacks.iter().map(|(line, count)| format!("lacks `{line}`, which {count} have"));
        lacks.chain(self.has.iter().map(|line| format!("has `{line}`"))).collect()
    }
}

impl Comparison {
    pub fn verdict(&self) -> String {
        let departing: usize = self.departures.iter().map(|it| it.devices.len()).sum();
        let mut text = match (self.compared, departing) {
            (0, _) => "No device was compared with its group.".to_owned(),
            (compared, departing) => format!(
                "Unlike most of their group: {departing} of {} compared. Interfaces and secrets were not compared.",
                counted(compared, "device")
            ),
        };
        if !self.alone.is_empty() {
            let alone = list_at_most(&Vec::from_iter(self.alone.iter().map(String::as_str)), MOST_NAMES);
            text += &format!(" The target has fewer than {LEAST_GROUP} of the platform of {alone}.");
        }
        text
    }
}
