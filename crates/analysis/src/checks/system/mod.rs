//! Checks of whole devices.

pub mod recent_restart;
