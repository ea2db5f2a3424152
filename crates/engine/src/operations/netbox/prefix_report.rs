use futures::{StreamExt, TryStreamExt};
use ipnet::IpNet;
use netsextant_netbox::ipam::Prefix;
use netsextant_netbox::{Endpoint, Error, Query, free};

use super::lists::in_vrf;
use super::{Asker, PagedTable};

const FREE_SHOWN: usize = 10;
const MOST_REPORTS: usize = 30;

impl Asker<'_> {
    pub(super) async fn prefix_report(&self, net: IpNet) -> Result<PagedTable, Error> {
        let query = Query::of("prefix", net).and("fields", Prefix::FIELDS);
        let mut found =
            self.client.list_all::<Prefix>(Endpoint::PREFIXES, query, MOST_REPORTS, self.deadline).await?;
        found.rows.sort_by_key(|prefix| prefix.vrf.as_ref().map(|vrf| vrf.id));
        let reports: Vec<_> = found.rows.iter().map(|prefix| self.report(prefix, found.total > 1)).collect();
        let reports: Vec<String> = futures::stream::iter(reports).buffered(4).try_collect().await?;
        let mut paged_table =
            PagedTable { when_empty: format!("No prefix {net} in NetBox."), ..PagedTable::default() };
        if reports.len() < found.total {
            let (shown, total) = (reports.len(), found.total);
            paged_table.notes.push(format!(
                "{shown} of {total} prefixes; subnet_contents lists the addresses of every VRF."
            ));
        }
        paged_table.lines.extend((!reports.is_empty()).then(|| reports.join("\n\n")));
        Ok(PagedTable { total: paged_table.lines.len(), ..paged_table })
    }

    async fn report(&self, prefix: &Prefix, has_namesakes: bool) -> Result<String, Error> {
        let (addresses, within) = (Endpoint::ADDRESSES, prefix.scope(Query::of("parent", prefix.prefix)));
        let (documented, free) = tokio::try_join!(
            self.client.count(&addresses, &within),
            free::first(self.client, prefix, FREE_SHOWN, self.deadline),
        )?;
        let mut description = prefix.description.clone();
        self.mask_prose(&mut description);
        let description = if description.is_empty() { "no description" } else { &description };
        let vrf = if prefix.vrf.is_none() && has_namesakes {
            " (global table)".into()
        } else {
            in_vrf(prefix.vrf.as_ref())
        };
        let seen = |address| self.sightings.addresses.get(address);
        let marked = |address| format!("{address}{}", if seen(address).is_some() { " (IN USE)" } else { "" });
        let addresses = match free.addresses.iter().map(marked).collect::<Vec<_>>().join(", ") {
            none if none.is_empty() && free.gave_up => "not determined; ask about a smaller prefix".into(),
            none if none.is_empty() => "none available".into(),
            some => some,
        };
        let end_of_list = free.listed_up_to.map(|last| {
            format!("NetBox's list of its free addresses ends at {last}, so none past that is offered.")
        });
        let notes = [
            (prefix.mark_utilized, "It is marked as fully utilized.".into()),
            (
                prefix.is_container(),
                "It is a container, which is meant to hold prefixes, not addresses.".into(),
            ),
            (
                free.child_prefixes > 0,
                format!("Addresses in its child prefixes ({}) are not offered.", free.child_prefixes),
            ),
            (
                free.used_ranges > 0,
                format!("Addresses in its ranges that are in use ({}) are not offered.", free.used_ranges),
            ),
            (end_of_list.is_some(), end_of_list.unwrap_or_default()),
            (
                free.are_ranges_unknown,
                "Its IP ranges could not be read, so an offered address may lie in one.".into(),
            ),
        ];
        let in_use = free
            .addresses
            .iter()
            .filter_map(|it| Some(format!("{it} is not free: {}.", super::one_line(seen(it)?))));
        let live: String =
            in_use.chain(self.sightings.note.clone()).map(|line| format!("\n{line}")).collect();
        let notes: String = notes
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, note): &(_, String)| format!("\n{note}"))
            .collect();
        Ok(format!(
            "{} ({description}){vrf}\nDocumented IPs: {documented}\nFirst free IPs: {addresses}{notes}{live}",
            prefix.prefix
        ))
    }
}
