//! A recording: the masked replies of some devices, as a folder of plain files that can be asked in their place.
//!
//! ```text
//! recording.json                   when it was made, and of which devices
//! edge1/show-ip-route.txt          one command and its reply
//! edge1/later/show-interfaces.txt  the second reading of the error counters
//! ```

mod capture;
mod checksum;
mod manifest;
mod replay;
mod writer;

pub use self::capture::Capture;
pub use self::replay::{Provenance, RecordedDevice, Recording};
pub use self::writer::RecordingWriter;

/// Error counters are read twice, to see whether they rise, so one command may have two replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Round {
    First,
    Later,
}

impl Round {
    const ALL: [Self; 2] = [Self::First, Self::Later];

    /// Where this round's replies are, within a device's folder.
    fn folder(self, of_device: &std::path::Path) -> std::path::PathBuf {
        match self {
            Self::First => of_device.to_owned(),
            Self::Later => of_device.join("later"),
        }
    }
}
