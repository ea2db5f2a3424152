use std::fmt;

use ipnet::IpNet;
use netsextant_model::interface::InterfaceKind;
use netsextant_model::state::{Address, LinkState, Table, is_link_local};

use crate::checks::{Check, Network, NextStep, Place, Severity, Symptom};
use crate::{DeviceState, End, Fleet};

pub struct DuplicateAddress;

impl Check for DuplicateAddress {
    const ID: &str = "duplicate-address";
    const TITLE: &str = "duplicate address";
    const ABOUT: &str = "One address is up on two devices in the same VRF. It is left out if it is virtual, \
        has one MAC everywhere, or is an anycast loopback or a VXLAN gateway. So is one on management or \
        container ports, or on a peer link whose subnet is reused.";
    const SUBJECT: Option<&str> = Some("addresses");
    const NEEDS: &[Table] = &[Table::Addresses];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            for own in device.state.addresses.seen() {
                let holders = rivals(network.fleet, device, own);
                let is_first = holders.first().is_some_and(|(_, first)| std::ptr::eq(*first, own));
                let is_on_several = holders.iter().any(|(other, _)| other.name != device.name);
                if !is_first || !is_on_several || is_by_design(network.fleet, &holders) {
                    continue;
                }
                let address = own.address.addr();
                let devices = holders.iter().map(|(it, _)| it.name.clone()).collect();
                let place = Place { name: format!("{address} in vrf {}", own.vrf), devices };
                symptoms.extend(holders.iter().map(|(holder, it)| Symptom {
                    place: place.clone(),
                    severity: Severity::Critical,
                    evidence: Evidence {
                        at: End { device: holder.name.clone(), interface: it.interface.clone() },
                        address: it.address,
                    },
                    next: NextStep::Locate(address),
                }));
            }
        }
        symptoms
    }
}

type Holder<'a> = (&'a DeviceState, &'a Address);

/// All that have `own`'s address where it matters, `own` among them.
fn rivals<'a>(fleet: &'a Fleet, device: &DeviceState, own: &Address) -> Vec<Holder<'a>> {
    let counts = |(device, it): &Holder| {
        // Had two management ports the same address, we could not have reached both.
        let is_private =
            matches!(device.kind_of(&it.interface), InterfaceKind::Management | InterfaceKind::HostBridge);
        it.vrf == own.vrf && it.state == LinkState::Up && !it.shared && !is_private
    };
    if !counts(&(device, own)) || is_link_local(own.address.addr()) {
        return Vec::new();
    }
    fleet.holders(own.address.addr()).filter(counts).collect()
}

fn is_by_design(fleet: &Fleet, holders: &[Holder]) -> bool {
    // An anycast address stands beside a loopback address that is the device's alone.
    let is_anycast = |(device, it): &Holder| {
        let is_on_a_loopback =
            |address: &Address| device.kind_of(&address.interface) == InterfaceKind::Loopback;
        let is_unique = |other: &Address| {
            other.address.addr().is_ipv6() == it.address.addr().is_ipv6()
                && rivals(fleet, device, other).len() == 1
        };
        is_on_a_loopback(it)
            && device.state.addresses.seen().iter().any(|other| is_on_a_loopback(other) && is_unique(other))
    };
    let is_a_gateway = |(device, it): &Holder| {
        let mut ports = device.state.interfaces.seen().iter();
        device.kind_of(&it.interface) == InterfaceKind::Vlan
            && ports.any(|port| device.kind_of(&port.interface) == InterfaceKind::Vxlan)
    };
    // As on each pair's peer link: the link's other address is repeated just as often.
    let (_, first) = holders[0];
    let is_a_reused_link = first.far_end().is_some_and(|host| {
        fleet.holders(host).filter(|(_, it)| it.vrf == first.vrf).count() == holders.len()
    });
    let macs: Vec<_> = holders.iter().map(|(device, it)| device.port(&it.interface)?.mac).collect();
    let shares_a_mac = macs.iter().all(|mac| mac.is_some() && *mac == macs[0]);
    shares_a_mac || is_a_reused_link || holders.iter().all(is_anycast) || holders.iter().all(is_a_gateway)
}

pub struct Evidence {
    at: End,
    address: IpNet,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} has {}", self.at, self.address)
    }
}
