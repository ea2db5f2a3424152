//! Checks of routing protocols.

mod adjacency;
pub mod bfd_down;
pub mod bgp_down;
pub mod bgp_family_down;
pub mod bgp_flapping;
pub mod bgp_policy_missing;
pub mod bgp_prefix_limit;
pub mod daemon_down;
pub mod duplicate_router_id;
pub mod eigrp_down;
pub mod forwarding_off;
pub mod isis_down;
pub mod ldp_down;
pub mod ospf_down;
pub mod ospf_network_type;
pub mod peer_lost;
pub mod prefix_discarded;
pub mod prefix_two_origins;
pub mod session;
pub mod session_flapping;
pub mod static_route_astray;
mod transport;
