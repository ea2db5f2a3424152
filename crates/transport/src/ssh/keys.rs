//! Logging in with key files and the agent.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use russh::keys::agent::AgentIdentity;
use russh::keys::agent::client::AgentClient;
use russh::keys::{self, HashAlg, PrivateKey, PrivateKeyWithHashAlg, PublicKey};

use super::Handshake;
use crate::Error;

/// The keys to offer.
pub struct Identities {
    pub files: Vec<PathBuf>,
    /// The operator named the files, so one that can't be used is an error.
    pub files_required: bool,
    pub agent: Option<PathBuf>,
    /// Toolsets only those of the agent's keys that belong to `files`.
    pub files_only: bool,
}

impl Handshake {
    /// Offers keys until the server takes one, and says whether there was any to offer.
    pub async fn try_keys(&mut self, identities: &Identities) -> Result<bool, Error> {
        let mut agent = match &identities.agent {
            Some(socket) => AgentClient::connect_uds(socket).await.ok(),
            None => None,
        };
        let mut held = match &mut agent {
            Some(agent) => agent.request_identities().await.unwrap_or_default(),
            None => Vec::new(),
        };
        let wanted: Vec<PublicKey> = identities.files.iter().filter_map(|file| public_half(file)).collect();
        let is_wanted = |key: &PublicKey| wanted.iter().any(|wanted| wanted.key_data() == key.key_data());
        held.retain(|identity| !identities.files_only || is_wanted(&identity.public_key()));
        held.sort_by_key(|identity| !is_wanted(&identity.public_key()));

        let mut own = Vec::new();
        for file in &identities.files {
            match private_key(file) {
                Ok(key)
                    if held
                        .iter()
                        .any(|held| held.public_key().key_data() == key.public_key().key_data()) => {}
                Ok(key) => own.push(Arc::new(key)),
                Err(error) if identities.files_required && held.is_empty() => return Err(unusable(&error)),
                Err(_) => {}
            }
        }
        let offered = !own.is_empty() || !held.is_empty();
        for key in own {
            if self.takes_keys() {
                let hash = self.hash_for(key.public_key()).await?;
                let key = PrivateKeyWithHashAlg::new(key, hash);
                let outcome = self.handle.authenticate_publickey(&self.username, key).await?;
                self.note(outcome);
            }
        }
        for identity in held {
            let Some(agent) = agent.as_mut().filter(|_| self.takes_keys()) else { break };
            let hash = self.hash_for(&identity.public_key()).await?;
            let (handle, user) = (&mut self.handle, &self.username);
            let outcome = match identity {
                AgentIdentity::PublicKey { key, .. } => {
                    handle.authenticate_publickey_with(user, key, hash, agent).await
                }
                AgentIdentity::Certificate { certificate, .. } => {
                    handle.authenticate_certificate_with(user, certificate, hash, agent).await
                }
            };
            self.note(
                outcome.map_err(|error| Error::KeyFile(format!("the ssh agent did not sign: {error}")))?,
            );
        }
        Ok(offered)
    }

    async fn hash_for(&self, key: &PublicKey) -> Result<Option<HashAlg>, Error> {
        if !key.algorithm().is_rsa() {
            return Ok(None);
        }
        // A server too old to say what it verifies is likely to know only SHA-1.
        let guess = (!self.legacy).then_some(HashAlg::Sha256);
        Ok(self.handle.best_supported_rsa_hash().await?.unwrap_or(guess))
    }
}

/// OpenSSH's format keeps the public half in the clear even when the key has a passphrase.
fn public_half(file: &Path) -> Option<PublicKey> {
    let embedded = std::fs::read(file).ok().and_then(|text| PrivateKey::from_openssh(text).ok());
    embedded
        .map(|key| key.public_key().clone())
        .or_else(|| keys::load_public_key(file.with_added_extension("pub")).ok())
}

fn private_key(file: &Path) -> Result<PrivateKey, keys::Error> {
    let text = std::fs::read_to_string(file)?;
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().map(str::trim_end).collect();
    keys::decode_secret_key(&lines.join("\n"), None)
}

fn unusable(error: &keys::Error) -> Error {
    Error::KeyFile(match error {
        keys::Error::KeyIsEncrypted => {
            "it has a passphrase, and the ssh agent does not hold it (use ssh-add)".into()
        }
        keys::Error::IO(cause) => cause.to_string(),
        _ => "it is not a private key in OpenSSH, PEM or PuTTY form".into(),
    })
}
