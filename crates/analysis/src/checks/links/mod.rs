//! Checks of ports and links.

mod both_ends;
mod counted;
pub mod crc_errors;
pub mod duplex_mismatch;
pub mod high_utilisation;
pub mod idle_ports;
pub mod input_discards;
pub mod interface_errors;
pub mod lag_member;
pub mod link_down;
pub mod link_flapping;
pub mod mtu_mismatch;
pub mod neighbor_lost;
pub mod queue_drops;
pub mod speed_mismatch;
pub mod subnet_mismatch;

use netsextant_model::state::Port;

use super::Network;
use crate::DeviceState;

/// Whether anything shows that the port is meant to have a link.
pub(super) fn is_in_use(network: &Network, device: &DeviceState, port: &Port) -> bool {
    link_down::is_in_use(network, device, port)
}
