//! The diagnostic log.

use netsextant_sim::Os;
use serde_json::json;

use crate::changing::{EAPI, EOS, IOS, IOS_XR, JUNOS};
use crate::firewall::id_in;
use crate::lab::{Lab, finish, prints};
use crate::{assert_holds, assert_lacks};

const SHOW: [&str; 5] = ["run-show", "--target", "r1", "--commands", "show running-config"];

#[test]
fn each_level_adds_to_standard_error_and_leaves_the_answer_alone() {
    let lab = Lab::one(Os::Ios, |_| {});
    let [quiet, steps, all] =
        [&[][..], &["-v"], &["-vv"]].map(|flag| finish(lab.command().args(SHOW).args(flag)));
    assert!(quiet.stderr.is_empty() && quiet.stdout == steps.stdout && quiet.stdout == all.stdout);
    assert_holds(&steps.stderr, &["r1: connecting", "r1: sent", "show running-config", "r1: answered"]);
    assert_lacks(&steps.stderr, &["hostname r1"]);
    assert_holds(&all.stderr, &["r1 > show running-config", "r1 < hostname r1", "community [secret]"]);
}

#[test]
fn the_log_masks_a_secret_wherever_the_answer_does() {
    const REPEATED: &str = "Zq7xKp2vR9";
    let reply =
        format!("snmp-server community {REPEATED} RO {REPEATED}\nip access-list standard {REPEATED}\n");
    let lab = Lab::one(Os::Ios, |device| prints(device, "show running-config", &*reply));
    let ran = finish(lab.command().args(SHOW).arg("-vv"));
    assert_holds(&ran.stderr, &["r1 < ip access-list standard [secret]"]);
    assert_lacks(&(ran.stdout + &ran.stderr), &[REPEATED]);
}

#[test]
fn the_variable_sets_the_level_and_a_wrong_one_is_refused() {
    let lab = Lab::one(Os::Ios, |_| {});
    let with = |level| finish(lab.command().args(SHOW).env("NETSEXTANT_LOG", level));
    assert_holds(&with("debug").stderr, &["r1 < hostname r1"]);
    assert_eq!(with("off").stderr, "");
    for wrong in ["russh=trace", "1"].map(with) {
        assert!(wrong.status == 2 && wrong.stderr.contains("`info` or `debug`"), "{}", wrong.stderr);
    }
}

#[test]
fn the_log_shows_what_came_in_place_of_a_prompt() {
    let lab = Lab::one(Os::Ios, |device| {
        device.quirks.banner = Some(["", "Select a menu item [1-4] =>"]);
        device.quirks.never_prompts = true;
    });
    let lab = lab.with_defaults("timeout: 1");
    let ran = finish(lab.command().args(SHOW).arg("-vv"));
    assert_holds(&ran.stderr, &["r1 < Select a menu item [1-4] =>", "r1: failed"]);
}

#[test]
fn a_server_logs_beside_its_protocol_and_masks_even_where_masking_is_off() {
    let lab = Lab::one(Os::Ios, |_| {}).with("redact: {enabled: false}");
    let mut command = lab.command();
    command.arg("-vv");
    let mut client = crate::client::Client::start(command, "2025-11-25");
    assert_holds(&client.call("get_config", json!({"device": "r1"})).ok(), &["n0c-r3ad"]);
    let log = client.end();
    assert_holds(&log, &["r1 < snmp-server community [secret]"]);
    assert_lacks(&log, &["n0c-r3ad"]);
}

#[test]
fn a_worker_logs_its_conversation_and_no_secret_of_the_change() {
    const SECRET: &str = "Q7plantedCommunity";
    let line = format!("snmp-server community {SECRET} ro");
    let for_junos = format!("set snmp community {SECRET} authorization read-only");
    for (vendor, line) in [(IOS, &line), (IOS_XR, &line), (EOS, &line), (EAPI, &line), (JUNOS, &for_junos)] {
        let lab = Lab::beside(&vendor);
        let preview = lab.run(&["-vv", "preview-config-change", "--device=r1", "--commands", line]);
        let applied =
            lab.run(&["-vv", "write-apply-previewed-config", "--preview-id", &id_in(&preview.stdout)]);
        assert!(lab.running("r1").contains(SECRET), "{}{}", applied.stdout, applied.stderr);
        let log = lab.read("state/worker.log");
        assert_holds(&log, &["r1 > ", "r1 < ", "[secret]"]);
        assert_holds(&applied.stderr, &["worker.log"]);
        assert_lacks(
            &(preview.stderr + &applied.stderr + &log),
            &[SECRET, &lab.seen("r1").passwords.concat()[..8]],
        );
    }
}
