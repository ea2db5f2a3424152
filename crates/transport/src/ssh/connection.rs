//! What a logged-in connection can open.

use std::sync::Arc;

use netsextant_model::device::Address;
use russh::ChannelMsg;
use russh::client::Handle;
use tokio_util::sync::DropGuard;

use super::handshake::HostVerifier;
use crate::terminal::Carrier;
use crate::{Error, Size, Stream, Terminal};

/// Dropping it closes the connection, and every terminal on it.
pub struct Connection {
    handle: Handle<HostVerifier>,
    _closer: DropGuard,
}

pub struct Executed {
    /// Standard output and standard error, as they came.
    pub output: Vec<u8>,
    pub succeeded: bool,
}

impl Connection {
    pub(super) fn new(handle: Handle<HostVerifier>, closer: DropGuard) -> Self {
        Self { handle, _closer: closer }
    }

    pub fn is_closed(&self) -> bool {
        self.handle.is_closed()
    }

    /// Returns when the host has answered a keepalive, or the connection has closed.
    pub async fn ping(&self) {
        _ = self.handle.send_ping().await;
    }

    /// With no `program`, the login's own shell or CLI.
    pub async fn terminal(&self, size: Size, program: Option<&str>) -> Result<Terminal, Error> {
        let mut channel = self.handle.channel_open_session().await?;
        channel.request_pty(true, "vt100", size.columns.into(), size.rows.into(), 0, 0, &[]).await?;
        // A device that refuses the pty may still give a CLI.
        while !matches!(channel.wait().await.ok_or(Error::Closed)?, ChannelMsg::Success | ChannelMsg::Failure)
        {
        }
        match program {
            Some(program) => channel.exec(true, program).await?,
            None => channel.request_shell(true).await?,
        }
        Ok(Terminal::over(Carrier::Ssh(channel)))
    }

    /// A subsystem's bytes, or those of the `fallback` command where it is refused.
    pub(crate) async fn subsystem(&self, name: &str, fallback: Option<&str>) -> Result<Terminal, Error> {
        for command in [None].into_iter().chain(fallback.map(Some)) {
            let mut channel = self.handle.channel_open_session().await?;
            match command {
                None => channel.request_subsystem(true, name).await?,
                Some(command) => channel.exec(true, command).await?,
            }
            loop {
                match channel.wait().await.ok_or(Error::Closed)? {
                    ChannelMsg::Success => return Ok(Terminal::over(Carrier::Ssh(channel))),
                    ChannelMsg::Failure => break,
                    _ => {}
                }
            }
            _ = channel.close().await;
        }
        Err(Error::NoNetconf { said: String::new() })
    }

    pub async fn execute(&self, command: &str, input: &str, most_bytes: usize) -> Result<Executed, Error> {
        let mut channel = self.handle.channel_open_session().await?;
        channel.exec(true, command).await?;
        if !input.is_empty() {
            channel.data(input.as_bytes()).await?;
        }
        channel.eof().await?;
        let (mut output, mut status) = (Vec::new(), None);
        while let Some(message) = channel.wait().await {
            match message {
                ChannelMsg::Data { data } | ChannelMsg::ExtendedData { data, .. } => {
                    output.extend_from_slice(&data)
                }
                ChannelMsg::ExitStatus { exit_status } => status = Some(exit_status),
                ChannelMsg::Failure => return Err(Error::SessionRefused),
                _ => {}
            }
            if output.len() > most_bytes {
                return Err(Error::TooLarge);
            }
        }
        // With no exit status the output may have been cut.
        Ok(Executed { output, succeeded: status.ok_or(Error::Closed)? == 0 })
    }

    /// A TCP connection made from this host. It keeps this connection open.
    pub async fn tunnel(self: Arc<Self>, address: &Address, port: u16) -> Result<Stream, Error> {
        match self.handle.channel_open_direct_tcpip(address.as_str(), port.into(), "127.0.0.1", 0).await {
            Ok(channel) => Ok(Stream::new(channel.into_stream(), self)),
            Err(russh::Error::ChannelOpenFailure(_)) => Err(Error::TunnelRefused),
            Err(error) => Err(error.into()),
        }
    }
}
