//! The state folder, and the names of the files in it.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::Error;

#[derive(Clone)]
pub struct StateDir(PathBuf);

impl StateDir {
    pub fn create(path: PathBuf) -> Result<Self, Error> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&path)
            .map_err(|cause| unusable(&path, &cause))?;
        // A terminal's process works in another folder.
        std::path::absolute(&path).map(Self).map_err(|cause| unusable(&path, &cause))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn audit_log(&self) -> PathBuf {
        self.0.join("audit.jsonl")
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.0.join("store.sqlite")
    }

    pub(crate) fn learned_host_keys(&self) -> PathBuf {
        self.0.join("known_hosts")
    }

    /// The key of this installation's fingerprints, made on first use.
    pub(crate) fn fingerprint_key(&self) -> Result<[u8; 32], Error> {
        let path = self.0.join("fingerprint.key");
        let read_or_make = || {
            let mut file = private_file().read(true).open(&path)?;
            file.lock()?;
            let mut key = [0; 32];
            if file.metadata()?.len() == 0 {
                getrandom::fill(&mut key).map_err(|cause| io::Error::other(cause.to_string()))?;
                file.write_all(&key)?;
            } else {
                file.read_exact(&mut key)?;
            }
            Ok(key)
        };
        read_or_make().map_err(|cause| unusable(&path, &cause))
    }
}

/// Opens for appending, creating a file that only its owner can read.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.create(true).append(true).mode(0o600);
    options
}

fn unusable(path: &Path, cause: &io::Error) -> Error {
    Error::State(format!(
        "{} can't be used: {cause} (NETSEXTANT_STATE_DIR picks another folder)",
        path.display()
    ))
}
