use std::fmt;

use netsextant_model::state::{Purpose, Table};

use crate::checks::{Check, Network, NextStep, Place, Severity, Symptom};

pub struct DaemonDown;

impl Check for DaemonDown {
    const ID: &str = "daemon-down";
    const TITLE: &str = "routing daemon not running";
    const ABOUT: &str = "A routing daemon that is not running although it should be. Its neighbours are in \
        no table, so no other check would miss them. FRR's bgpd, ospfd, ospf6d, isisd, eigrpd, bfdd, ldpd and vrrpd should run if \
        they are in the saved configuration, enabled in `/etc/frr/daemons` or watched by watchfrr, or have \
        left a process id file behind.";
    const SUBJECT: Option<&str> = None;
    const NEEDS: &[Table] = &[];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            for daemon in &device.state.details.stopped_daemons {
                let Purpose::InUse(sign) = &daemon.purpose else { continue };
                symptoms.push(Symptom {
                    place: Place::of_device(device),
                    severity: Severity::Critical,
                    evidence: Evidence {
                        device: device.name.clone(),
                        daemon: daemon.name.clone(),
                        sign: sign.clone(),
                    },
                    next: NextStep::logs(device),
                });
            }
        }
        symptoms
    }
}

pub struct Evidence {
    device: String,
    daemon: String,
    /// What shows that it is meant to run.
    sign: String,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} is not running, though {}", self.device, self.daemon, self.sign)
    }
}
