use std::fmt;

use netsextant_model::state::{LinkState, MemberState, Table};
use netsextant_platforms::state::Topic;

use crate::End;
use crate::checks::{Check, Network, NextStep, Severity, Symptom};

pub struct LagMember;

impl Check for LagMember {
    const ID: &str = "lag-member";
    const TITLE: &str = "port-channel member not bundled";
    const ABOUT: &str = "A port-channel's member that is neither bundled, on standby nor shut. It is \
        critical where no member is left.";
    const SUBJECT: Option<&str> = Some("port-channels");
    const NEEDS: &[Table] = &[Table::Lags];

    type Evidence = Evidence;

    fn run(network: &Network) -> Vec<Symptom<Evidence>> {
        let mut symptoms = Vec::new();
        for device in network.fleet.all() {
            let rows = device.state.lags.seen();
            let is_shut = |name: &str| device.port(name).is_some_and(|port| port.state == LinkState::Shut);
            for row in rows {
                let (Some(member), Some(state)) = (&row.member, &row.member_state) else { continue };
                if matches!(state, MemberState::Bundled | MemberState::Standby)
                    || is_shut(member)
                    || is_shut(&row.lag)
                {
                    continue;
                }
                let members = rows.iter().filter(|it| it.lag == row.lag);
                let bundled =
                    members.clone().filter(|it| it.member_state == Some(MemberState::Bundled)).count();
                let member = End::of(device, member);
                symptoms.push(Symptom {
                    place: network.place_of(&member),
                    severity: if bundled == 0 { Severity::Critical } else { Severity::Warning },
                    evidence: Evidence {
                        member,
                        state: state.clone(),
                        lag: row.lag.clone(),
                        bundled,
                        members: members.count(),
                    },
                    next: NextStep::about(device, Topic::Lag(&row.lag)),
                });
            }
        }
        symptoms
    }
}

pub struct Evidence {
    member: End,
    state: MemberState,
    lag: String,
    bundled: usize,
    members: usize,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { member, state, lag, bundled, members } = self;
        write!(f, "{member} is {state} in {lag}, which has {bundled} of {members} members bundled")
    }
}
