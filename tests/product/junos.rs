//! `netsextant junos`, its devices file, and Junos over NETCONF in `serve`.

use netsextant_sim::{Access, Network, Os, Script};
use serde_json::json;

use crate::assert_holds;
use crate::lab::{Lab, closed_port, finish, prints, script};

#[test]
fn the_drop_in_has_fifteen_tools_and_each_read_answers() {
    let mut network = Network::default();
    network.add("r1", Os::Junos);
    network.add("r2", Os::Ios);
    network.link(["r1", "r2"], None);
    let lab = Lab::of(network);
    lab.write("devices.json", &lab.simulation.junos_devices());
    let mut client = lab.junos();
    let reads = [
        ("get_config", "set snmp community [secret:"),
        ("get_system_info", "hardware-model=vsrx"),
        ("get_alarms", "=== chassis alarms ===\n--- r1 ---\nno-active-alarms"),
        ("get_interfaces", "xe-0/0/1.0 | up | up | inet 10.0.0.0/31 | -"),
        ("get_routes", "10.0.0.0/31 | * | Direct | 0 | - | >via xe-0/0/1.0"),
        ("get_security_zones", "trust | xe-0/0/1.0 | send-reset=Off"),
        ("get_security_policies", "1 | default-permit | enabled | any | any | any | permit | -"),
        ("get_flow_sessions", "displayed-session-count=0"),
        ("get_ike_sas", "431053 | 10.9.0.77 | UP | IKEv2"),
        ("get_ipsec_sas", "131073 | in | up | 10.9.0.77"),
        ("get_cluster_status", "r1: Chassis cluster is not enabled"),
    ];
    let writes = ["write_clear_ipsec_sa", "preview_config_change", "write_apply_previewed_config"];
    assert_eq!(client.tool_names(), [&["list_devices"][..], &reads.map(|(tool, _)| tool), &writes].concat());
    for (tool, part) in reads {
        let answer = client.call(tool, json!({"device": "r1"}));
        assert_holds(&answer.text, &[part]);
        assert!(
            answer.is_error == (tool == "get_cluster_status") && !answer.text.contains('<'),
            "{}",
            answer.text
        );
    }
    let route = client.call("get_routes", json!({"device": "r1", "destination": "10.0.0.1"})).ok();
    assert!(route.contains("10.0.0.0/31") && !route.contains("/32"), "{route}");
    let ports = client.call("get_interfaces", json!({"device": "r1", "interface": "xe-*"})).ok();
    assert!(ports.contains("xe-0/0/1.0") && !ports.contains("lo0"), "{ports}");
    assert_eq!(lab.seen("r1").connections, 1);
    let listed = client.call("list_devices", json!({})).ok();
    assert!(listed.contains("r1     junos    read,change") && !listed.contains("127.0.0.1"), "{listed}");
    for tool in client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        assert_eq!(
            tool["annotations"]["destructiveHint"],
            tool["name"].as_str().unwrap().starts_with("write_")
        );
    }
}

#[test]
fn arguments_are_checked_and_reach_their_elements() {
    let lab = Lab::firewall(|_| {}).with("deny_commands: ['^show security ike']");
    let mut client = lab.client();
    for (tool, argument, value) in [
        ("get_interfaces", "interface", "x</interface-name><request-reboot/>"),
        ("get_routes", "destination", "example.net"),
        ("get_routes", "destination", "10.0.0.0/33"),
        ("get_flow_sessions", "source_port", "0"),
        ("get_security_zones", "zone", "a | save x"),
    ] {
        assert_holds(
            &client.call(tool, json!({"device": "r1", argument: value})).error(),
            &[&format!("`{argument}` must be")],
        );
    }
    assert_holds(&client.call("get_ike_sas", json!({"device": "r1"})).error(), &["deny_commands"]);
    assert_eq!(lab.seen("r1").connections, 0);
    let flows = json!({"device": "r1", "source_prefix": "2001:db8::/32", "destination_port": 443, "protocol": "TCP", "summary": true});
    client.call("get_flow_sessions", flows).ok();
    client.call("get_ipsec_sas", json!({"device": "r1", "index": 131_073})).ok();
    let sent = [
        "<source-prefix>2001:db8::/32</source-prefix><destination-port>443</destination-port><protocol>tcp</protocol><summary/>",
        "<show-index-ipsec-security-association>131073<",
    ];
    assert_holds(&lab.seen("r1").commands.concat(), &sent);
}

#[test]
fn the_network_tools_say_the_same_over_netconf_as_over_the_cli() {
    let ask = |access, has_no_netconf_subsystem| {
        let lab = Lab::one(Os::Junos, |device| {
            (device.access, device.quirks.has_no_netconf_subsystem) = (access, has_no_netconf_subsystem);
        });
        lab.write("state/fingerprint.key", &"k".repeat(32));
        let lab = lab.with("toolsets: [network, junos]");
        let mut client = lab.client();
        let answers = [
            client.show("r1", "sh ver").ok(),
            client.show("r1", "show configuration | match ntp | last 2").ok(),
            client.show("r1", "show configuration snmp").ok(),
            client.call("get_config", json!({"device": "r1"})).ok(),
            client.call("search_config", json!({"target": "all", "pattern": "ntp"})).ok(),
            client.call("get_ike_sas", json!({"device": "r1"})).ok(),
        ];
        assert_holds(&client.show("r1", "show nonsense").error(), &["syntax error"]);
        assert_holds(&client.call("get_logs", json!({"target": "r1"})).ok(), &["UI_COMMIT"]);
        assert_eq!((lab.seen("r1").connections, lab.run(&["doctor"]).status), (1, 0));
        answers
    };
    let over_the_cli = ask(Access::Ssh, false);
    assert!(!over_the_cli.concat().contains("n0c-r3ad"));
    assert_eq!(ask(Access::Netconf, false), over_the_cli);
    assert_eq!(ask(Access::Netconf, true), over_the_cli);
}

#[test]
fn a_session_that_is_refused_broken_or_out_of_step_is_a_failure_and_is_replaced() {
    let refusal = "not allowed\n<rpc-error><error-severity>error</error-severity><error-message>permission denied</error-message></rpc-error>";
    let lab = Lab::firewall(|device| prints(device, "hello", refusal));
    assert_holds(
        &lab.junos().call("get_alarms", json!({"device": "r1"})).error(),
        &["did not start NETCONF", "permission denied"],
    );

    let lab = Lab::firewall(|device| {
        script(device, "get-route-information", Script::HangUp);
        prints(
            device,
            "get-zones-information",
            "<rpc-reply message-id='99'><zones-information/></rpc-reply>",
        );
        prints(device, "get-firewall-policies", "<rpc-reply><security-policies><security-context>");
        prints(device, "get-flow-session-information", "<rpc-reply/>");
    });
    let mut client = lab.junos();
    for (tool, cause) in [
        ("get_routes", "closed"),
        ("get_security_zones", "another request"),
        ("get_security_policies", "stops in the middle"),
        ("get_flow_sessions", "its reply is empty"),
    ] {
        assert_holds(&client.call(tool, json!({"device": "r1"})).error(), &[cause]);
        client.call("get_alarms", json!({"device": "r1"})).ok();
    }
    lab.simulation.clear_lines();
    client.call("get_alarms", json!({"device": "r1"})).ok();
}

#[test]
fn what_a_table_has_no_column_for_is_still_shown_and_masked() {
    let policy = "<security-policies><default-policy>deny-all</default-policy><security-context><context-information>\
        <global-context/></context-information><policies><policy-information><policy-name>p</policy-name>\
        <policy-sequence-number>1</policy-sequence-number><source-addresses><excluded/><source-address>\
        <address-name>a</address-name></source-address></source-addresses></policy-information></policies>\
        </security-context></security-policies>";
    let ike = "<ike-security-associations-information><new-shape><peer>10.0.0.9</peer>\
        <pre-shared-key>tunnelWord1</pre-shared-key></new-shape></ike-security-associations-information>";
    let routes: String = (0..9000)
        .map(|n| {
            format!(
                "<rt><rt-destination>10.{}.{}.0/24</rt-destination><rt-entry><age>1</age></rt-entry></rt>",
                n / 256,
                n % 256
            )
        })
        .collect();
    let lab = Lab::firewall(|device| {
        prints(device, "get-firewall-policies", policy);
        prints(device, "get-ike-security-associations-information", ike);
        prints(device, "get-zones-information", "<other-information><zone>z</zone></other-information>");
        prints(device, "get-route-information", format!("<route-information>{routes}</route-information>"));
    });
    let mut client = lab.junos();
    let mut ask = |tool| client.call(tool, json!({"device": "r1"})).ok();
    assert_holds(
        &ask("get_security_policies"),
        &["default-policy=deny-all", "global-context", "| source-addresses(excluded)"],
    );
    assert_holds(&ask("get_ike_sas"), &["peer=10.0.0.9; pre-shared-key=[secret:"]);
    assert_holds(&ask("get_security_zones"), &["`other-information`, which was not expected", "zone=z"]);
    let cut = ask("get_routes");
    assert!(
        cut.ends_with("narrow the question with this tool's other arguments]")
            && !cut.contains("read_result")
    );
}

#[test]
fn a_devices_file_has_three_credential_forms_and_is_a_read_only_source_of_serve() {
    let lab = Lab::firewall(|_| {});
    let (port, password) = (lab.simulation.port("r1").unwrap(), "sim-Login-4417");
    let device = |more: serde_json::Value| {
        let mut entry = json!({"ip": "127.0.0.1", "port": port, "username": "ops", "site": "lab"});
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    };
    let devices = json!({
        "auth": device(json!({"auth": {"type": "password", "password": password}})),
        "flat": device(json!({"password": password, "port": port.to_string()})),
        "key": device(json!({"auth": {"type": "ssh_key", "private_key_path": "keys/id"}, "port": closed_port()})),
        "kerberos": device(json!({"auth": {"type": "kerberos", "password": password}})),
        "slip": {"ip": "127.0.0.1", "prot": port},
        "text": password,
    });
    lab.write(
        "devices.json",
        &format!("\u{feff}{}", format!("{devices:#}").replace("  ", "\t").replace('\n', "\r\n")),
    );
    lab.write("netsextant.yaml", "sources: [{junos: devices.json}]\ntoolsets: [junos]");
    let mut client = lab.client();
    assert_eq!(client.tool_names().len(), 12);
    let listed = client.call("list_devices", json!({})).ok();
    assert_holds(
        &listed,
        &["3 unusable", "must be `password` or `ssh_key` (devices.json:", "did you mean `port`", "no `ip`"],
    );
    assert!(!listed.contains(password));
    for name in ["auth", "flat"] {
        client.call("get_alarms", json!({"device": name})).ok();
    }
    assert_holds(&client.call("get_alarms", json!({"device": "key"})).error(), &["connection refused"]);

    for (text, cause) in [
        ("{\"a\": {\"password\": \"x\",}}", "trailing comma at line 1"),
        ("[]", "one object"),
        ("{\"a\": {}, \"a\": {}}", "devices.json:1"),
    ] {
        lab.write("devices.json", text);
        let ran = finish(&mut lab.junos_command());
        assert_eq!(ran.status, 1);
        assert_holds(&ran.stderr, &[cause]);
    }
}
