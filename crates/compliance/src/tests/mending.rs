//! Offered lines must mend what the rule is about, and no more.

use super::*;

#[test]
fn a_deletion_on_junos_goes_no_higher_than_the_rules_words() {
    let junos = "set system services ssh root-login allow\nset system ntp server 10.9.0.1 prefer\n\
        set interfaces ge-0/0/0 unit 0 family inet address 10.0.0.1/24 preferred\n\
        set protocols bgp group G neighbor 10.0.0.2 passive\nset firewall filter F term last then discard\n\
        set groups G system services ftp";
    let commands = |keys: &str| {
        judged("junos", keys, junos).split_once(" => ").map_or("none".into(), |it| it.1.to_owned())
    };
    assert_results(
        commands,
        &[
            ("absent: system services ssh root-login allow", "delete system services ssh root-login allow"),
            ("absent: system services ssh root-login", "delete system services ssh root-login"),
            (
                "absent: ^.* preferred",
                "delete interfaces ge-0/0/0 unit 0 family inet address 10.0.0.1/24 preferred",
            ),
            (
                "absent: ^(?i)SET protocols .* passive",
                "delete protocols bgp group G neighbor 10.0.0.2 passive",
            ),
            ("absent: protocols bgp group * neighbor", "delete protocols bgp group G neighbor 10.0.0.2"),
            ("within: system services ssh\nexactly: []", "delete system services ssh root-login"),
            (
                "section: system ntp server\nexactly: system ntp server 10.9.0.1",
                "delete system ntp server 10.9.0.1 prefer",
            ),
            ("within: interfaces *\npresent: mtu *\nfix: mtu 9000", "set interfaces ge-0/0/0 mtu 9000"),
            ("present: firewall filter F term ssh then accept", "none"),
        ],
    );
    assert!(judged("junos", "absent: set groups G", junos).starts_with("violated"));
}

#[test]
fn an_account_is_removed_only_by_a_rule_against_all_of_it() {
    let ios = "username amy privilege 15 secret 9 $9$abc\nusername amy autocommand show clock\nusername bob nopassword";
    assert_results(
        |keys| judged("ios", keys, ios),
        &[
            (
                "absent: username * autocommand",
                "violated: has `username amy autocommand show clock` (`no username amy` would remove more than the rule forbids)",
            ),
            (
                "absent: ^username .* nopassword",
                "violated: has `username bob nopassword` (`no username bob` would remove more than the rule forbids)",
            ),
            (
                "section: username amy\nexactly: username amy privilege 15 secret 9 [secret]",
                "violated: has `username amy autocommand show clock` (`no username amy` would take other lines with it)",
            ),
        ],
    );
}

#[test]
fn a_fix_is_typed_where_the_line_stands() {
    let ios = "line con 0\n exec-timeout 0 0\nline aux 0\n exec-timeout 0 0\nvlan 10,20\n name users";
    assert_results(
        |keys| judged("ios", keys, ios),
        &[
            (
                "absent: exec-timeout 0 0\nexcept: line aux\nfix: exec-timeout 10 0",
                "violated: has `exec-timeout 0 0` under `line con 0` => line con 0| exec-timeout 10 0",
            ),
            ("within: line vty\nabsent: exec-timeout 0 0", "does not apply"),
            ("present: |\n  vlan 10,20\n   name users", "passed"),
            ("absent: vlan 20", "violated: has `vlan 20` => no vlan 20"),
        ],
    );
}

#[test]
fn a_list_is_the_same_with_and_without_numbers_and_its_order_counts() {
    let list = |entries: [&str; 2]| format!("ip access-list standard A\n {}\n {}", entries[0], entries[1]);
    let (bare, numbered) =
        (list(["permit 10.1.0.1", "deny any"]), list(["10 permit 10.1.0.1", "20 deny any"]));
    let exactly =
        |text: &str| format!("section: ip access-list\nexactly: |\n  {}", text.replace('\n', "\n  "));
    for (rule, device) in [(&bare, &numbered), (&numbered, &bare)] {
        assert_eq!(judged("ios", &exactly(rule), device), "passed");
        let other = judged("ios", &exactly(&rule.replace("10.1.0.1", "10.2.0.1")), device);
        assert!(
            other.ends_with("(only one of the rule and the device numbers the list's entries)"),
            "{other}"
        );
    }
    let reordered = judged("ios", &exactly(&list(["deny any", "permit 10.1.0.1"])), &numbered);
    assert!(reordered.ends_with("in another order (no lines could be worked out)"), "{reordered}");
    assert_eq!(judged("ios", &exactly(&list(["20 deny any", "10 permit 10.1.0.1"])), &numbered), "passed");
    assert!(judged("ios", "absent: deny any", &numbered).ends_with("=> ip access-list standard A| no 20"));
    let appended = judged("ios", "present:\n  - ip access-list standard A: [permit 10.2.0.1]", &bare);
    assert!(appended.ends_with("with `exactly`)"), "{appended}");
}

#[test]
fn a_policy_of_ios_xr_is_left_to_a_person() {
    let xr = "group G\n telnet ipv4 server\nend-group\nprefix-set P\n  10.0.0.0/8,\n  10.1.0.0/16\nend-set";
    assert_results(
        |keys| judged("iosxr", keys, xr),
        &[
            ("absent: telnet", "passed"),
            ("present: |\n  prefix-set P\n    10.1.0.0/16,\n    10.0.0.0/8", "passed"),
            (
                "absent: 10.0.0.0/8",
                "violated: has `10.0.0.0/8` under `prefix-set P` (a policy or a set is typed anew as a whole, which a person has to do)",
            ),
        ],
    );
}

#[test]
fn no_line_is_offered_that_would_shut_us_out() {
    let ios = "ip access-list standard MGMT\n permit any\nline vty 0 4\n transport input telnet";
    let keys = "within: line vty\npresent: transport input ssh";
    let by_telnet = inventory("{r1: {platform: ios, transport: telnet}}");
    let judged_by_telnet = gist(&assess(choice(&one_rule(keys)), by_telnet, |host| Some(shown(host, ios))));
    assert!(
        judged_by_telnet
            .ends_with("(netsextant reaches it by Telnet, so first set up SSH and change its `transport`)")
    );
    assert!(judged("ios", keys, ios).ends_with("=> line vty 0 4| transport input ssh"));

    let with_list = |name| judged("ios", &format!("within: line vty\npresent: access-class {name} in"), ios);
    assert!(with_list("MGMT").ends_with("=> line vty 0 4| access-class MGMT in"));
    assert!(with_list("MGTM").ends_with("` (first define `MGTM`, which the lines would name)"));
    for (platform, line) in [
        ("iosxr", "ssh server vrf default ipv4 access-list NEW"),
        ("ios", "ntp access-group peer NEW"),
        ("junos", "set interfaces lo0 unit 0 family inet filter input NEW"),
    ] {
        assert!(
            judged(platform, &format!("present: {line}"), "hostname r1").contains("first define `NEW`"),
            "{line}"
        );
    }
    let own_account = judged("ios", "absent: username", "username ops nopassword");
    assert!(own_account.ends_with("(netsextant logs in as `ops`, so first give it another account)"));
    let in_use = format!("{ios} ssh\n access-class MGMT in");
    assert!(
        judged("ios", "absent: ip access-list standard MGMT", &in_use)
            .ends_with("(other lines still name `MGMT`)")
    );
    assert!(
        judged("ios", "absent: ip access-list standard MGMT", ios)
            .ends_with("=> no ip access-list standard MGMT")
    );
    assert!(judged("ios", "absent: transport input * telnet", &in_use).contains("would also turn off SSH"));
}

#[test]
fn a_rule_with_no_platform_offers_a_device_only_keywords_that_it_has() {
    let mixed = inventory("{r1: {platform: ios}, r2: {platform: junos}}");
    let read = |host: &Host| {
        Some(shown(host, if host.name == "r1" { "ntp server 10.9.0.7" } else { "set system ntp" }))
    };
    let rows = assess(choice(&one_rule("present: ntp server 10.9.0.1")), mixed, read).rows();
    assert_eq!(rows[0]["commands"][0], "ntp server 10.9.0.1");
    assert_eq!(rows[1]["commands"].as_array().unwrap().len(), 0);
    assert!(rows[1]["by_hand"][0].as_str().unwrap().ends_with("give the rule a `platform`"));
}
