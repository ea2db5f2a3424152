use std::net::Ipv4Addr;

use super::{System, cisco_prompt, each_ntp_server, each_port, log, now, running, startup};
use crate::route::Route;
use crate::{Device, Os};

pub static SYSTEM: System = System {
    prompt: cisco_prompt,
    set_up: "terminal ",
    cli_program: "",
    pager: [
        " --More-- ",
        "\x08\x08\x08\x08\x08\x08\x08\x08\x08\x08          \x08\x08\x08\x08\x08\x08\x08\x08\x08\x08",
    ],
    invalid: |_| "           ^\n% Invalid input detected at '^' marker.\n\n".into(),
    commands: &[
        ("show version", version),
        ("show running-config", |device| {
            format!(
                "Building configuration...\n\nCurrent configuration : {}",
                sized(&running(device), " bytes")
            )
        }),
        ("show startup-config", |device| {
            format!("Using {}", sized(&startup(device), " out of 262144 bytes"))
        }),
        ("show ip interface brief", interfaces),
        ("show ip bgp summary", bgp_summary),
        ("show bgp summary", bgp_summary),
        ("show lldp neighbors", super::neighbors::cisco_lldp),
        ("show cdp neighbors", super::neighbors::cdp),
        ("show vrf", |_| String::new()),
        ("show logging", logging),
        ("show clock", |_| now("%H:%M:%S%.3f UTC %a %b %-d %Y")),
    ],
};

fn version(device: &Device) -> String {
    let software = match device.os {
        Os::IosXe => {
            "Cisco IOS XE Software, Version 17.09.04a\nCisco IOS Software [Cupertino], Virtual XE Software (X86_64_LINUX_IOSD-UNIVERSALK9-M), Version 17.9.4a"
        }
        _ => "Cisco IOS Software, C2900 Software (C2900-UNIVERSALK9-M), Version 15.7(3)M8",
    };
    format!(
        "{software}, RELEASE SOFTWARE (fc1)\n\n{} uptime is 11 weeks, 2 days, 4 hours, 9 minutes\n\
         System returned to ROM by power-on\n\nConfiguration register is 0x2102\n\n",
        device.name
    )
}

fn sized(text: &str, unit: &str) -> String {
    format!("{}{unit}\n{text}", text.len())
}

pub fn initial(device: &Device) -> String {
    let Device { name, password_hash, tacacs_key, bgp_key, snmp_community, asn, router_id, .. } = device;
    let interfaces = each_port(device, |port| {
        format!(
            "interface {}\n description to {}\n ip address {} 255.255.255.254\n!\n",
            port.name, port.peer, port.address
        )
    });
    let neighbors = each_port(device, |port| {
        format!(
            " neighbor {0} remote-as {1}\n neighbor {0} password 7 {bgp_key}\n",
            port.peer_address, port.peer_asn
        )
    });
    let discard = |route: &Route| {
        format!("ip route {} {} Null0\n", route.network, Ipv4Addr::from_bits(!0 << (32 - route.length)))
    };
    let discards: String = device.discards().map(discard).collect();
    let archive = if device.quirks.has_no_archive { "" } else { "archive\n path flash:archive\n!\n" };
    let ntp = each_ntp_server(device, "ntp server ");
    format!(
        "!
service timestamps log datetime msec
service password-encryption
!
hostname {name}
!
aaa new-model
aaa authentication login default group tacacs+ local
!
username ops secret 5 {password_hash}
!
{archive}interface Loopback0
 ip address {router_id} 255.255.255.255
!
{interfaces}router bgp {asn}
 bgp log-neighbor-changes
 network {router_id} mask 255.255.255.255
{neighbors}!
{discards}snmp-server community {snmp_community} RO
tacacs server aaa1
 address ipv4 10.9.0.49
 key 7 {tacacs_key}
!
line vty 0 4
!
{ntp}end

"
    )
}

fn interfaces(device: &Device) -> String {
    let row = |name: &str, address, state| format!("{name:<27}{address:<16}YES NVRAM  {state:<22}{state}\n");
    let ports = each_port(device, |port| row(&port.name, port.address, port.either("up", "down")));
    let header = "Interface                  IP-Address      OK? Method Status                Protocol";
    let lan: String =
        device.lan.iter().map(|lan| row(&format!("Vlan{}", lan.vlan), lan.gateway, "up")).collect();
    format!("{header}\n{ports}{}{lan}", row("Loopback0", device.router_id, "up"))
}

pub fn bgp_summary(device: &Device) -> String {
    let rows = each_port(device, |port| {
        let counters = port.session("   1571    1568       24", "      0       0        1");
        format!(
            "{:<16}4 {:>12} {counters}    0    0 {:<8} {}\n",
            port.peer_address,
            port.peer_asn,
            port.age(),
            port.session("       7", "Idle")
        )
    });
    format!(
        "BGP router identifier {}, local AS number {}\n\n\
         Neighbor        V           AS MsgRcvd MsgSent   TblVer  InQ OutQ Up/Down  State/PfxRcd\n{rows}",
        device.router_id, device.asn
    )
}

fn logging(device: &Device) -> String {
    let entries = log(
        device,
        "%b %e %H:%M:%S%.3f: ",
        "%SYS-5-CONFIG_I: Configured from console by ops on vty0",
        |port| {
            [
                format!("%LINK-3-UPDOWN: Interface {}, changed state to down", port.name),
                format!("%BGP-5-ADJCHANGE: neighbor {} Down Interface flap", port.peer_address),
            ]
        },
    );
    format!(
        "Syslog logging: enabled\n\n    Buffer logging:  level debugging\n\nLog Buffer (8192 bytes):\n\n{entries}"
    )
}
