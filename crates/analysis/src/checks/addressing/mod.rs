//! Checks of addresses.

pub mod duplicate_address;
