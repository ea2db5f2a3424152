//! The rows of a state table, compressed a device at a time. A campus has millions of MACs, and as plain text or as
//! JSON values they would take gigabytes.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use netsextant_store::{compress, decompress};
use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// No cell holds a control character.
pub const BETWEEN_CELLS: &str = "\t";

/// Lines of text.
#[derive(Clone, Default)]
pub struct Packed(Arc<[u8]>);

impl Packed {
    pub fn of(text: &str) -> Self {
        Self(compress(text.as_bytes()).into())
    }

    pub fn text(&self) -> String {
        decompress(&self.0).ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        Ok(Self(bytes.map_err(serde::de::Error::custom)?.into()))
    }
}

/// Each line has all of a row's cells, since which columns are empty throughout is known only after the last device.
#[derive(Serialize, Deserialize)]
pub struct PackedTable {
    pub header: String,
    /// For each cell of a line, whether it is shown.
    pub is_shown: Vec<bool>,
    /// None of them is empty.
    pub parts: Vec<Packed>,
    /// At least those of all lines as they are shown.
    pub bytes: usize,
}

impl PackedTable {
    fn write_line(&self, line: &str, text: &mut String) {
        let mut end = text.len();
        let cells = line.split(BETWEEN_CELLS).zip(&self.is_shown).filter(|(_, is_shown)| **is_shown);
        for (place, (cell, _)) in cells.enumerate() {
            text.push_str(if place > 0 { " | " } else { "" });
            text.push_str(if cell.is_empty() { "-" } else { cell });
            end = if cell.is_empty() { end } else { text.len() };
        }
        text.truncate(end);
    }

    /// The lines as they are shown, a device at a time.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.parts.iter().map(|part| {
            let mut text = String::new();
            for line in part.text().lines() {
                self.write_line(line, &mut text);
                text.push('\n');
            }
            text.pop();
            text
        })
    }

    pub fn narrow(&mut self, pattern: &Regex) {
        let (mut shown, mut bytes) = (String::new(), 0);
        for part in std::mem::take(&mut self.parts) {
            let mut kept = String::new();
            for line in part.text().lines() {
                shown.clear();
                self.write_line(line, &mut shown);
                if pattern.is_match(&shown) {
                    kept.extend([line, "\n"]);
                    bytes += shown.len() + 1;
                }
            }
            self.parts.extend((!kept.is_empty()).then(|| Packed::of(&kept)));
        }
        self.bytes = bytes;
    }
}
