//! Switched ports, spanning tree, VXLAN and the gateways on them, from EOS's JSON.

use netsextant_model::state::{
    Consistency, FhrpProtocol, FhrpState, LinkState, MlagKind, MlagLink, MlagPart, StpPort, Switchport,
    VirtualAddress, VlanSet, Vni, VniKind,
};
use serde_json::Value;

use super::{link_state, under};
use crate::state::Parsed;
use crate::state::json::{self, Loose};
use crate::state::words::{fhrp_state, some, stp_instance, stp_role, stp_state};

pub fn switchports(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, port) in under(output, "switchports")?.entries().filter(|(_, it)| it["enabled"].is_true()) {
        let it = &port["switchportInfo"];
        let native = it["trunkingNativeVlanId"].number().filter(|vlan| *vlan > 0);
        let trunk = (native, Some(VlanSet::parse(it["trunkAllowedVlans"].as_str()?)?));
        parsed.rows.switchports.push(Switchport::new(
            name,
            it["mode"].text()?.into(),
            it["accessVlanId"].number(),
            trunk,
        ));
    }
    Some(())
}

/// The root itself names no root bridge. Each switch of an MLAG pair also lists its peer's ports.
pub fn stp(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (name, instance) in under(output, "spanningTreeInstances")?.entries() {
        let root = instance["rootBridge"]["macAddress"].mac().or(instance["bridge"]["macAddress"].mac());
        for (port, it) in instance["interfaces"].entries().filter(|(port, _)| !port.starts_with("Peer")) {
            let guard = it["inconsistentFeatures"].entries().find(|(_, blocks)| blocks.is_true());
            parsed.rows.stp.push(StpPort {
                instance: stp_instance(name),
                interface: port.clone(),
                role: it["role"].as_str().and_then(stp_role),
                state: stp_state(it["state"].as_str()?)?,
                root,
                blocked_by: guard.map(|(name, _)| name.clone()),
            });
        }
    }
    Some(())
}

/// From `show interfaces`. A routed VNI is also listed under a VLAN that EOS has picked for it.
pub fn vnis(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (_, it) in under(output, "interfaces")?.entries().filter(|(name, _)| name.starts_with("Vxlan")) {
        let vtep = Vni {
            state: Some(link_state(it)?),
            local_vtep: it["srcIpAddr"].ip().filter(|it| !it.is_unspecified()).or(it["srcIpAddrV6"].ip()),
            floods_by_multicast: it["floodMcastGrp"].ip().is_some_and(|group| group.is_multicast()),
            ..Vni::default()
        };
        for (vrf, vni) in it["vrfToVniMap"].entries() {
            parsed.rows.vxlan.push(Vni {
                vni: vni.number()?,
                kind: VniKind::L3,
                vrf: some(vrf),
                ..vtep.clone()
            });
        }
        for (vlan, mapping) in it.get("vlanToVniMap")?.entries() {
            // A static list for the whole interface is given under the empty name.
            let lists = it["vlanToVtepList"].get(vlan).unwrap_or(&it["vlanToVtepList"][""]);
            let remote = lists["remoteVtepAddr"].items().iter().chain(lists["remoteVtepAddr6"].items());
            parsed.rows.vxlan.push(Vni {
                vni: mapping["vni"].number()?,
                vlan: some(vlan),
                remote_vteps: Some(remote.filter_map(Loose::ip).collect()),
                ..vtep.clone()
            });
        }
    }
    Some(())
}

/// `show mlag detail`.
pub fn mlag_peering(output: &str, parsed: &mut Parsed) -> Option<()> {
    let it = json::parse(output)?;
    let (state, domain) = (it["state"].text()?, it["domainId"].text());
    if state == "disabled" && domain.is_none() {
        return Some(());
    }
    let is_up = state == "active" && it["negStatus"] == "connected";
    let statuses = [
        ("state", "state"),
        ("negotiation", "negStatus"),
        ("peer link", "peerLinkStatus"),
        ("local interface", "localIntfStatus"),
    ];
    let told = statuses.into_iter().filter_map(|(name, key)| Some(format!("{name} {}", it[key].text()?)));
    parsed.rows.mlag.push(MlagLink {
        kind: MlagKind::Mlag,
        domain,
        part: MlagPart::Peering,
        interface: it["peerLink"].text(),
        state: LinkState::of(state != "disabled", is_up),
        peers: it["peerAddress"].ip().into_iter().collect(),
        role: it["detail"]["mlagState"].text().filter(|_| is_up),
        keepalive: it["detail"]["udpHeartbeatAlive"].as_bool().map(|is_alive| LinkState::of(true, is_alive)),
        consistency: it["configSanity"]
            .text()
            .filter(|_| is_up)
            .map(|word| Consistency::of(word != "inconsistent")),
        system_mac: it["systemId"].mac(),
        reason: (!is_up).then(|| told.collect::<Vec<_>>().join(", ")),
        ..MlagLink::default()
    });
    Some(())
}

/// `show mlag interfaces`.
pub fn mlag_members(output: &str, parsed: &mut Parsed) -> Option<()> {
    let state = |word: &Value| match word.as_str()? {
        "up" => Some(LinkState::Up),
        "down" => Some(LinkState::Down),
        _ => None,
    };
    for (id, it) in under(output, "interfaces")?.entries() {
        let status = it["status"].text()?;
        parsed.rows.mlag.push(MlagLink {
            kind: MlagKind::Mlag,
            id: some(id),
            interface: it["localInterface"].text(),
            state: state(&it["localInterfaceStatus"]).unwrap_or(LinkState::Down),
            peer_state: state(&it["peerInterfaceStatus"]),
            reason: Some(status).filter(|it| it != "active-full"),
            ..MlagLink::default()
        });
    }
    Some(())
}

pub fn vrrp(output: &str, parsed: &mut Parsed) -> Option<()> {
    for it in under(output, "virtualRouters")?.items() {
        let state =
            if it["vrIdDisabled"].is_true() { FhrpState::Shut } else { fhrp_state(it["state"].as_str()?)? };
        let group = VirtualAddress {
            vrf: it["vrfName"].text().unwrap_or_default(),
            interface: it["interface"].text()?,
            protocol: FhrpProtocol::Vrrp,
            group: it["groupId"].number(),
            state,
            priority: it["priority"].number(),
            active_router: it["masterAddr"].ip(),
            mac: it["virtualMac"].mac(),
            ..VirtualAddress::default()
        };
        for address in [&it["virtualIp"]].into_iter().chain(it["virtualIpSecondary"].items()) {
            let address = address.ip().filter(|it| !it.is_unspecified());
            parsed.rows.fhrp.push(VirtualAddress { address, ..group.clone() });
        }
    }
    Some(())
}
