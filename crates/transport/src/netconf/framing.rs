//! Where a NETCONF message ends (RFC 6242), with no I/O. No byte is searched more than twice.

use crate::Error;

const END_OF_MESSAGE: &[u8] = b"]]>]]>";
const END_OF_CHUNKS: &[u8] = b"\n##\n";
/// Junos drops a session over a chunk much larger than this, or an end marker that straddles a multiple of it.
const BLOCK: usize = 4096;
const LONGEST_HEADER: usize = "\n#4294967295\n".len();

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Framing {
    /// NETCONF 1.0, and every hello.
    #[default]
    EndMarker,
    Chunks,
}

impl Framing {
    pub(super) fn encode(self, message: &str) -> Vec<u8> {
        let (mut bytes, marker) = match self {
            Self::EndMarker => (message.as_bytes().to_vec(), END_OF_MESSAGE),
            Self::Chunks => (message.as_bytes().chunks(BLOCK).flat_map(chunk).collect(), END_OF_CHUNKS),
        };
        if bytes.len() % BLOCK + marker.len() > BLOCK {
            let padding = &[b'\n'; END_OF_MESSAGE.len()];
            bytes.extend(if self == Self::Chunks { chunk(padding) } else { padding.to_vec() });
        }
        bytes.extend(marker);
        bytes
    }
}

fn chunk(data: &[u8]) -> Vec<u8> {
    [format!("\n#{}\n", data.len()).as_bytes(), data].concat()
}

#[derive(Default)]
pub struct Decoder {
    pub framing: Framing,
    pending: Vec<u8>,
    /// How much of `pending` is known to hold no end marker.
    searched: usize,
    chunks: Vec<u8>,
    left_in_chunk: usize,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
    }

    /// What has arrived of a message that has not ended.
    pub fn unfinished(&self) -> &[u8] {
        &self.pending
    }

    pub fn message(&mut self, most_bytes: usize) -> Result<Option<Vec<u8>>, Error> {
        let message = match self.framing {
            Framing::EndMarker => self.up_to_marker(),
            Framing::Chunks => self.of_chunks()?,
        };
        let size = message.as_ref().map_or(self.searched + self.chunks.len() + self.left_in_chunk, Vec::len);
        if size > most_bytes { Err(Error::TooLarge) } else { Ok(message) }
    }

    fn up_to_marker(&mut self) -> Option<Vec<u8>> {
        let Some(at) = memchr::memmem::find(&self.pending[self.searched..], END_OF_MESSAGE) else {
            self.searched = self.pending.len().saturating_sub(END_OF_MESSAGE.len() - 1);
            return None;
        };
        let end = std::mem::take(&mut self.searched) + at;
        let rest = self.pending.split_off(end + END_OF_MESSAGE.len());
        self.pending.truncate(end);
        Some(std::mem::replace(&mut self.pending, rest))
    }

    fn of_chunks(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let mut rest = &self.pending[..];
        let message = loop {
            let (data, after) = rest.split_at(self.left_in_chunk.min(rest.len()));
            self.chunks.extend_from_slice(data);
            self.left_in_chunk -= data.len();
            // Servers put line breaks between messages, and after the hello.
            rest = after.trim_ascii_start();
            let Some(end) = rest.iter().take(LONGEST_HEADER).position(|&byte| byte == b'\n') else {
                if rest.len() >= LONGEST_HEADER {
                    return Err(Error::BadFraming);
                }
                break None;
            };
            let header = rest[..end].strip_prefix(b"#").ok_or(Error::BadFraming)?;
            rest = &rest[end + 1..];
            if header == b"#" {
                break Some(std::mem::take(&mut self.chunks));
            }
            let size = str::from_utf8(header).ok().and_then(|digits| digits.parse::<u32>().ok());
            self.left_in_chunk = size.filter(|&size| size > 0).ok_or(Error::BadFraming)? as usize;
        };
        self.pending.drain(..self.pending.len() - rest.len());
        Ok(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_come_back_however_they_are_split() {
        let mut random = fastrand::Rng::with_seed(6242);
        for round in 0..400 {
            let framing = [Framing::EndMarker, Framing::Chunks][round % 2];
            let messages =
                ["<a>]]> \n#3\n é</a>".to_owned(), "x".repeat(4000 + round / 2), "\n##\n<b/>".into()];
            let wire: Vec<u8> = messages.iter().flat_map(|message| framing.encode(message)).collect();
            let (mut decoder, mut read) = (Decoder { framing, ..Decoder::default() }, Vec::new());
            for piece in wire.chunks(random.usize(1..40)) {
                decoder.push(piece);
                while let Some(message) = decoder.message(1 << 20).unwrap() {
                    read.push(String::from_utf8(message).unwrap().trim_end().to_owned());
                }
            }
            assert_eq!(read, messages);
            let length = framing.encode(&messages[1]).len();
            assert!(!(1..4).contains(&(length % BLOCK)), "the marker straddles a block");
        }
    }

    #[test]
    fn bad_chunks_and_floods_are_errors() {
        let decode = |framing, wire: &[u8]| {
            let mut decoder = Decoder { framing, ..Decoder::default() };
            decoder.push(wire);
            decoder.message(100)
        };
        for wire in ["\n#0\n", "\n#x\n", "<rpc-reply>no header at all", "\n#99999999999\n", "\n#1\nab\n##\n"]
        {
            assert!(matches!(decode(Framing::Chunks, wire.as_bytes()), Err(Error::BadFraming)), "{wire}");
        }
        assert!(matches!(decode(Framing::Chunks, b"\n#4000000000\n"), Err(Error::TooLarge)));
        assert!(matches!(decode(Framing::EndMarker, &[b'x'; 200]), Err(Error::TooLarge)));
    }
}
