//! Telnet over any stream.

mod codec;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

pub use self::codec::Codec;

use crate::{Error, Size, Stream};

pub(crate) struct Telnet {
    stream: Stream,
    codec: Codec,
    /// Kept here, so that a cancelled read drops no answer to a negotiation.
    unsent: Vec<u8>,
}

impl Telnet {
    pub fn new(stream: Stream, size: Size) -> Self {
        Self { stream, codec: Codec::with_size(size), unsent: Vec::new() }
    }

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

    /// CR, LF and CR LF are each one Enter. It goes as CR NUL, as from a person's Telnet client: a
    /// terminal server passes CR LF on to its serial line, where that is two.
    pub async fn write(&mut self, keys: &[u8]) -> Result<(), Error> {
        for (at, &key) in keys.iter().enumerate() {
            match key {
                b'\n' if keys[..at].ends_with(b"\r") => {}
                b'\r' | b'\n' => self.unsent.extend(b"\r\0"),
                codec::IAC => self.unsent.extend([key, key]),
                _ => self.unsent.push(key),
            }
        }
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
