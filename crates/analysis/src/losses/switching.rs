//! Losses in switching and at gateways, which show only by comparing whole rows.

use std::collections::{BTreeSet, HashMap};

use netsextant_model::state::{DEFAULT_VRF, FhrpState, LinkState, StpPort, StpRole, VlanSet};

use super::{Kind, Lost, Tracked};
use crate::redundancy::{Gateway, gateways};
use crate::{DeviceState, Fleet};

/// The VLANs that a port which is up has stopped carrying. `readings` are two before the change and one after.
pub(super) fn lost_vlans([_, before, now]: [&DeviceState; 3]) -> Vec<Lost> {
    let existing = |device: &DeviceState| {
        Some(BTreeSet::from_iter(
            device.state.vlans.complete()?.iter().filter(|it| !it.is_suspended()).map(|it| it.vlan),
        ))
    };
    let [was_listed, is_listed] = [before, now].map(vlans_by_port);
    let (had, has) = (existing(before), existing(now));
    let is_up =
        |device: &DeviceState, name: &str| device.port(name).is_some_and(|it| it.state == LinkState::Up);
    let mut lost = Vec::new();
    for port in before
        .state
        .switchports
        .seen()
        .iter()
        .filter(|it| is_up(before, &it.interface) && is_up(now, &it.interface))
    {
        let later = now.switchport(&port.interface);
        let allowed = port.allowed_vlans.iter().flat_map(VlanSet::iter).chain(port.access_vlan);
        let carried = allowed.filter(|vlan| had.as_ref().is_none_or(|all| all.contains(vlan)));
        let is_kept = |vlan: &u16| {
            later.is_some_and(|it| it.allows(*vlan)) && has.as_ref().is_none_or(|all| all.contains(vlan))
        };
        let refused = carried.filter(|vlan| !is_kept(vlan));
        // A voice VLAN or a trunk group shows only in the VLAN's own list, which a port leaves when it is bundled.
        let lists = was_listed
            .get(&*port.interface)
            .filter(|_| has.is_some() && now.lag_of(&port.interface).is_none());
        let is_unlisted = |vlan: &u16| {
            let is_same_mode = later.is_some_and(|it| it.mode == port.mode);
            is_same_mode && !is_listed.get(&*port.interface).is_some_and(|vlans| vlans.contains(vlan))
        };
        let unlisted = lists.into_iter().flatten().copied().filter(is_unlisted);
        // A port is in VLAN 1 until it is first put to use.
        let gone: VlanSet =
            refused.chain(unlisted).filter(|vlan| (*vlan, port.access_vlan) != (1, Some(1))).collect();
        let native = port
            .native_vlan
            .filter(|vlan| *vlan != 1 && later.is_some_and(|it| it.untagged_vlan() != Some(*vlan)));
        let change = match (gone.count(), native) {
            (0, None) => continue,
            (0, Some(vlan)) => format!("no longer has the native VLAN {vlan}"),
            (count, _) => format!("no longer carries VLAN{} {gone}", if count == 1 { "" } else { "s" }),
        };
        let tracked = Tracked::new(before, Kind::Switchport, &port.interface, DEFAULT_VRF, "", true)
            .over([&port.interface], None);
        let aliases = gone.iter().filter(|_| gone.count() == 1).map(|vlan| vlan.to_string()).collect();
        lost.push(Lost::of(Tracked { aliases, ..tracked }, change));
    }
    lost
}

fn vlans_by_port(device: &DeviceState) -> HashMap<&str, BTreeSet<u16>> {
    let mut all = HashMap::<&str, BTreeSet<u16>>::new();
    for vlan in device.state.vlans.seen() {
        for port in &vlan.interfaces {
            all.entry(port).or_default().insert(vlan.vlan);
        }
    }
    all
}

/// A port that a guard now blocks, and a tree that has another root. Ports change their roles as a tree adapts.
pub(super) fn tree_changes(fleet: &Fleet, readings @ [_, before, now]: [&DeviceState; 3]) -> Vec<Lost> {
    let tracked = |key: &str| Tracked::new(before, Kind::Stp, key, DEFAULT_VRF, "", true);
    let [was_blocked, is_blocked] = [before, now].map(|device| {
        let blocked =
            device.state.stp.seen().iter().filter_map(|it| Some((&it.interface, it.blocked_by.as_ref()?)));
        std::collections::BTreeMap::from_iter(blocked)
    });
    let newly_blocked = is_blocked.iter().filter(|(port, _)| !was_blocked.contains_key(*port));
    let mut lost: Vec<Lost> = newly_blocked
        .map(|(port, guard)| Lost::of(tracked(port).over([*port], None), format!("is blocked by `{guard}`")))
        .collect();
    let [first, second, last] = readings.map(|device| {
        HashMap::<_, _>::from_iter(
            device.state.stp.seen().iter().filter_map(|it| Some((&it.instance, it.root?))),
        )
    });
    let moved = second.iter().filter(|(tree, root)| {
        let Some(new_root) = last.get(*tree).filter(|it| it != root) else { return false };
        let was_alone = !ports_in(before, tree).any(|it| it.role == Some(StpRole::Root));
        let has_joined =
            was_alone && fleet.all().flat_map(|it| ports_in(it, tree)).any(|it| it.root == Some(*new_root));
        first.get(*tree) == Some(root) && !has_joined
    });
    lost.extend(moved.min().map(|(tree, root)| {
        Lost::of(tracked("root"), format!("the root of {tree} was {root}, is {}", last[tree]))
    }));
    lost
}

fn ports_in<'a>(device: &'a DeviceState, tree: &'a str) -> impl Iterator<Item = &'a StpPort> {
    device.state.stp.seen().iter().filter(move |it| it.instance == tree)
}

/// A gateway that has no active router now, or one too many.
pub(super) fn lost_gateways(before: &Fleet, after: &Fleet) -> Vec<Lost> {
    let (earlier, mut lost) = (gateways(before), Vec::new());
    for now in gateways(after) {
        let Some(was) = earlier.iter().find(|it| is_same(it, &now)) else { continue };
        let (had, has) = (was.active().count(), now.active().count());
        let waiting = now.routers.iter().filter(|(_, it)| it.is_waiting()).count();
        // One that waits alone has handed over to a router that was not read.
        let change = match has {
            0 if had > 0 && waiting > 1 => "has no active router".into(),
            _ if has > had.max(now.sites) => format!("had {had} active, has {has}"),
            _ => continue,
        };
        for (device, row) in &now.routers {
            let tracked = Tracked::new(device, Kind::Fhrp, &now.address.to_string(), &row.vrf, "", true);
            lost.push(Lost::of(tracked.over([&row.interface], Some(now.address)), String::clone(&change)));
        }
    }
    lost
}

fn is_same(one: &Gateway, other: &Gateway) -> bool {
    let mut pairs = one.routers.iter().flat_map(|it| other.routers.iter().map(move |theirs| (it, theirs)));
    one.address == other.address
        && pairs.any(|(its, theirs)| its.0.name == theirs.0.name && its.1.interface == theirs.1.interface)
}

/// Whether a router has shut its group, and another that was read has taken over.
pub(super) fn has_handed_over(after: &Fleet, tracked: &Tracked) -> bool {
    let is_its_own = |gateway: &Gateway| {
        let mut routers = gateway
            .routers
            .iter()
            .filter(|(device, row)| device.name == tracked.device && row.state == FhrpState::Shut);
        tracked.addresses.contains(&gateway.address)
            && routers.any(|(_, row)| tracked.ports.contains(&row.interface))
    };
    tracked.kind == Kind::Fhrp
        && gateways(after).iter().any(|it| is_its_own(it) && it.active().next().is_some())
}
