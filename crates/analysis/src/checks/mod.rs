//! The registry of checks. Each is one file in its area's folder, with a `mod` line there and a line in [`CHECKS`].

mod addressing;
mod check;
mod links;
mod overlay;
mod redundancy;
mod reference;
mod routing;
mod switching;
mod system;

use std::fmt::Display;

use netsextant_model::state::{State, Table};

pub use self::check::{BlindSpot, Check, Network, NextStep, Place, Severity, Symptom};
pub use self::reference::reference;
pub(crate) use self::routing::bfd_down::is_unanswered_offer;

/// Each may cause those after it, so the first at a place names the finding.
pub const CHECKS: &[Registered] = &[
    register::<routing::daemon_down::DaemonDown>(),
    register::<links::link_down::LinkDown>(),
    register::<addressing::duplicate_address::DuplicateAddress>(),
    register::<links::subnet_mismatch::SubnetMismatch>(),
    register::<links::mtu_mismatch::MtuMismatch>(),
    register::<links::speed_mismatch::SpeedMismatch>(),
    register::<links::duplex_mismatch::DuplexMismatch>(),
    register::<links::lag_member::LagMember>(),
    register::<redundancy::mlag_peer::MlagPeer>(),
    register::<redundancy::mlag_inconsistent::MlagInconsistent>(),
    register::<redundancy::mlag_member::MlagMember>(),
    register::<switching::native_vlan_mismatch::NativeVlanMismatch>(),
    register::<switching::trunk_vlan_mismatch::TrunkVlanMismatch>(),
    register::<switching::stp_blocked::StpBlocked>(),
    register::<switching::stp_root_mismatch::StpRootMismatch>(),
    register::<redundancy::fhrp_two_active::FhrpTwoActive>(),
    register::<redundancy::fhrp_no_active::FhrpNoActive>(),
    register::<routing::duplicate_router_id::DuplicateRouterId>(),
    register::<routing::ospf_network_type::OspfNetworkType>(),
    register::<routing::ospf_down::OspfDown>(),
    register::<routing::isis_down::IsisDown>(),
    register::<routing::eigrp_down::EigrpDown>(),
    register::<routing::bgp_down::BgpDown>(),
    register::<routing::bgp_family_down::BgpFamilyDown>(),
    register::<routing::bfd_down::BfdDown>(),
    register::<routing::ldp_down::LdpDown>(),
    register::<overlay::vni_missing::VniMissing>(),
    register::<overlay::vni_down::VniDown>(),
    register::<overlay::route_target_mismatch::RouteTargetMismatch>(),
    register::<overlay::vtep_missing::VtepMissing>(),
    register::<links::interface_errors::InterfaceErrors>(),
    register::<system::recent_restart::RecentRestart>(),
    register::<links::idle_ports::IdlePorts>(),
];

pub type AnySymptom = Symptom<Box<dyn Display>>;

/// A [`Check`], for code that runs them all.
pub struct Registered {
    pub id: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub subject: Option<&'static str>,
    pub needs: &'static [Table],
    pub run: fn(&Network) -> Vec<AnySymptom>,
    pub blind_spot: fn(&State) -> Option<BlindSpot>,
}

const fn register<C: Check>() -> Registered {
    Registered {
        id: C::ID,
        title: C::TITLE,
        about: C::ABOUT,
        subject: C::SUBJECT,
        needs: C::NEEDS,
        run: run::<C>,
        blind_spot: C::blind_spot,
    }
}

fn run<C: Check>(network: &Network) -> Vec<AnySymptom> {
    let boxed = |Symptom { place, severity, evidence, next }| -> AnySymptom {
        Symptom { place, severity, evidence: Box::new(evidence), next }
    };
    C::run(network).into_iter().map(boxed).collect()
}

#[cfg(test)]
mod tests {
    use std::fs::{read_dir, read_to_string};

    use super::*;

    #[test]
    fn each_check_in_an_areas_folder_is_registered_once_under_its_files_name() {
        let areas = read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/checks")).unwrap();
        let files = areas.flat_map(|area| read_dir(area.unwrap().path()).into_iter().flatten());
        let mut written: Vec<String> = files
            .map(|file| file.unwrap().path())
            .filter(|path| read_to_string(path).is_ok_and(|source| source.contains("impl Check for")))
            .map(|path| path.file_stem().unwrap().to_str().unwrap().replace('_', "-"))
            .collect();
        let mut registered: Vec<&str> = CHECKS.iter().map(|check| check.id).collect();
        written.sort();
        registered.sort_unstable();
        assert_eq!(written, registered, "the files are on the left, and the ids in `CHECKS` on the right");
    }
}
