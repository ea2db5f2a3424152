//! Every recording of a Junos device, replayed over NETCONF. What each must give was read off the file.

use netsextant_platforms::junos::{History, Reply};
use netsextant_transport::netconf::Decoder;
use regex::Regex;
use serde_json::json;

use crate::assert_holds;
use crate::corpus::corpus;
use crate::lab::{Lab, files_in, prints};

/// A tool, and the request or command of its that is answered with the recording.
type Way = (&'static str, &'static str);

const ALARMS: Way = ("get_alarms", "get-alarm-information");
const CLUSTER: Way = ("get_cluster_status", "get-chassis-cluster-status");
const FLOWS: Way = ("get_flow_sessions", "get-flow-session-information");
const IKE: Way = ("get_ike_sas", "get-ike-security-associations-information");
const INTERFACES: Way = ("get_interfaces", "get-interface-information");
const IPSEC: Way = ("get_ipsec_sas", "get-security-associations-information");
const ROUTES: Way = ("get_routes", "get-route-information");
const UPTIME: Way = ("get_system_info", "get-system-uptime-information");
const SHOW: Way = ("run_show", "show x");
const SHOW_JSON: Way = ("run_show", "show x | display json");

/// `;;` parts the texts that the answer must hold.
#[rustfmt::skip]
const VALUES: &[(&str, Way, &str)] = &[
    ("napalm/get-arp-table-information.xml", SHOW, "mac-address=00:0f:53:2b:c5:e1; ip-address=172.17.17.3"),
    ("napalm/get-bgp-neighbor-information.xml", SHOW, "peer-as=4436;;received-prefix-count=567162"),
    ("napalm/get-bgp-summary-information.xml", SHOW, "peer-count=3; down-peer-count=1;;peer-address=10.3.1.254"),
    ("napalm/get-configuration.text.xml", SHOW, "host-name some-switch;;encrypted-password \"[secret:"),
    ("napalm/get-interface-information.xml", INTERFACES, "irb.17 | up | up | inet 172.17.17.1/32 172.17.19.1/24, inet6 2400::1/64"),
    ("napalm/get-lldp-interface-neighbors-information.xml", SHOW, "lldp-local-parent-interface-name=ae0.0"),
    ("napalm/get-lldp-interface-neighbors.xml", SHOW, "lldp-remote-chassis-id=2c:21:31:a5:17:c0"),
    ("napalm/get-lldp-neighbors-information.old.xml", SHOW, "=Ethernet1 interface; lldp-remote-system-name=peer00.lab.demo"),
    ("napalm/get-lldp-neighbors-information.xml", SHOW, "lldp-remote-port-id=Ethernet1;"),
    ("napalm/get-route-information.xml", ROUTES, "1.0.4.0/24 | * | BGP | 170 | 0 | 192.168.0.1 via ae10.0, >192.168.0.3 via xe-2/3/2.0"),
    ("napalm/srx-cluster.get-environment-information.xml", SHOW, "node0:;;temperature=39 degrees C"),
    ("pyez/cluster-status.node-lost.xml", CLUSTER, "0 | 1 | node0 | 100 | primary;;0 | 1 | node1 | 0 | lost"),
    ("pyez/get-chassis-inventory.xml", SHOW, "serial-number=aaf5fe5f9b88"),
    ("pyez/get-lldp-neighbors-information.xml", SHOW, "lldp-remote-system-name=spine-02"),
    ("pyez/get-system-uptime-information.xml", UPTIME, "system-booted-time: date-time=2017-06-29 13:02:33 PDT"),
    ("pyez/json.get-route-information.json", SHOW_JSON, "\"data\" : \"inet.0\""),
    ("pyez/json.show-interface-terse.json", SHOW_JSON, "\"name\": [{\"data\": \"cbp0\"}]"),
    ("pyez/srx-branch.route-engine.xml", SHOW, "memory-system-total=2048"),
    ("pyez/srx-branch.software-information.xml", SHOW, "product-model=srx210he2"),
    ("pyez/srx-cluster.interfaces.xml", INTERFACES, "fab0.0 | up | up | inet 30.241.0.200/24"),
    ("pyez/srx-cluster.software-information.xml", SHOW, "node0:\n host-name=frogbert;;node1:"),
    ("pyez/srx5400.software-information.xml", SHOW, "[12.3X48-D40.5]"),
    ("pyez/text.show-configuration.xml", SHOW, "\n    host-name firefly;;encrypted-password \"[secret:"),
    ("pyez/text.show-system-alarms.xml", SHOW, "1 alarms currently active\n;;Rescue configuration is not set"),
    ("vsrx/cluster.get-alarm-information.xml", ALARMS, "node0:\n no-active-alarms\nnode1:;;Major | Chassis | FPC 0 Hard errors"),
    ("vsrx/cluster.get-chassis-cluster-interfaces.xml", SHOW, "control-interface-status=Up;;dataplane-interface-status=Down"),
    ("vsrx/cluster.get-chassis-cluster-status.xml", CLUSTER, "1 | 8 | node0 | 200 | primary | yes;;0 | 8 | node1 | 100 | disabled"),
    ("vsrx/cluster.get-route-engine-information.xml", SHOW, "memory-system-total-used=2542;;node1:"),
    ("vsrx/cluster.get-software-information.xml", SHOW, "node0:\n host-name=vSRX-test19;;node1:"),
    ("vsrx/cluster.get-system-alarm-information.xml", ALARMS, "node1:;;2026-05-24 15:31:34 UTC | Minor | Configuration | Rescue"),
    ("vsrx/cluster.get-system-uptime-information.xml", UPTIME, "date-time=2026-05-24 15:29:12 UTC;;date-time=2026-05-24 15:29:16 UTC"),
    ("vsrx/fragment.ike_sa_empty_test16.xml", IKE, "(none)"),
    ("vsrx/fragment.ike_sa_up_test10.xml", IKE, "ike-sa-remote-address=192.168.1.161;;ike-sa-state=UP"),
    ("vsrx/fragment.ipsec_sa_empty_test16.xml", IPSEC, "total-active-tunnels=0"),
    ("vsrx/standalone.get-alarm-information.xml", ALARMS, "=== chassis alarms ===\n--- r1 ---\nno-active-alarms"),
    ("vsrx/standalone.get-bgp-summary-information.xml", SHOW, "BGP is not running"),
    ("vsrx/standalone.get-configuration.xml", SHOW, "host-name=vSRX-test10;;encrypted-password=[secret:"),
    ("vsrx/standalone.get-flow-session-information.summary.xml", FLOWS, "active-sessions=14;;max-sessions=524288"),
    ("vsrx/standalone.get-flow-session-information.xml", FLOWS, "224 | N/A | Valid | N/A | In | 192.168.1.161 | 0 | 192.168.1.160 | 0 | esp | ge-0/0/0.0"),
    ("vsrx/standalone.get-ike-security-associations-information.xml", IKE, "431053 | 192.168.1.161 | UP | IKEv2"),
    ("vsrx/standalone.get-interface-information.xml", INTERFACES, "ge-0/0/0 | up | up;;inet 192.168.1.160"),
    ("vsrx/standalone.get-ipsec-statistics-information.xml", SHOW, "esp-encrypted-bytes=0;;replay-errors=0"),
    ("vsrx/standalone.get-ospf-neighbor-information.xml", SHOW, "OSPF instance is not running"),
    ("vsrx/standalone.get-route-engine-information.xml", SHOW, "memory-system-total-used=2744"),
    ("vsrx/standalone.get-route-summary-information.xml", SHOW, "router-id=192.168.250.1;;destination-count=7"),
    ("vsrx/standalone.get-security-associations-information.xml", IPSEC, "131073 | in | up | 192.168.1.161 | 500 | 9b27bae | ESP | aes-gcm-256;;131073 | out"),
    ("vsrx/standalone.get-software-information.xml", SHOW, "junos-version=24.4R1.9"),
    ("vsrx/standalone.get-system-alarm-information.xml", ALARMS, "active-alarm-count=3;;Minor | System | License for feature VCPU Scale(292)"),
    ("vsrx/standalone.get-system-uptime-information.xml", UPTIME, "date-time=2026-05-25 16:51:12 UTC"),
];

#[rustfmt::skip]
const ERRORS: &[(&str, Way, &str)] = &[
    ("pyez/empty-reply.xml", ROUTES, "its reply is empty"),
    ("pyez/error.bare-text.xml", ROUTES, "device asdf not found"),
    ("pyez/error.commit-xnm.xml", SHOW, "configuration check-out failed"),
    ("pyez/error.commit.xml", ROUTES, "interface-range 'axp' is not defined"),
    ("pyez/error.load-configuration.xml", ROUTES, "system1 - syntax error"),
    ("pyez/error.one-re-down-with-data.xml", ROUTES, "1 in part; r1: Could not connect to re0;;re1:\n host-name=R1_re01"),
    ("pyez/error.output-not-master.xml", ROUTES, "can only be used on the master routing engine"),
    ("pyez/error.permission-denied.xml", ROUTES, "permission denied"),
    ("vsrx/error.cluster-not-enabled.xml", CLUSTER, "Chassis cluster is not enabled"),
    ("vsrx/error.routing-not-running.xml", ROUTES, "the routing subsystem is not running;;the node that is primary"),
    ("vsrx/error.unknown-rpc.xml", IPSEC, "syntax error"),
];

/// The error of each message after the hello.
const SESSIONS: [(&str, &[&str]); 2] = [
    ("vsrx/session.cluster-routing.raw.txt", &["not running", "not running", "not running", "", ""]),
    ("vsrx/session.vpn.raw.txt", &["", "syntax error", "syntax error", "", "", ""]),
];
const HISTORY: &str = "vsrx/fragment.commit_confirmed_active.xml";

#[test]
fn every_reply_gives_its_values_or_its_error() {
    let Some(folder) = corpus("devices/junos") else { return };
    assert_eq!(files_in(&folder).len(), VALUES.len() + ERRORS.len() + SESSIONS.len() + 1);
    // A recording answers a request of another number than ours.
    let number = Regex::new(r#"message-id="[^"]*""#).unwrap();
    for (cases, coverage) in [(VALUES, "1 of 1 answered"), (ERRORS, "0 of 1 answered")] {
        for &(file, (tool, request), expected) in cases {
            let reply = std::fs::read_to_string(folder.join(file)).unwrap();
            let lab = Lab::firewall(|device| {
                prints(device, request.trim_end_matches(" | display json"), &*number.replace(&reply, ""));
            });
            let arguments = match tool {
                "run_show" => json!({"target": "r1", "commands": [request]}),
                _ => json!({"device": "r1"}),
            };
            let text = lab.with("limits: {result_tokens: 50000}").client().call(tool, arguments).text;
            assert!(text.starts_with(coverage) && !text.contains("$FAKE"), "{file}: {text}");
            assert_holds(&text, &expected.split(";;").collect::<Vec<_>>());
        }
    }
}

#[test]
fn whole_sessions_part_into_their_messages_however_they_arrive() {
    let Some(folder) = corpus("devices/junos") else { return };
    for ((file, expected), size) in SESSIONS.into_iter().flat_map(|it| [(it, 1), (it, 4096)]) {
        let (mut decoder, mut errors) = (Decoder::default(), Vec::new());
        for piece in std::fs::read(folder.join(file)).unwrap().chunks(size) {
            decoder.push(piece);
            while let Some(message) = decoder.message(1 << 20).unwrap() {
                errors.push(Reply::parse(str::from_utf8(&message).unwrap()).unwrap().errors.concat());
            }
        }
        assert_eq!(errors.len(), 1 + expected.len(), "{errors:?}");
        for (error, expected) in errors[1..].iter().zip(expected) {
            assert!(error.ends_with(expected) && error.is_empty() == expected.is_empty(), "{errors:?}");
        }
    }
}

#[test]
fn a_recorded_history_shows_its_pending_commit() {
    let Some(folder) = corpus("devices/junos") else { return };
    let text = std::fs::read_to_string(folder.join(HISTORY)).unwrap();
    let history = History::of(&Reply::parse(&text).unwrap()).unwrap();
    assert_holds(&history.pending(i64::MAX, |_| false).unwrap(), &["netconf"]);
}
