//! The whole questions that a client asks between its commands, each with words that its answer must have.

use std::ops::Range;

use serde_json::{Value, json};

use crate::fleet;

pub struct Question {
    pub tool: &'static str,
    pub arguments: Value,
    pub words: Vec<String>,
}

pub fn one_about(pod: Range<usize>, random: &mut fastrand::Rng) -> Question {
    let switches = pod.filter_map(|device| Some((fleet::name(device), fleet::host(device)?)));
    let [(near, source), (far, destination)] =
        <[_; 2]>::try_from(random.choose_multiple(switches, 2)).unwrap();
    let one = "1 of 1 answered".to_owned();
    let (tool, arguments, words) = match random.u8(..7) {
        0 => {
            let ends = json!({"start": source.to_string(), "destination": destination.to_string()});
            ("trace_path", ends, vec![format!("to {destination}: delivered"), near, far])
        }
        1 => ("locate", json!({"address": source.to_string()}), vec![format!("{near} "), "VLAN 10".into()]),
        2 => ("check_health", json!({"target": near}), vec![one, "No finding".into()]),
        3 => (
            "get_timeline",
            json!({"target": near, "since": "2d"}),
            vec![one, format!("{near} configured by ops")],
        ),
        4 => (
            "get_state",
            json!({"target": "all", "table": "arp", "match": r"\.7$"}),
            vec!["100 of 100 answered".into(), format!("{source} ")],
        ),
        5 => (
            "get_state",
            json!({"target": near, "table": "addresses", "at": "1s"}),
            vec!["From the history".into()],
        ),
        _ => ("search_config", json!({"target": near, "pattern": "10.9.0.1"}), vec![one, "10.9.0.1".into()]),
    };
    Question { tool, arguments, words }
}
