use super::*;

fn error_in(standard: &str) -> String {
    reading::standard("site", standard, Path::new("site.yaml"))
        .err()
        .map(|it| it.to_string())
        .unwrap_or_default()
}

/// Each case is a text, the line that its error names, and words of that error.
#[track_caller]
fn assert_errors(standard_of: impl Fn(&str) -> String, cases: &[(&str, usize, &str)]) {
    let mut wrong = Vec::new();
    for (text, line, words) in cases {
        let error = error_in(&standard_of(text));
        if !error.starts_with(&format!("site.yaml:{line}: "))
            || !error.contains(words)
            || error.contains("hunter2")
        {
            wrong.push(format!("{text}\n  gave {error}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_bad_rule_is_an_error_with_its_line() {
    assert_errors(
        one_rule,
        &[
            ("presnt: a", 4, "did you mean `present`"),
            ("severity: high\npresent: a", 4, "critical, warning, notice"),
            ("platform: cisco\npresent: a", 4, "platform"),
            ("target: core", 2, "tests nothing"),
            ("within: line vty", 2, "tests nothing"),
            ("each: neighbor\npresent: a", 4, "needs a `*`"),
            ("version: >= 4.30", 4, "in quotes"),
            ("present:", 4, "holds no line"),
            ("present: a\nversion: 1", 2, "list several under `checks`"),
            ("present: a\nchecks: [{absent: b}]", 4, "belongs in one of those"),
            ("platform: eos\nchecks:\n  - {platform: ios, absent: b}", 6, "none of its rule's platforms"),
            ("absent: |\n  a\n  ^(b", 6, "unclosed group"),
            ("absent: snmp-server .* RW", 4, "start it with `^`"),
            ("present: ntp server {{ ntp | first }}", 4, "no filters"),
            ("present: ntp server 10.9.0.*", 4, "a `*` within an address"),
            ("present: |\n  system {\n    host-name r1;\n  }", 5, "its `set` lines"),
            ("exactly: [a]", 2, "needs `section` or `within`"),
            ("section: ip access-list standard A\nexactly: [permit any]", 4, "with its heading"),
            ("present: a *\nfix: a *", 5, "the very lines"),
            ("version: [latest]", 4, "`version` is a list"),
            ("table: bpg\ncount: 1", 4, "did you mean `bgp`"),
            ("table: bgp", 4, "needs `every`"),
            ("table: bgp\nevery: {status: up}", 5, "no column `status`; it has vrf, peer"),
            ("table: bgp\nwhere: {state: establishd}\ncount: 0", 5, "is one of idle, connect"),
            ("table: bgp\nevery: {prefixes: many}", 5, "is a number"),
            ("table: interfaces\nwhere: {description: .*uplink}\ncount: 0", 5, "start it with `^`"),
            ("table: bgp\ncount: some", 5, "`count` is a number"),
            ("present: a\nexceptions:\n  - {target: r1, reason: old}", 6, "`until`"),
            (
                "present: a\nexceptions:\n  - {target: r1, reason: old, until: 31/03/2027}",
                6,
                "must be a date",
            ),
        ],
    );
    assert_errors(
        str::to_owned,
        &[
            ("", 1, "no `rules`"),
            ("- id: a", 1, "must be a mapping"),
            ("rules:\n  - present: a", 2, "needs an `id` and a `reason`"),
            (
                "rules:\n  - {id: a, reason: b, present: c}\n  - {id: a, reason: b, present: d}",
                3,
                "on line 2 has this id",
            ),
            ("include: baseline\nrules:\n  - {id: ntp, reason: b, present: c}", 3, "`baseline` has a rule"),
            ("include: other", 1, "only `baseline`"),
            (
                "include: baseline\nexceptions:\n  - {rule: telnt, target: r1, reason: old, until: 2027-01-01}",
                3,
                "did you mean `telnet`",
            ),
        ],
    );
}

#[test]
fn what_yaml_would_quietly_alter_is_an_error() {
    assert_errors(
        one_rule,
        &[
            ("absent:\n  ip http server\n  ip finger", 4, "joins these lines"),
            ("absent: >\n  ip http server\n  ip finger", 4, "joins these lines"),
            ("present:\n  - snmp-server location Rack: 4", 5, "put the line in quotes"),
            ("present: description port #1", 4, "for a comment"),
            ("absent: \"^telnet\\b\"", 4, "single quotes"),
            ("absent: ip\u{a0}http server", 4, "no-break space"),
        ],
    );
    assert_eq!(error_in(&one_rule("absent: ip finger # since 2019\npresent:\n  ip routing")), "");
}

#[test]
fn a_rule_that_spells_a_secret_is_refused_without_repeating_it() {
    let refused = [
        "absent: snmp-server community hunter2",
        "absent: snmp-server community hunter*",
        "absent: ^snmp-server community (hunter2|public) ",
        r"absent: ^.*community\s+hunter2",
        "absent: set snmp community hunter2",
        "present: tacacs-server key 7 hunter2",
        "present: snmp-server community {{ readers }} RO",
        "within: line vty\nabsent: password hunter2",
        "present: a\nfix: username amy secret hunter2",
    ];
    assert_errors(one_rule, &refused.map(|keys| (keys, 3 + keys.lines().count(), "gives a secret")));
    assert_errors(
        one_rule,
        &[
            ("absent: snmp-server community [secret:0a1b2c3d]", 4, "tells secrets apart"),
            ("absent: ^snmp-server community [secret] RW", 4, "a mask is written"),
        ],
    );
    for keys in [
        "absent: [enable password, enable secret 5, username * password 0, snmp-server community * RW]",
        r"absent: ^username \S+ (privilege \d+ )?password (0|7) ",
        "present: [service password-encryption, 'ntp authentication-key 1 md5 [secret] 7', neighbor * password *]",
        "present: |\n  route-map A permit 10\n   set community 65000:1\n   match community CUSTOMERS",
    ] {
        assert_eq!(error_in(&one_rule(keys)), "", "{keys}");
    }
}

#[test]
fn an_alias_can_not_make_a_small_file_large() {
    let mut text = one_rule("present: &a0 [x, y]");
    for level in 1..30 {
        let earlier = level - 1;
        text += &format!(
            "  - {{id: r{level}, reason: b, present: &a{level} [{{h: *a{earlier}}}, {{i: *a{earlier}}}]}}\n"
        );
    }
    assert!(error_in(&text).contains("at most 100000 lines"));
}

#[test]
fn a_slip_in_a_target_is_an_error_that_keeps_to_the_callers_scope() {
    let inventory = inventory("{r1: {platform: ios, groups: [core]}}");
    let audit = |keys: &str, is_scoped| Audit::new(choice(&one_rule(keys)), &inventory, is_scoped, TODAY);
    let keys = "target: cor\npresent: a";
    assert!(
        audit(keys, false).err().unwrap().starts_with("site.yaml:4: no device or group is called `cor`; did")
    );
    assert!(!audit(keys, true).err().unwrap().contains("cor"));
    let with_a_retired_device =
        audit("present: a\nexceptions: [{target: '!gone', reason: b, until: 2030-01-01}]", false).unwrap();
    assert!(with_a_retired_device.rules().all(|(_, rule)| rule.exceptions.is_empty()));
    assert!(with_a_retired_device.notes[0].starts_with("an exception was not applied: site.yaml:5: "));
}

#[test]
fn the_standards_in_the_docs_are_valid() {
    let pages = [
        include_str!("../../../../docs/guides/audits.md"),
        include_str!("../../../../docs/reference/standards.md"),
    ];
    let blocks =
        pages.iter().flat_map(|page| page.split("```yaml\n").skip(1)).filter_map(|it| it.split("```").next());
    let standards: Vec<&str> = blocks.filter(|block| !block.starts_with("standards:")).collect();
    assert!(standards.len() > 4);
    standards.iter().for_each(|standard| assert_eq!(error_in(standard), ""));
}
