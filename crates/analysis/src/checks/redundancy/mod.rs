pub mod fhrp_no_active;
pub mod fhrp_two_active;
mod gateways;
pub mod mlag_inconsistent;
pub mod mlag_member;
pub mod mlag_peer;
