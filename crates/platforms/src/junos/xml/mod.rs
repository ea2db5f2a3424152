//! The state tables, from Junos's XML.

pub mod bgp;
pub mod evpn;
pub mod gateways;
pub mod ldp;
pub mod routes;
pub mod switching;

use ipnet::IpNet;
use netsextant_model::mac::Mac;
use netsextant_model::state::{
    Address, ArpEntry, BfdSession, DEFAULT_VRF, DiscoveryProtocol, Igp, IgpInterface, IsisNeighbor, Lag,
    LinkState, MacEntry, MacKind, MemberState, OspfNeighbor, Port, Table, Vlan,
};
use netsextant_model::xml::Element;

use super::Reply;
use crate::neighbors::Neighbor;
use crate::state::Parsed;
use crate::state::words::{
    bfd_state, duplex, found, ip, isis_level, isis_state, mbps, net, ospf_state, pattern, some,
};

/// Calls `row` for each element with one of the `names`. The reply must be empty or have a root that
/// starts with `root`. An error beside data, as from a cluster's lost node, counts as skipped.
fn each(
    output: &str,
    parsed: &mut Parsed,
    root: &str,
    names: &[&str],
    mut row: impl FnMut(&Element, &mut Parsed) -> Option<()>,
) -> Option<()> {
    let reply = Reply::parse(output).ok()?;
    let data = reply.data();
    let is_empty = data.is_empty() && reply.errors.is_empty() && output.contains("rpc-reply");
    (is_empty || data.iter().any(|(_, it)| it.name.starts_with(root))).then_some(())?;
    reply.errors.iter().for_each(|error| parsed.skip(error));
    let elements = data.iter().flat_map(|(_, root)| [*root].into_iter().chain(root.descendants()));
    for element in elements.filter(|it| names.contains(&it.name)) {
        if row(element, parsed).is_none() {
            let first = element.children.first().map_or("", Element::text);
            parsed.skip(&format!("{} {first}", element.name));
        }
    }
    Some(())
}

fn either<'a>(element: &'a Element, names: &[&str]) -> &'a str {
    names.iter().map(|name| element.value(name)).find(|text| !text.is_empty()).unwrap_or_default()
}

/// Of a routing table's name: `red.inet.0`.
pub(super) fn instance_of(table: &str) -> &str {
    found(pattern!(r"^(.+)\.inet6?\.\d+$"), table).unwrap_or(DEFAULT_VRF)
}

fn vrf_name(instance: &str) -> &str {
    if instance == "master" { DEFAULT_VRF } else { instance }
}

pub fn software(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "software-information", &["software-information"], |it, parsed| {
        let facts = parsed.facts();
        let old = || {
            it.all("comment").find_map(|comment| found(pattern!(r"\[(\d+\.\d[A-Z][^\]]*)\]"), comment.text()))
        };
        if facts.version.is_none() {
            (facts.hostname, facts.model) = (some(it.value("host-name")), some(it.value("product-model")));
            facts.version = some(it.value("junos-version")).or_else(|| some(old()?));
        }
        Some(())
    })
}

/// Of a cluster, the node that started last.
pub fn uptime(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "system-uptime", &["system-booted-time"], |it, parsed| {
        let seconds: u64 = it.child("time-length")?.attribute("seconds")?.parse().ok()?;
        let uptime = &mut parsed.facts().uptime_seconds;
        *uptime = Some(seconds.min(uptime.unwrap_or(seconds)));
        Some(())
    })
}

/// Each member of a virtual chassis is an FPC with a serial of its own.
pub fn chassis(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "chassis-inventory", &["chassis"], |it, parsed| {
        let is_stack = it.value("description") == "Virtual Chassis";
        let members = it.children.iter().filter(|module| is_stack && module.value("name").starts_with("FPC"));
        parsed
            .facts()
            .serials
            .extend([it].into_iter().chain(members).filter_map(|it| some(it.value("serial-number"))));
        Some(())
    })
}

fn link_state(port: &Element) -> Option<LinkState> {
    Some(LinkState::of(port.value("admin-status") != "down", port.child("oper-status")?.text() == "up"))
}

fn units<'a>(port: &'a Element) -> impl Iterator<Item = &'a Element<'a>> {
    let is_internal = pattern!(r"\.(1638\d|3276\d)$|^(bme|jsrv|pfe-|pfh-|lc-|sp-|fab|tnp)");
    port.children
        .iter()
        .filter(move |it| it.name == "logical-interface" && !is_internal.is_match(it.value("name")))
}

fn unit_state(port: LinkState, unit: &Element) -> LinkState {
    let has_flag = |flags: &[&str]| unit.descendants().any(|it| flags.contains(&it.name));
    let is_shut =
        port == LinkState::Shut || unit.value("admin-status") == "down" || has_flag(&["iff-disabled"]);
    let is_down = unit.value("oper-status") == "down"
        || has_flag(&["iff-device-down", "iff-hardware-down", "iff-down"]);
    LinkState::of(!is_shut, port == LinkState::Up && !is_down)
}

/// A unit's family shows which features the device may run.
fn note_features(port: &Element, parsed: &mut Parsed) {
    let in_use = &mut parsed.rows.details.in_use;
    if port.all("address-family-name").any(|family| family.text() == "mpls") {
        in_use.insert(Table::Labels);
    }
    if port.all("vtep-info").next().is_some() {
        in_use.insert(Table::Vxlan);
    }
}

/// Unit 0 stands for its port.
pub fn interfaces(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "interface-information", &["physical-interface"], |it, parsed| {
        let (state, mac) = (link_state(it)?, Mac::parse(it.value("current-physical-address")));
        let when_up = |names| Some(either(it, names)).filter(|_| state == LinkState::Up);
        let count =
            |names: &[&str]| it.descendants().find(|it| names.contains(&it.name))?.text().parse().ok();
        let header = if mac.is_some() { 14 } else { 0 };
        let first_unit = units(it).find(|unit| unit.value("name").ends_with(".0"));
        parsed.rows.interfaces.push(Port {
            interface: some(it.value("name"))?,
            state,
            mtu: it.value("mtu").parse::<u32>().ok().map(|mtu| mtu.saturating_sub(header)),
            speed_mbps: when_up(&["speed"]).and_then(mbps),
            duplex: when_up(&["link-mode", "duplex", "link-type"]).and_then(duplex),
            mac,
            in_packets: count(&["input-packets"]),
            out_packets: count(&["output-packets"]),
            in_errors: count(&["input-error-count", "input-errors"]),
            out_errors: count(&["output-error-count", "output-errors"]),
            reason: None,
            description: some(it.value("description")).or_else(|| some(first_unit?.value("description"))),
            snmp_indexes: [it]
                .into_iter()
                .chain(first_unit)
                .filter_map(|it| it.value("snmp-index").parse().ok())
                .collect(),
            ..Port::default()
        });
        note_features(it, parsed);
        for unit in units(it).filter(|unit| !unit.value("name").ends_with(".0")) {
            let (interface, description) = (some(unit.value("name"))?, some(unit.value("description")));
            parsed.rows.interfaces.push(Port {
                interface,
                state: unit_state(state, unit),
                mac: Mac::parse(unit.value("logical-interface-mac")).or(mac),
                description,
                ..Port::default()
            });
        }
        Some(())
    })?;
    (!parsed.rows.interfaces.is_empty()).then_some(())
}

pub fn addresses(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "interface-information", &["physical-interface"], |port, parsed| {
        for unit in units(port) {
            let is_ip = |family: &&Element| family.value("address-family-name").starts_with("inet");
            for family in unit.all("address-family").filter(is_ip) {
                for it in family.all("interface-address").filter(|it| it.child("ifa-local").is_some()) {
                    let local = net(it.value("ifa-local"))?;
                    // The subnet is given apart, and shortened: `192.168.1/24`.
                    let length = it
                        .value("ifa-destination")
                        .split_once('/')
                        .and_then(|(_, length)| length.parse().ok());
                    let length =
                        length.filter(|_| !it.value("ifa-local").contains('/')).unwrap_or(local.prefix_len());
                    parsed.rows.addresses.push(Address {
                        vrf: String::new(),
                        interface: some(unit.value("name"))?,
                        address: IpNet::new(local.addr(), length).ok()?,
                        state: unit_state(link_state(port)?, unit),
                        ip_mtu: family.value("mtu").parse().ok(),
                        shared: false,
                    });
                }
            }
        }
        Some(())
    })
}

pub fn instances(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "instance-information", &["instance-core"], |instance, parsed| {
        let name = vrf_name(instance.child("instance-name")?.text());
        instance.all("interface-name").for_each(|it| parsed.place_in_vrf(it.text(), name));
        Some(())
    })
}

pub fn neighbors(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "lldp-neighbors", &["lldp-neighbor-information"], |it, parsed| {
        parsed.rows.neighbors.push(heard(it)?.row(DiscoveryProtocol::Lldp));
        Some(())
    })
}

/// The reply about one port, which alone has all that a neighbour advertises.
pub fn neighbors_in_detail(output: &str) -> Option<Vec<Neighbor>> {
    let (mut found, mut parsed) = (Vec::new(), Parsed::default());
    each(output, &mut parsed, "lldp-neighbors", &["lldp-neighbor-information"], |it, _| {
        let mut neighbor = heard(it)?;
        let advertised = &mut neighbor.advertised;
        it.all("lldp-remote-management-address")
            .for_each(|address| advertised.add_address(address.text(), false));
        it.all("lldp-remote-system-description").for_each(|text| advertised.describe(text.text()));
        advertised.capabilities = it.value("lldp-remote-system-capabilities-enabled").into();
        found.push(neighbor);
        Some(())
    })?;
    parsed.skipped.is_empty().then_some(found)
}

fn heard(it: &Element) -> Option<Neighbor> {
    Some(Neighbor {
        local_port: some(either(it, &["lldp-local-interface", "lldp-local-port-id"]))?,
        name: it.value("lldp-remote-system-name").into(),
        port_id: it.value("lldp-remote-port-id").into(),
        port_description: it.value("lldp-remote-port-description").into(),
        chassis_id: it.value("lldp-remote-chassis-id").into(),
        ..Neighbor::default()
    })
}

pub fn lags(output: &str, parsed: &mut Parsed) -> Option<()> {
    let mut states = Vec::new();
    each(output, parsed, "interface-information", &["physical-interface"], |port, parsed| {
        let (name, state) = (some(port.value("name"))?, link_state(port)?);
        if let Some(bundle) = port.all("ae-bundle-name").next() {
            let member_state =
                Some(if state == LinkState::Up { MemberState::Bundled } else { MemberState::Down });
            let lag = bundle.text().split('.').next()?.into();
            parsed.rows.lags.push(Lag { lag, lag_state: None, member: Some(name.clone()), member_state });
        }
        states.push((name, state));
        Some(())
    })?;
    for row in &mut parsed.rows.lags {
        row.lag_state = states.iter().find(|(name, _)| *name == row.lag).map(|(_, state)| *state);
    }
    Some(())
}

/// A member whose link is up may still be left out by LACP.
pub fn lacp(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "lacp-interface-information", &["lacp-interface-information"], |it, parsed| {
        let lag = it.all("aggregate-name").next()?.text();
        for member in it.all("lag-lacp-protocol") {
            let state = match member.value("lacp-mux-state") {
                "Collecting distributing" => MemberState::Bundled,
                _ if member.value("lacp-receive-state") == "Port disabled" => MemberState::Down,
                "Waiting" => MemberState::Standby,
                _ => MemberState::NotBundled,
            };
            let (member, member_state) = (some(member.value("name")), Some(state));
            parsed.rows.lags.push(Lag { lag: lag.into(), lag_state: None, member, member_state });
        }
        Some(())
    })
}

/// With enhanced layer 2 software, and before it.
pub fn vlans(output: &str, parsed: &mut Parsed) -> Option<()> {
    let root = if output.contains("<l2ng-") { "l2ng-" } else { "vlan-information" };
    each(output, parsed, root, &["l2ng-l2ald-vlan-instance-group", "vlan"], |it, parsed| {
        let members = it.descendants().filter(|it| it.name.ends_with("vlan-member-interface"));
        parsed.rows.vlans.push(Vlan {
            vlan: either(it, &["l2ng-l2rtb-vlan-tag", "vlan-tag"]).parse().unwrap_or(0),
            name: Some(some(either(it, &["l2ng-l2rtb-vlan-name", "vlan-name"]))?),
            state: None,
            interfaces: members
                .filter_map(|it| some(it.text().trim_end_matches('*')))
                .filter(|it| it != "None")
                .collect(),
        });
        Some(())
    })
}

/// Of either version.
pub fn ospf(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "ospf", &["ospf-neighbor", "ospf3-neighbor"], |it, parsed| {
        parsed.rows.ospf.push(OspfNeighbor {
            vrf: String::new(),
            version: if it.name == "ospf-neighbor" { 2 } else { 3 },
            interface: some(it.value("interface-name"))?,
            router_id: some(it.value("neighbor-id")),
            address: ip(it.value("neighbor-address")),
            state: ospf_state(it.value("ospf-neighbor-state"))?,
        });
        Some(())
    })
}

pub fn ospf_interfaces(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "ospf", &["ospf-interface", "ospf3-interface"], |it, parsed| {
        let interface = some(it.value("interface-name"))?;
        let is_quiet = it.child("passive").is_some()
            || it.value("ospf-interface-state") == "Down"
            || interface.starts_with("lo0");
        parsed.rows.details.igp_interfaces.extend((!is_quiet).then(|| IgpInterface {
            igp: if it.name == "ospf-interface" { Igp::Ospf } else { Igp::Ospf3 },
            interface,
            is_point_to_point: it.value("interface-type") == "P2P",
            area: some(it.value("ospf-area")),
            hello: it.value("hello-interval").parse().ok(),
            dead: it.value("dead-interval").parse().ok(),
            authentication: None,
            area_type: None,
        }));
        Some(())
    })
}

/// `show ospf overview`.
pub fn ospf_router_id(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "ospf-overview", &["ospf-overview"], |it, parsed| {
        parsed.add_router_id(
            Table::Ospf,
            vrf_name(it.value("instance-name")),
            Some(it.value("ospf-router-id")),
        );
        Some(())
    })
}

pub fn isis(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "isis-adjacency", &["isis-adjacency"], |it, parsed| {
        parsed.rows.isis.push(IsisNeighbor {
            vrf: String::new(),
            interface: some(it.value("interface-name"))?,
            neighbor: some(it.value("system-name")),
            level: isis_level(it.value("level")),
            state: isis_state(&some(it.value("adjacency-state"))?),
        });
        Some(())
    })
}

pub fn isis_interfaces(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "isis-interface", &["isis-interface"], |it, parsed| {
        let levels = ["one", "two"].map(|level| it.value(&format!("isis-interface-state-{level}")));
        let has_router = it.children.iter().any(|it| it.name.starts_with("dr-id"));
        let is_point_to_point = levels.contains(&"Point to Point");
        let interface = some(it.value("interface-name"))?;
        let igp_interface = IgpInterface {
            igp: Igp::Isis,
            interface,
            is_point_to_point,
            area: None,
            hello: None,
            dead: None,
            authentication: None,
            area_type: None,
        };
        parsed.rows.details.igp_interfaces.extend((is_point_to_point || has_router).then_some(igp_interface));
        Some(())
    })
}

pub fn bfd(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "bfd-session-information", &["bfd-session"], |it, parsed| {
        // The remote state is also `AdminDown` for a peer that is silent, so it proves nothing by itself.
        let was_told = it.value("local-diagnostic") == "NbrSignal";
        let is_peer_shut = was_told
            && ["remote-state", "remote-diagnostic"].iter().all(|name| it.value(name) == "AdminDown");
        let state = bfd_state(it.value("session-state"), is_peer_shut)?;
        parsed.rows.bfd.push(BfdSession {
            reason: some(it.value("local-diagnostic")).filter(|it| it != "None"),
            ..BfdSession::new(ip(it.value("session-neighbor"))?, some(it.value("session-interface")), state)
        });
        Some(())
    })
}

/// Of either family. An entry on an IRB names the port too: `irb.10 [ge-0/0/1.0]`.
pub fn arp(output: &str, parsed: &mut Parsed) -> Option<()> {
    let root = if output.contains("<ipv6-nd") { "ipv6-nd" } else { "arp-table" };
    each(output, parsed, root, &["arp-table-entry", "ipv6-nd-entry"], |it, parsed| {
        parsed.rows.arp.push(ArpEntry {
            vrf: String::new(),
            address: ip(either(it, &["ip-address", "ipv6-nd-neighbor-address"]))?,
            mac: Mac::parse(either(it, &["mac-address", "ipv6-nd-neighbor-l2-address"])),
            interface: some(either(it, &["interface-name", "ipv6-nd-interface-name"]).split(' ').next()?),
        });
        Some(())
    })
}

/// Only with enhanced layer 2 software; the text serves for the older kind.
pub fn mac(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "l2ng-l2ald-rtb-macdb", &["l2ng-l2ald-mac-entry-vlan"], |vlan, parsed| {
        let entries = [vlan].into_iter().chain(vlan.descendants());
        for it in entries.filter(|it| it.child("l2ng-l2-mac-address").is_some()) {
            parsed.rows.mac.push(MacEntry {
                vlan: some(vlan.value("l2ng-l2-vlan-id")).or_else(|| some(it.value("l2ng-l2-mac-vlan-name"))),
                mac: Mac::parse(it.value("l2ng-l2-mac-address"))?,
                interface: some(it.value("l2ng-l2-mac-logical-interface"))?,
                kind: if it.value("l2ng-l2-mac-flags").starts_with(['S', 'P']) {
                    MacKind::Static
                } else {
                    MacKind::Dynamic
                },
            });
        }
        Some(())
    })
}
