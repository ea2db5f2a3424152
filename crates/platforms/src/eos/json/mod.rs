//! EOS's JSON. Where a field that a row needs is missing, the reply is not understood, and the text is asked for.

pub mod bgp;
pub mod switching;

use ipnet::IpNet;
use netsextant_model::state::{
    Action, Address, ArpEntry, BfdSession, DEFAULT_VRF, DiscoveryProtocol, Facts, IsisNeighbor, Lag,
    LinkState, MacEntry, MacKind, MemberState, NextHop, OspfNeighbor, Port, Table, Vlan,
};
use serde_json::Value;

use crate::neighbors::Neighbor;
use crate::state::Parsed;
use crate::state::json::{self, Loose};
use crate::state::words::{
    bfd_state, duplex, ip, isis_level, isis_state, net, next_hop, ospf_state, route, some,
};

fn under(output: &str, key: &str) -> Option<Value> {
    json::parse(output)?.get_mut(key).map(Value::take)
}

fn link_state(interface: &Value) -> Option<LinkState> {
    Some(LinkState::of(
        interface["interfaceStatus"] != "disabled",
        interface["lineProtocolStatus"].text()? == "up",
    ))
}

pub fn facts(output: &str, parsed: &mut Parsed) -> Option<()> {
    let root = json::parse(output)?;
    *parsed.facts() = Facts {
        hostname: None,
        model: root["modelName"].text(),
        version: some(root["version"].text()?.split(' ').next()?),
        serials: root["serialNumber"].text().into_iter().collect(),
        uptime_seconds: root["uptime"].number(),
    };
    Some(())
}

pub fn hostname(output: &str, parsed: &mut Parsed) -> Option<()> {
    parsed.facts().hostname = under(output, "hostname")?.text();
    Some(())
}

pub fn interfaces(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, it) in under(output, "interfaces")?.entries() {
        let (state, counters) = (link_state(it)?, &it["interfaceCounters"]);
        let packets = |way: &str| {
            let kinds =
                ["Ucast", "Multicast", "Broadcast"].map(|kind| counters[format!("{way}{kind}Pkts")].number());
            kinds.into_iter().flatten().reduce(u64::saturating_add)
        };
        let is_live = state == LinkState::Up && it.get("duplex").is_some();
        parsed.rows.interfaces.push(Port {
            interface: name.clone(),
            state,
            mtu: it["mtu"].number().filter(|mtu| *mtu > 0),
            speed_mbps: it["bandwidth"]
                .number::<u64>()
                .map(|bits| bits / 1_000_000)
                .filter(|it| is_live && *it > 0),
            duplex: it["duplex"].as_str().and_then(duplex).filter(|_| is_live),
            mac: it["physicalAddress"].mac(),
            in_packets: packets("in"),
            out_packets: packets("out"),
            in_errors: counters["totalInErrors"].number(),
            out_errors: counters["totalOutErrors"].number(),
            reason: it["interfaceStatus"].text().filter(|_| state == LinkState::Down),
            description: it["description"].text(),
            ..Port::default()
        });
    }
    Some(())
}

/// Of either family.
pub fn addresses(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, it) in under(output, "interfaces")?.entries() {
        let (vrf, v4) = (it["vrf"].as_str().unwrap_or(DEFAULT_VRF), &it["interfaceAddress"]);
        parsed.place_in_vrf(name, vrf);
        let own = (v4["primaryIp"].items().iter().filter(|_| v4["unnumberedIntf"].text().is_none()))
            .chain(v4["secondaryIpsOrderedList"].items())
            .chain(it["addresses"].items())
            .chain(it["linkLocal"].items());
        let shared = v4["virtualIp"].items().iter().chain(v4["virtualSecondaryIpsOrderedList"].items());
        for (entry, shared) in own.map(|it| (it, false)).chain(shared.map(|it| (it, true))) {
            let host = entry["address"].ip()?;
            let length =
                entry["maskLen"].number().or_else(|| Some(net(entry["subnet"].as_str()?)?.prefix_len()))?;
            if !host.is_unspecified() {
                parsed.rows.addresses.push(Address {
                    vrf: vrf.into(),
                    interface: name.clone(),
                    address: IpNet::new(host, length).ok()?,
                    state: link_state(it)?,
                    ip_mtu: it["mtu"].number(),
                    shared,
                });
            }
        }
    }
    Some(())
}

pub fn neighbors(output: &str, parsed: &mut Parsed) -> Option<()> {
    for it in under(output, "lldpNeighbors")?.items() {
        let heard = Neighbor {
            local_port: it["port"].text()?,
            name: it["neighborDevice"].text().unwrap_or_default(),
            port_id: it["neighborPort"].text().unwrap_or_default(),
            ..Neighbor::default()
        };
        // Only the detail says which port a MAC or an index stands for.
        heard.remote_port()?;
        parsed.rows.neighbors.push(heard.row(DiscoveryProtocol::Lldp));
    }
    Some(())
}

pub fn lags(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, channel) in under(output, "portChannels")?.entries() {
        let lag_state = Some(LinkState::of(true, channel["linkState"].text()? == "up"));
        let lag = Lag { lag: name.clone(), lag_state, ..Lag::default() };
        for (member, it) in channel.get("ports")?.entries() {
            let state = match it["lagMember"].as_bool()? {
                true => MemberState::Bundled,
                false if it["linkDown"].is_true() => MemberState::Down,
                false if it["suspended"].is_true() => MemberState::Suspended,
                false => MemberState::NotBundled,
            };
            parsed.rows.lags.push(Lag { member: some(member), member_state: Some(state), ..lag.clone() });
        }
        parsed.rows.lags.extend(channel["ports"].entries().next().is_none().then_some(lag));
    }
    Some(())
}

pub fn vlans(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (number, it) in under(output, "vlans")?.entries() {
        parsed.rows.vlans.push(Vlan {
            vlan: number.parse().ok()?,
            name: it["name"].text(),
            state: it["status"].text(),
            interfaces: it["interfaces"]
                .entries()
                .map(|(name, _)| name.clone())
                .filter(|it| it != "Cpu")
                .collect(),
        });
    }
    Some(())
}

pub fn vrfs(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, vrf) in under(output, "vrfs")?.entries() {
        for (family, is_v6) in [("ipv4", false), ("ipv6", true)] {
            if vrf.get("protocols")?[family]["routingState"] == "up" {
                parsed.rows.details.routing_tables.push((name.clone(), is_v6));
            }
        }
    }
    Some(())
}

/// Of either version. `router ospfv3` has a process for each address family.
pub fn ospf(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (vrf, table) in under(output, "vrfs")?.entries() {
        for (_, process) in table.get("instList").or(table.get("addressFamily"))?.entries() {
            let v2 = process.get("ospfNeighborEntries").map(|rows| (2, rows));
            let (version, rows) = v2.or(process.get("ospf3NeighborEntries").map(|rows| (3, rows)))?;
            for it in rows.items() {
                parsed.rows.ospf.push(OspfNeighbor {
                    vrf: vrf.clone(),
                    version,
                    interface: it["interfaceName"].text()?,
                    router_id: it["routerId"].text(),
                    address: it["interfaceAddress"].ip(),
                    state: ospf_state(&it["adjacencyState"].text()?)?,
                });
            }
        }
    }
    Some(())
}

pub fn ospf_router_ids(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (vrf, table) in under(output, "vrfs")?.entries() {
        for (_, process) in table.get("instList")?.entries() {
            parsed.add_router_id(Table::Ospf, vrf, process["routerId"].as_str());
        }
    }
    Some(())
}

pub fn isis(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (vrf, table) in under(output, "vrfs")?.entries() {
        for (_, process) in table.get("isisInstances")?.entries() {
            for (system, neighbor) in process.get("neighbors")?.entries() {
                for it in neighbor.get("adjacencies")?.items() {
                    parsed.rows.isis.push(IsisNeighbor {
                        vrf: vrf.clone(),
                        interface: it["interfaceName"].text()?,
                        neighbor: it["hostname"].text().or_else(|| some(system)),
                        level: it["level"].as_str().and_then(isis_level),
                        state: isis_state(&it["state"].text()?),
                    });
                }
            }
        }
    }
    Some(())
}

/// Sessions are listed by VRF, family, peer and interface. A multihop session's interface has no name.
pub fn bfd(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (vrf, lists) in under(output, "vrfs")?.as_object()? {
        for (list, peers) in lists.as_object()? {
            for (peer, it) in peers.entries() {
                if !matches!(list.as_str(), "ipv4Neighbors" | "ipv6Neighbors") {
                    parsed.skip(&format!("{list} {peer}"));
                    continue;
                }
                for (interface, sessions) in it.get("peers").or(it.get("peerStats"))?.as_object()? {
                    for (source, session) in bfd_sessions(sessions)? {
                        let state = bfd_state(session["status"].as_str()?, false)?;
                        parsed.rows.bfd.push(BfdSession {
                            vrf: Some(vrf.clone()),
                            local_address: ip(source).filter(|it| !it.is_unspecified()),
                            reason: session["lastDiag"].text().filter(|it| it != "diagNone"),
                            ..BfdSession::new(ip(peer)?, some(interface), state)
                        });
                    }
                }
            }
        }
    }
    Some(())
}

/// One interface's sessions with a peer, each with its source address if that is told. The first revision of the
/// reply has one session. Later ones list them by type, and then by source.
fn bfd_sessions(of_interface: &Value) -> Option<Vec<(&str, &Value)>> {
    let Some(types) = of_interface.get("types") else { return Some(vec![("", of_interface)]) };
    let mut sessions = Vec::new();
    for of_type in types.as_object()?.values() {
        match of_type.get("peerStats") {
            Some(by_source) => {
                sessions.extend(by_source.as_object()?.iter().map(|(source, it)| (&**source, it)))
            }
            None => sessions.push(("", of_type)),
        }
    }
    Some(sessions)
}

/// Of either family. An entry on a VLAN names the port too: `Vlan10, Ethernet1`.
pub fn arp(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (vrf, table) in under(output, "vrfs")?.entries() {
        for it in table.get("ipV4Neighbors").or(table.get("ipV6Neighbors"))?.items() {
            parsed.rows.arp.push(ArpEntry {
                vrf: vrf.clone(),
                address: it["address"].ip()?,
                mac: it["hwAddress"].mac(),
                interface: it["interface"].as_str().and_then(|names| some(names.split(',').next()?)),
            });
        }
    }
    Some(())
}

pub fn mac(output: &str, parsed: &mut Parsed) -> Option<()> {
    for it in under(output, "unicastTable")?.get("tableEntries")?.items() {
        let interface = it["interface"].text()?;
        let kind = match it["entryType"].text()?.to_ascii_lowercase().contains("dynamic") {
            _ if matches!(interface.as_str(), "Cpu" | "Router") => MacKind::Own,
            true => MacKind::Dynamic,
            false => MacKind::Static,
        };
        parsed.rows.mac.push(MacEntry {
            vlan: it["vlanId"].text(),
            mac: it["macAddress"].mac()?,
            interface,
            kind,
        });
    }
    Some(())
}

pub fn routes(output: &str, parsed: &mut Parsed) -> Option<()> {
    let root = json::parse(output)?;
    // For IPv6, the routes stand at the top.
    let table = root.get("vrfs").map_or(&root, |vrfs| &vrfs[parsed.scope.vrf.as_str()]);
    for (prefix, it) in table.get("routes")?.entries() {
        let kind = it["routeType"].text()?;
        let mut route = route(parsed.vrf(), net(prefix)?, if kind == "dropRoute" { "static" } else { &kind });
        (route.distance, route.metric) = (it["preference"].number(), it["metric"].number());
        let hop = |via: &Value| {
            let is_wrapped = ["tunnelDescriptor", "mplsLabel", "labelStack", "nexthopGroupName"]
                .iter()
                .any(|key| via.get(key).is_some());
            let (vtep, endpoint) = (via["vtepAddr"].ip(), via["tunnelDescriptor"]["tunnelEndPoint"].as_str());
            match (vtep, endpoint.and_then(net)) {
                (Some(_), _) => {
                    NextHop { address: vtep, ..NextHop::default() }.in_vxlan(via["vni"].number(), vtep)
                }
                (None, Some(far_end)) => NextHop::default().under_labels(Vec::new(), Some(far_end.addr())),
                _ if is_wrapped => NextHop::of(Action::Tunnel),
                _ => NextHop {
                    vrf: via["egressVrf"].text(),
                    ..next_hop(via["nexthopAddr"].ip(), via["interface"].as_str())
                },
            }
        };
        route.next_hops = match it["routeAction"] == "drop" {
            true => vec![NextHop::of(Action::Discard)],
            false => it["vias"].items().iter().map(hop).filter(|hop| *hop != NextHop::default()).collect(),
        };
        parsed.rows.routes.push(route);
    }
    Some(())
}
