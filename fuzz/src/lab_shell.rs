//! Parsing, help and completion of any line, in each mode of the lab's shell. No command is run.

#![no_main]
// The two modules are taken alone, so that the engine need not be built for fuzzing.
#![allow(dead_code)]

#[path = "../../crates/lab/src/shell/grammar.rs"]
mod grammar;
#[path = "../../crates/lab/src/shell/parse.rs"]
mod parse;

use netsextant_inventory::lab::Kind;

use crate::grammar::{Mode, Section};
use crate::parse::Mistake;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let line = String::from_utf8_lossy(input);
    let names: parse::Names = &|_, _| vec!["r1".into(), "é2".into()];
    let sections = [Section::TopologyDevice, Section::AccessDevice, Section::JumpHost];
    let modes = [Mode::Exec, Mode::Config, Mode::Running].into_iter().chain(Kind::ALL.map(Mode::Definition));
    assert!(parse::password_at(&line).is_none_or(|at| line.is_char_boundary(at)));
    parse::may_name_a_field(&line);
    for mode in modes.chain(sections.map(|it| Mode::Entry(it, "r1".into()))) {
        parse::starts_an_entry(&mode, &line);
        let parsed = parse::parse(&mode, &line, names);
        for mistake in [parsed.as_ref().err(), parse::help(&mode, &line, names).as_ref().err()] {
            assert!(!matches!(mistake, Some(Mistake::Invalid(at, _)) if !line.is_char_boundary(*at)));
        }
        // A password that is taken must also be hidden, and kept from the history.
        if let Ok((grammar::Command::Set("password" | "enable_password"), _)) = parsed {
            assert!(parse::password_at(&line).is_some());
        }
        let (start, words) = parse::completions(&mode, &line, names);
        let typed = line[start..].to_lowercase();
        assert!(words.iter().all(|word| word.to_lowercase().starts_with(&typed)));
    }
});
