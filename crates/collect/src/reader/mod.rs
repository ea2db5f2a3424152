//! Reading one device's state tables, and telling apart the ways in which one may be missing.

mod daemons;
mod miss;
mod neighbors;
mod progress;
mod routes;
mod vrfs;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netsextant_access::ReadSession;
use netsextant_access::runtime::block_if_large;
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_model::state::{Facts, Presence, Rows, State, Status, Table, Vrf};
use netsextant_platforms::state::{Daemon, Parsed, Source, Unread};
use netsextant_platforms::{Profile, profile};
use netsextant_store::now;
use tokio::time::Instant;

use self::miss::Miss;
use self::progress::Progress;
use crate::{DeviceAnswer, Wanted};

/// Between the two readings of a device's error counters.
const COUNTER_GAP: Duration = Duration::from_secs(2);

pub struct Reader<'a> {
    session: ReadSession<'a>,
    profile: &'static Profile,
    rows: Rows,
    statuses: BTreeMap<Table, Status>,
    failures: Vec<Failure>,
    pub notes: Vec<String>,
    stopped_daemons: Vec<&'static Daemon>,
}

impl<'a> Reader<'a> {
    pub fn new(session: ReadSession<'a>) -> Self {
        Self {
            profile: profile(session.device().platform),
            session,
            rows: Rows::default(),
            statuses: BTreeMap::new(),
            failures: Vec::new(),
            notes: Vec::new(),
            stopped_daemons: Vec::new(),
        }
    }

    /// Lets go of the device when it has been read.
    pub async fn read(mut self, wanted: &Wanted) -> DeviceAnswer<State> {
        let mut tables: BTreeSet<Table> = wanted.tables.iter().copied().collect();
        // They tell which VRFs and families there are.
        if wanted.prefix.is_none() && tables.iter().any(|table| table.schema().has_vrfs) {
            tables.insert(Table::Addresses);
        }
        let (began, mut counted) = (now(), Instant::now());
        for table in tables {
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
        if wanted.tables.contains(&Table::Facts) {
            self.rows.facts.push(Facts { hostname: self.session.prompt_name(), ..Facts::default() });
            self.tidy();
        }
        if wanted.checks_daemons {
            self.judge_stopped_daemons().await;
        }
        let read_during = self.session.recorded_during().unwrap_or_else(|| [began, now()]);
        if wanted.watches_counters {
            self.read_counters_again(counted + COUNTER_GAP).await;
        }
        if wanted.ends_session {
            self.session.hang_up();
        }
        let has_content = wanted.tables.iter().any(|table| self.statuses[table].was_answered());
        let content = State::new(self.rows, self.statuses, read_during);
        DeviceAnswer { content, has_content, failures: self.failures, notes: self.notes }
    }

    async fn read_table(&mut self, table: Table, wanted: &Wanted) -> Status {
        if let Some(cause) = self.failures.last().filter(|_| self.session.is_lost()) {
            return Status::Failed(cause.clone());
        }
        let mut progress = Progress::of(table);
        match table {
            Table::Routes => self.routes(&mut progress, wanted).await,
            Table::Neighbors => self.neighbors(&mut progress).await,
            _ => self.sources(&mut progress).await,
        }
        let is_configured_or_off =
            progress.was_read || matches!(progress.absence, Some(Status::NotConfigured(_)));
        if table == Table::Bgp && wanted.counts_overlay && is_configured_or_off && progress.gaps.is_empty() {
            for source in (self.profile.tables.overlay)() {
                self.read_if_present(&mut progress, &source).await;
            }
        }
        self.tidy();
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

    /// Reads the interfaces once more at `time`, if any has counted errors.
    async fn read_counters_again(&mut self, time: Instant) {
        let has_errors = self.rows.interfaces.iter().any(|it| it.in_errors.max(it.out_errors) > Some(0));
        if has_errors && !self.session.is_lost() {
            self.session.read_again_at(time).await;
            let first = std::mem::take(&mut self.rows.interfaces);
            self.sources(&mut Progress::of(Table::Interfaces)).await;
            self.tidy();
            self.rows.details.interfaces_later = std::mem::replace(&mut self.rows.interfaces, first);
        }
    }

    fn tidy(&mut self) {
        self.rows.tidy(&self.profile.naming);
    }

    /// Reads each of the profile's sources for a table.
    async fn sources(&mut self, progress: &mut Progress) {
        let mut sources = self.profile.tables.sources(progress.table, &self.scopes());
        if sources.extract_if(.., |source| source.is_only_of(&Vrf::unnameable())).count() > 0 {
            self.fail_for_unnameable_vrfs(progress);
        }
        let (mut refused, mut has_read_neighbors) = (Vec::new(), false);
        for source in &sources {
            if source.is_of_igp_interfaces && !has_read_neighbors {
                continue;
            }
            let outcome = self.ask(progress.table, source).await;
            if !source.is_of_igp_interfaces {
                has_read_neighbors = outcome.is_ok();
            }
            match outcome {
                Ok(parsed) => {
                    progress.was_read = true;
                    self.take_in(progress, parsed);
                }
                Err(Miss::NotConfigured(words)) => {
                    self.note_stopped_daemon(&words);
                    progress.absence.get_or_insert(Status::NotConfigured(Some(words)));
                }
                Err(Miss::Unsupported(words)) => {
                    refused.push(source);
                    if !progress.was_read {
                        progress.absence.get_or_insert(Status::Unsupported(Some(words)));
                    }
                }
                Err(Miss::Failed(failure)) => {
                    self.fail(progress, failure);
                    if !progress.was_read || self.session.is_lost() {
                        break;
                    }
                }
            }
        }
        // A device that takes none of a table's commands lacks the feature. One that takes some has it.
        if progress.was_read {
            refused.into_iter().for_each(|source| self.do_without(progress, source));
        }
    }

    /// A device that lacks the command lacks the feature. Any other failure is a gap.
    async fn read_if_present(&mut self, progress: &mut Progress, source: &Source) {
        match self.ask(progress.table, source).await {
            Ok(parsed) => self.take_in(progress, parsed),
            Err(Miss::NotConfigured(_) | Miss::Unsupported(_)) => {}
            Err(Miss::Failed(failure)) => self.fail(progress, failure),
        }
    }

    /// Tells what a command that the device lacks would have shown.
    fn do_without(&mut self, progress: &mut Progress, source: &Source) {
        let (command, table) = (source.commands.last().map_or("", |it| it.read.wire()), progress.table);
        if !source.is_optional {
            let cause = format!("it has no `{command}`, so rows may be missing");
            return self.fail(progress, Failure::new(cause, "look for them with run_show"));
        }
        if source.is_of_igp_interfaces {
            self.rows.details.lacks_igp_interfaces.insert(table);
        }
        self.notes.push(format!("it has no `{command}`, so `{}` lacks what that would show", table.name()));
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

    /// Tries each of a source's commands until one is understood.
    async fn ask(&mut self, table: Table, source: &Source) -> Result<Parsed, Miss> {
        let quirks = &self.profile.tables.quirks;
        let mut worst = Miss::Unsupported(String::new());
        // Why the commands for newer releases gave nothing, unless the device lacks them.
        let mut newer_failure: Option<String> = None;
        for command in &source.commands {
            let miss = match self.session.read(&command.read).await {
                Ok(text) => match block_if_large(text.as_str().len(), || command.parse(text.as_str())) {
                    Ok(mut parsed) => {
                        if let Some(cause) = newer_failure.filter(|_| command.is_for_older_releases) {
                            parsed.left_out = Some(format!("{cause}; an older command shows less"));
                        }
                        return Ok(parsed);
                    }
                    Err(Unread::NotConfigured(words)) => Miss::NotConfigured(words),
                    Err(Unread::NotUnderstood(words)) => Miss::not_understood(command.read.wire(), &words),
                },
                Err(failure) if miss::is_a_refusal(&failure) => {
                    Miss::of_refusal(table, source.is_optional, failure)
                }
                Err(failure)
                    if matches!(failure.kind, FailureKind::NeedsShell | FailureKind::NotInRecording) =>
                {
                    Miss::Failed(failure)
                }
                Err(failure) => return Err(Miss::Failed(failure)),
            };
            if let (Miss::Failed(failure), false) = (&miss, command.is_for_older_releases) {
                newer_failure = Some(failure.cause.clone());
            }
            worst = match (worst, miss) {
                (_, miss @ Miss::NotConfigured(_)) => return Err(miss.in_the_end(quirks, table)),
                (worst @ Miss::Failed(_), Miss::Unsupported(_)) => worst,
                (_, miss) => miss,
            };
        }
        Err(worst.in_the_end(quirks, table))
    }
}
