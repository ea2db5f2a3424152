//! An assessment as JUnit XML: a suite for each standard, and a case for each rule on each device.

use netsextant_model::names::visible;
use netsextant_model::xml::Tag;

use crate::assessment::{Assessment, Status};
use crate::audit::{Outcome, RuleResult};
use crate::standard::Rule;

#[derive(Default)]
struct Suite {
    cases: Vec<Tag>,
    /// By [`Status`].
    counts: [usize; 4],
}

impl Suite {
    /// `details` are for a case that did not pass.
    fn add(&mut self, class: &str, name: &str, status: Status, message: &str, details: &str) {
        let case =
            Tag::new("testcase").attribute("classname", &visible(class)).attribute("name", &visible(name));
        let result = |name| Tag::new(name).attribute("message", &visible(message)).text(&visible(details));
        self.cases.push(match status {
            Status::Passed => case,
            Status::Excepted => case.child(&result("skipped")),
            Status::Unknown => case.child(&result("error")),
            Status::Violated => case.child(&result("failure")),
        });
        self.counts[status as usize] += 1;
    }
}

fn with_counts(tag: Tag, [passed, skipped, errors, failures]: [usize; 4]) -> Tag {
    let counts = [
        ("tests", passed + skipped + errors + failures),
        ("failures", failures),
        ("errors", errors),
        ("skipped", skipped),
    ];
    counts.into_iter().fold(tag, |tag, (name, count)| tag.attribute(name, &count.to_string()))
}

impl Assessment {
    /// It has a failure or an error exactly if the command's exit status is 1. `remark` is said of each suite.
    pub fn junit(&self, remark: Option<&str>) -> String {
        let mut suites = indexmap::IndexMap::<&str, Suite>::new();
        let (rules, causes) = (self.rules(), self.causes_of_silence());
        let mut is_idle = vec![true; rules.len()];
        for (host, device) in &self.devices {
            for result in &device.results {
                is_idle[result.rule] = false;
                let (standard, rule) = rules[result.rule];
                let (message, details) = describe(rule, result, causes.get(host.name.as_str()).copied());
                let class = format!("{standard}.{}", rule.id);
                suites.entry(standard).or_default().add(
                    &class,
                    &host.name,
                    self.status(rule, result),
                    &message,
                    &details,
                );
            }
        }
        for ((standard, rule), _) in rules.iter().zip(is_idle).filter(|(_, is_idle)| *is_idle) {
            let (class, cause) = (format!("{standard}.{}", rule.id), self.why_idle(rule));
            // Like an exception, it is shown as skipped.
            suites.entry(standard).or_default().add(
                &class,
                "no device",
                Status::Excepted,
                &cause,
                &rule.reason,
            );
        }
        for departure in self
            .comparison
            .iter()
            .filter(|_| self.audit.choice.insists_on_majority)
            .flat_map(|it| &it.departures)
        {
            let (message, details) =
                (format!("unlike most of {}", departure.group), departure.clauses().join("\n"));
            for device in &departure.devices {
                suites.entry("majority").or_default().add(
                    "majority",
                    device,
                    Status::Violated,
                    &message,
                    &details,
                );
            }
        }
        let has_failed = suites.values().any(|suite| suite.counts[Status::Unknown as usize..] != [0, 0]);
        let (status, message) = match self.coverage.is_complete() {
            true if self.has_findings() && !has_failed => (Status::Unknown, self.verdict()),
            true => (Status::Passed, String::new()),
            false => (Status::Unknown, self.coverage.opening()),
        };
        suites.entry("coverage").or_default().add(
            "coverage",
            "every device was read and judged",
            status,
            &message,
            "",
        );

        let totals = std::array::from_fn(|status| suites.values().map(|suite| suite.counts[status]).sum());
        let mut root =
            with_counts(Tag::new("testsuites").attribute("name", "netsextant check-compliance"), totals);
        for (name, Suite { cases, counts }) in suites {
            let suite = with_counts(Tag::new("testsuite").attribute("name", &visible(name)), counts);
            let output = remark.map(|remark| Tag::new("system-out").text(&visible(remark)));
            let suite = cases.iter().chain(&output).fold(suite, |suite, child| suite.text("\n").child(child));
            root = root.text("\n").child(&suite);
        }
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{root}\n")
    }
}

/// A line that sums it up, and the details.
fn describe(rule: &Rule, result: &RuleResult, cause_of_silence: Option<&str>) -> (String, String) {
    let (mut message, mut details) = match &result.outcome {
        Outcome::Passed => return Default::default(),
        Outcome::Unread => (format!("not read: {}", cause_of_silence.unwrap_or_default()), Vec::new()),
        Outcome::Unknown(cause) => (format!("unknown: {cause}"), Vec::new()),
        Outcome::Violated(violation) => {
            let mut details = violation.clauses(usize::MAX);
            let message = format!("{}: {}", rule.severity.name(), violation.clauses(3).swap_remove(0));
            details.extend(
                (!violation.remedy.lines.is_empty())
                    .then(|| format!("mend:\n{}", violation.remedy.lines.join("\n"))),
            );
            details.extend(violation.remedy.by_hand.iter().map(|step| format!("by hand: {step}")));
            (message, details)
        }
    };
    if let Some(exception) = result.exception.map(|it| &rule.exceptions[it]) {
        message += &format!(" (exception until {}: {})", exception.until, exception.reason);
    }
    details.insert(0, rule.reason.clone());
    (message, details.join("\n"))
}
