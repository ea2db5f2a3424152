//! Where a route sends a packet.

use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NextHop {
    pub action: Action,
    pub address: Option<IpAddr>,
    pub interface: Option<String>,
    /// Where it lies in another VRF than its route.
    pub vrf: Option<String>,
    /// What a path needs to follow a tunnel. It is no column, and is not stored.
    #[serde(skip)]
    pub tunnel: Option<Tunnel>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tunnel {
    pub encapsulation: Encapsulation,
    /// Where the device tells it.
    pub far_end: Option<IpAddr>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encapsulation {
    Vxlan {
        vni: Option<u32>,
    },
    /// Top first. A hop with no interface has only the labels of its VPN, where the device tells them.
    Mpls {
        labels: Vec<u32>,
    },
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

    pub fn in_vxlan(self, vni: Option<u32>, far_end: Option<IpAddr>) -> Self {
        self.in_tunnel(Encapsulation::Vxlan { vni }, far_end)
    }

    pub fn under_labels(self, mut labels: Vec<u32>, far_end: Option<IpAddr>) -> Self {
        labels.retain(|label| *label != super::IMPLICIT_NULL);
        self.in_tunnel(Encapsulation::Mpls { labels }, far_end)
    }

    /// An IPv6 route gives an IPv4 end as `::ffff:10.0.0.1`.
    fn in_tunnel(self, encapsulation: Encapsulation, far_end: Option<IpAddr>) -> Self {
        let tunnel = Tunnel { encapsulation, far_end: far_end.map(|it| it.to_canonical()) };
        Self { action: Action::Tunnel, tunnel: Some(tunnel), ..self }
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
