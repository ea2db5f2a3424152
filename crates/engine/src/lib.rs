//! The one way to a device. A [`Request`] goes in and a [`Reply`] comes out; between them stand
//! policy, the audit log, the connection pool, redaction and the size bound, none of them optional.
//!
//! It needs Tokio's multi-threaded runtime. Dropping a call's future cancels the call.

mod access;
mod answer;
pub mod audit;
mod call;
mod error;
mod fleet;
mod gate;
mod operations;
mod results;
mod state;
mod store;

use std::path::PathBuf;
use std::sync::Arc;

use netsextant_core::settings::Limits;
use netsextant_inventory::{Inventory, Network};
use netsextant_transport::ssh::SshConfig;

pub use crate::call::{Audience, Call, Caller, Note, Reply};
pub use crate::error::Error;
use crate::gate::Gate;
pub use crate::operations::{Checkup, Forgotten, MOST_COMMANDS, Request, SEVERITIES};
use crate::results::Results;
pub use crate::state::StateDir;

/// What the engine takes from the machine that it runs on.
pub struct Surroundings {
    pub state: StateDir,
    /// The configuration file. Stored results belong to it.
    pub config: PathBuf,
    pub home: Option<PathBuf>,
    pub ssh_agent: Option<PathBuf>,
}

pub struct Engine {
    inventory: Inventory,
    limits: Limits,
    gate: Arc<Gate>,
    results: Arc<Results>,
}

impl Engine {
    pub fn start(network: Network, surroundings: Surroundings) -> Result<Self, Error> {
        let Surroundings { state, config, home, ssh_agent } = surroundings;
        // What was stored with masking off must not come back once it is on.
        let scope = format!("{} masked={}", config.display(), network.settings.redact);
        Ok(Self {
            gate: Arc::new(Gate::new(&network, &state, SshConfig::new(home, ssh_agent))?),
            results: Arc::new(Results::new(state.store(), scope)),
            limits: network.settings.limits,
            inventory: network.inventory,
        })
    }

    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }
}

/// Runs work that may take long on a large text, without holding up other devices' sessions.
fn off_the_loop<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes > 256 * 1024 { tokio::task::block_in_place(work) } else { work() }
}

fn random_id(bytes: usize) -> Result<String, Error> {
    let mut id = vec![0; bytes];
    getrandom::fill(&mut id).map_err(|cause| Error::State(format!("no random numbers: {cause}")))?;
    Ok(hex::encode(id))
}
