//! The lines that are known to be configuration. EOS runs an exec command at once in any mode, a
//! configuration session too, so only these lines are sent before a change is approved.

use crate::change::Lines;

/// No exec command starts with one of these words.
const KEYWORDS: &str = "action address-family advertise aggregate-address area arp auto-cost bfd bgp \
    channel-group class class-map continue counters default-information deny description distance \
    domain-id dual-primary encapsulation errdisable evpn flowcontrol graceful-restart heartbeat-interval \
    hostname identifier interface is-type isis lacp link lldp load-interval local-interface \
    log-adjacency-changes management match max-lsa maximum-paths mlag mtu name neighbor net network ospfv3 \
    passive-interface peer-address peer-link permit police policy-map port-channel priority-flow-control \
    protocol qos radius-server rd redistribute reload-delay remark route-map route-target router router-id \
    seq service-policy set sflow shutdown snmp snmp-server spanning-tree speed state statistics \
    storm-control switchport tacacs-server timers transceiver trunk username vlan vlan-aware-bundle vrf vrrp \
    vxlan";

/// First words that an exec command has too, or may have, with the second words that are configuration.
const PAIRS: [(&str, &str); 13] = [
    ("aaa", "accounting authentication authorization group root"),
    ("clock", "timezone"),
    ("dns", "domain"),
    ("enable", "password secret"),
    (
        "ip",
        "access-group access-list address as-path community-list domain extcommunity-list helper-address \
         large-community-list name-server ospf prefix-list proxy-arp radius route routing tacacs virtual-router",
    ),
    ("ipv6", "access-group access-list address enable nd ospf prefix-list route router unicast-routing"),
    ("logging", "buffered console event format host monitor source-interface trap vrf"),
    ("mac", "access-group access-list address-table"),
    ("monitor", "session"),
    ("mpls", "ip ldp"),
    ("ntp", "authenticate authentication-key local-interface serve server source trusted-key"),
    ("pim", "ipv4 ipv6"),
    ("service", "routing"),
];

/// The short forms that everyone types, of which no exec command starts with any.
const ABBREVIATIONS: [&str; 3] = ["desc", "int", "shut"];

/// The place of the first line that is not known to be configuration on a device that is so configured.
pub fn first_unknown(lines: &Lines, running: &str) -> Option<usize> {
    let aliases: Vec<&str> =
        running.lines().filter_map(|line| line.strip_prefix("alias ")?.split(' ').next()).collect();
    // An alias in quotes is a regular expression, and could stand for any line.
    let may_be_an_alias = |line: &str| {
        let first = line.split(' ').next().unwrap_or_default();
        aliases.iter().any(|alias| alias.starts_with('"') || alias.eq_ignore_ascii_case(first))
    };
    lines.iter().position(|line| line != "exit" && (may_be_an_alias(line) || !is_configuration(line)))
}

fn is_configuration(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let mut words = line.split_whitespace().peekable();
    words.next_if(|word| matches!(*word, "no" | "default"));
    // The sequence number of an access list's entry.
    let is_numbered = words.next_if(|word| word.parse::<u32>().is_ok()).is_some();
    let Some(first) = words.next() else { return is_numbered };
    let second = words.next().unwrap_or_default();
    // These would pipe or redirect a command's output.
    if line.contains(['|', '>']) && first != "description" {
        return false;
    }
    let is_in = |word, list: &str| list.split_whitespace().any(|known| known == word);
    is_in(first, KEYWORDS)
        || ABBREVIATIONS.contains(&first)
        || PAIRS.iter().any(|(keyword, seconds)| *keyword == first && is_in(second, seconds))
}

#[cfg(test)]
mod tests {

    use super::*;

    fn unknown(text: &str, running: &str) -> Option<usize> {
        first_unknown(&crate::testing::lines(crate::known::EOS, &[text.into()]).unwrap(), running)
    }

    #[test]
    fn everyday_lines_are_known_and_others_are_not() {
        let everyday = "int Ethernet1\n desc x\n no shut\n ip address 10.0.0.1/31\n exit\nip access-list A\n \
                        10 permit ip any any\n no 20\nrouter bgp 1\n neighbor 10.0.0.0 remote-as 2\ndefault interface Et2";
        assert_eq!(unknown(everyday, ""), None);
        for line in [
            "routing-context vrf red",
            "dot1x re-authenticate",
            "event-monitor sync",
            "ip",
            "rou x",
            "no",
            "vlan 1 | x",
        ] {
            assert_eq!(unknown(&format!("hostname x\n{line}"), ""), Some(1), "{line}");
        }
    }

    #[test]
    fn a_line_that_an_alias_of_the_device_may_replace_is_not_known() {
        assert_eq!(unknown("hostname x\nvlan 10", "alias wr write\nalias vlan reload now"), Some(1));
        assert_eq!(unknown("hostname x", "alias \"h.*\" reload now"), Some(0));
    }

    #[test]
    fn no_known_word_is_short_for_a_command_that_is_refused() {
        let forbidden = super::super::change::PROCEDURE.forbidden.iter().flat_map(|it| it.starts.split(", "));
        for command in forbidden.filter(|it| *it != "management package") {
            let mut known = KEYWORDS.split_whitespace().chain(ABBREVIATIONS);
            assert_eq!(known.find(|word| command.starts_with(word)), None, "{command}");
        }
    }
}
