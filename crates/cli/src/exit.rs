//! How the program ends.

use std::io;
use std::process::ExitCode;

pub enum Outcome {
    Done,
    /// A device failed, a check found something, or a person said no.
    NotWell,
    Interrupted,
}

#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Config(#[from] netsextant_inventory::ConfigError),
    #[error("{0}")]
    Engine(#[from] netsextant_model::Error),
    #[error("{0}")]
    Serve(#[from] netsextant_mcp::ServeError),
    #[error("{0}")]
    Io(#[from] io::Error),
    /// Printed as it is, with exit status 1.
    #[error("{0}")]
    InADropIn(String),
}

impl Stopped {
    pub fn in_a_drop_in(self) -> Self {
        match self {
            Self::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Self::Io(cause),
            other => Self::InADropIn(other.to_string()),
        }
    }
}

pub fn code(outcome: Result<Outcome, Stopped>) -> ExitCode {
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::NotWell) => ExitCode::from(1),
        Ok(Outcome::Interrupted) => ExitCode::from(130),
        Err(Stopped::Io(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(Stopped::InADropIn(cause)) => {
            crate::terminal::remark(cause);
            ExitCode::from(1)
        }
        Err(cause) => {
            crate::terminal::remark(format_args!("netsextant: {cause}"));
            ExitCode::from(2)
        }
    }
}
