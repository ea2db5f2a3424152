//! What a device is doing now, in one shape for every platform.

mod compare;
mod overlay;
mod rows;
mod scope;
mod table;
mod tidy;

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

pub use self::compare::{Difference, compare};
pub use self::overlay::{FamilyCount, Vni};
pub use self::rows::*;
pub use self::scope::{Scope, Vrf};
pub use self::table::{Row, Table, cell, rough_time};
pub use self::tidy::is_internal;

pub const DEFAULT_VRF: &str = "default";
/// A larger routing table is counted, not listed. One row in a hundred of it comes and goes by itself.
pub const INTERNET_SIZED: u64 = 20_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// A table that is not here was not asked for.
    pub status: BTreeMap<Table, Status>,
    /// Its start and its end, in seconds since 1970.
    pub read_during: [i64; 2],
    pub facts: Facts,
    pub interfaces: Vec<Port>,
    pub addresses: Vec<Address>,
    pub neighbors: Vec<Neighbor>,
    pub lags: Vec<Lag>,
    pub vlans: Vec<Vlan>,
    pub bgp: Vec<BgpPeer>,
    pub ospf: Vec<OspfNeighbor>,
    pub isis: Vec<IsisNeighbor>,
    pub arp: Vec<ArpEntry>,
    pub mac: Vec<MacEntry>,
    pub routes: Vec<Route>,
    #[serde(rename = "speakers")]
    pub igp_interfaces: Vec<IgpInterface>,
    /// By interface, for those outside the default VRF.
    pub vrfs: BTreeMap<String, String>,
    /// The sizes of the routing tables that were too large to read, by `VRF FAMILY`.
    pub large_tables: BTreeMap<String, u64>,

    /// The interfaces as they were read again a little later, to see counters move.
    #[serde(skip)]
    pub interfaces_later: Vec<Port>,
    /// Protocols whose neighbours were read, but whose interfaces the device had no command to show.
    #[serde(skip)]
    pub lacks_igp_interfaces: BTreeSet<Table>,
    #[serde(skip)]
    pub stopped_daemons: Vec<StoppedDaemon>,
    /// From the device's list of VRFs: each name, once for each family that it routes, with whether that is IPv6.
    #[serde(skip)]
    pub routing_tables: Vec<(String, bool)>,
    /// These two are for the check of a change.
    #[serde(skip)]
    pub families: Vec<FamilyCount>,
    #[serde(skip)]
    pub vnis: Vec<Vni>,
}

/// One of FRR's routing daemons that is not running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoppedDaemon {
    pub name: &'static str,
    pub table: Table,
    pub purpose: Purpose,
}

/// Whether a daemon is meant to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// With what shows that it is.
    InUse(String),
    Unused,
    Unknown,
}

/// Each reason is in the device's words where it gave any.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Whole,
    /// Rows may be missing.
    Partial,
    NotConfigured(String),
    NotSupported(String),
    /// It was not understood, or could not be read.
    Unknown,
}

impl State {
    /// Whether the lack of a row means that there is no such thing.
    pub fn knows_all_of(&self, table: Table) -> bool {
        matches!(self.status.get(&table), Some(Status::Whole | Status::NotConfigured(_)))
    }

    /// Whether the device may have rows that did not come.
    pub fn is_unread(&self, table: Table) -> bool {
        matches!(self.status.get(&table), None | Some(Status::Partial | Status::Unknown))
    }

    pub fn size_of_table(&self, name: &str) -> u64 {
        let read = || self.routes.iter().filter(|route| route.table_name() == name).count() as u64;
        self.large_tables.get(name).copied().unwrap_or_else(read)
    }

    /// The longest match among the routes that were read.
    pub fn best_route(&self, vrf: &str, wanted: IpNet) -> Option<&Route> {
        let covering = self.routes.iter().filter(|route| route.vrf == vrf && route.prefix.contains(&wanted));
        covering.max_by_key(|route| route.prefix.prefix_len())
    }
}

pub fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}
