//! Reading one device's state tables, and telling apart the ways in which one may be missing.

mod daemons;
mod miss;
pub mod neighbors;
mod routes;
mod vrfs;

use std::collections::BTreeSet;
use std::time::Duration;

use ipnet::IpNet;
use netsextant_access::ReadSession;
use netsextant_access::runtime::block_if_large;
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_model::state::{State, Status, Table, Vrf};
use netsextant_platforms::profile;
use netsextant_platforms::state::daemons::{Daemon, stopped};
use netsextant_platforms::state::{Parsed, Part, Tables, Unread};
use tokio::time::Instant;

use self::miss::Miss;

/// Between the two readings of a device's error counters.
const COUNTER_GAP: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct Wanted {
    pub tables: Vec<Table>,
    /// Of the routes, only this VRF's.
    pub vrf: Option<Vrf>,
    /// Of the routes, only the one that this takes.
    pub prefix: Option<IpNet>,
    pub watches_counters: bool,
    pub has_config: bool,
    /// A routing table that is too large to list is counted, and that is no failure.
    pub counts_large_tables: bool,
    /// Finds out whether FRR's stopped daemons are meant to run.
    pub checks_daemons: bool,
    /// With the BGP table, also counts VPN routes and VTEPs.
    pub counts_overlay: bool,
}

impl Wanted {
    pub fn of(tables: &[Table]) -> Self {
        Self { tables: tables.to_vec(), ..Self::default() }
    }
}

pub struct Reader<'a> {
    session: ReadSession<'a>,
    tables: &'static Tables,
    state: State,
    failures: Vec<Failure>,
    notes: Vec<String>,
    stopped_daemons: Vec<&'static Daemon>,
}

impl<'a> Reader<'a> {
    pub fn new(session: ReadSession<'a>) -> Self {
        let tables = &profile(session.device().platform).tables;
        Self {
            session,
            tables,
            state: State::default(),
            failures: Vec::new(),
            notes: Vec::new(),
            stopped_daemons: Vec::new(),
        }
    }

    pub async fn read(&mut self, wanted: &Wanted) {
        let mut tables: BTreeSet<Table> = wanted.tables.iter().copied().collect();
        // They tell which VRFs and families there are.
        if wanted.prefix.is_none() && tables.iter().any(|table| table.has_vrfs()) {
            tables.insert(Table::Addresses);
        }
        let (began, mut counted) = (netsextant_store::now(), Instant::now());
        for table in tables {
            let status = match table {
                _ if self.session.is_lost() => Status::Unknown,
                Table::Routes => self.routes(wanted).await,
                Table::Neighbors => self.neighbors().await,
                _ => self.table(table).await,
            };
            let lacks_vrfs = self.state.status.get(&Table::Addresses).is_some_and(|it| *it != Status::Whole);
            // Without the device's own word for it, `not configured` only means that no row came.
            let rests_on_rows = status == Status::Whole || status == Status::NotConfigured(String::new());
            let is_doubtful = rests_on_rows && table.has_vrfs() && lacks_vrfs;
            if is_doubtful && self.failures.is_empty() {
                let cause = "its addresses were not read, so some VRFs may be missing";
                self.fail(table, Failure::new(cause, "get_state table=addresses says why"));
            }
            self.state.status.insert(table, if is_doubtful { Status::Partial } else { status });
            if table == Table::Interfaces {
                counted = Instant::now();
            }
        }
        if wanted.tables.contains(&Table::Facts) && self.state.status[&Table::Facts] != Status::Unknown {
            self.state.facts.hostname =
                self.state.facts.hostname.take().or_else(|| self.session.prompt_name());
        }
        if wanted.counts_overlay && self.state.knows_all_of(Table::Bgp) {
            self.overlay().await;
        }
        if wanted.checks_daemons {
            self.judge_stopped_daemons().await;
        }
        self.state.read_during = [began, netsextant_store::now()];
        let has_errors = self.state.interfaces.iter().any(|it| it.in_errors.max(it.out_errors) > Some(0));
        if wanted.watches_counters && has_errors && !self.session.is_lost() {
            tokio::time::sleep_until(counted + COUNTER_GAP).await;
            let first = std::mem::take(&mut self.state.interfaces);
            self.table(Table::Interfaces).await;
            self.state.interfaces_later = std::mem::replace(&mut self.state.interfaces, first);
        }
    }

    /// Lets go of the device. With its state come its failures and its notes.
    pub fn finish(self) -> (State, Vec<Failure>, Vec<String>) {
        (self.state, self.failures, self.notes)
    }

    /// The same, and ends the session.
    pub fn hang_up(self) -> (State, Vec<Failure>) {
        self.session.hang_up();
        (self.state, self.failures)
    }

    /// Whether there is anything but failure to tell.
    pub fn has_read_any_of(&self, tables: &[Table]) -> bool {
        tables.iter().any(|table| self.state.status.get(table).is_some_and(|it| *it != Status::Unknown))
    }

    async fn table(&mut self, table: Table) -> Status {
        let platform = self.session.device().platform;
        let mut parts = (self.tables.parts)(table, &self.scopes());
        if parts.is_empty() {
            return Status::NotSupported(String::new());
        }
        let (mut was_read, mut has_gaps, mut absence) = (false, false, None);
        if parts.extract_if(.., |part| part.is_only_of(&Vrf::unnameable())).count() > 0 {
            self.fail_for_unnameable_vrfs(table);
            has_gaps = true;
        }
        let (mut refused, mut has_read_neighbors) = (Vec::new(), false);
        for part in &parts {
            if part.is_of_igp_interfaces && !has_read_neighbors {
                continue;
            }
            let outcome = self.part(table, part).await;
            if !part.is_of_igp_interfaces {
                has_read_neighbors = outcome.is_ok();
            }
            match outcome {
                Ok(parsed) => {
                    was_read = true;
                    has_gaps |= !self.take_in(table, parsed);
                }
                Err(Miss::NotConfigured(words)) => {
                    self.note_stopped_daemon(&words);
                    absence.get_or_insert(Status::NotConfigured(words));
                }
                Err(Miss::NotSupported(words)) => {
                    refused.push(part);
                    if !was_read {
                        absence.get_or_insert(Status::NotSupported(words));
                    }
                }
                Err(Miss::Failed(failure)) => {
                    self.fail(table, failure);
                    has_gaps = true;
                    if !was_read || self.session.is_lost() {
                        break;
                    }
                }
            }
        }
        // A device that takes none of a table's commands lacks the feature. One that takes some has it.
        for part in refused.into_iter().filter(|_| was_read) {
            has_gaps |= !self.do_without(table, part);
        }
        self.state.tidy(platform);
        let is_a_feature =
            matches!(table, Table::Lags | Table::Vlans | Table::Bgp | Table::Ospf | Table::Isis);
        let is_unused =
            |status: &Status| *status == Status::Whole && is_a_feature && self.state.rows(table).is_empty();
        let status = status(was_read, has_gaps).filter(|status| !is_unused(status));
        status.or(absence).unwrap_or(Status::NotConfigured(String::new()))
    }

    async fn overlay(&mut self) {
        for part in (self.tables.overlay)() {
            if !self.read_if_present(Table::Bgp, &part).await {
                self.state.status.insert(Table::Bgp, Status::Partial);
            }
        }
        self.state.tidy(self.session.device().platform);
    }

    /// A device that lacks the command lacks the feature. Any other failure is a gap in `table`.
    /// Says whether it left no gap.
    async fn read_if_present(&mut self, table: Table, part: &Part) -> bool {
        match self.part(table, part).await {
            Ok(parsed) => self.take_in(table, parsed),
            Err(Miss::NotConfigured(_) | Miss::NotSupported(_)) => true,
            Err(Miss::Failed(failure)) => {
                self.fail(table, failure);
                false
            }
        }
    }

    /// Tells what a command that the device lacks would have shown. Says whether the table is whole without it.
    fn do_without(&mut self, table: Table, part: &Part) -> bool {
        let command = part.ways.last().map_or("", |way| way.read.wire());
        if !part.is_optional {
            let cause = format!("it has no `{command}`, so rows may be missing");
            self.fail(table, Failure::new(cause, "look for them with run_show"));
            return false;
        }
        if part.is_of_igp_interfaces {
            self.state.lacks_igp_interfaces.insert(table);
        }
        self.notes.push(format!("it has no `{command}`, so `{}` lacks what that would show", table.name()));
        true
    }

    fn note_stopped_daemon(&mut self, words: &str) {
        if let Some(daemon) = stopped(words)
            && self.stopped_daemons.iter().all(|known| known.name != daemon.name)
        {
            self.stopped_daemons.push(daemon);
        }
    }

    /// Says whether it left no gap.
    fn take_in(&mut self, table: Table, parsed: Parsed) -> bool {
        let left_out =
            parsed.left_out.clone().map(|cause| Failure::new(cause, "look for the rest with run_show"));
        let gaps: Vec<Failure> = miss::of_skipped(&parsed).into_iter().chain(left_out).collect();
        let is_whole = gaps.is_empty();
        self.state.absorb(parsed.state);
        gaps.into_iter().for_each(|failure| self.fail(table, failure));
        is_whole
    }

    fn fail(&mut self, table: Table, failure: Failure) {
        // A device that is out of reach is so for every table.
        let cause = if self.session.is_lost() {
            failure.cause
        } else {
            format!("{}: {}", table.name(), failure.cause)
        };
        if self.failures.iter().all(|known| known.cause != cause) {
            self.failures.push(Failure { cause, ..failure });
        }
    }

    /// Tries each way until one is understood.
    async fn part(&mut self, table: Table, part: &Part) -> Result<Parsed, Miss> {
        let device = self.session.device();
        let mut worst = Miss::NotSupported(String::new());
        // Why the ways for newer releases gave nothing, unless the device lacks them.
        let mut newer_failure: Option<String> = None;
        for way in &part.ways {
            let miss = match self.session.read(&way.read).await {
                Ok(text) => match block_if_large(text.as_str().len(), || way.parse(text.as_str())) {
                    Ok(mut parsed) => {
                        if let Some(cause) = newer_failure.filter(|_| way.is_for_older_releases) {
                            parsed.left_out = Some(format!("{cause}; an older command shows less"));
                        }
                        return Ok(parsed);
                    }
                    Err(Unread::NotConfigured(words)) => Miss::NotConfigured(words),
                    Err(Unread::NotUnderstood(words)) => Miss::not_understood(way.read.wire(), &words),
                },
                Err(failure) if miss::is_a_refusal(&failure) => {
                    Miss::of_refusal(table, part.is_optional, failure)
                }
                Err(failure) if failure.kind == FailureKind::NeedsShell => Miss::Failed(failure),
                Err(failure) => return Err(Miss::Failed(failure)),
            };
            if let (Miss::Failed(failure), false) = (&miss, way.is_for_older_releases) {
                newer_failure = Some(failure.cause.clone());
            }
            worst = match (worst, miss) {
                (_, miss @ Miss::NotConfigured(_)) => return Err(miss.in_the_end(device.platform, table)),
                (worst @ Miss::Failed(_), Miss::NotSupported(_)) => worst,
                (_, miss) => miss,
            };
        }
        Err(worst.in_the_end(device.platform, table))
    }
}

/// None where the device has no such table.
fn status(was_read: bool, has_gaps: bool) -> Option<Status> {
    match (was_read, has_gaps) {
        (true, false) => Some(Status::Whole),
        (true, true) => Some(Status::Partial),
        (false, true) => Some(Status::Unknown),
        (false, false) => None,
    }
}
