//! Prefixes, VLANs and a subnet's addresses, in the rows that netbox-mcp gave.

use ipnet::IpNet;
use netsextant_netbox::ipam::{Address, Named, Prefix, Vlan};
use netsextant_netbox::{Endpoint, Error, LARGEST_PAGE, Query};
use serde_json::{Value, json};

use super::{Asker, PagedTable, one_line};

const MOST_SORTED: usize = 10_000;

impl Asker<'_> {
    pub(super) async fn list_prefixes(&self, offset: usize) -> Result<PagedTable, Error> {
        let query = Query::of("fields", Prefix::FIELDS);
        let mut listing = self.client.list(Endpoint::PREFIXES, query, offset, self.first_page()).await?;
        let lines = |prefixes: &[Prefix]| prefixes.iter().map(prefix_line).collect();
        self.fill(&mut listing, None, lines).await?;
        listing.rows.iter_mut().for_each(|prefix| self.mask_prose(&mut prefix.description));
        let paged_table = PagedTable::of(&listing, offset, lines(&listing.rows));
        let fields = listing.rows.iter().map(|it| {
            json!({"prefix": it.prefix, "vrf": name(&it.vrf), "vlan": it.vlan.as_ref().map(|vlan| vlan.vid), "description": it.description})
        });
        Ok(PagedTable {
            fields: fields.collect(),
            noun: "prefixes",
            when_empty: "No prefixes documented.".into(),
            ..paged_table
        })
    }

    pub(super) async fn list_vlans(&self, offset: usize) -> Result<PagedTable, Error> {
        let query = Query::of("ordering", "vid,id").and("fields", Vlan::FIELDS);
        let mut listing = self.client.list(Endpoint::VLANS, query, offset, self.first_page()).await?;
        self.fill(&mut listing, None, |vlans| vlan_lines(vlans, true)).await?;
        let paged_table = PagedTable::of(&listing, offset, vlan_lines(&listing.rows, listing.is_complete()));
        let fields = listing.rows.iter().map(
            |it| json!({"vlan": it.vid, "name": it.name, "site": name(&it.site), "group": name(&it.group)}),
        );
        Ok(PagedTable {
            fields: fields.collect(),
            noun: "VLANs",
            when_empty: "No VLANs documented.".into(),
            ..paged_table
        })
    }

    pub(super) async fn subnet_contents(&self, net: IpNet, offset: usize) -> Result<PagedTable, Error> {
        let query = Query::of("parent", net).and("fields", Address::FIELDS);
        let mut listing =
            self.client.list(Endpoint::ADDRESSES, query.clone(), offset, self.first_page()).await?;
        let lines = |addresses: &[Address]| addresses.iter().map(address_line).collect();
        self.fill(&mut listing, None, lines).await?;
        let mut paged_table = PagedTable::of(&listing, offset, Vec::new());
        let is_part = offset > 0 || listing.left() > 0;
        let mut rows = listing.rows;
        // NetBox orders by mask before host, so with several masks only the whole list can be put in order.
        if let Some(first) = rows.first().filter(|_| is_part) {
            let same_mask = query.clone().and("mask_length", first.address.prefix_len());
            if self.client.count(&Endpoint::ADDRESSES, &same_mask).await? < paged_table.total {
                match self.in_numeric_order(query, paged_table.total).await? {
                    Some(all) => rows = all.into_iter().skip(offset).take(rows.len()).collect(),
                    None => {
                        paged_table.notes.push("Addresses with a longer mask come in later parts.".into())
                    }
                }
            }
        }
        rows.sort_by_key(|row| row.address.addr());
        rows.iter_mut().for_each(|row| self.mask_prose(&mut row.description));
        let when_empty = format!("No IPs documented in {net}.");
        Ok(PagedTable {
            noun: "addresses",
            when_empty,
            lines: lines(&rows),
            fields: rows.iter().map(address_fields).collect(),
            ..paged_table
        })
    }

    /// None if they are too many. Each part of one list must be cut from the same order, so a slow
    /// NetBox is waited for.
    async fn in_numeric_order(&self, query: Query, total: usize) -> Result<Option<Vec<Address>>, Error> {
        if total > MOST_SORTED {
            return Ok(None);
        }
        let mut all = self.client.list_all::<Address>(Endpoint::ADDRESSES, query, MOST_SORTED, None).await?;
        all.rows.sort_by_key(|row| (row.address.addr(), row.id));
        Ok(Some(all.rows))
    }

    /// No row takes fewer tokens than this assumes.
    fn first_page(&self) -> usize {
        LARGEST_PAGE.min(self.tokens / 4)
    }
}

pub fn in_vrf(vrf: Option<&Named>) -> String {
    vrf.map(|vrf| format!(" (VRF {})", one_line(&vrf.name))).unwrap_or_default()
}

fn prefix_line(prefix: &Prefix) -> String {
    let vlan = prefix.vlan.as_ref().map(|vlan| format!(" VLAN{}", vlan.vid)).unwrap_or_default();
    format!("{}{vlan} - {}{}", prefix.prefix, one_line(&prefix.description), in_vrf(prefix.vrf.as_ref()))
}

pub fn address_line(row: &Address) -> String {
    let (name, description) = (one_line(&row.dns_name), one_line(&row.description));
    format!("{} | {name} | {description}{}", row.address.addr(), in_vrf(row.vrf.as_ref()))
}

pub fn address_fields(row: &Address) -> Value {
    json!({"address": row.address, "vrf": name(&row.vrf), "dns_name": row.dns_name, "description": row.description})
}

fn name(named: &Option<Named>) -> Option<&str> {
    named.as_ref().map(|it| it.name.as_str())
}

/// A VID that repeats says where each one is. At the edge of a part, its twin may be out of sight.
fn vlan_lines(vlans: &[Vlan], is_whole: bool) -> Vec<String> {
    let line = |(place, vlan): (usize, &Vlan)| {
        let neighbours = [place.checked_sub(1).and_then(|before| vlans.get(before)), vlans.get(place + 1)];
        let repeats = neighbours.iter().any(|other| other.map_or(!is_whole, |other| other.vid == vlan.vid));
        let homes = [("site", &vlan.site), ("group", &vlan.group)].into_iter().filter(|_| repeats);
        let homes: Vec<String> = homes
            .filter_map(|(kind, home)| Some(format!("{kind} {}", one_line(&home.as_ref()?.name))))
            .collect();
        let home = if homes.is_empty() { String::new() } else { format!(" ({})", homes.join(", ")) };
        format!("VLAN{} {}{home}", vlan.vid, one_line(&vlan.name))
    };
    vlans.iter().enumerate().map(line).collect()
}
