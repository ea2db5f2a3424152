//! What no table lists yet, and the check of a change counts: the routes of BGP's other families, and VTEPs.

/// What one peer sends in a family whose routes are in no routing table that is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FamilyCount {
    pub vrf: String,
    pub peer: String,
    pub family: String,
    pub prefixes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vni {
    pub number: u32,
    pub remote_vteps: u64,
}

impl FamilyCount {
    pub const EVPN: &str = "EVPN";

    /// `family` is in the device's words, or the name of a Junos table. None for IPv4 and IPv6 unicast.
    pub fn new(vrf: &str, peer: &str, family: &str, prefixes: u64) -> Option<Self> {
        let family = family.trim();
        let letters = family.to_ascii_lowercase().replace([' ', '-', '_'], "");
        let is_table = |name: &str| letters == name || letters.ends_with(&format!(".{name}"));
        let holds_any = |names: &[&str]| names.iter().any(|name| letters.contains(name));
        let name = if ["ipv4unicast", "ipv6unicast", "inet.0", "inet6.0"].into_iter().any(is_table) {
            return None;
        } else if holds_any(&["evpn"]) {
            Self::EVPN
        } else if holds_any(&["vpnv6", "ipv6vpn", "l3vpninet6"]) {
            "VPNv6"
        } else if holds_any(&["vpnv4", "ipv4vpn", "l3vpn"]) {
            "VPNv4"
        } else {
            family
        };
        Some(Self { vrf: vrf.into(), peer: peer.into(), family: crate::names::excerpt(name, 40), prefixes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendors_name_for_a_family_gives_the_same() {
        let name = |family| FamilyCount::new("", "", family, 1).map(|it| it.family);
        for unicast in ["ipv4Unicast", "IPv6 Unicast", "inet.0", "evpn-red.inet6.0"] {
            assert_eq!(name(unicast), None);
        }
        for (families, expected) in [
            (["l2VpnEvpn", "L2VPN E-VPN", "bgp.evpn.0"], "EVPN"),
            (["ipv4Vpn", "VPNv4 Unicast", "bgp.l3vpn.0"], "VPNv4"),
            (["ipv6Vpn", "VPNv6 Unicast", "bgp.l3vpn-inet6.0"], "VPNv6"),
        ] {
            families.into_iter().for_each(|family| assert_eq!(name(family).as_deref(), Some(expected)));
        }
        assert_eq!(name("IPv4 Multicast").as_deref(), Some("IPv4 Multicast"));
    }
}
