//! What passes over a pane's socket: one JSON line each way, and then, if asked, the device's output.

use std::io;

use netsextant_access::Handover;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

use super::session::Record;

/// The first message, which is answered with the login's verdict.
#[derive(Serialize, Deserialize)]
pub struct Start {
    pub handover: Handover,
    pub record: Record,
    pub most_log_bytes: Option<u64>,
}

/// Each later one, which is answered with `true`.
#[derive(Serialize, Deserialize)]
pub struct Keys {
    pub bytes: Vec<u8>,
    pub wants_output: bool,
}

pub struct Wire(pub BufReader<UnixStream>);

impl Wire {
    pub fn over(stream: UnixStream) -> Self {
        Self(BufReader::new(stream))
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.0.write_all(&[serde_json::to_vec(message)?, vec![b'\n']].concat()).await
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line).await?;
        // serde's own message might quote a password.
        serde_json::from_slice(&line).map_err(|_| io::ErrorKind::UnexpectedEof.into())
    }
}
