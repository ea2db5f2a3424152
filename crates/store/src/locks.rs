//! The locks by which a device has one preview or change at a time, across processes.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::time::Duration;

use netsextant_model::Error;
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use crate::{StateDir, private_file};

pub struct DeviceLocks {
    pub state: StateDir,
    /// The configuration that the devices belong to.
    pub scope: String,
}

/// The system frees it when its process ends, however that happens.
pub struct DeviceLock(File);

impl DeviceLocks {
    /// None if another still holds it after `patience`. The file names the holder's process.
    pub async fn lock(&self, device: &str, patience: Duration) -> Result<Option<DeviceLock>, Error> {
        let began = Instant::now();
        loop {
            match self.try_lock(device)? {
                Some(DeviceLock(mut file)) => {
                    _ = file.set_len(0).and_then(|()| writeln!(file, "{}", std::process::id()));
                    return Ok(Some(DeviceLock(file)));
                }
                None if began.elapsed() >= patience => return Ok(None),
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    }

    /// Whether any of them is locked.
    pub fn is_busy(&self, devices: &[&str]) -> Result<bool, Error> {
        devices.iter().try_fold(false, |is_busy, device| Ok(is_busy || self.try_lock(device)?.is_none()))
    }

    fn try_lock(&self, device: &str) -> Result<Option<DeviceLock>, Error> {
        let name = hex::encode(&Sha256::digest(format!("{}\n{device}", self.scope))[..12]);
        let unusable = |cause| Error::State(format!("the state folder can't be used: {cause}"));
        let folder = StateDir::create(self.state.path().join("locks"))?;
        let file = private_file().open(folder.path().join(name)).map_err(unusable)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(DeviceLock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(unusable(cause)),
        }
    }
}
