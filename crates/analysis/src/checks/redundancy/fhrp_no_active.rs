use netsextant_model::state::{FhrpState, LinkState, Table, VirtualAddress};

use super::gateways::{Evidence, symptoms};
use crate::DeviceState;
use crate::checks::{Check, Network, Severity, Symptom};
use crate::redundancy::{Gateway, gateways};

pub struct FhrpNoActive;

impl Check for FhrpNoActive {
    const ID: &str = "fhrp-no-active";
    const TITLE: &str = "gateway without an active or a standby router";
    const ABOUT: &str = "No router that was read answers for a virtual address of HSRP or VRRP, and none is seen to \
        hear one that does. That is critical if several routers have the address. It is a warning if only one \
        was read, if all have shut the group, or if the gateway works and one of its routers is stuck in init. \
        A router whose interface is shut is left out.";
    const SUBJECT: Option<&str> = Some("gateways");
    const NEEDS: &[Table] = &[Table::Fhrp];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut found = Vec::new();
        for gateway in &gateways(network.fleet) {
            found.extend(
                severity_of(network, gateway).into_iter().flat_map(|severity| symptoms(gateway, severity)),
            );
        }
        found
    }
}

fn severity_of(network: &Network, gateway: &Gateway) -> Option<Severity> {
    let port_state =
        |device: &DeviceState, row: &VirtualAddress| device.port(&row.interface).map(|it| it.state);
    let in_use: Vec<_> = gateway
        .routers
        .iter()
        .filter(|(device, row)| port_state(device, row) != Some(LinkState::Shut))
        .collect();
    let waiting: Vec<_> = in_use.iter().filter(|(_, row)| row.is_waiting()).collect();
    // A single standby hears an active router, which need not be in the inventory.
    let hears_a_stranger = waiting.len() == 1
        || waiting
            .iter()
            .any(|(_, row)| row.active_router.is_some_and(|it| network.fleet.holders(it).next().is_none()));
    if gateway.active().next().is_some() || hears_a_stranger {
        // An interface that is down is a finding of its own.
        let is_stuck = |(device, row): &&&(&DeviceState, &VirtualAddress)| {
            row.state == FhrpState::Init && port_state(device, row) != Some(LinkState::Down)
        };
        return in_use.iter().find(is_stuck).map(|_| Severity::Warning);
    }
    let is_sure =
        in_use.len() > 1 && waiting.is_empty() && in_use.iter().any(|(_, row)| row.state != FhrpState::Shut);
    let is_one_shut_router = matches!(in_use[..], [(_, row)] if row.state == FhrpState::Shut);
    (!in_use.is_empty() && !is_one_shut_router).then_some(if is_sure {
        Severity::Critical
    } else {
        Severity::Warning
    })
}
