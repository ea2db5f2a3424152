//! Port-channels and VLANs.

use netsextant_model::state::{Lag, LinkState, MemberState, Vlan};

use super::Layout;
use crate::state::Parsed;
use crate::state::words::{is_port, pattern, some};

/// `show etherchannel summary` and `show port-channel summary`.
pub fn lags(text: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(r"(?i)Port-.*Protocol.*Ports"),
        noise: pattern!(r"^\s*(Channel$|Number of|RU - |SU - |[PD]/\w+ +-|[SD]/susp)"),
        least_words: 0,
    };
    layout.read(text, parsed, |line, _, parsed| {
        let lags = &mut parsed.rows.lags;
        let mut names = pattern!(r"([A-Za-z][A-Za-z-]*\d[\d/.:]*)\(([^)]*)\)").captures_iter(line).peekable();
        names.peek()?;
        for name in names {
            if name[1].starts_with("Po") {
                let lag_state = Some(LinkState::of(true, name[2].contains('U')));
                lags.push(Lag { lag: name[1].into(), lag_state, ..Lag::default() });
            } else {
                let lag = lags.pop_if(|lag| lag.member.is_none()).or_else(|| lags.last().cloned())?;
                lags.push(Lag { member: some(&name[1]), member_state: Some(member_state(&name[2])), ..lag });
            }
        }
        Some(())
    })
}

pub fn member_state(flags: &str) -> MemberState {
    match flags {
        "bndl" | "act" | "p" => MemberState::Bundled,
        "susp" => MemberState::Suspended,
        "H" | "hot-sby" | "stby" => MemberState::Standby,
        _ if flags.contains('P') => MemberState::Bundled,
        _ if flags.contains('D') => MemberState::Down,
        _ if flags.contains('s') => MemberState::Suspended,
        _ if flags.contains('I') => MemberState::Individual,
        _ => MemberState::NotBundled,
    }
}

/// `show vlan brief`.
pub fn vlans(text: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(r"^VLAN +Name +Status"),
        noise: pattern!(r"^\* indicates"),
        least_words: 0,
    };
    // After a name that is too long for its column, the row goes on in the next line.
    let text = pattern!(r"\n +(active|suspended|(?:act|sus)/\w+)\b").replace_all(text, " $1");
    layout.read(&text, parsed, |line, _, parsed| {
        let ports = |text: &str| -> Option<Vec<String>> {
            let names = text.split([',', ' ']).filter(|name| !matches!(*name, "" | "Cpu"));
            names.map(|name| is_port(name).then(|| name.to_owned())).collect()
        };
        match pattern!(r"^(\d+)\*? +(.*?) +(active|suspended|(?:act|sus)/\w+)\b(.*)$").captures(line) {
            Some(row) => parsed.rows.vlans.push(Vlan {
                vlan: row[1].parse().ok()?,
                name: some(&row[2]),
                state: some(&row[3]),
                interfaces: ports(&row[4])?,
            }),
            None => parsed.rows.vlans.last_mut()?.interfaces.extend(ports(line)?),
        }
        Some(())
    })
}
