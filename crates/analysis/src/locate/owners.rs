//! The devices whose own address or MAC is sought, and why several may have it.

use std::collections::BTreeSet;
use std::net::IpAddr;

use netsextant_model::mac::Mac;
use netsextant_model::names::list_at_most;
use netsextant_model::state::{Address, VirtualAddress};
use serde_json::json;

use crate::redundancy::{is_anycast_gateway, mlag_peer, routers_of};
use crate::{Conclusion, DeviceState, End, Fleet};

const MOST_NAMES: usize = 10;

#[derive(Default)]
pub struct Owners<'a> {
    pub devices: Vec<&'a DeviceState>,
    pub macs: BTreeSet<Mac>,
    /// It is meant to be on all of them.
    pub is_shared: bool,
}

fn listed(words: impl Iterator<Item = String>) -> String {
    let words: Vec<String> = words.collect();
    list_at_most(&words.iter().map(String::as_str).collect::<Vec<_>>(), MOST_NAMES)
}

pub fn of_address<'a>(fleet: &'a Fleet, address: IpAddr, conclusion: &mut Conclusion) -> Owners<'a> {
    let (holders, routers): (Vec<_>, _) = (fleet.holders(address).collect(), routers_of(fleet, address));
    for (device, it) in &holders {
        conclusion
            .rows
            .push(json!({"role": "owner", "device": device.name, "interface": it.interface, "vrf": it.vrf}));
    }
    let vrfs: BTreeSet<&str> = holders
        .iter()
        .map(|(_, it)| it.vrf.as_str())
        .chain(routers.iter().map(|(_, it)| it.vrf.as_str()))
        .collect();
    let mut owners = Owners { is_shared: vrfs.len() == 1, ..Owners::default() };
    for vrf in vrfs {
        let mut holders: Vec<_> = holders.iter().copied().filter(|(_, it)| it.vrf == vrf).collect();
        let routers: Vec<_> = routers.iter().copied().filter(|(_, it)| it.vrf == vrf).collect();
        holders.retain(|(device, _)| routers.iter().all(|(router, _)| router.name != device.name));
        owners.add_routers(&address.to_string(), &routers, conclusion);
        let is_beside_anycast =
            routers.iter().any(|(_, it)| it.group.is_none()) && holders.iter().all(|(it, _)| it.is_a_vtep());
        let kind = match () {
            _ if holders.is_empty() => continue,
            _ if is_beside_anycast || is_anycast_gateway(&holders) => Some("an anycast gateway"),
            _ => is_a_pairs_vtep(fleet, &holders).then_some("the VTEP address of an MLAG pair"),
        };
        owners.devices.extend(holders.iter().map(|(device, _)| *device));
        if let Some(kind) = kind {
            let places =
                listed(holders.iter().map(|(device, it)| End::of(device, &it.interface).to_string()));
            conclusion.say(format!("{address} is {kind} in vrf {vrf}, on {places}"));
            continue;
        }
        owners.is_shared = false;
        for (device, it) in &holders {
            conclusion
                .say(format!("{address} is {}'s own address, on {} in vrf {vrf}", device.name, it.interface));
            owners
                .macs
                .extend(device.port(&it.interface).and_then(|port| port.mac).filter(|mac| !mac.is_zero()));
        }
    }
    owners
}

fn is_a_pairs_vtep(fleet: &Fleet, holders: &[(&DeviceState, &Address)]) -> bool {
    let [(one, own), (other, _)] = holders else { return false };
    one.has_vtep_address(own.address.addr())
        && mlag_peer(fleet, one).is_some_and(|peer| peer.name == other.name)
}

pub fn of_mac<'a>(fleet: &'a Fleet, mac: Mac, conclusion: &mut Conclusion) -> Owners<'a> {
    let mut owners = Owners { macs: [mac].into(), ..Owners::default() };
    for device in fleet.all() {
        let ports: Vec<&str> = device
            .state
            .interfaces
            .seen()
            .iter()
            .filter(|it| it.mac == Some(mac))
            .map(|it| &*it.interface)
            .collect();
        if let Some(first) = ports.first() {
            conclusion.say(format!("{mac} is {}'s own, on {}", device.name, list_at_most(&ports, 5)));
            conclusion
                .rows
                .push(json!({"role": "owner", "device": device.name, "interface": first, "mac": mac}));
            owners.devices.push(device);
        }
    }
    let rows = fleet.all().flat_map(|device| device.state.fhrp.seen().iter().map(move |it| (device, it)));
    let routers: Vec<_> = rows.filter(|(_, it)| it.mac == Some(mac)).collect();
    owners.add_routers(&mac.to_string(), &routers, conclusion);
    owners
}

impl<'a> Owners<'a> {
    fn add_routers(
        &mut self,
        sought: &str,
        routers: &[(&'a DeviceState, &VirtualAddress)],
        conclusion: &mut Conclusion,
    ) {
        let Some((_, first)) = routers.first() else { return };
        let place = |device: &DeviceState, it: &VirtualAddress| End::of(device, &it.interface).to_string();
        conclusion.say(match first.group {
            None => format!(
                "{sought} is an anycast gateway in vrf {}, on {}",
                first.vrf,
                listed(routers.iter().map(|(device, it)| place(device, it)))
            ),
            Some(_) => {
                let states = listed(
                    routers.iter().map(|(device, it)| format!("{} is {}", place(device, it), it.state)),
                );
                format!("{sought} is the virtual address of {} in vrf {}: {states}", first.title(), first.vrf)
            }
        });
        for (device, it) in routers {
            conclusion.rows.push(json!({"role": "gateway", "device": device.name, "interface": it.interface, "vrf": it.vrf, "state": it.state}));
            self.devices.push(device);
        }
    }

    pub fn has(&self, device: &str) -> bool {
        self.devices.iter().any(|it| it.name == device)
    }
}
