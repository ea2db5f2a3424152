//! The state folder, which several processes may share: the SQLite store with its results, snapshots,
//! tokens and changes, and beside it the history, the audit log and the devices' locks.

pub mod audit;
mod clock;
mod compressed;
pub mod history;
mod locks;
mod private_files;
mod random;
mod reserve;
mod results;
mod snapshots;
mod sqlite;
mod state_dir;
mod tokens;

pub use crate::clock::now;
pub use crate::compressed::{compress, decompress};
pub use crate::locks::{DeviceLock, DeviceLocks};
pub use crate::private_files::private_file;
pub use crate::random::random_id;
pub use crate::reserve::Reserve;
pub use crate::results::{MOST_TEXT_BYTES, Results, SAVE_EVERY, StoredResult};
pub use crate::snapshots::Snapshots;
pub use crate::sqlite::{ChangeRow, LazyStore, Store, StoreError};
pub use crate::state_dir::StateDir;
pub use crate::tokens::{NewToken, Token, Tokens, Validity};
