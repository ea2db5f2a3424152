use netsextant_core::filter::PatternError;
use netsextant_core::target::TargetError;

/// Why a call got no answer at all. A device's failure is not one of these: it is part of the coverage.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Target(#[from] TargetError),
    #[error("{0}")]
    Pattern(#[from] PatternError),
    #[error("{0}")]
    Argument(String),
    #[error("refused `{command}`: {cause}. No device was contacted.")]
    Refused { command: String, cause: String },
    #[error("{0}")]
    State(String),
}
