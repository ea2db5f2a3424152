//! What NetBox says, against what the devices do.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use netsextant_model::interface::is_same;
use netsextant_model::state::{LinkState, Neighbor, Reading, Table, is_link_local};
use serde_json::json;

use super::{Conclusion, DeviceState, End, Fleet, counted};

pub const TABLES: [Table; 5] =
    [Table::Facts, Table::Interfaces, Table::Addresses, Table::Neighbors, Table::Arp];

#[derive(Default)]
pub struct Documents {
    /// By their names in the inventory.
    pub devices: HashMap<String, Documented>,
    /// Which of the addresses that are live NetBox has, wherever it puts them.
    pub addresses: HashSet<IpAddr>,
    /// Ranges whose addresses need no record each, such as DHCP pools.
    pub pools: Vec<(IpAddr, IpAddr)>,
}

#[derive(Default)]
pub struct Documented {
    pub serial: String,
    /// Each interface with the interfaces at the end of its cable, through any patch panels.
    pub cables: Vec<(String, Vec<End>)>,
    /// Those that are cabled to something else, such as a circuit.
    pub otherwise_cabled: Vec<String>,
    pub addresses: Vec<(String, IpNet)>,
}

struct Audit<'a> {
    fleet: &'a Fleet,
    documents: &'a Documents,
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
    let mut audit =
        Audit { fleet, documents, differences: Vec::new(), told: HashSet::new(), unconfirmed: Vec::new() };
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
        if serials(device).is_empty() && !documented.serial.is_empty() {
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
        let (live, recorded) = (serials(device), documented.serial.trim());
        if !live.is_empty() && !live.iter().any(|serial| serial.eq_ignore_ascii_case(recorded)) {
            let recorded = if recorded.is_empty() { "none" } else { recorded };
            self.differences.push((
                "serial",
                &device.name,
                format!("{} has {}; NetBox has {recorded}", device.name, live.join(", ")),
            ));
        }
    }

    fn cables(&mut self, device: &'a DeviceState, documented: &'a Documented) {
        let heard = sole_neighbors(self.fleet, device);
        let name_of = |name: &str| self.fleet.resolve(name).unwrap_or(name).to_owned();
        let live_end = |port: &str| {
            let (_, it) = heard.iter().find(|(own, _)| device.is_same(own, port))?;
            Some(End {
                device: name_of(&it.neighbor),
                interface: it.neighbor_interface.clone().unwrap_or_default(),
            })
        };
        let mut found = Vec::new();
        for (port, far_ends) in &documented.cables {
            let recorded =
                End { device: name_of(&far_ends[0].device), interface: far_ends[0].interface.clone() };
            let is_it = |live: &End, far: &End| {
                let names_a_port = netsextant_model::interface::Interface::parse(&live.interface).is_some();
                let short = |name: &str| name.split(['.', '(']).next().unwrap_or_default().to_lowercase();
                (name_of(&far.device) == live.device || short(&far.device) == short(&live.device))
                    && (!names_a_port || is_same(&far.interface, &live.interface))
            };
            let live = live_end(port);
            // A far end that hears someone else has its own to tell.
            let state = device.port(port).map(|it| it.state);
            let same_story = Some(recorded.clone()).filter(|_| live.is_none() && state.is_some());
            let words = match (live, state) {
                (Some(live), _) if far_ends.iter().any(|far| is_it(&live, far)) => continue,
                (Some(live), _) => format!("hears {live}"),
                (None, Some(LinkState::Down)) => "is down".into(),
                (None, Some(LinkState::Shut)) => "is shut down".into(),
                (None, None) if device.state.interfaces.is_complete() => "does not exist".into(),
                (None, _) => {
                    self.unconfirmed.push(port);
                    continue;
                }
            };

            found.push((
                End::of(device, port),
                same_story,
                format!("{words}; NetBox has a cable to {recorded}"),
            ));
        }
        for (port, it) in &heard {
            let cabled = documented.cables.iter().map(|(name, _)| name).chain(&documented.otherwise_cabled);
            // Phones and access points come and go, and a logical interface has no cable.
            if let Some(live) = live_end(port).filter(|_| self.fleet.resolve(&it.neighbor).is_some())
                && !cabled.into_iter().any(|name| {
                    device.is_same(name, port)
                        || port.split('.').next().is_some_and(|it| device.is_same(name, it))
                })
            {
                found.push((
                    End::of(device, port),
                    Some(live.clone()),
                    format!("hears {live}; NetBox has no cable there"),
                ));
            }
        }
        for (end, far, words) in
            found.into_iter().filter(|(end, ..)| !self.told.contains(end)).collect::<Vec<_>>()
        {
            let far = far.and_then(|far| Some(End::of(self.fleet.get(&far.device)?, &far.interface)));
            self.told.extend(far);
            self.differences.push(("cable", &device.name, format!("{end} {words}")));
        }
    }

    fn addresses(&mut self, device: &'a DeviceState, documented: &Documented) {
        let (name, live) = (&device.name, device.state.addresses.seen());
        for it in live.iter().filter(|it| !is_link_local(it.address.addr())) {
            let records: Vec<_> = documented
                .addresses
                .iter()
                .filter(|(_, address)| address.addr() == it.address.addr())
                .collect();
            let is_known = self.documents.addresses.contains(&it.address.addr());
            let recorded = match records.first() {
                _ if records
                    .iter()
                    .any(|(port, address)| device.is_same(port, &it.interface) && *address == it.address) =>
                {
                    continue;
                }
                Some((port, address)) => format!("NetBox has {address} on {port}"),
                None if is_known && it.shared => continue,
                None if is_known => format!("NetBox has it, but not on {name}"),
                None => "NetBox does not have it".into(),
            };
            self.differences.push((
                "address",
                name,
                format!("{name} {} has {}; {recorded}", it.interface, it.address),
            ));
        }
        for (port, address) in documented.addresses.iter().filter(|_| device.state.addresses.is_complete()) {
            if live.iter().all(|it| it.address.addr() != address.addr()) {
                self.differences.push((
                    "address",
                    name,
                    format!("{name} lacks {address}, which NetBox has on {port}"),
                ));
            }
        }
    }

    fn undocumented_hosts(&mut self) {
        let mut unknown = live_addresses(self.fleet);
        let is_pooled = |address: &IpAddr| {
            self.documents.pools.iter().any(|(first, last)| (first..=last).contains(&address))
        };
        unknown.retain(|it| {
            !self.documents.addresses.contains(it)
                && !is_pooled(it)
                && self.fleet.holders(*it).next().is_none()
        });
        for device in self.fleet.all() {
            for it in device.state.arp.seen() {
                if let Some(mac) = it.mac.filter(|_| unknown.remove(&it.address)) {
                    let place = format!("{} {}", device.name, it.interface.as_deref().unwrap_or_default());
                    self.differences.push((
                        "undocumented",
                        &device.name,
                        format!("{} ({mac}) is in ARP on {place}", it.address),
                    ));
                }
            }
        }
    }
}

/// The ports that hear just one neighbour, by however many protocols.
fn sole_neighbors<'a>(fleet: &Fleet, device: &'a DeviceState) -> Vec<(&'a str, &'a Neighbor)> {
    let mut by_port: IndexMap<&str, Vec<&Neighbor>> = IndexMap::new();
    device.state.neighbors.seen().iter().for_each(|it| by_port.entry(&it.interface).or_default().push(it));
    let name =
        |it: &Neighbor| fleet.resolve(&it.neighbor).map_or_else(|| it.neighbor.to_lowercase(), String::from);
    let sole = by_port.into_iter().filter(|(_, heard)| heard.iter().all(|it| name(it) == name(heard[0])));
    sole.map(|(port, heard)| (port, heard[0])).collect()
}
