//! The state folder, and the names of the files in it.

use std::fs::{DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use netsextant_model::Error;

use crate::LazyStore;
use crate::private_files::create_whole;
use crate::sqlite::Store;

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

    pub fn store(&self) -> PathBuf {
        self.0.join("store.sqlite")
    }

    pub(crate) fn histories(&self) -> PathBuf {
        self.0.join("history")
    }

    /// For the audit log of the background collector, whose many records would push people's out of theirs.
    pub fn of_collector(&self) -> Self {
        Self(self.histories())
    }

    pub fn learned_host_keys(&self) -> PathBuf {
        self.0.join("known_hosts")
    }

    /// A store that was never needed is not there, which is no fault.
    pub fn check_store(&self) -> Result<(), Error> {
        let store = LazyStore::new(self.store(), Store::open);
        if store.exists() { store.with(Store::check) } else { Ok(()) }
    }

    /// The key of this installation's fingerprints, made on first use. One that was lost is not made anew, since
    /// every secret would then compare as changed. Reading it writes nothing.
    pub fn fingerprint_key(&self) -> Result<[u8; 32], Error> {
        let path = self.0.join("fingerprint.key");
        let lost = |what: &str| {
            Error::State(format!(
                "{0} {what}. Restore it from a backup. Or make a new key with `(umask 077; head -c 32 /dev/urandom > {0})`, \
                 after which every secret in an earlier snapshot compares as changed",
                path.display()
            ))
        };
        if !path.exists() {
            // Another process may have made the key, and a snapshot, while we asked the store.
            if self.has_snapshots() && !path.exists() {
                return Err(lost("is missing, and the stored snapshots were made with it"));
            }
            create_whole(&path, write_new_key).map_err(|cause| unusable(&path, &cause))?;
        }
        let mut key = [0; 32];
        match File::open(&path).and_then(|mut file| file.read_exact(&mut key)) {
            Ok(()) if key != [0; 32] => Ok(key),
            Err(cause) if cause.kind() != io::ErrorKind::UnexpectedEof => Err(unusable(&path, &cause)),
            _ => Err(lost("is empty or damaged")),
        }
    }

    fn has_snapshots(&self) -> bool {
        let bytes = || Store::open(&self.store())?.snapshot_bytes();
        self.store().exists() && bytes().is_ok_and(|bytes| bytes > 0)
    }
}

fn write_new_key(path: &Path) -> io::Result<()> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|cause| io::Error::other(cause.to_string()))?;
    std::fs::write(path, key)
}

fn unusable(path: &Path, cause: &io::Error) -> Error {
    Error::State(format!(
        "{} can't be used: {cause} (NETSEXTANT_STATE_DIR picks another folder)",
        path.display()
    ))
}
