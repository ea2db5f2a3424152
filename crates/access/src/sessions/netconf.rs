//! A NETCONF session with a Junos device.

use std::time::Duration;

use netsextant_model::xml::Tag;
use netsextant_model::{Device, Secret};
use netsextant_platforms::junos::{NETCONF_COMMAND, command};
use netsextant_platforms::{Query, Read};
use netsextant_transport::Error;
use netsextant_transport::netconf::Client;
use netsextant_transport::ssh::Connection;

use super::fault::within;
use super::liveness::watched_read;
use super::session::{Interrupted, Output, Status};
use super::terminal_session::plain_text;
use super::{Dialer, Fault};
use crate::runtime::block_if_large;

/// A session on a connection of its own.
pub struct Netconf {
    pub channel: Channel,
    pub credentials: Vec<Secret>,
    connection: Connection,
}

impl Netconf {
    pub async fn open(dialer: &Dialer, device: &Device) -> Result<Self, Fault> {
        let (route, mut credentials) = (dialer.route(device).await?, Vec::new());
        let connection = dialer.ssh(&route, device, &device.name, &mut credentials).await?;
        Ok(Self { channel: Channel::open(&connection, device).await?, credentials, connection })
    }

    pub fn still_stands(&self) -> bool {
        !self.connection.is_closed()
    }

    pub(super) async fn run(
        &mut self,
        device: &Device,
        read: &Read,
        most_bytes: usize,
        was_resting: bool,
    ) -> Result<Output, Interrupted> {
        let reading = self.channel.run(device, read, most_bytes, was_resting);
        watched_read(&self.connection, device, was_resting, reading).await
    }
}

/// It may share its connection with a terminal.
pub struct Channel(Client);

impl Channel {
    pub async fn open(connection: &Connection, device: &Device) -> Result<Self, Fault> {
        let start = Client::start(connection, Some(NETCONF_COMMAND));
        within(device.connect_timeout(), "waiting for NETCONF to start", &device.name, start).await.map(Self)
    }

    /// With a fault comes whether the session was found closed.
    pub async fn call(
        &mut self,
        device: &Device,
        request: &Tag,
        time: Duration,
        most_bytes: usize,
    ) -> Result<String, (Fault, bool)> {
        match tokio::time::timeout(time, self.0.call(request, most_bytes)).await {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(Error::TooLarge)) => Err((Fault::too_large(most_bytes), false)),
            Ok(Err(error)) => {
                Err((Fault::of_transport(&error, &device.name), matches!(error, Error::Closed)))
            }
            Err(_) => Err((Fault::slow_reply(time), false)),
        }
    }

    pub async fn run(
        &mut self,
        device: &Device,
        read: &Read,
        most_bytes: usize,
        was_resting: bool,
    ) -> Result<Output, Interrupted> {
        let mut call = async |request: &Tag| {
            let reply = self.call(device, request, device.command_timeout(), most_bytes).await;
            reply.map_err(|(fault, was_closed)| Interrupted { fault, was_stale: was_resting && was_closed })
        };
        if let Query::Netconf(request) = read.query() {
            return Ok(Output { text: call(request).await?, status: Status::Reply });
        }
        for request in command::requests(read) {
            let reply = call(&request.tag).await?;
            let (text, status) = match block_if_large(reply.len(), || request.output(&reply)) {
                Some(command::Output::Text(text)) => (plain_text(text.as_bytes()), Status::Printed),
                Some(command::Output::Xml(text)) => (text, Status::XmlForText),
                Some(command::Output::Refused(text)) => (text, Status::Refused),
                None => continue,
            };
            return Ok(Output { text, status });
        }
        Ok(Output { text: "its reply holds no text".into(), status: Status::Refused })
    }
}
