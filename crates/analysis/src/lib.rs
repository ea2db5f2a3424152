//! What follows from many devices' states, taken together. Nothing here reaches a device.

mod adjacency;
pub mod cabling;
pub mod checks;
mod conclusion;
mod device;
pub mod drift;
mod fleet;
pub mod health;
pub mod locate;
pub mod losses;
pub mod paths;
pub mod snapshots;
pub mod topology;
mod wiring;

pub use self::adjacency::adjacent_devices;
use self::conclusion::in_vrf;
pub use self::conclusion::{Conclusion, counted};
pub use self::device::DeviceState;
pub use self::fleet::{Fleet, InventoryNames};
pub use self::wiring::{End, Wiring};
