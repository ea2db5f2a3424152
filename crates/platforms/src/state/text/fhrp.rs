//! HSRP and VRRP groups in detail, as IOS, IOS XR and NX-OS print them.

use std::net::IpAddr;

use netsextant_model::state::{FhrpProtocol, VirtualAddress};

use super::{blocks, first_line, is_understood, skip_complaints};
use crate::state::Parsed;
use crate::state::words::{fhrp_state, found, ip, mac, pattern, value};

pub fn hsrp(text: &str, parsed: &mut Parsed) -> Option<()> {
    groups(&FhrpProtocol::Hsrp, text, parsed)
}

pub fn vrrp(text: &str, parsed: &mut Parsed) -> Option<()> {
    groups(&FhrpProtocol::Vrrp, text, parsed)
}

fn groups(protocol: &FhrpProtocol, text: &str, parsed: &mut Parsed) -> Option<()> {
    let all = blocks(text, pattern!(r"(?m)^(\S+) - (?:IPv[46] )?(?:Group|vrID) \d+"));
    for (interface, block) in &all {
        let Some(state) = found(pattern!(r"(?m)^ +(?:Local s|S)tate is (\w+)"), block).and_then(fhrp_state)
        else {
            parsed.skip(first_line(block));
            continue;
        };
        let group = VirtualAddress {
            interface: (*interface).into(),
            protocol: protocol.clone(),
            group: value(pattern!(r"(?:Group|vrID) (\d+)"), block),
            state,
            priority: value(
                pattern!(r"(?m)^ +(?:Local state.*, priority|Priority(?: is)?|Current priority) (\d+)"),
                block,
            ),
            active_router: found(pattern!(r"(?:Active|Master) [Rr]outer is ([^\s,]+)"), block).and_then(ip),
            mac: found(pattern!(r"(?i)virtual mac address is ([\w.]+)"), block).and_then(mac),
            ..VirtualAddress::default()
        };
        let addresses: Vec<IpAddr> = block.lines().filter_map(virtual_address).collect();
        let rows = &mut parsed.rows.fhrp;
        rows.extend(addresses.iter().map(|it| VirtualAddress { address: Some(*it), ..group.clone() }));
        rows.extend(addresses.is_empty().then_some(group));
    }
    skip_complaints(text, parsed);
    is_understood(!all.is_empty(), text)
}

/// Secondary addresses may each stand alone on a line.
fn virtual_address(line: &str) -> Option<IpAddr> {
    let named = pattern!(
        r"(?i)(?:virtual|hot standby) IP(?:v6)? address(?: is)? ([\da-f.:]+)|^ +([\da-f.:]+)(?:/\d+)? *$"
    );
    found(named, line).and_then(ip).filter(|it| !it.is_unspecified())
}
