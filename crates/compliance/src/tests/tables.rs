use netsextant_model::state::{Reading, State};
use serde_json::json;

use super::*;

fn state() -> State {
    let peer = |peer, state, prefixes: Option<u64>| json!({"vrf": "default", "peer": peer, "state": state, "prefixes": prefixes});
    serde_json::from_value(json!({
        "status": {"facts": "Whole", "bgp": "Whole", "interfaces": "Whole", "ospf": {"NotConfigured": ""}, "bfd": {"NotSupported": ""}},
        "facts": [{"version": "4.30.1F", "serials": ["A1", "B2"]}],
        "bgp": [peer("10.0.0.2", "established", Some(5)), peer("10.0.0.4", "active", None)],
        "interfaces": [
            {"interface": "Ethernet1", "state": "up", "mtu": 9000, "description": "to spine1"},
            {"interface": "Ethernet2", "state": "up", "mtu": 1500},
        ],
    }))
    .unwrap()
}

fn judged_on(state: &State, keys: &str) -> String {
    let read = |_: &Host| Some(Evidence { state: Arc::new(state.clone()), ..Evidence::default() });
    gist(&assess(choice(&one_rule(keys)), one_device("eos"), read))
}

#[test]
fn rows_are_chosen_counted_and_judged() {
    assert_results(
        |keys| judged_on(&state(), keys),
        &[
            (
                "version: 4.30",
                "unknown: it runs 4.30.1F; if 4.30 stands for all of its releases, write 4.30.*",
            ),
            ("version: [4.29.*, '>= 4.30']", "passed"),
            ("version: [4.29.*, '>= 4.31']", "violated: runs 4.30.1F, not 4.29.* or >= 4.31"),
            (
                "table: bgp\nevery: {state: Established}",
                "violated: should have state Established in `bgp` for peer 10.0.0.4, and has active",
            ),
            (
                "table: bgp\nwhere: {state: established}\ncount: '>= 2'",
                "violated: has 1 row in `bgp` with state established, and should have >= 2",
            ),
            ("table: bgp\nwhere: {state: {not: [established, active]}}\ncount: 0", "passed"),
            (
                "table: bgp\nevery: {prefixes: '> 0'}",
                "unknown: its table `bgp` lacks a value that the rule needs",
            ),
            ("table: bgp\nwhere: {prefixes: '> 0'}\ncount: '>= 1'", "passed"),
            (
                "table: bgp\nwhere: {prefixes: '> 0'}\ncount: 1",
                "unknown: its table `bgp` lacks a value that the rule needs",
            ),
            (
                "table: interfaces\nwhere: {description: to spine*}\nevery: {mtu: '{{ mtu }}', interface: Et1}",
                "passed",
            ),
            (
                "table: interfaces\nevery: {description: '*'}",
                "violated: should have description * in `interfaces` for Ethernet2, and has none",
            ),
            ("table: facts\nevery: {serials: B2}", "passed"),
            ("table: ospf\nevery: {state: full}", "does not apply"),
            ("table: ospf\ncount: '> 0'", "violated: has 0 rows in `ospf`, and should have > 0"),
            ("table: bfd\ncount: 0", "unknown: no command shows its table `bfd`"),
            ("table: arp\nevery: {vrf: default}", "unknown: its table `arp` was not read"),
        ],
    );
}

#[test]
fn a_part_of_a_table_proves_only_what_its_rows_show() {
    let state = State {
        bgp: Reading::Partial(state().bgp.seen().to_vec(), Vec::new()),
        facts: Reading::NotAsked,
        ..state()
    };
    let unknown = "unknown: its table `bgp` was read only in part";
    assert_results(
        |keys| judged_on(&state, keys),
        &[
            ("table: bgp\ncount: '>= 2'", "passed"),
            ("table: bgp\ncount: 2", unknown),
            ("table: bgp\ncount: '>= 3'", unknown),
            ("table: bgp\ncount: 5", unknown),
            ("table: bgp\ncount: '< 2'", "violated: has 2 rows in `bgp`, and should have < 2"),
            ("table: bgp\nevery: {vrf: default}", unknown),
            ("version: 4.30.1F", "unknown: its version was not read"),
        ],
    );
}
