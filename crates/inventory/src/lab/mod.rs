//! Network Lab MCP's files: where they are, what they may hold, and the devices that they describe.

mod access;
mod emit;
mod root;
pub mod rules;
mod tree;

pub(crate) use self::access::source;
pub use self::access::{AccessInfo, DeviceType};
pub use self::root::{Kind, Root, Stored};
pub use self::tree::Tree;
