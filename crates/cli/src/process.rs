//! This process: its environment, its account, and how it starts a worker.

/// The hidden subcommand that carries a change through, in a process of its own.
pub const WORKER_COMMAND: &str = "change-worker";

pub fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// The account that calls are audited under.
pub fn who() -> String {
    whoami::username().unwrap_or_else(|_| "unknown".into())
}
