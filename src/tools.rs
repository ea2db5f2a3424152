//! A tool, run from the shell.

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::terminal;
use netsextant_engine::{Audience, ChangeRequest, NetBoxRequest, Question, Request};
use netsextant_mcp::Tool;
use serde_json::{Map, Value, json};

use crate::network_choice::NetworkChoice;
use crate::startup;

pub struct Invocation {
    pub tool: &'static Tool,
    pub arguments: Map<String, Value>,
    pub json: bool,
}

pub const SCHEMA_VERSION: u32 = 1;

pub async fn run(choice: &NetworkChoice, invocation: Invocation) -> Result<Outcome, Stopped> {
    let request = invocation.tool.request(invocation.arguments)?;
    if choice.demo && needs_an_earlier_call(&request) {
        let way = "run `netsextant demo --keep`, and give its file with --config";
        return Err(Stopped::Usage(format!(
            "each command with --demo starts a new network, and keeps nothing; {way}"
        )));
    }
    if choice.replay.is_some() && matches!(request, Request::Change(_)) {
        return Err(Stopped::Usage("a recording can't be changed; leave out --replay".into()));
    }
    let running = match request {
        Request::NetBox(NetBoxRequest::PrefixReport { .. }) => startup::start(choice).await?,
        Request::NetBox(_) | Request::ReadResult { .. } | Request::Question(Question::ListSnapshots) => {
            startup::start_from_files(choice).await?
        }
        _ => startup::start(choice).await?,
    };
    let audience = if invocation.json { Audience::Program } else { Audience::Person };
    let reply = running.engine.ask(request, &terminal::call(audience)).await?;
    if invocation.json {
        let mut answer =
            json!({"schema_version": SCHEMA_VERSION, "coverage": reply.coverage, "notes": reply.notes});
        answer["rows"] = reply.rows.into();
        if let Some(recording) = reply.replayed {
            answer["recorded_at"] = recording.time.to_string().into();
            answer["recording_is_edited"] = recording.is_edited.into();
        }
        terminal::say(answer)?;
    } else {
        terminal::say(&reply.text)?;
    }
    Ok(if reply.coverage.is_complete() && !reply.has_findings { Outcome::Done } else { Outcome::NotWell })
}

fn needs_an_earlier_call(request: &Request) -> bool {
    match request {
        Request::Change(ChangeRequest::Preview { add_to, .. }) => add_to.is_some(),
        Request::Change(_) | Request::ReadResult { .. } => true,
        Request::Question(Question::ListSnapshots | Question::CompareSnapshot { .. }) => true,
        _ => false,
    }
}

pub async fn delete_snapshot(choice: &NetworkChoice, name: &str) -> Result<Outcome, Stopped> {
    startup::start_from_files(choice)
        .await?
        .engine
        .delete_snapshot(name, &terminal::call(Audience::Person))?;
    terminal::say(format_args!("deleted {name}"))?;
    Ok(Outcome::Done)
}
