//! What the binary's own commands and the drop-ins' commands share: output, exit status, folders, and the
//! life of an HTTP server.

pub mod exit;
pub mod host_keys;
pub mod http_service;
pub mod places;
pub mod process;
pub mod terminal;
