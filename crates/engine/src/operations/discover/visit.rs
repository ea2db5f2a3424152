//! What one device tells of itself and of its neighbours.

use std::net::IpAddr;
use std::sync::Arc;

use netsextant_collect::{Collector, Wanted};
use netsextant_inventory::Host;
use netsextant_model::Platform;
use netsextant_model::failure::Failure;
use netsextant_model::state::{BgpState, State, Table};
use netsextant_platforms::neighbors::{Kind, Neighbor};
use netsextant_platforms::profile;

pub struct Visit {
    pub platform: Platform,
    pub hostname: Option<String>,
    pub addresses: Vec<IpAddr>,
    pub neighbors: Vec<(Neighbor, Kind)>,
    /// Why it may have more neighbours.
    pub gaps: Vec<String>,
}

pub async fn visit(collector: Collector, host: Arc<Host>) -> Result<Visit, Failure> {
    let platform = {
        let mut session = collector.audited.read_session(&host).await?;
        session.log_in().await?;
        session.device().platform
    };
    let own = collector.read(&host, &Wanted::of(&[Table::Facts, Table::Addresses])).await?.content.state;
    let heard = collector.advertisements(&host).await?;
    let mut neighbors: Vec<(Neighbor, Kind)> =
        heard.neighbors.into_iter().map(|it| (it.clone(), it.kind())).collect();
    if neighbors.iter().any(|(_, kind)| *kind == Kind::ForwardingUnix) {
        let protocols = Wanted::of(&[Table::Addresses, Table::Bgp, Table::Ospf, Table::Isis]);
        let routing = collector.read(&host, &protocols).await?.content.state;
        for (neighbor, kind) in neighbors.iter_mut().filter(|(_, kind)| *kind == Kind::ForwardingUnix) {
            if routes_with(neighbor, &routing, platform) {
                *kind = Kind::RouterOrSwitch;
            }
        }
    }
    Ok(Visit {
        platform,
        hostname: own.facts.seen().iter().find_map(|it| it.hostname.clone()),
        addresses: own.addresses.seen().iter().filter(|it| !it.shared).map(|it| it.address.addr()).collect(),
        neighbors,
        gaps: heard.gaps,
    })
}

/// A routing protocol on its link is what tells a Linux router from a server.
fn routes_with(neighbor: &Neighbor, state: &State, platform: Platform) -> bool {
    let names = &profile(platform).naming.interfaces;
    let is_its_link = |interface: &str| {
        let port = interface.split('.').next().unwrap_or(interface);
        [interface, port].iter().any(|it| names.is_same(it, &neighbor.local_port))
    };
    let on_its_link = |peer: IpAddr| {
        let mut own = state.addresses.seen().iter();
        neighbor.advertised.addresses.contains(&peer)
            || own.any(|it| is_its_link(&it.interface) && it.address.contains(&peer))
    };
    let mut peers = state.bgp.seen().iter().filter(|it| it.state == BgpState::Established);
    state.ospf.seen().iter().any(|it| it.router_id.is_some() && is_its_link(&it.interface))
        || state.isis.seen().iter().any(|it| it.neighbor.is_some() && is_its_link(&it.interface))
        || peers.any(|it| it.peer.parse().map_or_else(|_| is_its_link(&it.peer), on_its_link))
}
