//! Room on the disk that is set aside for a change before it goes live. If the store can't be written
//! later, the change's state is kept there, so a full disk stops neither a cancellation nor its outcome.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{StateDir, private_file};

/// For the diffs and losses that a change gains on its way.
const ROOM_TO_GROW: usize = 512 << 10;
const CHECKSUM_BYTES: usize = 64;

/// The file holds a checksum, a document and a zero byte. It is overwritten in place, and never grows.
pub struct Reserve {
    path: PathBuf,
    file: File,
}

impl Reserve {
    pub fn create(folder: &Path, id: &str, document_bytes: usize) -> io::Result<()> {
        StateDir::create(folder.into()).map_err(io::Error::other)?;
        let mut file = private_file().open(path_of(folder, id))?;
        let missing = (2 * document_bytes + ROOM_TO_GROW).saturating_sub(file.metadata()?.len() as usize);
        file.write_all(&vec![0; missing])?;
        file.sync_all()
    }

    pub fn open(folder: &Path, id: &str) -> Option<Self> {
        let path = path_of(folder, id);
        Some(Self { file: File::options().read(true).write(true).open(&path).ok()?, path })
    }

    /// Until this is dropped, no other process updates the change.
    pub fn locked(self) -> Option<Self> {
        self.file.lock().ok().map(|()| self)
    }

    /// The document that supersedes `stored`. Once the store has moved on, there is none.
    pub fn newer_than(&self, stored: &[u8]) -> Option<Vec<u8>> {
        let mut held = Vec::new();
        BufReader::new(&self.file).read_until(0, &mut held).ok()?;
        let (sum, document) = held.strip_suffix(&[0])?.split_at_checked(CHECKSUM_BYTES)?;
        (sum == checksum(stored, document).as_bytes()).then(|| document.to_vec())
    }

    pub fn supersede(&self, stored: &[u8], document: &[u8]) -> io::Result<()> {
        let held = [checksum(stored, document).as_bytes(), document, &[0]].concat();
        if held.len() as u64 > self.file.metadata()?.len() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.file.write_all_at(&held, 0)?;
        self.file.sync_data()
    }

    pub fn release(self) {
        _ = std::fs::remove_file(self.path);
    }
}

/// An id may be a caller's own words.
fn path_of(folder: &Path, id: &str) -> PathBuf {
    folder.join(hex::encode(&Sha256::digest(id)[..12]))
}

fn checksum(stored: &[u8], document: &[u8]) -> String {
    hex::encode(Sha256::new().chain_update(stored).chain_update(document).finalize())
}
