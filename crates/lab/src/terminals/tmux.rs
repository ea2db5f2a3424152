//! The dedicated tmux server. It starts with no user configuration and no inherited environment,
//! and no text that is typed passes through it.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use netsextant_model::names::excerpt;

const SOCKET: &str = "network-lab-mcp";
pub const COLUMNS: u16 = 220;
pub const ROWS: u16 = 50;
const HISTORY_LINES: &str = "20000";
const PASSED_VARIABLES: [&str; 4] = ["PATH", "HOME", "USER", "TMUX_TMPDIR"];
const OPTIONS: [[&str; 2]; 6] = [
    ["history-limit", HISTORY_LINES],
    // A dead session can still be read.
    ["remain-on-exit", "on"],
    ["remain-on-exit-format", ""],
    ["update-environment", ""],
    ["set-clipboard", "off"],
    ["automatic-rename", "off"],
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    Exited,
    Unknown,
}

impl State {
    pub fn name(self) -> &'static str {
        ["running", "exited", "unknown"][self as usize]
    }
}

/// What it printed, or what it complained of.
fn run(arguments: &[&str]) -> Result<Result<String, String>, String> {
    let variables = PASSED_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = Command::new("tmux");
    command.env_clear().envs(variables).current_dir("/").stdin(Stdio::null());
    let output =
        command.args(["-u", "-f", "/dev/null", "-L", SOCKET]).args(arguments).output().map_err(|cause| {
            match cause.kind() {
                io::ErrorKind::NotFound => {
                    "terminals need tmux, which is not installed; install it with `sudo apt install tmux`, \
             `sudo dnf install tmux` or `brew install tmux`"
                        .to_owned()
                }
                _ => format!("tmux did not start: {cause}"),
            }
        })?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(excerpt(text(&output.stderr).trim(), 200))
    })
}

fn succeed(arguments: &[&str]) -> Result<String, String> {
    run(arguments)?.map_err(|complaint| format!("tmux failed: {complaint}"))
}

fn is_down(complaint: &str) -> bool {
    ["no server running", "No such file", "server exited", "lost server", "no current target"]
        .iter()
        .any(|words| complaint.contains(words))
}

/// Without `=`, tmux would take `R1` for `R10`.
fn first_window(session: &str) -> String {
    format!("={session}:^")
}

pub fn sessions() -> Result<Vec<(String, State)>, String> {
    let listed = match run(&["list-panes", "-a", "-F", "#{pane_dead} #{session_name}"])? {
        Err(complaint) if is_down(&complaint) => String::new(),
        listed => listed.map_err(|complaint| format!("tmux failed: {complaint}"))?,
    };
    let state = |is_dead| match is_dead {
        "0" => State::Running,
        "1" => State::Exited,
        _ => State::Unknown,
    };
    let panes = listed.lines().filter_map(|line| line.split_once(' '));
    let mut sessions: Vec<(String, State)> =
        panes.map(|(is_dead, name)| (name.to_owned(), state(is_dead))).collect();
    sessions.dedup_by(|a, b| a.0 == b.0);
    Ok(sessions)
}

pub fn state(session: &str) -> Result<Option<State>, String> {
    Ok(sessions()?.into_iter().find(|(name, _)| name == session).map(|(_, state)| state))
}

/// With its words apart, tmux runs the program itself, and no shell.
pub fn start(session: &str, program: &Path, words: &[&str]) -> Result<(), String> {
    let (program, window) = (program.to_string_lossy(), first_window(session));
    let (columns, rows) = (COLUMNS.to_string(), ROWS.to_string());
    let mut arguments = vec!["start-server", ";"];
    OPTIONS.iter().for_each(|[name, value]| arguments.extend(["set-option", "-gq", name, value, ";"]));
    arguments.extend([
        "new-session",
        "-d",
        "-s",
        session,
        "-n",
        "terminal",
        "-x",
        &columns,
        "-y",
        &rows,
        "--",
        &program,
    ]);
    arguments.extend(words);
    // A person who attaches does not change the size that the device was told.
    arguments.extend([";", "set-option", "-wq", "-t", &window, "window-size", "manual"]);
    // The server ends with its last session, which another process may be closing just now.
    for _ in 0..3 {
        match run(&arguments)? {
            Err(complaint) if is_down(&complaint) => {}
            started => return started.map(drop).map_err(|complaint| format!("tmux failed: {complaint}")),
        }
    }
    succeed(&arguments).map(drop)
}

/// The history and the screen, with wrapped lines joined so that a secret stays whole.
pub fn capture(session: &str) -> Result<String, String> {
    let text = succeed(&["capture-pane", "-p", "-J", "-S", "-", "-t", &first_window(session)])?;
    Ok(text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n"))
}

pub fn kill(session: &str) -> Result<bool, String> {
    Ok(run(&["kill-session", "-t", &format!("={session}")])?.is_ok())
}
