use super::*;

const DIGEST: &str = "AbCdEfGhIjKlMnOpQrStUv0123456789";

fn configurations(secret: &str) -> [(&'static str, String); 4] {
    [
        (
            "ios",
            format!(
                "hostname r1\nenable password {secret}\nusername amy password 0 {secret}\nsnmp-server community {secret} RW\nsnmp-server host 10.9.0.1 {secret}\nline vty 0 4\n password {secret}"
            ),
        ),
        ("eos", format!("hostname r1\nsnmp-server community {secret} ro\nusername amy secret 0 {secret}")),
        (
            "nxos",
            format!(
                "hostname r1\nsnmp-server community {secret} group network-admin\nusername amy password 0 {secret} role network-admin"
            ),
        ),
        ("junos", format!("set system host-name r1\nset snmp community {secret} authorization read-write")),
    ]
}

#[test]
fn no_answer_depends_on_what_a_secret_is() {
    let probes = "include: baseline\nrules:\n  - {id: a, reason: b, absent: ['^.* public', '^.* p', '^.*secret:[0-7]']}\n  \
        - {id: c, reason: d, absent: ['* * p*', '* * * p*']}\n  - {id: e, reason: f, present: '^.* [p-z][a-z]+ R'}";
    let answers = |secret: &str| {
        configurations(secret).map(|(platform, text)| {
            let assessment = assess(choice(probes), one_device(platform), |host| Some(shown(host, &text)));
            format!("{:?} {:?} {}", assessment.conclusion().items, assessment.rows(), assessment.junit(None))
        })
    };
    let of_a_default = answers("public");
    assert!(of_a_default.iter().all(|it| it.contains("snmp-community") && it.contains("[secret]")));
    let mut random = fastrand::Rng::with_seed(22);
    let others = (0..8).map(|_| (0..random.usize(6..20)).map(|_| random.alphanumeric()).collect::<String>());
    for secret in others.chain(["private".into()]) {
        assert_eq!(answers(&secret), of_a_default, "{secret}");
    }
}

#[test]
fn a_rule_sees_how_a_password_is_hashed() {
    let user = |hash: &str| format!("hostname r1\nusername amy password 5 {hash}  role network-admin");
    let keys = "absent: username * password 5 [secret:md5]";
    assert_eq!(judged("nxos", keys, &user(&format!("$5$salt${DIGEST}"))), "passed");
    assert_eq!(
        judged("nxos", keys, &user(&format!("$1$salt${DIGEST}"))),
        "violated: has `username amy password 5 [secret:md5] role network-admin` (`no username amy` would remove more than the rule forbids)"
    );
    assert_eq!(
        judged("nxos", keys, &user("$1$short")),
        "unknown: it depends on what is masked in `username amy password 5 [secret] role network-admin`"
    );
}

#[test]
fn no_offered_line_holds_a_mask_or_removes_more_than_was_forbidden() {
    assert_results(
        |keys| judged("ios", keys, &configurations("hunter2")[0].1),
        &[
            ("absent: username amy", "violated: has `username amy password 0 [secret]` => no username amy"),
            (
                "absent: username * password",
                "violated: has `username amy password 0 [secret]` (`no username amy` would remove more than the rule forbids)",
            ),
            (
                "absent: snmp-server community",
                "violated: has `snmp-server community [secret] RW` (a line holds a secret, which a person has to type)",
            ),
            (
                "present: tacacs-server key 7 [secret]",
                "violated: lacks `tacacs-server key 7 [secret]` (a line holds a secret, which a person has to type)",
            ),
            ("present: snmp-server community [secret] RW", "passed"),
        ],
    );
}

#[test]
fn a_pattern_that_hunts_for_a_default_is_unknown_and_never_passes() {
    assert_eq!(
        judged("eos", "absent: ^snmp.*[Pp]ublic", &configurations("hunter2")[1].1),
        "unknown: it depends on what is masked in `snmp-server community [secret] ro`"
    );
}

#[test]
fn one_deactivated_community_hides_no_other() {
    let junos = "set snmp community Writers1 authorization read-write\nset snmp community Readers2 authorization read-only\n\
        deactivate snmp community Readers2";
    assert!(
        judged("junos", "absent: snmp community * authorization read-write", junos).starts_with("violated")
    );
    assert_eq!(judged("junos", "absent: snmp community * authorization read-only", junos), "passed");
}
