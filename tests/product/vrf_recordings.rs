//! Recorded lists of VRFs, and of EOS's sessions in all VRFs. The expected values are model-labelled.

use netsextant_model::Platform;
use netsextant_model::state::Table;
use netsextant_platforms::known::{EOS, IOS, IOS_XR, JUNOS, NXOS};
use netsextant_platforms::state::Parsed;

use crate::corpus::{corpus, read, recordings};
use crate::lab::files_in;
use crate::state_recordings::{parse, shown};

#[track_caller]
fn understood(platform: Platform, command: &str, text: &str) -> Parsed {
    let parsed = parse(platform, command, text).unwrap_or_else(|why| panic!("{why:?}: {text}"));
    assert_eq!(parsed.skipped, [""; 0], "{text}");
    parsed
}

#[test]
fn each_platforms_list_gives_its_routing_tables() {
    let Some(folder) = corpus("") else { return };
    for (platform, command, file, expected) in [
        (IOS, "show vrf", "cli/cisco_ios/show_vrf/cisco_ios_show_vrf02.raw", "MANAGEMENT"),
        (IOS, "show vrf", "networks/cisco_xr_ios_vpnv4/show/CE1/show_vrf.txt", "management"),
        (
            NXOS,
            "show vrf",
            "networks/nxos_evpn_l3vni/show/NX-1/show_vrf.txt",
            "TENANT-777 default management",
        ),
        (EOS, "show vrf", "cli/arista_eos/show_vrf/arista_eos_show_vrf_2.raw", "red blue"),
        (EOS, "show vrf | json", "devices/eos/napalm/show_vrf.json", "foo default"),
        (
            IOS_XR,
            "show vrf all detail",
            "cli/cisco_xr/show_vrf_all_detail/cisco_xr_show_vrf_all_detail.raw",
            "red blue green purple brown vrf-test",
        ),
        (
            JUNOS,
            "show route summary | display xml",
            "devices/junos/vsrx/standalone.get-route-summary-information.xml",
            "mgmt_junos",
        ),
    ] {
        let tables = understood(platform, command, &read(&folder.join(file))).rows.details.routing_tables;
        let name = |(vrf, is_v6): (String, bool)| if is_v6 { vrf + "/IPv6" } else { vrf };
        assert_eq!(tables.into_iter().map(name).collect::<Vec<_>>().join(" "), expected, "{file}");
    }
}

#[test]
fn every_recorded_list_is_understood() {
    let Some(folder) = corpus("") else { return };
    let mut count = 0;
    for path in [files_in(&folder.join("networks")), recordings(&folder.join("cli"))].concat() {
        let (platform, command) = match path.file_name().unwrap().to_str().unwrap() {
            name if name.starts_with("arista_eos_show_vrf") => (EOS, "show vrf"),
            name if name.starts_with("cisco_ios_show_vrf") => (IOS, "show vrf"),
            name if name.starts_with("cisco_nxos_show_vrf") => (NXOS, "show vrf"),
            name if name.starts_with("cisco_xr_show_vrf") => (IOS_XR, "show vrf all detail"),
            "show_vrf_|_json.txt" => (EOS, "show vrf | json"),
            "show_vrf.txt" if read(&path).contains("VRF-Name") => (NXOS, "show vrf"),
            "show_vrf.txt" if read(&path).contains("Maximum number") => (EOS, "show vrf"),
            "show_vrf.txt" => (IOS, "show vrf"),
            "show_ip_bgp_neighbors_vrf_all_|_json.txt" => (EOS, "show ip bgp neighbors vrf all | json"),
            _ => continue,
        };
        understood(platform, command, &read(&path));
        count += 1;
    }
    assert!(count >= 150, "{count}");
}

#[test]
fn eos_lists_sessions_that_carry_no_ipv4() {
    let Some(folder) = corpus("networks") else { return };
    let sessions = |command, file| shown(EOS, command, Table::Bgp, &read(&folder.join(file)));
    let spine = sessions(
        "show ip bgp neighbors vrf all | json",
        "eos_evpn_l3_design_guide/show/DC1-SPINE1/show_ip_bgp_neighbors_vrf_all_|_json.txt",
    );
    assert!(spine.contains(&"default 192.168.255.3 65101 65001 established 4091".into()), "{spine:?}");
    let from_text = sessions(
        "show ip bgp neighbors vrf all",
        "eos_bgp_weight_behavior_multi_agent/show/r1-423/show_ip_bgp_neighbors_vrf_all.txt",
    );
    assert_eq!(from_text[0], "default 10.12.11.2 65112 65112 established 896");
}
