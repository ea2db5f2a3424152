//! `record`, and `--replay` of what it saved.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use netsextant_sim::{Network, Os};
use serde_json::{Value, json};

use crate::client::Client;
use crate::lab::{Lab, Ran, closed_port, files_in, finish, prints};
use crate::{assert_holds, assert_lacks};

fn record(lab: &Lab, target: &str, more: &[&str]) -> Ran {
    finish(lab.command().args(["record", "--target", target, "--to"]).arg(lab.path("recording")).args(more))
}

fn replay(lab: &Lab, arguments: &[&str]) -> Ran {
    finish(lab.command().args(arguments).arg("--replay").arg(lab.path("recording")))
}

fn recorded_ios() -> Lab {
    let lab = Lab::one(Os::Ios, |_| {});
    assert_eq!(record(&lab, "all", &[]).status, 0);
    lab
}

fn file_of(lab: &Lab, command: &str) -> PathBuf {
    let holds_it = |path: &PathBuf| {
        std::fs::read_to_string(path).unwrap().starts_with(&format!("# command: {command}\n"))
    };
    files_in(&lab.path("recording")).into_iter().find(holds_it).unwrap()
}

/// Without what grows as the simulator runs.
fn steady(text: &str) -> String {
    let growing = r#""\w*(seconds|errors)":\d+|errors[^"]*\d[^"]*|for \d\w+"#;
    regex::Regex::new(growing).unwrap().replace_all(text, "").into_owned()
}

#[test]
fn each_read_tool_answers_from_a_recording_as_it_did_live() {
    let lab = Lab::of(Network::demo());
    let recorded = record(&lab, "all", &[]);
    assert_holds(&recorded.stdout, &["8 of 8 answered", "Recorded 8 devices"]);
    let mut questions = vec![
        "check-health --target all".to_owned(),
        "get-topology".into(),
        "trace-path --start 10.40.0.15 --destination 10.20.30.7".into(),
        "trace-path --start leaf1 --destination 10.99.99.99".into(),
        "locate --address 10.20.30.7".into(),
        "get-state --target all --table routes --prefix 10.20.30.99".into(),
        "get-config --device edge1".into(),
        "get-config --device branch1 --source startup".into(),
        "search-config --target all --pattern snmp|ntp".into(),
        "get-logs --target all --minimum-severity warning --since 30d".into(),
    ];
    let tables = netsextant_model::state::Table::ALL.map(|table| table.name());
    questions.extend(tables.map(|table| format!("get-state --target all --table {table}")));
    let ask = |question: &str, run: &dyn Fn(&[&str]) -> Ran| {
        let ran = run(&question.split(' ').chain(["--json"]).collect::<Vec<_>>());
        let answer: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr));
        let gist = json!([ran.status, answer["coverage"], answer["notes"], answer["rows"]]);
        (steady(&gist.to_string()), answer["recorded_at"].is_string())
    };
    let live: Vec<_> = questions.iter().map(|it| ask(it, &|arguments| lab.run(arguments))).collect();
    let logins = || lab.simulation.seen().map(|(_, seen)| seen.connections).sum::<usize>();
    let before = logins();
    for (question, (answer, is_from_a_recording)) in questions.iter().zip(live) {
        assert!(!is_from_a_recording);
        assert_eq!(ask(question, &|arguments| replay(&lab, arguments)), (answer, true), "{question}");
    }
    assert_holds(&replay(&lab, &["check-health", "--target", "all"]).stdout, &["rising"]);
    assert_eq!(logins(), before);
}

#[test]
fn a_server_says_in_each_answer_that_it_replays_and_offers_no_change() {
    let lab = Lab::one(Os::Eos, |_| {}).with_defaults("allow: [read, change]");
    record(&lab, "r1", &[]);
    let manifest = lab.read("recording/recording.json");
    let time = regex::Regex::new(r#""time": "[^"]+""#).unwrap();
    lab.write("recording/recording.json", &time.replace(&manifest, r#""time": "2020-02-03T04:05:06Z""#));
    let mut command = lab.command();
    command.args(["serve", "--replay"]).arg(lab.path("recording"));
    let mut client = Client::of(command, "2025-11-25");
    let calls = [
        ("list_devices", json!({})),
        ("check_health", json!({"target": "eos"})),
        ("take_snapshot", json!({"target": "all", "name": "then"})),
        ("compare_snapshot", json!({"before": "then"})),
    ];
    for (tool, arguments) in calls {
        let text = client.call(tool, arguments).ok();
        assert!(text.starts_with("From a recording of 2020-02-03T04:05:06Z ("), "{text}");
    }
    assert_holds(&client.call("list_snapshots", json!({})).ok(), &["then | 2020-02-03T04:05:06Z"]);
    assert!(!client.tool_names().contains(&"preview_config_change".to_owned()));
    assert_lacks(&lab.run(&["list-snapshots"]).stdout, &["then"]);
    for arguments in
        [&["doctor"][..], &["preview-config-change", "--device", "r1", "--commands", "ip routing"]]
    {
        let ran = replay(&lab, arguments);
        assert!(ran.status == 2 && ran.stderr.contains("--replay"), "{}", ran.stderr);
    }
}

#[test]
fn a_command_with_no_recording_is_a_gap_and_never_an_empty_table() {
    let lab = Lab::of(Network::demo());
    record(&lab, "all", &[]);
    for path in files_in(&lab.path("recording")).iter().filter(|path| path.extension().unwrap() == "txt") {
        std::fs::remove_file(path).unwrap();
    }
    for table in netsextant_model::state::Table::ALL {
        let ran = replay(&lab, &["get-state", "--target", "all", "--table", table.name()]);
        assert_eq!(ran.status, 1, "{}", ran.stdout);
        assert_holds(&ran.stdout, &["is not in the recording"]);
        assert_lacks(&ran.stdout, &["not configured"]);
    }
    assert_lacks(&replay(&lab, &["check-health", "--target", "all"]).stdout, &["No finding"]);
    for arguments in [
        &["ping", "--device", "edge1", "--destination", "10.20.30.7"][..],
        &["run-show", "--target", "edge1", "--commands", "show system users"],
    ] {
        assert_holds(&replay(&lab, arguments).stdout, &["0 of 1 answered", "is not in the recording"]);
    }
}

#[test]
fn a_path_is_unknown_where_the_recording_lacks_the_routes() {
    let lab = Lab::of(Network::demo());
    record(&lab, "all", &[]);
    let is_of_routes = |path: &PathBuf| path.file_name().unwrap().to_str().unwrap().contains("route");
    files_in(&lab.path("recording/core2"))
        .into_iter()
        .filter(is_of_routes)
        .for_each(|it| std::fs::remove_file(it).unwrap());
    let ran = replay(&lab, &["trace-path", "--start", "10.40.0.15", "--destination", "10.20.30.7"]);
    assert_holds(&ran.stdout, &["to 10.20.30.7: unknown", "is not in the recording"]);
}

#[test]
fn what_failed_or_was_left_out_then_is_missing_in_the_replay_too() {
    let lab = Lab::many(2, Os::Ios, |_, device| prints(device, "show users", "amy on vty 0\n"));
    let lab = lab.with(&format!("  down: {{platform: ios, port: {}}}", closed_port()));
    let recorded = record(&lab, "r1,down", &["--commands", "show users", "--commands", "show nonsense"]);
    assert_eq!(recorded.status, 1);
    assert_holds(&recorded.stdout, &["down: connection refused", "`show nonsense`", "Recorded 1 device "]);
    let show =
        |target, command| replay(&lab, &["run-show", "--target", target, "--commands", command]).stdout;
    assert_holds(
        &show("all", "show users | include amy"),
        &["1 of 2 answered", "down: connection refused", "holds 2 of the 3 devices", "amy on vty 0"],
    );
    assert_holds(&show("r1", "show nonsense"), &["0 of 1 answered", "% Invalid input"]);
}

#[test]
fn a_recording_is_private_and_never_mixed_with_another() {
    let lab = recorded_ios();
    let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o077;
    assert!(files_in(&lab.path("recording")).iter().chain([&lab.path("recording")]).all(|it| mode(it) == 0));
    let again = record(&lab, "all", &[]);
    assert!(again.status == 2 && again.stderr.contains("is not empty"), "{}", again.stderr);
}

#[test]
fn a_harmful_command_refuses_the_recording_before_any_login() {
    let lab = Lab::one(Os::Ios, |_| {});
    assert_holds(&record(&lab, "all", &["--commands", "reload"]).stderr, &["refused `reload`"]);
    assert!(lab.seen("r1").connections == 0 && !lab.path("recording").exists());
}

#[test]
fn a_recording_is_masked_even_where_masking_is_off_and_again_when_it_is_replayed() {
    let lab = Lab::one(Os::Ios, |_| {}).with("redact: {enabled: false}");
    record(&lab, "all", &[]);
    let path = file_of(&lab, "show running-config");
    let text = std::fs::read_to_string(&path).unwrap();
    assert_holds(&text, &["snmp-server community [secret:"]);
    std::fs::write(&path, text.replace("# end", "tacacs-server key pasted-In-77\n# end")).unwrap();
    let config = replay(&lab, &["get-config", "--device", "r1"]).stdout;
    assert_holds(&config, &["tacacs-server key [secret:"]);
    assert_lacks(&config, &["n0c-r3ad", "pasted-In-77"]);
}

#[test]
fn a_folder_that_went_through_windows_and_an_archiver_gives_the_same_answers() {
    let lab = recorded_ios();
    let answer = || replay(&lab, &["get-state", "--target", "all", "--table", "interfaces", "--json"]).stdout;
    let before = answer();
    for path in files_in(&lab.path("recording")) {
        let text = std::fs::read_to_string(&path).unwrap();
        std::fs::write(&path, format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))).unwrap();
    }
    ["r1/._show-version.txt", "r1/.DS_Store", "r1/show-version.txt~", "notes.txt"]
        .iter()
        .for_each(|name| lab.write(&format!("recording/{name}"), "\0"));
    assert_eq!(answer(), before);
}

#[test]
fn a_damaged_folder_gets_an_error_that_names_the_file() {
    type Harm = fn(&Path, String);
    let (reply, manifest) = ("r1/show-version.txt", "recording.json");
    let harms: [(&str, Harm, &str); 12] = [
        (reply, |path, text| put(path, &text[..text.len() / 2]), "cut short"),
        (reply, |path, _| put(path, ""), "`# command:`"),
        (reply, |path, _| std::fs::write(path, b"\xff\xfe#\0").unwrap(), "not UTF-8"),
        (reply, |path, text| put(&path.with_file_name("copy.txt"), &text), "the same command"),
        (reply, link_to_a_copy, "symbolic link"),
        ("r1", |path, _| std::fs::remove_dir_all(path).unwrap(), "no such folder"),
        (manifest, |path, _| std::fs::remove_file(path).unwrap(), "there is no"),
        (manifest, |path, text| put(path, &text[..text.len() / 2]), "line"),
        (manifest, |path, text| put(path, &text.replace("\"format\": 1", "\"format\": 2")), "upgrade"),
        (manifest, |path, text| put(path, &text.replace("\"ios\"", "\"plan9\"")), "`plan9`"),
        (
            manifest,
            |path, text| put(path, &text.replace("\"folder\": \"r1", "\"folder\": \"../r1")),
            "`folder`",
        ),
        (
            manifest,
            |path, text| put(path, &text.replace("\"name\": \"r1", "\"name\": \"r1,r2")),
            "has a name",
        ),
    ];
    fn put(path: &Path, text: &str) {
        std::fs::write(path, text).unwrap();
    }
    fn link_to_a_copy(path: &Path, _: String) {
        std::fs::rename(path, path.with_extension("old")).unwrap();
        std::os::unix::fs::symlink(path.with_extension("old"), path).unwrap();
    }
    let lab = Lab::one(Os::Ios, |_| {});
    for (name, harm, cause) in harms {
        record(&lab, "all", &[]);
        let path = lab.path("recording").join(name);
        harm(&path, std::fs::read_to_string(&path).unwrap_or_default());
        let ran = replay(&lab, &["list-devices"]);
        assert_eq!((ran.status, ran.stdout.as_str()), (2, ""), "{cause}");
        assert_holds(&ran.stderr, &[path.to_str().unwrap(), cause]);
        std::fs::remove_dir_all(lab.path("recording")).unwrap();
    }
}

#[test]
fn a_folder_of_the_first_format_is_read() {
    let lab = Lab::empty();
    let answered = json!({"folder": "r1", "transport": "ssh", "prompt_name": "r1", "read_during": [1, 2], "checksum": "0123456789abcdef"});
    let devices = json!([
        {"name": "r1", "platform": "ios", "groups": ["core"], "outcome": {"answered": answered}},
        {"name": "r2", "platform": null, "groups": ["core"], "outcome": {"failed": {"cause": "login rejected", "next_step": ""}}},
        {"name": "r3", "platform": "eos", "groups": [], "outcome": "left_out"},
    ]);
    let manifest = json!({"format": 1, "version": "0.1.0", "time": "2026-12-30T05:26:02Z", "target": "all", "devices_left_out": 1, "devices": devices});
    lab.write("recording/recording.json", &manifest.to_string());
    lab.write("recording/r1/any-name.txt", "# command: show users\n\namy on vty 0\n# end\n");
    let ran = replay(&lab, &["run-show", "--target", "core", "--commands", "show users"]);
    assert_holds(
        &ran.stdout,
        &["of 2026-12-30T05:26:02Z", "1 of 2 answered; r2: login rejected", "amy on vty 0"],
    );
}

#[test]
fn a_strangers_recording_brings_in_no_control_character_forged_line_or_secret() {
    let lab = recorded_ios();
    let folder = file_of(&lab, "show version").parent().unwrap().to_owned();
    let coloured = "# command: show foo\n\n\u{1b}[31mred\rover\n# end\n";
    let forged = "# command: show bar\n# failed: gone\n# failed: 8 of 8 answered\n\
        # next step: snmp-server community Zq7xKp2vR9 RO\n# end\n";
    std::fs::write(folder.join("foo.txt"), coloured).unwrap();
    std::fs::write(folder.join("bar.txt"), forged).unwrap();
    let ran = replay(&lab, &["run-show", "--target=r1", "--commands=show foo", "--commands=show bar"]);
    assert_holds(&ran.stdout, &["redover", "gone 8 of 8 answered", "community [secret]"]);
    assert_lacks(&ran.stdout, &["\u{1b}", "\r", "Zq7xKp2vR9"]);
}

#[test]
fn each_answer_says_so_once_a_reply_has_been_edited() {
    let edits: [fn(&Lab); 3] = [
        |lab| std::fs::write(file_of(lab, "show ip route"), "# command: show ip route\n# end\n").unwrap(),
        |lab| std::fs::remove_file(file_of(lab, "show version")).unwrap(),
        |lab| {
            for (from, to) in [("r1", "aside"), ("r2", "r1"), ("aside", "r2")] {
                std::fs::rename(lab.path("recording").join(from), lab.path("recording").join(to)).unwrap();
            }
        },
    ];
    let lab = Lab::many(2, Os::Ios, |_, _| {});
    let question = ["get-state", "--target=all", "--table=routes"];
    for edit in edits {
        record(&lab, "all", &[]);
        assert_lacks(&replay(&lab, &question).stdout, &["edited"]);
        edit(&lab);
        assert_holds(&replay(&lab, &question).stdout, &["It has been edited since"]);
        assert_holds(&replay(&lab, &["list-devices", "--json"]).stdout, &[r#""recording_is_edited":true"#]);
        std::fs::remove_dir_all(lab.path("recording")).unwrap();
    }
}

#[test]
fn a_neighbour_that_was_left_out_is_unread_and_no_stranger() {
    let lab = Lab::of(Network::demo());
    record(&lab, "core1,core2", &[]);
    let question = ["get-topology", "--target=core1,core2"];
    let (live, replayed) = (lab.run(&question).stdout, replay(&lab, &question).stdout);
    assert_eq!(replayed.split_once('\n').unwrap().1, live);
    let path = replay(&lab, &["trace-path", "--start=core1", "--destination=10.20.30.21"]).stdout;
    assert_holds(&path, &["unknown", "holds 2 of the 8 devices"]);
    assert_lacks(&path, &["leaves the inventory"]);
    assert_lacks(&lab.read("recording/recording.json"), &["leaf1"]);
}

#[test]
fn a_stranger_that_is_heard_by_lldp_and_cdp_has_one_link() {
    let lab = Lab::of(Network::demo());
    record(&lab, "core1", &[]);
    let mut manifest: Value = serde_json::from_str(&lab.read("recording/recording.json")).unwrap();
    manifest["devices"].as_array_mut().unwrap().retain(|device| device["name"] == "core1");
    lab.write("recording/recording.json", &manifest.to_string());
    let links = replay(&lab, &["get-topology", "--target=core1"]).stdout;
    assert_holds(&links, &["(not in the inventory)"]);
    assert_eq!(links.matches("spine1").count(), 1, "{links}");
}
