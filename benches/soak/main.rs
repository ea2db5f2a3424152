//! A team's server under long load, with its collector on and a tenth of its devices misbehaving. `SOAK_MINUTES`
//! sets how long.

#![allow(clippy::print_stdout, clippy::unwrap_used)]

mod client;
mod fleet;
mod questions;

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use netsextant_sim::Simulation;
use rusqlite::Connection;
use rustix::process::{Pid, Resource, Rlimit, Signal};
use serde_json::Value;

use crate::client::{Client, Tally};

const CLIENTS: usize = 100;
const SAMPLES_A_MINUTE: usize = 30;
/// Of the last minute against the middle one. Memory takes up to four minutes to level off.
const MOST_GROWTH: f64 = 1.1;
const DISK_STALL: Duration = Duration::from_secs(15);

#[tokio::main]
async fn main() {
    let minutes: usize = std::env::var("SOAK_MINUTES").map_or(10, |it| it.parse().unwrap());
    let files = rustix::process::getrlimit(Resource::Nofile);
    rustix::process::setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    let (simulation, folder) =
        (Simulation::start(fleet::network()).await.unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("netsextant.yaml"), fleet::configuration(&simulation)).unwrap();
    let serve = ["serve", "--http", "127.0.0.1:0"];
    let mut server = program(folder.path()).args(serve).stderr(Stdio::piped()).spawn().unwrap();
    let mut remarks = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
    let url = remarks.next().unwrap().rsplit(' ').next().unwrap().to_owned();
    let remarks = std::thread::spawn(move || remarks.collect::<Vec<_>>());

    let token = |number: usize| {
        let create = ["token", "create", &client::person(number), "--scope", &fleet::pod_name(number)];
        String::from_utf8(program(folder.path()).args(create).output().unwrap().stdout).unwrap()
    };
    let clients: Vec<_> =
        (0..CLIENTS).map(|number| Client::new(number, &url, token(number).trim())).collect();
    let end = Instant::now() + Duration::from_mins(minutes as u64);
    let clients: Vec<_> = clients.into_iter().map(|client| tokio::spawn(client.work_until(end))).collect();
    let mut levels = Vec::new();
    for minute in 1..=minutes {
        let [kib, files] = *levels.push_mut(median_levels(server.id()).await);
        println!("minute {minute:2}: {} MiB resident, {files} descriptors", kib >> 10);
        if minute == minutes * 3 / 4 {
            stall_databases(&folder.path().join("state"));
        }
    }
    let mut tallies = Vec::new();
    for client in clients {
        tallies.push(client.await.unwrap());
    }
    rustix::process::kill_process(Pid::from_child(&server), Signal::TERM).unwrap();
    assert!(server.wait().unwrap().success());
    assert_eq!(remarks.join().unwrap(), [""; 0]);

    let sum = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
    println!(
        "{} calls, {} of them whole questions: {} right answers of devices to commands, {} faults reported as such",
        sum(|it| it.calls),
        sum(|it| it.questions),
        sum(|it| it.answers.values().sum()),
        sum(|it| it.faults.values().sum())
    );
    println!(
        "the collector read each device at least {} times",
        fewest_collections(&folder.path().join("state"))
    );
    let wrong: Vec<_> = tallies.iter().flat_map(|it| &it.wrong).collect();
    let [memory, files] =
        [0, 1].map(|it| levels[minutes - 1][it] as f64 / levels[(minutes - 1) / 2][it] as f64);
    println!("the last minute against the middle one: memory {memory:.2}, descriptors {files:.2}");
    assert!(wrong.is_empty(), "{} calls went wrong, such as {}", wrong.len(), wrong[0]);
    check_audit(&folder.path().join("state"), &tallies, &simulation);
    assert!(memory.max(files) <= MOST_GROWTH);
}

fn program(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_netsextant"));
    command.env("HOME", folder).env("NETSEXTANT_CONFIG", folder.join("netsextant.yaml"));
    command.env("NETSEXTANT_STATE_DIR", folder.join("state"));
    command
}

/// Resident KiB and open descriptors, over a minute.
async fn median_levels(pid: u32) -> [usize; 2] {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..SAMPLES_A_MINUTE {
        tokio::time::sleep(Duration::from_mins(1) / SAMPLES_A_MINUTE as u32).await;
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let resident = status.split_whitespace().skip_while(|word| *word != "VmRSS:").nth(1);
        samples[0].push(resident.unwrap().parse().unwrap());
        samples[1].push(std::fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count());
    }
    samples.map(|mut it| *it.select_nth_unstable(SAMPLES_A_MINUTE / 2).1)
}

fn history_file(state: &Path) -> PathBuf {
    let mut files = std::fs::read_dir(state.join("history")).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.extension().is_some_and(|it| it == "sqlite")).unwrap()
}

/// Holds calls up as a slow disk does. The memory that they take meanwhile must be given back.
fn stall_databases(state: &Path) {
    let databases = [history_file(state), state.join("store.sqlite")].map(|it| Connection::open(it).unwrap());
    for database in &databases {
        database.execute_batch("BEGIN EXCLUSIVE").unwrap();
    }
    tokio::spawn(async move {
        tokio::time::sleep(DISK_STALL).await;
        drop(databases);
    });
}

fn fewest_collections(state: &Path) -> usize {
    // No question here reads this table.
    let query = "SELECT min(readings) FROM series WHERE part = 'labels'";
    let history = Connection::open(history_file(state)).unwrap();
    history.query_row(query, [], |row| row.get::<_, u32>(0)).unwrap() as usize
}

/// The log must agree with what the clients got, and hold all that the devices heard.
fn check_audit(state: &Path, tallies: &[Tally], simulation: &Simulation) {
    let (mut logged, mut sent) = (HashMap::<[String; 3], usize>::new(), HashMap::<String, usize>::new());
    let paths = std::fs::read_dir(state).unwrap().map(|entry| entry.unwrap().path());
    let logs: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "jsonl")).collect();
    for line in logs.iter().flat_map(|path| BufReader::new(std::fs::File::open(path).unwrap()).lines()) {
        let record: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let key = ["who", "event", "device"].map(|it| record[it].as_str().unwrap_or_default().to_owned());
        let is_of_a_question = record["tool"] != "run_show" && key[1] != "called";
        if is_of_a_question {
            continue;
        }
        if key[1] == "sent" {
            *sent.entry(key[2].clone()).or_default() += 1;
        }
        *logged.entry(key).or_default() += 1;
    }
    for (number, tally) in tallies.iter().enumerate() {
        let count = |event: &str, device: &str| {
            logged.get(&[client::person(number), event.into(), device.into()]).copied().unwrap_or(0)
        };
        assert_eq!(count("called", ""), tally.calls, "calls of client {number}");
        for device in (0..fleet::DEVICES).map(fleet::name) {
            for (event, got) in [("answered", &tally.answers), ("failed", &tally.faults)] {
                assert_eq!(
                    count(event, &device),
                    *got.get(&device).unwrap_or(&0),
                    "{device} {event} {number}"
                );
            }
        }
    }
    for (device, seen) in simulation.seen() {
        let heard = seen.commands.iter().filter(|it| it.starts_with(fleet::COMMAND)).count();
        assert_eq!(*sent.get(device).unwrap_or(&0), heard, "commands to {device}");
    }
    println!("{} audit records in {} files, and none is missing", logged.values().sum::<usize>(), logs.len());
}
