//! Bytes that are kept deflated, in memory or in the store.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

pub fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
    // Writing to memory can't fail.
    let mut compressed = encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap_or_default();
    compressed.shrink_to_fit();
    compressed
}

pub fn decompress(compressed: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(compressed).read_to_end(&mut bytes)?;
    Ok(bytes)
}
