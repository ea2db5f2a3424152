//! The eight `eos_` tools: their result keys, and each error code.

use std::time::Duration;

use netsextant_sim::{Access, Network, Os, Script};
use serde_json::{Value, json};

use crate::assert_holds;
use crate::client::Client;
use crate::lab::{FOR_EVER, Lab, closed_port, prints, script};

/// `settings` are more lines of the configuration.
pub fn serve(lab: &Lab, settings: &str) -> Client {
    lab.write("config.yml", &format!("inventory: eos.yml\n{settings}"));
    let mut command = lab.command();
    command.args(["eos", "--config"]).arg(lab.path("config.yml"));
    Client::of(command, "2025-06-18")
}

fn add_to_inventory(lab: &Lab, lines: &str) {
    lab.write("eos.yml", &(lab.simulation.eos_inventory() + lines));
}

#[track_caller]
pub fn result(client: &mut Client, tool: &str, arguments: Value) -> Value {
    let answer = client.call(tool, arguments);
    let structured = answer.structured.clone();
    assert_eq!(serde_json::from_str::<Value>(&answer.ok()).unwrap(), structured);
    structured
}

#[test]
fn each_device_tool_gives_its_envelope_and_payload() {
    let mut network = Network::default();
    ["r1", "r2"].into_iter().for_each(|name| network.add(name, Os::Eos).access = Access::Eapi);
    network.link(["r1", "r2"], Some(Default::default()));
    let lab = Lab::of(network);
    add_to_inventory(&lab, "");
    let mut client = serve(&lab, "");
    let entry = |name: &str| json!({"inventory_hostname": name, "resolved_endpoint": "127.0.0.1", "status": "success"});
    let expected = json!({
        "target": "all", "target_type": "group", "resolved_devices": ["r1", "r2"],
        "summary": {"total_count": 2, "success_count": 2, "failed_count": 0}, "results": [entry("r1"), entry("r2")],
    });
    assert_eq!(result(&mut client, "eos_probe_devices", json!({"target": "all"})), expected);
    assert_eq!(
        lab.seen("r1").requests,
        [json!({"version": "latest", "cmds": ["show version"], "format": "json"})]
    );

    let facts = result(&mut client, "eos_get_facts", json!({"target": "r1", "include_raw": true}));
    let expected = json!({
        "inventory_hostname": "r1", "device_hostname": "r1", "model": "vEOS-lab", "serial_number": "SIM00000001",
        "eos_version": "4.31.2F", "uptime": 6840540.25, "system_mac": "00:1c:73:00:00:01",
    });
    assert_eq!((&facts["target_type"], &facts["results"][0]["facts"]), (&json!("host"), &expected));
    assert_eq!(facts["results"][0]["command_results"][0]["raw_entry"]["mfgName"], "Arista");

    let show = result(&mut client, "eos_run_show", json!({"target": "r1", "command": " show hostname "}));
    let expected = json!([{"command": "show hostname", "output_format": "json", "output": {"hostname": "r1", "fqdn": "r1"}}]);
    assert_eq!(
        (&show["requested_output_format"], &show["results"][0]["command_results"]),
        (&json!("auto"), &expected)
    );
    let mixed = result(
        &mut client,
        "eos_run_show",
        json!({"target": "r1", "commands": ["show hostname", "show clock"]}),
    );
    assert_eq!(mixed["results"][0]["actual_output_format"], "text");
    assert_eq!(mixed["results"][0]["command_results"][0]["output"], "Hostname: r1\nFQDN:     r1\n");

    let log = result(&mut client, "eos_show_logging", json!({"target": "r1"}));
    assert_eq!((&log["minimum_severity"], &log["message_count"]), (&json!("warnings"), &json!(100)));
    assert_eq!(log["results"][0]["command"], "show logging threshold warnings 100");
    let log = result(
        &mut client,
        "eos_show_logging",
        json!({"target": "r1", "minimum_severity": "notifications", "message_count": 1}),
    );
    assert_holds(log["results"][0]["log_text"].as_str().unwrap(), &["%BGP-5-ADJCHANGE"]);

    let config = result(&mut client, "eos_get_running_config", json!({"target": "r1"}));
    assert_eq!(config.get("section_requested"), Some(&Value::Null));
    assert_holds(
        config["results"][0]["config_text"].as_str().unwrap(),
        &["hostname r1", "secret 5 [secret:"],
    );
    let config =
        result(&mut client, "eos_get_running_config", json!({"target": "all", "section": "interface Loop"}));
    assert_eq!(config["results"][1]["config_text"], "interface Loopback0\n   ip address 10.255.0.2/32");
    assert_eq!(lab.seen("r2").requests.last().unwrap()["cmds"], json!(["enable", "show running-config"]));
    assert_eq!(lab.seen("r1").connections, 1);
}

#[test]
fn the_inventory_and_the_server_describe_themselves() {
    let lab = Lab::empty();
    let inventory = "all:\n  vars: {ansible_user: ops, ansible_password: pw}\n  children:\n    dc:\n      children:\n        leaf:\n          vars: {ansible_network_os: arista.eos.eos}\n          hosts:\n            sw7:\n            sw8: {ansible_host: '::1', mcp_read_allowed: false}\n    servers: {hosts: {web: }}\n";
    lab.write("eos.yml", inventory);
    let mut client = serve(&lab, "actor: amy\neapiVersion: 1\nmaxReadTargets: 7");
    let names = [
        "get_server_info",
        "list_inventory",
        "probe_devices",
        "get_facts",
        "run_show",
        "show_logging",
        "get_running_config",
        "ping",
    ];
    assert_eq!(client.tool_names(), names.map(|name| format!("eos_{name}")));
    let listed = result(&mut client, "eos_list_inventory", json!({}));
    let host = |name, endpoint, allowed| {
        json!({
            "inventory_hostname": name, "resolved_endpoint": endpoint, "eligible": true, "read_allowed": allowed, "diagnostics_allowed": false,
            "ineligibility_reasons": [], "group_memberships": ["dc", "leaf"],
        })
    };
    let group = |name, eligible: usize, others: usize, children: &[&str]| {
        json!({
            "name": name, "actionable": eligible > 0, "eligible_host_count": eligible, "ineligible_host_count": others,
            "resolved_hosts": &["sw7", "sw8"][..eligible], "children": children,
        })
    };
    let groups = [
        group("all", 2, 1, &["dc", "leaf", "servers"]),
        group("dc", 2, 0, &["leaf"]),
        group("leaf", 2, 0, &[]),
        group("servers", 0, 1, &[]),
    ];
    assert_eq!(
        listed,
        json!({"hosts": [host("sw7", "sw7", true), host("sw8", "::1", false)], "groups": groups})
    );
    let web =
        result(&mut client, "eos_list_inventory", json!({"include_ineligible": true}))["hosts"][2].take();
    assert_eq!(
        (&web["eligible"], web["ineligibility_reasons"].as_array().unwrap().len()),
        (&json!(false), 1)
    );

    let mut info = result(&mut client, "eos_get_server_info", json!({}));
    assert_eq!(info["instance_id"].take().as_str().unwrap().len(), 36);
    assert_eq!(info["limits"]["diagnostics"].take()["max_probes_per_request"], 100);
    assert!(info["started_at"].take().as_str().unwrap().ends_with('Z'));
    let expected = json!({
        "server_name": "netsextant-eos", "server_version": env!("CARGO_PKG_VERSION"), "instance_id": null,
        "started_at": null, "runtime_mode": "read-only",
        "inventory": {"basename": "eos.yml", "schema_kind": "canonical-ansible-yaml", "total_hosts": 3,
            "total_groups": 4, "eos_eligible_hosts": 2, "read_allowed_hosts": 1},
        "capabilities": {"tool_prefix": "eos_", "output_modes": ["auto", "json", "text"], "eapi_version": 1,
            "supported_inventory_schemas": ["canonical-ansible-yaml", "simplified-yaml"]},
        "limits": {"read_timeout_ms": 10000, "overall_operation_timeout_ms": null, "device_concurrency": 3,
            "max_read_targets": 7, "max_show_commands_per_request": 5, "max_logging_messages_per_request": 1000,
            "max_response_size_bytes": 1048576, "read_fan_out": 10, "diagnostics": null},
        "diagnostics": {"capacity": null},
        "logging": {"actor": "amy", "log_file_configured": false}, "tls": {"custom_ca_configured": false},
    });
    assert_eq!(info, expected);
}

#[test]
fn each_call_level_code_stops_the_call_before_any_device_is_contacted() {
    let lab = Lab::eapi(3, |_, _| {});
    let login = "ansible_password: pw, ansible_httpapi_port: 1";
    add_to_inventory(
        &lab,
        &format!(
            "  locked: {{mcp_read_allowed: false, {login}}}\n  web: {{ansible_network_os: linux}}\ngroups:\n  \
         empty:\n  three: {{hosts: [r1, r2, r3]}}\n  two: {{hosts: [r1, r2]}}\n"
        ),
    );
    let mut client =
        serve(&lab, "maxReadTargets: 2\nmaxShowCommandsPerRequest: 2\nmaxLoggingMessagesPerRequest: 200");
    let (show, log, config, probe) =
        ("eos_run_show", "eos_show_logging", "eos_get_running_config", "eos_probe_devices");
    let mut cases = vec![
        (show, json!({"command": "  "}), "eos_input_empty"),
        (config, json!({"section": ""}), "eos_input_empty"),
        (config, json!({"section": "bgp | tee x"}), "eos_input_invalid"),
        (show, json!({"command": "sh ver"}), "show_command_invalid"),
        (show, json!({"commands": ["show version", "reload"]}), "show_command_invalid"),
        (show, json!({"command": "show file flash:startup-config"}), "show_command_invalid"),
        (show, json!({}), "show_commands_input_invalid"),
        (
            show,
            json!({"command": "show version", "commands": ["show version"]}),
            "show_commands_input_invalid",
        ),
        (show, json!({"commands": []}), "show_commands_missing"),
        (show, json!({"commands": ["show a", "show b", "show c"]}), "show_command_limit_exceeded"),
        (probe, json!({"target": "three"}), "read_target_limit_exceeded"),
        (log, json!({"message_count": 201}), "logging_message_count_limit_exceeded"),
        (log, json!({"minimum_severity": "warn"}), "logging_severity_invalid"),
        (probe, json!({"target": "127.0.0.1"}), "target_not_found"),
        (probe, json!({"target": "r*"}), "target_not_found"),
        (probe, json!({"target": "empty"}), "no_eligible_targets"),
        (probe, json!({"target": "web"}), "policy_denied"),
        (config, json!({"target": "two"}), "running_config_section_required"),
    ];
    let counts = [json!(0), json!(-1), json!(1.5), json!(10_000), json!("many")];
    cases.extend(counts.map(|count| (log, json!({"message_count": count}), "logging_message_count_invalid")));
    let characters = "\0\n\x1f\x7f|><;&`$".chars();
    cases
        .extend(characters.map(|it| (show, json!({"command": format!("show a{it}b")}), "eos_input_invalid")));
    for (tool, mut arguments, code) in cases {
        arguments.as_object_mut().unwrap().entry("target").or_insert("r1".into());
        let answer = client.call(tool, arguments.clone());
        assert_eq!(answer.structured["error_code"], code, "{arguments}");
        assert_holds(&answer.error(), &[code]);
    }
    let denied = "Policy denied: target all includes host(s) not permitted for read operations: locked, web";
    assert_eq!(client.call(probe, json!({"target": "all"})).structured["message"], denied);
    assert_eq!(
        client.call(probe, json!({"target": "X"})).structured["message"],
        "Unknown inventory target X"
    );
    assert!(lab.simulation.seen().all(|(_, seen)| seen.connections == 0));
    assert_holds(&lab.run(&["audit"]).stdout, &["eos_probe_devices - refused: policy_denied"]);
}

#[test]
fn a_call_that_is_too_slow_or_too_large_is_an_error() {
    let lab = Lab::eapi(3, |_, device| {
        script(device, "show slow", Script::Pause("", FOR_EVER, ""));
        prints(device, "show much", "x".repeat(1500));
    });
    let slow = serve(&lab, "overallOperationTimeoutMs: 300")
        .call("eos_run_show", json!({"target": "all", "command": "show slow"}));
    assert_holds(&slow.error(), &["operation_timeout"]);
    let mut client = serve(&lab, "maxResponseSizeBytes: 3000");
    result(&mut client, "eos_run_show", json!({"target": "r1", "command": "show much"}));
    assert_holds(
        &client.call("eos_run_show", json!({"target": "all", "command": "show much"})).error(),
        &["response_size_exceeded"],
    );
}

#[test]
fn each_device_level_code_is_an_entry_of_a_successful_call() {
    let reply = |body: &str| Script::Http(200, body.into());
    let (show, log) = ("eos_run_show", "show logging threshold warnings 100");
    let cases = [
        (show, "show it", Script::HangUp, "eapi_transport_error"),
        (show, "show it", Script::Pause("", FOR_EVER, ""), "eapi_request_timeout"),
        (show, "show it", Script::CutShort, "eapi_request_aborted"),
        (show, "show it", Script::Http(503, String::new()), "eapi_http_error"),
        (show, "show it", reply("<html>"), "eapi_response_invalid_json"),
        (show, "show it", Script::Print("% BGP inactive".into()), "eapi_json_rpc_error"),
        (show, "show it", reply("{}"), "eapi_payload_invalid"),
        (show, "show it", reply(r#"{"result": [{}, {}]}"#), "eapi_payload_invalid"),
        (show, "show it", reply(r#"{"result": [{"output": 7}]}"#), "eapi_text_output_invalid"),
        (show, "show it", Script::Flood, "response_size_exceeded"),
        ("eos_get_facts", "show version", reply(r#"{"result": [[], {}]}"#), "facts_payload_invalid"),
        ("eos_show_logging", log, reply(r#"{"result": [{}]}"#), "logging_payload_invalid"),
        (
            "eos_get_running_config",
            "show running-config",
            reply(r#"{"result": [{}, {}]}"#),
            "running_config_payload_invalid",
        ),
    ];
    let lab = Lab::eapi(cases.len(), |number, device| {
        script(device, cases[number - 1].1, cases[number - 1].2.clone())
    });
    let (port, closed) = (lab.simulation.port("r1").unwrap(), closed_port());
    add_to_inventory(
        &lab,
        &format!(
            "  dead: {{ansible_httpapi_port: {closed}, ansible_password: a}}\n  \
         wrong: {{ansible_httpapi_port: {port}, ansible_password: b}}\n  \
         strict: {{ansible_httpapi_port: {port}, ansible_password: c, mcp_validate_certs: true}}\n"
        ),
    );
    let mut client = serve(&lab, "readTimeoutMs: 3000");
    let mut failure = |tool: &str, arguments: Value, code: &str| {
        let result = result(&mut client, tool, arguments);
        let entry = &result["results"][0];
        assert_eq!((&entry["status"], &entry["error_code"]), (&json!("failed"), &json!(code)), "{entry}");
        assert_eq!(result["summary"], json!({"total_count": 1, "success_count": 0, "failed_count": 1}));
        entry["message"].as_str().unwrap().to_owned()
    };
    for ((tool, command, _, code), number) in cases.iter().zip(1..) {
        let mut arguments = json!({"target": format!("r{number}")});
        if *tool == show {
            (arguments["command"], arguments["output_format"]) = (json!(command), json!("text"));
        }
        failure(tool, arguments, code);
    }
    for (target, code) in
        [("dead", "eapi_transport_error"), ("strict", "eapi_transport_error"), ("wrong", "eapi_http_error")]
    {
        let message = failure("eos_probe_devices", json!({"target": target}), code);
        assert_eq!(message.contains("mcp_validate_certs: false"), target == "strict", "{message}");
    }
    failure(
        show,
        json!({"target": "r1", "command": "show clock", "output_format": "json"}),
        "json_output_unavailable",
    );
    assert_eq!(
        failure(
            show,
            json!({"target": "r1", "commands": ["show version", "show vlna"]}),
            "eapi_json_rpc_error"
        ),
        r#"EOS eAPI JSON-RPC error 1002: CLI command 2 of 2 'show vlna' failed: invalid command; data=[{"errors":["Invalid input (at token 1: 'vlna')"]}]"#
    );
}

#[test]
fn a_failure_of_no_other_kind_has_its_tools_own_code() {
    let lab = Lab::empty();
    lab.write(
        "eos.yml",
        "hosts: {sw7: {mcp_platform: arista_eos, ansible_host: 'a b', ansible_user: u, ansible_password: p}}",
    );
    let mut client = serve(&lab, "");
    for (tool, code) in [
        ("eos_probe_devices", "probe_failed"),
        ("eos_get_facts", "facts_collection_failed"),
        ("eos_run_show", "show_command_failed"),
        ("eos_show_logging", "logging_failed"),
        ("eos_get_running_config", "running_config_failed"),
    ] {
        let command = (tool == "eos_run_show").then_some("show version");
        let arguments =
            command.map_or(json!({"target": "sw7"}), |command| json!({"target": "sw7", "command": command}));
        assert_eq!(result(&mut client, tool, arguments)["results"][0]["error_code"], code);
    }
}

#[test]
fn secrets_are_masked_in_every_form_unless_the_operator_says_otherwise() {
    let config = json!({"cmds": {"snmp-server community n0c-r3ad ro": null, "router bgp 1": {"cmds": {"neighbor a password 7 13061E": null}}}});
    let lab = Lab::eapi(1, |_, device| {
        prints(device, "show config", config.to_string());
        prints(device, "show snmp community", "Community name: n0c-r3ad\n");
    });
    let mut client = serve(&lab, "");
    for command in ["show config", "show snmp community"] {
        let text = client
            .call("eos_run_show", json!({"target": "r1", "command": command, "include_raw": true}))
            .ok();
        assert!(
            text.contains("[secret:") && !text.contains("n0c-r3ad") && !text.contains("13061E"),
            "{text}"
        );
    }
    let mut guess = |section: &str| {
        result(&mut client, "eos_get_running_config", json!({"target": "r1", "section": section}))["results"]
            .take()
    };
    assert_eq!(guess("community n0c"), guess("community xyz"));

    let mut open = serve(&lab, "redact: {enabled: false}");
    assert_holds(&open.call("eos_get_running_config", json!({"target": "r1"})).ok(), &["community n0c-r3ad"]);
    assert_holds(&open.end(), &["masking is off"]);
}

#[test]
fn concurrency_the_schema_version_and_the_log_file_are_as_configured() {
    let lab = Lab::eapi(3, |_, device| {
        script(device, "show version", Script::Pause("{}", Duration::from_millis(200), ""));
        prints(device, "show hostname", "% Authorization denied");
    });
    let mut client = serve(&lab, "deviceConcurrency: 1\neapiVersion: 1\nlogFile: calls.log\nactor: amy");
    assert_eq!(result(&mut client, "eos_get_facts", json!({"target": "all"}))["summary"]["success_count"], 3);
    assert_eq!(lab.seen("r1").requests[0]["version"], 1);
    let log = std::fs::read_to_string(lab.path("calls.log")).unwrap();
    let records: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(records.iter().all(|record| record["who"] == "amy"));
    assert_eq!(records[1..].chunk_by(|a, b| a["device"] == b["device"]).count(), 3, "{log}");
}

#[test]
fn the_toolset_also_serves_a_whole_networks_eos_devices() {
    let lab = Lab::of(Network::demo()).with("toolsets: [network, eos]");
    let mut client = lab.client();
    let facts = result(&mut client, "eos_get_facts", json!({"target": "leaf"}));
    assert_eq!([0, 1].map(|at| &facts["results"][at]["facts"]["device_hostname"]), ["leaf1", "leaf2"]);
    let clock = result(&mut client, "eos_run_show", json!({"target": "leaf1", "command": "show clock"}));
    assert_eq!(clock["results"][0]["actual_output_format"], "text");
    assert_holds(
        &client.call("eos_get_facts", json!({"target": "dc"})).error(),
        &["policy_denied", "gw1, spine1"],
    );
}
