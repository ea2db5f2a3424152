//! Checks of ports and links.

mod both_ends;
pub mod duplex_mismatch;
pub mod idle_ports;
pub mod interface_errors;
pub mod lag_member;
pub mod link_down;
pub mod mtu_mismatch;
pub mod speed_mismatch;
pub mod subnet_mismatch;
