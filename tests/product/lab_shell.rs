//! The operator's shell, through a pipe. tests/peers drives it in a terminal.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::lab::{Lab, finish};
use crate::{assert_holds, has_program};

const BENCH: &str = "access-info bench
 jump-host gate
  type host
  address 127.0.0.1
  username ops
 !
 device edge-1
  type iosxr
  address 127.0.0.2
  transport ssh
  port 2202
  username netops
  password 0123
  host-key strict
  enable-password a#b:?c
  jump-host gate
 !
!
";

fn lab() -> Lab {
    Lab::empty().with_lab_files()
}

#[track_caller]
fn says(lab: &Lab, lines: &str, expected: &str) {
    assert_eq!(lab.shell(lines).stdout, expected, "{lines}");
}

#[test]
fn shown_access_info_goes_back_in_as_it_came_out() {
    let lab = lab();
    let ran = lab.shell(&format!("conf t\n{BENCH}commit; ru; acc bench; comm; end; sh run access"));
    assert_eq!((ran.status, ran.stdout), (0, format!("Commit complete.\nCommit complete.\n{BENCH}")));
    assert_eq!(
        lab.path("lab/access-info/bench.yaml").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert_holds(&lab.read("lab/access-info/bench.yaml"), &["password: \"0123\"\n", "port: 2202\n"]);
    says(&lab, &format!("configure\n{BENCH}show; commit"), "No changes to commit.\n");
    says(
        &lab,
        "conf; access-info bench; device edge-1; po 22; no pas; show; show run; exit; no jump gate; device new; root; show; commit; clear",
        &format!(
            "access-info bench\n device edge-1\n  port 22\n  no password\n !\n!\naccess-info bench\n{}\
             access-info bench\n no jump-host gate\n device edge-1\n  port 22\n  no password\n !\n device new\n !\n!\n\
             % access-info 'bench': device 'edge-1': there is no jump host 'gate'\n",
            &BENCH[BENCH.find(" device").unwrap()..]
        ),
    );
}

#[test]
fn mistakes_are_named_and_a_password_is_not_repeated() {
    let (lab, invalid) = (lab(), "% Invalid input detected at '^' marker.\n");
    says(
        &lab,
        "reload; configure; e; topology",
        "% Unknown command: \"reload\"\n% Ambiguous command: \"e\"\n% Incomplete command.\n",
    );
    says(&lab, "SHOW  nothing", &format!("network-lab# SHOW  nothing\n{}^\n{invalid}", " ".repeat(19)));
    let ran = lab.shell("conf; acc x; dev d; type io; transport tel; port 65536; user -l; address -x; pas open sesame; exit; j g; type ios; clear");
    let reasons = [
        "ambiguous: iosxr, iosxe, ios",
        "ssh or telnet",
        "1 to 65535",
        "a user name",
        "starts with `-`",
        "a jump host's type is host",
    ];
    assert_holds(&ran.stdout, &reasons);
    assert!(ran.status == 1 && ran.stdout.contains("pas ***********\n") && !ran.stdout.contains("sesame"));
    assert_holds(
        &lab.shell("conf; topology ../x; topology t; device a.b; clear").stdout,
        &["is no name", "a device's name"],
    );
}

#[test]
fn a_question_mark_lists_what_may_follow() {
    let lab = lab();
    let tokens = |lines: &str| {
        lab.shell(lines)
            .stdout
            .lines()
            .map(|line| line.split_whitespace().next().unwrap_or("").to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    says(&lab, "configure ?", "  terminal             From this terminal\n  <cr>\n");
    assert_eq!(tokens("?"), "configure show delete monitor terminal exit quit help");
    assert_eq!(
        tokens("conf; ?"),
        "running-config discover access-info topology scenario reference no show commit clear end exit help"
    );
    assert_eq!(tokens("conf; c?"), "commit clear");
    assert_eq!(tokens("conf; show?"), "show <cr>");
    assert_eq!(tokens("conf; topology ?"), "demo sample <name>");
    assert_eq!(tokens("conf; no topology ?"), "demo sample");
    assert_eq!(tokens("conf; acc sample; dev r1; type ios?"), "ios <cr>");
    assert_eq!(tokens("conf; acc sample; dev r1; jump-host ?"), "gate");
    assert_eq!(
        tokens("conf; acc sample; jump gate; no ?"),
        "type address transport port username password host-key"
    );
    assert_holds(&lab.shell("conf; run; no ?").stdout, &["Can be unset"]);
    for topic in ["", "claude", "workflow", "editor", "cli"] {
        assert!(lab.shell(&format!("help {topic}")).stdout.lines().count() > 2);
    }
    assert_eq!(tokens("show version"), "Version: Release Git Author: License: Runtime:");
}

#[test]
fn the_candidate_holds_one_definition_and_commits_only_what_will_exist() {
    let lab = lab();
    says(
        &lab,
        "show running-config",
        "!\n access-info\n  demo\n!\n topology\n  demo\n!\n scenario\n  sample\n!\n reference\n  sample\n!\n",
    );
    let ran = lab.shell("conf; scenario s; end; root; topology demo; no reference sample; run; scenario s; scenario t; reference sample; no access; no ref sample; root; show");
    assert_holds(
        &ran.stdout,
        &[
            "use `commit` to save them, or `clear`",
            "% scenario 's' has uncommitted changes; `commit` or `clear` them first.\n% scenario 's' has",
            "% scenario 't' does not exist",
            "already selected.\n!\n no access-info\n!\n scenario\n  s\n!\n no reference sample\n!\nname: s\ndescription: \"\"\nobjectives: []\n",
            "which were dropped",
        ],
    );
    assert!(ran.status == 1 && !lab.path("lab/scenarios/s.yaml").exists());

    assert_holds(
        &lab.shell("conf; no scenario sample; show; commit; clear").stdout,
        &["no scenario sample\n% scenario 'sample' is selected, and would not exist"],
    );
    says(&lab, "conf; no topology sample; topology sample; show; commit", "No changes to commit.\n");
    says(&lab, "conf; no topology sample; commit; end", "Commit complete.\n");
    assert!(!lab.path("lab/topologies/sample.yaml").exists());
    // After `clear`, each of these can be typed only in the mode that is expected.
    assert_eq!(lab.shell("conf; topology demo; device x; clear; description a; clear; root; topology new; device x; clear; running-config").status, 0);
    assert_holds(
        &lab.shell("conf; topology Demo; no; topology DEMO; y; commit").stdout,
        &["[yes/no]: \n% The topology was not created.", "Commit complete."],
    );
    assert!(lab.path("lab/topologies/DEMO.yaml").exists() && !lab.path("lab/topologies/Demo.yaml").exists());
}

#[test]
fn a_commit_keeps_order_unknown_keys_and_permissions() {
    let lab = lab();
    let settings = "running_descriptions:\n  topology:\n    demo: Mine\nactive_scenario: sample\nactive_topology: demo\n";
    lab.write("lab/settings.yaml", &format!("\u{feff}# a comment\r\n{}", settings.replace('\n', "\r\n")));
    let topology = "owner: 007\ndevices:\n  z:\n    rack: [1, no]\n    type: nx\n    interfaces: {e0: {ipv4_address: 10.0.0.1, vrf: a}}\n  a: {}\nlinks: [{b: a, a: z, a_interface: e0, note: x}]\n";
    lab.write("lab/topologies/demo.yaml", topology);
    std::fs::set_permissions(lab.path("lab/topologies/demo.yaml"), std::fs::Permissions::from_mode(0o640))
        .unwrap();
    let shown = "topology demo\n description Two: boxes  # one cable\n device z\n  type nx\n  interface e0\n   ipv4_address 10.0.0.1\n   vrf a\n  !\n !\n device a\n  type host\n !\n links\n  z e0 <-> a\n !\n!\n";
    says(
        &lab,
        "conf; topology demo; description Two: boxes  # one cable; device a; type H; exit; show; root; run; reference sample; commit; end; show run topology",
        &format!(
            "topology demo\n description Two: boxes  # one cable\n device a\n  type host\n !\n!\nCommit complete.\n{shown}"
        ),
    );
    assert_eq!(lab.read("lab/settings.yaml"), format!("{settings}active_references:\n  - sample\n"));
    let written = lab.read("lab/topologies/demo.yaml");
    assert!(
        written.starts_with("owner: 007\ndevices:\n  z:\n    rack:\n      - 1\n      - no\n    type: nx\n"),
        "{written}"
    );
    assert!(
        written.ends_with(
            "  - b: a\n    a: z\n    a_interface: e0\n    note: x\ndescription: \"Two: boxes  # one cable\"\n"
        ),
        "{written}"
    );
    assert_eq!(lab.path("lab/topologies/demo.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_appeared_or_changed_meanwhile_is_not_overwritten() {
    for (commands, file, text) in [
        ("topology new", "lab/topologies/new.yaml", "name: theirs\n"),
        ("topology demo\ndescription mine", "lab/topologies/demo.yaml", "name: theirs\n"),
        ("no topology sample", "lab/topologies/sample.yaml", "name: theirs\n"),
        ("topology new\nroot\nrun\nno access-info", "lab/settings.yaml", "active_topology: sample\n"),
    ] {
        let lab = lab();
        let mut shell = lab.lab_command("cli").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut keys, mut lines) =
            (shell.stdin.take().unwrap(), BufReader::new(shell.stdout.take().unwrap()).lines());
        writeln!(keys, "configure\n{commands}\nmark").unwrap();
        assert_holds(&lines.next().unwrap().unwrap(), &["mark"]);
        lab.write(file, text);
        writeln!(keys, "commit").unwrap();
        assert_holds(&lines.next().unwrap().unwrap(), &[file, "nothing was written"]);
        drop(keys);
        shell.wait().unwrap();
        assert_eq!(lab.read(file), text);
        assert_eq!(lab.path("lab/topologies/new.yaml").exists(), file.ends_with("new.yaml"));
    }
}

#[test]
fn a_commit_killed_at_any_system_call_leaves_each_file_old_or_new() {
    if !has_program("strace") {
        return;
    }
    let (lab, files) = (lab(), ["lab/topologies/sample.yaml", "lab/settings.yaml"]);
    let old = files.map(|file| lab.read(file));
    lab.shell("conf; topology sample; description New; root; run; topology sample; commit");
    let new = files.map(|file| lab.read(file));
    let mut outcomes = std::collections::BTreeSet::new();
    for call in ["openat", "write", "fchmod", "fsync", "/^rename", "close", "flock"] {
        for number in 1.. {
            files.iter().zip(&old).for_each(|(file, text)| lab.write(file, text));
            let (shell, mut traced) = (lab.lab_command("cli"), Command::new("strace"));
            traced.args(["-f", "-o/dev/null", "-e", &format!("inject={call}:signal=KILL:when={number}")]);
            traced
                .arg(shell.get_program())
                .args(shell.get_args())
                .envs(shell.get_envs().filter_map(|(name, value)| Some((name, value?))));
            let has_survived = traced
                .stdin(std::fs::File::open(lab.path("input")).unwrap())
                .output()
                .unwrap()
                .status
                .success();
            let now = files.map(|file| lab.read(file));
            assert!(
                (0..2).all(|file| now[file] == old[file] || now[file] == new[file]),
                "{call} {number}: {now:?}"
            );
            outcomes.insert([0, 1].map(|file| now[file] == new[file]));
            assert!(number < 500);
            if has_survived {
                break;
            }
        }
    }
    assert_eq!(Vec::from_iter(outcomes), [[false, false], [true, false], [true, true]]);
}

#[test]
fn the_editor_changes_the_candidate_only_with_valid_yaml() {
    let lab = lab();
    lab.write("input", "conf\ntopology sample\nedit\nshow\nclear\n");
    let edit = |script: &str| {
        lab.write("my editor", &format!("echo \"$1\" > '{}'\n{script}", lab.path("edited").display()));
        let mut command = lab.lab_command("cli");
        command.env("EDITOR", "false").env("VISUAL", format!("sh '{}'", lab.path("my editor").display()));
        let text = finish(command.stdin(std::fs::File::open(lab.path("input")).unwrap())).stdout;
        let edited = lab.read("edited");
        assert!(edited.ends_with(".yaml\n") && !std::path::Path::new(edited.trim()).exists());
        text
    };
    assert_eq!(
        edit("sed -i s/10.0.12.1/10.0.12.9/ $1"),
        "topology sample\n device r1\n  interface GigabitEthernet0/0/0/1\n   ipv4_address 10.0.12.9\n  !\n !\n!\n"
    );
    assert_holds(
        &edit("sed -i s,Ethernet0/1,Ethernet0/2, $1"),
        &[" device r2\n", "<-> r2 GigabitEthernet0/2"],
    );
    let unchanged = "% The candidate is unchanged.\n";
    assert_eq!(
        edit("echo 'name: x' > $1; exit 3"),
        format!("% The editor failed (exit status: 3).\n{unchanged}")
    );
    assert_eq!(edit(": > $1"), format!("% The file is empty\n{unchanged}"));
    let broken = edit("printf 'a: 1\\nb: [Zq9xK\\n' > $1");
    assert!(
        broken.starts_with("% Line ") && broken.contains("column") && !broken.contains("Zq9xK"),
        "{broken}"
    );
    assert!(
        edit("sed -i 's/b: r2/b: r3/' $1")
            .ends_with(&format!("must name a device of this topology\n{unchanged}"))
    );
}

#[test]
fn logs_are_listed_shown_and_deleted_only_as_confirmed() {
    let lab = lab();
    for name in [
        "r1/20260102T030405.log",
        "r1/20260102T030405_2.log",
        "r2/20260101T000000.log",
        "r3/notes.txt",
        "../../other/20260101T000000.log",
    ] {
        lab.write(&format!("logs/terminal/{name}"), "r1#\x1b[2Jshow\r\n");
    }
    std::os::unix::fs::symlink(lab.path("other"), lab.path("logs/terminal/link")).unwrap();
    says(
        &lab,
        "show logging",
        "\
Device  Session Start        Log File
------  -------------------  ---------------------
r1      2026-01-02 03:04:05  20260102T030405_2.log
r1      2026-01-02 03:04:05  20260102T030405.log
r2      2026-01-01 00:00:00  20260101T000000.log
",
    );
    says(
        &lab,
        "show logging summary",
        "Device  Log Files\n------  ---------\nr1      2\nr2      1\nr3      0\nTotal   3\n",
    );
    says(&lab, "show logging r1 20260102T030405.log", "r1#show\n");
    let refused = lab.shell("show logging link; show logging r1 ../r2/20260101T000000.log; delete logging r* all; delete logging all directory").stdout;
    assert_eq!(refused.lines().filter(|line| line.starts_with("% ")).count(), 4, "{refused}");
    let question = "Delete 2 log file(s)? [y/N]: \n";
    says(
        &lab,
        "delete logging r1 all; maybe; ; delete logging r1 all",
        &format!("{question}{question}Cancelled.\n{question}Cancelled.\n"),
    );
    lab.shell("delete logging r1 20260102T030405.log; y; delete logging r2 directory; yes");
    says(
        &lab,
        "show logging summary",
        "Device  Log Files\n------  ---------\nr1      1\nr3      0\nTotal   1\n",
    );
    lab.shell("delete logging all; y");
    assert!(
        ["logs/terminal/r1", "logs/terminal/r3/notes.txt", "other/20260101T000000.log"]
            .iter()
            .all(|name| lab.path(name).exists())
    );
    says(&lab, "show logging", "There are no terminal logs.\n");
}

#[test]
fn init_leaves_what_exists_and_git_takes_nothing_private() {
    let lab = lab();
    lab.write("lab/principles.yaml", "mine: true");
    lab.write("logs/terminal/r1/20260101T000000.log", "");
    assert_holds(&finish(&mut lab.lab_command("init")).stdout, &["kept "]);
    assert_eq!(lab.read("lab/principles.yaml"), "mine: true");
    let git =
        |arguments: &[&str]| finish(Command::new("git").current_dir(lab.path("")).args(arguments)).stdout;
    git(&["init", "-q"]);
    let taken = git(&["ls-files", "--others", "--exclude-standard", "lab", "logs"]);
    let samples = "lab/access-info/sample.yaml lab/principles.yaml lab/references/sample.yaml lab/scenarios/sample.yaml lab/settings.example.yaml lab/topologies/sample.yaml";
    assert_eq!(taken.split_whitespace().collect::<Vec<_>>().join(" "), samples);
    assert_eq!(lab.shell("conf; run; access-info sample; topology sample; commit; end; show run access-info; show run topology").status, 0);
    assert_eq!(lab.run(&["lab", "cli"]).status, 2);
}

#[test]
fn piped_lines_for_another_device_do_not_land_on_the_open_one() {
    let lab = Lab::one(netsextant_sim::Os::Ios, |_| {}).with_lab_files();
    assert_eq!(lab.shell("conf; access-info demo; jump-host gate; address 127.0.0.1; commit").status, 0);
    let before = lab.read("lab/access-info/demo.yaml");
    for line in [
        "device r2",
        "devcie r2; show",
        "exit; devcie r2; jump-host gate",
        "exit; jump-host gate; jump-host b",
    ] {
        let script = format!("conf; access-info demo; device r1; {line}; password other; commit");
        assert_eq!((lab.shell(&script).status, lab.read("lab/access-info/demo.yaml")), (1, before.clone()));
    }
}

#[test]
fn a_password_with_spaces_is_shown_in_quotes_and_goes_back_in() {
    let lab = lab();
    let file = r#"{name: x, devices: {r: {password: ' two "words" \ ? ', enable_password: '"quoted"'}}}"#;
    lab.write("lab/access-info/x.yaml", file);
    let shown =
        lab.shell("conf; ru; acc x; comm; end; sh run access").stdout.replace("Commit complete.\n", "");
    assert_holds(&shown, &[r#"password " two \"words\" \\ ? ""#, "enable-password \"quoted\"\n"]);
    says(&lab, &format!("configure\n{shown}commit"), "No changes to commit.\n");
}
