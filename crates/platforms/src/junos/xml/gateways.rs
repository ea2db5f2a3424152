//! VRRP and virtual gateways, from Junos's XML.

use netsextant_model::state::{FhrpProtocol, LinkState, VirtualAddress};

use super::each;
use crate::state::Parsed;
use crate::state::words::{fhrp_state, ip, some};

/// `show vrrp summary`.
pub fn vrrp(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "vrrp-information", &["vrrp-interface"], |it, parsed| {
        let group = VirtualAddress {
            interface: some(it.value("interface"))?,
            protocol: FhrpProtocol::Vrrp,
            group: it.value("group").parse().ok(),
            state: fhrp_state(it.value("vrrp-state"))?,
            active_router: ip(it.value("master-router")),
            ..VirtualAddress::default()
        };
        for address in it.all("virtual-ip-address") {
            parsed.rows.fhrp.push(VirtualAddress { address: Some(ip(address.text())?), ..group.clone() });
        }
        Some(())
    })
}

/// The configuration of the IRBs. No command about state says which addresses are virtual gateways.
pub fn virtual_gateways(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "configuration", &["unit"], |unit, parsed| {
        for address in unit.all("virtual-gateway-address").filter(|_| unit.attribute("inactive").is_none()) {
            let state = LinkState::of(unit.child("disable").is_none(), true);
            parsed.add_anycast_gateway(&format!("irb.{}", unit.value("name")), ip(address.text())?, state);
        }
        Some(())
    })
}
