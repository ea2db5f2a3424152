//! What the check of a change counts of EVPN, VPNs and VXLAN, in recorded replies.

use netsextant_model::Platform;
use netsextant_model::state::Rows;
use netsextant_platforms::known;

use crate::corpus::{corpus, read};
use crate::state_recordings::parse;

fn recorded(platform: Platform, command: &str, file: &str) -> Option<Rows> {
    Some(parse(platform, command, &read(&corpus("")?.join(file))).unwrap().rows)
}

#[test]
fn a_peers_prefixes_are_counted_by_family_and_unicast_is_left_out() {
    for (platform, command, file, expected) in [
        (
            known::IOS_XR,
            "show bgp all all summary",
            "networks/cisco_xr_ios_vpnv4/show/PE1/show_bgp_all_all_summary.txt",
            "10.254.1.2 VPNv4 4",
        ),
        (
            known::NXOS,
            "show bgp all summary vrf all",
            "cli/cisco_nxos/show_ip_bgp_summary_vrf/cisco_nxos_show_ip_bgp_all_summary_vrf.raw",
            "172.16.255.42 EVPN 14",
        ),
        (
            known::EOS,
            "show bgp evpn summary",
            "features/ntc-templates/arista_eos/show_bgp_evpn_summary/arista_eos_show_bgp_evpn_summary.raw",
            "10.0.250.11 EVPN 0",
        ),
    ] {
        let Some(state) = recorded(platform, command, file) else { return };
        let counts: Vec<String> = state
            .details
            .families
            .iter()
            .map(|it| format!("{} {} {}", it.peer, it.family, it.prefixes))
            .collect();
        assert!(counts.iter().any(|it| it == expected) && !counts.concat().contains("Unicast"), "{counts:?}");
    }
}

#[test]
fn eos_tells_each_vnis_remote_vteps_with_its_interfaces() {
    let file = "networks/eos_evpn_l3_design_guide/show/DC1-SVC3A/show_interfaces_|_json.txt";
    let Some(state) = recorded(known::EOS, "show interfaces | json", file) else { return };
    let mut with_vteps: Vec<_> =
        state.details.vnis.iter().filter(|it| it.remote_vteps == 1).map(|it| it.number).collect();
    with_vteps.sort_unstable();
    assert_eq!((state.details.vnis.len(), with_vteps), (12, vec![10120, 10130, 10140]));
}
