//! The BGP sessions over which a table may learn a prefix, and who is at the far end of each.

use std::net::{IpAddr, Ipv4Addr};

use netsextant_model::state::{BgpPeer, BgpState, Family, FamilyState, Table, Vrf, is_link_local};
use netsextant_platforms::bgp::{BgpPath, BgpTable};

use super::search::Node;
use super::{Explainer, Lookup};
use crate::DeviceState;

#[derive(Clone)]
pub struct Session {
    pub receiver: Node,
    /// As the receiver has it. None if only the sender is configured for it.
    pub near: Option<BgpPeer>,
    /// None if the peer is no device that was read.
    pub sender: Option<Node>,
    /// As the sender has it. None if it has none, or if that can't be told.
    pub far: Option<BgpPeer>,
}

impl Session {
    pub fn is_up(&self) -> bool {
        self.near.as_ref().is_some_and(|it| it.state == BgpState::Established)
    }

    pub fn is_internal(&self) -> bool {
        let same_as = |it: &BgpPeer| Some(it.remote_as? == it.local_as?);
        let told = || Some(self.near.as_ref()?.remote_as? == self.far.as_ref()?.remote_as?);
        [&self.near, &self.far].into_iter().flatten().find_map(same_as).or_else(told).unwrap_or(false)
    }

    pub fn brought(&self, path: &BgpPath) -> bool {
        self.near.as_ref().zip(path.peer()).is_some_and(|(near, peer)| is_same_peer(&near.peer, peer))
    }

    /// `p1 (10.0.0.1)`, as the receiver knows the sender.
    pub fn sender_name(&self) -> String {
        match (&self.sender, &self.near) {
            (Some(sender), Some(near)) => format!("{} ({})", sender.device, near.peer),
            (Some(sender), None) => sender.device.clone(),
            (None, Some(BgpPeer { peer, remote_as: Some(asn), .. })) => format!("{peer} (AS {asn})"),
            (None, near) => near.as_ref().map(|it| it.peer.clone()).unwrap_or_default(),
        }
    }

    pub fn receiver_name(&self) -> String {
        let device = &self.receiver.device;
        self.far.as_ref().map_or_else(|| device.clone(), |far| format!("{device} ({})", far.peer))
    }
}

/// One reply may give a link-local peer with its interface, and another without.
pub fn is_same_peer(one: &str, other: &str) -> bool {
    let has_one_zone = one.contains('%') != other.contains('%');
    let bare = |name: &str| name.split('%').next().and_then(|it| it.parse::<IpAddr>().ok());
    one == other || ((has_one_zone || !one.contains('%')) && bare(one).is_some() && bare(one) == bare(other))
}

/// None for an unnumbered peer.
pub fn address_of(peer: &BgpPeer) -> Option<IpAddr> {
    peer.peer.parse().ok().filter(|address| !is_link_local(*address))
}

pub fn router_id(device: &DeviceState, vrf: &str) -> Option<Ipv4Addr> {
    let mut ids = device.state.details.router_ids.iter();
    ids.find(|it| it.protocol == Table::Bgp && it.vrf == vrf).map(|it| it.id)
}

pub fn has_address(device: &DeviceState, address: IpAddr) -> bool {
    device.state.addresses.seen().iter().any(|it| it.address.addr() == address)
}

/// The outer None means that it was not told, and the inner one that the family is not turned on for the peer.
pub fn family_state(device: &DeviceState, peer: &BgpPeer, family: &Family) -> Option<Option<FamilyState>> {
    let rows =
        device.state.bgp_families.seen().iter().filter(|it| it.vrf == peer.vrf && it.peer == peer.peer);
    let state = rows.clone().find(|it| it.family == *family).map(|it| it.state);
    let is_told =
        rows.count() > 0 || (peer.state == BgpState::Established && device.state.bgp_families.is_complete());
    is_told.then_some(state)
}

impl<L: Lookup> Explainer<L> {
    /// Without those that neither end uses for the family, where another session joins the same two devices.
    pub(super) async fn sessions_into(&mut self, receiver: &Node) -> Vec<Session> {
        let fleet = self.fleet.clone();
        let Some(device) = fleet.get(&receiver.device).filter(|it| it.state.bgp.was_answered()) else {
            self.gap(&receiver.device, "the BGP sessions", "see the coverage above");
            return Vec::new();
        };
        if device.state.bgp.has_gaps() {
            self.gap(&receiver.device, "some BGP sessions", "see the coverage above");
        }
        let vrf = receiver.vrf();
        let mut sessions = Vec::new();
        for near in device.state.bgp.seen().iter().filter(|it| it.vrf == vrf.as_str()) {
            let end = match address_of(near) {
                Some(address) => self.numbered_end(device, near, address),
                None => self.unnumbered_end(device, near).await,
            };
            let sender = end.as_ref().and_then(|(name, vrf, _)| receiver.across(name, vrf));
            let far = end.and_then(|(.., far)| far);
            sessions.push(Session { receiver: receiver.clone(), near: Some(near.clone()), sender, far });
        }
        if device.state.bgp.is_complete() {
            sessions.extend(self.one_sided(device, receiver, &sessions));
        }
        let used: Vec<_> =
            sessions.iter().filter(|it| !self.is_unused(it)).map(|it| it.sender.clone()).collect();
        sessions.retain(|it| !self.is_unused(it) || (it.sender.is_some() && !used.contains(&it.sender)));
        sessions
    }

    /// Whether no end is known to have the family turned on, and one is known not to.
    pub(super) fn is_unused(&self, session: &Session) -> bool {
        let states = self.family_states(session);
        states.contains(&Some(None)) && states.iter().all(|it| it.flatten().is_none())
    }

    /// At the receiver, and at the sender.
    pub(super) fn family_states(&self, session: &Session) -> [Option<Option<FamilyState>>; 2] {
        let family = session.receiver.table.family(self.prefix);
        [(Some(&session.receiver), &session.near), (session.sender.as_ref(), &session.far)]
            .map(|(node, peer)| family_state(self.fleet.get(&node?.device)?, peer.as_ref()?, &family))
    }

    /// Several devices may have the address, in different VRFs or sites. None unless one of them fits best.
    fn numbered_end(&self, device: &DeviceState, near: &BgpPeer, address: IpAddr) -> Option<FarEnd> {
        let is_ours = |far: &&BgpPeer| {
            let mut own = device.state.addresses.seen().iter().filter(|it| it.vrf == near.vrf);
            address_of(far).is_some_and(|peer| own.any(|it| it.address.addr() == peer))
        };
        let mut ends = Vec::new();
        for (holder, held) in self.fleet.holders(address) {
            let ids = near.router_id.filter(|id| !id.is_unspecified()).zip(router_id(holder, &held.vrf));
            let is_itself = holder.name == device.name && held.vrf == near.vrf;
            if is_itself
                || (near.state == BgpState::Established && ids.is_some_and(|(told, own)| told != own))
            {
                continue;
            }
            let back = holder.state.bgp.seen().iter().filter(|it| it.vrf == held.vrf).filter(is_ours);
            // Of parallel sessions, the one on the same subnet, or else the one between loopbacks.
            let fit = |far: &&BgpPeer| {
                let peer = address_of(far);
                let is_on_link = peer.is_some_and(|it| held.address.contains(&it));
                let is_on_any_link = peer.is_some_and(|it| holder.address_towards(&held.vrf, it).is_some());
                (peer.is_some_and(|it| it.is_ipv6() == address.is_ipv6()), is_on_link, !is_on_any_link)
            };
            let far =
                back.max_by_key(fit).filter(|far| matches!(fit(far), (true, true, _) | (true, _, true)));
            if near.state != BgpState::Established || far.is_some() || !holder.state.bgp.is_complete() {
                ends.push((holder.name.clone(), held.vrf.clone(), far.cloned()));
            }
        }
        ends.dedup_by(|one, other| (&one.0, &one.1) == (&other.0, &other.1));
        if ends.iter().any(|(.., far)| far.is_some()) {
            ends.retain(|(.., far)| far.is_some());
        }
        ends.pop().filter(|_| ends.is_empty())
    }

    /// By router ids. LLDP is asked only where those leave a doubt.
    async fn unnumbered_end(&mut self, device: &DeviceState, near: &BgpPeer) -> Option<FarEnd> {
        let fleet = self.fleet.clone();
        let own_id = router_id(device, &near.vrf);
        let mut ends = Vec::new();
        for other in fleet.all().filter(|it| it.name != device.name) {
            for far in other.state.bgp.seen().iter().filter(|it| address_of(it).is_none()) {
                let is_its_id = near.router_id.is_some() && near.router_id == router_id(other, &far.vrf);
                let is_alike = (far.state == BgpState::Established) == (near.state == BgpState::Established);
                if is_its_id && is_alike && own_id.is_some() && far.router_id == own_id {
                    ends.push((other.name.clone(), far.vrf.clone(), Some(far.clone())));
                }
            }
        }
        if ends.len() == 1 {
            return ends.pop();
        }
        let by_id = ends.first().filter(|first| ends.iter().all(|it| it.0 == first.0));
        let by_id = by_id.map(|(name, vrf, _)| (name.clone(), vrf.clone(), None));
        self.heard_end(device, near).await.or(by_id)
    }

    async fn heard_end(&mut self, device: &DeviceState, near: &BgpPeer) -> Option<FarEnd> {
        let port_of = |peer: &BgpPeer| peer.peer.rsplit('%').next().unwrap_or_default().to_owned();
        let read = self.tables(&device.name, &Vrf::default(), &[Table::Neighbors]).await?;
        let heard =
            read.state.neighbors.seen().iter().find(|it| device.is_same(&it.interface, &port_of(near)))?;
        let other = self.fleet.get(self.fleet.follow(&heard.neighbor)?)?;
        let port = heard.neighbor_interface.as_ref()?;
        let far = other.state.bgp.seen().iter().find(|it| other.is_same(&port_of(it), port));
        let vrf = far.map(|it| it.vrf.as_str()).or_else(|| other.vrf_of(port))?;
        Some((other.name.clone(), vrf.into(), far.cloned()))
    }

    /// The sessions that other devices have with one of the receiver's addresses, and that it lacks.
    fn one_sided(&self, device: &DeviceState, receiver: &Node, known: &[Session]) -> Vec<Session> {
        let vrf = receiver.vrf();
        let is_only_ours = |address: IpAddr| {
            let mut holders = self.fleet.holders(address).peekable();
            holders.peek().is_some()
                && holders.all(|(it, held)| it.name == device.name && held.vrf == vrf.as_str())
        };
        let mut sessions = Vec::new();
        for other in self.fleet.all().filter(|it| it.name != device.name) {
            for far in other.state.bgp.seen().iter().filter(|it| it.state != BgpState::Established) {
                let sender = receiver.across(&other.name, &far.vrf);
                let is_known = known.iter().any(|it| it.sender == sender && it.far.as_ref() == Some(far));
                if sender.is_some() && !is_known && address_of(far).is_some_and(is_only_ours) {
                    sessions.push(Session {
                        receiver: receiver.clone(),
                        near: None,
                        sender,
                        far: Some(far.clone()),
                    });
                }
            }
        }
        sessions
    }
}

/// A device, its VRF, and its side of the session.
type FarEnd = (String, String, Option<BgpPeer>);

impl Node {
    /// The table at the far end of one of this one's sessions.
    fn across(&self, device: &str, vrf: &str) -> Option<Self> {
        match self.table {
            BgpTable::Unicast(_) => Some(Self::unicast(device, Vrf::parse(vrf)?)),
            BgpTable::Overlay(_) => Some(Self { device: device.into(), ..self.clone() }),
        }
    }
}
