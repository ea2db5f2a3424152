//! probe
use crate::lab::{Lab, files_in, prints};
use netsextant_platforms::junos::{Reply, command};
use serde_json::json;
#[test]
fn probe() {
    let folder = crate::corpus::corpus("devices/junos").unwrap();
    let mut files = files_in(&folder);
    files.sort();
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        let name = file.strip_prefix(&folder).unwrap().display().to_string();
        let tool = [
            ("alarm", "get_alarms", "get-alarm-information"),
            ("cluster-status", "get_cluster_status", "get-chassis-cluster-status"),
            ("ike", "get_ike_sas", "get-ike-security-associations-information"),
            ("ipsec_sa", "get_ipsec_sas", "get-security-associations-information"),
            ("security-ass", "get_ipsec_sas", "get-security-associations-information"),
            ("flow", "get_flow_sessions", "get-flow-session-information"),
            ("uptime", "get_system_info", "get-system-uptime-information"),
            ("get-interface-i", "get_interfaces", "get-interface-information"),
            ("r.interfaces", "get_interfaces", "get-interface-information"),
            ("napalm/get-route-i", "get_routes", "get-route-information"),
            ("error", "get_routes", "get-route-information"),
        ]
        .into_iter()
        .find(|it| name.contains(it.0));
        let out = match tool {
            Some((_, tool, rpc)) => {
                let lab = Lab::firewall(|d| prints(d, rpc, text.clone()));
                let a = lab.junos().call(tool, json!({"device":"r1"}));
                format!("{tool} err={} {}", a.is_error, a.text).chars().take(1100).collect::<String>()
            }
            None => format!("{:?} {}", Reply::parse(&text).map(|r| r.errors), command::outline(&text))
                .chars()
                .take(330)
                .collect(),
        };
        println!("##### {name}\n{out}");
    }
}
