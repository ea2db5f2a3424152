//! The file in which processes share their counts. Where it can't be used, as on a full disk, the
//! count goes on in memory: a rollback must still be able to log in.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;

use super::count::{Count, Id, Millis};

/// Passwords with all their tries left. With one password for each device, the file stays small.
const MOST_IDLE_COUNTS: usize = 16;
const MOST_BYTES: u64 = 16 << 20;
const BLOCK: usize = 4096;
/// The lock is held for microseconds, unless its holder was suspended.
const LOCK_TRIES: usize = 500;
const LOCK_PAUSE: Duration = Duration::from_millis(1);

pub struct CountFile {
    path: PathBuf,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    counts: BTreeMap<Id, Count>,
    /// The file lacks what is here.
    is_unsaved: bool,
}

impl CountFile {
    pub fn at(path: PathBuf) -> Self {
        Self { path, memory: Mutex::default() }
    }

    /// Runs `change` on one password's count, under the lock. The count as it then stands comes second.
    pub fn update<T>(&self, password: Id, now: Millis, change: impl FnOnce(&mut Count) -> T) -> (T, Count) {
        let mut memory = self.memory.lock();
        let opened = self.open();
        if let (Ok((_, stored)), false) = (&opened, memory.is_unsaved) {
            memory.counts = serde_json::from_slice(stored).unwrap_or_default();
        }
        memory.counts.values_mut().for_each(|count| count.expire(now));
        let count = memory.counts.entry(password).or_default();
        let before = count.clone();
        let outcome = change(count);
        let has_changed = *count != before;
        if has_changed {
            count.changed_at = now;
        }
        let count = count.clone();
        if has_changed || memory.is_unsaved {
            prune(&mut memory.counts);
            let saved = opened.and_then(|(file, stored)| write(&file, stored.len(), &memory.counts));
            memory.is_unsaved = saved.is_err();
        }
        (outcome, count)
    }

    /// The locked file, and what it holds.
    fn open(&self) -> io::Result<(File, Vec<u8>)> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .mode(0o600)
            .open(&self.path)?;
        for _ in 0..LOCK_TRIES {
            match file.try_lock() {
                Ok(()) => {
                    let (mut stored, bytes) = (Vec::with_capacity(2 * BLOCK), file.metadata()?.len());
                    (&file).take(bytes.min(MOST_BYTES)).read_to_end(&mut stored)?;
                    return Ok((file, stored));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

fn prune(counts: &mut BTreeMap<Id, Count>) {
    let idle = counts.iter().filter(|(_, count)| count.taken() == 0);
    let mut idle: Vec<(Millis, Id)> = idle.map(|(id, count)| (count.changed_at, *id)).collect();
    idle.sort_unstable();
    for (_, id) in idle.iter().rev().skip(MOST_IDLE_COUNTS) {
        counts.remove(id);
    }
}

/// In place and padded with spaces, so that it seldom needs free space. It grows before it is
/// overwritten, so a full disk leaves the earlier counts whole.
fn write(file: &File, stored_bytes: usize, counts: &BTreeMap<Id, Count>) -> io::Result<()> {
    let mut text = serde_json::to_vec(counts)?;
    let bytes = text.len().next_multiple_of(BLOCK).max(stored_bytes);
    file.write_all_at(&vec![b' '; bytes - stored_bytes], stored_bytes as u64)?;
    text.resize(bytes, b' ');
    file.write_all_at(&text, 0)
}
