//! What the checks of VXLAN share: which leaves have a VNI, and which of them should reach one another.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::IpAddr;

use netsextant_model::state::{Family, Table, Vni};
use netsextant_platforms::state::Topic;

use netsextant_platforms::state::DerivedTargets;

use crate::checks::{Network, NextStep, Place};
use crate::{DeviceState, End};

pub type Leaf<'a> = (&'a DeviceState, &'a Vni);

pub struct Vteps<'a> {
    pub by_vni: BTreeMap<u32, Vec<Leaf<'a>>>,
    /// Each device's EVPN peers, by name or else by address.
    peers: HashMap<&'a str, HashSet<String>>,
    /// The devices that each one floods to, in any VNI.
    listed: HashMap<&'a str, HashSet<&'a str>>,
    /// The devices that have some VNI.
    leaves: HashSet<&'a str>,
}

impl<'a> Vteps<'a> {
    pub fn of(network: &Network<'a>) -> Self {
        let (by_vni, peers, listed, leaves) = Default::default();
        let mut vteps = Self { by_vni, peers, listed, leaves };
        for device in network.fleet.all() {
            let rows = device.state.vxlan.seen();
            rows.iter().for_each(|it| vteps.by_vni.entry(it.vni).or_default().push((device, it)));
            vteps.leaves.extend((!rows.is_empty()).then_some(device.name.as_str()));
            let remote: HashSet<&IpAddr> = rows.iter().flat_map(Vni::remote_vteps).collect();
            let holders = remote.into_iter().flat_map(|vtep| network.fleet.holders(*vtep));
            vteps.listed.insert(&device.name, holders.map(|(it, _)| it.name.as_str()).collect());
            let sessions = device.state.bgp_families.seen().iter().filter(|it| it.family == Family::Evpn);
            vteps.peers.insert(
                &device.name,
                sessions.filter_map(|it| peer_name(network, device, &it.peer)).collect(),
            );
        }
        vteps
    }

    pub fn runs_evpn(&self, device: &DeviceState) -> bool {
        self.peers.get(device.name.as_str()).is_some_and(|peers| !peers.is_empty())
    }

    /// Whether two leaves get their EVPN routes from one place, or already flood to each other. A peer that is a
    /// VTEP itself may be a gateway between two fabrics, which hides the one's VTEPs from the other.
    pub fn share_a_fabric(&self, one: &DeviceState, other: &DeviceState) -> bool {
        let knows = |near: &DeviceState, far: &DeviceState| {
            self.listed[near.name.as_str()].contains(far.name.as_str())
                || self.peers[near.name.as_str()].contains(&far.name)
        };
        let mut common = self.peers[one.name.as_str()].intersection(&self.peers[other.name.as_str()]);
        self.runs_evpn(one)
            && self.runs_evpn(other)
            && (knows(one, other)
                || knows(other, one)
                || common.any(|peer| !self.leaves.contains(peer.as_str())))
    }
}

fn peer_name(network: &Network, device: &DeviceState, peer: &str) -> Option<String> {
    let address = peer.parse::<IpAddr>().ok();
    let facing = network.wiring.far_end(&End::of(device, peer));
    let heard = device.state.neighbors.seen().iter().find(|it| device.is_same(&it.interface, peer));
    let far = network.peer_device(device, address, facing).map(|it| it.name.clone());
    far.or(address.map(|it| it.to_string())).or(heard.map(|it| it.neighbor.clone()))
}

/// The two switches of an MLAG pair are one VTEP.
pub fn are_one_vtep(one: &Vni, other: &Vni) -> bool {
    one.local_vtep.is_some() && one.local_vtep == other.local_vtep
}

/// Whether one leaf takes the other's routes of this VNI. None if the targets of either are not known.
pub fn imports((device, own): Leaf, (_, theirs): Leaf) -> Option<bool> {
    let (imported, exported) = (own.import_targets.as_ref()?, theirs.export_targets.as_ref()?);
    let fits = |import: &String, export: &String, takes_any_as: bool| {
        let Some(((asn, number), (_, their_number))) = import.rsplit_once(':').zip(export.rsplit_once(':'))
        else {
            return false;
        };
        let is_derived = takes_any_as
            && number == own.vni.to_string()
            && device
                .state
                .bgp
                .seen()
                .iter()
                .filter_map(|it| it.local_as)
                .any(|it| (it & 0xffff).to_string() == asn);
        import == export || (number == their_number && (asn == "*" || is_derived))
    };
    let any_fits = |takes_any_as| {
        imported.iter().any(|import| exported.iter().any(|export| fits(import, export, takes_any_as)))
    };
    match device.profile.tables.derived_targets {
        DerivedTargets::MayBeRewritten if any_fits(true) != any_fits(false) => None,
        derived => Some(any_fits(derived == DerivedTargets::MatchAnyAs)),
    }
}

/// All that is wrong with one leaf's VNIs is one finding.
pub fn place_of(device: &DeviceState) -> Place {
    Place { name: format!("the VTEP of {}", device.name), ..Place::of_device(device) }
}

pub fn next_step(device: &DeviceState) -> NextStep {
    NextStep::about(device, Topic::Feature(Table::Vxlan))
}

/// `VNI 10`, or `VNIs 10, 20 and 3 more`.
pub fn name_vnis(numbers: &[u32]) -> String {
    let words: Vec<String> = numbers.iter().map(u32::to_string).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    format!(
        "VNI{} {}",
        if words.len() == 1 { "" } else { "s" },
        netsextant_model::names::list_at_most(&words, 6)
    )
}
