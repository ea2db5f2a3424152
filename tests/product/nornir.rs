//! Our reading of Nornir inventories, against Nornir itself.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

const ASK_NORNIR: &str = r#"
import json
from nornir import InitNornir

def login(host):
    it = host.get_connection_parameters("netmiko")
    return {
        "groups": sorted(group.name for group in host.extended_groups()), "address": it.hostname or host.name,
        "port": it.port, "username": it.username, "password": it.password, "enable": it.extras.get("secret"),
    }

hosts = InitNornir(config_file="config.yaml", logging={"enabled": False}).inventory.hosts
print(json.dumps({name: login(host) for name, host in hosts.items()}))
"#;

fn assert_agreement(folder: &Path) {
    let output = Command::new("python").args(["-c", ASK_NORNIR]).current_dir(folder).output();
    let Some(output) =
        output.ok().filter(|it| !String::from_utf8_lossy(&it.stderr).contains("No module named 'nornir'"))
    else {
        return crate::skip("the python on PATH has no Nornir; scripts/test installs it");
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs: Value = serde_json::from_slice(&output.stdout).unwrap();
    let config = "sources: [{nornir: .}]";
    let network =
        netsextant_inventory::load_text(config, &folder.join("netsextant.yaml"), &[], &|_| None).unwrap();
    assert_eq!(network.inventory.hosts().len(), theirs.as_object().unwrap().len());
    for host in network.inventory.hosts() {
        let device = host.device.as_ref().unwrap();
        let login = &device.endpoint;
        let ours = json!({
            "groups": host.groups, "address": login.address.as_str(), "port": login.port,
            "username": login.username.as_ref().map(|it| it.as_str()),
            "password": login.password.as_ref().and_then(|it| it.known()).map(|it| it.expose()),
            "enable": device.enable_password.as_ref().map(|it| it.expose()),
        });
        assert_eq!(ours, theirs[&host.name], "{} in {}", host.name, folder.display());
    }
}

#[test]
fn an_untidy_inventory_is_read_as_nornir_reads_it() {
    assert_agreement(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inventories/nornir"));
}

/// Groups that nest at random, with each part of the login set at every level that Nornir has.
#[test]
fn inheritance_agrees_on_random_inventories() {
    for seed in 0..3 {
        let (mut random, folder) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let mut element = |name: &str, parents: &[String]| {
            let mut login = |place: &str| {
                let values = [
                    ("hostname", json!(format!("{place}.example"))),
                    ("port", json!(random.u16(1..))),
                    ("username", json!(format!("user-{place}"))),
                    ("password", json!(format!("word-{place}"))),
                    ("extras", json!({"secret": format!("enable-{place}")})),
                ];
                let chosen = values.into_iter().filter(|_| random.u8(..5) == 0);
                Value::Object(chosen.map(|(key, value)| (key.to_owned(), value)).collect())
            };
            let mut body = login(name);
            body["connection_options"] = json!({"netmiko": login(&format!("netmiko-{name}"))});
            let mut groups: Vec<&String> = parents.iter().filter(|_| random.u8(..4) == 0).collect();
            random.shuffle(&mut groups);
            body["groups"] = json!(groups);
            body
        };
        let names: Vec<String> = (0..9).map(|number| format!("g{number}")).collect();
        let groups = (0..9).map(|place| (names[place].clone(), element(&names[place], &names[place + 1..])));
        let groups = Value::Object(groups.collect());
        let hosts = Value::Object(
            (0..40).map(|number| format!("h{number}")).map(|it| (it.clone(), element(&it, &names))).collect(),
        );
        let config = json!({"inventory": {"plugin": "SimpleInventory"}});
        for (name, content) in
            [("groups", groups), ("hosts", hosts), ("defaults", element("defaults", &[])), ("config", config)]
        {
            std::fs::write(folder.path().join(format!("{name}.yaml")), format!("{content:#}")).unwrap();
        }
        assert_agreement(folder.path());
    }
}
