//! Tells whether a device's replies are as they were recorded. A reply that someone emptied, shortened or moved
//! would otherwise pass for the device's own.

use netsextant_platforms::reply_file::ReplyFile;
use sha2::{Digest, Sha256};

use super::Round;

/// It depends on neither the files' names, their order nor their line ends.
#[derive(Default)]
pub struct Checksum(u64);

impl Checksum {
    pub fn add(&mut self, round: Round, file: &ReplyFile) {
        let hash = Sha256::new().chain_update([round as u8]).chain_update(file.to_string().replace('\r', ""));
        let start = hash.finalize().into_iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(byte));
        self.0 = self.0.wrapping_add(start);
    }

    pub fn text(&self) -> String {
        format!("{:016x}", self.0)
    }
}
