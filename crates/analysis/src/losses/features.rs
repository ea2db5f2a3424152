//! What is tracked of BGP's families, EIGRP, BFD, LDP, labels, MLAG and gateways: each is sound or not at a reading.

use std::collections::HashSet;

use ipnet::IpNet;
use netsextant_model::state::{
    BfdState, Consistency, DEFAULT_VRF, EigrpState, FamilyState, LabelAction, LdpState, LinkState, MlagPart,
    Route,
};

use super::{Kind, Tracked, session};
use crate::DeviceState;

/// The state of an MLAG that is up, and whose switches disagree.
pub(super) const INCONSISTENT: &str = "inconsistent";

/// Each with what tells it from others that have the same key.
pub(super) fn tracked_on(device: &DeviceState) -> impl Iterator<Item = (String, Tracked)> {
    let state = &device.state;
    let families = state.bgp_families.seen().iter().filter_map(|it| {
        let peer = state.bgp.seen().iter().find(|peer| peer.vrf == it.vrf && peer.peer == it.peer)?;
        let condition = if it.state == FamilyState::Up { "up" } else { "not negotiated" };
        let family = Tracked {
            kind: Kind::Family,
            aliases: vec![it.family.to_string()],
            state: format!("{condition} for {}", it.family.title()),
            is_sound: it.state == FamilyState::Up,
            routes: it.prefixes.unwrap_or(0),
            ..session(device, peer)
        };
        Some((it.family.to_string(), family))
    });
    let eigrp = state.eigrp.seen().iter().filter_map(|it| {
        let words = format!("{} on {}", it.state, it.interface);
        let neighbor = Tracked::new(
            device,
            Kind::Eigrp,
            &it.address?.to_string(),
            &it.vrf,
            &words,
            it.state == EigrpState::Up,
        );
        Some((it.interface.clone(), neighbor.over([&it.interface], it.address)))
    });
    let bfd = state.bfd.seen().iter().map(|it| {
        let vrf = it.vrf.as_deref().unwrap_or(DEFAULT_VRF);
        let on_its_subnet = device.address_towards(vrf, it.peer).map(|own| &own.interface);
        let session = Tracked::new(
            device,
            Kind::Bfd,
            &it.peer.to_string(),
            vrf,
            it.state.name(),
            it.state == BfdState::Up,
        );
        (format!("{:?}", it.interface), session.over(it.interface.as_ref().or(on_its_subnet), Some(it.peer)))
    });
    let ldp = state.ldp.seen().iter().filter_map(|it| Some((it, it.peer?))).flat_map(move |(it, peer)| {
        // Each link needs its own hellos, or labelled traffic over it is dropped.
        let links = it.interfaces.iter().map(Some).chain(it.interfaces.is_empty().then_some(None));
        links.map(move |link| {
            let words = format!("{}{}", it.state, link.map(|name| format!(" on {name}")).unwrap_or_default());
            let session = Tracked::new(
                device,
                Kind::Ldp,
                &peer.to_string(),
                DEFAULT_VRF,
                &words,
                it.state == LdpState::Operational,
            );
            (format!("{link:?}"), session.over(link, Some(peer)))
        })
    });
    let mlag = state.mlag.seen().iter().map(|it| {
        let is_consistent = it.consistency != Some(Consistency::Inconsistent);
        let words = if is_consistent || it.state != LinkState::Up { it.state.name() } else { INCONSISTENT };
        let key = it.interface.as_deref().filter(|_| it.part == MlagPart::Member).unwrap_or("peering");
        let link = Tracked::new(
            device,
            Kind::Mlag,
            key,
            DEFAULT_VRF,
            words,
            it.state == LinkState::Up && is_consistent,
        );
        (
            String::new(),
            Tracked { aliases: it.id.iter().cloned().collect(), ..link.over(&it.interface, None) },
        )
    });
    // Which router answers may change. That some router does is seen across the devices.
    let gateways = state.fhrp.seen().iter().filter_map(|it| {
        let words = format!("{} on {}", it.state, it.interface);
        // HSRP speaks for one hold time after another router has taken over.
        let has_just_yielded = it.state.name() == "speak" && it.active_router.is_some();
        let gateway = Tracked::new(
            device,
            Kind::Fhrp,
            &it.address?.to_string(),
            &it.vrf,
            &words,
            it.is_forwarding() || it.is_waiting() || has_just_yielded,
        );
        Some((it.interface.clone(), gateway.over([&it.interface], it.address)))
    });
    families.chain(eigrp).chain(bfd).chain(ldp).chain(mlag).chain(gateways).chain(labels(device))
}

/// Labels are numbered anew at will, so each is known by its prefix or its VRF, and one with neither is not tracked.
fn labels(device: &DeviceState) -> impl Iterator<Item = (String, Tracked)> {
    let mut by_key = indexmap::IndexMap::<String, Tracked>::new();
    for it in device.state.labels.seen() {
        let Some(key) = it.prefix.map(|prefix| prefix.to_string()).or(it.vrf.clone()) else { continue };
        let label = by_key
            .entry(key)
            .or_insert_with_key(|key| Tracked::new(device, Kind::Label, key, DEFAULT_VRF, "switched", true));
        if matches!(it.action, Some(LabelAction::Unlabelled | LabelAction::Discard)) {
            (label.state, label.is_sound) = ("without an outgoing label".into(), false);
        }
        let on_its_subnet =
            it.next_hop.and_then(|hop| device.address_towards(DEFAULT_VRF, hop)).map(|own| &own.interface);
        label.ports.extend(it.interface.as_ref().or(on_its_subnet).cloned());
        label.addresses.extend(it.next_hop);
    }
    by_key.into_values().map(|label| (String::new(), label))
}

/// What a router has only while it is the active one of a group.
pub(super) struct OfActiveRouter<'a> {
    interfaces: HashSet<&'a str>,
    prefixes: HashSet<IpNet>,
}

impl<'a> OfActiveRouter<'a> {
    pub fn on(device: &'a DeviceState) -> Self {
        let groups = || device.state.fhrp.seen().iter().filter(|it| it.group.is_some());
        Self {
            interfaces: groups().filter_map(|it| it.virtual_interface.as_deref()).collect(),
            prefixes: groups().filter_map(|it| it.address).map(IpNet::from).collect(),
        }
    }

    pub fn has_link(&self, name: &str) -> bool {
        self.interfaces.contains(name)
    }

    pub fn has_route(&self, route: &Route) -> bool {
        let is_over_it = |name: &Option<String>| name.as_ref().is_some_and(|name| self.has_link(name));
        self.prefixes.contains(&route.prefix) || route.next_hops.iter().all(|hop| is_over_it(&hop.interface))
    }
}
