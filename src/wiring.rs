//! From the chosen network to a running engine.

use std::path::PathBuf;
use std::sync::Arc;

use netsextant_core::settings::Settings;
use netsextant_engine::{Engine, StateDir, Surroundings};
use netsextant_inventory::Network;
use netsextant_sim::Simulation;
use tempfile::TempDir;

use crate::arguments::NetworkChoice;
use crate::exit::Stopped;
use crate::places;

pub struct Running {
    pub engine: Arc<Engine>,
    pub config: PathBuf,
    pub state: StateDir,
    pub settings: Settings,
    _demo: Option<Demo>,
}

pub struct Demo {
    pub simulation: Simulation,
    pub config: PathBuf,
    folder: TempDir,
}

impl Demo {
    pub async fn start() -> Result<Self, Stopped> {
        let simulation = Simulation::start(netsextant_sim::Network::demo()).await?;
        let folder = TempDir::with_prefix("netsextant-demo-")?;
        let config = folder.path().join("netsextant.yaml");
        std::fs::write(&config, simulation.configuration())?;
        Ok(Self { simulation, config, folder })
    }
}

pub async fn start(choice: &NetworkChoice) -> Result<Running, Stopped> {
    let running = start_from_files(choice).await?;
    running.engine.read_sources().await;
    Ok(running)
}

/// Without waiting for a source such as NetBox.
pub async fn start_from_files(choice: &NetworkChoice) -> Result<Running, Stopped> {
    let demo = if choice.demo { Some(Demo::start().await?) } else { None };
    let config = match &demo {
        Some(demo) => demo.config.clone(),
        None => places::config_file(choice.config.clone())?,
    };
    let network = netsextant_inventory::load(&config, &environment)?;
    let config = std::fs::canonicalize(&config).unwrap_or(config);
    let state = StateDir::create(match &demo {
        Some(demo) => demo.folder.path().join("state"),
        None => places::state_folder()?,
    })?;
    let surroundings = Surroundings {
        state: state.clone(),
        config: config.clone(),
        // The user's ssh configuration could send the demo's loopback connections anywhere.
        home: std::env::home_dir().filter(|_| demo.is_none()),
        ssh_agent: places::from_environment("SSH_AUTH_SOCK"),
        audit_copy: None,
    };
    let settings = network.settings.clone();
    Ok(Running {
        engine: Arc::new(Engine::start(network, surroundings)?),
        config,
        state,
        settings,
        _demo: demo,
    })
}

/// For a drop-in that speaks no SSH.
pub fn engine(
    network: Network,
    config: PathBuf,
    audit_copy: Option<PathBuf>,
) -> Result<Arc<Engine>, Stopped> {
    let state = StateDir::create(places::state_folder()?)?;
    Ok(Arc::new(Engine::start(
        network,
        Surroundings { state, config, home: None, ssh_agent: None, audit_copy },
    )?))
}

pub fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// The account that calls are audited under.
pub fn who() -> String {
    whoami::username().unwrap_or_else(|_| "unknown".into())
}
