//! An interactive session's bytes, whichever protocol carries them.

use std::sync::Arc;

use russh::client::Msg;
use russh::{Channel, ChannelMsg};

use crate::telnet::Telnet;
use crate::{Error, Size, Stream};

/// Is shown all that a device prints.
pub type Tap = Arc<dyn Fn(&[u8]) + Send + Sync>;

pub struct Terminal {
    carrier: Carrier,
    pub tap: Option<Tap>,
}

pub(crate) enum Carrier {
    Ssh(Channel<Msg>),
    Telnet(Telnet),
}

impl Terminal {
    pub fn over_telnet(stream: Stream, size: Size) -> Self {
        Self::over(Carrier::Telnet(Telnet::new(stream, size)))
    }

    pub(crate) fn over(carrier: Carrier) -> Self {
        Self { carrier, tap: None }
    }

    /// The next bytes. Cancelling this loses none.
    pub async fn read(&mut self) -> Result<Vec<u8>, Error> {
        self.receive().await.inspect(|bytes| self.tap.iter().for_each(|tap| tap(bytes)))
    }

    async fn receive(&mut self) -> Result<Vec<u8>, Error> {
        match &mut self.carrier {
            Carrier::Telnet(telnet) => telnet.read().await,
            Carrier::Ssh(channel) => loop {
                match channel.wait().await {
                    Some(ChannelMsg::Data { data } | ChannelMsg::ExtendedData { data, .. }) => {
                        return Ok(data.into());
                    }
                    Some(ChannelMsg::Failure) => return Err(Error::SessionRefused),
                    Some(ChannelMsg::Eof | ChannelMsg::Close) | None => return Err(Error::Closed),
                    Some(_) => {}
                }
            },
        }
    }

    /// Types `text`, in which `\n` is the Enter key.
    pub async fn write(&mut self, text: &str) -> Result<(), Error> {
        self.press(text.as_bytes()).await
    }

    /// Sends a keyboard's bytes.
    pub async fn press(&mut self, keys: &[u8]) -> Result<(), Error> {
        match &mut self.carrier {
            Carrier::Telnet(telnet) => telnet.write(keys).await,
            Carrier::Ssh(channel) => Ok(channel.data_bytes(keys.to_vec()).await?),
        }
    }
}
