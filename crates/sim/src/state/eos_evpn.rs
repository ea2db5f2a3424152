//! What EVPN adds to the replies of an EOS leaf.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::eos::{by_name, in_default_vrf, interface};
use super::{Interface, Mac, Route, Source, each, switching};
use crate::Device;
use crate::evpn::{ROUTED_VNI, Segment, TENANT, Vtep, vni};

const GATEWAY_MAC: Mac = Mac(0x001c_7300_0099);
/// EOS picks a VLAN for a routed VNI.
const ROUTED_VLAN: u16 = 4094;

fn svi(segment: &Segment) -> String {
    format!("Vlan{}", segment.lan.vlan)
}

pub fn json(device: &Device, vtep: &Vtep, command: &str) -> Option<Value> {
    let (peer, segments) = (&vtep.peer, &vtep.segments);
    let state = if peer.is_established { "Established" } else { "Active" };
    Some(match command {
        "show interfaces" => json!({"interfaces": interfaces(device, vtep)}),
        "show ip interface" => json!({"interfaces": by_name(segments, |it| (svi(it), json!({
            "name": svi(it), "vrf": TENANT, "mtu": 1500, "interfaceStatus": "connected", "lineProtocolStatus": "up",
            "interfaceAddress": {
                "primaryIp": {"maskLen": 0, "address": "0.0.0.0"},
                "virtualIp": {"maskLen": 24, "address": it.lan.gateway.to_string()},
            },
        })))}),
        "show vrf" => {
            json!({"vrfs": {TENANT: {"protocols": {"ipv4": {"routingState": "up"}, "ipv6": {"routingState": "down"}}}}})
        }
        "show bgp neighbors vrf all" | "show ip bgp neighbors vrf all" => {
            in_default_vrf(json!({"peerList": [{
                "peerAddress": peer.address.to_string(), "asn": peer.asn.to_string(), "vrf": "default",
                "localAsn": device.asn.to_string(), "state": state,
                "neighborCapabilities": {"multiprotocolCaps": {"l2VpnEvpn": {"advertised": true, "received": peer.is_established}}},
            }]}))
        }
        "show bgp evpn summary" => {
            // For each segment: its flood list, its subnet, and each host's MAC with and without its address.
            let count: usize = vtep.heard().map(|it| 2 + 2 * it.lan.hosts.len()).sum();
            let entry = json!({"asn": peer.asn.to_string(), "peerState": state, "prefixReceived": count, "prefixAccepted": count});
            in_default_vrf(
                json!({"routerId": device.router_id.to_string(), "asn": device.asn.to_string(), "peers": {peer.address.to_string(): entry}}),
            )
        }
        "show vlan" => json!({"vlans": by_name(segments, |it| {
            let ports = vtep.hosts().filter(|(_, vlan, _)| *vlan == it.lan.vlan).map(|(.., port)| port);
            let ports = by_name(ports.chain(["Vxlan1".into()]), |port| (port, json!({"privatePromoted": false})));
            (it.lan.vlan.to_string(), json!({"name": format!("VLAN{:04}", it.lan.vlan), "status": "active", "interfaces": ports}))
        })}),
        "show interfaces switchport" => {
            switching::eos_switchports(vtep.hosts().map(|(_, vlan, port)| (port, vlan)))
        }
        "show spanning-tree" => switching::eos_tree(device, vtep.hosts().map(|(.., port)| port)),
        "show arp vrf all" => {
            let entry = |(host, vlan, port)| json!({"address": format!("{host}"), "hwAddress": Mac::of(host).dotted(), "interface": format!("Vlan{vlan}, {port}")});
            json!({"vrfs": {TENANT: {"ipV4Neighbors": known_hosts(vtep).map(entry).collect::<Value>()}}})
        }
        "show mac address-table" => {
            let entry = |(host, vlan, port)| json!({"macAddress": Mac::of(host).colons(), "interface": port, "entryType": "dynamic", "vlanId": vlan});
            json!({"unicastTable": {"tableEntries": known_hosts(vtep).map(entry).collect::<Value>()}})
        }
        _ => {
            let sought = command.strip_prefix("show ip route vrf ")?.strip_prefix(TENANT)?;
            let mut all = routes(vtep);
            if let Some(word) = sought.split_whitespace().next() {
                let address = word.split('/').next()?.parse().ok()?;
                all = all
                    .into_iter()
                    .filter(|it| it.covers(address))
                    .max_by_key(|it| it.length)
                    .into_iter()
                    .collect();
            }
            json!({"vrfs": {TENANT: {"routes": by_name(&all, |it| (it.prefix(), route(vtep, it)))}}})
        }
    })
}

/// Its own hosts, and those of the segments that it imports.
fn known_hosts(vtep: &Vtep) -> impl Iterator<Item = (Ipv4Addr, u16, String)> {
    let halves = vtep.segments.iter().filter_map(|it| vtep.other_half(it));
    vtep.hosts()
        .chain(halves.flat_map(|it| it.lan.hosts.iter().map(|host| (*host, it.lan.vlan, "Vxlan1".into()))))
}

fn interfaces(device: &Device, vtep: &Vtep) -> Value {
    let entry = |name: String, mac: Mac, is_physical: bool| {
        let (description, address) = (String::new(), None);
        let value = interface(&Interface {
            name: name.clone(),
            is_up: true,
            description,
            mac,
            mtu: 1500,
            address,
            is_physical,
            errors: 0,
        });
        (name, value)
    };
    let ports = vtep.hosts().map(|(.., port)| entry(port, switching::bridge_mac(device), true));
    let mut all =
        by_name(ports.chain(vtep.segments.iter().map(|it| entry(svi(it), GATEWAY_MAC, false))), |it| it);
    let mut vnis = by_name(&vtep.segments, |it| {
        (it.lan.vlan.to_string(), json!({"source": "", "vni": vni(it.lan.vlan)}))
    });
    vnis[ROUTED_VLAN.to_string()] = json!({"source": "evpn", "vni": ROUTED_VNI});
    let flooded = vtep.segments.iter().filter_map(|it| vtep.other_half(it));
    let (status, protocol) = if vtep.is_shut { ("disabled", "down") } else { ("connected", "up") };
    all["Vxlan1"] = json!({
        "name": "Vxlan1", "hardware": "vxlan", "description": "", "interfaceStatus": status, "lineProtocolStatus": protocol,
        "srcIpIntf": "Loopback0", "srcIpAddr": device.router_id.to_string(), "floodMcastGrp": "0.0.0.0",
        "vlanToVniMap": vnis, "vrfToVniMap": {TENANT: ROUTED_VNI},
        "vlanToVtepList": by_name(flooded, |it| (it.lan.vlan.to_string(), json!({"remoteVtepAddr": [vtep.peer.address.to_string()]}))),
    });
    all
}

/// The tenant's. The peer's hosts arrive by the VRF's route target, whatever their segment's is.
pub fn routes(vtep: &Vtep) -> Vec<Route> {
    let mut all: Vec<Route> =
        vtep.segments.iter().map(|it| Route::new(it.lan.gateway, 24, Source::Connected(svi(it)))).collect();
    for segment in vtep.heard() {
        let hosts = segment.lan.hosts.iter().map(|host| (*host, 32));
        for (address, length) in [(segment.lan.gateway, 24)].into_iter().chain(hosts) {
            let learned = Route::new(address, length, Source::Bgp(Vec::new()));
            if all.iter().all(|it| it.prefix() != learned.prefix()) {
                all.push(learned);
            }
        }
    }
    all
}

fn route(vtep: &Vtep, route: &Route) -> Value {
    if let Source::Connected(name) = &route.source {
        return json!({"routeType": "connected", "routeAction": "forward", "vias": [{"interface": name}]});
    }
    let via = json!({"vtepAddr": vtep.peer.address.to_string(), "vni": ROUTED_VNI, "routerMac": Mac::of(vtep.peer.address).colons()});
    json!({"routeType": "eBGP", "routeAction": "forward", "preference": 200, "metric": 0, "vias": [via]})
}

/// `show bgp evpn instance`.
pub fn instances(device: &Device) -> String {
    each(device.vtep.iter().flat_map(|it| &it.segments), |it| {
        let (id, vlan, target) = (device.router_id, it.lan.vlan, &it.route_target);
        format!(
            "EVPN instance: VLAN {vlan}\n  Route distinguisher: {id}:{vlan}\n  Route target import: Route-Target-AS:{target}\n  \
             Route target export: Route-Target-AS:{target}\n  Service interface: VLAN-based\n  Local VXLAN IP address: {id}\n  \
             VXLAN: enabled\n  MPLS: disabled\n"
        )
    })
}
