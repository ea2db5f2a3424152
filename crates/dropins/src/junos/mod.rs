//! In place of juniper-junos-mcp.

mod command;
mod tools;

pub use self::command::{engine, run};
pub use self::tools::{INSTRUCTIONS, replaced};
