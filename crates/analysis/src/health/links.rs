//! Ports that are down or count errors, and links whose ends disagree.

use ipnet::IpNet;
use netsextant_model::names;
use netsextant_model::state::{Lag, LinkState, Port};
use netsextant_platforms::state::Topic;

use super::{Examination, Kind, Place, Severity, next_step};
use crate::wiring::{Link, named_in_description};
use crate::{DeviceState, End};

const FEWEST_OLD_ERRORS: u64 = 10;
/// Errors that have stopped are told where they hit one packet in this many.
const PACKETS_PER_ERROR: u64 = 1000;
const SPARE_WORDS: [&str; 6] = ["unused", "spare", "free", "reserved", "available", "not in use"];

impl Examination<'_> {
    pub(super) fn links(&mut self) {
        for device in self.fleet.all() {
            self.ports_down(device);
            self.port_channels(device);
            device.state.interfaces.iter().for_each(|port| self.errors(device, port));
        }
        self.wiring.links.iter().for_each(|link| _ = self.disagreements(link));
    }

    fn ports_down(&mut self, device: &DeviceState) {
        let mut idle = Vec::new();
        for port in device.state.interfaces.iter().filter(|port| port.state == LinkState::Down) {
            let name = &port.interface;
            let parent = name.rsplit_once('.').and_then(|(parent, _)| device.port(parent));
            if parent.is_some_and(|it| it.state == LinkState::Shut)
                || port.reason.as_deref() == Some(Port::NO_MEMBERS)
            {
                continue;
            }
            // A subinterface is down with its port.
            let end = End::of(
                device,
                parent.filter(|it| it.state == LinkState::Down).map_or(name, |it| &it.interface),
            );
            let far = self.wiring.far_end(&end);
            let was_disabled = port.reason.as_ref().is_some_and(|it| it.to_lowercase().contains("disabled"));
            let is_routed = device.addresses_on(name).next().is_some();
            if far.is_some()
                || is_routed
                || was_disabled
                || device.lag_of(name).is_some()
                || named_in_description(self.fleet, device, port).is_some()
            {
                let is_vital = device.lag_of(name).is_none()
                    && (far.is_some() || !name.starts_with(['V', 'M', 'm', 'f']));
                let symptom = (Kind::LinkDown, if is_vital { Severity::Critical } else { Severity::Warning });
                let far_port =
                    far.and_then(|far| Some((far, self.fleet.get(&far.device)?.port(&far.interface)?)));
                let next = next_step(device, Topic::Interface(&end.interface));
                self.report(
                    self.place_of(&end),
                    symptom,
                    describe(&End::of(device, name), port),
                    next.clone(),
                );
                if let Some((far, far_port)) = far_port {
                    self.report(self.place_of(&end), symptom, describe(far, far_port), next);
                }
            } else if may_be_in_use(port) && parent.is_none() {
                idle.push(name.as_str());
            }
        }
        if let Some(first) = idle.first() {
            let evidence = format!("described, or has carried traffic: {}", names::list_at_most(&idle, 20));
            let place =
                Place { name: format!("{} ({})", device.name, idle.len()), ..Place::of_device(device) };
            self.report(
                place,
                (Kind::IdlePorts, Severity::Notice),
                evidence,
                next_step(device, Topic::Interface(first)),
            );
        }
    }

    fn port_channels(&mut self, device: &DeviceState) {
        for row in &device.state.lags {
            let (Some(member), Some(state)) = (&row.member, &row.member_state) else { continue };
            let is_shut = |name: &str| device.port(name).is_some_and(|port| port.state == LinkState::Shut);
            if state == Lag::BUNDLED || state == Lag::STANDBY || is_shut(member) || is_shut(&row.lag) {
                continue;
            }
            let members: Vec<&Lag> = device.state.lags.iter().filter(|it| it.lag == row.lag).collect();
            let bundled =
                members.iter().filter(|it| it.member_state.as_deref() == Some(Lag::BUNDLED)).count();
            let evidence = format!(
                "{} {member} is {state} in {}, which has {bundled} of {} members bundled",
                device.name,
                row.lag,
                members.len()
            );
            let symptom =
                (Kind::LagMember, if bundled == 0 { Severity::Critical } else { Severity::Warning });
            self.report(
                self.place_of(&End::of(device, member)),
                symptom,
                evidence,
                next_step(device, Topic::Lag(&row.lag)),
            );
        }
    }

    fn errors(&mut self, device: &DeviceState, port: &Port) {
        let later = device.state.interfaces_later.iter().find(|it| it.interface == port.interface);
        let ways = [
            ("input", port.in_errors, later.and_then(|it| it.in_errors), port.in_packets),
            ("output", port.out_errors, later.and_then(|it| it.out_errors), port.out_packets),
        ];
        for (way, errors, later, packets) in ways {
            let (errors, end) = (errors.unwrap_or(0), || End::of(device, &port.interface));
            let is_frequent = errors >= FEWEST_OLD_ERRORS
                && errors >= packets.map_or(PACKETS_PER_ERROR, |it| it / PACKETS_PER_ERROR);
            let (severity, evidence) = match later.filter(|later| *later > errors) {
                Some(later) => (
                    Severity::Warning,
                    format!("{}: {way} errors are rising, {errors} -> {later} between two readings", end()),
                ),
                None if is_frequent && port.state == LinkState::Up => {
                    let among = packets.map(|packets| format!(" to {packets} packets")).unwrap_or_default();
                    let trend = match later {
                        Some(later) if later == errors => "none between two readings",
                        Some(_) => "they were cleared again before a second reading, so they may be rising",
                        None => "the second reading failed, so they may be rising",
                    };
                    (
                        Severity::Notice,
                        format!(
                            "{}: {errors} {way} errors{among} since its counters were cleared; {trend}",
                            end()
                        ),
                    )
                }
                None => continue,
            };
            self.report(
                self.place_of(&end()),
                (Kind::Errors, severity),
                evidence,
                next_step(device, Topic::Interface(&port.interface)),
            );
        }
    }

    fn disagreements(&mut self, link: &Link) -> Option<()> {
        let [near, far] = &link.ends;
        let devices = [self.fleet.get(&near.device)?, self.fleet.get(&far.device)?];
        let ports = [devices[0].port(&near.interface)?, devices[1].port(&far.interface)?];
        ports.iter().all(|port| port.state == LinkState::Up).then_some(())?;
        let addresses =
            [0, 1].map(|side| devices[side].addresses_on(&link.ends[side].interface).collect::<Vec<_>>());
        let mut differ = |symptom, what: &str, values: [Option<String>; 2]| {
            if let [Some(one), Some(other)] = values
                && one != other
            {
                let evidence = format!("{near} has {what} {one}, and {far} has {other}");
                self.report(
                    self.place_of(near),
                    symptom,
                    evidence,
                    next_step(devices[0], Topic::Interface(&near.interface)),
                );
            }
        };
        for is_v6 in [false, true] {
            let is_a_subnet =
                |it: &IpNet| it.addr().is_ipv6() == is_v6 && it.prefix_len() < it.max_prefix_len();
            let subnets = addresses
                .each_ref()
                .map(|all| all.iter().map(|it| it.address).filter(is_a_subnet).collect::<Vec<_>>());
            if !subnets[0].iter().any(|one| subnets[1].iter().any(|other| one.trunc() == other.trunc())) {
                // Only a cable proves that the two must share a subnet of each family.
                let shown = subnets.map(|all| {
                    all.first()
                        .map(IpNet::to_string)
                        .filter(|_| link.is_cable || devices[0].members_of(&near.interface).len() > 1)
                });
                differ((Kind::SubnetMismatch, Severity::Critical), "address", shown);
            }
        }
        // A switch port's MTU is only a ceiling, and each vendor has its own.
        let are_routed = addresses.iter().all(|all| !all.is_empty());
        let are_alike = addresses.iter().all(Vec::is_empty) && devices[0].platform == devices[1].platform;
        if are_routed || are_alike {
            let mtu = |side: usize| {
                addresses[side].first().and_then(|it| it.ip_mtu).or(ports[side].mtu).map(|it| it.to_string())
            };
            differ((Kind::MtuMismatch, Severity::Warning), "MTU", [mtu(0), mtu(1)]);
        }
        if link.is_cable {
            differ(
                (Kind::SpeedMismatch, Severity::Warning),
                "speed",
                ports.map(|it| it.speed_mbps.map(|speed| format!("{speed} Mb/s"))),
            );
            differ((Kind::DuplexMismatch, Severity::Warning), "duplex", ports.map(|it| it.duplex.clone()));
        }
        Some(())
    }
}

fn may_be_in_use(port: &Port) -> bool {
    match port.description.as_ref().map(|it| it.to_lowercase()) {
        Some(description) => !SPARE_WORDS.iter().any(|word| description.contains(word)),
        None => port.in_packets > Some(0),
    }
}

fn describe(end: &End, port: &Port) -> String {
    let state = ["up", "down", "shut down by its configuration"][port.state as usize];
    let reason = port.reason.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    let description = port
        .description
        .as_ref()
        .map(|it| format!(", described as `{}`", names::excerpt(it, 60)))
        .unwrap_or_default();
    format!("{end} is {state}{reason}{description}")
}
