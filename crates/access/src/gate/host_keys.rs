//! Forgetting the host keys that were learned.

use std::path::PathBuf;
use std::sync::Arc;

use netsextant_inventory::Host;
use netsextant_model::Error;

use crate::AuditedCall;

pub struct Forgotten {
    /// A device, or a jump host.
    pub name: String,
    pub keys: usize,
    /// The host's name in known_hosts files.
    pub known_as: String,
    /// The user's own files that also hold a key for it. We never write to those.
    pub user_files: Vec<PathBuf>,
}

impl AuditedCall {
    /// With `jump_hosts_only`, the keys forgotten are those of the hosts on the way to the devices.
    pub async fn forget_host_keys(
        &self,
        hosts: &[Arc<Host>],
        jump_hosts_only: bool,
    ) -> Result<Vec<Forgotten>, Error> {
        let mut forgotten: Vec<Forgotten> = Vec::new();
        for host in hosts {
            let Ok(device) = &host.device else { continue };
            let route = self.gate.dialer.route(device).await.map_err(|fault| Error::State(fault.cause))?;
            for (place, hop) in route.hops().enumerate() {
                let is_wanted =
                    if jump_hosts_only { place > 0 } else { place == 0 && device.transport.is_over_ssh() };
                let check = self.gate.dialer.host_check(hop);
                let name =
                    if place == 0 { host.name.clone() } else { format!("jump host {}", hop.describe()) };
                if is_wanted && (place == 0 || forgotten.iter().all(|earlier| earlier.name != name)) {
                    let unusable = |error: netsextant_transport::Error| Error::State(error.to_string());
                    let (keys, user_files) =
                        (check.forget().map_err(unusable)?, check.user_files_with_key().map_err(unusable)?);
                    forgotten.push(Forgotten { name, keys, known_as: check.name, user_files });
                }
            }
        }
        Ok(forgotten)
    }
}
