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
