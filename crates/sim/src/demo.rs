//! The demo's network. It has three things to find: a failed link, an NTP server that differs, and
//! an SNMP community that differs.

use std::net::Ipv4Addr;

use jiff::SignedDuration;

use crate::{Access, Network, Os};

impl Network {
    pub fn demo() -> Self {
        let mut network = Self::default();
        for (name, os, groups) in [
            ("edge1", Os::Junos, ["wan", "edge"]),
            ("core1", Os::IosXr, ["wan", "core"]),
            ("core2", Os::IosXe, ["wan", "core"]),
            ("spine1", Os::Nxos, ["dc", "spine"]),
            ("leaf1", Os::Eos, ["dc", "leaf"]),
            ("leaf2", Os::Eos, ["dc", "leaf"]),
            ("gw1", Os::Frr, ["dc", "gateway"]),
            ("branch1", Os::Ios, ["wan", "branch"]),
        ] {
            let device = network.add(name, os);
            device.groups = groups.map(String::from).into();
            match name {
                "leaf1" => device.access = Access::SshKeyboardInteractive,
                "leaf2" => {
                    device.access = Access::Eapi;
                    device.ntp_servers[1] = Ipv4Addr::new(10, 9, 0, 20);
                }
                "branch1" => {
                    device.access = Access::Telnet;
                    device.enable_secret = Some("sim-Enable-9021".into());
                    device.snmp_community = "public".into();
                }
                _ => {}
            }
        }
        for ends in [
            ["edge1", "core1"],
            ["edge1", "core2"],
            ["core1", "spine1"],
            ["core2", "spine1"],
            ["core2", "branch1"],
            ["spine1", "leaf1"],
            ["leaf1", "gw1"],
            ["leaf2", "gw1"],
        ] {
            network.link(ends, None);
        }
        network.link(["spine1", "leaf2"], Some(SignedDuration::from_mins(12)));
        network
    }
}
