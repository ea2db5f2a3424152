//! Every JSON or XML recording that bears on a state table.

use netsextant_model::state::Table;
use netsextant_platforms::known::{EOS, JUNOS};
use netsextant_platforms::state::Unread;

use crate::corpus::{corpus, read};
use crate::lab::files_in;
use crate::state_recordings::{parse, shown};

/// A file, the command, the table, how many rows it has, and one of them. The rows are model-labelled.
const READ: &[(&str, &str, Table, usize, &str)] = &[
    ("eos/napalm/show_version.json", "show version | json", Table::Facts, 1, "vEOS 4.15.5M"),
    (
        "eos/napalm/show_version.ceos430.json",
        "show version | json",
        Table::Facts,
        1,
        "cEOSLab 4.30.0F-31408673.4300F DE5B7D98C24A207BE70876CC0AD5546F 6527",
    ),
    (
        "eos/pyeapi/show_version.json",
        "show version | json",
        Table::Facts,
        1,
        "DCS-7048T-A-F 4.14.1-2055159.fldaytonamplspush JPE14151521",
    ),
    ("eos/napalm/show_hostname.json", "show hostname | json", Table::Facts, 1, "localhost"),
    (
        "eos/napalm/show_interfaces.json",
        "show interfaces | json",
        Table::Interfaces,
        6,
        "Management1 up 1500 1000 full 08:00:27:20:b9:04 15 19575 0 0",
    ),
    (
        "eos/napalm/show_interfaces.no_mac.json",
        "show interfaces | json",
        Table::Interfaces,
        1,
        "Loopback0 up 65535",
    ),
    (
        "eos/pyeapi/show_interfaces.json",
        "show interfaces | json",
        Table::Interfaces,
        9,
        "Ethernet3 shut 9214 00:50:56:27:98:44 0 6505 0 0 Managed by Ansible",
    ),
    (
        "eos/napalm/show_ip_interface.json",
        "show ip interface | json",
        Table::Addresses,
        4,
        "default Vlan100 192.168.235.1/24 up 1500",
    ),
    (
        "eos/napalm/show_ipv6_interface.json",
        "show ipv6 interface | json",
        Table::Addresses,
        4,
        "default Ethernet36 fe80::2/64 up",
    ),
    (
        "eos/napalm/show_vlan.json",
        "show vlan | json",
        Table::Vlans,
        20,
        "10 VLAN0010 active Port-Channel1, Ethernet1, Ethernet2, Ethernet49/1, Ethernet50/1",
    ),
    (
        "eos/napalm/show_ip_bgp_summary_vrf_all.json",
        "show ip bgp summary vrf all | json",
        Table::Bgp,
        2,
        "default 10.0.0.3 65003 65001 active",
    ),
    (
        "eos/napalm/show_ipv6_bgp_summary_vrf_all.json",
        "show ipv6 bgp summary vrf all | json",
        Table::Bgp,
        2,
        "default 2001:fb8:100::2 65002 65001 established 3",
    ),
    (
        "eos/napalm/show_ip_bgp_summary_vrf_all.nobgp.json",
        "show ip bgp summary vrf all | json",
        Table::Bgp,
        0,
        "",
    ),
    (
        "eos/napalm/show_ip_bgp_summary_vrf_all.nopeers.json",
        "show ip bgp summary vrf all | json",
        Table::Bgp,
        0,
        "",
    ),
    (
        "eos/napalm/show_arp_vrf_all.json",
        "show arp vrf all | json",
        Table::Arp,
        2,
        "default 172.17.17.1 dc:38:e1:11:97:cf Ethernet45",
    ),
    (
        "eos/napalm/show_mac_address_table.json",
        "show mac address-table | json",
        Table::Mac,
        68,
        "10 00:0f:53:27:0c:21 Ethernet44 dynamic",
    ),
    (
        "eos/napalm/show_ip_route_detail.json",
        "show ip route vrf default | json",
        Table::Routes,
        1,
        "default 1.0.4.0/24 bgp 200 0 Port-Channel1 192.168.0.1",
    ),
    (
        "junos/vsrx/standalone.get-software-information.xml",
        "show version | display xml",
        Table::Facts,
        1,
        "vSRX-test10 vSRX 24.4R1.9",
    ),
    (
        "junos/vsrx/cluster.get-software-information.xml",
        "show version | display xml",
        Table::Facts,
        1,
        "vSRX-test19 vSRX 24.4R1.9",
    ),
    (
        "junos/pyez/srx-branch.software-information.xml",
        "show version | display xml",
        Table::Facts,
        1,
        "usability-he2 srx210he2 12.1X46-D65",
    ),
    (
        "junos/pyez/srx5400.software-information.xml",
        "show version | display xml",
        Table::Facts,
        1,
        "lsys500 srx5400 12.3X48-D40.5",
    ),
    (
        "junos/pyez/srx-cluster.software-information.xml",
        "show version | display xml",
        Table::Facts,
        1,
        "frogbert srx5800 17.3-2017-07-02.0_RELEASE_173_THROTTLE",
    ),
    (
        "junos/vsrx/standalone.get-system-uptime-information.xml",
        "show system uptime | display xml",
        Table::Facts,
        1,
        "115175",
    ),
    (
        "junos/vsrx/cluster.get-system-uptime-information.xml",
        "show system uptime | display xml",
        Table::Facts,
        1,
        "206595",
    ),
    (
        "junos/pyez/get-system-uptime-information.xml",
        "show system uptime | display xml",
        Table::Facts,
        1,
        "14234",
    ),
    (
        "junos/pyez/get-chassis-inventory.xml",
        "show chassis hardware | display xml",
        Table::Facts,
        1,
        "aaf5fe5f9b88",
    ),
    (
        "junos/vsrx/standalone.get-interface-information.xml",
        "show interfaces statistics | display xml",
        Table::Interfaces,
        29,
        "ge-0/0/0 up 1500 10000 full bc:24:11:12:3a:80 1061774 32871",
    ),
    (
        "junos/vsrx/standalone.get-interface-information.xml",
        "show interfaces | display xml",
        Table::Addresses,
        4,
        "default ge-0/0/0.0 192.168.1.160/24 up 1500",
    ),
    (
        "junos/napalm/get-interface-information.xml",
        "show interfaces | display xml",
        Table::Addresses,
        4,
        "default irb.17 2400::1/64 up",
    ),
    (
        "junos/napalm/get-lldp-neighbors-information.xml",
        "show lldp neighbors | display xml",
        Table::Neighbors,
        4,
        "xe-4/3/6 peer00.lab.demo Ethernet1 lldp",
    ),
    (
        "junos/napalm/get-lldp-neighbors-information.old.xml",
        "show lldp neighbors | display xml",
        Table::Neighbors,
        4,
        "xe-4/3/6 peer00.lab.demo lldp",
    ),
    (
        "junos/pyez/get-lldp-neighbors-information.xml",
        "show lldp neighbors | display xml",
        Table::Neighbors,
        3,
        "et-0/0/48 spine-01 et-0/0/2 lldp",
    ),
    (
        "junos/napalm/get-bgp-neighbor-information.xml",
        "show bgp neighbor | display xml",
        Table::Bgp,
        2,
        "default 192.168.100.1 4436 13335 established 567257",
    ),
    (
        "junos/napalm/get-arp-table-information.xml",
        "show arp no-resolve | display xml",
        Table::Arp,
        3,
        "default 172.17.17.3 00:0f:53:2b:c5:e1 ae7.10",
    ),
    (
        "junos/napalm/get-route-information.xml",
        "table inet.0 active-path | display xml",
        Table::Routes,
        1,
        "default 1.0.4.0/24 bgp 170 0 ae10.0 192.168.0.1, xe-2/3/2.0 192.168.0.3",
    ),
];

/// Why a recording is left out, by parts of its path.
const LEFT_OUT: &[(&str, &str)] = &[
    (
        "lldp_neighbors_detail lldp-interface-neighbors show_vrf bgp_neighbors bgp_prefix show_portchannel json.",
        "a command that we don't send",
    ),
    ("srx-cluster.interfaces", "its elements were emptied"),
    (
        "environment transceiver alarm cluster-status cluster-interfaces route-engine ike ipsec security flow vxlan",
        "no state table",
    ),
    ("napalm/get-bgp-summary", "checked in feature_recordings.rs"),
    ("config error. commit session. empty-reply", "no state table"),
    ("show_lldp_neighbors.json standalone.get-bgp standalone.get-ospf route-summary", "checked below"),
];

#[test]
fn every_json_and_xml_recording_gives_its_rows() {
    let Some(folder) = corpus("devices") else { return };
    let mut wrong = Vec::new();
    for &(name, command, table, count, row) in READ {
        let mut text = read(&folder.join(name));
        // pyeapi keeps the list that eAPI puts its results in.
        if text.starts_with('[') {
            text = serde_json::from_str::<serde_json::Value>(&text).unwrap()[0].to_string();
        }
        let rows = shown(if name.starts_with("eos") { EOS } else { JUNOS }, command, table, &text);
        if rows.len() != count || !(row.is_empty() || rows.iter().any(|it| it == row)) {
            wrong.push(format!("{name}: {} rows, such as {:?}", rows.len(), &rows[..rows.len().min(4)]));
        }
    }
    for path in [files_in(&folder.join("eos")), files_in(&folder.join("junos"))].concat() {
        let name = path.strip_prefix(&folder).unwrap().to_str().unwrap();
        let is_left_out =
            LEFT_OUT.iter().flat_map(|(parts, _)| parts.split(' ')).any(|part| name.contains(part));
        wrong.extend(
            (!is_left_out && READ.iter().all(|it| it.0 != name))
                .then(|| format!("{name} is neither read nor left out")),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_reply_with_no_rows_is_never_an_empty_table() {
    let Some(folder) = corpus("devices") else { return };
    let junos = |command: &str, name: &str| {
        parse(JUNOS, &format!("{command} | display xml"), &read(&folder.join("junos").join(name)))
    };
    let off = |words: &str| Some(Unread::NotConfigured(words.into()));
    assert_eq!(
        junos("show bgp summary", "vsrx/standalone.get-bgp-summary-information.xml").err(),
        off("BGP is not running")
    );
    let ospf = junos("show ospf neighbor instance all", "vsrx/standalone.get-ospf-neighbor-information.xml");
    assert_eq!(ospf.err(), off("OSPF instance is not running"));
    for name in
        ["pyez/error.permission-denied.xml", "vsrx/error.unknown-rpc.xml", "pyez/get-chassis-inventory.xml"]
    {
        assert!(matches!(junos("show bgp neighbor", name), Err(Unread::NotUnderstood(_))), "{name}");
    }
    assert!(junos("show interfaces statistics", "pyez/srx-cluster.interfaces.xml").is_err());
    let summary =
        junos("show route summary table inet.0", "vsrx/standalone.get-route-summary-information.xml");
    assert_eq!(summary.unwrap().route_count, 7);
    // Its neighbours name their ports by MAC, so the detail has to be asked for.
    assert!(
        parse(EOS, "show lldp neighbors | json", &read(&folder.join("eos/napalm/show_lldp_neighbors.json")))
            .is_err()
    );
}
