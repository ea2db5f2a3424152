//! Checks of routing protocols.

mod adjacency;
pub mod bfd_down;
pub mod bgp_down;
pub mod bgp_family_down;
pub mod daemon_down;
pub mod duplicate_router_id;
pub mod eigrp_down;
pub mod isis_down;
pub mod ldp_down;
pub mod ospf_down;
pub mod ospf_network_type;
