//! A tool, run from the shell.

use std::io::{self, Write};
use std::path::PathBuf;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::terminal::{self, remark};
use netsextant_engine::{Audience, ChangeRequest, Naming, NetBoxRequest, Question, Reply, Request};
use netsextant_mcp::Tool;
use netsextant_model::coverage::Note;
use netsextant_model::names::excerpt;
use serde_json::{Map, Value, json};

use crate::network_choice::NetworkChoice;
use crate::output_file::OutputFile;
use crate::{csv_output, startup};

pub struct Invocation {
    pub tool: &'static Tool,
    pub arguments: Map<String, Value>,
    pub output: Output,
    /// Where an audit's results are also written.
    pub junit: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Text,
    Json,
    Csv,
}

impl Output {
    pub fn of(json: bool, csv: bool) -> Self {
        match (json, csv) {
            (true, _) => Self::Json,
            (_, true) => Self::Csv,
            _ => Self::Text,
        }
    }
}

pub const SCHEMA_VERSION: u32 = 1;

pub async fn run(choice: &NetworkChoice, invocation: Invocation) -> Result<Outcome, Stopped> {
    let mut request = invocation.tool.request(invocation.arguments)?;
    if let Request::Compliance(question) = &mut request {
        question.naming = Naming::NamesOrFiles;
    }
    let junit = invocation.junit.map(OutputFile::prepare).transpose()?;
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
        Request::Compliance(_) => {
            startup::Origin::of(choice).await?.with_usual_intent().start_with_sources().await?
        }
        _ => startup::start(choice).await?,
    };
    let is_a_picture = matches!(&request, Request::Question(it) if it.asks_for_a_picture());
    let audience =
        if invocation.output == Output::Text && !is_a_picture { Audience::Person } else { Audience::Program };
    let is_an_audit = matches!(request, Request::Compliance(_));
    let is_of_netbox = matches!(request, Request::NetBox(_));
    let mut applying = Applying(match &request {
        Request::Change(ChangeRequest::Apply { id, .. }) => Some(excerpt(id, 40)),
        _ => None,
    });
    let reply = running.engine.ask(request, &terminal::call(audience)).await;
    applying.0 = None;
    let reply = reply?;
    if let Some((file, assessment)) = junit.zip(reply.assessment.as_ref()) {
        file.write(&assessment.junit(reply.replayed.map(|it| it.sentence()).as_deref()))?;
    }
    let outcome =
        if reply.coverage.is_complete() && !reply.has_findings { Outcome::Done } else { Outcome::NotWell };
    let printed = match invocation.output {
        Output::Text if is_a_picture => print_picture(&reply),
        Output::Text => terminal::say(&reply.text),
        Output::Json => print_json(reply),
        Output::Csv => print_csv(reply, is_of_netbox),
    };
    running.engine.flush_history().await;
    // A reader that stops early, as `head` does, must not turn a violation into success.
    match printed {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe || !is_an_audit => Err(cause.into()),
        _ => Ok(outcome),
    }
}

/// The id of a change that is being waited for. Ctrl-C drops this, and stops only the waiting.
struct Applying(Option<String>);

impl Drop for Applying {
    fn drop(&mut self) {
        if let Some(id) = &self.0 {
            remark(format_args!(
                "The change goes on by itself. `netsextant cancel-change --preview-id {id}` stops it, and `get-change` shows it."
            ));
        }
    }
}

/// The rows are written as they are made, since there may be millions.
fn print_json(reply: Reply) -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    let (coverage, notes) = (json!(reply.coverage), json!(reply.notes));
    write!(output, r#"{{"schema_version":{SCHEMA_VERSION},"coverage":{coverage},"notes":{notes},"rows":["#)?;
    for (place, row) in reply.each_row().enumerate() {
        write!(output, "{}{row}", if place > 0 { "," } else { "" })?;
    }
    write!(output, "]")?;
    if let Some(verdict) = &reply.verdict {
        write!(output, r#","verdict":{}"#, json!(verdict))?;
    }
    if let Some(recording) = reply.replayed {
        write!(
            output,
            r#","recorded_at":"{}","recording_is_edited":{}"#,
            recording.time, recording.is_edited
        )?;
    }
    writeln!(output, "}}")?;
    output.flush()
}

/// Standard output gets the SVG alone, so that it can be sent to a file.
fn print_picture(reply: &Reply) -> io::Result<()> {
    remark_on_coverage(reply);
    let Some(row) = reply.rows.first() else { return Ok(()) };
    row["summary"].as_array().into_iter().flatten().filter_map(Value::as_str).for_each(remark);
    writeln!(io::stdout().lock(), "{}", reply.svg().unwrap_or_default())
}

/// A spreadsheet or a picture's file has no place for what limits its meaning, so that goes to standard error.
fn remark_on_coverage(reply: &Reply) {
    reply.replayed.iter().for_each(|recording| remark(recording.sentence()));
    remark(reply.coverage.opening());
    reply.coverage.appendix().into_iter().for_each(remark);
    for Note { device, note } in &reply.notes {
        remark(if device.is_empty() {
            format!("note: {note}")
        } else {
            format!("note for {device}: {note}")
        });
    }
}

fn print_csv(mut reply: Reply, is_of_netbox: bool) -> io::Result<()> {
    remark_on_coverage(&reply);
    // NetBox's lists give each row also as its `line` of text, and a sentence about the rows as a `line` alone.
    reply.rows.retain_mut(|row| {
        let line = row.as_object_mut().filter(|_| is_of_netbox).and_then(|row| row.shift_remove("line"));
        let sentence = line.filter(|_| *row == json!({}));
        sentence.iter().filter_map(Value::as_str).for_each(remark);
        sentence.is_none()
    });
    if reply.each_row().next().is_none() {
        remark("there are no rows");
    }
    csv_output::print(reply.each_row())
}

fn needs_an_earlier_call(request: &Request) -> bool {
    match request {
        Request::Change(ChangeRequest::Preview { add_to, .. }) => add_to.is_some(),
        Request::Change(ChangeRequest::Rollout(_)) => false,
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
