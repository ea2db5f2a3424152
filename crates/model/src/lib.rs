//! The vocabulary that every other crate shares: what a device is, which devices a target names, what a
//! state table holds, and how much of an answer is missing. Nothing here opens a file or a socket, reads
//! the environment or looks at a clock.

pub mod caller;
pub mod coverage;
pub mod device;
mod error;
pub mod failure;
pub mod filter;
pub mod grant;
pub mod health;
pub mod interface;
pub mod login_prompts;
pub mod mac;
pub mod names;
pub mod outline;
pub mod pattern;
pub mod platform;
pub mod secret;
pub mod settings;
pub mod snapshot;
pub mod state;
pub mod target;
pub mod time;
pub mod trust;
pub mod xml;

pub use device::{Device, Endpoint};
pub use error::Error;
pub use platform::Platform;
pub use secret::Secret;
