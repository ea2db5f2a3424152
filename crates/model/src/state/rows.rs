//! One type for each table's row. Field names are the public column names, and are stored in snapshots.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::mac::Mac;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub hostname: Option<String>,
    pub model: Option<String>,
    pub version: Option<String>,
    /// A stack or a cluster has several.
    pub serials: Vec<String>,
    pub uptime_seconds: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkState {
    Up,
    #[default]
    Down,
    /// By its configuration.
    Shut,
}

impl LinkState {
    pub fn of(is_enabled: bool, is_up: bool) -> Self {
        match (is_enabled, is_up) {
            (false, _) => Self::Shut,
            (true, false) => Self::Down,
            (true, true) => Self::Up,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Port {
    pub interface: String,
    pub state: LinkState,
    /// Without the Ethernet header, which IOS XR and Junos count.
    pub mtu: Option<u32>,
    pub speed_mbps: Option<u64>,
    pub duplex: Option<String>,
    pub mac: Option<Mac>,
    pub in_packets: Option<u64>,
    pub out_packets: Option<u64>,
    pub in_errors: Option<u64>,
    pub out_errors: Option<u64>,
    /// Why it is down, in the device's words.
    pub reason: Option<String>,
    pub description: Option<String>,
}

impl Port {
    /// Why a bridge that nothing has joined is down.
    pub const NO_MEMBERS: &str = "no members";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub vrf: String,
    pub interface: String,
    /// With its host bits.
    pub address: IpNet,
    pub state: LinkState,
    pub ip_mtu: Option<u32>,
    /// Meant to be on several devices.
    pub shared: bool,
}

impl Address {
    /// The other end's address, on a subnet made for two: a /30, /31, /126 or /127.
    pub fn far_end(&self) -> Option<IpAddr> {
        let net = self.address;
        let is_for_two = (1..=2).contains(&(net.max_prefix_len() - net.prefix_len()));
        // A /126's ends are ::1 and ::2, as a /30's are.
        let skipped = usize::from(net.prefix_len() == 126);
        net.hosts().take_while(|_| is_for_two).skip(skipped).find(|host| *host != net.addr())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Neighbor {
    pub interface: String,
    pub neighbor: String,
    pub neighbor_interface: Option<String>,
    pub protocol: String,
}

/// One member of a port-channel, or a port-channel that has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lag {
    pub lag: String,
    pub lag_state: Option<LinkState>,
    pub member: Option<String>,
    pub member_state: Option<String>,
}

impl Lag {
    pub const BUNDLED: &str = "bundled";
    pub const STANDBY: &str = "standby";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vlan {
    pub vlan: u16,
    pub name: Option<String>,
    pub state: Option<String>,
    pub interfaces: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BgpPeer {
    pub vrf: String,
    /// An address, or the interface of an unnumbered session.
    pub peer: String,
    pub remote_as: Option<u32>,
    pub local_as: Option<u32>,
    pub state: String,
    /// Accepted, over all address families.
    pub prefixes: Option<u64>,
    /// In this state. Devices round it down, by as much as a week.
    pub for_seconds: Option<u64>,
    pub reason: Option<String>,
}

impl BgpPeer {
    pub const ESTABLISHED: &str = "established";
    pub const SHUT: &str = "shut";
}

/// The state of an interface that sends hellos and hears none.
pub const NO_NEIGHBOR: &str = "no-neighbor";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OspfNeighbor {
    pub vrf: String,
    pub version: u8,
    pub interface: String,
    pub router_id: Option<String>,
    pub address: Option<IpAddr>,
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IsisNeighbor {
    pub vrf: String,
    pub interface: String,
    pub neighbor: Option<String>,
    pub level: Option<String>,
    pub state: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Igp {
    Ospf,
    Ospf3,
    Isis,
}

impl fmt::Display for Igp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["OSPF", "OSPFv3", "IS-IS"][*self as usize])
    }
}

/// An interface that is up and sends hellos. A neighbour whose settings differ is in no table at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IgpInterface {
    pub igp: Igp,
    pub interface: String,
    pub is_point_to_point: bool,
    pub area: Option<String>,
    pub hello: Option<u32>,
    pub dead: Option<u32>,
}

/// ARP or IPv6 neighbour discovery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArpEntry {
    pub vrf: String,
    pub address: IpAddr,
    /// None where it was asked for and did not answer.
    pub mac: Option<Mac>,
    pub interface: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MacEntry {
    /// Its number; or the name of the VLAN or bridge, where no number is given.
    pub vlan: Option<String>,
    pub mac: Mac,
    pub interface: String,
    pub kind: MacKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MacKind {
    Dynamic,
    Static,
    /// The device's own.
    Own,
}

/// Only a route that is in use, with the next hops that are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub vrf: String,
    pub prefix: IpNet,
    pub protocol: String,
    pub distance: Option<u32>,
    pub metric: Option<u64>,
    pub next_hops: Vec<NextHop>,
    /// The distant next hop that the device has resolved into `next_hops`.
    pub through: Option<IpAddr>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NextHop {
    pub action: Action,
    pub address: Option<IpAddr>,
    pub interface: Option<String>,
    /// Where it lies in another VRF than its route.
    pub vrf: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    #[default]
    Forward,
    Discard,
    /// To the device itself.
    Receive,
    /// Under a label, or in VXLAN.
    Tunnel,
}

impl NextHop {
    pub fn of(action: Action) -> Self {
        Self { action, ..Self::default() }
    }
}

impl fmt::Display for NextHop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = [None, Some("discard"), Some("receive"), Some("tunnel")][self.action as usize];
        let words = [
            action.map(String::from),
            self.interface.clone(),
            self.address.map(|address| address.to_string()),
            self.vrf.as_ref().map(|vrf| format!("in vrf {vrf}")),
        ];
        f.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

impl Route {
    pub fn table_name(&self) -> String {
        super::Scope::name_of(&self.vrf, self.prefix.addr().is_ipv6())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_subnet_for_two_has_a_far_end() {
        let far = |own: &str| Address { address: own.parse().unwrap(), ..Address::default() }.far_end();
        for (own, other) in [
            ("10.0.0.1/30", "10.0.0.2"),
            ("10.0.0.1/31", "10.0.0.0"),
            ("fd00::1/126", "fd00::2"),
            ("fd00::2/126", "fd00::1"),
            ("fd00::/127", "fd00::1"),
        ] {
            assert_eq!(far(own), other.parse().ok());
        }
        assert_eq!([far("10.0.0.1/29"), far("10.0.0.1/32"), far("fd00::1/64")], [None; 3]);
    }
}
