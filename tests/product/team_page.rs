//! What the page is given: readings of devices, and the audit log as calls.

use std::io::{BufRead, BufReader};

use netsextant_sim::Os;
use reqwest::Method;
use serde_json::{Value, json};

use crate::lab::{FOR_EVER, Lab, closed_port, eventually, prints};
use crate::team::{Served, WITH_TOKENS};
use crate::{assert_holds, assert_lacks};

/// The last line, after those of progress.
fn read(served: &Served, path: &str, token: &str, arguments: Value) -> Value {
    serde_json::from_str(served.post(path, token, arguments).text.lines().last().unwrap()).unwrap()
}

fn activity(served: &Served, token: &str, query: Value) -> Value {
    served.post("/api/activity", token, query).json()
}

/// Each as its person and its devices, newest first.
fn calls_in(activity: &Value) -> Vec<String> {
    let mut calls = activity["calls"].as_array().unwrap().clone();
    calls.retain(|call| call["is_match"] == true && call["tool"] == "run_show");
    calls.sort_by_key(|call| std::cmp::Reverse(call["first"].to_string()));
    let line = |call: &Value| {
        let devices = call["devices"].as_object().unwrap().keys().map(String::as_str);
        call["who"].as_str().into_iter().chain(devices).collect::<Vec<_>>().join(" ")
    };
    calls.iter().map(line).collect()
}

fn failures_in(lab: &Lab) -> Vec<Value> {
    let records = lab.run(&["audit", "--json"]).stdout;
    let records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.filter(|it| ["failed", "cancelled"].contains(&it["event"].as_str().unwrap())).collect()
}

#[test]
fn a_reader_gets_the_verdict_that_the_tool_gives_within_its_scope() {
    let lab = Lab::many(3, Os::Ios, |_, _| {})
        .with(&format!("  gone: {{platform: eos, port: {}, password: unused-password}}", closed_port()))
        .with(WITH_TOKENS);
    let (served, token) = (lab.serve_http(), lab.token("amy --scope r1,gone"));
    let answer = read(&served, "/api/health", &token, json!({"target": "all"}))["answer"].take();
    assert_eq!((&answer["coverage"]["answered"], &answer["coverage"]["total"]), (&json!(1), &json!(2)));
    let verdict = answer["verdict"].as_str().unwrap();
    assert_holds(verdict, &["What was not read, above, was not checked."]);
    assert_holds(
        &served.session(Some(&token)).call("check_health", json!({"target": "all"})).ok(),
        &[verdict],
    );
    assert_eq!(
        read(&served, "/api/health", &token, json!({"target": "gone"}))["answer"]["verdict"],
        Value::Null
    );

    let answer =
        read(&served, "/api/timeline", &token, json!({"target": "r1", "since": "3d"}))["answer"].take();
    assert_holds(answer["verdict"].as_str().unwrap(), &["the history does not cover all of this time"]);
    assert_eq!(answer["rows"][0]["device"], "r1");
    for path in ["/api/health", "/api/topology", "/api/timeline"] {
        assert_holds(
            read(&served, path, &token, json!({"target": "r2"}))["error"].as_str().unwrap(),
            &["`r2`"],
        );
    }
    assert_eq!(lab.seen("r2").connections, 0);
    assert_holds(&lab.run(&["audit"]).stdout, &["amy (web) check_health r1 sent", "amy (web) get_timeline"]);

    let printed: Value =
        serde_json::from_str(&lab.run(&["check-health", "--target=r1", "--json"]).stdout).unwrap();
    assert_holds(printed["verdict"].as_str().unwrap(), &["No finding in"]);
}

#[test]
fn the_page_has_no_reading_whose_tool_the_server_lacks_but_an_approvers_picture() {
    let lab = Lab::many(1, Os::Junos, |_, _| {}).with(WITH_TOKENS).with("toolsets: [junos]");
    let (served, reader, approver) = (lab.serve_http(), lab.token("amy"), lab.token("bob --role approve"));
    for (token, panels) in [(&reader, json!([])), (&approver, json!(["topology"]))] {
        assert_eq!(served.get("/api/me", Some(token)).json()["panels"], panels);
        assert_eq!(served.post("/api/timeline", token, json!({"target": "all"})).status, 403);
    }
    assert_eq!(served.post("/api/topology", &reader, json!({"target": "all"})).status, 403);
    assert_eq!(lab.seen("r1").connections, 0);
}

#[test]
fn a_slow_reading_tells_its_progress_and_ends_with_its_token_or_its_reader() {
    let lab = Lab::many(2, Os::Ios, |_, device| {
        if device.name == "r2" {
            device.quirks.login_delay = FOR_EVER;
        }
    });
    let lab = lab.with_defaults("timeout: 300").with(WITH_TOKENS);
    let served = lab.serve_http();
    for (person, cancelled) in [("amy", 1), ("bob", 2)] {
        let request = served.request(Method::POST, "/api/timeline", Some(&lab.token(person)));
        let response = request.body(r#"{"target": "all"}"#).send().unwrap();
        let mut lines = BufReader::new(response).lines().map(Result::unwrap);
        assert!(lines.any(|line| line == r#"{"done":1,"total":2}"#));
        if person == "amy" {
            lab.revoke(person);
            assert_holds(&lines.last().unwrap(), &["the token has ended"]);
        } else {
            drop(lines);
        }
        eventually(|| failures_in(&lab).iter().filter(|it| it["event"] == "cancelled").count() == cancelled);
    }
}

#[test]
fn a_call_is_one_row_that_any_of_its_devices_finds_and_only_an_approver_sees_another_tokens() {
    let lab = Lab::many(4, Os::Ios, |_, _| {}).with(WITH_TOKENS);
    let served = lab.serve_http();
    let [amy, narrow_amy, bob, approver, narrow_approver] =
        ["amy", "amy --scope r1", "bob", "cat --role approve", "dan --role approve --scope r3"]
            .map(|it| lab.token(it));
    let start = activity(&served, &approver, json!({}))["end"].take();
    served.session(Some(&amy)).show("r1,r2,r3", "show version").ok();
    served.session(Some(&bob)).show("r4", "show version").ok();
    served.session(Some(&bob)).show("r2", "reload").error();

    let calls = |token: &str, query: Value| calls_in(&activity(&served, token, query));
    assert_eq!(calls(&approver, json!({})), ["bob", "bob r4", "amy r1 r2 r3"]);
    assert_eq!(calls(&approver, json!({"device": "r3"})), ["amy r1 r2 r3"]);
    assert_eq!(calls(&approver, json!({"device": "r2"})), ["bob", "amy r1 r2 r3"]);
    assert_eq!(calls(&approver, json!({"device": "r*,!r2", "person": "BOB"})), ["bob r4"]);
    assert_eq!(calls(&amy, json!({})), ["amy r1 r2 r3"]);
    assert_eq!(calls(&narrow_approver, json!({})), ["amy r3"]);
    for stretch in [json!("newest"), json!({"after": start})] {
        let said = |token: &str, device: &str| {
            activity(&served, token, json!({"stretch": stretch, "device": device}))
        };
        assert_lacks(&said(&amy, "").to_string(), &["bob", "r4", "cat"]);
        assert_eq!(
            (&said(&narrow_amy, "")["calls"], &said(&narrow_amy, "")["begun"]),
            (&json!([]), &json!([]))
        );
        assert_lacks(&said(&narrow_approver, "").to_string(), &["r1", "r2", "r4", "bob"]);
        let seen = said(&narrow_approver, "");
        assert_eq!(seen["begun"], json!([seen["calls"][0]["id"]]));
        assert_eq!(said(&narrow_approver, "r1"), said(&narrow_approver, "r9"));
    }
}

#[test]
fn a_form_that_has_a_fallback_and_a_probe_for_a_feature_are_no_failures() {
    for lab in Os::ALL.map(|os| Lab::one(os, |_| {})).into_iter().chain([Lab::eapi(1, |_, _| {})]) {
        for line in ["check-health --target=r1", "get-timeline --target=r1", "get-topology"] {
            assert_holds(&lab.run(&Vec::from_iter(line.split(' '))).stdout, &["1 of 1 answered"]);
        }
        let real: Vec<Value> = failures_in(&lab).into_iter().filter(|it| it["harmless"] != true).collect();
        assert_eq!(real, [] as [Value; 0]);
        assert_lacks(&lab.run(&["audit"]).stdout, &[" failed", " cancelled"]);
    }
}

#[test]
fn a_refusal_that_costs_the_answer_something_is_a_failure() {
    let lab =
        Lab::one(Os::Nxos, |device| prints(device, "show interface", "% Permission denied for the role\n"));
    assert_holds(&lab.run(&["get-state", "--target=r1", "--table=interfaces"]).stdout, &["0 of 1 answered"]);
    lab.run(&["run-show", "--target=r1", "--commands=show version | json"]);
    assert_holds(
        &lab.run(&["audit"]).stdout,
        &[
            "get_state r1 did without `show interface | json`: % Invalid command",
            "get_state r1 failed `show interface`: % Permission denied",
            "run_show r1 failed `show version | json`: % Invalid command",
        ],
    );
    let failures = failures_in(&lab);
    assert_eq!(
        Vec::from_iter(failures.iter().map(|it| it.get("harmless"))),
        [Some(&json!(true)), None, None]
    );
}

#[test]
fn a_reply_that_was_not_understood_and_a_call_that_was_refused_are_on_record() {
    let lab = Lab::one(Os::Ios, |device| prints(device, "show interfaces", "no such form\n"));
    assert_holds(&lab.run(&["get-state", "--target=r1", "--table=interfaces"]).stdout, &["0 of 1 answered"]);
    lab.run(&["run-show", "--target=nowhere", "--commands=show clock"]);
    lab.run(&["search-config", "--target=r1", "--pattern=hunter2("]);
    let audit = lab.run(&["audit"]).stdout;
    assert_holds(
        &audit,
        &["get_state r1 failed", "not understood", "its target is not valid", "its pattern is not valid"],
    );
    assert_lacks(&audit, &["hunter2"]);
}

#[test]
fn a_real_refusal_among_commands_that_were_sent_together_is_recorded_once() {
    let lab =
        Lab::eapi(1, |_, device| prints(device, "show interfaces", "% Authorization denied for command"));
    assert_holds(&lab.run(&["check-health", "--target=r1"]).stdout, &["1 in part"]);
    let audit = lab.run(&["audit"]).stdout;
    assert_holds(&audit, &["as one of", "did without `show interfaces | json`", "failed `show interfaces`"]);
    for command in ["`show interfaces`", "`show interfaces | json`"] {
        let count = |event: &str| audit.matches(&format!("r1 {event} {command}")).count();
        assert_eq!(count("sent"), count("failed") + count("did without"), "{audit}");
    }
}
