//! Linux hosts. They have no CLI to guard, so they get fixed reads only.

pub mod json;
mod reads;
pub mod state;

pub use self::reads::{clock, journal};
use crate::Profile;

pub static PROFILE: Profile = Profile { dialect: None, reads: reads::READS, tables: state::TABLES };
