//! A host's port, from a switch's tables as they once were.

use netsextant_model::mac::Mac;
use netsextant_model::state::{MacEntry, MacKind};

use crate::redundancy::is_peer_link;
use crate::{DeviceState, Fleet};

/// The entry of `mac`, with how many MACs its port had. None if that port led to a device of the inventory, whose
/// names `fleet` knows, other than the `owners` of the MAC.
pub fn port_at_the_edge<'a>(
    fleet: &Fleet,
    switch: &'a DeviceState,
    mac: Mac,
    owners: &[&str],
) -> Option<(&'a MacEntry, usize)> {
    let leads_inward = |port: &str| {
        let members = switch.members_of(port);
        let mut heard = switch.state.neighbors.seen().iter();
        switch.leads_into_fabric(port)
            || is_peer_link(switch, port)
            || heard.any(|it| {
                members.iter().any(|member| switch.is_same(member, &it.interface))
                    && fleet.resolve(&it.neighbor).is_some_and(|name| !owners.contains(&name))
            })
    };
    let learned = || switch.state.mac.seen().iter().filter(|it| it.kind != MacKind::Own);
    let entry = learned().find(|it| it.mac == mac && !leads_inward(&it.interface))?;
    Some((entry, learned().filter(|it| it.interface == entry.interface).count()))
}
