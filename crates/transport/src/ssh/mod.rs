//! An SSH client: a [`Handshake`] checks the host and logs in, and becomes a [`Connection`].

mod algorithms;
mod config;
mod connection;
mod error;
mod handshake;
mod keys;
mod known_hosts;

pub use self::config::{HostConfig, SshConfig};
pub use self::connection::{Connection, Executed};
pub use self::handshake::Handshake;
pub use self::keys::Identities;
pub use self::known_hosts::{HostCheck, KnownHosts};
