//! NetBox when it fails, is old, or stands behind a proxy. tests/peers has the real one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use netsextant_sim::Os;
use serde_json::{Value, json};

use crate::client::Client;
use crate::lab::{Lab, closed_port, eventually, finish};
use crate::mock_netbox::{Asked, Mock, Said};
use crate::{assert_holds, assert_lacks};

const TOKEN: &str = "0123456789abcdef0123456789abcdef01234567";

fn drop_in(lab: &Lab, url: &str, timeout: &str) -> Client {
    let mut command = lab.command();
    command
        .args(["netbox", "--stdio"])
        .env("NETBOX_URL", url)
        .env("NETBOX_TOKEN", TOKEN)
        .env("NETBOX_TIMEOUT", timeout);
    Client::of(command, "2025-11-25")
}

fn five_tools() -> [(&'static str, Value); 5] {
    [
        ("list_prefixes", json!({})),
        ("prefix_report", json!({"prefix": "10.1.1.0/24"})),
        ("find_ip", json!({"query": "10.1.1.1"})),
        ("subnet_contents", json!({"prefix": "10.1.1.0/24"})),
        ("list_vlans", json!({})),
    ]
}

fn vlans(count: usize) -> Vec<Value> {
    (1..=count).map(|vid| json!({"id": vid, "vid": vid, "name": format!("v{vid}"), "site": null})).collect()
}

#[test]
fn each_tool_has_the_right_sentence_for_each_failure() {
    let forbidden = Mock::start(|_| Said::json(403, &json!({"detail": "You do not have permission."})));
    let broken = Mock::start(|_| Said::Reply(500, String::new(), "<html>Traceback".into()));
    let stalled = Mock::start(|_| Said::Nothing);
    let portal = Mock::start(|_| Said::Reply(200, String::new(), "<!DOCTYPE html><title>Sign in".into()));
    let refused = format!("http://127.0.0.1:{}", closed_port());
    let html =
        "answered with an HTML page, not with its API's JSON. Check the URL, and any login page before it.";
    let failures = [
        (&forbidden.url, "20", "NetBox rejected the token (401/403). Check NETBOX_TOKEN. NetBox said: You do not have permission.".into()),
        (&broken.url, "20", "NetBox returned HTTP 500 for this query.".into()),
        (&refused, "20", format!("NetBox is unreachable at {refused} (Connection refused).")),
        (&stalled.url, "0.2", "NetBox did not answer within 0.2s.".into()),
        (&portal.url, "20", format!("NetBox at {} {html}", portal.url)),
    ];
    let (lab, mut cases) = (Lab::empty(), 0);
    for (url, timeout, sentence) in failures {
        let mut client = drop_in(&lab, &format!("{url}//"), timeout);
        for (tool, arguments) in five_tools() {
            let answer = client.call(tool, arguments);
            assert_eq!(answer.structured, json!({"result": sentence}), "{tool}");
            assert_eq!(answer.ok(), sentence, "{tool}");
            cases += 1;
        }
    }
    assert_eq!(cases, 25);
    assert_eq!(broken.asked().len(), 5);
}

#[test]
fn odd_json_and_bad_input_are_errors_and_never_an_empty_answer() {
    let lab = Lab::empty();
    let prefix = [json!({"id": 1, "prefix": "10.1.1.0/24"})];
    let mock = Mock::start(move |asked| match &*asked.path {
        "/api/ipam/prefixes/" if asked.parameter("prefix").is_some() => asked.page(&prefix, 50, ""),
        "/api/ipam/prefixes/1/available-ips/" => Said::json(200, &json!({"detail": "none"})),
        "/api/ipam/vlans/" => asked.page(&[json!({"vid": "x"})], 50, ""),
        _ => asked.page(&[], 50, ""),
    });
    let mut client = drop_in(&lab, &mock.url, "20");
    assert_eq!(client.tool_names(), five_tools().map(|(name, _)| name));
    assert_holds(
        &client.call("prefix_report", json!({"prefix": "10.1.1.9/24"})).ok(),
        &["JSON of another shape"],
    );
    assert_holds(&client.call("list_vlans", json!({})).ok(), &["JSON of another shape"]);
    assert_eq!(client.call("list_prefixes", json!({})).ok(), "No prefixes documented.");
    let before = mock.asked().len();
    for prefix in ["banana", "10.1.1.0", "10.1.1.0/33", "10.1.1.0/24&limit=1"] {
        assert_holds(
            &client.call("subnet_contents", json!({"prefix": prefix})).error(),
            &["is not a prefix"],
        );
        client.call("prefix_report", json!({"prefix": prefix})).error();
    }
    for query in ["", "  "] {
        client.call("find_ip", json!({"query": query})).error();
    }
    assert_eq!(mock.asked().len(), before);
    assert_eq!(client.call("find_ip", json!({"query": "a&limit=0#"})).ok(), "Nothing matches 'a&limit=0#'.");
    assert_eq!(mock.asked()[before].parameter("q"), Some("a%26limit%3D0%23"));
}

#[test]
fn pages_of_any_size_are_read_from_the_configured_url_only() {
    let elsewhere = Mock::start(|_| Said::Nothing);
    let (next, all) = (format!("{}/api/ipam/vlans/?offset=7", elsewhere.url), vlans(100));
    let to = format!("Location: {next}\r\n");
    let mock = Mock::start(move |asked| match &*asked.path {
        // One page comes short, as when a row can't be shown.
        "/nb/api/ipam/vlans/" => {
            asked.page(&all, if asked.parameter("offset") == Some("21") { 3 } else { 7 }, &next)
        }
        _ => Said::Reply(302, to.clone(), String::new()),
    });
    let lab = Lab::empty();
    let mut client = drop_in(&lab, &format!("{}/nb/api/", mock.url), "20");
    let expected: Vec<String> = (1..=100).map(|vid| format!("VLAN{vid} v{vid}")).collect();
    assert_eq!(client.call("list_vlans", json!({})).ok(), expected.join("\n"));
    assert_holds(
        &client.call("list_prefixes", json!({})).ok(),
        &["HTTP 302", "It redirects to", &elsewhere.url],
    );
    assert!(elsewhere.asked().is_empty());
    assert!(
        mock.asked()
            .iter()
            .all(|asked| asked.method == "GET" && asked.authorization == format!("Token {TOKEN}"))
    );
}

/// The report on `prefix`, whose token may view `children` and no address. NetBox lists `free` as its free
/// addresses, and `gaps` as the room between all its children.
fn report(prefix: Value, children: &[&str], gaps: &[&str], free: Vec<String>) -> String {
    let prefixes = |all: &[&str]| -> Vec<Value> {
        all.iter().zip(2..).map(|(prefix, id)| json!({"id": id, "prefix": prefix})).collect()
    };
    let (children, gaps, asked_for) = (prefixes(children), prefixes(gaps), prefix["prefix"].clone());
    let mock = Mock::start(move |asked| match &*asked.path {
        "/api/ipam/prefixes/" if asked.parameter("within").is_some() => asked.page(&children, 1000, ""),
        "/api/ipam/prefixes/" => asked.page(std::slice::from_ref(&prefix), 1000, ""),
        "/api/ipam/prefixes/1/available-prefixes/" => Said::json(200, &json!(gaps)),
        "/api/ipam/prefixes/1/available-ips/" => {
            let limit = asked.parameter("limit").unwrap().parse::<usize>().unwrap().min(1000);
            Said::json(200, &free.iter().take(limit).map(|it| json!({"address": it})).collect())
        }
        _ => asked.page(&[], 1000, ""),
    });
    let lab = Lab::empty();
    drop_in(&lab, &mock.url, "20").call("prefix_report", json!({"prefix": asked_for})).ok()
}

#[test]
fn no_address_is_offered_that_netbox_does_not_list_as_free() {
    // 10.4.8.0 to 10.4.8.99 are taken, by records that the token may not view.
    let free = (1..2048).chain(2148..4000).map(|at| format!("10.4.{}.{}/16", at / 256, at % 256));
    let text = report(json!({"id": 1, "prefix": "10.4.0.0/16"}), &["10.4.0.0/21"], &[], free.collect());
    assert_holds(&text, &["First free IPs: not determined", "ends at 10.4.3.232"]);
    assert_lacks(&text, &["10.4.8."]);

    // So is all that follows 10.1.1.130.
    let free = (1..=130).map(|at| format!("10.1.1.{at}/24"));
    let text = report(json!({"id": 1, "prefix": "10.1.1.0/24"}), &["10.1.1.0/25"], &[], free.collect());
    assert_holds(&text, &["First free IPs: 10.1.1.128, 10.1.1.129, 10.1.1.130\n"]);
}

#[test]
fn no_address_is_offered_from_a_child_prefix_that_the_token_may_not_view() {
    let free = || (1..=254).map(|at| format!("10.1.1.{at}/24")).collect();
    let prefix = json!({"id": 1, "prefix": "10.1.1.0/24", "children": 2});
    let text = report(prefix.clone(), &[], &["10.1.1.64/31", "10.1.1.252/30"], free());
    let offered = "First free IPs: 10.1.1.64, 10.1.1.65, 10.1.1.252, 10.1.1.253, 10.1.1.254\n";
    assert_holds(&text, &[offered, "child prefixes (2)"]);
    assert_lacks(&text, &["ends at"]);
    assert_holds(&report(prefix, &[], &[], free()), &["First free IPs: none available"]);
}

/// A page as NetBox gives it where rows tie: unless the order ends in `id`, they fall anew for each page.
fn page_with_ties(asked: &Asked, rows: &[Value]) -> Said {
    let is_total = asked.parameter("ordering").is_some_and(|it| it == "id" || it.ends_with("%2Cid"));
    let mut rows = rows.to_vec();
    if !is_total && asked.parameter("offset").is_some() {
        rows.swap(9, 10);
    }
    asked.page(&rows, 10, "")
}

#[test]
fn no_row_is_skipped_where_rows_tie_in_netboxs_own_order() {
    let row = |id| {
        let name = format!("row{id}x");
        json!({"id": id, "prefix": "10.1.1.0/24", "address": "10.1.1.1/24", "description": name,
            "name": name, "object_repr": name})
    };
    let rows: Vec<Value> = (1..=20).map(row).collect();
    let mock = Mock::start(move |asked| match &*asked.path {
        "/api/" => Said::json(200, &json!({"dcim": ""})),
        "/api/dcim/" => Said::json(200, &json!({"racks": ""})),
        _ => page_with_ties(asked, &rows),
    });
    let lab = Lab::empty().with(&format!("netbox: {{url: '{}', token: {TOKEN}}}", mock.url));
    let mut client = lab.client();
    for (tool, arguments) in [
        ("list_prefixes", json!({})),
        ("subnet_contents", json!({"prefix": "10.1.1.0/24"})),
        ("find_ip", json!({"query": "row"})),
        ("netbox_query", json!({"object_type": "dcim.rack", "fields": ["name"]})),
        ("netbox_changes", json!({})),
    ] {
        let text = client.call(tool, arguments).ok();
        assert!((1..=20).all(|id| text.matches(&format!("row{id}x")).count() == 1), "{tool}: {text}");
    }
}

#[test]
fn a_part_of_a_subnet_is_in_numeric_order_whatever_the_masks() {
    // As NetBox orders by `address`: the longer mask last.
    let addresses = ["10.1.1.2/24", "10.1.1.3/24", "10.1.1.4/24", "10.1.1.1/32"];
    let rows: Vec<Value> =
        addresses.iter().zip(1..).map(|(it, id)| json!({"id": id, "address": it})).collect();
    let mock = Mock::start(move |asked| match asked.parameter("mask_length") {
        Some("24") => asked.page(&rows[..3], 10, ""),
        Some(_) => asked.page(&rows[3..], 10, ""),
        None => asked.page(&rows, 10, ""),
    });
    let lab = Lab::empty();
    let arguments = json!({"prefix": "10.1.1.0/24", "offset": 2});
    let text = drop_in(&lab, &mock.url, "20").call("subnet_contents", arguments).ok();
    assert!(text.ends_with("the last.\n10.1.1.3 |  | \n10.1.1.4 |  | "), "{text}");
}

#[test]
fn a_list_that_changes_between_pages_says_so() {
    let mock = Mock::start(|asked| {
        asked.page(&vlans(if asked.parameter("offset").is_none() { 20 } else { 21 }), 10, "")
    });
    let lab = Lab::empty();
    assert!(
        drop_in(&lab, &mock.url, "20")
            .call("list_vlans", json!({}))
            .ok()
            .starts_with("NetBox changed while it was read")
    );
}

#[test]
fn a_busy_netbox_is_asked_again_but_not_for_ever() {
    let tries = AtomicUsize::new(0);
    let mock = Mock::start(move |asked| match (&*asked.path, tries.fetch_add(1, SeqCst)) {
        ("/api/ipam/vlans/", number @ 0..=2) => {
            Said::Reply([429, 502, 504][number], String::new(), String::new())
        }
        ("/api/ipam/vlans/", _) => asked.page(&vlans(1), 50, ""),
        ("/api/ipam/prefixes/", _) => Said::Reply(503, String::new(), String::new()),
        _ => Said::Reply(429, "Retry-After: 600\r\n".into(), String::new()),
    });
    let lab = Lab::empty();
    let mut client = drop_in(&lab, &mock.url, "20");
    assert_eq!(client.call("list_vlans", json!({})).ok(), "VLAN1 v1");
    assert_eq!(client.call("list_prefixes", json!({})).ok(), "NetBox returned HTTP 503 for this query.");
    assert_eq!(
        client.call("find_ip", json!({"query": "a"})).ok(),
        "NetBox returned HTTP 429 for this query."
    );
    assert_eq!(mock.asked().len(), 4 + 4 + 1);
}

#[test]
fn before_4_1_the_changelog_is_elsewhere_and_fields_is_ignored() {
    let change = [json!({
        "id": 1, "url": "", "time": "2026-01-02T03:04:05.678+01:00", "user_name": "amy", "user": {"id": 1},
        "action": {"value": "update", "label": "Updated"}, "changed_object_type": "dcim.device", "object_repr": "r1",
        "prechange_data": {"status": "active", "name": "r1"}, "postchange_data": {"status": "offline", "name": "r1"},
    })];
    let mock = Mock::start(move |asked| match &*asked.path {
        "/api/extras/object-changes/" => asked.page(&change, 50, ""),
        _ => Said::Reply(404, String::new(), "<html>".into()),
    });
    let lab = Lab::empty().with(&format!("netbox: {{url: '{}', token: {TOKEN}}}", mock.url));
    let text = lab.client().call("netbox_changes", json!({})).ok();
    assert!(
        text.ends_with("\n2026-01-02 02:04:05 | amy | update | dcim.device | r1 | status: active -> offline"),
        "{text}"
    );
}

#[test]
fn the_server_starts_without_netbox_says_what_is_missing_and_catches_up() {
    let is_up = Arc::new(AtomicBool::new(false));
    let device = [
        json!({"id": 1, "name": "r2", "site": {"slug": "lon1"}, "role": {"slug": "leaf"}, "platform": {"slug": "eos"}}),
    ];
    let mock = Mock::start({
        let is_up = is_up.clone();
        move |asked| {
            if is_up.load(SeqCst) { asked.page(&device, 50, "") } else { Said::json(500, &json!({})) }
        }
    });
    let lab = Lab::one(Os::Ios, |_| {})
        .with(&format!("sources: [netbox: {{}}]\nnetbox: {{url: '{}', token: {TOKEN}}}", mock.url));
    let missing = "NetBox's devices are not in the inventory. NetBox returned HTTP 500";
    let client = std::cell::RefCell::new(lab.client());
    let call = |tool, arguments| client.borrow_mut().call(tool, arguments);
    let show = |target| call("run_show", json!({"target": target, "commands": ["sh ver"]}));
    assert!(show("all").ok().starts_with(&format!("1 of 1 answered; there may be more: {missing}")));
    assert!(show("r1").ok().starts_with("1 of 1 answered\n"));
    assert_holds(&show("leaf").error(), &["no device or group is called `leaf`", missing]);
    assert_holds(&call("list_devices", json!({})).ok(), &[missing]);
    let doctor = lab.run(&["doctor"]);
    assert_holds(&doctor.stdout, &["NetBox: FAIL", missing, "ok   r1"]);
    assert_eq!([doctor.status, lab.run(&["list-devices"]).status], [1, 1]);

    is_up.store(true, SeqCst);
    eventually(|| {
        call("list_devices", json!({})).ok().contains("r2     eos      read  leaf,lon1,platform_eos")
    });
    assert!(!call("list_devices", json!({})).ok().contains(missing));
    assert_holds(&client.into_inner().end(), &[missing]);
}

#[test]
fn a_wrong_environment_exits_with_1_and_quotes_no_token() {
    let lab = Lab::empty();
    let start = |variables: &[(&str, &str)]| {
        let ran = finish(lab.command().arg("netbox").envs(variables.iter().copied()));
        assert!(ran.status == 1 && !ran.stderr.contains(TOKEN), "{}", ran.stderr);
        ran.stderr
    };
    assert_eq!(start(&[]), "NETBOX_TOKEN is required. Create a read-only token in NetBox.\n");
    assert_holds(&start(&[("NETBOX_TOKEN", &format!("{TOKEN} {TOKEN}"))]), &["NETBOX_TOKEN holds a space"]);
    for (name, value) in [("NETBOX_URL", "netbox.test"), ("NETBOX_TIMEOUT", "soon"), ("PORT", "70000")] {
        assert_holds(&start(&[("NETBOX_TOKEN", TOKEN), (name, value)]), &[name]);
    }
}
