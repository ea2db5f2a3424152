//! Finding secrets in device output and replacing them with masks.
//!
//! The rules hold for every platform alike, so a device whose platform was misnamed leaks nothing
//! more. Scanners only find ranges; all else in the text stays byte for byte.

mod context;
mod escaped;
mod fields;
mod json;
mod labels;
mod scanner;
mod statements;
#[cfg(test)]
mod tests;
mod words;
mod xml;

use std::collections::BTreeSet;
use std::fmt;

use aho_corasick::{AhoCorasick, MatchKind};
use hmac::{Hmac, KeyInit, Mac};
use regex::Regex;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use self::context::Context;
pub use self::fields::is_secret_field;
use self::scanner::{Found, Scanner};
use crate::secret::Secret;

/// How every mask starts.
pub const MASK_START: &str = "[secret";

/// Text that has been through a [`Redactor`], or was cut from such text.
/// It deserializes so that a stored result can be read back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Masked(String);

impl Masked {
    pub(crate) fn derived(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The start of this text, on one line.
    pub fn cut(&self, most_chars: usize) -> Self {
        Self(crate::names::excerpt(&self.0, most_chars))
    }

    /// This text in another form. `rewrite` must take nothing from elsewhere.
    pub fn rewritten<T>(&self, rewrite: impl FnOnce(&str) -> (String, T)) -> (Self, T) {
        let (text, beside) = rewrite(&self.0);
        (Self(text), beside)
    }

    /// Some of this text's own lines, in any order. Whatever else is passed is left out.
    pub fn excerpts<'a>(&'a self, parts: impl IntoIterator<Item = &'a str>) -> Self {
        let own = self.0.as_bytes().as_ptr_range();
        let parts: Vec<&str> = parts.into_iter().filter(|part| own.contains(&part.as_ptr())).collect();
        Self(parts.join("\n"))
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where a text came from.
#[derive(Clone, Copy, Default)]
pub struct Origin<'a> {
    /// The command that printed it: `show configuration snmp` leaves out the `snmp` line.
    pub command: &'a str,
    /// Credentials that the redactor was not built with.
    pub credentials: &'a [Secret],
    /// Off for text that may repeat the caller's words, or guesses could be checked against a fingerprint.
    pub fingerprints: bool,
}

pub struct Redactor {
    key: [u8; 32],
    patterns: Vec<Regex>,
    credentials: Option<AhoCorasick>,
    enabled: bool,
}

impl Redactor {
    /// `patterns` are the operator's own: each masks its groups, or its whole match if it has none.
    pub fn new<'a>(
        key: [u8; 32],
        patterns: Vec<Regex>,
        credentials: impl IntoIterator<Item = &'a Secret>,
    ) -> Self {
        let credentials: BTreeSet<&str> =
            credentials.into_iter().map(Secret::expose).filter(|value| is_distinctive(value)).collect();
        // Building fails only past two thousand million states.
        let credentials =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(credentials).ok();
        Self { key, patterns, credentials: credentials.filter(|all| all.patterns_len() > 0), enabled: true }
    }

    /// For an operator who has turned masking off.
    pub fn disabled() -> Self {
        Self { key: [0; 32], patterns: Vec::new(), credentials: None, enabled: false }
    }

    pub fn mask(&self, text: String, origin: Origin) -> Masked {
        if !self.enabled {
            return Masked(text);
        }
        let extra: Vec<&str> =
            origin.credentials.iter().map(Secret::expose).filter(|value| is_distinctive(value)).collect();
        let scanner =
            Scanner { patterns: &self.patterns, credentials: self.credentials.as_ref(), extra: &extra };
        let found = scanner.scan(&text, Context::of_command(origin.command));
        if found.is_empty() {
            return Masked(text);
        }
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for secret in merge(found) {
            masked.push_str(&text[copied..secret.range.start]);
            let value = secret.decoded.as_deref().unwrap_or(&text[secret.range.clone()]);
            let mask = self.mask_for(value, origin.fingerprints);
            masked.push_str(&if secret.needs_quotes { format!("\"{mask}\"") } else { mask });
            copied = secret.range.end;
        }
        masked.push_str(&text[copied..]);
        Masked(masked)
    }

    /// A hash of `text` that can't be made, or guessed at, without the key.
    pub fn digest(&self, text: &str) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(&self.key).expect("HMAC takes a key of any length");
        hex::encode(mac.chain_update(text).finalize().into_bytes())
    }

    fn mask_for(&self, value: &str, fingerprint: bool) -> String {
        if fingerprint {
            format!("{MASK_START}:{}]", &self.digest(value)[..8])
        } else {
            format!("{MASK_START}]")
        }
    }
}

/// Masking a password such as `admin` wherever it occurs would mangle `administratively down`, and
/// the gaps would give it away. Such a password is masked only where a rule finds it.
fn is_distinctive(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| usize::from(value.as_bytes().iter().any(class));
    let classes =
        has(u8::is_ascii_alphabetic) + has(u8::is_ascii_digit) + has(|b| !b.is_ascii_alphanumeric());
    value.len() >= 12 || (value.len() >= 6 && classes >= 2)
}

fn merge(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by_key(|secret| (secret.range.start, std::cmp::Reverse(secret.range.end)));
    let mut merged: Vec<Found> = Vec::with_capacity(found.len());
    for secret in found {
        match merged.last_mut() {
            Some(last) if secret.range.end <= last.range.end => {}
            Some(last) if secret.range.start < last.range.end => {
                last.range.end = secret.range.end;
                last.decoded = None;
            }
            _ => merged.push(secret),
        }
    }
    merged
}
