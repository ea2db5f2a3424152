//! LLDP and CDP, in each OS's table. Every device speaks LLDP but IOS, and Cisco's speak CDP.

use crate::model::Port;
use crate::{Device, Os};

fn is_ciscos(os: Os) -> bool {
    matches!(os, Os::Ios | Os::IosXe | Os::IosXr | Os::Nxos)
}

fn heard(device: &Device, speaks: fn(Os) -> bool) -> impl Iterator<Item = &Port> {
    device.ports.iter().filter(move |port| port.down_since.is_none() && speaks(port.peer_os))
}

fn over_lldp(device: &Device) -> impl Iterator<Item = &Port> {
    heard(device, |os| os != Os::Ios)
}

/// `GigabitEthernet0/1` with `letters` of its type left, and `gap` before its number.
fn short(port: &str, letters: usize, gap: &str) -> String {
    match port.find(char::is_numeric).filter(|_| port.starts_with(char::is_uppercase)) {
        Some(number) => format!("{}{gap}{}", &port[..letters], &port[number..]),
        None => port.to_owned(),
    }
}

pub fn cisco_lldp(device: &Device) -> String {
    if device.os == Os::Ios {
        return "% LLDP is not enabled\n".into();
    }
    let letters = if device.os == Os::Nxos { 3 } else { 2 };
    let row = |port: &Port| {
        format!(
            "{:<20.20}{:<15}120        R               {}\n",
            port.peer,
            short(&port.name, letters, ""),
            port.peer_port
        )
    };
    format!(
        "Capability codes:\n    (R) Router, (B) Bridge\n\n\
         Device ID           Local Intf     Hold-time  Capability      Port ID\n{}\nTotal entries displayed: {}\n",
        over_lldp(device).map(row).collect::<String>(),
        over_lldp(device).count()
    )
}

pub fn cdp(device: &Device) -> String {
    let row = |port: &Port| {
        let name = format!("{}.example.net", port.peer);
        let name = if name.len() > 16 { format!("{name}\n{:17}", "") } else { format!("{name:17}") };
        format!(
            "{name}{:<18}155               R I  CSR1000V  {}\n",
            short(&port.name, 3, " "),
            short(&port.peer_port, 3, " ")
        )
    };
    format!(
        "Capability Codes: R - Router, S - Switch, I - IGMP\n\n\
         Device ID        Local Intrfce     Holdtme    Capability  Platform  Port ID\n{}",
        heard(device, is_ciscos).map(row).collect::<String>()
    )
}

pub fn arista_lldp(device: &Device) -> String {
    let row =
        |port: &Port| format!("{:<11}{:<31}{:<27}120\n", short(&port.name, 2, ""), port.peer, port.peer_port);
    format!(
        "Last table change time   : 0:00:02 ago\n\n\
         Port       Neighbor Device ID             Neighbor Port ID           TTL\n{}",
        over_lldp(device).map(row).collect::<String>()
    )
}

pub fn junos_lldp(device: &Device) -> String {
    let row = |port: &Port| {
        format!(
            "{:<19}-                   2c:6b:f5:a1:c2:c0   {:<18} {}\n",
            port.name, port.peer_port, port.peer
        )
    };
    format!(
        "Local Interface    Parent Interface    Chassis Id          Port info          System Name\n{}",
        over_lldp(device).map(row).collect::<String>()
    )
}

pub fn lldpd(device: &Device) -> String {
    let record = |port: &Port| {
        let Port { name, peer, peer_port, .. } = port;
        format!(
            "lldp.{name}.via=LLDP\nlldp.{name}.chassis.name={peer}\nlldp.{name}.port.ifname={peer_port}\n"
        )
    };
    over_lldp(device).map(record).collect()
}
