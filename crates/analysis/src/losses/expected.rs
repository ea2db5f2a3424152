//! A loss that a change is meant to cause: `DEVICE bgp|ospf|isis|link|route|vni KEY`.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;
use netsextant_model::names::excerpt;
use netsextant_model::state::{DEFAULT_VRF, Table, Vrf};
use serde::{Deserialize, Serialize};

use super::Tracked;

/// As a key: all of its kind, whether or not that can be read.
const ALL: &str = "*";
const MEANWHILE: &str = "meanwhile";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Link,
    Bgp,
    Ospf,
    Isis,
    Route,
    Vni,
}

impl Kind {
    /// Causes come before what they cause.
    pub const ALL: [Self; 6] = [Self::Link, Self::Bgp, Self::Ospf, Self::Isis, Self::Route, Self::Vni];
    /// Those that have a table of their own, which must be read whole.
    pub const IN_TABLES: [Self; 5] = [Self::Link, Self::Bgp, Self::Ospf, Self::Isis, Self::Route];

    pub fn name(self) -> &'static str {
        ["link", "bgp", "ospf", "isis", "route", "vni"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        ["link", "BGP session", "OSPF neighbour", "IS-IS neighbour", "route", "VNI"][self as usize]
    }

    pub fn table(self) -> Table {
        [Table::Interfaces, Table::Bgp, Table::Ospf, Table::Isis, Table::Routes, Table::Bgp][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Expected {
    pub device: String,
    kind: Kind,
    key: String,
    /// None for any.
    vrf: Option<String>,
    /// It must be back once all the devices are changed.
    pub is_temporary: bool,
}

impl Expected {
    /// A device's name may hold spaces.
    pub fn parse(text: &str) -> Result<Self, String> {
        let wrong = |why: &str| format!("`{}` in `expect_loss` {why}", excerpt(text, 100));
        let mut words: Vec<&str> = text.split_whitespace().collect();
        let is_temporary = words.pop_if(|last| last.eq_ignore_ascii_case(MEANWHILE)).is_some();
        let (words, vrf) = match &words[..] {
            [start @ .., "vrf", vrf] => {
                (start, Some(Vrf::parse(vrf).ok_or_else(|| wrong("names no VRF"))?.to_string()))
            }
            words => (words, None),
        };
        let form = || {
            wrong("is not of the form `DEVICE bgp|ospf|isis|link|route|vni KEY`, such as `r1 bgp 10.0.0.2`")
        };
        let [device @ .., kind, key] = words else { return Err(form()) };
        let kind =
            Kind::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(kind) && !device.is_empty());
        let (kind, address) = (kind.ok_or_else(form)?, key.parse::<IpAddr>().ok());
        let key = match kind {
            _ if key.len() > 128 || !key.chars().all(|c| c.is_ascii_graphic()) => return Err(form()),
            Kind::Route if *key != ALL => {
                let prefix = key.parse::<IpNet>().ok().or(address.map(IpNet::from));
                prefix.ok_or_else(|| wrong("needs a prefix, such as `10.1.0.0/24`"))?.trunc().to_string()
            }
            Kind::Vni if *key != ALL => {
                key.parse::<u32>().map_err(|_| wrong("needs a VNI's number"))?.to_string()
            }
            _ => address.map_or_else(|| (*key).to_owned(), |address| address.to_string()),
        };
        Ok(Self { device: device.join(" "), kind, key, vrf, is_temporary })
    }

    pub fn is_all_of(&self, device: &str, kind: Kind) -> bool {
        self.device == device && self.kind == kind && self.key == ALL && self.vrf.is_none()
    }

    /// An OSPF or IS-IS neighbour may also be named by its address or by our interface.
    pub(super) fn names(&self, tracked: &Tracked) -> bool {
        let is_adjacency = matches!(tracked.kind, Kind::Ospf | Kind::Isis);
        let is_key = self.key == ALL
            || self.key.eq_ignore_ascii_case(&tracked.key)
            || ((is_adjacency || tracked.kind == Kind::Link)
                && tracked.ports.iter().any(|port| tracked.names.is_same(port, &self.key)))
            || (is_adjacency && tracked.addresses.iter().any(|address| address.to_string() == self.key));
        self.device == tracked.device
            && self.kind == tracked.kind
            && is_key
            && self.vrf.as_ref().is_none_or(|it| *it == tracked.vrf)
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.device, self.kind.name(), self.key)?;
        self.vrf.iter().try_for_each(|vrf| write!(f, " vrf {vrf}"))?;
        if self.is_temporary {
            write!(f, " {MEANWHILE} (it must be back once all the devices are changed)")?;
        }
        match (self.key == ALL, self.kind) {
            (true, Kind::Link) => f.write_str(" (all of them: as a neighbour, it may go out of reach)"),
            (true, _) => f.write_str(" (all of them: they are not checked)"),
            (false, _) => Ok(()),
        }
    }
}

impl Tracked {
    /// What would declare its loss.
    pub(super) fn entry(&self) -> String {
        let vrf = if self.vrf == DEFAULT_VRF { String::new() } else { format!(" vrf {}", self.vrf) };
        format!("{} {} {}{vrf}", self.device, self.kind.name(), self.key)
    }
}
