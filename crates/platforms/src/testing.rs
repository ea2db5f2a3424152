//! Helpers for this crate's tests.

use netsextant_model::Platform;

use crate::change::Lines;
use crate::profile;

/// As a preview checks them.
pub fn lines(platform: Platform, commands: &[String]) -> Result<Lines, String> {
    Lines::check(profile(platform).change.as_ref().unwrap().method, commands)
}
