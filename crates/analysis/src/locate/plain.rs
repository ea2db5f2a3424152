//! Telling the usual answer, a host alone on a port, from half the tables.

use netsextant_model::interface::names_one_port;
use netsextant_model::state::Table;
use serde_json::json;

use super::{Sought, locate};
use crate::{DeviceState, Fleet};

/// The other tables tell of bundles, overlays and virtual addresses.
pub const FIRST_TABLES: [Table; 5] =
    [Table::Interfaces, Table::Addresses, Table::Neighbors, Table::Arp, Table::Mac];

pub(super) fn is_one_port(device: &DeviceState, interface: &str) -> bool {
    !device.has_free_names() && names_one_port(interface)
}

/// Whether the tables beyond [`FIRST_TABLES`] could not change what these devices tell.
pub fn is_plain(fleet: &Fleet, sought: Sought) -> bool {
    let (conclusion, edges) = locate(fleet, sought);
    let mut places = conclusion.rows.iter().filter(|row| row["role"] != "arp");
    let (Some(edge), None, [_]) = (places.next(), places.next(), &edges[..]) else { return false };
    let is_alone = edge["macs_on_port"] == 1 && edge["neighbors"].as_array().is_some_and(Vec::is_empty);
    let is_on_single_ports = |device: &DeviceState| {
        let mut entries = device.state.mac.seen().iter().filter(|it| edge["mac"] == json!(it.mac));
        !device.is_a_vtep() && entries.all(|it| is_one_port(device, &it.interface))
    };
    is_alone && fleet.coverage.is_complete() && fleet.all().all(is_on_single_ports)
}
