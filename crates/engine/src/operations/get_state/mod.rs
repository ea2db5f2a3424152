//! One table from many devices, as it is now or as the history has it.

mod rows;

use std::sync::Arc;

use ipnet::IpNet;
use netsextant_access::runtime::block_if_large;
use netsextant_analysis::snapshots::DeviceSnapshot;
use netsextant_analysis::{DeviceState, Fleet};
use netsextant_collect::{Collection, DeviceAnswer, StateCollection, Wanted};
use netsextant_inventory::Host;
use netsextant_model::mac::Mac;
use netsextant_model::names::{did_you_mean, excerpt, listed};
use netsextant_model::state::Table;
use netsextant_model::time::{ago, in_full, past_time};
use netsextant_model::{Error, Platform};
use netsextant_store::history::Part;
use tokio::time::Instant;

use self::rows::{DeviceRows, Listing, RowFilter};
use super::questions::{StateQuestion, vrf_name};
use super::state_query::StateQuery;
use super::{Job, pattern};
use crate::Reply;
use crate::answer::Section;

/// About how long a row is, as JSON.
const ROW_BYTES: usize = 200;

impl Job<'_> {
    pub(super) async fn get_state(&self, question: &StateQuestion) -> Result<Reply, Error> {
        let table = Table::named(&question.table).ok_or_else(|| {
            let hint = did_you_mean(&question.table, Table::NAMES);
            Error::Argument(format!("`table` is one of {}{hint}", Table::NAMES.join(", ")))
        })?;
        let (vrf, prefix) = (
            question.vrf.as_deref().map(vrf_name).transpose()?,
            question.prefix.as_deref().map(prefix).transpose()?,
        );
        if vrf.is_some() && !table.schema().has_vrfs {
            return Err(Error::Argument(format!(
                "the table `{}` has no VRFs; leave `vrf` out",
                table.name()
            )));
        } else if prefix.is_some() && table != Table::Routes && table.schema().address_column.is_none() {
            let searchable = Table::ALL.into_iter().filter(|it| it.schema().address_column.is_some());
            let names: Vec<&str> = searchable.map(Table::name).collect();
            return Err(Error::Argument(format!(
                "`prefix` is for routes, {}; for other tables use `match`",
                listed(&names, "and")
            )));
        }
        // A MAC is found in whichever spelling it is given.
        let as_a_mac = question.pattern.as_deref().and_then(Mac::parse).map(|mac| mac.to_string());
        let only = question
            .pattern
            .as_ref()
            .map(|typed| pattern(&as_a_mac.map_or(typed.clone(), |mac| format!("{mac}|{typed}"))));
        let filter = RowFilter {
            table,
            only: only.transpose()?,
            vrf: vrf.as_ref().map(ToString::to_string),
            prefix,
            is_for_a_program: self.wants_rows(),
            is_from_history: question.at.is_some(),
        };
        let hosts = self.select(&question.target)?;
        if let Some(at) = &question.at {
            return self.state_at(&hosts, filter, at).await;
        }
        let prefix = prefix.filter(|_| table == Table::Routes);
        let wanted = Wanted { vrf, prefix, checks_daemons: true, ..Wanted::of(&[table]) };
        Ok(match table {
            Table::Neighbors => self.neighbors(hosts, wanted, filter).await,
            _ => self.state_now(hosts, wanted, filter).await,
        })
    }

    /// Each device's rows are packed as it answers, so that no more than a few devices' tables are ever held.
    async fn state_now(&self, hosts: Vec<Arc<Host>>, wanted: Wanted, filter: RowFilter) -> Reply {
        (self.call.progress)(0, hosts.len());
        let (collector, question) = (self.collector(), Arc::new((wanted, filter)));
        let mut collection = Collection::start(hosts, collector.window, move |host| {
            let (collector, question) = (collector.clone(), question.clone());
            async move {
                let (wanted, filter) = &*question;
                let DeviceAnswer { content, has_content, failures, notes } =
                    collector.read(&host, wanted).await?;
                Ok(DeviceAnswer { content: rows_of(&host, content, filter), has_content, failures, notes })
            }
        });
        collection.coverage.missing.clone_from(&self.missing);
        let mut listing = Listing::default();
        gather(&mut collection, &mut listing, self.time_to_conclude(), &self.call.progress).await;
        let first = listing.answer(&collection.coverage, &collection.notes);
        let last = async move {
            gather(&mut collection, &mut listing, None, |_, _| {}).await;
            listing.answer(&collection.coverage, &collection.notes).document
        };
        first.presented(|document| self.present_growing(document, Vec::new(), last))
    }

    /// One device's ports may be named only by another's table, so these are listed once all have answered.
    async fn neighbors(&self, hosts: Vec<Arc<Host>>, wanted: Wanted, filter: RowFilter) -> Reply {
        let wanted = Wanted { lists_port_indexes: true, ..wanted };
        let mut collection = self.gather(StateQuery { wanted, ..StateQuery::of(hosts, &[]) }).await;
        let answer = move |collection: &StateCollection| {
            let rows = collection.fleet().iter().flat_map(Fleet::all).map(|it| filter.rows_of(it)).collect();
            Listing(rows).answer(collection.coverage(), collection.notes())
        };
        let first = tokio::task::block_in_place(|| answer(&collection));
        let last = async move {
            collection.gather(None, |_, _| {}).await;
            tokio::task::block_in_place(|| answer(&collection).document)
        };
        first.presented(|document| self.present_growing(document, Vec::new(), last))
    }

    async fn state_at(&self, hosts: &[Arc<Host>], filter: RowFilter, at: &str) -> Result<Reply, Error> {
        let (time, table) = (past_time("at", at, self.now())?, filter.table);
        if !table.schema().has_history {
            return Err(Error::Argument(format!(
                "`{}` holds only measurements, of which no history is kept",
                table.name()
            )));
        }
        let mut listing = Listing::default();
        let take = |host: &Host, snapshot| listing.0.push(rows_of(host, snapshot, &filter));
        let past = self.past(hosts, &[Part::Table(table)], time, take).await?;
        let mut answer = listing.answer(&past.coverage, &past.notes);
        let gauges = table.schema().gauges;
        let unkept = if gauges.is_empty() {
            String::new()
        } else {
            format!(" It keeps no past values of {}.", listed(gauges, "and"))
        };
        let opening = format!(
            "From the history, for {} UTC ({}); no device was contacted.{unkept}",
            in_full(time),
            ago(time)
        );
        answer.document.sections.insert(0, Section::Lines(vec![opening]));
        Ok(answer.presented(|document| self.present(&document, Vec::new()).0))
    }
}

fn rows_of(host: &Host, snapshot: DeviceSnapshot, filter: &RowFilter) -> DeviceRows {
    let platform = host.known_platform().unwrap_or(Platform::UNRECOGNISED);
    let bytes = snapshot.state.count(filter.table) * ROW_BYTES;
    block_if_large(bytes, || filter.rows_of(&DeviceState::new(host.name.clone(), platform, snapshot.state)))
}

async fn gather(
    collection: &mut Collection<DeviceRows>,
    listing: &mut Listing,
    deadline: Option<Instant>,
    progress: impl Fn(usize, usize),
) {
    let take = |_: &Arc<Host>, answer: &mut DeviceAnswer<DeviceRows>| {
        listing.0.extend(answer.has_content.then(|| std::mem::take(&mut answer.content)));
    };
    collection.gather(deadline, take, progress).await;
}

pub(super) fn prefix(typed: &str) -> Result<IpNet, Error> {
    let net = typed
        .trim()
        .parse::<IpNet>()
        .ok()
        .or_else(|| Some(typed.trim().parse::<std::net::IpAddr>().ok()?.into()));
    net.map(|net| net.trunc()).ok_or_else(|| {
        Error::Argument(format!("`{}` is neither an address nor a prefix", excerpt(typed, 60)))
    })
}
