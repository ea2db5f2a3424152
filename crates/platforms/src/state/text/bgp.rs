use std::collections::HashMap;

use netsextant_model::state::{BgpPeer, BgpState, DEFAULT_VRF};

use super::{Layout, blocks, skip_complaints};
use crate::state::Parsed;
use crate::state::words::{asn, bgp_state, found, ip, is_number, pattern, seconds, some, value};

/// `show bgp summary`: a row for each peer and address family.
pub fn bgp_summary(text: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(r"Neighbor +(V|Spk) +AS"),
        noise: pattern!(concat!(
            r"^\s*(BGP |Router id|Neighbor Status|Table ID|VRF|Non-stop|Process |Speaker |Address Family|For address|",
            r"% None of the requested address families|",
            r"Total |Dynamically|\* Dynamic|\d+ (network entries|received paths)|Neighbor +T |\S+ +[IE] +[\d.]+ )"
        )),
        least_words: 9,
    };
    let (mut vrf, mut local_as) = (DEFAULT_VRF.to_owned(), None);
    let mut family = None;
    layout.read(text, parsed, |line, words, parsed| {
        if let Some(name) = found(pattern!(r"^BGP summary information for VRF ([^\s,]+)|^VRF: (\S+)"), line) {
            name.clone_into(&mut vrf);
        }
        let heading = pattern!(r"^Address Family: (.+)|^BGP summary information .*, address family (.+)");
        family = found(heading, line).map(String::from).or(family.take());
        local_as = found(pattern!(r"local AS number ([\d.]+)"), line).and_then(asn).or(local_as);
        let is_start =
            |three: &[&str]| ip(three[0]).is_some() && is_number(three[1]) && asn(three[2]).is_some();
        let row = &words[words.windows(3).position(is_start)?..];
        let [age, outcome @ ..] = &row[3 + row[3..].iter().position(|word| !is_number(word))?..] else {
            return None;
        };
        let count = |word: &&str| word.trim_end_matches('!').parse::<u64>().ok();
        let (state, reason) = match count(outcome.first()?) {
            Some(_) => (BgpState::Established, None),
            None => bgp_state(
                &outcome.iter().take_while(|word| !is_number(word)).copied().collect::<Vec<_>>().join(" "),
            ),
        };
        // EOS gives those received, and then those accepted.
        let prefixes = count(&outcome[0]).or_else(|| outcome.iter().take(3).filter_map(count).next_back());
        let peer = BgpPeer {
            vrf: vrf.clone(),
            peer: row[0].split_once('%').map_or(ip(row[0])?.to_string(), |(_, interface)| interface.into()),
            remote_as: asn(row[2]).filter(|asn| *asn > 0),
            local_as,
            prefixes: prefixes.filter(|_| state == BgpState::Established),
            for_seconds: seconds(age),
            state,
            reason,
        };
        if let Some(family) = &family {
            parsed.count_family(&peer, family, peer.prefixes);
        }
        parsed.rows.bgp.push(peer);
        Some(())
    })
}

/// The same, from a command that shows one address family of a device that may have more.
pub fn bgp_ipv4_summary(text: &str, parsed: &mut Parsed) -> Option<()> {
    parsed.left_out = Some("only the default VRF's IPv4 sessions could be read".into());
    bgp_summary(text, parsed)
}

/// IOS's `show bgp all neighbors`, which alone names each peer's VRF. It repeats a peer for each family.
pub fn bgp_neighbors(text: &str, parsed: &mut Parsed) -> Option<()> {
    let mut counts: Vec<HashMap<&str, u64>> = Vec::new();
    for (address, block) in blocks(text, pattern!(r"(?m)^BGP neighbor is \*?([^\s,]+)")) {
        let heading = block.lines().next().unwrap_or_default();
        let Some((peer, state)) = ip(address).zip(found(pattern!(r"BGP state = (\w+)"), block)) else {
            parsed.skip(heading);
            continue;
        };
        let is_shut = pattern!(r"(?m)^ +Administratively shut down").is_match(block);
        let state = if is_shut { BgpState::Shut } else { bgp_state(state).0 };
        let remote_as = found(pattern!(r"remote AS ([\d.]+)"), heading).and_then(asn);
        let row = BgpPeer {
            vrf: found(pattern!(r" vrf ([^\s,]+)"), heading).unwrap_or(DEFAULT_VRF).into(),
            peer: peer.to_string(),
            remote_as,
            local_as: found(pattern!(r"local AS ([\d.]+)"), heading)
                .and_then(asn)
                .or(remote_as.filter(|_| heading.contains("internal link"))),
            prefixes: None,
            for_seconds: found(pattern!(r"BGP state = \w+, (?:up|down) for (\S+)"), block).and_then(seconds),
            reason: found(pattern!(r"Last reset \S+ due to (.*)"), block)
                .and_then(some)
                .filter(|_| state != BgpState::Established),
            state,
        };
        let peers = &mut parsed.rows.bgp;
        let place =
            peers.iter().position(|it| (&it.vrf, &it.peer) == (&row.vrf, &row.peer)).unwrap_or_else(|| {
                peers.push(row);
                counts.push(HashMap::new());
                peers.len() - 1
            });
        for (family, part) in blocks(block, pattern!(r"For address family: (.*)")) {
            let count = value::<u64>(pattern!(r"Prefixes Current: +\S+ +(\d+)"), part);
            counts[place].extend(count.map(|count| (family, count)));
        }
    }
    // A peer within a VRF is listed under VPNv4 too, but its routes are in that VRF's table.
    for (peer, counts) in parsed.rows.bgp.clone().iter().zip(&counts).filter(|(it, _)| it.vrf == DEFAULT_VRF)
    {
        counts.iter().for_each(|(family, count)| parsed.count_family(peer, family, Some(*count)));
    }
    for (peer, counts) in parsed.rows.bgp.iter_mut().zip(counts) {
        peer.prefixes =
            counts.into_values().reduce(u64::saturating_add).filter(|_| peer.state == BgpState::Established);
    }
    skip_complaints(text, parsed);
    let is_bare = text.lines().all(|line| line.trim().is_empty() || line.starts_with("For address family"));
    (is_bare || !parsed.rows.bgp.is_empty()).then_some(())
}
