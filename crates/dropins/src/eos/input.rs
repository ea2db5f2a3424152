//! From a tool's arguments to the commands that it sends. A value over a limit is refused, never clamped.

use netsextant_access::Format;
use netsextant_engine::EosQuestion;
use netsextant_model::names::excerpt;
use netsextant_platforms::known;
use serde_json::{Value, json};

use super::config::EosConfig;
use super::request::{DeviceTool, EosError};

pub const SEVERITIES: [&str; 8] = [
    "emergencies",
    "alerts",
    "critical",
    "errors",
    "warnings",
    "notifications",
    "informational",
    "debugging",
];
pub const FORMATS: [&str; 3] = ["auto", "json", "text"];

pub struct Plan {
    pub question: EosQuestion,
    /// What the tool adds to the result's envelope.
    pub added_keys: Vec<(&'static str, Value)>,
}

pub fn plan(tool: &DeviceTool, config: &EosConfig) -> Result<Plan, EosError> {
    let asking = |commands: &[&str], format| EosQuestion {
        platform: known::EOS,
        commands: commands.iter().map(|command| (*command).to_owned()).collect(),
        fewer_commands: None,
        format,
        is_privileged: false,
        section: None,
        uses_first_schemas: config.uses_first_schemas,
        devices_at_once: config.hosts_at_once(),
        most_reply_bytes: config.most_response_bytes,
    };
    let (question, added_keys) = match tool {
        DeviceTool::Probe { .. } => (asking(&["show version"], Format::Json), Vec::new()),
        DeviceTool::Facts { .. } => (
            EosQuestion {
                platform: known::EOS,
                fewer_commands: Some(1),
                ..asking(&["show version", "show hostname"], Format::Json)
            },
            Vec::new(),
        ),
        DeviceTool::Show { command, commands, format, .. } => {
            let commands = show_commands(command.as_ref(), commands.as_deref(), config.most_commands)?;
            let name = format.as_deref().unwrap_or("auto");
            let known = FORMATS
                .into_iter()
                .zip([Format::Auto, Format::Json, Format::Text])
                .find(|(known, _)| *known == name);
            let (_, format) = known
                .ok_or_else(|| EosError::new("eos_input_invalid", "`output_format` is auto, json or text"))?;
            (asking(&commands, format), vec![("requested_output_format", json!(name))])
        }
        DeviceTool::Logging { severity, count } => {
            let severity = severity.as_deref().unwrap_or("warnings");
            if !SEVERITIES.contains(&severity) {
                return Err(EosError::new(
                    "logging_severity_invalid",
                    format!("`minimum_severity` is one of {}", SEVERITIES.join(", ")),
                ));
            }
            let count = message_count(count.as_deref(), config.most_log_messages)?;
            let question = asking(&[&format!("show logging threshold {severity} {count}")], Format::Text);
            (question, vec![("minimum_severity", json!(severity)), ("message_count", json!(count))])
        }
        DeviceTool::RunningConfig { section } => {
            let section = section.as_deref().map(|text| checked(text, "The section")).transpose()?;
            let question = asking(&["show running-config"], Format::Text);
            let question =
                EosQuestion { is_privileged: true, section: section.map(String::from), ..question };
            (question, vec![("section_requested", json!(section))])
        }
    };
    Ok(Plan { question, added_keys })
}

fn show_commands<'a>(
    one: Option<&'a String>,
    many: Option<&'a [String]>,
    most: usize,
) -> Result<Vec<&'a str>, EosError> {
    let commands = match (one, many) {
        (Some(one), None) => std::slice::from_ref(one),
        (None, Some([])) => return Err(EosError::new("show_commands_missing", "`commands` is empty")),
        (None, Some(many)) => many,
        _ => {
            return Err(EosError::new(
                "show_commands_input_invalid",
                "Give exactly one of `command` and `commands`",
            ));
        }
    };
    if commands.len() > most {
        let message = format!("There are {} commands, over the limit of {most}", commands.len());
        return Err(EosError::new("show_command_limit_exceeded", message));
    }
    let show = |command: &'a String| match checked(command, "A command")? {
        command if command.split(' ').next().is_some_and(|verb| verb.eq_ignore_ascii_case("show")) => {
            Ok(command)
        }
        other => Err(EosError::new(
            "show_command_invalid",
            format!("`{}` does not begin with `show`, in full", excerpt(other, 60)),
        )),
    };
    commands.iter().map(show).collect()
}

fn checked<'a>(text: &'a str, what: &str) -> Result<&'a str, EosError> {
    match text.trim() {
        "" => Err(EosError::new("eos_input_empty", format!("{what} is empty"))),
        text if text.contains(|c: char| c.is_ascii_control() || "|><;&`$".contains(c)) => Err(EosError::new(
            "eos_input_invalid",
            format!("{what} holds a control character or one of | > < ; & ` $"),
        )),
        text => Ok(text),
    }
}

fn message_count(given: Option<&str>, most: usize) -> Result<usize, EosError> {
    let count = given.map_or(Some(100), |text| text.parse().ok());
    match count.filter(|count| (1..=9999).contains(count)) {
        None => Err(EosError::new(
            "logging_message_count_invalid",
            "`message_count` is a whole number from 1 to 9999",
        )),
        Some(count) if count > most => Err(EosError::new(
            "logging_message_count_limit_exceeded",
            format!("`message_count` is {count}, over the limit of {most}"),
        )),
        Some(count) => Ok(count),
    }
}
