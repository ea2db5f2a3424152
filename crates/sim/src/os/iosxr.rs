use super::{System, cisco_prompt, each_ntp_server, each_port, ios, log, now};
use crate::Device;

pub static SYSTEM: System = System {
    prompt: |name, mode| cisco_prompt(&format!("RP/0/RP0/CPU0:{name}"), mode),
    set_up: "terminal ",
    cli_program: "",
    pager: [" --More-- ", "\r          \r"],
    invalid: |_| "                         ^\n% Invalid input detected at '^' marker.\n".into(),
    commands: &[
        ("show version", |_| {
            "Cisco IOS XR Software, Version 7.9.2\n\ncisco NCS-5500 () processor\n\
             System uptime is 11 weeks, 2 days, 4 hours, 9 minutes\n\n"
                .into()
        }),
        ("show running-config", super::running),
        ("show ipv4 interface brief", interfaces),
        ("show bgp summary", bgp_summary),
        ("show ip bgp summary", bgp_summary),
        ("show lldp neighbors", super::neighbors::cisco_lldp),
        ("show cdp neighbors", super::neighbors::cdp),
        ("show logging", logging),
        ("show configuration commit list", |device| {
            format!(
                "SNo. Label/ID    User      Line                Client      Time Stamp\n\
                 ~~~~ ~~~~~~~~    ~~~~      ~~~~                ~~~~~~      ~~~~~~~~~~\n\
                 1    1000000001  ops       vty0:node0_RP0_CPU  CLI         {}\n",
                device.configured_at.strftime("%a %b %e %T %Y")
            )
        }),
        ("show clock", |_| now("%H:%M:%S%.3f UTC %a %b %-d %Y")),
    ],
};

pub fn initial(device: &Device) -> String {
    let Device { name, password_hash, tacacs_key, bgp_key, snmp_community, asn, router_id, .. } = device;
    let interfaces = each_port(device, |port| {
        let mtu = if port.mtu == 1500 { String::new() } else { format!(" mtu {}\n", port.mtu + 14) };
        format!(
            "interface {}\n description to {}\n{mtu} ipv4 address {} 255.255.255.254\n!\n",
            port.name, port.peer, port.address
        )
    });
    let neighbors = each_port(device, |port| {
        format!(
            " neighbor {}\n  remote-as {}\n  password encrypted {bgp_key}\n !\n",
            port.peer_address, port.peer_asn
        )
    });
    let ntp = each_ntp_server(device, " server ");
    format!(
        "Building configuration...
!! IOS XR Configuration 7.9.2
hostname {name}
username ops
 group root-lr
 secret 5 {password_hash}
!
tacacs-server host 10.9.0.49 port 49
 key 7 {tacacs_key}
!
snmp-server community {snmp_community} RO
ntp
{ntp}!
interface Loopback0
 ipv4 address {router_id} 255.255.255.255
!
{interfaces}router bgp {asn}
 bgp router-id {router_id}
 address-family ipv4 unicast
  network {router_id}/32
 !
{neighbors}!
end

"
    )
}

fn interfaces(device: &Device) -> String {
    let row = |name: &str, address, state| format!("{name:<31}{address:<16}{state:<16}{state:<9}default\n");
    let ports = each_port(device, |port| row(&port.name, port.address, port.either("Up", "Down")));
    let header = "Interface                      IP-Address      Status          Protocol Vrf-Name";
    format!("\n{header}\n{}{ports}", row("Loopback0", device.router_id, "Up"))
}

fn bgp_summary(device: &Device) -> String {
    let summary = ios::bgp_summary(device)
        .replace("  V           AS", "  Spk         AS")
        .replace("State/PfxRcd", "St/PfxRcd");
    summary.replace("  4  ", "  0  ")
}

fn logging(device: &Device) -> String {
    let configured = "config[65700]: %MGBL-CONFIG-6-DB_COMMIT : Configuration committed by user 'ops'.";
    let entries = log(device, "RP/0/RP0/CPU0:%b %e %H:%M:%S%.3f UTC: ", configured, |port| {
        [
            format!("ifmgr[270]: %PKT_INFRA-LINK-3-UPDOWN : Interface {}, changed state to Down", port.name),
            format!(
                "bgp[1084]: %ROUTING-BGP-5-ADJCHANGE : neighbor {} Down - Interface flap",
                port.peer_address
            ),
        ]
    });
    format!(
        "Syslog logging: enabled\n    Buffer logging: level debugging\n\nLog Buffer (2097152 bytes):\n\n{entries}"
    )
}
