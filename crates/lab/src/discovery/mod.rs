//! Finding the lab's cabling and addresses by asking its devices.

mod links;
mod merge;
mod summary;

use std::io::Write;
use std::net::{IpAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use netsextant_access::Transcripts;
use netsextant_engine::{Call, Engine, Observed};
use netsextant_inventory::lab::{AccessInfo, DeviceType, Root, Tree, rules};
use netsextant_inventory::{Inventory, Network};
use netsextant_model::Platform;
use netsextant_platforms::addresses::InterfaceAddress;
use netsextant_platforms::neighbors::{Neighbor, Protocol, Unreadable};
use netsextant_transport::Tap;

use self::links::Cabling;
use crate::logs::Logs;
use crate::terminals::session::{Record, Session};

const AT_ONCE: usize = 8;
const STEP: Duration = Duration::from_secs(30);

/// Makes an engine for these devices, which copies what they print to these transcripts.
pub type MakeEngine = dyn Fn(Network, Transcripts) -> Result<Engine, String> + Send;

pub struct Discovery {
    access_info: String,
    targets: Vec<DeviceType>,
    /// By type, then as in the file.
    reached: Vec<Reached>,
    cabling: Cabling,
    pub warnings: Vec<String>,
    is_partial: bool,
}

struct Reached {
    name: String,
    device_type: DeviceType,
    hostname: String,
    management_addresses: Vec<IpAddr>,
    neighbors: Vec<(Protocol, Neighbor)>,
    addresses: Result<Vec<InterfaceAddress>, String>,
}

/// Unless `is_partial`, one failed device fails it all. The error has a line for each.
pub async fn run(
    root: &Root,
    access: &AccessInfo,
    is_partial: bool,
    make_engine: &MakeEngine,
    call: &Call,
) -> Result<Discovery, String> {
    let typed = access
        .tree
        .get("devices")
        .entries()
        .filter_map(|(name, entry)| Some((DeviceType::of(entry)?, name, entry)));
    let mut targets: Vec<(DeviceType, &str, &Tree)> = typed.collect();
    targets.sort_by_key(|(device_type, ..)| *device_type);
    if targets.is_empty() {
        return Err(format!(
            "No device of access-info '{}' has a type, so there is none to ask.",
            access.name
        ));
    }
    let device = |name: &str| {
        rules::device_name(name).map_err(String::from).and_then(|()| access.device(name, &Tree::Null, STEP))
    };
    let inventory = Inventory::of(targets.iter().map(|(_, name, _)| ((*name).to_owned(), device(name))));
    let network = Network { inventory, secrets: access.secrets(), ..Network::default() };
    let engine = make_engine(network, transcripts(Logs::under(&root.logs())))?;
    let mut outcomes = engine.observe(AT_ONCE, call).await.map_err(crate::message)?;

    let (mut reached, mut warnings, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for &(device_type, name, entry) in &targets {
        let outcome =
            outcomes.iter().position(|(device, _)| device == name).map(|place| outcomes.swap_remove(place).1);
        let outcome = outcome.map_or(Err("it could not be asked".into()), |it| {
            it.map_err(|failure| format!("{}; next: {}", failure.cause, failure.next_step))
        });
        match outcome.and_then(|observed| judge(name, device_type, entry, observed, &mut warnings)) {
            Ok(device) => reached.push(device),
            // A host is often no part of the cabling at all.
            Err(cause) if is_partial || device_type.platform() == Platform::Linux => {
                warnings.push(format!("{name}: left out: {cause}"))
            }
            Err(cause) => failures.push(format!("{name}: {cause}")),
        }
    }
    if !failures.is_empty() || reached.is_empty() {
        let advice = if reached.is_empty() {
            "No device answered."
        } else {
            "`discover topology partial` goes on without them."
        };
        let lines = if failures.is_empty() { warnings } else { failures };
        return Err(format!(
            "{}\nDiscovery failed, and the candidate is unchanged. {advice}",
            lines.join("\n")
        ));
    }
    let (cabling, targets) =
        (Cabling::of(&reached), targets.iter().map(|(device_type, ..)| *device_type).collect());
    Ok(Discovery { access_info: access.name.clone(), targets, reached, cabling, warnings, is_partial })
}

fn judge(
    name: &str,
    device_type: DeviceType,
    entry: &Tree,
    observed: Observed,
    warnings: &mut Vec<String>,
) -> Result<Reached, String> {
    let mut neighbors = Vec::new();
    for (protocol, outcome) in observed.neighbors {
        let platform = device_type.platform();
        let is_failure = match (&outcome, protocol) {
            (Ok(_), _) | (_, Protocol::Cdp) => false,
            (Err(Unreadable::NotUnderstood(_)), _) => true,
            (Err(Unreadable::NotEnabled(_)), _) => platform == Platform::IosXr,
            (Err(Unreadable::Refused(_)), _) => {
                matches!(platform, Platform::IosXr | Platform::IosXe | Platform::Linux)
            }
        };
        match outcome {
            Ok(found) => neighbors.extend(found.into_iter().map(|neighbor| (protocol, neighbor))),
            Err(cause) if is_failure => return Err(format!("{}: {cause}", protocol.name())),
            Err(cause) => warnings.push(format!("{name}: {} is unavailable: {cause}", protocol.name())),
        }
    }
    // A name that only a jump host or the ssh configuration knows has no address here.
    let address = (entry.text("address").unwrap_or_default(), 0);
    let resolved = tokio::task::block_in_place(|| address.to_socket_addrs());
    let management_addresses: Vec<IpAddr> = resolved.into_iter().flatten().map(|it| it.ip()).collect();
    if management_addresses.is_empty() {
        warnings.push(format!(
            "{name}: its address does not resolve here, so its management interface may be listed"
        ));
    }
    Ok(Reached {
        name: name.to_owned(),
        device_type,
        hostname: observed.hostname,
        management_addresses,
        neighbors,
        addresses: observed.addresses,
    })
}

/// Each session gets a log, which a monitor can follow for as long as the session lasts.
fn transcripts(logs: Logs) -> Transcripts {
    Arc::new(move |device| {
        let (log, path) = logs.create(device)?;
        let record =
            Record { log: std::path::absolute(path).map_err(crate::message)?, destination: String::new() };
        let live = Session::of_discovery(device)?.announce(&record).map_err(crate::message)?;
        let tap: Tap = Arc::new(move |bytes| {
            let _held = &live;
            _ = (&log).write_all(bytes);
        });
        Ok(tap)
    })
}
