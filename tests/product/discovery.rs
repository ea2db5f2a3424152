//! `discover`, on recorded advertisements and on the simulator. tests/peers has real lldpd.

use std::net::TcpListener;

use netsextant_platforms::neighbors::{self, Advertisements, Kind};
use netsextant_platforms::{known, profile};
use netsextant_sim::Os;

use crate::corpus::{corpus, read, recordings};
use crate::lab::{Lab, prints};
use crate::{assert_holds, assert_lacks};

#[test]
fn recorded_neighbours_have_their_kind_and_their_management_address() {
    let Some(folder) = corpus("cli") else { return };
    let mut heard = Vec::new();
    for path in
        recordings(&folder).into_iter().filter(|it| it.to_string_lossy().contains("dp_neighbors_detail"))
    {
        heard.extend(neighbors::parse(&profile(known::IOS).neighbors()[0], &read(&path)).unwrap());
    }
    let Advertisements::ByPort { parse, .. } = profile(known::JUNOS).neighbors()[0].advertisements else {
        panic!()
    };
    for file in ["get-lldp-interface-neighbors.xml", "get-lldp-interface-neighbors-information.xml"] {
        heard.extend(parse(&read(&folder.join("../devices/junos/napalm").join(file))).unwrap());
    }
    // Model-labelled, by reading the recordings.
    for (name, kind, address) in [
        ("desktop-switch", Kind::RouterOrSwitch, Some("10.1.1.2")),
        ("server", Kind::Host, Some("10.1.1.232")),
        ("Foo-BAR-TSC-101-G3", Kind::Host, None),
        ("n9k2.company.com", Kind::RouterOrSwitch, Some("10.30.140.21")),
        ("router-400.router.com", Kind::RouterOrSwitch, Some("172.1.1.79")),
        ("nyc-dc-dcm005.ntc.com", Kind::RouterOrSwitch, Some("10.100.1.54")),
        ("core05.tpe01", Kind::RouterOrSwitch, Some("199.27.130.35")),
        ("MKT1", Kind::RouterOrSwitch, None),
        ("EX9208", Kind::RouterOrSwitch, Some("10.16.134.14")),
        ("SEPC8F9F9D61BC2", Kind::Phone, Some("10.10.0.1")),
        ("system1", Kind::AccessPoint, Some("172.31.176.154")),
        ("aci-compute", Kind::ForwardingUnix, Some("172.16.2.222")),
    ] {
        let neighbor = heard.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("{name}"));
        let first = neighbor.advertised.addresses.first().map(ToString::to_string);
        assert_eq!((neighbor.kind(), first.as_deref()), (kind, address), "{name}");
    }
}

fn cdp(name: &str, address: &str, platform: &str, capabilities: &str) -> String {
    format!(
        "-------------------------\nDevice ID: {name}\nEntry address(es):\n  IP address: {address}\n\
         Platform: {platform},  Capabilities: {capabilities}\n\
         Interface: GigabitEthernet0/1,  Port ID (outgoing port): Port 1\n\n"
    )
}

#[test]
fn only_routers_and_switches_within_the_ranges_are_contacted() {
    let advertised = [
        cdp("phone", "127.0.0.2", "Cisco IP Phone 8841", "Host Phone Two-port Mac Relay"),
        cdp("twin-of-phone", "127.0.0.2", "cisco WS-C2960", "Switch IGMP"),
        cdp("esx", "127.0.0.3", "VMware ESXi", "Switch"),
        cdp("radio", "127.0.0.4", "cisco C9120AXI-E", "Router Trans-Bridge"),
        cdp("outsider", "127.0.1.5", "cisco WS-C2960", "Switch IGMP"),
        cdp("barred", "127.0.0.6", "cisco WS-C2960", "Switch IGMP"),
        cdp("down", "127.0.0.7", "cisco WS-C2960", "Switch IGMP"),
        cdp("r1.example.net", "127.0.0.1", "Cisco 3825", "Router Switch IGMP"),
    ];
    let lab = Lab::one(Os::Ios, |device| {
        prints(device, "show cdp neighbors detail", advertised.concat());
        prints(device, "show lldp neighbors detail", "% LLDP is not enabled\n");
    })
    .with("  barred: {platform: ios, allow: []}");
    // Neighbours are tried on the seed's port.
    let port = lab.simulation.port("r1").unwrap();
    let bystanders = ["127.0.0.2", "127.0.0.3", "127.0.0.4", "127.0.1.5", "127.0.0.6"]
        .map(|it| TcpListener::bind((it, port)).unwrap());
    let ran = lab.run(&["discover", "--seed=r1", "--within=127.0.0.0/24"]);
    assert_holds(
        &ran.stdout,
        &[
            &format!("devices:\n  r1: {{address: 127.0.0.1, platform: ios, port: {port}}}\n\n# Left out:"),
            "#   phone at 127.0.0.2, heard on r1 GigabitEthernet0/1: it is a phone",
            "a phone or a host has its address",
            "esx at 127.0.0.3, heard on r1 GigabitEthernet0/1: it is a host",
            "it is an access point",
            "outsider at 127.0.1.5, heard on r1 GigabitEthernet0/1: its address is outside the ranges",
            "its `allow` does not hold `read`",
            "down at 127.0.0.7, heard on r1 GigabitEthernet0/1: connection refused",
        ],
    );
    assert_lacks(&ran.stdout, &["r1.example.net", "sim-Login"]);
    assert_eq!(
        (ran.status, ran.stderr.as_str()),
        (1, "1 found; 1 could not be read; 6 heard and not contacted\n")
    );
    for listener in bystanders {
        listener.set_nonblocking(true).unwrap();
        assert!(listener.accept().is_err(), "{listener:?}");
    }
}

#[test]
fn a_device_whose_neighbours_could_not_be_read_is_not_the_end_of_the_network() {
    let lab = Lab::one(Os::Ios, |device| {
        prints(device, "show cdp neighbors detail", "Command authorization failed.\n")
    });
    let ran = lab.run(&["discover", "--seed=all", "--within=127.0.0.1"]);
    assert_holds(&ran.stdout, &["# r1 may have more neighbours: Command authorization failed."]);
    assert_eq!((ran.status, ran.stderr.as_str()), (1, "1 found; there may be more behind r1\n"));
    assert_holds(&lab.run(&["discover", "--seed=r1"]).stderr, &["--within"]);
}

#[test]
fn login_flags_do_not_lift_the_configurations_bars() {
    let bystander = TcpListener::bind("127.0.0.1:0").unwrap();
    bystander.set_nonblocking(true).unwrap();
    let port = format!("--port={}", bystander.local_addr().unwrap().port());
    let lab = Lab::empty();
    lab.write("netsextant.yaml", "devices: {barred: {address: 127.0.0.1, allow: []}}");
    let ran = lab.run(&["discover", "--seed=127.0.0.1", "--within=127.0.0.1", "--username=ops", &port]);
    assert_holds(&ran.stdout, &["reading it is not allowed"]);
    assert!(bystander.accept().is_err());
}
