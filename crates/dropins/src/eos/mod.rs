//! In place of eos-mcp-server: its seven tools, with its arguments, result keys and error codes.

mod backend;
mod catalog;
mod command;
mod config;
mod connection;
mod describe;
mod input;
mod inventory;
mod request;
mod results;
mod tools;

pub use self::backend::Eos;
pub use self::command::{Arguments, run};
pub use self::tools::{INSTRUCTIONS, TOOLS};
