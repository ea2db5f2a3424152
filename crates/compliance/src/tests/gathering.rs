use super::*;

/// `sw1` and up, each with a site of its own.
fn switches(count: usize) -> Arc<Inventory> {
    let device =
        |number| format!("sw{number}: {{platform: eos, groups: [access], vars: {{site: site-{number}}}}}");
    inventory(&format!(
        "{{{}, host1: {{platform: linux}}}}",
        Vec::from_iter((1..=count).map(device)).join(", ")
    ))
}

fn text_of(assessment: &Assessment) -> String {
    let conclusion = assessment.conclusion();
    Vec::from_iter(conclusion.verdict.into_iter().chain(conclusion.items)).join("\n")
}

#[test]
fn devices_that_differ_only_in_their_values_are_mended_by_one_call() {
    let read = |host: &Host| match &*host.name {
        "sw2" => Some(shown(host, "snmp-server location site-2")),
        "sw3" => None,
        name => Some(shown(host, &format!("snmp-server location old {name}"))),
    };
    let assessment =
        assess(choice(&one_rule("present: snmp-server location {{ site }}")), switches(40), read);
    assert_eq!(
        text_of(&assessment),
        "Violated: 1 of 1 rule of site, worst first. Devices: 38 in violation, 1 compliant, 1 unknown (sw3), 1 with no rule that applies (host1).\n\
         1. warning: rule, on 38 devices: Because.\n   sw1, sw4..40: lacks `snmp-server location {{ site }}`\n      \
         mend: preview_rollout commands=[\"snmp-server location {{ site }}\"] target=eos,!sw2,!sw3"
    );
}

#[test]
fn an_exception_holds_to_the_end_of_its_last_day() {
    let exceptions = |first: &str| {
        format!(
            "absent: ip routing\nexceptions:\n  - {{target: sw1, reason: Old, until: {first}}}\n  - {{target: sw2, reason: New, until: 2027-01-15}}"
        )
    };
    let assess =
        |keys: String| assess(choice(&one_rule(&keys)), switches(2), |host| Some(shown(host, "ip routing")));
    let (ended, in_force) = (assess(exceptions("2027-01-14")), assess(exceptions("2027-01-15")));
    assert!(ended.has_findings() && !in_force.has_findings());
    assert!(
        text_of(&ended)
            .contains("sw1:\n      has `ip routing`\n      had an exception, which ended on 2027-01-14")
    );
    assert!(text_of(&ended).ends_with("excepted until 2027-01-15: rule on sw2: New"));
    assert!(
        text_of(&in_force)
            .starts_with("No violation of site, in 1 rule. Devices: 2 compliant but for exceptions")
    );
    assert!(in_force.junit(None).contains(r#"tests="3" failures="0" errors="0" skipped="2""#));
}

#[test]
fn an_audit_that_judged_nothing_does_not_pass() {
    let assessment =
        assess(choice(&one_rule("platform: junos\nabsent: a")), switches(1), |host| Some(shown(host, "a")));
    assert!(
        assessment.has_findings() && assessment.verdict().starts_with("No rule of site could be judged.")
    );
    assert!(assessment.junit(None).contains(r#"errors="1""#));
}

#[test]
fn a_device_departs_only_where_most_of_its_group_agree() {
    let read = |host: &Host| {
        let (name, number) = (&host.name, host.name.trim_start_matches("sw"));
        let mut text = format!(
            "hostname {name}\nntp server 10.9.0.1\nsnmp-server location {name}\nsnmp-server community Secret{number}x ro\n\
             interface Ethernet{number}\n   shutdown\nrouter ospf 1\n   router-id 10.0.0.{number}\n   max-lsa 12000\n"
        );
        match number {
            "2" => text = text.replace("10.9.0.1", "10.9.0.7"),
            "4" | "5" => text += "management telnet\n   no shutdown\n",
            "6" => text = text.replace("   max-lsa 12000\n", ""),
            _ => {}
        }
        Some(if name == "host1" { Evidence::default() } else { shown(host, &text) })
    };
    let compare = |count| {
        assess(
            Choice { compares: true, insists_on_majority: true, ..Choice::default() },
            switches(count),
            read,
        )
    };
    assert_eq!(
        text_of(&compare(9)),
        "Unlike most of their group: 4 of 9 devices compared. Interfaces and secrets were not compared.\n\
         unlike most of the 9 eos devices in `access`:\n   sw4, sw5: has `management telnet`\n\
         unlike most of the 9 eos devices in `access`:\n   sw6: lacks `router ospf 1 > max-lsa 12000`, which 8 have\n\
         unlike most of the 9 eos devices in `access`:\n   sw2:\n      lacks `ntp server 10.9.0.1`, which 8 have\n      has `ntp server 10.9.0.7`"
    );
    assert!(compare(2).has_findings() && compare(2).verdict().starts_with("No device was compared"));
}

#[test]
fn a_rule_that_applied_to_nothing_says_why() {
    let rules = one_rule("absent: ip finger")
        + "  - {id: ospf, reason: b, within: router ospf, present: c}\n  - {id: junos, reason: b, platform: junos, present: c}";
    let assessment = assess(choice(&rules), switches(1), |host| Some(shown(host, "ip routing")));
    assert!(text_of(&assessment).ends_with(
        "applied to none of these devices: ospf, as nothing on any device is picked by its `within`\n\
         applied to none of these devices: junos, as no device is of its platform and target"
    ));
    assert!(
        assessment
            .junit(None)
            .contains(r#"classname="site.ospf" name="no device"><skipped message="nothing on"#)
    );
}
