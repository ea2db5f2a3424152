//! EVPN and VXLAN, from Junos's XML.

use netsextant_model::state::{LinkState, MlagKind, MlagLink, NextHop, Vni, VniKind};

use super::each;
use crate::state::Parsed;
use crate::state::words::{ip, net, route, route_targets, some};

/// `show evpn instance extensive`. With VXLAN, a bridge domain's id is its VNI.
pub fn bridged_vnis(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "evpn-instance-information", &["evpn-instance"], |instance, parsed| {
        for it in instance.all("bridge-domain").filter(|_| instance.value("evpn-encap-type") == "VXLAN") {
            let svi = some(it.value("irb-interface"));
            let mut gateways = instance.all("irb-interface");
            let gateway = gateways.find(|irb| svi.is_some() && some(irb.value("irb-interface-name")) == svi);
            parsed.rows.vxlan.push(Vni {
                state: Some(LinkState::Up),
                vlan: some(it.value("vlan-id")).filter(|it| it.parse::<u16>().is_ok()),
                vrf: gateway.and_then(|irb| some(super::vrf_name(irb.value("irb-interface-l3-context")))),
                svi,
                is_idle: it.value("interfaces-up") == "0",
                remote_vteps: Some(Vec::new()),
                ..Vni::about(it.value("domain-id").parse().ok().filter(|it| *it > 0)?)
            });
        }
        Some(())
    })
}

/// `show evpn l3-context extensive`.
pub fn routed_vnis(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "evpn-l3-context-information", &["evpn-l3-context"], |it, parsed| {
        if it.value("context-encapsulation") == "VXLAN" {
            parsed.rows.vxlan.push(Vni {
                kind: VniKind::L3,
                state: Some(LinkState::Up),
                vrf: some(it.value("context-name")),
                local_vtep: it.all("vtep-address").find_map(|address| ip(address.text())),
                ..Vni::about(it.value("context-vni").parse().ok()?)
            });
        }
        Some(())
    })
}

/// The remote VTEPs, each with its VNIs. A VNI that is set up without EVPN is only listed here.
pub fn remote_vteps(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "vxlan-source-vtep-information", &["svtep-format"], |source, parsed| {
        for remote in source.all("vxlan-remote-vtep-information") {
            for it in remote.all("vxlan-format") {
                parsed.rows.vxlan.push(Vni {
                    state: Some(LinkState::Up),
                    remote_vteps: Some(vec![ip(remote.value("remote-vtep-address"))?]),
                    floods_by_multicast: ip(it.value("multicast-address"))
                        .is_some_and(|group| group.is_multicast()),
                    ..Vni::about(it.value("vn-id").parse().ok()?)
                });
            }
        }
        parsed.rows.vxlan.push(Vni { local_vtep: ip(source.value("source-vtep-address")), ..Vni::default() });
        Some(())
    })
}

/// `show route instance detail`. A VRF's targets count only where no policy of the operator's replaces them.
pub fn vrf_targets(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "instance-information", &["instance-core"], |instance, parsed| {
        let Some(vrf) = instance.child("instance-vrf") else { return Some(()) };
        let targets = |way: &str| {
            let is_derived =
                vrf.all(&format!("vrf-{way}")).all(|policy| policy.text().contains("-internal__"));
            vrf.child(&format!("vrf-{way}-target")).filter(|_| is_derived).map(|it| route_targets(it.text()))
        };
        parsed.rows.vxlan.push(Vni {
            vrf: Some(some(instance.value("instance-name"))?),
            import_targets: targets("import"),
            export_targets: targets("export"),
            ..Vni::default()
        });
        Some(())
    })
}

/// `show evpn instance extensive`. An IRB has a segment of its own for its virtual gateway, which is no port.
pub fn ethernet_segments(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "evpn-instance-information", &["evpn-esi"], |it, parsed| {
        let Some(own) = it.child("evpn-esi-local-intf-information") else { return Some(()) };
        let unit = own.value("evpn-esi-local-intf-name");
        if !unit.is_empty() && !unit.starts_with("irb") {
            parsed.rows.mlag.push(MlagLink {
                kind: MlagKind::EthernetSegment,
                domain: Some(some(it.value("evpn-esi-value"))?),
                interface: some(unit.split('.').next()?),
                state: LinkState::of(true, own.value("evpn-esi-local-intf-status").starts_with("Up")),
                peers: it.all("evpn-remote-pe-ipaddr").filter_map(|it| ip(it.text())).collect(),
                ..MlagLink::default()
            });
        }
        Some(())
    })
}

/// `show evpn ip-prefix-database`: each prefix that a VRF has from other VTEPs, with a next hop for each of them.
pub fn tunnel_ends(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "evpn-ip-prefix-database", &["evpn-pfxdb-l3-context"], |context, parsed| {
        for entry in context.all("evpn-pfxdb-evpn-ip-entry") {
            let mut route =
                route(some(context.value("context-name"))?, net(entry.value("entry-prefix"))?, "evpn");
            let is_accepted = |status: &str| matches!(status, "" | "Accepted");
            for it in
                entry.all("evpn-pfxdb-evpn-ip-adv").filter(|it| is_accepted(it.value("adv-ip-route-status")))
            {
                let (address, vni) = (ip(it.value("adv-bgp-nexthop")), it.value("adv-vni").parse().ok());
                route.next_hops.extend(
                    vni.map(|vni| NextHop { address, ..NextHop::default() }.in_vxlan(Some(vni), address)),
                );
            }
            parsed.rows.routes.extend(Some(route).filter(|it| !it.next_hops.is_empty()));
        }
        Some(())
    })
}
