use netsextant_model::state::Facts;

use super::blocks;
use crate::state::Parsed;
use crate::state::words::{found, pattern, seconds, some};

/// `show version`.
pub fn facts(text: &str, parsed: &mut Parsed) -> Option<()> {
    let field = |pattern| found(pattern, text).and_then(some);
    let version = field(pattern!(
        r"(?m)^(?:Cisco IOS|IOS \(tm\)).*?, Version ([^\s,\[]+)|^ +(?:NXOS|system): +version (\S+)|^Software image version: (\S+)|^Junos: (\S+)|^FRRouting (\S+)"
    ));
    let model = field(pattern!(
        r"(?m)^[Cc]isco (\S+) (?:\(.*\) )?(?:processor|with .*bytes of)|^[Cc]isco (\S+ \d+) \(.*\) processor|^[Cc]isco (\S+ Series)|^ +cisco (.+?) [Cc]hassis|^Arista (\S+)|^Model: (\S+)"
    ));
    let serials =
        pattern!(r"(?mi)^ *(?:Processor board ID|System serial number *:|Serial number:) *([^\s,]+)");
    *parsed.facts() = Facts {
        hostname: field(pattern!(r"(?m)^ *Device name: (\S+)|^Hostname: (\S+)|^(\S+) uptime is"))
            .filter(|name| !matches!(name.as_str(), "System" | "Kernel")),
        version: version
            .or_else(|| field(pattern!(r"(?m)^JUNOS (?:Base OS|\S* ?Software).*\[(\d+\.\d[A-Z][^\]]*)\]"))),
        model,
        serials: serials.captures_iter(text).map(|it| it[1].to_owned()).collect(),
        uptime_seconds: found(pattern!(r"(?m)^\S+ uptime is (.*)|^Uptime: (.*)"), text).and_then(seconds),
    };
    let facts = parsed.facts();
    (facts.version.is_some() || facts.model.is_some()).then_some(())
}

/// `show inventory`. The serial in `show version` may be a supervisor's.
pub fn inventory(text: &str, parsed: &mut Parsed) -> Option<()> {
    let items = blocks(text, pattern!(r#"NAME: "([^"]*)""#));
    let chassis = items.iter().filter(|(name, _)| pattern!(r"(?i)^(chassis|rack \d+$)").is_match(name));
    let serials = chassis.filter_map(|(_, item)| found(pattern!(r"SN: *(\w\S*)"), item));
    parsed.facts().serials = serials.filter(|it| *it != "N/A").map(String::from).collect();
    (!items.is_empty()).then_some(())
}
