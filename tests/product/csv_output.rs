//! `--csv`.

use netsextant_sim::Os;

use crate::lab::{Lab, finish, prints};
use crate::{assert_holds, assert_lacks};

fn cells(text: &str, delimiter: u8) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader
        .has_headers(false)
        .flexible(delimiter != b',')
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    reader.into_records().map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

#[test]
fn no_cell_is_a_formula_whichever_delimiter_a_spreadsheet_splits_at() {
    let hostile = [
        "=1+1",
        "+SUM(A1)",
        "-2+3",
        "@SUM(A1)",
        "up;=cmd|' /C calc'!A0",
        "one\n=HYPERLINK(\"x\")",
        "a,b \"c\"",
    ];
    let lab = Lab::many(hostile.len(), Os::Ios, |number, device| {
        prints(device, "show x", format!("{}\n", hostile[number - 1]))
    });
    let ran = lab.run(&["run-show", "--target=all", "--commands=show x", "--csv"]);
    assert_eq!((ran.status, ran.stderr.as_str()), (0, "7 of 7 answered\n"));
    let mut rows = cells(&ran.stdout, b',');
    assert_eq!(rows.remove(0), ["device", "command", "output"]);
    rows.sort();
    let outputs: Vec<&str> = rows.iter().map(|row| row[2].as_str()).collect();
    assert_eq!(
        outputs,
        [
            "'=1+1",
            "'+SUM(A1)",
            "'-2+3",
            "'@SUM(A1)",
            "up;'=cmd|' /C calc'!A0",
            "one\n'=HYPERLINK(\"x\")",
            "a,b \"c\""
        ]
    );
    for cell in cells(&ran.stdout, b';').concat() {
        assert!(!cell.starts_with(['=', '+', '-', '@']), "{cell}");
    }
    let audit = cells(&lab.run(&["audit", "--csv", "--device=r1", "--last=1"]).stdout, b',');
    assert_eq!((audit.len(), &*audit[0][7], &*audit[1][7], &*audit[1][8]), (2, "device", "r1", "show x"));
}

#[test]
fn rows_go_to_standard_output_and_all_that_limits_them_to_standard_error() {
    let lab = Lab::one(Os::Ios, |_| {}).with("  lost: {platform: ios, address: 127.0.0.1, port: 1}");
    let ran = lab.run(&["get-state", "--target=all", "--table=facts", "--csv"]);
    assert_eq!((ran.status, cells(&ran.stdout, b',').len()), (1, 2));
    assert_holds(&ran.stderr, &["1 of 2 answered; lost: connection refused"]);
    assert_eq!(lab.run(&["get-config", "--device=r1", "--csv"]).status, 2);

    let demo = |arguments: &[&str]| {
        finish(lab.command().env_remove("NETSEXTANT_CONFIG").args(arguments).args(["--demo", "--csv"]))
    };
    let prefixes = demo(&["list-prefixes"]).stdout;
    assert!(prefixes.starts_with("prefix,vrf,vlan,description\n10.20.30.0/24,,30,servers\n"), "{prefixes}");
    let nothing = demo(&["find-ip", "--query=no-such-host"]);
    assert_eq!(nothing.stdout, "");
    assert_holds(&nothing.stderr, &["Nothing matches", "there are no rows"]);
    let routes = demo(&["get-state", "--target=leaf1", "--table=routes"]).stdout;
    assert_holds(&routes, &["action=forward interface=Vlan110"]);
    assert_lacks(&routes, &["{", "null"]);
}
