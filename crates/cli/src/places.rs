//! Where the configuration and the state are. Never in the working directory, which an assistant can write.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;

use crate::exit::Stopped;

pub fn from_environment(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

const EXAMPLE: &str = "  defaults: {username: ops, password_env: NET_PASSWORD}
  devices:
    r1: {address: 192.0.2.1, platform: ios}";

/// Where the configuration is, or would be written.
pub fn config_path(given: Option<PathBuf>) -> Result<PathBuf, Stopped> {
    match given.or_else(|| from_environment("NETSEXTANT_CONFIG")) {
        Some(path) => Ok(path),
        None => Ok(xdg("--config")?.config_dir().join("netsextant/netsextant.yaml")),
    }
}

pub fn config_file(given: Option<PathBuf>) -> Result<PathBuf, Stopped> {
    let path = config_path(given)?;
    // Any other trouble with the file is named when it is read.
    if path.try_exists().unwrap_or(true) {
        return Ok(path);
    }
    Err(Stopped::Usage(format!(
        "there is no configuration at {}\n`netsextant init` writes one. By hand, it can be as short as:\n\n{EXAMPLE}\n\n\
         --config or NETSEXTANT_CONFIG names another file, and --demo uses a simulated network.",
        path.display()
    )))
}

pub fn state_folder() -> Result<PathBuf, Stopped> {
    match from_environment("NETSEXTANT_STATE_DIR") {
        Some(path) => Ok(path),
        None => xdg("NETSEXTANT_STATE_DIR")
            .map(|xdg| xdg.state_dir().unwrap_or_else(|| xdg.data_dir()).join("netsextant")),
    }
}

fn xdg(remedy: &str) -> Result<Xdg, Stopped> {
    let xdg = Xdg::new().ok().filter(|xdg| xdg.home_dir().is_absolute());
    xdg.ok_or_else(|| Stopped::Usage(format!("there is no home folder; set HOME or {remedy}")))
}
