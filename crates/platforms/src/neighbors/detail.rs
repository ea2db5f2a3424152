//! Several `key: value` lines for each neighbour.

use super::{Advertised, Neighbor};

/// The `detail` output of LLDP or CDP. None if `lines` hold no record.
pub fn records(lines: &[&str]) -> Option<Vec<Neighbor>> {
    let (mut neighbors, mut local_port) = (Vec::<Neighbor>::new(), "");
    // The key of the last line that had no value, which the lines below it continue.
    let mut heading = String::new();
    for line in lines {
        if let Some(it) = neighbors.last_mut() {
            read_advertised(line.trim_start_matches([' ', '-']).trim_end(), &mut heading, &mut it.advertised);
        }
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

fn read_advertised(line: &str, heading: &mut String, advertised: &mut Advertised) {
    if line.is_empty() {
        return;
    } else if matches!(heading.as_str(), "system description" | "version") {
        advertised.describe(line);
        heading.clear();
        return;
    }
    let Some((key, value)) = line.split_once(':') else { return };
    let (key, value) = (key.trim().to_ascii_lowercase(), value.trim());
    let is_under_management =
        heading.starts_with("management address") || heading.starts_with("mgmt address");
    match key.as_str() {
        _ if value.is_empty() || key.ends_with("address(es)") => *heading = key,
        "system description" | "platform" | "version" => advertised.describe(value),
        "management address" | "management ipv6 address" => advertised.add_address(value, true),
        "ip" | "ipv6" | "ip address" | "ipv4 address" | "ipv6 address" if heading.contains("address") => {
            advertised.add_address(value.split(' ').next().unwrap_or_default(), is_under_management);
        }
        "device type" => advertised.is_endpoint = value.contains("Endpoint"),
        _ => {}
    }
}

/// `lldpcli -f keyvalue`: `lldp.PORT.chassis.name=r2`. A port's name may hold a dot.
pub fn lldpd(lines: &[&str]) -> Vec<Neighbor> {
    let mut neighbors: Vec<Neighbor> = Vec::new();
    for (key, value) in lines.iter().filter_map(|line| line.strip_prefix("lldp.")?.split_once('=')) {
        if let Some(port) = key.strip_suffix(".via") {
            neighbors.push(Neighbor { local_port: port.into(), ..Neighbor::default() });
        }
        let Some(it) = neighbors.last_mut() else { continue };
        let key = key.strip_prefix(&it.local_port).unwrap_or_default();
        let capability = key.strip_prefix(".chassis.").and_then(|rest| rest.strip_suffix(".enabled"));
        it.advertised
            .capabilities
            .extend(capability.filter(|_| value == "on").into_iter().flat_map(|name| [" ", name]));
        match key {
            ".chassis.mgmt-ip" => it.advertised.add_address(value, false),
            ".lldp-med.device-type" => it.advertised.is_endpoint = value.contains("Endpoint"),
            ".chassis.descr" => it.advertised.describe(value),
            _ => {}
        }
        let field = match key {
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
