//! Cisco NX-OS.

mod dialect;
mod reads;

use crate::Profile;

pub static PROFILE: Profile = Profile { dialect: Some(dialect::DIALECT), reads: reads::READS };
