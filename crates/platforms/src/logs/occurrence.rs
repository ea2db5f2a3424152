//! The log entries that tell of a link or a session going up or down, in each system's words.

use std::sync::LazyLock;

use regex::Regex;

use super::{Entry, Severity};
use crate::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Link,
    Bgp,
    Ospf,
    Isis,
    Eigrp,
    Bfd,
    Ldp,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Occurrence<'a> {
    pub subject: Subject,
    /// The interface, or the peer.
    pub name: &'a str,
    pub is_up: bool,
}

/// Each has the group `name`, and the group `up` where it came up.
const FORMS: [(Subject, &str); 17] = [
    // IOS, EOS and IOS XR; NX-OS; Junos.
    (
        Subject::Link,
        r"%(?:PKT_INFRA-)?(?:LINK|LINEPROTO)-\d-(?:UPDOWN|CHANGED) ?: .*?Interface (?<name>[^\s,]+).*, changed state to (?:(?<up>[Uu]p)|[Dd]own|[Aa]dministratively|lowerlayerdown|notpresent)",
    ),
    (Subject::Link, r"%ETHPORT-\d-IF_(?:(?<up>UP)|DOWN\w*): Interface (?<name>[^\s,]+)"),
    (Subject::Link, r"SNMP_TRAP_LINK_(?:(?<up>UP)|DOWN): .*ifName (?<name>\S+)"),
    // IOS, IOS XR, NX-OS and FRR; EOS; Junos.
    (
        Subject::Bgp,
        r"%(?:(?:ROUTING-)?BGP-\d-)?ADJCHANGE\w* ?: .*?neighbor (?<name>[^\s(]+).*? (?:(?<up>Up)|Down)\b",
    ),
    (
        Subject::Bgp,
        r"%BGP-\d-ADJCHANGE: peer (?<name>[^\s+]+) .*(?:old state Established|new state (?<up>Established))",
    ),
    (
        Subject::Bgp,
        r"RPD_BGP_NEIGHBOR_STATE_CHANGED: BGP peer (?<name>[^\s+]+) .*changed state from (?:Established|\S+ to (?<up>Established))",
    ),
    // IOS, IOS XR and NX-OS; EOS; Junos; FRR.
    (
        Subject::Ospf,
        r"%(?:ROUTING-)?OSPF\w*-\d-ADJCH\w+ ?: .*?Nbr (?<name>[\d.]+) .*(?:to|went) (?:(?<up>FULL)|DOWN)",
    ),
    (Subject::Ospf, r"%OSPF3?-\d-OSPF3?_ADJACENCY_(?:(?<up>ESTABLISHED)|TEARDOWN): NGB (?<name>[\d.]+)"),
    (Subject::Ospf, r"RPD_OSPF_NBR(?:(?<up>UP)|DOWN): OSPF neighbor (?<name>\S+) .*(?:from Full|to Full)"),
    (Subject::Ospf, r"AdjChg: Nbr (?<name>[\d.]+).*?: (?:Full -> |\S+ -> (?<up>Full))"),
    // IOS and IOS XR; FRR; Junos.
    (
        Subject::Isis,
        r"%(?:CLNS|ROUTING-ISIS)-\d-ADJCHANGE ?: .*?Adjacency to (?<name>\S+) .*? (?:(?<up>Up)|Down)\b",
    ),
    (Subject::Isis, r"%ADJCHANGE: Adjacency to (?<name>\S+) .*changed from (?:Up|\S+ to (?<up>Up))"),
    (Subject::Isis, r"RPD_ISIS_ADJ(?:(?<up>UP)|DOWN): .*adjacency to (?<name>\S+)"),
    (Subject::Eigrp, r"%DUAL-\d-NBRCHANGE: .*Neighbor (?<name>\S+) .*? is (?:(?<up>up)|down)"),
    (Subject::Bfd, r"%L2-BFD-\d-SESSION_STATE_(?:(?<up>UP)|DOWN) ?: .*neighbor (?<name>\S+)"),
    (Subject::Bfd, r"BFDD_TRAP_\w+_STATE_(?:(?<up>UP)|DOWN): .*peer addr: (?<name>[^\s,]+)"),
    (
        Subject::Ldp,
        r"%(?:LDP-\d-NBRCHG|ROUTING-LDP-\d-NBR_CHANGE) ?: .*?Neighbor (?<name>[\d.]+).*? (?:(?<up>UP)|DOWN)\b",
    ),
];

impl<'a> Entry<'a> {
    pub fn occurrence(&self) -> Option<Occurrence<'a>> {
        static PATTERNS: LazyLock<Vec<(Subject, Regex)>> =
            LazyLock::new(|| FORMS.iter().map(|(subject, form)| (*subject, regex(form))).collect());
        // A logged command may quote anything.
        let line = self.text.lines().next().filter(|_| self.echo().is_none())?;
        let (subject, found) =
            PATTERNS.iter().find_map(|(subject, form)| Some((*subject, form.captures(line)?)))?;
        Some(Occurrence { subject, name: found.name("name")?.as_str(), is_up: found.name("up").is_some() })
    }

    /// Whether it tells of trouble, or of a change of roles that its system logs as a mere notice.
    pub fn is_notable(&self) -> bool {
        static ROLES: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"%(?:SYS-5-(?:RESTART|RELOAD)|(?:HSRP|VRRP|GLBP)\w*-\d-STATE|SPANTREE-\d-ROOTCHANGE|EC-5-(?:UN)?BUNDLE)",
            )
        });
        let is_trouble = self.severity.is_some_and(|severity| severity <= Severity::Warning);
        self.echo().is_none() && (is_trouble || ROLES.is_match(self.text))
    }
}
