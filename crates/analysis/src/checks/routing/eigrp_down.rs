use netsextant_model::state::{EigrpState, LinkState, State, Table};

use super::adjacency::{Evidence, alone, stuck};
use crate::checks::{BlindSpot, Check, Network, Symptom};

pub struct EigrpDown;

impl Check for EigrpDown {
    const ID: &str = "eigrp-down";
    const TITLE: &str = "EIGRP neighbor not up";
    const ABOUT: &str = "An EIGRP neighbour that acknowledges nothing, or an interface that sends hellos and hears \
        none. The latter is left out on a LAN where no other router is seen to run EIGRP. Where the far end was \
        read, it says if the AS numbers differ.";
    const SUBJECT: Option<&str> = Some("EIGRP");
    const NEEDS: &[Table] = &[Table::Eigrp];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            for row in device.state.eigrp.seen() {
                let is_down = device.port(&row.interface).is_some_and(|port| port.state != LinkState::Up);
                match (&row.state, device.igp_interface(row.igp(), &row.interface)) {
                    (EigrpState::Up, _) => {}
                    (EigrpState::NoNeighbor, _) if is_down => {}
                    (EigrpState::NoNeighbor, Some(own)) => symptoms.extend(alone(network, device, own)),
                    (state, _) => {
                        let neighbor = row.address.map(|it| it.to_string());
                        symptoms.push(stuck(
                            network,
                            device,
                            row.igp(),
                            &row.interface,
                            neighbor.as_deref(),
                            state.name(),
                        ));
                    }
                }
            }
        }
        symptoms
    }

    fn blind_spot(state: &State) -> Option<BlindSpot> {
        state.details.lacks_igp_interfaces.contains(&Table::Eigrp).then_some(BlindSpot::NoIgpInterfaces)
    }
}
