//! Gives `show version` the commit that the program was built from, and its date.

use std::process::Command;

fn git(arguments: &[&str]) -> Option<String> {
    let output =
        Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}

// Cargo reads a build script's standard output.
#[allow(clippy::print_stdout)]
fn main() {
    for (name, format) in [("COMMIT", "--format=%h"), ("COMMIT_DATE", "--format=%cs")] {
        println!(
            "cargo::rustc-env=NETSEXTANT_{name}={}",
            git(&["log", "-1", format]).as_deref().unwrap_or("unknown")
        );
    }
    let moves_with_head = git(&["rev-parse", "--git-path", "logs/HEAD"]);
    println!("cargo::rerun-if-changed={}", moves_with_head.as_deref().unwrap_or("build.rs"));
}
