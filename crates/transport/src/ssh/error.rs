//! The SSH library's errors, as ours.

use super::algorithms;
use crate::Error;

impl From<russh::Error> for Error {
    fn from(error: russh::Error) -> Self {
        use russh::Error as Ssh;
        match error {
            Ssh::IO(error) => error.into(),
            Ssh::Version => Self::NotSsh,
            Ssh::Disconnect | Ssh::HUP | Ssh::SendError | Ssh::RecvError | Ssh::KeepaliveTimeout => {
                Self::Closed
            }
            Ssh::ChannelOpenFailure(_) => Self::SessionRefused,
            Ssh::NoCommonAlgo { kind, theirs, .. } => algorithms::mismatch(&kind, &theirs),
            other => Self::Protocol(other.to_string()),
        }
    }
}
