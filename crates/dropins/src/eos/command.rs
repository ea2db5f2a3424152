//! `netsextant eos`, which has eos-mcp-server's commands and flags.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{CommandFactory, Parser, ValueEnum, error::ErrorKind};
use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::process;
use netsextant_cli::terminal::{self, remark, say};
use netsextant_engine::{Audience, Engine, EngineOptions};
use netsextant_inventory::eos::{Invalid, Issue};
use netsextant_inventory::{Inventory, Network};
use netsextant_mcp::{ServedTool, Toolsets};
use serde_json::{Value, json};

use super::backend::Eos;
use super::catalog::Catalog;
use super::config::EosConfig;
use super::describe::SERVER_NAME;
use super::inventory;
use super::request::{DeviceTool, EosRequest};
use super::tools::{INSTRUCTIONS, TOOLS};
use crate::startup;

/// Stand in for eos-mcp-server: read Arista switches over eAPI
#[derive(Parser)]
#[command(
    name = "netsextant eos",
    bin_name = "netsextant eos",
    version,
    after_help = "Any failure exits with 1."
)]
pub struct Arguments {
    #[arg(value_enum, default_value_t = Command::Serve)]
    command: Command,
    /// The configuration file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The inventory, in place of the configuration's
    #[arg(long, value_name = "FILE")]
    inventory: Option<PathBuf>,
    /// serve: the name under which calls are audited
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// validate-inventory: do not check the credentials
    #[arg(long)]
    inventory_only: bool,
    /// probe: a host or a group
    #[arg(long, required_if_eq("command", "probe"))]
    target: Option<String>,
    /// All but serve: print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Command {
    /// Serve MCP on standard input and output
    Serve,
    /// Check the inventory and its credentials, contacting no device
    ValidateInventory,
    /// Show the settings in force
    PrintServerInfo,
    /// Check that devices answer
    Probe,
}

impl Arguments {
    pub fn from_the_command_line() -> Self {
        let arguments =
            Self::try_parse_from(std::env::args_os().skip(1)).and_then(|it| match it.misplaced_flag() {
                Some(flag) => Err(Self::command()
                    .error(ErrorKind::UnknownArgument, format!("this command takes no {flag}"))),
                None => Ok(it),
            });
        arguments.unwrap_or_else(|error| {
            _ = error.print();
            std::process::exit(i32::from(error.use_stderr()))
        })
    }

    pub fn serves(&self) -> bool {
        self.command == Command::Serve
    }

    fn misplaced_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--actor", self.actor.is_some() && !self.serves()),
            ("--inventory-only", self.inventory_only && self.command != Command::ValidateInventory),
            ("--target", self.target.is_some() && self.command != Command::Probe),
            ("--json", self.json && self.serves()),
        ];
        flags.into_iter().find_map(|(flag, is_misplaced)| is_misplaced.then_some(flag))
    }
}

pub async fn run(arguments: Arguments) -> Result<Outcome, Stopped> {
    let mut config = arguments.config.as_deref().map(EosConfig::read).transpose()?.unwrap_or_default();
    config.inventory = arguments.inventory.clone().or(config.inventory);
    config.actor = arguments.actor.clone().or(config.actor);
    let read = config.inventory.as_ref().map(|path| inventory::read(path, &config, &process::environment));
    if arguments.command == Command::PrintServerInfo {
        let catalog =
            read.transpose().map_err(|invalid| failed(&invalid.issues))?.map(|(catalog, _)| catalog);
        return print_server_info(&Eos::new(config, catalog).server_info(), arguments.json);
    }
    let needed =
        "An inventory is needed: give --inventory FILE, or `inventory` in the file that --config names.";
    let read = read.ok_or_else(|| Stopped::Usage(needed.into()))?;
    if arguments.command == Command::ValidateInventory {
        return validate(read.map(|(catalog, _)| catalog), config.notes, &arguments);
    }
    let (catalog, inventory) = read.map_err(|invalid| failed(&invalid.issues))?;
    config.notes.iter().for_each(|note| remark(format_args!("netsextant: {note}")));
    let issues = catalog.connection_issues();
    if arguments.serves() && !issues.is_empty() {
        return Err(failed(&issues));
    }
    let engine = engine(&config, inventory)?;
    let who = config.actor.clone().unwrap_or_else(process::who);
    terminal::warn_if_unmasked(&config.settings);
    let eos = Eos::new(config, Some(catalog));
    if let Some(target) = arguments.target {
        return probe(&eos, &engine, target, arguments.json).await;
    }
    let tools = ServedTool::by_backend(TOOLS, eos);
    netsextant_mcp::serve_stdio(Toolsets::drop_in(engine, &who, SERVER_NAME, INSTRUCTIONS, tools)).await?;
    Ok(Outcome::Done)
}

fn engine(config: &EosConfig, inventory: Inventory) -> Result<Arc<Engine>, Stopped> {
    config.ca_file.clone().map(netsextant_engine::check_ca_file).transpose()?;
    if let Some(path) = &config.log_file {
        let unusable =
            |cause| Stopped::Usage(format!("the logFile {} can't be written: {cause}", path.display()));
        netsextant_store::private_file().open(path).map_err(unusable)?;
    }
    let network = Network { inventory, settings: config.settings.clone(), ..Network::default() };
    let engine_options = startup::engine_options(config.inventory.clone().unwrap_or_default())?;
    Ok(Arc::new(Engine::start(
        network,
        EngineOptions { audit_copy: config.log_file.clone(), ..engine_options },
    )?))
}

fn failed(issues: &[Issue]) -> Stopped {
    let lines: String =
        issues.iter().map(|issue| format!("\n- [{}] {}", issue.code, issue.message)).collect();
    Stopped::Usage(format!("Inventory validation failed:{lines}"))
}

fn validate(
    read: Result<Catalog, Invalid>,
    mut notes: Vec<String>,
    arguments: &Arguments,
) -> Result<Outcome, Stopped> {
    let (schema, issues) = match &read {
        Ok(catalog) if arguments.inventory_only => (catalog.file.as_ref().map(|file| file.1), Vec::new()),
        Ok(catalog) => (catalog.file.as_ref().map(|file| file.1), catalog.connection_issues()),
        Err(invalid) => (invalid.schema, invalid.issues.clone()),
    };
    notes.push(match arguments.inventory_only {
        true => "Credentials were not checked (--inventory-only).".into(),
        false => "No device was contacted; `probe` does that.".into(),
    });
    let mut report = json!({"ok": issues.is_empty()});
    schema.into_iter().for_each(|schema| report["schemaKind"] = schema.name().into());
    if let Ok(catalog @ Catalog { file: Some((path, schema)), .. }) = &read {
        report["summary"] = json!({
            "path": std::path::absolute(path)?.display().to_string(),
            "basename": path.file_name().unwrap_or_default().display().to_string(),
            "schemaKind": schema.name(),
            "totalHostCount": catalog.hosts.len(),
            "totalGroupCount": catalog.groups.len(),
            "eosEligibleHostCount": catalog.eligible_hosts(),
            "readAllowedHostCount": catalog.readable_hosts(),
        });
    }
    let error = |issue: &Issue| {
        let mut error = json!({"code": issue.code, "message": issue.message});
        issue.path.iter().for_each(|path| error["path"] = path.as_str().into());
        error
    };
    (report["errors"], report["notes"]) = (issues.iter().map(error).collect(), json!(notes));
    if arguments.json {
        say(format_args!("{report:#}"))?;
    } else if issues.is_empty() {
        let [file, schema, hosts, groups] = ["basename", "schemaKind", "totalHostCount", "totalGroupCount"]
            .map(|key| plain(&report["summary"][key]));
        say(format_args!("Inventory valid: {file}\nSchema: {schema}\nHosts: {hosts}\nGroups: {groups}"))?;
        notes.iter().try_for_each(|note| say(format_args!("Note: {note}")))?;
    } else {
        return Err(failed(&issues));
    }
    Ok(if issues.is_empty() { Outcome::Done } else { Outcome::NotWell })
}

fn print_server_info(info: &Value, json: bool) -> Result<Outcome, Stopped> {
    if json {
        say(format_args!("{info:#}"))?;
    } else {
        say(format_args!("Server: {} {}", plain(&info["server_name"]), plain(&info["server_version"])))?;
        say(format_args!("Mode: {}", plain(&info["runtime_mode"])))?;
        say(format_args!("Inventory: {}", info["inventory"]["basename"].as_str().unwrap_or("(none)")))?;
        say(format_args!("Read timeout (ms): {}", info["limits"]["read_timeout_ms"]))?;
    }
    Ok(Outcome::Done)
}

async fn probe(eos: &Eos, engine: &Engine, target: String, json: bool) -> Result<Outcome, Stopped> {
    let request = EosRequest::OfDevices { target, tool: DeviceTool::Probe { include_raw: false } };
    let result = eos.ask(engine, &terminal::call(Audience::Program), request).await;
    let result = result.map_err(|error| Stopped::Usage(error.to_string()))?;
    let summary = &result["summary"];
    if json {
        say(format_args!("{result:#}"))?;
    } else {
        say(format_args!("Probe target: {}", plain(&result["target"])))?;
        say(format_args!("Devices: {}/{} succeeded", summary["success_count"], summary["total_count"]))?;
        for entry in result["results"].as_array().into_iter().flatten() {
            let message =
                entry["message"].as_str().map(|message| format!(" - {message}")).unwrap_or_default();
            say(format_args!(
                "- {}: {}{message}",
                plain(&entry["inventory_hostname"]),
                plain(&entry["status"])
            ))?;
        }
    }
    Ok(if summary["failed_count"] == 0 { Outcome::Done } else { Outcome::NotWell })
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
