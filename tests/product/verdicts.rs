//! A verdict, and an exit status of 0, claim only what was read.

mod annotations;
mod bfd;
mod health;
mod overlays;
mod paths;
mod places;
mod sessions;
mod snapshots;
mod tables;
mod vrfs;

use crate::lab::{Lab, Ran};

const INVALID: &str = "% Invalid input detected at '^' marker.\n";
const FORBIDDEN: &str = "Command authorization failed.\n";

/// NX-OS's `show feature`, with BGP and one more.
fn with_feature(name: &str) -> String {
    format!("Feature Name  Instance  State\nbgp           1         enabled\n{name:<14}1         enabled\n")
}

fn run(lab: &Lab, line: &str) -> Ran {
    lab.run(&line.split(' ').collect::<Vec<_>>())
}

/// The command must end with `status`, and print all of `parts`.
#[track_caller]
fn assert_says(lab: &Lab, line: &str, status: i32, parts: &[&str]) -> String {
    let ran = run(lab, line);
    crate::assert_holds(&ran.stdout, parts);
    assert_eq!(ran.status, status, "{}", ran.stdout);
    ran.stdout
}

/// One interface, as IOS's `show ip interface` prints it.
fn ip_interface(name: &str, address: &str, vrf: Option<&str>) -> String {
    let vrf = vrf.map(|vrf| format!("  VPN Routing/Forwarding \"{vrf}\"\n")).unwrap_or_default();
    format!("{name} is up, line protocol is up\n  Internet address is {address}\n{vrf}")
}
