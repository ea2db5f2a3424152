//! The user's keys and certificates: reading them, unlocking them, and the order in which they are offered.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use netsextant_model::Secret;
use russh::keys::agent::AgentIdentity;
use russh::keys::{self, Certificate, PrivateKey, PublicKey};

use super::certificates;
use crate::Error;

const LOCKED: &str = "it has a passphrase that `key_passphrase` does not give, and the ssh agent does not hold it (use ssh-add)";

/// The keys to offer.
#[derive(Default)]
pub struct Identities {
    pub files: Vec<PathBuf>,
    /// A key that is in no file.
    pub text: Option<Secret>,
    /// Tried in turn on a locked key.
    pub passphrases: Vec<Secret>,
    /// Beside those that lie next to `files`.
    pub certificate_files: Vec<PathBuf>,
    /// The operator named the keys, so one that can't be used is an error.
    pub are_named: bool,
    pub agent: Option<PathBuf>,
    /// Offers only those of the agent's keys that belong to `files`.
    pub files_only: bool,
}

type Unlocked = Result<Arc<PrivateKey>, &'static str>;

/// Each key is unlocked once, however many devices it opens. They are kept by their text and passphrases.
#[derive(Default)]
pub struct UnlockedKeys(Mutex<HashMap<Vec<String>, Unlocked>>);

/// Who signs with a key.
#[derive(Clone)]
pub(super) enum Holder {
    Program(Arc<PrivateKey>),
    Agent(Arc<AgentIdentity>),
}

pub(super) struct Offer {
    pub holder: Holder,
    pub certificate: Option<Certificate>,
}

#[derive(Default)]
pub(super) struct Offers {
    pub in_order: Vec<Offer>,
    /// The name of a file whose certificate has run out.
    pub expired_certificate: Option<String>,
}

impl Holder {
    pub fn public_key(&self) -> PublicKey {
        match self {
            Self::Program(key) => key.public_key().clone(),
            Self::Agent(identity) => identity.public_key().into_owned(),
        }
    }
}

impl Identities {
    /// Certificates come first, as in OpenSSH. `held` is what the agent has.
    pub(super) fn offers(&self, held: Vec<AgentIdentity>, unlocked: &UnlockedKeys) -> Result<Offers, Error> {
        let holders = self.holders(held, unlocked)?;
        let mut offers = Offers::default();
        let beside_keys = self.files.iter().map(|file| certificates::beside(file));
        for file in self.certificate_files.iter().cloned().chain(beside_keys) {
            let Some(certificate) = certificates::read(&file) else { continue };
            let is_its_key = |holder: &&Holder| holder.public_key().key_data() == certificate.public_key();
            let Some(holder) = holders.iter().find(is_its_key).cloned() else { continue };
            if certificates::has_expired(&certificate) {
                offers.expired_certificate = file.file_name().map(|name| name.display().to_string());
            } else if offers.in_order.iter().all(|offer| offer.certificate.as_ref() != Some(&certificate)) {
                offers.in_order.push(Offer { holder, certificate: Some(certificate) });
            }
        }
        for holder in holders {
            let certificate = match &holder {
                Holder::Agent(identity)
                    if let AgentIdentity::Certificate { certificate, .. } = &**identity =>
                {
                    Some(certificate.clone())
                }
                _ => None,
            };
            offers.in_order.push(Offer { holder, certificate });
        }
        Ok(offers)
    }

    fn holders(&self, mut held: Vec<AgentIdentity>, unlocked: &UnlockedKeys) -> Result<Vec<Holder>, Error> {
        let wanted: Vec<PublicKey> = self.files.iter().filter_map(|file| public_half(file)).collect();
        let is_wanted = |key: &PublicKey| wanted.iter().any(|wanted| wanted.key_data() == key.key_data());
        held.retain(|identity| !self.files_only || is_wanted(&identity.public_key()));
        held.sort_by_key(|identity| !is_wanted(&identity.public_key()));

        let from_files =
            self.files.iter().map(|file| std::fs::read_to_string(file).map_err(|cause| cause.to_string()));
        let mut holders = Vec::new();
        for text in self.text.iter().map(|text| Ok(text.expose().to_owned())).chain(from_files) {
            match text.and_then(|text| Ok(unlocked.get(&text, &self.passphrases)?)) {
                Ok(key)
                    if held
                        .iter()
                        .any(|held| held.public_key().key_data() == key.public_key().key_data()) => {}
                Ok(key) => holders.push(Holder::Program(key)),
                Err(cause) if self.are_named && held.is_empty() => return Err(Error::KeyFile(cause)),
                Err(_) => {}
            }
        }
        holders.extend(held.into_iter().map(|identity| Holder::Agent(Arc::new(identity))));
        Ok(holders)
    }
}

impl UnlockedKeys {
    fn get(&self, text: &str, passphrases: &[Secret]) -> Unlocked {
        let name =
            [text].into_iter().chain(passphrases.iter().map(Secret::expose)).map(String::from).collect();
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(name).or_insert_with(|| unlock(text, passphrases)).clone()
    }
}

fn unlock(text: &str, passphrases: &[Secret]) -> Unlocked {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().map(str::trim_end).collect();
    let text = lines.join("\n");
    let error = match keys::decode_secret_key(&text, None) {
        Ok(key) => return Ok(Arc::new(key)),
        Err(error) => error,
    };
    let is_locked = matches!(error, keys::Error::KeyIsEncrypted)
        || text.contains("ENCRYPTED")
        || text.contains("Encryption: aes");
    if !is_locked {
        return Err("it is not a private key in OpenSSH, PEM or PuTTY form");
    }
    let opened = passphrases.iter().find_map(|it| keys::decode_secret_key(&text, Some(it.expose())).ok());
    opened.map(Arc::new).ok_or(LOCKED)
}

/// OpenSSH's format keeps the public half in the clear even when the key has a passphrase.
fn public_half(file: &Path) -> Option<PublicKey> {
    let embedded = std::fs::read(file).ok().and_then(|text| PrivateKey::from_openssh(text).ok());
    let beside = || keys::load_public_key(file.with_added_extension("pub")).ok();
    // For a key that only the agent has, `IdentityFile` may name its public half.
    embedded.map(|key| key.public_key().clone()).or_else(beside).or_else(|| keys::load_public_key(file).ok())
}
