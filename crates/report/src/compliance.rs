//! Which rules are kept, and how the devices that break one could be mended.

use maud::{Markup, html};
use netsextant_compliance::{Assessment, Comparison, Deviating, RuleSummary};

use crate::Answer;
use crate::text::{badge, group, notes, opening, sentence, table, text};

const MOST_CLAUSES: usize = 20;
const COUNTS: [&str; 6] = ["Rule", "Severity", "Violated", "Unknown", "Excepted", "Passed"];

pub fn section(compliance: &Answer<Assessment>) -> Markup {
    let assessment = &compliance.content;
    let rules = assessment.by_rule();
    let counts = html! {
        @for rule in &rules {
            tr {
                td { (text(&assessment.id_of(rule))) }
                td { (rule.rule.severity.name()) }
                @if rule.applies() {
                    td.attention[rule.violating() > 0] { (rule.violating()) }
                    td { (rule.unknowns()) } td { (rule.exceptions()) } td { (rule.passed) }
                } @else {
                    td.quiet colspan="4" { "Not applied, as " (sentence(&assessment.why_idle(rule.rule))) }
                }
            }
        }
    };
    let has_details = |it: &&RuleSummary| it.deviating.len() + it.unknown.len() + it.excepted.len() > 0;
    html! {
        (opening(&compliance.coverage, compliance.verdict.as_deref()))
        @if !rules.is_empty() { (table(&COUNTS, counts)) }
        @for rule in rules.iter().filter(has_details) { (details(&assessment.id_of(rule), rule)) }
        @if let Some(comparison) = &assessment.comparison { (departures(comparison, !rules.is_empty())) }
        (notes(&compliance.notes))
    }
}

fn details(id: &str, summary: &RuleSummary) -> Markup {
    let kind = match summary {
        _ if !summary.deviating.is_empty() => summary.rule.severity.name(),
        _ if !summary.unknown.is_empty() => "unknown",
        _ => "excepted",
    };
    html! {
        article data-kind=(kind) {
            h3 { (badge(kind)) " " (text(id)) }
            p { (sentence(&summary.rule.reason)) }
            @for group in &summary.deviating { (deviating(group)) }
            @for (cause, names) in &summary.unknown {
                p.group { "Unknown on " (group(names)) ": " (sentence(cause)) }
            }
            @for (exception, names) in &summary.excepted {
                p.group { "Excepted until " (exception.until) " on " (group(names)) ": " (sentence(&exception.reason)) }
            }
            @for source in &summary.sources { p.quiet.source { "Source: " (text(source)) } }
        }
    }
}

fn deviating(group: &Deviating) -> Markup {
    html! {
        div.group {
            (clauses(&group.devices, &group.deviations))
            @if !group.commands.is_empty() { p.quiet {
                "These lines would mend it"
                @if group.commands.iter().any(|it| it.contains("{{")) { ", with each device's own value for a name in braces" }
                ":"
            } pre { (text(&group.commands.join("\n"))) } }
            @for step in &group.by_hand { p.quiet { "By hand: " (sentence(step)) } }
        }
    }
}

fn clauses(names: &[impl AsRef<str>], clauses: &[String]) -> Markup {
    html! {
        p { (group(names)) }
        ul {
            @for clause in clauses.iter().take(MOST_CLAUSES) { li { (sentence(clause)) } }
            @if clauses.len() > MOST_CLAUSES { li { "and " (clauses.len() - MOST_CLAUSES) " more" } }
        }
    }
}

/// With no rule, the section has opened with this verdict already.
fn departures(comparison: &Comparison, follows_rules: bool) -> Markup {
    html! {
        @if follows_rules { h3 { "Devices that are unlike their group" } p { (sentence(&comparison.verdict())) } }
        @for departure in &comparison.departures {
            article data-kind="notice" {
                h3 { "Unlike most of " (sentence(&departure.group)) }
                (clauses(&departure.devices, &departure.clauses()))
            }
        }
    }
}
