//! `eos_ping`, and the settings that came with it.

use std::time::Duration;

use netsextant_sim::Script;
use serde_json::json;

use crate::assert_holds;
use crate::eos_tools::{result, serve};
use crate::lab::{Lab, finish, prints, script};

const PARTIAL: &str = "3 packets transmitted, 2 received, 33.3333% packet loss, time 2003ms
rtt min/avg/max/mdev = 0.5/1.25/2.0/0.7 ms\n";

fn ping(to: &str) -> String {
    format!("ping vrf blue ip {to} source 10.0.0.9 repeat 3 timeout 1 interval 1 size 64")
}

/// r1 may ping, and r2 may not.
fn lab() -> Lab {
    let lab = Lab::eapi(2, |_, device| {
        // Longer than the time for a read, which must not cut a ping short.
        script(device, &ping("10.0.0.1"), Script::Pause("", Duration::from_millis(2500), PARTIAL));
        prints(
            device,
            &ping("10.0.0.2"),
            "3 packets transmitted, 0 received, +3 errors, 100% packet loss, time 2050ms\n",
        );
        prints(device, &ping("10.0.0.3"), "1 packets transmitted, 0 received, 100% packet loss, time 0ms\n");
        prints(device, &ping("10.0.0.4"), "ping: connect: Network is unreachable\n");
    });
    let inventory = lab.simulation.eos_inventory();
    assert!(inventory.contains("r1: {"), "{inventory}");
    lab.write("eos.yml", &inventory.replace("r1: {", "r1: {mcp_diagnostics_allowed: true, "));
    lab
}

#[test]
fn each_destination_gets_a_finding_or_a_code_of_its_own() {
    let lab = lab();
    let mut client = serve(
        &lab,
        "readTimeoutMs: 2000\nreadFanOut: 4\ndeviceConcurrency: 3\ndiagnostics: {maxPingCount: 5}",
    );
    let destinations = ["10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4"];
    let asked = json!({"target": "r1", "destinations": destinations, "vrf": "blue", "source": "10.0.0.9", "include_raw": true});
    let answer = result(&mut client, "eos_ping", asked);
    assert_eq!(
        answer["summary"],
        json!({"total_count": 4, "success_count": 2, "failed_count": 2}),
        "{answer}"
    );
    assert_eq!(
        answer["request"],
        json!({"kind": "ping", "destinations": destinations, "count": 3, "vrf": "blue", "source": "10.0.0.9"})
    );
    let entries = &answer["results"];
    let partial = json!({
        "kind": "ping", "reachability": "partial", "packets_sent": 3, "packets_received": 2,
        "packet_loss_percent": 33.3333, "rtt_ms": {"min": 0.5, "avg": 1.25, "max": 2.0},
    });
    assert_eq!((&entries[0]["destination"], &entries[0]["finding"]), (&json!("10.0.0.1"), &partial));
    assert_holds(entries[0]["raw_output"].as_str().unwrap(), &["3 packets transmitted"]);
    let lost = &entries[1]["finding"];
    assert_eq!(
        json!([lost["reachability"], lost["packet_loss_percent"], lost["rtt_ms"]]),
        json!(["unreachable", 100, null])
    );
    assert_eq!(entries[2]["error_code"], "diagnostic_output_unrecognized");
    assert_eq!(entries[3]["error_code"], "diagnostic_command_failed");
    let limits = result(&mut client, "eos_get_server_info", json!({}))["limits"].take();
    assert_eq!((&limits["read_fan_out"], &limits["diagnostics"]["max_ping_count"]), (&json!(4), &json!(5)));
}

#[test]
fn a_bad_request_is_refused_whole_before_any_device_is_contacted() {
    let lab = lab();
    let mut client = serve(&lab, "");
    let many: Vec<String> = (1..=17).map(|host| format!("10.0.0.{host}")).collect();
    for (code, keys) in [
        ("diagnostic_policy_denied", json!({"target": "all"})),
        ("diagnostic_destination_limit_exceeded", json!({"destinations": many})),
        ("diagnostic_probe_limit_exceeded", json!({"destinations": many[..11], "count": 10})),
        ("diagnostic_destination_duplicate", json!({"destinations": ["::1", "0:0:0:0:0:0:0:1"]})),
        ("diagnostic_address_invalid", json!({"destinations": ["10.0.0.1", "::ffff:224.0.0.5"]})),
        ("diagnostic_address_invalid", json!({"destinations": ["leaf1"]})),
        ("diagnostic_count_invalid", json!({"count": 11})),
        ("diagnostic_vrf_invalid", json!({"vrf": "blue\nreload"})),
        ("diagnostic_source_invalid", json!({"source": "2001:db8::1"})),
    ] {
        let mut asked = json!({"target": "r1", "destinations": ["10.0.0.1"]});
        keys.as_object().unwrap().iter().for_each(|(key, value)| asked[key] = value.clone());
        assert_eq!(client.call("eos_ping", asked).structured["error_code"], code, "{keys}");
    }
    assert!(lab.simulation.seen().all(|(_, seen)| seen.connections == 0));
    lab.write("config.yml", "diagnostics: {maxPingCount: 20}");
    let ran =
        finish(lab.command().args(["eos", "print-server-info", "--config"]).arg(lab.path("config.yml")));
    assert_holds(&ran.stderr, &["config.yml:1", "`commandTimeoutMs` is too short"]);
}
