use std::sync::Arc;

use netsextant_model::state::{State, Status};
use netsextant_platforms::known;

use super::*;

/// The differences of a router whose eth1 has 10.0.0.1/24 in `vrf`, and hears 10.0.0.7. NetBox has the first in
/// `recorded_vrfs[0]`, and the second in `recorded_vrfs[1]`.
fn differences(vrf: &str, recorded_vrfs: [Option<&str>; 2]) -> Vec<String> {
    let rows = json!({
        "addresses": [
            {"vrf": vrf, "interface": "eth1", "address": "10.0.0.1/24", "state": "up"},
            {"vrf": "blue", "interface": "eth2", "address": "10.0.2.1/24", "state": "up"},
        ],
        "arp": [{"vrf": vrf, "address": "10.0.0.7", "mac": "02:00:00:00:00:07", "interface": "eth1"}],
    });
    let state = State::new(
        serde_json::from_value(rows).unwrap(),
        TABLES.map(|it| (it, Status::Complete(()))).into(),
        [0; 2],
    );
    let fleet = Fleet::new(
        vec![DeviceState::new("r1".into(), known::FRR, Arc::new(state))],
        Default::default(),
        Default::default(),
    );
    let [own, host] = recorded_vrfs.map(|vrf| vrf.map(String::from));
    let record = |interface: &str, address: &str, vrf| RecordedAddress {
        interface: interface.into(),
        address: address.parse().unwrap(),
        vrf,
    };
    let addresses =
        vec![record("eth1", "10.0.0.1/24", own.clone()), record("eth2", "10.0.2.1/24", Some("Blue".into()))];
    let documents = Documents {
        devices: [("r1".into(), Documented { addresses, ..Documented::default() })].into(),
        addresses: [([10, 0, 0, 1].into(), vec![own]), ([10, 0, 0, 7].into(), vec![host])].into(),
        pools: Vec::new(),
    };
    compare(&fleet, &documents)
        .rows
        .iter()
        .map(|row| row["difference"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn an_address_must_be_recorded_in_its_own_vrf() {
    assert_eq!(differences("red", [Some("RED"), Some("RED")]), [""; 0]);
    assert_eq!(
        differences("red", [Some("Blue"), Some("red")]),
        ["r1 eth1 has 10.0.0.1/24 in vrf red; NetBox has 10.0.0.1/24 in vrf Blue"]
    );
    assert_eq!(
        differences("red", [None, Some("red")]),
        ["r1 eth1 has 10.0.0.1/24 in vrf red; NetBox has 10.0.0.1/24 in the global table"]
    );
    assert_eq!(
        differences("default", [Some("Blue"), None]),
        ["r1 eth1 has 10.0.0.1/24; NetBox has 10.0.0.1/24 in vrf Blue"]
    );
    assert_eq!(
        differences("red", [Some("red"), Some("Blue")]),
        ["10.0.0.7 (02:00:00:00:00:07) is in ARP on r1 eth1 in vrf red; NetBox has it only in vrf Blue"]
    );
}

#[test]
fn a_vrf_that_netbox_lacks_or_names_otherwise_is_no_difference() {
    assert_eq!(differences("mgmt", [None, None]), [""; 0]);
    assert_eq!(differences("red", [Some("Customer Red"), Some("Customer Red")]), [""; 0]);
    assert_eq!(differences("default", [Some("Customer Red"), Some("Customer Red")]), [""; 0]);
}
