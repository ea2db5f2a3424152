//! Which links are found, and in what state.

use netsextant_model::failure::FailureKind;
use netsextant_model::state::LinkState::{Down, Shut, Up};
use netsextant_model::state::{MemberState, Table};

use super::graph::{Presence, Topology};
use super::heard::Heard;
use super::testing::Plan;
use super::{Format, list};

fn topology(plan: &Plan) -> Topology {
    let fleet = plan.fleet();
    Topology::of(&fleet, &Heard::of(&fleet), Default::default())
}

/// Every link, and then each port that is down without one.
fn described(plan: &Plan) -> Vec<String> {
    let topology = topology(plan);
    let ports = topology.link_faults().into_iter().map(|it| it.words).filter(|it| it.contains("far end"));
    topology.links.iter().map(|it| topology.describe(it)).chain(ports).collect()
}

#[test]
fn a_link_that_failed_differs_from_one_that_was_shut() {
    let mut plan = Plan::default();
    for states in [[Up, Up], [Down, Down], [Down, Shut]] {
        plan.routed(["a", "b"], states);
    }
    assert_eq!(
        described(&plan),
        [
            "up: a Ethernet1 - b Ethernet1",
            "down: a Ethernet2 - b Ethernet2 (known by its subnet)",
            "shut down: a Ethernet3 - b Ethernet3 (shut at b; known by its subnet)",
        ]
    );
}

#[test]
fn a_link_whose_ports_were_not_read_is_not_up() {
    let mut plan = Plan::default();
    plan.link("a", "b", true);
    plan.link("b", "c", false);
    plan.unread_tables = ["a", "b", "c"].map(|it| (it.into(), Table::Interfaces)).into();
    assert!(described(&plan).iter().all(|it| it.starts_with("state unknown")), "{:?}", described(&plan));
    assert_eq!(described(&plan).len(), 2);
    assert!(topology(&plan).nodes.iter().all(|it| it.presence == Presence::InPart));
}

#[test]
fn a_port_that_is_down_and_in_use_is_shown_without_its_far_end() {
    let mut plan = Plan::default();
    plan.link("a", "gone", false);
    plan.port("a", Down).description = Some("to gone".into());
    plan.port("a", Down).description = Some("printer".into());
    plan.port("a", Down);
    plan.failures.insert("gone".into(), FailureKind::TimedOut);
    assert_eq!(
        described(&plan),
        [
            "down: a Ethernet2 - gone (known by its description)",
            "down: a Ethernet1 (its far end is not known)"
        ]
    );
    assert_eq!(topology(&plan).idle_ports, 1);
}

#[test]
fn two_ends_of_a_described_link_make_one_link() {
    let mut plan = Plan::default();
    for (device, description) in [("a", "to b"), ("a", "to b"), ("b", "to a"), ("b", "to a"), ("c", "a Et3")]
    {
        plan.port(device, Down).description = Some(description.into());
    }
    plan.port("a", Down).description = Some("to c".into());
    plan.port("c", Up).description = Some("was once b".into());
    assert_eq!(
        described(&plan),
        [
            "down: a Ethernet1 - b (known by its description)",
            "down: a Ethernet2 - b (known by its description)",
            "down: a Ethernet3 - c Ethernet1 (known by its description)",
        ]
    );
}

#[test]
fn a_failed_port_faces_a_failed_one_before_one_that_is_shut() {
    let mut plan = Plan::default();
    for (device, state, description) in [("a", Down, "to b"), ("b", Shut, "old, was a"), ("b", Down, "to a")]
    {
        plan.port(device, state).description = Some(description.into());
    }
    assert_eq!(described(&plan)[0], "down: a Ethernet1 - b (known by its description)");
}

#[test]
fn a_shut_port_with_an_old_description_makes_no_link_and_hides_no_failure() {
    let mut plan = Plan::default();
    plan.port("a", Shut).description = Some("old uplink, was b".into());
    plan.port("b", Down);
    assert_eq!(described(&plan), [""; 0]);

    for _ in 0..2 {
        plan.port("b", Down).description = Some("to a".into());
    }
    assert!(described(&plan).iter().all(|it| it.starts_with("down: b")), "{:?}", described(&plan));
    assert_eq!(described(&plan).len(), 2);
}

#[test]
fn without_lldp_subnets_give_links_and_segments() {
    let mut plan = Plan::default();
    plan.lacks_lldp = true;
    plan.link("a", "b", true);
    for (device, host) in [("a", 1), ("b", 2), ("srv", 3)] {
        let port = plan.port(device, if device == "srv" { Down } else { Up }).interface.clone();
        plan.address(device, &port, &format!("10.9.0.{host}/24"));
    }
    ["a", "b"].into_iter().for_each(|it| plan.device(it).addresses[1].vrf = "red".into());
    assert_eq!(
        described(&plan),
        [
            "up: a Ethernet1 - b Ethernet1 (known by its subnet)",
            "down: srv Ethernet1 - 10.9.0.0/24 (known by its subnet)",
            "up: a Ethernet2 - 10.9.0.0/24 (known by its subnet)",
            "up: b Ethernet2 - 10.9.0.0/24 (known by its subnet)",
        ]
    );
}

#[test]
fn a_port_channel_is_one_link_that_counts_its_members() {
    let mut plan = Plan::default();
    plan.bundle(["a", "b"], [1, 2], &[true, true]);
    plan.bundle(["a", "c"], [3, 4], &[true, false]);
    plan.bundle(["a", "d"], [5, 6], &[true, true]);
    plan.device("d").lags[1].member_state = Some(MemberState::Suspended);
    plan.bundle(["b", "c"], [7, 7], &[false, false]);
    for (device, address) in [("b", "10.9.0.0/31"), ("c", "10.9.0.1/31")] {
        plan.port(device, Down).interface = "Port-Channel7".into();
        plan.address(device, "Port-Channel7", address);
    }
    assert_eq!(
        described(&plan),
        [
            "up: a Port-Channel1 - b Port-Channel2 (2 of 2 members up)",
            "partly down: a Port-Channel3 - c Port-Channel4 (1 of 2 members up; a Ethernet4 is down; c Ethernet2 is down)",
            "partly down: a Port-Channel5 - d Port-Channel6 (1 of 2 members up; d Ethernet2 is suspended)",
            "down: b Port-Channel7 - c Port-Channel7 (0 of 2 members up; known by its subnet)",
        ]
    );
}

#[test]
fn a_port_channel_that_is_up_is_not_down_because_its_far_end_was_not_read() {
    let mut plan = Plan::default();
    plan.lacks_lldp = true;
    plan.bundle(["a", "gone"], [1, 1], &[true, false]);
    plan.device("a").interfaces.iter_mut().for_each(|it| it.description = Some("to gone".into()));
    plan.port("a", Up).interface = "Port-Channel1".into();
    plan.failures.insert("gone".into(), FailureKind::TimedOut);
    let found = described(&plan);
    assert!(found[0].starts_with("partly down: a Port-Channel1 - gone (1 of 2 members up"), "{found:?}");
}

#[test]
fn a_failed_member_of_an_mlag_is_not_laid_on_the_wrong_peer() {
    let mut plan = Plan::default();
    plan.bundle(["access", "left"], [1, 10], &[true]);
    plan.bundle(["access", "right"], [1, 10], &[false]);
    assert_eq!(
        described(&plan),
        [
            "up: access Port-Channel1 - left Port-Channel10 (1 of 1 members up)",
            "down: access Ethernet2 (its far end is not known)",
            "down: right Ethernet1 (its far end is not known)",
        ]
    );
    plan.not_asked = vec!["left".into(), "right".into()];
    assert_eq!(
        described(&plan),
        [
            "up: access Port-Channel1 - left Ethernet1 (1 of 1 members up)",
            "down: access Ethernet2 (its far end is not known)"
        ]
    );

    let mut plan = Plan::default();
    plan.bundle(["access", "left"], [1, 10], &[true, false]);
    plan.bundle(["access", "right"], [1, 10], &[true, true]);
    let found = described(&plan);
    assert!(found[0].starts_with("partly down: access Port-Channel1 - left"), "{found:?}");
    assert_eq!(found[1..], ["up: access Port-Channel1 - right Port-Channel10 (2 of 2 members up)"]);
}

#[test]
fn each_reason_for_a_missing_device_is_told_apart() {
    let mut plan = Plan::default();
    ["dead", "locked", "odd", "other", "partial"].iter().for_each(|it| plan.link("a", it, true));
    plan.hears("a", "Ethernet9", "stranger", "eth0");
    plan.failures = [
        ("dead", FailureKind::Unreachable),
        ("locked", FailureKind::LoginRejected),
        ("odd", FailureKind::Other),
    ]
    .map(|(name, kind)| (name.into(), kind))
    .into();
    plan.not_asked.push("other".into());
    plan.unread_tables.push(("partial".into(), Table::Lags));
    let topology = topology(&plan);
    assert_eq!(
        ["a", "dead", "locked", "odd", "other", "partial", "stranger"].map(|it| topology
            .device(it)
            .unwrap()
            .presence
            .name()),
        [
            "answered",
            "unreachable",
            "login rejected",
            "not read",
            "not in the target",
            "answered in part",
            "not in the inventory"
        ]
    );
}

#[test]
fn every_format_shows_what_has_failed_and_the_rows_stay_those_that_are_heard() {
    let mut plan = Plan::default();
    plan.link("a", "b", true);
    plan.link("a", "c", false);
    plan.link("b", "d", false);
    plan.failures.insert("d".into(), FailureKind::Unreachable);
    let listed = |format| list(&plan.fleet(), format, Default::default(), true);
    for (format, lines) in [
        (
            Format::Text,
            &[
                "down: a Ethernet2 - c Ethernet1 (known by its subnet)",
                "down: b Ethernet2 (its far end is not known)",
            ][..],
        ),
        (
            Format::Mermaid,
            &[
                "  n0 x-.-x|\"Ethernet2 - Ethernet1 down\"| n2",
                "  n1[\"b - Ethernet2 down\"]",
                "  n3[\"d - unreachable\"]",
            ],
        ),
        (
            Format::Dot,
            &[
                "  n0 -- n2 [taillabel=\"Ethernet2\", headlabel=\"Ethernet1\", label=\"down\", style=dashed, color=red];",
                "  n3 [label=\"d - unreachable\"];",
            ],
        ),
    ] {
        let conclusion = listed(format);
        assert!(
            lines.iter().all(|line| conclusion.items.iter().any(|it| it == line)),
            "{:#?}",
            conclusion.items
        );
        assert_eq!((conclusion.rows.len(), conclusion.notes.len()), (1, 2));
        assert_eq!(conclusion.rows[0]["state"], "up");
    }
}
