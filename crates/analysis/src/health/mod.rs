//! Runs every check. All symptoms at one place are one finding.

#[cfg(test)]
mod cases;
mod notes;
mod verdict;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use netsextant_model::names::natural_order;
use netsextant_model::state::Table;
use serde_json::json;

use crate::checks::{AnySymptom, CHECKS, Network, Place, Severity};
use crate::{Conclusion, Fleet, Wiring};

const MOST_EVIDENCE: usize = 8;

struct Finding {
    place: Place,
    /// Of its worst symptom.
    severity: Severity,
    /// The place in [`CHECKS`] of the first check that saw something, which is the likeliest cause.
    check: usize,
    symptoms: Vec<AnySymptom>,
}

/// What must be read of each device.
pub fn tables() -> Vec<Table> {
    let needed = CHECKS.iter().flat_map(|check| check.needs).chain(&Wiring::TABLES);
    needed.copied().collect::<BTreeSet<_>>().into_iter().collect()
}

fn findings(fleet: &Fleet) -> Vec<Finding> {
    let network = Network { fleet, wiring: Wiring::of(fleet) };
    let mut by_place: IndexMap<Place, Finding> = IndexMap::new();
    for (check, registered) in CHECKS.iter().enumerate() {
        for symptom in (registered.run)(&network) {
            let (place, severity) = (symptom.place.clone(), symptom.severity);
            let finding = by_place.entry(place.clone()).or_insert(Finding {
                place,
                severity,
                check,
                symptoms: Vec::new(),
            });
            finding.severity = finding.severity.max(severity);
            finding.symptoms.push(symptom);
        }
    }
    by_place.into_values().collect()
}

pub fn examine(fleet: &Fleet) -> Conclusion {
    // Both ends of a link may report the same thing, which is then said once.
    let sentences = |finding: &Finding| finding.symptoms.iter().map(|it| it.evidence.to_string()).collect();
    let mut findings: Vec<(IndexSet<String>, Finding)> =
        findings(fleet).into_iter().map(|it| (sentences(&it), it)).collect();
    let rank = |(evidence, it): &(IndexSet<String>, Finding)| {
        (Reverse(it.severity), it.check, Reverse(evidence.len()))
    };
    findings
        .sort_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| natural_order(&a.1.place.name, &b.1.place.name)));

    let verdict = verdict::of(fleet, findings.len());
    let has_findings = !findings.is_empty() || !verdict.doubts.is_empty();
    let mut conclusion = Conclusion { has_findings, ..Conclusion::default() };
    fleet.all().for_each(|device| notes::add(fleet, device, &mut conclusion));
    // Programs get the notes and the rows, and not the verdict.
    verdict.doubts.iter().for_each(|(device, doubt)| conclusion.note(device, doubt));
    conclusion.say(verdict.text);
    for ((evidence, finding), number) in findings.iter().zip(1..) {
        tell(number, finding, evidence, &mut conclusion);
    }
    conclusion
}

fn tell(number: usize, finding: &Finding, evidence: &IndexSet<String>, conclusion: &mut Conclusion) {
    let (check, place, severity) = (&CHECKS[finding.check], &finding.place, finding.severity.name());
    let next = finding.symptoms[0].next.to_string();
    conclusion.say(format!("{number}. {severity}: {}: {}", check.title, place.name));
    evidence.iter().take(MOST_EVIDENCE).for_each(|line| conclusion.say_under(line));
    if evidence.len() > MOST_EVIDENCE {
        conclusion.say_under(format!("and {} more", evidence.len() - MOST_EVIDENCE));
    }
    conclusion.say_under(format!("next: {next}"));
    conclusion.rows.push(json!({
        "severity": severity, "check": check.id, "kind": check.title, "place": place.name,
        "devices": place.devices, "evidence": evidence, "next": next
    }));
}
