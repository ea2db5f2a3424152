use ipnet::IpNet;
use netsextant_model::state::Table;

use super::both_ends::{Mismatch, links_up};
use crate::checks::{Check, Network, Severity, Symptom};

pub struct SubnetMismatch;

impl Check for SubnetMismatch {
    const ID: &str = "subnet-mismatch";
    const TITLE: &str = "subnet mismatch";
    const ABOUT: &str = "The two ends of a cable or a port-channel have addresses of one family, and share \
        no subnet.";
    const SUBJECT: Option<&str> = Some("addresses");
    const NEEDS: &[Table] = &[Table::Addresses];

    type Evidence = Mismatch<IpNet>;

    fn run(network: &Network) -> Vec<Symptom<Mismatch<IpNet>>> {
        let mut symptoms = Vec::new();
        // Only a cable proves that the two must share a subnet of each family.
        for ends in links_up(network)
            .filter(|it| it.link.is_cable || it.devices[0].members_of(&it.link.ends[0].interface).len() > 1)
        {
            for is_v6 in [false, true] {
                let is_a_subnet =
                    |it: &IpNet| it.addr().is_ipv6() == is_v6 && it.prefix_len() < it.max_prefix_len();
                let [near, far] = ends
                    .addresses()
                    .map(|all| all.iter().map(|it| it.address).filter(is_a_subnet).collect::<Vec<_>>());
                if !near.iter().any(|one| far.iter().any(|other| one.trunc() == other.trunc())) {
                    let values = [near.first().copied(), far.first().copied()];
                    symptoms.extend(ends.mismatch(network, Severity::Critical, "address", values));
                }
            }
        }
        symptoms
    }
}
