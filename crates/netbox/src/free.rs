//! A prefix's first free addresses. NetBox's own list also offers those within child prefixes, and
//! within ranges and prefixes that are marked as used.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use ipnet::IpNet;
use serde::Deserialize;
use tokio::time::Instant;

use crate::ipam::Prefix;
use crate::{Client, Endpoint, Error, LARGEST_PAGE, Query};

const MOST_CHILDREN: usize = 50_000;
/// The search beyond NetBox's own list goes by blocks of this many addresses, and gives up after so many.
const BLOCK_BITS: u8 = 10;
const MOST_BLOCKS: usize = 32;

#[derive(Default)]
pub struct Free {
    pub addresses: Vec<IpAddr>,
    /// There may be free addresses that the search did not come to.
    pub gave_up: bool,
    pub child_prefixes: usize,
    pub used_ranges: usize,
    pub are_ranges_unknown: bool,
}

#[derive(Deserialize)]
struct Addressed {
    #[serde(alias = "prefix")]
    address: IpNet,
}

#[derive(Deserialize)]
struct Range {
    start_address: IpNet,
    end_address: IpNet,
    #[serde(default)]
    mark_utilized: bool,
    #[serde(default)]
    mark_populated: bool,
}

/// Addresses as numbers, by their starts.
struct Spans(Vec<RangeInclusive<u128>>);

impl Spans {
    fn first_outside(&self, from: u128) -> Option<u128> {
        self.0
            .iter()
            .try_fold(from, |at, span| if span.contains(&at) { span.end().checked_add(1) } else { Some(at) })
    }
}

pub async fn first(
    client: &Client,
    prefix: &Prefix,
    wanted: usize,
    deadline: Option<Instant>,
) -> Result<Free, Error> {
    let mut free = Free::default();
    if prefix.mark_utilized {
        return Ok(free);
    }
    let net = prefix.prefix;
    let children = prefix.scope(Query::of("within", net)).and("fields", "id,prefix");
    // No filter finds a range that crosses the prefix's edge, so all are read.
    let ranges =
        prefix.scope(Query::of("fields", "id,start_address,end_address,mark_utilized,mark_populated"));
    let (children, ranges) = tokio::join!(
        client.list_all::<Addressed>(Endpoint::PREFIXES, children, MOST_CHILDREN, deadline),
        client.list_all::<Range>(Endpoint::RANGES, ranges, MOST_CHILDREN, deadline),
    );
    let children = children?;
    let mut ranges = match ranges {
        Ok(ranges) if ranges.is_complete() => ranges.rows,
        Err(error) if !matches!(error, Error::Rejected { .. }) && !error.has_status(404) => {
            return Err(error);
        }
        _ => {
            free.are_ranges_unknown = true;
            Vec::new()
        }
    };
    if !children.is_complete() {
        return Ok(Free { gave_up: true, ..free });
    }
    ranges.retain(|range| {
        range.start_address.addr() <= net.broadcast() && range.end_address.addr() >= net.network()
    });
    let span = |range: &Range| number(range.start_address.addr())..=number(range.end_address.addr());
    let inner =
        children.rows.iter().map(|child| child.address).filter(|child| *child != net && net.contains(child));
    let mut taken: Vec<_> = inner.map(|child| number(child.network())..=number(child.broadcast())).collect();
    free.child_prefixes = taken.len();
    taken.extend(ranges.iter().filter(|range| range.mark_utilized || range.mark_populated).map(span));
    free.used_ranges = taken.len() - free.child_prefixes;
    taken.sort_by_key(|span| *span.start());
    let mut taken = Spans(taken);

    let limit = if taken.0.is_empty() { wanted } else { LARGEST_PAGE };
    let offered: Vec<Addressed> =
        client.get(&Endpoint::available_addresses(prefix.id), &Query::of("limit", limit)).await?;
    let offered: Vec<IpAddr> = offered.iter().map(|offer| offer.address.addr()).collect();
    let is_outside = |address: &IpAddr| taken.first_outside(number(*address)) == Some(number(*address));
    free.addresses = offered.iter().copied().filter(is_outside).take(wanted).collect();
    if let Some(last) = offered.last().filter(|_| free.addresses.len() < wanted && !taken.0.is_empty()) {
        // Up to 4.2 every range counts as taken, so here each does.
        taken.0.extend(ranges.iter().map(span));
        taken.0.sort_by_key(|span| *span.start());
        search_on(client, prefix, &taken, number(*last), wanted, &mut free).await?;
    }
    Ok(free)
}

/// Goes on from where NetBox's list ends, which has no second page.
async fn search_on(
    client: &Client,
    prefix: &Prefix,
    taken: &Spans,
    mut after: u128,
    wanted: usize,
    free: &mut Free,
) -> Result<(), Error> {
    let net = prefix.prefix;
    let has_broadcast = net.addr().is_ipv4() && !prefix.is_pool && net.prefix_len() < 31;
    let last = number(net.broadcast()) - u128::from(has_broadcast);
    for _ in 0..MOST_BLOCKS {
        let next = after.checked_add(1).and_then(|next| taken.first_outside(next));
        let Some(start) = next.filter(|start| *start <= last && free.addresses.len() < wanted) else {
            return Ok(());
        };
        let block =
            IpNet::new_assert(address(net, start), net.prefix_len().max(net.max_prefix_len() - BLOCK_BITS))
                .trunc();
        let query = prefix.scope(Query::of("parent", block)).and("fields", "id,address");
        let used = client.list_all::<Addressed>(Endpoint::ADDRESSES, query, MOST_CHILDREN, None).await?;
        if !used.is_complete() {
            break;
        }
        after = last.min(number(block.broadcast()));
        let is_free = |candidate: &u128| {
            taken.first_outside(*candidate) == Some(*candidate)
                && used.rows.iter().all(|row| number(row.address.addr()) != *candidate)
        };
        let found = (start..=after).filter(is_free).take(wanted - free.addresses.len());
        free.addresses.extend(found.map(|found| address(net, found)));
    }
    free.gave_up = free.addresses.len() < wanted;
    Ok(())
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

fn address(within: IpNet, number: u128) -> IpAddr {
    match within {
        IpNet::V4(_) => Ipv4Addr::from_bits(number as u32).into(),
        IpNet::V6(_) => Ipv6Addr::from_bits(number).into(),
    }
}
