//! The commands that stand in for other servers, with their flags, environment and files.

pub mod eos;
mod http;
pub mod junos;
pub mod lab;
pub mod netbox;

/// A drop-in has no handle to the rest, so an answer may be nearly as long as clients take.
const RESULT_TOKENS: usize = 20_000;

/// An empty variable counts as unset, as a compose file's `${NAME}` leaves it.
fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
