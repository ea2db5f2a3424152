//! Where the configuration and the state are. Never in the working directory, which an assistant can write.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;

use crate::exit::Stopped;

pub fn from_environment(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn config_file(given: Option<PathBuf>) -> Result<PathBuf, Stopped> {
    if let Some(path) = given.or_else(|| from_environment("NETSEXTANT_CONFIG")) {
        return Ok(path);
    }
    let path = xdg("--config")?.config_dir().join("netsextant/netsextant.yaml");
    if path.exists() {
        return Ok(path);
    }
    let choices = "write one there, name one with --config or NETSEXTANT_CONFIG, or try --demo";
    Err(Stopped::Usage(format!("there is no configuration at {}; {choices}", path.display())))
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
