//! From the chosen network to a running engine.

use std::path::PathBuf;
use std::sync::Arc;

use netsextant_engine::{Engine, StateDir, Surroundings};
use netsextant_sim::{Network, Simulation};
use tempfile::TempDir;

use crate::arguments::NetworkChoice;
use crate::exit::Stopped;
use crate::places;

pub struct Running {
    pub engine: Arc<Engine>,
    pub config: PathBuf,
    pub state: StateDir,
    pub is_masking: bool,
    _demo: Option<(Simulation, TempDir)>,
}

pub async fn start(choice: &NetworkChoice) -> Result<Running, Stopped> {
    let mut demo = None;
    let config = if choice.demo {
        let (simulation, folder) =
            (Simulation::start(Network::demo()).await?, TempDir::with_prefix("netsextant-demo-")?);
        let config = folder.path().join("netsextant.yaml");
        std::fs::write(&config, simulation.configuration())?;
        demo = Some((simulation, folder));
        config
    } else {
        places::config_file(choice.config.clone())?
    };
    let network = netsextant_inventory::load(&config, &|name| std::env::var(name).ok())?;
    let config = std::fs::canonicalize(&config).unwrap_or(config);
    let state = StateDir::create(match &demo {
        Some((_, folder)) => folder.path().join("state"),
        None => places::state_folder()?,
    })?;
    let surroundings = Surroundings {
        state: state.clone(),
        config: config.clone(),
        // The user's ssh configuration could send the demo's loopback connections anywhere.
        home: std::env::home_dir().filter(|_| demo.is_none()),
        ssh_agent: places::from_environment("SSH_AUTH_SOCK"),
    };
    let is_masking = network.settings.redact;
    Ok(Running {
        engine: Arc::new(Engine::start(network, surroundings)?),
        config,
        state,
        is_masking,
        _demo: demo,
    })
}

/// The account that calls are audited under.
pub fn who() -> String {
    whoami::username().unwrap_or_else(|_| "unknown".into())
}
