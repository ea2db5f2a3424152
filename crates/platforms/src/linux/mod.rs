//! Linux hosts. They have no CLI to guard, so they get fixed reads only.

mod reads;

pub use self::reads::{clock, journal};
use crate::Profile;

pub static PROFILE: Profile = Profile { dialect: None, reads: reads::READS };
