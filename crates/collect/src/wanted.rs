//! What to read of each device.

use ipnet::IpNet;
use netsextant_model::state::{Table, Vrf};

#[derive(Clone, Default)]
pub struct Wanted {
    pub tables: Vec<Table>,
    /// Of the routes, only this VRF's.
    pub vrf: Option<Vrf>,
    /// Of the routes, only the one that this takes.
    pub prefix: Option<IpNet>,
    pub watches_counters: bool,
    pub has_config: bool,
    /// A routing table that is too large to list is counted, and that is no failure.
    pub counts_large_tables: bool,
    /// Finds out whether stopped routing daemons are meant to run.
    pub checks_daemons: bool,
    /// With the BGP table, also counts VPN routes and VTEPs.
    pub counts_overlay: bool,
    /// The session is not kept warm afterwards.
    pub ends_session: bool,
}

impl Wanted {
    pub fn of(tables: &[Table]) -> Self {
        Self { tables: tables.to_vec(), ..Self::default() }
    }
}
