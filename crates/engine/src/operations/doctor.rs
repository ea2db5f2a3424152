//! Tries each device's login, for the operator. Unlike a tool's answer, this names addresses.

use std::sync::Arc;

use netsextant_access::AuditedCall;
use netsextant_collect::{FanOut, Window};
use netsextant_inventory::Host;
use netsextant_model::device::Transport;
use netsextant_model::names::natural_order;
use netsextant_model::trust::Trust;
use netsextant_model::{Device, Error};
use netsextant_netbox::{Client, Endpoint, Query};

use crate::{Call, Engine};

pub struct Checkup {
    pub device: String,
    /// How it is reached: `ssh ops@host:22 via ops@gate:22`.
    pub route: Option<String>,
    pub username: Option<String>,
    pub was_contacted: bool,
    /// The cause, and how to mend it.
    pub problem: Option<(String, String)>,
    pub warnings: Vec<&'static str>,
}

impl Engine {
    pub async fn doctor(&self, target: Option<&str>, call: &Call) -> Result<Vec<Checkup>, Error> {
        let job = self.job(call, "doctor", target)?;
        let (hosts, audited) = (job.select_or_all(target)?, job.audited);
        let window = Window::Started(self.limits.concurrency);
        let fan_out = FanOut::start(hosts, window, move |host| check(audited.clone(), host));
        let mut checkups: Vec<Checkup> =
            fan_out.collect(&call.progress).await?.into_iter().map(|(_, it)| it).collect();
        checkups.sort_by(|a, b| natural_order(&a.device, &b.device));
        Ok(checkups)
    }

    /// NetBox's URL, or why it can't be read. None if it is not configured.
    pub async fn check_netbox(&self) -> Option<Result<&str, String>> {
        let check = async |client: &Client| client.count(&Endpoint::PREFIXES, &Query::default()).await;
        Some(match self.netbox.as_ref()? {
            Ok(client) => check(client).await.map(|_| client.url()).map_err(|error| error.to_string()),
            Err(cause) => Err(cause.clone()),
        })
    }
}

async fn check(audited: AuditedCall, host: Arc<Host>) -> Checkup {
    let mut checkup = Checkup {
        device: host.name.clone(),
        route: None,
        username: None,
        was_contacted: false,
        problem: None,
        warnings: Vec::new(),
    };
    if let Ok(device) = &host.device {
        let route = audited.destination(device).await.ok();
        checkup.route = route.map(|route| format!("{} {route}", device.transport));
        checkup.username = audited.username(device).await;
        checkup.warnings = warnings(device, audited.ignores_host_key(device).await);
        if !device.allow.read {
            checkup.warnings.push("its `allow` does not hold `read`");
            return checkup;
        }
        checkup.was_contacted = true;
    }
    match async { audited.read_session(&host).await?.log_in().await }.await {
        Ok(true) => checkup
            .warnings
            .push("the session is not privileged, so some reads will fail; set `enable_password`"),
        Ok(false) => {}
        Err(failure) => checkup.problem = Some((failure.cause, failure.next_step)),
    }
    checkup
}

fn warnings(device: &Device, ignores_host_key: bool) -> Vec<&'static str> {
    let warnings = [
        (device.transport == Transport::Telnet, "Telnet sends the password in the clear"),
        (ignores_host_key, "its host key is not checked"),
        (
            device.transport == Transport::Eapi && device.trust == Trust::Unverified,
            "its certificate is not checked",
        ),
    ];
    warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect()
}
