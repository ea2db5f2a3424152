//! Which routing tables exchange routes. An address or a router id may be used again in another such domain.

use std::net::IpAddr;

use netsextant_model::interface::InterfaceKind;
use netsextant_model::state::{BgpState, DEFAULT_VRF, is_link_local};

use crate::groups::Groups;
use crate::peering::{Side, are_peers};
use crate::{DeviceState, End, Fleet, Wiring};

/// Joined by routed links and by BGP sessions. The routing tables of a VRF are joined by its name.
pub struct RoutingDomains<'a> {
    groups: Groups<(&'a str, &'a str)>,
    /// Each VRF that the provider's edge has, other than the default one.
    vpns: Vec<&'a str>,
}

impl<'a> RoutingDomains<'a> {
    pub fn of(fleet: &'a Fleet, wiring: &Wiring) -> Self {
        let mut domains = Self { groups: Groups::new(), vpns: Vec::new() };
        for link in &wiring.links {
            if let [Some(one), Some(other)] = link.ends.each_ref().map(|end| routed_end(fleet, end)) {
                domains.join(one, other);
            }
        }
        for device in fleet.all() {
            for peer in device.state.bgp.seen().iter().filter(|it| it.state == BgpState::Established) {
                let far =
                    peer.peer.parse().ok().and_then(|address| peer_of(fleet, device, &peer.vrf, address));
                far.into_iter().for_each(|far| domains.join((&device.name, &peer.vrf), far));
            }
        }
        domains.vpns.sort_unstable();
        domains.vpns.dedup();
        domains
    }

    fn join(&mut self, one: (&'a str, &'a str), other: (&'a str, &'a str)) {
        self.vpns.extend([one.1, other.1].into_iter().filter(|vrf| *vrf != DEFAULT_VRF));
        self.groups.join(key(one), key(other));
    }

    pub fn domain_of(&mut self, device: &'a str, vrf: &'a str) -> usize {
        self.groups.group_of(key((device, vrf)))
    }

    /// Whether a routing table leads into some VRF of another device, as a customer's router does.
    pub fn is_in_a_vpn(&mut self, device: &'a str, vrf: &'a str) -> bool {
        let domain = self.domain_of(device, vrf);
        self.vpns.clone().into_iter().any(|vpn| self.domain_of("", vpn) == domain)
    }
}

fn key<'a>((device, vrf): (&'a str, &'a str)) -> (&'a str, &'a str) {
    (if vrf == DEFAULT_VRF { device } else { "" }, vrf)
}

fn routed_end<'a>(fleet: &'a Fleet, end: &End) -> Option<(&'a str, &'a str)> {
    let device =
        fleet.get(&end.device).filter(|it| it.kind_of(&end.interface) != InterfaceKind::Management)?;
    let mut addresses = device.state.addresses.seen().iter();
    let own = addresses
        .find(|it| device.is_same(&it.interface, &end.interface) && !is_link_local(it.address.addr()))?;
    Some((&device.name, &own.vrf))
}

/// The one routing table that may be at the other end of a session.
fn peer_of<'a>(
    fleet: &'a Fleet,
    device: &DeviceState,
    vrf: &str,
    address: IpAddr,
) -> Option<(&'a str, &'a str)> {
    let own = device.address_towards(vrf, address).map(|it| Side { device, vrf, address: it.address.addr() });
    let mut holders = fleet.holders(address).filter(|(far, it)| {
        own.is_none_or(|own| are_peers(own, Side { device: far, vrf: &it.vrf, address }) != Some(false))
    });
    let (far, it) = holders.next()?;
    holders.next().is_none().then_some((&far.name, &it.vrf))
}
