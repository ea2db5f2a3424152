//! `discover topology`, on the simulator.

use netsextant_sim::{Network, Os, Script};

use crate::assert_holds;
use crate::lab::{Lab, closed_port, files_in, prints, script};

fn links(shown: &str) -> Vec<&str> {
    shown.lines().filter(|line| line.contains(" <-> ")).map(str::trim).collect()
}

#[test]
fn every_platforms_cables_are_found_once_and_stay_a_candidate() {
    let lab = Lab::of(Network::demo()).with_lab_files();
    let before = lab.read("lab/topologies/demo.yaml");
    let shown = lab.shell("conf; discover topology; show; clear").stdout;
    let summary = "Discovery complete.

Access-info:          demo
IOS XR targets:       1
IOS XE targets:       1
IOS targets:          1
NX-OS targets:        1
EOS targets:          2
Junos targets:        1
FRR targets:          1
Connected:            8
LLDP observations:    14
CDP observations:     6
Managed links:        8
Unresolved neighbors: 0
L3 enrichment:        8/8 devices, 33 interfaces
Topology candidate:   demo
topology demo\n";
    assert!(shown.starts_with(summary), "{shown}");
    let expected = [
        "core1 TenGigE0/0/0/1 <-> edge1 xe-0/0/1",
        "core1 TenGigE0/0/0/2 <-> spine1 Ethernet1/1",
        "core2 GigabitEthernet0/1 <-> edge1 xe-0/0/2",
        "core2 GigabitEthernet0/2 <-> spine1 Ethernet1/2",
        "core2 GigabitEthernet0/3 <-> branch1 GigabitEthernet0/1",
        "spine1 Ethernet1/3 <-> leaf1 Ethernet1",
        "leaf1 Ethernet2 <-> gw1 eth1",
        "leaf2 Ethernet1 <-> gw1 eth2",
    ];
    assert_eq!(links(&shown), expected);
    assert_holds(
        &shown,
        &[
            "  interface loopback0\n   ipv4_address 10.255.0.4\n   vrf default\n",
            "  interface xe-0/0/1.0\n   ipv4_address 10.0.0.0\n",
        ],
    );
    assert_eq!(shown.matches("ipv4_address").count(), 33);
    assert_eq!(lab.read("lab/topologies/demo.yaml"), before);
    let sent = [
        "terminal length 0",
        "terminal width 511",
        "show version",
        "show interfaces",
        "show ip interface",
        "show ipv6 interface",
        "show lldp neighbors",
        "show cdp neighbors",
    ];
    assert_eq!(lab.seen("branch1").commands[1..], sent);
    assert_eq!(files_in(&lab.path("logs")).len(), 8);
    assert!(
        lab.shell("conf; discover topology l3; commit; root; discover topology; commit")
            .stdout
            .ends_with("No changes to commit.\n")
    );
}

fn pair(shape: impl FnOnce(&mut netsextant_sim::Device)) -> Lab {
    let mut network = Network::default();
    network.add("r1", Os::IosXr);
    shape(network.add("r2", Os::IosXe));
    network.link(["r1", "r2"], None);
    Lab::of(network).with_lab_files()
}

#[test]
fn a_merge_keeps_what_it_did_not_find_and_takes_out_the_management_address() {
    let up = |number| format!("GigabitEthernet0/{number} is up, line protocol is up\n");
    let addresses = format!(
        "{}  Internet address is 10.9.9.9/24\n{}  Internet address is 10.0.0.1/31\n  VPN Routing/Forwarding \"red\"\n\
         {}  Internet protocol processing disabled\n",
        up(0),
        up(1),
        up(2)
    );
    let lab = pair(|device| {
        prints(device, "show interfaces", [0, 1, 2].map(up).concat());
        prints(device, "show ip interface", addresses.clone());
        prints(
            device,
            "show cdp neighbors",
            "Device ID Local Intrfce Holdtme Capability Platform Port ID\nphone Gig 0/7 120 H P IP Phone Port 1\n",
        );
    });
    // The simulator is on loopback, so the address by which it is managed comes from the ssh configuration.
    if !crate::has_program("ssh") {
        return;
    }
    lab.write("home/.ssh/config", "Host 10.9.9.9\n  HostName 127.0.0.1\n");
    lab.write(
        "lab/access-info/demo.yaml",
        &lab.simulation.access_info().replace("iosxe, address: 127.0.0.1", "iosxe, address: 10.9.9.9"),
    );
    let old = "{ipv4_address: 10.7.7.7, vrf: old}";
    lab.write("lab/topologies/demo.yaml", &format!(
        "devices:\n  gone: {{}}\n  r1: {{}}\n  r2: {{type: ios, note: x, interfaces: {{Gi0/0: {old}, Gi0/1: {old}, Gi0/2: {old}, Gi0/3: {old}}}}}\n\
         links:\n  - {{a: r2, a_interface: GigabitEthernet0/1, b: r1, b_interface: TenGigE0/0/0/1}}\n  - {{a: gone, b: r1}}\n"
    ));
    let partial = lab.shell("conf; discover topology partial; device r2; show; clear").stdout;
    assert!(
        partial.ends_with(
            " device r2\n  type iosxe\n  interface Gi0/1\n   ipv4_address 10.0.0.1\n   vrf red\n  !\n !\n!\n"
        ),
        "{partial}"
    );
    let shown = lab.shell("conf; discover topology; show; commit; show run").stdout;
    assert_holds(
        &shown,
        &[
            "Unresolved neighbors:\n  phone\n    r2 GigabitEthernet0/7 -> Port1 (H P)\n",
            "  no interface Gi0/0\n  no interface Gi0/2\n",
        ],
    );
    assert_eq!(links(&shown), ["r2 GigabitEthernet0/1 <-> r1 TenGigE0/0/0/1", "gone <-> r1"]);
    assert_holds(&lab.read("lab/topologies/demo.yaml"), &["note: x", "Gi0/3"]);
}

#[test]
fn a_failed_device_aborts_the_run_unless_it_is_partial() {
    let faults =
        [Script::HangUp, Script::Print("% Invalid input\n".into()), Script::Print("Something else\n".into())];
    for fault in faults {
        let lab = pair(|device| script(device, "show lldp neighbors", fault));
        let ran = lab.shell("conf; discover topology; end");
        assert!(
            ran.stdout.starts_with("% r2: ") && ran.stdout.ends_with("goes on without them.\n"),
            "{}",
            ran.stdout
        );
        let partial = lab.shell("conf; discover topology partial; clear").stdout;
        assert_holds(
            &partial,
            &["Connected:            1\n", "Warnings:\n  r2: left out: ", "Unresolved neighbors:\n  r2\n"],
        );
    }
    let off = pair(|device| prints(device, "show lldp neighbors", "% LLDP is not enabled\n"));
    let host = format!(
        "  pc: {{type: host, address: 127.0.0.1, transport: ssh, port: {}, username: a}}\n  untyped: {{}}\n",
        closed_port()
    );
    off.write("lab/access-info/demo.yaml", &(off.simulation.access_info() + &host));
    let shown = off.shell("conf; discover topology; clear").stdout;
    assert_holds(
        &shown,
        &[
            "Managed links:        1\n",
            "r2: LLDP is unavailable: % LLDP is not enabled",
            "pc: left out: connection refused",
        ],
    );
    assert_holds(
        &off.shell("conf; scenario s; root; discover topology; clear").stdout,
        &["has uncommitted changes"],
    );
    assert_holds(
        &off.shell("conf; run; no access-info; commit; root; discover topology").stdout,
        &["no access-info is selected"],
    );
}

#[test]
fn a_stored_link_that_is_contradicted_gets_a_warning() {
    let lab = Lab::of(netsextant_sim::Network::demo()).with_lab_files();
    let link = "links: [{a: core2, a_interface: Gi0/1, b: leaf1, b_interface: Et9}]\n";
    lab.write("lab/topologies/demo.yaml", &(lab.read("lab/topologies/demo.yaml") + link));
    crate::assert_holds(
        &lab.shell("conf; discover topology").stdout,
        &["stored link core2 Gi0/1 <-> leaf1 Et9 was kept"],
    );
}
