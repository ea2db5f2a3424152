//! LDP, from Junos's XML.

use netsextant_model::state::LdpNeighbor;

use super::each;
use crate::state::Parsed;
use crate::state::words::{ip, ldp_state, some};

/// `show ldp interface`.
pub fn interfaces(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "ldp-interface-information", &["ldp-interface"], |it, parsed| {
        let name = some(it.value("interface-name"))?;
        parsed.rows.ldp.extend((!name.starts_with("lo0")).then(|| LdpNeighbor::alone(&name)));
        Some(())
    })
}

/// `show ldp neighbor detail`. A targeted neighbour is listed on the loopback.
pub fn neighbors(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "ldp-neighbor-information", &["ldp-neighbor"], |it, parsed| {
        let peer = ip(it.value("ldp-label-space-id").rsplit_once(':')?.0)?;
        let interface = some(it.value("interface-name")).filter(|name| !name.starts_with("lo0"));
        let transport_address = ip(it.value("ldp-transport-address"));
        parsed.rows.ldp.push(LdpNeighbor { transport_address, ..LdpNeighbor::heard(peer, interface) });
        Some(())
    })
}

/// `show ldp session`.
pub fn sessions(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "ldp-session-information", &["ldp-session"], |it, parsed| {
        parsed.rows.ldp.push(LdpNeighbor {
            transport_address: Some(ip(it.value("ldp-neighbor-address"))?),
            state: ldp_state(it.child("ldp-session-state")?.text()),
            ..LdpNeighbor::default()
        });
        Some(())
    })
}
