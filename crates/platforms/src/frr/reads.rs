use crate::logs::TAIL_LINES;
use crate::profile::{Hazard, Pipes, Reads};
use crate::{Read, linux, neighbors};

pub const READS: Reads = Reads {
    pipes: Pipes::Cisco,
    // FRR takes `json` as a last word, not as a pipe.
    formats: &[("json", "json")],
    refused: &[("configuration compare", Hazard::Files)],
    running_config: Some("show running-config"),
    // vtysh shows neither the time nor the log, and its `show startup-config` prints nothing, so
    // these need an account with a shell.
    startup_config: Some(|| Read::shell("cat /etc/frr/frr.conf".into())),
    clock: linux::clock,
    logs: |minimum| {
        Read::shell(format!(
            "tail -n {TAIL_LINES} /var/log/frr/frr.log || {}",
            linux::journal(" -u frr", minimum)
        ))
    },
    logs_may_be_utc: false,
    neighbors: &[neighbors::Source::LLDPD],
    address_summary: None,
};
