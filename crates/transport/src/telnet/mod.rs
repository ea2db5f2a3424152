//! Telnet over any stream.

mod codec;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use self::codec::Codec;
use crate::terminal::Carrier;
use crate::{Error, Stream, Terminal};

pub fn terminal(stream: Stream) -> Terminal {
    Terminal(Carrier::Telnet(Telnet { stream, codec: Codec::default(), unsent: Vec::new() }))
}

pub(crate) struct Telnet {
    stream: Stream,
    codec: Codec,
    /// Kept here, so that a cancelled read drops no answer to a negotiation.
    unsent: Vec<u8>,
}

impl Telnet {
    pub async fn read(&mut self) -> Result<Vec<u8>, Error> {
        loop {
            self.flush().await?;
            let mut received = Vec::with_capacity(16 * 1024);
            if self.stream.read_buf(&mut received).await? == 0 {
                return Err(Error::Closed);
            }
            let text = self.codec.decode(&received, &mut self.unsent);
            if !text.is_empty() {
                return Ok(text);
            }
        }
    }

    pub async fn write(&mut self, text: &str) -> Result<(), Error> {
        // UTF-8 never holds 0xFF, so nothing needs escaping.
        self.unsent.extend(text.replace('\n', "\r\n").as_bytes());
        self.flush().await
    }

    async fn flush(&mut self) -> Result<(), Error> {
        while !self.unsent.is_empty() {
            match self.stream.write(&self.unsent).await? {
                0 => return Err(Error::Closed),
                written => drop(self.unsent.drain(..written)),
            }
        }
        Ok(())
    }
}
