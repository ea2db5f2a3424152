//! What ARCHITECTURE.md says of the crates' imports.

use std::process::Command;

use crate::lab::finish;

fn dependencies_of(name: &str) -> Vec<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).args([
        "tree",
        "--frozen",
        "--edges=normal",
        "--prefix=none",
    ]);
    let ran = finish(cargo.args(["--package", &format!("netsextant-{name}")]));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stdout.lines().skip(1).filter_map(|line| line.split(' ').next()).map(String::from).collect()
}

#[test]
fn the_logic_needs_no_runtime_and_no_database() {
    let does_io = |name: &String| name == "tokio" || name.contains("sql");
    for name in ["model", "redact", "platforms", "analysis"] {
        assert_eq!(dependencies_of(name).into_iter().find(does_io), None, "{name}");
    }
    assert!(dependencies_of("store").iter().any(does_io));
}

#[test]
fn the_simulator_shares_no_code_with_what_it_tests() {
    let dependencies = dependencies_of("sim");
    assert!(!dependencies.is_empty() && !dependencies.iter().any(|name| name.starts_with("netsextant")));
}
