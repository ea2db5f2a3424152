//! A table is whole only if it has every VRF's rows.

use netsextant_sim::{Device, Os};
use serde_json::json;

use super::{FORBIDDEN, INVALID, assert_says, ip_interface, run};
use crate::lab::{Lab, prints};
use crate::{assert_holds, assert_lacks};

fn with_vrfs(device: &mut Device, names: &[&str]) {
    let mut interfaces = String::new();
    for (name, number) in names.iter().zip(1..) {
        interfaces += &ip_interface(&format!("Vlan{number}"), &format!("10.{number}.0.1/24"), Some(name));
        prints(device, &format!("show ip route vrf {name} summary"), "Total  1  0  0  96\n");
        let route = format!(
            "Gateway of last resort is not set\nC  10.{number}.0.0/24 is directly connected, Vlan{number}\n"
        );
        prints(device, &format!("show ip route vrf {name}"), route);
        let entry = format!("Internet  10.{number}.0.7  4  0200.0000.000{number}  ARPA  Vlan{number}\n");
        prints(device, &format!("show ip arp vrf {name}"), entry);
    }
    prints(device, "show ip interface", interfaces);
}

pub fn xr_with_a_vrf(device: &mut Device, name: &str) {
    let interface = format!(
        "BVI9 is Up, ipv4 protocol is Up\n  Vrf is {name} (vrfid 0x60000002)\n  Internet address is 10.9.0.1/24\n"
    );
    prints(device, "show ipv4 vrf all interface", interface);
}

#[test]
fn a_vrf_with_a_slash_or_a_leading_underscore_is_read() {
    let lab = Lab::one(Os::Ios, |device| with_vrfs(device, &["CUST/A", "_mgmt", "__lab"]));
    let routes = ["CUST/A | 10.1.0.0/24", "_mgmt | 10.2.0.0/24", "__lab | 10.3.0.0/24"];
    assert_says(&lab, "get-state --target r1 --table routes", 0, &routes);
    assert_says(&lab, "get-state --target r1 --table arp", 0, &["CUST/A | 10.1.0.7", "__lab | 10.3.0.7"]);
    assert_says(&lab, "get-state --target r1 --table routes --vrf CUST/A", 0, &["(1 row)"]);
}

#[test]
fn a_vrf_whose_name_is_not_safe_is_never_sent_and_leaves_its_tables_partial() {
    let names = ["a;reload", "$(reboot)", "a|b", "a>b", "a b", "a?", "-f", "all"];
    let lab = Lab::one(Os::Ios, |device| with_vrfs(device, &names));
    let taken = run(&lab, "take-snapshot --target r1 --name pre").stdout;
    assert_holds(&taken, &["the VRF `$(reboot)` was left out"]);
    assert_says(
        &lab,
        "compare-snapshot --before pre",
        1,
        &["unknown: r1 (not whole on both sides: arp, routes)"],
    );
    let mut commands = lab.seen("r1").commands.clone();
    commands
        .retain(|command| command != "show vrf" && command != "show ip vrf" && !command.contains(" vrf * "));
    assert_lacks(&commands.join("\n"), &["vrf"]);
    assert_says(&lab, "get-state --target r1 --table bgp", 0, &["1 of 1 answered"]);
}

#[test]
fn the_sessions_of_such_a_vrf_come_with_the_command_for_all() {
    let lab = Lab::one(Os::IosXr, |device| {
        xr_with_a_vrf(device, "A&B");
        let summary = "VRF: A&B\nNeighbor  Spk  AS MsgRcvd MsgSent TblVer InQ OutQ Up/Down St/PfxRcd\n\
            10.9.0.2  0 65002  10  10  4  0  0 00:01:00 Active\n";
        prints(device, "show bgp vrf all ipv4 unicast summary", summary);
    });
    assert_says(&lab, "get-state --target r1 --table bgp", 0, &["A&B | 10.9.0.2"]);
}

#[test]
fn a_table_is_partial_when_the_command_for_its_vrfs_is_refused() {
    let lab = Lab::one(Os::IosXr, |device| {
        xr_with_a_vrf(device, "red");
        prints(device, "show bgp vrf all ipv4 unicast summary", INVALID);
    });
    assert_says(&lab, "get-state --target r1 --table bgp", 1, &["1 in part", "so rows may be missing"]);
}

#[test]
fn an_empty_table_is_not_unconfigured_while_the_vrfs_are_unknown() {
    let lab = Lab::one(Os::IosXr, |device| {
        prints(device, "show ipv4 vrf all interface", "Try again later\n");
        prints(device, "show bgp all all summary", "");
    });
    assert_lacks(&assert_says(&lab, "get-state --target r1 --table bgp", 1, &[]), &["not configured"]);
}

#[test]
fn routes_are_partial_when_a_vrf_that_has_addresses_is_denied() {
    let lab = Lab::one(Os::Ios, |device| {
        prints(device, "show ip route vrf red summary", "% IP routing table red does not exist\n");
        with_vrfs(device, &["red"]);
    });
    assert_says(&lab, "get-state --target r1 --table routes", 1, &["the VRF `red` has addresses, and yet"]);
}

#[test]
fn the_routes_of_a_vrf_with_no_address_are_read() {
    let lab = Lab::one(Os::Frr, |device| {
        let link =
            json!({"red": {"administrativeStatus": "up", "operationalStatus": "up", "vrfName": "red"}});
        prints(device, "show interface vrf all json", format!("{link}\n"));
        prints(device, "show ip route vrf red summary json", "{\"routesTotal\": 1}\n");
        let hop = json!({"fib": true, "ip": "10.0.0.1", "interfaceName": "eth1", "vrf": "default"});
        let routes = json!({"10.8.0.0/16": [{"protocol": "bgp", "selected": true, "nexthops": [hop]}]});
        prints(device, "show ip route vrf red json", format!("{routes}\n"));
    });
    assert_says(&lab, "get-state --target r1 --table routes", 0, &["red | 10.8.0.0/16"]);
}

#[test]
fn the_routes_of_a_vrf_with_no_interface_are_read() {
    let list = "  Name    Default RD    Protocols   Interfaces\n  hub     65001:9       ipv4\n  \
        spare   <not set>\n\n  Platform iVRF Name   iVRF Id   Interfaces\n  __Platform_iVRF:_ID00_   0   LI3/2\n";
    let lab = Lab::one(Os::IosXe, |device| {
        prints(device, "show vrf", list);
        prints(device, "show ip route vrf hub summary", "Total  1  0  0  96\n");
        let routes = "Gateway of last resort is not set\nB  10.8.0.0/16 [200/0] via 10.255.9.1, 00:10:00\n";
        prints(device, "show ip route vrf hub", routes);
    });
    assert_says(&lab, "get-state --target r1 --table routes", 0, &["hub | 10.8.0.0/16"]);
}

#[test]
fn a_vrfs_ipv6_routes_are_read_though_it_has_only_ipv4_addresses() {
    let list = "  Name    Default RD    Protocols   Interfaces\n  red     65001:9       ipv4,ipv6   Vl1\n  \
        blue    <not set>     ipv4,ipv6   Vl2\n";
    let lab = Lab::one(Os::IosXe, |device| {
        with_vrfs(device, &["red", "blue"]);
        prints(device, "show vrf", list);
        prints(device, "show ipv6 route vrf red summary", "IPv6 routing table name is red(1) - 1 entries\n");
        let routes =
            "IPv6 Routing Table - red - 1 entries\nB   2001:DB8:8::/48 [200/0]\n     via 2001:DB8::9\n";
        prints(device, "show ipv6 route vrf red", routes);
        prints(device, "show ipv6 route vrf blue summary", "");
        prints(device, "show ipv6 route vrf blue", "");
    });
    assert_says(&lab, "get-state --target r1 --table routes", 0, &["red | 2001:db8:8::/48"]);
}

#[test]
fn the_table_that_junos_makes_for_vxlan_is_no_vrf() {
    let summary = "<rpc-reply><route-summary-information><route-table><table-name>:vxlan.inet.0</table-name>\
        </route-table></route-summary-information></rpc-reply>\n";
    let lab = Lab::one(Os::Junos, |device| prints(device, "show route summary | display xml", summary));
    assert_says(&lab, "get-state --target r1 --table routes", 0, &["1 of 1 answered"]);
}

#[test]
fn ios_xr_is_asked_for_ipv6_routes_only_in_a_vrf_that_imports_them() {
    let list = "VRF hub; RD 65001:9; VPN ID not set\nAddress family IPV4 Unicast\n  \
        No import VPN route-target communities\nAddress family IPV6 Unicast\n  \
        Import VPN route-target communities:\n    RT:65001:9\n\n\
        VRF spare; RD not set; VPN ID not set\nAddress family IPV6 Unicast\n  No import VPN route-target communities\n";
    let none = "% No matching routes found\n";
    let lab = Lab::one(Os::IosXr, |device| {
        prints(device, "show vrf all detail", list);
        for command in ["hub ipv4 summary", "hub ipv4", "spare ipv4 summary", "spare ipv4"] {
            prints(device, &format!("show route vrf {command}"), none);
        }
        prints(device, "show route vrf hub ipv6 summary", "Total  1  0  0  0\n");
        let routes = "Gateway of last resort is not set\n\nB    2001:db8:8::/48\n      [200/0] via 2001:db8::9, 3d02h\n";
        prints(device, "show route vrf hub ipv6", routes);
    });
    assert_says(&lab, "get-state --target r1 --table routes", 0, &["hub | 2001:db8:8::/48"]);
}

#[test]
fn routes_are_partial_when_the_account_may_not_list_the_vrfs() {
    let lab = Lab::one(Os::Ios, |device| {
        prints(device, "show vrf", FORBIDDEN);
        prints(device, "show ip vrf", FORBIDDEN);
    });
    assert_says(&lab, "get-state --target r1 --table routes", 1, &["1 in part", "authorization failed"]);
    assert_says(&lab, "get-state --target r1 --table routes --vrf default", 0, &["1 of 1 answered"]);
}

#[test]
fn the_ipv4_list_of_vrfs_is_enough_only_on_an_ios_that_has_no_other() {
    for (refusal, status, coverage) in [(INVALID, 0, "1 of 1 answered"), (FORBIDDEN, 1, "1 in part")] {
        let lab = Lab::one(Os::Ios, |device| {
            prints(device, "show vrf", refusal);
            prints(device, "show ip vrf", "  Name    Default RD    Interfaces\n");
        });
        assert_says(&lab, "get-state --target r1 --table routes", status, &[coverage]);
    }
}

#[test]
fn the_protocols_of_a_junos_instance_are_read() {
    let lab = Lab::one(Os::Junos, |device| {
        let instances = "<rpc-reply><instance-information><instance-core><instance-name>red</instance-name>\
            <instance-interface><interface-name>lo0.0</interface-name></instance-interface>\
            </instance-core></instance-information></rpc-reply>\n";
        prints(device, "show route instance detail | display xml", instances);
        let adjacency = "<rpc-reply><isis-adjacency-information><isis-adjacency><interface-name>ge-0/0/3.1</interface-name>\
            <system-name>ce1</system-name><level>2</level><adjacency-state>Initializing</adjacency-state>\
            </isis-adjacency></isis-adjacency-information></rpc-reply>\n";
        prints(device, "show isis adjacency instance red | display xml", adjacency);
        let neighbors = "<rpc-reply><ospf-neighbor-information-all/></rpc-reply>\n";
        prints(device, "show ospf neighbor instance all | display xml", neighbors);
        let interface = "<rpc-reply><ospf-interface-information><ospf-interface><interface-name>ge-0/0/4.1</interface-name>\
            <interface-type>P2P</interface-type></ospf-interface></ospf-interface-information></rpc-reply>\n";
        prints(device, "show ospf interface detail instance red | display xml", interface);
    });
    let findings =
        ["r1 ge-0/0/3.1: IS-IS neighbor ce1 is init", "r1 ge-0/0/4.1 sends OSPF hellos and has no"];
    assert_says(&lab, "check-health --target r1", 1, &findings);
}

#[test]
fn a_summary_of_one_family_does_not_stand_for_all_sessions() {
    let lab = Lab::one(Os::Ios, |device| {
        with_vrfs(device, &["red"]);
        prints(device, "show bgp all neighbors", INVALID);
        prints(device, "show ip bgp summary", "");
    });
    assert_says(&lab, "get-state --target r1 --table bgp", 1, &["only the default VRF's IPv4 sessions"]);
}

#[test]
fn the_ipv6_routes_of_a_vrf_with_no_ipv6_address_are_read() {
    let with_count = |reply: &'static str| {
        Lab::one(Os::Frr, |device| {
            let link =
                json!({"red": {"administrativeStatus": "up", "operationalStatus": "up", "vrfName": "red"}});
            prints(device, "show interface vrf all json", format!("{link}\n"));
            prints(device, "show ip route vrf red summary json", "{\"routesTotal\": 0}\n");
            prints(device, "show ip route vrf red json", "{}\n");
            prints(device, "show ipv6 route vrf red summary json", reply);
            let hop = json!({"fib": true, "ip": "fe80::1", "interfaceName": "eth1", "vrf": "default"});
            let routes =
                json!({"2001:db8:8::/48": [{"protocol": "bgp", "selected": true, "nexthops": [hop]}]});
            prints(device, "show ipv6 route vrf red json", format!("{routes}\n"));
        })
    };
    let question = "get-state --target r1 --table routes";
    assert_says(&with_count("{\"routesTotal\": 1}\n"), question, 0, &["red | 2001:db8:8::/48"]);
    assert_says(&with_count("Try again later\n"), question, 1, &["1 in part"]);
}
