//! Has the linker keep the code that runs at start-up together. `scripts/link-order` says why.

use std::env;

const SCRIPT: &str = "link-order.ld";

// Cargo reads a build script's standard output.
#[allow(clippy::print_stdout)]
fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    // GNU ld and lld, Rust's defaults on Linux, take the script. Others, such as mold, refuse it.
    let has_default_linker =
        variable("RUSTC_LINKER").is_empty() && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("CARGO_CFG_TARGET_OS") == "linux" && variable("PROFILE") == "release" && has_default_linker {
        println!("cargo::rustc-link-arg-bins=-T{}/{SCRIPT}", variable("CARGO_MANIFEST_DIR"));
    }
    println!("cargo::rerun-if-changed={SCRIPT}");
}
