use std::collections::BTreeMap;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::terminal::{self, say};
use netsextant_engine::Audience;
use netsextant_mcp::{Address, Exposure};
use netsextant_model::names;

use crate::network_choice::NetworkChoice;
use crate::startup;

const MEND_THE_STORE: &str = "if store.sqlite in the state folder is damaged, stop every netsextant process and restore it \
    from a backup. Moving it away also works, and loses its snapshots, tokens and record of changes";

pub async fn run(choice: &NetworkChoice, target: Option<&str>) -> Result<Outcome, Stopped> {
    let running = startup::start(choice).await?;
    say(format_args!("configuration: {}", running.config.display()))?;
    say(format_args!("state: {}", running.state.path().display()))?;
    let store = running.state.check_store();
    if let Err(cause) = &store {
        say(format_args!("store: FAIL. {cause}\n       next: {MEND_THE_STORE}"))?;
    }
    let netbox = running.engine.check_netbox().await;
    match &netbox {
        Some(Ok(url)) => say(format_args!("NetBox: ok, at {url}"))?,
        Some(Err(cause)) => say(format_args!("NetBox: FAIL. {cause}"))?,
        None => {}
    }
    let inventory = running.engine.inventory();
    inventory.missing().map(|missing| say(format_args!("sources: FAIL. {missing}"))).transpose()?;
    let http =
        Address::of("", 0).and_then(|it| Exposure::new(it, &running.settings.http, &Exposure::KEYS)).err();
    http.as_ref().map(|cause| say(format_args!("http: FAIL. {cause}"))).transpose()?;
    let lacks_something =
        store.is_err() || http.is_some() || matches!(netbox, Some(Err(_))) || inventory.missing().is_some();
    let checkups = running.engine.doctor(target, &terminal::call(Audience::Person)).await?;

    let width = checkups.iter().map(|checkup| checkup.device.chars().count()).max().unwrap_or(0).min(32);
    let mut warnings: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let (mut ready, mut failed) = (0, 0);
    for checkup in &checkups {
        let (device, route) = (&checkup.device, checkup.route.as_deref().unwrap_or_default());
        match &checkup.problem {
            Some((cause, next_step)) => {
                failed += 1;
                say(format!("FAIL {device:width$} {route}").trim_end())?;
                // The reader is the operator whom a tool's answer would send the model to.
                say(format_args!(
                    "       {cause}\n       next: {}",
                    next_step.replace("have the operator ", "")
                ))?;
            }
            None if checkup.was_contacted => {
                ready += 1;
                say(format_args!("ok   {device:width$} {route}"))?;
            }
            None => say(format_args!("skip {device:width$} {route}"))?,
        }
        checkup.warnings.iter().for_each(|warning| warnings.entry(warning).or_default().push(device));
    }
    for (warning, devices) in warnings {
        say(format_args!("warning for {}: {warning}", names::list(&devices)))?;
    }
    if !running.settings.redact {
        say("warning: `redact.enabled` is false, so the model sees the devices' secrets")?;
    }
    if checkups.is_empty() && netbox.is_none() {
        say("the configuration holds no device; add `devices` or `sources`")?;
        return Ok(Outcome::NotWell);
    }
    say(format_args!("{ready} of {} logged in", checkups.len()))?;
    Ok(if failed == 0 && !lacks_something { Outcome::Done } else { Outcome::NotWell })
}
