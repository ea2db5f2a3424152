//! OpenSSH certificates: whether a host's may be believed, and where the user's are kept.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use russh::keys::Certificate;
use russh::keys::ssh_key::certificate::CertType;
use wildmatch::WildMatch;

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs())
}

pub fn has_expired(certificate: &Certificate) -> bool {
    certificate.valid_before() <= now()
}

/// What is wrong with a certificate whose authority is trusted. It continues "its host certificate".
pub fn flaw_for_host(certificate: &Certificate, host: &str) -> Option<&'static str> {
    let names = certificate.valid_principals();
    let is_this_host = |name: &String| WildMatch::new(&name.to_lowercase()).matches(&host.to_lowercase());
    if certificate.verify_signature().is_err() {
        Some("has a false signature")
    } else if certificate.cert_type() != CertType::Host {
        Some("is a user's")
    } else if !certificate.critical_options().is_empty() {
        Some("has a critical option")
    } else if has_expired(certificate) {
        Some("has expired")
    } else if certificate.valid_after() > now() {
        Some("is not valid yet")
    } else if !names.is_empty() && !names.iter().any(is_this_host) {
        Some("is for another name")
    } else {
        None
    }
}

/// Where ssh looks for the certificate of a key.
pub fn beside(key_file: &Path) -> PathBuf {
    let mut name = key_file.as_os_str().to_owned();
    name.push("-cert.pub");
    name.into()
}

pub fn read(file: &Path) -> Option<Certificate> {
    let text = std::fs::read_to_string(file).ok()?;
    Certificate::from_openssh(text.trim_start_matches('\u{feff}').trim()).ok()
}
