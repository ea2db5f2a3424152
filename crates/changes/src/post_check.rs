//! The check of a change: reading its devices and their neighbours, before and after.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use netsextant_analysis::losses::{self, Baseline, Expected, Kind, Stage};
use netsextant_analysis::{Fleet, MOST_TUNNEL_ENDS, adjacent_devices, tunnel_ends};
use netsextant_collect::{Collector, StateCollection, Wanted};
use netsextant_inventory::Host;
use netsextant_model::names;
use netsextant_model::state::Table;
use tokio::time::Instant;

use super::Change;
use super::change::Names;
use super::comparison::Comparison;
use super::machine::{AbortReason, PostCheck};

/// These tell which device is whose neighbour.
const NAMING: [Table; 2] = [Table::Facts, Table::Addresses];
/// These name a device's peers. Its routes name the far ends of its tunnels.
const PEERS: [Table; 10] = [
    Table::Neighbors,
    Table::Bgp,
    Table::Vxlan,
    Table::Mlag,
    Table::Fhrp,
    Table::Ospf,
    Table::Isis,
    Table::Eigrp,
    Table::Ldp,
    Table::Routes,
];
/// For asking the rest of the inventory who holds a peer's address.
const SEARCH_TIME: Duration = Duration::from_secs(20);
const MOST_LOSSES_KEPT: usize = 40;

pub struct NetworkCheck<'a> {
    collector: Collector,
    change: &'a Change,
    hosts: Vec<Arc<Host>>,
    baseline: Option<Baseline>,
    /// What the check does not see.
    blind_spots: Vec<String>,
    /// Neighbours that may not be read.
    closed: Vec<String>,
}

impl<'a> NetworkCheck<'a> {
    pub fn new(collector: Collector, change: &'a Change) -> Self {
        Self {
            collector,
            change,
            hosts: Vec::new(),
            baseline: None,
            blind_spots: Vec::new(),
            closed: Vec::new(),
        }
    }

    async fn read(
        &self,
        hosts: Vec<Arc<Host>>,
        tables: &[Table],
        deadline: Option<Instant>,
    ) -> StateCollection {
        let wanted = Wanted { counts_large_tables: true, ..Wanted::of(tables) };
        let mut collection = self.collector.start(hosts, wanted, None);
        collection.gather(deadline, |_, _| {}).await;
        collection
    }

    fn changed(&self) -> Vec<&str> {
        self.change.parts.iter().map(|part| part.device.as_str()).collect()
    }

    fn hosts_named<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<Arc<Host>> {
        names.into_iter().filter_map(|name| self.collector.inventory.host(name)).cloned().collect()
    }

    /// Neighbours are found by name first. Only what that leaves open has the whole inventory asked.
    async fn find_neighbors(&mut self) -> Result<(), AbortReason> {
        let changed = self.changed();
        let tables = [&NAMING[..], &PEERS].concat();
        let mut reading = self.read(self.hosts_named(changed.iter().copied()), &tables, None).await;
        let mut blind_spots = Vec::new();
        let own = reading.fleet_with_unread();
        for device in &changed {
            self.demand(&[Kind::Bgp, Kind::Ospf, Kind::Isis], device, &own, &self.change.expected)?;
            let state = own.get(device).map(|it| it.state.clone()).unwrap_or_default();
            for table in
                [Table::Neighbors, Table::Addresses].into_iter().filter(|it| state.status(*it).has_gaps())
            {
                blind_spots
                    .push(format!("any that only the unread `{}` of {device} would name", table.name()));
            }
        }
        for device in own.all().filter(|it| tunnel_ends(it).len() > MOST_TUNNEL_ENDS) {
            blind_spots
                .push(format!("all but {MOST_TUNNEL_ENDS} of the remote VTEPs and PEs of {}", device.name));
        }
        let (named, _) = adjacent_devices(&own, &changed);
        reading.absorb(self.read(self.hosts_named(named.iter().map(String::as_str)), &NAMING, None).await);
        let (mut found, mut strangers) = adjacent_devices(&reading.fleet_with_unread(), &changed);
        // Nothing names the other routers of a gateway but their addresses.
        let has_gateways = own.all().any(|it| it.state.fhrp.seen().iter().any(|row| row.group.is_some()));
        if !strangers.is_empty() || has_gateways {
            let asked: BTreeSet<&str> =
                changed.iter().copied().chain(named.iter().map(String::as_str)).collect();
            let is_left = |host: &&Arc<Host>| !asked.contains(host.name.as_str()) && may_be_read(host);
            let rest: Vec<_> = self.collector.inventory.hosts().iter().filter(is_left).cloned().collect();
            let (count, answers) =
                (rest.len(), self.read(rest, &NAMING, Some(Instant::now() + SEARCH_TIME)).await);
            let silent = count
                - answers.fleet_with_unread().all().filter(|it| it.state.addresses.is_complete()).count();
            reading.absorb(answers);
            (found, strangers) = adjacent_devices(&reading.fleet_with_unread(), &changed);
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
        let fleet = self.read(self.hosts.clone(), tables, None).await.fleet_with_unread();
        let kinds: Vec<Kind> = Kind::all().collect();
        self.hosts.iter().try_for_each(|host| self.demand(&kinds, &host.name, &fleet, expected))?;
        Ok(fleet)
    }

    /// The error says which table could not be read, and how to go on without it.
    fn demand(
        &self,
        kinds: &[Kind],
        device: &str,
        fleet: &Fleet,
        expected: &[Expected],
    ) -> Result<(), AbortReason> {
        let state = fleet.get(device).map(|it| it.state.clone()).unwrap_or_default();
        let is_declared = |kind| expected.iter().any(|it| it.is_all_of(device, kind));
        let is_out_of_reach = !Table::ALL.into_iter().any(|table| state.status(table).was_answered());
        let is_neighbor = !self.changed().contains(&device);
        let way_out =
            match kinds.iter().find(|kind| state.status(kind.table()).has_gaps() && !is_declared(**kind)) {
                None => return Ok(()),
                Some(_) if is_out_of_reach && is_neighbor && is_declared(Kind::Link) => return Ok(()),
                Some(_) if is_out_of_reach && !is_neighbor => String::new(),
                Some(kind) => format!("; `{device} {} *` in `expect_loss` does without it", kind.name()),
            };
        let cause = fleet
            .coverage
            .failed
            .iter()
            .find(|gap| gap.device == device)
            .map_or("it gave no answer", |gap| &gap.cause);
        let names = if is_neighbor { Names::Neighbor(device.into()) } else { Names::Own };
        Err(AbortReason { names, ..format!("{device}: {cause}{way_out}").into() })
    }
}

/// The VLANs tell which of those that a trunk allows it really carries.
fn compared() -> Vec<Table> {
    Kind::all().map(Kind::table).chain([Table::Vlans]).collect()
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
            .read_whole(&[&compared()[..], &NAMING, &[Table::Neighbors, Table::Lags]].concat(), expected)
            .await
            .map_err(unread)?;
        // Long enough for something that moves by itself to do so.
        tokio::time::sleep(Duration::from_secs(self.change.settle_seconds.unwrap_or(0).into()) / 5).await;
        let began = Instant::now();
        let second = self.read_whole(&compared(), expected).await.map_err(unread)?;
        self.baseline = Some(Baseline::new(first, second));
        Ok(began.elapsed().as_secs().try_into().unwrap_or(i64::MAX))
    }

    async fn compare(&mut self, is_last: bool) -> Result<Comparison, AbortReason> {
        let unread = because("the check could not be made");
        let mut expected = self.change.expected.clone();
        expected.retain(|it| !(it.is_temporary && is_last));
        let after = self.read_whole(&compared(), &expected).await.map_err(unread)?;
        let baseline = self.baseline.as_ref().ok_or("nothing was recorded before it")?;
        let losses::Verdict { mut losses, declared, compared, counted_families } =
            baseline.judge(&after, &expected, if is_last { Stage::AllChanged } else { Stage::Canary });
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
