//! Which devices stand next to some others: by cable, by a routing protocol, or on a subnet of two.

use std::collections::BTreeSet;
use std::net::IpAddr;

use netsextant_model::state::{BgpState, LinkState};

use super::Fleet;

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
        let unnumbered =
            sessions.clone().filter(|it| it.peer.parse::<IpAddr>().is_err() && !is_heard(&it.peer));
        strangers.extend(unnumbered.map(|it| format!("the BGP peer on {}", it.peer)));
        let adjacent = state.ospf.seen().iter().filter_map(|it| {
            let own_address = it.address.filter(IpAddr::is_ipv4);
            own_address.or_else(|| it.router_id.as_ref()?.parse().ok())
        });
        let far_ends = state
            .addresses
            .seen()
            .iter()
            .filter(|it| it.state == LinkState::Up)
            .filter_map(|it| it.far_end());
        for address in sessions.filter_map(|it| it.peer.parse().ok()).chain(adjacent).chain(far_ends) {
            let holders: Vec<String> =
                fleet.holders(address).map(|(device, _)| device.name.clone()).collect();
            strangers.extend(holders.is_empty().then(|| address.to_string()));
            found.extend(holders);
        }
    }
    found.retain(|name| !devices.contains(&name.as_str()));
    (found, strangers)
}
