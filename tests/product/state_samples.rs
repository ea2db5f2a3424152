//! Forms of which we have no recording. These samples are our own, written after public ones.

use netsextant_model::state::{Scope, Table};
use netsextant_platforms::known::{EOS, FRR, IOS, IOS_XR, JUNOS, LINUX, NXOS};
use netsextant_platforms::state::Unread;
use netsextant_platforms::{all_platforms, profile};
use serde_json::json;

use crate::state_recordings::{parse, shown};

fn table(name: &str, rows: serde_json::Value) -> serde_json::Value {
    json!({format!("TABLE_{name}"): {format!("ROW_{name}"): rows}})
}

fn joined(mut one: serde_json::Value, other: serde_json::Value) -> serde_json::Value {
    one.as_object_mut().unwrap().extend(other.as_object().unwrap().clone());
    one
}

#[test]
fn nxos_json_with_its_lists_of_one_and_numbers_as_text() {
    let rows = |command: &str, name, value: serde_json::Value| {
        shown(NXOS, &format!("{command} | json"), name, &value.to_string())
    };
    let facts = json!({"host_name": "n1", "chassis_id": "Nexus9000 C9300v Chassis", "nxos_ver_str": "10.2(5)", "proc_board_id": "9AB",
        "kern_uptm_days": "1", "kern_uptm_hrs": 0, "kern_uptm_mins": 0, "kern_uptm_secs": 5});
    assert_eq!(rows("show version", Table::Facts, facts), ["n1 Nexus9000 C9300v 10.2(5) 9AB 86405"]);
    let ports = json!([
        {"interface": "Ethernet1/1", "state": "up", "admin_state": "up", "eth_mtu": "9216", "eth_speed": "25 Gb/s", "eth_inerr": "4"},
        {"interface": "Ethernet1/2", "state": "down", "state_rsn_desc": "Administratively down"},
        {"interface": "Vlan9", "svi_admin_state": "up", "svi_line_proto": "down", "svi_rsn_desc": "VLAN is down", "svi_mtu": 1500},
    ]);
    assert_eq!(
        rows("show interface", Table::Interfaces, table("interface", ports)),
        ["Ethernet1/1 up 9216 25000 4", "Ethernet1/2 shut", "Vlan9 down 1500 VLAN is down"]
    );
    let peers = json!([
        {"neighborid": "10.0.0.1", "neighboras": "1.2", "time": "P1DT2H", "state": "Established", "prefixreceived": "13"},
        {"neighborid": "10.0.0.2", "neighboras": 7, "time": "6w3d", "state": "Shut (Admin)"},
    ]);
    let vrf = joined(
        json!({"vrf-name-out": "red", "vrf-local-as": "9"}),
        table("af", table("saf", table("neighbor", peers))),
    );
    assert_eq!(
        rows("show bgp all summary vrf all", Table::Bgp, table("vrf", vrf)),
        ["red 10.0.0.1 65538 9 established 13 93600", "red 10.0.0.2 7 9 shut 3888000"]
    );
    let process = joined(
        json!({"cname": "red"}),
        table("nbr", json!({"rid": "1.1.1.1", "state": "TWOWAY", "addr": "10.0.0.1", "intf": "Eth1/1"})),
    );
    assert_eq!(
        rows("show ip ospf neighbors vrf all", Table::Ospf, table("ctx", process)),
        ["red 2 Ethernet1/1 1.1.1.1 10.0.0.1 2-way"]
    );
    let vlan = json!({"vlanshowbr-vlanid": "167772160", "vlanshowbr-vlanid-utf": "10", "vlanshowplist-ifidx": ["port-channel1", "Ethernet1/1-2"]});
    assert_eq!(
        rows("show vlan brief", Table::Vlans, table("vlanbriefxbrief", vlan)),
        ["10 port-channel1, Ethernet1/1, Ethernet1/2"]
    );
    let channel = joined(
        json!({"port-channel": "port-channel1", "status": "U"}),
        table("member", json!({"port": "Ethernet1/1", "port-status": "s"})),
    );
    assert_eq!(
        rows("show port-channel summary", Table::Lags, table("channel", channel)),
        ["port-channel1 up Ethernet1/1 suspended"]
    );
    let entry = json!({"disp_mac_addr": "0011.2233.4455", "disp_type": "* ", "disp_vlan": "10", "disp_is_static": "disabled", "disp_port": "nve1(10.0.0.9)"});
    assert_eq!(
        rows("show mac address-table", Table::Mac, table("mac_address", entry)),
        ["10 00:11:22:33:44:55 nve1 dynamic"]
    );
    let entry = json!({"intf-out": "Vlan9", "ip-addr-out": "10.0.0.7", "incomplete": "true"});
    assert_eq!(
        rows("show ip arp vrf all", Table::Arp, table("vrf", table("adj", entry))),
        ["default 10.0.0.7 Vlan9"]
    );
    let paths = json!([
        {"ipnexthop": "10.0.0.1", "ifname": "Eth1/1", "pref": "110", "metric": "41", "clientname": "ospf-1", "ubest": "true"},
        {"ifname": "Null0", "pref": "250", "metric": "0", "clientname": "static", "ubest": "false"},
    ]);
    let routes = table(
        "vrf",
        table("addrf", table("prefix", joined(json!({"ipprefix": "10.1.0.0/16"}), table("path", paths)))),
    );
    assert_eq!(
        rows("show ip route vrf default", Table::Routes, routes),
        ["default 10.1.0.0/16 ospf 110 41 Ethernet1/1 10.0.0.1"]
    );
}

#[test]
fn ipv6_and_vrfs_in_text() {
    let ios = "Vlan9 is up, line protocol is up\n  IPv6 is enabled, link-local address is FE80::1\n  No Virtual link-local address(es):\n  \
        Global unicast address(es):\n    2001:DB8::1, subnet is 2001:DB8::/64\n  Joined group address(es):\n    FF02::1\n  MTU is 1500 bytes\n  \
        VPN Routing/Forwarding \"red\"\n";
    assert_eq!(
        shown(IOS, "show ipv6 interface", Table::Addresses, ios),
        ["red Vlan9 fe80::1/64 up 1500", "red Vlan9 2001:db8::1/64 up 1500"]
    );
    let nxos = "IPv6 Interface Status for VRF \"red\"\nVlan9, Interface status: protocol-down/link-down/admin-down, iod: 9\n  IPv6 address: \n    \
        2001:db8::1/48 [VALID]\n  IPv6 subnet:  2001:db8::/48\n  IPv6 link-local address: fe80::1 (default) [VALID]\n  IPv6 MTU: 9000 (using link MTU)\n";
    assert_eq!(
        shown(NXOS, "show ipv6 interface vrf all", Table::Addresses, nxos),
        ["red Vlan9 2001:db8::1/48 shut 9000", "red Vlan9 fe80::1/64 shut 9000"]
    );
    let wrapped = "Neighbor        Spk    AS MsgRcvd MsgSent   TblVer  InQ OutQ  Up/Down  St/PfxRcd\n2001:db8:aaaa:bbbb::2\n                  \
        0 65002      10      10        4    0    0 00:01:00 Idle (Admin)\n";
    assert_eq!(
        shown(IOS_XR, "show bgp all all summary", Table::Bgp, wrapped),
        ["default 2001:db8:aaaa:bbbb::2 65002 shut 60"]
    );
    let v3 = "            OSPFv3 Router with ID (1.1.1.1) (Process ID 1)\n\nNeighbor ID     Pri   State           Dead Time   Interface ID    Interface\n\
        2.2.2.2           1   EXSTART/DR      00:00:35    3               GigabitEthernet0/1\n";
    assert_eq!(
        shown(IOS, "show ipv6 ospf neighbor", Table::Ospf, v3),
        ["default 3 GigabitEthernet0/1 2.2.2.2 exstart"]
    );
    let entry = "Routing entry for 2001:DB8:9::/48\n  Known via \"ospf 1\", distance 110, metric 2, type intra area\n  Route count is 2/2, share count 0\n  \
        Routing paths:\n    FE80::2, GigabitEthernet0/1\n      Last updated 00:10:02 ago\n    FE80::3, GigabitEthernet0/2\n      Last updated 00:10:02 ago\n";
    let both = "default 2001:db8:9::/48 ospf 110 2 GigabitEthernet0/1 fe80::2, GigabitEthernet0/2 fe80::3";
    assert_eq!(shown(IOS, "show ipv6 route", Table::Routes, entry), [both]);
    let vpn = "Routing Table: red\nRouting entry for 10.9.0.0/16\n  Known via \"bgp 1\", distance 200, metric 0, type internal\n  \
        Last update from 10.255.0.9 1d02h ago\n  Routing Descriptor Blocks:\n  * 10.255.0.9 (default), from 10.255.0.1, 1d02h ago\n      \
        Route metric is 0, traffic share count is 1\n      MPLS label: 25\n";
    assert_eq!(
        shown(IOS, "show ip route vrf red", Table::Routes, vpn),
        ["red 10.9.0.0/16 bgp 200 0 tunnel 10.255.0.9 in vrf default"]
    );
    let v3 = "ID               Interface              State     Pri   Dead\n2.2.2.2          ge-0/0/1.0             Full      128     35\n  Neighbor-address fe80::2\n";
    assert_eq!(
        shown(JUNOS, "show ospf3 neighbor instance all", Table::Ospf, v3),
        ["default 3 ge-0/0/1.0 2.2.2.2 full"]
    );
}

#[test]
fn bonds_vlans_and_vrfs_of_linux() {
    let member = |name, state, flags: &[&str]| json!({"ifname": name, "master": "bond0", "linkinfo": {"info_slave_data": {"state": "ACTIVE", "mii_status": state, "ad_actor_oper_port_state_str": flags}}});
    let bond = json!({"ifname": "bond0", "flags": ["UP", "LOWER_UP"], "linkinfo": {"info_kind": "bond"}});
    let links = json!([
        bond,
        member("e1", "UP", &["distributing"]),
        member("e2", "UP", &["defaulted"]),
        member("e3", "DOWN", &[])
    ])
    .to_string();
    let lags = &profile(FRR).tables.sources(Table::Lags, &[])[0].commands[0].parse(&links).unwrap().rows.lags;
    assert_eq!(
        lags.iter().map(|it| it.member_state.as_ref().unwrap().name()).collect::<Vec<_>>(),
        ["bundled", "not-bundled", "down"]
    );
    let vlans = json!([{"ifname": "e1", "vlans": [{"vlan": 9, "vlanEnd": 10}]}, {"ifname": "e2", "vlans": [{"vlan": 10}]}]).to_string();
    assert_eq!(shown(FRR, "bridge -json vlan show", Table::Vlans, &vlans), ["9 e1", "10 e1, e2"]);
    let link = json!([{"ifname": "e1", "flags": ["UP"], "master": "red", "linkinfo": {"info_slave_kind": "vrf"}, "addr_info": [{"local": "10.0.0.1", "prefixlen": 24}]}]);
    assert_eq!(
        shown(LINUX, "ip -json -details address", Table::Addresses, &link.to_string()),
        ["red e1 10.0.0.1/24 down"]
    );
}

#[test]
fn a_feature_that_is_off_is_told_from_a_surprise() {
    for (platform, command, text) in [
        (IOS, "show bgp all neighbors", "% BGP not active\n"),
        (LINUX, "grep -c '^[^[:space:]]'; true", "Error: argument \"red\" is wrong: Invalid VRF\n\n0\n"),
        (IOS, "show ip route vrf red", "% IP routing table red does not exist\n"),
        (
            IOS_XR,
            "show bgp all all summary",
            "Mon Jan  2 16:12:20.544 UTC\n% BGP instance 'default' not active\n",
        ),
        (EOS, "show ip bgp summary vrf all | json", "{\"errors\": [\"BGP inactive\"]}"),
    ] {
        assert!(matches!(parse(platform, command, text), Err(Unread::NotConfigured(_))), "{text}");
    }
    // No parser may take words that it has never seen for an empty table.
    for platform in all_platforms() {
        let (tables, scope) = (&profile(platform).tables, Scope::default());
        let sources = Table::ALL.into_iter().flat_map(|table| {
            tables.sources(table, &[Scope::default(), Scope { is_v6: true, ..scope.clone() }])
        });
        let sources = sources.chain([(tables.routes)(&scope, None), (tables.route_count)(&scope)]);
        for command in sources
            .flat_map(|source| source.commands)
            .filter(|command| !command.read.wire().contains("/speed"))
        {
            for text in [
                "The process is busy; try later.",
                "<oops>busy</oops>",
                "{\"busy\": {\"since\": {\"a\": 1}}}",
            ] {
                assert!(
                    matches!(command.parse(text), Err(Unread::NotUnderstood(_))),
                    "{platform} `{}` took `{text}`",
                    command.read.wire()
                );
            }
        }
    }
}

#[test]
fn no_damage_to_a_recording_makes_a_parser_panic() {
    let Some(folder) = crate::corpus::corpus("cli") else { return };
    let mut random = fastrand::Rng::with_seed(6);
    let texts: Vec<String> = crate::corpus::recordings(&folder)
        .iter()
        .map(|path| crate::corpus::read(path).chars().take(1500).collect())
        .collect();
    let mut understood = 0;
    for platform in [IOS, IOS_XR, NXOS, JUNOS] {
        let (tables, scope) = (&profile(platform).tables, Scope::default());
        let sources = Table::ALL
            .into_iter()
            .flat_map(|table| tables.sources(table, std::slice::from_ref(&scope)))
            .chain([(tables.routes)(&scope, None)]);
        for command in sources.flat_map(|source| source.commands) {
            for text in &texts {
                let damaged = |word: &str| {
                    random
                        .choice(
                            [word; 12]
                                .into_iter()
                                .chain(["", "é ", "\n", "99999999999999999999 "])
                                .collect::<Vec<_>>(),
                        )
                        .unwrap()
                        .to_owned()
                };
                understood += usize::from(
                    command.parse(&text.split_inclusive(' ').map(damaged).collect::<String>()).is_ok(),
                );
            }
        }
    }
    assert!(understood > 100);
}

#[test]
fn a_junos_backup_hop_is_left_out_and_a_route_with_no_hop_is_counted() {
    let route = |prefix: &str, hops: &str| {
        format!(
            "<rt><rt-destination>{prefix}</rt-destination><rt-entry><active-tag>*</active-tag>\
            <protocol-name>OSPF</protocol-name>{hops}</rt-entry></rt>"
        )
    };
    let hops = [(1, "0x1"), (2, "0xf000"), (3, "0x1")]
        .map(|(host, weight)| format!("<nh><to>10.0.0.{host}</to><weight>{weight}</weight></nh>"));
    let reply = format!(
        "<rpc-reply><route-information><route-table><table-name>inet.0</table-name>{}{}</route-table>\
        </route-information></rpc-reply>",
        route("10.1.0.0/24", &hops.concat()),
        route("10.2.0.0/24", "")
    );
    let parsed = parse(JUNOS, "table inet.0 active-path | display xml", &reply).unwrap();
    let hops = parsed.rows.routes.iter().flat_map(|route| &route.next_hops);
    assert_eq!(
        hops.map(|hop| hop.address.unwrap().to_string()).collect::<Vec<_>>(),
        ["10.0.0.1", "10.0.0.3"]
    );
    assert_eq!(parsed.skipped, ["the next hops of 10.2.0.0/24"]);
}
