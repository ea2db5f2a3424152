//! Faults. Each check reports symptoms, and all symptoms at one place are one finding.

mod addresses;
mod links;
mod protocols;
mod verdict;

use std::cmp::Reverse;

use indexmap::IndexMap;
use netsextant_model::names::natural_order;
use netsextant_model::state::{BgpPeer, Purpose, Status, Table, rough_time};
use netsextant_platforms::profile;
use netsextant_platforms::state::Topic;
use serde_json::json;

use super::{Conclusion, DeviceState, End, Fleet, Wiring};

pub const TABLES: [Table; 8] = [
    Table::Facts,
    Table::Interfaces,
    Table::Addresses,
    Table::Neighbors,
    Table::Lags,
    Table::Bgp,
    Table::Ospf,
    Table::Isis,
];
const RECENT_START_SECONDS: u64 = 3600;
const RECENT_SESSION_SECONDS: u64 = 600;
const MOST_EVIDENCE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Severity {
    Notice,
    Warning,
    Critical,
}

/// Each may cause those after it, so the first at a place names the finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    DaemonDown,
    LinkDown,
    DuplicateAddress,
    SubnetMismatch,
    MtuMismatch,
    SpeedMismatch,
    DuplexMismatch,
    LagMember,
    OspfMismatch,
    OspfDown,
    IsisDown,
    BgpDown,
    Errors,
    Restart,
    IdlePorts,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::DaemonDown => "routing daemon not running",
            Self::LinkDown => "link down",
            Self::DuplicateAddress => "duplicate address",
            Self::SubnetMismatch => "subnet mismatch",
            Self::MtuMismatch => "MTU mismatch",
            Self::SpeedMismatch => "speed mismatch",
            Self::DuplexMismatch => "duplex mismatch",
            Self::LagMember => "port-channel member not bundled",
            Self::OspfMismatch => "OSPF network types differ",
            Self::OspfDown => "OSPF neighbor not up",
            Self::IsisDown => "IS-IS neighbor not up",
            Self::BgpDown => "BGP session not up",
            Self::Errors => "interface errors",
            Self::Restart => "recent restart",
            Self::IdlePorts => "ports down that may be in use",
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    name: String,
    devices: Vec<String>,
}

struct Symptom {
    kind: Kind,
    severity: Severity,
    evidence: String,
    next: String,
}

struct Examination<'a> {
    fleet: &'a Fleet,
    wiring: &'a Wiring,
    symptoms: IndexMap<Place, Vec<Symptom>>,
}

impl Place {
    fn of_device(device: &DeviceState) -> Self {
        Self { name: device.name.clone(), devices: vec![device.name.clone()] }
    }
}

impl Examination<'_> {
    /// The link, where its far end is known.
    fn place_of(&self, end: &End) -> Place {
        let ends = self.wiring.link_at(end).map_or(std::slice::from_ref(end), |link| &link.ends);
        let name = ends.iter().map(End::to_string).collect::<Vec<_>>().join(" - ");
        Place { name, devices: ends.iter().map(|end| end.device.clone()).collect() }
    }

    fn report(&mut self, place: Place, (kind, severity): (Kind, Severity), evidence: String, next: String) {
        let symptoms = self.symptoms.entry(place).or_default();
        if symptoms.iter().all(|it| it.evidence != evidence) {
            symptoms.push(Symptom { kind, severity, evidence, next });
        }
    }

    fn daemons(&mut self) {
        for device in self.fleet.all() {
            for daemon in &device.state.stopped_daemons {
                let Purpose::InUse(sign) = &daemon.purpose else { continue };
                let evidence = format!("{}: {} is not running, though {sign}", device.name, daemon.name);
                let next = format!("get_logs target={}", device.name);
                self.report(Place::of_device(device), (Kind::DaemonDown, Severity::Critical), evidence, next);
            }
        }
    }

    fn restarts(&mut self) {
        for device in self.fleet.all() {
            if let Some(uptime) = device.state.facts.uptime_seconds.filter(|it| *it < RECENT_START_SECONDS) {
                let evidence = format!("{} has been up for {}", device.name, rough_time(uptime));
                let next = format!("get_logs target={} since=2h", device.name);
                self.report(Place::of_device(device), (Kind::Restart, Severity::Warning), evidence, next);
            }
        }
    }
}

fn next_step(device: &DeviceState, topic: Topic) -> String {
    match (profile(device.platform).tables.more_about)(topic) {
        Some(command) => format!("run_show target={} `{command}`", device.name),
        None => format!("get_logs target={}", device.name),
    }
}

pub fn examine(fleet: &Fleet) -> Conclusion {
    let wiring = Wiring::of(fleet);
    let mut examination = Examination { fleet, wiring: &wiring, symptoms: IndexMap::new() };
    examination.daemons();
    examination.links();
    examination.duplicate_addresses();
    examination.protocols();
    examination.restarts();
    let mut findings: Vec<(Severity, Place, Vec<Symptom>)> = Vec::new();
    for (place, mut symptoms) in examination.symptoms {
        symptoms.sort_by_key(|it| it.kind);
        findings.extend(symptoms.iter().map(|it| it.severity).max().map(|worst| (worst, place, symptoms)));
    }
    let rank = |(worst, _, symptoms): &(Severity, Place, Vec<Symptom>)| {
        (Reverse(*worst), symptoms[0].kind, Reverse(symptoms.len()))
    };
    findings.sort_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| natural_order(&a.1.name, &b.1.name)));

    let verdict = verdict::of(fleet, findings.len());
    let has_findings = !findings.is_empty() || !verdict.doubts.is_empty();
    let mut conclusion = Conclusion { has_findings, ..Conclusion::default() };
    fleet.all().for_each(|device| note_limits(fleet, device, &mut conclusion));
    // Programs get the notes and the rows, and not the verdict.
    verdict.doubts.iter().for_each(|(device, doubt)| conclusion.note(device, doubt));
    conclusion.say(verdict.text);
    for ((worst, place, symptoms), number) in findings.iter().zip(1..) {
        let (severity, Symptom { kind, next, .. }) =
            (["notice", "warning", "critical"][*worst as usize], &symptoms[0]);
        let evidence: Vec<&String> = symptoms.iter().map(|it| &it.evidence).collect();
        conclusion.say(format!("{number}. {severity}: {}: {}", kind.name(), place.name));
        evidence.iter().take(MOST_EVIDENCE).for_each(|line| conclusion.say_under(line));
        if evidence.len() > MOST_EVIDENCE {
            conclusion.say_under(format!("and {} more", evidence.len() - MOST_EVIDENCE));
        }
        conclusion.say_under(format!("next: {next}"));
        conclusion.rows.push(json!({
            "severity": severity, "kind": kind.name(), "place": place.name, "devices": place.devices, "evidence": evidence, "next": next
        }));
    }
    conclusion
}

fn hears_an_unread_device(fleet: &Fleet, device: &DeviceState) -> bool {
    let is_unread =
        |name: &str| fleet.resolve(name).map_or(fleet.inventory.is_scoped, |name| fleet.get(name).is_none());
    device.state.neighbors.iter().any(|it| is_unread(&it.neighbor))
}

fn note_limits(fleet: &Fleet, device: &DeviceState, conclusion: &mut Conclusion) {
    for (table, status) in &device.state.status {
        if matches!(status, Status::NotSupported(words) if !words.is_empty()) {
            conclusion
                .note(&device.name, format!("not checked, as it has no command for it: {}", table.name()));
        }
    }
    for daemon in device.state.stopped_daemons.iter().filter(|it| it.purpose == Purpose::Unknown) {
        conclusion.note(&device.name, format!("{} is not running", daemon.name));
    }
    let any_peer = |state: &str, passes: fn(&BgpPeer) -> bool| {
        device.state.bgp.iter().any(|it| it.state == state && passes(it))
    };
    let remarks = [
        (any_peer(BgpPeer::SHUT, |_| true), "a BGP peer is shut by its configuration"),
        (
            any_peer(BgpPeer::ESTABLISHED, |it| it.prefixes == Some(0)),
            "a BGP peer is up and gives it no prefix",
        ),
        (
            any_peer(BgpPeer::ESTABLISHED, |it| {
                it.for_seconds.is_some_and(|age| age < RECENT_SESSION_SECONDS)
            }),
            "a BGP session came up in the last 10 minutes",
        ),
    ];
    remarks
        .iter()
        .filter(|(applies, _)| *applies)
        .for_each(|(_, remark)| conclusion.note(&device.name, remark));
    if hears_an_unread_device(fleet, device) {
        conclusion.note(
            &device.name,
            "some neighbours were not read, so the two ends of those links were not compared",
        );
    }
}
