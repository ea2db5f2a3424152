//! Every text recording that bears on a state table, against the values that come with it.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::path::Path;

use netsextant_model::Platform;
use netsextant_model::mac::Mac;
use netsextant_model::state::{Action, LinkState, Rows, Scope, State, Status, Table, Vrf, cell};
use netsextant_platforms::known::{EOS, IOS, IOS_XR, JUNOS, NXOS};
use netsextant_platforms::profile;
use netsextant_platforms::state::{Parsed, Unread};
use netsextant_redact::{Origin, Redactor};

use crate::corpus::{corpus, read, recordings, records};

type Record = HashMap<String, String>;

/// Each folder of corpus/cli that is read, with the command of ours that prints that form: the same command, its
/// alias, or the same for every VRF or family. Never one that prints less.
const READ: [(&str, Platform, &str, Table); 49] = [
    ("arista_eos/show_interfaces", EOS, "show interfaces", Table::Interfaces),
    ("arista_eos/show_ip_arp", EOS, "show arp vrf all", Table::Arp),
    ("arista_eos/show_ip_bgp_summary", EOS, "show ip bgp summary vrf all", Table::Bgp),
    ("arista_eos/show_ip_ospf_neighbor", EOS, "show ip ospf neighbor vrf all", Table::Ospf),
    ("arista_eos/show_ip_route", EOS, "show ip route vrf default", Table::Routes),
    ("arista_eos/show_mac_address-table", EOS, "show mac address-table", Table::Mac),
    ("arista_eos/show_port-channel_summary", EOS, "show port-channel summary", Table::Lags),
    ("arista_eos/show_version", EOS, "show version", Table::Facts),
    ("cisco_ios/show_arp", IOS, "show ip arp", Table::Arp),
    ("cisco_ios/show_etherchannel_summary", IOS, "show etherchannel summary", Table::Lags),
    ("cisco_ios/show_interfaces", IOS, "show interfaces", Table::Interfaces),
    ("cisco_ios/show_ip_arp", IOS, "show ip arp", Table::Arp),
    ("cisco_ios/show_ip_bgp_summary", IOS, "show ip bgp summary", Table::Bgp),
    ("cisco_ios/show_ip_bgp_vpnv4_all_neighbors", IOS, "show ip bgp vpnv4 all neighbors", Table::Bgp),
    ("cisco_ios/show_ip_interface", IOS, "show ip interface", Table::Addresses),
    ("cisco_ios/show_ip_ospf_neighbor", IOS, "show ip ospf neighbor", Table::Ospf),
    ("cisco_ios/show_ip_route", IOS, "show ip route", Table::Routes),
    ("cisco_ios/show_ipv6_neighbors", IOS, "show ipv6 neighbors", Table::Arp),
    ("cisco_ios/show_ipv6_route", IOS, "show ipv6 route", Table::Routes),
    ("cisco_ios/show_mac-address-table", IOS, "show mac address-table", Table::Mac),
    ("cisco_ios/show_version", IOS, "show version", Table::Facts),
    ("cisco_nxos/show_interface", NXOS, "show interface", Table::Interfaces),
    ("cisco_nxos/show_ip_arp", NXOS, "show ip arp vrf all", Table::Arp),
    ("cisco_nxos/show_ip_bgp_summary", NXOS, "show bgp all summary vrf all", Table::Bgp),
    ("cisco_nxos/show_ip_bgp_summary_vrf", NXOS, "show bgp all summary vrf all", Table::Bgp),
    ("cisco_nxos/show_ip_interface", NXOS, "show ip interface vrf all", Table::Addresses),
    ("cisco_nxos/show_ip_interface_vrf_all", NXOS, "show ip interface vrf all", Table::Addresses),
    ("cisco_nxos/show_ip_ospf_neighbor", NXOS, "show ip ospf neighbors vrf all", Table::Ospf),
    ("cisco_nxos/show_ip_route", NXOS, "show ip route vrf default", Table::Routes),
    ("cisco_nxos/show_mac_address-table", NXOS, "show mac address-table", Table::Mac),
    ("cisco_nxos/show_port-channel_summary", NXOS, "show port-channel summary", Table::Lags),
    ("cisco_nxos/show_version", NXOS, "show version", Table::Facts),
    ("cisco_xr/show_arp", IOS_XR, "show arp", Table::Arp),
    ("cisco_xr/show_bgp_instance_all_summary", IOS_XR, "show bgp instance all all all summary", Table::Bgp),
    (
        "cisco_xr/show_bgp_vrf_all_ipv4_unicast_summary",
        IOS_XR,
        "show bgp vrf all ipv4 unicast summary",
        Table::Bgp,
    ),
    ("cisco_xr/show_interfaces", IOS_XR, "show interfaces", Table::Interfaces),
    ("cisco_xr/show_ip_bgp_summary", IOS_XR, "show bgp summary", Table::Bgp),
    ("cisco_xr/show_ip_route", IOS_XR, "show route ipv4", Table::Routes),
    ("cisco_xr/show_ipv4_interface", IOS_XR, "show ipv4 vrf all interface", Table::Addresses),
    ("cisco_xr/show_ipv6_neighbors", IOS_XR, "show ipv6 neighbors", Table::Arp),
    ("cisco_xr/show_ospf_neighbor", IOS_XR, "show ospf neighbor", Table::Ospf),
    ("cisco_xr/show_ospf_vrf_all_neighbor", IOS_XR, "show ospf vrf all neighbor", Table::Ospf),
    ("cisco_xr/show_version", IOS_XR, "show version", Table::Facts),
    ("juniper_junos/show_arp_no-resolve", JUNOS, "show arp no-resolve", Table::Arp),
    ("juniper_junos/show_bgp_summary", JUNOS, "show bgp summary", Table::Bgp),
    ("juniper_junos/show_ethernet-switching_table", JUNOS, "show ethernet-switching table", Table::Mac),
    ("juniper_junos/show_interfaces", JUNOS, "show interfaces statistics", Table::Interfaces),
    ("juniper_junos/show_ospf_neighbor", JUNOS, "show ospf neighbor instance all", Table::Ospf),
    ("juniper_junos/show_version", JUNOS, "show version", Table::Facts),
];

/// Why a recording is left out, by a part of its path.
const LEFT_OUT: &[(&str, &str)] = &[
    ("show_interfaces_irb", "it shows one unit, and we ask for all ports"),
    ("_lldp_", "checked in corpus.rs"),
    ("_cdp_", "checked in corpus.rs"),
    ("_brief", "we send the full command, which has masks and counters"),
    ("_status", "we send the full command, which has counters"),
    ("/show_vrf", "checked in vrf_recordings.rs"),
    ("cisco_xr/show_bgp/", "BGP's own table is none of ours"),
    ("show_archive", "no state table"),
    ("show_logging", "no state table"),
];

/// What the product would make of `text` as the reply to `command`, before rows are joined.
pub fn parse(platform: Platform, command: &str, text: &str) -> Result<Parsed, Unread> {
    let tables = &profile(platform).tables;
    let scopes = ["default", "red"]
        .map(|vrf| [false, true].map(|is_v6| Scope { vrf: Vrf::parse(vrf).unwrap(), is_v6 }))
        .concat();
    let mut commands = tables.commands(&scopes).into_iter().map(|(_, command)| command);
    let sent = commands.find(|it| it.read.wire().ends_with(command));
    let masked = Redactor::new([7; 32], netsextant_platforms::secret_rules(), Vec::new(), [])
        .mask(text.into(), Origin { command, ..Origin::default() });
    sent.unwrap_or_else(|| panic!("{platform} is never sent `{command}`")).parse(masked.as_str())
}

/// The table as get_state would show it, with single spaces.
#[track_caller]
pub fn shown(platform: Platform, command: &str, table: Table, text: &str) -> Vec<String> {
    let Parsed { mut rows, skipped, .. } = parse(platform, command, text).unwrap();
    assert_eq!(skipped, [""; 0], "{command}");
    rows.tidy(&profile(platform).naming);
    let state = State::new(rows, [(table, Status::Complete(()))].into(), [0; 2]);
    let line = |row: &serde_json::Map<_, _>| {
        row.values().map(cell).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
    };
    state.columns(table).iter().map(line).collect()
}

/// The files name their fields in several ways.
fn field<'a>(record: &'a Record, keys: &str) -> &'a str {
    keys.split(' ').filter_map(|key| record.get(key)).find(|it| !it.is_empty()).map_or("", String::as_str)
}

fn list<'a>(record: &'a Record, keys: &str) -> Vec<&'a str> {
    field(record, keys).lines().collect()
}

fn text<T: ToString>(value: &Option<T>) -> String {
    value.as_ref().map(T::to_string).unwrap_or_default()
}

fn address(word: &str) -> String {
    text(&word.parse::<IpAddr>().ok())
}

fn or_default(vrf: &str) -> &str {
    if vrf.is_empty() { "default" } else { vrf }
}

/// One record's rows, in the same words as [`found`].
fn expected(platform: Platform, table: Table, it: &Record) -> Vec<String> {
    let get = |keys| field(it, keys);
    let mac = || {
        text(
            &Mac::parse(get("mac_address hardware_address destination_address"))
                .filter(|it| table == Table::Mac || !it.is_zero()),
        )
    };
    match table {
        Table::Facts => {
            let version = get("version os image junos_version").split([' ', '[']).next().unwrap();
            let serials: BTreeSet<&str> = list(it, "serial serial_number").into_iter().collect();
            vec![format!(
                "{} {version} {:?} {serials:?}",
                get("hostname"),
                list(it, "hardware platform model").first()
            )]
        }
        Table::Interfaces if platform == JUNOS && get("interface").contains('.') => Vec::new(),
        Table::Interfaces => {
            let all = format!("{} {} {}", get("link_status"), get("protocol_status"), get("admin_state"))
                .to_lowercase();
            let is_shut = all.contains("administratively")
                || (platform == NXOS
                    && get("admin_state").starts_with("down")
                    && !get("interface").starts_with("Vlan"));
            let state = LinkState::of(!is_shut, all.starts_with("up") && !all.contains("down"));
            let mac = if platform == JUNOS { String::new() } else { mac() };
            let mtu = get("mtu").parse::<u32>().ok();
            vec![format!(
                "{} {state:?} {} {mac} {} {} {}",
                get("interface"),
                text(&mtu),
                get("input_errors"),
                get("output_errors"),
                get("description")
            )]
        }
        Table::Addresses => {
            let hosts =
                [list(it, "ip_address primary_ip_address"), list(it, "sec_ip_address secondary_ip_address")]
                    .concat();
            let lengths = [
                list(it, "prefix_length subnet primary_ip_subnet"),
                list(it, "sec_prefix_length secondary_ip_subnet"),
            ]
            .concat();
            let row = |(host, length): (&&str, &str)| {
                format!(
                    "{} {} {host}/{}",
                    or_default(get("vrf vrf_name")),
                    get("interface"),
                    length.rsplit('/').next().unwrap()
                )
            };
            hosts.iter().zip(lengths).map(row).collect()
        }
        Table::Lags => {
            let members = list(it, "member_interface").into_iter().zip(list(it, "member_interface_status"));
            let lag = format!("{} {}", get("bundle_name"), get("bundle_status").contains('U'));
            let rows: Vec<String> =
                members.map(|(name, flags)| format!("{lag} {name} {}", flags.contains('P'))).collect();
            if rows.is_empty() { vec![format!("{lag}  false")] } else { rows }
        }
        Table::Bgp => {
            let peers = list(it, "bgp_neigh bgp_neighbor neighbor peer_ip")
                .into_iter()
                .zip(list(it, "neigh_as neighbor_as remote_as peer_as"));
            let outcomes =
                list(it, "accepted state_pfxacc state_pfxrcd state_or_prefixes_received bgp_state state");
            let row = |((peer, asn), outcome): ((&str, &str), &str)| {
                let asn = asn.split('.').fold(0, |all, part| all << 16 | part.parse::<u32>().unwrap());
                let outcome = outcome.trim_end_matches('!').to_lowercase();
                let outcome = if outcome.contains("admin") {
                    "shut"
                } else {
                    outcome.split([' ', '(']).next().unwrap()
                };
                format!(
                    "{} {} {asn} {outcome}",
                    or_default(get("vrf interface").trim_end_matches(".inet.0")),
                    address(peer)
                )
            };
            peers.zip(outcomes).map(row).collect()
        }
        Table::Ospf => {
            let state = get("state").split('/').next().unwrap().to_lowercase().replace("2way", "2-way");
            vec![format!("{} {} {} {state}", get("neighbor_id"), get("ip_address"), get("interface"))]
        }
        Table::Arp => {
            let host = address(get("ip_address address ipv6_address"));
            let row = format!("{host} {} {}", mac(), get("interface").split(',').next().unwrap());
            if host.is_empty() { Vec::new() } else { vec![row] }
        }
        Table::Mac => {
            let vlan = get("bridge_domain_id vlan_id").trim_matches(|c: char| !c.is_numeric());
            let row = |port: &str| format!("{vlan} {} {}", mac(), port.split('(').next().unwrap());
            list(it, "destination_port ports logical_interface")
                .into_iter()
                .filter(|_| !mac().is_empty())
                .map(row)
                .collect()
        }
        Table::Routes => {
            let prefix = format!("{}/{}", get("network"), get("prefix_length"));
            let Ok(prefix) = prefix.trim_end_matches('/').parse::<ipnet::IpNet>().map(|it| it.trunc()) else {
                return vec![prefix];
            };
            let hops = list(it, "nexthop_ip next_hop").into_iter().chain(std::iter::repeat(""));
            let ports = list(it, "nexthop_if interface").into_iter().chain(std::iter::repeat(""));
            let count = list(it, "nexthop_ip next_hop").len().max(1);
            let row = |(hop, port): (&str, &str)| match get("protocol") {
                "L" | "local" => format!("{prefix} Receive"),
                "direct" if prefix.prefix_len() == 32 => format!("{prefix} Receive"),
                "direct" => format!("{prefix} Forward  {port}"),
                _ if port == "Null0" || hop == "Null0" => format!("{prefix} Discard"),
                _ if !get("encap").is_empty() => format!("{prefix} Tunnel {hop} {port}"),
                _ => format!("{prefix} Forward {} {port}", address(hop)),
            };
            hops.zip(ports).take(count).map(row).collect()
        }
        _ => unreachable!(),
    }
}

fn found(platform: Platform, table: Table, state: &Rows, has: impl Fn(&str) -> bool) -> Vec<String> {
    let told = |key: &str, value: String| if has(key) { value } else { String::new() };
    let facts = state.facts.first().cloned().unwrap_or_default();
    match table {
        Table::Facts => {
            // We keep `Nexus9000` before the model, as the device does.
            let model = facts.model.as_deref().and_then(|it| it.rsplit(' ').next());
            let serials: BTreeSet<&String> = facts.serials.iter().collect();
            vec![format!(
                "{} {} {:?} {serials:?}",
                told("hostname", text(&facts.hostname)),
                text(&facts.version),
                model
            )]
        }
        Table::Interfaces => Vec::from_iter(state.interfaces.iter().map(|it| {
            let tag = if it.interface.contains('.') { 4 } else { 0 };
            let mtu = it.mtu.map(|mtu| {
                mtu + if matches!(platform, IOS_XR | JUNOS) && it.mac.is_some() { 14 + tag } else { 0 }
            });
            let errors =
                [told("input_errors", text(&it.in_errors)), told("output_errors", text(&it.out_errors))]
                    .join(" ");
            format!(
                "{} {:?} {} {} {errors} {}",
                it.interface,
                it.state,
                text(&mtu),
                told("mac_address", text(&it.mac)),
                text(&it.description)
            )
        })),
        Table::Addresses => {
            state.addresses.iter().map(|it| format!("{} {} {}", it.vrf, it.interface, it.address)).collect()
        }
        Table::Lags => Vec::from_iter(state.lags.iter().map(|it| {
            format!(
                "{} {} {} {}",
                it.lag,
                it.lag_state == Some(LinkState::Up),
                text(&it.member),
                text(&it.member_state) == "bundled"
            )
        })),
        Table::Bgp => Vec::from_iter(state.bgp.iter().map(|it| {
            let outcome = it
                .prefixes
                .filter(|_| !has("bgp_state"))
                .map_or(it.state.to_string(), |count| count.to_string());
            format!("{} {} {} {outcome}", it.vrf, it.peer, it.remote_as.unwrap_or(0))
        })),
        Table::Ospf => state
            .ospf
            .iter()
            .map(|it| format!("{} {} {} {}", text(&it.router_id), text(&it.address), it.interface, it.state))
            .collect(),
        Table::Arp => state
            .arp
            .iter()
            .map(|it| format!("{} {} {}", it.address, text(&it.mac), text(&it.interface)))
            .collect(),
        Table::Mac => Vec::from_iter(state.mac.iter().map(|it| {
            format!("{} {} {}", text(&it.vlan).trim_matches(|c: char| !c.is_numeric()), it.mac, it.interface)
        })),
        Table::Routes => Vec::from_iter(state.routes.iter().flat_map(|route| {
            route.next_hops.iter().map(|hop| match hop.action {
                Action::Receive | Action::Discard => format!("{} {:?}", route.prefix, hop.action),
                _ => format!(
                    "{} {:?} {} {}",
                    route.prefix,
                    hop.action,
                    text(&hop.address),
                    text(&hop.interface)
                ),
            })
        })),
        _ => unreachable!(),
    }
}

/// Rows on which we and an expected file differ, by a part of its name, with the reason.
const DIFFERENCES: &[(&str, &[&str], &str)] = &[
    (
        "eos_show_ip_route5",
        &["ours 162.220.49.1", "theirs 162.220.49.1"],
        "it takes a remark for part of a tunnel's name",
    ),
    (
        "eos_show_mac_address-table.",
        &["skipped 200    jenn"],
        "that is no MAC, and is rightly counted as skipped",
    ),
    ("ios_show_interfaces.", &["ours Vlan1 ", "theirs Vlan1 "], "it misses the output errors"),
    (
        "ios_show_ip_interface.",
        &["ours default Tunnel", "theirs MYCOMPANY Tunnel"],
        "that VRF carries the tunnel, and does not hold it",
    ),
    ("neighbors_desc2", &["ours default 10.10.10.2"], "it misses a peer outside any VRF"),
    (
        "ios_show_mac-address-table7",
        &["ours 46 ff:ff", "ours 48 ff:ff", "ours 50 ff:ff", "ours 51 ff:ff"],
        "it leaves out the multicast entries",
    ),
    (
        "ios_show_version4",
        &["ours AKBTESTW01 16.09.03", "theirs AKBTESTW01 16.9.3"],
        "we take the first of two spellings",
    ),
    (
        "special_build",
        &["ours AKBTESTW01 V169_5", "theirs AKBTESTW01 16.9.5"],
        "we take the first of two spellings",
    ),
    ("nxos_show_ip_route_vrf2", &["theirs /"], "it has a row for `Route not found`"),
    (
        "nxos_show_ip_route_vrf4",
        &["theirs 44.55.0.11/32 Forward 22", "theirs 0.0.0.0/0 Discard"],
        "these paths are not in use",
    ),
    ("xr_show_ip_route.", &["theirs 1.1.", "theirs 10.1."], "these are backups, marked (!)"),
    ("qaud_zero.", &["ours 0.0.0.0/0 Forward 172.16.16.75"], "it misses the second next hop"),
];

fn differences(path: &Path, platform: Platform, command: &str, table: Table) -> Vec<String> {
    let parsed = match parse(platform, command, &read(path)) {
        Ok(parsed) => parsed,
        Err(unread) => return vec![format!("{unread:?}")],
    };
    let records = records(path);
    let mut theirs: Vec<String> =
        records.iter().flat_map(|record| expected(platform, table, record)).collect();
    let mut ours = found(platform, table, &parsed.rows, |key| records.iter().any(|it| it.contains_key(key)));
    ours.retain(|row| theirs.iter().position(|it| it == row).map(|place| theirs.remove(place)).is_none());
    let marked = |mark: &str, rows: Vec<String>| {
        rows.iter().map(|row| format!("{mark} {}", row.trim_end())).collect::<Vec<_>>()
    };
    [marked("ours", ours), marked("theirs", theirs), marked("skipped", parsed.skipped)].concat()
}

#[test]
fn every_text_recording_gives_the_expected_rows() {
    let Some(folder) = corpus("cli") else { return };
    let (mut wrong, mut checked) = (Vec::new(), 0);
    for path in recordings(&folder) {
        let name = path.strip_prefix(&folder).unwrap().to_str().unwrap();
        if LEFT_OUT.iter().any(|(part, _)| name.contains(part)) {
            continue;
        }
        let plan = READ.iter().find(|(start, ..)| name.starts_with(&format!("{start}/")));
        let &(_, platform, command, table) =
            plan.unwrap_or_else(|| panic!("{name} is neither read nor left out"));
        let known =
            DIFFERENCES.iter().filter(|(part, ..)| name.contains(part)).flat_map(|(_, starts, _)| *starts);
        let mut rows = differences(&path, platform, command, table);
        for start in known {
            let count = rows.len();
            rows.retain(|row| !row.starts_with(start));
            assert!(rows.len() < count, "{name} no longer differs in `{start}`");
        }
        wrong.extend(
            rows.iter().take(12).map(|row| format!("{}: {row}", path.file_name().unwrap().display())),
        );
        checked += 1;
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(checked >= 100, "{checked}");
}

#[test]
fn no_damage_to_a_recording_makes_a_parser_panic() {
    let Some(folder) = corpus("cli") else { return };
    let mut random = fastrand::Rng::with_seed(6);
    let texts: Vec<String> =
        recordings(&folder).iter().map(|path| read(path).chars().take(1500).collect()).collect();
    let mut understood = 0;
    for platform in [IOS, IOS_XR, NXOS, JUNOS] {
        let (tables, scope) = (&profile(platform).tables, Scope::default());
        let sources = Table::ALL
            .into_iter()
            .flat_map(|table| tables.sources(table, std::slice::from_ref(&scope)))
            .chain([(tables.routes)(&scope, None)]);
        for command in sources.flat_map(|source| source.commands) {
            for text in &texts {
                let damaged = |word: &str| {
                    random
                        .choice(
                            [word; 12]
                                .into_iter()
                                .chain(["", "é ", "\n", "99999999999999999999 "])
                                .collect::<Vec<_>>(),
                        )
                        .unwrap()
                        .to_owned()
                };
                understood += usize::from(
                    command.parse(&text.split_inclusive(' ').map(damaged).collect::<String>()).is_ok(),
                );
            }
        }
    }
    assert!(understood > 100);
}
