use crate::profile::{Hazard, Pipes, Reads};
use crate::{Read, addresses, neighbors};

pub const READS: Reads = Reads {
    pipes: Pipes::Cisco,
    formats: &[("json", "| json"), ("xml", "| xml")],
    refused: &[("logging file", Hazard::Files), ("logging local", Hazard::Files)],
    running_config: Some("show running-config"),
    startup_config: None,
    clock: || Read::cli("show clock"),
    logs: |_| Read::cli("show logging"),
    logs_may_be_utc: false,
    neighbors: &[neighbors::Source::LLDP, neighbors::Source::CDP],
    address_summary: Some(addresses::Summary {
        reads: || vec![Read::cli("show ipv4 interface brief")],
        parse: addresses::iosxr,
    }),
};
