//! The devices. Each reply names its device and its question, so one that strays is seen.

use std::net::Ipv4Addr;
use std::time::Duration;

use netsextant_sim::{Access, Lan, Network, Os, Script, Simulation};

pub const DEVICES: usize = 1000;
pub const POD: usize = 100;
pub const QUESTIONS: usize = 8;
pub const COMMAND: &str = "show soak";
/// Longer than a stalling device's timeout, so that its reply comes when another question could be waiting.
const STALL: Duration = Duration::from_secs(4);
const STALLER_TIMEOUT_SECONDS: u64 = 3;

pub fn name(device: usize) -> String {
    format!("d{device:03}")
}

pub fn pod_of(client: usize) -> usize {
    client % (DEVICES / POD)
}

pub fn pod_name(client: usize) -> String {
    format!("pod{}", pod_of(client))
}

pub fn reply(device: usize, question: usize) -> String {
    format!("reply {question} of {}", name(device))
}

/// A bad device answers half of the questions well, which shows whether a fault spills into the next call.
pub fn fault(device: usize, question: usize) -> Option<Script> {
    let faults = [Script::HangUp, Script::Pause("a stalled ", STALL, "reply\n"), Script::Flood];
    (device.is_multiple_of(10) && question.is_multiple_of(2)).then(|| faults[device / 10 % 3].clone())
}

fn os_of(device: usize) -> Os {
    Os::ALL[device % Os::ALL.len()]
}

fn address(device: usize, last: u8) -> Ipv4Addr {
    Ipv4Addr::new(10, 100 + (device / 256) as u8, device as u8, last)
}

/// The one host of a switch. A pod's first device is above its others, and has none.
pub fn host(device: usize) -> Option<Ipv4Addr> {
    let is_a_switch = !matches!(os_of(device), Os::Frr | Os::IosXr) && !device.is_multiple_of(POD);
    is_a_switch.then(|| address(device, 7))
}

pub fn network() -> Network {
    let mut network = Network::default();
    for number in 0..DEVICES {
        let device = network.add(&name(number), os_of(number));
        device.groups.push(pod_name(number / POD));
        if device.os == Os::Ios {
            device.access = Access::Telnet;
        }
        device.lan =
            host(number).map(|host| Lan { vlan: 10, gateway: address(number, 1), hosts: vec![host] });
        for question in 0..QUESTIONS {
            let script =
                fault(number, question).unwrap_or(Script::Print((reply(number, question) + "\n").into()));
            device.quirks.scripts.push((format!("{COMMAND} {question}"), script));
        }
        if number > 0 {
            let above = if number.is_multiple_of(POD) { 0 } else { number / POD * POD };
            network.link([&name(number), &name(above)], None);
        }
    }
    network.converge_as_a_tree();
    network
}

pub fn configuration(simulation: &Simulation) -> String {
    let mut text = simulation.configuration();
    for device in (0..DEVICES).filter(|&it| matches!(fault(it, 0), Some(Script::Pause(..)))) {
        let start = format!("  {}: {{", name(device));
        text = text.replace(&start, &format!("{start}timeout: {STALLER_TIMEOUT_SECONDS}, "));
    }
    text + "http: {authentication: tokens}\nlimits: {reply_mib: 1, audit_mib: 8192}\nhistory: {every: 2m}\n"
}
