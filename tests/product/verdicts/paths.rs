//! `trace_path` and `traceroute`.

use netsextant_sim::{Device, Network, Os, Script, Trap};
use serde_json::json;

use super::{FORBIDDEN, assert_says, ip_interface};
use crate::client::handle_in;
use crate::lab::{FOR_EVER, Lab, closed_port, prints, script};
use crate::{assert_holds, assert_lacks};

const TO_R2: &str = "trace-path --start r1 --destination 10.255.0.2";

fn pair(shape: impl Fn(&mut Device)) -> Lab {
    let mut network = Network::default();
    ["r1", "r2"].into_iter().for_each(|name| shape(network.add(name, Os::Ios)));
    network.link(["r1", "r2"], None);
    network.converge();
    Lab::of(network)
}

fn routes_by(device: &mut Device, next_hop: &str) {
    let entry = format!(
        "Routing entry for 10.8.0.0/16\n  Known via \"static\", distance 1, metric 0\n  Routing Descriptor Blocks:\n  * {next_hop}\n"
    );
    prints(device, "show ip route 10.8.0.1", entry);
}

#[test]
fn a_path_does_not_leave_the_inventory_at_a_device_that_is_still_being_read() {
    let lab = pair(|device| {
        if device.name == "r2" {
            script(device, "show ip interface", Script::Pause("", FOR_EVER, ""));
        }
    });
    let lab = lab.with("limits: {call_seconds: 15}");
    let text = lab.client().call("trace_path", json!({"start": "r1", "destination": "10.255.0.2"})).ok();
    assert_holds(&text, &["r2: still working", "to 10.255.0.2: unknown", "may be one that was not read: r2"]);
    assert_lacks(&text, &["leaves the inventory"]);
}

#[test]
fn a_next_device_that_the_reading_of_all_missed_is_read_for_the_path() {
    let lab = pair(|_| {}).with("limits: {call_seconds: 20, ask_all_up_to: 0}");
    lab.simulation.database("r2").unwrap().set_trap("show ip interface$", 0, Trap::HoldBefore);
    let mut client = lab.client();
    let call = client.begin("trace_path", json!({"start": "10.255.0.1", "destination": "10.255.0.2"}));
    // The walk has begun, so the time for reading all is over.
    crate::lab::eventually(|| lab.seen("r1").commands.iter().any(|it| it.starts_with("show ip route")));
    lab.simulation.database("r2").unwrap().is_holding = false;
    assert_holds(&client.answer(call).ok(), &["r2: still working", "to 10.255.0.2: delivered"]);
}

#[test]
fn a_path_that_a_slow_device_leaves_unknown_is_finished_behind_the_handle() {
    let lab = pair(|_| {}).with("limits: {call_seconds: 8}");
    lab.simulation.database("r2").unwrap().set_trap("show ip interface$", 0, Trap::HoldBefore);
    let mut client = lab.client();
    let text = client.call("trace_path", json!({"start": "r1", "destination": "10.255.0.2"})).ok();
    assert_holds(&text, &["r2: still working", "to 10.255.0.2: unknown"]);
    lab.simulation.database("r2").unwrap().is_holding = false;
    assert_holds(&client.call("read_result", json!({"handle": handle_in(&text)})).ok(), &["delivered"]);
}

#[test]
fn a_path_does_not_leave_the_inventory_at_a_device_that_is_out_of_reach() {
    let lab = pair(|_| {});
    let port = format!("port: {},", lab.simulation.port("r2").unwrap());
    let lab = lab.edit(|text| text.replace(&port, &format!("port: {},", closed_port())));
    assert_says(&lab, TO_R2, 1, &["to 10.255.0.2: unknown", "may be one that was not read: r2"]);
}

#[test]
fn a_next_hop_may_be_a_virtual_address_only_of_routers_whose_gateways_were_not_read() {
    for (standby, parts) in [
        (super::FORBIDDEN, ["to 10.8.0.1: unknown", "it may be a virtual address of r2, r3"]),
        ("", ["to 10.8.0.1: leaves the inventory", "which no device that was read has"]),
    ] {
        let lab = Lab::many(3, Os::Ios, |number, device| {
            prints(device, "show ip interface", ip_interface("Vlan9", &format!("10.9.0.{number}/24"), None));
            prints(device, "show standby all", standby);
            routes_by(device, "10.9.0.254, via Vlan9");
        });
        assert_says(&lab, "trace-path --start r1 --destination 10.8.0.1", 1, &parts);
    }
}

#[test]
fn a_path_goes_on_into_a_vrf_with_an_odd_name_or_is_unknown() {
    for (vrf, ending) in [("CUST/A", "discard: r2 drops it"), ("A&B", "unknown: it goes on to r2 Vlan9")] {
        let lab = Lab::many(2, Os::Ios, |number, device| {
            let own = ip_interface("Vlan9", &format!("10.9.0.{number}/30"), (number == 2).then_some(vrf));
            prints(device, "show ip interface", own);
            routes_by(device, "10.9.0.2, via Vlan9");
            let discard = "Gateway of last resort is not set\nS  10.8.0.0/16 is directly connected, Null0\n";
            prints(device, "show ip route vrf CUST/A 10.8.0.1", discard);
        });
        assert_says(&lab, "trace-path --start r1 --destination 10.8.0.1", 1, &[ending]);
    }
}

#[test]
fn a_path_does_not_leave_the_inventory_by_an_unnumbered_link() {
    let lab = pair(|device| {
        prints(device, "show ip interface", "");
        routes_by(device, "directly connected, via GigabitEthernet0/1");
    });
    let parts = ["to 10.8.0.1: unknown", "the port hears r2 GigabitEthernet0/1"];
    assert_says(&lab, "trace-path --start r1 --destination 10.8.0.1", 1, &parts);
}

#[test]
fn a_path_says_where_arp_was_not_read() {
    assert_says(&pair(|_| {}), TO_R2, 0, &["delivered"]);
    let lab = pair(|device| prints(device, "show ip arp", FORBIDDEN));
    assert_says(&lab, TO_R2, 1, &["not checked: whether the next hops of r1 answer"]);
}

#[test]
fn a_traceroute_that_ends_in_an_error_has_not_arrived() {
    let unsent = "traceroute: sendto: No route to host\n 1 traceroute: wrote 10.8.0.1 52 chars, ret=-1\n *\n";
    let cut_short = " 1  10.0.0.1  1.1 ms\ntraceroute: sendto: Network is down\n";
    for (reply, verdict) in
        [(unsent, "its probes could not be sent"), (cut_short, "the last answer came from 10.0.0.1")]
    {
        let lab = Lab::one(Os::Junos, |device| {
            prints(device, "traceroute 10.8.0.1 no-resolve wait 2 ttl 20", reply)
        });
        assert_says(
            &lab,
            "traceroute --device r1 --destination 10.8.0.1",
            1,
            &["10.8.0.1: not reached", verdict],
        );
    }
}
