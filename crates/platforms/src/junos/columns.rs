//! The columns of each named read.

use netsextant_model::xml::Element;

use super::layout::{Layout, Rows, Table, leaf};

const fn outline(roots: &'static [&'static str]) -> Layout {
    Layout { roots, table: None }
}

const fn table(
    of: &Layout,
    element: &'static str,
    header: &'static str,
    rows: fn(&Element) -> Rows,
) -> Layout {
    Layout { roots: of.roots, table: Some(Table { header, element, rows }) }
}

pub static SYSTEM: Layout = outline(&["system-information", "system-uptime-information"]);
pub static INTERFACE_DETAIL: Layout = outline(&["interface-information"]);
pub static POLICY_DETAIL: Layout = outline(&["security-policies"]);
pub static FLOW_SUMMARY: Layout =
    outline(&["flow-session-information", "security-flow-information", "flow-session-summary-information"]);
pub static IKE_DETAIL: Layout = outline(&["ike-security-associations-information"]);
pub static IPSEC_DETAIL: Layout =
    outline(&["ipsec-security-associations-information", "security-associations-information"]);

pub static ALARMS: Layout =
    table(&outline(&["alarm-information"]), "alarm-detail", "time | class | type | description", |alarm| {
        one_row(alarm, &["alarm-time", "alarm-class", "alarm-type", "alarm-description"])
    });

pub static INTERFACES: Layout =
    table(&INTERFACE_DETAIL, "physical-interface", "name | admin | link | addresses | description", |port| {
        [port].into_iter().chain(port.all("logical-interface")).flat_map(interface).collect()
    });

fn interface(interface: &Element) -> Rows {
    let family = |family: &Element| {
        let bundle = family.child("ae-bundle-name").map(|it| format!("in {}", it.text()));
        let words = [family.value("address-family-name").into(), joined(family, "ifa-local", " ")];
        words.into_iter().chain(bundle).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
    };
    let families = interface.children.iter().filter(|it| it.name == "address-family").map(family);
    let rest = [families.collect::<Vec<_>>().join(", "), interface.value("description").into()];
    extended(one_row(interface, &["name", "admin-status", "oper-status"]), rest)
}

pub static ROUTES: Layout = table(
    &outline(&["route-information"]),
    "rt",
    "destination | active | protocol | preference | metric | next hops (> in use) | age | local preference | AS path",
    |route| {
        let destination = match (route.value("rt-destination"), route.value("rt-prefix-length")) {
            (prefix, "") => prefix.into(),
            (address, length) => format!("{address}/{length}"),
        };
        let row = |entry: &Element| {
            let hops: Vec<String> =
                entry.children.iter().filter(|it| it.name == "nh").map(next_hop).collect();
            let hops = if hops.is_empty() { entry.value("nh-type").into() } else { hops.join(", ") };
            let path = entry.value("as-path").trim_start_matches("AS path:").trim().into();
            let (before, after) =
                (["active-tag", "protocol-name", "preference", "metric"], ["age", "local-preference"]);
            let mut row = Vec::with_capacity(before.len() + after.len() + 3);
            row.push(destination.clone());
            row.extend(before.map(|name| entry.value(name).into()));
            row.push(hops);
            row.extend(after.map(|name| entry.value(name).into()));
            row.push(path);
            row
        };
        route.children.iter().filter(|it| it.name == "rt-entry").map(row).collect()
    },
);

/// Enough for most.
const HOP_BYTES: usize = 48;

fn next_hop(hop: &Element) -> String {
    let parts = [
        ("to", ""),
        ("via", "via "),
        ("nh-local-interface", "via "),
        ("nh-table", "table "),
        ("mpls-label", ""),
    ];
    let mut text = String::with_capacity(HOP_BYTES);
    text += if hop.child("selected-next-hop").is_some() { ">" } else { "" };
    for (place, (word, part)) in
        parts.iter().filter_map(|(name, word)| Some((word, hop.child(name)?))).enumerate()
    {
        text.extend([if place > 0 { " " } else { "" }, word, part.text()]);
    }
    text
}

pub static ZONES: Layout =
    table(&outline(&["zones-information"]), "zones-security", "zone | interfaces | also", |zone| {
        let known = |it: &Element| {
            let name = it.name.trim_start_matches("zones-security-");
            matches!(
                name,
                "zonename"
                    | "interface-name"
                    | "interfaces"
                    | "interfaces-bound"
                    | "policy-configurable"
                    | "zone-id"
            )
        };
        let also = others(zone, known).replace("zones-security-", "");
        let rest = [joined(zone, "zones-security-interface-name", ", "), also];
        extended(one_row(zone, &["zones-security-zonename"]), rest)
    });

/// A field that is not known goes under `also`: it may turn the policy's meaning round.
pub static POLICIES: Layout = table(
    &POLICY_DETAIL,
    "policy-information",
    "order | name | state | source | destination | application | action | also",
    |policy| {
        const LISTS: [(&str, &str); 4] = [
            ("source-addresses", "address-name"),
            ("destination-addresses", "address-name"),
            ("applications", "application-name"),
            ("policy-action", "action-type"),
        ];
        const SHOWN: [&str; 3] = ["policy-sequence-number", "policy-name", "policy-state"];
        let mut also = Vec::new();
        for part in policy
            .children
            .iter()
            .filter(|it| !SHOWN.contains(&it.name) && !it.name.ends_with("policy-identifier"))
        {
            let listed = LISTS.iter().find(|(list, _)| *list == part.name).map(|(_, item)| *item);
            let is_plain = |it: &Element| {
                Some(it.name) == listed || (it.name.starts_with("policy-tcp-options") && it.text() == "No")
            };
            match others(part, is_plain) {
                _ if part.children.is_empty() && (part.name.ends_with('s') && part.text().is_empty()) => {}
                _ if part.children.is_empty() => also.push(leaf(part)),
                within if within.is_empty() => {}
                within => also.push(format!("{}({within})", part.name)),
            }
        }
        let lists =
            LISTS.map(|(list, item)| policy.child(list).map(|it| joined(it, item, ", ")).unwrap_or_default());
        extended(one_row(policy, &SHOWN), lists.into_iter().chain([also.join(" ")]))
    },
);

pub static FLOWS: Layout = table(
    &FLOW_SUMMARY,
    "flow-session",
    "session | policy | state | timeout | direction | source | port | destination | port | protocol | interface | packets | bytes",
    |session| {
        const WING: [&str; 9] = [
            "direction",
            "source-address",
            "source-port",
            "destination-address",
            "destination-port",
            "protocol",
            "interface-name",
            "pkt-cnt",
            "byte-cnt",
        ];
        // A cluster adds whether the session is active or the backup.
        let state = cells(session, &["sess-state", "session-state"]).join(" ");
        let head =
            [cells(session, &["session-identifier", "policy"]), vec![state], cells(session, &["timeout"])]
                .concat();
        session.all("flow-information").map(|wing| [head.clone(), cells(wing, &WING)].concat()).collect()
    },
);

pub static IKE: Layout =
    table(&IKE_DETAIL, "ike-security-associations", "index | peer | state | exchange", |sa| {
        one_row(sa, &["ike-sa-index", "ike-sa-remote-address", "ike-sa-state", "ike-sa-exchange-type"])
    });

pub static IPSEC: Layout = table(
    &IPSEC_DETAIL,
    "ipsec-security-associations-block",
    "index | direction | state | gateway | port | SPI | protocol | encryption | authentication | seconds left | monitor",
    |block| {
        const FIELDS: [&str; 8] = [
            "sa-remote-gateway",
            "sa-port",
            "sa-spi",
            "sa-protocol",
            "sa-esp-encryption-algorithm",
            "sa-hmac-algorithm",
            "sa-hard-lifetime",
            "sa-vpn-monitoring-state",
        ];
        let row = |sa: &Element| {
            let direction = sa.value("sa-direction").replace('<', "in").replace('>', "out");
            let head =
                vec![sa.value("sa-tunnel-index").into(), direction, block.value("sa-block-state").into()];
            [head, cells(sa, &FIELDS)].concat()
        };
        block
            .all("ipsec-security-associations")
            .filter(|sa| sa.child("sa-tunnel-index").is_some())
            .map(row)
            .collect()
    },
);

pub static CLUSTER: Layout = table(
    &outline(&["chassis-cluster-status"]),
    "redundancy-group",
    "group | failovers | node | priority | status | preempt | manual failover | monitor failures",
    |group| {
        const FIELDS: [&str; 6] = [
            "device-name",
            "device-priority",
            "redundancy-group-status",
            "preempt",
            "failover-mode",
            "monitor-failures",
        ];
        // The nodes' fields follow each other, with no element around each node.
        let nodes =
            group.all("device-stats").flat_map(|it| it.children.chunk_by(|_, next| next.name != FIELDS[0]));
        let row = |node: &[Element]| {
            let value = |name| node.iter().find(|it| it.name == name).map_or("", Element::text).to_owned();
            [
                cells(group, &["redundancy-group-id", "redundancy-group-failover-count"]),
                FIELDS.map(value).into(),
            ]
            .concat()
        };
        nodes.map(row).collect()
    },
);

fn cells(element: &Element, names: &[&str]) -> Vec<String> {
    names.iter().map(|name| element.value(name).into()).collect()
}

/// No row where the first field is missing: the element then has a shape that we don't know.
fn one_row(element: &Element, names: &[&str]) -> Rows {
    element.child(names[0]).map(|_| cells(element, names)).into_iter().collect()
}

fn extended(mut rows: Rows, more: impl IntoIterator<Item = String>) -> Rows {
    if let Some(row) = rows.first_mut() {
        row.extend(more);
    }
    rows
}

fn joined(parent: &Element, name: &str, separator: &str) -> String {
    parent.all(name).map(Element::text).collect::<Vec<_>>().join(separator)
}

/// The leaves that no column shows.
fn others(parent: &Element, is_shown: impl Fn(&Element) -> bool) -> String {
    let leaves = parent.descendants().filter(|it| it.children.is_empty() && !is_shown(it));
    leaves.map(leaf).filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" ")
}
