//! `report`. How it looks and prints is tested in Chromium, in `tests/peers`.

use std::collections::HashMap;

use netsextant_sim::{Network, Os};

use crate::lab::{Lab, Ran, closed_port, finish};
use crate::{assert_holds, assert_lacks};

fn report(lab: &Lab, more: &[&str]) -> Ran {
    finish(lab.command().current_dir(lab.path("")).args(["report", "--to", "report.html"]).args(more))
}

/// Its words, with no markup.
fn words_of(lab: &Lab) -> String {
    let html = lab.read("report.html");
    regex::Regex::new("(?s)<style>.*?</style>|<[^>]*>").unwrap().replace_all(&html, "").into_owned()
}

#[test]
fn it_holds_each_section_and_no_secret_even_with_masking_off() {
    let network = Network::demo();
    let secrets: Vec<String> = network
        .devices
        .iter()
        .flat_map(|it| [&it.password, &it.snmp_community, &it.tacacs_key])
        .cloned()
        .collect();
    let lab = Lab::of(network).with("redact: {enabled: false}");
    let note = format!("The route is stale. I logged in with {}.", secrets[0]);
    let ran = report(&lab, &["--path", "10.40.0.15 10.20.30.7", "--note", &note, "--title", "Outage <7>"]);
    assert_eq!((ran.status, &*ran.stdout), (0, ""), "{}", ran.stderr);
    let words = words_of(&lab);
    assert_holds(
        &words,
        &[
            "Outage &lt;7&gt;",
            "The route is stale. I logged in with [secret]",
            "8 of 8 devices answered in full",
            "link down: leaf2 Ethernet2 - spine1 Ethernet1/4",
            "Not checked: optics on core1",
            "path stops: discard",
            "ETHPORT-5-IF_DOWN_LINK_FAILURE",
            "rules of baseline",
            "[secret:md5]",
            "edge1junosmx204",
        ],
    );
    assert_lacks(&words, &["not compared with how they are now"]);
    assert_lacks(&lab.read("report.html"), &Vec::from_iter(secrets.iter().map(String::as_str)));

    let mut sent = HashMap::<String, usize>::new();
    lab.seen("branch1").commands.into_iter().for_each(|command| *sent.entry(command).or_default() += 1);
    assert_eq!((sent["show running-config"], sent["show version"]), (1, 1));
}

#[test]
fn a_device_that_did_not_answer_is_unknown_in_every_section() {
    let lab = Lab::one(Os::Eos, |_| {}).with(&format!("  gone: {{platform: ios, port: {}}}", closed_port()));
    let ran = report(&lab, &[]);
    assert!(
        ran.status == 1 && ran.stderr.starts_with("1 of 2 answered; gone: connection refused"),
        "{}",
        ran.stderr
    );
    let words = words_of(&lab);
    assert_holds(
        &words,
        &["1 unknown, wholly or in part", "every section", "1 unknown (gone)", "goneiosnot read"],
    );
    assert_eq!(words.matches("1 of 2 devices answered this in full").count(), 4);

    assert_eq!(report(&lab, &["--target", "gone"]).status, 1);
    assert_holds(
        &words_of(&lab),
        &["Findingsunknown", "Rules violatedunknown", "No device answered, so nothing"],
    );
}

#[test]
fn a_slip_is_refused_before_any_login_and_leaves_the_earlier_file() {
    let lab = Lab::one(Os::Eos, |_| {});
    lab.write("report.html", "earlier");
    for slip in [["--since", "soon"], ["--path", "r1"], ["--standard", "none"], ["--target", "r2"]] {
        assert_eq!(report(&lab, &slip).status, 2, "{slip:?}");
    }
    assert_holds(&lab.run(&["report", "--to", lab.path("r.pdf").to_str().unwrap()]).stderr, &["is HTML"]);
    assert_eq!((lab.read("report.html").as_str(), lab.seen("r1").connections), ("earlier", 0));
}

#[test]
fn a_report_of_a_recording_says_so() {
    let lab = Lab::of(Network::demo());
    assert_eq!(lab.run(&["record", "--target", "all", "--to", lab.path("then").to_str().unwrap()]).status, 0);
    assert_eq!(report(&lab, &["--replay", "then"]).status, 0);
    assert_holds(&words_of(&lab), &["UTC.From a recording of 20", "link down: leaf2", "[secret:md5]"]);
}
