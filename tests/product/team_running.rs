//! Limits, fairness, reloading and stopping. TLS, a proxy and the page are in `tests/peers`.

use std::time::Duration;

use netsextant_sim::{Os, Script, Trap};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::firewall::{APPLY, ARMING, LINE, id_in};
use crate::lab::{FOR_EVER, Lab, closed_port, eventually, prints, script};
use crate::team::{WITH_TOKENS, send};
use crate::{assert_holds, assert_lacks};

#[test]
fn size_and_rate_are_limited_for_each_person() {
    let lab =
        Lab::one(Os::Ios, |_| {}).with(WITH_TOKENS).with("limits: {request_kib: 4, requests_per_minute: 5}");
    let served = lab.serve_http();
    let [first, second, bob] = ["amy", "amy", "bob"].map(|person| lab.token(person));
    let large = json!({"target": "r".repeat(5000)});
    assert_eq!(served.session(Some(&first)).try_call("list_devices", large.clone()).status, 413);
    let of_no_stated_size = reqwest::blocking::Body::new(std::io::Cursor::new(large.to_string()));
    assert_eq!(send(served.request(Method::POST, "/mcp", Some(&first)).body(of_no_stated_size)).status, 413);
    let ask = |token: &str| served.session(Some(token)).try_call("list_devices", json!({}));
    let refused = (0..20).map(|_| ask(&first)).find(|said| said.status != 200).unwrap();
    assert!(refused.status == 429 && refused.headers.contains_key("retry-after"), "{}", refused.text);
    assert!((0..3).any(|_| ask(&second).status == 429));
    assert_eq!(ask(&bob).status, 200);
    let metrics = served.get("/metrics", Some(&bob)).text;
    assert_holds(
        &metrics,
        &[
            r#"netsextant_http_requests_total{route="/mcp",status="413"} 2"#,
            r#"netsextant_devices{state="usable"} 1"#,
        ],
    );
}

#[test]
fn one_persons_stalled_work_leaves_room_for_the_others() {
    let lab = Lab::many(9, Os::Ios, |_, device| script(device, "show slow", Script::Pause("", FOR_EVER, "")));
    let lab = lab
        .with_defaults("timeout: 3600")
        .with(WITH_TOKENS)
        .with("limits: {device_sessions: 4, call_seconds: 3}");
    let served = lab.serve_http();
    let [amy, bob] = ["amy", "bob"].map(|person| served.session(Some(&lab.token(person))));
    assert_holds(&amy.show("all,!r9", "show slow").text, &["still working"]);
    let stalled = || (1..=8).map(|number| lab.count(&format!("r{number}"), "show slow")).sum::<usize>();
    eventually(|| stalled() == 2);
    eventually(|| bob.show("r9", "show version").text.starts_with("1 of 1 answered"));
    assert_eq!(stalled(), 2);
}

#[test]
fn people_take_turns_at_a_device() {
    let lab = Lab::trusting_firewall(|_| {})
        .with(WITH_TOKENS)
        .with("limits: {calls_per_person: 5, call_seconds: 600}");
    let served = lab.serve_http();
    let [amy, bob] = ["amy", "bob"].map(|person| served.session(Some(&lab.token(person))));
    let called = || {
        lab.read("state/audit.jsonl").matches(r#""client":"tester""#).count()
            - lab.read("state/audit.jsonl").matches(r#""device":"r1""#).count()
    };
    lab.database().set_trap("alarm", 0, Trap::HoldBefore);
    std::thread::scope(|scope| {
        (0..7).for_each(|_| drop(scope.spawn(|| amy.call("get_alarms", json!({"device": "r1"})).ok())));
        let running = |count| {
            served.get("/metrics", bob.token.as_deref()).text.contains(&format!("tool_calls_running {count}"))
        };
        eventually(|| lab.database().is_holding && called() == 5 && running(7));
        scope.spawn(|| bob.call("get_ike_sas", json!({"device": "r1"})).ok());
        eventually(|| called() == 6);
        // Its record is written just before it joins the queue.
        std::thread::sleep(Duration::from_millis(300));
        lab.release();
    });
    let log = lab.read("state/audit.jsonl");
    let order: Vec<bool> =
        log.lines().filter(|it| it.contains(r#""event":"answered""#)).map(|it| it.contains("bob")).collect();
    assert!(
        order.len() >= 8 && order.iter().position(|is_bob| *is_bob) <= Some(order.len() / 7),
        "{order:?}"
    );
}

#[test]
fn a_tokens_oldest_session_makes_room_for_a_new_one() {
    let lab = Lab::one(Os::Ios, |_| {}).with(WITH_TOKENS);
    let (served, token) = (lab.serve_http(), lab.token("amy"));
    let [used, idle] = [(); 2].map(|()| served.legacy_session(Some(&token)));
    for _ in 0..70 {
        served.legacy_session(Some(&token));
        assert_eq!(used.ask("ping", json!({})).status, 200);
    }
    assert_eq!(idle.ask("ping", json!({})).status, 404);
    assert_holds(&served.get("/metrics", Some(&token)).text, &["netsextant_legacy_mcp_sessions 64"]);
}

#[test]
fn a_reload_reaches_open_sessions_and_a_bad_file_changes_nothing() {
    let lab =
        Lab::many(2, Os::Ios, |number, device| device.groups = vec![format!("g{number}")]).with(WITH_TOKENS);
    let (served, good) = (lab.serve_http(), lab.read("netsextant.yaml"));
    let (token, all_but) = (lab.token("amy --scope g1"), lab.token("bob --scope all,!g2"));
    let session = served.legacy_session(Some(&token));
    let netbox = format!(
        "netbox: {{url: 'http://127.0.0.1:{}', token: unused-token}}\nsources: [{{netbox: {{}}}}]",
        closed_port()
    );
    for (bad, cause) in [
        (format!("{good}limts: {{}}"), "did you mean `limits`"),
        (good.replace(WITH_TOKENS, ""), "would turn authentication off"),
        (good.replace("tokens}", "tokens, tls: {certificate: a.pem, key: a.pem}}"), "a.pem can't be read"),
        (format!("{good}{netbox}"), "NetBox"),
    ] {
        lab.write("netsextant.yaml", &bad);
        assert_holds(&served.reload(), &["the old configuration stays", cause]);
        assert_holds(&session.show("all", "show version").ok(), &["1 of 1 answered"]);
        assert_holds(&served.get("/metrics", Some(&token)).text, &["last_reload_successful 0"]);
    }
    lab.write("netsextant.yaml", &good.replace("\"g2\"", "\"g1\""));
    assert_holds(&served.reload(), &["reloaded, with 2 devices"]);
    eventually(|| lab.seen("r1").open_sessions == 0);
    assert_holds(&session.show("all", "show version").ok(), &["2 of 2 answered"]);
    assert_holds(&served.get("/metrics", Some(&token)).text, &["last_reload_successful 1"]);
    assert_holds(
        &served.session(Some(&all_but)).show("r2", "show version").error(),
        &["no device or group is called `r2`", "a name in it has left the inventory"],
    );
}

#[test]
fn a_reload_that_turns_authentication_on_ends_the_open_door() {
    let lab = Lab::one(Os::Ios, |_| {});
    let served = lab.serve_http();
    let session = served.legacy_session(None);
    let stream = session.request(Method::GET).send().unwrap();
    let _lab = lab.with(WITH_TOKENS);
    served.reload();
    assert_eq!(session.try_call("list_devices", json!({})).status, 401);
    stream.text().unwrap();
}

#[test]
fn a_stop_sees_an_armed_change_through_and_starts_nothing() {
    let lab = Lab::trusting_firewall(|_| {}).with(WITH_TOKENS);
    let served = lab.serve_http();
    let session = served.legacy_session(Some(&lab.token("amy --role change")));
    let id = id_in(&session.call("preview_config_change", json!({"device": "r1", "commands": [LINE]})).ok());
    lab.database().set_trap(ARMING, 0, Trap::HoldAfter);
    std::thread::scope(|scope| {
        let apply = scope.spawn(|| session.call(APPLY, json!({"preview_id": id})));
        eventually(|| lab.database().is_holding);
        assert_eq!(served.get("/healthz", None).status, 200);
        served.signal(Signal::TERM);
        served.remark(&format!("stopping once {id} has ended"));
        assert_eq!(served.get("/healthz", None).status, 503);
        assert_holds(&session.show("r1", "show version").error(), &["the server is stopping"]);
        assert_holds(&session.call("get_change", json!({})).ok(), &["is arming"]);
        lab.release();
        assert_holds(&apply.join().unwrap().ok(), &["is confirmed"]);
    });
    eventually(|| served.exit_status() == Some(0));
    assert!(lab.database().has(LINE) && lab.database().due.is_none());
}

#[test]
fn a_second_signal_stops_it_at_once_and_the_worker_goes_on() {
    let lab = Lab::trusting_firewall(|_| {}).with("limits: {call_seconds: 2}");
    let served = lab.serve_http();
    let id = lab.client().preview(&[LINE]);
    lab.database().set_trap(ARMING, 0, Trap::HoldAfter);
    served.session(None).call(APPLY, json!({"preview_id": id}));
    eventually(|| lab.database().is_holding);
    served.signal(Signal::INT);
    served.remark("stopping once");
    assert_eq!(served.exit_status(), None);
    served.signal(Signal::INT);
    eventually(|| served.exit_status() == Some(0));
    lab.release();
    eventually(|| lab.has_audited("is confirmed"));
}

#[test]
fn health_fails_while_nothing_can_be_audited() {
    let lab = Lab::one(Os::Ios, |_| {});
    let served = lab.serve_http();
    std::fs::create_dir(lab.path("state/audit.jsonl")).unwrap();
    assert_holds(&served.get("/healthz", None).text, &["the audit log can't be written"]);
    std::fs::remove_dir(lab.path("state/audit.jsonl")).unwrap();
    assert_eq!(served.get("/healthz", None).text, "ok\n");
}

#[test]
fn the_audit_log_and_the_snapshots_keep_to_their_room() {
    let lab = Lab::one(Os::Ios, |device| {
        prints(
            device,
            "show running-config",
            format!("hostname r1\n{}end\n", "ip domain list example.net\n".repeat(50_000)),
        );
    });
    let lab = lab.with("limits: {audit_mib: 1, snapshots_mib: 1}");
    let mut client = lab.client();
    client.call("take_snapshot", json!({"target": "r1", "name": "first"})).ok();
    assert_holds(
        &client.call("take_snapshot", json!({"target": "r1", "name": "second"})).error(),
        &["limits.snapshots_mib"],
    );
    (0..2000).for_each(|number| {
        drop(client.call("list_devices", json!({"target": format!("n{number}-{}", "x".repeat(550))})))
    });
    let is_audit = |path: &std::path::PathBuf| path.extension().is_some_and(|it| it == "jsonl");
    let bytes: u64 =
        lab.state_files().into_iter().filter(is_audit).map(|it| it.metadata().unwrap().len()).sum();
    assert!((800 << 10..=1 << 20).contains(&bytes), "{bytes}");
    let log = lab.run(&["audit"]).stdout;
    assert_holds(&log, &["n1000-", "n1999-"]);
    assert_lacks(&log, &["n1-"]);
}

#[test]
fn an_eos_tools_coded_error_is_counted_as_one() {
    let lab = Lab::one(Os::Eos, |_| {}).with("toolsets: [eos]").with(WITH_TOKENS);
    let (served, token) = (lab.serve_http(), lab.token("amy"));
    served.session(Some(&token)).call("eos_get_facts", json!({"target": "r9"})).error();
    assert_holds(
        &served.get("/metrics", Some(&token)).text,
        &[r#"{tool="eos_get_facts",outcome="error"} 1"#],
    );
}
