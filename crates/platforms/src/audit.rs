//! Faults that a configuration of Cisco's kind, or FRR's, shows by itself.

use std::collections::{HashMap, HashSet};

use netsextant_model::names::excerpt;
use netsextant_model::state::{ConfigAudit, DEFAULT_VRF, Key, OspfKey, Reference};

use crate::state::stanzas::{Stanza, stanzas};

const ROUTE_MAP: &str = "route map";
const PREFIX_LIST: &str = "prefix list";
const ACCESS_LIST: &str = "access list";
const AS_PATH_LIST: &str = "AS path list";
const COMMUNITY_LIST: &str = "community list";
const MOST_LINE_CHARS: usize = 120;

/// What a running configuration shows.
pub fn of_running(text: &str) -> ConfigAudit {
    let all = stanzas(text);
    ConfigAudit {
        undefined: undefined(&all),
        networks: networks(&all),
        ospf_keys: ospf_keys(&all),
        isis_keys: isis_keys(&all),
        routed_interfaces: routed_interfaces(&all),
        ..ConfigAudit::default()
    }
}

fn definition<'a>(heading: &[&'a str]) -> Option<(&'static str, &'a str)> {
    let named = |words: &[&'a str]| {
        words.iter().copied().find(|it| !matches!(*it, "standard" | "extended" | "expanded" | "regexp"))
    };
    match heading {
        ["route-map", name, ..] => Some((ROUTE_MAP, name)),
        [_, "prefix-list", name, ..] => Some((PREFIX_LIST, name)),
        [_, "as-path", "access-list", name, ..] => Some((AS_PATH_LIST, name)),
        [_, "community-list", words @ ..] => Some((COMMUNITY_LIST, named(words)?)),
        ["access-list", words @ ..] | [_, "access-list", words @ ..] => Some((ACCESS_LIST, named(words)?)),
        _ => None,
    }
}

/// The kind of thing that a line refers to, and the names.
fn references<'a>(words: &'a [&'a str]) -> Option<(&'static str, &'a [&'a str])> {
    let after =
        |keyword: &str| words.iter().position(|it| *it == keyword).and_then(|at| words.get(at + 1..at + 2));
    match words {
        ["no" | "set" | "description" | "remark", ..] | ["neighbor", _, "description", ..] => None,
        ["bgp", "route-map" | "missing-policy", ..] | ["access-group", "mode", ..] => None,
        // On NX-OS that names a route map.
        [_, "igmp" | "mld", "access-group", ..] => None,
        ["access-class", "ingress" | "egress", _] => Some((ACCESS_LIST, &words[2..])),
        ["match", _, "address" | "next-hop", "prefix-list", names @ ..] => Some((PREFIX_LIST, names)),
        ["match", "ip" | "ipv6", "address", "access-list", names @ ..] => Some((ACCESS_LIST, names)),
        ["match", _, "address", "prefix-len" | "resolved-next-hop" | "dynamic", ..] => None,
        ["match", "ip" | "ipv6", "address", names @ ..] => Some((ACCESS_LIST, names)),
        ["match", "as-path", _] => Some((AS_PATH_LIST, &words[2..])),
        ["match", "community", _] | ["match", "community", _, "exact-match"] => {
            Some((COMMUNITY_LIST, &words[2..3]))
        }
        ["match", ..] | [_, "access-group", "common", ..] => None,
        ["neighbor", _, "filter-list", ..] | ["filter-list", ..] => {
            Some((AS_PATH_LIST, after("filter-list")?))
        }
        ["neighbor", _, "distribute-list", ..] => Some((ACCESS_LIST, after("distribute-list")?)),
        _ => [("route-map", ROUTE_MAP), ("prefix-list", PREFIX_LIST), ("access-group", ACCESS_LIST)]
            .into_iter()
            .chain([("traffic-filter", ACCESS_LIST), ("access-class", ACCESS_LIST)])
            .find_map(|(keyword, kind)| Some((kind, after(keyword)?))),
    }
}

fn undefined(all: &[Stanza]) -> Vec<Reference> {
    let defined: HashSet<(&str, &str)> = all.iter().filter_map(|it| definition(&it.heading)).collect();
    let (mut used_maps, mut found) = (HashSet::<&str>::new(), Vec::new());
    // A route map that nothing uses can do no harm, so those come last, when it is known which are used.
    let is_of = |stanza: &&Stanza, kinds: &[&str]| kinds.contains(&stanza.heading[0]);
    let users = all.iter().filter(|it| is_of(it, &["router", "interface", "line", "vrf"]));
    for stanza in users.chain(all.iter().filter(|it| is_of(it, &["route-map"]))) {
        if stanza.heading[0] == "route-map" && !stanza.heading.get(1).is_some_and(|it| used_maps.contains(it))
        {
            continue;
        }
        for words in &stanza.lines {
            let Some((kind, names)) = references(words) else { continue };
            used_maps.extend(names.iter().filter(|_| kind == ROUTE_MAP));
            // A name that was taken for a secret can't be compared.
            let is_undefined = |name: &&&str| !defined.contains(&(kind, **name)) && !name.starts_with('[');
            found.extend(names.iter().filter(is_undefined).map(|name| Reference {
                kind: kind.into(),
                name: excerpt(name, MOST_LINE_CHARS),
                line: line_of(stanza, words),
            }));
        }
    }
    found
}

fn line_of(stanza: &Stanza, words: &[&str]) -> String {
    let line = [stanza.heading.join(" "), words.join(" ")].join(": ");
    excerpt(line.trim_end_matches(": "), MOST_LINE_CHARS)
}

fn networks(all: &[Stanza]) -> Vec<(String, ipnet::IpNet)> {
    let mut found = Vec::new();
    for stanza in all.iter().filter(|it| it.heading.starts_with(&["router", "bgp"])) {
        let outer = if let [.., "vrf", name] = stanza.heading[..] { name } else { DEFAULT_VRF };
        let mut vrf = outer;
        for words in &stanza.lines {
            let prefix = match words[..] {
                ["vrf", name] | ["address-family", .., "vrf", name] => {
                    vrf = name;
                    None
                }
                ["exit-address-family"] => {
                    vrf = outer;
                    None
                }
                ["network", address, "mask", mask, ..] => address
                    .parse()
                    .ok()
                    .zip(mask.parse().ok())
                    .and_then(|(address, mask)| ipnet::IpNet::with_netmask(address, mask).ok()),
                ["network", prefix, ..] => prefix.parse().ok(),
                _ => None,
            };
            found.extend(prefix.map(|it| (vrf.to_owned(), it)));
        }
    }
    found
}

fn routed_interfaces(all: &[Stanza]) -> Vec<(String, String)> {
    let is_routing = |words: &&Vec<&str>| {
        matches!(
            words[..],
            ["ip" | "ipv6", "address" | "router", ..] | [_, "ospf" | "ospf6", "area" | "passive", ..]
        )
    };
    let routed = |stanza: &Stanza| {
        let ["interface", name, ..] = stanza.heading[..] else { return None };
        Some((name.to_owned(), excerpt(&stanza.lines.iter().find(is_routing)?.join(" "), MOST_LINE_CHARS)))
    };
    all.iter().filter_map(routed).collect()
}

fn isis_keys(all: &[Stanza]) -> Vec<(String, Key)> {
    let key = |words: &Vec<&str>| match words[..] {
        ["isis", "password", "md5" | "clear", key] | ["isis", "password", key] => Some(Key::of(key)),
        ["isis", "password", ..] | ["isis", "authentication", "key" | "key-chain", ..] => Some(Key::Opaque),
        _ => None,
    };
    let of_interface = |stanza: &Stanza| {
        let ["interface", name, ..] = stanza.heading[..] else { return None };
        Some((name.to_owned(), stanza.lines.iter().find_map(key)?))
    };
    all.iter().filter_map(of_interface).collect()
}

fn ospf_keys(all: &[Stanza]) -> Vec<OspfKey> {
    let mut found = Vec::new();
    for stanza in all {
        let ["interface", interface, ..] = stanza.heading[..] else { continue };
        // A key chain takes the place of these keys.
        if stanza.lines.iter().any(|words| words.starts_with(&["ip", "ospf", "authentication", "key-chain"]))
        {
            continue;
        }
        for words in &stanza.lines {
            let (id, key) = match &words[..] {
                ["ip", "ospf", "message-digest-key", id, _, key @ ..] => (id.parse().ok(), key),
                ["ip", "ospf", "authentication-key", key @ ..] => (None, key),
                _ => continue,
            };
            found.push(OspfKey { interface: interface.into(), id, key: Key::of(&key.join(" ")) });
        }
    }
    found
}

/// What devices write by themselves, or write differently when they save.
const NOT_COMPARED: &[&str] = &[
    // FRR prints what the kernel says of this.
    "mpls enable",
    "Building configuration",
    "Current configuration",
    "Using ",
    "Uncompressed ",
    "end",
    "exit",
    "version ",
    "boot ",
    "license ",
    "crypto pki certificate",
    "ntp clock-period",
    "vdc ",
    "frr ",
    "service integrated",
    "no service integrated",
    "hostname ",
    "domainname",
    "log ",
    "ip forwarding",
    "ipv6 forwarding",
    "no ip forwarding",
    "no ipv6 forwarding",
    "line vty",
    "address-family ",
    "snmp-server user ",
    "Load for ",
    "Time source ",
];

struct Statement<'a> {
    stanza: &'a Stanza<'a>,
    /// Empty for the heading itself.
    words: &'a [&'a str],
}

impl Statement<'_> {
    fn own_words(&self) -> &[&str] {
        if self.words.is_empty() { &self.stanza.heading } else { self.words }
    }
}

fn statements<'a>(all: &'a [Stanza]) -> Vec<Statement<'a>> {
    let is_compared = |words: &[&str]| {
        let line = words.join(" ");
        !NOT_COMPARED.iter().any(|start| line.starts_with(start))
    };
    let mut found = Vec::new();
    for stanza in all.iter().filter(|it| is_compared(&it.heading) || it.heading[0] == "line") {
        // FRR keeps the heading of an interface that has no setting left.
        let is_a_setting = !matches!(stanza.heading[0], "interface" | "vrf" | "line");
        found.extend(is_a_setting.then_some(Statement { stanza, words: &[] }));
        found.extend(
            stanza.lines.iter().filter(|it| is_compared(it)).map(|words| Statement { stanza, words }),
        );
    }
    found
}

/// The statements of `one` that are left when each of `other` has taken away its equal.
fn without<'a, 'b>(
    one: &'b [Statement<'a>],
    other: &[Statement],
    key: fn(&Statement) -> String,
) -> Vec<&'b Statement<'a>> {
    let mut counts = HashMap::<String, usize>::new();
    other.iter().for_each(|it| *counts.entry(key(it)).or_default() += 1);
    let is_left = |it: &&Statement| {
        counts.get_mut(&key(it)).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
    };
    one.iter().filter(is_left).collect()
}

/// The lines that only the running configuration has, and those that only the saved one has.
pub type Comparison = fn(&str, &str) -> [Vec<String>; 2];

/// For a saved configuration that the device itself has written.
pub fn compare_exactly(running: &str, saved: &str) -> [Vec<String>; 2] {
    let (running, saved) = (stanzas(running), stanzas(saved));
    let (running, saved) = (statements(&running), statements(&saved));
    let key = |it: &Statement| format!("{:?} {:?}", it.stanza.heading, it.words);
    [without(&running, &saved, key), without(&saved, &running, key)]
        .map(|left| left.into_iter().map(|it| line_of(it.stanza, it.words)).collect())
}

/// For a file that may have been typed. That may state defaults, shorten words, and leave out what the device fills in.
pub(crate) fn compare_with_typed(running: &str, saved: &str) -> [Vec<String>; 2] {
    /// Past this many unequal lines, looking for short forms would take too long.
    const MOST_COMPARED: usize = 2000;
    let (running, saved) = (stanzas(running), stanzas(saved));
    let (running, saved) = (statements(&running), statements(&saved));
    let key = |it: &Statement| {
        // Sequence numbers are filled in, and an area may be written as a number or as an address.
        let words = it.own_words();
        let is_sequence =
            |at: usize| words[at] == "seq" || at.checked_sub(1).is_some_and(|before| words[before] == "seq");
        let kept =
            (0..words.len()).filter(|at| !is_sequence(*at)).map(|at| words[at].trim_start_matches("0.0.0."));
        kept.collect::<Vec<_>>().join(" ").to_lowercase()
    };
    let typed: Vec<String> =
        without(&saved, &running, key).into_iter().take(MOST_COMPARED).map(key).collect();
    let is_short_for = |short: &str, full: &str| {
        let mut words = full.split(' ');
        let fits = |word: &str, whole: &str| {
            whole == word || (word.starts_with(char::is_alphabetic) && whole.starts_with(word))
        };
        short.split(' ').all(|word| words.any(|whole| fits(word, whole)))
    };
    // FRR prints `neighbor X bfd profile NAME` as two lines.
    let implied: HashSet<String> = saved
        .iter()
        .filter_map(|it| Some(key(it).split_once(" bfd profile ")?.0.to_owned() + " bfd"))
        .collect();
    let unsaved = without(&running, &saved, key).into_iter().filter(|it| {
        let full = key(it);
        !implied.contains(&full)
            && !typed.iter().any(|short| is_short_for(short, &full) || is_short_for(&full, short))
    });
    [unsaved.map(|it| line_of(it.stanza, it.words)).collect(), Vec::new()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_used_and_not_defined_is_found() {
        let config = "ip prefix-list KNOWN seq 5 permit 10.0.0.0/8\nip access-list extended EDGE\n permit ip any any\n\
            route-map IN permit 10\n match ip address prefix-list KNOWN LOST\nroute-map SPARE permit 10\n match as-path 7\n\
            interface Gi1\n description route-map none\n ip access-group EDGE in\n ip access-group EGDE out\n\
            interface Gi2\n access-group mode prefer port\n ip igmp access-group IN\nline default\n access-class ingress EDGE\n\
            router bgp 2\n bgp route-map priority\n bgp missing-policy include prefix-list sub-route-map direction in action deny\n\
            router bgp 1\n neighbor 10.0.0.2 route-map IN in\n neighbor 10.0.0.2 route-map OUT out\n";
        let found: Vec<String> =
            of_running(config).undefined.iter().map(|it| format!("{} {}", it.kind, it.name)).collect();
        assert_eq!(found, ["access list EGDE", "route map OUT", "prefix list LOST"]);
    }

    #[test]
    fn a_typed_bfd_profile_saves_the_line_that_turns_bfd_on() {
        let saved = "router bgp 1\n neighbor A bfd profile slow\n";
        let running = "router bgp 1\n neighbor A bfd\n neighbor A bfd profile slow\n neighbor B bfd\n";
        assert_eq!(compare_with_typed(running, saved)[0], ["router bgp 1: neighbor B bfd"]);
    }

    #[test]
    fn ospf_keys_count_unless_a_key_chain_replaces_them() {
        let config = "interface Gi1\n ip ospf message-digest-key 3 md5 7 [secret:0a]\ninterface Gi2\n \
            ip ospf authentication key-chain K\n ip ospf message-digest-key 1 md5 [secret:0b]\n";
        let keys: Vec<_> =
            of_running(config).ospf_keys.into_iter().map(|it| (it.interface, it.id, it.key)).collect();
        assert_eq!(keys, [("Gi1".into(), Some(3), Key::Opaque)]);
    }

    #[test]
    fn each_network_statement_is_in_its_vrf() {
        let config = "router bgp 1\n address-family ipv4 vrf red\n  network 10.1.0.0 mask 255.255.0.0\n exit-address-family\n \
            network 10.2.0.0/24\nrouter bgp 1 vrf blue\n network 2001:db8::/32\nrouter ospf\n network 10.3.0.0/24 area 0\n";
        let found: Vec<String> =
            of_running(config).networks.iter().map(|(vrf, it)| format!("{vrf} {it}")).collect();
        assert_eq!(found, ["red 10.1.0.0/16", "default 10.2.0.0/24", "blue 2001:db8::/32"]);
    }

    #[test]
    fn what_a_device_writes_by_itself_is_not_unsaved() {
        let saved = "Using 90 out of 999 bytes\n! saved on Monday\nbanner motd ^C\nold\n^C\ninterface Gi1\n shutdown\n\
            interface Gi2\ncrypto pki certificate chain A\n certificate 01 nvram:A.cer\nntp clock-period 1\nend";
        let running = "Building configuration...\nbanner motd ^C\nold\n^C\ninterface Gi1\ninterface Gi2\n shutdown\n\
            crypto pki certificate chain A\n certificate 01\n  3082 AB\nntp clock-period 2\nend";
        assert_eq!(
            compare_exactly(running, saved),
            [["interface Gi2: shutdown"], ["interface Gi1: shutdown"]]
        );
    }

    #[test]
    fn a_typed_file_accounts_for_the_lines_that_it_gives() {
        let saved = "ip prefix-list A permit 10.0.0.0/8\nrouter ospf\nrouter-id 1.1.1.1\nnetwork 10.0.0.0/24 area 0.0.0.0\n\
            int eth1\n ip addr 10.0.0.1/24\n ip ospf cost 1\n ip ospf hello-interval 10\n";
        let running = "frr version 8.4\nip prefix-list A seq 5 permit 10.0.0.0/8\nip route 10.9.0.0/24 Null0\ninterface eth1\n \
            ip address 10.0.0.1/24\n ip ospf cost 10\n mpls enable\nexit\nrouter ospf\n ospf router-id 1.1.1.1\n network 10.0.0.0/24 area 0\n";
        assert_eq!(
            compare_with_typed(running, saved)[0],
            ["ip route 10.9.0.0/24 Null0", "interface eth1: ip ospf cost 10"]
        );
    }
}
