//! In place of Network Lab MCP.

mod backend;
mod command;
mod tools;

pub use self::backend::Lab;
pub use self::command::{Arguments, run};
pub use self::tools::{INSTRUCTIONS, TOOLS, served};
