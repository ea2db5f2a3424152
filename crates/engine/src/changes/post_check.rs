//! The check of a change: reading its devices and their neighbours, before and after.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use netsextant_core::coverage::Coverage;
use netsextant_core::names;
use netsextant_core::state::{State, Status, Table};
use netsextant_inventory::{Host, Inventory};
use tokio::time::Instant;

use super::Change;
use super::change::Names;
use super::comparison::Comparison;
use super::machine::{AbortReason, PostCheck};
use crate::analysis::losses::{self, Baseline, Expected, Kind};
use crate::analysis::{Fleet, adjacent_devices};
use crate::fan_out::{FanOut, Window};
use crate::gate::{AuditedCall, Failure};
use crate::state_reader::{Reader, Wanted};

const COMPARED: [Table; 5] = [Table::Interfaces, Table::Bgp, Table::Ospf, Table::Isis, Table::Routes];
/// These tell which device is whose neighbour.
const NAMING: [Table; 2] = [Table::Facts, Table::Addresses];
/// For asking the rest of the inventory who holds a peer's address.
const SEARCH_TIME: Duration = Duration::from_secs(20);
const MOST_LOSSES_KEPT: usize = 40;

type Reading = Vec<(Arc<Host>, Arc<State>, Vec<Failure>)>;

pub struct NetworkCheck<'a> {
    audited: AuditedCall,
    inventory: Arc<Inventory>,
    change: &'a Change,
    concurrency: usize,
    hosts: Vec<Arc<Host>>,
    baseline: Option<Baseline>,
    /// What the check does not see.
    blind_spots: Vec<String>,
    /// Neighbours that may not be read.
    closed: Vec<String>,
}

impl<'a> NetworkCheck<'a> {
    pub fn new(
        audited: AuditedCall,
        inventory: Arc<Inventory>,
        change: &'a Change,
        concurrency: usize,
    ) -> Self {
        Self {
            audited,
            inventory,
            change,
            concurrency,
            hosts: Vec::new(),
            baseline: None,
            blind_spots: Vec::new(),
            closed: Vec::new(),
        }
    }

    async fn read(&self, hosts: Vec<Arc<Host>>, tables: &[Table], deadline: Option<Instant>) -> Reading {
        let wanted = Wanted { counts_overlay: tables.contains(&Table::Bgp), ..Wanted::of(tables) };
        let (audited, wanted) = (self.audited.clone(), Arc::new(wanted));
        let mut fan_out = FanOut::start(hosts, Window::Started(self.concurrency), move |host| {
            let (audited, wanted) = (audited.clone(), wanted.clone());
            async move {
                let mut reader = Reader::new(audited.read_session(&host).await?);
                reader.read(&wanted).await;
                Ok(reader.finish())
            }
        });
        let mut reading = Vec::new();
        while let Some((host, outcome)) = crate::within(deadline, fan_out.next()).await.flatten() {
            let (state, failures, _) =
                outcome.unwrap_or_else(|failure| (State::default(), vec![failure], Vec::new()));
            reading.push((host, Arc::new(state), failures));
        }
        reading
    }

    fn fleet(&self, reading: &Reading) -> Fleet {
        let states: Vec<_> = reading.iter().map(|(host, state, _)| (host.clone(), state.clone())).collect();
        Fleet::new(&states, &self.inventory, Coverage::default())
    }

    fn changed(&self) -> Vec<&str> {
        self.change.parts.iter().map(|part| part.device.as_str()).collect()
    }

    fn hosts_named<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<Arc<Host>> {
        names.into_iter().filter_map(|name| self.inventory.host(name)).cloned().collect()
    }

    /// Neighbours are found by name first. Only what that leaves open has the whole inventory asked.
    async fn find_neighbors(&mut self) -> Result<(), AbortReason> {
        let changed = self.changed();
        let tables = [&NAMING[..], &[Table::Neighbors, Table::Bgp, Table::Ospf, Table::Isis]].concat();
        let mut reading = self.read(self.hosts_named(changed.iter().copied()), &tables, None).await;
        let mut blind_spots = Vec::new();
        for (host, state, _) in &reading {
            self.demand(&[Kind::Bgp, Kind::Ospf, Kind::Isis], host, &reading, &self.change.expected)?;
            for table in [Table::Neighbors, Table::Addresses].into_iter().filter(|it| state.is_unread(*it)) {
                blind_spots.push(format!(
                    "any that only the unread `{}` of {} would name",
                    table.name(),
                    host.name
                ));
            }
        }
        let (named, _) = adjacent_devices(&self.fleet(&reading), &changed);
        reading.extend(self.read(self.hosts_named(named.iter().map(String::as_str)), &NAMING, None).await);
        let (mut found, mut strangers) = adjacent_devices(&self.fleet(&reading), &changed);
        if !strangers.is_empty() {
            let asked: BTreeSet<&str> = reading.iter().map(|(host, ..)| host.name.as_str()).collect();
            let is_left = |host: &&Arc<Host>| !asked.contains(host.name.as_str()) && may_be_read(host);
            let rest: Vec<_> = self.inventory.hosts().iter().filter(is_left).cloned().collect();
            let (count, answers) =
                (rest.len(), self.read(rest, &NAMING, Some(Instant::now() + SEARCH_TIME)).await);
            let silent =
                count - answers.iter().filter(|(_, state, _)| state.knows_all_of(Table::Addresses)).count();
            reading.extend(answers);
            (found, strangers) = adjacent_devices(&self.fleet(&reading), &changed);
            if !strangers.is_empty() {
                let strangers: Vec<&str> = strangers.iter().map(String::as_str).collect();
                let unasked =
                    if silent == 0 { String::new() } else { format!(", of which {silent} did not answer") };
                blind_spots.push(format!(
                    "{} (not found among the inventory's devices{unasked})",
                    names::list_at_most(&strangers, 5)
                ));
            }
        }
        let (hosts, closed): (Vec<_>, Vec<_>) = self
            .hosts_named(changed.iter().copied().chain(found.iter().map(String::as_str)))
            .into_iter()
            .partition(|it| may_be_read(it));
        self.closed = closed.iter().map(|host| host.name.clone()).collect();
        (self.hosts, self.blind_spots) = (hosts, blind_spots);
        Ok(())
    }

    async fn read_whole(&self, tables: &[Table], expected: &[Expected]) -> Result<Fleet, AbortReason> {
        let reading = self.read(self.hosts.clone(), tables, None).await;
        self.hosts.iter().try_for_each(|host| self.demand(&Kind::IN_TABLES, host, &reading, expected))?;
        Ok(self.fleet(&reading))
    }

    /// The error says which table could not be read, and how to go on without it.
    fn demand(
        &self,
        kinds: &[Kind],
        host: &Host,
        reading: &Reading,
        expected: &[Expected],
    ) -> Result<(), AbortReason> {
        let (state, failures) = match reading.iter().find(|(read, ..)| read.name == host.name) {
            Some((_, state, failures)) => (state.clone(), &failures[..]),
            None => (Arc::default(), &[][..]),
        };
        let is_declared = |kind| expected.iter().any(|it| it.is_all_of(&host.name, kind));
        let is_out_of_reach = state.status.values().all(|status| *status == Status::Unknown);
        let is_neighbor = !self.changed().contains(&host.name.as_str());
        let way_out = match kinds.iter().find(|kind| state.is_unread(kind.table()) && !is_declared(**kind)) {
            None => return Ok(()),
            Some(_) if is_out_of_reach && is_neighbor && is_declared(Kind::Link) => return Ok(()),
            Some(_) if is_out_of_reach && !is_neighbor => String::new(),
            Some(kind) => format!("; `{} {} *` in `expect_loss` does without it", host.name, kind.name()),
        };
        let cause = failures.first().map_or("it gave no answer", |failure| &failure.cause);
        let names = if is_neighbor { Names::Neighbor(host.name.clone()) } else { Names::Own };
        Err(AbortReason { names, ..format!("{}: {cause}{way_out}", host.name).into() })
    }
}

fn because(opening: &str) -> impl Fn(AbortReason) -> AbortReason + Copy {
    move |abort_reason| AbortReason { why: format!("{opening}: {}", abort_reason.why), ..abort_reason }
}

fn may_be_read(host: &Host) -> bool {
    host.device.as_ref().is_ok_and(|device| device.allow.read)
}

impl PostCheck for NetworkCheck<'_> {
    async fn record(&mut self) -> Result<i64, AbortReason> {
        let unread = because("the network could not be read before it, so it could not be checked");
        self.find_neighbors().await.map_err(unread)?;
        let expected = &self.change.expected;
        let first = self
            .read_whole(&[&COMPARED[..], &NAMING, &[Table::Neighbors, Table::Lags]].concat(), expected)
            .await
            .map_err(unread)?;
        // Long enough for something that moves by itself to do so.
        tokio::time::sleep(Duration::from_secs(self.change.settle_seconds.unwrap_or(0).into()) / 5).await;
        let began = Instant::now();
        let second = self.read_whole(&COMPARED, expected).await.map_err(unread)?;
        self.baseline = Some(Baseline::new(first, second));
        Ok(began.elapsed().as_secs().try_into().unwrap_or(i64::MAX))
    }

    async fn compare(&mut self, is_last: bool) -> Result<Comparison, AbortReason> {
        let unread = because("the check could not be made");
        let mut expected = self.change.expected.clone();
        expected.retain(|it| !(it.is_temporary && is_last));
        let after = self.read_whole(&COMPARED, &expected).await.map_err(unread)?;
        let baseline = self.baseline.as_ref().ok_or("nothing was recorded before it")?;
        let losses::Verdict { mut losses, declared, compared, counted_families } =
            baseline.judge(&after, &expected);
        if !losses.is_empty() {
            let why =
                format!("the network got worse: {} lost", losses::tally(losses.iter().map(|it| it.kind)));
            losses.truncate(MOST_LOSSES_KEPT);
            return Err(AbortReason { losses, ..why.into() });
        }
        Ok(Comparison {
            devices: self.hosts.iter().map(|host| host.name.clone()).collect(),
            compared: losses::tally(compared),
            declared: (!declared.is_empty()).then(|| losses::tally(declared)),
            counted_families: counted_families.into_iter().collect(),
            closed: self.closed.clone(),
            blind_spots: self.blind_spots.clone(),
        })
    }
}
