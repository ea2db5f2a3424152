//! Where devices were left out, whether a host's place stands without them, and what leads to those that could change it.

use std::collections::{BTreeSet, HashSet};

use netsextant_model::mac::Mac;
use netsextant_model::state::{ArpEntry, LinkState, MacKind};

use super::Sought;
use crate::leads::{Lead, Open};
use crate::redundancy::{member_on, peering_of};
use crate::{DeviceState, Fleet};

/// `macs` are those that the address has, and `is_found` says that a port or an owner was found for it.
pub fn look_further(
    fleet: &Fleet,
    sought: Sought,
    arp: &[(&DeviceState, &ArpEntry)],
    macs: &BTreeSet<Mac>,
    is_found: bool,
) {
    let leads = &fleet.leads;
    sought.leads().into_iter().for_each(|lead| leads.add(lead));
    arp.iter().for_each(|(_, entry)| leads.add(Lead::Subnet(entry.address)));
    macs.iter().flat_map(|mac| [Lead::Edge(*mac), Lead::Owner(*mac)]).for_each(|lead| leads.add(lead));
    let is_learned = || {
        let mut entries = fleet.all().flat_map(|device| device.state.mac.seen());
        entries.any(|it| macs.contains(&it.mac) && it.kind != MacKind::Own)
    };
    let has_a_gateway = |address| {
        let mut own = fleet.all().flat_map(|device| device.state.addresses.seen());
        own.any(|it| it.address.contains(address) && it.state == LinkState::Up)
    };
    leads.leave_open(match &sought {
        Sought::Ip(_) if is_found => Open::Nothing,
        Sought::Mac(_) if is_found && !arp.is_empty() => Open::Nothing,
        Sought::Mac(_) if is_found => Open::Detail,
        // Its gateway has not heard of it, or has forgotten its port.
        Sought::Ip(address) if has_a_gateway(address) && !is_learned() => Open::Detail,
        _ => Open::Verdict,
    });
}

/// For a port on which the MAC was learned. `unexplained` are its MACs, if it has several and nothing tells what is there.
pub fn look_behind(fleet: &Fleet, device: &DeviceState, port: &str, unexplained: Option<&HashSet<Mac>>) {
    let leads = &fleet.leads;
    if let Some(macs) = unexplained {
        macs.iter().for_each(|mac| leads.add(Lead::Owner(*mac)));
        // Where the switch hears others, a further switch on this port would most likely be heard too.
        leads.leave_open(if device.state.neighbors.seen().is_empty() { Open::Verdict } else { Open::Detail });
    }
    if device.leads_into_fabric(port) {
        let vteps = device.state.vxlan.seen().iter().flat_map(|it| it.remote_vteps());
        vteps.for_each(|vtep| leads.add_last_resort(Lead::Holder(*vtep)));
    }
    let Some(link) = member_on(device, port) else { return };
    let peering = peering_of(device);
    peering
        .into_iter()
        .chain([link])
        .flat_map(|it| &it.peers)
        .for_each(|peer| leads.add(Lead::Holder(*peer)));
    let peer_link =
        peering.and_then(|it| it.interface.as_deref()).map(|it| device.members_of(it)).unwrap_or_default();
    for heard in device.state.neighbors.seen() {
        if peer_link.iter().any(|member| device.is_same(member, &heard.interface)) {
            fleet.follow(&heard.neighbor);
        }
    }
}

impl Sought {
    /// Where a search for it starts. The first is the device whose own it may be.
    pub fn leads(self) -> [Lead; 3] {
        match self {
            Self::Ip(address) => [Lead::Holder(address), Lead::Subnet(address), Lead::AddressInArp(address)],
            Self::Mac(mac) => [Lead::Owner(mac), Lead::Edge(mac), Lead::MacInArp(mac)],
        }
    }
}
