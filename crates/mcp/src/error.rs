//! Why a server could not start, or stopped.

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("{0}")]
    Setting(String),
    #[error("serving failed: {0}")]
    Failed(String),
}
