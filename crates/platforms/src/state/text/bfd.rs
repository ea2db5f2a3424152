//! BFD sessions, as IOS, NX-OS and IOS XR list them.

use netsextant_model::state::BfdSession;
use regex::Regex;

use super::skip_complaints;
use crate::state::Parsed;
use crate::state::words::{bfd_state, found, ip, is_port, pattern, some, value};

/// By their codes in RFC 5880, from 1.
const DIAGNOSTICS: [&str; 8] = [
    "control detection time expired",
    "echo function failed",
    "neighbor signaled session down",
    "forwarding plane reset",
    "path down",
    "concatenated path down",
    "administratively down",
    "reverse concatenated path down",
];

/// IOS's `show bfd neighbors details`, in which each session's row is followed by its details.
pub fn bfd_details(text: &str, parsed: &mut Parsed) -> Option<()> {
    (text.trim().is_empty() || text.contains("LD/RD")).then_some(())?;
    skip_complaints(text, parsed);
    let text = join_wrapped_addresses(text);
    // A row in a form that is new to us still has details, and those give it away.
    let mut awaits_details = false;
    let mut is_understood = false;
    for line in text.lines() {
        if pattern!(r"(^|\s)\d+/\d+(\s|$)").is_match(line) {
            let session = neighbor_row(line).map(|(session, _)| session);
            (awaits_details, is_understood) = (true, session.is_some());
            match session {
                Some(session) => parsed.rows.bfd.push(session),
                None => parsed.skip(line),
            }
        }
        let code: Option<usize> = value(pattern!(r"^\s*Local Diag: (\d+)"), line);
        if code.is_some() && !awaits_details {
            parsed.skip(line);
        }
        if let Some(session) = parsed.rows.bfd.last_mut().filter(|_| awaits_details && is_understood) {
            let own = found(pattern!(r"^\s*OurAddr: (\S+)"), line).and_then(ip);
            session.local_address = session.local_address.or(own.filter(|it| !it.is_unspecified()));
            session.reason = code.and_then(|code| some(DIAGNOSTICS.get(code.checked_sub(1)?)?));
        }
        awaits_details &= code.is_none();
    }
    Some(())
}

/// NX-OS's `show bfd neighbors`, whose rows end with the interface, the VRF and, in later releases, the type.
pub fn bfd_neighbors(text: &str, parsed: &mut Parsed) -> Option<()> {
    each_row(&join_wrapped_addresses(text), parsed, pattern!(r"^\s*(OurAddr|LD/RD) "), |line| {
        let (session, last_words) = neighbor_row(line)?;
        Some(match last_words[..] {
            [vrf, "SH" | "MH", ..] => BfdSession { vrf: some(vrf), interface: None, ..session },
            [_, vrf, ..] => BfdSession { vrf: some(vrf), ..session },
            _ => session,
        })
    })
}

/// IOS XR's `show bfd session`. A row starts with the interface and the peer, or for a multihop session with both
/// addresses and the VRF. It goes on in a second line, and either may hold the state.
pub fn bfd_sessions(text: &str, parsed: &mut Parsed) -> Option<()> {
    let text = pattern!(r"\n(?:[ \t]+|(No|Yes)\b)").replace_all(text, " $1");
    let heading = pattern!(r"^(Interface|Src Addr|H/W) [A-Za-z/*() ]*$|^[- ]+$");
    each_row(&text, parsed, heading, |line| {
        let line = line.replace("ADMIN DOWN", "ADMIN_DOWN");
        let [first, peer, third, rest @ ..] = &line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let [state] =
            rest.iter().filter_map(|word| bfd_state(word, false)).collect::<Vec<_>>().try_into().ok()?;
        let mut session =
            BfdSession::new(ip(peer)?, Some(*first).filter(|it| is_port(it)).and_then(some), state);
        if session.interface.is_none() {
            (session.local_address, session.vrf) = (Some(ip(first)?), some(third));
        }
        session.reason = rest.contains(&"DAMP").then(|| "dampened".into());
        Some(session)
    })
}

/// With no session, a device prints only its headings, or nothing at all.
fn each_row(
    text: &str,
    parsed: &mut Parsed,
    heading: &Regex,
    row: impl Fn(&str) -> Option<BfdSession>,
) -> Option<()> {
    let mut is_known = text.trim().is_empty();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        match row(line) {
            Some(session) => parsed.rows.bfd.push(session),
            None if heading.is_match(line) => is_known = true,
            None => parsed.skip(line),
        }
    }
    (is_known || !parsed.rows.bfd.is_empty()).then_some(())
}

/// IPv6 addresses may stand on a line of their own, above the rest of their row.
fn join_wrapped_addresses(text: &str) -> std::borrow::Cow<'_, str> {
    pattern!(r"(?m)^([* ]*[[:xdigit:]]*:[[:xdigit:]: ]+)\n *(\d+/\d+ )").replace_all(text, "$1 $2")
}

/// `[OURS] PEER LD/RD REMOTE_STATE [HOLDDOWN(MULTIPLIER)] STATE [INTERFACE]`, and the words after the state.
fn neighbor_row(line: &str) -> Option<(BfdSession, Vec<&str>)> {
    let row = pattern!(concat!(
        r"^[*\s]*(?:(?<ours>\S+)\s+)?(?<peer>[^\s\[]+)(?:\[(?<vrf>\S+)\])?\s+\d+/\d+\s+(?<remote>\S+)\s+",
        r"(?:(?:\d+|N/A) *\(\d+ *\)\s+)?(?<state>\S+)(?<rest>.*)"
    ))
    .captures(line)?;
    let last_words: Vec<&str> = row.name("rest")?.as_str().split_whitespace().collect();
    let interface = last_words.first().filter(|word| is_port(word)).and_then(|word| some(word));
    let state = bfd_state(&row["state"], &row["remote"] == "AdminDown")?;
    let mut session = BfdSession::new(ip(&row["peer"])?, interface, state);
    session.vrf = row.name("vrf").and_then(|vrf| some(vrf.as_str())).or(session.vrf);
    if let Some(ours) = row.name("ours") {
        session.local_address = Some(ip(ours.as_str())?).filter(|it| !it.is_unspecified());
    }
    Some((session, last_words))
}
