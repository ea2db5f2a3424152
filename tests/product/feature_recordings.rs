//! Recorded replies about switching, gateways, overlays and MPLS. Each is read as the reply to the command that it
//! was recorded with, or to the same command for every VRF or group.

use netsextant_model::Platform;
use netsextant_model::state::Table;
use netsextant_platforms::known::{EOS, IOS, IOS_XE, IOS_XR, JUNOS, NXOS};

use crate::corpus::{corpus, read};
use crate::lab::files_in;
use crate::state_recordings::{parse, shown};

/// A folder, the command, its table, how many rows all of its recordings have, and one of them. The rows are
/// model-labelled.
const READ: &[(&str, Platform, &str, Table, usize, &str)] = &[
    (
        "genieparser/iosxe/ShowBgpAllSummary",
        IOS_XE,
        "show bgp all summary",
        Table::BgpFamilies,
        9,
        "default 192.168.111.1 ipv4-unicast down",
    ),
    (
        "genieparser/iosxe/ShowBgpAllNeighbors",
        IOS_XE,
        "show bgp all neighbors",
        Table::BgpFamilies,
        14,
        "default 10.16.2.2 vpnv6 up",
    ),
    (
        "genieparser/iosxe/ShowInterfacesSwitchport",
        IOS_XE,
        "show interfaces switchport",
        Table::Switchports,
        7,
        "HundredGigE1/6/0/5 trunk 200 1-4094",
    ),
    (
        "genieparser/iosxe/ShowIpEigrpNeighbors",
        IOS_XE,
        "show ip eigrp neighbors",
        Table::Eigrp,
        9,
        "default 4 100 GigabitEthernet2.90 10.12.90.2 up 208800",
    ),
    (
        "genieparser/iosxe/ShowIpv6EigrpNeighbors",
        IOS_XE,
        "show ipv6 eigrp neighbors",
        Table::Eigrp,
        2,
        "default 6 100 GigabitEthernet3.90 fe80::5c00:ff:fe02:7 up 5340",
    ),
    (
        "genieparser/iosxe/ShowMplsForwardingTable",
        IOS_XE,
        "show mpls forwarding-table",
        Table::Labels,
        67,
        "21 lookup vrf3001",
    ),
    (
        "genieparser/iosxe/ShowMplsLdpNeighbor",
        IOS_XE,
        "show mpls ldp neighbor",
        Table::Ldp,
        2,
        "10.169.197.252 GigabitEthernet0/0/0 operational 17430",
    ),
    ("genieparser/iosxe/ShowNveVni", IOS_XE, "show nve vni", Table::Vxlan, 6, "30000 l3 down red BD Down/Re"),
    (
        "genieparser/iosxe/ShowSpanningTree",
        IOS_XE,
        "show spanning-tree",
        Table::Stp,
        4,
        "vlan 200 GigabitEthernet1/0/5 designated forwarding 58:bf:ea:ff:e5:b6",
    ),
    (
        "genieparser/iosxe/ShowStandbyAll",
        IOS_XE,
        "show standby all",
        Table::Fhrp,
        4,
        "default GigabitEthernet1/0/1.100 hsrp 0 192.168.1.254 active 100 00:00:0c:ff:90:9f",
    ),
    (
        "genieparser/iosxe/ShowVrrp",
        IOS_XE,
        "show vrrp",
        Table::Fhrp,
        5,
        "default GigabitEthernet1 vrrp 100 192.168.10.1 master 120 00:00:5e:ff:01:64",
    ),
    (
        "genieparser/iosxr/ShowEigrpIpv4Neighbors",
        IOS_XR,
        "show eigrp ipv4 neighbors",
        Table::Eigrp,
        2,
        "default 4 100 GigabitEthernet0/0/0/1.90 10.23.90.3 up 6116",
    ),
    (
        "genieparser/iosxr/ShowHsrpDetail",
        IOS_XR,
        "show hsrp detail",
        Table::Fhrp,
        5,
        "default GigabitEthernet0/0/0/1 hsrp 5 192.168.1.254 active 49 00:00:0c:ff:b3:0c",
    ),
    (
        "genieparser/iosxr/ShowVrrpDetail",
        IOS_XR,
        "show vrrp detail",
        Table::Fhrp,
        3,
        "default GigabitEthernet0/2/0/1 vrrp 2 12.0.0.1 backup 90 12.0.0.2 00:00:5e:00:01:02",
    ),
    (
        "genieparser/iosxr/ShowL2vpnBridgeDomain",
        IOS_XR,
        "show l2vpn bridge-domain",
        Table::Vlans,
        9,
        "0 SBC-service:bd100 up BVI100, GigabitEthernet0/4/0/1.100",
    ),
    (
        "genieparser/iosxr/ShowMplsForwarding",
        IOS_XR,
        "show mpls forwarding",
        Table::Labels,
        13,
        "16002 swap 16002 GigabitEthernet0/0/0/0 10.1.3.1",
    ),
    (
        "genieparser/iosxr/ShowMplsLdpNeighbor",
        IOS_XR,
        "show mpls ldp neighbor",
        Table::Ldp,
        2,
        "10.16.0.2 GigabitEthernet0/0/0/0 operational 1209600",
    ),
    (
        "genieparser/nxos/ShowHsrpAll",
        NXOS,
        "show hsrp all",
        Table::Fhrp,
        1,
        "default Ethernet4/1 hsrp 0 192.168.1.254 init 110 00:00:0c:ff:90:9f",
    ),
    (
        "genieparser/nxos/ShowInterfaceSwitchport",
        NXOS,
        "show interface switchport",
        Table::Switchports,
        2,
        "Ethernet2/2 trunk 1 100,300",
    ),
    (
        "genieparser/nxos/ShowNveVni",
        NXOS,
        "show nve vni",
        Table::Vxlan,
        1,
        "3003960 l3 down KVTC_TEST_SU_KLAIDA",
    ),
    (
        "genieparser/nxos/ShowVpc",
        NXOS,
        "show vpc",
        Table::Mlag,
        9,
        "vpc 1 peering port-channel101 up primary up consistent",
    ),
    (
        "ntc-templates/arista_eos/show_bgp_evpn_summary",
        EOS,
        "show bgp evpn summary",
        Table::BgpFamilies,
        8,
        "default 10.0.250.11 evpn up 0",
    ),
    (
        "ntc-templates/cisco_ios/show_interfaces_switchport",
        IOS,
        "show interfaces switchport",
        Table::Switchports,
        101,
        "GigabitEthernet0/1 trunk 1 1-4094",
    ),
    (
        "ntc-templates/cisco_ios/show_ip_eigrp_neighbors",
        IOS,
        "show ip eigrp neighbors",
        Table::Eigrp,
        5,
        "default 4 1 GigabitEthernet0/0 192.168.1.2 up 765",
    ),
    ("ntc-templates/cisco_ios/show_nve_vni", IOS, "show nve vni", Table::Vxlan, 4, "10306 l3 up 306 GRY"),
    (
        "ntc-templates/cisco_ios/show_spanning-tree",
        IOS,
        "show spanning-tree",
        Table::Stp,
        7,
        "vlan 1 GigabitEthernet0/2 designated forwarding fa:16:3e:57:33:6f",
    ),
    (
        "ntc-templates/cisco_ios/show_standby",
        IOS,
        "show standby all",
        Table::Fhrp,
        3,
        "default Vlan50 hsrp 50 10.0.52.161 standby 90 10.0.52.163 00:00:0c:9f:f0:32",
    ),
    (
        "ntc-templates/cisco_ios/show_vrrp_all",
        IOS,
        "show vrrp all",
        Table::Fhrp,
        5,
        "default FastEthernet0/1 vrrp 1 192.168.88.1 master 110 00:00:5e:00:01:01",
    ),
    (
        "ntc-templates/cisco_nxos/show_hsrp_all",
        NXOS,
        "show hsrp all",
        Table::Fhrp,
        17,
        "default Vlan100 hsrp 100 192.168.100.1 active 250 00:00:0c:9f:f3:84",
    ),
    (
        "ntc-templates/cisco_nxos/show_interface_switchport",
        NXOS,
        "show interface switchport",
        Table::Switchports,
        6,
        "Ethernet1/1 access 3",
    ),
    (
        "ntc-templates/cisco_nxos/show_ip_eigrp_neighbors",
        NXOS,
        "show ip eigrp neighbors vrf all",
        Table::Eigrp,
        8,
        "default 4 65535 port-channel2001 10.20.150.2 up 13442",
    ),
    ("ntc-templates/cisco_nxos/show_nve_vni", NXOS, "show nve vni", Table::Vxlan, 8, "1006 l2 up 6"),
    (
        "ntc-templates/cisco_nxos/show_vpc",
        NXOS,
        "show vpc",
        Table::Mlag,
        1,
        "vpc 100 peering port-channel12 down none established down peer link is down; Suspended (Destination IP not reachable)",
    ),
    (
        "ntc-templates/cisco_xr/show_eigrp_neighbors",
        IOS_XR,
        "show eigrp ipv4 neighbors",
        Table::Eigrp,
        12,
        "default 4 1 TenGigE0/0/0/0 10.224.17.185 up 1209600",
    ),
];

/// Why a recording is left out, by the end of its path.
const LEFT_OUT: &[(&str, &str)] = &[
    ("ShowBgpAllSummary/golden_output5_output.txt", "it is another command's"),
    ("ShowBgpAllNeighbors/golden_output3_output.txt", "it is another command's"),
    ("ShowSpanningTree/golden_output_mstp1_output.txt", "it is another command's"),
    ("ShowMplsForwardingTable/golden_output_output.txt", "an ATM label is rightly counted as skipped"),
    ("ShowEigrpIpv4Neighbors/golden_output_4_output.txt", "its addresses are cut short"),
];

/// Some recordings are indented as a whole, and some have the prompt.
fn as_printed(recording: &str) -> String {
    let prompt = regex::Regex::new(r"^\s*\S+#( ?show .*)?\s*$").unwrap();
    let lines: Vec<&str> = recording.lines().filter(|line| !prompt.is_match(line)).collect();
    let indents =
        lines.iter().filter(|line| !line.trim().is_empty()).map(|it| it.len() - it.trim_start().len());
    let margin = indents.min().unwrap_or(0);
    lines.iter().map(|line| format!("{}\n", line.get(margin..).unwrap_or_default())).collect()
}

#[test]
fn each_recording_is_read_whole() {
    let Some(root) = corpus("features") else { return };
    let mut wrong = Vec::new();
    for &(folder, platform, command, table, count, row) in READ {
        let mut paths = files_in(&root.join(folder));
        paths.retain(|path| path.extension().is_some_and(|it| it == "raw" || it == "txt"));
        paths.retain(|path| LEFT_OUT.iter().all(|(end, _)| !path.ends_with(end)));
        paths.sort();
        let mut rows = Vec::new();
        for path in paths {
            let reply = as_printed(&read(&path));
            match parse(platform, command, &reply) {
                Ok(parsed) if parsed.skipped.is_empty() => {
                    rows.extend(shown(platform, command, table, &reply))
                }
                other => wrong.push(format!("{}: {:?}", path.display(), other.map(|it| it.skipped))),
            }
        }
        if rows.len() != count || !rows.iter().any(|it| it == row) {
            wrong.push(format!("{folder}: {} rows, such as {:?}", rows.len(), &rows[..rows.len().min(3)]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_junos_summary_gives_each_sessions_age() {
    let Some(folder) = corpus("devices/junos/napalm") else { return };
    let reply = read(&folder.join("get-bgp-summary-information.xml"));
    let ages = parse(JUNOS, "show bgp summary | display xml", &reply).unwrap().rows.details.bgp_ages;
    assert!(ages.contains(&(Some("backend".into()), "10.3.1.254".into(), 12_688_391)), "{ages:?}");
}
