//! `--help`.

use std::collections::BTreeSet;

use regex::Regex;

use crate::assert_holds;
use crate::lab::{Lab, finish};

#[test]
fn every_command_stands_in_a_group_and_its_examples_are_understood() {
    let lab = Lab::empty();
    let help = lab.run(&["--help"]).stdout;
    let names = |pattern: &str, text: &str| -> BTreeSet<String> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|it| it[1].to_owned()).collect()
    };
    let mut listed = names(r"(?m)^  ([a-z-]+)  ", help.split("Options:").next().unwrap());
    listed.insert("help".into());
    let completions = lab.run(&["generate", "completions", "fish"]).stdout;
    assert_eq!(listed, names(r#"needs_command" -f -a "([a-z-]+)""#, &completions));
    assert!(help.lines().all(|line| line.chars().count() <= 100), "{help}");
    listed.remove("help");
    listed.remove("eos");
    for name in listed {
        let help = lab.run(&[&name, "--help"]).stdout;
        let examples = help.split_once("Examples:\n").unwrap().1.replace("\n", " ");
        for example in examples.split("  netsextant ").skip(1) {
            // With a flag that is not known, the parser fails at the first word that it can't take.
            let words = shlex::split(example).unwrap();
            let ran = finish(lab.command().args(&words).arg("--no-such-flag"));
            assert_holds(&ran.stderr, &["unexpected argument '--no-such-flag'"]);
        }
    }
}

#[test]
fn a_missing_configuration_is_met_with_an_example_that_works() {
    let lab = Lab::empty();
    let said = finish(lab.command().env_remove("NETSEXTANT_CONFIG").arg("list-devices")).stderr;
    assert_holds(&said, &["there is no configuration at", "`netsextant init`"]);
    lab.write("netsextant.yaml", said.split("\n\n").nth(1).unwrap());
    let ran = finish(lab.command().env("NET_PASSWORD", "unused").arg("list-devices"));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    assert_holds(&ran.stdout, &["r1", "ios"]);
}
