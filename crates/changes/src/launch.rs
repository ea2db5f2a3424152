//! Starting a change's worker.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use netsextant_model::Error;
use netsextant_store::{StateDir, private_file};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

const MOST_LOG_BYTES: u64 = 1 << 20;

pub struct Launcher {
    pub state: StateDir,
    /// The arguments that make this program a worker for this configuration, but for the change's id.
    pub arguments: Vec<OsString>,
}

impl Launcher {
    /// Returns once the worker holds its devices' locks, or has found another holding one.
    pub async fn launch(&self, id: &str) -> Result<(), Error> {
        let start = async {
            let mut command = Command::new(own_program()?);
            command
                .args(&self.arguments)
                .arg(id)
                .args(verbosity_flag())
                .env("NETSEXTANT_STATE_DIR", self.state.path());
            tracing::info!("starting the worker for {id}, which logs to {}", self.log_path().display());
            let mut starter =
                command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(self.log()).spawn()?;
            let mut said = String::new();
            BufReader::new(starter.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?)
                .read_line(&mut said)
                .await?;
            starter.wait().await?;
            match said.as_str() {
                "\n" => Ok(()),
                "" => Err(io::Error::other("it ended without a word")),
                cause => Err(io::Error::other(cause.trim())),
            }
        };
        start.await.map_err(|cause| Error::State(format!("the worker for {id} did not start: {cause}")))
    }

    fn log_path(&self) -> PathBuf {
        self.state.path().join("worker.log")
    }

    /// A worker has no terminal, so its errors and panics go to a file. It starts even if that can't be opened.
    fn log(&self) -> Stdio {
        let path = self.log_path();
        if path.metadata().is_ok_and(|it| it.len() > MOST_LOG_BYTES) {
            _ = std::fs::rename(&path, path.with_added_extension("old"));
        }
        private_file().open(path).map_or_else(|_| Stdio::null(), Stdio::from)
    }
}

/// After an upgrade, Linux marks the running program's path as deleted; the new one is at that path.
pub fn own_program() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(path.to_str().and_then(|text| text.strip_suffix(" (deleted)")).map_or(path.clone(), PathBuf::from))
}

/// The flag that makes another process of this program log as much as this one.
pub fn verbosity_flag() -> Option<&'static str> {
    if tracing::enabled!(target: "netsextant", tracing::Level::DEBUG) {
        Some("-vv")
    } else {
        tracing::enabled!(target: "netsextant", tracing::Level::INFO).then_some("-v")
    }
}
