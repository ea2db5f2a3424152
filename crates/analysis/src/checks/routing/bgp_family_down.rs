use std::fmt;
use std::net::IpAddr;

use netsextant_model::state::{BgpFamily, Family, FamilyState, Table};
use netsextant_platforms::state::Topic;

use crate::checks::{Check, Network, NextStep, Severity, Symptom};
use crate::{DeviceState, End, in_vrf};

pub struct BgpFamilyDown;

impl Check for BgpFamilyDown {
    const ID: &str = "bgp-family-down";
    const TITLE: &str = "BGP family not negotiated";
    const ABOUT: &str = "A BGP session is established, and a family that this end has turned on is off at the other \
        end, so none of its routes pass. It is critical if the session has no family left, or if no other peer \
        gives this device EVPN or VPN routes. Many systems turn IPv4 unicast on by default, so that family is left \
        out on an IPv6 session, and on one between loopbacks, while another family is up.";
    const SUBJECT: Option<&str> = Some("BGP");
    const NEEDS: &[Table] = &[Table::BgpFamilies];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            for row in
                device.state.bgp_families.seen().iter().filter(|it| it.state == FamilyState::NotNegotiated)
            {
                symptoms.extend(examine(network, device, row));
            }
        }
        symptoms
    }
}

fn examine(network: &Network, device: &DeviceState, row: &BgpFamily) -> Option<Symptom<Evidence>> {
    let up = || {
        device.state.bgp_families.seen().iter().filter(|it| it.state == FamilyState::Up && it.vrf == row.vrf)
    };
    let address = row.peer.parse::<IpAddr>().ok();
    let local = match address {
        Some(address) => device.address_towards(&row.vrf, address).map(|it| End::of(device, &it.interface)),
        None => Some(End::of(device, &row.peer)),
    };
    let has_another_family = up().any(|it| it.peer == row.peer);
    let is_a_default =
        row.family == Family::Ipv4Unicast && (local.is_none() || address.is_some_and(|it| it.is_ipv6()));
    if is_a_default && has_another_family {
        return None;
    }
    let carries_services = matches!(row.family, Family::Evpn | Family::Vpnv4 | Family::Vpnv6);
    let is_cut_off = !has_another_family || (carries_services && up().all(|it| it.family != row.family));
    let far =
        network.peer_device(device, address, local.as_ref().and_then(|end| network.wiring.far_end(end)));
    Some(Symptom {
        place: network.place_of_session(device, local, far, &format!("{}{}", row.peer, in_vrf(&row.vrf))),
        severity: if is_cut_off { Severity::Critical } else { Severity::Warning },
        evidence: Evidence {
            device: device.name.clone(),
            row: row.clone(),
            far: far.map(|it| it.name.clone()),
        },
        next: NextStep::about(device, Topic::Peer { vrf: &row.vrf, peer: &row.peer }),
    })
}

pub struct Evidence {
    device: String,
    row: BgpFamily,
    far: Option<String>,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, row, .. } = self;
        let name = self.far.as_ref().map(|far| format!(" ({far})")).unwrap_or_default();
        write!(
            f,
            "{device}: BGP peer {}{name}{} is established, and has not turned on {}",
            row.peer,
            in_vrf(&row.vrf),
            row.family.title()
        )
    }
}
