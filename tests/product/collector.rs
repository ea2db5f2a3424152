//! `history: {every: …}`, and the sessions that reading many devices takes.

use netsextant_sim::{Access, Os, Script};
use serde_json::json;

use crate::changing::{EOS, IOS_XR, JUNOS, NTP};
use crate::lab::{Lab, eventually, script};
use crate::{assert_holds, assert_lacks};

const EVERY_SECOND: &str = "history: {every: 1s}";

fn rounds(lab: &Lab, device: &str) -> usize {
    lab.seen(device).commands.iter().filter(|it| *it == "show running-config").count()
}

#[test]
fn it_records_a_change_that_nobody_asked_about_and_leaves_out_other_devices() {
    let lab = Lab::row([&EOS, &JUNOS, &IOS_XR], |_| {}).with("history: {every: 1s, target: r1}");
    let mut client = lab.client();
    eventually(|| rounds(&lab, "r1") >= 2);
    assert_eq!(lab.seen("r2").connections, 0);
    let before = jiff::Timestamp::now();
    client.change(EOS.harmless).ok();
    let so_far = rounds(&lab, "r1");
    eventually(|| rounds(&lab, "r1") >= so_far + 2);
    client.end();
    let now = jiff::Timestamp::now();
    assert_lacks(&lab.run(&["compare-snapshot", "--before", &now.to_string()]).stdout, &[NTP]);
    assert_holds(&lab.run(&["compare-snapshot", "--before", &before.to_string()]).stdout, &[NTP]);
    assert_holds(&lab.read("state/audit.jsonl"), &["collect_history"]);
    assert_holds(&lab.read("state/history/audit.jsonl"), &["show running-config"]);
}

#[test]
fn it_is_off_unless_it_is_asked_for_and_a_command_never_starts_it() {
    let lab = Lab::many(2, Os::Ios, |_, _| {});
    lab.client().show("r1", "show version").ok();
    let lab = lab.with(EVERY_SECOND);
    lab.rows("get-state --target r1 --table bgp");
    assert_eq!(lab.seen("r2").connections, 0);
}

#[test]
fn a_persons_call_goes_between_two_of_its_commands_on_the_same_login() {
    let lab = Lab::one(Os::Ios, |device| device.quirks.command_delay = std::time::Duration::from_millis(100));
    let lab = lab.with(EVERY_SECOND);
    let mut client = lab.client();
    eventually(|| lab.count("r1", "show version") > 0);
    client.show("r1", "show clock").ok();
    eventually(|| lab.count("r1", "show ip arp") > 0);
    let seen = lab.seen("r1");
    let place = |command| seen.commands.iter().position(|it| it == command).unwrap();
    assert!(place("show clock") < place("show ip arp") && seen.connections == 1, "{seen:?}");
}

#[test]
fn a_rejected_password_is_not_tried_at_every_round() {
    let lab = Lab::many(2, Os::Ios, |number, device| device.password = format!("sim-Login-000{number}"));
    let lab = lab.edit(|text| text.replace("sim-Login-0001", "sim-Wrong-0001")).with(EVERY_SECOND);
    let _server = lab.client();
    eventually(|| rounds(&lab, "r2") >= 4);
    assert_eq!(lab.seen("r1").passwords.len(), 1);
}

#[test]
fn a_full_pool_closes_its_oldest_session_and_a_snapshot_logs_in_once() {
    let lab = Lab::many(6, Os::Ios, |_, _| {}).with("limits: {device_sessions: 2}");
    let mut client = lab.client();
    client.call("take_snapshot", json!({"target": "all", "name": "all"})).ok();
    assert!(lab.simulation.seen().all(|(_, seen)| seen.connections == 1));
    for device in ["r1", "r2", "r3"] {
        client.show(device, "show version").ok();
    }
    let open = || Vec::from_iter(lab.simulation.seen().filter(|it| it.1.open_sessions > 0).map(|it| it.0));
    eventually(|| open() == ["r2", "r3"]);
}

#[test]
fn eapi_gets_a_devices_commands_together_and_gives_the_same_rows() {
    let refuses_one = |access| {
        Lab::one(Os::Eos, move |device| {
            (device.access, device.runs_igps, device.has_limping_bundle) = (access, true, true);
            script(device, "show vlan", Script::Print("% Invalid input\n".into()));
        })
    };
    let (eapi, ssh) = (refuses_one(Access::Eapi), refuses_one(Access::Ssh));
    assert_eq!(eapi.rows("check-health --target r1"), ssh.rows("check-health --target r1"));
    let requests = eapi.seen("r1").requests;
    let commands: usize = requests.iter().map(|it| it["cmds"].as_array().unwrap().len() - 1).sum();
    assert!(requests.len() * 3 < commands * 2, "{requests:#?}");
}
