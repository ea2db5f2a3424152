//! Several `key: value` lines for each neighbour.

use super::Neighbor;

/// The `detail` output of LLDP or CDP. None if `lines` hold no record.
pub fn records(lines: &[&str]) -> Option<Vec<Neighbor>> {
    let (mut neighbors, mut local_port) = (Vec::<Neighbor>::new(), "");
    for line in lines {
        // EOS names a port once, above all its neighbours.
        if let Some((port, _)) =
            line.strip_prefix("Interface ").and_then(|rest| rest.split_once(" detected "))
        {
            local_port = port;
        }
        let pairs =
            line.trim_start_matches([' ', '-']).split_inclusive(", ").flat_map(|part| part.split_once(':'));
        let whole = line.trim_start_matches([' ', '-']).split_once(':');
        let is_cdp_pair = line.starts_with("Interface:") || line.starts_with("Platform:");
        for (key, value) in pairs.filter(|_| is_cdp_pair).chain(whole.filter(|_| !is_cdp_pair)) {
            let value = value.trim().trim_end_matches(',').trim_matches('"');
            let new = Neighbor { local_port: local_port.into(), ..Neighbor::default() };
            let field = match (key.trim().to_ascii_lowercase().as_str(), neighbors.last_mut()) {
                ("local intf" | "local interface", _) => {
                    local_port = value;
                    continue;
                }
                ("chassis id", _) => &mut neighbors.push_mut(new).chassis_id,
                ("device id", _) => &mut neighbors.push_mut(new).name,
                ("local port id" | "interface", Some(it)) => &mut it.local_port,
                ("system name", Some(it)) => &mut it.name,
                ("port id" | "port id (outgoing port)", Some(it)) => &mut it.port_id,
                ("port description", Some(it)) => &mut it.port_description,
                ("enabled capabilities" | "capabilities", Some(it)) => &mut it.capabilities,
                _ => continue,
            };
            // Later lines of a record use the same keys for other things.
            if field.is_empty() && !matches!(value, "not advertised" | "null") {
                value.clone_into(field);
            }
        }
    }
    (!neighbors.is_empty()).then_some(neighbors)
}

/// `lldpcli -f keyvalue`: `lldp.PORT.chassis.name=r2`. A port's name may hold a dot.
pub fn lldpd(lines: &[&str]) -> Vec<Neighbor> {
    let mut neighbors: Vec<Neighbor> = Vec::new();
    for (key, value) in lines.iter().filter_map(|line| line.strip_prefix("lldp.")?.split_once('=')) {
        if let Some(port) = key.strip_suffix(".via") {
            neighbors.push(Neighbor { local_port: port.into(), ..Neighbor::default() });
        }
        let Some(it) = neighbors.last_mut() else { continue };
        let field = match key.strip_prefix(&it.local_port).unwrap_or_default() {
            ".chassis.name" => &mut it.name,
            ".chassis.mac" | ".chassis.local" | ".chassis.ip" => &mut it.chassis_id,
            ".port.mac" | ".port.ifname" | ".port.local" | ".port.ifalias" => &mut it.port_id,
            ".port.descr" => &mut it.port_description,
            _ => continue,
        };
        value.clone_into(field);
    }
    neighbors
}
