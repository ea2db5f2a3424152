use crate::profile::{Hazard, Pipes, Reads};
use crate::{Read, addresses, neighbors};

pub const READS: Reads = Reads {
    pipes: Pipes::CiscoWithUnderscore,
    formats: &[],
    refused: &[
        ("archive log", Hazard::History),
        ("event manager policy available detailed", Hazard::Files),
        ("event manager policy registered detailed", Hazard::Files),
        ("platform software file", Hazard::Files),
        ("logging persistent", Hazard::Files),
    ],
    running_config: Some("show running-config"),
    startup_config: Some(|| Read::cli("show startup-config")),
    clock: || Read::cli("show clock"),
    logs: |_| Read::cli("show logging"),
    logs_may_be_utc: true,
    neighbors: &[neighbors::Source::LLDP, neighbors::Source::CDP],
    address_summary: Some(addresses::Summary {
        reads: || vec![Read::cli("show vrf"), Read::cli("show ip interface brief")],
        parse: addresses::ios,
    }),
};
