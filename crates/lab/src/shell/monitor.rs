//! Watching a device's session by following its log, so that no key can reach the device.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use netsextant_platforms::cli::Screen;
use rustix::termios::{OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcgetwinsize, tcsetattr};

use crate::terminals::session::Session;

const POLL_TENTHS: u8 = 3;
const EARLIER_LINES: usize = 100;
const EARLIER_BYTES: u64 = 256 * 1024;
const MOST_BYTES_A_POLL: u64 = 4 << 20;
const MOST_LINE_BYTES: usize = 16 * 1024;
const CTRL_C: u8 = 3;

/// The kind of the device's live session, and its log.
pub fn live_log(device: &str) -> Option<(&'static str, PathBuf)> {
    let kinds = [("managed", Session::managed(device)), ("discovery", Session::of_discovery(device))];
    kinds.into_iter().find_map(|(kind, session)| Some((kind, session.ok()?.live_log()?)))
}

struct Source {
    kind: &'static str,
    path: PathBuf,
    file: File,
    unfinished: Vec<u8>,
}

impl Source {
    /// The source, and the lines that it had before: all of them if it began while we watched, else the last.
    fn open(kind: &'static str, path: PathBuf, is_new: bool) -> Option<(Self, Vec<String>)> {
        let mut file = File::open(&path).ok()?;
        let (most_bytes, most_lines) =
            if is_new { (u64::MAX, usize::MAX) } else { (EARLIER_BYTES, EARLIER_LINES) };
        let start =
            file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(most_bytes))).ok()?;
        let mut source = Self { kind, path, file, unfinished: Vec::new() };
        let mut lines = source.new_lines();
        lines.drain(..lines.len().saturating_sub(most_lines).max(usize::from(start > 0)).min(lines.len()));
        Some((source, lines))
    }

    fn new_lines(&mut self) -> Vec<String> {
        _ = (&self.file).take(MOST_BYTES_A_POLL).read_to_end(&mut self.unfinished);
        let end = self.unfinished.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let end = if self.unfinished.len() - end > MOST_LINE_BYTES { self.unfinished.len() } else { end };
        rendered(self.unfinished.drain(..end).as_slice()).lines().map(String::from).collect()
    }

    fn last_lines(mut self) -> Vec<String> {
        let mut lines = self.new_lines();
        lines.extend(rendered(&self.unfinished).lines().map(String::from));
        lines
    }
}

fn rendered(bytes: &[u8]) -> String {
    let mut screen = Screen::default();
    screen.push(bytes);
    screen.text().replace(|c: char| c.is_control() && c != '\n', " ")
}

struct Monitor<'a> {
    device: &'a str,
    source: Option<Source>,
    /// The kind of the last session, once that has ended.
    ended: Option<&'static str>,
    /// A discovery may begin and end between two polls.
    last_discovery: Option<PathBuf>,
}

impl Monitor<'_> {
    fn discovery_log(device: &str) -> Option<PathBuf> {
        Some(Session::of_discovery(device).ok()?.record()?.0.log)
    }

    fn poll(&mut self) -> Vec<String> {
        let (live, discovery) = (live_log(self.device), Self::discovery_log(self.device));
        let missed =
            discovery.clone().filter(|_| discovery != self.last_discovery).map(|log| ("discovery", log));
        self.last_discovery = discovery;
        let live = live.or(missed.clone());
        let is_new = live == missed;
        if let Some(source) =
            self.source.as_mut().filter(|source| live.as_ref().is_some_and(|(_, log)| *log == source.path))
        {
            return source.new_lines();
        }
        let previous = self.source.as_ref().map(|source| source.kind);
        let mut lines = self.source.take().map(Source::last_lines).unwrap_or_default();
        match (live.and_then(|(kind, log)| Source::open(kind, log, is_new)), previous) {
            (Some((source, earlier)), _) => {
                let verb =
                    previous.map_or(if self.ended.is_some() { "resumed" } else { "started" }, |_| "switched");
                lines.push(format!("[monitor] {verb}: {} session of {}", source.kind, self.device));
                lines.extend(earlier);
                self.source = Some(source);
            }
            (None, Some(kind)) => {
                lines.push(format!("[monitor] ended: {kind} session of {}", self.device));
                self.ended = Some(kind);
            }
            (None, None) => {}
        }
        lines
    }

    /// What stands below the finished lines, and is drawn anew when it changes.
    fn foot(&self, columns: usize) -> Vec<String> {
        let status = match (&self.source, self.ended) {
            (Some(source), _) => format!("Source: {} | Status: active", source.kind),
            (None, Some(kind)) => format!("Source: {kind} | Status: ended"),
            (None, None) => "Status: waiting for terminal activity".into(),
        };
        let prompt = self
            .source
            .iter()
            .filter_map(|source| rendered(&source.unfinished).lines().next_back().map(String::from));
        let bar = format!("Monitoring terminal {} | Read-only | {status} | q: quit", self.device);
        let rule = "-".repeat(bar.chars().count().min(columns));
        // Broken here, so that each is one row and can be counted when it is wiped.
        let rows = |line: String| {
            line.chars().collect::<Vec<_>>().chunks(columns).map(String::from_iter).collect::<Vec<_>>()
        };
        prompt
            .flat_map(|line| rows(line).pop())
            .chain([rule.clone(), bar, rule].into_iter().flat_map(rows))
            .collect()
    }
}

/// Restores the terminal when it is dropped.
struct Unechoed(Termios);

impl Drop for Unechoed {
    fn drop(&mut self) {
        _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}

pub fn watch(device: &str) -> Result<(), String> {
    let usual = Unechoed(tcgetattr(io::stdin()).map_err(|_| "The monitor needs a terminal.")?);
    let mut raw = usual.0.clone();
    raw.make_raw();
    (raw.special_codes[SpecialCodeIndex::VMIN], raw.special_codes[SpecialCodeIndex::VTIME]) =
        (0, POLL_TENTHS);
    let watching = || -> io::Result<()> {
        tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        let mut monitor =
            Monitor { device, source: None, ended: None, last_discovery: Monitor::discovery_log(device) };
        let (mut shown, mut key) = (Vec::new(), [0]);
        while !matches!(key, [b'q' | b'Q' | CTRL_C]) {
            let columns = tcgetwinsize(io::stdin())?.ws_col;
            let (lines, foot) =
                (monitor.poll(), monitor.foot(if columns > 1 { usize::from(columns - 1) } else { 79 }));
            if !lines.is_empty() || foot != shown {
                redraw(&shown, lines.iter().chain(&foot))?;
                shown = foot;
            }
            rustix::io::read(io::stdin(), &mut key)?;
        }
        redraw(&shown, monitor.source.map(Source::last_lines).iter().flatten())
    };
    watching().map_err(|cause| format!("The monitor failed: {cause}"))
}

/// Wipes the old foot, and writes in the ordinary scrollback.
fn redraw<'a>(old_foot: &[String], lines: impl Iterator<Item = &'a String>) -> io::Result<()> {
    let wipe = "\x1b[A\x1b[2K".repeat(old_foot.len());
    let text: String = lines.map(|line| format!("{line}\r\n")).collect();
    io::stdout().write_all(format!("\r{wipe}{text}").as_bytes()).and_then(|()| io::stdout().flush())
}
