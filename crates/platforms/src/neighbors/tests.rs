use super::*;
use crate::known;

fn rows(text: &str) -> Vec<String> {
    let row = |it: &Neighbor| format!("{}|{}|{}", it.name, it.local_port, it.remote_port().unwrap_or("?"));
    parse(&crate::profile(known::IOS_XE).neighbors()[0], text).unwrap().iter().map(row).collect()
}

const LLDP: &str = "Device ID           Local Intf     Hold-time  Capability      Port ID
distribution-switch-Gi1/0/1        120        B,R             Te1/1/1
phone 7 of 20       Gi1/0/2        120                        0004.f2d1.2222

Total entries displayed: 2";

#[test]
fn a_cut_name_and_a_port_that_is_a_mac_are_completed_from_the_detail() {
    assert_eq!(rows(LLDP), ["distribution-switch-|Gi1/0/1|Te1/1/1", "phone 7 of 20|Gi1/0/2|?"]);
    let detail = "Local Intf: Gi1/0/1\nChassis id: a\nPort id: Te1/1/1\nSystem Name: distribution-switch-12\n\
        Local Intf: Gi1/0/2\nChassis id: b\nPort id: 0004.f2d1.2222\nPort Description: eth0\nSystem Name: phone 7 of 20";
    let (mut brief, detailed) = (
        parse(&crate::profile(known::IOS_XE).neighbors()[0], LLDP).unwrap(),
        parse(&crate::profile(known::IOS_XE).neighbors()[0], detail).unwrap(),
    );
    assert!(brief.iter().all(Neighbor::lacks_detail));
    brief.iter_mut().for_each(|it| it.complete_from(&detailed));
    assert_eq!((&*brief[0].name, brief[1].remote_port()), ("distribution-switch-12", Some("eth0")));
}

#[test]
fn a_cdp_name_may_stand_alone_and_a_port_may_hold_a_space() {
    let text = "Device ID        Local Intrfce     Holdtme    Capability  Platform  Port ID
a-very-long-name.example.net
                 Gig 1/0/7         155              R S I WS-C3850- Gig 1/0/1
ap1              Gig 0             120               T I  AIR-AP125 Gig 0";
    assert_eq!(rows(text), ["a-very-long-name.example.net|Gig 1/0/7|Gig 1/0/1", "ap1|Gig 0|Gig 0"]);
}

#[test]
fn a_protocol_that_is_off_or_a_table_that_is_short_is_never_no_neighbours() {
    assert_eq!(
        parse(&crate::profile(known::IOS_XE).neighbors()[0], "% LLDP is not enabled"),
        Err(Unreadable::NotEnabled("% LLDP is not enabled".into()))
    );
    for text in ["", "% Invalid input detected at '^' marker.", &LLDP.replace(": 2", ": 3")] {
        assert!(
            matches!(
                parse(&crate::profile(known::IOS_XE).neighbors()[0], text),
                Err(Unreadable::NotUnderstood(_))
            ),
            "{text}"
        );
    }
    assert_eq!(parse(&crate::profile(known::JUNOS).neighbors()[0], ""), Ok(Vec::new()));
    assert_eq!(parse(&crate::profile(known::LINUX).neighbors()[0], LLDPD_END), Ok(Vec::new()));
}

#[test]
fn no_table_however_mangled_panics() {
    let headers = [
        LLDP.lines().next().unwrap(),
        "Device-ID Local Intrfce Port ID",
        "Port  Neighbor Port ID",
        "Local Interface System Name",
    ];
    let (pieces, mut random) =
        (["é", " ", "  ", "\n", "120", "Gi1", "1/0", "R", "a", ":"], fastrand::Rng::with_seed(4));
    let read = (0..4000).filter(|round| {
        let body: String = (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let text = format!("{}\n{body}", headers[round % 4]);
        _ = parse(&crate::profile(known::IOS).neighbors()[0], &text);
        tables::rows(&text.lines().collect::<Vec<_>>()).is_some_and(|rows| !rows.neighbors.is_empty())
    });
    assert!(read.count() > 100);
}
