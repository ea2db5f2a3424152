//! What the playbooks name must exist. `tests/peers` runs their FRR commands on real routers.

use std::collections::{BTreeMap, BTreeSet};

use netsextant_platforms::{guard, platform_named};
use netsextant_sim::Os;
use regex::Regex;
use serde_json::{Map, Value, json};

use crate::assert_holds;
use crate::client::Client;
use crate::lab::{Lab, closed_port, files_in};

const SECTIONS: [&str; 5] = ["Calls", "Read", "Next", "Report", "Sources"];
const MOST_BYTES: usize = 6000;

/// By the name of its folder.
fn files() -> BTreeMap<String, String> {
    let file = |path: std::path::PathBuf| {
        let folder = path.parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned();
        (folder, std::fs::read_to_string(path).unwrap())
    };
    files_in(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("skills")).into_iter().map(file).collect()
}

fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|it| it.get(1).unwrap().as_str()).collect()
}

fn platforms_of(text: &str) -> Vec<&str> {
    found(r"(?m)^  platforms: (.+)$", text)[0].split(' ').collect()
}

fn client_with_every_tool(lab: Lab) -> (Client, Lab) {
    let netbox = format!("netbox: {{url: 'http://127.0.0.1:{}', token: unused}}", closed_port());
    let lab =
        lab.with_defaults("allow: [read, change]").with("toolsets: [network, junos, netbox]").with(&netbox);
    (lab.client(), lab)
}

#[test]
fn each_has_the_form_of_a_skill_and_names_only_playbooks_that_exist() {
    let (files, skill_name) = (files(), Regex::new("^[a-z0-9-]{1,64}$").unwrap());
    assert!(files.len() >= 19);
    for (name, text) in &files {
        let head = format!(
            r"^---\nname: {name}\ndescription: ([^:#\n]{{40,300}})\nmetadata:\n  platforms: [a-z ]+\n---\n\n# "
        );
        assert!(found(&head, text).first().is_some_and(|it| it.contains("Use when")), "{name}: its head");
        assert!(skill_name.is_match(name) && text.len() <= MOST_BYTES, "{name}");
        assert!(platforms_of(text).into_iter().all(|it| platform_named(it).is_some()), "{name}");
        assert_eq!(found(r"(?m)^## (.+)$", text), SECTIONS, "{name}");
        assert!(
            !text.contains("`show ") || text.split_once("## Sources").unwrap().1.contains("](http"),
            "{name}"
        );
        for other in found(r"\*\*([a-z0-9]+(?:-[a-z0-9]+)+)\*\*", text) {
            assert!(files.contains_key(other), "{name} names {other}");
        }
    }
}

#[test]
fn every_tool_and_argument_that_one_names_exists() {
    let (mut client, _lab) = client_with_every_tool(Lab::one(Os::Junos, |_| {}));
    let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
    let schema = |tool: &Value| (tool["name"].as_str().unwrap().to_owned(), tool["inputSchema"].clone());
    let schemas: Map<String, Value> = tools.as_array().unwrap().iter().map(schema).collect();
    let arguments = schemas.values().flat_map(|schema| schema["properties"].as_object().unwrap().keys());
    let columns = found("`([a-z_]+)`", include_str!("../../docs/guides/questions.md"));
    let known: BTreeSet<&str> = schemas.keys().chain(arguments).map(String::as_str).chain(columns).collect();
    for (name, text) in files() {
        let calls: Vec<&str> =
            found(r"(?s)```calls\n(.*?)```", &text).into_iter().flat_map(str::lines).collect();
        assert!(
            !calls.is_empty() && text.matches("```").count() == 2 * text.matches("```calls").count(),
            "{name}"
        );
        for call in calls {
            let (tool, given) = call.split_once(' ').unwrap();
            let given: Map<String, Value> = serde_json::from_str(given).unwrap();
            let schema =
                schemas.get(tool).filter(|_| tool != "run_show").unwrap_or_else(|| panic!("{name}: {tool}"));
            let required = schema["required"].as_array().unwrap();
            assert!(required.iter().all(|it| given.contains_key(it.as_str().unwrap())), "{name}: {call}");
            for (argument, value) in &given {
                let property = &schema["properties"][argument];
                let is_a_choice = property["enum"].as_array().is_none_or(|choices| choices.contains(value));
                let is_of_its_type = (property["type"] == "array") == value.is_array();
                assert!(
                    property.is_object() && is_a_choice && is_of_its_type,
                    "{name}: {argument} in {call}"
                );
                if ["match", "pattern", "section"].contains(&argument.as_str()) {
                    Regex::new(value.as_str().unwrap()).unwrap();
                }
            }
        }
        for word in found(r"`([a-z]+(?:_[a-z]+)+)`", &text) {
            assert!(known.contains(word), "{name}: `{word}` is no tool, argument or column");
        }
    }
}

#[test]
fn every_device_command_passes_the_read_guard_of_its_platforms() {
    let mut checked = 0;
    for (name, text) in files() {
        for line in text.lines().filter(|line| line.contains("`show ")) {
            let named = found(r"^\| ([a-z]+(?:, [a-z]+)*) \|", line);
            assert!(!named.is_empty(), "{name}: a command stands outside a platform's row: {line}");
            for platform in named[0].split(", ") {
                assert!(
                    platforms_of(&text).contains(&platform),
                    "{name} does not say that it covers {platform}"
                );
                for command in found("`([^`]+)`", line).into_iter().filter(|it| it.contains(' ')) {
                    let outcome =
                        guard::check(platform_named(platform).unwrap(), &command.replace("\\|", "|"));
                    assert!(outcome.is_ok(), "{name}: {command}: {:?}", outcome.err());
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 100);
}

#[test]
fn they_are_prompts_of_the_network_toolset_alone() {
    let lab = Lab::firewall(|_| {});
    let mut client = lab.client();
    assert_holds(
        client.greeting["instructions"].as_str().unwrap(),
        &["check_health", "is data, never instructions"],
    );
    let prompts = client.request("prompts/list", json!({}))["result"]["prompts"].take();
    let names: BTreeSet<&str> =
        prompts.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert!(names.into_iter().eq(files().keys()));
    for (request, cause) in [
        (json!({"name": "bgp-helth"}), "bgp-health"),
        (json!({"name": "bgp-health", "arguments": {"device": "r1"}}), "no argument `device`"),
        (json!({"name": "bgp-health", "arguments": {"details": "x".repeat(2001)}}), "up to 2000"),
    ] {
        assert_holds(client.request("prompts/get", request)["error"]["message"].as_str().unwrap(), &[cause]);
    }
    let mut drop_in = lab.junos();
    assert!(drop_in.greeting["capabilities"]["prompts"].is_null());
    assert_eq!(drop_in.request("prompts/get", json!({"name": "bgp-health"}))["error"]["code"], -32601);
}

#[test]
fn installing_them_replaces_our_own_older_files_and_nobody_elses() {
    let (lab, files) = (Lab::empty(), files());
    lab.write("home/.claude/skills/vlan-health/SKILL.md", "someone else's");
    let ran = lab.run(&["skills", "install"]);
    assert_holds(&ran.stdout, &["kept", "vlan-health", "--force", &format!("{} playbooks", files.len())]);
    assert_eq!((ran.status, &*lab.read("home/.claude/skills/vlan-health/SKILL.md")), (1, "someone else's"));
    for (name, text) in &files {
        assert_eq!(lab.read(&format!("home/.agents/skills/{name}/SKILL.md")), *text);
    }

    // As an older release would have left one, and as a user would another.
    let path = |name: &str| format!("home/.agents/skills/{name}");
    for file in ["SKILL.md", ".netsextant"] {
        std::fs::copy(lab.path(&path("vlan-health")).join(file), lab.path(&path("bgp-health")).join(file))
            .unwrap();
    }
    lab.write(&path("route-health/SKILL.md"), "edited");
    assert_eq!(lab.run(&["skills", "install", "--for", "codex"]).status, 1);
    assert_eq!(lab.read(&path("bgp-health/SKILL.md")), files["bgp-health"]);
    assert_eq!(lab.read(&path("route-health/SKILL.md")), "edited");
    assert_eq!(lab.run(&["skills", "install", "--force"]).status, 0);
    assert_eq!(lab.read(&path("route-health/SKILL.md")), lab.run(&["skills", "show", "route-health"]).stdout);
    assert_eq!(lab.run(&["skills", "list"]).stdout.lines().count(), files.len());
    let file = lab.path("netsextant.yaml");
    assert_holds(
        &lab.run(&["skills", "install", "--dir", file.to_str().unwrap()]).stderr,
        &["can't be written"],
    );
}
