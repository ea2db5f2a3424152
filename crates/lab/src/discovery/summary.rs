use netsextant_inventory::lab::DeviceType;
use netsextant_model::names::excerpt;
use netsextant_model::state::{DiscoveryProtocol, Neighbor};

use super::Discovery;

/// In the order of the types. The first three are shown even when there are none.
const TYPE_LABELS: [&str; 8] = ["IOS XR", "IOS XE", "IOS", "NX-OS", "EOS", "Junos", "FRR", "Host"];

impl Discovery {
    pub fn summary(&self) -> Vec<String> {
        let heard = |protocol| {
            self.reached
                .iter()
                .flat_map(|it| it.device.state.neighbors.seen())
                .filter(|row| row.protocol == protocol)
                .count()
        };
        let enriched =
            || self.reached.iter().filter_map(|device| Some((device, device.addresses.as_ref().ok()?)));
        let interfaces: usize = enriched()
            .map(|(device, all)| all.iter().filter_map(|it| device.shown_address(it)).count())
            .sum();
        let mut rows = vec![("Access-info".to_owned(), self.access_info.clone())];
        for (place, (device_type, label)) in DeviceType::all().zip(TYPE_LABELS).enumerate() {
            let count = self.targets.iter().filter(|target| **target == device_type).count();
            rows.extend((place < 3 || count > 0).then(|| (format!("{label} targets"), count.to_string())));
        }
        let counts = [
            ("Connected", self.reached.len().to_string()),
            ("LLDP observations", heard(DiscoveryProtocol::Lldp).to_string()),
            ("CDP observations", heard(DiscoveryProtocol::Cdp).to_string()),
            ("Managed links", self.links.len().to_string()),
            ("Unresolved neighbors", self.unresolved.len().to_string()),
            (
                "L3 enrichment",
                format!("{}/{} devices, {interfaces} interfaces", enriched().count(), self.reached.len()),
            ),
            ("Topology candidate", self.access_info.clone()),
        ];
        rows.extend(counts.map(|(label, value)| (label.to_owned(), value)));

        let mut lines = vec!["Discovery complete.".to_owned(), String::new()];
        lines.extend(rows.iter().map(|(label, value)| format!("{:22}{value}", format!("{label}:"))));
        let l3_warnings = self
            .reached
            .iter()
            .filter_map(|it| Some(format!("{}: {}", it.device.name, it.addresses.as_ref().err()?)));
        let unresolved = self.unresolved.iter().flat_map(|(name, seen)| {
            let line = |(device, row): &(String, Neighbor)| {
                let far_port = row.neighbor_interface.as_deref().unwrap_or("?");
                format!("  {device} {} -> {far_port} ({})", row.interface, row.capabilities)
            };
            [if name.is_empty() { "?".into() } else { name.clone() }].into_iter().chain(seen.iter().map(line))
        });
        for (title, items) in [
            ("Warnings", self.warnings.clone()),
            ("L3 warnings", l3_warnings.collect()),
            ("Conflicts (no link was added)", self.conflicts.iter().map(ToString::to_string).collect()),
            ("Unresolved neighbors", unresolved.collect()),
        ] {
            lines.extend((!items.is_empty()).then(|| format!("\n{title}:")));
            lines.extend(items.iter().map(|item| format!("  {}", excerpt(item, 400))));
        }
        lines
    }
}
