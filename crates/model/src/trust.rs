//! What makes a TLS server's certificate good enough to send it a password.

use std::fmt;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Trust {
    SystemRoots,
    /// In place of the system's roots.
    CaFile(PathBuf),
    /// This very certificate, whatever its name and dates.
    Pinned(Fingerprint),
    Unverified,
}

/// The SHA-256 of a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub [u8; 32]);

impl Fingerprint {
    /// Takes what `openssl x509 -fingerprint -sha256` or a browser shows.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.rsplit('=').next()?.trim().to_ascii_lowercase();
        let digits = text.strip_prefix("sha256:").unwrap_or(&text).replace([':', ' '], "");
        hex::decode(digits).ok()?.try_into().ok().map(Self)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", hex::encode(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fingerprint_is_taken_as_tools_print_it() {
        let pin = Fingerprint([0xab; 32]);
        let pairs = ["AB"; 32];
        for typed in [pin.to_string(), format!("sha256 Fingerprint={}", pairs.join(":")), pairs.join(" ")] {
            assert_eq!(Fingerprint::parse(&typed), Some(pin), "{typed}");
        }
        assert_eq!(Fingerprint::parse(&pairs[..20].join(":")), None);
    }
}
