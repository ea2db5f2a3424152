//! In place of eos-mcp-server: its eight tools, with its arguments, result keys and error codes.

mod backend;
mod catalog;
mod command;
mod config;
mod connection;
mod describe;
mod diagnostics;
mod input;
mod inventory;
mod ping;
mod request;
mod results;
mod tools;

pub use self::backend::Eos;
pub use self::command::{Arguments, run};
pub use self::tools::{INSTRUCTIONS, TOOLS};
