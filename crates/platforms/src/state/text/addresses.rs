use ipnet::IpNet;
use netsextant_model::state::{Address, DEFAULT_VRF};

use super::interfaces::link_state;
use super::{blocks, first_line, skip_complaints};
use crate::state::Parsed;
use crate::state::words::{found, ip, pattern, value};

/// `show ip interface` and `show ipv6 interface`.
pub fn addresses(text: &str, parsed: &mut Parsed) -> Option<()> {
    let mut vrfs = blocks(text, pattern!(r#"(?m)^IP(?:v6)? Interface Status for VRF "([^"]*)""#));
    let mut is_known = !vrfs.is_empty() || text.trim().is_empty();
    if vrfs.is_empty() {
        vrfs.push((DEFAULT_VRF, text));
    }
    for (outer_vrf, text) in vrfs {
        for (name, block) in blocks(text, pattern!(r"(?m)^([A-Za-z][^\s,]*)(?: is \w|, Interface status)")) {
            is_known = true;
            let named = pattern!(r#"(?m)^ +VPN Routing/Forwarding "([^"]*)"|Vrf(?:id)? is (\S+)"#);
            let vrf = found(named, block).unwrap_or(outer_vrf);
            parsed.place_in_vrf(name, vrf);
            let mtu = pattern!(r"\((\d+) is available to IP|MTU is (\d+) bytes|IP(?:v6)? MTU:? (\d+)");
            for line in block.lines().filter(|line| names_an_address(line)) {
                let Some(address) = address(line, block) else {
                    parsed.skip(line);
                    continue;
                };
                parsed.rows.addresses.push(Address {
                    vrf: vrf.into(),
                    interface: name.into(),
                    address,
                    state: link_state(first_line(block)),
                    ip_mtu: value(mtu, block),
                    shared: pattern!(r"(?i)\bvirtual\b|anycast|\[ANY\]").is_match(line),
                });
            }
        }
    }
    skip_complaints(text, parsed);
    is_known.then_some(())
}

fn names_an_address(line: &str) -> bool {
    pattern!(concat!(
        r"(?i)^ +(Internet address is (virtual )?\d|Secondary address \d|IP address: \d|IPv6 address: +[0-9a-f]+:|",
        r"[0-9a-f:]+, subnet is|[0-9a-f]*:[0-9a-f:]+/\d+ \[)|link-local(?: address)?(?: is|:) fe80"
    ))
    .is_match(line)
}

fn address(line: &str, block: &str) -> Option<IpNet> {
    let host = line.split([' ', '/']).find_map(ip)?;
    let length = match value(pattern!(r"/(\d+)"), line) {
        Some(length) => length,
        None if line.contains("link-local") => 64,
        None => value(pattern!(r"IPv6 subnet: +\S+/(\d+)"), block)?,
    };
    IpNet::new(host, length).ok()
}
