//! `netsextant eos` at the shell: its commands, its configuration and each validation code.

use serde_json::{Value, json};

use crate::assert_holds;
use crate::lab::{Lab, Ran, closed_port, finish};

fn eos(lab: &Lab, arguments: &str) -> Ran {
    let mut command = lab.command();
    command
        .current_dir(lab.path(""))
        .env("EOS_MCP_PW", "sim-Login-4417")
        .env("EOS_MCP_EMPTY", "")
        .env("OTHER", "x");
    finish(command.arg("eos").args(arguments.split_whitespace()))
}

fn validate(lab: &Lab, inventory: &str, flags: &str) -> Value {
    lab.write("eos.yml", inventory);
    let ran = eos(lab, &format!("validate-inventory --inventory eos.yml --json {flags}"));
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr));
    assert_eq!(ran.status, i32::from(report["ok"] == false));
    report
}

fn codes(report: &Value) -> Vec<&str> {
    report["errors"].as_array().unwrap().iter().map(|error| error["code"].as_str().unwrap()).collect()
}

#[test]
fn each_broken_rule_has_its_code() {
    let mut cases: Vec<(&str, String)> = [
        ("yaml_invalid", "all: [}"),
        ("yaml_invalid", "all: {hosts: {a: , a: }}"),
        ("validation_failed", "- a"),
        ("validation_failed", "leaf: {hosts: {a: }}"),
        ("root_invalid", "all: [a]"),
        ("structural_key_invalid", "all: {}\nleaf: {}"),
        ("structural_key_invalid", "hosts: {}\ngroup: {}"),
        ("group_structural_key_invalid", "all: {children: {g: {host: {}}}}"),
        ("group_structural_key_invalid", "groups: {g: {members: []}}"),
        ("version_invalid", "version: 2"),
        ("hosts_invalid", "all: {hosts: [a]}"),
        ("hosts_invalid", "hosts: [a]"),
        ("host_invalid", "hosts: {a: b}"),
        ("groups_invalid", "groups: [g]"),
        ("group_invalid", "all: {children: {g: [a]}}"),
        ("children_invalid", "all: {children: [g]}"),
        ("vars_invalid", "vars: [a]"),
        ("vars_invalid", "all: {vars: a}"),
        ("list_invalid", "groups: {g: {hosts: a}}"),
        ("list_entry_invalid", "groups: {g: {children: [7]}}"),
        ("name_invalid", "hosts: {'sw[1:3]': }"),
        ("name_invalid", "all: {children: {a b: }}"),
        ("group_reserved", "groups: {all: {}}"),
        ("name_collision", "hosts: {a: }\ngroups: {a: {}}"),
        ("name_collision", "all: {hosts: {a: }, children: {a: }}"),
        ("host_duplicate_definition", "all: {hosts: {a: }, children: {g: {hosts: {a: {x: 1}}}}}"),
        ("group_host_missing", "groups: {g: {hosts: [a]}}"),
        ("group_child_missing", "groups: {g: {children: [h]}}"),
        ("group_cycle", "groups: {g: {children: [h]}, h: {children: [g]}}"),
        ("group_cycle", "all: {children: {g: {children: {g: }}}}"),
        (
            "same_level_conflict",
            "hosts: {a: {x: 3}}\ngroups: {g: {hosts: [a], vars: {x: [1]}}, h: {hosts: [a], vars: {x: [2]}}}",
        ),
        ("platform_conflict", "vars: {mcp_platform: arista_eos}\nhosts: {a: {ansible_network_os: ios}}"),
    ]
    .map(|(code, inventory)| (code, inventory.to_owned()))
    .into();
    let wrong_types = "mcp_read_allowed: yes|mcp_validate_certs: 'false'|ansible_httpapi_validate_certs: 0|ansible_host: ''|\
        ansible_user: 7|ansible_password: 1234|ansible_network_os: [eos]|mcp_platform: true|mcp_password_env: |\
        ansible_httpapi_port: 0|ansible_httpapi_port: https";
    cases.extend(
        wrong_types.split('|').map(|variable| ("var_type_invalid", format!("hosts: {{a: {{{variable}}}}}"))),
    );
    let lab = Lab::empty();
    for (code, inventory) in cases {
        let report = validate(&lab, &inventory, "--inventory-only");
        assert_eq!(codes(&report), [format!("inventory_{code}")], "{inventory}");
        assert!(report["errors"][0]["message"].as_str().unwrap().starts_with("eos.yml:"), "{report}");
    }
    let missing = eos(&lab, "validate-inventory --inventory gone.yml");
    assert!(
        missing.stderr.starts_with("Inventory validation failed:\n- [inventory_validation_failed] gone.yml")
    );
    assert_eq!((missing.status, &*missing.stdout), (1, ""));
}

#[test]
fn each_credential_that_does_not_resolve_has_its_code_and_keeps_the_server_from_starting() {
    let lab = Lab::empty();
    for (code, variables) in [
        ("username_missing", "ansible_password: pw"),
        ("password_source_missing", "ansible_user: u"),
        ("password_source_invalid", "ansible_user: u, ansible_password: pw, mcp_password_env: EOS_MCP_PW"),
        ("password_env_prefix_invalid", "ansible_user: u, mcp_password_env: OTHER"),
        ("password_env_missing", "ansible_user: u, mcp_password_env: EOS_MCP_UNSET"),
        ("password_env_missing", "ansible_user: u, mcp_password_env: EOS_MCP_EMPTY"),
    ] {
        let code = format!("connection_{code}");
        let inventory =
            |more| format!("vars: {{{variables}}}\nhosts: {{a: {{ansible_network_os: eos{more}}}, web: }}");
        assert_eq!(codes(&validate(&lab, &inventory(", mcp_read_allowed: false"), "")), [&code]);
        let served = eos(&lab, "--inventory eos.yml");
        assert!(served.status == 1 && served.stderr.contains(&code), "{}", served.stderr);
        assert_eq!(validate(&lab, &inventory(""), "--inventory-only")["ok"], true);
        let probed = eos(&lab, "probe --target a --json --inventory eos.yml");
        assert_eq!(serde_json::from_str::<Value>(&probed.stdout).unwrap()["results"][0]["error_code"], code);
    }
}

#[test]
fn deeper_groups_win_then_the_host_and_the_configuration_fills_the_rest() {
    let lab = Lab::eapi(2, |_, _| {});
    let [one, two] = ["r1", "r2"].map(|name| lab.simulation.port(name).unwrap());
    let closed = closed_port();
    lab.write("etc/config.yml", &format!(
        "version: 1\ninventory: hosts.yml\ndefaultConnection:\n  ansibleUser: ops\n  mcpPasswordEnv: EOS_MCP_PW\n  \
         mcpValidateCerts: false\n  ansibleHttpapiPort: {two}\n"
    ));
    lab.write("etc/hosts.yml", &format!("all:
  vars: &here {{ansible_host: 127.0.0.1, ansible_network_os: eos, mcp_read_allowed: false, note: '{{{{ no template'}}
  hosts:
    r2: {{<<: *here, mcp_read_allowed: true}}
  children:
    dc:
      vars: {{ansible_httpapi_port: {closed}, mcp_read_allowed: true}}
      hosts: {{r1: , r3: {{}}}}
      children: {{leaf: }}
    leaf:
      vars: {{ansible_httpapi_port: '{one}'}}
      hosts: {{r1: }}
"));
    let ran = eos(&lab, "probe --config etc/config.yml --target all");
    let expected = "Probe target: all\nDevices: 2/3 succeeded\n- r1: success\n- r2: success\n- r3: failed - connection refused\n";
    assert_eq!((ran.status, &*ran.stdout), (1, expected), "{}", ran.stderr);
    assert_eq!([lab.seen("r1").connections, lab.seen("r2").connections], [1, 1]);
    assert_eq!(eos(&lab, "probe --config etc/config.yml --target leaf").status, 0);

    let valid = eos(&lab, "validate-inventory --config=etc/config.yml").stdout;
    assert!(valid.starts_with(
        "Inventory valid: hosts.yml\nSchema: canonical-ansible-yaml\nHosts: 3\nGroups: 3\nNote: "
    ));
    let mut report = validate(&lab, &lab.simulation.eos_inventory(), "--config etc/config.yml");
    assert!(report["summary"]["path"].take().as_str().unwrap().starts_with('/'));
    let summary = json!({"path": null, "basename": "eos.yml", "schemaKind": "simplified-yaml", "totalHostCount": 2,
        "totalGroupCount": 1, "eosEligibleHostCount": 2, "readAllowedHostCount": 2});
    assert_eq!((&report["schemaKind"], &report["summary"]), (&json!("simplified-yaml"), &summary));
}

#[test]
fn ansibles_special_names_are_names_like_any_other() {
    let inventory = "vars: {ansible_network_os: eos}\nhosts: {a: , b: , c: }\ngroups:\n  \
        ungrouped: {vars: {mcp_read_allowed: false}, hosts: [b]}\n  x: {hosts: [b], vars: {ansible_group_priority: x}}";
    assert_eq!(validate(&Lab::empty(), inventory, "--inventory-only")["summary"]["readAllowedHostCount"], 2);
}

#[test]
fn a_wrong_flag_or_setting_exits_with_1_and_says_why() {
    let lab = Lab::eapi(1, |_, _| {});
    let info = format!(
        "Server: netsextant-eos {}\nMode: read-only\nInventory: (none)\nRead timeout (ms): 10000\n",
        env!("CARGO_PKG_VERSION")
    );
    assert_eq!(eos(&lab, "print-server-info").stdout, info);
    assert_eq!([eos(&lab, "-h").status, eos(&lab, "probe -V").status], [0, 0]);
    let fails = |arguments: &str, cause: &str| {
        let ran = eos(&lab, arguments);
        assert_eq!((ran.status, &*ran.stdout), (1, ""), "{arguments}");
        assert_holds(&ran.stderr, &[cause]);
    };
    for (arguments, cause) in [
        ("", "An inventory is needed"),
        ("--nope", "--nope"),
        ("start", "start"),
        ("serve --json", "takes no --json"),
        ("probe --target r1 --actor amy", "takes no --actor"),
        ("print-server-info --inventory-only", "takes no --inventory-only"),
        ("probe --inventory eos.yml", "--target"),
        ("probe --inventory eos.yml --target r9", "Unknown inventory target r9"),
    ] {
        fails(arguments, cause);
    }
    for (setting, cause) in [
        ("readTimeout: 5", "config.yml:1: unknown key `readTimeout`; did you mean `readTimeoutMs`?"),
        ("version: 2", "`version` must be"),
        ("deviceConcurrency: 0", "whole number from 1"),
        ("maxLoggingMessagesPerRequest: 10000", "from 1 to 9999"),
        ("eapiVersion: 2", "latest, 1"),
        ("caFile: ~/ca.pem", "~/ca.pem: No such file"),
        ("logFile: gone/x.log", "can't be written"),
    ] {
        lab.write("config.yml", setting);
        fails("--config config.yml --inventory eos.yml", cause);
    }
    lab.write("config.yml", "secretEnvPrefixes: [OTH]");
    let inventory = "hosts: {a: {ansible_network_os: eos, ansible_user: u, mcp_password_env: OTHER}}";
    assert_eq!(validate(&lab, inventory, "--config config.yml")["ok"], true);
}

#[test]
fn both_formats_are_sources_of_a_whole_network() {
    let lab = Lab::eapi(1, |_, _| {});
    let port = lab.simulation.port("r1").unwrap();
    lab.write(
        "eos.yml",
        &(lab.simulation.eos_inventory() + "groups: {leaf: {hosts: [r1]}, dc: {children: [leaf]}}"),
    );
    lab.write("hosts.ini", &format!(
        "[dc]\nr1 ansible_host=127.0.0.1 ansible_network_os=eos ansible_connection=ansible.netcommon.httpapi \
         ansible_httpapi_port={port} ansible_httpapi_validate_certs=no ansible_user=ops ansible_password=sim-Login-4417"
    ));
    for source in ["ansible: eos.yml", "eos: eos.yml", "ansible: hosts.ini"] {
        lab.write("netsextant.yaml", &format!("sources:\n  - {source}"));
        let ran = lab.run(&["run-show", "--target", "dc", "--commands", "sh ver"]);
        assert!(ran.stdout.starts_with("1 of 1 answered"), "{source}: {}{}", ran.stdout, ran.stderr);
    }
}
