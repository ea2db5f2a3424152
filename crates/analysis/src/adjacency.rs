//! Which devices stand next to some others: by cable, by a protocol, on a subnet of two, or across a tunnel.

use std::collections::BTreeSet;
use std::net::IpAddr;

use indexmap::{IndexMap, IndexSet};
use netsextant_model::state::{BgpState, DEFAULT_VRF, LinkState, MlagKind, RouteProtocol, is_link_local};

use super::{DeviceState, Fleet};

/// A fabric may have hundreds, and a fault on one leaf shows alike on all the others.
pub const MOST_TUNNEL_ENDS: usize = 16;

/// The neighbours that are in the inventory, and the names and addresses of those not found among `fleet`.
pub fn adjacent_devices(fleet: &Fleet, devices: &[&str]) -> (BTreeSet<String>, BTreeSet<String>) {
    let (mut found, mut strangers) = (BTreeSet::new(), BTreeSet::new());
    for device in devices.iter().filter_map(|name| fleet.get(name)) {
        let state = &device.state;
        let heard = state.neighbors.seen().iter().map(|it| &it.neighbor);
        for name in heard.chain(state.isis.seen().iter().flat_map(|it| &it.neighbor)) {
            match fleet.resolve(name) {
                Some(known) => found.insert(known.to_owned()),
                None => strangers.insert(name.clone()),
            };
        }
        let sessions = state.bgp.seen().iter().filter(|it| it.state == BgpState::Established);
        let is_heard =
            |port: &str| state.neighbors.seen().iter().any(|it| device.is_same(&it.interface, port));
        let unnumbered = sessions.filter(|it| it.peer.parse::<IpAddr>().is_err() && !is_heard(&it.peer));
        strangers.extend(unnumbered.map(|it| format!("the BGP peer on {}", it.peer)));
        for address in peer_addresses(device).chain(tunnel_ends(device).into_iter().take(MOST_TUNNEL_ENDS)) {
            let holders: Vec<String> =
                fleet.holders(address).map(|(device, _)| device.name.clone()).collect();
            strangers.extend(holders.is_empty().then(|| address.to_string()));
            found.extend(holders);
        }
        for group in state.fhrp.seen().iter().filter(|it| it.group.is_some()) {
            let beside =
                device.addresses_on(&group.interface).flat_map(|own| fleet.members_of_subnet(own.address));
            found.extend(
                beside
                    .filter(|(it, own)| it.profile.is_router && own.vrf == group.vrf)
                    .map(|(it, _)| it.name.clone()),
            );
        }
    }
    found.retain(|name| !devices.contains(&name.as_str()));
    (found, strangers)
}

fn peer_addresses(device: &DeviceState) -> impl Iterator<Item = IpAddr> {
    let state = &device.state;
    let sessions = state.bgp.seen().iter().filter(|it| it.state == BgpState::Established);
    let ospf = state.ospf.seen().iter().filter_map(|it| {
        let own_address = it.address.filter(IpAddr::is_ipv4);
        own_address.or_else(|| it.router_id.as_ref()?.parse().ok())
    });
    let links = state.addresses.seen().iter().filter(|it| it.state == LinkState::Up);
    (sessions.filter_map(|it| it.peer.parse().ok()).chain(ospf))
        .chain(state.eigrp.seen().iter().filter_map(|it| it.address))
        .chain(state.ldp.seen().iter().filter_map(|it| it.peer))
        .chain(links.filter_map(|it| it.far_end()))
}

/// The remote VTEPs and PEs, on which a wrong export shows. One of each VNI and of each VRF comes first.
pub fn tunnel_ends(device: &DeviceState) -> IndexSet<IpAddr> {
    let mut of_vrfs = IndexMap::<&str, Vec<IpAddr>>::new();
    for route in device
        .state
        .routes
        .seen()
        .iter()
        .filter(|it| it.protocol == RouteProtocol::Bgp && it.vrf != DEFAULT_VRF)
    {
        let ends = route
            .next_hops
            .iter()
            .filter_map(|hop| hop.tunnel.as_ref().map_or(route.through.or(hop.address), |it| it.far_end));
        let is_distant =
            |end: &IpAddr| device.address_towards(&route.vrf, *end).is_none() && !is_link_local(*end);
        of_vrfs.entry(&route.vrf).or_default().extend(ends.map(|it| it.to_canonical()).filter(is_distant));
    }
    let of_segments = device
        .state
        .mlag
        .seen()
        .iter()
        .filter(|it| it.kind == MlagKind::EthernetSegment)
        .map(|it| &it.peers[..]);
    let lists: Vec<&[IpAddr]> = of_segments
        .chain(device.state.vxlan.seen().iter().map(|it| it.remote_vteps()))
        .chain(of_vrfs.values().map(Vec::as_slice))
        .collect();
    lists.iter().filter_map(|list| list.first()).chain(lists.iter().copied().flatten()).copied().collect()
}
