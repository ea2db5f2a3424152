//! Getting bytes to a device and back: TCP, SSH and Telnet. It knows nothing of vendors or prompts,
//! and sets no deadlines: the caller bounds each step, and dropping a future or a connection closes
//! what it holds.

mod error;
pub mod ssh;
mod stream;
pub mod telnet;
mod terminal;

pub use crate::error::Error;
pub use crate::stream::{Stream, proxy_command, resolve, tcp};
pub use crate::terminal::Terminal;
