//! What any account may see of the kernel's handling of packets: forwarding, routing rules, ARP, and open sockets.

use ipnet::IpNet;
use netsextant_model::filter::{
    Action, Condition, Direction, Field, ForwardingOff, Ruleset, Side, Stage, ether_type,
};
use serde_json::Value;

use crate::filters::names;
use crate::linux::json::holds;
use crate::state::Parsed;
use crate::state::json::{self, Loose};

/// Its first three lines are JSON.
pub const SCRIPT: &str = "ip -json netconf && ip -4 -json rule && { ip -6 -json rule || echo '[]'; } && \
    { printf 'links '; ip -json -details link; printf 'pinned '; ip -4 -json neighbor show nud permanent; \
    read -r it </proc/sys/net/ipv4/ip_default_ttl; echo ttl $it; grep PolBlock /proc/net/xfrm_stat; \
    read -r it </proc/sys/net/ipv4/icmp_echo_ignore_all; echo ignores echoes $it; ss -Hlntu && echo sockets; true; } 2>/dev/null";

pub fn forwarding(text: &str, parsed: &mut Parsed) -> Option<()> {
    let (mut lines, ruleset) = (text.lines(), &mut parsed.rows.details.ruleset);
    add_settings(json::parse(lines.next()?)?.as_array()?, ruleset);
    for is_v6 in [false, true] {
        add_rules(json::parse(lines.next()?)?.as_array()?, is_v6, ruleset);
    }
    let value = |name: &str| text.lines().find_map(|line| line.strip_prefix(name));
    ruleset.default_ttl = value("ttl ").and_then(|it| it.parse().ok());
    if let [Some(links), Some(pinned)] = ["links ", "pinned "].map(|name| value(name).and_then(json::parse)) {
        add_links_without_arp(links.items(), pinned.items(), ruleset);
    }
    if text.lines().any(|line| line == "ignores echoes 1") {
        let is_an_echo =
            Condition::family(false).and(names::is_icmp(false)).and(Condition::equals(Field::IcmpType, 8));
        ruleset.add_feature(
            Stage::Input,
            "net.ipv4.icmp_echo_ignore_all",
            "in its kernel",
            is_an_echo,
            Action::Drop,
        );
    }
    add_ipsec_policies(text, ruleset);
    let socket = |line: &str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let (address, port) = words.get(4)?.rsplit_once(':')?;
        let is_loopback = address.starts_with("127.") || address == "[::1]";
        Some((names::protocol(words[0])?, port.parse().ok()?)).filter(|_| !is_loopback)
    };
    ruleset.listening = text.trim_end().ends_with("sockets").then(|| lines.filter_map(socket).collect());
    Some(())
}

/// Only root may list the policies, but anyone may see that some have blocked packets.
fn add_ipsec_policies(text: &str, ruleset: &mut Ruleset) {
    let mut counts = text
        .lines()
        .filter(|line| line.starts_with("Xfrm"))
        .filter_map(|line| line.split_whitespace().nth(1));
    if counts.all(|count| count == "0") {
        return;
    }
    for stage in [Stage::Input, Stage::Forward, Stage::Output] {
        let action = Action::unknown("it has blocked packets, and `ip xfrm policy` is not read");
        ruleset.add_feature(stage, "an IPsec policy", "in its kernel", Condition::All(Vec::new()), action);
    }
}

/// Tunnels, dummies and modems rightly have no ARP, and neither need a link whose neighbours are `pinned`.
fn add_links_without_arp(links: &[Value], pinned: &[Value], ruleset: &mut Ruleset) {
    for link in links.iter().filter(|it| holds(&it["flags"], "NOARP") && holds(&it["flags"], "BROADCAST")) {
        let kind = link["linkinfo"]["info_kind"].as_str();
        let needs_arp =
            link["link_type"] == "ether" && matches!(kind, None | Some("veth" | "bridge" | "bond" | "vlan"));
        let Some(name) = link["ifname"].text().filter(|_| needs_arp) else { continue };
        if name.starts_with("ww") || pinned.iter().any(|it| it["dev"] == *name) {
            continue;
        }
        let applies = Condition::equals(Field::EtherType, ether_type::ARP)
            .and(Condition::Interface(Direction::In, name.clone()));
        ruleset.add_feature(Stage::Input, "`arp off`", &format!("on {name}"), applies, Action::Drop);
    }
}

fn add_settings(settings: &[Value], ruleset: &mut Ruleset) {
    let of_ipv4 = || settings.iter().filter(|it| it["family"] == "inet");
    let is_off = |it: &Value| it["forwarding"] == false;
    // IPv4 goes by the interface that a packet comes in by, and IPv6 by `all`.
    let interfaces: Vec<&Value> =
        of_ipv4().filter(|it| !matches!(it["interface"].as_str(), Some("all" | "default" | "lo"))).collect();
    let mut add = |is_v6, interface: Option<String>, name: &str| {
        let setting = format!("{name} is 0");
        ruleset.forwarding_off.push(ForwardingOff { is_v6, interface, vrf: None, setting });
    };
    if of_ipv4().all(is_off) {
        add(false, None, "net.ipv4.ip_forward");
    } else {
        for name in interfaces.iter().filter(|it| is_off(it)).filter_map(|it| it["interface"].text()) {
            add(false, Some(name.clone()), &format!("net.ipv4.conf.{name}.forwarding"));
        }
    }
    if settings.iter().any(|it| it["family"] == "inet6" && it["interface"] == "all" && is_off(it)) {
        add(true, None, "net.ipv6.conf.all.forwarding");
    }
    // The higher of an interface's value and that of `all` counts, and loose is higher than strict.
    let everywhere =
        of_ipv4().find(|it| it["interface"] == "all").map_or(&Value::Null, |it| &it["rp_filter"]);
    for it in interfaces {
        let values = [everywhere, &it["rp_filter"]];
        if let Some(name) = it["interface"].text()
            && values.iter().any(|it| *it == "strict")
            && values.iter().all(|it| *it != "loose")
        {
            let comes_in = Condition::Interface(Direction::In, name.clone());
            let applies =
                Condition::All(vec![Condition::family(false), comes_in, Condition::FailsReversePath]);
            ruleset.add_feature(
                Stage::Prerouting,
                "the strict rp_filter",
                &format!("in on {name}"),
                applies,
                Action::Drop,
            );
        }
    }
}

/// The rules ahead of the main table, but for those that serve VRFs.
fn add_rules(rules: &[Value], is_v6: bool, ruleset: &mut Ruleset) {
    let mut earlier = Vec::new();
    for rule in rules.iter().filter(|it| it["table"] != "local" && it.get("l3mdev").is_none()) {
        let (condition, text) = selectors(rule);
        let action = match rule["action"].as_str() {
            Some("blackhole" | "unreachable" | "prohibit") => Action::Drop,
            _ if rule["table"] != "main" => Action::Reroute,
            // The main table with some routes suppressed decides only some packets.
            _ if rule.get("suppress_prefixlen").is_some() => continue,
            _ if condition == Condition::ALWAYS => return,
            _ => {
                earlier.push(condition);
                continue;
            }
        };
        let family = if is_v6 { " -6" } else { "" };
        let name = format!("`ip{family} rule {}:{text}`", rule["priority"]);
        let mut applies = vec![Condition::family(is_v6), Condition::IsBridged.negated(), condition];
        applies.push(Condition::Any(earlier.clone()).negated());
        for stage in [Stage::Forward, Stage::Output] {
            ruleset.add_feature(
                stage,
                &name,
                "in its routing rules",
                Condition::All(applies.clone()),
                action.clone(),
            );
        }
        if action == Action::Reroute {
            // What one rule may have routed, a later one can't be said to drop.
            earlier.push(applies.swap_remove(2));
        }
    }
}

/// What a rule selects, and its words.
fn selectors(rule: &Value) -> (Condition, String) {
    let (mut parts, mut text) = (Vec::new(), String::new());
    for (key, value) in rule.entries().filter(|(key, value)| *key != "priority" && *value != "all") {
        let word = value.text().unwrap_or_default();
        let prefix = |side, length: &str| {
            let address = value.ip()?;
            let prefix =
                rule[length].number().map_or(Some(address.into()), |it| IpNet::new(address, it).ok());
            Some(Condition::within(side, prefix?))
        };
        let condition = match key.as_str() {
            "src" => prefix(Side::Source, "srclen"),
            "dst" => prefix(Side::Destination, "dstlen"),
            // A packet of the host's own counts as coming from `lo`.
            "iif" if word == "lo" => Some(Condition::IsInTransit.negated()),
            "iif" => Some(Condition::Interface(Direction::In, word.clone())),
            "ipproto" => names::protocol(word.trim_start_matches("ipproto-")).map(Condition::protocol),
            "sport" => value.number().map(|port| Condition::equals(Field::Port(Side::Source), port)),
            "dport" => value.number().map(|port| Condition::equals(Field::Port(Side::Destination), port)),
            "srclen" | "dstlen" => {
                text += &format!("/{word}");
                continue;
            }
            "not" | "table" | "action" | "protocol" | "goto" | "suppress_prefixlen" => {
                Some(Condition::ALWAYS)
            }
            _ => None,
        };
        let condition = condition.unwrap_or_else(|| Condition::unknown(format!("its {key}")));
        parts.extend((condition != Condition::ALWAYS).then_some(condition));
        let lead = match key.as_str() {
            "src" => "from",
            "dst" => "to",
            "table" => "lookup",
            "action" => "",
            other => other,
        };
        text.extend([lead, &word].into_iter().filter(|it| !it.is_empty()).flat_map(|it| [" ", it]));
    }
    let all = Condition::All(parts);
    (if rule.get("not").is_some() { all.negated() } else { all }, text)
}
