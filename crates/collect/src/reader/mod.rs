//! Reading one device's state tables, and telling apart the ways in which one may be missing.

mod audit;
mod commits;
mod counters;
mod daemons;
mod miss;
mod neighbors;
mod progress;
mod recording;
mod routes;
mod sources;
mod vrfs;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem::take;
use std::time::Duration;

use netsextant_access::ReadSession;
use netsextant_access::runtime::block_if_large;
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_model::state::{BgpState, Facts, Presence, Rows, State, Status, Table};
use netsextant_model::time::Period;
use netsextant_platforms::state::{Daemon, Parsed};
use netsextant_platforms::{Profile, profile};
use netsextant_redact::Masked;
use netsextant_store::history::History;
use netsextant_store::now;
use tokio::time::Instant;

use self::miss::Miss;
use self::progress::Progress;
use crate::{DeviceAnswer, Wanted};

/// Between the two readings of a device's counters.
const COUNTER_GAP: Duration = Duration::from_secs(2);

pub struct Reader<'a> {
    pub session: ReadSession<'a>,
    history: &'a History,
    profile: &'static Profile,
    rows: Rows,
    statuses: BTreeMap<Table, Status>,
    failures: Vec<Failure>,
    pub notes: Vec<String>,
    stopped_daemons: Vec<&'static Daemon>,
    /// By command.
    replies: HashMap<String, (Masked, Period)>,
    /// Those that the device says it runs, if it was asked.
    features: Option<Vec<String>>,
    has_stale_session: bool,
    /// Why the account has no shell, once that is known.
    lacks_shell: Option<Failure>,
}

impl<'a> Reader<'a> {
    pub fn new(session: ReadSession<'a>, history: &'a History) -> Self {
        Self {
            profile: profile(session.device().platform),
            session,
            history,
            rows: Rows::default(),
            statuses: BTreeMap::new(),
            failures: Vec::new(),
            notes: Vec::new(),
            stopped_daemons: Vec::new(),
            replies: HashMap::new(),
            features: None,
            has_stale_session: false,
            lacks_shell: None,
        }
    }

    /// Gives up all that it has read, which is also recorded in the history.
    pub async fn read(&mut self, wanted: &Wanted) -> DeviceAnswer<State> {
        let mut tables: BTreeSet<Table> = wanted.tables.iter().copied().collect();
        // Linux has no rates of its own, so they take two readings and the ports' speeds.
        let watches_counters = wanted.watches_counters || wanted.tables == [Table::Counters];
        if watches_counters || wanted.lists_port_indexes && self.profile.tables.advertises_port_indexes {
            tables.insert(Table::Interfaces);
        }
        // Each comes after those that it needs, so one pass from the end finds them all.
        for table in Table::ALL.into_iter().rev() {
            if tables.contains(&table) {
                tables.extend(self.profile.tables.before(table));
            }
        }
        // They tell which VRFs and families there are.
        if wanted.prefix.is_none() && tables.iter().any(|table| table.schema().has_vrfs) {
            tables.insert(Table::Addresses);
        }
        let (began, mut counted) = (now(), Instant::now());
        let running = if wanted.audits_config { self.audit_config().await } else { None };
        self.list_features(tables.iter().copied(), wanted.checks_daemons).await;
        // The addresses tell which VRFs the later tables are asked for.
        self.expect(tables.range(..=Table::Addresses));
        let after_addresses = tables.iter().copied().find(|table| *table > Table::Addresses);
        for table in tables.iter().copied() {
            if Some(table) == after_addresses {
                self.expect(tables.range(table..));
            }
            let status = self.read_table(table, wanted).await;
            tracing::info!(
                "{}: the table `{}` is {}",
                self.session.device().name,
                table.name(),
                status.name()
            );
            self.statuses.insert(table, status);
            if table == Table::Interfaces {
                counted = Instant::now();
            }
        }
        if let Some(running) = running.as_ref().map(Masked::as_str) {
            self.rows.details.config.sessions = block_if_large(running.len(), || self.sessions_down(running));
        }
        if wanted.tables.contains(&Table::Facts) {
            self.rows.facts.push(Facts { hostname: self.session.prompt_name(), ..Facts::default() });
            self.tidy();
        }
        if wanted.checks_daemons {
            self.judge_stopped_daemons().await;
        }
        let read_during = self.session.recorded_during().unwrap_or_else(|| [began, now()]);
        let period = self.session.period();
        if watches_counters {
            self.read_counters_again(counted + COUNTER_GAP).await;
        }
        let has_some = |table: &Table| self.statuses[table].denial().is_some() && self.rows.count(*table) > 0;
        let has_content =
            wanted.tables.iter().any(|table| self.statuses[table].was_answered() || has_some(table));
        let content = State::new(take(&mut self.rows), take(&mut self.statuses), read_during);
        self.record(&content, wanted, period);
        DeviceAnswer {
            content,
            has_content,
            failures: take(&mut self.failures),
            notes: take(&mut self.notes),
        }
    }

    /// Lets go of the device.
    pub fn finish(self, wanted: &Wanted) {
        if wanted.ends_session || self.has_stale_session {
            self.session.hang_up();
        }
    }

    async fn read_table(&mut self, table: Table, wanted: &Wanted) -> Status {
        if let Some(cause) = self.failures.last().filter(|_| self.session.is_lost()) {
            return Status::Failed(cause.clone());
        }
        let mut progress = Progress::of(table);
        match table {
            Table::Routes => self.routes(&mut progress, wanted).await,
            Table::Neighbors => self.neighbors(&mut progress).await,
            Table::Commits => self.commits(&mut progress).await,
            Table::BgpFamilies => return self.status_of_families(),
            _ => self.sources(&mut progress).await,
        }
        if table == Table::Fhrp && wanted.takes_configured_fhrp && progress.was_refused() {
            self.take_configured_fhrp(&mut progress).await;
        }
        self.tidy();
        if let Some(denial) = progress.denial.take().filter(|_| progress.gaps.is_empty()) {
            let why = if denial.kind == FailureKind::NeedsShell {
                "it takes a shell".into()
            } else {
                denial.cause.clone()
            };
            if !wanted.tolerates_denied {
                self.report(table, denial);
            }
            return Status::Denied((), why);
        }
        // A virtual machine has no sensors, and a container's load is its host's.
        let is_measured = matches!(table, Table::Hardware | Table::Resources);
        if is_measured && self.rows.count(table) == 0 && progress.was_read && progress.gaps.is_empty() {
            return Status::Unsupported(None);
        }
        let has_no_rows = table.schema().presence == Presence::WhenConfigured && self.rows.count(table) == 0;
        if has_no_rows && progress.was_read && progress.gaps.is_empty() {
            // Without the device's own word for it, `not configured` only means that no row came.
            return progress
                .absence
                .or_else(|| self.doubt_about_vrfs(table))
                .unwrap_or(Status::NotConfigured(None));
        }
        match progress.into_status() {
            Status::Complete(()) => self.doubt_about_vrfs(table).unwrap_or(Status::Complete(())),
            status => status,
        }
    }

    /// They are read with the sessions, and each session that is up has at least one.
    fn status_of_families(&mut self) -> Status {
        let families = self.rows.bgp_families.iter();
        let told: HashSet<(&str, &str)> = families.map(|it| (it.vrf.as_str(), it.peer.as_str())).collect();
        let mut established = self.rows.bgp.iter().filter(|it| it.state == BgpState::Established);
        let untold = established.find(|it| !told.contains(&(&it.vrf, &it.peer))).map(|it| it.peer.clone());
        match (self.statuses.get(&Table::Bgp).cloned().unwrap_or_default(), untold) {
            (Status::Complete(()), Some(peer)) => {
                let gap = Failure::new(
                    format!("it did not tell the families of {peer}"),
                    "look for them with run_show",
                );
                self.report(Table::BgpFamilies, gap.clone());
                Status::Partial((), vec![gap])
            }
            (status, _) => status,
        }
    }

    async fn take_configured_fhrp(&mut self, progress: &mut Progress) {
        if let Some(source) = self.profile.tables.configured_fhrp
            && let Ok(parsed) = self.ask(Table::Fhrp, &source()).await
        {
            progress.was_read = true;
            self.rows.absorb(parsed.rows);
        }
    }

    /// A table that has VRFs is not whole unless the addresses are, which tell what VRFs there are.
    fn doubt_about_vrfs(&mut self, table: Table) -> Option<Status> {
        let addresses = self.statuses.get(&Table::Addresses).filter(|_| table.schema().has_vrfs)?;
        if matches!(addresses, Status::Complete(())) {
            return None;
        }
        let gap = Failure::new(
            "its addresses were not read, so some VRFs may be missing",
            "get_state table=addresses says why",
        );
        if self.failures.is_empty() {
            self.report(table, gap.clone());
        }
        Some(Status::Partial((), vec![gap]))
    }

    fn tidy(&mut self) {
        self.rows.tidy(&self.profile.naming);
    }

    fn take_in(&mut self, progress: &mut Progress, parsed: Parsed) {
        let left_out =
            parsed.left_out.clone().map(|cause| Failure::new(cause, "look for the rest with run_show"));
        for gap in miss::of_skipped(&parsed).into_iter().chain(left_out) {
            self.fail(progress, gap);
        }
        self.rows.absorb(parsed.rows);
    }

    fn fail(&mut self, progress: &mut Progress, gap: Failure) {
        progress.gaps.push(gap.clone());
        self.report(progress.table, gap);
    }

    fn report(&mut self, table: Table, failure: Failure) {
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
}
