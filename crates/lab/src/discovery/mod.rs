//! Finding the lab's cabling and addresses by asking its devices.

mod addresses;
mod merge;
mod summary;

use std::io::Write;
use std::net::{IpAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use netsextant_access::Transcripts;
use netsextant_analysis::cabling::{CableEnd, Cabling, Conflict};
use netsextant_analysis::{DeviceState, Fleet, InventoryNames};
use netsextant_engine::{Call, Engine};
use netsextant_inventory::lab::{AccessInfo, DeviceType, Root, Tree, rules};
use netsextant_inventory::{Inventory, Network};
use netsextant_model::coverage::Coverage;
use netsextant_model::state::{DiscoveryProtocol, Neighbor, Reading, Status};
use netsextant_platforms::profile;
use netsextant_transport::Tap;

use self::addresses::InterfaceAddress;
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
    /// The end that heard the other comes first.
    links: Vec<[CableEnd; 2]>,
    conflicts: Vec<Conflict>,
    /// The neighbours that are no device of the lab, by the name that they advertise, each with the device that hears it.
    unresolved: IndexMap<String, Vec<(String, Neighbor)>>,
    pub warnings: Vec<String>,
    is_partial: bool,
}

struct Reached {
    device: DeviceState,
    device_type: DeviceType,
    management_addresses: Vec<IpAddr>,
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
    let fleet = engine.observe(AT_ONCE, call).await.map_err(crate::message)?;

    let (mut reached, mut warnings, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for &(device_type, name, entry) in &targets {
        match judge(&fleet, name, device_type, entry, &mut warnings) {
            Ok(device) => reached.push(device),
            // A host is often no part of the cabling at all.
            Err(cause) if is_partial || !profile(device_type.platform()).is_router => {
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
    // A neighbour is matched by its host name alone, so the names of the access-info are left out.
    let devices = reached.iter().map(|it| it.device.clone()).collect();
    let fleet = Fleet::new(devices, InventoryNames::default(), Coverage::default());
    let cabling = Cabling::of(&fleet, reached.iter().filter_map(|it| fleet.get(&it.device.name)));
    let mut unresolved = IndexMap::<_, Vec<_>>::new();
    for (device, row) in cabling.unresolved {
        unresolved.entry(row.neighbor.clone()).or_default().push((device.to_owned(), row.clone()));
    }
    Ok(Discovery {
        access_info: access.name.clone(),
        targets: targets.iter().map(|(device_type, ..)| *device_type).collect(),
        reached,
        links: cabling.cables.into_iter().map(|cable| cable.ends).collect(),
        conflicts: cabling.conflicts,
        unresolved,
        warnings,
        is_partial,
    })
}

fn judge(
    fleet: &Fleet,
    name: &str,
    device_type: DeviceType,
    entry: &Tree,
    warnings: &mut Vec<String>,
) -> Result<Reached, String> {
    let Some(device) =
        fleet.get(name).filter(|it| it.state.facts().is_some_and(|facts| facts.hostname.is_some()))
    else {
        let gap =
            fleet.coverage.failed.iter().find(|gap| gap.device == name).ok_or("it could not be asked")?;
        return Err(format!("{}; next: {}", gap.cause, gap.next_step.as_deref().unwrap_or("try again")));
    };
    if let Reading::Failed(failure) = &device.state.neighbors
        && device.state.details.unheard_protocols.is_empty()
    {
        return Err(failure.to_string());
    }
    for (protocol, status) in &device.state.details.unheard_protocols {
        if *protocol == DiscoveryProtocol::Lldp && device_type.may_lack_lldp() {
            continue;
        }
        let protocol_name = protocol.name().to_uppercase();
        let (cause, is_needed) = match status {
            Status::Failed(failure) if failure.refusal.is_none() => (failure.cause.clone(), true),
            Status::Failed(failure) => (failure.cause.clone(), device_type.must_answer_lldp()),
            Status::Unsupported(words) => (words.clone().unwrap_or_default(), device_type.must_answer_lldp()),
            Status::NotConfigured(words) => (words.clone().unwrap_or_default(), device_type.must_run_lldp()),
            _ => continue,
        };
        if is_needed && *protocol == DiscoveryProtocol::Lldp {
            return Err(format!("{protocol_name}: {cause}"));
        }
        warnings.push(format!("{name}: {protocol_name} is unavailable: {cause}"));
    }
    let addresses = match &device.state.addresses {
        Reading::Complete(_) => Ok(InterfaceAddress::all_of(device)),
        Reading::Failed(gap) => Err(gap.cause.clone()),
        Reading::Partial(_, gaps) if !gaps.is_empty() => Err(gaps[0].cause.clone()),
        _ => Err("its addresses could not be read".into()),
    };
    // A name that only a jump host or the ssh configuration knows has no address here.
    let address = (entry.text("address").unwrap_or_default(), 0);
    let resolved = tokio::task::block_in_place(|| address.to_socket_addrs());
    let management_addresses: Vec<IpAddr> = resolved.into_iter().flatten().map(|it| it.ip()).collect();
    if management_addresses.is_empty() {
        warnings.push(format!(
            "{name}: its address does not resolve here, so its management interface may be listed"
        ));
    }
    Ok(Reached { device: device.clone(), device_type, management_addresses, addresses })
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
