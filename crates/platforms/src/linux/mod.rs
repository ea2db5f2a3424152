//! Linux hosts. They have no CLI to guard, so they get fixed reads only.

pub mod json;
mod reads;
pub mod state;
mod text;

pub use self::reads::{clock, journal};
use crate::Profile;

pub static PROFILE: Profile = Profile { dialect: None, reads: reads::READS, tables: state::TABLES };
