//! `check_compliance`. What each kind of rule means is tested in the `compliance` crate.

use netsextant_model::pattern::built_in;
use netsextant_sim::{Network, Os, Script};
use serde_json::{Value, json};

use crate::changing::{EAPI, EOS, IOS, IOS_XR, JUNOS, NXOS};
use crate::corpus::{corpus, read};
use crate::firewall::id_in;
use crate::lab::{FOR_EVER, Lab, Ran, closed_port, finish, prints, script};
use crate::team::WITH_TOKENS;
use crate::{assert_holds, assert_lacks};

const RUNNING: &str = "show running-config";
const SET_LINES: &str = "show configuration | display set";
const MD5: &str = "$1$salt$AbCdEfGhIjKlMnOpQrStUv";

impl Lab {
    fn with_standard(self, rules: &str) -> Self {
        self.write("standards/site.yaml", rules);
        self.with("standards: standards")
    }

    /// In the lab's folder, with the words of `line` as its further arguments.
    fn audit(&self, line: &str) -> Ran {
        let mut command = self.command();
        command.current_dir(self.path("")).args(["check-compliance", "--target", "all"]);
        finish(command.args(line.split_whitespace()))
    }
}

/// The rules with this result on a device, sorted and joined by spaces.
fn rules_that_are(result: &str, device: &str, rows: &[Value]) -> String {
    let own = rows.iter().filter(|row| row["device"] == device && row["result"] == result);
    let mut rules: Vec<&str> = own.map(|row| row["rule"].as_str().unwrap()).collect();
    rules.sort_unstable();
    if rules.is_empty() { "-".into() } else { rules.join(" ") }
}

#[test]
fn the_baseline_gives_each_recorded_configuration_its_labels() {
    let Some(folder) = corpus("") else { return };
    let labels = include_str!("compliance_labels.tsv").lines().filter(|line| !line.starts_with('#'));
    let labels: Vec<Vec<&str>> = labels.map(|line| line.split('\t').collect()).collect();
    let lab = Lab::many(labels.len(), Os::Ios, |number, device| {
        let label = &labels[number - 1];
        device.os = Os::ALL.into_iter().find(|os| os.name() == label[1]).unwrap();
        let command = if device.os == Os::Junos { SET_LINES } else { RUNNING };
        prints(device, command, read(&folder.join(label[0])));
    });
    let rows = lab.rows("check-compliance --target all --standard baseline");
    let mut wrong = Vec::new();
    for (label, number) in labels.iter().zip(1..) {
        let found =
            ["violated", "unknown"].map(|result| rules_that_are(result, &format!("r{number}"), &rows));
        wrong.extend((found != label[2..]).then(|| format!("{label:?} gave {found:?}")));
    }
    assert!(labels.len() > 150 && wrong.is_empty(), "{}", wrong.join("\n"));
}

const NTP_SERVERS: &str = "rules:
  - id: ntp
    reason: Only our own servers keep our time.
    checks:
      - platform: [ios, eos, nxos]
        section: ntp server
        exactly: ntp server {{ ntp_servers }}
      - platform: iosxr
        within: ntp
        section: server
        exactly: server {{ ntp_servers }}
      - platform: junos
        section: set system ntp server
        exactly: set system ntp server {{ ntp_servers }}
";

#[test]
fn the_offered_lines_are_a_rollout_after_which_each_vendor_complies() {
    for vendors in [[&IOS, &EOS, &JUNOS], [&NXOS, &IOS_XR, &EAPI]] {
        let lab = Lab::row(vendors, |_| {})
            .with("vars: {ntp_servers: [10.9.0.1, 10.9.0.3]}")
            .with_standard(NTP_SERVERS);
        let mut client = lab.client();
        let text = client.call("check_compliance", json!({"target": "all"})).ok();
        assert_holds(&text, &["3 of 3 answered\nViolated: 1 of 1 rule of site", "10.9.0.3`"]);
        for offer in text.split("mend: preview_rollout commands=").skip(1) {
            let (commands, target) = offer.lines().next().unwrap().rsplit_once(" target=").unwrap();
            let commands: Value = serde_json::from_str(commands).unwrap();
            let preview =
                client.call("preview_rollout", json!({"target": target, "commands": commands})).ok();
            assert_holds(&client.apply(&id_in(&preview)).ok(), &["is confirmed"]);
        }
        let ran = lab.audit("");
        assert_eq!(ran.stdout, "3 of 3 answered\nNo violation of site, in 1 rule. Devices: 3 compliant.\n");
        assert_eq!(ran.status, 0);
    }
}

const NO_FINGER: &str = "rules:\n  - {id: finger, reason: It lists users., absent: ip finger}\n";

#[test]
fn a_device_that_was_not_read_is_unknown_and_fails_the_run() {
    let lab = Lab::many(3, Os::Ios, |number, device| match number {
        2 => prints(device, RUNNING, "% Authorization failed.\n"),
        3 => prints(
            device,
            RUNNING,
            "Current configuration : 90 bytes\n!\nboot-start-marker\nend\ninterface Gi1\n shutdown\n",
        ),
        _ => {}
    })
    .with(&format!("  gone: {{platform: ios, port: {}}}", closed_port()))
    .with_standard(NO_FINGER);
    let ran = lab.audit("--junit audit.xml");
    assert_holds(
        &ran.stdout,
        &["2 of 4 answered", "in what could be judged", "1 compliant, 3 unknown (gone, r2, r3)"],
    );
    assert_eq!(ran.status, 1);
    assert_holds(
        &lab.read("audit.xml"),
        &[r#"tests="5" failures="0" errors="4""#, "not read: connection refused"],
    );
    let rows = lab.rows("check-compliance --target all");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["result"])),
        ["unknown", "passed", "unknown", "unknown"]
    );
}

#[test]
fn a_late_device_is_unknown_in_a_models_first_answer() {
    let lab = Lab::many(2, Os::Ios, |number, device| {
        if number == 2 {
            script(device, RUNNING, Script::Pause("hostname r2\n", FOR_EVER, ""));
        }
    })
    .with("limits: {call_seconds: 3}")
    .with_standard(NO_FINGER);
    let text = lab.client().call("check_compliance", json!({"target": "all"})).ok();
    assert_holds(&text, &["r2: still working", " unknown (", "r2).", "read_result handle="]);
}

#[test]
fn junit_is_well_formed_whatever_a_device_says() {
    let hostile = "description </failure><x a=\"]]>&amp;\u{fffe}\u{202e}";
    let lab = Lab::one(Os::Ios, |device| {
        prints(device, RUNNING, format!("hostname r1\ninterface Gi1\n {hostile}\nend\n"))
    });
    lab.write("rules.yaml", "rules:\n  - {id: bare, reason: \"No <b> \\x01 here\", absent: description}\n");
    assert_eq!(lab.audit("--standard rules.yaml --junit audit.xml").status, 1);
    let xml = lab.read("audit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let names = document.descendants().filter(|it| it.is_element()).map(|it| it.tag_name().name());
    assert_eq!(
        Vec::from_iter(names),
        ["testsuites", "testsuite", "testcase", "failure", "testsuite", "testcase"]
    );
    let failure = document.descendants().find(|it| it.has_tag_name("failure")).unwrap();
    assert_holds(
        failure.text().unwrap(),
        &["No <b>", "</failure><x a=\"]]>&amp;", "interface Gi1\n no description"],
    );
}

#[test]
fn a_bad_rule_or_output_file_stops_the_call_before_any_login() {
    let lab = Lab::one(Os::Ios, |_| {}).with_standard("rules:\n  - id: a\n    reason: b\n    absent: ^(\n");
    lab.write("audit.xml", "earlier");
    let ran = lab.audit("--junit audit.xml");
    assert!(ran.status == 2 && ran.stderr.contains("standards/site.yaml:4: "), "{}", ran.stderr);
    assert_eq!(lab.read("audit.xml"), "earlier");
    assert_holds(
        &lab.audit("--standard baseline --junit nowhere/audit.xml").stderr,
        &["its folder does not exist"],
    );
    assert_holds(&lab.audit("--standard sit").stderr, &["did you mean `site`"]);
    assert_eq!(lab.seen("r1").connections, 0);
    assert_holds(&lab.run(&["doctor"]).stdout, &["standards: FAIL. ", "site.yaml:4: "]);

    // A running server reads the mended file, and takes no path from its caller.
    let mut client = lab.client();
    assert_holds(&client.call("check_compliance", json!({"target": "r1"})).error(), &["site.yaml:4: "]);
    lab.write("standards/site.yaml", NO_FINGER);
    assert_holds(&client.call("check_compliance", json!({"target": "r1"})).ok(), &["1 compliant"]);
    let by_path = json!({"target": "r1", "standard": lab.path("standards/site.yaml")});
    assert_holds(&client.call("check_compliance", by_path).error(), &["no standard is called"]);
}

#[test]
fn a_standard_in_a_subfolder_counts() {
    let lab = Lab::one(Os::Ios, |_| {}).with_standard(NO_FINGER);
    lab.write("standards/campus/names.yaml", "rules:\n  - {id: name, reason: b, absent: hostname}\n");
    std::os::unix::fs::symlink(lab.path("standards"), lab.path("standards/campus/back")).unwrap();
    assert_holds(&lab.audit("").stdout, &["Violated: 1 of 2 rules of site and names"]);
}

#[test]
fn a_recording_is_audited_as_the_devices_were() {
    let mut network = Network::default();
    let with_a_group = format!(
        "set groups old system services telnet\nset apply-groups old\nset system root-authentication encrypted-password \"{MD5}\"\n"
    );
    let inherited =
        format!("set system services telnet\nset system root-authentication encrypted-password \"{MD5}\"\n");
    let junos = network.add("edge", Os::Junos);
    prints(junos, SET_LINES, with_a_group);
    prints(junos, "show configuration | display inheritance no-comments | display set", inherited);
    network.add("leaf", Os::Eos);
    let more = "  - {id: version, reason: Tested., platform: eos, version: 3.*}\ninclude: baseline\n";
    let lab = Lab::of(network)
        .with("vars: {ntp_servers: [10.9.0.1]}")
        .with_standard(&(NTP_SERVERS.replace("id: ntp", "id: time") + more));
    let live = lab.audit("--junit live.xml");
    assert_holds(
        &live.stdout,
        &["[secret:md5]", "it is inherited from a configuration group", "no ntp server 10.9.0.2", "not 3.*"],
    );
    assert_eq!(lab.run(&["record", "--target", "all", "--to", lab.path("then").to_str().unwrap()]).status, 0);

    let replayed = lab.audit("--replay then --config netsextant.yaml --junit replayed.xml");
    assert_eq!((replayed.status, replayed.stdout.split_once('\n').unwrap().1), (1, &*live.stdout));
    let remark = built_in("\n<system-out>From a recording of .*</system-out>");
    assert!(remark.is_match(&lab.read("replayed.xml")));
    assert_eq!(remark.replace_all(&lab.read("replayed.xml"), ""), lab.read("live.xml"));
    assert!(lab.audit("--replay then").stdout.ends_with(&live.stdout));
    let mut unconfigured = lab.command();
    unconfigured.env_remove("NETSEXTANT_CONFIG").current_dir(lab.path(""));
    let without_values = finish(
        unconfigured.args("check-compliance --target all --replay then --standard standards".split(' ')),
    );
    assert_holds(&without_values.stdout, &["unknown: time on edge, leaf: it has no variable `ntp_servers`"]);
    // A rule means the same where the operator has turned masking off.
    assert_eq!(lab.with("redact: {enabled: false}").audit("").stdout, live.stdout);
}

#[test]
fn a_device_whose_groups_can_not_be_resolved_is_unknown() {
    let lab = Lab::one(Os::Junos, |it| {
        prints(it, SET_LINES, "set groups a system services telnet\nset apply-groups a\n")
    });
    assert_holds(
        &lab.audit("").stdout,
        &["0 of 1 answered; r1: what it inherits from groups", "1 unknown (r1)"],
    );
}

#[test]
fn a_scope_hides_other_devices_from_rules_exceptions_and_the_majority() {
    let rules = "rules:\n  - id: a\n    reason: b\n    target: r1,r4\n    absent: ntp server\n    exceptions:\n      \
        - {target: r4, reason: Far away, until: 2999-01-01}\n";
    let lab = Lab::many(4, Os::Eos, |_, _| {}).with(WITH_TOKENS).with_standard(rules);
    let (token, served) = (lab.token("amy --role read --scope r1,r2"), lab.serve_http());
    let text = served
        .session(Some(&token))
        .call("check_compliance", json!({"target": "all", "standard": "site,majority"}))
        .ok();
    assert_holds(&text, &["1 in violation", "target=r1", "No device was compared"]);
    assert_lacks(&text, &["r3", "r4", "Far away"]);
}

#[test]
fn with_no_standard_it_uses_the_baseline_and_shows_who_is_unlike_the_rest() {
    let lab = Lab::many(5, Os::Eos, |number, device| {
        if number == 4 {
            device.ntp_servers[1] = [10, 9, 0, 77].into();
        }
    });
    let odd = "r4:\n      lacks `ntp server 10.9.0.2`, which 4 have\n      has `ntp server 10.9.0.77`";
    assert_holds(&lab.audit("").stdout, &["of baseline", "snmp-community, on 5 devices", odd, "[1] Arista"]);
    let majority = lab.audit("--standard majority");
    assert!(majority.status == 1 && majority.stdout.contains(odd), "{}", majority.stdout);
    assert_eq!(lab.run(&["check-compliance", "--target", "!r4", "--standard", "majority"]).status, 0);
}
