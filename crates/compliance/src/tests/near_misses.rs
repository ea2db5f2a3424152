//! A rule that its author may have meant otherwise is never passed.

use super::*;

#[test]
fn a_forbidden_line_that_nearly_fits_is_unknown() {
    let ios = "no ip http server\nip route 10.0.0.0 255.0.0.0 Null0\ninterface Tunnel0\n description no telnet\n no shutdown\n\
        access-list 101 permit ip any any\nrouter bgp 1\n address-family ipv4\n  network 10.0.0.0";
    let route = "`ip route 10.0.0.0 255.0.0.0 Null0`";
    let anywhere = "start the rule with `*` for any place in a line, or with `^` for its start alone";
    let violated = format!("violated: has {route} => no ip route 10.0.0.0 255.0.0.0 Null0");
    assert_results(
        |keys| judged("ios", keys, ios),
        &[
            ("absent: ip route * Null0", &violated),
            ("absent: '* Null0'", &violated),
            ("absent: Null0", &format!("unknown: nothing fits `Null0`, but it has {route}; {anywhere}")),
            (
                "absent: permit ip any any",
                &format!(
                    "unknown: nothing fits `permit ip any any`, but it has `access-list 101 permit ip any any`; {anywhere}"
                ),
            ),
            (
                "absent: ip route * null0",
                &format!("unknown: nothing fits `ip route * null0`, but it has {route}; capitals count"),
            ),
            (
                "absent: ^ip route .* null0",
                &format!("unknown: nothing fits `^ip route .* null0`, but it has {route}; capitals count"),
            ),
            (
                "absent: ip route *Null0",
                &format!(
                    "unknown: nothing fits `ip route *Null0`, but it has {route}; capitals count, and only a `*` by itself fits several words"
                ),
            ),
            (
                "absent: interface Tunnel",
                "unknown: nothing fits `interface Tunnel`, but it has `interface Tunnel0`; end the word with `*` for any number",
            ),
            (
                "within: interface Tunnel\npresent: keepalive",
                "unknown: nothing fits `interface Tunnel`, but it has `interface Tunnel0`; end the word with `*` for any number",
            ),
            (
                "within: address-family\nabsent: network",
                "unknown: nothing fits `address-family`, but it has `address-family ipv4`; `within` takes a deeper block under its heading",
            ),
            (
                "absent: [^Null0, ip http server, telnet, shutdown, interface * shutdown, ^interface .* shutdown]",
                "passed",
            ),
            ("absent: Null0\nexcept: ip route 10.0.0.0", "passed"),
        ],
    );
}

#[test]
fn a_line_may_be_written_with_its_headings_as_ios_xr_takes_it() {
    let xr = "ntp\n server 10.9.0.1\n server 10.9.0.2 prefer\n!\nrouter static\n address-family ipv4 unicast\n  10.0.0.0/8 Null0";
    assert_results(
        |keys| judged("iosxr", keys, xr),
        &[
            ("present: ntp server 10.9.0.1", "passed"),
            ("present: ^ntp server 10", "passed"),
            ("present: ['^(s?ntp|clock) server', '* static * Null0']", "passed"),
            (
                "absent: router static * null0",
                "unknown: nothing fits `router static * null0`, but it has `10.0.0.0/8 Null0`; capitals count",
            ),
            ("present: router static address-family ipv4 unicast 10.0.0.0/8 Null0", "passed"),
            (
                "present: ntp server 10.9.0.3",
                "violated: lacks `server 10.9.0.3` under `ntp` => ntp| server 10.9.0.3",
            ),
            (
                "absent: ntp server 10.9.0.1",
                "violated: has `server 10.9.0.1` under `ntp` => ntp| no server 10.9.0.1",
            ),
            ("absent: ntp server\nexcept: ntp server {{ ntp }}", "passed"),
            (
                "when: ntp server\npresent: ntp source Loopback0",
                "violated: lacks `ntp source Loopback0` (the rule may mean the line to be indented under `ntp`)",
            ),
            (
                "section: ntp server\nexactly: []",
                "unknown: it shows `ntp server` as `ntp > server 10.9.0.1`; name the heading with `within`",
            ),
        ],
    );
}

#[test]
fn each_neighbour_is_judged_by_itself() {
    let each = |more: &str| format!("within: router bgp\neach: neighbor *\nwhen: remote-as\n{more}");
    let ios = "router bgp 1\n neighbor 10.0.0.2 remote-as 2\n neighbor 10.0.0.2 description a\n neighbor 10.0.0.2 shutdown\n \
        neighbor 10.0.0.3 remote-as 3\n address-family ipv4\n  neighbor 10.0.0.3 activate";
    let lacks = "violated: lacks `description *` under `router bgp 1 > neighbor 10.0.0.3`";
    let ambiguous = "unknown: `neighbor * description *` fits some, but not `router bgp 1 > neighbor 10.0.0.3`; to require it of all, use `each`, and if one is enough, a regular expression";
    assert_results(
        |keys| judged("ios", keys, ios),
        &[
            (
                &each("present: description *\nfix: description spare"),
                &format!("{lacks} => router bgp 1| neighbor 10.0.0.3 description spare"),
            ),
            (&each("present: description *\nexcept: neighbor 10.0.0.3"), "passed"),
            (
                &each("unless: shutdown\npresent: log-neighbor-changes"),
                "violated: lacks `log-neighbor-changes` under `router bgp 1 > neighbor 10.0.0.3` (its lines stand in several blocks, and only a `fix` can say where this one goes)",
            ),
            (
                &each("absent: shutdown"),
                "violated: has `shutdown` under `router bgp 1 > neighbor 10.0.0.2` => router bgp 1| no neighbor 10.0.0.2 shutdown",
            ),
            (
                &each("unless: activate\npresent: passive"),
                "violated: lacks `passive` under `router bgp 1 > neighbor 10.0.0.2` => router bgp 1| neighbor 10.0.0.2 passive",
            ),
            (
                &each("absent: activate"),
                "violated: has `activate` under `router bgp 1 > address-family ipv4 > neighbor 10.0.0.3` => router bgp 1| address-family ipv4|  no neighbor 10.0.0.3 activate",
            ),
            ("each: router bgp * neighbor *\npresent: description *\nadvice: b", &format!("{lacks} (b)")),
            (
                "present: router bgp * neighbor * description *",
                &ambiguous.replace("`neighbor * d", "`router bgp * neighbor * d"),
            ),
            ("within: router bgp\npresent: neighbor * description *", ambiguous),
            ("within: router bgp\npresent: neighbor * remote-as *", "passed"),
        ],
    );
    let nxos = "router bgp 1\n  neighbor 10.0.0.2\n    remote-as 2\n    description a\n  neighbor 10.0.0.3\n    remote-as 3";
    assert!(judged("nxos", &each("present: description *"), nxos).starts_with(lacks));
    assert_eq!(judged("nxos", "within: router bgp\npresent: neighbor * description *", nxos), ambiguous);
    let junos = "set protocols bgp group G neighbor 10.0.0.2 description a\nset protocols bgp group G neighbor 10.0.0.3";
    let judged = judged("junos", "within: protocols bgp\neach: neighbor *\npresent: description a", junos);
    assert!(judged.ends_with("=> set protocols bgp group G neighbor 10.0.0.3 description a"), "{judged}");
}

#[test]
fn a_subject_is_told_apart_by_its_vrf_and_keeps_the_rest_of_its_heading() {
    let eos = "ntp server vrf MGMT 10.9.0.1 iburst\nntp server vrf MGMT 10.9.0.2";
    assert!(
        judged("eos", "each: ntp server *\npresent: iburst", eos)
            .ends_with("=> ntp server vrf MGMT 10.9.0.2 iburst")
    );
    assert!(judged("eos", "present: ntp server * iburst", eos).starts_with("unknown"));

    let nxos = "router bgp 1\n  neighbor 10.0.0.2 remote-as 2\n    description a\n  vrf red\n    neighbor 10.0.0.2 remote-as 2\n      bfd";
    assert_eq!(
        judged("nxos", "within: router bgp\neach: neighbor *\nwhen: remote-as\npresent: bfd", nxos),
        "violated: lacks `bfd` under `router bgp 1 > neighbor 10.0.0.2 remote-as 2` => router bgp 1| neighbor 10.0.0.2 remote-as 2|  bfd"
    );
    let ios = "username amy privilege 15 secret 9 $9$abc\nusername bob secret 9 $9$abd";
    assert_eq!(judged("ios", "each: username *\npresent: '* secret *'", ios), "passed");
}

#[test]
fn no_line_is_both_present_and_absent_whatever_the_rule_and_the_configuration() {
    const WORDS: [&str; 10] = ["a", "a", "é", "Bé", "vrf", "no", "10", "interface", "Gi1", "description"];
    let mut random = fastrand::Rng::with_seed(22);
    let mut line = |star: &'static str| {
        let count = random.usize(1..4);
        let words = (0..count).map(|_| WORDS.get(random.usize(..WORDS.len() + 2)).copied().unwrap_or(star));
        (Vec::from_iter(words).join(" "), random.usize(..3))
    };
    let mut found = 0;
    for (_, platform) in (0..400).zip(["ios", "junos"].into_iter().cycle()) {
        let start = |depth| if platform == "junos" { "set ".into() } else { " ".repeat(depth) };
        let text: String =
            (0..25).map(|_| line("a")).map(|(words, depth)| start(depth) + &words + "\n").collect();
        let [scope, wanted] = [line("*").0, line("*").0];
        let scopes = [String::new(), format!("within: '{scope}'"), format!("each: '{scope} *'")];
        for scope in scopes {
            let passes = |key| judged(platform, &format!("{key}: '{wanted}'\n{scope}"), &text) == "passed";
            let (is_present, is_absent) = (passes("present"), passes("absent"));
            assert!(!(is_present && is_absent), "{scope}, {wanted}:\n{text}");
            found += usize::from(is_present);
        }
    }
    assert!(found > 50, "{found}");
}
