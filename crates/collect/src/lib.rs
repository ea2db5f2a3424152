//! Asking many devices at once, and reading their state tables. Health, snapshots, paths, lab discovery and the
//! check of a change all read through the one [`Collector`].

mod advertisements;
mod clock;
mod collection;
mod collector;
mod config;
mod fan_out;
mod lookup;
mod narrowing;
mod read_ahead;
mod reader;
mod remembered;
mod route_lookup;
mod wanted;

pub use crate::advertisements::Heard;
pub use crate::clock::DeviceClock;
pub use crate::collection::{Collection, DeviceAnswer};
pub use crate::collector::{Collector, StateCollection};
pub use crate::fan_out::{FanOut, Window};
pub use crate::lookup::LiveLookup;
pub use crate::narrowing::Narrowing;
pub use crate::read_ahead::ReadAhead;
pub use crate::wanted::Wanted;
