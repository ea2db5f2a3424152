use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;
use netsextant_access::AuditedCall;
use netsextant_inventory::Host;
use netsextant_model::failure::Failure;
use netsextant_model::names::excerpt;
use netsextant_model::{Error, Platform};
use netsextant_platforms::{Read, all_platforms, guard};
use netsextant_redact::filter::Filter;
use regex::Regex;
use serde_json::json;

use super::ask_each::TextAnswer;
use super::{Job, pattern};
use crate::Reply;
use crate::answer::{NO_MATCH, Section};

pub const MOST_COMMANDS: usize = 25;

struct Plan {
    commands: Vec<String>,
    only: Option<Regex>,
    /// For each platform, in the order of `commands`.
    reads: HashMap<Platform, Vec<Result<Read, Failure>>>,
    wants_rows: bool,
}

impl Job<'_> {
    pub(super) async fn run_show(
        &self,
        target: &str,
        commands: Vec<String>,
        only: Option<&str>,
    ) -> Result<Reply, Error> {
        if !(1..=MOST_COMMANDS).contains(&commands.len()) {
            return Err(Error::Argument(format!("`commands` takes 1 to {MOST_COMMANDS} commands")));
        }
        let commands: Vec<String> = commands.into_iter().collect::<IndexSet<_>>().into_iter().collect();
        let hosts = self.select(target)?;
        let only = only.map(pattern).transpose()?;
        let mut plan = Plan { commands, only, reads: HashMap::new(), wants_rows: self.wants_rows() };
        let mut platforms: IndexSet<Platform> =
            hosts.iter().filter_map(|host| host.known_platform()).collect();
        if hosts.iter().any(|host| host.device.is_ok() && host.known_platform().is_none()) {
            // What no platform takes is refused before any login.
            let takes_all =
                |platform: &Platform| plan.commands.iter().all(|it| guard::check(*platform, it).is_ok());
            platforms.extend(all_platforms().find(takes_all).or_else(|| all_platforms().next()));
        }
        for platform in platforms {
            plan.reads.insert(platform, plan.check(&self.audited, platform)?);
        }
        let section = |(index, command): (usize, &String)| {
            let is_filtered = plan
                .reads
                .values()
                .any(|reads| reads[index].as_ref().is_ok_and(|read| !read.filters().is_empty()));
            let title = (plan.commands.len() > 1).then(|| excerpt(command, 120));
            Section::outputs(title, if is_filtered { NO_MATCH } else { "(no output)" })
        };
        let sections = plan.commands.iter().enumerate().map(section).collect();
        let plan = Arc::new(plan);
        Ok(self.ask_each(hosts, sections, move |audited, host| ask(audited, host, plan.clone())).await)
    }
}

impl Plan {
    fn check(&self, audited: &AuditedCall, platform: Platform) -> Result<Vec<Result<Read, Failure>>, Error> {
        let narrow =
            |read: Read| self.only.iter().fold(read, |read, only| read.then(Filter::Include(only.clone())));
        self.commands.iter().map(|command| Ok(audited.check(platform, command)?.map(narrow))).collect()
    }
}

async fn ask(audited: AuditedCall, host: Arc<Host>, plan: Arc<Plan>) -> Result<TextAnswer, Failure> {
    let mut session = audited.read_session(&host).await?;
    let mut answer = TextAnswer::default();
    let platform = session.device().platform;
    let reads = match plan.reads.get(&platform) {
        Some(reads) => reads,
        // Its platform has only now been recognised.
        None => &plan.check(&audited, platform).map_err(|refusal| Failure::new(refusal.to_string(), ""))?,
    };
    for (section, (read, command)) in reads.iter().zip(&plan.commands).enumerate() {
        let outcome = match read {
            Ok(read) => session.read(read).await,
            Err(failure) => Err(failure.clone()),
        };
        match outcome {
            Ok(text) => {
                let about = if plan.commands.len() > 1 {
                    format!("`{}`: ", excerpt(command, 60))
                } else {
                    String::new()
                };
                answer.notes.extend(session.take_notes().iter().map(|note| format!("{about}{note}")));
                answer.rows.extend(
                    plan.wants_rows.then(|| json!({"device": host.name, "command": command, "output": text})),
                );
                answer.outputs.push((section, text));
            }
            Err(failure) if session.is_lost() => {
                answer.failures.push(failure);
                break;
            }
            Err(failure) if plan.commands.len() == 1 => answer.failures.push(failure),
            Err(failure) => {
                answer.failures.push(Failure {
                    cause: format!("`{}`: {}", excerpt(command, 60), failure.cause),
                    ..failure
                });
            }
        }
    }
    Ok(answer)
}
