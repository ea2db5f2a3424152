//! Logging in with keys, their certificates and the agent.

use std::sync::Arc;

use russh::AgentAuthError;
use russh::keys::agent::AgentIdentity;
use russh::keys::agent::client::AgentClient;
use russh::keys::{HashAlg, PrivateKeyWithHashAlg, PublicKey};
use tokio::net::UnixStream;

use super::identities::{Holder, Offer};
use super::{Handshake, Identities, UnlockedKeys};
use crate::Error;

type Agent = AgentClient<UnixStream>;

impl Handshake {
    /// Offers keys until the server takes one, and says whether there was any to offer.
    pub async fn try_keys(
        &mut self,
        identities: Identities,
        unlocked: Arc<UnlockedKeys>,
    ) -> Result<bool, Error> {
        let mut agent = match &identities.agent {
            Some(socket) => AgentClient::connect_uds(socket).await.ok(),
            None => None,
        };
        let held = match &mut agent {
            Some(agent) => agent.request_identities().await.unwrap_or_default(),
            None => Vec::new(),
        };
        // Unlocking a key is slow on purpose.
        let gathered = tokio::task::spawn_blocking(move || identities.offers(held, &unlocked)).await;
        let offers = gathered.map_err(|cause| Error::KeyFile(cause.to_string()))??;
        self.expired_certificate = offers.expired_certificate;
        let offered = !offers.in_order.is_empty();
        for offer in offers.in_order {
            if self.takes_keys() {
                Box::pin(self.offer(offer, agent.as_mut())).await?;
            }
        }
        Ok(offered)
    }

    async fn offer(&mut self, offer: Offer, agent: Option<&mut Agent>) -> Result<(), Error> {
        let public_key = offer.holder.public_key();
        let hash = self.hash_for(&public_key).await?;
        let (handle, user) = (&mut self.handle, &self.username);
        let outcome = match (offer.holder, agent) {
            (Holder::Program(key), _) => {
                let key = PrivateKeyWithHashAlg::new(key, hash);
                match offer.certificate {
                    Some(certificate) => handle.authenticate_openssh_cert(user, key, certificate).await?,
                    None => handle.authenticate_publickey(user, key).await?,
                }
            }
            (Holder::Agent(identity), Some(agent)) => {
                let mut signer = AgentSigner { agent, identity };
                let outcome = match offer.certificate {
                    Some(certificate) => {
                        handle.authenticate_certificate_with(user, certificate, hash, &mut signer).await
                    }
                    None => handle.authenticate_publickey_with(user, public_key, hash, &mut signer).await,
                };
                outcome.map_err(|error| Error::KeyFile(format!("the ssh agent did not sign: {error}")))?
            }
            (Holder::Agent(_), None) => return Ok(()),
        };
        self.note(outcome);
        Ok(())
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

/// Names the key as the agent holds it, since the agent may not know the certificate that is offered with it.
struct AgentSigner<'a> {
    agent: &'a mut Agent,
    identity: Arc<AgentIdentity>,
}

impl russh::Signer for AgentSigner<'_> {
    type Error = AgentAuthError;

    async fn auth_sign(
        &mut self,
        _: &AgentIdentity,
        hash: Option<HashAlg>,
        data: Vec<u8>,
    ) -> Result<Vec<u8>, Self::Error> {
        self.agent.auth_sign(&self.identity, hash, data).await
    }
}
