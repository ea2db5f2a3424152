//! `init` with flags. tests/peers answers its questions at a terminal.

use std::os::unix::fs::PermissionsExt;

use netsextant_sim::Os;

use crate::lab::{Lab, Ran, closed_port, finish};
use crate::{assert_holds, assert_lacks};

const PASSWORD: &str = "sim-Login-4417";
const WRITTEN: &str = "home/.config/netsextant/netsextant.yaml";

/// In the folder `work`, with no configuration yet.
fn run(lab: &Lab, arguments: &[&str]) -> Ran {
    std::fs::create_dir_all(lab.path("work")).unwrap();
    lab.write("input", &format!("{PASSWORD}\r\n"));
    let mut command = lab.command();
    command.env_remove("NETSEXTANT_CONFIG").env("NET_PASSWORD", PASSWORD).current_dir(lab.path("work"));
    finish(command.args(arguments).stdin(std::fs::File::open(lab.path("input")).unwrap()))
}

#[test]
fn each_kind_of_inventory_is_found_in_the_folder_and_logs_in() {
    let lab = Lab::one(Os::Ios, |_| {});
    let port = lab.simulation.port("r1").unwrap();
    let oxidized =
        "source: {csv: {file: router.db, map: {name: 0, ip: 1, model: 2}, vars_map: {ssh_port: 3}}}";
    let kinds: [(&str, &[(&str, String)]); 4] = [
        (
            "ansible",
            &[
                ("ansible.cfg", "[defaults]\ninventory = prod/hosts".into()),
                ("prod/hosts", format!("r1 ansible_host=127.0.0.1 ansible_port={port}")),
            ],
        ),
        ("nornir", &[("hosts.yaml", format!("r1: {{hostname: 127.0.0.1, port: {port}}}"))]),
        ("oxidized", &[("config", oxidized.into()), ("router.db", format!("r1:127.0.0.1:ios:{port}"))]),
        (
            "csv",
            &[
                ("Our devices.csv", format!("Name;IP;Port\nr1;127.0.0.1;{port}")),
                ("costs.csv", "name,price".into()),
            ],
        ),
    ];
    for (kind, files) in kinds {
        files.iter().for_each(|(name, text)| lab.write(&format!("work/{name}"), text));
        let ran = run(&lab, &["init", "--username=ops", "--password-env=NET_PASSWORD"]);
        assert_eq!(ran.status, 0, "{kind}: {}{}", ran.stdout, ran.stderr);
        assert_holds(
            &ran.stdout,
            &["1 of 1 logged in", "claude mcp add", "-e 'NET_PASSWORD=${NET_PASSWORD}'"],
        );
        assert_holds(&lab.read(WRITTEN), &[&format!("  - {kind}: ")]);
        assert_lacks(&(ran.stdout + &lab.read(WRITTEN)), &[PASSWORD]);
        ["work", "home"].iter().for_each(|folder| std::fs::remove_dir_all(lab.path(folder)).unwrap());
    }
}

#[test]
fn one_device_gets_its_name_and_platform_and_the_file_is_never_overwritten() {
    let lab = Lab::one(Os::Eos, |_| {});
    let device = format!("--device=127.0.0.1:{}", lab.simulation.port("r1").unwrap());
    let ran = run(&lab, &["init", &device, "--username=ops", "--password-stdin"]);
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    let written = lab.read(WRITTEN);
    assert_holds(&written, &["r1: {address: 127.0.0.1, platform: eos}", &format!("password: {PASSWORD}\n")]);
    assert_eq!(lab.path(WRITTEN).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_holds(&run(&lab, &["check-health", "--target=all"]).stdout, &["1 of 1 answered"]);
    let again = run(&lab, &["init", &device]);
    assert_eq!((again.status, lab.read(WRITTEN)), (2, written));
    assert_holds(&again.stderr, &["is there already"]);
}

#[test]
fn what_it_cannot_ask_is_refused_by_its_flag_and_nothing_is_written() {
    let lab = Lab::empty();
    assert_holds(&run(&lab, &["init"]).stderr, &["--inventory PATH", "--device ADDRESS"]);
    lab.write("work/hosts.yml", "all: {hosts: [r1]}");
    assert_holds(&run(&lab, &["init"]).stderr, &["hosts.yml:1"]);
    lab.write("work/a.csv", "name,ip\n");
    assert_holds(&run(&lab, &["init"]).stderr, &["several inventories", "a.csv (csv)"]);
    assert_holds(
        &run(&lab, &["init", "--inventory=a.csv", "--password-env=UNSET"]).stderr,
        &["UNSET is not set"],
    );
    assert!(!lab.path(WRITTEN).exists());

    let lost = run(&lab, &["init", &format!("--device=127.0.0.1:{}", closed_port()), "--username=a: #b"]);
    assert_eq!(lost.status, 1);
    assert_holds(
        &lost.stdout,
        &["FAIL 127.0.0.1 ssh a: #b@127.0.0.1:", "connection refused", "netsextant doctor"],
    );
}

#[test]
fn an_inventory_in_a_folder_that_everyone_can_write_is_not_taken_unasked() {
    let lab = Lab::empty();
    lab.write("work/hosts", &format!("r1 ansible_host=127.0.0.1 ansible_port={}", closed_port()));
    lab.write("work/Makefile", "all:\n\tansible-playbook site.yml\n");
    let set_mode =
        |mode| std::fs::set_permissions(lab.path("work"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o777);
    assert_holds(&run(&lab, &["init"]).stderr, &["Everyone can write this folder"]);
    assert!(!lab.path(WRITTEN).exists());
    set_mode(0o755);
    assert_holds(&run(&lab, &["init"]).stdout, &["work/hosts (ansible)", "0 of 1 logged in"]);
}

#[test]
fn ansibles_own_variables_and_unexpected_recipients_of_the_password_are_told() {
    let lab = Lab::empty();
    let closed = format!("ansible_host=127.0.0.1 ansible_port={}", closed_port());
    lab.write("work/ansible.cfg", "[defaults]\ninventory = prod.ini");
    lab.write("work/prod.ini", &format!("web {closed} ansible_user=ubuntu\npdu {closed}"));
    lab.write("work/lab.ini", "");
    let mut command = lab.command();
    command.env_remove("NETSEXTANT_CONFIG").env("ANSIBLE_INVENTORY", "lab.ini").current_dir(lab.path("work"));
    assert_holds(&finish(command.arg("init")).stderr, &["several inventories", "lab.ini"]);
    let told = run(&lab, &["init", "--username=amy", "--password-env=NET_PASSWORD"]).stderr;
    assert_holds(&told, &["with another user name: web as ubuntu", "may be servers: pdu"]);
}
