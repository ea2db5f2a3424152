//! Standards as an operator would write them, on configurations and tables that are written here.

mod baseline;
mod errors;
mod gathering;
mod lines;
mod mending;
mod near_misses;
mod secrets;
mod tables;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use netsextant_inventory::{Host, Inventory};
use netsextant_model::coverage::Coverage;
use netsextant_platforms::configuration::Configuration;
use netsextant_platforms::{profile, secret_rules};
use netsextant_redact::{Origin, Redactor};
use serde_json::Value;

use crate::{Assessment, Audit, Choice, Evidence, reading};

const TODAY: jiff::civil::Date = jiff::civil::date(2027, 1, 15);

/// `devices` is what stands under that key in netsextant.yaml.
fn inventory(devices: &str) -> Arc<Inventory> {
    let text =
        format!("defaults: {{address: localhost, username: ops, password: unused}}\ndevices: {devices}");
    Arc::new(
        netsextant_inventory::load_text(&text, Path::new("netsextant.yaml"), &[], &|_| None)
            .unwrap()
            .inventory,
    )
}

fn choice(standard: &str) -> Choice {
    let standard =
        reading::standard("site", standard, Path::new("site.yaml")).unwrap_or_else(|it| panic!("{it}"));
    Choice { standards: vec![standard], ..Choice::default() }
}

/// As a session gives it.
fn shown(host: &Host, text: &str) -> Evidence {
    let redactor = Redactor::new([7; 32], secret_rules(), Vec::new(), []);
    let masked = redactor.mask(text.into(), Origin { fingerprints: true, ..Origin::default() });
    let configuration =
        Configuration::new(profile(host.platform.unwrap()), &masked, None, &redactor.hash_schemes(text));
    Evidence { configuration: Some(configuration), ..Evidence::default() }
}

/// A device of which `read` gives nothing did not answer.
fn assess(choice: Choice, inventory: Arc<Inventory>, read: impl Fn(&Host) -> Option<Evidence>) -> Assessment {
    let audit = Arc::new(Audit::new(choice, &inventory, false, TODAY).unwrap());
    let judge = |host: &Arc<Host>| {
        Some((host.name.clone(), Arc::new(audit.judge(host, host.platform?, read(host)?))))
    };
    let judged: HashMap<_, _> = inventory.hosts().iter().filter_map(judge).collect();
    let coverage = Coverage { total: inventory.hosts().len(), answered: judged.len(), ..Coverage::default() };
    Assessment::new(audit, inventory.hosts(), &judged, coverage, inventory.clone())
}

/// A standard of one rule. `keys` are the rule's, with no indentation.
fn one_rule(keys: &str) -> String {
    let keys: String = keys.lines().map(|line| format!("    {line}\n")).collect();
    format!("rules:\n  - id: rule\n    reason: Because.\n{keys}")
}

/// One rule's result on one device, in a line: `violated: WHAT; WHAT => LINE | LINE (BY HAND)`.
fn gist(assessment: &Assessment) -> String {
    let Some(row) = assessment.rows().pop() else { return "does not apply".into() };
    let joined = |key: &str, between: &str| {
        Vec::from_iter(row[key].as_array().unwrap().iter().filter_map(Value::as_str)).join(between)
    };
    let parts = [
        (": ", joined("deviations", "; ") + row["unknown_because"].as_str().unwrap_or_default(), ""),
        (" => ", joined("commands", "|"), ""),
        (" (", joined("by_hand", "; "), ")"),
    ];
    let parts = parts
        .iter()
        .filter(|(_, text, _)| !text.is_empty())
        .map(|(start, text, end)| format!("{start}{text}{end}"));
    row["result"].as_str().unwrap().to_owned() + &parts.collect::<String>()
}

const VARIABLES: &str =
    "{ntp: [10.9.0.1, 10.9.0.2], site: Lon (east), star: '*', mtu: 9000, snmp_community: x}";

fn one_device(platform: &str) -> Arc<Inventory> {
    inventory(&format!("{{r1: {{platform: {platform}, vars: {VARIABLES}}}}}"))
}

fn judged(platform: &str, keys: &str, configuration: &str) -> String {
    gist(&assess(choice(&one_rule(keys)), one_device(platform), |host| Some(shown(host, configuration))))
}

/// Each case is a rule's keys, and its result. All that differ are told at once.
#[track_caller]
fn assert_results(judge: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(keys, expected)| (keys, expected, judge(keys)));
    let wrong = results.filter(|(_, expected, result)| result != *expected);
    let wrong: Vec<String> =
        wrong.map(|(keys, expected, result)| format!("{keys}\n  gave {result}\n  not  {expected}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
