//! Arista's eAPI: JSON-RPC in HTTP/1.1, on a connection that is kept alive.

mod rpc;

use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST};
use hyper_util::rt::TokioIo;
use netsextant_model::Secret;
use netsextant_model::device::{Address, Username};
use tokio_util::task::AbortOnDropHandle;

pub use self::rpc::{Enable, Rejection, RunCmds, Version};
use crate::{Error, Stream};

pub struct Connection {
    sender: SendRequest<Full<Bytes>>,
    host: String,
    _pump: AbortOnDropHandle<()>,
}

impl Connection {
    /// `stream` is already in TLS.
    pub async fn over(stream: Stream, address: &Address, port: u16) -> Result<Self, Error> {
        let (sender, pump) = http1::handshake(TokioIo::new(stream)).await.map_err(|_| Error::Closed)?;
        let name = address.as_str().split('%').next().unwrap_or_default();
        let host = if name.contains(':') { format!("[{name}]:{port}") } else { format!("{name}:{port}") };
        Ok(Self { sender, host, _pump: AbortOnDropHandle::new(tokio::spawn(async { _ = pump.await })) })
    }

    pub fn is_closed(&self) -> bool {
        self.sender.is_closed()
    }

    /// Returns when the reply begins.
    pub async fn post(
        &mut self,
        username: &Username,
        password: &Secret,
        call: &RunCmds<'_>,
    ) -> Result<Response, Error> {
        let login = BASE64_STANDARD.encode(format!("{}:{}", username.as_str(), password.expose()));
        let request = hyper::Request::post("/command-api")
            .header(HOST, &self.host)
            .header(AUTHORIZATION, format!("Basic {login}"))
            .header(CONTENT_TYPE, "application/json")
            .body(Full::from(call.body()))
            .map_err(|_| Error::Unresolved)?;
        let unanswered = |error: hyper::Error| if error.is_parse() { Error::NotHttp } else { Error::Closed };
        self.sender.ready().await.map_err(unanswered)?;
        let response = self.sender.send_request(request).await.map_err(unanswered)?;
        Ok(Response(response))
    }
}

/// A reply that has begun. Its connection must outlive it.
pub struct Response(hyper::Response<Incoming>);

impl Response {
    /// For [`RunCmds::interpret`]. A body past `most_bytes` is dropped as it arrives.
    pub async fn body(self, most_bytes: usize) -> Result<Vec<u8>, Error> {
        let Self(response) = self;
        if !response.status().is_success() {
            return Err(Error::HttpStatus(response.status().as_u16()));
        }
        let (mut frames, mut body) = (response.into_body(), Vec::new());
        while let Some(frame) = frames.frame().await {
            let data = frame.map_err(|_| Error::CutShort)?.into_data().unwrap_or_default();
            if body.len() + data.len() > most_bytes {
                return Err(Error::TooLarge);
            }
            body.extend_from_slice(&data);
        }
        Ok(body)
    }
}
