use super::Mode;
use super::{System, cisco_prompt, each_port, ios, log};
use crate::Device;

pub static SYSTEM: System = System {
    prompt: |name, mode| {
        if mode == Mode::Unix { format!("ops@{name}:~$ ") } else { cisco_prompt(name, mode) + " " }
    },
    set_up: "terminal ",
    cli_program: "vtysh",
    pager: ["", ""],
    invalid: |line| format!("% Unknown command: {line}\n"),
    commands: &[
        ("show version", |device| format!("FRRouting 8.4.4 ({}) on Linux(6.1.0).\n", device.name)),
        ("show running-config", |device| {
            format!("Building configuration...\n\nCurrent configuration:\n{}end\n", configuration(device))
        }),
        ("show startup-config", |_| String::new()),
        ("show interface brief", interfaces),
        ("show bgp summary", bgp_summary),
        ("show ip bgp summary", bgp_summary),
    ],
};

pub fn configuration(device: &Device) -> String {
    let Device { name, bgp_key, asn, router_id, .. } = device;
    let interfaces = each_port(device, |port| {
        format!(
            "interface {}\n description to {}\n ip address {}/31\nexit\n!\n",
            port.name, port.peer, port.address
        )
    });
    let neighbors = each_port(device, |port| {
        format!(
            " neighbor {0} remote-as {1}\n neighbor {0} password {bgp_key}\n",
            port.peer_address, port.peer_asn
        )
    });
    format!(
        "!
frr version 8.4.4
frr defaults traditional
hostname {name}
log file /var/log/frr/frr.log
log record-priority
service integrated-vtysh-config
!
{interfaces}interface lo
 ip address {router_id}/32
exit
!
router bgp {asn}
{neighbors}exit
!
"
    )
}

fn interfaces(device: &Device) -> String {
    let ports = each_port(device, |port| {
        format!("{:<16}{:<8}default         {}/31\n", port.name, port.either("up", "down"), port.address)
    });
    format!(
        "Interface       Status  VRF             Addresses\n---------       ------  ---             ---------\n\
         {ports}lo              up      default         {}/32\n\n",
        device.router_id
    )
}

fn bgp_summary(device: &Device) -> String {
    format!(
        "\nIPv4 Unicast Summary (VRF default):\n{}\nTotal number of neighbors {}\n",
        ios::bgp_summary(device),
        device.ports.len()
    )
}

pub fn log_file(device: &Device) -> String {
    log(device, "%Y/%m/%d %H:%M:%S ", "informational: BGP: Configuration Read in Took: 00:00:00", |port| {
        [
            format!("warnings: ZEBRA: interface {} has gone DOWN", port.name),
            format!(
                "informational: BGP: %ADJCHANGE: neighbor {} in vrf default Down Interface down",
                port.peer_address
            ),
        ]
    })
}
