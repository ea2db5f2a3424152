use super::*;

const IOS: &str = "Building configuration...\n\nCurrent configuration : 900 bytes\n!\nhostname r1\n\
    banner motd ^C\nntp server 10.9.0.7\n!\nip http server\n^C\nvlan 10,20-21\n\
    interface GigabitEthernet0/1\n description uplink\n switchport mode trunk\n mtu 1500\n\
    interface GigabitEthernet0/2\n switchport mode access\n spanning-tree bpduguard enable\n\
    interface GigabitEthernet0/3\n switchport mode access\ninterface GigabitEthernet0/4\n switchport mode access\n shutdown\n\
    router bgp 1\n neighbor 10.0.0.2 remote-as 2\n address-family ipv4\n  redistribute connected\n exit-address-family\n\
    ip access-list standard MGMT\n permit 10.1.0.0 0.0.0.255\n permit 10.2.0.0 0.0.0.255\n\
    ip access-list extended EDGE\n 10 permit ip any any\n 20 deny   ip any any log\n\
    snmp-server location Lon (east)\nntp server 10.9.0.1\nntp server 10.9.0.9 prefer\n\
    line vty 0 4\n access-class MGMT in\n transport input ssh\nline vty 5 15\n transport input telnet ssh\nend";

#[test]
fn lines_that_must_be_present() {
    assert_results(
        |keys| judged("ios", keys, IOS),
        &[
            ("present: ntp server 10.9.0.1", "passed"),
            (
                "present: ntp server 10.9.0.9",
                "violated: lacks `ntp server 10.9.0.9`, and has `ntp server 10.9.0.9 prefer` (the rule may give only the start of a line; a last `*` fits any rest)",
            ),
            (
                "present: [line vty 0 4, transport output none]",
                "violated: lacks `transport output none` (the rule may mean the line to be indented under `line vty 0 4`)",
            ),
            ("present: ntp server 10.9.0.7", "violated: lacks `ntp server 10.9.0.7` => ntp server 10.9.0.7"),
            ("present: [vlan 21, 'vlan 10,20']", "passed"),
            ("present: |\n  ! pasted\n  interface Gi0/1\n   description  uplink\n  exit", "passed"),
            (
                "present:\n  - interface Gi0/1: [mtu 9000]",
                "violated: lacks `mtu 9000` under `interface GigabitEthernet0/1`, and has `mtu 1500` => interface GigabitEthernet0/1| mtu 9000",
            ),
            (
                "present: |\n  router ospf 1\n   passive-interface default",
                "violated: lacks the block `router ospf 1` => router ospf 1| passive-interface default",
            ),
            (
                "present: |\n  ip access-list extended EDGE\n   10 permit tcp any any",
                "violated: lacks `10 permit tcp any any` under `ip access-list extended EDGE`, and has `10 permit ip any any` => ip access-list extended EDGE| no 10| 10 permit tcp any any",
            ),
            (
                "present: transport input ssh",
                "violated: lacks `transport input ssh`, and has it only under `line vty 0 4` (the rule may lack the line's heading)",
            ),
            (
                "present: logging host *",
                "violated: lacks `logging host *` (the rule gives a pattern, and no `fix`)",
            ),
            (
                "present: ^logging host\nlacking: a syslog server\nfix: logging host {{ ntp[0] }}",
                "violated: lacks a syslog server => logging host 10.9.0.1",
            ),
            ("present: |\n  banner motd\n   ip http server", "passed"),
            (
                "present: banner login",
                "violated: lacks `banner login` (a banner has to be typed by a person)",
            ),
        ],
    );
}

#[test]
fn lines_that_must_be_absent() {
    assert_results(
        |keys| judged("ios", keys, IOS),
        &[
            ("absent: ip http server", "passed"),
            ("absent: ntp server 10.8.*", "passed"),
            (
                "absent: ntp server 10.9.0.9",
                "violated: has `ntp server 10.9.0.9 prefer` => no ntp server 10.9.0.9 prefer",
            ),
            (
                "absent: ntp server\nexcept: ntp server {{ ntp }}",
                "violated: has `ntp server 10.9.0.9 prefer` => no ntp server 10.9.0.9 prefer",
            ),
            (
                "absent: redistribute",
                "violated: has `redistribute connected` under `router bgp 1 > address-family ipv4` => router bgp 1| address-family ipv4|  no redistribute connected",
            ),
            ("absent: |\n  router ospf\n   redistribute", "passed"),
            ("absent: router bgp", "violated: has `router bgp 1` => no router bgp 1"),
            ("absent: vlan 20", "violated: has `vlan 20` => no vlan 20"),
            (
                "within: line vty\nabsent: ^transport input .*telnet\nfix: transport input ssh",
                "violated: has `transport input telnet ssh` under `line vty 5 15` => line vty 5 15| transport input ssh",
            ),
            ("absent: hostname\nadvice: ask first", "violated: has `hostname r1` (ask first)"),
        ],
    );
}

#[test]
fn blocks_are_chosen_by_their_lines() {
    assert_results(
        |keys| judged("ios", keys, IOS),
        &[
            (
                "within: interface Gig*\nwhen: switchport mode access\nunless: shutdown\npresent: spanning-tree bpduguard enable",
                "violated: lacks `spanning-tree bpduguard enable` under `interface GigabitEthernet0/3` => interface GigabitEthernet0/3| spanning-tree bpduguard enable",
            ),
            (
                "within: interface\nunless: shutdown\npresent: description *",
                "violated: lacks `description *` under `interface GigabitEthernet0/2`, `interface GigabitEthernet0/3` (the rule gives a pattern, and no `fix`)",
            ),
            ("within:\n  - router bgp: [address-family]\npresent: redistribute connected", "passed"),
            ("within: router ospf\npresent: passive-interface default", "does not apply"),
            ("when: router bgp\nunknown: nobody knows", "unknown: nobody knows"),
            ("platform: eos\npresent: hostname r2", "does not apply"),
            ("target: '!r1'\npresent: hostname r2", "does not apply"),
        ],
    );
}

#[test]
fn a_section_must_match_exactly() {
    let list = |entries: &[&str]| {
        let entries: String = entries.iter().map(|it| format!("\n   permit 10.{it}.0.0 0.0.0.255")).collect();
        format!("section: ip access-list standard MGMT\nexactly: |\n  ip access-list standard MGMT{entries}")
    };
    assert_results(
        |keys| judged("ios", keys, IOS),
        &[
            ("section: ntp server\nexactly: [ntp server 10.9.0.9 prefer, ntp server 10.9.0.1]", "passed"),
            ("section: ntp server\nexactly: [ntp server *, ntp server 10.9.0.1]", "passed"),
            (
                "section: ntp server\nexactly: ntp server {{ ntp }}",
                "violated: lacks `ntp server 10.9.0.2`; has `ntp server 10.9.0.9 prefer` => no ntp server 10.9.0.9 prefer|ntp server 10.9.0.2",
            ),
            (
                "section: ntp\nexactly: []\nexcept: ntp server 10.9.0.1",
                "violated: has `ntp server 10.9.0.9 prefer` => no ntp server 10.9.0.9 prefer",
            ),
            (
                "within: line vty 0 4\nexactly: [transport input ssh]",
                "violated: has `access-class MGMT in` under `line vty 0 4` => line vty 0 4| no access-class MGMT in",
            ),
            (&list(&["1", "2"]), "passed"),
            (
                &list(&["1", "3"]),
                "violated: lacks `permit 10.3.0.0 0.0.0.255` under `ip access-list standard MGMT`; has `permit 10.2.0.0 0.0.0.255` under `ip access-list standard MGMT` => ip access-list standard MGMT| no permit 10.2.0.0 0.0.0.255| permit 10.3.0.0 0.0.0.255",
            ),
            (
                &list(&["2", "1"]),
                "violated: has the lines of `ip access-list standard MGMT` in another order (`ip access-list standard MGMT` can be put back in order only by emptying it, which would drop traffic while it is in use)",
            ),
        ],
    );
}

#[test]
fn a_value_is_text_and_a_device_that_lacks_one_is_unknown() {
    assert_results(
        |keys| judged("ios", keys, IOS),
        &[
            ("present: snmp-server location {{ site }}", "passed"),
            ("present: ^snmp-server location {{ site }}$", "passed"),
            ("present: hostname {{ name }}", "passed"),
            ("present: ntp server {{ ntp }}", "violated: lacks `ntp server 10.9.0.2` => ntp server 10.9.0.2"),
            (
                "present: hostname {{ star }}",
                "violated: lacks `hostname *`, and has `hostname r1` => hostname *",
            ),
            ("absent: ntp server {{ retired }}", "unknown: it has no variable `retired`"),
            (
                "present: snmp-server contact {{ snmp_community }}",
                "unknown: `snmp_community` can't be used: the variable may be a secret or be built from one, so it is never filled in",
            ),
            (
                "present: logging host *\nfix: logging host {{ syslog }}",
                "violated: lacks `logging host *` (its lines need a value from `vars`, and it has no variable `syslog`)",
            ),
        ],
    );
}

#[test]
fn set_lines_count_only_where_they_are_in_effect() {
    let junos = "set version 21.4R3\nset groups unused system services ftp\nset system host-name r1\n\
        set system services ssh root-login deny\nset system services telnet connection-limit 5\n\
        set system ntp server 10.9.0.1\nset system ntp server 10.9.0.9\nset system syslog host 10.9.0.5 any any\n\
        deactivate system syslog\nset interfaces ge-0/0/0 description uplink\nset interfaces ge-0/0/0 mtu 1500\n\
        set interfaces ge-0/0/1 mtu 1500\nset firewall filter F term a then accept\nset firewall filter F term b then discard";
    assert_results(
        |keys| judged("junos", keys, junos),
        &[
            ("present: [set system services ssh, system host-name r1, ^system ntp]", "passed"),
            ("absent: [set system services ftp, ^.* ftp, set system syslog]", "passed"),
            (
                "absent: set system services telnet",
                "violated: has `set system services telnet connection-limit 5` => delete system services telnet",
            ),
            (
                "present: set system syslog host 10.9.0.5 any any",
                "violated: lacks `set system syslog host 10.9.0.5 any any` (`system syslog` is deactivated)",
            ),
            (
                "section: set system ntp server\nexactly: set system ntp server {{ ntp }}",
                "violated: lacks `set system ntp server 10.9.0.2`; has `set system ntp server 10.9.0.9` => delete system ntp server 10.9.0.9|set system ntp server 10.9.0.2",
            ),
            (
                "within: set interfaces ge-*\npresent: description *\nfix: set description spare",
                "violated: lacks `description *` under `set interfaces ge-0/0/1` => set interfaces ge-0/0/1 description spare",
            ),
            (
                "within: interfaces *\nwhen: description\npresent: mtu {{ mtu }}",
                "violated: lacks `mtu 9000` under `set interfaces ge-0/0/0` => set interfaces ge-0/0/0 mtu 9000",
            ),
            (
                "within: firewall filter F\nexactly: [term b then discard, term a then accept]",
                "violated: has the lines in another order under `set firewall filter F` => insert firewall filter F term b before term a",
            ),
        ],
    );
}

#[test]
fn a_part_of_a_configuration_proves_nothing() {
    for keys in ["absent: ip http server", "present: hostname r1"] {
        let partly = |host: &Host| Some(Evidence { is_partial: true, ..shown(host, IOS) });
        let assessment = assess(choice(&one_rule(keys)), one_device("ios"), partly);
        assert_eq!(gist(&assessment), "unknown: only a part of its configuration was shown");
        assert!(assessment.has_findings());
    }
}

#[test]
fn a_device_that_indents_without_end_is_judged() {
    let deep: String = (0..3000).map(|depth| format!("{}level\n", " ".repeat(depth))).collect();
    assert_eq!(judged("ios", "absent: ip http server", &deep), "passed");
}

#[test]
fn a_banner_ends_where_the_device_ends_it() {
    let nxos = "banner motd ^Corporate network^\nfeature telnet\nbanner exec ^Call us^";
    assert!(judged("nxos", "absent: feature telnet", nxos).starts_with("violated"));
    let eos = "banner login\nAll use THEREOF is logged.\nntp server is watched\nEOF\nhostname r1";
    assert!(judged("eos", "present: ntp server *", eos).starts_with("violated"));
    let ios = "banner motd ^CKeep out\nip http server\n^C\nhostname r1";
    assert_eq!(judged("ios", "absent: ip http server\npresent: hostname r1", ios), "passed");
}
