//! What was written against a release keeps working: its tools, configuration keys, commands, arguments and routes.

mod results;
mod routes;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::client::Client;
use crate::lab::Lab;
use crate::{own_release, read_json, releases};

/// Of `serve` with every toolset, and of each drop-in.
fn tools() -> Value {
    let netbox = format!("http://127.0.0.1:{}", crate::lab::closed_port());
    let lab = Lab::eapi(1, |_, _| {}).with_lab_files();
    let firewall = Lab::firewall(|_| {}).edit(|text| {
        let text = text.replace("[network, junos]", "[network, eos, junos, lab]\nsources: [{lab: .}]");
        format!("netbox: {{url: '{netbox}', token: t}}\n{}", text.replace("change]", "change, terminal]"))
    });
    let firewall = firewall
        .with_lab_files()
        .edit(|text| text.replace("devices:\n", "devices:\n  sw1: {platform: eos}\n"));
    let (mut eos, mut records) = (lab.command(), lab.command());
    eos.args(["eos", "serve", "--inventory"]).arg(lab.path("eos.yml")).env("EOS_MCP_PASSWORD", "unused");
    records.args(["netbox", "--stdio"]).env("NETBOX_URL", &netbox).env("NETBOX_TOKEN", "t");
    let servers = [
        ("serve", firewall.client()),
        ("eos", Client::of(eos, "2025-11-25")),
        ("junos", firewall.junos()),
        ("lab", Client::of(lab.lab_command("serve"), "2025-11-25")),
        ("netbox", Client::of(records, "2025-11-25")),
    ];
    let listed = |(server, mut client): (&str, Client)| {
        let list = client.request("tools/list", json!({}))["result"]["tools"].take();
        let named = |tool: &Value| (tool["name"].as_str().unwrap().to_owned(), bare(&tool["inputSchema"]));
        (server.to_owned(), Value::Object(list.as_array().unwrap().iter().map(named).collect()))
    };
    Value::Object(servers.into_iter().map(listed).collect())
}

/// Wording may change.
fn bare(schema: &Value) -> Value {
    match schema {
        Value::Object(keys) => {
            let kept = keys.iter().filter(|(key, value)| !(*key == "description" && value.is_string()));
            Value::Object(kept.map(|(key, value)| (key.clone(), bare(value))).collect())
        }
        Value::Array(items) => items.iter().map(bare).collect(),
        other => other.clone(),
    }
}

/// The first group of each match.
fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|it| it.get(1).unwrap().as_str()).collect()
}

/// The paragraph of a help text that starts with `title`.
fn section<'a>(help: &'a str, title: &str) -> &'a str {
    help.split_once(title).and_then(|(_, rest)| rest.split("\n\n").next()).unwrap_or_default()
}

/// The help of a command and of all below it.
fn helps(lab: &Lab, words: &[&str]) -> Vec<(String, String)> {
    let help = lab.run(&[words, &["-h"]].concat()).stdout;
    let mut all = vec![([&["netsextant"], words].concat().join(" "), help.clone())];
    // The program itself lists its commands under several headings.
    let commands = match words {
        [] => help.split("Options:").next().unwrap_or_default(),
        _ => section(&help, "Commands:\n"),
    };
    for name in found(r"(?m)^  ([\w-]+)", commands).into_iter().filter(|it| *it != "help") {
        all.extend(helps(lab, &[words, &[name]].concat()));
    }
    all
}

fn flags(help: &str) -> Value {
    json!(found(r"(?m)^  (?:-\w, |    )(--[\w-]+)", help))
}

/// A command's positional arguments by their place, how each flag takes a value, and what must be given.
fn arguments(help: &str) -> Value {
    let mut required =
        found(r" (--[\w-]+) <", section(help, "Usage:")).into_iter().map(String::from).collect::<Vec<_>>();
    let mut positional = Map::new();
    let listed = section(help, "Arguments:\n");
    for (place, name) in (1..).zip(found(r"(?m)^  ([<\[]\w+)", listed)) {
        positional.insert(format!("{place}"), name[1..].into());
        required.extend(name.starts_with('<').then(|| format!("{place}")));
    }
    let choices = found(r"possible values:\s+([^\]]+)", listed).join(",");
    let mut takes = Map::new();
    for flag in Regex::new(r"(?m)^  (?:-\w, |    )(--[\w-]+)(?: ([<\[]))?").unwrap().captures_iter(help) {
        let forms = match flag.get(2).map(|it| it.as_str()) {
            None => json!(["no value"]),
            Some("<") => json!(["a value"]),
            Some(_) => json!(["no value", "a value"]),
        };
        takes.insert(flag[1].into(), forms);
    }
    json!({"positional": positional, "choices": found(r"([\w-]+)", &choices), "flags": takes, "required": required})
}

/// Records what this build offers as `NAME.json`, and holds it against what each release recorded there.
fn assert_kept(name: &str, now: &Value, breaks: impl Fn(&str, &Value, &Value) -> Vec<String>) {
    let (lab, file) = (Lab::empty(), format!("{name}.json"));
    std::fs::write(own_release(&lab).join(&file), format!("{now:#}\n")).unwrap();
    for release in releases() {
        let broken = breaks(name, &read_json(release.join(&file)), now);
        assert!(broken.is_empty(), "{}: {broken:#?}", release.display());
    }
}

/// Where `new` refuses something that `old` took. A keyword that it can't judge must stay as it was.
fn breaks(place: &str, old: &Value, new: &Value) -> Vec<String> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let holds_all = |whole: &Value, part: &Value| list(part).iter().all(|it| list(whole).contains(it));
    let key = place.rsplit('.').next().unwrap();
    let is_kept = match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let bounds = ["required", "enum", "minimum", "maximum", "pattern", "minItems", "maxItems"];
            let added = bounds.iter().filter(|it| key != "properties" && !old.contains_key(**it));
            let added = added.filter(|it| new.contains_key(**it)).map(|it| format!("{place}.{it} is new"));
            let within = |(key, old): (&String, _)| {
                breaks(&format!("{place}.{key}"), old, new.get(key).unwrap_or(&Value::Null))
            };
            return old.iter().flat_map(within).chain(added).collect();
        }
        (Value::Array(forms), Value::Array(now)) if key == "anyOf" => {
            forms.iter().all(|old| now.iter().any(|new| breaks("", old, new).is_empty()))
        }
        (Value::Array(_), _) if key == "required" => new.is_null() || holds_all(old, new),
        (Value::Number(old), _) if key == "minimum" => new.as_f64() <= old.as_f64(),
        (Value::Number(old), _) if key == "maximum" => new.is_null() || new.as_f64() >= old.as_f64(),
        _ => holds_all(new, old),
    };
    Vec::from_iter((!is_kept).then(|| format!("{place} was {old}, and is {new}")))
}

#[test]
fn this_build_takes_all_that_each_release_took() {
    let lab = Lab::empty();
    let schema = serde_json::from_str(&lab.run(&["generate", "config-schema"]).stdout).unwrap();
    assert_kept("tools", &tools(), breaks);
    assert_kept("configuration", &bare(&schema), breaks);
    let helps = helps(&lab, &[]);
    let of_each =
        |part: fn(&str) -> Value| helps.iter().map(|(command, help)| (command, part(help))).collect();
    assert_kept("commands", &of_each(flags), breaks);
    assert_kept("arguments", &of_each(arguments), breaks);
}

#[test]
fn a_command_may_take_more_and_never_demand_more() {
    let help = |usage: &str, positional: &str, flag: &str| {
        arguments(&format!(
            "Usage: it [OPTIONS]{usage}\n\nArguments:\n{positional}\n\nOptions:\n      {flag}  Text\n"
        ))
    };
    let old = help("", "  <ID>  Text\n  [NAME]  Text", "--last <N>");
    for (new, is_a_break) in [
        (help("", "  [ID]  Text\n  [NAME]  Text\n  [MORE]  Text", "--last [<N>]"), false),
        (help("", "  <ID>  Text\n  <NAME>  Text", "--last <N>"), true),
        (help("", "  <NAME>  Text\n  [ID]  Text", "--last <N>"), true),
        (help("", "  <ID>  Text", "--last <N>"), true),
        (help(" --last <N>", "  <ID>  Text\n  [NAME]  Text", "--last <N>"), true),
        (help("", "  <ID>  Text\n  [NAME]  Text", "--last"), true),
    ] {
        assert_eq!(!breaks("", &old, &new).is_empty(), is_a_break, "{new}");
    }
}

#[test]
fn a_schema_may_widen_and_never_narrow() {
    let old = json!({
        "properties": {"a": {"type": "string", "enum": ["x", "y"]}, "n": {"type": "integer", "minimum": 1}},
        "required": ["a"],
    });
    for (pointer, value, is_a_break) in [
        ("/properties/a/enum", json!(["x", "y", "z"]), false),
        ("/properties/a/enum", json!(["x"]), true),
        ("/properties/a/type", json!("array"), true),
        ("/properties/n/minimum", json!(0), false),
        ("/properties/n/minimum", json!(2), true),
        ("/properties/n", json!({"type": "integer", "maximum": 9}), true),
        ("/properties/n", Value::Null, true),
        ("/required", json!([]), false),
        ("/required", json!(["a", "n"]), true),
    ] {
        let mut new = old.clone();
        *new.pointer_mut(pointer).unwrap() = value;
        assert_eq!(!breaks("", &old, &new).is_empty(), is_a_break, "{new}");
    }
}
