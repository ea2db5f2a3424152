//! A session's name, and its files in a private folder beside tmux's own: every process that shares
//! the tmux server finds them, whatever else is in its environment.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub const MANAGED_PREFIX: &str = "network-lab-device-";
const DISCOVERY_PREFIX: &str = "network-lab-discovery-";

pub struct Session {
    pub name: String,
    /// Its files' path, less their endings. It is a hash, since a socket's path must be short.
    stem: PathBuf,
}

/// What a session says of itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub log: PathBuf,
    /// A hash of where and as whom it logged in.
    pub destination: String,
}

impl Session {
    pub fn managed(device: &str) -> Result<Self, String> {
        Self::named(format!("{MANAGED_PREFIX}{}", crate::escaped(device)))
    }

    pub fn of_discovery(device: &str) -> Result<Self, String> {
        Self::named(format!("{DISCOVERY_PREFIX}{}", crate::escaped(device)))
    }

    pub fn named(name: String) -> Result<Self, String> {
        let user = rustix::process::geteuid().as_raw();
        let base =
            std::env::var_os("TMUX_TMPDIR").filter(|path| !path.is_empty()).unwrap_or_else(|| "/tmp".into());
        let folder = PathBuf::from(base).join(format!("netsextant-{user}"));
        _ = DirBuilder::new().mode(0o700).create(&folder);
        if !folder
            .symlink_metadata()
            .is_ok_and(|it| it.is_dir() && it.uid() == user && it.mode() & 0o077 == 0)
        {
            return Err(format!("{} must be a folder that only this user can open", folder.display()));
        }
        Ok(Self { stem: folder.join(hex::encode(&Sha256::digest(&name)[..8])), name })
    }

    pub fn socket(&self) -> PathBuf {
        self.stem.with_extension("sock")
    }

    /// Waits for the other calls on this session, of any process. The turn ends when it is dropped.
    pub async fn turn(&self) -> Result<File, String> {
        let unusable = |cause: io::Error| format!("the session's lock can't be taken: {cause}");
        let file = File::create(self.stem.with_extension("lock")).map_err(unusable)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(std::fs::TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(10)).await,
                Err(std::fs::TryLockError::Error(cause)) => return Err(unusable(cause)),
            }
        }
    }

    /// The session counts as live while the returned file is open, so even a kill ends that.
    pub fn announce(&self, record: &Record) -> io::Result<File> {
        let mut file = tempfile::NamedTempFile::new_in(self.stem.parent().unwrap_or(&self.stem))?;
        file.as_file().lock()?;
        file.write_all(&serde_json::to_vec(record)?)?;
        Ok(file.persist(self.stem.with_extension("json"))?)
    }

    /// The last session of this name, and whether it is live.
    pub fn record(&self) -> Option<(Record, bool)> {
        let file = File::open(self.stem.with_extension("json")).ok()?;
        Some((serde_json::from_reader(io::BufReader::new(&file)).ok()?, file.try_lock_shared().is_err()))
    }

    pub fn live_log(&self) -> Option<PathBuf> {
        self.record().filter(|(_, is_live)| *is_live).map(|(record, _)| record.log)
    }
}
