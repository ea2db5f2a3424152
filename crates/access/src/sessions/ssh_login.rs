//! Which credentials an SSH host is given, and in what order.

use netsextant_model::device::Username;
use netsextant_model::secret::Password;
use netsextant_model::{Device, Secret};
use netsextant_transport::Error;
use netsextant_transport::ssh::Handshake;
use tracing::info;

use super::breaker::{Account, Recipient};
use super::route::Route;
use super::{Dialer, Fault};

impl Dialer {
    /// With a password and no key of its own, a host is offered keys only if it wants them: some devices
    /// hang up after a key that they don't know, and others count it towards a lock-out.
    pub(super) async fn authenticate(
        &self,
        handshake: &mut Handshake,
        route: &Route,
        device: &Device,
        host: &str,
        sent: &mut Vec<Secret>,
    ) -> Result<(), Fault> {
        let password = route.endpoint.password.as_ref();
        let keys_first = route.names_a_key() || password.is_none() || !handshake.takes_a_password();
        let mut offered_keys = false;
        if keys_first {
            match self.offer_keys(handshake, route, device, host).await? {
                Ok(offered) => offered_keys = offered,
                Err(error @ Error::KeyFile(_)) if password.is_some() && handshake.takes_a_password() => {
                    info!("{host}: {error}")
                }
                Err(error) => return Err(Fault::of_transport(&error, &device.name).for_good()),
            }
        }
        match password {
            _ if handshake.is_logged_in() => {}
            Some(_) if offered_keys && !handshake.takes_a_password() => {}
            Some(password) => {
                let outcome = self.send_password(handshake, password, route, device, host, sent).await;
                outcome.map_err(|fault| if offered_keys { fault.for_good() } else { fault })?;
                let outcome = self.offer_keys(handshake, route, device, host).await?;
                outcome.map_err(|error| Fault::of_transport(&error, &device.name).for_good())?;
            }
            None if offered_keys => {}
            None => {
                let step = "have the operator set `password_env`, `password_command` or `key_file`";
                return Err(Fault::new("there is no password for it, and no key that it takes", step));
            }
        }
        Ok(())
    }

    /// Whether there was a key to offer. None is offered to a host that wants none.
    async fn offer_keys(
        &self,
        handshake: &mut Handshake,
        route: &Route,
        device: &Device,
        host: &str,
    ) -> Result<Result<bool, Error>, Fault> {
        if !handshake.takes_keys() {
            return Ok(Ok(false));
        }
        info!("{}: offering keys to {host}", device.name);
        let (limit, offering) =
            (device.connect_timeout(), handshake.try_keys(route.identities(), self.keys.clone()));
        tokio::time::timeout(limit, offering).await.map_err(|_| Fault::timed_out(limit, "logging in"))
    }

    async fn send_password(
        &self,
        handshake: &mut Handshake,
        password: &Password,
        route: &Route,
        device: &Device,
        host: &str,
        sent: &mut Vec<Secret>,
    ) -> Result<(), Fault> {
        let (limit, name) = (device.connect_timeout(), &device.name);
        let secret = self.passwords.get(password).await?;
        let to = Recipient { name: host, endpoint: &route.endpoint, time: limit };
        let account = Account::User(route.username.as_ref().map_or("", Username::as_str));
        let mut turn = self.breaker.admit(account, &secret, to).await?;
        info!("{name}: sending the password to {host}");
        sent.push(secret.clone());
        turn.sending();
        let outcome = tokio::time::timeout(limit, handshake.try_password(&secret)).await;
        let outcome = outcome.map_err(|_| Fault::timed_out(limit, "waiting for its AAA to answer"))?;
        match outcome {
            Ok(()) => turn.accepted(),
            // An AAA server may count an expired password towards a lock-out.
            Err(Error::LoginRejected | Error::PasswordExpired { .. }) => {
                turn.rejected();
                self.passwords.forget(password);
            }
            Err(_) => turn.not_judged(),
        }
        outcome.map_err(|error| Fault::of_transport(&error, name))
    }
}
