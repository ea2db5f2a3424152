use std::fmt;

use netsextant_model::state::{LinkState, State, Table};
use netsextant_platforms::state::Topic;

use crate::End;
use crate::checks::{BlindSpot, Check, Network, NextStep, Severity, Symptom};

const FEWEST_OLD_ERRORS: u64 = 10;
/// Errors that have stopped are told where they hit one packet in this many.
const PACKETS_PER_ERROR: u64 = 1000;

pub struct InterfaceErrors;

impl Check for InterfaceErrors {
    const ID: &str = "interface-errors";
    const TITLE: &str = "interface errors";
    const ABOUT: &str = "Errors that rise between two readings, two seconds apart, are a warning. Errors \
        that have stopped are a notice if there are at least ten, and they hit one packet in a thousand.";
    const SUBJECT: Option<&str> = Some("error counters");
    const NEEDS: &[Table] = &[Table::Interfaces];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            for port in device.state.interfaces.seen() {
                let later =
                    device.state.details.interfaces_later.iter().find(|it| it.interface == port.interface);
                let directions = [
                    ("input", port.in_errors, later.and_then(|it| it.in_errors), port.in_packets),
                    ("output", port.out_errors, later.and_then(|it| it.out_errors), port.out_packets),
                ];
                for (direction, errors, later, packets) in directions {
                    let errors = errors.unwrap_or(0);
                    let is_frequent = errors >= FEWEST_OLD_ERRORS
                        && errors >= packets.map_or(PACKETS_PER_ERROR, |it| it / PACKETS_PER_ERROR);
                    let severity = if later > Some(errors) {
                        Severity::Warning
                    } else if is_frequent && port.state == LinkState::Up {
                        Severity::Notice
                    } else {
                        continue;
                    };
                    let at = End::of(device, &port.interface);
                    symptoms.push(Symptom {
                        place: network.place_of(&at),
                        severity,
                        evidence: Evidence { at, direction, errors, later, packets },
                        next: NextStep::about(device, Topic::Interface(&port.interface)),
                    });
                }
            }
        }
        symptoms
    }

    fn blind_spot(state: &State) -> Option<BlindSpot> {
        let has_counters =
            state.interfaces.seen().iter().any(|port| port.in_errors.or(port.out_errors).is_some());
        (!has_counters).then_some(BlindSpot::NotInReply)
    }
}

pub struct Evidence {
    at: End,
    direction: &'static str,
    errors: u64,
    /// At the second reading.
    later: Option<u64>,
    packets: Option<u64>,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { at, direction, errors, later, packets } = self;
        let trend = match later {
            Some(later) if later > errors => {
                return write!(
                    f,
                    "{at}: {direction} errors are rising, {errors} -> {later} between two readings"
                );
            }
            Some(later) if later == errors => "none between two readings",
            Some(_) => "they were cleared again before a second reading, so they may be rising",
            None => "the second reading failed, so they may be rising",
        };
        let among = packets.map(|packets| format!(" to {packets} packets")).unwrap_or_default();
        write!(f, "{at}: {errors} {direction} errors{among} since its counters were cleared; {trend}")
    }
}
