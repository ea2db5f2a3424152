//! One address on two devices, where that is not by design.

use netsextant_model::interface::is_one_of;
use netsextant_model::state::{Address, LinkState, is_link_local};

use super::{Examination, Kind, Place, Severity};
use crate::DeviceState;

/// Bridges within one host, and management ports: had those the same address, we could not have reached both.
const PRIVATE: [&str; 10] =
    ["docker", "virbr", "cni", "lxcbr", "br-", "management", "mgmt", "fxp", "em", "me0"];
const LOOPBACKS: [&str; 2] = ["lo", "dummy"];
const VLANS: [&str; 3] = ["vlan", "irb", "bvi"];
const VXLAN: [&str; 4] = ["nve", "vxlan", "vtep", "vni"];

impl<'a> Examination<'a> {
    pub(super) fn duplicate_addresses(&mut self) {
        for device in self.fleet.all() {
            for own in &device.state.addresses {
                let holders = self.rivals(own);
                let is_first = holders.first().is_some_and(|(_, first)| std::ptr::eq(*first, own));
                let is_on_several = holders.iter().any(|(other, _)| other.name != device.name);
                if !is_first || !is_on_several || self.is_by_design(&holders) {
                    continue;
                }
                let (address, devices) =
                    (own.address.addr(), holders.iter().map(|(it, _)| it.name.clone()).collect());
                let place = Place { name: format!("{address} in vrf {}", own.vrf), devices };
                for (holder, it) in &holders {
                    let evidence = format!("{} {} has {}", holder.name, it.interface, it.address);
                    let symptom = (Kind::DuplicateAddress, Severity::Critical);
                    self.report(place.clone(), symptom, evidence, format!("locate address={address}"));
                }
            }
        }
    }

    fn rivals(&self, own: &Address) -> Vec<(&'a DeviceState, &'a Address)> {
        let counts = |it: &Address| {
            it.vrf == own.vrf
                && it.state == LinkState::Up
                && !it.shared
                && !is_one_of(&PRIVATE, &it.interface)
        };
        match counts(own) && !is_link_local(own.address.addr()) {
            true => self.fleet.holders(own.address.addr()).filter(|(_, it)| counts(it)).collect(),
            false => Vec::new(),
        }
    }

    fn is_by_design(&self, holders: &[(&DeviceState, &Address)]) -> bool {
        // An anycast address stands beside a loopback address that is the device's alone.
        let is_anycast = |(device, it): &(&DeviceState, &Address)| {
            let mut loopbacks =
                device.state.addresses.iter().filter(|other| is_one_of(&LOOPBACKS, &other.interface));
            let is_unique = |other: &Address| {
                other.address.addr().is_ipv6() == it.address.addr().is_ipv6() && self.rivals(other).len() == 1
            };
            is_one_of(&LOOPBACKS, &it.interface) && loopbacks.any(is_unique)
        };
        let is_a_gateway = |(device, it): &(&DeviceState, &Address)| {
            is_one_of(&VLANS, &it.interface)
                && device.state.interfaces.iter().any(|port| is_one_of(&VXLAN, &port.interface))
        };
        // As on each pair's peer link: the link's other address is repeated just as often.
        let (_, first) = holders[0];
        let is_a_reused_link = first.far_end().is_some_and(|host| {
            self.fleet.holders(host).filter(|(_, it)| it.vrf == first.vrf).count() == holders.len()
        });
        let macs: Vec<_> = holders.iter().map(|(device, it)| device.port(&it.interface)?.mac).collect();
        let shares_a_mac = macs.iter().all(|mac| mac.is_some() && *mac == macs[0]);
        shares_a_mac || is_a_reused_link || holders.iter().all(is_anycast) || holders.iter().all(is_a_gateway)
    }
}
