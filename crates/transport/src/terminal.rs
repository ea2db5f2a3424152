//! An interactive session's bytes, whichever protocol carries them.

use russh::client::Msg;
use russh::{Channel, ChannelMsg};

use crate::Error;
use crate::telnet::Telnet;

/// Wide and tall enough that a device that refuses terminal set-up seldom wraps or pages.
pub(crate) const COLUMNS: u16 = 511;
pub(crate) const ROWS: u16 = 1000;

pub struct Terminal(pub(crate) Carrier);

pub(crate) enum Carrier {
    Ssh(Channel<Msg>),
    Telnet(Telnet),
}

impl Terminal {
    /// The next bytes. Cancelling this loses none.
    pub async fn read(&mut self) -> Result<Vec<u8>, Error> {
        match &mut self.0 {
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
        match &mut self.0 {
            Carrier::Telnet(telnet) => telnet.write(text).await,
            Carrier::Ssh(channel) => Ok(channel.data_bytes(text.as_bytes().to_vec()).await?),
        }
    }
}
