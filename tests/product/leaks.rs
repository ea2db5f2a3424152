//! Plants secrets in devices and credentials in the configuration, then looks for them everywhere.

use fastrand::Rng;
use netsextant_sim::{Access, Network, Os};
use serde_json::json;

use crate::assert_holds;
use crate::client::handle_in;
use crate::lab::{Lab, files_in, prints};

/// Output that holds a secret where `@` stands.
const OUTPUTS: [&str; 14] = [
    "snmp-server user amy ops v3 auth md5 @ priv aes 128 @",
    "Key-chain OSPF:\n    key 1 -- text \"@\"\n        accept lifetime (always valid)",
    "key chain K\n key 1\n  key-string 7 @",
    "crypto isakmp key @ address 10.0.0.1",
    " ip ospf message-digest-key 1 md5 @",
    "enable secret 9 $9$@",
    "Community name: @\nCommunity Index: cisco1",
    "set security ike policy P pre-shared-key ascii-text \"$9$@\"",
    "{\"cmds\": {\"username a secret sha512 $6$@\": null, \"tacacs-server key 7 @\": null}}",
    "{\"authentication-key\": \"@\", \"name\": \"peers\"}",
    "<snmp><community><name>@</name></community></snmp><encrypted-password>@</encrypted-password>",
    "Mar  1 00:01:02: %PARSER-5-CFGLOG_LOGGEDCMD: User:ops  logged command:username x password @",
    "archive\n path ftp://backup:@@10.0.0.9/r1",
    "-----BEGIN RSA PRIVATE KEY-----\n@\n@\n-----END RSA PRIVATE KEY-----",
];

struct Planter {
    random: Rng,
    planted: Vec<String>,
}

impl Planter {
    fn secret(&mut self) -> String {
        let length = self.random.usize(8..28);
        let rest: String = (0..length).map(|_| self.random.alphanumeric()).collect();
        self.planted.push_mut(format!("Q{}{rest}", self.random.u8(..10))).clone()
    }

    fn output(&mut self) -> String {
        let mut order = OUTPUTS;
        self.random.shuffle(&mut order);
        let text = order.join("\n!\n").replace("@@", "@\0");
        let parts: Vec<&str> = text.split('@').collect();
        let filled = parts[1..].iter().fold(parts[0].to_owned(), |text, part| text + &self.secret() + part);
        filled.replace('\0', "@") + "\n"
    }
}

#[test]
fn no_planted_secret_is_in_any_result_error_log_recording_or_stored_file() {
    for seed in 0..3 {
        let mut planter = Planter { random: Rng::with_seed(seed), planted: Vec::new() };
        let mut network = Network::default();
        for (number, os) in Os::ALL.into_iter().chain(Os::ALL).enumerate() {
            let device = network.add(&format!("r{number}"), os);
            device.access =
                planter.random.choice([Access::Ssh, Access::SshKeyboardInteractive, Access::Telnet]).unwrap();
            (device.quirks.echoes_passwords, device.quirks.refuses_set_up) = (true, planter.random.bool());
            // This one fails, and its last words go into the message.
            device.quirks.never_prompts = number == 7;
            for field in [
                &mut device.password,
                &mut device.snmp_community,
                &mut device.password_hash,
                &mut device.tacacs_key,
                &mut device.bgp_key,
            ] {
                *field = planter.secret();
            }
            device.enable_secret = matches!(os, Os::Ios | Os::Eos).then(|| planter.secret());
            let password = device.password.clone();
            prints(device, "show secrets", planter.output() + &format!("description was {password}\n"));
            prints(
                device,
                "show broken",
                format!("% Invalid input: username x password {} or {password}\n", planter.secret()),
            );
            prints(
                device,
                "show long",
                planter.output() + &"padding that makes it long\n".repeat(2000) + &planter.output(),
            );
        }
        network.link(["r0", "r1"], None);
        (2..14).for_each(|number| network.link(["r0", &format!("r{number}")], None));
        let (wrong, typed) = (planter.secret(), planter.secret());
        let lab = Lab::of(network);
        let port = lab.simulation.port("r1").unwrap();
        let lab = lab.edit(|text| text.replace("r7: {", "r7: {timeout: 2, "));
        let lab = lab.with(&format!(
            "  wrong: {{platform: ios, port: {port}, timeout: 2, password_command: 'echo {wrong}'}}"
        ));

        let (mut client, mut said) = (lab.client(), Vec::new());
        let commands = [
            "show secrets",
            "show broken",
            "show running-config",
            "show configuration",
            "show configuration snmp",
            "show long",
        ];
        let cut = client.call("run_show", json!({"target": "all", "commands": commands})).text;
        for pattern in ["Q[0-9]", "secret", "key"] {
            said.push(client.call("read_result", json!({"handle": handle_in(&cut), "match": pattern})).text);
            said.push(client.call("search_config", json!({"target": "!r7,!wrong", "pattern": pattern})).text);
        }
        said.push(client.call("list_devices", json!({})).text);
        said.extend(
            (0..7).map(|number| client.call("get_config", json!({"device": format!("r{number}")})).ok()),
        );
        // The caller's own words may come back to the caller, but are not kept.
        client.show("r0", &format!("username x password {typed}")).error();
        client.show("r0", &format!("show run | include {typed}")).ok();
        client.call("search_config", json!({"target": "r0", "pattern": typed})).ok();
        let whole = lab.run(&["read-result", "--handle", handle_in(&cut)]).stdout;
        assert_holds(
            &whole,
            &["key-string 7 [secret:", "description was [secret", "username x password [secret]"],
        );
        for arguments in [
            &["doctor"][..],
            &["audit"],
            &["run-show", "--json", "--target=!r7,!wrong", "--commands=show secrets"],
        ] {
            let ran = lab.run(arguments);
            said.extend([ran.stdout, ran.stderr]);
        }
        let mut with_log =
            vec!["-vv", "record", "--target=all", "--commands=show secrets", "--commands=show broken"];
        let folder = lab.path("recording");
        with_log.extend(["--commands=show long", "--to", folder.to_str().unwrap()]);
        let recorded = lab.run(&with_log);
        assert_holds(&recorded.stderr, &["r0 <   key-string 7 [secret]", "r7: failed", "wrong: failed"]);
        assert_holds(&lab.read("recording/r0/show-secrets.txt"), &["key-string 7 [secret:"]);
        let filtered =
            lab.run(&["-vv", "run-show", "--target=r0", &format!("--commands=show run | include {typed}")]);
        said.extend([recorded.stdout, recorded.stderr, filtered.stderr, lab.run(&["-vv", "doctor"]).stderr]);
        said.extend(
            lab.state_files()
                .iter()
                .chain(&files_in(&folder))
                .map(|path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned()),
        );
        said.extend([cut, whole, client.end()]);

        let planted = regex::Regex::new(
            &planter.planted.iter().map(|secret| &secret[..10]).collect::<Vec<_>>().join("|"),
        )
        .unwrap();
        let leak = said.iter().flat_map(|text| text.lines()).find(|line| planted.is_match(line));
        assert_eq!(leak, None, "seed {seed}");
    }
}

#[test]
fn fingerprints_compare_secrets_within_an_installation_only() {
    let mask = |lab: &Lab, device: &str| {
        let text = lab.run(&["search-config", "--target", device, "--pattern", "snmp.*community"]).stdout;
        text.split_once("[secret:").unwrap().1[..8].to_owned()
    };
    let (lab, other) = (Lab::of(Network::demo()), Lab::of(Network::demo()));
    assert_eq!(mask(&lab, "edge1"), mask(&lab, "leaf1"));
    assert_ne!(mask(&lab, "edge1"), mask(&lab, "branch1"));
    assert_ne!(mask(&lab, "edge1"), mask(&other, "edge1"));
}

#[test]
fn only_the_operator_turns_masking_off_and_is_warned() {
    let lab = Lab::one(Os::Ios, |_| {}).with("redact: {enabled: false}");
    let mut client = lab.client();
    assert_holds(&client.show("r1", "show run | i community").ok(), &["n0c-r3ad"]);
    assert_holds(&client.end(), &["masking is off"]);
}
