//! One module for each thing that can be asked.

mod account_limits;
mod activity;
mod ask_each;
mod changes;
mod check_compliance;
mod check_health;
mod collect_history;
mod discover;
mod doctor;
mod eos;
mod explain_route;
mod forget_host_key;
mod get_config;
mod get_logs;
mod get_state;
mod get_timeline;
mod get_topology;
mod junos;
mod lab_files;
mod list_devices;
mod locate;
mod netbox;
mod observe;
mod past;
mod platform_targets;
mod probe;
mod questions;
mod read_result;
mod record;
mod report;
mod run_show;
mod search_config;
mod snapshots;
mod state_query;
mod terminal;
mod trace_path;

use std::sync::Arc;

use futures::FutureExt;
use netsextant_access::recording::Provenance;
use netsextant_access::runtime::block_if_large;
use netsextant_access::{AuditedCall, Auditing};
use netsextant_inventory::{Host, Inventory, View};
use netsextant_model::Error;
use netsextant_model::names::{did_you_mean, excerpt};
use netsextant_model::pattern::Case;
use netsextant_model::state::rough_time;
use netsextant_platforms::junos::Question as JunosQuestion;
use netsextant_platforms::logs::Severity;
use netsextant_store::{Results, now};
use regex::Regex;
use tokio::time::Instant;

pub use self::account_limits::AccountLimit;
pub use self::activity::ActivityQuery;
pub use self::changes::{ChangeRequest, Conditions, RolloutRequest};
pub use self::check_compliance::ComplianceQuestion;
pub use self::discover::{Discovery, Found, LeftOut, Ranges};
pub use self::doctor::Checkup;
pub use self::eos::{EosCall, EosPing, EosQuestion};
pub use self::netbox::NetBoxRequest;
pub use self::questions::{PathQuestion, ProbeQuestion, Question, StateQuestion};
pub use self::record::RecordRequest;
pub use self::report::ReportRequest;
pub use self::run_show::MOST_COMMANDS;
pub use self::terminal::TerminalCall;
use crate::answer::{Document, Rest};
use crate::{Audience, Call, Engine, Reply};

pub const SEVERITIES: [&str; 8] = Severity::NAMES;

/// A question in the caller's own words.
pub enum Request {
    ListDevices {
        target: Option<String>,
    },
    RunShow {
        target: String,
        commands: Vec<String>,
        pattern: Option<String>,
    },
    GetConfig {
        device: String,
        section: Option<String>,
        source: Option<String>,
    },
    SearchConfig {
        target: String,
        pattern: String,
    },
    GetLogs {
        target: String,
        minimum_severity: Option<String>,
        since: Option<String>,
        pattern: Option<String>,
    },
    ReadResult {
        handle: String,
        pattern: Option<String>,
        offset: Option<usize>,
    },
    Question(Question),
    Compliance(ComplianceQuestion),
    NetBox(NetBoxRequest),
    Junos {
        device: String,
        question: JunosQuestion,
    },
    Change(ChangeRequest),
}

impl Request {
    /// Its tool, and what the audit log says that it is about.
    fn subject(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::ListDevices { target } => ("list_devices", target.as_deref()),
            Self::RunShow { target, .. } => ("run_show", Some(target)),
            Self::GetConfig { device, .. } => ("get_config", Some(device)),
            Self::SearchConfig { target, .. } => ("search_config", Some(target)),
            Self::GetLogs { target, .. } => ("get_logs", Some(target)),
            Self::ReadResult { handle, .. } => ("read_result", Some(handle)),
            Self::Question(question) => question.subject(),
            Self::Compliance(question) => ("check_compliance", Some(&question.target)),
            Self::Junos { device, question } => (question.tool(), Some(device)),
            Self::Change(request) => request.subject(),
            Self::NetBox(request) => request.subject(),
        }
    }
}

/// A call in progress.
struct Job<'a> {
    engine: &'a Engine,
    call: &'a Call,
    audited: AuditedCall,
    view: View,
    /// The devices that this caller may see.
    inventory: Arc<Inventory>,
    /// Which devices the inventory lacks, where the target could have meant them.
    missing: Option<String>,
    /// When a model must have its answer.
    deadline: Option<Instant>,
}

impl Engine {
    pub async fn ask(&self, request: Request, call: &Call) -> Result<Reply, Error> {
        let (tool, subject) = request.subject();
        let job = self.job(call, tool, subject)?;
        let audited = job.audited.clone();
        // A change's worker keeps its own records, and a kept result's gaps are those of an earlier call.
        let reads_devices = !matches!(request, Request::Change(_) | Request::ReadResult { .. });
        let mut reply = job.dispatch(request).await.inspect_err(|error| audited.record_error(error))?;
        if reads_devices {
            audited.record_gaps(&reply.coverage);
        }
        reply.replayed = self.replayed;
        if let Some(Provenance { time, is_edited }) =
            self.replayed.filter(|_| call.audience != Audience::Program)
        {
            let age = rough_time((now() - time.as_second()).max(0).unsigned_abs());
            let edited = if is_edited {
                " It has been edited since, so the devices may have said otherwise."
            } else {
                ""
            };
            let opening =
                format!("From a recording of {time} ({age} ago); no device was contacted.{edited}\n");
            reply.text.insert_str(0, &opening);
        }
        Ok(reply)
    }

    fn job<'a>(
        &'a self,
        call: &'a Call,
        tool: &'static str,
        subject: Option<&str>,
    ) -> Result<Job<'a>, Error> {
        let deadline = (call.audience == Audience::Model).then(|| call.began + self.limits.call);
        let view = self.view(&call.caller);
        let inventory = view.inventory.clone();
        let names_devices =
            subject.is_some_and(|target| target.split(',').all(|name| inventory.host(name.trim()).is_some()));
        let missing = view.missing().filter(|_| !names_devices);
        let is_undoing = ChangeRequest::UNDOING_TOOLS.contains(&tool);
        let auditing = if is_undoing { Auditing::BestEffort } else { Auditing::Required };
        let audited = self.gate.admit_with(auditing, &call.caller, tool, subject)?;
        Ok(Job { engine: self, call, audited, view, inventory, missing, deadline })
    }
}

impl Job<'_> {
    async fn dispatch(mut self, request: Request) -> Result<Reply, Error> {
        match request {
            Request::ListDevices { target } => {
                self.note_undecided(target.as_deref());
                self.list_devices(target.as_deref())
            }
            Request::RunShow { target, commands, pattern } => {
                self.resolving(Some(&target)).await.run_show(&target, commands, pattern.as_deref()).await
            }
            Request::GetConfig { device, section, source } => {
                self.get_config(&device, section.as_deref(), source.as_deref()).await
            }
            Request::SearchConfig { target, pattern } => {
                self.resolving(Some(&target)).await.search_config(&target, &pattern).await
            }
            Request::GetLogs { target, minimum_severity, since, pattern } => {
                let job = self.resolving(Some(&target)).await;
                job.get_logs(&target, minimum_severity.as_deref(), since.as_deref(), pattern.as_deref()).await
            }
            Request::ReadResult { handle, pattern, offset } => {
                self.read_result(&handle, pattern.as_deref(), offset).await
            }
            Request::Question(question) => {
                if question.looks_beyond_its_target() && !self.view.is_whole() {
                    self.missing = self.view.missing();
                }
                if question.looks_beyond_its_target() && self.inventory.hosts().is_empty() {
                    self.missing.get_or_insert_with(|| "The inventory holds no device.".into());
                }
                let target = match &question {
                    Question::Locate { target, .. } => target.as_deref(),
                    Question::Path { .. } | Question::Probe(_) | Question::CompareSnapshot { .. } => None,
                    _ => question.subject().1,
                };
                if question.comes_back_to_devices() {
                    self.audited = self.audited.asking_once();
                }
                self.resolving(target).await.answer(&question).boxed().await
            }
            Request::Compliance(question) => {
                self.resolving(Some(&question.target)).await.check_compliance(&question).boxed().await
            }
            Request::Junos { device, question } => self.junos(&device, &question).await,
            Request::Change(request) => self.change(&request).boxed().await,
            Request::NetBox(request) => self.netbox(&request).boxed().await,
        }
    }

    fn results(&self) -> Results {
        self.engine.results.of(&self.call.caller)
    }

    fn select(&self, target: &str) -> Result<Vec<Arc<Host>>, Error> {
        // An answer that does not say which devices it may lack is not given at all.
        if self.missing.is_none()
            && let Some(undecided) = self.undecided(Some(target))
        {
            return Err(Error::Argument(undecided));
        }
        self.inventory.select(target).map_err(|error| match &self.missing {
            Some(missing) => Error::Argument(format!("{error}. {missing}")),
            None => error.into(),
        })
    }

    fn host(&self, device: &str) -> Result<Arc<Host>, Error> {
        let inventory = &self.inventory;
        inventory.host(device.trim()).cloned().ok_or_else(|| {
            let hint = match inventory.select(device) {
                Ok(_) if self.engine.gives_handles => {
                    "; to read several devices use search_config or run_show".into()
                }
                Ok(_) => "; name one device".into(),
                Err(_) => did_you_mean(device, inventory.hosts().iter().map(|host| host.name.as_str())),
            };
            Error::Argument(format!(
                "no device is called `{}`{hint} (list_devices shows the names){}",
                excerpt(device, 80),
                self.missing.as_ref().map(|missing| format!(". {missing}")).unwrap_or_default()
            ))
        })
    }

    /// None if the call's time runs out first.
    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        netsextant_access::runtime::until(self.deadline, work).await
    }

    fn select_or_all(&self, target: Option<&str>) -> Result<Vec<Arc<Host>>, Error> {
        target.map_or_else(|| Ok(self.inventory.hosts().to_vec()), |target| self.select(target))
    }

    /// Under a replay, the time of the recording.
    fn now(&self) -> jiff::Timestamp {
        self.engine.replayed.map_or_else(jiff::Timestamp::now, |it| it.time)
    }

    fn wants_rows(&self) -> bool {
        self.call.audience == Audience::Program
    }

    /// Fits a new answer to its audience. Where the rest had to be kept, the handle comes with it.
    fn present(&self, document: &Document, rows: Vec<serde_json::Value>) -> (Reply, Option<String>) {
        let (tokens, mut handle) = (self.engine.limits.result_tokens, None);
        let text = block_if_large(document.bytes(), || match self.call.audience {
            Audience::Program => String::new(),
            Audience::Person => document.text().whole(),
            Audience::Model if !self.engine.gives_handles => {
                let text = document.text();
                text.within(tokens).unwrap_or_else(|| text.overview(tokens, &Rest::Nowhere))
            }
            Audience::Model => {
                let text = document.text();
                text.within(tokens).unwrap_or_else(|| match self.results().keep(document) {
                    Ok(kept) => text.overview(tokens, &Rest::Handle(handle.insert(kept).as_str())),
                    Err(error) => text.overview(tokens, &Rest::Lost(error.to_string())),
                })
            }
        });
        (
            Reply {
                text,
                coverage: document.coverage.clone(),
                notes: document.notes.clone(),
                rows,
                ..Reply::default()
            },
            handle,
        )
    }
}

/// A tool's own patterns ignore case, as an engineer in a hurry would wish.
fn pattern(source: &str) -> Result<Regex, Error> {
    Ok(netsextant_model::pattern::pattern(source, Case::Ignored)?)
}

/// A pattern for configuration lines. On Junos each starts with `set`, which `^protocols` does not expect.
fn config_pattern(source: &str) -> Result<Regex, Error> {
    let plain = pattern(source)?;
    let anchored = source.strip_prefix('^').map(|rest| pattern(&format!("^(?:set )?{rest}")));
    Ok(anchored.and_then(Result::ok).unwrap_or(plain))
}
