//! Each interface's first IPv4 address and its VRF, from each platform's summary.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use netsextant_core::interface::expand;
use serde_json::Value;

use crate::Read;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InterfaceAddress {
    pub interface: String,
    /// None where it is unassigned or unnumbered.
    pub address: Option<Ipv4Addr>,
    pub vrf: String,
}

/// How a platform is asked.
pub struct Source {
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

/// `show ip interface brief vrf all`.
pub(crate) fn nxos(outputs: &[&str]) -> Option<Vec<InterfaceAddress>> {
    let mut vrfs = outputs.first()?.split("IP Interface Status for VRF \"").skip(1).peekable();
    vrfs.peek()?;
    let mut all = Vec::new();
    for part in vrfs {
        let (vrf, rest) = part.split_once('"')?;
        let row = |words: Vec<&str>| {
            if let [name, address, _] = words[..] { Some(entry(name, address, vrf)) } else { None }
        };
        all.extend(table(rest, "Interface", "IP Address").into_iter().flatten().filter_map(row));
    }
    Some(all)
}

/// `show ip interface | json`.
pub(crate) fn eos(outputs: &[&str]) -> Option<Vec<InterfaceAddress>> {
    let reply: Value = serde_json::from_str(outputs.first()?).ok()?;
    let row = |(name, it): (&String, &Value)| {
        let address = it["interfaceAddress"]["primaryIp"]["address"].as_str().unwrap_or_default();
        entry(name, address, it["vrf"].as_str().unwrap_or("default"))
    };
    Some(reply["interfaces"].as_object()?.iter().map(row).collect())
}

/// `show interfaces routing-instance all terse`.
pub(crate) fn junos(outputs: &[&str]) -> Option<Vec<InterfaceAddress>> {
    let row = |words: Vec<&str>| match words[..] {
        [name, _, _, "inet", address, .., vrf] if !vrf.starts_with("__") => {
            Some(entry(name, address, if vrf == "master" { "default" } else { vrf }))
        }
        _ => None,
    };
    Some(table(outputs.first()?, "Interface", "Instance")?.filter_map(row).collect())
}

/// `show interface brief`, where further addresses stand alone on their lines.
pub(crate) fn frr(outputs: &[&str]) -> Option<Vec<InterfaceAddress>> {
    let mut all: Vec<InterfaceAddress> = Vec::new();
    for words in table(outputs.first()?, "Interface", "Addresses")? {
        if let [name, "up" | "down", vrf, ..] = words[..] {
            all.push(entry(name, "", vrf));
        }
        if let Some((it, last)) = all.last_mut().zip(words.last()) {
            it.address = it.address.or(entry("", last, "").address);
        }
    }
    Some(all)
}

/// `ip -json -details address`.
pub(crate) fn linux(outputs: &[&str]) -> Option<Vec<InterfaceAddress>> {
    let links: Vec<Value> = serde_json::from_str(outputs.first()?).ok()?;
    let row = |link: &Value| {
        let vrf = link["master"]
            .as_str()
            .filter(|_| link["linkinfo"]["info_slave_kind"] == "vrf")
            .unwrap_or("default");
        let addresses = link["addr_info"].as_array()?.iter().filter_map(|it| it["local"].as_str());
        let address = addresses.filter_map(|text| entry("", text, "").address).next();
        Some(InterfaceAddress {
            interface: link["ifname"].as_str()?.to_owned(),
            address,
            vrf: vrf.to_owned(),
        })
    };
    Some(links.iter().filter_map(row).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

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
