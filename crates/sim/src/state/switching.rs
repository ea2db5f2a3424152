//! Switched ports and spanning tree. Every such port is an access port, so each switch is its own root.

use serde_json::{Value, json};

use super::eos::by_name;
use super::{Mac, each, short};
use crate::{Device, Os};

pub fn bridge_mac(device: &Device) -> Mac {
    Mac(Mac::of(device.router_id).0 | 2 << 32)
}

fn access_ports(device: &Device) -> impl Iterator<Item = (String, u16)> {
    device.lan.iter().flat_map(|lan| device.hosts().into_iter().map(|(_, port)| (port, lan.vlan)))
}

/// IOS and NX-OS.
pub fn text(device: &Device, line: &str) -> Option<String> {
    let letters = match device.os {
        Os::Ios | Os::IosXe => 2,
        Os::Nxos => 3,
        _ => return None,
    };
    Some(match (line, &device.lan) {
        ("show interfaces switchport" | "show interface switchport", _) => {
            each(access_ports(device), |(port, vlan)| {
                format!(
                    "Name: {}\nSwitchport: Enabled\nAdministrative Mode: static access\nOperational Mode: static access\n\
                 Access Mode VLAN: {vlan} (servers)\nTrunking Native Mode VLAN: 1 (default)\nTrunking VLANs Enabled: ALL\n\n",
                    short(&port, letters)
                )
            })
        }
        ("show spanning-tree", None) => "\nNo spanning tree instance exists.\n".into(),
        ("show spanning-tree", Some(lan)) => {
            let rows = each(access_ports(device), |(port, _)| {
                format!("{:<20}Desg FWD 4         128.1    P2p Edge\n", short(&port, letters))
            });
            let bridge = format!(
                "Priority    {}\n             Address     {}\n",
                32_768 + lan.vlan,
                bridge_mac(device).dotted()
            );
            format!(
                "\nVLAN{:04}\n  Spanning tree enabled protocol rstp\n  Root ID    {bridge}             This bridge is the root\n\n  \
                 Bridge ID  {bridge}\nInterface           Role Sts Cost      Prio.Nbr Type\n\
                 ------------------- ---- --- --------- -------- ----------\n{rows}\n",
                lan.vlan
            )
        }
        _ => return None,
    })
}

pub fn eos(device: &Device, command: &str) -> Option<Value> {
    Some(match command {
        "show interfaces switchport" => eos_switchports(access_ports(device)),
        "show spanning-tree" => eos_tree(device, access_ports(device).map(|(port, _)| port)),
        "show mlag detail" => json!({"state": "disabled"}),
        _ => return None,
    })
}

pub fn eos_switchports(ports: impl Iterator<Item = (String, u16)>) -> Value {
    json!({"switchports": by_name(ports, |(port, vlan)| {
        let details = json!({"mode": "access", "accessVlanId": vlan, "trunkingNativeVlanId": 1, "trunkAllowedVlans": "ALL"});
        (port, json!({"enabled": true, "switchportInfo": details}))
    })})
}

pub fn eos_tree(device: &Device, ports: impl Iterator<Item = String>) -> Value {
    let ports = by_name(ports, |port| (port, json!({"role": "designated", "state": "forwarding"})));
    let bridge = json!({"priority": 32_768, "macAddress": bridge_mac(device).colons()});
    json!({"spanningTreeInstances": {"MST0": {"protocol": "mstp", "bridge": bridge, "interfaces": ports}}})
}
