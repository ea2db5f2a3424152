//! vtysh's JSON.

use netsextant_model::state::{
    Action, Address, BfdSession, BgpPeer, BgpState, DEFAULT_VRF, LinkState, NextHop, OspfNeighbor, Port,
    RouteProtocol, Vni,
};
use serde_json::Value;

use crate::state::Parsed;
use crate::state::json::{self, Loose};
use crate::state::words::{bfd_state, bgp_state, found, net, next_hop, ospf_state, pattern, route};

fn object(output: &str) -> Option<Value> {
    json::parse(output).filter(Value::is_object)
}

fn link_state(link: &Value) -> Option<LinkState> {
    Some(LinkState::of(link["administrativeStatus"].text()? == "up", link["operationalStatus"] == "up"))
}

/// A pseudo interface is configured, and does not exist.
fn links(root: &Value) -> impl Iterator<Item = (&String, &Value)> {
    root.entries().filter(|(_, link)| !link["pseudoInterface"].is_true())
}

pub fn interfaces(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, link) in links(&object(output)?) {
        let state = link_state(link)?;
        parsed.rows.interfaces.push(Port {
            interface: name.clone(),
            state,
            mtu: link["mtu"].number(),
            speed_mbps: link["speed"]
                .number()
                .filter(|it| state == LinkState::Up && (1..u32::MAX.into()).contains(it)),
            mac: link["hardwareAddress"].mac(),
            description: link["description"].text(),
            ..Port::default()
        });
    }
    (!parsed.rows.interfaces.is_empty()).then_some(())
}

pub fn addresses(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, link) in links(&object(output)?) {
        let (vrf, state) = (link["vrfName"].as_str().unwrap_or(DEFAULT_VRF), link_state(link)?);
        parsed.place_in_vrf(name, vrf);
        for it in link["ipAddresses"].items() {
            parsed.rows.addresses.push(Address {
                vrf: vrf.into(),
                interface: name.clone(),
                address: net(it["address"].as_str()?)?,
                state,
                ip_mtu: link["mtu"].number(),
                shared: link["interfaceType"] == "macvlan",
            });
        }
    }
    Some(())
}

pub fn bgp(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (vrf, peers) in object(output)?.entries() {
        for (peer, it) in peers.entries().filter(|(_, it)| it.is_object()) {
            let state = if it["adminShutDown"].is_true() {
                BgpState::Shut
            } else {
                bgp_state(it["bgpState"].as_str()?).0
            };
            let is_up = state == BgpState::Established;
            let counts = it["addressFamilyInfo"]
                .entries()
                .filter_map(|(_, family)| family["acceptedPrefixCounter"].number());
            let reset = it["lastResetDueTo"].text().filter(|_| !is_up);
            let notice = it["lastNotificationReason"]
                .text()
                .filter(|_| reset.as_ref().is_some_and(|it| it.contains("Notif")));
            let row = BgpPeer {
                vrf: vrf.clone(),
                peer: peer.clone(),
                remote_as: it["remoteAs"].asn(),
                local_as: it["localAs"].asn(),
                prefixes: counts.reduce(u64::saturating_add).filter(|_| is_up),
                for_seconds: it["bgpTimerUpMsec"].number::<u64>().map(|millis| millis / 1000),
                reason: reset.into_iter().chain(notice).reduce(|reset, notice| format!("{reset}: {notice}")),
                state,
            };
            for (family, counters) in it["addressFamilyInfo"].entries() {
                parsed.count_family(&row, family, counters["acceptedPrefixCounter"].number());
            }
            parsed.rows.bgp.push(row);
        }
    }
    Some(())
}

pub fn bfd(output: &str, parsed: &mut Parsed) -> Option<()> {
    for it in json::parse(output)?.as_array()? {
        // The reply lacks the peer's state. Its last diagnostic counts only if the peer took the session down.
        let is_peer_shut = it["remote-diagnostic"] == "administratively down"
            && it["diagnostic"] == "neighbor signaled session down";
        let state = bfd_state(it["status"].as_str()?, is_peer_shut)?;
        parsed.rows.bfd.push(BfdSession {
            vrf: Some(it["vrf"].as_str().unwrap_or(DEFAULT_VRF).into()),
            local_address: it["local"].ip().filter(|it| !it.is_unspecified()),
            reason: it["diagnostic"].text().filter(|it| it != "ok"),
            ..BfdSession::new(it["peer"].ip()?, it["interface"].text(), state)
        });
    }
    Some(())
}

/// It prints nothing while EVPN is off. A layer 3 VNI has no count of VTEPs.
pub fn vnis(output: &str, parsed: &mut Parsed) -> Option<()> {
    if output.trim().is_empty() {
        return Some(());
    }
    for (_, it) in object(output)?.entries() {
        let remote_vteps = it["numRemoteVteps"].number().unwrap_or(0);
        parsed.rows.details.vnis.push(Vni { number: it["vni"].number()?, remote_vteps });
    }
    Some(())
}

/// Later releases renamed two fields.
pub fn ospf(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (vrf, table) in object(output)?.entries() {
        for (router_id, adjacencies) in table.get("neighbors")?.entries() {
            for it in adjacencies.items() {
                parsed.rows.ospf.push(OspfNeighbor {
                    vrf: vrf.clone(),
                    version: 2,
                    interface: found(pattern!(r"^(.+?)(?::[\d.]+)?$"), it["ifaceName"].as_str()?)?.into(),
                    router_id: Some(router_id.clone()),
                    address: it["ifaceAddress"].ip().or_else(|| it["address"].ip()),
                    state: ospf_state(it["nbrState"].as_str().or(it["state"].as_str())?)?,
                });
            }
        }
    }
    Some(())
}

pub fn route_count(output: &str, parsed: &mut Parsed) -> Option<()> {
    parsed.route_count = object(output)?["routesTotal"].number()?;
    Some(())
}

pub fn routes(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (prefix, candidates) in object(output)?.entries() {
        let Some(it) = candidates.as_array()?.iter().find(|it| it["selected"].is_true()) else { continue };
        let mut route = route(parsed.vrf(), net(prefix)?, it["protocol"].as_str()?);
        (route.distance, route.metric) = (it["distance"].number(), it["metric"].number());
        let hops = it["nexthops"].items();
        route.through = hops.iter().find(|hop| hop["recursive"].is_true()).and_then(|hop| hop["ip"].ip());
        // A route that the kernel refused carries no traffic.
        if it["failed"].is_true() {
            continue;
        }
        let is_installed = hops.iter().any(|hop| hop["fib"].is_true());
        let is_used = |hop: &&Value| {
            hop[if is_installed { "fib" } else { "active" }].is_true() && !hop["recursive"].is_true()
        };
        for hop in hops.iter().filter(is_used) {
            route.next_hops.push(match hop["unreachable"].is_true() {
                true => NextHop::of(Action::Discard),
                false if route.protocol == RouteProtocol::Local => NextHop::of(Action::Receive),
                false => NextHop {
                    action: if is_labelled(hop) { Action::Tunnel } else { Action::Forward },
                    vrf: hop["vrf"].text().filter(|vrf| *vrf != route.vrf),
                    ..next_hop(hop["ip"].ip(), hop["interfaceName"].as_str())
                },
            });
        }
        parsed.rows.routes.push(route);
    }
    Some(())
}

/// Label 3 means none.
fn is_labelled(hop: &Value) -> bool {
    hop["labels"].items().iter().any(|label| label != 3) || hop.get("seg6").is_some()
}
