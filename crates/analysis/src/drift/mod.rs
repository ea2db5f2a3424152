//! What NetBox says, against what the devices do.

mod addresses;
mod cables;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;
use netsextant_model::state::{Reading, Table, is_link_local};
use serde_json::json;

use super::{Conclusion, DeviceState, End, Fleet, counted};

pub const TABLES: [Table; 5] =
    [Table::Facts, Table::Interfaces, Table::Addresses, Table::Neighbors, Table::Arp];

#[derive(Default)]
pub struct Documents {
    /// By their names in the inventory.
    pub devices: HashMap<String, Documented>,
    /// Which of the addresses that are live NetBox has, each with its VRFs. None is the global table.
    pub addresses: HashMap<IpAddr, Vec<Option<String>>>,
    pub pools: Vec<Pool>,
}

/// A range whose addresses need no record each, such as a DHCP pool.
pub struct Pool {
    pub addresses: RangeInclusive<IpAddr>,
    pub vrf: Option<String>,
}

#[derive(PartialEq)]
pub struct RecordedAddress {
    pub interface: String,
    pub address: IpNet,
    pub vrf: Option<String>,
}

#[derive(Default)]
pub struct Documented {
    /// A stack has one for each member.
    pub serials: Vec<String>,
    /// Each interface with the interfaces at the end of its cable, through any patch panels.
    pub cables: Vec<(String, Vec<End>)>,
    /// Those that are cabled to something else, such as a circuit.
    pub otherwise_cabled: Vec<String>,
    pub addresses: Vec<RecordedAddress>,
}

struct Audit<'a> {
    fleet: &'a Fleet,
    documents: &'a Documents,
    vrfs: HashSet<String>,
    /// Kind, device and words.
    differences: Vec<(&'static str, &'a str, String)>,
    /// The ends whose cable has been reported from its other end.
    told: HashSet<End>,
    unconfirmed: Vec<&'a str>,
}

fn serials(device: &DeviceState) -> &[String] {
    device.state.facts().map_or(&[], |facts| &facts.serials)
}

/// The addresses to ask NetBox about.
pub fn live_addresses(fleet: &Fleet) -> BTreeSet<IpAddr> {
    let of = |device: &DeviceState| {
        let answering = device.state.arp.seen().iter().filter(|it| it.mac.is_some()).map(|it| it.address);
        answering.chain(device.state.addresses.seen().iter().map(|it| it.address.addr())).collect::<Vec<_>>()
    };
    fleet.all().flat_map(of).filter(|it| !is_link_local(*it) && !it.is_multicast()).collect()
}

pub fn compare(fleet: &Fleet, documents: &Documents) -> Conclusion {
    let mut audit = Audit {
        fleet,
        documents,
        vrfs: addresses::recorded_vrfs(documents),
        differences: Vec::new(),
        told: HashSet::new(),
        unconfirmed: Vec::new(),
    };
    let mut conclusion = Conclusion::default();
    let (mut unconfirmed_cables, mut unconfirmed_serials, mut is_in_doubt) = (0, 0, false);
    for device in fleet.all() {
        let Some(documented) = documents.devices.get(&device.name) else {
            audit.differences.push((
                "device",
                &device.name,
                format!("NetBox has no one device called {}", device.name),
            ));
            continue;
        };
        if serials(device).is_empty() && !documented.serials.is_empty() {
            conclusion.note(&device.name, "it tells no serial, so NetBox's was not checked");
            unconfirmed_serials += 1;
            is_in_doubt = true;
        }
        audit.serial(device, documented);
        audit.cables(device, documented);
        audit.addresses(device, documented);
        if !audit.unconfirmed.is_empty() {
            unconfirmed_cables += audit.unconfirmed.len();
            // A server's port may well hear nobody, but without LLDP or CDP no cable can be checked.
            is_in_doubt |= !matches!(device.state.neighbors, Reading::Complete(_));
            let ports = netsextant_model::names::list_at_most(&std::mem::take(&mut audit.unconfirmed), 10);
            conclusion.note(
                &device.name,
                format!("cables not confirmed, as their ports hear no one neighbour: {ports}"),
            );
        }
    }
    audit.undocumented_hosts();
    let mut caveat = String::new();
    if !fleet.coverage.is_complete() {
        caveat += " What was not read, above, was not compared.";
    }
    for (count, noun) in [(unconfirmed_cables, "cabled port"), (unconfirmed_serials, "serial")] {
        if count > 0 {
            caveat += &format!(" {} could not be confirmed.", counted(count, noun));
        }
    }
    conclusion.has_findings = !audit.differences.is_empty() || is_in_doubt;
    conclusion.say(match audit.differences.len() {
        0 => format!(
            "No difference from NetBox in cables, interface addresses, serials or live addresses.{caveat}"
        ),
        count => format!("{} from NetBox.{caveat}", counted(count, "difference")),
    });
    audit.differences.sort_by_key(|(kind, ..)| {
        ["device", "serial", "cable", "address", "undocumented"].iter().position(|it| it == kind)
    });
    for (kind, device, words) in audit.differences {
        conclusion.say(format!("{kind}: {words}"));
        conclusion.rows.push(json!({"kind": kind, "device": device, "difference": words}));
    }
    conclusion
}

impl<'a> Audit<'a> {
    fn serial(&mut self, device: &'a DeviceState, documented: &Documented) {
        let (live, recorded) = (serials(device), &documented.serials);
        let is_live = |serial: &&String| live.iter().any(|it| it.eq_ignore_ascii_case(serial));
        // A stack may tell only its master's.
        let expected = recorded.len().min(live.len()).max(1);
        if !live.is_empty() && recorded.iter().filter(is_live).count() < expected {
            let recorded = if recorded.is_empty() { "none".into() } else { recorded.join(", ") };
            self.differences.push((
                "serial",
                &device.name,
                format!("{} has {}; NetBox has {recorded}", device.name, live.join(", ")),
            ));
        }
    }
}
