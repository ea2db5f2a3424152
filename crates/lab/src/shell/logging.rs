//! Showing and deleting terminal logs.

use std::fs;

use netsextant_model::names::excerpt;
use netsextant_platforms::cli::Screen;

use super::Outcome;
use super::console::Console;
use crate::logs::{Log, Logs};
use crate::terminals::has_session;

/// The devices and the logs that no name, a device, or a device and a file stand for.
fn chosen(logs: &Logs, names: &[String]) -> Result<(Vec<String>, Vec<Log>), String> {
    let mut devices = logs.devices();
    if let Some(device) = names.first() {
        devices.retain(|known| known == device);
        devices.first().ok_or_else(|| format!("There are no logs for '{}'.", excerpt(device, 60)))?;
    }
    let mut files = logs.of(&devices);
    if let Some(file) = names.get(1) {
        files.retain(|log| log.file == *file);
        files.first().ok_or_else(|| format!("There is no log '{}' for {}.", excerpt(file, 60), names[0]))?;
    }
    Ok((devices, files))
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    let mut rows: Vec<[String; N]> = [header.map(String::from)].into_iter().chain(rows).collect();
    let rule =
        |column: usize| "-".repeat(rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.insert(1, std::array::from_fn(rule));
    netsextant_model::names::aligned(&rows)
}

pub fn show(logs: &Logs, names: &[String]) -> Outcome {
    let (_, files) = chosen(logs, names)?;
    match (&files[..], names.get(1)) {
        ([], _) => Ok(vec!["There are no terminal logs.".into()]),
        ([log], Some(_)) => {
            // The file keeps a device's escape codes, but they must not drive the operator's terminal.
            let mut screen = Screen::default();
            screen.push(
                &fs::read(logs.path(log)).map_err(|cause| format!("{} can't be read: {cause}", log.file))?,
            );
            Ok(vec![screen.into_text()])
        }
        _ => {
            let row =
                |log: &Log| [log.device.clone(), log.started.strftime("%F %T").to_string(), log.file.clone()];
            Ok(table(["Device", "Session Start", "Log File"], files.iter().map(row)))
        }
    }
}

pub fn summary(logs: &Logs) -> Vec<String> {
    let counts: Vec<(String, usize)> =
        logs.devices().into_iter().map(|device| (device.clone(), logs.of(&[device]).len())).collect();
    let total = ("Total".to_owned(), counts.iter().map(|(_, count)| count).sum());
    table(
        ["Device", "Log Files"],
        counts.into_iter().chain([total]).map(|(device, count)| [device, count.to_string()]),
    )
}

pub fn delete(logs: &Logs, names: &[String], with_folders: bool, console: &mut Console) -> Outcome {
    let plan = || {
        let (mut devices, files) = chosen(logs, names)?;
        devices.retain(|device| with_folders || files.iter().any(|log| log.device == *device));
        if let Some(device) = devices.iter().find(|device| has_session(device)) {
            return Err(format!("{device} has a session; close it first. Nothing was deleted."));
        }
        let holds_more = |device: &&String| {
            let entries = fs::read_dir(logs.folder(device)).map_or(usize::MAX, Iterator::count);
            with_folders && entries > files.iter().filter(|log| log.device == **device).count()
        };
        match devices.iter().find(holds_more) {
            Some(device) => {
                Err(format!("The folder of {device} holds something other than logs. Nothing was deleted."))
            }
            None => Ok((devices, files)),
        }
    };
    let (devices, files) = plan()?;
    if devices.is_empty() {
        return Ok(vec!["There are no terminal logs to delete.".into()]);
    }
    let folders = if with_folders { format!(" and {} folder(s)", devices.len()) } else { String::new() };
    let what = format!("{} log file(s){folders}", files.len());
    loop {
        match console.ask(&format!("Delete {what}? [y/N]: ")).as_deref() {
            Some("y" | "yes") => break,
            None | Some("" | "n" | "no") => return Ok(vec!["Cancelled.".into()]),
            Some(_) => {}
        }
    }
    if plan()? != (devices.clone(), files.clone()) {
        return Err("The logs changed meanwhile. Nothing was deleted.".into());
    }
    let mut removals = files.iter().map(|log| fs::remove_file(logs.path(log)));
    let mut folders =
        devices.iter().filter(|_| with_folders).map(|device| fs::remove_dir(logs.folder(device)));
    match removals.find_map(Result::err).or_else(|| folders.find_map(Result::err)) {
        Some(cause) => Err(format!("Not everything was deleted: {cause}")),
        None => Ok(vec![format!("Deleted {what}.")]),
    }
}
