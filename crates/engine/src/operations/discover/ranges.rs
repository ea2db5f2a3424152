//! The addresses to which the operator lets credentials be sent.

use std::net::IpAddr;

use ipnet::IpNet;
use netsextant_model::names::excerpt;
use netsextant_model::state::is_link_local;

#[derive(Clone, Default)]
pub struct Ranges(Vec<IpNet>);

impl Ranges {
    /// Prefixes or addresses, with commas or spaces between them.
    pub fn parse(text: &str) -> Result<Self, String> {
        let range = |word: &str| {
            let parsed = word.parse::<IpNet>().or_else(|_| word.parse::<IpAddr>().map(IpNet::from));
            parsed.map_err(|_| format!("`{}` is not an address range such as 10.0.0.0/24", excerpt(word, 60)))
        };
        text.split([',', ' ']).filter(|word| !word.is_empty()).map(range).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A wide range is not taken to mean this machine, or its link with a cloud's metadata service.
    pub(super) fn hold(&self, address: IpAddr) -> bool {
        let is_local = |it: IpAddr| {
            it.is_loopback() || is_link_local(it) || matches!(it, IpAddr::V4(it) if it.is_link_local())
        };
        let is_meant =
            |range: &IpNet| range.contains(&address) && (!is_local(address) || is_local(range.network()));
        !address.is_unspecified() && !address.is_multicast() && self.0.iter().any(is_meant)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_range_that_names_them_holds_local_addresses() {
        let holds =
            |ranges: &str, address: &str| Ranges::parse(ranges).unwrap().hold(address.parse().unwrap());
        assert!(holds("10.1.0.0/16, 2001:db8::/32", "2001:db8::7") && holds("10.1.0.9", "10.1.0.9"));
        assert!(!holds("10.1.0.0/16", "10.2.0.1") && !holds("", "10.2.0.1"));
        for local in ["127.0.0.1", "169.254.0.7", "0.0.0.0", "224.0.0.5", "::1", "fe80::1"] {
            assert!(!holds("0.0.0.0/0 ::/0", local), "{local}");
        }
        assert!(holds("127.0.0.0/8", "127.0.0.2"));
        assert!(Ranges::parse("10.0.0.0-10.0.0.9").is_err());
    }
}
