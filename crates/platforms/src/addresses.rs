//! For lab discovery: each interface's first IPv4 address and its VRF. They come from the state tables, but
//! on IOS and IOS XR from the summaries that Network Lab MCP asks for, which a lab's AAA rules may name.

use std::collections::{HashMap, HashSet};
use std::net::Ipv4Addr;

use netsextant_model::interface::{Interface, expand};
use netsextant_model::state::{DEFAULT_VRF, State};

use crate::Read;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InterfaceAddress {
    pub interface: String,
    /// None where it is unassigned or unnumbered.
    pub address: Option<Ipv4Addr>,
    pub vrf: String,
}

impl InterfaceAddress {
    pub fn all_of(state: &State) -> Vec<Self> {
        let (shared, own): (Vec<_>, Vec<_>) = state.addresses.iter().partition(|it| it.shared);
        let addressed =
            own.into_iter().chain(shared).map(|it| entry(&it.interface, &it.address.to_string(), &it.vrf));
        let bare = state.interfaces.iter().map(|it| entry(&it.interface, "", DEFAULT_VRF));
        let (mut all, mut seen) = (Vec::from_iter(addressed.chain(bare)), HashSet::new());
        all.sort_by_key(|it| it.address.is_none());
        // Junos's `ge-0/0/0` has no address of its own, yet is one with `ge-0/0/0.0`.
        all.retain(|it| seen.insert(Interface::parse(&it.interface).ok_or_else(|| it.interface.clone())));
        all
    }
}

pub struct Summary {
    pub reads: fn() -> Vec<Read>,
    /// Takes one output for each read. None if they are not understood.
    pub parse: fn(&[&str]) -> Option<Vec<InterfaceAddress>>,
}

fn entry(interface: &str, address: &str, vrf: &str) -> InterfaceAddress {
    let address = address.split('/').next().and_then(|host| host.parse().ok());
    let address = address.filter(|it: &Ipv4Addr| !it.is_unspecified() && !it.is_loopback());
    InterfaceAddress { interface: expand(interface), address, vrf: vrf.to_owned() }
}

/// The words of each line below the header that starts with `first` and holds `other`.
fn table<'a>(
    text: &'a str,
    first: &str,
    other: &str,
) -> Option<impl Iterator<Item = Vec<&'a str>> + use<'a>> {
    let header =
        text.lines().position(|line| line.trim_start().starts_with(first) && line.contains(other))?;
    Some(text.lines().skip(header + 1).map(|line| line.split_whitespace().collect()))
}

/// `show vrf`, and `show ip interface brief`.
pub(crate) fn ios(outputs: &[&str]) -> Option<Vec<InterfaceAddress>> {
    let [vrfs, brief] = outputs else { return None };
    let (mut vrf_of, mut vrf) = (HashMap::new(), "");
    if !vrfs.trim().is_empty() {
        for words in table(vrfs, "Name", "Interfaces")?.take_while(|words| words.first() != Some(&"Platform"))
        {
            if let [name, _, ..] = words[..] {
                vrf = name;
            }
            vrf_of.extend(words.last().map(|last| (expand(last), vrf)));
        }
    }
    let row = |words: Vec<&str>| match words[..] {
        [name, address, _, _, _, ..] => {
            Some(entry(name, address, vrf_of.get(&expand(name)).unwrap_or(&"default")))
        }
        _ => None,
    };
    Some(table(brief, "Interface", "IP-Address")?.filter_map(row).collect())
}

/// `show ipv4 interface brief`.
pub(crate) fn iosxr(outputs: &[&str]) -> Option<Vec<InterfaceAddress>> {
    let row = |words: Vec<&str>| {
        if let [name, address, _, _, .., vrf] = words[..] { Some(entry(name, address, vrf)) } else { None }
    };
    Some(table(outputs.first()?, "Interface", "Vrf-Name")?.filter_map(row).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_address_counts_where_an_interface_has_no_other() {
        let row = |interface: &str, address: &str, shared| netsextant_model::state::Address {
            vrf: DEFAULT_VRF.into(),
            interface: interface.into(),
            address: address.parse().unwrap(),
            shared,
            ..Default::default()
        };
        let rows = [
            row("eth1", "10.0.0.1/30", true),
            row("Vlan9", "10.9.0.1/24", true),
            row("Vlan9", "10.9.0.2/24", false),
        ];
        let addresses = rows.into();
        let expected = [entry("Vlan9", "10.9.0.2", "default"), entry("eth1", "10.0.0.1", "default")];
        assert_eq!(InterfaceAddress::all_of(&State { addresses, ..State::default() }), expected);
    }

    #[test]
    fn ios_joins_vrfs_to_addresses_by_their_full_names() {
        let vrfs = "  Name   Default RD   Protocols   Interfaces\n  idle   1:1\n  red    <not set>    ipv4,ipv6   Gi0/1\n     Vl9\n";
        let brief = "Interface  IP-Address  OK? Method Status  Protocol\nGigabitEthernet0/1 10.0.0.1 YES NVRAM up up\n\
            Vlan9 unassigned YES unset administratively down down\nLoopback0 10.9.9.9 YES NVRAM up up";
        let expected = [
            entry("GigabitEthernet0/1", "10.0.0.1", "red"),
            entry("Vlan9", "", "red"),
            entry("Loopback0", "10.9.9.9", "default"),
        ];
        assert_eq!(ios(&[vrfs, brief]).unwrap(), expected);
        assert_eq!(ios(&["Something else", brief]), None);
    }
}
