//! The one way to a device. A [`Request`] goes in and a [`Reply`] comes out; between them stand
//! policy, the audit log, the connection pool, redaction and the size bound, none of them optional.
//!
//! It needs Tokio's multi-threaded runtime. Dropping a call's future cancels the call.

mod access;
mod analysis;
mod answer;
pub mod audit;
mod call;
mod changes;
mod error;
mod fan_out;
mod gate;
mod operations;
mod results;
mod snapshots;
mod state_dir;
mod state_reader;
mod store;
mod tokens;
mod trace;
mod view;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Duration;

use netsextant_core::settings::{Limits, Toolset};
use netsextant_core::trust::Trust;
use netsextant_inventory::{Inventory, Network, Unread};
use netsextant_netbox::Client;
pub use netsextant_platforms::junos::{Flows, Question as JunosQuestion};
use netsextant_transport::Tls;
pub use netsextant_transport::{Size, Tap, Terminal};

pub use crate::access::{Attached, FailureKind, Format, Handover, LoginOutcome, Transcripts};
pub use crate::analysis::topology::FORMATS as TOPOLOGY_FORMATS;
pub use crate::answer::estimate as estimate_tokens;
pub use crate::call::{Audience, Call, Caller, Note, Reply};
pub use crate::changes::{Answer, ApprovalQuestion, Operator, Shown, own_program};
use crate::changes::{Changes, Launcher, Ledger};
pub use crate::error::Error;
use crate::gate::Gate;
pub use crate::gate::{Batched, Failure};
pub use crate::operations::{
    ChangeRequest, Checkup, EosCall, EosQuestion, Forgotten, MOST_COMMANDS, NetBoxRequest, Observed,
    ProbeQuestion, Question, Request, SEVERITIES, StateQuestion, TerminalCall,
};
use crate::results::Results;
use crate::snapshots::Snapshots;
pub use crate::state_dir::{StateDir, private_file};
pub use crate::tokens::{NewToken, Token, Tokens, Validity};
pub use crate::view::View;
use crate::view::Views;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// What the engine takes from the machine that it runs on.
pub struct EngineOptions {
    pub state: StateDir,
    /// The configuration file. Stored results belong to it.
    pub config: PathBuf,
    pub home: Option<PathBuf>,
    pub ssh_agent: Option<PathBuf>,
    /// A second file that audit records are written to.
    pub audit_copy: Option<PathBuf>,
    pub transcripts: Option<Transcripts>,
    /// The arguments that make this program a change's worker, but for the change's id.
    pub worker: Vec<OsString>,
}

pub struct Engine {
    views: RwLock<Views>,
    unread: Option<Unread>,
    netbox: Option<Result<Arc<Client>, String>>,
    limits: Limits,
    gate: Arc<Gate>,
    results: Results,
    snapshots: Arc<Snapshots>,
    /// Whether `read_result` is served.
    gives_handles: bool,
    changes: Arc<Changes>,
}

impl Engine {
    pub fn start(network: Network, options: EngineOptions) -> Result<Self, Error> {
        // What was stored with masking off must not come back once it is on.
        let scope = format!("{} masked={}", options.config.display(), network.settings.redact);
        let (state, config) = (options.state.clone(), options.config.display().to_string());
        let changes = Changes {
            settings: network.settings.changes.clone(),
            ledger: Ledger::new(state.store(), Some(config.clone())),
            launcher: Launcher { state, scope: config.clone(), arguments: options.worker.clone() },
            scope: config,
            previews: Default::default(),
        };
        Ok(Self {
            changes: Arc::new(changes),
            gives_handles: network.settings.toolsets.contains(&Toolset::Network),
            snapshots: Arc::new(Snapshots::new(
                options.state.store(),
                scope.clone(),
                network.settings.limits.snapshot_bytes,
            )),
            results: Results::new(options.state.store(), scope),
            gate: Arc::new(Gate::new(&network, options)?),
            limits: network.settings.limits,
            views: RwLock::new(Views::of(network.inventory)),
            unread: network.unread,
            netbox: network.netbox,
        })
    }

    /// All of it. What is done for a caller uses [`Self::view`].
    pub fn inventory(&self) -> Arc<Inventory> {
        self.views.read().unwrap_or_else(PoisonError::into_inner).whole.clone()
    }

    pub fn view(&self, caller: &Caller) -> View {
        self.views.read().unwrap_or_else(PoisonError::into_inner).for_caller(caller)
    }

    /// Puts on record what was refused before it reached an operation.
    pub fn record_refusal(&self, caller: &Caller, tool: &'static str, cause: &str) {
        if let Ok(audited) = self.gate.admit(caller, tool, None) {
            audited.note(audit::Event::Refused, cause);
        }
    }

    /// Nothing is sent to a device while this fails.
    pub fn can_audit(&self) -> bool {
        self.gate.log.check_writable().is_ok()
    }

    /// How many sessions with devices are at work, and how many are kept warm.
    pub fn sessions(&self) -> [usize; 2] {
        self.gate.pool.sessions()
    }

    /// How many changes wait to be approved or applied, are under way, and block their devices.
    pub fn open_changes(&self) -> Result<[usize; 3], Error> {
        let open = self.changes.ledger.open()?;
        let count = |is_so: fn(changes::State) -> bool| open.iter().filter(|it| is_so(it.state())).count();
        let (waiting, under_way) = (count(changes::State::is_waiting), count(changes::State::is_under_way));
        Ok([waiting, under_way, open.len() - waiting - under_way])
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn has_netbox(&self) -> bool {
        self.netbox.is_some()
    }

    /// Asks the sources that are no files, once. What the inventory then lacks, it says.
    pub async fn read_sources(&self) {
        if let Some(unread) = self.unread.as_ref().filter(|_| self.inventory().has_unread_source()) {
            let views = Views::of(unread.read().await);
            *self.views.write().unwrap_or_else(PoisonError::into_inner) = views;
        }
    }

    /// Takes up the changes whose workers have died. Then asks the sources again, ever less often, until
    /// they have answered.
    pub async fn catch_up(&self) {
        self.recover_changes().await;
        let mut pause = FIRST_RETRY;
        while self.inventory().has_unread_source() {
            tokio::time::sleep(pause).await;
            self.read_sources().await;
            pause = LONGEST_RETRY.min(pause * 2);
        }
    }
}

/// Runs work that may take long on a large text, without holding up other devices' sessions.
fn off_the_loop<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes > 256 * 1024 { tokio::task::block_in_place(work) } else { work() }
}

/// A panic in one device's task must not take the others with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// None if `deadline` comes first.
async fn within<T>(deadline: Option<tokio::time::Instant>, work: impl Future<Output = T>) -> Option<T> {
    match deadline {
        Some(deadline) => tokio::time::timeout_at(deadline, work).await.ok(),
        None => Some(work.await),
    }
}

/// Why the CA file at `path` can't be used, if it can't.
pub fn check_ca_file(path: PathBuf) -> Result<(), Error> {
    Tls::check(&Trust::CaFile(path)).map_err(|error| Error::State(error.to_string()))
}

/// In seconds since 1970.
fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn random_id(bytes: usize) -> Result<String, Error> {
    let mut id = vec![0; bytes];
    getrandom::fill(&mut id).map_err(|cause| Error::State(format!("no random numbers: {cause}")))?;
    Ok(hex::encode(id))
}
