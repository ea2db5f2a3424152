//! `generate`. Real shells, man and a schema validator read its files in `tests/peers`.

use std::path::Path;

use crate::lab::Lab;

#[test]
fn the_generated_files_in_the_docs_are_current() {
    for (kind, name) in [
        ("tool-reference", "tool-reference.md"),
        ("check-reference", "checks.md"),
        ("config-schema", "netsextant.schema.json"),
    ] {
        let kept = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name));
        let made = Lab::empty().run(&["generate", kind]).stdout;
        assert!(kept.unwrap() == made, "run `cargo run -- generate {kind} > docs/{name}`");
    }
}
