//! Our reading of Ansible inventories, against the real `ansible-inventory` and `ansible-vault`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use netsextant_sim::Os;
use serde_json::{Value, json};

use crate::assert_holds;
use crate::lab::{Lab, finish};

fn ansible(program: &str, home: &Path, arguments: &[&str]) -> Option<String> {
    run_in(home, program, home, arguments)
}

fn run_in(folder: &Path, program: &str, home: &Path, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).env("HOME", home).env("LC_ALL", "C.UTF-8");
    let Ok(output) = command.env("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED", "true").output() else {
        crate::skip(&format!("{program} is not on PATH; scripts/test installs it"));
        return None;
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

/// Each host's groups, from `ansible-inventory --list`.
fn memberships(listing: &Value, group: &str, above: &[&str], found: &mut BTreeMap<String, BTreeSet<String>>) {
    let names = |key: &str| {
        listing[group][key]
            .as_array()
            .into_iter()
            .flatten()
            .map(|name| name.as_str().unwrap())
            .collect::<Vec<_>>()
    };
    let path = [above, &[group]].concat();
    for host in names("hosts") {
        found.entry(host.into()).or_default().extend(path[1..].iter().map(|name| (*name).to_owned()));
    }
    names("children").into_iter().for_each(|child| memberships(listing, child, &path, found));
}

fn assert_agreement(inventory: &Path, home: &Path) {
    let Some(listing) = ansible("ansible-inventory", home, &["-i", inventory.to_str().unwrap(), "--list"])
    else {
        return;
    };
    let listing: Value = serde_json::from_str(&listing).unwrap();
    let mut expected = BTreeMap::new();
    memberships(&listing, "all", &[], &mut expected);
    let ours = netsextant_inventory::ansible::read(inventory, &|_| None).unwrap();
    let groups = ours
        .hosts()
        .map(|host| (host.name.to_owned(), host.groups.iter().map(|name| (*name).to_owned()).collect()));
    assert_eq!(groups.collect::<BTreeMap<_, _>>(), expected, "{}", inventory.display());

    let all_variables = listing["_meta"]["hostvars"].as_object().unwrap();
    let names: BTreeSet<&String> =
        all_variables.values().flat_map(|variables| variables.as_object().unwrap().keys()).collect();
    assert!(!names.is_empty());
    for host in ours.hosts() {
        for name in &names {
            let theirs = match &listing["_meta"]["hostvars"][host.name][name.as_str()] {
                Value::Null => None,
                Value::String(text) => Some(Ok(text.clone())),
                other => Some(Ok(other.to_string())),
            };
            assert_eq!(host.variable(name), theirs, "{name} of {} in {}", host.name, inventory.display());
        }
    }
}

#[test]
fn untidy_inventories_are_read_as_ansible_reads_them() {
    let (folder, home) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inventories"), tempfile::tempdir().unwrap());
    for inventory in ["yaml/hosts.yml", "ini/hosts", "folder"] {
        assert_agreement(&folder.join(inventory), home.path());
    }
}

/// Groups that overlap and nest at random, with one variable set at every level that Ansible has.
#[test]
fn precedence_agrees_on_random_inventories() {
    for seed in 0..6 {
        let (mut random, folder) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let mut groups = ["Zeta", "alpha", "beta", "dc1", "dc10", "dc2", "edge", "omega"];
        random.shuffle(&mut groups);
        let mut text = String::new();
        let write = |name: String, text: String| {
            std::fs::create_dir_all(folder.path().join(&name).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(name), text).unwrap();
        };
        let settings = |random: &mut fastrand::Rng, sign: &str, place: &str| -> Vec<String> {
            (0..12).filter(|_| random.u8(..4) == 0).map(|number| format!("v{number}{sign}{place}")).collect()
        };
        for (place, group) in groups.iter().enumerate() {
            text += &format!("[{group}]\n");
            for host in (0..10).filter(|_| random.u8(..4) == 0).collect::<Vec<_>>() {
                text += &format!(
                    "h{host} {}\n",
                    settings(&mut random, "=", &format!("line-in-{group}"))
                        .first()
                        .map_or("", String::as_str)
                );
            }
            let children: Vec<&str> =
                groups[place + 1..].iter().copied().filter(|_| random.u8(..4) == 0).collect();
            text += &format!("[{group}:children]\n{}\n", children.join("\n"));
        }
        for group in groups.iter().chain(&["all"]) {
            let priority = if random.u8(..3) == 0 {
                format!("ansible_group_priority={}", random.u8(..4))
            } else {
                String::new()
            };
            text += &format!(
                "[{group}:vars]\n{priority}\n{}\n",
                settings(&mut random, "=", &format!("vars-of-{group}")).join("\n")
            );
            if random.bool() {
                write(
                    format!("group_vars/{group}.yml"),
                    settings(&mut random, ": ", &format!("file-of-{group}")).join("\n"),
                );
            }
        }
        write("host_vars/h3.yml".into(), settings(&mut random, ": ", "file-of-host").join("\n"));
        write("hosts".into(), text);
        assert_agreement(&folder.path().join("hosts"), folder.path());
    }
}

#[test]
fn what_the_real_vault_encrypted_opens_and_only_hosts_that_need_it_fail_without() {
    let lab = Lab::many(3, Os::Ios, |_, _| {}).edit(|_| "sources: [{ansible: hosts.yml}]".into());
    lab.write("vault-password", "open sesame\n");
    lab.write("host_vars/r2/vault.yml", "vault_password: sim-Login-4417\n");
    let vault = |arguments: &[&str]| ansible("ansible-vault", &lab.path(""), arguments);
    let Some(value) = vault(&[
        "encrypt_string",
        "--vault-password-file=vault-password",
        "--name=ansible_password",
        "sim-Login-4417",
    ]) else {
        return;
    };
    vault(&["encrypt", "--vault-id=lab@vault-password", "host_vars/r2/vault.yml"]);
    lab.write("host_vars/r1.yml", &value);
    let [one, two, three] = ["r1", "r2", "r3"].map(|name| lab.simulation.port(name).unwrap());
    lab.write(
        "hosts.yml",
        &format!(
            "all:
  vars: {{ansible_host: 127.0.0.1, ansible_user: ops, ansible_network_os: cisco.ios.ios}}
  hosts:
    r1: {{ansible_port: {one}}}
    r2: {{ansible_port: {two}, ansible_password: '{{{{ vault_password }}}}'}}
    r3: {{ansible_port: {three}, ansible_password: \"{{{{ lookup('env', 'NET_PASSWORD') }}}}\"}}"
        ),
    );
    let show = |password_file: Option<&str>| {
        let mut command = lab.command();
        command.envs(password_file.map(|name| ("ANSIBLE_VAULT_PASSWORD_FILE", lab.path(name))));
        finish(command.env("NET_PASSWORD", "sim-Login-4417").args([
            "run-show",
            "--target=all",
            "--commands=show version",
        ]))
        .stdout
    };
    assert_holds(&show(Some("vault-password")), &["3 of 3 answered"]);
    assert_holds(&show(None), &["1 of 3 answered", "ANSIBLE_VAULT_PASSWORD_FILE"]);
    lab.write("wrong", "close sesame\n");
    assert_holds(&show(Some("wrong")), &["1 of 3 answered", "vault"]);
}

/// Has each host's connection plugin say how it would log in.
#[test]
fn a_project_gives_the_hosts_groups_and_logins_that_ansible_would_use() {
    let (project, out) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inventories/project"),
        tempfile::tempdir().unwrap(),
    );
    let option = |name: &str| {
        format!(
            "lookup('config', '{name}', plugin_type='connection', plugin_name=ansible_connection, on_missing='skip') or none"
        )
    };
    let options =
        ["remote_user", "password", "port", "private_key_file", "private_key_passphrase", "proxy_command"]
            .map(option);
    let message = json!({"msg": format!("{{{{ [group_names, ansible_host, {}] }}}}", options.join(", "))});
    let tree = out.path().to_str().unwrap();
    let arguments = ["all", "--playbook-dir=.", "-m", "debug", "-a", &message.to_string(), "--tree", tree];
    if run_in(&project, "ansible", out.path(), &arguments).is_none() {
        return;
    }
    for source in [".", "ansible.cfg"] {
        let config = format!("sources: [{{ansible: {source}}}]");
        let network =
            netsextant_inventory::load_text(&config, &project.join("netsextant.yaml"), &[], &|_| None)
                .unwrap();
        let names: Vec<&str> = network.inventory.hosts().iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["core1", "core2", "core3", "edge1", "edge2", "spare1"]);
        for host in network.inventory.hosts() {
            let login = &host.device.as_ref().unwrap().endpoint;
            let mut theirs = crate::read_json(out.path().join(&host.name))["msg"].take();
            theirs[4] = json!(theirs[4].as_u64().unwrap_or(22));
            let ours = json!([
                host.groups,
                login.address.as_str(),
                login.username.as_ref().map(|it| it.as_str()),
                login.password.as_ref().and_then(|it| it.known()).map(|it| it.expose()),
                login.port.unwrap_or(22),
                login.key_file.as_ref().map(|it| it.components().collect::<PathBuf>()),
                login.key_passphrase.as_ref().map(|it| it.expose()),
                login.ssh_options.last().and_then(|it| it.strip_prefix("ProxyCommand=")),
            ]);
            assert_eq!(ours, theirs, "{}", host.name);
        }
    }
}

#[test]
fn a_vault_opens_whether_its_password_file_got_a_bom_before_or_after() {
    let lab = Lab::empty().edit(|_| "sources: [{ansible: project}]".into());
    lab.write("project/ansible.cfg", "[defaults]\r\nvault_password_file = secret\r\n");
    lab.write("project/hosts", "before\rafter\r");
    for (host, password) in [("after", "sesame\n"), ("before", "\u{feff}sesame\r\n")] {
        lab.write("project/secret", password);
        let encrypt = ["encrypt_string", "--name=ansible_password", "the-word"];
        let Some(value) = ansible("ansible-vault", &lab.path("project"), &encrypt) else { return };
        lab.write(&format!("project/host_vars/{host}.yml"), &value);
    }
    let network = netsextant_inventory::load(&lab.path("netsextant.yaml"), &|_| None).unwrap();
    for name in ["before", "after"] {
        let device = network.inventory.host(name).unwrap().device.as_ref().unwrap();
        assert_eq!(device.known_secrets().next().unwrap().expose(), "the-word");
    }
}
