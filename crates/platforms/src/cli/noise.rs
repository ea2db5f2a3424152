//! What a device prints at a terminal that is no part of a reply: log messages and timestamps.

use std::sync::LazyLock;

use regex::Regex;

use super::Dialect;
use super::prompt::LOG_MESSAGE;
use crate::regex;

/// The ways in which a message with no `%FACILITY` starts, on a line of its own or behind a prompt.
static MESSAGE_START: LazyLock<Regex> = LazyLock::new(|| {
    let starts = [
        // Cisco and syslog, perhaps behind a sequence number, IOS XR's node or NX-OS's year.
        r"([0-9]+: )?([A-Z]+/\S+:|[0-9]{4} |[*.])?[A-Z][a-z]{2} +[0-9]+ ([0-9]{4} )?[0-9]{2}:[0-9]{2}:[0-9]{2}\S* \S",
        // IOS's uptime.
        r"([0-9]+: )?([0-9]{2}:[0-9]{2}:[0-9]{2}|[0-9]+[wd][0-9]+[dh]): ",
        // FRR.
        r"[0-9]{4}[/-][0-9]{2}[/-][0-9]{2}[ T][0-9]{2}:[0-9]{2}:[0-9]{2}\S* \S",
        "Message from syslogd@",
        "-Traceback= ",
    ];
    regex(&format!("(?:^|[#>$] ?)({})", starts.join("|")))
});

/// What stands before the log message on this line, if it holds one.
pub(super) fn before_log_message(line: &str) -> Option<&str> {
    let start = match LOG_MESSAGE.find(line) {
        Some(facility) => facility.start(),
        // A prompt may start with the time too.
        None if line.ends_with(['#', '>', '$']) => return None,
        None => MESSAGE_START.captures(line)?.get(1)?.start(),
    };
    Some(&line[..start])
}

pub(super) fn is_log_message(line: &str) -> bool {
    before_log_message(line).is_some()
}

/// Takes the device's timestamp from the top of a reply, where log messages may have come first.
pub(super) fn without_timestamp(mut reply: String, dialect: &Dialect) -> String {
    const MOST_MESSAGES: usize = 8;
    let Some(timestamp) = dialect.timestamp else { return reply };
    let is_noise = |line: &&str| line.trim().is_empty() || is_log_message(line.trim_end());
    let start: usize =
        reply.split_inclusive('\n').take(MOST_MESSAGES).take_while(is_noise).map(str::len).sum();
    if let Some(found) = timestamp.find(&reply[start..]) {
        let kept = reply[start + found.end()..].trim_start_matches('\n').len();
        reply.drain(..reply.len() - kept);
    }
    reply
}
