//! The text whose form is IOS's own.

use crate::state::Parsed;
use crate::state::text::Layout;
use crate::state::words::pattern;

/// `show vrf`, or the older `show ip vrf`, which names no families since it knows only IPv4.
pub fn vrfs(output: &str, parsed: &mut Parsed) -> Option<()> {
    let layout = Layout {
        header: pattern!(r"Name +Default RD"),
        // A VRF's further interfaces, and a heading above the VRFs that the OS makes for itself.
        noise: pattern!(r"^ {8}|^ *Platform iVRF Name|^ *__Platform"),
        least_words: 0,
    };
    let names_families = output.contains("Protocols");
    layout.read(output, parsed, |line, _, parsed| {
        let row = pattern!(r"^ {0,3}(\S+) +(?:<not set>|[\d.]+:\d+)(.*)").captures(line)?;
        if !names_families || row[2].contains("ipv4") {
            parsed.rows.details.routing_tables.push((row[1].into(), false));
        }
        if row[2].contains("ipv6") {
            parsed.rows.details.routing_tables.push((row[1].into(), true));
        }
        Some(())
    })
}
