//! A network as the files of a lab.

use std::fmt::Write;

use crate::{Access, Device, Network, USERNAME};

pub fn access_info<'a>(devices: impl Iterator<Item = (&'a Device, u16)>) -> String {
    let mut text = String::from("name: demo\ndevices:\n");
    for (Device { name, os, access, password, enable_secret, .. }, port) in devices {
        let transport = if *access == Access::Telnet { "telnet" } else { "ssh" };
        let enable =
            enable_secret.as_ref().map(|secret| format!(", enable_password: {secret:?}")).unwrap_or_default();
        let login = format!("username: {USERNAME}, password: {password:?}{enable}");
        _ = writeln!(
            text,
            "  {name}: {{type: {}, address: 127.0.0.1, transport: {transport}, port: {port}, {login}}}",
            os.name()
        );
    }
    text
}

impl Network {
    /// For [`Simulation::start_at`](crate::Simulation::start_at) with the same port.
    pub fn access_info(&self, first_port: u16) -> String {
        access_info(self.devices.iter().zip(first_port..=u16::MAX))
    }

    /// The devices alone: their links are left for discovery to find.
    pub fn topology(&self) -> String {
        let devices: String =
            self.devices.iter().map(|it| format!("  {}: {{type: {}}}\n", it.name, it.os.name())).collect();
        format!("name: demo\ndescription: The simulated network\ndevices:\n{devices}links: []\n")
    }
}
