//! `discover`: finds devices from seeds, and prints them for review. It writes no file.

use std::io;
use std::path::Path;
use std::sync::Arc;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::places;
use netsextant_cli::process::environment;
use netsextant_cli::terminal::{self, remark, say};
use netsextant_engine::{Audience, Discovery, Found, LeftOut, Ranges};
use netsextant_inventory::{Host, file, load_text, spec};
use netsextant_model::names::{self, excerpt};
use serde_json::{Value, json};

use crate::config_text::scalar;
use crate::login_flags::LoginFlags;
use crate::network_choice::NetworkChoice;
use crate::tools::{Output, SCHEMA_VERSION};
use crate::{config_text, csv_output, startup};

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to start: an address, or a device or group of the inventory. Repeat the flag for more
    #[arg(long = "seed", value_name = "SEED", required = true, value_delimiter = ',')]
    seeds: Vec<String>,
    /// The addresses, such as 192.0.2.0/24, at which a neighbour may be sent your credentials. Repeat the flag for more
    #[arg(long, value_name = "RANGE", required = true)]
    within: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print CSV, which the `csv` source reads
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    login: LoginFlags,
}

pub async fn run(choice: &NetworkChoice, arguments: Arguments) -> Result<Outcome, Stopped> {
    let ranges = Ranges::parse(&arguments.within.join(",")).map_err(Stopped::Usage)?;
    let (path, login) = (places::config_path(choice.config.clone())?, arguments.login.to_yaml()?);
    let text = match (login.is_empty(), &choice.config) {
        (false, Some(_)) => {
            return Err(Stopped::Usage("give the login either with --config or with flags".into()));
        }
        (true, given) if given.is_some() || path.exists() => file::read_text(&path)?,
        (false, None) if path.exists() => login.clone() + &barred_in(&path).await?,
        _ => login.clone(),
    };
    let discovery = crawl(&text, &path, &arguments.seeds, ranges).await?;
    match Output::of(arguments.json, arguments.csv) {
        Output::Text => {
            let devices = config_text::devices(&discovery, &arguments.login);
            let opening =
                "# Found by `netsextant discover`. Review it, and then put it into netsextant.yaml.";
            say(format!("{opening}\n{login}{devices}{}", config_text::left_out_as_comments(&discovery))
                .trim_end())?;
        }
        Output::Json => print_json(&discovery)?,
        Output::Csv => {
            csv_output::print(discovery.found.iter().map(row))?;
            config_text::left_out(&discovery)
                .iter()
                .for_each(|line| remark(format_args!("left out: {line}")));
        }
    }
    remark(summary(&discovery));
    let has_gaps = discovery.left_out.iter().any(|it| it.has_failed)
        || discovery.found.iter().any(|it| !it.gaps.is_empty());
    Ok(if has_gaps { Outcome::NotWell } else { Outcome::Done })
}

/// The hosts that a configuration bars, as `devices`. Another login does not lift that.
async fn barred_in(path: &Path) -> Result<String, Stopped> {
    let network = load_text(&file::read_text(path)?, path, &[], &environment)?;
    let inventory = startup::start_unsaved(network, path).await?.engine.inventory();
    let entry = |host: &Arc<Host>| {
        let address = host.device.as_ref().map_or(host.name.as_str(), |it| it.endpoint.address.as_str());
        format!("  {}: {{address: {}, allow: []}}\n", scalar(&host.name), scalar(address))
    };
    let can_be_named = |host: &&Arc<Host>| names::objection(&host.name).is_none();
    let entries: String =
        inventory.hosts().iter().filter(|it| it.is_barred).filter(can_be_named).map(entry).collect();
    Ok(if entries.is_empty() { entries } else { format!("devices:\n{entries}") })
}

/// `text` is a configuration, as if it stood at `path`.
pub async fn crawl(text: &str, path: &Path, seeds: &[String], ranges: Ranges) -> Result<Discovery, Stopped> {
    let start =
        async |addresses| startup::start_unsaved(load_text(text, path, addresses, &environment)?, path).await;
    let mut running = start(&[]).await?;
    let inventory = running.engine.inventory();
    let (mut targets, mut addresses) = (Vec::new(), Vec::new());
    for seed in seeds.iter().map(|seed| seed.trim()) {
        let is_there =
            |host: &&Arc<Host>| host.device.as_ref().is_ok_and(|it| it.endpoint.address.as_str() == seed);
        if inventory.select(seed).is_ok() {
            targets.push(seed.to_owned());
        } else if let Some(host) = inventory.hosts().iter().find(is_there) {
            targets.push(host.name.clone());
        } else {
            let address = spec::address(seed)
                .map_err(|cause| Stopped::Usage(format!("`{}`: {cause}", excerpt(seed, 60))))?;
            targets.push(address.as_str().to_owned());
            addresses.push(address);
        }
    }
    if !addresses.is_empty() {
        running = start(&addresses).await?;
    }
    Ok(running.engine.discover(&targets.join(","), ranges, &terminal::call(Audience::Person)).await?)
}

pub fn summary(discovery: &Discovery) -> String {
    let failed = discovery.left_out.iter().filter(|it| it.has_failed).count();
    let mut parts = vec![format!("{} found", discovery.found.len())];
    parts.extend((failed > 0).then(|| format!("{failed} could not be read")));
    let untried = discovery.left_out.len() - failed;
    parts.extend((untried > 0).then(|| format!("{untried} heard and not contacted")));
    let with_gaps: Vec<&str> =
        discovery.found.iter().filter(|it| !it.gaps.is_empty()).map(|it| it.name.as_str()).collect();
    parts.extend(
        (!with_gaps.is_empty())
            .then(|| format!("there may be more behind {}", names::list_at_most(&with_gaps, 10))),
    );
    parts.join("; ")
}

fn row(device: &Found) -> Value {
    json!({
        "name": device.name, "address": device.address, "platform": device.platform.name(),
        "transport": device.transport.to_string(), "port": device.port, "notes": device.gaps,
    })
}

fn print_json(discovery: &Discovery) -> io::Result<()> {
    let left_out = |it: &LeftOut| json!({"name": it.name, "address": it.address, "heard_at": it.heard_at, "reason": it.reason, "failed": it.has_failed});
    say(json!({
        "schema_version": SCHEMA_VERSION,
        "rows": discovery.found.iter().map(row).collect::<Value>(),
        "left_out": discovery.left_out.iter().map(left_out).collect::<Value>(),
    }))
}
