//! The text whose form is IOS's own.

use netsextant_model::state::{FhrpProtocol, FhrpState, VirtualAddress, Vni};

use crate::state::Parsed;
use crate::state::text::{Layout, blocks, is_understood};
use crate::state::words::{found, pattern, route_targets, some};

/// `show vrf`, or the older `show ip vrf`, which names no families since it knows only IPv4.
pub fn vrfs(output: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(r"Name +Default RD"),
        // A VRF's further interfaces, and a heading above the VRFs that the OS makes for itself.
        noise: pattern!(r"^ {8}|^ *Platform iVRF Name|^ *__Platform"),
        least_words: 0,
    };
    let names_families = output.contains("Protocols");
    layout.read(output, parsed, |line, _, parsed| {
        let row = pattern!(r"^ {0,3}(\S+) +(?:<not set>|[\d.]+:\d+)(.*)").captures(line)?;
        if !names_families || row[2].contains("ipv4") {
            parsed.rows.details.routing_tables.push((row[1].into(), false));
        }
        if row[2].contains("ipv6") {
            parsed.rows.details.routing_tables.push((row[1].into(), true));
        }
        Some(())
    })
}

/// `show l2vpn evpn evi detail`, for the route targets of bridged VNIs.
pub fn evpn_instances(output: &str, parsed: &mut Parsed) -> Option<()> {
    let instances = blocks(output, pattern!(r"(?m)^EVPN instance: +(\d+)"));
    for (_, block) in &instances {
        for vni in pattern!(r"L2 VNI: +(\d+)").captures_iter(block) {
            parsed.rows.vxlan.push(Vni {
                import_targets: found(pattern!(r"(?m)^ +Import-RTs:(.*)"), block).map(route_targets),
                export_targets: found(pattern!(r"(?m)^ +Export-RTs:(.*)"), block).map(route_targets),
                ..Vni::about(vni[1].parse().ok().filter(|it| *it > 0)?)
            });
        }
    }
    is_understood(!instances.is_empty(), output)
}

/// `show vrf detail`, for the route targets of routed VNIs. IOS XE calls those of EVPN "stitching".
pub fn vrf_targets(output: &str, parsed: &mut Parsed) -> Option<()> {
    let vrfs = blocks(output, pattern!(r"(?m)^VRF (\S+) \(VRF Id"));
    for (name, block) in &vrfs {
        let lists = pattern!(r"(Import|Export) VPN route-target stitching communities((?:\s+RT:\S+)+)");
        for list in lists.captures_iter(block) {
            let mut row = Vni { vrf: some(name), ..Vni::default() };
            let column = if &list[1] == "Import" { &mut row.import_targets } else { &mut row.export_targets };
            *column = Some(route_targets(&list[2]));
            parsed.rows.vxlan.push(row);
        }
    }
    is_understood(!vrfs.is_empty(), output)
}

/// The virtual addresses of a configuration, which does not tell who answers for them.
pub fn configured_fhrp(output: &str, parsed: &mut Parsed) -> Option<()> {
    let interfaces = blocks(output, pattern!(r"(?m)^interface (\S+)"));
    for (name, block) in &interfaces {
        for line in pattern!(r"(?m)^ (standby|vrrp)(?: (\d+))? ip ([\d.]+)").captures_iter(block) {
            parsed.rows.fhrp.push(VirtualAddress {
                interface: (*name).into(),
                protocol: if &line[1] == "vrrp" { FhrpProtocol::Vrrp } else { FhrpProtocol::Hsrp },
                group: line.get(2).map_or(Some(0), |group| group.as_str().parse().ok()),
                address: line[3].parse().ok(),
                state: FhrpState::Unknown,
                ..VirtualAddress::default()
            });
        }
    }
    (!interfaces.is_empty()).then_some(())
}
