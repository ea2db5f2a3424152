//! The operational requests of a lone firewall with one tunnel. Arguments narrow only a few of them.

use jiff::Timestamp;
use roxmltree::Node;
use wildmatch::WildMatch;

use super::requests::value;
use super::{Database, element, leaves};
use crate::Device;
use crate::model::Port;
use crate::state::{Interface, junos};

const TUNNEL: &str = "131073";
const PEER: &str = "10.9.0.77";

pub fn answer(device: &Device, database: &mut Database, request: Node) -> Option<String> {
    let flat = |name: &str, fields: &[(&str, &str)]| element(name, &leaves(fields));
    let each_port = |print: &dyn Fn(&Port) -> String| device.ports.iter().map(print).collect::<String>();
    Some(match request.tag_name().name() {
        "get-system-information" => flat(
            "system-information",
            &[
                ("hardware-model", "vsrx"),
                ("os-name", "junos-es"),
                ("os-version", "22.4R3.25"),
                ("host-name", &device.name),
            ],
        ),
        "get-system-uptime-information" => {
            let time =
                |name, time: Timestamp| flat(name, &[("date-time", &time.strftime("%F %T UTC").to_string())]);
            let times = time("current-time", Timestamp::now())
                + &time("last-configured-time", database.commits[0].time);
            element("system-uptime-information", &times)
        }
        "get-system-alarm-information" | "get-alarm-information" => {
            element("alarm-information", &element("alarm-summary", "<no-active-alarms/>\n"))
        }
        "get-interface-information" => {
            let wanted =
                WildMatch::new(value(request, "interface-name").unwrap_or("*").trim_end_matches(".0"));
            let interfaces = device.interfaces().into_iter().filter(|it| wanted.matches(&it.name));
            let terse = |it: Interface| {
                let state = if it.is_up { "up" } else { "down" };
                let states =
                    |name: &str| leaves(&[("name", name), ("admin-status", "up"), ("oper-status", state)]);
                let family = it.address.map(|(address, length)| {
                    let address = flat("interface-address", &[("ifa-local", &format!("{address}/{length}"))]);
                    element("address-family", &(leaves(&[("address-family-name", "inet")]) + &address))
                });
                let unit = states(&format!("{}.0", it.name)) + &family.unwrap_or_default();
                element("physical-interface", &(states(&it.name) + &element("logical-interface", &unit)))
            };
            element("interface-information", &interfaces.map(terse).collect::<String>())
        }
        "get-route-information" => {
            let is_wanted = value(request, "table").is_none_or(|table| table == "inet.0");
            let table = junos::route_table(device, value(request, "destination").unwrap_or_default())?;
            element("route-information", if is_wanted { &table } else { "" })
        }
        "get-zones-information" => {
            let ports =
                each_port(&|port| leaves(&[("zones-security-interface-name", &format!("{}.0", port.name))]));
            let zone = leaves(&[("zones-security-zonename", "trust"), ("zones-security-send-reset", "Off")]);
            element(
                "zones-information",
                &element("zones-security", &(zone + &element("zones-security-interfaces", &ports))),
            )
        }
        "get-firewall-policies" => {
            let any = |list: &str, item: &str, field: &str| element(list, &flat(item, &[(field, "any")]));
            let policy = leaves(&[
                ("policy-name", "default-permit"),
                ("policy-state", "enabled"),
                ("policy-sequence-number", "1"),
            ]) + &any("source-addresses", "source-address", "address-name")
                + &any("destination-addresses", "destination-address", "address-name")
                + &any("applications", "application", "application-name")
                + &flat("policy-action", &[("action-type", "permit")]);
            let zones = flat(
                "context-information",
                &[("source-zone-name", "trust"), ("destination-zone-name", "trust")],
            );
            let context = zones + &element("policies", &element("policy-information", &policy));
            element("security-policies", &element("security-context", &context))
        }
        "get-flow-session-information" => {
            flat("flow-session-information", &[("displayed-session-count", "0")])
        }
        "get-ike-security-associations-information" => element(
            "ike-security-associations-information",
            &flat(
                "ike-security-associations",
                &[
                    ("ike-sa-remote-address", PEER),
                    ("ike-sa-index", "431053"),
                    ("ike-sa-state", "UP"),
                    ("ike-sa-exchange-type", "IKEv2"),
                ],
            ),
        ),
        "get-security-associations-information" => {
            let sas = [("<", 0x9b27_ba00), (">", 0x7097_3f00)].map(|(direction, spi): (_, u32)| {
                let spi = format!("{:x}", spi + database.rekeyed);
                let fields = [
                    ("sa-direction", direction),
                    ("sa-tunnel-index", TUNNEL),
                    ("sa-spi", &spi),
                    ("sa-remote-gateway", PEER),
                ];
                flat("ipsec-security-associations", &fields)
            });
            let block = element(
                "ipsec-security-associations-block",
                &(leaves(&[("sa-block-state", "up")]) + &sas.concat()),
            );
            element(
                "ipsec-security-associations-information",
                &(leaves(&[("total-active-tunnels", "1")]) + &block),
            )
        }
        "clear-ipsec-security-association" => {
            database.rekeyed += u32::from(value(request, "index").is_none_or(|index| index == TUNNEL));
            String::new()
        }
        "get-chassis-cluster-status" => format!(
            "<xnm:error xmlns:xnm=\"http://xml.juniper.net/xnm/1.1/xnm\">\n{}</xnm:error>\n",
            leaves(&[("message", "error: Chassis cluster is not enabled")])
        ),
        _ => return None,
    })
}
