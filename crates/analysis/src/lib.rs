//! What follows from many devices' states, taken together. Nothing here reaches a device.

mod adjacency;
pub mod drift;
mod fleet;
pub mod health;
pub mod locate;
pub mod losses;
pub mod paths;
pub mod snapshots;
pub mod topology;
mod wiring;

use netsextant_model::coverage::Note;
use netsextant_model::names::excerpt;
use serde_json::Value;

pub use self::adjacency::adjacent_devices;
pub use self::fleet::{DeviceState, Fleet, InventoryNames};
pub use self::wiring::{End, Wiring};

const MOST_LINE_CHARS: usize = 4000;

/// An answer's own part. A device's words can't start a line in it.
#[derive(Default)]
pub struct Conclusion {
    pub items: Vec<String>,
    /// Its header, and its lines.
    pub table: Option<(String, Vec<String>)>,
    pub rows: Vec<Value>,
    pub notes: Vec<Note>,
    /// A check found something.
    pub has_findings: bool,
}

impl Conclusion {
    pub fn say(&mut self, line: impl AsRef<str>) {
        self.items.push(excerpt(line.as_ref(), MOST_LINE_CHARS));
    }

    /// Adds to the last item, so that a search finds them together.
    pub fn say_under(&mut self, line: impl AsRef<str>) {
        if let Some(item) = self.items.last_mut() {
            item.push_str(&format!("\n   {}", excerpt(line.as_ref(), MOST_LINE_CHARS)));
        }
    }

    pub fn note(&mut self, device: &str, note: impl AsRef<str>) {
        self.notes.push(Note { device: device.into(), note: excerpt(note.as_ref(), MOST_LINE_CHARS) });
    }
}

/// `1 finding`, `2 findings`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
