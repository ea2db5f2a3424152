//! What the tools say: folding, coverage, bounds and handles.

use std::time::Duration;

use netsextant_sim::{Network, Os, Script};
use serde_json::json;

use crate::assert_holds;
use crate::client::handle_in;
use crate::lab::{FOR_EVER, Lab, prints, script};

fn routes(count: usize) -> String {
    (0..count).map(|n| format!("B 10.{}.{}.0/24 [20/0] via 10.0.0.1\n", n / 256, n % 256)).collect()
}

#[test]
fn the_same_output_is_shown_once_and_nearly_the_same_as_a_difference() {
    let lab = Lab::many(6, Os::Eos, |number, device| {
        let mtu = if number == 2 { 1500 } else { 9214 };
        prints(device, "show it", format!("{}interface Ethernet1\n   mtu {mtu}\n", routes(20)));
    });
    let expected = format!(
        "6 of 6 answered\n--- r1, r3..6 ---\n{}interface Ethernet1\n   mtu 9214\n\
         --- r2: as r1, except ---\n  interface Ethernet1\n-    mtu 9214\n+    mtu 1500",
        routes(20)
    );
    assert_eq!(lab.client().show("all", "show it").ok(), expected);
}

#[test]
fn a_long_answer_is_cut_and_all_of_it_can_be_had_from_another_process() {
    let lab = Lab::one(Os::Ios, |device| prints(device, "show ip route", routes(3000)));
    let first = lab.client().show("r1", "show ip route").ok();
    let (handle, mut client) = (handle_in(&first), lab.client());
    let mut seen = String::new();
    let mut page = first.clone();
    loop {
        assert!(page.len() <= 24_000 && page.starts_with("1 of 1 answered\n--- r1 ---\n"));
        seen.extend(page.split_inclusive('\n').filter(|line| line.starts_with("B ")));
        let Some((_, rest)) = page.split_once("from offset ") else { break };
        let offset: usize = rest.split(']').next().unwrap().parse().unwrap();
        page = client.call("read_result", json!({"handle": handle, "offset": offset})).ok();
    }
    assert_eq!(seen, routes(3000).trim_end());
    let found = client.call("read_result", json!({"handle": handle, "match": r"10\.11\.7\."})).ok();
    assert_eq!(found, "1 of 1 answered\n--- r1 ---\nB 10.11.7.0/24 [20/0] via 10.0.0.1");
    assert_eq!(lab.run(&["read-result", "--handle", handle]).stdout.lines().count(), 3002);
    assert_eq!(lab.seen("r1").connections, 1);

    lab.write("other.yaml", &lab.simulation.configuration());
    let other =
        lab.run(&["read-result", "--handle", handle, "--config", lab.path("other.yaml").to_str().unwrap()]);
    assert_holds(&other.stderr, &["no result has the handle"]);
}

#[test]
fn a_call_answers_with_what_it_has_and_the_handle_brings_the_rest() {
    let lab = Lab::many(2, Os::Ios, |number, device| {
        let pause = Duration::from_secs(if number == 2 { 7 } else { 0 });
        script(device, "show slow", Script::Pause("", pause, "done\n"));
    });
    let lab = lab.with("limits: {call_seconds: 4}");
    let mut client = lab.client();
    let mut text = client.show("all", "show slow").ok();
    assert_holds(&text, &["1 of 2 answered; r2: still working\n--- r1 ---\ndone"]);
    while text.contains("still working") {
        text = client.call("read_result", json!({"handle": handle_in(&text)})).ok();
    }
    assert_eq!(text, "2 of 2 answered\n--- r1, r2 ---\ndone");
}

#[test]
fn a_handle_whose_server_died_does_not_wait_for_ever() {
    let lab = Lab::one(Os::Ios, |device| script(device, "show slow", Script::Pause("", FOR_EVER, "")));
    let lab = lab.with("limits: {call_seconds: 1}");
    let text = lab.client().show("r1", "show slow").ok();
    let ran = lab.run(&["read-result", "--handle", handle_in(&text)]);
    assert_holds(&ran.stdout, &["0 of 1 answered; r1: the server stopped"]);
}

#[test]
fn configurations_are_read_by_section_and_source() {
    let lab = Lab::of(Network::demo());
    let mut client = lab.client();
    let text = client.call("get_config", json!({"device": "core2", "section": "interface loopback"})).ok();
    assert_eq!(
        text,
        "1 of 1 answered\n--- core2 ---\ninterface Loopback0\n ip address 10.255.0.3 255.255.255.255"
    );
    assert_holds(
        &client.call("get_config", json!({"device": "core2", "source": "startup"})).ok(),
        &["Using "],
    );
    assert_holds(
        &client.call("get_config", json!({"device": "edge1", "source": "startup"})).ok(),
        &["note on edge1: junos boots with"],
    );
    assert_holds(&client.call("get_config", json!({"device": "leaf"})).error(), &["use search_config"]);
    assert_holds(&client.call("get_config", json!({"device": "cor2"})).error(), &["`core2`"]);
}

#[test]
fn a_search_gives_parents_and_names_the_devices_without_a_match() {
    let text = Lab::of(Network::demo())
        .client()
        .call("search_config", json!({"target": "leaf", "pattern": "remote-as 65004|0.20$"}))
        .ok();
    assert_holds(
        &text,
        &["--- leaf1 ---\nrouter bgp 65005\n   neighbor 10.0.0.10 remote-as 65004", "ntp server 10.9.0.20"],
    );
    let text = Lab::of(Network::demo())
        .client()
        .call("search_config", json!({"target": "leaf", "pattern": r"9\.0\.20"}))
        .ok();
    assert_holds(&text, &["--- leaf1 ---\n(no line matches)"]);
}

#[test]
fn a_configuration_that_the_account_cannot_see_is_not_a_search_without_a_match() {
    let hidden = "Building configuration...\n\nCurrent configuration : 83 bytes\n!\nboot-start-marker\nboot-end-marker\n!\nend\n";
    let lab = Lab::one(Os::Ios, |device| prints(device, "show running-config", hidden));
    assert_holds(
        &lab.client().call("search_config", json!({"target": "r1", "pattern": "ntp"})).error(),
        &["empty configuration"],
    );
}

#[test]
fn logs_are_chosen_by_age_severity_and_pattern_on_every_platform() {
    let mut network = Network::default();
    Os::ALL.into_iter().for_each(|os| _ = network.add(&format!("{}1", os.name()), os));
    network.add("peer", Os::Ios);
    Os::ALL
        .into_iter()
        .for_each(|os| network.link([&format!("{}1", os.name()), "peer"], Some("20m".parse().unwrap())));
    let lab = Lab::of(network);
    let count = |arguments: &[&str]| {
        let ran = lab.run(&[&["get-logs", "--json", "--target=!peer"], arguments].concat());
        assert_eq!(ran.status, 0, "{}", ran.stdout);
        serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["rows"].as_array().unwrap().len()
    };
    assert_eq!(
        [count(&[]), count(&["--since=1h"]), count(&["--since=15m"]), count(&["--since=2d"])],
        [21, 14, 0, 21]
    );
    assert_eq!(count(&["--match=bgp.*(down|idle)"]), 7);
    let errors = lab
        .client()
        .call("get_logs", json!({"target": "ios1,junos1", "minimum_severity": "error", "since": "1h"}))
        .ok();
    assert_holds(
        &errors,
        &["%LINK-3-UPDOWN", "note on junos1: entries without a severity are shown", "SNMP_TRAP_LINK_DOWN"],
    );
    assert!(!errors.contains("%BGP-5"));
}

#[test]
fn a_log_that_is_off_or_not_understood_is_not_a_quiet_log() {
    let lab = Lab::many(2, Os::Ios, |number, device| {
        prints(
            device,
            "show logging",
            ["Syslog logging: enabled\n    Buffer logging:  disabled\n", "something new\n"][number - 1],
        );
    });
    let text = lab.client().call("get_logs", json!({"target": "all"})).error();
    assert_holds(&text, &["r1: it keeps no log buffer", "r2: its log was not understood"]);
}

#[test]
fn fifty_thousand_devices_are_listed_within_the_bound() {
    let lab =
        Lab::of(Network::default()).edit(|_| "sources: [{ansible: hosts}]\ndefaults: {platform: eos}".into());
    lab.write("hosts", "[leaf]\nleaf[1:50000]\n");
    let mut client = lab.client();
    let text = client.call("list_devices", json!({})).ok();
    assert!(text.starts_with("50000 devices") && text.len() <= 24_000);
    assert_holds(
        &client.call("read_result", json!({"handle": handle_in(&text), "match": "^leaf49999 "})).ok(),
        &["leaf49999 eos"],
    );
}

#[test]
fn a_filter_never_turns_a_complaint_or_a_masked_value_into_an_all_clear() {
    let lab = Lab::one(Os::Ios, |device| {
        device.snmp_community = "public".into();
        prints(device, "show lldp neighbors", "% LLDP is not enabled\n");
        prints(device, "show ip ospf neighbor", "");
        prints(device, "show startup-config", "% Non-volatile configuration memory is not present\n");
    });
    let mut client = lab.client();
    let lldp = client.show("r1", "show lldp neighbors | i sw").ok();
    assert_holds(&lldp, &["note on r1: before the filter, all that it said was: % LLDP is not enabled"]);
    assert_holds(&client.show("r1", "show ip ospf neighbor | ex FULL").ok(), &["no output to filter"]);
    let audit = client.call("search_config", json!({"target": "r1", "pattern": "community public"})).ok();
    assert_holds(&audit, &["(no line matches)", "no pattern finds a password or community by its value"]);
    let saved = client.call("get_config", json!({"device": "r1", "source": "startup"})).error();
    assert_holds(&saved, &["in place of a configuration it said: % Non-volatile"]);
}

#[test]
fn an_anchored_section_is_found_in_junos_set_lines() {
    let lab = Lab::one(Os::Junos, |_| {});
    let text = lab.client().call("get_config", json!({"device": "r1", "section": "^system ntp"})).ok();
    assert_holds(&text, &["set system ntp server 10.9.0.1"]);
}

#[test]
fn a_note_on_most_of_a_fleet_names_the_others() {
    let lab = Lab::many(40, Os::Ios, |number, device| {
        prints(device, "show it", if number % 19 == 0 { "a line\n" } else { "" });
    });
    let mut client = lab.client();
    assert_holds(&client.show("all", "show it | i x").ok(), &["note on all that answered but r19, r38: "]);
    assert_holds(&client.show("r1,r2,r19", "show it | i x").ok(), &["note on r1, r2: "]);
}

#[test]
fn a_pattern_that_ends_at_a_secrets_keyword_is_no_guess_at_it() {
    let lab = Lab::one(Os::Ios, |_| {});
    let found =
        lab.client().call("search_config", json!({"target": "r1", "pattern": "community |^ntp"})).ok();
    assert!(found.contains("[secret:") && !found.contains("no pattern finds"), "{found}");
}
