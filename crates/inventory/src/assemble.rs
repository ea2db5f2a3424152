//! Lays the configuration's devices over the sources, and those over the defaults.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use netsextant_model::device::{Allow, JumpHost, Transport};
use netsextant_model::names::{self, did_you_mean, excerpt, natural_order};
use netsextant_model::target::Roster;
use netsextant_model::trust::Trust;
use netsextant_model::{Device, Endpoint, Platform};
use netsextant_platforms::{all_platforms, profile};

use crate::config::Config;
use crate::spec::{self, Source, Spec};
use crate::{Host, Inventory, MOST_DEVICES};

const MOST_HOPS: usize = 8;

type JumpHosts = HashMap<String, Result<Arc<JumpHost>, String>>;

#[derive(Default)]
struct Layers {
    source: String,
    spec: Spec,
    assumed: Spec,
}

/// `unread` says which source could not be read, and why.
pub fn inventory(config: &Config, sources: Vec<Source>, unread: Option<String>) -> Result<Inventory, String> {
    let mut roster = Roster::new(all_platforms());
    let mut layers: IndexMap<String, Layers> = IndexMap::new();
    let empty = sources.iter().filter(|source| source.hosts.is_empty());
    let empty =
        empty.map(|source| format!("No device comes from {}; mend or remove that source.", source.name));
    let missing = unread.iter().cloned().chain(empty).reduce(|first, next| format!("{first} {next}"));
    for source in sources {
        source.groups.iter().for_each(|group| roster.declare_group(group));
        for host in source.hosts {
            let own = config.devices.get(&host.name);
            let earlier = layers.entry(host.name).or_default();
            let transport = [own, Some(&host.spec), Some(&earlier.spec), Some(&config.defaults)]
                .into_iter()
                .find_map(|layer| layer?.transport.clone());
            let mut spec =
                if transport == Some(Ok(Transport::Eapi)) { host.spec.over_eapi() } else { host.spec };
            if let (Some(this), Some(other)) = (&spec.address, &earlier.spec.address)
                && this != other
            {
                let clash =
                    format!("{} and {} give this name different addresses", earlier.source, source.name);
                spec.address = Some(Err(clash));
            }
            let (spec, assumed) = (spec.over(&earlier.spec), host.assumed.over(&earlier.assumed));
            *earlier = Layers { source: source.name.clone(), spec, assumed };
        }
    }
    for (name, spec) in &config.devices {
        // Its name is not tried as an address while the source that may give one is missing.
        let address = unread.as_ref().map(|_| Err("it has no `address`, and a source is missing".into()));
        let unsourced = Layers { assumed: Spec { address, ..Spec::default() }, ..Layers::default() };
        let sourced = layers.entry(name.clone()).or_insert(unsourced);
        sourced.spec = spec.clone().over(&sourced.spec);
    }
    if layers.len() > MOST_DEVICES {
        return Err(format!("{} devices are more than the limit of {MOST_DEVICES}", layers.len()));
    }

    let jump_hosts: JumpHosts =
        config.jump_hosts.keys().map(|name| (name.clone(), jump_host(name, config, 0))).collect();
    let mut hosts: Vec<Arc<Host>> = layers
        .into_iter()
        .map(|(name, layers)| {
            Arc::new(host(name, layers.spec.over(&config.defaults), layers.assumed, &jump_hosts))
        })
        .collect();
    hosts.sort_by(|a, b| natural_order(&a.name, &b.name));
    hosts.iter().for_each(|host| host.enrol(&mut roster));
    Ok(Inventory { hosts, roster, missing, has_unread_source: unread.is_some(), is_scoped: false })
}

fn host(name: String, spec: Spec, mut assumed: Spec, jump_hosts: &JumpHosts) -> Host {
    // An assumed password belongs to the assumed user.
    if spec.username.is_some() && spec.username != assumed.username {
        assumed.password = None;
    }
    let mut spec = spec.over(&assumed);
    let mut groups = std::mem::take(&mut spec.groups);
    groups.retain(|group| group != "all");
    groups.sort();
    groups.dedup();
    let platform = spec.platform.clone().and_then(Result::ok);
    let device = match names::objection(&name) {
        Some(objection) => Err(format!("the name {objection}")),
        None => device(&name, spec, jump_hosts).map(Arc::new),
    };
    Host { name: excerpt(&name, 253), platform, groups, device }
}

fn device(name: &str, spec: Spec, jump_hosts: &JumpHosts) -> Result<Device, String> {
    let named = spec.platform.clone().transpose()?;
    let transport = spec.transport.clone().transpose()?.unwrap_or(Transport::Ssh);
    let has_terminal = matches!(transport, Transport::Ssh | Transport::Telnet);
    let platform = named.or((spec.recognises_platform && has_terminal).then_some(Platform::UNRECOGNISED));
    let platform = platform.ok_or("it has no `platform`")?;
    let is_spoken = profile(platform).speaks(transport);
    if !is_spoken && transport == Transport::Eapi {
        return Err(format!("eAPI is EOS's, and its platform is {platform}"));
    } else if !is_spoken {
        return Err(format!(
            "NETCONF is used only with junos, and its platform is {platform}; set `transport: ssh`"
        ));
    }
    let endpoint = endpoint(name, &spec, |jump| {
        let unknown = || Err(unknown_jump_host(jump, jump_hosts.keys()));
        jump_hosts.get(jump).cloned().unwrap_or_else(unknown)
    })?;
    Ok(Device {
        name: name.to_owned(),
        platform,
        transport,
        endpoint,
        trust: if transport == Transport::Eapi { trust(&spec)? } else { Trust::SystemRoots },
        enable_password: match named {
            Some(platform) => spec.enable_password.filter(|_| profile(platform).has_enable()).transpose()?,
            // It may be a server's sudo password, which no read needs.
            None => spec.enable_password.and_then(Result::ok),
        },
        timeout: spec.timeout.transpose()?,
        allow: spec.allow.transpose()?.unwrap_or(Allow::READ),
        netbox_id: spec.netbox_id,
        recognised: OnceLock::new(),
    })
}

fn trust(spec: &Spec) -> Result<Trust, String> {
    Ok(match (spec.tls_fingerprint.clone(), spec.verify_tls.clone().transpose()?, spec.ca_file.clone()) {
        (Some(pin), ..) => Trust::Pinned(pin?),
        (None, Some(false), _) => Trust::Unverified,
        (None, _, Some(path)) => Trust::CaFile(path?),
        (None, _, None) => Trust::SystemRoots,
    })
}

/// A jump host takes nothing from `defaults`: it must never be sent the devices' password.
fn jump_host(name: &str, config: &Config, hops: usize) -> Result<Arc<JumpHost>, String> {
    let spec =
        config.jump_hosts.get(name).ok_or_else(|| unknown_jump_host(name, config.jump_hosts.keys()))?;
    if hops == MOST_HOPS {
        return Err(format!("jump hosts form a loop, or a chain of more than {MOST_HOPS}"));
    }
    let endpoint = endpoint(name, spec, |next| jump_host(next, config, hops + 1));
    let endpoint =
        endpoint.map_err(|cause| if hops == 0 { format!("jump host {name}: {cause}") } else { cause })?;
    Ok(Arc::new(JumpHost { name: name.to_owned(), endpoint }))
}

fn unknown_jump_host<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> String {
    format!("`jump_hosts` has no `{}`{}", excerpt(name, 60), did_you_mean(name, known.map(String::as_str)))
}

pub fn endpoint(
    name: &str,
    spec: &Spec,
    jump_host: impl Fn(&str) -> Result<Arc<JumpHost>, String>,
) -> Result<Endpoint, String> {
    let spec = spec.clone();
    Ok(Endpoint {
        address: spec.address.unwrap_or_else(|| spec::address(name))?,
        port: spec.port.transpose()?,
        username: spec.username.transpose()?,
        password: spec.password.transpose()?,
        key_file: spec.key_file.transpose()?,
        host_key: spec.host_key.transpose()?,
        legacy_crypto: spec.legacy_crypto.transpose()?.unwrap_or(false),
        jump_host: spec.jump_host.transpose()?.flatten().as_deref().map(jump_host).transpose()?,
        ssh_options: spec.ssh_options.transpose()?.unwrap_or_default(),
    })
}
