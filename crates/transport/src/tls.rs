//! TLS through OpenSSL, which still speaks the RSA and CBC suites of older switches.

use std::collections::HashMap;
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};

use netsextant_model::device::Address;
use netsextant_model::trust::{Fingerprint, Trust};
use openssl::error::ErrorStack;
use openssl::hash::MessageDigest;
use openssl::ssl::{self, Ssl, SslContext, SslMethod, SslMode, SslOptions, SslRef, SslVersion};
use openssl::x509::X509VerifyResult;
use openssl::x509::verify::X509VerifyFlags;
use tokio_openssl::SslStream;

use crate::{Error, Stream};

/// Level 1 admits the 1024-bit Diffie-Hellman groups of older devices.
const CIPHERS: &str = "DEFAULT:!aNULL:!eNULL:!MD5:!RC4:!3DES:!PSK:!SRP:+kDHE:@SECLEVEL=1";
const LEGACY_CIPHERS: &str = "DEFAULT:!aNULL:!eNULL:!PSK:!SRP:+kDHE:@SECLEVEL=0";

/// Keeps its contexts: loading the system's roots takes longer than a handshake.
#[derive(Default)]
pub struct Tls(Mutex<HashMap<(Trust, bool), SslContext>>);

impl Tls {
    /// Whether `trust` can be used at all: its CA file may be missing, or hold no certificate.
    pub fn check(trust: &Trust) -> Result<(), Error> {
        context(trust, false).map(drop)
    }

    /// Nothing is sent before the certificate has been judged.
    pub async fn start(
        &self,
        stream: Stream,
        address: &Address,
        trust: &Trust,
        legacy: bool,
    ) -> Result<Stream, Error> {
        let context = self.context(trust, legacy)?;
        let prepare = || {
            let mut ssl = Ssl::new(&context)?;
            let host = address.as_str().trim_end_matches('.');
            match host.split('%').next().unwrap_or(host).parse::<IpAddr>() {
                Ok(ip) => ssl.param_mut().set_ip(ip)?,
                Err(_) => ssl.set_hostname(host).and_then(|()| ssl.param_mut().set_host(host))?,
            }
            SslStream::new(ssl, stream)
        };
        let mut secured = prepare().map_err(|stack| Error::Tls(reason(&stack)))?;
        Pin::new(&mut secured).connect().await.map_err(handshake_error)?;
        judge(secured.ssl(), trust)?;
        Ok(Stream::new(secured, ()))
    }

    fn context(&self, trust: &Trust, legacy: bool) -> Result<SslContext, Error> {
        let trust = if matches!(trust, Trust::Pinned(_)) { Trust::Unverified } else { trust.clone() };
        let mut contexts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (trust, legacy);
        if let Some(context) = contexts.get(&key) {
            return Ok(context.clone());
        }
        let made = context(&key.0, legacy)?;
        contexts.insert(key, made.clone());
        Ok(made)
    }
}

/// The handshake ends whatever the certificate, so that [`judge`] can name it.
fn context(trust: &Trust, legacy: bool) -> Result<SslContext, Error> {
    let prepare = || {
        let mut builder = SslContext::builder(SslMethod::tls_client())?;
        builder.set_mode(
            SslMode::ACCEPT_MOVING_WRITE_BUFFER | SslMode::ENABLE_PARTIAL_WRITE | SslMode::RELEASE_BUFFERS,
        );
        builder.set_options(SslOptions::NO_RENEGOTIATION | SslOptions::NO_COMPRESSION);
        builder.set_cipher_list(if legacy { LEGACY_CIPHERS } else { CIPHERS })?;
        builder.set_min_proto_version(Some(if legacy { SslVersion::TLS1 } else { SslVersion::TLS1_2 }))?;
        builder.verify_param_mut().set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
        if *trust == Trust::SystemRoots {
            builder.set_default_verify_paths()?;
            // A release's own OpenSSL does not know where this system keeps them.
            let system = openssl_probe::probe();
            system.cert_file.iter().for_each(|file| _ = builder.load_verify_locations(Some(file), None));
        }
        Ok(builder)
    };
    let mut builder = prepare().map_err(|stack| Error::Tls(reason(&stack)))?;
    if let Trust::CaFile(path) = trust {
        let unusable = |cause: String| Error::CaFile(format!("{}: {cause}", path.display()));
        let text = std::fs::read(path).map_err(|cause| unusable(cause.to_string()))?;
        let roots = openssl::x509::X509::stack_from_pem(&text).unwrap_or_default();
        if roots.is_empty() {
            return Err(unusable("it holds no PEM certificate".into()));
        }
        for root in roots {
            builder.cert_store_mut().add_cert(root).map_err(|stack| unusable(reason(&stack)))?;
        }
    }
    Ok(builder.build())
}

fn judge(ssl: &SslRef, trust: &Trust) -> Result<(), Error> {
    let digest =
        ssl.peer_certificate().and_then(|certificate| certificate.digest(MessageDigest::sha256()).ok());
    let shown = digest.and_then(|digest| digest.as_ref().try_into().ok()).map(Fingerprint);
    let shown = shown.ok_or_else(|| Error::Tls("it showed no certificate".into()))?;
    match (trust, ssl.verify_result()) {
        (Trust::Pinned(pin), _) if *pin != shown => Err(Error::CertificateChanged(shown)),
        (Trust::Pinned(_) | Trust::Unverified, _) | (_, X509VerifyResult::OK) => Ok(()),
        (_, result) => Err(Error::CertificateUntrusted { cause: result.error_string(), shown }),
    }
}

fn handshake_error(error: ssl::Error) -> Error {
    match error.ssl_error().map(reason) {
        Some(cause) if cause.contains("wrong version number") || cause.contains("packet length") => {
            Error::NotTls
        }
        Some(cause) if !cause.contains("unexpected eof") => Error::Tls(cause),
        _ => Error::Closed,
    }
}

fn reason(stack: &ErrorStack) -> String {
    stack.errors().first().and_then(|error| error.reason()).unwrap_or("no reason given").to_owned()
}
