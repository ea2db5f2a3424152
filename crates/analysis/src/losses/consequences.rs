//! What is lost through a declared loss is declared with it: a link's far end, the sessions over it,
//! their far ends, and the routes that led that way, here and on the devices that route through here.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use netsextant_model::state::{LinkState, is_link_local};

use super::{Kind, Lost, Tracked};
use crate::{End, Fleet, Wiring};

struct Network<'a> {
    fleet: &'a Fleet,
    wiring: Wiring<'a>,
    /// The BGP sessions and OSPF and IS-IS neighbours that stood, lost or not.
    peers: &'a [Tracked],
}

/// `is_named` has one for each of `lost`, and so has the result.
pub fn propagate(fleet: &Fleet, peers: &[Tracked], lost: &[Lost], is_named: &[bool]) -> Vec<bool> {
    let network = Network { fleet, wiring: Wiring::of(fleet), peers };
    let is_a_route = |it: &Lost| it.tracked.kind == Kind::Route && !it.is_a_count();
    let (mut by_prefix, mut others) = (HashMap::<&str, Vec<usize>>::new(), Vec::new());
    for (place, it) in lost.iter().enumerate() {
        if is_a_route(it) {
            by_prefix.entry(&it.tracked.key).or_default().push(place)
        } else {
            others.push(place)
        }
    }
    let mut is_declared = is_named.to_vec();
    // A count is explained route by route, and a port-channel member by member, each of them once.
    let mut unexplained: Vec<u64> =
        lost.iter().map(|it| it.shortfall.unwrap_or_else(|| network.members_up(&it.tracked))).collect();
    let mut counted = HashSet::new();
    let mut causes: Vec<usize> = (0..lost.len()).filter(|&place| is_declared[place]).collect();
    while let Some(cause) = causes.pop() {
        let (cause_is_named, cause) = (is_named[cause], &lost[cause]);
        let candidates: Vec<usize> =
            match by_prefix.get(cause.tracked.key.as_str()).filter(|_| is_a_route(cause)) {
                Some(same_prefix) => same_prefix.iter().chain(&others).copied().collect(),
                // A count does not tell which routes went.
                None if cause.is_a_count() && !cause_is_named => others.clone(),
                None => (0..lost.len()).collect(),
            };
        for place in candidates {
            let effect = &lost[place];
            let explains = match () {
                _ if is_declared[place] => continue,
                // Nothing tells how many of the EVPN routes were of that VNI.
                _ if effect.is_evpn && cause.tracked.kind == Kind::Vni => u64::MAX,
                _ if effect.is_a_count() && network.thins(&effect.tracked, &cause.tracked) => {
                    cause.tracked.routes
                }
                _ if network.is_member(&cause.tracked, &effect.tracked) => 1,
                _ if !effect.is_a_count() && network.follows(&effect.tracked, cause) => u64::MAX,
                _ => continue,
            };
            if explains == u64::MAX || counted.insert((place, &cause.tracked.vrf, &cause.tracked.key)) {
                unexplained[place] = unexplained[place].saturating_sub(explains);
            }
            if unexplained[place] == 0 {
                is_declared[place] = true;
                causes.push(place);
            }
        }
    }
    is_declared
}

/// A subinterface runs over its port.
fn runs_over(it: &Tracked, way: &Tracked) -> bool {
    let is_over = |port: &String, under: &String| {
        it.names.is_same(port, under)
            || port.rsplit_once('.').is_some_and(|(parent, _)| it.names.is_same(parent, under))
    };
    it.device == way.device && it.ports.iter().any(|port| way.ports.iter().any(|under| is_over(port, under)))
}

impl Network<'_> {
    fn follows(&self, it: &Tracked, cause: &Lost) -> bool {
        let from = &cause.tracked;
        match (from.kind, it.kind) {
            (Kind::Link, Kind::Link) => {
                runs_over(it, from) || self.is_member(it, from) || self.faces(from, it)
            }
            (Kind::Vni, Kind::Vni) => it.key == from.key,
            (Kind::Link, _) => runs_over(it, from),
            (Kind::Bgp | Kind::Ospf | Kind::Isis, Kind::Route) => {
                it.learned_by == Some(from.kind) && self.goes_through(it, from)
            }
            (Kind::Bgp, Kind::Bgp) => !cause.is_a_count() && self.is_far_end(it, from),
            (Kind::Ospf, Kind::Ospf) | (Kind::Isis, Kind::Isis) => {
                self.faces(from, it) || self.is_far_end(it, from)
            }
            (Kind::Route, Kind::Route) => it.key == from.key && self.leads_to(it, &from.device),
            _ => false,
        }
    }

    /// Whether the routes that `from` stands for were part of a count.
    fn thins(&self, count: &Tracked, from: &Tracked) -> bool {
        match (count.kind, from.kind) {
            // A peer has less to send when it has lost something itself.
            (Kind::Bgp, _) if self.leads_to(count, &from.device) => true,
            (Kind::Bgp, Kind::Route) => self.goes_through(from, count),
            (Kind::Route, Kind::Bgp) => count.device == from.device && count.vrf == from.vrf,
            _ => false,
        }
    }

    /// A link-local next hop does not name a peer, so there the port must, by having no other.
    fn goes_through(&self, route: &Tracked, peer: &Tracked) -> bool {
        let is_its_hop =
            |hop: &IpAddr| peer.addresses.contains(hop) && (!is_link_local(*hop) || runs_over(route, peer));
        let is_ipv4 = |it: &Tracked| it.addresses.iter().any(IpAddr::is_ipv4);
        let is_beside = |other: &Tracked| {
            other.kind == peer.kind
                && other.key != peer.key
                && is_ipv4(other) == is_ipv4(peer)
                && runs_over(other, peer)
        };
        let only_the_port_tells = peer.addresses.is_empty()
            || route.addresses.iter().all(|hop| is_link_local(*hop) && !is_ipv4(peer));
        (route.device == peer.device && route.vrf == peer.vrf)
            && (route.addresses.iter().any(is_its_hop)
                || (only_the_port_tells && runs_over(route, peer) && !self.peers.iter().any(is_beside)))
    }

    fn is_member(&self, link: &Tracked, lag: &Tracked) -> bool {
        let lag_of_it = || self.fleet.get(&link.device)?.lag_of(&link.key);
        (link.kind, lag.kind) == (Kind::Link, Kind::Link)
            && link.device == lag.device
            && lag_of_it().is_some_and(|name| lag.names.is_same(name, &lag.key))
    }

    /// One for what is no port-channel.
    fn members_up(&self, it: &Tracked) -> u64 {
        let Some(device) = self.fleet.get(&it.device).filter(|_| it.kind == Kind::Link) else { return 1 };
        let is_up = |member: &&str| device.port(member).is_some_and(|port| port.state == LinkState::Up);
        device.members_of(&it.key).into_iter().filter(is_up).count().max(1) as u64
    }

    fn far_ends<'a>(&'a self, it: &'a Tracked) -> impl Iterator<Item = &'a End> {
        let device = self.fleet.get(&it.device);
        it.ports.iter().filter_map(move |port| self.wiring.far_end(&End::of(device?, port)))
    }

    fn faces(&self, near: &Tracked, far: &Tracked) -> bool {
        self.far_ends(near).any(|end| {
            end.device == far.device && far.ports.iter().any(|port| far.names.is_same(port, &end.interface))
        })
    }

    fn holds(&self, device: &str, address: IpAddr) -> bool {
        self.fleet.holders(address).any(|(holder, _)| holder.name == device)
    }

    fn leads_to(&self, it: &Tracked, device: &str) -> bool {
        it.addresses.iter().any(|address| self.holds(device, *address))
            || self.far_ends(it).any(|end| end.device == device)
    }

    /// Of two sessions between the same devices, the ends that share a family, and a subnet if either has one.
    fn is_far_end(&self, one: &Tracked, other: &Tracked) -> bool {
        let (Some(&mine), Some(&theirs)) = (one.addresses.first(), other.addresses.first()) else {
            return self.faces(other, one);
        };
        let is_direct = !one.ports.is_empty() || !other.ports.is_empty();
        let shares_a_subnet = self.fleet.holders(mine).any(|(_, address)| address.address.contains(&theirs));
        self.holds(&other.device, mine)
            && self.holds(&one.device, theirs)
            && mine.is_ipv4() == theirs.is_ipv4()
            && (!is_direct || shares_a_subnet)
    }
}
