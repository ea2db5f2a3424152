//! `get_topology` as a picture: at the shell, for a model, and from a recording.

use std::path::Path;

use netsextant_model::pattern::built_in;
use netsextant_sim::{Network, Os};
use serde_json::json;

use crate::client::handle_in;
use crate::lab::{Lab, closed_port, finish, prints};
use crate::{assert_holds, assert_lacks};

const PATH: &str = "10.40.0.15 10.20.30.7";

#[track_caller]
fn assert_is_an_svg(text: &str) {
    assert!(text.starts_with("<svg ") && text.ends_with("</svg>\n"), "{text}");
    netsextant_model::xml::Element::parse(text, &[]).unwrap_or_else(|_| panic!("{text}"));
}

fn timeless(svg: &str) -> String {
    built_in(r"Read on [-0-9]+ [:0-9]+ UTC").replace_all(svg.trim_end(), "").into_owned()
}

#[test]
fn the_generated_picture_of_the_demo_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/images/demo.svg");
    let ran = finish(Lab::empty().command().env_remove("NETSEXTANT_CONFIG").args([
        "--demo",
        "get-topology",
        "--format",
        "svg",
        "--path",
        PATH,
    ]));
    assert_is_an_svg(&ran.stdout);
    if std::env::var("INSTA_UPDATE").is_ok_and(|it| it == "always") {
        std::fs::write(&path, &ran.stdout).unwrap();
    }
    assert!(
        timeless(&std::fs::read_to_string(&path).unwrap()) == timeless(&ran.stdout),
        "docs/images/demo.svg is stale; run `INSTA_UPDATE=always cargo test --workspace generated`"
    );
    assert_holds(
        &ran.stdout,
        &[">Read on 20", ">path stops: discard<", "core2 drops it, by its static route 10.20.30.0/28"],
    );
    assert_eq!(ran.status, 1);
}

#[test]
fn standard_output_has_only_the_picture_also_from_a_recording() {
    let lab = Lab::of(Network::demo());
    let live = lab.run(&["get-topology", "--format", "svg"]);
    assert_is_an_svg(&live.stdout);
    assert_holds(&live.stdout, &[">1 link down.<", "8 of 8 answered", "class=\"link down\""]);
    assert_holds(&live.stderr, &["8 of 8 answered\n", "down: leaf2 Ethernet2 - spine1 Ethernet1/4"]);
    assert_eq!(live.status, 0);
    let rows = lab.rows("get-topology --format svg");
    assert_eq!(["devices", "links", "failed_links", "folded"].map(|it| &rows[0][it]), [8, 9, 1, 0]);
    assert_eq!((rows.len(), rows[0]["svg"].as_str().map(timeless)), (1, Some(timeless(&live.stdout))));

    finish(lab.command().args(["record", "--target", "all", "--to"]).arg(lab.path("recording")));
    let replayed =
        finish(lab.command().args(["get-topology", "--path", PATH, "--replay"]).arg(lab.path("recording")));
    assert_is_an_svg(&replayed.stdout);
    assert_holds(&replayed.stdout, &[">From a recording of 20", ">1 link down.<", ">path stops: discard<"]);
    assert_holds(&replayed.stderr, &["From a recording of 20"]);
}

#[test]
fn a_device_that_is_unreachable_differs_from_one_that_rejects_the_login() {
    let gone = format!("  gone: {{platform: ios, address: 127.0.0.1, port: {}}}", closed_port());
    let lab =
        Lab::one(Os::Ios, |_| {}).with(&gone).edit(|text| text.replace("password: ", "password: wrong-"));
    let ran = lab.run(&["get-topology", "--format", "svg"]);
    assert_is_an_svg(&ran.stdout);
    assert_holds(&ran.stdout, &["0 of 2 answered", "<title>gone: unreachable", "<title>r1: login rejected"]);
    assert_lacks(&ran.stdout, &["No failed link"]);
    assert_eq!(ran.status, 1);
}

#[test]
fn a_model_gets_the_whole_picture_or_none_of_it() {
    let svg = json!({"format": "svg"});
    let summary = ["8 of 8 answered", "1 link down.", "down: leaf2 Ethernet2", "--format svg > topology.svg"];
    let roomy = Lab::of(Network::demo()).with("limits: {result_tokens: 20000}");
    let text = roomy.client().call("get_topology", svg.clone()).ok();
    assert_holds(&text, &summary);
    assert_is_an_svg(&format!("{}\n", &text[text.find("<svg").unwrap()..]));

    let tight = Lab::of(Network::demo()).with("limits: {result_tokens: 2000}");
    let mut client = tight.client();
    let text = client.call("get_topology", svg).ok();
    assert_holds(&text, &summary);
    assert_holds(&text, &["not shown: the file itself"]);
    assert_lacks(&text, &["<svg", "<g"]);
    let page = client.call("read_result", json!({"handle": handle_in(&text), "offset": 3})).ok();
    assert_holds(&page, &["\n<svg ", "more lines, from offset"]);
    assert_lacks(&page, &["</svg>"]);
}

#[test]
fn a_slip_in_the_path_is_refused_before_any_device_is_asked() {
    let lab = Lab::one(Os::Ios, |_| {});
    let mut client = lab.client();
    for (arguments, words) in [
        (json!({"path": "r1"}), "of the form `START DESTINATION [tcp|udp PORT] [vrf NAME]`"),
        (json!({"path": "r1 to 10.0.0.1"}), "of the form"),
        (json!({"path": "r1 10.0.0.1 tcp ssh"}), "of the form"),
        (json!({"path": "r1 10.0.0.1 tcp 70000"}), "from 1 to 65535"),
        (json!({"path": "r9 10.0.0.1"}), "no device is called `r9`"),
        (json!({"path": "r1 10.0.0.1", "format": "dot"}), "only in the format svg"),
    ] {
        assert_holds(&client.call("get_topology", arguments).error(), &[words]);
    }
    assert_eq!(lab.seen("r1").connections, 0);
}

#[test]
fn a_path_in_a_tunnel_is_marked_on_the_links_beneath_it() {
    let lab = Lab::of(Network::demo());
    let svg = lab.run(&["get-topology", "--path", "10.110.0.11 10.120.0.21 vrf blue"]).stdout;
    assert_holds(&svg, &["<g class=\"device on-path\"><title>gw1:", ">delivered<"]);
    assert_lacks(&svg, &["no link known"]);
}

#[test]
fn a_link_that_only_the_history_knows_is_shown_with_its_age() {
    let network = |neighbors: &str| {
        let mut network = Network::default();
        let heading = "Device ID        Local Intrfce     Holdtme    Capability  Platform  Port ID\n";
        prints(network.add("r1", Os::Ios), "show cdp neighbors", format!("{heading}{neighbors}"));
        network.add("r2", Os::Ios);
        network
    };
    let mut lab =
        Lab::of(network("r2               Gig 0/7           160          S I       WS-C2950  Gig 0/8\n"));
    assert_lacks(&lab.run(&["get-topology"]).stdout, &["no longer heard"]);
    lab.rebuild(network(""), "");
    let words = "no longer heard: r1 GigabitEthernet0/7 - r2 GigabitEthernet0/8 (last heard ";
    assert_holds(&lab.run(&["get-topology"]).stdout, &[words]);
    assert_holds(
        &lab.run(&["get-topology", "--format", "svg"]).stdout,
        &[words, "class=\"link silent\"", " ago<"],
    );
}
