//! Each interface's first IPv4 address and its VRF, which is what a topology holds.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr};

use netsextant_analysis::DeviceState;
use netsextant_model::state::DEFAULT_VRF;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InterfaceAddress {
    pub interface: String,
    /// None where it is unassigned or unnumbered.
    pub address: Option<Ipv4Addr>,
    pub vrf: String,
}

impl InterfaceAddress {
    pub fn all_of(device: &DeviceState) -> Vec<Self> {
        let (shared, own): (Vec<_>, Vec<_>) = device.state.addresses.seen().iter().partition(|it| it.shared);
        let addressed = own.into_iter().chain(shared).map(|it| {
            let address = match it.address.addr() {
                IpAddr::V4(address) if !address.is_unspecified() && !address.is_loopback() => Some(address),
                _ => None,
            };
            Self { interface: it.interface.clone(), address, vrf: it.vrf.clone() }
        });
        let bare = device.state.interfaces.seen().iter().map(|it| Self {
            interface: it.interface.clone(),
            address: None,
            vrf: DEFAULT_VRF.into(),
        });
        let (mut all, mut seen) = (Vec::from_iter(addressed.chain(bare)), HashSet::new());
        all.sort_by_key(|it| it.address.is_none());
        // Junos's `ge-0/0/0` has no address of its own, yet is one with `ge-0/0/0.0`.
        all.retain(|it| seen.insert(device.identity(&it.interface)));
        all
    }
}
