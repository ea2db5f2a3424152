//! The named reads: each a fixed request, with the caller's values checked.

use std::fmt;
use std::net::IpAddr;

use netsextant_model::names::excerpt;
use netsextant_model::xml::Tag;
use serde::{Deserialize, Serialize};

use super::{Layout, columns};
use crate::Read;

/// In the caller's own words.
pub enum Question {
    SystemInfo,
    Alarms,
    Interfaces { name: Option<String>, detail: bool },
    Routes { destination: Option<String>, table: Option<String> },
    Zones { zone: Option<String> },
    Policies { from_zone: Option<String>, to_zone: Option<String>, name: Option<String>, detail: bool },
    Flows(Flows),
    IkeSas { peer: Option<String>, detail: bool },
    IpsecSas { index: Option<String>, detail: bool },
    ClusterStatus { group: Option<String> },
}

pub struct Flows {
    pub source_prefix: Option<String>,
    pub destination_prefix: Option<String>,
    pub source_port: Option<String>,
    pub destination_port: Option<String>,
    pub protocol: Option<String>,
    pub summary: bool,
}

/// One request of a question.
pub struct Part {
    /// Where there are several.
    pub title: Option<&'static str>,
    pub read: Read,
    pub layout: &'static Layout,
}

/// Without an index, the request that clears one SA would clear them all.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SaIndex(std::num::NonZeroU32);

impl SaIndex {
    pub fn parse(text: &str) -> Result<Self, String> {
        let cause = "`index` must be a number from 1 to 4294967295, as get_ipsec_sas shows it";
        text.trim().parse().map(Self).map_err(|_| cause.into())
    }
}

impl fmt::Display for SaIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Question {
    pub fn tool(&self) -> &'static str {
        match self {
            Self::SystemInfo => "get_system_info",
            Self::Alarms => "get_alarms",
            Self::Interfaces { .. } => "get_interfaces",
            Self::Routes { .. } => "get_routes",
            Self::Zones { .. } => "get_security_zones",
            Self::Policies { .. } => "get_security_policies",
            Self::Flows(_) => "get_flow_sessions",
            Self::IkeSas { .. } => "get_ike_sas",
            Self::IpsecSas { .. } => "get_ipsec_sas",
            Self::ClusterStatus { .. } => "get_cluster_status",
        }
    }

    pub fn parts(&self) -> Result<Vec<Part>, String> {
        let rpc = |name, command: &str| Rpc { tag: Tag::new(name), command: format!("show {command}") };
        let titled = |title, rpc: Rpc, layout| Part { title: Some(title), ..rpc.shown_as(layout) };
        let either = |detail: &bool, whole, brief| if *detail { whole } else { brief };
        Ok(vec![match self {
            Self::SystemInfo => {
                return Ok(vec![
                    titled("system", rpc("get-system-information", "system information"), &columns::SYSTEM),
                    titled("uptime", rpc("get-system-uptime-information", "system uptime"), &columns::SYSTEM),
                ]);
            }
            Self::Alarms => {
                return Ok(vec![
                    titled(
                        "system alarms",
                        rpc("get-system-alarm-information", "system alarms"),
                        &columns::ALARMS,
                    ),
                    titled(
                        "chassis alarms",
                        rpc("get-alarm-information", "chassis alarms"),
                        &columns::ALARMS,
                    ),
                ]);
            }
            Self::Interfaces { name, detail } => rpc("get-interface-information", "interfaces")
                .with("interface-name", "", checked("interface", name, WORD)?)
                .flag("terse", !detail)
                .shown_as(either(detail, &columns::INTERFACE_DETAIL, &columns::INTERFACES)),
            Self::Routes { destination, table } => rpc("get-route-information", "route")
                .with("destination", "", checked("destination", destination, PREFIX)?)
                .with("table", "table ", checked("table", table, WORD)?)
                .shown_as(&columns::ROUTES),
            Self::Zones { zone } => rpc("get-zones-information", "security zones")
                .with("get-zones-named-information", "", checked("zone", zone, WORD)?)
                .shown_as(&columns::ZONES),
            Self::Policies { from_zone, to_zone, name, detail } => {
                rpc("get-firewall-policies", "security policies")
                    .with("from-zone", "from-zone ", checked("from_zone", from_zone, WORD)?)
                    .with("to-zone", "to-zone ", checked("to_zone", to_zone, WORD)?)
                    .with("policy-name", "policy-name ", checked("policy_name", name, WORD)?)
                    .flag("detail", *detail)
                    .shown_as(either(detail, &columns::POLICY_DETAIL, &columns::POLICIES))
            }
            Self::Flows(flows) => rpc("get-flow-session-information", "security flow session")
                .with(
                    "source-prefix",
                    "source-prefix ",
                    checked("source_prefix", &flows.source_prefix, PREFIX)?,
                )
                .with(
                    "destination-prefix",
                    "destination-prefix ",
                    checked("destination_prefix", &flows.destination_prefix, PREFIX)?,
                )
                .with("source-port", "source-port ", checked("source_port", &flows.source_port, PORT)?)
                .with(
                    "destination-port",
                    "destination-port ",
                    checked("destination_port", &flows.destination_port, PORT)?,
                )
                .with(
                    "protocol",
                    "protocol ",
                    checked("protocol", &flows.protocol.as_ref().map(|it| it.to_lowercase()), WORD)?,
                )
                .flag("summary", flows.summary)
                .shown_as(either(&flows.summary, &columns::FLOW_SUMMARY, &columns::FLOWS)),
            Self::IkeSas { peer, detail } => {
                rpc("get-ike-security-associations-information", "security ike security-associations")
                    .with("peer-address", "", checked("peer_address", peer, ADDRESS)?)
                    .flag("detail", *detail)
                    .shown_as(either(detail, &columns::IKE_DETAIL, &columns::IKE))
            }
            Self::IpsecSas { index, detail } => {
                let index = index.as_deref().map(SaIndex::parse).transpose()?.map(|index| index.to_string());
                // Asked for one index, Junos gives the detail.
                let layout = either(&(*detail || index.is_some()), &columns::IPSEC_DETAIL, &columns::IPSEC);
                rpc("get-security-associations-information", "security ipsec security-associations")
                    .with("show-index-ipsec-security-association", "index ", index)
                    .flag("detail", *detail)
                    .shown_as(layout)
            }
            Self::ClusterStatus { group } => rpc("get-chassis-cluster-status", "chassis cluster status")
                .with("redundancy-group", "redundancy-group ", checked("redundancy_group", group, GROUP)?)
                .shown_as(&columns::CLUSTER),
        }])
    }
}

/// A request, beside the CLI's words for it: those are what is audited, and what `deny_commands` sees.
struct Rpc {
    tag: Tag,
    command: String,
}

impl Rpc {
    fn with(self, element: &'static str, keyword: &str, value: Option<String>) -> Self {
        let Some(value) = value else { return self };
        Self { tag: self.tag.value(element, &value), command: format!("{} {keyword}{value}", self.command) }
    }

    fn flag(self, name: &'static str, is_set: bool) -> Self {
        if is_set {
            Self { tag: self.tag.flag(name), command: format!("{} {name}", self.command) }
        } else {
            self
        }
    }

    fn shown_as(self, layout: &'static Layout) -> Part {
        Part { title: None, read: Read::of_rpc(self.tag, self.command), layout }
    }
}

/// What a value must be, and the test of that.
type Rule = (&'static str, fn(&str) -> bool);

const WORD: Rule = ("one name, of letters, digits and `-_./:*`", |text| {
    (1..=128).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:*".contains(c))
});
const ADDRESS: Rule = ("an IP address", |text| text.parse::<IpAddr>().is_ok());
/// Junos would look a name up in DNS.
const PREFIX: Rule = ("an IP address or a prefix, such as 10.1.0.0/16", |text| {
    let (address, length) = text.split_once('/').unwrap_or((text, "0"));
    let longest = address.parse().map(|address: IpAddr| if address.is_ipv4() { 32 } else { 128 });
    longest.is_ok_and(|longest| length.parse::<u8>().is_ok_and(|length| length <= longest))
});
const PORT: Rule = ("a number from 1 to 65535", |text| text.parse::<u16>().is_ok_and(|port| port > 0));
const GROUP: Rule = ("a number from 0 to 255", |text| text.parse::<u8>().is_ok());

fn checked(argument: &str, value: &Option<String>, (what, holds): Rule) -> Result<Option<String>, String> {
    match value.as_deref().map(str::trim) {
        Some(text) if !holds(text) => {
            Err(format!("`{argument}` must be {what}, not `{}`", excerpt(text, 60)))
        }
        text => Ok(text.map(String::from)),
    }
}
