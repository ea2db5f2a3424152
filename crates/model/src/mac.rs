//! MAC addresses, which each vendor spells in its own way.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Mac([u8; 6]);

impl Mac {
    /// Takes `00:1c:73:0a:0b:0c`, `0:1c:73:a:b:c`, `001c.730a.0b0c`, `001C73-0A0B0C` and bare digits.
    pub fn parse(text: &str) -> Option<Self> {
        let groups: Vec<&str> = text.trim().split([':', '-', '.']).collect();
        let digits = match groups.len() {
            6 if groups.iter().all(|group| (1..=2).contains(&group.len())) => {
                groups.iter().map(|group| format!("{group:0>2}")).collect()
            }
            count @ 1..=3 if groups.iter().all(|group| group.len() == 12 / count) => groups.concat(),
            _ => return None,
        };
        let mut bytes = [0; 6];
        hex::decode_to_slice(digits, &mut bytes).ok().map(|()| Self(bytes))
    }

    /// Broadcast or multicast.
    pub fn is_of_a_group(self) -> bool {
        self.0[0] & 1 == 1
    }

    /// One of those that VRRP gives its groups.
    pub fn is_of_vrrp(self) -> bool {
        matches!(self.0, [0, 0, 0x5e, 0, 1 | 2, _])
    }

    pub fn bits(self) -> u64 {
        self.0.into_iter().fold(0, |bits, byte| bits << 8 | u64::from(byte))
    }

    pub fn is_zero(self) -> bool {
        self.0 == [0; 6]
    }
}

impl fmt::Display for Mac {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d, e, g] = self.0;
        write!(f, "{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}:{g:02x}")
    }
}

impl From<Mac> for String {
    fn from(mac: Mac) -> Self {
        mac.to_string()
    }
}

impl TryFrom<String> for Mac {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a MAC address")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_one_address() {
        for text in ["00:1C:73:0A:0B:0C", "0:1c:73:a:b:c", "001c.730a.0b0c", "001c73-0a0b0c", " 001c730a0b0c"]
        {
            assert_eq!(Mac::parse(text).unwrap().to_string(), "00:1c:73:0a:0b:0c");
        }
        for text in ["", "10.0.0.1", "00:1c:73:0a:0b", "001c.730a.0b0g", "2001:db8::1:2:3", "é:1:2:3:4:5"] {
            assert_eq!(Mac::parse(text), None, "{text}");
        }
    }
}
