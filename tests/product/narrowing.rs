//! Questions that ask only some devices, against the same questions put to all.

use std::net::Ipv4Addr;

use netsextant_sim::{Lan, Network, Os};
use serde_json::{Value, json};

use crate::lab::{Lab, closed_port, prints};
use crate::{assert_holds, assert_lacks};

const ALWAYS_NARROW: &str = "limits: {ask_all_up_to: 0}";
const ROUTERS: [(&str, Os); 3] = [("dist0", Os::Junos), ("dist1", Os::IosXr), ("dist2", Os::Eos)];
const SWITCHES: usize = 6;

/// A core, three routers below it, and switches below those.
#[derive(Clone, Debug)]
struct Campus {
    /// Each switch's router, its subnet's third number, and its hosts' last, in the order of their ports.
    switches: Vec<(usize, u8, Vec<u8>)>,
    /// The order in which the switches are cabled, which decides their ports and their links' addresses.
    cabling: Vec<usize>,
}

impl Campus {
    fn new() -> Self {
        let switch = |number: usize| (number % ROUTERS.len(), number as u8, vec![7, 8, 9]);
        Self { switches: (0..SWITCHES).map(switch).collect(), cabling: (0..SWITCHES).collect() }
    }

    fn network(&self) -> Network {
        let mut network = Network::default();
        network.add("core", Os::Nxos);
        for (name, os) in ROUTERS {
            network.add(name, os);
            network.link([name, "core"], None);
        }
        for (number, (_, subnet, hosts)) in self.switches.iter().enumerate() {
            let address = |last: &u8| Ipv4Addr::new(10, 100, *subnet, *last);
            network.add(&format!("sw{number}"), [Os::Eos, Os::Nxos, Os::Ios][number % 3]).lan =
                Some(Lan { vlan: 10, gateway: address(&1), hosts: hosts.iter().map(address).collect() });
        }
        for number in &self.cabling {
            network.link([&format!("sw{number}"), ROUTERS[self.switches[*number].0].0], None);
        }
        network.converge_as_a_tree();
        network
    }

    /// Gives the subnets of the two switches that it touched.
    fn disturb(&mut self, kind: usize, random: &mut fastrand::Rng) -> [u8; 2] {
        let one = random.usize(..SWITCHES);
        let other = (one + random.usize(1..SWITCHES)) % SWITCHES;
        let subnets = [one, other].map(|it| self.switches[it].1);
        match kind % 4 {
            // Two subnets change places, with their hosts.
            0 => (self.switches[other].1, self.switches[one].1) = (subnets[0], subnets[1]),
            // A cable goes to another router.
            1 => self.switches[one].0 = (self.switches[one].0 + 1) % ROUTERS.len(),
            // Every link gets other addresses and ports.
            2 => random.shuffle(&mut self.cabling),
            // Hosts change ports, and one may be gone.
            _ => self.switches[one].2 = random.choose_multiple(5..10, 4),
        }
        subnets
    }
}

fn asked(lab: &Lab) -> Vec<&str> {
    lab.simulation.seen().filter(|(_, seen)| seen.connections > 0).map(|(name, _)| name).collect()
}

fn remembering(campus: &Campus) -> Lab {
    let mut lab = Lab::of(campus.network());
    lab.rows("locate --address 10.100.0.7 --target all");
    lab.rows("get-state --target all --table routes");
    lab.rebuild(campus.network(), ALWAYS_NARROW);
    lab
}

#[test]
fn whatever_has_moved_the_remembered_answer_is_the_fresh_one() {
    let (mut campus, mut random) = (Campus::new(), fastrand::Rng::with_seed(20));
    let (mut lab, mut fresh) = (remembering(&campus), Lab::empty());
    let mut narrowed = 0;
    for round in 0..8 {
        let mac_of_a_host = lab.rows(&format!("locate --address 10.100.{}.8", round % SWITCHES));
        let mac = mac_of_a_host.iter().find_map(|row| row["mac"].as_str()).unwrap_or("52:54:00:00:00:01");
        let [one, other] = campus.disturb(round, &mut random);
        fresh.rebuild(campus.network(), "history: {keep_days: 0}");
        let mut questions = [
            format!("trace-path --start 10.100.{one}.7 --destination 10.100.{other}.8"),
            format!("trace-path --start dist{} --destination 10.100.{one}.9", round % ROUTERS.len()),
            format!("locate --address 10.100.{one}.7"),
            format!("locate --address {mac}"),
        ];
        // Only the first meets a memory that is wholly stale.
        questions.rotate_left(round / 4 * 2);
        for question in questions {
            lab.rebuild(campus.network(), ALWAYS_NARROW);
            let mut rows = lab.rows(&question);
            rows.retain(|row| !row["role"].as_str().is_some_and(|role| role.starts_with("last_")));
            assert_eq!(Value::from(rows), Value::from(fresh.rows(&question)), "{question}, in {campus:?}");
            narrowed += usize::from(asked(&lab).len() < lab.simulation.ports().count());
        }
    }
    assert!(narrowed >= 20, "{narrowed}");
}

#[test]
fn with_memory_only_the_devices_on_the_way_are_asked() {
    let mut lab = remembering(&Campus::new());
    let text =
        lab.client().call("trace_path", json!({"start": "10.100.0.7", "destination": "10.100.1.8"})).ok();
    assert_holds(&text, &["5 of 5 answered", "5 more left out", "delivered"]);
    assert_eq!(asked(&lab), ["core", "dist0", "dist1", "sw0", "sw1"]);
    for (name, seen) in lab.simulation.seen() {
        let distinct: std::collections::HashSet<&String> = seen.commands.iter().collect();
        assert!(
            seen.connections <= 1 && distinct.len() == seen.commands.len(),
            "{name}: {:?}",
            seen.commands
        );
    }

    lab.rebuild(Campus::new().network(), ALWAYS_NARROW);
    assert_holds(&lab.client().call("locate", json!({"address": "10.100.4.8"})).ok(), &["sw4 Ethernet1/11"]);
    assert_eq!(asked(&lab), ["sw4"]);
}

#[test]
fn with_no_memory_a_path_follows_the_neighbours() {
    let lab = Lab::of(Campus::new().network()).with(ALWAYS_NARROW);
    let text = lab.client().call("trace_path", json!({"start": "sw0", "destination": "10.100.1.8"})).ok();
    assert_holds(&text, &["5 of 5 answered", "delivered"]);
    assert_eq!(asked(&lab), ["core", "dist0", "dist1", "sw0", "sw1"]);
}

#[test]
fn a_dead_device_is_named_only_where_it_is_on_the_way() {
    let mut lab = remembering(&Campus::new());
    let mut network = Campus::new().network();
    network.device("dist2").unwrap().quirks.drops_first_connections = usize::MAX;
    lab.rebuild(network, ALWAYS_NARROW);
    let path = |destination| lab.run(&["trace-path", "--start", "10.100.0.7", "--destination", destination]);
    let beside = path("10.100.1.8");
    assert_eq!((beside.status, lab.seen("dist2").connections), (0, 0), "{}", beside.stdout);
    let through = path("10.100.2.8");
    assert_holds(&through.stdout, &["dist2"]);
    assert_lacks(&through.stdout, &["delivered"]);
    assert_eq!(through.status, 1);
}

#[test]
fn a_host_that_is_gone_is_told_with_where_it_was_last_seen() {
    let mut campus = Campus::new();
    let mut lab = remembering(&campus);
    campus.switches[4].2 = vec![7];
    lab.rebuild(campus.network(), ALWAYS_NARROW);
    let text = lab.run(&["locate", "--address", "10.100.4.8"]).stdout;
    assert_holds(&text, &["Last in ARP: 10.100.4.8", "on sw4 Ethernet1/11, VLAN 10, at ", "it was gone by"]);
}

/// Too many for all to be asked about a detail.
fn with_200_dead_devices(lab: Lab) -> Lab {
    let port = closed_port();
    let more: String =
        (0..200).map(|number| format!("  x{number}: {{platform: ios, port: {port}}}\n")).collect();
    lab.edit(|text| text.replace("devices:\n", &format!("devices:\n{more}")))
}

#[test]
fn a_remembered_device_that_is_dead_does_not_end_the_search() {
    let mut campus = Campus::new();
    let mut lab = remembering(&campus);
    (campus.switches[0].1, campus.switches[3].1) = (3, 0);
    let mut network = campus.network();
    network.device("sw0").unwrap().quirks.drops_first_connections = usize::MAX;
    lab.rebuild(network, ALWAYS_NARROW);
    assert_holds(
        &with_200_dead_devices(lab).run(&["locate", "--address", "10.100.0.7"]).stdout,
        &["is on sw3 "],
    );
}

#[test]
fn a_port_with_many_macs_and_no_neighbour_may_lead_to_a_switch_that_was_left_out() {
    let (mut lab, mut network) = (remembering(&Campus::new()), Campus::new().network());
    let rows =
        ["5254.0a64.0207", "0200.0000.0001"].map(|mac| format!("  10    {mac}    DYNAMIC     Gi0/10\n"));
    let table = format!(
        "Vlan    Mac Address       Type        Ports\n----    -----------       --------    -----\n{}",
        rows.concat()
    );
    prints(network.device("sw2").unwrap(), "show mac address-table", table);
    // A switch that hears nobody at all would have every device asked.
    network.link(["sw2", "sw5"], None);
    lab.rebuild(network, ALWAYS_NARROW);
    let text = with_200_dead_devices(lab).run(&["locate", "--address", "10.100.2.7"]).stdout;
    assert_holds(&text, &["may be on sw2 GigabitEthernet0/10", "may lead to a switch that was left out"]);
}

#[test]
fn a_host_alone_on_a_port_takes_half_the_tables_and_one_on_a_bundle_takes_all() {
    let mut lab = remembering(&Campus::new());
    let text = lab.run(&["locate", "--address", "10.100.2.7"]).stdout;
    assert_holds(&text, &["is on sw2 GigabitEthernet0/10"]);
    let shows = |lab: &Lab| lab.seen("sw2").commands.into_iter().filter(|it| it.starts_with("show"));
    assert_eq!(shows(&lab).count(), 7);

    let mut network = Campus::new().network();
    let table = "Vlan    Mac Address       Type        Ports\n----    -----------       --------    -----\n  \
        10    5254.0a64.0207    DYNAMIC     Po1\n";
    prints(network.device("sw2").unwrap(), "show mac address-table", table);
    lab.rebuild(network, ALWAYS_NARROW);
    assert_holds(&lab.run(&["locate", "--address", "10.100.2.7"]).stdout, &["on sw2 Port-channel1"]);
    let distinct: std::collections::HashSet<String> = shows(&lab).collect();
    assert!(distinct.contains("show etherchannel summary") && distinct.len() == shows(&lab).count());
}

#[test]
fn a_form_of_command_that_gives_nothing_is_tried_once_in_a_login() {
    let lab = remembering(&Campus::new());
    lab.rows("trace-path --start 10.100.0.7 --destination 10.100.1.8");
    let lookups = lab.seen("sw1").commands.into_iter().filter(|it| it.starts_with("show ip route"));
    let (as_json, as_text): (Vec<String>, Vec<String>) = lookups.partition(|it| it.ends_with("| json"));
    assert!(as_json.len() == 1 && as_text.len() >= 3, "{as_json:?} {as_text:?}");
}

#[test]
fn a_host_that_was_later_on_a_busy_port_is_told_with_both() {
    let mut campus = Campus::new();
    let mut lab = remembering(&campus);
    campus.switches[4].2 = vec![7];
    let others = (0..20).map(|number| format!("0200.0000.00{number:02}"));
    let rows =
        others.chain(["5254.0a64.0408".into()]).map(|mac| format!("  10    {mac}    DYNAMIC     Gi0/10\n"));
    let heading =
        "Vlan    Mac Address       Type        Ports\n----    -----------       --------    -----\n";
    let mut network = campus.network();
    prints(
        network.device("sw2").unwrap(),
        "show mac address-table",
        heading.to_owned() + &String::from_iter(rows),
    );
    lab.rebuild(network, "");
    lab.rows("get-state --target all --table mac");
    lab.rebuild(campus.network(), "");
    let text = lab.run(&["locate", "--address", "52:54:0a:64:04:08"]).stdout;
    assert_holds(
        &text,
        &["on sw4 Ethernet1/11", "may be an uplink: 52:54:0a:64:04:08 on sw2 GigabitEthernet0/10"],
    );
}
