//! What NX-OS alone prints about vPC, route targets and anycast gateways.

use netsextant_model::state::{Consistency, LinkState, MlagKind, MlagLink, MlagPart, Vni};

use crate::state::Parsed;
use crate::state::text::{blocks, is_understood};
use crate::state::words::{found, ip, pattern, route_targets, some};

/// `show vpc`.
pub fn vpc(output: &str, parsed: &mut Parsed) -> Option<()> {
    let domain = found(pattern!(r"vPC domain id *: *(.*)"), output)?;
    if domain.starts_with("Not") {
        return Some(());
    }
    let link = MlagLink { kind: MlagKind::Vpc, domain: some(domain), ..MlagLink::default() };
    let (peering, members) = output.split_once("\nvPC status").unwrap_or((output, ""));
    let status = found(pattern!(r"Peer status *: *(.*)"), peering)?;
    let keepalive = found(pattern!(r"keep-alive status *: *(.*)"), peering)?;
    let (is_up, is_alive) = (status == "peer adjacency formed ok", keepalive == "peer is alive");
    let has_failed = pattern!(r"(?m)consistency status *: *failed").is_match(peering);
    let inconsistency = pattern!(r"(?m)^(?:Configuration|Type-2) inconsistency reason *: *(.*)");
    let reasons = [
        (!is_up).then_some(status),
        (!is_alive).then_some(keepalive),
        found(inconsistency, peering).filter(|_| is_up),
    ];
    parsed.rows.mlag.push(MlagLink {
        part: MlagPart::Peering,
        interface: found(pattern!(r"(?m)^\d+ +(Po\d+) "), peering).and_then(some),
        state: LinkState::of(true, is_up),
        role: found(pattern!(r"vPC role *: *(.*)"), peering).and_then(some),
        keepalive: Some(LinkState::of(true, is_alive)),
        // Without its peer, a switch has nothing to compare itself with.
        consistency: is_up.then_some(Consistency::of(!has_failed)),
        reason: some(&reasons.into_iter().flatten().collect::<Vec<_>>().join("; ")),
        ..link.clone()
    });
    let members = members.split("Please check").next()?;
    for (id, block) in blocks(members, pattern!(r"(?m)^(\d+) +Po\d")) {
        let row = pattern!(r"(?s)^\d+ +(\S+) +(up|down)\*? +(success|failed|Not|-)(.*)").captures(block)?;
        // The reason and the list of VLANs wrap side by side.
        let words = row[4].split_whitespace().filter(|word| word.contains(char::is_alphabetic));
        parsed.rows.mlag.push(MlagLink {
            id: some(id),
            interface: some(&row[1]),
            state: LinkState::of(true, &row[2] == "up"),
            consistency: matches!(&row[3], "success" | "failed")
                .then(|| Consistency::of(&row[3] == "success")),
            reason: some(&words.collect::<Vec<_>>().join(" ")).filter(|_| &row[3] == "failed"),
            ..link.clone()
        });
    }
    Some(())
}

/// `show bgp evi`, for the route targets of bridged VNIs.
pub fn evpn_instances(output: &str, parsed: &mut Parsed) -> Option<()> {
    let instances = blocks(output, pattern!(r"(?m)^ *(?:L2)?VNI ID[^:\n]*: (\d+)"));
    for (vni, block) in &instances {
        parsed.rows.vxlan.push(Vni {
            import_targets: found(pattern!(r"Active Import RT list *:([\s\d.:]*)"), block).map(route_targets),
            export_targets: found(pattern!(r"Active Export RT list *:([\s\d.:]*)"), block).map(route_targets),
            ..Vni::about(vni.parse().ok().filter(|it| *it > 0)?)
        });
    }
    is_understood(!instances.is_empty(), output)
}

/// `show bgp process vrf all`, for the route targets of routed VNIs.
pub fn vrf_targets(output: &str, parsed: &mut Parsed) -> Option<()> {
    let vrfs = blocks(output, pattern!(r"(?m)^BGP Information for VRF (\S+)"));
    for (name, block) in &vrfs {
        parsed.rows.vxlan.push(Vni {
            vrf: some(name),
            import_targets: found(pattern!(r"EVPN Import RT list:([\s\d.:]*)"), block).map(route_targets),
            export_targets: found(pattern!(r"EVPN Export RT list:([\s\d.:]*)"), block).map(route_targets),
            ..Vni::default()
        });
    }
    is_understood(!vrfs.is_empty(), output)
}

/// `show running-config interface`. No command about state says which addresses are anycast gateways.
pub fn anycast_gateways(output: &str, parsed: &mut Parsed) -> Option<()> {
    let interfaces = blocks(output, pattern!(r"(?m)^interface (\S+)"));
    for (name, block) in interfaces.iter().filter(|(_, block)| block.contains("mode anycast-gateway")) {
        for address in pattern!(r"(?m)^ +ip(?:v6)? address ([\da-f.:]+)/").captures_iter(block) {
            parsed.add_anycast_gateway(name, ip(&address[1])?, LinkState::Up);
        }
    }
    (!interfaces.is_empty()).then_some(())
}
