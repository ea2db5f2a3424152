//! Bridge domains, switched ports and spanning tree, from Junos's XML.

use netsextant_model::mac::Mac;
use netsextant_model::state::{MacEntry, MacKind, PortMode, StpPort, Switchport, Vlan};
use netsextant_model::xml::Element;

use super::{each, either};
use crate::state::Parsed;
use crate::state::words::{found, pattern, some, stp_role, stp_state};

/// An MX's `show bridge domain detail`.
pub fn bridge_domains(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "l2ald-bridge-instance", &["l2ald-bridge-instance-group"], |it, parsed| {
        parsed.rows.vlans.push(Vlan {
            vlan: it.value("l2rtb-bridge-vlan").parse().unwrap_or(0),
            name: Some(some(it.value("l2rtb-bridging-domain"))?),
            state: some(&it.value("l2rtb-instance-state").to_ascii_lowercase()),
            interfaces: it.all("l2rtb-interface-name").filter_map(|name| some(name.text())).collect(),
        });
        Some(())
    })
}

/// An MX's `show bridge mac-table`. Older releases don't wrap each entry, so its fields are taken in their order.
pub fn bridge_macs(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "l2ald-rtb-macdb", &["l2ald-mac-entry"], |domain, parsed| {
        let number = some(domain.value("l2-bridge-vlan")).filter(|it| it.parse::<u16>().is_ok());
        let vlan = number.or_else(|| some(domain.value("l2-mac-bridging-domain")));
        let fields = domain
            .all("l2-mac-address")
            .zip(domain.all("l2-mac-flags"))
            .zip(domain.all("l2-mac-logical-interface"));
        for ((mac, flags), interface) in fields {
            parsed.rows.mac.push(MacEntry {
                vlan: vlan.clone(),
                mac: Mac::parse(mac.text())?,
                interface: some(interface.text())?,
                kind: if flags.text().starts_with('S') { MacKind::Static } else { MacKind::Dynamic },
            });
        }
        Some(())
    })
}

/// `show vlans detail`, which lists the ports of each VLAN.
pub fn switchports(output: &str, parsed: &mut Parsed) -> Option<()> {
    let mut ports = indexmap::IndexMap::<String, Members>::new();
    let root = if output.contains("<l2ng-") { "l2ng-" } else { "vlan-information" };
    each(output, parsed, root, &["l2ng-l2ald-vlan-instance-group", "vlan"], |vlan, _| {
        let Ok(number) = either(vlan, &["l2ng-l2rtb-vlan-tag", "vlan-tag"]).parse() else { return Some(()) };
        for member in vlan.descendants().filter(|it| it.name.ends_with("vlan-member")) {
            let name = field(member, "member-interface").trim_end_matches('*');
            if !name.is_empty() && !name.starts_with("vtep.") && !name.starts_with("esi.") {
                ports.entry(name.into()).or_default().add(number, member)?;
            }
        }
        Some(())
    })?;
    for (name, Members { untagged, tagged, is_trunk }) in ports {
        let mode = if is_trunk { PortMode::Trunk } else { PortMode::Access };
        let allowed = tagged.into_iter().chain(untagged).collect();
        parsed.rows.switchports.push(Switchport::new(&name, mode, untagged, (untagged, Some(allowed))));
    }
    Some(())
}

/// The names differ with and without enhanced layer 2 software, and end alike.
fn field<'a>(member: &'a Element, ending: &str) -> &'a str {
    member.children.iter().find(|it| it.name.ends_with(ending)).map_or("", Element::text)
}

#[derive(Default)]
struct Members {
    untagged: Option<u16>,
    tagged: Vec<u16>,
    is_trunk: bool,
}

impl Members {
    fn add(&mut self, vlan: u16, member: &Element) -> Option<()> {
        match field(member, "tagness") {
            "untagged" => self.untagged = Some(vlan),
            "tagged" => self.tagged.push(vlan),
            _ => return None,
        }
        self.is_trunk |= field(member, "-mode") != "access";
        Some(())
    }
}

/// `show spanning-tree interface`. A role is followed by what blocks the port: `DIS (Root-Incon)`.
pub fn stp(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "stp-interface-information", &["stp-instance"], |tree, parsed| {
        let instance = match tree.child("vlan-id") {
            Some(vlan) => format!("vlan {}", vlan.text()),
            None => format!("mst {}", tree.value("msti-id").parse().unwrap_or(0)),
        };
        for it in tree.all("stp-interface-entry") {
            let role = it.value("port-role");
            parsed.rows.stp.push(StpPort {
                instance: instance.clone(),
                interface: some(it.value("interface-name"))?,
                role: role.split([' ', '(']).next().and_then(stp_role),
                state: stp_state(it.value("port-state"))?,
                root: None,
                blocked_by: found(pattern!(r"\((.+)\)"), role).and_then(some),
            });
        }
        Some(())
    })
}
