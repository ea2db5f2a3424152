//! What the history keeps of the tables that questions read, and the answers that are made from it.

use jiff::{SignedDuration, Timestamp};
use netsextant_sim::{Access, Network, Os};
use serde_json::{Value, json};

use crate::changing::{EOS, IOS_XR, JUNOS, NTP};
use crate::lab::{Lab, prints};
use crate::team::WITH_TOKENS;
use crate::{assert_holds, assert_lacks};

/// `r1` to `r3` in a row. `second_link` is None where its cable is missing, and else how long it has been down.
fn row(second_link: Option<Option<SignedDuration>>) -> Network {
    let mut network = Network::default();
    for (name, os) in [("r1", Os::Ios), ("r2", Os::Eos), ("r3", Os::Nxos)] {
        network.add(name, os);
    }
    network.link(["r1", "r2"], None);
    second_link.into_iter().for_each(|down_for| network.link(["r2", "r3"], down_for));
    network.converge();
    network
}

/// A network that was read whole and then changed, with a time between the two.
fn changed_to(later: impl FnOnce() -> Network, more: &str) -> (Lab, String) {
    let mut lab = Lab::of(row(Some(None)));
    lab.rows("take-snapshot --target all --name before");
    let between = Timestamp::now().to_string();
    lab.rebuild(later(), more);
    (lab, between)
}

fn with_a_link_down() -> Network {
    row(Some(Some(SignedDuration::ZERO)))
}

#[test]
fn a_table_is_shown_as_it_was_with_no_device_asked() {
    let (lab, between) = changed_to(with_a_link_down, "");
    let states = |rows: Vec<Value>| Value::from_iter(rows.iter().map(|row| row["state"].clone()));
    let then = format!("get-state --target r3 --table bgp --at {between}");
    assert_eq!((states(lab.rows(&then)), lab.seen("r3").connections), (json!(["established"]), 0));
    assert_ne!(states(lab.rows("get-state --target r3 --table bgp")), json!(["established"]));
    assert_eq!(states(lab.rows(&then)), json!(["established"]));

    let mut client = lab.client();
    let mut at = |at: &str| client.call("get_state", json!({"target": "r3", "table": "bgp", "at": at}));
    assert_holds(&at(&between).ok(), &["From the history", "so it may have been otherwise then"]);
    assert_holds(&at("2h").text, &["0 of 1 answered", "its history starts only at"]);
    assert_holds(&at("soon").error(), &["`at`"]);
}

#[test]
fn an_earlier_state_says_if_the_device_was_out_of_reach_then() {
    let (mut lab, before) = changed_to(|| row(Some(None)), "");
    let port = format!("port: {}", lab.simulation.ports().find(|(name, _)| *name == "r3").unwrap().1);
    lab = lab.edit(|text| text.replace(&port, &format!("port: {}", crate::lab::closed_port())));
    lab.run(&["get-state", "--target=r3", "--table=bgp"]);
    let during = Timestamp::now().to_string();
    lab.rebuild(row(Some(None)), "");
    lab.rows("get-state --target r3 --table bgp");
    let is_told_at = |time: &str| {
        let text = lab.run(&["get-state", "--target=r3", "--table=bgp", "--at", time]).stdout;
        text.contains("it did not answer when it was last tried")
    };
    assert_eq!(
        [&before, &during, &Timestamp::now().to_string()].map(|it| is_told_at(it)),
        [false, true, false]
    );
}

#[test]
fn what_may_no_longer_be_read_is_not_recalled() {
    let then = ["get-state", "--target=r1", "--table=interfaces", "--at=1s"];
    let (mut lab, _) = changed_to(|| row(Some(None)), "");
    crate::lab::eventually(|| lab.run(&then).stdout.contains("GigabitEthernet0/1"));
    lab.rebuild(row(Some(None)), "deny_commands: ['^show interfaces']");
    assert_holds(&lab.run(&then).stdout, &["the history has no reading of it"]);
    lab.rebuild(row(Some(None)), "");
    let lab = lab.edit(|text| text.replace("  r1: {", "  r1: {allow: [], enable_password_env: UNSET_X, "));
    assert_holds(&lab.run(&then).stdout, &["reading it is not allowed"]);
}

#[test]
fn a_time_serves_as_a_snapshot() {
    let (lab, between) = changed_to(with_a_link_down, "");
    let of_the_snapshot = lab.rows("compare-snapshot --before before");
    assert!(of_the_snapshot.len() >= 4, "{of_the_snapshot:?}");
    assert_eq!(lab.rows(&format!("compare-snapshot --before {between}")), of_the_snapshot);
    assert_holds(
        &lab.run(&["compare-snapshot", "--before", "2h"]).stderr,
        &["the history has no reading from before"],
    );
}

#[test]
fn a_link_that_fails_stands_before_all_that_follows_from_it() {
    let (lab, _) = changed_to(with_a_link_down, "");
    let rows = lab.rows("get-timeline --target all");
    let kinds: Vec<&str> = rows.iter().map(|row| row["kind"].as_str().unwrap()).collect();
    assert_eq!((kinds[0], kinds.last()), ("interfaces", Some(&"routes")), "{rows:#?}");
    assert!(kinds.contains(&"bgp") && rows.iter().all(|row| row["group"] == 1), "{rows:#?}");
}

#[test]
fn with_no_history_the_timeline_has_the_logs_and_says_what_it_lacks() {
    let lab = Lab::of(row(Some(Some(SignedDuration::from_mins(12))))).with("history: {keep_days: 0}");
    let text = lab.client().call("get_timeline", json!({"target": "all"})).ok();
    assert_holds(&text, &["No history is kept here", "Interface Ethernet1/1 is down"]);
    assert_lacks(&text, &["configured by"]);
    assert_holds(
        &lab.run(&["get-timeline", "--target=r1", "--since=2d"]).stdout,
        &["r1 configured by ops via vty0"],
    );
    assert!(!lab.path("state/history").exists());
}

#[test]
fn a_change_of_our_own_is_told_with_its_lines_and_its_commit() {
    let lab = Lab::row([&JUNOS, &EOS, &IOS_XR], |_| {});
    let mut client = lab.client();
    client.call("get_config", json!({"device": "r1"})).ok();
    client.change(JUNOS.harmless).ok();
    let text = client.call("get_timeline", json!({"target": "r1"})).ok();
    assert_holds(
        &text,
        &["was applied through netsextant", "it is now confirmed", NTP, "configured by ops via netconf"],
    );
}

#[test]
fn health_misses_a_neighbour_and_a_peer_that_used_to_be_there() {
    let (lab, _) = changed_to(|| row(None), "");
    let rows = lab.rows("check-health --target r2");
    let checks: Vec<&str> = rows.iter().map(|row| row["check"].as_str().unwrap()).collect();
    assert!(checks.contains(&"peer-lost"), "{rows:#?}");
    assert_eq!(Lab::of(row(None)).rows("check-health --target r2"), [Value::Null; 0]);
}

#[test]
fn no_way_of_reading_a_quiet_network_passes_for_a_change() {
    let mut network = Network::default();
    for os in Os::ALL {
        let device = network.add(os.name(), os);
        (device.runs_igps, device.has_limping_bundle) = (os != Os::Frr, os != Os::Frr);
        device.access = if os == Os::Eos { Access::Eapi } else { Access::Ssh };
    }
    Os::ALL.windows(2).for_each(|pair| network.link([pair[0].name(), pair[1].name()], None));
    network.converge();
    let lab = Lab::of(network);
    let mut client = lab.client();
    client.call("take_snapshot", json!({"target": "all", "name": "all"})).ok();
    for table in netsextant_model::state::Table::NAMES {
        client.call("get_state", json!({"target": "all", "table": table})).ok();
    }
    client.call("get_state", json!({"target": "all", "table": "routes", "prefix": "10.255.0.1"})).ok();
    client
        .call(
            "trace_path",
            json!({"start": "ios", "destination": "10.255.0.7", "protocol": "tcp", "port": 22}),
        )
        .ok();
    client.call("check_health", json!({"target": "all"})).ok();
    assert_holds(&client.call("get_timeline", json!({"target": "all"})).ok(), &["No event was seen"]);
}

#[test]
fn a_token_sees_only_the_past_of_its_own_devices() {
    let (lab, between) = changed_to(with_a_link_down, WITH_TOKENS);
    lab.rows("get-timeline --target all");
    let served = lab.serve_http();
    let amy = served.session(Some(&lab.token("amy --scope r1")));
    for (tool, arguments) in [
        ("get_timeline", json!({"target": "all"})),
        ("get_state", json!({"target": "all", "table": "interfaces", "at": between})),
        ("compare_snapshot", json!({"before": between})),
    ] {
        let text = amy.call(tool, arguments).ok();
        assert_holds(&text, &["1 of 1 answered"]);
        assert_lacks(&text, &["r3", "Ethernet2"]);
    }
    amy.call("get_state", json!({"target": "r3", "table": "bgp", "at": between})).error();
}

#[test]
fn a_history_that_is_damaged_costs_no_live_answer() {
    let (lab, between) = changed_to(|| row(Some(None)), "limits: {ask_all_up_to: 0}");
    for file in crate::lab::files_in(&lab.path("state/history")) {
        std::fs::write(file, "x".repeat(8192)).unwrap();
    }
    assert_holds(&lab.run(&["trace-path", "--start=r1", "--destination=10.255.0.3"]).stdout, &["delivered"]);
    assert_holds(
        &lab.run(&["get-timeline", "--target=r1"]).stdout,
        &["are missing, as the history can't be read"],
    );
    assert_holds(
        &lab.run(&["get-state", "--target=r1", "--table=bgp", "--at", &between]).stderr,
        &["can't be read"],
    );
}

#[test]
fn what_the_history_could_not_compare_is_never_called_unchanged() {
    let mut refusing = row(Some(None));
    for command in
        ["show bgp all neighbors", "show bgp all summary", "show ip bgp summary", "show ip bgp neighbors"]
    {
        prints(refusing.device("r1").unwrap(), command, "% Invalid input detected at '^' marker.\n");
    }
    let (lab, between) = changed_to(|| refusing, "");
    let ran = lab.run(&["compare-snapshot", "--before", &between, "--after", &Timestamp::now().to_string()]);
    assert_holds(&ran.stdout, &["unknown: r1, r2, r3 (last read before"]);
    let text = lab.run(&["get-timeline", "--target=r1", "--since", &between]).stdout;
    assert_holds(
        &text,
        &["not compared with how they are now, so ask again or use get_state: bgp", "may be missing"],
    );

    let text = Lab::of(row(None)).run(&["check-health", "--target=r1", "--checks=peer-lost"]).stdout;
    assert_holds(&text, &["the history has no earlier reading of r1"]);
}

#[test]
fn nothing_is_recalled_of_a_barred_device_or_kept_while_masking_is_off() {
    let (lab, _) = changed_to(with_a_link_down, "");
    assert!(!lab.rows("get-timeline --target r3").is_empty());
    assert_eq!(lab.with_defaults("allow: []").rows("get-timeline --target r3"), [Value::Null; 0]);

    let lab = Lab::of(row(None)).with("redact: {enabled: false}");
    lab.rows("take-snapshot --target r1 --name plain");
    assert!(!lab.path("state/history").exists());
}
