//! What each network OS says and accepts, with no I/O and no clock. Each OS has a folder of the
//! same shape that holds its facts as data; the logic that reads those facts is shared: `cli`
//! follows a terminal session, `guard` and `change` decide what may be sent, `logs`, `neighbors`,
//! `addresses` and `state` read what comes back.

pub mod addresses;
pub mod change;
pub mod cli;
pub mod guard;
pub mod junos;
pub mod logs;
pub mod neighbors;
mod profile;
pub mod recognition;
pub mod state;

mod eos;
mod frr;
mod ios;
mod iosxr;
mod linux;
mod nxos;

use netsextant_model::Platform;
use netsextant_model::pattern::built_in as regex;

pub use crate::guard::Read;
pub use crate::profile::{ConfigSource, Dialect, Profile};

pub fn profile(platform: Platform) -> &'static Profile {
    match platform {
        Platform::Ios | Platform::IosXe => &ios::PROFILE,
        Platform::IosXr => &iosxr::PROFILE,
        Platform::Nxos => &nxos::PROFILE,
        Platform::Eos => &eos::PROFILE,
        Platform::Junos => &junos::PROFILE,
        Platform::Frr => &frr::PROFILE,
        Platform::Linux => &linux::PROFILE,
    }
}
