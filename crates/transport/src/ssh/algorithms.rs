//! What we offer. Legacy algorithms come last, so a device that has better ones uses those.

use netsextant_model::names::excerpt;
use russh::keys::{Algorithm, EcdsaCurve, HashAlg};
use russh::{AlgorithmKind, Preferred, cipher, compression, kex, mac};

use crate::Error;

const KEX: [kex::Name; 12] = [
    kex::MLKEM768X25519_SHA256,
    kex::CURVE25519,
    kex::CURVE25519_PRE_RFC_8731,
    kex::ECDH_SHA2_NISTP256,
    kex::ECDH_SHA2_NISTP384,
    kex::ECDH_SHA2_NISTP521,
    kex::DH_G14_SHA256,
    kex::DH_G16_SHA512,
    kex::DH_GEX_SHA256,
    kex::DH_G18_SHA512,
    kex::EXTENSION_SUPPORT_AS_CLIENT,
    kex::EXTENSION_OPENSSH_STRICT_KEX_AS_CLIENT,
];
const CIPHERS: [cipher::Name; 6] = [
    cipher::AES_128_GCM,
    cipher::AES_256_GCM,
    cipher::CHACHA20_POLY1305,
    cipher::AES_128_CTR,
    cipher::AES_192_CTR,
    cipher::AES_256_CTR,
];
// SHA-1's collisions don't weaken an HMAC. OpenSSH offers it too, and much of IOS 15 has no other.
const MACS: [mac::Name; 6] = [
    mac::HMAC_SHA256_ETM,
    mac::HMAC_SHA512_ETM,
    mac::HMAC_SHA256,
    mac::HMAC_SHA512,
    mac::HMAC_SHA1_ETM,
    mac::HMAC_SHA1,
];
const KEYS: [Algorithm; 6] = [
    Algorithm::Ed25519,
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 },
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP384 },
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP521 },
    Algorithm::Rsa { hash: Some(HashAlg::Sha512) },
    Algorithm::Rsa { hash: Some(HashAlg::Sha256) },
];

// Group exchange is last: old Cisco answers it with a group that is too small for the library.
const LEGACY_KEX: [kex::Name; 3] = [kex::DH_G14_SHA1, kex::DH_G1_SHA1, kex::DH_GEX_SHA1];
const LEGACY_CIPHERS: [cipher::Name; 4] =
    [cipher::AES_128_CBC, cipher::AES_192_CBC, cipher::AES_256_CBC, cipher::TRIPLE_DES_CBC];
const LEGACY_KEYS: [Algorithm; 2] = [Algorithm::Rsa { hash: None }, Algorithm::Dsa];

/// `known_types` go first among host keys, or a host with several keys would seem to have changed.
pub fn preferred(legacy: bool, known_types: &[String], takes_certificates: bool) -> Preferred {
    fn offer<T: Clone>(modern: &[T], old: &[T], legacy: bool) -> Vec<T> {
        [modern, if legacy { old } else { &[] }].concat()
    }
    let mut keys = offer(&KEYS, &LEGACY_KEYS, legacy);
    keys.sort_by_key(|algorithm| !known_types.iter().any(|known| known == key_type(algorithm)));
    Preferred {
        kex: offer(&KEX, &LEGACY_KEX, legacy).into(),
        host_key_certificates: if takes_certificates { keys.clone() } else { Vec::new() }.into(),
        key: keys.into(),
        cipher: offer(&CIPHERS, &LEGACY_CIPHERS, legacy).into(),
        mac: MACS.to_vec().into(),
        compression: vec![compression::NONE, compression::ZLIB_LEGACY, compression::ZLIB].into(),
    }
}

/// The name that known_hosts has for a key, whichever hash it signs with.
pub fn key_type(algorithm: &Algorithm) -> &str {
    if matches!(algorithm, Algorithm::Rsa { .. }) { "ssh-rsa" } else { algorithm.as_str() }
}

pub fn is_legacy(name: &str) -> bool {
    LEGACY_KEX.iter().any(|known| known.as_ref() == name)
        || LEGACY_CIPHERS.iter().any(|known| known.as_ref() == name)
        || LEGACY_KEYS.iter().any(|known| known.as_str() == name)
}

pub fn mismatch(kind: &AlgorithmKind, theirs: &[String]) -> Error {
    let kind = match kind {
        AlgorithmKind::Kex => "key exchange",
        AlgorithmKind::Key => "host key algorithm",
        AlgorithmKind::Cipher => "cipher",
        AlgorithmKind::Compression => "compression",
        AlgorithmKind::Mac => "MAC",
    };
    let is_marker = |name: &&str| name.starts_with("ext-info") || name.starts_with("kex-strict");
    let offered: Vec<&str> = theirs.iter().map(String::as_str).filter(|name| !is_marker(name)).collect();
    let legacy_would_do = offered.iter().any(|name| is_legacy(name));
    Error::NoCommonAlgorithm { kind, offered: excerpt(&offered.join(", "), 300), legacy_would_do }
}
