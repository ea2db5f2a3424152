use serde_json::{Map, Value, json};

use super::{System, cisco_prompt, each_ntp_server, each_port, log, now, running, startup};
use crate::Device;

pub static SYSTEM: System = System {
    prompt: cisco_prompt,
    set_up: "terminal ",
    cli_program: "Cli",
    pager: ["\x1b[7m --More-- \x1b[27m\x1b[K", "\r\x1b[K"],
    invalid: |_| "% Invalid input\n".into(),
    commands: &[
        ("show version", |_| {
            "Arista vEOS-lab\n\nSoftware image version: 4.31.2F\nArchitecture: x86_64\n\n\
             Uptime: 11 weeks, 2 days, 4 hours and 9 minutes\nTotal memory: 4002356 kB\n\n"
                .into()
        }),
        ("show hostname", |device| format!("Hostname: {0}\nFQDN:     {0}\n", device.name)),
        ("show running-config", |device| format!("! Command: show running-config\n{}", running(device))),
        ("show running-config all", |device| {
            format!("! Command: show running-config all\n{}", running(device))
        }),
        ("show startup-config", |device| format!("! Command: show startup-config\n{}", startup(device))),
        ("show ip interface brief", interfaces),
        ("show ip bgp summary", bgp_summary),
        ("show lldp neighbors", super::neighbors::arista_lldp),
        ("show ip interface", |device| {
            each_port(device, |port| {
                format!(
                    "{} is {}\n  Internet address is {}/31\n",
                    port.name,
                    port.either("up", "down"),
                    port.address
                )
            })
        }),
        ("show logging", logging),
        ("show clock", |_| {
            now("%a %b %e %H:%M:%S %Y") + "Timezone: UTC\nClock source: NTP server (10.9.0.1)\n"
        }),
    ],
};

const SEVERITIES: [&str; 8] = [
    "emergencies",
    "alerts",
    "critical",
    "errors",
    "warnings",
    "notifications",
    "informational",
    "debugging",
];

/// The JSON form of one of the commands above, if it has one.
pub fn json(device: &Device, command: &str) -> Option<Value> {
    let number = device.router_id.to_bits() & 0xffff;
    Some(match command {
        "show version" => json!({
            "mfgName": "Arista",
            "modelName": "vEOS-lab",
            "hardwareRevision": "",
            "serialNumber": format!("SIM{number:08}"),
            "systemMacAddress": format!("00:1c:73:00:{:02x}:{:02x}", number >> 8, number & 0xff),
            "version": "4.31.2F",
            "architecture": "x86_64",
            "uptime": 6_840_540.25,
            "memTotal": 4_002_356,
        }),
        "show hostname" => json!({"hostname": device.name, "fqdn": device.name}),
        "show running-config" => {
            let text = running(device);
            json!({"cmds": statements(&text.lines().filter(|line| !matches!(*line, "!" | "end")).collect::<Vec<_>>())})
        }
        "show ip bgp summary" => {
            let peers = device.ports.iter().map(|port| {
                let peer = json!({
                    "asn": port.peer_asn.to_string(),
                    "peerState": port.session("Established", "Idle"),
                    "prefixReceived": port.session(7, 0),
                });
                (port.peer_address.to_string(), peer)
            });
            let (router_id, asn) = (device.router_id.to_string(), device.asn.to_string());
            json!({"vrfs": {"default": {"routerId": router_id, "asn": asn, "peers": peers.collect::<Map<_, _>>()}}})
        }
        _ => return None,
    })
}

fn statements(lines: &[&str]) -> Map<String, Value> {
    let blocks = lines.chunk_by(|_, next| next.starts_with(' '));
    let statement = |block: &[&str]| {
        let inner: Map<String, Value> =
            block[1..].iter().map(|line| (line.trim().into(), Value::Null)).collect();
        (block[0].to_owned(), if inner.is_empty() { Value::Null } else { json!({"cmds": inner}) })
    };
    blocks.map(statement).collect()
}

/// What `show logging threshold SEVERITY COUNT` prints.
pub fn log_above_threshold(device: &Device, line: &str) -> Option<String> {
    let (severity, count) = line.strip_prefix("show logging threshold ")?.split_once(' ')?;
    let level = SEVERITIES.iter().position(|name| *name == severity)?;
    let log = logging(device);
    let is_severe = |entry: &&str| (0..=level).any(|level| entry.contains(&format!("-{level}-")));
    let entries: Vec<&str> = log.split_inclusive('\n').filter(is_severe).collect();
    Some(entries[entries.len().saturating_sub(count.parse().ok()?)..].concat())
}

pub fn initial(device: &Device) -> String {
    let Device { name, password_hash, tacacs_key, bgp_key, snmp_community, asn, router_id, .. } = device;
    let interfaces = each_port(device, |port| {
        format!(
            "interface {}\n   description to {}\n   no switchport\n   ip address {}/31\n!\n",
            port.name, port.peer, port.address
        )
    });
    let neighbors = each_port(device, |port| {
        format!(
            "   neighbor {0} remote-as {1}\n   neighbor {0} password 7 {bgp_key}\n",
            port.peer_address, port.peer_asn
        )
    });
    let ntp = each_ntp_server(device, "ntp server ");
    let [overlay, evpn] = crate::evpn::configuration(device);
    format!(
        "!
username ops privilege 15 role network-admin secret 5 {password_hash}
!
hostname {name}
!
snmp-server community {snmp_community} ro
!
tacacs-server host 10.9.0.49 key 7 {tacacs_key}
!
{interfaces}interface Loopback0
   ip address {router_id}/32
!
{overlay}ip routing
!
{ntp}!
router bgp {asn}
   router-id {router_id}
{neighbors}   network {router_id}/32
{evpn}!
end
"
    )
}

fn interfaces(device: &Device) -> String {
    let row = |name: &str, prefix: String, state, mtu| {
        format!("{name:<23}{prefix:<19}{state:<11}{state:<15}{mtu:>5}\n")
    };
    let ports = each_port(device, |port| {
        row(&port.name, format!("{}/31", port.address), port.either("up", "down"), 1500)
    });
    let header = "Interface              IP Address         Status     Protocol         MTU";
    let lan = device
        .lan
        .iter()
        .map(|lan| row(&format!("Vlan{}", lan.vlan), format!("{}/24", lan.gateway), "up", 1500));
    let loopback = row("Loopback0", format!("{}/32", device.router_id), "up", 65535);
    format!("{header}\n{ports}{loopback}{}", lan.collect::<String>())
}

fn bgp_summary(device: &Device) -> String {
    let rows = each_port(device, |port| {
        let state = port.session("7", "Idle(NoIf)");
        format!(
            "{:<17}4  {:<8}   1571      1568    0    0 {:>8} {state}\n",
            port.peer_address,
            port.peer_asn,
            port.age()
        )
    });
    format!(
        "BGP router identifier {}, local AS number {}\n\
         Neighbor         V  AS      MsgRcvd   MsgSent  InQ OutQ  Up/Down State/PfxRcd\n{rows}",
        device.router_id, device.asn
    )
}

fn logging(device: &Device) -> String {
    let time = format!("%b %e %H:%M:%S {} ", device.name);
    let entries =
        log(device, &time, "ConfigAgent: %SYS-5-CONFIG_I: Configured from console by ops on vty3", |port| {
            [
                format!(
                    "Ebra: %LINEPROTO-5-UPDOWN: Line protocol on Interface {} (to {}), changed state to down",
                    port.name, port.peer
                ),
                format!(
                    "Bgp: %BGP-5-ADJCHANGE: peer {} (AS {}) old state Established event Stop new state Idle",
                    port.peer_address, port.peer_asn
                ),
            ]
        });
    format!("Syslog logging: enabled\n    Buffer logging: level debugging\n\nLog Buffer:\n{entries}")
}
