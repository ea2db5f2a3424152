//! `show interfaces switchport`, as IOS and NX-OS print it.

use netsextant_model::state::{PortMode, Switchport, VlanSet};

use super::{blocks, first_line, is_understood};
use crate::state::Parsed;
use crate::state::words::{found, pattern, value};

pub fn switchports(text: &str, parsed: &mut Parsed) -> Option<()> {
    let ports = blocks(text, pattern!(r"(?m)^Name: (\S+)"));
    for (name, block) in ports.iter().filter(|(_, block)| block.contains("Switchport: Enabled")) {
        match switchport(name, block) {
            Some(port) => parsed.rows.switchports.push(port),
            None => parsed.skip(first_line(block)),
        }
    }
    is_understood(!ports.is_empty(), text)
}

fn switchport(name: &str, block: &str) -> Option<Switchport> {
    let operational = found(pattern!(r"Operational Mode: ([^(\n]+)"), block).filter(|mode| *mode != "down");
    let mode = operational.or_else(|| found(pattern!(r"Administrative Mode: (.+)"), block))?;
    let mode = PortMode::from(mode.trim_start_matches("static ").to_owned());
    // A long list goes on in the next lines.
    let allowed =
        found(pattern!(r"Trunking VLANs (?:Enabled|Allowed): (\S+(?: *\n *[\d,-]+ *(?m:$))*)"), block);
    let allowed = allowed.and_then(VlanSet::parse);
    (allowed.is_some() || mode != PortMode::Trunk).then_some(())?;
    let native = value(pattern!(r"Native Mode VLAN: (\d+)"), block);
    Some(Switchport::new(name, mode, value(pattern!(r"Access Mode VLAN: (\d+)"), block), (native, allowed)))
}
