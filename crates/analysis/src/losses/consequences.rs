//! What is lost through a declared loss is declared with it: a link's far end, the sessions over it,
//! their far ends, and the routes that led that way, here and on the devices that route through here.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use ipnet::IpNet;
use netsextant_model::state::{DEFAULT_VRF, Family, LinkState, is_link_local};

use super::{Kind, Lost, Tracked};
use crate::{End, Fleet, Wiring};

struct Network<'a> {
    fleet: &'a Fleet,
    wiring: Wiring<'a>,
    /// The BGP sessions and IGP neighbours that stood, lost or not.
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
                _ if effect.is_evpn
                    && (cause.tracked.kind == Kind::Vni
                        || cause.tracked.aliases == [Family::Evpn.name()]) =>
                {
                    u64::MAX
                }
                _ if effect.is_a_count() && network.thins(&effect.tracked, &cause.tracked) => {
                    cause.tracked.routes
                }
                _ if network.is_member(&cause.tracked, &effect.tracked) => 1,
                _ if !effect.is_a_count() && network.follows(&effect.tracked, cause, cause_is_named) => {
                    u64::MAX
                }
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

impl Tracked {
    /// For a family: whether its routes go into other VRFs than its session's.
    fn is_of_a_vpn(&self) -> bool {
        !self.aliases.iter().any(|name| Family::from(name.clone()).is_unicast())
    }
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
    fn follows(&self, it: &Tracked, cause: &Lost, cause_is_named: bool) -> bool {
        let from = &cause.tracked;
        match (from.kind, it.kind) {
            (Kind::Link, Kind::Link) => {
                runs_over(it, from) || self.is_member(it, from) || self.faces(from, it)
            }
            // Only what was named spreads, or one leaf's loss would excuse every other's.
            (Kind::Vni, Kind::Vni) => {
                cause_is_named && it.key == from.key && self.is_on_or_towards(it, &from.device)
            }
            (Kind::Fhrp, Kind::Fhrp) => it.key == from.key && it.vrf == from.vrf,
            (Kind::Stp, Kind::Stp) => (it.ports.is_empty() && from.ports.is_empty()) || self.faces(from, it),
            // Any link may have been the way to the root.
            (Kind::Link, Kind::Stp) if it.ports.is_empty() => true,
            (Kind::Link, _) => runs_over(it, from),
            (Kind::Family, Kind::Route) if !cause.tracked.is_of_a_vpn() => {
                it.learned_by == Some(Kind::Bgp)
                    && self.goes_through(it, &Tracked { kind: Kind::Bgp, ..from.clone() })
            }
            (Kind::Family, Kind::Route) => {
                it.learned_by == Some(Kind::Bgp)
                    && it.vrf != DEFAULT_VRF
                    && self.is_on_or_towards(it, &from.device)
            }
            (Kind::Family, Kind::Vni) => {
                from.aliases == [Family::Evpn.name()] && self.is_on_or_towards(it, &from.device)
            }
            (Kind::Family, Kind::Family) => it.aliases == from.aliases && self.is_far_end(it, from),
            (Kind::Bgp, Kind::Family) => self.is_far_end(it, from),
            (Kind::Vni, Kind::Route) => from.routes_for.as_ref().is_some_and(|(vrf, is_all)| {
                let is_a_host =
                    it.key.parse::<IpNet>().is_ok_and(|prefix| prefix == IpNet::from(prefix.addr()));
                it.learned_by == Some(Kind::Bgp)
                    && it.vrf == *vrf
                    && (*is_all || is_a_host)
                    && self.is_on_or_towards(it, &from.device)
            }),
            (Kind::Bgp | Kind::Ospf | Kind::Isis | Kind::Eigrp, Kind::Bfd) => {
                !cause.is_a_count()
                    && (runs_over(it, from) || it.device == from.device && it.addresses == from.addresses)
            }
            (Kind::Ospf | Kind::Isis | Kind::Eigrp, Kind::Ldp) | (Kind::Ldp, Kind::Label) => {
                runs_over(it, from)
            }
            (Kind::Route, Kind::Ldp | Kind::Bfd | Kind::Vni) => {
                let is_within = |address: &IpAddr| {
                    from.key.parse::<IpNet>().is_ok_and(|prefix| prefix == IpNet::from(*address))
                };
                it.device == from.device && !it.addresses.is_empty() && it.addresses.iter().all(is_within)
            }
            (Kind::Route, Kind::Label) => it.device == from.device && it.key == from.key,
            (Kind::Label, Kind::Label) => it.key == from.key && self.leads_to(it, &from.device),
            (Kind::Mlag, Kind::Mlag) => {
                it.key == from.key && self.faces(from, it)
                    || from.key == "peering" && it.device == from.device
            }
            (Kind::Bgp | Kind::Ospf | Kind::Isis | Kind::Eigrp, Kind::Route) => {
                it.learned_by == Some(from.kind) && self.goes_through(it, from)
            }
            (Kind::Bgp, Kind::Bgp) => !cause.is_a_count() && self.is_far_end(it, from),
            (Kind::Ospf | Kind::Isis | Kind::Eigrp | Kind::Bfd | Kind::Ldp, _) if it.kind == from.kind => {
                self.faces(from, it) || self.is_far_end(it, from)
            }
            (Kind::Route, Kind::Route) => it.key == from.key && self.leads_to(it, &from.device),
            _ => false,
        }
    }

    fn is_on_or_towards(&self, it: &Tracked, device: &str) -> bool {
        it.device == device
            || (!it.addresses.is_empty() && it.addresses.iter().all(|address| self.holds(device, *address)))
    }

    /// Whether the routes that `from` stands for were part of a count.
    fn thins(&self, count: &Tracked, from: &Tracked) -> bool {
        match (count.kind, from.kind) {
            // A peer has less to send when it has lost something itself.
            (Kind::Bgp, _) if self.leads_to(count, &from.device) => true,
            (Kind::Bgp, Kind::Route) => self.goes_through(from, count),
            (Kind::Bgp, Kind::Family) => {
                (&count.device, &count.vrf, &count.key) == (&from.device, &from.vrf, &from.key)
            }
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
