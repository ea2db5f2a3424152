//! What EOS prints as text about EVPN, virtual routers and labels.

use netsextant_model::state::{Label, LabelAction, LinkState, MlagKind, MlagLink, Table, VlanSet, Vni};

use crate::state::Parsed;
use crate::state::text::{blocks, is_understood};
use crate::state::words::{found, ip, numbers, pattern, route_targets, some};

fn instances(output: &str) -> Vec<(&str, &str)> {
    blocks(output, pattern!(r"(?m)^EVPN instance: (.*)"))
}

/// `show bgp evpn instance`, for the route targets of single VLANs. It also shows those that EOS has derived.
pub fn vlan_targets(output: &str, parsed: &mut Parsed) -> Option<()> {
    let all = instances(output);
    for (name, block) in &all {
        let Some(vlan) = found(pattern!(r"^VLAN (\d+)"), name) else { continue };
        let lines = pattern!(r"(?m)^ +Route target (import|export): (.*)");
        let targets = |way: &str| {
            let lists = lines.captures_iter(block).filter(|line| &line[1] == way);
            Some(lists.flat_map(|line| route_targets(&line[2])).collect())
        };
        parsed.rows.vxlan.push(Vni {
            vlan: some(vlan),
            import_targets: targets("import"),
            export_targets: targets("export"),
            ..Vni::default()
        });
    }
    is_understood(!all.is_empty(), output)
}

/// BGP's configuration, for the route targets of VRFs and of bundles of VLANs.
pub fn configured_targets(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (heading, block) in blocks(output, pattern!(r"(?m)^ {3}([a-z].*)")) {
        let vrf = heading.strip_prefix("vrf ");
        // A target that EOS derives is not shown.
        if (vrf.is_none() && !heading.starts_with("vlan-aware-bundle ")) || block.contains(" auto") {
            continue;
        }
        let lines = pattern!(r"(?m)^ +route-target (import export|import|export|both) (?:evpn )?(\d\S+)");
        let targets = |way: &str| {
            let counts = |line: &regex::Captures| line[1].contains(way) || &line[1] == "both";
            Some(lines.captures_iter(block).filter(counts).map(|line| line[2].to_owned()).collect())
        };
        let row =
            Vni { import_targets: targets("import"), export_targets: targets("export"), ..Vni::default() };
        let vlans =
            found(pattern!(r"(?m)^ +vlan ([\d,-]+)"), block).and_then(VlanSet::parse).unwrap_or_default();
        parsed
            .rows
            .vxlan
            .extend(vlans.iter().map(|vlan| Vni { vlan: Some(vlan.to_string()), ..row.clone() }));
        parsed.rows.vxlan.extend(vrf.map(|vrf| Vni { vrf: some(vrf), ..row }));
    }
    is_understood(output.contains("router bgp "), output)
}

/// `show bgp evpn instance`. A segment of other switches has no interface here.
pub fn ethernet_segments(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (_, instance) in instances(output) {
        let own = found(pattern!(r"Local \w+ IP address: (\S+)"), instance).and_then(ip);
        for (esi, block) in blocks(instance, pattern!(r"(?m)^ +ESI: (\S+)")) {
            let Some(interface) = found(pattern!(r"(?m)^ +Interface: (\S+)"), block) else { continue };
            let forwarders = pattern!(r"Designated forwarder: (.*)").captures_iter(block);
            let vteps =
                forwarders.flat_map(|line| line[1].split_whitespace().filter_map(ip).collect::<Vec<_>>());
            parsed.rows.mlag.push(MlagLink {
                kind: MlagKind::EthernetSegment,
                domain: some(esi),
                interface: some(interface),
                state: LinkState::of(true, found(pattern!(r"State: (\S+)"), block)? == "up"),
                peers: vteps.filter(|vtep| Some(*vtep) != own).collect(),
                ..MlagLink::default()
            });
        }
    }
    is_understood(!instances(output).is_empty(), output)
}

/// `show ip virtual-router`. An interface's further addresses each have a line of their own.
pub fn virtual_routers(output: &str, parsed: &mut Parsed) -> Option<()> {
    let mut interface = None;
    for line in output.lines().skip_while(|line| !line.starts_with("----")).skip(1) {
        let words: Vec<&str> = line.split_whitespace().collect();
        if !line.starts_with(' ') {
            interface = words.first().map(|name| (*name, words.last() == Some(&"active")));
        }
        let address = words.iter().find_map(|word| ip(word.split('/').next()?));
        match interface.zip(address) {
            Some(((name, is_up), address)) => {
                _ = parsed.add_anycast_gateway(name, address, LinkState::of(true, is_up))
            }
            None if words.is_empty() => {}
            None => parsed.skip(line),
        }
    }
    is_understood(output.contains("virtual router"), output)
}

/// LDP's configuration, for whether it runs. It is shut until a line says otherwise.
pub fn ldp_configuration(output: &str, parsed: &mut Parsed) -> Option<()> {
    let sections = blocks(output, pattern!(r"(?m)^(\S.*)"));
    let ldp = sections.iter().find(|(heading, _)| heading.trim() == "mpls ldp");
    if ldp.is_some_and(|(_, section)| section.contains("no shutdown")) {
        parsed.rows.details.in_use.insert(Table::Ldp);
    }
    is_understood(output.contains("mpls ldp"), output)
}

/// `show mpls lfib route`.
pub fn labels(output: &str, parsed: &mut Parsed) -> Option<()> {
    for (label, block) in blocks(output, pattern!(r"(?m)^ ?(?:[A-Z]\w* +)?(\d+) +A?\[\d+\]")) {
        let label = label.parse().ok()?;
        let prefix = found(pattern!(r"\], (\S+/\d+)"), block).and_then(|it| it.parse().ok());
        for (_, via) in blocks(block, pattern!(r"(?m)^ +via ([A-Z]{1,3},|\S+ tunnel index \d+,)")) {
            parsed.rows.labels.push(Label { prefix, ..next_hop(label, via) });
        }
    }
    output.contains("MPLS forwarding table").then_some(())
}

fn next_hop(label: u32, via: &str) -> Label {
    if via.trim_start().starts_with("via I,") {
        let vrf = found(pattern!(r", vrf (\S+)"), via).and_then(some);
        return Label { vrf, ..Label::with(label, LabelAction::Lookup) };
    }
    let swapped = found(pattern!(r", swap ([\d ]+)"), via).map(numbers).unwrap_or_default();
    let kept = via.contains(", forward").then_some(label);
    // Where it is protected, the next hop follows on a line of its own.
    let protected = pattern!(r"(?m)^ +via ([\da-f.:]+), ([^\s,]+), label").captures(via);
    let (next_hop, interface) = match &protected {
        Some(line) => (ip(&line[1]), some(&line[2])),
        None => (
            found(pattern!(r"via M, ([^\s,]+)"), via).and_then(ip),
            found(pattern!(r"interface (\S+)"), via).and_then(some),
        ),
    };
    Label { next_hop, interface, ..Label::switched(label, swapped.into_iter().chain(kept)) }
}
