//! What `doctor` says of many failures and of limited accounts, and reading IOS with such an account.

use netsextant_sim::{Device, Os};

use crate::lab::{Lab, closed_port, prints};
use crate::{assert_holds, assert_lacks};

const FRAME: &str = "Building configuration...\n\nCurrent configuration : 121 bytes\n!\nboot-start-marker\nboot-end-marker\n!\n";
const REFUSED: &str = "% Invalid input detected at '^' marker.\n";

/// As IOS answers below privilege 15.
fn limit(device: &mut Device, plain: &str, in_full: &str) {
    prints(device, "show running-config view full", in_full);
    prints(device, "show running-config", plain);
}

#[test]
fn a_failure_that_many_devices_share_is_told_once() {
    let port = closed_port();
    let lost: String =
        (1..=40).map(|n| format!("  sw{n}: {{platform: ios, address: 127.0.0.1, port: {port}}}\n")).collect();
    let ran = Lab::one(Os::Ios, |_| {}).with(&lost).run(&["doctor"]);
    assert_holds(
        &ran.stdout,
        &[
            "ok   r1 ",
            "FAIL 40 devices: sw1..40\n       such as sw1: ssh ops@127.0.0.1:",
            "1 of 41 logged in",
        ],
    );
    assert_eq!((ran.status, ran.stdout.matches("connection refused").count()), (1, 1));
    assert_lacks(&ran.stdout, &["partial"]);
}

#[test]
fn below_privilege_15_the_configuration_is_read_in_full_view() {
    let whole = format!(
        "{FRAME}version 15.9\nhostname r\nsnmp-server community s3cr3t-77 RO\nntp server 10.9.0.1\nend\n"
    );
    let only_its_own = format!("{FRAME}interface Loopback0\n description ours\nend\n");
    let lab = Lab::many(4, Os::Ios, |number, device| match number {
        1 => limit(device, &format!("{FRAME}end\n"), &whole),
        2 => limit(device, REFUSED, &whole),
        3 => limit(device, &only_its_own, &whole),
        _ => limit(device, &only_its_own, REFUSED),
    });
    let found = lab.run(&["search-config", "--target=all", "--pattern=ntp|community"]).stdout;
    assert_holds(
        &found,
        &[
            "4 of 4 answered",
            "--- r1, r2, r3 ---",
            "ntp server 10.9.0.1",
            "r4: parts of its configuration are hidden",
        ],
    );
    assert_lacks(&found, &["s3cr3t-77"]);
    assert_holds(
        &lab.run(&["doctor", "r4"]).stdout,
        &[
            "partial with this account on r4: ",
            "get_config",
            "can't read the configuration: parts of it are hidden",
        ],
    );
}

#[test]
fn the_tools_that_an_account_leaves_partial_are_named_after_trying_one_device_of_a_kind() {
    let lab = Lab::many(3, Os::Ios, |_, device| {
        limit(device, &format!("{FRAME}end\n"), REFUSED);
        prints(device, "show logging", "Command authorization failed.\n");
    });
    let ran = lab.run(&["doctor"]);
    assert_eq!(ran.status, 0);
    assert_holds(
        &ran.stdout,
        &[
            "partial with this account on r1, r2, r3 (tried on r1): check_health, explain_route, get_config, get_logs,",
            "permit `show running-config view full` to the account",
            "can't read the log: Command authorization failed.",
        ],
    );
    assert!(!lab.seen("r2").commands.iter().any(|it| it.contains("logging")));
}
