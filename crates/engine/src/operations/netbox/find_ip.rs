//! NetBox's own search matches only the start of an address, and puts the exact one anywhere.

use std::collections::HashSet;
use std::net::IpAddr;

use netsextant_model::names::excerpt;
use netsextant_netbox::ipam::Address;
use netsextant_netbox::{Endpoint, Error, Listing, Query};

use super::lists::{address_fields, address_line};
use super::{Asker, PagedTable};

const MOST_HITS: usize = 20_000;
const MOST_SEARCHED: usize = 200_000;
const MOST_QUERY_BYTES: usize = 300;

impl Asker<'_> {
    pub(super) async fn find_ip(&self, typed: &str, offset: usize) -> Result<PagedTable, Error> {
        let typed = typed.trim();
        if typed.is_empty() || typed.len() > MOST_QUERY_BYTES {
            return Err(Error::Refused(
                "`query` must be an address, a part of one, a DNS name or a few words.".into(),
            ));
        }
        let exact = typed.split('/').next().and_then(|host| host.parse::<IpAddr>().ok());
        let text = exact.map_or_else(|| typed.to_owned(), |address| address.to_string());
        let by_text = self.addresses(Query::of("q", &text), MOST_HITS).await?;
        let (mut notes, mut total) = (Vec::new(), by_text.total.saturating_sub(by_text.rows.len()));
        let mut hits = by_text.rows;
        let fragment = typed.split('/').next().unwrap_or_default().to_ascii_lowercase();
        if let Some(exact) = exact {
            hits.extend(self.addresses(Query::of("address", exact), MOST_HITS).await?.rows);
            if !hits.is_empty() && hits.iter().all(|hit| hit.address.addr() != exact) {
                notes.push(format!("{exact} itself is not documented. These only resemble it:"));
            }
        }
        // `::5` is an address, and also how another may end.
        if is_fragment(&fragment) && (exact.is_none() || fragment.starts_with(':')) {
            let all = self.addresses(Query::default(), MOST_SEARCHED).await?;
            if !all.is_complete() {
                let (searched, all) = (all.rows.len(), all.total);
                notes.push(format!("Only {searched} of {all} addresses were searched for this part; give the address's start."));
            }
            hits.extend(
                all.rows.into_iter().filter(|row| row.address.addr().to_string().contains(&fragment)),
            );
        }
        let mut seen = HashSet::new();
        hits.retain(|hit| seen.insert((hit.id, hit.address)));
        if total == 0 {
            hits.sort_by_key(|hit| hit.address.addr());
        }
        hits.sort_by_cached_key(|hit| {
            (Some(hit.address.addr()) != exact, !hit.address.addr().to_string().ends_with(&fragment))
        });
        if total > 0 {
            notes.push(format!("Only the first {} can be paged through; narrow the query.", hits.len()));
        }
        total += hits.len();
        hits.iter_mut().skip(offset).for_each(|hit| self.mask_prose(&mut hit.description));
        let lines = hits.iter().skip(offset).map(address_line).collect();
        let when_empty = format!("Nothing matches '{}'.", excerpt(typed, MOST_QUERY_BYTES));
        Ok(PagedTable {
            noun: "matches",
            when_empty,
            notes,
            lines,
            fields: hits.iter().skip(offset).map(address_fields).collect(),
            offset,
            total,
            ..PagedTable::default()
        })
    }

    async fn addresses(&self, query: Query, most: usize) -> Result<Listing<'_, Address>, Error> {
        self.client
            .list_all(Endpoint::ADDRESSES, query.and("fields", Address::FIELDS), most, self.deadline)
            .await
    }
}

fn is_fragment(text: &str) -> bool {
    let is_v4 = text.bytes().all(|b| b.is_ascii_digit() || b == b'.');
    let is_group = text.len() <= 4 && text.contains(char::is_numeric);
    let is_v6 = (is_group || text.contains(':')) && text.bytes().all(|b| b.is_ascii_hexdigit() || b == b':');
    !text.is_empty() && (is_v4 || is_v6)
}
