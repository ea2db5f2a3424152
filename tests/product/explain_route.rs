//! What explain_route reads, held against recorded devices: their replies about one prefix, and what their policies
//! really let through. `tests/peers` has real routers.

use std::collections::BTreeSet;
use std::path::Path;

use netsextant_model::Platform;
use netsextant_model::state::{Family, RouteProtocol, Vrf};
use netsextant_platforms::bgp::{
    BgpEntry, BgpTable, Candidate, Evaluation, PathSource, RoutingConfig, Verdict,
};
use netsextant_platforms::known::{EOS, IOS, IOS_XR, JUNOS, NXOS};
use netsextant_platforms::{profile, secret_rules};
use netsextant_redact::{Origin, Redactor};
use netsextant_sim::Network;
use regex::Regex;

use crate::corpus::{corpus, read};
use crate::lab::{Lab, files_in, finish};
use crate::{assert_holds, assert_lacks};

fn entries(platform: Platform, prefix: &str, reply: &str) -> Vec<BgpEntry> {
    let reads = profile(platform).bgp.as_ref().unwrap();
    let query = (reads.entries)(&BgpTable::Unicast(Vrf::default()), prefix.parse().unwrap()).unwrap();
    query.parse(reply).unwrap_or_else(|words| panic!("{prefix}: {words}\n{reply}"))
}

/// Masked, as it is when it comes from a device.
fn config(platform: Platform, network: &Path, device: &str) -> Box<dyn RoutingConfig> {
    let text = read(&files_in(&network.join("configs").join(device))[0]);
    let masked = Redactor::new([7; 32], secret_rules(), Vec::new(), []).mask(text, Origin::default());
    (profile(platform).bgp.as_ref().unwrap().config)(masked.as_str())
}

fn route(prefix: &str, as_path: &str) -> Candidate {
    let (prefix, protocol) = (prefix.parse().unwrap(), Some(RouteProtocol::Bgp));
    Candidate { prefix, protocol, as_path: Some(as_path.into()), ..Candidate::default() }
}

/// None if it is denied.
#[track_caller]
fn passed(evaluation: Evaluation) -> Option<Candidate> {
    assert!(!matches!(evaluation.verdict, Verdict::Unknown(_)), "{evaluation:?}");
    (evaluation.verdict == Verdict::Permit).then_some(evaluation.route)
}

/// Cisco's own parser reads `show ip bgp all detail` and `show ip bgp ... PREFIX` with the same code.
#[test]
fn each_recorded_entry_of_ios_is_understood() {
    let Some(folder) = corpus("features/genieparser/iosxe") else { return };
    let heading = Regex::new(r"^(?:[\d.]+:\d+:)?([\d.]+/\d+),").unwrap();
    let mut count = 0;
    for name in ["ShowBgpAllDetail", "ShowIpBgpAllDetail"] {
        for file in
            files_in(&folder.join(name)).iter().filter(|it| it.extension().is_some_and(|end| end == "txt"))
        {
            for block in read(file).split("BGP routing table entry for ").skip(1) {
                let Some(prefix) = heading.captures(block) else { continue };
                let found = entries(IOS, &prefix[1], &format!("BGP routing table entry for {block}"));
                let best = found[0]
                    .paths
                    .iter()
                    .position(|it| it.is_best)
                    .map(|place| format!("best #{}", place + 1));
                assert!(block.contains(best.as_deref().unwrap_or("no best path")), "{block}");
                count += 1;
            }
        }
    }
    assert!(count >= 14, "{count}");
}

/// The expected values are model-labelled.
#[test]
fn the_recorded_replies_of_eos_and_junos_give_their_best_paths() {
    let Some(folder) = corpus("devices") else { return };
    let eos = entries(EOS, "1.0.4.0/24", &read(&folder.join("eos/napalm/show_ip_bgp_prefix.json")));
    let best = eos[0].best().unwrap();
    assert_eq!(
        (best.peer(), best.local_preference, best.communities.len()),
        (Some("192.168.0.1"), Some(50), 4)
    );
    let junos = entries(JUNOS, "1.0.4.0/24", &read(&folder.join("junos/napalm/get-route-information.xml")));
    let best = junos[0].best().unwrap();
    assert_eq!((&best.source, best.as_path_length()), (&PathSource::Peer("192.168.0.1".into()), 5));
    assert!(junos[0].paths.iter().any(|it| it.reason.as_deref() == Some("Local Preference")));
}

/// `d3` offers seven prefixes over seven sessions, and `d1` does to `d2`. Their route-maps are set on the neighbour, on its
/// group, on both, or are not defined.
#[test]
fn route_maps_let_through_what_the_recorded_tables_hold() {
    let Some(folder) = corpus("networks") else { return };
    let row = Regex::new(r"(172\.16\.\d\.\d/32) +(10\.1\d\.\d\d\.\d) +0 +0 ([\d ]+) \?").unwrap();
    for (platform, name, table) in [
        (IOS, "iosxe_undefined_route_map", "show_ip_bgp_all.txt"),
        (NXOS, "nxos_undefined_route_map", "show_ip_bgp_vrf_all.txt"),
    ] {
        let network = folder.join(name);
        for (from, to, link, (far, near)) in [
            ("d3_undefined_ref_out", "d1_central", 13, (2, 1)),
            ("d1_central", "d2_undefined_ref_in", 12, (1, 2)),
        ] {
            let (sender, receiver, number) =
                (config(platform, &network, from), config(platform, &network, to), &from[1..2]);
            let mut expected = BTreeSet::new();
            for (session, host) in (1..=7).flat_map(|session| (1..=7).map(move |host| (session, host))) {
                let [own, peer] = [far, near].map(|end| format!("10.{link}.{session}{session}.{end}"));
                let Some(out) = sender.peer("default", &peer, &Family::Ipv4Unicast) else { continue };
                let prefix = format!("172.16.{number}.{host}/32");
                let Some(mut sent) = passed(sender.evaluate(&out.outbound, route(&prefix, ""))) else {
                    continue;
                };
                sent.prepend(Some(&format!("6500{number}")));
                let inbound = receiver.peer("default", &own, &Family::Ipv4Unicast).unwrap().inbound;
                let accepted = passed(receiver.evaluate(&inbound, sent));
                expected.extend(accepted.map(|it| format!("{prefix} {own} {}", it.as_path.unwrap())));
            }
            let text = read(&network.join("show").join(to).join(table));
            let rows = row.captures_iter(&text).filter(|it| it[2].starts_with(&format!("10.{link}.")));
            let recorded: BTreeSet<String> =
                rows.map(|it| format!("{} {} {}", &it[1], &it[2], &it[3])).collect();
            assert!(!recorded.is_empty());
            assert_eq!(expected, recorded, "{name}: {from} to {to}");
        }
    }
}

/// One sender offers the same route to six routers, each with another expression in its import policy.
#[test]
fn junoss_as_path_expressions_accept_what_the_recorded_routers_did() {
    let Some(network) = corpus("networks/junos_as_path_acl") else { return };
    let as_path = Regex::new(r#""data" ?: ?"(65100[\d ]*) I"#).unwrap();
    let table = |device: &str| {
        read(&network.join("show").join(device).join("show_route_protocol_bgp_|_display_json.txt"))
    };
    let offered = as_path.captures(&table("allow_all")).unwrap()[1].to_owned();
    let mut outcomes = BTreeSet::new();
    for (device, peer) in [
        ("allow_all", "10.12.0.1"),
        ("no_match", "10.13.10.1"),
        ("match_end", "10.14.20.1"),
        ("match_start", "10.15.30.1"),
        ("no_partial_match1", "10.16.40.1"),
        ("no_partial_match2", "10.17.50.1"),
    ] {
        let config = config(JUNOS, &network, device);
        let inbound = config.peer("default", peer, &Family::Ipv4Unicast).unwrap().inbound;
        let is_accepted = passed(config.evaluate(&inbound, route("10.0.0.0/8", &offered))).is_some();
        assert_eq!(is_accepted, as_path.is_match(&table(device)), "{device}: {offered}");
        outcomes.insert(is_accepted);
    }
    assert_eq!(outcomes.len(), 2);
}

/// The expected values are model-labelled.
#[test]
fn a_recorded_policy_of_ios_xr_drops_what_is_not_in_its_set() {
    let Some(network) = corpus("networks/iosxr_ebgp_basic") else { return };
    let config = config(IOS_XR, &network, "border01");
    let settings = config.peer("AZURE", "10.103.127.6", &Family::Ipv4Unicast).unwrap();
    let Verdict::Deny(term) = config.evaluate(&settings.inbound, route("203.0.113.0/24", "65300")).verdict
    else {
        panic!()
    };
    assert_holds(&term, &["route-policy AZURE-EAST-IN under the `else`"]);
}

#[test]
fn a_recording_that_lacks_the_prefixs_replies_says_so_and_names_no_cause() {
    let lab = Lab::of(Network::demo());
    let folder = lab.path("recording");
    assert_eq!(finish(lab.command().args(["record", "--target", "all", "--to"]).arg(&folder)).status, 0);
    let ran = finish(
        lab.command()
            .args(["explain-route", "--device=leaf1", "--prefix=172.31.0.0/16", "--replay"])
            .arg(&folder),
    );
    assert_eq!(ran.status, 1);
    assert_holds(&ran.stdout, &["172.31.0.0/16 is missing on leaf1", "Not read: the BGP table of leaf1"]);
    assert_lacks(&ran.stdout, &["Stops"]);
}

#[test]
fn a_prefix_or_a_vrf_that_is_not_one_reaches_no_device() {
    let lab = Lab::of(Network::demo());
    for (arguments, words) in [
        (["--prefix=10.0.0.0/8 | x", "--vrf=a"], "neither an address"),
        (["--prefix=10.0.0.1", "--vrf=a b"], "must name one VRF"),
    ] {
        assert_holds(
            &lab.run(&[&["explain-route", "--device=leaf1"], &arguments[..]].concat()).stderr,
            &[words],
        );
    }
    assert_eq!(lab.seen("leaf1").connections, 0);
}

#[test]
fn a_route_is_followed_through_every_simulated_platform() {
    let lab = Lab::of(Network::demo());
    for (device, prefix, status, lines) in [
        (
            "leaf2",
            "10.255.0.1/32",
            0,
            &[
                "1 edge1: starts here",
                "2 core1: by eBGP from edge1",
                "3 spine1: by",
                "5 gw1: by eBGP from leaf1",
            ][..],
        ),
        ("edge1", "10.20.30.0/24", 0, &["shares the traffic with the path from core2"]),
        ("branch1", "10.20.30.0/24", 0, &["preferred to the path from edge1 (10.0.0.2): a shorter AS path"]),
        ("core2", "10.20.30.7", 0, &["the more specific 10.20.30.0/28 takes it"]),
        ("leaf1", "10.0.0.16/31", 1, &["Stops: spine1 has it on Ethernet1/4: that interface is down"]),
    ] {
        let ran = lab.run(&["explain-route", "--device", device, "--prefix", prefix]);
        assert_holds(&ran.stdout, lines);
        assert_lacks(&ran.stdout, &["Not read", "note on"]);
        assert_eq!(ran.status, status, "{}", ran.stdout);
    }
}

#[test]
fn the_reason_for_a_missing_route_waits_for_a_slow_router_that_it_leads_to() {
    let lab = Lab::of(Network::demo());
    let spine = || lab.simulation.database("spine1").unwrap();
    spine().set_trap("show bgp all summary", 0, netsextant_sim::Trap::HoldBefore);
    let mut client = lab.client();
    let call =
        client.begin("trace_path", serde_json::json!({"start": "10.40.0.15", "destination": "10.0.0.16"}));
    // Only an explanation asks for this, and the first is drawn without spine1.
    crate::lab::eventually(|| lab.seen("branch1").commands.iter().any(|it| it.contains("unicast 10.0.0.16")));
    spine().is_holding = false;
    assert_holds(&client.answer(call).ok(), &["Why branch1 lacks a route for 10.0.0.16: spine1 has it on"]);
}

#[test]
fn a_path_that_ends_for_want_of_a_route_says_why() {
    let lab = Lab::of(Network::demo());
    let trace = |more: &[&str]| lab.run(&[&["trace-path", "--start=10.40.0.15"], more].concat()).stdout;
    let cause = "spine1 has it on Ethernet1/4: that interface is down.";
    assert_holds(
        &trace(&["--destination=10.0.0.16"]),
        &[&format!("Why branch1 lacks a route for 10.0.0.16: {cause}")],
    );
    assert_holds(&trace(&["--destination=10.0.0.16", "--json"]), &[cause]);
    assert_holds(
        &trace(&["--destination=10.99.0.1"]),
        &["next: explain_route device=branch1 prefix=10.99.0.1"],
    );
}
