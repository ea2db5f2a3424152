//! The commands that stand in for other servers, with their flags, environment and files.

pub mod eos;
mod http;
pub mod netbox;

/// An empty variable counts as unset, as a compose file's `${NAME}` leaves it.
fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
