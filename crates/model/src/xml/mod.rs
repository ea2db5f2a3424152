//! XML as devices send it, and as we send it to them.

mod read;
mod write;

pub use self::read::{Element, Malformed};
pub use self::write::Tag;
