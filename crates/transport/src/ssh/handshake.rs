//! From a stream to a logged-in connection.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use netsextant_model::device::Username;
use russh::client::{self, AuthResult, GexParams, Handle};
use russh::keys::PublicKeyOrCertificate;
use russh::{MethodKind, MethodSet};
use tokio_util::sync::DropGuard;

use super::{Connection, HostCheck, algorithms};
use crate::{Error, Stream};

pub(super) struct HostVerifier {
    check: HostCheck,
    banner: Banner,
}

/// The server's last message. sshd gives PAM's reason for a refusal this way.
pub(super) type Banner = Arc<Mutex<String>>;

impl client::Handler for HostVerifier {
    type Error = Error;

    async fn check_server_key(&mut self, presented: &PublicKeyOrCertificate) -> Result<bool, Error> {
        match presented {
            PublicKeyOrCertificate::Certificate(certificate) => self.check.verify_certificate(certificate)?,
            PublicKeyOrCertificate::PublicKey { key, .. } => {
                let bytes = key.to_bytes().map_err(|error| Error::Protocol(error.to_string()))?;
                self.check.verify(algorithms::key_type(&key.algorithm()), &bytes)?;
            }
        }
        Ok(true)
    }

    async fn auth_banner(&mut self, banner: &str, _: &mut client::Session) -> Result<(), Error> {
        banner.clone_into(&mut self.banner.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(())
    }
}

/// A connection whose host is verified, and which is not yet logged in.
pub struct Handshake {
    pub(super) handle: Handle<HostVerifier>,
    pub(super) username: String,
    pub(super) legacy: bool,
    /// What the server will take next; `None` once it has let us in.
    pub(super) wanted: Option<MethodSet>,
    /// The server has taken one credential, and wants another.
    pub(super) is_halfway: bool,
    /// The file of a certificate that was offered although its time had run out.
    pub(super) expired_certificate: Option<String>,
    pub(super) banner: Banner,
    closer: DropGuard,
}

impl Handshake {
    pub async fn start(
        mut stream: Stream,
        check: HostCheck,
        legacy: bool,
        username: &Username,
    ) -> Result<Self, Error> {
        let mut config = client::Config::default();
        config.preferred = algorithms::preferred(legacy, &check.known_types()?, check.has_authority()?);
        config.gex = GexParams::new(2048, 2048, 8192)?;
        // A jump host carries a channel for each device behind it.
        config.max_channels = usize::MAX;
        config.keepalive_interval = Some(Duration::from_secs(60));
        let closer = stream.cut_on_drop();
        let banner = Banner::default();
        let verifier = HostVerifier { check, banner: banner.clone() };
        let mut handle = client::connect_stream(Arc::new(config), stream, verifier).await?;
        let outcome = handle.authenticate_none(username.as_str()).await?;
        let mut handshake = Self {
            handle,
            username: username.as_str().into(),
            legacy,
            wanted: None,
            is_halfway: false,
            expired_certificate: None,
            banner,
            closer,
        };
        handshake.note(outcome);
        if handshake.handle.is_closed() { Err(Error::Closed) } else { Ok(handshake) }
    }

    pub fn is_logged_in(&self) -> bool {
        self.wanted.is_none()
    }

    pub fn takes_keys(&self) -> bool {
        self.wants(MethodKind::PublicKey)
    }

    pub fn takes_a_password(&self) -> bool {
        self.wants(MethodKind::Password) || self.wants(MethodKind::KeyboardInteractive)
    }

    pub(super) fn wants(&self, method: MethodKind) -> bool {
        self.wanted.as_ref().is_some_and(|methods| methods.contains(&method))
    }

    pub(super) fn note(&mut self, outcome: AuthResult) {
        self.wanted = match outcome {
            AuthResult::Success => None,
            AuthResult::Failure { remaining_methods, partial_success } => {
                self.is_halfway |= partial_success;
                Some(remaining_methods)
            }
        };
    }

    pub fn finish(self) -> Result<Connection, Error> {
        match self.expired_certificate {
            _ if self.wanted.is_none() => Ok(Connection::new(self.handle, self.closer)),
            _ if self.is_halfway => Err(Error::FurtherChallenge { said: String::new() }),
            Some(file) => Err(Error::UserCertificateExpired(file)),
            None => Err(Error::LoginRejected),
        }
    }
}
