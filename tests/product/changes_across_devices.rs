//! One change on several devices, and the check of the network around it.

use netsextant_sim::{Script, Trap};
use serde_json::json;

use crate::assert_holds;
use crate::changing::{EAPI, EOS, IOS, IOS_XR, JUNOS, NTP};
use crate::client::Client;
use crate::firewall::APPLY;
use crate::lab::{Lab, eventually, prints, script};

const DEVICES: [&str; 3] = ["r1", "r2", "r3"];

fn three_vendors() -> Lab {
    Lab::row([&JUNOS, &EAPI, &IOS_XR], |_| {})
}

fn preview_on_all(client: &mut Client, last: &[&str]) -> String {
    let id = client.preview(JUNOS.harmless);
    let id = client.preview_on("r2", EOS.harmless, json!({"add_to": id}));
    client.preview_on("r3", last, json!({"add_to": id}))
}

fn changed(lab: &Lab) -> [bool; 3] {
    assert!(DEVICES.iter().all(|device| !lab.has_timer(device)));
    DEVICES.map(|device| lab.running(device).contains(NTP))
}

#[test]
fn one_approval_covers_them_all_and_the_canary_is_checked_before_the_rest_are_touched() {
    let lab = three_vendors().edit(|text| text.replace("approval: client", "approval: ask"));
    let mut client = crate::approval::asking_client(&lab);
    let id = client.preview_on("r1", JUNOS.harmless, json!({"expect_loss": ["r2 route 10.1.0.0/24"]}));
    let id = client.preview_on("r2", EOS.harmless, json!({"add_to": id}));
    let id =
        client.preview_on("r3", IOS_XR.harmless, json!({"add_to": id, "expect_loss": ["r3 link Te0/0/0/9"]}));
    let call = client.begin(APPLY, json!({"preview_id": id}));
    let question = crate::approval::answer(&mut client, crate::approval::yes());
    assert_holds(
        &question,
        &["=== r1", "=== r2", "=== r3", "r1 goes first", "\n  r2 route 10.1.0.0/24\n  r3 link Te0/0/0/9"],
    );
    assert_holds(
        &client.answer(call).ok(),
        &["on r1, r2, r3 is confirmed", "\nr2 is confirmed", "saved to start-up"],
    );
    assert_eq!(changed(&lab), [true; 3]);
    let audit = lab.run(&["audit"]).stdout;
    let (canary, second) = (audit.find("`commit confirmed 5`").unwrap(), audit.find("commit timer").unwrap());
    assert_holds(&audit[canary..second], &["show ip bgp summary"]);
}

#[test]
fn a_loss_at_the_canary_leaves_the_rest_untouched() {
    let lab = three_vendors();
    let mut client = lab.client();
    let id = client.preview(JUNOS.drop_peer);
    let id = client.preview_on("r2", EOS.harmless, json!({"add_to": id}));
    assert_holds(
        &client.apply(&id).error(),
        &["is reverted", "\nr1 is reverted", "\nr2 is refused. Nothing was changed there"],
    );
    assert_eq!(lab.count("r2", EOS.arming), 0);
}

#[test]
fn a_loss_at_the_last_undoes_them_all() {
    let lab = three_vendors();
    let mut client = lab.client();
    let id = preview_on_all(&mut client, &["ntp", "server 10.9.0.3", "interface TenGigE0/0/0/1", "shutdown"]);
    assert_holds(&client.apply(&id).error(), &["on r1, r2, r3 is reverted", "r2 link Ethernet2: was up"]);
    assert_eq!(changed(&lab), [false; 3]);
}

#[test]
fn a_device_that_has_moved_refuses_it_before_the_canary_is_touched() {
    let lab = three_vendors();
    let mut client = lab.client();
    let id = preview_on_all(&mut client, IOS_XR.harmless);
    lab.simulation.config("r3").unwrap().running.take(IOS_XR.os, &mut Vec::new(), "hostname moved");
    assert_holds(&client.apply(&id).error(), &["is refused: r3: the configuration has moved"]);
    assert_eq!(lab.count("r1", JUNOS.arming), 0);
}

#[test]
fn a_failure_while_confirming_is_told_for_each_device_as_it_stands() {
    for (device, request, kept, outcome) in [
        ("r1", JUNOS.confirming, [false; 3], ["is reverted", "\nr1 is reverted", "\nr3 is reverted"]),
        (
            "r2",
            EOS.confirming,
            [true, false, true],
            ["is partial: r2: confirming it failed", "\nr2 is reverted", "\nr3 is confirmed"],
        ),
    ] {
        let lab = three_vendors();
        let mut client = lab.client();
        let id = preview_on_all(&mut client, IOS_XR.harmless);
        lab.set_trap(device, request, Trap::DropRequest);
        assert_holds(&client.apply(&id).error(), &outcome);
        assert_eq!(changed(&lab), kept);
    }
}

#[test]
fn two_changes_never_overlap_on_a_device() {
    let lab = three_vendors();
    let mut client = lab.client();
    let (other, id) = (
        client.preview_on("r3", &["hostname other"], json!({})),
        preview_on_all(&mut client, IOS_XR.harmless),
    );
    let call = lab.apply_until(&mut client, &id, JUNOS.arming, 0, Trap::HoldAfter);
    let mut second = lab.client();
    assert_holds(&second.apply(&other).error(), &["no other change is made there"]);
    assert_holds(&second.try_preview_on("r2", &["hostname other"], json!({})).error(), &["no other change"]);
    assert_holds(
        &second.try_preview_on("r3", &["hostname x"], json!({"add_to": id})).error(),
        &["has not been applied"],
    );
    lab.release();
    client.answer(call).ok();
    assert_holds(&second.apply(&other).error(), &["the configuration has moved"]);
}

#[test]
fn wrong_arguments_are_refused_before_any_device_is_asked() {
    let lab = three_vendors().edit(|text| text.replace("settle_seconds: 0", "settle_seconds: 200"));
    let mut client = lab.client();
    let id = client.preview(JUNOS.harmless);
    for (more, cause) in [
        (json!({"add_to": "p0"}), "unknown or expired preview"),
        (json!({"expect_loss": ["r1 bgp"]}), "is not of the form"),
        (json!({"expect_loss": ["r7 bgp 10.0.0.1"]}), "no device is called `r7`"),
    ] {
        assert_holds(&client.try_preview_on("r2", EOS.harmless, more).error(), &[cause]);
    }
    assert_holds(&client.try_preview_on("r1", JUNOS.harmless, json!({"add_to": id})).error(), &["already"]);
    assert_eq!(lab.seen("r2").connections, 0);
    let preview = client.try_preview_on("r2", EOS.harmless, json!({"add_to": id})).ok();
    assert_holds(&preview, &["This id also spans r1", "within 8 min"]);
    let short = json!({"preview_id": crate::firewall::id_in(&preview), "confirm_minutes": 7});
    assert_holds(&client.call(APPLY, short).error(), &["settling time of 200 s", "`confirm_minutes` 8"]);
    assert_eq!(lab.count("r1", JUNOS.arming), 0);
}

#[test]
fn a_check_that_cannot_be_made_confirms_nothing() {
    let lab = Lab::row([&IOS, &EOS, &EOS], |device| {
        prints(device, "show ip bgp summary vrf all | json", "garbled\n")
    });
    let mut client = lab.client();
    assert_holds(
        &client.change(IOS.harmless).error(),
        &["is refused", "r2: bgp: not understood", "`r2 bgp *`"],
    );
    let id = client.preview_on("r1", IOS.harmless, json!({"expect_loss": ["r2 bgp *"]}));
    client.apply(&id).ok();

    let lab = Lab::row([&IOS, &EOS, &EOS], |_| {});
    let mut client = lab.client();
    for (declared, outcome) in
        [(json!([]), "is reverted: the check could not be made: r2"), (json!(["r2 link *"]), "is confirmed")]
    {
        let id = client.preview_on("r1", IOS.harmless, json!({"expect_loss": declared}));
        let call = lab.apply_until(&mut client, &id, NTP, 0, Trap::HoldAfter);
        let mut config = lab.simulation.config("r2").unwrap();
        let (before, mut path) = (config.running.clone(), Vec::new());
        assert!(EOS.cut_off.iter().all(|line| config.running.take(EOS.os, &mut path, line.trim())));
        drop(config);
        lab.release();
        assert_holds(&client.answer(call).text, &[outcome]);
        lab.simulation.config("r2").unwrap().running = before;
    }
}

#[test]
fn a_neighbour_that_no_lldp_names_is_found_by_its_address() {
    let lab = Lab::row([&IOS, &EOS, &EOS], |device| {
        for protocol in ["lldp", "cdp"] {
            script(
                device,
                &format!("show {protocol} neighbors"),
                Script::Print(b"% LLDP is not enabled\n".into()),
            );
        }
    });
    assert_holds(&lab.client().change(IOS.withdraw).error(), &["is reverted", "r2 route 10.255.0.1/32"]);
    let lab = lab.edit(|text| {
        text.lines().filter(|line| !line.starts_with("  r2")).map(|line| format!("{line}\n")).collect()
    });
    assert_holds(
        &lab.client().change(IOS.harmless).ok(),
        &["compared on r1;", "only from our side: 10.0.0.1"],
    );
}

#[test]
fn a_cancellation_while_it_settles_reverts_it_at_once() {
    let lab = Lab::beside(&IOS_XR).edit(|text| text.replace("settle_seconds: 0", "settle_seconds: 25"));
    let mut client = lab.client();
    let id = client.preview(IOS_XR.harmless);
    client.begin(APPLY, json!({"preview_id": id}));
    eventually(|| lab.has_audited("is armed"));
    assert_holds(
        &client.call("cancel_change", json!({"preview_id": id})).ok(),
        &["is reverted: it was cancelled"],
    );
    assert_eq!(changed(&lab), [false; 3]);
}

#[test]
fn what_may_be_lost_meanwhile_passes_at_the_canary_and_must_be_back_at_the_end() {
    let lab = three_vendors();
    let mut client = lab.client();
    let id = client.preview_on(
        "r1",
        JUNOS.drop_peer,
        json!({"expect_loss": ["r1 bgp * meanwhile", "r3 route * meanwhile"]}),
    );
    let id = client.preview_on("r2", EOS.harmless, json!({"add_to": id}));
    assert_holds(&client.apply(&id).error(), &["\nr1 is reverted", "\nr2 is reverted", "\n  r1 bgp "]);
    assert_eq!(lab.count("r2", EOS.arming), 1);
}

#[test]
fn beside_one_devices_difference_the_others_is_shown_too() {
    let lab = Lab::row([&EOS, &IOS, &IOS], |_| {});
    let mut client = lab.client();
    let id = client.preview(EOS.harmless);
    let id = client.preview_on("r2", IOS.harmless, json!({"add_to": id}));
    let outcome = client.apply(&id).ok();
    assert_holds(
        &outcome,
        &["the difference as previewed ===\n--- r1", "the difference that it made ===\n--- r2"],
    );
    assert_eq!(outcome.matches(NTP).count(), 2, "{outcome}");
}
