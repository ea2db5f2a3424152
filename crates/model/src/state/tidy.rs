//! From what several commands said to one state: one row for one thing, under its full names.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::{BgpPeer, DEFAULT_VRF, Igp, IsisNeighbor, MacKind, NO_NEIGHBOR, OspfNeighbor, State};
use crate::Platform;
use crate::interface::{canonical, identity};

impl State {
    /// Adds what another command said. Of a single value, the first that was told stands.
    pub fn absorb(&mut self, other: Self) {
        let facts = &mut self.facts;
        facts.hostname = facts.hostname.take().or(other.facts.hostname);
        facts.model = facts.model.take().or(other.facts.model);
        facts.version = facts.version.take().or(other.facts.version);
        facts.uptime_seconds = facts.uptime_seconds.or(other.facts.uptime_seconds);
        facts.serials.extend(other.facts.serials);
        self.interfaces.extend(other.interfaces);
        self.addresses.extend(other.addresses);
        self.neighbors.extend(other.neighbors);
        self.lags.extend(other.lags);
        self.vlans.extend(other.vlans);
        self.bgp.extend(other.bgp);
        self.ospf.extend(other.ospf);
        self.isis.extend(other.isis);
        self.arp.extend(other.arp);
        self.mac.extend(other.mac);
        self.routes.extend(other.routes);
        self.igp_interfaces.extend(other.igp_interfaces);
        self.routing_tables.extend(other.routing_tables);
        self.families.extend(other.families);
        self.vnis.extend(other.vnis);
        self.vrfs.extend(other.vrfs);
    }

    /// It may be called again, after more has been absorbed.
    pub fn tidy(&mut self, platform: Platform) {
        self.spell_out_interfaces(platform);
        self.add_lone_igp_interfaces();
        self.fill_in_vrfs(platform);
        self.join_rows();
    }

    fn spell_out_interfaces(&mut self, platform: Platform) {
        let hops = self.routes.iter_mut().flat_map(|route| &mut route.next_hops);
        let names = (self.interfaces.iter_mut().map(|it| &mut it.interface))
            .chain(self.addresses.iter_mut().map(|it| &mut it.interface))
            .chain(self.neighbors.iter_mut().map(|it| &mut it.interface))
            .chain(self.lags.iter_mut().flat_map(|it| it.member.iter_mut().chain([&mut it.lag])))
            .chain(self.vlans.iter_mut().flat_map(|it| &mut it.interfaces))
            .chain(self.ospf.iter_mut().map(|it| &mut it.interface))
            .chain(self.isis.iter_mut().map(|it| &mut it.interface))
            .chain(self.igp_interfaces.iter_mut().map(|it| &mut it.interface))
            .chain(self.arp.iter_mut().flat_map(|it| &mut it.interface))
            .chain(self.mac.iter_mut().map(|it| &mut it.interface))
            .chain(hops.flat_map(|hop| &mut hop.interface));
        let mut known = HashMap::new();
        for name in names {
            name.clone_from(known.entry(name.clone()).or_insert_with_key(|name| canonical(platform, name)));
        }
    }

    fn add_lone_igp_interfaces(&mut self) {
        for igp_interface in &self.igp_interfaces {
            let (interface, state) = (igp_interface.interface.clone(), NO_NEIGHBOR.to_owned());
            let version = if igp_interface.igp == Igp::Ospf { 2 } else { 3 };
            if igp_interface.igp == Igp::Isis {
                if !self.isis.iter().any(|it| it.interface == interface) {
                    self.isis.push(IsisNeighbor { interface, state, ..IsisNeighbor::default() });
                }
            } else if !self.ospf.iter().any(|it| it.interface == interface && it.version == version) {
                self.ospf.push(OspfNeighbor { version, interface, state, ..OspfNeighbor::default() });
            }
        }
    }

    /// Many commands name only a row's interface.
    fn fill_in_vrfs(&mut self, platform: Platform) {
        let vrfs: HashMap<String, &str> =
            self.vrfs.iter().map(|(name, vrf)| (identity(&canonical(platform, name)), &**vrf)).collect();
        let rows = (self.addresses.iter_mut().map(|it| (&mut it.vrf, Some(&it.interface))))
            .chain(self.ospf.iter_mut().map(|it| (&mut it.vrf, Some(&it.interface))))
            .chain(self.isis.iter_mut().map(|it| (&mut it.vrf, Some(&it.interface))))
            .chain(self.arp.iter_mut().map(|it| (&mut it.vrf, it.interface.as_ref())));
        for (vrf, interface) in rows.filter(|(vrf, _)| vrf.is_empty()) {
            vrf.push_str(interface.and_then(|name| vrfs.get(&identity(name))).unwrap_or(&DEFAULT_VRF));
        }
        self.addresses.retain(|it| !is_internal(platform, &it.vrf));
        self.arp.retain(|it| !is_internal(platform, &it.vrf));
    }

    fn join_rows(&mut self) {
        let mut serials = HashSet::new();
        self.facts.serials.retain(|serial| !serial.is_empty() && serials.insert(serial.clone()));
        join(
            &mut self.interfaces,
            |it| it.interface.clone(),
            |first, later| {
                first.speed_mbps = first.speed_mbps.or(later.speed_mbps);
                first.in_packets = first.in_packets.or(later.in_packets);
                first.out_packets = first.out_packets.or(later.out_packets);
                first.in_errors = first.in_errors.or(later.in_errors);
                first.out_errors = first.out_errors.or(later.out_errors);
                first.duplex = first.duplex.take().or(later.duplex);
                first.reason = first.reason.take().or(later.reason);
                first.description = first.description.take().or(later.description);
            },
        );
        join(&mut self.addresses, |it| (it.interface.clone(), it.address), |_, _| {});
        join(
            &mut self.lags,
            |it| (it.lag.clone(), it.member.clone()),
            |first, later| first.member_state = later.member_state,
        );
        // A summary has a row for each address family.
        join(
            &mut self.bgp,
            |it| (it.vrf.clone(), it.peer.clone()),
            |first, later| match (first.state == BgpPeer::ESTABLISHED, later.prefixes) {
                (true, Some(more)) => first.prefixes = Some(first.prefixes.unwrap_or(0).saturating_add(more)),
                (false, _) if later.state == BgpPeer::ESTABLISHED => *first = later,
                _ => {}
            },
        );
        // OSPFv3 has an adjacency for each address family. The neighbour's one row shows any that is stuck.
        let rank = |it: &OspfNeighbor| match &*it.state {
            "2-way" => 0,
            "full" => 1,
            _ => 2,
        };
        join(
            &mut self.ospf,
            |it| (it.version, it.interface.clone(), it.router_id.clone(), it.address),
            |first, later| {
                if rank(&later) > rank(first) {
                    *first = later;
                }
            },
        );
        self.mac.retain(|it| it.kind == MacKind::Dynamic || !it.mac.is_of_a_group());
        // Each line card prints its own copy of these.
        join(&mut self.arp, |it| (it.address, it.interface.clone(), it.mac), |_, _| {});
        join(&mut self.mac, |it| (it.vlan.clone(), it.mac, it.interface.clone()), |_, _| {});
        join(&mut self.routes, |it| (it.vrf.clone(), it.prefix), |_, _| {});
        for route in &mut self.routes {
            route.next_hops.sort();
            route.next_hops.dedup();
        }
    }
}

/// A VRF that the OS makes for its own use, whose addresses are the same on every device.
pub fn is_internal(platform: Platform, vrf: &str) -> bool {
    match platform {
        Platform::Junos => vrf.starts_with("__") || vrf.starts_with(':'),
        Platform::Ios | Platform::IosXe => vrf.starts_with("__Platform_iVRF"),
        Platform::IosXr => vrf.starts_with("**"),
        Platform::Nxos => vrf == "egress-loadbalance-resolution-",
        _ => false,
    }
}

fn join<T, Key: Hash + Eq>(rows: &mut Vec<T>, key: impl Fn(&T) -> Key, merge: impl Fn(&mut T, T)) {
    let mut places = HashMap::new();
    for row in std::mem::take(rows) {
        let place = *places.entry(key(&row)).or_insert(rows.len());
        match rows.get_mut(place) {
            Some(first) => merge(first, row),
            None => rows.push(row),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Address;
    use super::*;

    #[test]
    fn a_vrf_is_found_however_its_interface_is_abbreviated() {
        let mut state = State::default();
        state.addresses.push(Address { interface: "TwoGigabitEthernet1/0/1".into(), ..Address::default() });
        state.vrfs.extend([("Tw1/0/1".to_owned(), "red".to_owned())]);
        state.tidy(Platform::IosXe);
        assert_eq!(state.addresses[0].vrf, "red");
    }
}
