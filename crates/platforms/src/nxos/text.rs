//! The text whose form is NX-OS's own.

use super::json;
use crate::state::Parsed;
use crate::state::text::Layout;
use crate::state::words::{found, ip, is_port, net, pattern, route, value};

pub fn routes(output: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(r"^IP(v6)? Rout(e|ing) Table for"),
        noise: pattern!(r"denotes|^Route not found|^ +(via |\*\*via |recursive next hop)"),
        least_words: 0,
    };
    layout.read(output, parsed, |line, words, parsed| {
        if let Some(prefix) = found(pattern!(r"^(\S+), ubest/mbest"), line) {
            parsed.rows.routes.push(route(parsed.vrf(), net(prefix)?, ""));
            return Some(());
        }
        let ["*via", target, next, ..] = words else { return None };
        let route = parsed.rows.routes.last_mut()?;
        let source = found(pattern!(r"\[\d+/\d+\], [^,]+, ([^,\s]+)"), line)?;
        route.distance = value(pattern!(r"\[(\d+)/\d+\]"), line);
        route.metric = value(pattern!(r"\[\d+/(\d+)\]"), line);
        let interface = [target, next].into_iter().map(|it| it.trim_end_matches(',')).find(|it| is_port(it));
        let vrf = found(pattern!(r"%([^\s,:]+)"), target);
        let hop = json::add_hop(route, source, ip(target.split('/').next()?), interface, vrf);
        if line.contains("encap: ") {
            *hop = hop.clone().in_vxlan(value(pattern!(r"segid: (\d+)"), line), hop.address);
        } else if line.contains("mpls") {
            json::mark_labelled(hop);
        }
        Some(())
    })
}

/// It names no families, and each VRF that is up has an IPv4 table.
pub fn vrfs(output: &str, parsed: &mut Parsed) -> Option<()> {
    let layout =
        Layout { header: pattern!(r"^VRF-Name"), noise: pattern!(r"^\S+ +\d+ Down"), least_words: 0 };
    layout.read(output, parsed, |_, words, parsed| {
        let [name, _, "Up", ..] = words else { return None };
        parsed.rows.details.routing_tables.push(((*name).into(), false));
        parsed.rows.details.may_route_ipv6.push((*name).into());
        Some(())
    })
}

/// `show feature`. A feature may have several instances.
pub fn features(output: &str, parsed: &mut Parsed) -> Option<()> {
    let enabled = pattern!(r"(?m)^(\S+) +\d+ +enabled").captures_iter(output);
    parsed.features = enabled.map(|row| row[1].to_owned()).collect();
    output.contains("Feature Name").then_some(())
}
