//! The network operating systems, and what other tools call them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Platform {
    Ios,
    IosXe,
    IosXr,
    Nxos,
    Eos,
    Junos,
    Frr,
    Linux,
}

impl Platform {
    pub const ALL: [Self; 8] =
        [Self::Ios, Self::IosXe, Self::IosXr, Self::Nxos, Self::Eos, Self::Junos, Self::Frr, Self::Linux];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ios => "ios",
            Self::IosXe => "iosxe",
            Self::IosXr => "iosxr",
            Self::Nxos => "nxos",
            Self::Eos => "eos",
            Self::Junos => "junos",
            Self::Frr => "frr",
            Self::Linux => "linux",
        }
    }

    /// Ansible's `ansible_network_os`, netmiko's device types and containerlab's kinds.
    fn aliases(self) -> &'static str {
        match self {
            Self::Ios => "cisco.ios.ios cisco_ios cisco_vios cisco_iol",
            Self::IosXe => {
                "ios-xe cisco_xe cisco_iosxe cisco_csr1000v vr-csr vr-cisco_csr1000v cisco_c8000v cisco_cat9kv"
            }
            Self::IosXr => {
                "ios-xr cisco.iosxr.iosxr cisco_xr cisco_iosxr cisco_xrd xrd cisco_xrv vr-xrv cisco_xrv9k \
                 vr-xrv9k vr-cisco_xrv9k cisco_c8000"
            }
            Self::Nxos => "nx-os cisco.nxos.nxos cisco_nxos cisco_n9kv vr-n9kv",
            Self::Eos => "arista.eos.eos arista_eos arista_ceos ceos arista_veos vr-veos",
            Self::Junos => {
                "junipernetworks.junos.junos juniper.device.junos juniper_junos juniper crpd juniper_crpd \
                 juniper_csrx juniper_vsrx juniper_vmx juniper_vqfx juniper_vjunosrouter juniper_vjunosswitch \
                 juniper_vjunosevolved juniper_cjunosevolved vr-vsrx vr-vmx vr-vqfx"
            }
            Self::Frr => "frr.frr.frr frrouting",
            Self::Linux => "",
        }
    }

    /// Its own name first.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name()).chain(self.aliases().split_whitespace())
    }

    pub fn from_alias(alias: &str) -> Option<Self> {
        let alias = alias.trim();
        Self::ALL.into_iter().find(|platform| platform.names().any(|known| known.eq_ignore_ascii_case(alias)))
    }

    /// Whether the CLI has an unprivileged mode that `enable` leaves.
    pub fn has_enable(self) -> bool {
        matches!(self, Self::Ios | Self::IosXe | Self::Nxos | Self::Eos | Self::Frr)
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_name_their_platform() {
        assert_eq!(Platform::from_alias("cisco.iosxr.iosxr"), Some(Platform::IosXr));
        assert_eq!(Platform::from_alias("Arista_cEOS"), Some(Platform::Eos));
        assert_eq!(Platform::from_alias("cisco_c8000v"), Some(Platform::IosXe));
        assert_eq!(Platform::from_alias("cisco_c8000"), Some(Platform::IosXr));
        assert_eq!(Platform::from_alias("nokia_srlinux"), None);
        assert_eq!(Platform::from_alias(""), None);
    }
}
