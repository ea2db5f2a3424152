//! Forgetting the learned host keys of a target's devices.

use netsextant_access::Forgotten;
use netsextant_model::Error;

use crate::{Call, Engine};

impl Engine {
    /// With `jump_hosts_only`, the keys forgotten are those of the hosts on the way to the devices.
    pub async fn forget_host_key(
        &self,
        target: &str,
        jump_hosts_only: bool,
        call: &Call,
    ) -> Result<Vec<Forgotten>, Error> {
        let job = self.job(call, "forget_host_key", Some(target))?;
        job.audited.forget_host_keys(&job.select(target)?, jump_hosts_only).await
    }
}
