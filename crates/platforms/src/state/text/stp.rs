//! `show spanning-tree`, as IOS and NX-OS print it.

use netsextant_model::state::StpPort;

use super::{blocks, is_understood};
use crate::state::Parsed;
use crate::state::words::{found, mac, pattern, stp_instance, stp_role, stp_state};

pub fn stp(text: &str, parsed: &mut Parsed) -> Option<()> {
    let instances = blocks(text, pattern!(r"(?m)^((?:VLAN|MST)\d+) *$"));
    for (name, block) in &instances {
        let root = found(pattern!(r"Root ID .*\n +Address +(\S+)"), block).and_then(mac);
        let ports = block.lines().skip_while(|line| !line.starts_with("----")).skip(1);
        for line in ports.filter(|line| !line.trim().is_empty() && !line.starts_with(' ')) {
            let row = pattern!(r"^(\S+) +(\w+) ([A-Z]{3})").captures(line);
            let Some((row, state)) = row.as_ref().and_then(|row| Some((row, stp_state(&row[3])?))) else {
                parsed.skip(line);
                continue;
            };
            let guard = found(pattern!(r"\*([A-Za-z]\w*_Inc)"), line);
            parsed.rows.stp.push(StpPort {
                instance: stp_instance(name),
                interface: row[1].into(),
                role: stp_role(&row[2]),
                state,
                root,
                blocked_by: guard.or(matches!(&row[3], "BKN" | "LBK").then_some(&row[3])).map(String::from),
            });
        }
    }
    is_understood(!instances.is_empty() || text.contains("No spanning tree instance"), text)
}
