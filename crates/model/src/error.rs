//! Why a call was refused, or could not be carried out.

use crate::pattern::PatternError;
use crate::target::TargetError;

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
