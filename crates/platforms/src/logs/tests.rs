use netsextant_model::Platform;

use super::*;
use crate::{known, profile};

fn select(platform: Platform, clock: &str, log: &str, minimum: Severity) -> (Vec<String>, String) {
    let (log, clock) = (Log::parse(log).unwrap(), Clock::parse(clock).unwrap());
    let selection = log.select(
        profile(platform).logs_may_be_utc(),
        minimum,
        Some((&clock, SignedDuration::from_mins(15))),
    );
    let last_words = selection.entries.iter().map(|entry| entry.text.rsplit(' ').next().unwrap().to_owned());
    (last_words.collect(), selection.caveats.join("; "))
}

#[test]
fn each_platforms_entries_are_chosen_by_its_own_clock_across_new_year() {
    let cases = [
        (known::IOS, "*00:05:00.123 UTC Fri Jan 1 2027", "000048: *Dec 31 TIME.207: %LINK-N-UPDOWN: WORD"),
        (
            known::IOS_XR,
            "00:05:00.123 CET Fri Jan 1 2027",
            "RP/0/RP0/CPU0:Dec 31 TIME.941 CET: bgp[1]: %ROUTING-BGP-N-X : WORD",
        ),
        (
            known::NXOS,
            "Time source is NTP\n00:05:00.123 UTC Fri Jan 01 2027",
            "2026 Dec 31 TIME sw1 %ETHPORT-N-IF_DOWN: WORD",
        ),
        (
            known::EOS,
            "Fri Jan  1 00:05:00 2027\nTimezone: UTC",
            "Dec 31 TIME leaf1 Ebra: %LINEPROTO-N-UPDOWN: WORD",
        ),
        (known::EOS, "Fri Jan  1 00:05:00 2027", "2026-12-31TTIME.123456+01:00 leaf1 Bgp: %BGP-N-X: WORD"),
        (known::JUNOS, "Current time: 2027-01-01 00:05:00 UTC", "Dec 31 TIME  fw1 rpd[9]: %DAEMON-N: WORD"),
    ];
    for (platform, clock, form) in cases {
        let line = |time, level, word| form.replace("TIME", time).replace("-N", level).replace("WORD", word);
        let log =
            [line("23:49:00", "-3", "old"), line("23:51:00", "-6", "mild"), line("23:52:00", "-3", "wanted")];
        assert_eq!(
            select(platform, clock, &log.join("\n"), Severity::Warning),
            (vec!["wanted".into()], String::new()),
            "{form}"
        );
    }
}

#[test]
fn what_cannot_be_judged_is_kept_and_said() {
    let log = "Dec 25 09:00:00 fw1 a: old\nDec 25 09:59:00 fw1 rpd[9]: RPD_OSPF_NBRDOWN: first\n  second";
    let (words, caveats) =
        select(known::JUNOS, "Current time: 2026-12-25 10:00:00 UTC", log, Severity::Error);
    assert_eq!(
        (words, &*caveats),
        (vec!["second".into()], "entries without a severity are shown whatever theirs is")
    );

    let log = "Log Buffer (8192 bytes):\n1w2d: %LINK-3-UPDOWN: undated\nDec 25 08:59:00: %LINK-3-UPDOWN: utc";
    let (words, caveats) = select(known::IOS, "10:00:00.000 CET Fri Dec 25 2026", log, Severity::Debug);
    assert_eq!(words, ["undated", "utc"]);
    assert!(caveats.contains("different time zones") && caveats.contains("without a date"), "{caveats}");

    let (_, caveats) =
        select(known::FRR, "2026-12-25 10:00:00", "2026/12/25 09:58:00 errors: BGP: x", Severity::Error);
    assert_eq!(caveats, "its log starts at 2026/12/25 09:58:00, which is less far back than asked");
}

#[test]
fn a_missing_or_strange_log_is_not_an_empty_one() {
    assert_eq!(
        Log::parse("Syslog logging: enabled\n    Buffer logging:  disabled").err(),
        Some(Unreadable::BufferDisabled)
    );
    assert_eq!(Log::parse("% Feature not licensed").err(), Some(Unreadable::NotUnderstood));
    assert!(Log::parse("Syslog logging: enabled\nLog Buffer (8192 bytes):").unwrap().entries.is_empty());
}

#[test]
fn odd_stamps_lose_no_entry_and_a_choosy_buffer_is_named() {
    let log = "    Buffer logging:  level errors, 9 messages logged\nLog Buffer (8192 bytes):\n\
        Dec 25 08:00:00: %SYS-2-X: old\n\
        2026-12-25T11:01:00.1+02:00 %LINK-3-UPDOWN: ahead\n\
        2026-12-25T02:01:00.1-08:00 %LINK-3-UPDOWN: behind\n\
        Dec 25 10:00:00: %SYS-5-CONFIG_I: mild\n Dec 25 10:01:00: %LINK-3-UPDOWN: indented\n\
        5w2d: %SYS-3-CLOCK: from Mar 1 00:00:10 undated";
    let (words, caveats) = select(known::IOS, "10:05:00.000 UTC Fri Dec 25 2026", log, Severity::Warning);
    assert_eq!(words, ["behind", "indented", "undated"]);
    assert!(caveats.contains("keeps nothing less severe than error"), "{caveats}");
}

#[test]
fn reads_are_left_out_and_a_change_keeps_its_place() {
    let log = Log::parse(
        "2026/01/02 03:00:01 BGP: %ADJCHANGE: neighbor 10.0.0.1 Down
2026/01/02 03:00:02 BGP: [A] vty[4]@> enable
2026/01/02 03:00:03 BGP: [A] vty[4]@# show bgp json
2026/01/02 03:00:04 BGP: [A] vty[4]@(config-if)# shutdown
2026/01/02 03:00:04 ZEBRA: [A] vty[7]@(config-if)# shutdown
2026/01/02 03:00:05 ZEBRA: [A] vty[7]@(config-if)# description vty[1]@# show
2026/01/02 03:00:06 ZEBRA: [A] vty[7]@(config-if)# shutdown
2026/01/02 03:00:07 BGP: [A] vty[4]@# clear bgp *
2026/01/02 03:00:08 BGP: %ADJCHANGE: neighbor 10.0.0.2 Down
2026/01/02 03:00:09 BGP: %ADJCHANGE: neighbor 10.0.0.1 Down
Jan  2 03:00:10 r1 mgd[1]: UI_CMDLINE_READ_LINE: User 'amy', command 'show version '
Jan  2 03:00:11 r1 Aaa: %ACCOUNTING-6-CMD: amy vty3 stop service=shell cmd=show version <cr>",
    )
    .unwrap();
    let entries: Vec<&Entry> = log.entries.iter().collect();
    let folded = fold(&entries);
    let shown = folded.entries.iter().map(|it| (&it.entry.text[17..19], it.count));
    assert_eq!(shown.collect::<Vec<_>>(), [("09", 2), ("08", 1), ("07", 1), ("06", 1), ("05", 1), ("04", 2)]);
    assert_eq!(folded.entries[0].first_time, Some("2026/01/02 03:00:01"));
    assert_eq!((folded.reads, folded.repeats), (4, 2));
    assert_eq!(fold(&entries[1..3]).entries.len(), 2);
}

#[test]
fn each_systems_words_for_a_link_or_a_session_are_understood() {
    use occurrence::Subject::*;
    for (message, told) in [
        (
            "%LINK-5-CHANGED: Interface Gi0/2, changed state to administratively down",
            Some((Link, "Gi0/2", false)),
        ),
        (
            "%LINEPROTO-5-UPDOWN: Line protocol on Interface Ethernet2 (to r2), changed state to up",
            Some((Link, "Ethernet2", true)),
        ),
        (
            "%ETHPORT-5-IF_DOWN_LINK_FAILURE: Interface Ethernet1/4 is down (Link failure)",
            Some((Link, "Ethernet1/4", false)),
        ),
        (
            "mib2d[9]: SNMP_TRAP_LINK_UP: ifIndex 5, ifAdminStatus up(1), ifOperStatus up(1), ifName xe-0/0/1",
            Some((Link, "xe-0/0/1", true)),
        ),
        (
            "%BGP-5-ADJCHANGE: neighbor 10.0.0.1 vpn vrf blue Down Peer closed the session",
            Some((Bgp, "10.0.0.1", false)),
        ),
        (
            "%BGP-5-ADJCHANGE: peer 10.0.0.1 (AS 1) old state OpenConfirm event RecvKeepAlive new state Established",
            Some((Bgp, "10.0.0.1", true)),
        ),
        ("%BGP-5-ADJCHANGE: peer 10.0.0.1 (AS 1) old state Idle event Start new state Connect", None),
        (
            "%OSPF-5-ADJCHG: Process 1, Nbr 10.255.0.2 on Gi0/1 from FULL to DOWN, Neighbor Down: Dead timer expired",
            Some((Ospf, "10.255.0.2", false)),
        ),
        (
            "%OSPF-5-ADJCHG: Process 1, Nbr 10.255.0.2 on Gi0/1 from LOADING to FULL, Loading Done",
            Some((Ospf, "10.255.0.2", true)),
        ),
        ("%CLNS-5-ADJCHANGE: ISIS: Adjacency to r2 (Gi0/1) Up, new adjacency", Some((Isis, "r2", true))),
        (
            "%DUAL-5-NBRCHANGE: EIGRP-IPv4 1: Neighbor 10.0.0.1 (Gi0/1) is down: holding time expired",
            Some((Eigrp, "10.0.0.1", false)),
        ),
        ("%LDP-5-NBRCHG: LDP Neighbor 10.255.0.2:0 (1) is UP", Some((Ldp, "10.255.0.2", true))),
        ("%SYS-5-CONFIG_I: Configured from console by amy on vty0", None),
    ] {
        let text = format!("Mar  3 10:01:40: {message}");
        let found = Log::parse(&text).unwrap().entries[0].occurrence();
        assert_eq!(found.map(|it| (it.subject, it.name, it.is_up)), told, "{message}");
    }
}

#[test]
fn a_devices_time_is_put_in_utc_whatever_its_zone_or_its_clocks_error() {
    let read = netsextant_model::time::Period::at("2026-03-03T10:00:00Z".parse().unwrap());
    for (clock, time, logs_may_be_utc, earliest, latest) in [
        ("10:00:00.000 UTC Tue Mar 3 2026", "Mar  3 09:50:00", false, "09:49:59", "09:50:01"),
        ("11:00:00.000 CET Tue Mar 3 2026", "Mar  3 10:50:00 CET", true, "09:49:59", "09:50:01"),
        ("11:00:00.000 CET Tue Mar 3 2026", "Mar  3 09:50:00 UTC", true, "09:49:59", "09:50:01"),
        ("*00:20:00.000 UTC Mon Mar 1 1993", "Mar  1 00:10:00", true, "09:49:59", "09:50:01"),
        // Without a zone it may be local time or UTC.
        ("11:00:00.000 CET Tue Mar 3 2026", "Mar  3 09:50:00", true, "08:49:59", "09:50:01"),
    ] {
        let when = Clock::parse(clock).unwrap().when(time, read, logs_may_be_utc).unwrap();
        let told = [when.start, when.end].map(|it| it.strftime("%T").to_string());
        assert_eq!(told, [earliest, latest], "{time} at {clock}");
    }
}
