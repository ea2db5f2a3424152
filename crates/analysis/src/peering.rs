//! Which of several devices with one address is at the other end of a link, as their BGP sessions tell.

use std::net::IpAddr;

use netsextant_model::state::{BgpPeer, BgpState, Table};

use crate::DeviceState;

/// One end of a link: a device, and the VRF and address that it has there.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub device: &'a DeviceState,
    pub vrf: &'a str,
    pub address: IpAddr,
}

impl Side<'_> {
    fn session_with(&self, other: &Side) -> Option<&BgpPeer> {
        let peer = other.address.to_string();
        let mut sessions = self.device.state.bgp.seen().iter();
        sessions.find(|it| it.state == BgpState::Established && it.vrf == self.vrf && it.peer == peer)
    }

    /// Whether the peer's own session could be of this side.
    fn fits(&self, session: &BgpPeer) -> bool {
        let ids = self.device.state.details.router_ids.iter().filter(|it| it.protocol == Table::Bgp);
        let own_ids: Vec<_> = ids.filter(|it| it.vrf == self.vrf).map(|it| it.id).collect();
        own_ids.is_empty() || session.router_id.is_none_or(|id| own_ids.contains(&id))
    }
}

/// Whether the two have one established session. False if they can't be each other's peers, and None if neither
/// has a session with the other's address, or one could not be read.
pub fn are_peers(one: Side, other: Side) -> Option<bool> {
    match (one.session_with(&other), other.session_with(&one)) {
        (Some(mine), Some(theirs)) => {
            let agrees = |near: &BgpPeer, far: &BgpPeer| {
                far.has_process_as
                    || near.remote_as.zip(far.local_as).is_none_or(|(expected, real)| expected == real)
            };
            Some(other.fits(mine) && one.fits(theirs) && agrees(mine, theirs) && agrees(theirs, mine))
        }
        (Some(_), None) => other.device.state.bgp.is_complete().then_some(false),
        (None, Some(_)) => one.device.state.bgp.is_complete().then_some(false),
        (None, None) => None,
    }
}
