//! Routes and labels, from Junos's XML.

use netsextant_model::state::{Action, DEFAULT_VRF, Label, LabelAction, NextHop};
use netsextant_model::xml::Element;

use super::{each, instance_of};
use crate::junos::state::table_name;
use crate::state::Parsed;
use crate::state::words::{found, ip, net, next_hop, numbers, pattern, route, some};

/// From the names of the routing tables, of which only the unicast ones count.
pub fn vrfs(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "route-summary", &["route-table"], |table, parsed| {
        if let Some(name) = pattern!(r"^(.+)\.inet(6)?\.0$").captures(table.value("table-name")) {
            parsed.rows.details.routing_tables.push((name[1].into(), name.get(2).is_some()));
        }
        Some(())
    })
}

pub fn route_count(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "route-summary", &["route-table"], |table, parsed| {
        if table.value("table-name") == table_name(&parsed.scope) {
            parsed.route_count = table.value("destination-count").parse().ok()?;
        }
        Some(())
    })
}

/// A table's name is matched by its start, so others may come with it.
pub fn routes(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "route-information", &["route-table"], |table, parsed| {
        let is_wanted = table.value("table-name") == table_name(&parsed.scope);
        for it in table.children.iter().filter(|it| it.name == "rt" && is_wanted) {
            let is_active = |entry: &&Element| matches!(entry.value("active-tag"), "*" | "#" | "+");
            let Some(entry) = it.children.iter().find(is_active) else { continue };
            let length =
                it.child("rt-prefix-length").map(|length| format!("/{}", length.text())).unwrap_or_default();
            let prefix = net(&format!("{}{length}", it.value("rt-destination")))?;
            let mut route = route(parsed.vrf(), prefix, entry.value("protocol-name"));
            (route.distance, route.metric) =
                (entry.value("preference").parse().ok(), entry.value("metric").parse().ok());
            route.next_hops = next_hops(entry);
            parsed.rows.routes.push(route);
        }
        Some(())
    })
}

fn next_hops(entry: &Element) -> Vec<NextHop> {
    // Only the detail names the distant next hop.
    let mut far_ends = entry.all("protocol-nh").map(|it| ip(it.value("to")));
    let far_end = far_ends.next().flatten().filter(|_| far_ends.next().is_none());
    let hop = |it: &Element| match it.child("nh-table") {
        Some(table) => NextHop { vrf: Some(instance_of(table.text()).into()), ..NextHop::default() },
        None if it.child("nh-local-interface").is_some() => NextHop::of(Action::Receive),
        None => {
            let hop = next_hop(ip(it.value("to")), Some(it.value("via")));
            match it.child("mpls-label") {
                Some(operations) => hop.under_labels(stack(operations.text()), far_end),
                // A host of its own has an EVPN route too, with no gateway.
                None if entry.value("protocol-name") == "EVPN" && hop.address.is_some() => {
                    hop.in_vxlan(None, None)
                }
                None if it.child("lsp-name").is_some() => NextHop { action: Action::Tunnel, ..hop },
                None => hop,
            }
        }
    };
    match entry.value("nh-type") {
        "Discard" | "Reject" | "MultiDiscard" => vec![NextHop::of(Action::Discard)],
        "Local" | "Receive" | "MultiRecv" => vec![NextHop::of(Action::Receive)],
        _ => primary_hops(entry).map(hop).filter(|it| *it != NextHop::default()).collect(),
    }
}

/// A backup has a higher weight.
fn primary_hops<'a>(entry: &'a Element) -> impl Iterator<Item = &'a Element<'a>> {
    let weight =
        |it: &Element| u32::from_str_radix(it.value("weight").trim_start_matches("0x"), 16).unwrap_or(1);
    let all = || entry.children.iter().filter(|it| it.name == "nh");
    let least = all().map(weight).min();
    all().filter(move |it| Some(weight(it)) == least)
}

/// Top first, from `Push 16, Push 299776(top)`.
fn stack(operations: &str) -> Vec<u32> {
    numbers(operations).into_iter().rev().collect()
}

/// The table `mpls.0`. A label is listed a second time, with `(S=0)`, for packets that have more labels.
pub fn labels(output: &str, parsed: &mut Parsed) -> Option<()> {
    each(output, parsed, "route-information", &["rt"], |it, parsed| {
        let (Ok(label), Some(entry)) = (it.value("rt-destination").parse(), it.child("rt-entry")) else {
            return Some(());
        };
        if matches!(entry.value("nh-type"), "Discard" | "Reject") {
            parsed.rows.labels.push(Label::with(label, LabelAction::Discard));
        }
        for hop in primary_hops(entry) {
            // With `vrf-table-label`, the next hop is `lsi.0 (red)`.
            let through_lsi = found(pattern!(r"^(?:lsi|vt-)\S* \((.+)\)"), hop.value("via"));
            let vrf = hop.child("nh-table").map(|table| instance_of(table.text())).or(through_lsi);
            parsed.rows.labels.push(match vrf {
                Some(vrf) => Label {
                    vrf: some(vrf).filter(|it| it != DEFAULT_VRF),
                    ..Label::with(label, LabelAction::Lookup)
                },
                None => Label {
                    interface: some(hop.value("via")),
                    next_hop: ip(hop.value("to")),
                    ..Label::switched(label, stack(hop.value("mpls-label")))
                },
            });
        }
        Some(())
    })
}
