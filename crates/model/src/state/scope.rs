//! Which routing table is meant.

use std::fmt;

pub const DEFAULT_VRF: &str = "default";
/// A larger routing table is counted, not listed. One row in a hundred of it comes and goes by itself.
pub const INTERNET_SIZED: u64 = 20_000;
/// Devices take it to mean every VRF.
const ALL: &str = "all";

/// A VRF's name that is safe as one word of a command, for a CLI or a shell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Vrf(String);

impl Vrf {
    /// What a name may hold beside letters and digits. Within a word, none means anything to a CLI or a shell.
    pub const PUNCTUATION: &str = "_-.:/+@,=%#";

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_a_word = text.len() <= 128
            && text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || Self::PUNCTUATION.contains(c));
        (is_a_word && text != ALL).then(|| Self(text.to_owned()))
    }

    /// Stands for the VRFs whose names don't parse. Only a command for all VRFs at once can show them.
    pub fn unnameable() -> Self {
        Self(ALL.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_default(&self) -> bool {
        self.0 == DEFAULT_VRF
    }

    /// ` KEYWORD NAME`, or nothing for the default VRF.
    pub fn clause(&self, keyword: &str) -> String {
        if self.is_default() { String::new() } else { format!(" {keyword} {self}") }
    }
}

impl Default for Vrf {
    fn default() -> Self {
        Self(DEFAULT_VRF.into())
    }
}

impl fmt::Display for Vrf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub vrf: Vrf,
    pub is_v6: bool,
}

impl Scope {
    pub fn pick<T>(&self, for_v4: T, for_v6: T) -> T {
        if self.is_v6 { for_v6 } else { for_v4 }
    }

    pub fn name(&self) -> String {
        Self::name_of(self.vrf.as_str(), self.is_v6)
    }

    pub(super) fn name_of(vrf: &str, is_v6: bool) -> String {
        format!("{vrf} IPv{}", if is_v6 { 6 } else { 4 })
    }
}
