use netsextant_model::state::Table;

use super::gateways::{Evidence, symptoms};
use crate::checks::{Check, Network, Severity, Symptom};
use crate::redundancy::gateways;

pub struct FhrpTwoActive;

impl Check for FhrpTwoActive {
    const ID: &str = "fhrp-two-active";
    const TITLE: &str = "two routers active for one gateway";
    const ABOUT: &str = "Two routers of one subnet both answer for a virtual address of HSRP or VRRP. They don't \
        hear each other, so the subnet is split, or their groups, versions or keys differ. Sites that use \
        the same subnet and the same router addresses are told apart. Hellos that are filtered on purpose \
        between data centres are reported too.";
    const SUBJECT: Option<&str> = Some("gateways");
    const NEEDS: &[Table] = &[Table::Fhrp];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let all = gateways(network.fleet);
        let split = all.iter().filter(|it| it.active().count() > it.sites);
        split.flat_map(|it| symptoms(it, Severity::Critical)).collect()
    }
}
